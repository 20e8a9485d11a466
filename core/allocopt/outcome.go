package allocopt

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A Verdict says what becomes of an allocation.
type Verdict string

// The verdicts.
const (
	Removed Verdict = "removed" // nothing reads the object
	Split   Verdict = "split"   // its fields become plain values
	Stack   Verdict = "stack"   // it moves to the stack
	Sunk    Verdict = "sunk"    // it is allocated only on the paths where it escapes
	Heap    Verdict = "heap"    // it stays
)

// An obstacle is what keeps an object on the heap, or brings it there.
type obstacle uint8

const (
	noObstacle obstacle = iota
	escapes
	variableSize
	variableAlign
	variableIndex
	addressTaken
	addressOfReferences
	addressReachesC
	mixedInMemory
	mixesWithHeap
	punned
	hidesReferences
	livesAcrossIterations
	mustTail
	crossesSetjmp
	mayBeFreed
	sharedRelease
	otherFamily
	notBuiltin
	ownAllocator
	outOfBounds
	unknownLayout
	notOptimized
	inCoroutine
	tooLarge
	frameFull
	recursiveFrame
	tooManyFields
	tooManyAliases
	tooManyUpdates
	tooDeep
	tooComplex
	unsupported
)

// obstacleTexts describes the obstacles. "%s" stands for " at" and a place, if one is known.
var obstacleTexts = [...]string{
	escapes:               "escapes%s",
	variableSize:          "its size is not a constant",
	variableAlign:         "its alignment is not a constant power of two",
	variableIndex:         "accessed at a variable offset%s",
	addressTaken:          "its address is taken%s",
	addressOfReferences:   "its address is taken%s, and references may pass through it unseen by the garbage collector",
	addressReachesC:       "its address is taken%s, and reaches code that may turn it back into an object",
	ownAllocator:          "the module defines functions of its allocator, and may have inlined them",
	outOfBounds:           "bytes outside the block are accessed%s",
	unknownLayout:         "where its fields lie depends on a data layout that the module does not fix",
	mixedInMemory:         "it has to be in memory, where the garbage collector could not tell its reference%s from its data",
	mixesWithHeap:         "it has to be in memory, and shares a variable%s with an object that stays on the heap",
	punned:                "the same bytes may be both a reference and data%s",
	hidesReferences:       "the bytes copied into it%s may hold references that nothing else keeps alive",
	livesAcrossIterations: "the object of one loop iteration is still in use%s when the next is allocated",
	mustTail:              "a musttail call%s may reach it",
	crossesSetjmp:         "it is live across a call that returns twice",
	mayBeFreed:            "passed to a function%s that may free it",
	sharedRelease:         "the call that releases it%s may also release other memory",
	otherFamily:           "released%s by a function of another allocator",
	notBuiltin:            "the call is not a builtin one, so the program may depend on it",
	notOptimized:          "its function is marked optnone",
	inCoroutine:           "its function is a coroutine that is not split yet, whose frame it could outlive",
	tooLarge:              "it is larger than the stack budget for one object",
	frameFull:             "its function has used up its stack budget",
	recursiveFrame:        "its function may recurse, and has used up the small stack budget that this allows",
	tooManyFields:         "it has more than 64 fields",
	tooManyAliases:        "it meets other objects in more than 64 values",
	tooManyUpdates:        "so many variables may refer to it that keeping them in step would cost more than the allocation",
	tooDeep:               "it is nested more than 16 objects deep",
	tooComplex:            "its function has too many long-lived objects to analyse",
	unsupported:           "used in a way that needs a real object%s",
}

// An outcome is the latest decision about a site.
type outcome struct {
	verdict   Verdict
	decidedIn int // the round
	// reason and path are set only if the recorder has a describer.
	reason string
	path   []Step
}

// A refusal is why a way of rewriting a web fails.
type refusal struct {
	why obstacle
	at  ir.Inst
}

func refuse(why obstacle, e *event) refusal {
	if e == nil {
		return refusal{why: why}
	}
	return refusal{why, e.User}
}

// A plan is how one web is to be rewritten.
type plan struct {
	*web
	onStack bool

	// Of a web that is split:
	fields []field
	// volatile holds the aliases whose fields must be in volatile memory, as a catch block may read them.
	volatile aliasSet
	// rooted holds the aliases whose references must be in root slots, as they change inside a preserve region.
	rooted aliasSet
	// copies is the bytes of stack for the copies that callees are given.
	copies int64

	// Of a web on the stack:
	references bool // the objects hold only references
	resumed    bool // they are live at a call that returns twice
	ends       []lifetimeEnd
}

// A recorder gives sites their outcomes.
type recorder struct {
	*function
	*webSet
	round int
	// describer, if set, describes each verdict while the function is still as the plan saw it.
	describer *describer
}

