package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// An exception that leaves a coroutine passes an unwinding coro.end, which marks it done. Destroying
// it then runs the cleanup of the final suspend, along an edge that is not in the function. So an
// optimiser deletes the final suspend of a body that always throws, or gives its cleanup values that
// only the normal path computes; and that cleanup destroys a final awaiter that was never built.
//
// The ramp's own way out of the same coro.end destroys the promise and the parameters and frees the
// frame, which is just what is needed. A copy of it becomes the destroy path of one more final site:
//
//	call void @llvm.coro.end(ptr null, i1 true, token none)
//	%how = call i8 @llvm.coro.suspend(token none, i1 false) "tenon-unwound"
//	switch i8 %how, label %unwind [i8 1, label %copy.of.unwind]
//
// coro-early<c++> does that before any optimiser has run. Otherwise coro-split does it, if the final suspend is gone.

const unwoundAttr = "tenon-unwound"

func isUnwoundSuspend(f *ir.Function, i ir.Inst) bool {
	if f.CalledIntrinsic(i) != ir.IntrCoroSuspend {
		return false
	}
	_, marked := f.Module.StringAttr(f.Module.FunctionAttrs(f.Info(i).Attrs), unwoundAttr)
	return marked
}

// An unwindCleanup is the code that the ramp runs after an unwinding coro.end.
type unwindCleanup struct {
	end    ir.Inst
	blocks []ir.Block
	// frees says that it frees the frame, and runs nothing that belongs to the coroutine's body.
	frees bool
	// obstacle is what a copy can neither have nor leave out, such as a load from the ramp's result, or 0.
	obstacle ir.Inst
	pads     []ir.Inst // of the funclets that it runs in
}

// findUnwindCleanup takes a coro.end that only a jump follows.
func findUnwindCleanup(f *ir.Function, id, end ir.Inst) unwindCleanup {
	c := unwindCleanup{end: end, blocks: transform.Reachable(f, nil, f.Operand(f.Next(end), 0).Block())}
	for _, b := range c.blocks {
		for i := range f.Insts(b) {
			k, op := f.CalledIntrinsic(i), f.Op(i)
			if isSuspend(k) || isEnd(k) || k == ir.IntrCoroBegin && f.Args(i)[0] == id.Value() || f.HasAddress(b) {
				return unwindCleanup{}
			}
			c.frees = c.frees || k == ir.IntrCoroFree && (f.Args(i)[0] == id.Value() || f.Args(i)[0].IsConst())
			if usesRampObject(f, i) && !canLeaveOut(f, i) && op != ir.OpGetElementPtr && op != ir.OpRet {
				c.obstacle = i
			}
		}
	}
	c.findPads(f)
	return c
}

// usesRampObject reports whether an instruction uses the coroutine's result, or another object that
// the front end keeps out of the frame. By the time of a destroy, those are gone or the caller's.
func usesRampObject(f *ir.Function, i ir.Inst) bool {
	m := f.Module
	return slices.ContainsFunc(f.Operands(i), func(v ir.Value) bool {
		base, _, _ := analysis.StripOffsets(f, v)
		if base.Kind() == ir.ValueArg {
			return m.HasAttr(m.ParamAttrs(f.Attrs, base.Index()), ir.AttrSRet)
		}
		return f.Op(base.Inst()) == ir.OpAlloca && f.Attached(base.Inst(), ir.AttachCoroOutsideFrame) != 0
	})
}

func canLeaveOut(f *ir.Function, i ir.Inst) bool {
	op := f.Op(i)
	return op == ir.OpStore || op.IsDebug() || op == ir.OpCall && !f.HasUses(i.Value())
}

// copy adds a copy of the cleanup, as the ramp runs it but without the ramp's objects, and returns its blocks.
func (c unwindCleanup) copy(f *ir.Function) (copies []ir.Block) {
	m, copier := f.Module, transform.NewCopier(f, f)
	// Before LLVM 22, coro.end itself says whether this is the ramp.
	copier.Map(c.end.Value(), m.Bool(false))
	for _, pad := range c.pads {
		copier.Map(pad.Value(), m.Zero(ir.Token))
	}
	copier.CopyBlocksAlone(c.blocks, f.LastBlock(), func(i ir.Inst) bool {
		if f.CalledIntrinsic(i) == ir.IntrCoroIsInRamp {
			copier.Map(i.Value(), m.Bool(true))
			return false
		}
		return !slices.Contains(c.pads, i) && (!usesRampObject(f, i) || !canLeaveOut(f, i))
	})
	for _, b := range c.blocks {
		copied, _ := copier.Lookup(b.Value())
		copies = append(copies, copied.Block())
		for i := range f.Insts(copied.Block()) {
			leaveFunclet(f, i)
		}
	}
	f.SetName(copies[0].Value(), "destroy.unwound")
	return copies
}

