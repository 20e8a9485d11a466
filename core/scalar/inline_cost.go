package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// Sizes are in machine instructions, roughly.
const (
	tinySize      = 6   // no larger than the call, so always worth it
	coldSize      = 16  // worth it at a cold call that is given an alloca
	smallSize     = 40  // worth it at any call that is not cold
	hintedSize    = 70  // for inlinehint
	rampSize      = 120 // for the function that starts a coroutine, whose frame may then be elided
	onlyCallSize  = 400 // for the only call of an internal function, whose body then goes
	constantBonus = 8   // for each argument that is a constant or an alloca
	callCost      = 3

	// A caller may grow to twice its size and this much more, apart from tiny and alwaysinline callees.
	maxGrowth = 2000
	// Past this size, a caller takes no more at all.
	maxCallerSize = 200_000
	// Bytes of callees' allocas that a caller takes on, and that one which may recurse does.
	maxStack, maxRecursiveStack = 16 << 10, 256
)

// isMandatory reports whether alwaysinline applies to a call. An attribute of the call overrides one of its callee.
func isMandatory(f *ir.Function, call ir.Inst) bool {
	return f.CallHasAttr(call, ir.AttrAlwaysInline) && !f.Module.HasAttr(f.Module.FunctionAttrs(f.Info(call).Attrs), ir.AttrNoInline)
}

// refusal says why a call is not to be inlined, or returns "".
func (in *inliner) refusal(call ir.Inst, callee *ir.Function) string {
	f, info, mandatory := in.f, in.f.Info(call), isMandatory(in.f, call)
	switch {
	case callee == f || !in.u.MayRead(callee):
		return "it is recursive, or not simplified yet"
	case !mandatory && f.CallHasAttr(call, ir.AttrNoInline):
		return "it is noinline"
	case in.isSuspending(call):
		return "the coroutine may be running on another thread by the time that it returns"
	case !mandatory && info.Flags&ir.MustTail != 0 || info.Bundles != 0 ||
		info.CallConv != callee.CallConv || in.m.HasAttr(in.m.FunctionAttrs(info.Attrs), ir.AttrCoroElideSafe):
		return "the call is musttail, has a bundle, or has another calling convention"
	}
	s := in.summaryOf(callee)
	if s.obstacle != "" {
		return s.obstacle
	}
	if s.drawback != "" && !mandatory {
		return s.drawback
	}
	if reason := in.tooLarge(call, callee, s); reason != "" {
		return reason
	}
	switch {
	case in.isCoroutine() && takesThreadLocal(callee):
		return "it takes the address of a thread-local, and the coroutine may move to another thread"
	case s.exceptionType != 0 && callee.Personality == 0:
		// A function gets the personality of an inlined callee only once its level of the call graph is done.
		return "it is in a cycle of calls with its caller"
	case info.Op == ir.OpInvoke && f.Op(f.Pad(f.UnwindDest(call))) != ir.OpLandingPad,
		s.exceptionType != 0 && in.personality != 0 && in.personality != callee.Personality,
		s.exceptionType != 0 && in.exceptionType != 0 && in.exceptionType != s.exceptionType:
		return "the two functions handle exceptions in different ways"
	case callee.GC != "" && callee.GC != f.GC || !in.areCompatible(callee, s, mandatory):
		return "its attributes differ from the caller's"
	case !mandatory && in.callsSetjmp():
		return "the caller calls setjmp"
	}
	return ""
}

func takesThreadLocal(f *ir.Function) bool {
	for i := range f.AllInsts() {
		for n := range f.Operands(i) {
			if analysis.TakesThreadLocal(f, i, n) {
				return true
			}
		}
	}
	return false
}

func (in *inliner) tooLarge(call ir.Inst, callee *ir.Function, s *summary) string {
	f, graph := in.f, in.u.CallGraph()
	if in.size+s.size > maxCallerSize {
		return "the caller is too large"
	}
	if isMandatory(f, call) || f.HasAttr(ir.AttrFlatten) {
		return ""
	}
	if s.stack > 0 && (in.stack+s.stack > maxStack || graph.SCCOf(f).Recursive && in.stack+s.stack > maxRecursiveStack) {
		return "it would add too much to the caller's stack"
	}
	size, limit := s.size-int64(len(f.Args(call))), int64(smallSize)
	switch {
	case size <= tinySize:
		return ""
	case in.size+size > in.sizeLimit:
		return "the caller has grown enough"
	case f.HasAttr(ir.AttrOptSize) || f.HasAttr(ir.AttrMinSize):
		return "the caller is optimised for size"
	case in.isCold(call) && !in.isFramePart(call):
		// A destructor on the unwind path would keep its object in memory on every path.
		if size > coldSize || !slices.ContainsFunc(f.Args(call), func(arg ir.Value) bool { return in.op(arg) == ir.OpAlloca }) {
			return "the call is cold"
		}
	case callee.Linkage.IsLocal() && (graph.CallSites(callee) == 1 && !graph.AddressTaken(callee) || graph.AddressTaken(callee) && in.isFramePart(call)):
		limit = onlyCallSize
	case s.isRamp:
		limit = rampSize
	case callee.HasAttr(ir.AttrInlineHint):
		limit = hintedSize
	}
	for _, arg := range f.Args(call) {
		if arg.IsConst() || in.op(in.objectOf(arg)) == ir.OpAlloca {
			limit += constantBonus
		}
	}
	if size > limit {
		return "it is too large"
	}
	return ""
}

// isFramePart reports whether a call resumes or destroys a coroutine whose frame is the caller's alloca.
func (in *inliner) isFramePart(call ir.Inst) bool {
	args := in.f.Args(call)
	return in.f.Info(call).CallConv == ir.CallFast && len(args) == 1 && in.op(args[0]) == ir.OpAlloca
}

// isCold reports whether a call is marked cold, or on the way to a throw or an abort.
func (in *inliner) isCold(call ir.Inst) bool {
	f, b := in.f, in.f.BlockOf(call)
	return f.CallHasAttr(call, ir.AttrCold) || f.Op(f.Last(b)) == ir.OpUnreachable && b != f.Entry() || f.Op(f.Last(b)) == ir.OpResume
}
