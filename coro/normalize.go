package coro

import (
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// A normalizer puts a shape's function in the form that the analyses expect. It adds nothing to the module.
type normalizer struct{ *shape }

func (s normalizer) normalize() error {
	f := s.f
	for _, i := range s.calls[ir.IntrCoroFrame] {
		f.Replace(i, s.begin.Value())
	}
	for _, i := range s.calls[ir.IntrCoroPromise] {
		lowerPromise(f, i)
	}
	for _, save := range s.calls[ir.IntrCoroSave] {
		if f.HasUses(save.Value()) {
			f.SetOperand(save, 1, s.m.Zero(f.TypeOf(f.Args(save)[0])))
		} else {
			f.Erase(save)
		}
	}
	s.revealed = revealAddresses(f)
	s.dropUnreliableMarkers()
	s.lowerAwaits()
	if s.abi != Switch {
		s.hoistBegin()
	}
	s.shadowSwiftErrors()
	s.isolateEnds()
	for n := len(s.sites) - 1; n >= 0; n-- {
		if s.abi == Switch {
			s.isolateSwitchSuspend(n)
		} else {
			s.isolateReturningSuspend(n)
		}
	}
	if s.abi == Switch {
		if err := s.recoverFinalSuspend(); err != nil {
			return err
		}
	}
	transform.RemoveUnreachableBlocks(f)
	s.forgetErased()
	s.unblockCatchSwitches()
	s.sinkAddressArithmetic()
	return s.placeDynamicAllocations()
}

// forgetErased drops what was only reached by resuming a final suspend, or the like.
func (s normalizer) forgetErased() {
	erased := func(i ir.Inst) bool { return s.f.Op(i) == ir.OpNone }
	for k := range s.calls {
		s.calls[k] = slices.DeleteFunc(s.calls[k], erased)
	}
	s.ends = slices.DeleteFunc(s.ends, erased)
	s.sites = slices.DeleteFunc(s.sites, func(site site) bool { return erased(site.suspend) })
}

// dropUnreliableMarkers leaves only the lifetime markers that name a whole alloca directly.
// Outside the switch ABI, front ends do not place them with suspends in mind.
func (s normalizer) dropUnreliableMarkers() {
	f := s.f
	var markers []ir.Inst
	reliable := s.abi == Switch
	for i := range f.AllInsts() {
		pointer, _ := f.LifetimeMarker(i)
		if pointer == 0 {
			continue
		}
		base, offset, known := analysis.StripOffsets(f, pointer)
		if op := f.Op(base.Inst()); op == ir.OpAlloca && known && offset == 0 {
			f.SetOperand(i, len(f.Args(i)), base)
			markers = append(markers, i)
			if base == pointer || f.TypeOf(base) == f.TypeOf(pointer) {
				continue
			}
		} else if op == ir.OpNone || base == s.begin.Value() {
			f.Erase(i)
			continue
		}
		markers, reliable = append(markers, i), false
	}
	if !reliable {
		for _, i := range markers {
			f.Erase(i)
		}
	}
}

// lowerAwaits turns each llvm.coro.await.suspend.* into a call of its wrapper.
func (s normalizer) lowerAwaits() {
	f, m := s.f, s.m
	for k, result := range map[ir.IntrinsicID]ir.Type{ir.IntrCoroAwaitSuspendVoid: ir.Void, ir.IntrCoroAwaitSuspendBool: ir.I1, ir.IntrCoroAwaitSuspendHandle: ir.Ptr} {
		for _, i := range s.calls[k] {
			operands, wrapper := f.Operands(i), functionArg(f, i, awaitWrapper)
			f.SetOperands(i, slices.Concat(operands[3:4], operands[1:3], operands[4:])...)
			info := f.Info(i)
			info.Type, info.Elem = result, m.FunctionType(result, m.Params(info.Elem)[:2], false)
			info.Attrs = m.WithParamAttrs(info.Attrs, 2, 0)
			info.Loc = s.callLocation(info.Loc)
			if wrapper != nil {
				info.CallConv = wrapper.CallConv
			}
		}
	}
}

// hoistBegin makes the frame exist as early as its storage does. Outside the switch ABI the caller
// supplies that, so that no local need ever be on the stack first.
func (s normalizer) hoistBegin() {
	f := s.f
	if f.BlockOf(s.id) == f.Entry() && !slices.ContainsFunc(f.Args(s.id), func(v ir.Value) bool { return v.Inst() != 0 }) {
		first := f.First(f.Entry())
		for f.Op(first) == ir.OpAlloca && f.Operand(first, 0).IsConst() {
			first = f.Next(first)
		}
		f.Move(s.id, f.Before(first))
	}
	f.SetOperand(s.begin, 2, s.m.Zero(f.TypeOf(f.Args(s.begin)[1])))
	f.Move(s.begin, f.After(s.id))
}

// isolateEnds makes each coro.end the last instruction before a jump, where a resumed coroutine can be cut off.
func (s normalizer) isolateEnds() {
	f := s.f
	for _, end := range slices.Backward(s.ends) {
		if results := s.resultsCall(f, end); results != 0 && f.Next(results) != end {
			copied := f.Insert(f.Before(end), *f.Info(results), slices.Clone(f.Operands(results))...)
			f.SetOperand(end, 1+endResults, copied.Value())
			if !f.HasUses(results.Value()) {
				f.Erase(results)
			}
		}
		f.SetOperand(end, 1, s.m.Zero(f.TypeOf(f.Args(end)[0])))
		transform.SplitBlock(f, f.Next(end), "after.coro.end")
	}
}

// isolateReturningSuspend moves what follows a retcon or async suspend to a block of its own.
func (s normalizer) isolateReturningSuspend(n int) {
	f, site := s.f, &s.sites[n]
	site.resume = transform.SplitBlock(f, f.Next(site.suspend), "resume."+strconv.Itoa(n))
	site.branch = f.Next(site.suspend)
	if t := f.Info(site.suspend).Type; t != ir.Void {
		site.result = placeholder(f, f.Top(site.resume), t)
		f.Info(site.result.Inst()).Loc = f.Info(site.suspend).Loc
		f.SetName(site.result, f.NameOf(site.suspend.Value()))
		f.ReplaceAllUses(site.suspend.Value(), site.result)
	}
}

// placeholder inserts a value that each function cut from the coroutine replaces with its own.
func placeholder(f *ir.Function, at ir.Point, t ir.Type) ir.Value {
	return f.Insert(at, ir.Info{Op: ir.OpFreeze, Type: t}, f.Module.Poison(t)).Value()
}

// unblockCatchSwitches gives each phi of a catchswitch's block, where no store can follow it, a copy in each successor.
func (s normalizer) unblockCatchSwitches() {
	f := s.f
	var updater *transform.SSAUpdater
	var order []ir.Block
	for b := range f.Blocks() {
		if f.Op(f.Last(b)) == ir.OpCatchSwitch && updater == nil {
			cfg := analysis.NewCFG(f)
			updater, order = transform.NewSSAUpdater(analysis.NewDomTree(cfg)), cfg.ReversePostorder()
		}
	}
	for _, b := range order {
		if f.Op(f.Last(b)) != ir.OpCatchSwitch {
			continue
		}
		for _, phi := range slices.Collect(f.Phis(b)) {
			t, name := f.Info(phi).Type, f.NameOf(phi.Value())
			uses, defs := slices.Collect(f.Uses(phi.Value())), []transform.Definition{transform.DefinedBy(phi)}
			for next := range f.Successors(b) {
				if f.SinglePredecessor(next) == b {
					copied := f.Insert(f.Top(next), ir.Info{Op: ir.OpPhi, Type: t}, phi.Value(), b.Value())
					f.SetName(copied.Value(), name)
					defs = append(defs, transform.DefinedBy(copied))
				}
			}
			updater.Rewrite(t, name, defs, uses)
		}
	}
}

// shadowSwiftErrors keeps the content of each swifterror alloca in an ordinary value, which can be
// spilled, and leaves the alloca itself live only around the calls that take it.
func (s normalizer) shadowSwiftErrors() {
	f := s.f
	var shadows []ir.Inst
	for slot := range f.Insts(f.Entry()) {
		if f.Op(slot) != ir.OpAlloca || f.Info(slot).Flags&ir.SwiftError == 0 {
			continue
		}
		t := f.Info(slot).Elem
		shadow := f.BuildBefore(slot).Alloca(t, 0)
		shadows = append(shadows, shadow.Inst())
		for _, use := range slices.Collect(f.Uses(slot.Value())) {
			if !f.Op(use.User).IsCall() {
				f.SetOperand(use.User, use.Operand, shadow)
				continue
			}
			b := f.BuildBefore(use.User)
			b.Store(b.Load(t, shadow, 0), slot.Value(), 0)
			b.At = pointAfter(f, use.User)
			b.Store(b.Load(t, slot.Value(), 0), shadow, 0)
		}
	}
	if shadows = slices.DeleteFunc(shadows, func(i ir.Inst) bool { return !transform.IsPromotable(f, i) }); len(shadows) > 0 {
		transform.PromoteAllocas(f, shadows)
	}
}

// pointAfter returns the first point at which an instruction's result can be used. It may split an edge.
func pointAfter(f *ir.Function, i ir.Inst) ir.Point {
	switch op := f.Op(i); {
	case op == ir.OpPhi:
		return f.Start(f.BlockOf(i))
	case !op.IsTerminator():
		return f.After(i)
	case f.SinglePredecessor(f.NormalDest(i)) == 0:
		transform.SplitEdge(f, transform.Edge(f, f.BlockOf(i), f.NormalDest(i)), "")
	}
	return f.Start(f.NormalDest(i))
}

// sinkAddressArithmetic moves below coro.begin what an optimiser has computed from a local's address
// above it, for use only below. A pointer can follow its object into the frame, but an integer cannot:
//
//	%a = alloca [8 x i32]
//	%start = ptrtoint ptr %a to i64   ; would be the address on the stack
//	%frame = call ptr @llvm.coro.begin(...)
func (s normalizer) sinkAddressArithmetic() {
	f := s.f
	var above []ir.Inst // those that dominate coro.begin, last first
	var dom *analysis.DomTree
	for i := range f.AllInsts() {
		if i == s.begin {
			break
		}
		if op := f.Op(i); op == ir.OpPtrToInt || op == ir.OpPtrToAddr || op == ir.OpInsertValue {
			dom = analysis.NewDomTree(analysis.NewCFG(f))
			break
		}
	}
	if dom == nil {
		return
	}
	for b, i := f.BlockOf(s.begin), f.Prev(s.begin); b != 0; i = f.Prev(i) {
		if i == 0 {
			if b = dom.IDom(b); b == 0 {
				break
			}
			i = f.Last(b)
		}
		above = append(above, i)
	}
	for _, i := range above {
		sinks := isPure(f, i)
		for use := range f.Uses(i.Value()) {
			sinks = sinks && reader(f, use) != s.begin && dom.InstDominates(s.begin, reader(f, use))
		}
		if sinks {
			f.Move(i, f.After(s.begin))
		}
	}
}
