package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

type planOptions struct {
	share bool // fields that are never live together may overlap
	elide bool // a callee's frame may be placed in its caller's
	// leaves keeps a coroutine whole while an optimiser could still inline another's ramp into it.
	leaves bool
}

// A plan holds the results of the phases that decide how one coroutine is split. Making it changes
// nothing in the module. If the coroutine never reaches coro.begin, it has only a shape.
type plan struct {
	*shape
	module   *moduleFacts
	elided   []elidedCall
	elidable bool // an optimiser may make its frame an alloca
	resumed  *resumedFunction
	timeline *timeline
	solver   *rangeSolver
	rules    frameRules
	frameLayout
	// noAlloc is a ramp that is handed its frame. The rewrite adds it if a caller could use one.
	noAlloc *ir.Function
}

func makePlan(f *ir.Function, options planOptions, module *moduleFacts) (*plan, error) {
	s, err := findShape(f)
	if err != nil {
		return nil, err
	}
	p := &plan{shape: s, module: module, elidable: options.elide}
	if s.begin == 0 {
		return p, nil
	}
	slices.Sort(s.calls[ir.IntrCoroAwaitSuspendHandle])
	if options.elide {
		p.elided = reserveCalleeFrames(s.f, module.coroutines)
	}
	if err := (normalizer{s}).normalize(); err != nil {
		return nil, err
	}
	p.resumed = buildResumed(s)
	if err := checkCrossings(s, p.resumed); err != nil {
		return nil, err
	}
	p.timeline = newTimeline(s)
	p.solver = newRangeSolver(p.timeline)
	objects, err := analyzeObjects(s, module, p.resumed, p.solver)
	if err != nil {
		return nil, err
	}
	choices := spillPlanner{s, p.resumed, p.timeline, objects}.spillChoices()
	p.rules = rulesOf(s, p.timeline, options.share)
	p.frameLayout = fieldMaker{s, module, p.solver, p.rules}.layOut(objects, choices)
	return p, nil
}

// typeOf returns the type of what a field holds.
func (p *plan) typeOf(field *field) ir.Type {
	switch {
	case field.kind == HeaderField:
		return ir.Ptr
	case field.kind == IndexField:
		return p.m.IntType(8 * int(field.Size))
	case field.object != nil:
		return field.object.typ
	}
	return p.f.TypeOf(field.value)
}
