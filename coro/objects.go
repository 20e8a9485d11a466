package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// An object is an alloca or a byval argument, with what is known of its uses.
type object struct {
	root        ir.Value
	typ         ir.Type
	size, align uint64
	// layoutIsCertain is false if its size, or offsets into it, depend on what compiles the result. size is then a bound.
	layoutIsCertain bool
	pointers        []analysis.DerivedPointer
	uses            []analysis.PointerUse
	history
	liveRange
	// reason is why it must be in the frame, and cause the instruction that shows it.
	reason frameReason
	cause  ir.Inst
	// accessedElsewhere says that not all its accesses are among its uses: a callee has some, or it escapes.
	accessedElsewhere bool
	// staysOnStack overrides every reason.
	staysOnStack bool
}

// A frameReason says why an object is in the frame.
type frameReason uint8

const (
	notInFrame         frameReason = iota
	becausePromise                 //
	becauseContent                 // it is written before a suspend and read after it
	becauseEscaped                 // its address has escaped, and its lifetime includes a suspend
	becauseScope                   // unoptimised code keeps a variable for its whole scope, for the debugger
	becauseSameAddress             // its address escapes, and after a suspend is used again or its lifetime starts again
	becausePointer                 // a pointer into it is kept across a suspend
)

// maxObjectSize keeps sums of sizes far from overflow.
const maxObjectSize = 1 << 40

// An objectSet is the result of the analysis of a coroutine's objects.
type objectSet struct {
	f       *ir.Function
	all     []*object
	onStack map[ir.Value]bool // pointers into objects that are not in the frame
	// elements are addresses inside those, which are always rematerialised.
	elements map[ir.Value]bool
	// results are loads of a whole object that a callee may have written.
	results map[ir.Value]bool
}

// An objectAnalysis decides, for each alloca and byval argument, when it is live and whether it is in the frame.
type objectAnalysis struct {
	*shape
	objectSet
	f        *ir.Function
	module   *moduleFacts
	resumed  *resumedFunction
	timeline *timeline
	isCXX    bool
	byRoot   map[ir.Value]*object
	// afterSave gives the site of each instruction of an inlined await_suspend. It is nil if clang inlines none.
	afterSave map[ir.Inst]*site
}

func analyzeObjects(s *shape, module *moduleFacts, resumed *resumedFunction, solver *rangeSolver) (*objectSet, error) {
	a := &objectAnalysis{shape: s, f: s.f, module: module, resumed: resumed, timeline: solver.t, isCXX: s.abi == Switch && isCXX(s.f)}
	a.objectSet = objectSet{f: s.f, elements: map[ir.Value]bool{}}
	if s.abi == Switch && s.m.Dialect.Version < versionAwaitWrappers {
		a.afterSave = a.instsAfterSaves()
	}
	a.findObjects()
	walker := analysis.PointerWalker{ThroughSlots: true, Classify: module.classifyArgument}
	for _, o := range a.all {
		walker.StopAtMerges = walker.Steps > walkBudget(a.f)
		flow := walkObject(&walker, a.f, o.root)
		o.pointers, o.uses = slices.Clone(flow.Pointers), slices.Clone(flow.Uses)
		o.layoutIsCertain = a.m.Layout().IsCertain(o.typ) && !slices.ContainsFunc(o.pointers, func(p analysis.DerivedPointer) bool {
			info := a.f.Info(p.Value.Inst())
			return info.Op == ir.OpGetElementPtr && !a.m.Layout().IsCertain(info.Elem)
		})
		a.recordEvents(o)
	}
	a.results = a.findResults()
	a.keepAddresses(solver)
	solveObjects(solver, a.all)
	for _, o := range a.all {
		a.findReason(o)
	}
	a.keepAwaitLocalsOnStack()
	onStack := map[ir.Value]bool{}
	for _, o := range a.all {
		if err := a.place(o); err != nil {
			return nil, err
		}
		for _, pointer := range o.pointers {
			onStack[pointer.Value] = onStack[pointer.Value] || o.reason == notInFrame
		}
	}
	a.onStack = onStack
	return &a.objectSet, nil
}

