package allocopt

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// moveToStack gives each site of a web a slot in the entry block.
func (o *optimizer) moveToStack(p *plan) {
	slots := map[ir.Value]ir.Value{}
	for _, s := range p.sites() {
		slots[s.call.Value()] = o.newStackSlot(p, s)
	}
	for _, end := range p.ends {
		b := ir.Builder{F: o.f, At: o.f.After(end.after), Loc: o.f.Info(end.after).Loc}
		b.LifetimeEnd(slots[p.names[end.site].inst.Value()])
	}
	if o.runtime.collected() {
		o.untrack(p, slots)
		return
	}
	f := o.f
	for n := range p.events {
		e := &p.events[n]
		if e.kind == evRelease || e.kind == evMarker {
			if slot := slots[p.names[e.name].inst.Value()]; slot != 0 && e.kind == evRelease && !o.survey().resumable {
				f.BuildBefore(e.User).LifetimeEnd(slot)
			}
			o.dropCall(e.User)
		} else if e.kind != evDefine {
			f.Info(e.User).Flags &^= ir.Tail
			shareAcrossIterations(f, e.User)
		}
	}
	for _, s := range p.sites() {
		f.ReplaceAllUses(s.call.Value(), slots[s.call.Value()])
		o.dropCall(s.call)
	}
}

// shareAcrossIterations takes from an access the promise that no other iteration of its loop touches
// the same memory. Each had an object of its own, and now all have one slot.
func shareAcrossIterations(f *ir.Function, access ir.Inst) {
	if info := f.Info(access); info.Attachments != 0 {
		info.Attachments = f.Module.Detach(info.Attachments, ir.AttachAccessGroup, ir.AttachParallelLoopAccess)
	}
}

// dropCall erases a call at the end of the round. An invoke becomes a branch.
func (o *optimizer) dropCall(call ir.Inst) {
	if f := o.f; f.Op(call) == ir.OpInvoke {
		transform.RemovePhiEntries(f, f.BlockOf(call), f.UnwindDest(call))
		for phi := range f.Phis(f.UnwindDest(call)) {
			if len(f.Operands(phi)) == 0 {
				o.doomed = append(o.doomed, phi)
			}
		}
		b := ir.Builder{F: f, At: f.End(f.BlockOf(call)), Loc: f.Info(call).Loc}
		b.Br(f.NormalDest(call))
	}
	o.doomed = append(o.doomed, call)
}

func (o *optimizer) newStackSlot(p *plan, s *site) ir.Value {
	f, m := o.f, o.f.Module
	entry := f.BuildAt(f.Top(f.Entry()))
	// Objects of size zero still have addresses of their own.
	slot := entry.Alloca(m.ArrayType(uint64(max(s.size, 1)), ir.I8), s.align)
	if p.references {
		// The collector finds roots by this type.
		f.Info(slot.Inst()).Elem = o.runtime.reference
		f.SetOperand(slot.Inst(), 0, m.Int(ir.I32, max(1, s.size/int64(m.Layout().Size(o.runtime.reference)))))
	}
	f.SetName(slot, f.NameOf(s.call.Value()))
	info := f.Info(slot.Inst())
	info.Loc, info.Attachments = f.Info(s.call).Loc, attachmentsForAlloca(m, f.Info(s.call).Attachments)

	b := f.BuildBefore(s.call)
	// Root slots last the whole call, and no marker is right on a path that the graph does not show.
	if !p.references && !o.survey().resumable {
		b.LifetimeStart(slot)
	}
	if (s.zeroed || p.references) && s.size > 0 {
		b.MemSet(slot, 0, uint64(s.size), s.align)
	}
	if s.callee.box != nil {
		b.Store(f.Args(s.call)[0], slot, s.align)
	}
	if p.resumed {
		// As with a heap object, any call may now read the slot, so no store to it is dead.
		preserve(f, s.call, s.call, slot)
	}
	return slot
}

// attachmentsForAlloca drops the attachments that only a call may have.
func attachmentsForAlloca(m *ir.Module, list ir.Attachments) ir.Attachments {
	return m.Attachments(slices.DeleteFunc(slices.Clone(m.AttachmentsOf(list)), func(a ir.Attachment) bool {
		if a.Kind < ir.NumFixedAttachKinds {
			return a.Kind != ir.AttachAnnotation && a.Kind != ir.AttachNoSanitize
		}
		return slices.Contains([]string{"alloc_token", "callee_type", "heapallocsite", "srcloc", "mmra", "noalias.addrspace"}, m.AttachName(a.Kind))
	})...)
}

