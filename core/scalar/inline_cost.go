package scalar

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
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

// A summary is what the inliner needs to know of a callee's body. Each goroutine has its own,
// so it must hold nothing that can change while the body does not.
type summary struct {
	known         bool
	obstacle      string // why it cannot be inlined anywhere
	size, stack   int64
	exceptionType ir.Type // of its landing pads and resumes, if it has any
	hasBranches   bool
	passesWide    bool // one of its calls may pass or return a vector, whose registers depend on the target's features
	isRamp        bool // of a split coroutine, whose frame can still be elided
}

func (in *inliner) summaryOf(callee *ir.Function) *summary {
	in.summaries = grow.Cover(in.summaries, callee.Value().Index())
	s := &in.summaries[callee.Value().Index()]
	if !s.known {
		*s = summary{known: true, obstacle: in.headerObstacle(callee), hasBranches: callee.Entry() != callee.LastBlock()}
		for b := callee.Entry(); b != 0 && s.obstacle == ""; b = callee.NextBlock(b) {
			if callee.HasAddress(b) {
				s.obstacle = "the address of one of its blocks is taken"
			}
			for i := range callee.Insts(b) {
				in.measure(s, callee, i)
			}
		}
	}
	return s
}

func (in *inliner) headerObstacle(callee *ir.Function) string {
	switch {
	case callee.HasAttr(ir.AttrOptNone) || callee.HasAttr(ir.AttrNaked):
		return "it is optnone or naked"
	case callee.HasAttr(ir.AttrPresplitCoroutine):
		return "it is a coroutine that is not split yet"
	case fold.MayBeReplaced(in.m, &callee.Global):
		return "the linker may replace it"
	case in.m.IsVariadic(callee.ValueType):
		return "it is variadic"
	case callee.HasAttr(ir.AttrReturnsTwice) || callee.Prefix != 0 || callee.Prologue != 0:
		return "it needs a frame of its own"
	}
	for n, set := range in.m.AllParamAttrs(callee.Attrs) {
		if in.m.HasAttr(set, ir.AttrByVal) && callee.ParamTypes()[n] != in.m.PointerType(in.m.Layout().AllocaAddrSpace) {
			return "it has a byval parameter outside the stack's address space"
		}
		if in.m.HasAttr(set, ir.AttrInAlloca) || in.m.HasAttr(set, ir.AttrPreallocated) || in.m.HasAttr(set, ir.AttrSwiftError) {
			return "it needs a frame of its own"
		}
	}
	return ""
}

func (in *inliner) measure(s *summary, callee *ir.Function, i ir.Inst) {
	switch info, operands := callee.Info(i), callee.Operands(i); info.Op {
	case ir.OpAlloca:
		size, fixed := callee.MaxAllocaSize(i)
		if s.stack += int64(min(size, maxOffset)); !fixed || callee.BlockOf(i) != callee.Entry() || info.Flags != 0 {
			s.obstacle = "it has a dynamic alloca"
		}
	case ir.OpCall, ir.OpInvoke:
		in.measureCall(s, callee, i)
	case ir.OpCallBr, ir.OpIndirectBr, ir.OpCatchSwitch, ir.OpCatchPad, ir.OpCleanupPad:
		s.obstacle = "it has a " + info.Op.String()
	case ir.OpLandingPad, ir.OpResume:
		s.exceptionType = exceptionType(callee, i)
	case ir.OpSwitch:
		s.size += int64(len(operands) / 2)
	case ir.OpBr:
		s.size += int64(len(operands) / 3)
	case ir.OpGetElementPtr:
		if !operands[len(operands)-1].IsConst() {
			s.size++
		}
	case ir.OpPhi, ir.OpRet, ir.OpUnreachable, ir.OpTrunc, ir.OpBitCast, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpFreeze, ir.OpExtractValue, ir.OpInsertValue:
	default:
		if !info.Op.IsDebug() {
			s.size++
		}
	}
}

