// Package driver takes an IR module to an input for the linker: it chooses the target, runs the
// passes, and has machine code made. The tenon command and package jit both go through it.
package driver

import (
	"context"
	"fmt"
	"runtime"

	"github.com/tenon/tenon"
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
}

// Compile transforms a module in place, and returns its code as an input that errors call name.
// The diagnostics are notes and warnings.
func Compile(ctx context.Context, name string, m *ir.Module, options Options) (tenon.LinkInput, diag.List, error) {
	if options.OptLevel < 0 || options.OptLevel > 3 {
		return tenon.LinkInput{}, nil, fmt.Errorf("optimisation level %d is not from 0 to 3", options.OptLevel)
	}
	triple, err := chooseTarget(m, options)
	if err != nil {
		return tenon.LinkInput{}, nil, fmt.Errorf("%s: %w", name, err)
	}
	m.SetTriple(triple.String())
	pipeline := "coro"
	if options.Passes != "" {
		pipeline += "," + options.Passes
	}
	if _, err := tenon.Opt(m, pipeline, tenon.OptOptions{}); err != nil {
		return tenon.LinkInput{}, nil, err
	}
	// Nothing inlines here, and a library need not have a copy of what its headers always inline.
	for _, f := range m.Definitions() {
		if f.Linkage == ir.AvailableExternally && f.HasAttr(ir.AttrAlwaysInline) {
			f.Linkage, f.Visibility, f.DLLStorage = ir.Internal, 0, 0
		}
	}
	object, err := compileWithLLVM(ctx, m, options)
	return tenon.LinkInput{Name: name, Data: object}, nil, err
}

func chooseTarget(m *ir.Module, options Options) (target.Triple, error) {
	own, host := m.Target(), target.OfGo(runtime.GOOS, runtime.GOARCH)
	stated := own.Arch != target.NoArch && own.ArchName() != "unknown"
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
