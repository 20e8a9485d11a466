package allocopt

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
	notOptimized
	inCoroutine
	tooLarge
	frameFull
	recursiveFrame
	tooManyFields
	tooManyNames
	tooManyAliases
	tooDeep
	tooComplex
	unsupported
)

// obstacleTexts words the obstacles. "%s" stands for " at" and a place, if one is known.
var obstacleTexts = [...]string{
	escapes:               "escapes%s",
	variableSize:          "its size is not a constant",
	variableAlign:         "its alignment is not a constant power of two",
	variableIndex:         "accessed at a variable offset%s",
	addressTaken:          "its address is taken%s",
	addressOfReferences:   "its address is taken%s, and references may pass through it unseen by the garbage collector",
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
	tooManyNames:          "it meets other objects in more than 64 values",
	tooManyAliases:        "so many variables may refer to it that keeping them in step would cost more than the allocation",
	tooDeep:               "it is nested more than 16 objects deep",
	tooComplex:            "its function has too many long-lived objects to analyse",
	unsupported:           "used in a way that needs a real object%s",
}

// An outcome is the latest decision about a site.
type outcome struct {
	verdict   Verdict
	decidedIn int // the round
	// reason and path are set only for an optimizer that describes.
	reason string
	path   []Step
}

// stay leaves on the heap those sites of a web that have no verdict yet.
func (o *optimizer) stay(w *web, r refusal) {
	w.status = staying
	for n, nm := range w.names {
		if nm.site != nil && nm.site.decidedIn != o.round {
			o.decide(w, n, Heap, r)
		}
	}
}

func (o *optimizer) wait(w *web) {
	o.stay(w, refusal{why: tooDeep})
	w.status = waiting
}

// decide records the verdict on a site. A refusal with no place of its own is put down to the site's most telling escape.
func (o *optimizer) decide(w *web, n int, verdict Verdict, r refusal) {
	s := w.names[n].site
	s.outcome = outcome{verdict: verdict, decidedIn: o.round}
	s.settled = verdict != Heap || s.escapesAtOnce || !o.mayImprove(w, r.why)
	if o.describe == nil {
		return
	}
	var escape *event
	if verdict == Sunk || verdict == Heap && (r.why == noObstacle || r.why == escapes) {
		escape = o.tellingEscape(w, n)
	}
	o.describe.outcome(o, s, r, escape)
}

// mayImprove reports whether rewriting other webs may remove what keeps a web on the heap.
func (o *optimizer) mayImprove(w *web, why obstacle) bool {
	switch {
	case !o.runtime.collected() || why == variableSize || why == tooManyNames || why == tooComplex:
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

// tellingEscape returns the escape that best explains why a site's objects reach the heap, or nil.
func (o *optimizer) tellingEscape(w *web, site int) *event {
	f := o.f
	var best *event
	bestScore := -1
	for n := range w.events {
		e := &w.events[n]
		if sites := w.names[e.name].sites; e.kind != evEscape || sites != 0 && !sites.has(site) {
			continue
		}
		score := 0
		for _, better := range []bool{
			o.runtime.roleOf(f, e.User) != roleBarrier, !o.isThrowing(f.BlockOf(e.User)), e.name == site || w.names[e.name].site == nil,
			e.why == escapes || e.why == mayBeFreed, f.BlockOf(e.User) == f.BlockOf(w.names[site].inst), o.holderOf(e) == nil,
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