// branchTo makes the jump after the coro.end a switch, with a case for destroying the coroutine.
func (c unwindCleanup) branchTo(f *ir.Function, on ir.Value, destroy ir.Block) ir.Inst {
	branch := f.Last(f.BlockOf(c.end))
	f.SetOperands(branch, on, c.blocks[0].Value(), f.Module.Int(ir.I8, destroyed), destroy.Value())
	f.Info(branch).Op = ir.OpSwitch
	return branch
}

// maxUnwindEnds bounds the copies. clang writes one unwinding coro.end, and optimisers make a few of it.
const maxUnwindEnds = 64

// addUnwoundSuspends gives each unwinding coro.end of clang's own output a suspend, if all can have one. A funclet cannot.
func addUnwoundSuspends(f *ir.Function, id ir.Inst, ends []ir.Inst) {
	m := f.Module
	if len(ends) > maxUnwindEnds || slices.ContainsFunc(ends, func(end ir.Inst) bool { return funcletOf(f, end) != 0 }) {
		return
	}
	var cleanups []unwindCleanup
	for _, end := range ends {
		transform.SplitBlock(f, f.Next(end), "after.coro.end")
	}
	for _, end := range ends {
		if cleanups = append(cleanups, findUnwindCleanup(f, id, end)); !cleanups[len(cleanups)-1].frees || cleanups[len(cleanups)-1].obstacle != 0 {
			return
		}
	}
	noMerge := m.AddFlagAttrs(0, ir.AttrNoMerge)
	for _, c := range cleanups {
		copies := c.copy(f)
		for _, b := range copies {
			if last := f.Last(b); f.Op(last) == ir.OpResume { // a destroy returns here
				end := f.Insert(f.Before(last), *f.Info(c.end), slices.Clone(f.Operands(c.end))...)
				f.SetOperand(end, 1+endUnwinds, m.Bool(false))
				f.Info(end).Attrs = m.AttrList(noMerge, 0)
			}
		}
		b := f.BuildAt(f.After(c.end))
		b.Loc = f.Info(c.end).Loc
		suspend := b.CallIntrinsic(ir.IntrCoroSuspend, ir.I8, m.Zero(ir.Token), m.Bool(false))
		f.Info(suspend).Attrs = m.AttrList(m.AddAttrs(noMerge, ir.Attr{Kind: ir.AttrString, Key: unwoundAttr}), 0)
		c.branchTo(f, suspend.Value(), copies[0])
	}
}

// dropNeedlessUnwoundSuspends removes them if the optimiser has left no other, as only the ramp can then run.
func dropNeedlessUnwoundSuspends(f *ir.Function) {
	if !isPreparedCXX(f) {
		return
	}
	var unwound []ir.Inst
	for i := range f.AllInsts() {
		if isUnwoundSuspend(f, i) {
			unwound = append(unwound, i)
		} else if isSuspend(f.CalledIntrinsic(i)) {
			return
		}
	}
	for _, i := range unwound {
		transform.PropagateConstant(f, i, f.Module.Int(ir.I8, suspended))
		f.Erase(i)
	}
	transform.RemoveUnreachableBlocks(f)
}

// recoverFinalSuspend adds a site for each unwinding coro.end that a resumed coroutine can reach, if it has no final one.
func (s normalizer) recoverFinalSuspend() error {
	f := s.f
	if slices.ContainsFunc(s.sites, func(site site) bool { return site.final }) {
		return nil
	}
	var entries []ir.Block
	for _, site := range s.sites {
		entries = append(entries, site.resume)
	}
	afterResume := map[ir.Block]bool{}
	for _, b := range transform.Reachable(f, nil, entries...) {
		afterResume[b] = true
	}
	count := 0
	for _, end := range s.ends {
		if !s.unwinds(end) || !afterResume[f.BlockOf(end)] {
			continue
		}
		c := findUnwindCleanup(f, s.id, end)
		if count++; count > maxUnwindEnds {
			return unsupported(f, end, "it has no final suspend, and more than %d unwinding %v", maxUnwindEnds, ir.IntrCoroEnd)
		}
		if !c.frees {
			continue
		}
		if c.obstacle != 0 {
			return unsupported(f, c.obstacle, "an optimiser has deleted its final suspend, and the ramp's cleanup cannot stand in for it "+
				"because of this instruction; run coro-early<%s> before the optimiser, as tenon cc does", cxxParam)
		}
		copies := c.copy(f)
		for _, b := range copies {
			for i := range f.Insts(b) {
				if k := f.CalledIntrinsic(i); isCoro(k) && s.isOwn(i) {
					s.calls[k] = append(s.calls[k], i)
				} else if f.Op(i) == ir.OpResume {
					f.TruncateOperands(i, 0)
					f.Info(i).Op = ir.OpRet
				}
			}
		}
		branch := c.branchTo(f, s.m.Poison(ir.I8), copies[0])
		s.sites = append(s.sites, site{suspend: end, branch: branch, destroy: copies[0], final: true, unwound: true})
	}
	return nil
}
