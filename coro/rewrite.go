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
	defineParts(c *cutter)
}

// A body is the ramp or the resumed function, with its frame pointer.
type body struct {
	*ir.Function
	frame  ir.Value
	isRamp bool
}

// rewrite adds the coroutine's parts to the module, and turns the plan's copy into the ramp. It cannot fail.
func (p *plan) rewrite() {
	f := p.f
	if p.begin == 0 {
		p.dropIntrinsics()
		return
	}
	var abi abiLowering
	switch p.abi {
	case Switch:
		abi = p.declareSwitch()
	case Async:
		abi = p.declareAsync()
	default:
		abi = p.declareRetcon()
	}
	debug := p.collectVariables()
	resumed := body{Function: p.resumed.f, frame: p.resumed.frame}
	shared := p.sharedObjects()
	for _, g := range []*ir.Function{f, resumed.Function} {
		p.prepareObjects(g, shared)
		p.redirectElidedCalls(g)
	}
	debug.followSpills()
	p.reload()

	b := f.BuildAt(f.After(p.begin))
	b.Loc = f.Info(p.begin).Loc
	ramp := body{Function: f, frame: abi.makeFrame(b), isRamp: true}
	moved := p.moveObjectsIn(b, ramp.frame)
	debug.declare(b, ramp.frame, true)
	p.storeSpills(ramp, b.At, moved)
	p.storeSpills(resumed, ir.Point{}, nil)
	p.cutSuspends(f)
	p.decideRamp(f, true)

	for _, g := range []body{ramp, resumed} {
		p.replaceSizes(g.Function)
		for n := range p.sites {
			abi.suspend(g, n)
		}
		for _, end := range p.ends {
			p.lowerEnd(abi, g, end)
		}
		p.lowerStackAllocations(g.Function)
	}
	abi.defineParts(p.newCutter(debug))
	p.finishRamp(ramp.frame)
}

func (p *plan) lowerEnd(abi abiLowering, g body, end ir.Inst) {
	unwinds := constantArg(g.Function, end, endUnwinds) != 0
	if g.isRamp && !p.hasFrame(g.BlockOf(end)) {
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

// hasFrame reports whether every path to the end of a block passes coro.begin.
func (p *plan) hasFrame(b ir.Block) bool { return p.timeline.dom.Dominates(p.f.BlockOf(p.begin), b) }

// terminate gives the block of a suspend or a coro.end another terminator.
func terminate(f *ir.Function, in ir.Inst, info ir.Info, operands ...ir.Value) {
	last := f.Last(f.BlockOf(in))
	cutOff(f, last)
	info.Type, info.Loc = ir.Void, f.Info(in).Loc
	*f.Info(last) = info
	f.SetOperands(last, operands...)
}

func (p *plan) replaceSizes(f *ir.Function) {
	for k, n := range map[intrinsic]uint64{coroSize: p.size, coroAlign: p.align} {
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

// storeSpills stores each value right after its definition, or at born if that comes before the frame.
func (p *plan) storeSpills(g body, born ir.Point, moved map[ir.Value]ir.Value) {
	for n := range p.fields {
		field := &p.fields[n]
		if field.kind != SpillField && field.kind != ArgumentField {
			continue
		}
		def := field.value.Inst()
		early := p.isBeforeBegin(def)
		b := g.BuildAt(born)
		switch {
		case !g.isRamp && (early || !p.resumed.isNeeded(def)), def != 0 && g.Op(def) == ir.OpNone:
			continue
		case !early:
			b.At, b.Loc = pointAfter(g.Function, def), g.Info(def).Loc
		}
		b.Store(cmp.Or(moved[field.value], field.value), fieldAddress(b, g.frame, field), field.Align)
	}
}

func (p *plan) finishRamp(frame ir.Value) {
	f := p.f
	if frame != p.begin.Value() {
		p.settleAllocation(f, p.abi != Switch || len(p.calls[coroAlloc]) == 0)
		f.Replace(p.begin, frame)
		f.Erase(p.id)
	}
	transform.SimplifyCFG(f)
	for _, field := range p.fields {
		if field.object != nil {
			transform.EraseIfDead(f, field.value)
		}
	}
	transform.RemoveDeadCode(f)
	if p.peers[p.original].elisionSafe && p.canBeElided() {
		p.defineNoAllocRamp()
	}
}

// dropIntrinsics handles a coroutine that an optimiser has found never to begin.
func (p *plan) dropIntrinsics() {
	f := p.f
	p.decideRamp(f, true)
	for _, k := range []intrinsic{coroSize, coroAlign, coroFrame, coroSave, coroEnd, coroEndAsync, coroEndResults} {
		for _, i := range p.calls[k] {
			if t := f.Info(i).Type; t != ir.Void && f.Op(i) != ir.OpNone {
				f.ReplaceAllUses(i.Value(), p.m.Zero(t))
			}
			f.Erase(i)
		}
	}
}
