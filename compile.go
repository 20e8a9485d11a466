package tenon

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tenon/tenon/codegen"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/coro"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// CompileOptions say how a module becomes machine code. The zero value verifies the module, lowers
// its coroutines, inlines its alwaysinline calls, and compiles it as it then is, for the baseline CPU of its own target.
type CompileOptions struct {
	// Jobs is the most cores to use; 0 means all.
	Jobs int
	// OptLevel 1, 2 or 3 runs default<O1> first.
	OptLevel int
	// Passes is a pipeline to run once the coroutines are lowered, such as "loop-extract".
	Passes string
	// Target is a triple such as "aarch64-linux-gnu". "" means the module's, which must then name one.
	Target string
	// Features are what the CPU has beyond the baseline; target.Triple.CPU gives those of a named one.
	Features target.Features
	// Loaded says that the code may be loaded into a program that has started.
	Loaded bool
	// Verified says that the module is known to be valid, as one from Load is.
	Verified bool
}

// Compile runs passes on a module in place, and returns its code for Linux on x86-64 or AArch64,
// as a graph that the linker takes. If the code generator refuses the module, the error is a
// [*codegen.Unsupported], and the module is left as the passes made it.
func Compile(m *ir.Module, options CompileOptions) (g *graph.Graph, err error) {
	defer contain(&err, "compiling")
	if options.Target == "" && m.Triple == "" {
		return nil, errors.New(`the module names no target: set CompileOptions.Target to "x86_64-linux-gnu" or "aarch64-linux-gnu"`)
	}
	if err := PrepareForCode(m, options); err != nil {
		return nil, err
	}
	return codegen.Compile(m, codegen.Options{Jobs: options.Jobs, Features: options.Features, Loaded: options.Loaded})
}

// CompileObject is Compile for a relocatable ELF object.
func CompileObject(m *ir.Module, options CompileOptions) ([]byte, error) {
	g, err := Compile(m, options)
	if err != nil {
		return nil, err
	}
	return elf.WriteObject(g)
}

// PrepareForCode is the part of Compile that comes before any code generator: it sets the target, and runs the passes.
func PrepareForCode(m *ir.Module, options CompileOptions) error {
	if options.OptLevel < 0 || options.OptLevel > 3 {
		return fmt.Errorf("optimisation level %d is not from 0 to 3", options.OptLevel)
	}
	if options.Target != "" {
		if own, chosen := m.Target(), target.Parse(options.Target); own.IsStated() && !chosen.CanRun(own) {
			return fmt.Errorf("this module is for %s, and its code cannot run on %s", own, chosen)
		}
		m.SetTriple(options.Target)
	}
	pipeline, opt := "coro,always-inline", OptOptions{Jobs: options.Jobs, Verified: options.Verified}
	forDebugger := options.OptLevel == 0 && len(m.NamedNodes("llvm.dbg.cu")) > 0
	if options.OptLevel > 0 {
		pipeline = "default<O1>"
	} else if forDebugger && !m.Target().Arch.IsWasm() {
		keep := coro.KeepVariables()
		pipeline, opt.Passes = keep.Name+","+pipeline, []pass.Pass{keep}
	}
	if _, err := Opt(m, strings.TrimSuffix(pipeline+","+options.Passes, ","), opt); err != nil {
		return err
	}
	if forDebugger {
		m.EachFunction(m.Definitions(), options.Jobs, func(_, _ int, f *ir.Function) { transform.PinVariables(f) })
	}
	// A library need not have a copy of what its headers always inline.
	for _, f := range m.Functions() {
		if f.Linkage == ir.AvailableExternally && f.HasAttr(ir.AttrAlwaysInline) {
			f.Linkage, f.Visibility, f.DLLStorage = ir.Internal, 0, 0
		}
	}
	return nil
}
