package coro

import (
	"cmp"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// An abiLowering is what differs between the ABIs. Its methods change the ramp and the resumed
// function alike, by the handles that they share.
type abiLowering interface {
	// makeFrame emits the code that makes the frame, and returns its address.
	makeFrame(b *ir.Builder) ir.Value
	// suspend lowers a site, in a function where it no longer leads to its resume and destroy blocks.
	suspend(body body, n int)
	// end lowers a coro.end, but leaves it to be erased. The frame is 0 where it may not exist.
	end(body body, end ir.Inst, unwinds bool)
	// defineParts cuts the ABI's functions from the resumed function.
	defineParts(c *cloner)
}

// A body is the ramp or the resumed function, with its frame pointer.
type body struct {
	*ir.Function
	frame  ir.Value
	isRamp bool
}

// A rewriter carries a plan out.
type rewriter struct {
	*plan
	// capturedArgs are the pointer arguments that may outlive the ramp.
	capturedArgs map[int]bool
}

// rewrite adds the coroutine's parts to the module, and turns the plan's copy into the ramp. It cannot fail.
func rewrite(plan *plan) ramp {
	p := &rewriter{plan: plan}
	if p.begin == 0 {
		p.dropIntrinsics()
	} else {
		p.findCapturedArgs()
		p.split()
	}
	p.f.Compact()
	return ramp{p.original, p.f, p.rampAttrs(), p.async.pointer, p.contextSize()}
}

func (p *rewriter) split() {
	f := p.f
	var abi abiLowering
	switch p.abi {
	case Switch:
		abi = declareSwitch(p)
	case Async:
		abi = declareAsync(p)
	default:
		abi = declareRetcon(p)
	}
	debug := collectVariables(p.plan)
	resumed := body{Function: p.resumed.f, frame: p.resumed.frame}
	barriers := findBarriers(p.plan)
	debug.followSpills()
	debug.followSharedFields()
	for _, g := range []body{{Function: f, frame: p.begin.Value(), isRamp: true}, resumed} {
		insertBarriers(g, barriers)
		p.prepareObjects(g.Function)
		p.redirectElidedCalls(g.Function)
	}
	reload(p.plan)

	b := f.BuildAt(f.After(p.begin))
	b.Loc = f.Info(p.begin).Loc
	ramp := body{Function: f, frame: abi.makeFrame(b), isRamp: true}
	moved := p.moveObjectsIn(b, ramp.frame)
	debug.declare(b, ramp.frame, true)
	p.storeSpills(ramp, b.At, moved)
	p.storeSpills(resumed, ir.Point{}, nil)
	p.removeResumeEdges(f)
	p.foldIsInRamp(f, true)

	for _, g := range []body{ramp, resumed} {
		p.replaceSizes(g.Function)
		for n := range p.sites {
			abi.suspend(g, n)
		}
		for _, end := range p.ends {
			p.lowerEnd(abi, g, end)
		}
		lowerStackAllocations(p.shape, g.Function)
	}
	abi.defineParts(newCloner(p, debug))
	p.finishRamp(ramp.frame)
}

func (p *rewriter) lowerEnd(abi abiLowering, g body, end ir.Inst) {
	unwinds := constantArg(g.Function, end, endUnwinds) != 0
	if g.isRamp && !p.timeline.hasFrame(g.BlockOf(end)) {
		g.frame = 0
	}
	abi.end(g, end, unwinds)
	if pad := funcletOf(g.Function, end); pad != 0 && !g.isRamp && unwinds {
		terminate(g.Function, end, ir.Info{Op: ir.OpCleanupRet}, pad)
	}
	results := p.resultsCall(g.Function, end)
	g.Erase(end)
	g.Erase(results)
}

// terminate gives the block of a suspend or a coro.end another terminator.
func terminate(f *ir.Function, in ir.Inst, info ir.Info, operands ...ir.Value) {
	last := f.Last(f.BlockOf(in))
	makeUnreachable(f, last)
	info.Type, info.Loc = ir.Void, f.Info(in).Loc
	*f.Info(last) = info
	f.SetOperands(last, operands...)
}

func (p *rewriter) replaceSizes(f *ir.Function) {
	for k, n := range map[ir.IntrinsicID]uint64{ir.IntrCoroSize: p.size, ir.IntrCoroAlign: p.align} {
		for _, i := range p.calls[k] {
			if f.Op(i) != ir.OpNone {
				f.Replace(i, p.m.Int(f.Info(i).Type, int64(n)))
			}
		}
	}
}

// fieldAddress emits the address of a field's bytes, or of the object in them.
func fieldAddress(b *ir.Builder, frame ir.Value, f *field) ir.Value {
	address := b.Offset(frame, int64(f.Offset))
	if f.realignTo != 0 {
		return alignPointer(b, address, f.realignTo)
	}
	return address
}

// suffixed returns a name for what is derived from a value, or "" if that has none.
func suffixed(f *ir.Function, v ir.Value, suffix string) string {
	if name := f.NameOf(v); name != "" {
		return name + suffix
	}
	return ""
}

// storeSpills stores each value right after its definition, or at frameStart if that comes before the frame.
func (p *rewriter) storeSpills(g body, frameStart ir.Point, moved map[ir.Value]ir.Value) {
	for n := range p.fields {
		field := &p.fields[n]
		if field.kind != SpillField && field.kind != ArgumentField {
			continue
		}
		def := field.value.Inst()
		early := p.timeline.isBeforeBegin(def)
		b := g.BuildAt(frameStart)
		switch {
		case !g.isRamp && (early || !p.resumed.isNeeded(def)), def != 0 && g.Op(def) == ir.OpNone:
			continue
		case !early:
			b.At, b.Loc = pointAfter(g.Function, def), g.Info(def).Loc
		}
		b.Store(cmp.Or(moved[field.value], field.value), fieldAddress(b, g.frame, field), field.Align)
	}
}

func (p *rewriter) finishRamp(frame ir.Value) {
	f := p.f
	if frame != p.begin.Value() {
		p.resolveAllocation(f, p.abi != Switch || len(p.calls[ir.IntrCoroAlloc]) == 0)
		f.Replace(p.begin, frame)
		f.Erase(p.id)
	}
	if p.module.elisionUnsafe[p.original] && frame == p.begin.Value() {
		defer p.resolveAllocation(f, true) // once the copy that is handed its frame has been made
	}
	transform.SimplifyCFG(f)
	for _, field := range p.fields {
		if field.object != nil {
			transform.EraseIfDead(f, field.value)
		}
	}
	transform.RemoveDeadCode(f)
	if p.module.coroutines[p.original].elisionSafe && p.canBeElided() {
		p.defineNoAllocRamp()
	}
}

// dropIntrinsics handles a coroutine that an optimiser has found never to begin.
func (p *rewriter) dropIntrinsics() {
	f := p.f
	p.foldIsInRamp(f, true)
	for _, k := range []ir.IntrinsicID{ir.IntrCoroSize, ir.IntrCoroAlign, ir.IntrCoroFrame, ir.IntrCoroSave, ir.IntrCoroEnd, ir.IntrCoroEndAsync, ir.IntrCoroEndResults} {
		for _, i := range p.calls[k] {
			if t := f.Info(i).Type; t != ir.Void && f.Op(i) != ir.OpNone {
				f.ReplaceAllUses(i.Value(), p.m.Zero(t))
			}
			f.Erase(i)
		}
	}
}

// finish cleans up a function that was cloned from the coroutine, and gives it debug info of its own.
func (p *rewriter) finish(f *ir.Function) {
	transform.SimplifyCFG(f)
	transform.RemoveDeadCode(f)
	dropUnpairedMarkers(f)
	if p.f.Subprogram() != 0 {
		transform.CloneDebugInfo(p.f, f).RemapBody(f)
	}
	f.Compact()
}