// untrack derives every pointer of a Julia web again from the slots, outside the collector's
// address spaces: a slot has no type tag, so the collector must never see its address.
func (o *optimizer) untrack(p *plan, plain map[ir.Value]ir.Value) {
	f, m := o.f, o.f.Module
	pointer := m.PointerType(m.Layout().AllocaAddrSpace)
	cells := o.untrackCells(p, plain)
	var merges []ir.Inst
	for _, i := range p.derived {
		if _, done := plain[i.Value()]; done || o.nameOf(p.web, i.Value()) < 0 {
			continue
		}
		info := *f.Info(i)
		info.Type = pointer
		if info.Op == ir.OpPhi || info.Op == ir.OpSelect {
			plain[i.Value()] = f.Insert(f.Before(i), info, slices.Clone(f.Operands(i))...).Value()
			merges = append(merges, plain[i.Value()].Inst())
		} else if base := plain[f.Operand(i, 0)]; info.Op == ir.OpGetElementPtr {
			plain[i.Value()] = f.Insert(f.Before(i), info, slices.Concat([]ir.Value{base}, f.Operands(i)[1:])...).Value()
			f.SetName(plain[i.Value()], f.NameOf(i.Value()))
		} else {
			plain[i.Value()] = base
		}
	}
	for _, i := range merges {
		for n := range f.Operands(i) {
			if v := f.Operand(i, n); plain[v] != 0 {
				f.SetOperand(i, n, plain[v])
			} else if m.IsPointer(f.TypeOf(v)) {
				f.SetOperand(i, n, m.Zero(pointer))
			}
		}
	}
	for n := range p.events {
		if e := &p.events[n]; e.kind == evAssign {
			store := f.BuildBefore(e.User).Store(cmp.Or(plain[o.assigned(e)], m.Zero(pointer)), cells[e.name], 0)
			f.Info(store).Flags = ir.Volatile
			if f.Op(e.User) == ir.OpStore {
				o.doomed = append(o.doomed, e.User)
			}
		} else {
			o.untrackUse(p, e, plain)
		}
	}
	o.doomPointers(p.web)
}

// untrackCells gives each cell a twin that is not a root, and loads from that. It returns the twins by name.
func (o *optimizer) untrackCells(p *plan, plain map[ir.Value]ir.Value) map[int]ir.Value {
	f := o.f
	pointer, cells := f.Module.PointerType(f.Module.Layout().AllocaAddrSpace), map[int]ir.Value{}
	for n := range p.events {
		e := &p.events[n]
		if p.names[e.name].cell && cells[e.name] == 0 {
			cells[e.name] = f.BuildAt(f.Top(f.Entry())).Alloca(pointer, 0)
		}
		if p.names[e.name].cell && e.kind == evFeed {
			load := f.BuildBefore(e.User).Load(pointer, cells[e.name], 0)
			plain[e.User.Value()], f.Info(load.Inst()).Flags = load, ir.Volatile
		}
	}
	return cells
}

func (o *optimizer) untrackUse(p *plan, e *event, plain map[ir.Value]ir.Value) {
	f, m, i := o.f, o.f.Module, e.User
	pointer, b := plain[e.pointer], f.BuildBefore(i)
	switch e.kind {
	case evDefine, evFeed:
	case evBarrier, evMarker:
		o.doomed = append(o.doomed, i)
	case evTypeof:
		o.replace(i, o.runtime.tagOf(f, p.names[e.name].site))
	case evAddress:
		o.replace(i, b.Cast(ir.OpAddrSpaceCast, pointer, f.Info(i).Type))
		o.clearTails()
	case evElements:
		o.replace(i, b.Cast(ir.OpAddrSpaceCast, f.Args(i)[1], f.Info(i).Type))
		o.clearTails()
	case evPreserve, evRoots:
		var roots []ir.Value
		if p.references {
			roots = append(roots, plain[p.names[e.name].inst.Value()])
		}
		o.replaceRoot(e, roots)
	case evCompare:
		if other := plain[f.Operand(i, 1-e.Operand)]; other != 0 && e.Operand == 0 {
			o.replace(i, b.Compare(f.Info(i).Pred, pointer, other))
		} else if other == 0 && e.state == mayBeLocal {
			o.foldComparison(e, 0, m.Bool(true))
		} else if other == 0 {
			o.foldComparison(e, m.Zero(f.TypeOf(e.pointer)), b.Compare(ir.NE, pointer, m.Zero(f.TypeOf(pointer))))
		}
	case evArgument:
		f.SetOperand(i, e.Operand, b.Cast(ir.OpAddrSpaceCast, pointer, f.TypeOf(e.pointer)))
		f.Info(i).Flags &^= ir.Tail
	default:
		f.SetOperand(i, e.Operand, pointer)
		shareAcrossIterations(f, i)
		info := f.Info(i)
		// The slot is written again in each loop iteration, and a reference loaded from it has no parent to keep it alive.
		info.Attachments = m.Detach(info.Attachments, ir.AttachTBAA, ir.AttachInvariantLoad, ir.AttachAliasScope, ir.AttachNoAlias)
		if info.Op.IsCall() {
			info.Flags &^= ir.Tail
			redeclare(f, i)
		} else if p.resumed && info.Op != ir.OpVAArg {
			info.Flags |= ir.Volatile
		}
	}
}

// clearTails takes from every call the promise that it leaves the function's stack alone.
func (o *optimizer) clearTails() {
	if o.tailsCleared {
		return
	}
	o.tailsCleared = true
	transform.ClearTailCalls(o.f)
}

// redeclare makes a call of a memory intrinsic use the overload for the pointers that it now has.
func redeclare(f *ir.Function, call ir.Inst) {
	m, old := f.Module, f.CalledFunction(call)
	name := "llvm." + old.IntrinsicName()
	params := make([]ir.Type, 0, 4)
	for n, arg := range f.Args(call) {
		t := f.TypeOf(arg)
		if params = append(params, t); m.IsPointer(t) {
			name += ".p" + strconv.Itoa(int(m.AddrSpace(t)))
		} else if n == 2 {
			name += ".i" + strconv.Itoa(m.Bits(t))
		}
	}
	callee := m.Declare(name, m.FunctionType(ir.Void, params, false), old.Attrs)
	f.SetOperand(call, 0, callee.Value())
	f.Info(call).Elem = callee.ValueType
}
