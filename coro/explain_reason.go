package coro

import (
	"path"
	"strconv"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/symname"
)

func number(n uint64) string { return strconv.FormatUint(n, 10) }

// reason says, in the source's terms where it can, why a field is in the frame.
func (e *explainer) reason(field *field, across []int) string {
	switch {
	case field.kind == HeaderField && field.Offset == 0:
		return "the ABI keeps the function that resumes the coroutine here, and null once it is done"
	case field.kind == HeaderField:
		return "the ABI keeps the function that destroys the coroutine here"
	case field.kind == IndexField && field.Live != nil:
		return "says whether the coroutine has reached its final suspend, or an exception has left it"
	case field.kind == IndexField:
		return "says which of the " + number(uint64(e.suspendCount())) + " suspends the coroutine stands at"
	case field.kind == PromiseField:
		return "the promise, which the ABI puts where a handle can find it"
	case field.object == nil:
		return e.origin(field.value) + ", used" + e.useAfter(field.readers, across)
	case field.realignTo != 0:
		return e.objectReason(field.object, across) + "; " + number(field.Size-field.object.size) +
			" bytes are spare, to align it to " + number(field.realignTo) + " at run time"
	}
	return e.objectReason(field.object, across)
}

func (e *explainer) objectReason(o *object, across []int) string {
	var reads []ir.Inst
	var write ir.Inst
	for _, use := range o.uses {
		if use.Access&ir.Reads != 0 {
			reads = append(reads, use.User)
		}
		if use.Access&ir.Writes != 0 && (write == 0 || e.timeline.points[use.User] < e.timeline.points[write]) {
			write = use.User
		}
	}
	switch o.reason {
	case becauseEscaped:
		if used := e.useAfter(reads, across); used != "" {
			return e.escape(o) + ", used" + used
		}
		return e.escape(o) + ", and still in scope at " + e.firstSuspend(across)
	case becauseSameAddress:
		return e.escape(o) + ", and must be the same when its scope is entered again after a suspend"
	case becausePointer:
		return "a pointer to it is kept across a suspend, for its use" + e.at(o.cause)
	case becauseScope:
		return "in scope at " + e.firstSuspend(across) + ", and unoptimised code keeps it for the debugger"
	}
	if o.root.Inst() == 0 {
		return "an argument passed in the caller's memory, read" + e.useAfter(reads, across)
	}
	return "written" + e.at(write) + ", read" + e.useAfter(reads, across)
}

func (e *explainer) escape(o *object) string {
	how := "address used"
	for _, use := range o.uses {
		if use.User != o.cause || use.Kind != analysis.UseEscape {
			continue
		}
		switch use.Cause {
		case analysis.EscapeCaptured:
			how = "address passed to " + e.callee(use.User)
		case analysis.EscapeStored:
			how = "address stored in memory"
		case analysis.EscapeToInteger:
			how = "address turned into an integer"
		case analysis.EscapeReturned:
			how = "address returned"
		}
	}
	return how + e.at(o.cause)
}

func (e *explainer) callee(call ir.Inst) string {
	if int(call) < e.original.NumInsts() {
		if k := e.original.CalledIntrinsic(call); isAwait(k) {
			return "`await_suspend`"
		} else if isSuspend(k) {
			return "the caller"
		}
	}
	if callee := e.m.FunctionOf(e.f.Callee(call)); callee != nil {
		return "`" + symname.Short(callee.Name()) + "`"
	}
	return "an indirect call"
}

// origin says where a spilled value comes from.
func (e *explainer) origin(v ir.Value) string {
	switch i := v.Inst(); {
	case i == 0:
		return "parameter " + number(uint64(v.Index()+1))
	case e.f.Op(i).IsCall():
		return "result of " + e.callee(i) + e.at(i)
	case e.f.Op(i) == ir.OpLoad:
		return "loaded" + e.at(i)
	case e.f.Op(i) == ir.OpPhi:
		return "a value that depends on the path taken" + e.at(i)
	default:
		return "computed" + e.at(i)
	}
}

// at returns " at file:line", or the line in the IR, or nothing.
func (e *explainer) at(i ir.Inst) string {
	if position := e.location(i); position.Line != 0 {
		return " at " + path.Base(position.File) + ":" + strconv.Itoa(position.Line)
	}
	if line := e.line(i); line != 0 && i != 0 {
		return " at IR line " + strconv.Itoa(line)
	}
	return ""
}

func (e *explainer) suspend(n int) string {
	name := "suspend " + strconv.Itoa(n)
	if e.sites[n].final {
		name = "the final suspend"
	}
	if line := e.location(e.sites[n].suspend).Line; line != 0 {
		return name + " (line " + strconv.Itoa(line) + ")"
	}
	return name
}

func (e *explainer) firstSuspend(across []int) string {
	if len(across) == 0 {
		return "the end of the coroutine, if an exception leaves it"
	}
	return e.suspend(across[0])
}

// useAfter names a use that follows the first suspend that a field crosses: one on the way to
// the coroutine's end if it can, and otherwise one that destroying it runs.
func (e *explainer) useAfter(uses []ir.Inst, across []int) string {
	if len(across) == 0 {
		return ""
	}
	site, t := e.sites[across[0]], e.timeline
	var best ir.Inst
	rank := func(i ir.Inst) int {
		switch b := e.f.BlockOf(i); {
		case site.destroy != 0 && t.dom.Dominates(site.destroy, b):
			return 2
		case t.points[i] > t.points[site.suspend]:
			return 0
		case t.blocks[b].component == t.blocks[e.f.BlockOf(site.suspend)].component && t.components[t.blocks[b].component].cyclic:
			return 1
		}
		return 3
	}
	for _, i := range uses {
		if rank(i) < 3 && (best == 0 || rank(i) < rank(best) || rank(i) == rank(best) && t.points[i] < t.points[best]) {
			best = i
		}
	}
	if best == 0 {
		return ""
	}
	return e.at(best) + " after " + e.suspend(across[0])
}
