package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// recoverFinalSuspend gives a coroutine that has no final suspend a way to be destroyed after an
// exception has left it.
//
// An unwinding coro.end marks the coroutine done, and destroying it then runs the final suspend's
// cleanup. LLVM's optimiser does not see that edge, and deletes the final suspend of a body that
// always throws. The ramp's way out from the same coro.end also destroys the promise and the
// parameters and frees the frame, so a copy of it stands in.
func (s *shape) recoverFinalSuspend() {
	f := s.f
	if len(s.sites) == 0 || slices.ContainsFunc(s.sites, func(site site) bool { return site.final }) {
		return
	}
	budget := 4 * f.NumBlocks()
	for _, end := range s.ends {
		if !s.unwinds(end) || funcletOf(f, end) != 0 || budget < 0 {
			continue
		}
		branch := f.Next(end)
		after := f.Operand(branch, 0).Block()
		region := transform.Reachable(f, nil, after)
		budget -= len(region)
		free, copyable := s.inspectCleanup(region, nil)
		if free == 0 {
			continue
		}
		if !copyable {
			// The ramp also destroys the result, which by now is the caller's. Only free the frame.
			start := transform.SplitBlock(f, free, "")
			skipped := region
			region = transform.Reachable(f, nil, start)
			if _, copyable = s.inspectCleanup(region, skipped); !copyable {
				continue
			}
		}
		destroy := s.copyCleanup(region, end)
		f.SetOperands(branch, s.m.Poison(ir.I8), after.Value(), s.m.Int(ir.I8, destroyed), destroy.Value())
		f.Info(branch).Op = ir.OpSwitch
		s.sites = append(s.sites, site{suspend: end, branch: branch, destroy: destroy, final: true})
	}
}

// inspectCleanup returns the first coro.free of a region, and whether a copy can run outside the ramp,
// without the blocks that are skipped.
func (s *shape) inspectCleanup(region, skipped []ir.Block) (free ir.Inst, copyable bool) {
	f := s.f
	unavailable := map[ir.Block]bool{}
	for _, b := range skipped {
		unavailable[b] = true
	}
	for _, b := range region {
		delete(unavailable, b)
	}
	copyable = true
	for _, b := range region {
		for i := range f.Insts(b) {
			k := s.declared.called(f, i)
			if k.isSuspend() || k.isEnd() || k == coroBegin || f.HasAddress(b) {
				return 0, false
			}
			if k == coroFree && free == 0 && slices.Contains(s.calls[coroFree], i) {
				free = i
			}
			if marked, _ := f.LifetimeMarker(i); marked != 0 || f.Op(i).IsDebug() || f.Op(i) == ir.OpResume || f.Op(i) == ir.OpPhi {
				continue
			}
			for _, v := range f.Operands(i) {
				copyable = copyable && !unavailable[f.BlockOf(v.Inst())] && !s.belongsToRamp(v)
			}
		}
	}
	return free, copyable
}

// belongsToRamp reports whether a pointer is into the coroutine's result, or another object that the front end keeps out of the frame.
func (s *shape) belongsToRamp(v ir.Value) bool {
	base, _, _ := analysis.StripOffsets(s.f, v)
	if base.Kind() == ir.ValueArg {
		return s.m.HasAttr(s.m.ParamAttrs(s.f.Attrs, base.Index()), ir.AttrSRet)
	}
	return s.f.Op(base.Inst()) == ir.OpAlloca && s.f.Attached(base.Inst(), ir.AttachCoroOutsideFrame) != 0
}

// copyCleanup copies the ramp's way out, so that it returns where the ramp goes on unwinding.
func (s *shape) copyCleanup(region []ir.Block, end ir.Inst) ir.Block {
	f, m := s.f, s.m
	last, firstNew := f.LastBlock(), ir.Block(f.NumBlocks())
	copier := transform.NewCopier(f, f)
	copier.CopyBlocks(region, last)
	var decided []ir.Inst
	for b := f.NextBlock(last); b != 0; b = f.NextBlock(b) {
		for i := range f.Insts(b) {
			for n := len(f.Operands(i)) - 1; n > 0 && f.Op(i) == ir.OpPhi; n -= 2 {
				if f.Operand(i, n).Block() < firstNew {
					f.RemoveIncoming(i, n)
				}
			}
			for n := range f.Operands(i) {
				if f.Operand(i, n) == end.Value() {
					// Before LLVM 22, coro.end itself says whether this is the ramp.
					inRamp := placeholder(f, f.Before(end), ir.I1)
					f.SetOperand(i, n, inRamp)
					decided = append(decided, inRamp.Inst())
				}
			}
			switch k := s.declared.called(f, i); {
			case k == coroIsInRamp:
				decided = append(decided, i)
			case k == coroFree && f.Args(i)[0] != s.id.Value():
			case k != notCoro:
				s.calls[k] = append(s.calls[k], i)
			case f.Op(i) == ir.OpResume:
				f.TruncateOperands(i, 0)
				f.Info(i).Op = ir.OpRet
			}
		}
	}
	for _, i := range decided {
		transform.PropagateConstant(f, i, m.Bool(f.Op(i) == ir.OpCall))
		f.Erase(i)
	}
	start, _ := copier.Lookup(region[0].Value())
	f.SetName(start, "destroy.done")
	return start.Block()
}
