// Package codegen compiles LLVM IR to machine code for Linux on x86-64 and AArch64, as a link graph.
//
// Functions are compiled in parallel, each in four steps on its own tables, with no second IR:
//
//  1. Package legalize rewrites what the target has no instruction for.
//  2. Package schedule orders the blocks, and decides which instructions their users absorb.
//  3. Package regalloc gives a home to each value that lives across blocks.
//  4. Package lower walks the schedule once, while package x86 or aarch64 chooses and encodes instructions.
//
// The code is position-independent, and is the same for any number of threads. What the generator has
// no code for is refused with an [*Unsupported] that names it.
package codegen

import (
	"fmt"
	"slices"

	"github.com/tenon/tenon/codegen/aarch64"
	"github.com/tenon/tenon/codegen/internal/data"
	"github.com/tenon/tenon/codegen/internal/dwarf"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/codegen/x86"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/par"
	"github.com/tenon/tenon/linker/graph"
)

// Unsupported is the error for valid IR that the generator has no code for.
type Unsupported = refuse.Error

// Options say how a module is compiled. The zero value is for the target's baseline CPU, on all cores.
type Options struct {
	// Jobs is the most cores to use; 0 means all.
	Jobs int
	// Features are what the CPU has beyond the baseline. A function's own "target-features" add to them.
	Features target.Features
	// Loaded says that the code may be loaded into a program that has started, as a shared library
	// may. That also holds for a module that has the flag "PIC Level" without "PIE Level".
	Loaded bool
}

// Supports reports whether there is a back end for a target.
func Supports(t target.Triple) bool { return machineFor(t) != nil }

func machineFor(t target.Triple) *lower.Machine {
	if t.Format != target.ELF || t.BigEndian || t.IsILP32() {
		return nil
	}
	switch t.Arch {
	case target.X86_64:
		return x86.Machine
	case target.AArch64:
		return aarch64.Machine
	default:
		return nil
	}
}

// Compile returns the code and data of a module that is valid, has a target, and has no coroutine left to lower.
// It adds declarations of what the code uses from libraries, and changes the module in no other way.
func Compile(m *ir.Module, options Options) (g *graph.Graph, err error) {
	machine, shared, err := prepare(m, options)
	if err != nil {
		return nil, err
	}
	functions := definitions(m)
	code, err := compileFunctions(m, functions, machine, shared, options.Jobs)
	if err != nil {
		return nil, err
	}
	a := newAssembler(m, machine, make([]*graph.Symbol, m.NumConsts()), m.NumConsts())
	var units []dwarf.Unit
	if len(m.NamedNodes("llvm.dbg.cu")) == 0 {
		options.Jobs = 1
	}
	par.For(options.Jobs, 2, func(_, task int) {
		if task == 0 {
			units = describe(m, machine, functions, code, m.Variables(), options.Jobs)
		} else {
			a.mergeNames(m.Globals())
			err = a.addModule(functions, code)
		}
	})
	if err != nil {
		return nil, err
	}
	a.addDebugInfo(units)
	return a.g, nil
}

func prepare(m *ir.Module, options Options) (machine *lower.Machine, shared lower.Options, err error) {
	defer refuse.Catch(&err, m, nil)
	t := m.Target()
	if machine = machineFor(t); machine == nil {
		refuse.Construct("the target %q", t)
	}
	if layout := m.Layout(); layout.BigEndian || layout.BitSize(ir.Ptr) != 64 {
		return nil, shared, fmt.Errorf("the data layout %q is not that of %s", layout, t)
	}
	if machine.GuardVariable {
		legalize.DeclareGuard(m)
	}
	library := m.ModuleFlag("PIC Level") != 0 && m.ModuleFlag("PIE Level") == 0
	return machine, lower.Options{Features: t.Baseline() | options.Features, SharedLibrary: library, Loaded: options.Loaded}, nil
}

func definitions(m *ir.Module) []*ir.Function {
	return slices.DeleteFunc(m.Definitions(), func(f *ir.Function) bool { return !f.IsEmitted() })
}

func compileFunctions(m *ir.Module, functions []*ir.Function, machine *lower.Machine, options lower.Options, jobs int) ([]lower.Function, error) {
	code, errs := make([]lower.Function, len(functions)), make([]error, len(functions))
	order, total := largestFirst(functions)
	if total < minParallelWork {
		jobs = 1
	}
	generators := make([]*lower.Generator, par.Workers(jobs, len(functions)))
	sorted := make([]*ir.Function, len(order))
	for k, n := range order {
		sorted[k] = functions[n]
	}
	var budget data.Budget
	m.EachFunction(sorted, jobs, func(worker, k int, f *ir.Function) {
		if budget.IsExceeded() {
			return
		}
		if generators[worker] == nil {
			generators[worker] = lower.NewGenerator(m, machine, options)
		}
		// A refusal leaves the generator in the middle of its work.
		if errs[order[k]] = generators[worker].Function(f, &code[order[k]]); errs[order[k]] != nil {
			generators[worker] = nil
		}
		budget.Spend(uint64(len(code[order[k]].Code)), uint64(code[order[k]].Align))
	})
	if err := budget.CheckCode(m); err != nil {
		return nil, err
	}
	for _, err := range errs {
		if err != nil {
			return nil, err
		}
	}
	return code, nil
}

// minParallelWork is the weight of functions below which starting a thread costs more than it gains.
const minParallelWork = 1500

// largestFirst orders functions so that no core is left with a long one at the end, and so that
// each generator's tables grow to their full size at once. The rest stay in order, which is that of memory.
func largestFirst(functions []*ir.Function) (order []int, total int) {
	for _, f := range functions {
		total += f.Weight()
	}
	order = make([]int, 0, len(functions))
	for _, large := range [...]bool{true, false} {
		for n, f := range functions {
			if f.Weight() > total/100 == large {
				order = append(order, n)
			}
		}
		if large {
			slices.SortStableFunc(order, func(a, b int) int { return functions[b].Weight() - functions[a].Weight() })
		}
	}
	return order, total
}