func (in *inliner) measureCall(s *summary, callee *ir.Function, call ir.Inst) {
	info := callee.Info(call)
	switch id := callee.CalledIntrinsic(call); {
	case info.Flags&ir.MustTail != 0:
		s.obstacle = "it has a musttail call"
	case id == ir.IntrCoroId || id == ir.IntrCoroBegin || id == ir.IntrCoroAlloc || id == ir.IntrCoroFree:
		s.isRamp = true
	case id == ir.IntrCoroSubfnAddr || id == ir.IntrCoroResume || id == ir.IntrCoroDestroy || id == ir.IntrCoroDone || id == ir.IntrCoroPromise || id == ir.IntrCoroNoop:
		s.size++
	case inspectsFrame(id) && callee.HasAttr(ir.AttrAlwaysInline):
		s.size++ // its author means the caller's frame
	case inspectsFrame(id) || slices.Contains(frameIntrinsics, id) || id.In(ir.FamilyCoro) || id.In(ir.FamilySjLj) || id.In(ir.FamilyConvergence) || analysis.ReturnsTwice(callee, call):
		s.obstacle = "it needs a frame of its own"
	case callee.CallHasAttr(call, ir.AttrNoDuplicate) || info.Bundles != 0 && id != ir.IntrAssume && in.hasStateBundle(callee, call):
		s.obstacle = "it has a call that cannot be copied"
	case id.IsLifetimeMarker() || id == ir.IntrAssume:
	case id.IsKnown() && !id.IsMemIntrinsic():
		s.size++
	default:
		s.size += callCost + int64(len(callee.Args(call)))
		isWide := func(t ir.Type) bool { return in.isVector(t) || in.m.IsAggregate(t) }
		s.passesWide = s.passesWide || isWide(info.Type) || slices.ContainsFunc(callee.Args(call), func(v ir.Value) bool { return isWide(callee.TypeOf(v)) })
	}
}

// exceptionType returns the type that a landingpad gives or a resume takes. All of one function must agree.
func exceptionType(f *ir.Function, i ir.Inst) ir.Type {
	if f.Op(i) == ir.OpResume {
		return f.TypeOf(f.Operand(i, 0))
	}
	return f.Info(i).Type
}

// inspectsFrame reports whether an intrinsic tells where its function was called from, or where its stack frame is.
func inspectsFrame(id ir.IntrinsicID) bool {
	return id == ir.IntrReturnaddress || id == ir.IntrAddressofreturnaddress || id == ir.IntrFrameaddress || id == ir.IntrSponentry || id == ir.IntrStackaddress
}

// frameIntrinsics act on the stack frame of the function that they are in.
var frameIntrinsics = []ir.IntrinsicID{
	ir.IntrLocalescape, ir.IntrLocaladdress, ir.IntrVaStart, ir.IntrIcallBranchFunnel, ir.IntrDeoptimize, ir.IntrGuard, ir.IntrGcroot, ir.IntrEhDwarfCfa,
	ir.IntrEhUnwindInit, ir.IntrEhReturnI32, ir.IntrEhReturnI64, ir.IntrStackprotector,
}

// hasStateBundle reports whether a call has a bundle that describes the frames around it.
func (in *inliner) hasStateBundle(f *ir.Function, call ir.Inst) bool {
	for bundle := range f.BundlesOf(call) {
		if bundle.Tag != "jl_roots" && bundle.Tag != "kcfi" && bundle.Tag != "ptrauth" {
			return true
		}
	}
	return false
}

