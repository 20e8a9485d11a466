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

// A Decider says whose verdict an Allocation has.
type Decider string

// The deciders.
const (
	// ByJulia is for Julia's optimised IR, which shows what Julia allocates.
	ByJulia Decider = "julia"
	// ByAllocOpt is for Julia's IR before it is optimised. Julia may allocate more than this pass would, or less.
	ByAllocOpt    Decider = "alloc-opt"
	ByHeapToStack Decider = "heap-to-stack"
)

// A JuliaStage says whether a module is Julia's, and if so whether Julia has optimised it.
type JuliaStage string

// The stages.
const (
	NotJulia         JuliaStage = ""
	UnoptimisedJulia JuliaStage = "unoptimised"
	OptimisedJulia   JuliaStage = "optimised"
)

// JuliaStageOf tells a module's stage by the functions that it declares.
func JuliaStageOf(m *ir.Module) JuliaStage {
	stage := NotJulia
	for _, f := range m.Functions() {
		switch name := f.Name(); {
		case name == "julia.gc_alloc_bytes" || name == "julia.new_gc_frame" || strings.HasPrefix(name, "ijl_gc_") && strings.Contains(name, "_alloc"):
			return OptimisedJulia // the collector's intrinsics are lowered
		case name == "julia.gc_alloc_obj" || name == "julia.get_pgcstack":
			stage = UnoptimisedJulia
		case stage == NotJulia && (strings.HasPrefix(name, "julia.") || strings.HasPrefix(name, "ijl_") || IsJuliaWrapper(f)):
			stage = OptimisedJulia
		}
	}
	return stage
}

// IsJuliaWrapper reports whether a function is the one that unboxes a method's arguments and boxes
// its result for dynamic callers. A direct call does not run it.
func IsJuliaWrapper(f *ir.Function) bool { return strings.HasPrefix(f.Name(), "jfptr_") }

// An Allocation is a call that allocates, or may, with what the passes would do to it.
type Allocation struct {
	Function *ir.Function
	Call     ir.Inst
	Kind     Kind
	// Callee is the name in the IR of what is called, or "".
	Callee string
	// Size is in bytes, or -1 if it is not a constant. Type is "" unless the IR tells it.
	Size int64
	Type string
	// Bytes is Size as Julia's @allocated counts it, with the type tag and the collector's rounding.
	// For any other block it is Size.
	Bytes int64
	// TypeAddress is the address of the object's type in the Julia session, if optimised IR has it.
	TypeAddress uint64
	DecidedBy   Decider
	Verdict     Verdict
	Reason      string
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
	stage, heap := JuliaStageOf(m), newHeapRuntime(m, allocators, jobs)
	var julia *juliaRuntime
	if stage == UnoptimisedJulia {
		julia = newJuliaRuntime(m, jobs)
	}
	explainers := make([]explainer, par.Workers(jobs, len(functions)))
	known := len(m.Functions())
	found, errs := make([][]Allocation, len(functions)), make([]error, len(functions))
	m.EachFunction(functions, jobs, func(worker, n int, f *ir.Function) {
		x := &explainers[worker]
		if julia != nil && julia.allocates() {
			found[n], errs[n] = x.appendSites(found[n], julia, ByAllocOpt, f)
		}
		// Julia does not run heap-to-stack, so a call of malloc in the code that it runs stays.
		if errs[n] == nil && heap.allocates() && stage != OptimisedJulia {
			found[n], errs[n] = x.appendSites(found[n], heap, ByHeapToStack, f)
		}
		x.workspace.function.begin(heap, f)
		if stage != NotJulia {
			d := loweredDescriber{describer: &x.workspace.describer, function: &x.workspace.function}
			found[n] = d.appendCalls(found[n], stage)
		}
		x.finish(f, found[n])
	})
	declared := slices.Clone(m.Functions()[known:])
	m.RemoveGlobals(func(g *ir.Global) bool { return slices.Contains(declared, g.Function()) })
	return slices.Concat(found...), cmp.Or(errs...)
}

// An explainer is what one worker reuses from function to function.
type explainer struct {
	workspace workspace
	trial     ir.Workspace
	order     []int32 // by Inst
}

// appendSites runs the pass on a copy of a function, so that the explanation cannot disagree with it.
func (x *explainer) appendSites(found []Allocation, r runtime, by Decider, f *ir.Function) ([]Allocation, error) {
	sites, err := findSites(r, f)
	if len(sites) == 0 {
		return found, err
	}
	x.workspace.describes = true
	x.workspace.run(r, x.trial.Copy(f), sites)
	found = slices.Grow(found, len(sites))
	for n := range sites {
		s := &sites[n]
		a := Allocation{Call: s.call, Kind: Site, Size: s.size, Bytes: s.size, DecidedBy: by, Verdict: s.verdict, Reason: s.reason}
		a.Path = slices.DeleteFunc(s.path, func(step Step) bool { return int(step.Inst) >= f.NumInsts() })
		if by == ByAllocOpt {
			a.Type, a.Bytes = typeName(f, s.call), objectBytes(f.Module, s.size)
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
	for n := range found {
		a := &found[n]
		a.Function, a.Callee, a.Throwing = f, calledName(f, a.Call), x.workspace.function.isThrowing(f.BlockOf(a.Call))
		if len(a.Path) == 0 && a.Kind != UnknownCall {
			a.Path = []Step{{a.Call, "allocated"}}
		}
	}
}
