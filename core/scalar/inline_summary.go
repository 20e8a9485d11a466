package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A summary is what the inliner needs to know of a callee's body. Each goroutine has its own,
// so it must hold nothing that can change while the body does not.
type summary struct {
	known         bool
	obstacle      string // why it cannot be inlined anywhere
	drawback      string // why it is inlined only where alwaysinline demands it
	size, stack   int64
	exceptionType ir.Type // of its landing pads and resumes, if it has any
	hasBranches   bool
	growsStack    bool // it has a dynamic alloca
	hasMustTail   bool
	passesWide    bool // one of its calls may pass or return a vector, whose registers depend on the target's features
	isRamp        bool // of a split coroutine, whose frame can still be elided
}

func (in *inliner) summaryOf(callee *ir.Function) *summary {
	in.summaries = grow.Cover(in.summaries, callee.Value().Index())
	s := &in.summaries[callee.Value().Index()]
	if !s.known {
		*s = summary{known: true, obstacle: in.headerObstacle(callee), drawback: in.headerDrawback(callee), hasBranches: callee.Entry() != callee.LastBlock()}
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

func (in *inliner) headerDrawback(callee *ir.Function) string {
	switch {
	case callee.HasAttr(ir.AttrOptNone):
		return "it is optnone"
	case fold.MayBeReplaced(in.m, &callee.Global):
		return "the linker may replace it"
	case in.m.IsVariadic(callee.ValueType):
		return "it is variadic"
	case callee.Prefix != 0 || callee.Prologue != 0:
		return "it has prefix or prologue data"
	}
	return ""
}

func (in *inliner) headerObstacle(callee *ir.Function) string {
	switch {
	case callee.HasAttr(ir.AttrPresplitCoroutine):
		return "it is a coroutine that is not split yet"
	case callee.HasAttr(ir.AttrNaked) || callee.HasAttr(ir.AttrReturnsTwice):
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
		s.stack += int64(min(size, maxOffset))
		s.growsStack = s.growsStack || !isStaticAlloca(callee, i)
		if info.Flags != 0 {
			s.obstacle = "it has an inalloca or swifterror alloca"
		} else if !fixed || s.growsStack {
			s.drawback = "it has a dynamic alloca"
		}
	case ir.OpCallBr:
		s.drawback = "it has a callbr"
	case ir.OpCall, ir.OpInvoke:
		in.measureCall(s, callee, i)
	case ir.OpIndirectBr, ir.OpCatchSwitch, ir.OpCatchPad, ir.OpCleanupPad:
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

// isStaticAlloca reports whether an alloca is a fixed part of its function's frame.
func isStaticAlloca(f *ir.Function, alloca ir.Inst) bool {
	return f.BlockOf(alloca) == f.Entry() && f.Operand(alloca, 0).IsConst()
}

func (in *inliner) measureCall(s *summary, callee *ir.Function, call ir.Inst) {
	info := callee.Info(call)
	if info.Flags&ir.MustTail != 0 {
		s.hasMustTail, s.drawback = true, "it has a musttail call"
	}
	switch id := callee.CalledIntrinsic(call); {
	case info.Flags&ir.MustTail != 0 && in.m.IsVariadic(callee.ValueType):
		s.obstacle = "it forwards its variable arguments"
	case id == ir.IntrCoroId || id == ir.IntrCoroBegin || id == ir.IntrCoroAlloc || id == ir.IntrCoroFree:
		s.isRamp = true
	case id == ir.IntrCoroSubfnAddr || id == ir.IntrCoroResume || id == ir.IntrCoroDestroy || id == ir.IntrCoroDone || id == ir.IntrCoroPromise || id == ir.IntrCoroNoop:
		s.size++
	case inspectsFrame(id) || id == ir.IntrEhDwarfCfa || id == ir.IntrEhUnwindInit:
		s.drawback = "it inspects its own frame" // under alwaysinline, its author means the caller's
	case slices.Contains(frameIntrinsics, id) || id.In(ir.FamilyCoro) || id.In(ir.FamilySjLj) || id.In(ir.FamilyConvergence) || analysis.ReturnsTwice(callee, call):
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

// frameIntrinsics act on the stack frame of the function that they are in.
var frameIntrinsics = []ir.IntrinsicID{
	ir.IntrLocalescape, ir.IntrLocaladdress, ir.IntrVaStart, ir.IntrIcallBranchFunnel, ir.IntrDeoptimize, ir.IntrGuard, ir.IntrGcroot,
	ir.IntrEhReturnI32, ir.IntrEhReturnI64, ir.IntrStackprotector,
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
