// Package driver takes an IR module to an input for the linker: it chooses the target, runs the
// passes, and has machine code made. The tenon command and package jit both go through it.
package driver

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sys/cpu"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/codegen"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/linker/aarch64"
	"github.com/tenon/tenon/linker/arm"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

// Options say how a module becomes machine code.
type Options struct {
	// Passes is a pipeline to run once the coroutines are lowered, such as "loop-extract".
	Passes string
	// OptLevel is from 0 to 3.
	OptLevel int
	// Target is a triple. "" means the module's, or else this machine's.
	Target string
	// CPU is a name such as "haswell". "" is the target's baseline.
	CPU string
	// Here compiles for this machine and its CPU, and refuses a module for any other.
	Here bool
	// Object says that the code is not going to be linked here, so it may be for any system.
	Object bool
	// LLVM has an installed LLVM make the code.
	LLVM bool
	// Jobs, Loaded and Verified are as in tenon.CompileOptions.
	Jobs             int
	Loaded, Verified bool
}

// Compile transforms a module in place, and returns its code as an input that errors call name.
// The diagnostics are notes and warnings.
func Compile(ctx context.Context, name string, m *ir.Module, options Options) (tenon.LinkInput, diag.List, error) {
	input := tenon.LinkInput{Name: name}
	compile, err := options.forModule(m)
	if err != nil {
		return input, nil, fmt.Errorf("%s: %w", name, err)
	}
	var notes diag.List
	if options.LLVM {
		err = tenon.PrepareForCode(m, compile)
	} else if input.Graph, err = tenon.Compile(m, compile); err == nil {
		return input, nil, nil
	} else if refusal, ok := errors.AsType[*codegen.Unsupported](err); ok && hasLLVM(ctx) {
		note := *refusal.Diagnostic
		note.Severity, note.Message = diag.Remark, note.Message+", so the installed LLVM compiles this module"
		notes, err = diag.List{&note}, nil
	}
	if err == nil {
		input.Data, err = compileWithLLVM(ctx, m, options)
	}
	return input, notes, err
}

// CompileLazily is Compile for code that is made one function at a time. It has no fall-back to LLVM.
func CompileLazily(name string, m *ir.Module, options Options) (*codegen.Lazy, error) {
	compile, err := options.forModule(m)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err := tenon.PrepareForCode(m, compile); err != nil {
		return nil, err
	}
	return codegen.CompileLazily(m, codegen.Options{Jobs: compile.Jobs, Features: compile.Features, Loaded: compile.Loaded})
}

// forModule chooses the target and the CPU.
func (options Options) forModule(m *ir.Module) (tenon.CompileOptions, error) {
	triple, err := chooseTarget(m, options)
	compile := tenon.CompileOptions{
		Jobs: options.Jobs, OptLevel: options.OptLevel, Passes: options.Passes, Target: triple.String(),
		Loaded: options.Loaded, Verified: options.Verified,
	}
	switch {
	case err != nil || options.LLVM || !codegen.Supports(triple):
	case options.CPU == "native" || options.CPU == "" && options.Here:
		compile.Features = hostFeatures()
	case options.CPU != "":
		compile.Features, err = triple.CPU(options.CPU)
	}
	return compile, err
}

// hostFeatures returns those of this machine's CPU that the code generator has a use for.
func hostFeatures() (features target.Features) {
	x := &cpu.X86
	for feature, present := range map[target.Feature]bool{
		target.SSSE3: x.HasSSSE3, target.SSE41: x.HasSSE41, target.SSE42: x.HasSSE42, target.POPCNT: x.HasPOPCNT,
		target.BMI: x.HasBMI1, target.BMI2: x.HasBMI2, target.LZCNT: x.HasBMI2, // every CPU that has the one has the other
	} {
		if present {
			features = features.With(feature)
		}
	}
	return features
}

func chooseTarget(m *ir.Module, options Options) (target.Triple, error) {
	own, host := m.Target(), target.OfGo(runtime.GOOS, runtime.GOARCH)
	stated := own.IsStated()
	chosen := host
	switch {
	case options.Target != "":
		chosen = target.Parse(options.Target)
	case stated && !options.Here:
		chosen = own
	}
	if stated && !chosen.CanRun(own) {
		return chosen, fmt.Errorf("this module is for %s, and its code cannot run on %s", own, chosen)
	}
	if !options.Object && (chosen.Format != target.ELF || chosen.OS != target.Linux && chosen.OS != target.NoOS) {
		return chosen, fmt.Errorf("the target is %s, and programs can be linked only for Linux; write an object with -c, or choose another with --target", chosen)
	}
	if stated && own.OS == chosen.OS && options.Target == "" {
		return own, nil // it may say more, such as which ARM
	}
	return chosen, nil
}

// Arch returns the linker's architecture for a triple.
func Arch(triple string) (*graph.Arch, error) {
	if t := target.Parse(triple); t.Format == target.ELF && !t.BigEndian && !t.IsILP32() {
		switch t.Arch {
		case target.X86_64:
			return x86.Arch, nil
		case target.AArch64:
			return aarch64.Arch, nil
		case target.ARM:
			return arm.Arch, nil
		default:
		}
	}
	return nil, fmt.Errorf("cannot link for %s; executables are for Linux on x86-64, AArch64 and ARM", triple)
}