// walkObject follows an address. To order it against a pointer to something else, as a test for overlap
// does, tells where the object is just as ptrtoint would, and so counts as an escape.
func walkObject(walker *analysis.PointerWalker, f *ir.Function, root ir.Value) *analysis.PointerFlow {
	flow := walker.Walk(f, root)
	for n := range flow.Uses {
		use := &flow.Uses[n]
		if pred := f.Info(use.User).Pred; use.Kind == analysis.UseCompare && pred != ir.EQ && pred != ir.NE &&
			walker.Lookup(f.Operand(use.User, 1-use.Operand)) == nil {
			use.Kind, use.Cause, use.Access = analysis.UseEscape, analysis.EscapeOther, ir.Reads|ir.Writes
		}
	}
	return flow
}

// walkBudget bounds the uses that exact pointer walks of one function visit. If many objects flow
// into the same phis or pointer variables, those that come later count as escaping there.
func walkBudget(f *ir.Function) int { return 4*f.NumInsts() + 4096 }

func solveObjects(solver *rangeSolver, objects []*object) {
	histories := make([]history, len(objects))
	for n, o := range objects {
		histories[n] = o.history
	}
	for n, solved := range solver.solve(histories) {
		objects[n].liveRange = solved
	}
}

func (a *objectAnalysis) findObjects() {
	f, m, layout := a.f, a.m, a.m.Layout()
	for n := range f.NumParams() {
		attrs := m.ParamAttrs(f.Attrs, n)
		if t := m.Attr(attrs, ir.AttrByVal).Type; t != 0 {
			align := cmp.Or(m.Attr(attrs, ir.AttrAlign).Int, layout.MaxAlign(t))
			a.all = append(a.all, &object{root: ir.Arg(n), typ: t, size: layout.MaxSize(t), align: align})
		}
	}
	for i := range f.AllInsts() {
		if f.Op(i) != ir.OpAlloca || f.Info(i).Flags&ir.SwiftError != 0 {
			continue
		}
		o := &object{root: i.Value(), typ: f.Info(i).Elem, align: f.AlignOf(i)}
		if o.size, _ = f.MaxAllocaSize(i); !layout.IsKnown() && f.Info(i).Align == 0 {
			o.align = layout.MaxAlign(o.typ)
		}
		if count, _ := m.UintValue(f.Operand(i, 0)); count > 1 && o.size <= maxObjectSize {
			o.typ = m.ArrayType(count, o.typ)
		}
		a.all = append(a.all, o)
	}
	a.byRoot = make(map[ir.Value]*object, len(a.all))
	for _, o := range a.all {
		a.byRoot[o.root] = o
	}
}

func isMarker(use analysis.PointerUse) bool {
	return use.Kind == analysis.UseLifetimeStart || use.Kind == analysis.UseLifetimeEnd
}

func (o *object) hasUse(kind analysis.UseKind) bool {
	return slices.ContainsFunc(o.uses, func(use analysis.PointerUse) bool { return use.Kind == kind })
}

// firstEscape returns the first instruction through which the address escapes, or 0.
func (o *object) firstEscape() ir.Inst {
	for _, e := range o.events {
		if e.givesAddressOut() {
			return e.inst
		}
	}
	return 0
}

