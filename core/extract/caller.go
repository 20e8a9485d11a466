package extract

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// replaceWithCall builds the call at the end of the header, behind the old instructions, which it then erases.
func (r *rewriter) replaceWithCall(ends []marker, weights ir.MD) {
	f := r.f
	var old []ir.Inst
	for i := range f.Insts(r.header) {
		if r.moves(i) {
			old = append(old, i)
		}
	}
	kept := r.keptInCaller()
	b := &ir.Builder{F: f, At: f.End(r.header), Loc: r.loc}
	exit, values := r.callAndLoad(b, ends)
	for _, i := range kept {
		if f.Op(i) == ir.OpDbgValue {
			f.Move(i, b.At)
		} else {
			f.Move(i, f.Before(r.call))
		}
	}
	r.branchToExits(b, exit, values, weights)
	for n, out := range r.Outputs {
		if out.merge == nil {
			f.ReplaceAllUses(out.Value, values[n])
		}
	}
	for _, i := range old {
		if _, stays := slices.BinarySearch(kept, i); !stays {
			f.TruncateOperands(i, 0)
		}
	}
	f.EraseBlocks(r.Blocks[1:]...)
	for _, i := range old {
		if _, stays := slices.BinarySearch(kept, i); !stays {
			f.Erase(i)
		}
	}
	for _, i := range slices.Backward(r.Moved) {
		f.Erase(i)
	}
}

// callAndLoad returns the number of the exit, if there are several, and the outputs.
func (r *rewriter) callAndLoad(b *ir.Builder, ends []marker) (exit ir.Value, values []ir.Value) {
	f := r.f
	args := make([]ir.Value, len(r.params))
	var slots []ir.Value
	newSlot := func(t ir.Type, align uint64) ir.Value {
		slot := f.BuildAt(f.Start(cmp.Or(r.options.SlotBlock, f.Entry()))).Alloca(t, align)
		b.LifetimeStart(slot)
		slots = append(slots, slot)
		return slot
	}
	var block ir.Value
	if r.structArg != 0 {
		block = b.Named(r.blockName("args"), newSlot(r.structType, 0))
		args[r.structArg.Index()] = b.Cast(ir.OpAddrSpaceCast, block, r.params[r.structArg.Index()])
	}
	for n, v := range r.Inputs {
		if r.definedInside(v) {
			v = r.enteringPhi(v.Inst())
		}
		if in := r.inputs[n]; in.way == asField {
			b.Store(v, b.FieldAddress(r.structType, block, in.index), r.fieldAlign())
		} else {
			args[in.index] = v
		}
	}
	for n, out := range r.outputs {
		if out.way == asParam {
			args[out.index] = name(f, newSlot(r.Outputs[n].Type, 0), f, r.Outputs[n].Value, ".slot")
		}
	}
	if n := r.listArg.Index(); r.listArg != 0 {
		// No target's va_list is larger than 32 bytes.
		args[n] = b.Cast(ir.OpAddrSpaceCast, newSlot(f.Module.ArrayType(32, ir.I8), 16), r.params[n])
		b.Call(f.CalledFunction(r.vaStart), args[n])
	}
	r.emitCall(b, args)
	finish := func(b *ir.Builder) {
		for _, slot := range slots {
			b.LifetimeEnd(slot)
		}
		for _, end := range ends {
			f.Insert(b.At, end.info, end.operands...)
		}
	}
	values = make([]ir.Value, len(r.Outputs))
	if n := slices.IndexFunc(r.Outputs, func(out Output) bool { return out.Thrown }); n >= 0 {
		landing := r.makeInvoke(b)
		values[n] = landing.Emit(ir.Info{Op: ir.OpLandingPad, Flags: ir.Cleanup, Type: r.Outputs[n].Type}).Value()
		finish(landing)
		landing.Br(r.Exits[len(r.Exits)-1].Block)
	}
	if len(r.returning()) == 0 {
		return 0, values
	}
	if r.listArg != 0 {
		b.CallIntrinsic(ir.IntrVaEnd, ir.Void, args[r.listArg.Index()])
	}
	result := func(index int) ir.Value {
		if len(r.results) == 1 {
			return r.call.Value()
		}
		return b.ExtractValue(r.call.Value(), index)
	}
	if len(r.returning()) > 1 {
		exit = result(0)
	}
	for n, out := range r.outputs {
		switch out.way {
		case asException:
		case asResult:
			values[n] = result(out.index)
		case asField:
			values[n] = b.Load(r.Outputs[n].Type, b.FieldAddress(r.structType, block, out.index), r.fieldAlign())
		default:
			values[n] = b.Load(r.Outputs[n].Type, args[out.index], 0)
		}
		name(f, values[n], f, r.Outputs[n].Value, "")
	}
	finish(b)
	return exit, values
}

