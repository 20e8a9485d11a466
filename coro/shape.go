package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// A shape is a coroutine's intrinsics and suspend points, found in a copy of it that planning may change.
// The copy's instructions and blocks have the handles of the original's.
type shape struct {
	m        *ir.Module
	original *ir.Function
	f        *ir.Function
	calls    map[ir.IntrinsicID][]ir.Inst // less those of coroutines that are inlined here

	abi       ABI
	id, begin ir.Inst // begin is 0 if control never gets that far
	promise   ir.Value
	buffer    ir.Value // of the retcon ABIs
	async     asyncID
	ends      []ir.Inst
	sites     []site
	// revealed holds what the calls of tenon.fresh have become.
	revealed map[ir.Inst]bool
	// hasTailCalls says that the target can honour musttail on an indirect call.
	hasTailCalls bool
}

// A site is a suspend point.
type site struct {
	// suspend is the llvm.coro.suspend*, or the unwinding coro.end of a site that recoverFinalSuspend added.
	suspend ir.Inst
	save    ir.Inst
	// branch ends the suspend's block. It leads to resume and destroy, and in the switch ABI by default to the caller.
	branch ir.Inst
	// resume and destroy have the branch as their only predecessor. Either is 0 if it cannot happen.
	resume, destroy ir.Block
	// exit is where the way to the caller parts from the others, if they share a block first and that is known.
	exit ir.Block
	// result stands at the top of resume for what a retcon or async suspend returns.
	result ir.Value
	// transfer is the call that gives the coroutine to resume next, or that resumes it.
	transfer ir.Inst
	final    bool
	// unwound marks a final site that stands for an exception having left the coroutine. See unwind_cleanup.go.
	unwound bool
}

func isPresplitID(f *ir.Function, id ir.Inst) bool { return f.Module.IsZero(f.Args(id)[idResumers]) }

func isPresplitBegin(f *ir.Function, begin ir.Inst) bool {
	id := f.Args(begin)[0].Inst()
	return f.CalledIntrinsic(id) != ir.IntrCoroId || isPresplitID(f, id)
}

func findShape(original *ir.Function) (*shape, error) {
	f := new(ir.Workspace).Copy(original)
	s := &shape{m: f.Module, original: original, f: f, calls: map[ir.IntrinsicID][]ir.Inst{}}
	s.hasTailCalls = s.m.Target().HasTailCalls(original.Features(0))
	// An optimiser may have spoilt what a constant branch leads past, such as the final suspend's cleanup.
	transform.FoldConstantBranches(f)
	transform.RemoveUnreachableBlocks(f)
	dropNeedlessUnwoundSuspends(f)
	for i := range f.AllInsts() {
		k := f.CalledIntrinsic(i)
		if !isCoro(k) {
			continue
		}
		s.calls[k] = append(s.calls[k], i)
		if isEnd(k) {
			s.ends = append(s.ends, i)
		} else if isSuspend(k) {
			s.sites = append(s.sites, site{suspend: i})
		}
	}
	if err := s.findBegin(); err != nil || s.begin == 0 {
		return s, err
	}
	for _, k := range []ir.IntrinsicID{ir.IntrCoroAlloc, ir.IntrCoroFree} {
		s.calls[k] = slices.DeleteFunc(s.calls[k], func(i ir.Inst) bool { return !s.isOwn(i) })
	}
	return s, s.check()
}

func (s *shape) findBegin() error {
	f := s.f
	if custom := s.calls[ir.IntrCoroBeginCustomAbi]; len(custom) > 0 {
		return unsupported(f, custom[0], "%v needs a plug-in of LLVM's", ir.IntrCoroBeginCustomAbi)
	}
	for _, begin := range s.calls[ir.IntrCoroBegin] {
		if !isPresplitBegin(f, begin) {
			continue
		}
		if s.begin != 0 {
			return malformed(f, begin, "it has more than one %v", ir.IntrCoroBegin)
		}
		s.begin, s.id = begin, f.Args(begin)[0].Inst()
	}
	switch {
	case s.begin == 0 && len(s.sites) > 0:
		return malformed(f, s.sites[0].suspend, "it suspends, but has no %v", ir.IntrCoroBegin)
	case s.begin == 0:
		return nil
	case !isID(f.CalledIntrinsic(s.id)):
		return malformed(f, s.begin, "%v needs the result of %v", ir.IntrCoroBegin, ir.IntrCoroId)
	}
	s.abi = abiOf[f.CalledIntrinsic(s.id)]
	return nil
}

