package pass

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
)

// Options says how to run a pipeline. The zero value uses all cores and keeps no remarks or times.
type Options struct {
	// Jobs is the most cores to use; 0 means all.
	Jobs int
	// Clock, such as time.Now, times the passes. Function passes call it from several goroutines.
	Clock func() time.Time
	// Remarks chooses the remarks to keep.
	Remarks func(kind RemarkKind, pass string) bool
	// After is called when a step has succeeded, with the functions that it changed or added.
	// An error stops the pipeline. With After, function passes run one at a time, and so more slowly.
	After func(step Step, changed []*ir.Function) error
}

// A RemarkKind says what a remark is about.
type RemarkKind string

// The kinds of remark.
const (
	Passed   RemarkKind = "passed"   // what a pass did
	Missed   RemarkKind = "missed"   // what it could not do
	Analysis RemarkKind = "analysis" // what it found out
)

// A Remark is a pass's account of one decision. Its position is in the source program where the
// module has debug info, and otherwise in the IR.
type Remark struct {
	diag.Position
	Pass     string     `json:"pass"`
	Kind     RemarkKind `json:"kind"`
	Function string     `json:"function"`
	Message  string     `json:"message"`
}

// Diagnostic returns the remark as the command line prints it.
func (r Remark) Diagnostic() *diag.Diagnostic {
	return &diag.Diagnostic{Position: r.Position, Severity: diag.Remark, Function: r.Function, Message: r.Message + " [" + r.Pass + "]"}
}

// A Statistic is how often a pass did something, over the whole pipeline.
type Statistic struct {
	Pass  string `json:"pass"`
	Name  string `json:"name"`
	Value int    `json:"value"`
}

// String returns the statistic as the command line prints it.
func (s Statistic) String() string { return fmt.Sprintf("%8d %s - %s", s.Value, s.Pass, s.Name) }

// A Timing is how long a step took.
type Timing struct {
	Name     string        `json:"name"`
	Duration time.Duration `json:"nanoseconds"`
}

// A Result is what a pipeline did.
type Result struct {
	// Remarks are in the order of the steps, and within one of its loops in the order of the functions.
	Remarks []Remark
	// Statistics are sorted by pass and name.
	Statistics []Statistic
	// Timings has an entry for each pass, if there was a clock. That of a function pass is the mean over the cores.
	Timings []Timing
	// Warnings are about the input, and did not stop the pipeline.
	Warnings diag.List
	// Changed holds the definitions that were changed or added, in the module's order.
	Changed []*ir.Function
}

// Run runs the passes on a module that verifies. On an error it also returns what was done so far.
// A panic in a pass becomes an error that names the pass, and the module must then be dropped.
func (p Pipeline) Run(m *ir.Module, options Options) (Result, error) {
	if len(p) == 0 {
		return Result{}, nil
	}
	m.SetTriple(m.Triple) // in case the field was set directly
	r := runner{module: m, options: options, changedIn: map[*ir.Function]int{}}
	for _, f := range m.Functions() {
		if !f.IsDeclaration() {
			r.changedIn[f] = 0
		}
	}
	err := r.runAll(p)
	slices.SortFunc(r.result.Statistics, func(a, b Statistic) int {
		return cmp.Or(strings.Compare(a.Pass, b.Pass), strings.Compare(a.Name, b.Name))
	})
	r.result.Changed = definitions(m, func(f *ir.Function) bool { return r.changedIn[f] > 0 })
	return r.result, err
}

type runner struct {
	module  *ir.Module
	options Options
	result  Result
	steps   int // begun so far
	// changedIn holds, for each definition, the last step that changed or added it, counting from 1.
	changedIn map[*ir.Function]int
	lines     *diag.Lines      // made when first needed
	storage   []*workerStorage // by goroutine
}

func (r *runner) context(step Step) *Context {
	return &Context{Module: r.module, Jobs: r.options.Jobs, step: step, runner: r}
}

func (r *runner) runAll(p Pipeline) error {
	var err error
	for len(p) > 0 && err == nil {
		together := 1
		if r.options.After == nil {
			together = max(1, p.leadingFunctionPasses(false))
		}
		err, p = r.run(p[:together]), p[together:]
	}
	return err
}

// Run runs more passes as part of the one at hand, which can so repeat them, or leave them out where
// a module does not need them. They are reported and timed under their own names.
func (c *Context) Run(p Pipeline) error {
	err := c.runner.runAll(p)
	c.runner.steps++
	return err
}

// run runs one step, or several function passes together.
func (r *runner) run(steps Pipeline) error {
	step := steps[0]
	c := r.context(step)
	r.steps++
	var start time.Time
	timed := len(r.result.Timings)
	if r.options.Clock != nil {
		start = r.options.Clock()
	}
	err := c.protect(nil, func() error {
		switch {
		case len(step.Members) > 0:
			return r.runFunctionPasses(step.Members)
		case step.Pass.NewWorker != nil:
			return r.runFunctionPasses(steps)
		}
		return step.Pass.Run(c)
	})
	if r.options.Clock != nil && step.Pass.Run != nil && len(r.result.Timings) == timed {
		r.result.Timings = append(r.result.Timings, Timing{step.String(), r.options.Clock().Sub(start)})
	}
	changed := definitions(r.module, func(f *ir.Function) bool {
		last, known := r.changedIn[f]
		return !step.Pass.ReportsChanges || !known || last == r.steps
	})
	c.Changed(changed...)
	if err != nil || r.options.After == nil {
		return err
	}
	return r.options.After(step, changed)
}

func definitions(m *ir.Module, keep func(*ir.Function) bool) []*ir.Function {
	var kept []*ir.Function
	for _, f := range m.Functions() {
		if !f.IsDeclaration() && keep(f) {
			kept = append(kept, f)
		}
	}
	return kept
}
