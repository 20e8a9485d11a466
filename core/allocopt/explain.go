package allocopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/par"
)

// A Kind says what sort of call an Allocation is.
type Kind string

// The kinds of call.
const (
	// Site is a call that allocates one object: julia.gc_alloc_obj, malloc and their like. In
	// fully optimised Julia IR it is any call of the runtime that allocates.
	Site Kind = "site"
	// RuntimeCall is another call of Julia's runtime that allocates, such as a box.
	RuntimeCall Kind = "allocates"
	// UnknownCall is a call in Julia IR whose code is elsewhere, and may allocate. It has no verdict.
	UnknownCall Kind = "unknown call"
)

// An Allocation is a call that allocates, or may, with what the passes would do to it.
type Allocation struct {
	Function *ir.Function
	Call     ir.Inst
	Kind     Kind
	// Callee is the name in the IR of what is called, or "".
	Callee string
	// Size is in bytes, or -1 if it is not a constant. Type is "" unless the IR tells it.
	Size    int64
	Type    string
	Verdict Verdict
	Reason  string
	// Throwing says that the call runs only on the way to an exception.
	Throwing bool
	// Path leads from the call to the instruction that Reason is about.
	Path []Step
}

// A Step is an instruction on an object's way to its escape, with what happens to the object there.
type Step struct {
	Inst ir.Inst
	Note string
}

// Explain says what Julia and HeapToStack would do with each allocation of some functions of a
// verified module, in the order of the input. It uses up to jobs cores, or all for 0, and leaves the module as it was.
func Explain(m *ir.Module, functions []*ir.Function, jobs int, allocators ...Allocator) ([]Allocation, error) {
	runtimes := []*runtime{juliaRuntime(m), heapRuntime(m, allocators, jobs)}
	isJulia := slices.ContainsFunc(m.Functions(), func(f *ir.Function) bool {
		return strings.HasPrefix(f.Name(), "julia.") || strings.HasPrefix(f.Name(), "ijl_") || strings.HasPrefix(f.Name(), "jfptr_")
	})
	lowered := isJulia && !slices.ContainsFunc(m.Functions(), func(f *ir.Function) bool {
		return f.Name() == "julia.gc_alloc_obj" || f.Name() == "julia.get_pgcstack"
	})
	runtimes = slices.DeleteFunc(runtimes, func(r *runtime) bool { return !r.allocates() || lowered && r.collected() })
	explainers := make([]explainer, par.Workers(jobs, len(functions)))
	known := len(m.Functions())
	found, errs := make([][]Allocation, len(functions)), make([]error, len(functions))
	m.EachFunction(functions, jobs, func(worker, n int, f *ir.Function) {
		x := &explainers[worker]
		for _, r := range runtimes {
			if errs[n] == nil {
				found[n], errs[n] = x.appendSites(found[n], r, f)
			}
		}
		if isJulia {
			found[n] = appendJuliaCalls(found[n], f, lowered)
		}
		x.finish(f, found[n])
	})
	declared := slices.Clone(m.Functions()[known:])
	m.RemoveGlobals(func(g *ir.Global) bool { return slices.Contains(declared, g.Function()) })
	return slices.Concat(found...), cmp.Or(errs...)
}

// An explainer is what one worker reuses from function to function.
type explainer struct {
	optimizer optimizer
	describer describer
	sandbox   ir.Sandbox
	order     []int32 // by Inst
}

// appendSites runs the pass on a copy of a function, so that the explanation cannot disagree with it.
func (x *explainer) appendSites(found []Allocation, r *runtime, f *ir.Function) ([]Allocation, error) {
	sites, err := r.findSites(f)
	if len(sites) == 0 {
		return found, err
	}
	x.optimizer.describe = &x.describer
	x.optimizer.run(r, x.sandbox.Copy(f), sites)
	found = slices.Grow(found, len(sites))
	for n := range sites {
		s := &sites[n]
		a := Allocation{Call: s.call, Kind: Site, Size: s.size, Verdict: s.verdict, Reason: s.reason}
		a.Path = slices.DeleteFunc(s.path, func(step Step) bool { return int(step.Inst) >= f.NumInsts() })
		if r.collected() {
			a.Type = typeName(f, s.call)
		}
		if s.callee.box != nil {
			a.Kind = RuntimeCall
		}
		found = append(found, a)
	}
	return found, nil
}

// finish fills in what all kinds of Allocation have in common, and sorts those of a function.
func (x *explainer) finish(f *ir.Function, found []Allocation) {
	if len(found) == 0 {
		return
	}
	x.order = grow.Zeroed(x.order, f.NumInsts())
	order, count := x.order, int32(0)
	for i := range f.AllInsts() {
		order[i], count = count, count+1
	}
	slices.SortFunc(found, func(a, b Allocation) int { return cmp.Compare(order[a.Call], order[b.Call]) })
	facts := &x.optimizer.facts
	facts.begin(f)
	for n := range found {
		a := &found[n]
		a.Function, a.Callee, a.Throwing = f, calledName(f, a.Call), facts.isThrowing(f.BlockOf(a.Call))
		if len(a.Path) == 0 && a.Kind != UnknownCall {
			a.Path = []Step{{a.Call, "allocated"}}
		}
	}
}
