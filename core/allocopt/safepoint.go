package allocopt

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// safepointRules say where an allocation may be added. Each allocation is a safepoint, at which the
// collector may run, and Julia's code has ranges where it must not. The commonest lies between another
// allocation and the stores that initialise it:
//
//	%holder = call @julia.gc_alloc_obj(...)
//	                         ; a collection here would trace the junk in %holder, or make it
//	store %child, %holder    ; old, and this store has no write barrier
//
// So %child is materialised before %holder is allocated, and not before the store.
type safepointRules struct {
	*function
	*webSet
	// Computed on first use:
	justResumed           []bool // by Block: whether a path with no safepoint leads to it from a call that returns twice
	knowsRanges, hasRange bool   // the result of hasNoSafepointRange
}

// allocationPoint returns the instruction before which to materialise an object that escapes at an
// event. It reports false if there is no safe place.
func (o *safepointRules) allocationPoint(w *web, e *event) (ir.Inst, bool) {
	f := o.f
	// Neither a store to a variable nor an operand bundle is rewritten as an escape.
	if o.variableStores[e.User] || f.Op(e.User).IsCall() && e.Operand > len(f.Args(e.User)) {
		return 0, false
	}
	// The stores to the fields could move past a fence that is there to order them before the
	// store that shows the object to another thread.
	if o.survey().hasFence {
		return 0, false
	}
	if o.runtime.isSafepoint(f, e.User) {
		return e.User, true
	}
	if at := o.placeOf(e.User).lastNew; at != 0 {
		definition := w.aliases[e.alias].inst
		if f.BlockOf(definition) != f.BlockOf(at) || o.placeOf(definition).order < o.placeOf(at).order {
			return at, true
		}
		// The alias is defined too late for that. If it is a site, it escapes in its own block, so
		// sinking gains nothing and the plan will drop it.
		return e.User, w.aliases[e.alias].site != nil
	}
	if o.mayPrecedeHandlerExit(e.User) {
		return 0, false
	}
	use := e.Use
	if f.Op(use.User) == ir.OpInsertValue {
		use = aggregateUse(f, use.User)
	}
	switch f.Op(use.User) {
	case ir.OpNone, ir.OpPhi, ir.OpSelect, ir.OpExtractValue, ir.OpFreeze:
		return 0, false
	case ir.OpCall:
		copiesOut := f.CalledIntrinsic(use.User).IsMemIntrinsic() && use.Operand == 2
		return e.User, !copiesOut || !isManaged(f.Module, f.TypeOf(f.Operand(use.User, 1)))
	case ir.OpStore:
		// A store with no write barrier may be one that initialises its parent, in another block
		// than the parent's allocation.
		parent, _, _ := analysis.StripOffsets(f, f.Operand(use.User, 1))
		madeLater := o.runtime.roleOf(f, parent.Inst()) == roleNewObject && f.BlockOf(parent.Inst()) == f.BlockOf(use.User)
		return e.User, use.Operand != 0 || !isManaged(f.Module, f.TypeOf(parent)) || madeLater || o.barrierAfter(use.User) != 0
	}
	return e.User, true
}

// aggregateUse returns the one use that a chain of insertvalues leads to. Its User is 0 if there are several.
func aggregateUse(f *ir.Function, insert ir.Inst) ir.Use {
	use := ir.Use{User: insert}
	for n := 0; f.Op(use.User) == ir.OpInsertValue; n++ {
		from := use.User
		use = ir.Use{}
		for next := range f.Uses(from.Value()) {
			if use.User != 0 || n > 2*maxFields {
				return ir.Use{}
			}
			use = next
		}
	}
	return use
}

// lookahead is how many instructions a search for the next barrier or safepoint passes.
const lookahead = 64

