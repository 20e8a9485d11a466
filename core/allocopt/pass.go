package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// Julia returns the pass alloc-opt, which removes allocations from the IR of Julia 1.10 to 1.12.
// It works on a module whose calls of julia.gc_alloc_obj are not lowered yet.
func Julia() pass.Pass {
	return pass.Pass{
		Name: "alloc-opt", Aliases: []string{"AllocOpt"}, ReportsChanges: true,
		Summary: "remove Julia's heap allocations that do not escape, or allocate only where they do",
		Run:     func(c *pass.Context) error { return run(c, juliaRuntime(c.Module)) },
	}
}

// HeapToStack returns the pass heap-to-stack, which moves small blocks that do not escape to the
// stack. It knows malloc, calloc and builtin new by name, any function with the attributes
// allockind, allocsize and alloc-family, and the allocators that it is given.
func HeapToStack(allocators ...Allocator) pass.Pass {
	allocators = slices.Clone(allocators)
	return pass.Pass{
		Name: "heap-to-stack", ReportsChanges: true,
		Summary: "move small malloc and new blocks that do not escape to the stack",
		Run:     func(c *pass.Context) error { return run(c, heapRuntime(c.Module, allocators)) },
	}
}

var statistics = map[Verdict]string{
	Removed: "allocations removed", Split: "allocations split into values", Stack: "allocations moved to the stack",
	Sunk: "allocations sunk to their escapes", Heap: "allocations left on the heap",
}

func run(c *pass.Context, r *runtime) error {
	if !r.allocates() {
		return nil
	}
	// Every function is checked before any changes.
	var functions []*ir.Function
	var sites [][]site
	for _, f := range c.Module.Functions() {
		found, err := r.findSites(f)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			functions, sites = append(functions, f), append(sites, found)
		}
	}
	optimizers := make([]*optimizer, c.Workers())
	return c.EachFunction(functions, func(u *pass.Unit) error {
		if optimizers[u.Worker] == nil {
			optimizers[u.Worker] = newOptimizer(r)
			if u.Wants(pass.Passed) || u.Wants(pass.Missed) {
				optimizers[u.Worker].describe = &describer{}
			}
		}
		if optimizers[u.Worker].run(u.Function, sites[u.Index]) {
			u.Changed()
		}
		report(u, sites[u.Index])
		return nil
	})
}

func report(u *pass.Unit, sites []site) {
	for n := range sites {
		s := &sites[n]
		kind, statistic := pass.Passed, statistics[s.verdict]
		if s.verdict == Heap {
			kind = pass.Missed
		}
		if s.callee.box != nil {
			statistic = "boxes" + statistic[len("allocations"):]
		}
		u.Count(statistic, 1)
		if u.Wants(kind) {
			u.Remark(kind, s.call, "%s: %s", s.verdict.Phrase(), s.reason)
		}
	}
}

// Phrase returns the verdict in words.
func (v Verdict) Phrase() string {
	switch v {
	case Split:
		return "split into values"
	case Stack:
		return "moved to the stack"
	case Sunk:
		return "allocated only where it escapes"
	case Heap:
		return "stays on the heap"
	}
	return string(v)
}