func (a *objectAnalysis) findReason(o *object) {
	f, t := a.f, a.timeline
	for _, e := range o.events {
		// The frame may be freed by then, so this is the ramp's result, or on its way to be.
		if e.does&reads != 0 && e.point > t.blocks[f.BlockOf(e.inst)].freedFrom && !o.carriesData {
			o.staysOnStack = true
		}
	}
	if alloca := o.root.Inst(); alloca != 0 && (f.Attached(alloca, ir.AttachCoroOutsideFrame) != 0 || isArgumentMemory(f, o)) {
		o.staysOnStack = true
	}
	switch escape := o.firstEscape(); {
	case o.root == a.promise:
		o.reason, o.staysOnStack = becausePromise, false
	case t.crossesSuspend(o.live) && escape != 0:
		o.reason, o.cause = becauseEscaped, escape
	case o.carriesData:
		o.reason = becauseContent
	case t.crossesSuspend(o.live):
		o.reason = becauseScope
	}
	for _, pointer := range o.pointers {
		// A resumed coroutine can make an alloca again, but not a byval argument.
		if at, crosses := a.resumed.crossing[pointer.Value]; crosses && (o.root.Inst() == 0 || !a.needsNoField(pointer.Value)) {
			if o.root.Inst() == 0 {
				o.staysOnStack = false
			}
			if o.reason == notInFrame && (o.root.Inst() == 0 || !a.rematerializeElement(pointer.Value)) {
				o.reason, o.cause = becausePointer, a.resumed.crossings[at].uses[0].User
			}
		}
	}
	for _, use := range o.uses {
		if use.Kind != analysis.UseHeld || o.reason != notInFrame {
			continue
		}
		// A variable holds its address across a suspend.
		slot, _, _ := analysis.StripOffsets(f, f.Operand(use.User, 1))
		if holder := a.byRoot[slot]; holder == nil || holder.carriesData {
			o.reason, o.cause = becausePointer, use.User
		}
	}
}

// place takes an object out of the frame if it must stay on the stack, and refuses one that no frame can hold.
func (a *objectAnalysis) place(o *object) error {
	f := a.f
	early := slices.ContainsFunc(o.uses, func(use analysis.PointerUse) bool {
		return use.Kind == analysis.UseEscape && use.User != a.id && a.timeline.isBeforeBegin(use.User)
	})
	switch {
	case isArgumentMemory(f, o) && o.carriesData:
		return a.cannotKeep(o.root, "the stack memory of a call's arguments")
	case o.staysOnStack || o.reason == notInFrame:
		o.reason = notInFrame
	case early && a.isCXX && o.reason != becausePromise && !a.isUsedAfterResume(o):
		// A parameter that operator new has seen. The coroutine has a copy, and the original ends with the ramp.
		o.reason = notInFrame
	case early:
		return a.cannotKeep(o.root, "an object whose address escapes before "+ir.IntrCoroBegin.String())
	case o.root.Inst() != 0 && !isStaticAlloca(f, o.root):
		return a.cannotKeep(o.root, "an alloca of variable size")
	case a.outlivesItsIteration(o):
		return a.cannotKeep(o.root, "an alloca in a loop, whose address may be kept for later iterations")
	case o.size > maxObjectSize:
		return a.cannotKeep(o.root, "larger than a terabyte")
	}
	return nil
}

func (a *objectAnalysis) isUsedAfterResume(o *object) bool {
	return slices.ContainsFunc(o.uses, func(use analysis.PointerUse) bool { return !isMarker(use) && a.resumed.needed.Has(int(use.User)) })
}

// outlivesItsIteration reports whether an alloca gives new memory in each iteration of a loop while
// that of earlier ones may be in use. One field of a frame cannot stand for them all.
func (a *objectAnalysis) outlivesItsIteration(o *object) bool {
	alloca := o.root.Inst()
	if alloca == 0 || !a.timeline.inLoop(alloca) {
		return false
	}
	released := slices.ContainsFunc(o.events, func(e event) bool { return e.does&resets != 0 })
	return covers(o.live, a.timeline.points[alloca]-1) || !released && o.isMerged()
}

func (o *object) isMerged() bool {
	return slices.ContainsFunc(o.pointers, func(p analysis.DerivedPointer) bool { return p.Merged })
}

func isArgumentMemory(f *ir.Function, o *object) bool {
	return f.Info(o.root.Inst()).Flags&ir.InAlloca != 0
}
