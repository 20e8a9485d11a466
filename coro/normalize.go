package coro

import (
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// normalize puts the copy in the form that the analyses expect. It adds nothing to the module.
func (s *shape) normalize() error {
	f := s.f
	for _, i := range s.calls[coroFrame] {
		f.Replace(i, s.begin.Value())
	}
	for _, i := range s.calls[coroPromise] {
		lowerPromise(f, i)
	}
	for _, save := range s.calls[coroSave] {
		if f.HasUses(save.Value()) {
			f.SetOperand(save, 1, s.m.Zero(f.TypeOf(f.Args(save)[0])))
		} else {
			f.Erase(save)
		}
	}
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
		s.recoverFinalSuspend()
	}
	transform.RemoveUnreachableBlocks(f)
	s.forgetErased()
	s.unblockCatchSwitches()
	return s.placeDynamicAllocations()
}

// forgetErased drops what was only reached by resuming a final suspend, or the like.
func (s *shape) forgetErased() {
	erased := func(i ir.Inst) bool { return s.f.Op(i) == ir.OpNone }
	for k := range s.calls {
		s.calls[k] = slices.DeleteFunc(s.calls[k], erased)
	}
	s.ends = slices.DeleteFunc(s.ends, erased)
	s.sites = slices.DeleteFunc(s.sites, func(site site) bool { return erased(site.suspend) })
}

// dropUnreliableMarkers leaves only the lifetime markers that name a whole alloca directly.
// Outside the switch ABI, front ends do not place them with suspends in mind.
func (s *shape) dropUnreliableMarkers() {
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
func (s *shape) lowerAwaits() {
	f, m := s.f, s.m
	for k, result := range map[intrinsic]ir.Type{coroAwaitVoid: ir.Void, coroAwaitBool: ir.I1, coroAwaitHandle: ir.Ptr} {
		for _, i := range s.calls[k] {
			operands, wrapper := f.Operands(i), functionArg(f, i, 2)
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

// callLocation returns a location for a call, which in a function with debug info must have one.
func (s *shape) callLocation(near ir.MD) ir.MD {
	if subprogram := s.f.Subprogram(); near == 0 && subprogram != 0 {
		return s.m.Location(0, 0, subprogram, 0)
	}
	return near
}

// hoistBegin makes the frame exist as early as its storage does. Outside the switch ABI the caller
// supplies that, so that no local need ever be on the stack first.
func (s *shape) hoistBegin() {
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
func (s *shape) isolateEnds() {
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
func (s *shape) isolateReturningSuspend(n int) {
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
func (s *shape) unblockCatchSwitches() {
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
func (s *shape) shadowSwiftErrors() {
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
