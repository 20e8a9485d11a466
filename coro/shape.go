package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// A shape is a coroutine's parts, found in a copy of it that planning may change.
// The copy's instructions and blocks have the handles of the original's.
type shape struct {
	m        *ir.Module
	original *ir.Function
	f        *ir.Function
	declared declarations
	calls    [numIntrinsics][]ir.Inst // less those of coroutines that are inlined here

	abi       ABI
	id, begin ir.Inst // begin is 0 if control never gets that far
	promise   ir.Value
	buffer    ir.Value // of the retcon ABIs
	async     asyncID
	ends      []ir.Inst
	sites     []site
}

// A site is a place where the coroutine stops.
type site struct {
	// suspend is the llvm.coro.suspend*, or the unwinding coro.end of a site that recoverFinalSuspend made.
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
}

func isPresplitID(f *ir.Function, id ir.Inst) bool { return f.Module.IsZero(f.Args(id)[idResumers]) }

func isPresplitBegin(f *ir.Function, begin ir.Inst, declared declarations) bool {
	id := f.Args(begin)[0].Inst()
	return declared.called(f, id) != coroID || isPresplitID(f, id)
}

func findShape(original *ir.Function, declared declarations) (*shape, error) {
	f := original.Scratch()
	s := &shape{m: f.Module, original: original, f: f, declared: declared}
	// An optimiser may have spoilt what a constant branch leads past, such as the final suspend's cleanup.
	transform.FoldConstantBranches(f)
	transform.RemoveUnreachableBlocks(f)
	for i := range f.AllInsts() {
		k := declared.called(f, i)
		if k == notCoro {
			continue
		}
		s.calls[k] = append(s.calls[k], i)
		if k.isEnd() {
			s.ends = append(s.ends, i)
		} else if k.isSuspend() {
			s.sites = append(s.sites, site{suspend: i})
		}
	}
	if err := s.findBegin(); err != nil || s.begin == 0 {
		return s, err
	}
	for _, k := range []intrinsic{coroAlloc, coroFree} {
		s.calls[k] = slices.DeleteFunc(s.calls[k], func(i ir.Inst) bool {
			id := f.Args(i)[0].Inst()
			return id != 0 && id != s.id
		})
	}
	return s, s.check()
}

func (s *shape) findBegin() error {
	f := s.f
	if custom := s.calls[coroBeginCustom]; len(custom) > 0 {
		return unsupported(f, custom[0], "%v needs a plug-in of LLVM's", coroBeginCustom)
	}
	for _, begin := range s.calls[coroBegin] {
		if !isPresplitBegin(f, begin, s.declared) {
			continue
		}
		if s.begin != 0 {
			return malformed(f, begin, "it has more than one %v", coroBegin)
		}
		s.begin, s.id = begin, f.Args(begin)[0].Inst()
	}
	switch {
	case s.begin == 0 && len(s.sites) > 0:
		return malformed(f, s.sites[0].suspend, "it suspends, but has no %v", coroBegin)
	case s.begin == 0:
		return nil
	case !s.declared.called(f, s.id).isID():
		return malformed(f, s.begin, "%v needs the result of %v", coroBegin, coroID)
	}
	s.abi = [...]ABI{Switch, Retcon, RetconOnce, Async}[s.declared.called(f, s.id)-coroID]
	return nil
}

func (s *shape) check() error {
	f := s.f
	dom := analysis.NewDomTree(analysis.NewCFG(f))
	want := map[ABI]intrinsic{Switch: coroSuspend, Retcon: coroSuspendRetcon, RetconOnce: coroSuspendRetcon, Async: coroSuspendAsync}[s.abi]
	for _, site := range s.sites {
		if k := s.declared.called(f, site.suspend); k != want {
			return malformed(f, site.suspend, "%v does not belong to the %s ABI", k, s.abi)
		}
		if !dom.InstDominates(s.begin, site.suspend) {
			return malformed(f, site.suspend, "%v must come before this suspend on every path", coroBegin)
		}
	}
	for _, i := range s.calls[coroFrame] {
		if !dom.InstDominates(s.begin, i) {
			return malformed(f, i, "%v must come before %v on every path", coroBegin, coroFrame)
		}
	}
	for _, end := range s.ends {
		if t := f.Info(end).Type; t != ir.Void && t != ir.I1 {
			return malformed(f, end, "%v returns void or i1", coroEnd)
		}
		if results := s.resultsOf(end); len(results) > 0 && s.abi != RetconOnce {
			return malformed(f, end, "only a coroutine of the %s ABI can end with results", RetconOnce)
		}
	}
	switch s.abi {
	case Switch:
		return s.checkSwitch(dom)
	case Async:
		return s.checkAsync()
	}
	return s.checkRetcon()
}

func (s *shape) unwinds(end ir.Inst) bool { return constantArg(s.f, end, endUnwinds) != 0 }

// resultsCall returns the coro.end.results of an end, or 0.
func (s *shape) resultsCall(f *ir.Function, end ir.Inst) ir.Inst {
	if args := f.Args(end); s.declared.called(f, end) == coroEnd && len(args) > endResults {
		if i := args[endResults].Inst(); s.declared.called(f, i) == coroEndResults {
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

// realSuspends counts the sites that the input has.
func (s *shape) realSuspends() int {
	return len(s.calls[coroSuspend]) + len(s.calls[coroSuspendRetcon]) + len(s.calls[coroSuspendAsync])
}
