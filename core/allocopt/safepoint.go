package allocopt

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// buildPoint returns the instruction before which an escaping object can be allocated. That adds a
// safepoint, which must not come between another allocation and the stores that initialise it:
// those have no write barriers, and the collector must not see the object before them.
func (o *optimizer) buildPoint(w *web, e *event) (ir.Inst, bool) {
	f := o.f
	// The operands of a bundle move when a jl_roots before it grows.
	if o.cellStores[e.User] || f.Op(e.User).IsCall() && e.Operand > len(f.Args(e.User)) {
		return 0, false
	}
	// The object's fields would be written after a fence that was to publish them.
	if o.survey().hasFence {
		return 0, false
	}
	if o.runtime.isSafepoint(f, e.User) {
		return e.User, true
	}
	if at := o.placeOf(e.User).lastNew; at != 0 {
		named := w.names[e.name].inst
		if f.BlockOf(named) != f.BlockOf(at) || o.placeOf(named).order < o.placeOf(at).order {
			return at, true
		}
		// The object is a site's, and escapes in that site's block: it will gain nothing and stay.
		return e.User, w.names[e.name].site != nil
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
		copiesOut := isMemoryIntrinsic(f.Intrinsic(use.User)) && use.Operand == 2
		return e.User, !copiesOut || !isManaged(f.Module, f.TypeOf(f.Operand(use.User, 1)))
	case ir.OpStore:
		// A barrier shows that the front end does not take the parent for a new object.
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
func (o *optimizer) barrierAfter(store ir.Inst) ir.Inst {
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

// mayPrecedeHandlerExit reports whether an instruction may run at the very start of a catch block.
// Until the call there that leaves the handler, the collector's list of roots leads into frames that are gone.
func (x *facts) mayPrecedeHandlerExit(i ir.Inst) bool {
	f := x.f
	if !x.survey().resumable {
		return false
	}
	for next, n := i, 0; next != 0 && n < lookahead; next = f.Next(next) {
		if x.runtime.roleOf(f, next) == roleNewObject {
			return false // the function allocates here anyway
		} else if x.runtime.isSafepoint(f, next) {
			break
		} else if !f.Op(next).IsDebug() {
			n++
		}
	}
	if call := x.placeOf(i).lastCall; call != 0 {
		return analysis.ReturnsTwice(f, call)
	}
	if len(x.justResumed) == 0 {
		x.justResumed = grow.Zeroed(x.justResumed, f.NumBlocks())
		var work []ir.Block
		for b := range f.Blocks() {
			if analysis.ReturnsTwice(f, x.placeOf(f.Last(b)).lastCall) {
				work = append(work, x.cfg().Succs(b)...)
			}
		}
		for len(work) > 0 {
			if b := grow.Pop(&work); !x.justResumed[b] {
				if x.justResumed[b] = true; x.placeOf(f.Last(b)).lastCall == 0 {
					work = append(work, x.cfg().Succs(b)...)
				}
			}
		}
	}
	return x.justResumed[f.BlockOf(i)]
}

// hasQuietStretch reports whether the function has code, which may span blocks, during which the
// collector must not run: it holds the lock of an atomic field, or has an object half made.
func (o *optimizer) hasQuietStretch() bool {
	if !o.knowsQuiet {
		o.knowsQuiet, o.quiet = true, false
		for i := range o.f.AllInsts() {
			if callee := o.f.CalledFunction(i); callee != nil && !o.quiet {
				name, inRuntime := runtimeName(callee.Name())
				o.quiet = inRuntime && strings.HasPrefix(name, "lock_") || o.runtime.roleOf(o.f, i) == roleNewObject && o.isInitialisedLate(i)
			}
		}
	}
	return o.quiet
}

// isInitialisedLate reports whether a reference in a new object may be first written in another block.
// LLVM drops the store of null that Julia begins with if a later store is sure to follow.
func (o *optimizer) isInitialisedLate(call ir.Inst) bool {
	f := o.f
	flow := o.sideWalker.Walk(f, call.Value())
	var early, late []field
	for n := range flow.Uses {
		use := &flow.Uses[n]
		start, end, known := use.Range()
		if use.Kind != analysis.UseWrite || !known || use.Pointer.Merged {
			continue
		}
		if written := (field{offset: start, size: end - start}); f.BlockOf(use.User) == f.BlockOf(call) {
			early = append(early, written)
		} else if f.Op(use.User) != ir.OpStore || holdsManaged(f.Module, f.TypeOf(f.Operand(use.User, 0))) || o.mayDisguiseReference(use.User) {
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
