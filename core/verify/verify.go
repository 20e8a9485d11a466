// Package verify checks a module against LLVM's rules for types, instructions, dominance,
// exception handling, attributes, globals, metadata and debug info. Of one target's intrinsics,
// only those in package ir's table are checked. Every spelling from LLVM 14 to 23 is accepted.
//
// The verifier assumes nothing about its input: any module that a reader or package ir can build
// gets a verdict, in time that is nearly linear in its size. Other packages take modules that verify.
package verify

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/par"
)

// DefaultMaxErrors is how many problems are reported unless Options says otherwise.
const DefaultMaxErrors = 20

// Options says how to verify.
type Options struct {
	// Jobs is the number of cores to use; 0 means all. The result does not depend on it.
	Jobs int
	// MaxErrors is how many problems to report; 0 means DefaultMaxErrors.
	MaxErrors int
	// StrictDebugInfo makes broken debug info an error, and so never changes the module.
	StrictDebugInfo bool
}

// Module checks all of a module. Call Err on the result to learn whether the module is valid.
// As in LLVM, broken debug info gives warnings, and all debug info is then removed from the module.
func Module(m *ir.Module, opts Options) diag.List { return Since(m, Mark{}, nil, opts) }

// A Mark records how far a module had grown when it was last found valid.
type Mark struct{ nodes, consts int }

// MarkOf returns the mark of a module as it is now.
func MarkOf(m *ir.Module) Mark { return Mark{m.NumNodes(), m.NumConsts()} }

// Since is Module for a module that was valid at a mark. Of the functions and metadata nodes
// that it had then, only the changed functions are checked again.
func Since(m *ir.Module, mark Mark, changed []*ir.Function, opts Options) diag.List {
	r := newRun(m, opts)
	r.edited = changed != nil
	r.checkModule(mark, changed)
	errors, debug := r.sorted()
	switch {
	case opts.StrictDebugInfo:
		return r.report(append(errors, debug...), diag.Error)
	case len(debug) == 0 || len(errors) > 0 && !r.staleDebugInfo:
		return r.report(errors, diag.Error)
	}
	warnings := append(r.report(debug, diag.Warning), &diag.Diagnostic{
		Position: diag.Position{File: m.Source.Name}, Severity: diag.Warning,
		Message: "the module's debug info is not valid, and is dropped",
	})
	m.StripDebugInfo()
	// What other metadata still refers to cannot be dropped.
	opts.StrictDebugInfo = true
	return append(warnings, Module(m, opts)...)
}

// Function checks one function's header and body, and changes nothing: broken debug info is an
// error. Metadata is checked only as far as the function's own rules need. To check many, use Since.
func Function(f *ir.Function) diag.List {
	r := newRun(f.Module, Options{})
	r.functionOnly = true
	c := r.newChecker()
	defer c.release()
	if c.do(0, c.allTypes); r.count == 0 {
		c.do(1, func() { c.function(f) })
	}
	errors, debug := r.sorted()
	return r.report(append(errors, debug...), diag.Error)
}

// The least work that is worth handing to another core.
const (
	instsPerTask     = 2048
	variablesPerTask = 1024
	nodesPerTask     = 4096
)

// A task checks a part of the module. Its weight is in instructions.
type task struct {
	weight int
	check  func(*checker)
}

// tasks divides the work, in the order that problems are reported in.
func (r *run) tasks(mark Mark, changed []*ir.Function) (tasks []task) {
	m := r.m
	for variables := range slices.Chunk(m.Variables(), variablesPerTask) {
		tasks = append(tasks, task{instsPerTask, func(c *checker) { c.globals().variables(variables) }})
	}
	tasks = append(tasks, task{instsPerTask, func(c *checker) { c.globals().module() }})
	functions := m.Functions()
	if mark != (Mark{}) {
		functions = slices.DeleteFunc(slices.Clone(functions), func(f *ir.Function) bool { return f.Value().Index() < mark.consts })
		for _, f := range changed {
			if f.Value().Index() < mark.consts && !f.IsRemoved() {
				functions = append(functions, f)
			}
		}
	}
	for start, end := range par.Runs(functions, (*ir.Function).Weight, instsPerTask) {
		tasks = append(tasks, task{max(instsPerTask, functions[end-1].Weight()), func(c *checker) {
			for _, f := range functions[start:end] {
				c.function(f)
			}
		}})
	}
	for start := max(mark.nodes, 1); start < r.numNodes; start += nodesPerTask {
		tasks = append(tasks, task{instsPerTask, func(c *checker) { c.nodes(start, min(start+nodesPerTask, r.numNodes)) }})
	}
	return tasks
}

func (r *run) checkModule(mark Mark, changed []*ir.Function) {
	first := r.newChecker()
	defer first.release()
	// Sizes can be asked for only once types are known to be finite.
	if first.do(0, first.allTypes); r.count > 0 {
		return
	}
	tasks := r.tasks(mark, changed)
	// A module that makes only a task of each kind is done before another core would start.
	jobs := par.Workers(r.opts.Jobs, len(tasks)-3)
	checkers := make([]*checker, jobs)
	checkers[0] = first
	par.Balanced(jobs, tasks, func(t task) int { return t.weight }, func(worker, i int) {
		if checkers[worker] == nil {
			checkers[worker] = r.newChecker()
		}
		c := checkers[worker]
		c.do(1+i, func() { tasks[i].check(c) })
	})
	for _, c := range checkers[1:] {
		if c != nil {
			first.sawDebugInfo = first.sawDebugInfo || c.sawDebugInfo
			first.noteStrayID(c.strayID)
			c.release()
		}
	}
	first.do(0, first.globals().wholeDebugInfo)
}

// sorted returns the problems that count, in an order that does not depend on the number of cores.
func (r *run) sorted() (errors, debug []problem) {
	slices.SortStableFunc(r.problems, func(a, b problem) int { return cmp.Compare(a.task, b.task) })
	for _, p := range r.problems {
		if !p.debug {
			errors = append(errors, p)
		} else if !r.staleDebugInfo || len(debug) == 0 {
			debug = append(debug, p)
		}
	}
	return errors, debug
}
