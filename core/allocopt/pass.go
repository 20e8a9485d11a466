package allocopt

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/internal/par"
)

// Julia returns the pass alloc-opt, which removes allocations from the IR of Julia 1.10 to 1.12.
// It works on a module whose calls of julia.gc_alloc_obj are not lowered yet.
func Julia() pass.Pass {
	return pass.Pass{
		Name: "alloc-opt", Aliases: []string{"AllocOpt"}, ReportsChanges: true,
		Summary: "remove Julia's heap allocations that do not escape, or allocate only where they do",
		Run:     func(c *pass.Context) error { return run(c, newJuliaRuntime(c.Module, c.Jobs)) },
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
		Run:     func(c *pass.Context) error { return run(c, newHeapRuntime(c.Module, allocators, c.Jobs)) },
	}
}

var statistics = map[Verdict]string{
	Removed: "allocations removed", Split: "allocations split into values", Stack: "allocations moved to the stack",
	Sunk: "allocations sunk to their escapes", Heap: "allocations left on the heap",
}

func run(c *pass.Context, r runtime) error {
	if !r.allocates() {
		return nil
	}
	// Every function is checked before any changes.
	functions := c.Module.Definitions()
	sites, errs := make([][]site, len(functions)), make([]error, len(functions))
	c.Module.EachFunction(functions, c.Jobs, func(_, n int, f *ir.Function) { sites[n], errs[n] = findSites(r, f) })
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for n := range functions {
		if len(sites[n]) == 0 {
			functions[n] = nil
		}
	}
	functions = slices.DeleteFunc(functions, func(f *ir.Function) bool { return f == nil })
	sites = slices.DeleteFunc(sites, func(found []site) bool { return len(found) == 0 })
	workspaces := make([]workspace, par.Workers(c.Jobs, len(functions)))
	return c.EachFunction(functions, func(u *pass.Unit) error {
		w := &workspaces[u.Worker]
		w.describes = u.Wants(pass.Passed) || u.Wants(pass.Missed)
		if w.run(r, u.Function, sites[u.Index]) {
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

// A workspace holds the phases that one worker runs, so that their storage serves one function
// after another. The zero value is ready to use.
type workspace struct {
	function function
	finder   webFinder
	live     liveness
	editor   editor
	// describes says that each verdict needs its reason in words.
	describes bool
	describer describer
}

// run rewrites a function and gives each of its sites an outcome. It reports whether it changed the function.
func (w *workspace) run(r runtime, f *ir.Function, sites []site) bool {
	w.function.begin(r, f)
	w.finder.function, w.live.function, w.editor.function = &w.function, &w.function, &w.function
	w.live.webSet, w.editor.webSet, w.editor.tailsCleared = &w.finder.webSet, &w.finder.webSet, false
	open := make([]*site, len(sites))
	for n := range sites {
		open[n] = &sites[n]
	}
	return r.optimize(w, open)
}

// recorder returns a recorder for the verdicts on the webs that the workspace finds.
func (w *workspace) recorder() recorder {
	r := recorder{function: &w.function, webSet: &w.finder.webSet, round: 1}
	if w.describes {
		r.describer = &w.describer
	}
	return r
}