// makeInvoke makes the call an invoke, and moves b behind it. It returns a builder for the block that it unwinds to.
func (r *rewriter) makeInvoke(b *ir.Builder) *ir.Builder {
	f := r.f
	pad := f.NewBlockAfter(r.header, r.blockName("unwind"))
	normal := f.NewBlockAfter(r.header, r.blockName("returned"))
	f.Info(r.call).Op = ir.OpInvoke
	f.AppendOperands(r.call, normal.Value(), pad.Value())
	b.MoveToEnd(normal)
	return &ir.Builder{F: f, At: f.End(pad), Loc: r.loc}
}

func (r *rewriter) emitCall(b *ir.Builder, args []ir.Value) {
	f, m := r.f, r.f.Module
	r.call = b.Call(r.callee, args...)
	var attrs ir.AttrSet
	for _, kind := range [...]ir.AttrKind{ir.AttrStrictFP, ir.AttrConvergent} {
		if r.callee.HasAttr(kind) {
			attrs = m.AddFlagAttrs(attrs, kind)
		}
	}
	f.Info(r.call).Attrs = m.WithFunctionAttrs(r.callee.Attrs, attrs)
	if r.funclet != 0 {
		f.AppendOperands(r.call, r.funclet.Value())
		f.Info(r.call).Bundles = m.Bundles(ir.BundleShape{Tag: "funclet", Operands: 1})
	}
}

// enteringPhi returns a phi of what a phi of the header takes from outside.
func (r *rewriter) enteringPhi(phi ir.Inst) ir.Value {
	f := r.f
	var operands []ir.Value
	for v, from := range f.Incoming(phi) {
		if !r.inside(from) {
			operands = append(operands, v, from.Value())
		}
	}
	made := f.Insert(f.Before(phi), ir.Info{Op: ir.OpPhi, Type: f.Info(phi).Type}, operands...)
	return name(f, made.Value(), f, phi.Value(), ".in")
}

// branchToExits ends the header, and gives each phi at an exit one entry from it for all from the region.
func (r *rewriter) branchToExits(b *ir.Builder, exit ir.Value, values []ir.Value, weights ir.MD) {
	f := r.f
	handed := make([]ir.Value, len(r.Exits)) // to a ret or a resume
	for len(values) > 0 && r.Outputs[len(r.Outputs)-len(values)].merge == nil {
		values = values[1:]
	}
	for _, m := range r.merges {
		v := m.same
		if v == 0 {
			v, values = values[0], values[1:]
		}
		if r.Exits[m.exit].Block == 0 {
			handed[m.exit] = v
			continue
		}
		for _, entry := range slices.Backward(m.entries[1:]) {
			f.RemoveIncoming(m.user, entry.Operand)
		}
		f.SetOperand(m.user, m.entries[0].Operand, v)
		from := b.At.Block
		if r.Exits[m.exit].Unwinds {
			from = f.UnwindDest(r.call)
		}
		f.SetOperand(m.user, m.entries[0].Operand+1, from.Value())
	}
	targets := make([]ir.Block, len(r.returning()))
	for n, e := range r.returning() {
		if targets[n] = e.Block; e.Block != 0 {
			continue
		}
		end := ir.Builder{F: f, At: b.At, Loc: r.lastLocs[n]}
		if len(targets) > 1 {
			targets[n] = f.NewBlockAfter(b.At.Block, r.blockName(e.Op.String()))
			end.MoveToEnd(targets[n])
		}
		if handed[n] == 0 {
			end.Emit(ir.Info{Op: e.Op})
		} else {
			end.Emit(ir.Info{Op: e.Op}, handed[n])
		}
	}
	var branch ir.Inst
	switch {
	case len(targets) == 0:
		b.Unreachable()
		return
	case len(targets) == 1 && targets[0] == 0:
		return
	case len(targets) == 1:
		branch = b.Br(targets[0])
	case len(targets) == 2:
		branch = b.CondBr(exit, targets[0], targets[1])
	default:
		branch = b.Switch(exit, targets[0])
		for n := 1; n < len(targets); n++ {
			f.AddCase(branch, int64(n), targets[n])
		}
	}
	f.Attach(branch, ir.AttachProf, weights)
	f.Attach(branch, ir.AttachLoop, r.outerLoop)
}