// exclude leaves on the heap the sites that no plan can include, and returns their aliases.
func (o *recorder) exclude(w *web, obstacleOf func(*site) obstacle) (excluded aliasSet) {
	for n, al := range w.aliases {
		var why obstacle
		switch {
		case al.site == nil:
		case al.site.size < 0:
			why = variableSize
		case al.site.align == 0:
			why = variableAlign
		default:
			why = obstacleOf(al.site)
		}
		if why != noObstacle {
			excluded |= only(n)
			o.decide(w, n, Heap, refusal{why: why})
		}
	}
	return excluded
}

func (o *recorder) accept(p *plan) {
	p.status = rewritten
	var materialised, read aliasSet
	for n := range p.events {
		switch e := &p.events[n]; e.kind {
		case evMaterialise:
			materialised |= p.aliases[e.alias].sites
		case evLoad, evUpdate, evCopyOut, evArgument:
			read |= p.aliases[e.alias].sites
		}
	}
	for n := range p.sites() {
		verdict := Removed
		switch {
		case p.onStack:
			verdict = Stack
		case materialised.has(n):
			verdict = Sunk
		case read.has(n):
			verdict = Split
		}
		o.decide(p.web, n, verdict, refusal{})
	}
}

// stay leaves on the heap those sites of a web that have no verdict yet.
func (o *recorder) stay(w *web, r refusal) {
	w.status = staying
	for n, al := range w.aliases {
		if al.site != nil && al.site.decidedIn != o.round {
			o.decide(w, n, Heap, r)
		}
	}
}

func (o *recorder) wait(w *web) {
	o.stay(w, refusal{why: tooDeep})
	w.status = waiting
}

// decide records the verdict on a site. A refusal that names no instruction is attributed to the site's main escape.
func (o *recorder) decide(w *web, n int, verdict Verdict, r refusal) {
	s := w.aliases[n].site
	s.outcome = outcome{verdict: verdict, decidedIn: o.round}
	s.settled = verdict != Heap || s.escapesAtOnce || !o.mayImprove(w, r.why)
	if o.describer == nil {
		return
	}
	var escape *event
	if verdict == Sunk || verdict == Heap && (r.why == noObstacle || r.why == escapes) {
		escape = o.mainEscape(w, n)
	}
	o.describer.outcome(o, s, r, escape)
}

// mayImprove reports whether rewriting other webs may remove what keeps a web on the heap.
func (o *recorder) mayImprove(w *web, why obstacle) bool {
	switch {
	case why == variableSize || why == tooManyAliases || why == tooComplex:
		return false
	case why != noObstacle && why != escapes:
		return true
	}
	for n := range w.events {
		// An offset that is loaded from another object may become a constant.
		if e := &w.events[n]; e.kind == evEscape && (e.why == variableIndex || o.mayVanish(e)) {
			return true
		}
	}
	return false
}

// mainEscape returns the escape that best explains why a site's objects reach the heap, or nil.
func (o *recorder) mainEscape(w *web, site int) *event {
	f := o.f
	var best *event
	bestScore := -1
	for n := range w.events {
		e := &w.events[n]
		if sites := w.aliases[e.alias].sites; e.kind != evEscape || sites != 0 && !sites.has(site) {
			continue
		}
		score := 0
		for _, better := range []bool{
			o.runtime.roleOf(f, e.User) != roleBarrier, !o.isThrowing(f.BlockOf(e.User)), e.alias == site || w.aliases[e.alias].site == nil,
			e.why == escapes || e.why == mayBeFreed, f.BlockOf(e.User) == f.BlockOf(w.aliases[site].inst), o.holderOf(e) == nil,
		} {
			if score *= 2; better {
				score++
			}
		}
		if score > bestScore || score == bestScore && e.User < best.User {
			best, bestScore = e, score
		}
	}
	return best
}

// holderOf returns the origin of the object that an escape stores into, if that may be a site's.
func (o *recorder) holderOf(e *event) *origin {
	f := o.f
	if e.kind != evEscape || !isManaged(f.Module, f.TypeOf(e.pointer)) {
		return nil
	}
	use := e.Use
	if f.Op(use.User) == ir.OpInsertValue {
		use = aggregateUse(f, use.User)
	}
	switch op := f.Op(use.User); {
	case op == ir.OpStore && use.Operand == 0, o.runtime.roleOf(f, use.User) == roleBarrier:
		return o.originOf(f.Operand(use.User, 1))
	case (op == ir.OpCmpXchg || op == ir.OpAtomicRMW) && use.Operand != 0:
		return o.originOf(f.Operand(use.User, 0))
	}
	return nil
}

// mayVanish reports whether rewriting another web may remove an escape.
func (o *recorder) mayVanish(e *event) bool {
	f := o.f
	if o.holderOf(e) != nil || f.Op(e.User) == ir.OpInsertValue {
		return true
	}
	// The object stored into may be loaded from one that is about to be split.
	var parent ir.Value
	if f.Op(e.User) == ir.OpStore || o.runtime.roleOf(f, e.User) == roleBarrier {
		parent, _, _ = analysis.StripOffsets(f, f.Operand(e.User, 1))
	}
	return f.Op(parent.Inst()) == ir.OpLoad || f.Op(parent.Inst()) == ir.OpPhi || f.Op(parent.Inst()) == ir.OpSelect
}