func (s *shape) check() error {
	f := s.f
	dom := analysis.NewDomTree(analysis.NewCFG(f))
	want := map[ABI]ir.IntrinsicID{Switch: ir.IntrCoroSuspend, Retcon: ir.IntrCoroSuspendRetcon, RetconOnce: ir.IntrCoroSuspendRetcon, Async: ir.IntrCoroSuspendAsync}[s.abi]
	for _, site := range s.sites {
		if k := f.CalledIntrinsic(site.suspend); k != want {
			return malformed(f, site.suspend, "%v does not belong to the %s ABI", k, s.abi)
		}
		if !dom.InstDominates(s.begin, site.suspend) {
			return malformed(f, site.suspend, "%v must come before this suspend on every path", ir.IntrCoroBegin)
		}
	}
	for _, i := range s.calls[ir.IntrCoroFrame] {
		if !dom.InstDominates(s.begin, i) {
			return malformed(f, i, "%v must come before %v on every path", ir.IntrCoroBegin, ir.IntrCoroFrame)
		}
	}
	for _, end := range s.ends {
		if t := f.Info(end).Type; t != ir.Void && t != ir.I1 {
			return malformed(f, end, "%v returns void or i1", ir.IntrCoroEnd)
		}
		if results := s.resultsOf(end); len(results) > 0 && s.abi != RetconOnce {
			return malformed(f, end, "only a coroutine of the %s ABI can end with results", RetconOnce)
		}
	}
	switch s.abi {
	case Switch:
		return checkSwitch(s, dom)
	case Async:
		return checkAsync(s)
	}
	return checkRetcon(s)
}

func (s *shape) unwinds(end ir.Inst) bool { return constantArg(s.f, end, endUnwinds) != 0 }

// resultsCall returns the coro.end.results of an end, or 0.
func (s *shape) resultsCall(f *ir.Function, end ir.Inst) ir.Inst {
	if args := f.Args(end); f.CalledIntrinsic(end) == ir.IntrCoroEnd && len(args) > endResults {
		if i := args[endResults].Inst(); f.CalledIntrinsic(i) == ir.IntrCoroEndResults {
			return i
		}
	}
	return 0
}

func (s *shape) resultsOf(end ir.Inst) []ir.Value {
	if i := s.resultsCall(s.f, end); i != 0 {
		return s.f.Args(i)
	}
	return nil
}

// funcletOf returns the pad that a call runs in, or 0.
func funcletOf(f *ir.Function, i ir.Inst) ir.Value {
	for bundle := range f.BundlesOf(i) {
		if bundle.Tag == "funclet" && len(bundle.Operands) == 1 {
			return bundle.Operands[0]
		}
	}
	return 0
}

// suspendCount counts the suspend points that the front end wrote. They come first among the sites.
func (s *shape) suspendCount() int {
	count := len(s.sites)
	for count > 0 && s.sites[count-1].unwound {
		count--
	}
	return count
}

// allocatorAlign is the alignment that malloc and its like give.
func (s *shape) allocatorAlign() uint64 {
	if !s.m.Layout().IsKnown() {
		return 8 // on any target
	}
	return 2 * pointerSize(s.m)
}

// canMustTail reports whether a function may mark a call musttail.
func (s *shape) canMustTail(caller *ir.Function, call *ir.Info) bool {
	anyType := call.CallConv == ir.CallTail || call.CallConv == ir.CallSwiftTail
	sameResult := s.m.Result(call.Elem) == caller.ResultType()
	return call.CallConv == caller.CallConv && sameResult && (anyType || call.Elem == caller.ValueType && s.abi == Switch) && s.hasTailCalls
}

// callLocation returns a location for a call, which in a function with debug info must have one.
func (s *shape) callLocation(near ir.MD) ir.MD {
	if subprogram := s.f.Subprogram(); near == 0 && subprogram != 0 {
		return s.m.Location(0, 0, subprogram, 0)
	}
	return near
}

// stateStore returns the instruction before which the frame is told that the coroutine stands at the
// site. That is the save if there is one: once await_suspend has started, another thread may resume it.
func (s site) stateStore() ir.Inst { return cmp.Or(s.save, s.suspend) }

// wasAwait reports whether an instruction called llvm.coro.await.suspend.* before it was normalised.
func (s *shape) wasAwait(i ir.Inst) bool {
	return int(i) < s.original.NumInsts() && isAwait(s.original.CalledIntrinsic(i))
}

// isOwn is false for the coro.alloc and coro.free of another coroutine, whose ramp has been inlined here.
func (s *shape) isOwn(i ir.Inst) bool {
	k := s.f.CalledIntrinsic(i)
	return k != ir.IntrCoroAlloc && k != ir.IntrCoroFree || s.f.Args(i)[0].IsConst() || s.f.Args(i)[0] == s.id.Value()
}