// refusal says why a call is not to be inlined, or returns "".
func (in *inliner) refusal(call ir.Inst, callee *ir.Function) string {
	f, info := in.f, in.f.Info(call)
	switch {
	case callee == f || !in.u.MayRead(callee):
		return "it is recursive, or not simplified yet"
	case f.CallHasAttr(call, ir.AttrNoInline):
		return "it is noinline"
	case in.isSuspending(call):
		return "the coroutine may be running on another thread by the time that it returns"
	case info.Flags&ir.MustTail != 0 || info.Bundles != 0 || info.CallConv != callee.CallConv || in.m.HasAttr(in.m.FunctionAttrs(info.Attrs), ir.AttrCoroElideSafe):
		return "the call is musttail, has a bundle, or has another calling convention"
	}
	s := in.summaryOf(callee)
	if s.obstacle != "" {
		return s.obstacle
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
	case callee.GC != "" && callee.GC != f.GC || !in.areCompatible(callee, s):
		return "its attributes differ from the caller's"
	case !f.CallHasAttr(call, ir.AttrAlwaysInline) && in.callsSetjmp():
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
	if f.CallHasAttr(call, ir.AttrAlwaysInline) || f.HasAttr(ir.AttrFlatten) {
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

// The attributes that change what a function's code means or how it is guarded, and so must be the same in both.
var (
	sharedAttrs = []ir.AttrKind{
		ir.AttrStrictFP, ir.AttrNullPointerIsValid, ir.AttrDenormalFPEnv, ir.AttrSanitizeAddress, ir.AttrSanitizeHWAddress, ir.AttrSanitizeMemTag,
		ir.AttrSanitizeMemory, ir.AttrSanitizeThread, ir.AttrSanitizeType, ir.AttrSanitizeNumericalStability, ir.AttrSanitizeRealtime,
		ir.AttrSanitizeRealtimeBlocking, ir.AttrSafeStack, ir.AttrShadowCallStack, ir.AttrSpeculativeLoadHardening, ir.AttrSSP, ir.AttrSSPReq,
		ir.AttrSSPStrong, ir.AttrNoImplicitFloat, ir.AttrNoProfile, ir.AttrVScaleRange,
	}
	// These string attributes are hints, or concern only a function's own entry.
	ignoredKeys = []string{"frame-pointer", "tune-cpu", "sample-profile-suffix-elision-policy", "alloc-family", "patchable-function-entry", "nooutline"}
)

func (in *inliner) areCompatible(callee *ir.Function, s *summary) bool {
	m := in.m
	pair := [2]ir.AttrSet{m.FunctionAttrs(in.f.Attrs), m.FunctionAttrs(callee.Attrs)}
	if pair[0] == pair[1] {
		return true
	}
	if s.passesWide {
		ours, _ := m.StringAttr(pair[0], "target-features")
		if theirs, _ := m.StringAttr(pair[1], "target-features"); ours != theirs {
			return false
		}
	}
	compatible, known := in.compatible[pair]
	if !known {
		if in.compatible == nil {
			in.compatible = map[[2]ir.AttrSet]bool{}
		}
		compatible = canHold(m, pair[0], pair[1])
		in.compatible[pair] = compatible
	}
	return compatible
}

// canHold reports whether a function with some attributes can hold the code of one with others.
func canHold(m *ir.Module, caller, callee ir.AttrSet) bool {
	for _, kind := range sharedAttrs {
		// A front end's own small wrappers carry none of its options.
		if a := m.Attr(callee, kind); a != m.Attr(caller, kind) && (a.Kind != ir.AttrNone || !m.HasAttr(callee, ir.AttrAlwaysInline) || kind == ir.AttrStrictFP) {
			return false
		}
	}
	for a := range m.Attrs(callee) {
		if a.Kind != ir.AttrString || slices.Contains(ignoredKeys, a.Key) {
			continue
		}
		switch own, has := m.StringAttr(caller, a.Key); {
		case a.Key == "target-features":
			features := strings.Split(own, ",")
			if slices.ContainsFunc(strings.Split(a.Value, ","), func(feature string) bool { return feature != "" && !slices.Contains(features, feature) }) {
				return false
			}
		case a.Key == "min-legal-vector-width":
			if a.Value == "512" && has && own != a.Value {
				return false
			}
		case !has || own != a.Value:
			return false
		}
	}
	for a := range m.Attrs(caller) {
		// These put all of the caller's code in a mode: fast math, or AArch64's streaming mode, which lacks some instructions.
		setsMode := strings.Contains(a.Key, "-fp-math") && a.Value != "false" || strings.HasPrefix(a.Key, "aarch64_pstate_sm")
		if _, has := m.StringAttr(callee, a.Key); setsMode && !has {
			return false
		}
	}
	return true
}
