package pass

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/par"
)

// maxErrors bounds the errors of one loop over functions.
const maxErrors = 20

// A Context is one run of a pass on a module. Under EachFunction, report through the Unit instead.
type Context struct {
	Module *ir.Module
	// Jobs is the most cores to use; 0 means all.
	Jobs int

	step   Step
	runner *runner
	graph  *analysis.CallGraph // in a bottom-up walk
}

// Has reports whether the pipeline turned a switch on.
func (c *Context) Has(name string) bool { return c.Switch(name, false) }

// Switch returns whether the pipeline last said "name" or "no-name", or unset if it said neither.
func (c *Context) Switch(name string, unset bool) bool {
	for _, param := range slices.Backward(c.step.Params) {
		if param == name || param == "no-"+name {
			return param == name
		}
	}
	return unset
}

// Params returns each value that the pipeline gave as "name=value", in order.
func (c *Context) Params(name string) (values []string) {
	for _, param := range c.step.Params {
		if value, ok := strings.CutPrefix(param, name+"="); ok {
			values = append(values, value)
		}
	}
	return values
}

// Param returns the value that the pipeline gave as "name=value".
func (c *Context) Param(name string) (value string, ok bool) {
	for _, param := range slices.Backward(c.step.Params) {
		if value, ok := strings.CutPrefix(param, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// Changed records that the pass changed functions. Those that it adds need no mention.
func (c *Context) Changed(functions ...*ir.Function) {
	for _, f := range functions {
		c.runner.changedIn[f] = c.runner.steps
	}
}

// Count adds to one of the pass's statistics. The name says what is counted, such as "allocas promoted".
func (c *Context) Count(name string, n int) {
	c.runner.result.Statistics = add(c.runner.result.Statistics, Statistic{c.step.Pass.Name, name, n})
}

// add adds to the one of a few statistics that counts the same thing.
func add(list []Statistic, s Statistic) []Statistic {
	if i := slices.IndexFunc(list, func(t Statistic) bool { return t.Name == s.Name && t.Pass == s.Pass }); i >= 0 {
		list[i].Value += s.Value
	} else if s.Value != 0 {
		list = append(list, s)
	}
	return list
}

// Wants reports whether remarks of a kind are kept, so that a costly one need not be worked out.
// It is safe under EachFunction.
func (c *Context) Wants(kind RemarkKind) bool {
	wants := c.runner.options.Remarks
	return wants != nil && wants(kind, c.step.Pass.Name)
}

// Remark records a remark about an instruction of a function, or about the function if at is 0.
func (c *Context) Remark(kind RemarkKind, f *ir.Function, at ir.Inst, format string, args ...any) {
	if c.Wants(kind) {
		c.keep(c.draft(kind, f, at, fmt.Sprintf(format, args...)))
	}
}

// Warn records warnings about the input.
func (c *Context) Warn(warnings ...*diag.Diagnostic) {
	for _, w := range warnings {
		w.Severity = diag.Warning
	}
	c.runner.result.Warnings = append(c.runner.result.Warnings, warnings...)
}

// A draft is a remark whose place in the IR is still an offset.
type draft struct {
	Remark
	offset int
}

func (c *Context) draft(kind RemarkKind, f *ir.Function, at ir.Inst, message string) draft {
	d := draft{Remark{Pass: c.step.Pass.Name, Kind: kind, Function: f.Name(), Message: message}, f.Global.Offset()}
	location := f.Subprogram()
	if at != 0 && f.Offset(at) >= 0 {
		d.offset = f.Offset(at)
	}
	if at != 0 && f.Info(at).Loc != 0 {
		location = f.Info(at).Loc
	}
	if location != 0 {
		d.Position = c.Module.SourcePosition(location)
	}
	return d
}

func (c *Context) keep(d draft) {
	if d.Line == 0 {
		if c.runner.lines == nil {
			c.runner.lines = c.Module.Source.Lines()
		}
		d.Position = c.runner.lines.Position(d.offset)
	}
	c.runner.result.Remarks = append(c.runner.result.Remarks, d.Remark)
}

// A Unit is one function's turn in a loop over functions.
type Unit struct {
	Function *ir.Function
	// Index is the function's place in the list that the loop was given, for a slice of plans.
	Index int
	// Worker is below Context.Workers, and differs between units that run at once, for a slice of scratch space.
	Worker int

	context  *Context
	analyses *analysis.Cache
	changed  bool
	remarks  []draft
	counts   []Statistic
	err      error
}

// Changed records that the pass changed the function, and drops its Analyses.
func (u *Unit) Changed() {
	u.changed = true
	u.analyses.Invalidate()
}

// ChangedInsts records a change that left every block and edge as it was, so that the Analyses still hold.
func (u *Unit) ChangedInsts() { u.changed = true }

// Count is Context.Count.
func (u *Unit) Count(name string, n int) { u.counts = add(u.counts, Statistic{Name: name, Value: n}) }

// Wants is Context.Wants.
func (u *Unit) Wants(kind RemarkKind) bool { return u.context.Wants(kind) }

// Remark records a remark about an instruction, or about the function if at is 0.
func (u *Unit) Remark(kind RemarkKind, at ir.Inst, format string, args ...any) {
	if u.Wants(kind) {
		u.remarks = append(u.remarks, u.context.draft(kind, u.Function, at, fmt.Sprintf(format, args...)))
	}
}

// Workers returns a bound on Unit.Worker.
func (c *Context) Workers() int { return par.Workers(c.Jobs, len(c.Module.Functions())) }

// EachFunction calls do for each of the functions, in parallel and under the rules of
// [ir.Module.EachFunction]. It returns the first errors, in the order of the functions.
func (c *Context) EachFunction(functions []*ir.Function, do func(*Unit) error) error {
	units, caches := make([]Unit, len(functions)), make([]analysis.Cache, par.Workers(c.Jobs, len(functions)))
	c.Module.EachFunction(functions, c.Jobs, func(worker, i int, f *ir.Function) {
		u := &units[i]
		*u = Unit{Function: f, Index: i, Worker: worker, context: c, analyses: &caches[worker]}
		u.analyses.Reset(f)
		u.err = c.protect(f, func() error { return do(u) })
	})
	var errs diag.List
	for i := 0; i < len(units) && len(errs) < maxErrors; i++ {
		errs = append(errs, c.collect(&units[i])...)
	}
	return errs.Err()
}

func (c *Context) collect(u *Unit) diag.List {
	if u.changed {
		c.Changed(u.Function)
	}
	for _, d := range u.remarks {
		c.keep(d)
	}
	for _, s := range u.counts {
		c.Count(s.Name, s.Value)
	}
	errs := diag.From(u.err)
	for i, d := range errs {
		if d.Position == (diag.Position{}) && d.Function == "" {
			errs[i] = u.Function.ErrorAt(0, d.Message)
		}
	}
	return errs
}

// protect turns a panic into an error that names the pass, and the function if f is not nil.
func (c *Context) protect(f *ir.Function, do func() error) (err error) {
	defer func() {
		r := recover()
		if r == nil {
			return
		}
		message := fmt.Sprintf("internal error in pass %s: %v", c.step.Pass.Name, r)
		if f != nil {
			err = f.ErrorAt(0, message)
		} else {
			err = c.Module.Source.At(-1, message)
		}
	}()
	return do()
}
