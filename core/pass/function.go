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
	compacts bool
	stages   [][]stage // by goroutine, then by step
	// reports holds, for each step, the units that have a remark or an error.
	reports [][]*Unit
}

// A stage is one step of a walk on one goroutine.
type stage struct {
	run    Worker
	unit   Unit
	spent  time.Duration
	counts []Statistic
	// repeats is the last step before this one with the same pass, if that [Pass.Settles], or else -1.
	repeats int
}

// A workerStorage is what one goroutine keeps from one walk to the next.
type workerStorage struct {
	cache analysis.Cache
	space ir.Workspace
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
		timing := Timing{Name: steps[n].String()}
		for _, stages := range w.stages {
			timing.Duration += stages[n].spent / time.Duration(len(w.stages))
			for _, s := range stages[n].counts {
				w.contexts[n].Count(s.Name, s.Value)
			}
		}
		if r.options.Clock != nil {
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
	w.stages = make([][]stage, w.contexts[0].Workers())
	for len(w.storage) < len(w.stages) {
		w.storage = append(w.storage, new(workerStorage))
	}
	settled := map[string]int{}
	for step, c := range w.contexts {
		w.compacts = w.compacts || c.step.Pass.Compacts
		repeats := settled[c.step.String()] - 1
		if c.step.Pass.Settles {
			settled[c.step.String()] = step + 1
		}
		for n := range w.stages {
			err := c.protect(nil, func() error {
				worker, err := c.step.Pass.NewWorker(c)
				w.stages[n] = append(w.stages[n], stage{run: worker, repeats: repeats})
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

// An outcome is what a walk did to one function.
type outcome struct {
	changed bool
	reports []report
}

type report struct {
	step int
	unit Unit
}

// visit runs the passes on functions in parallel. One goroutine takes span(i) functions in turn, starting from the ith.
func (w *walk) visit(functions []*ir.Function, span func(i int) int) {
	outcomes := make([]outcome, len(functions))
	w.module.EachFunction(functions, w.options.Jobs, func(worker, first int, _ *ir.Function) {
		for i, end := first, first+span(first); i < end; i++ {
			outcomes[i] = w.runStages(functions[i], i, worker)
		}
	})
	for i, o := range outcomes {
		if o.changed {
			w.contexts[0].Changed(functions[i])
		}
		for _, r := range o.reports {
			w.reports[r.step] = append(w.reports[r.step], &r.unit)
		}
	}
}

func (w *walk) runStages(f *ir.Function, index, worker int) (o outcome) {
	d, start, lastChange := w.storage[worker], w.now(), -1
	if d.cache.Reset(f); w.compacts {
		d.space.Open(f)
	}
	for step, c := range w.contexts {
		s := &w.stages[worker][step]
		if s.repeats >= 0 && lastChange <= s.repeats {
			continue
		}
		u := &s.unit
		*u = Unit{Function: f, Index: index, Worker: worker, context: c, analyses: &d.cache, counts: s.counts}
		u.err = c.protect(f, func() error { return s.run(u) })
		end := w.now()
		s.spent, start = s.spent+end.Sub(start), end
		if s.counts, u.counts = u.counts, nil; u.changed {
			o.changed, lastChange = true, step
		}
		if u.err != nil || len(u.remarks) > 0 {
			o.reports = append(o.reports, report{step, *u})
		}
		if u.err != nil {
			break
		}
	}
	if w.compacts && o.changed {
		d.space.CloseRenumbered()
	} else if w.compacts {
		d.space.CloseUnchanged()
	}
	return o
}