// barrierAfter returns the write barrier that follows a store before any safepoint, or 0.
func (o *safepointRules) barrierAfter(store ir.Inst) ir.Inst {
	f := o.f
	for i, n := f.Next(store), 0; i != 0 && n < lookahead && !o.runtime.isSafepoint(f, i); i = f.Next(i) {
		if o.runtime.roleOf(f, i) == roleBarrier {
			return i
		}
		if !f.Op(i).IsDebug() {
			n++
		}
	}
	return 0
}

// mayPrecedeHandlerExit reports whether an instruction may run in a catch block before its first call:
//
//	%caught = call i32 @julia.except_enter()   ; returns again after a throw
//	...                                        ; the task's list of GC frames still leads into
//	call void @ijl_pop_handler(i32 1)          ; the frames that were unwound, until this call
func (o *safepointRules) mayPrecedeHandlerExit(i ir.Inst) bool {
	f := o.f
	if !o.survey().callsSetjmp {
		return false
	}
	for next, n := i, 0; next != 0 && n < lookahead; next = f.Next(next) {
		if o.runtime.roleOf(f, next) == roleNewObject {
			return false // the function allocates here anyway
		} else if o.runtime.isSafepoint(f, next) {
			break
		} else if !f.Op(next).IsDebug() {
			n++
		}
	}
	if call := o.placeOf(i).lastCall; call != 0 {
		return analysis.ReturnsTwice(f, call)
	}
	if len(o.justResumed) == 0 {
		o.justResumed = grow.Zeroed(o.justResumed, f.NumBlocks())
		var work []ir.Block
		for b := range f.Blocks() {
			if analysis.ReturnsTwice(f, o.placeOf(f.Last(b)).lastCall) {
				work = append(work, o.cfg().Succs(b)...)
			}
		}
		for len(work) > 0 {
			if b := grow.Pop(&work); !o.justResumed[b] {
				if o.justResumed[b] = true; o.placeOf(f.Last(b)).lastCall == 0 {
					work = append(work, o.cfg().Succs(b)...)
				}
			}
		}
	}
	return o.justResumed[f.BlockOf(i)]
}

// hasNoSafepointRange reports whether the function has code, which may span blocks, during which the
// collector must not run: it holds the lock of an atomic field, or has an object that is only
// partly initialised. Such a function gets no new safepoints.
func (o *safepointRules) hasNoSafepointRange() bool {
	if !o.knowsRanges {
		o.knowsRanges, o.hasRange = true, false
		for i := range o.f.AllInsts() {
			if callee := o.f.CalledFunction(i); callee != nil && !o.hasRange {
				name, inRuntime := runtimeName(callee.Name())
				o.hasRange = inRuntime && strings.HasPrefix(name, "lock_") || o.runtime.roleOf(o.f, i) == roleNewObject && o.isInitialisedLate(i)
			}
		}
	}
	return o.hasRange
}

// isInitialisedLate reports whether a reference in a new object may be first written in another block.
// LLVM drops the store of null that Julia begins with if a later store is sure to follow.
func (o *safepointRules) isInitialisedLate(call ir.Inst) bool {
	f := o.f
	flow := o.walker.Walk(f, call.Value())
	var early, late []field
	for n := range flow.Uses {
		use := &flow.Uses[n]
		start, end, known := use.Range()
		if use.Kind != analysis.UseWrite || !known || use.Pointer.Merged {
			continue
		}
		if written := (field{offset: start, size: end - start}); f.BlockOf(use.User) == f.BlockOf(call) {
			early = append(early, written)
		} else if f.Op(use.User) != ir.OpStore || holdsManaged(f.Module, f.TypeOf(f.Operand(use.User, 0))) || mayDisguiseReference(f, use.User) {
			late = append(late, written)
		}
	}
	if !o.spend(len(flow.Pointers) + len(flow.Uses) + len(early)*len(late)) {
		return true
	}
	return slices.ContainsFunc(late, func(l field) bool {
		return !slices.ContainsFunc(early, func(e field) bool { return e.offset <= l.offset && l.end() <= e.end() })
	})
}
