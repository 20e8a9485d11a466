package pass

import (
	"slices"
	"time"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
)

// A Worker runs a function pass on one function after another, on one goroutine, so it may keep scratch space.
// It reports changes through the unit. It adds no function with a body.
type Worker func(*Unit) error

// Function returns a function pass whose workers each keep an S between functions.
func Function[S any](name, summary string, do func(scratch *S, u *Unit)) Pass {
	return Pass{Name: name, Summary: summary, NewWorker: func(*Context) (Worker, error) {
		scratch := new(S)
		return func(u *Unit) error {
			do(scratch, u)
			return nil
		}, nil
	}}
}

// Analyses returns the cached analyses of the unit's function. Changed drops them.
func (u *Unit) Analyses() *analysis.Cache { return u.analyses }

// CallGraph returns the call graph as it was when a bottom-up walk began. It is nil outside one.
func (u *Unit) CallGraph() *analysis.CallGraph { return u.context.graph }

// MayRead reports whether a bottom-up pass may read the body of another function, as no other goroutine
// can be changing it. That holds for all that the unit's function called when the walk began.
// Others may be reading that body too, so leave alone its use lists and Precedes, which are built on demand.
func (u *Unit) MayRead(f *ir.Function) bool {
	g := u.context.graph
	if g == nil {
		return false
	}
	own, other := g.SCCOf(u.Function), g.SCCOf(f)
	return other != nil && (other == own || other.Level < own.Level)
}

// A walk runs several function passes on each function before it goes on to the next, while that
// function is in the processor's cache and its analyses are at hand.
type walk struct {
	*runner
	contexts []*Context
	workers  [][]Worker        // by goroutine, then by step
	spent    [][]time.Duration // likewise
	caches   []analysis.Cache
	spaces   []ir.Workspace // nil unless a pass compacts
	// reports holds, for each step, the units that have something to tell.
	reports [][]*Unit
}

// runFunctionPasses runs function passes together, bottom-up if one of them needs that.
func (r *runner) runFunctionPasses(steps Pipeline) error {
	w := &walk{runner: r, reports: make([][]*Unit, len(steps))}
	var graph *analysis.CallGraph
	if slices.ContainsFunc(steps, func(s Step) bool { return s.Pass.BottomUp }) {
		graph = analysis.NewCallGraph(r.module, analysis.CallGraphOptions{Jobs: r.options.Jobs})
	}
	for _, step := range steps {
		c := r.context(step)
		c.graph, w.contexts = graph, append(w.contexts, c)
	}
	if err := w.makeWorkers(); err != nil {
		return err
	}
	if graph == nil {
		w.visit(r.module.Definitions(), func(int) int { return 1 })
	}
	for _, level := range levels(graph) {
		w.visit(level, func(i int) int {
			if members := graph.SCCOf(level[i]).Functions; members[0] == level[i] {
				return len(members)
			}
			return 0
		})
	}
	var errs diag.List
	for n, units := range w.reports {
		if r.options.Clock != nil {
			timing := Timing{Name: steps[n].String()}
			for _, spent := range w.spent {
				timing.Duration += spent[n] / time.Duration(len(w.spent))
			}
			r.result.Timings = append(r.result.Timings, timing)
		}
		for _, u := range units {
			if found := w.contexts[n].collect(u); len(errs) < maxErrors {
				errs = append(errs, found...)
			}
		}
	}
	return errs.Err()
}

func (w *walk) makeWorkers() error {
	count := w.contexts[0].Workers()
	w.workers, w.caches = make([][]Worker, count), make([]analysis.Cache, count)
	if slices.ContainsFunc(w.contexts, func(c *Context) bool { return c.step.Pass.Compacts }) {
		w.spaces = make([]ir.Workspace, count)
	}
	for range count {
		w.spent = append(w.spent, make([]time.Duration, len(w.contexts)))
	}
	for _, c := range w.contexts {
		for n := range count {
			err := c.protect(nil, func() error {
				worker, err := c.step.Pass.NewWorker(c)
				w.workers[n] = append(w.workers[n], worker)
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) now() time.Time {
	if w.options.Clock == nil {
		return time.Time{}
	}
	return w.options.Clock()
}

// levels returns the functions of each level of a call graph, with those of one component together.
func levels(graph *analysis.CallGraph) [][]*ir.Function {
	if graph == nil {
		return nil
	}
	var all [][]*ir.Function
	for _, scc := range graph.SCCs {
		if scc.Level == len(all) {
			all = append(all, nil)
		}
		all[scc.Level] = append(all[scc.Level], scc.Functions...)
	}
	return all
}

// visit runs the passes on functions in parallel. One goroutine takes span(i) functions in turn, starting from the ith.
func (w *walk) visit(functions []*ir.Function, span func(i int) int) {
	type report struct {
		step int
		unit *Unit
	}
	reports, changed := make([][]report, len(functions)), make([]bool, len(functions))
	w.module.EachFunction(functions, w.options.Jobs, func(worker, first int, _ *ir.Function) {
		u := new(Unit)
		for i := first; i < first+span(first); i++ {
			f := functions[i]
			w.caches[worker].Reset(f)
			start, failed := w.now(), false
			if w.spaces != nil {
				w.spaces[worker].Open(f)
			}
			for step, c := range w.contexts {
				*u = Unit{Function: f, Index: i, Worker: worker, context: c, analyses: &w.caches[worker]}
				err := c.protect(f, func() error { return w.workers[worker][step](u) })
				end := w.now()
				w.spent[worker][step], start = w.spent[worker][step]+end.Sub(start), end
				changed[i] = changed[i] || u.changed
				if u.err = err; err != nil || len(u.remarks)+len(u.counts) > 0 {
					reports[i], u = append(reports[i], report{step, u}), new(Unit)
				}
				if failed = err != nil; failed {
					break
				}
			}
			switch {
			case w.spaces == nil:
			case changed[i] && !failed:
				w.spaces[worker].CloseRenumbered()
			default:
				w.spaces[worker].CloseUnchanged()
			}
		}
	})
	for i, f := range functions {
		if changed[i] {
			w.contexts[0].Changed(f)
		}
		for _, r := range reports[i] {
			w.reports[r.step] = append(w.reports[r.step], r.unit)
		}
	}
}
