package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/native/driver"
	"github.com/tenon/tenon/native/process"
)

var compileCommand = &command{
	name:     "compile",
	synopsis: "[-O0|-O1] [--target TRIPLE] [--cpu NAME] [-c] [-l NAME]... [-L DIR]... [--sysroot DIR] [--llvm] -o OUT INPUT...",
	summary: "Make a Linux executable, a WebAssembly module or an object, from IR, objects and libraries\n" +
		"The executable loads the system's C library. No start-up file or development package is needed.",
	setup: setupCompile,
}

// buildFlags are what compile and run share.
type buildFlags struct {
	driver.Options
	request tenon.ExecutableRequest
	wasm    tenon.WasmOptions
}

// A buildInput is an input file. One that is IR has its module.
type buildInput struct {
	tenon.LinkInput
	module *ir.Module
}

func (b *buildFlags) declare(flags *flag.FlagSet) {
	b.Verified = true
	declareJobs(flags, &b.Jobs)
	flags.Func("l", "link against the library `NAME`, a soname or a path; libc, libm and libstdc++ need no flag", appendTo(&b.request.Libraries))
	flags.Func("L", "search `DIR` for libraries, before the system's folders", appendTo(&b.request.Folders))
	flags.StringVar(&b.request.Main, "entry", "main", "call `SYM` as the main function")
	flags.BoolVar(&b.request.ExportAll, "export-dynamic", false, "let libraries that the program opens see its symbols")
	flags.StringVar(&b.Passes, "passes", "", "run the passes in `LIST` on IR inputs")
	flags.IntVar(&b.OptLevel, "O", 0, "compile IR inputs at `LEVEL`, from 0 to 3")
	flags.BoolVar(&b.LLVM, "llvm", false, "have an installed LLVM make the code for IR inputs")
	flags.StringVar(&b.Target, "target", "", "compile for `TRIPLE`, such as wasm32-wasi (default the module's, or this machine's)")
	b.declareWasm(flags)
}

func setupCompile(flags *flag.FlagSet) func(*invocation) error {
	b := &buildFlags{}
	b.declare(flags)
	b.declareWasmOutput(flags)
	flags.StringVar(&b.CPU, "cpu", "", "use the instructions of the CPU `NAME` (default the target's baseline)")
	flags.BoolVar(&b.Object, "c", false, "write an object for one IR input, and link nothing")
	flags.StringVar(&b.request.Sysroot, "sysroot", "", "look for the system's libraries under `DIR`")
	flags.Func("rpath", "have the program search `DIR` for its libraries when it starts", appendTo(&b.request.RunPaths))
	output := flags.String("o", "", "write the result to `OUT`")

	return func(in *invocation) error {
		paths := append(in.operands, in.rest...)
		switch {
		case *output == "":
			return usageError("expected -o OUT")
		case b.Object && len(paths) > 1:
			return usageError("-c takes one input; tenon opt joins modules")
		}
		go watchSignals()
		sources, err := b.readSources(in, paths)
		if err == nil {
			err = in.refuseInputAs(*output)
		}
		if err != nil {
			return err
		}
		build, mode := b.object, fs.FileMode(0o666)
		if b.Target == "" && strings.EqualFold(filepath.Ext(*output), ".wasm") {
			b.Target = "wasm32-wasi"
		}
		if b.isWasm(sources) {
			build = b.webAssembly
		} else if !b.Object {
			b.request.Folders = append(b.request.Folders, process.Folders("LIBRARY_PATH")...)
			build, mode = b.executable, 0o777
		}
		result, err := build(in, sources)
		if err != nil {
			return err
		}
		return in.writeBytes(*output, mode, result)
	}
}

// readSources reads the inputs, and loads those that are IR.
func (b *buildFlags) readSources(in *invocation, paths []string) ([]buildInput, error) {
	if len(paths) == 0 {
		return nil, usageError("expected at least one input")
	}
	if b.Passes != "" {
		if _, err := tenon.Passes().Parse(b.Passes); err != nil {
			return nil, usageError(err.Error())
		}
	}
	sources := make([]buildInput, len(paths))
	for i, path := range paths {
		s := &sources[i]
		var err error
		if s.Name, s.Data, err = in.readInput(path); err == nil && isIR(path, s.Data) {
			s.module, err = in.loadBytes(s.Name, s.Data, tenon.Options{Jobs: b.Jobs})
		}
		if err != nil {
			return nil, err
		}
	}
	if b.Object && sources[0].module == nil {
		return nil, fmt.Errorf("%s is not IR, which is bitcode or a .ll file, so -c has nothing to compile", sources[0].Name)
	}
	return sources, nil
}

// nativeInputs returns the inputs of a link, with those that are IR compiled.
func (b *buildFlags) nativeInputs(in *invocation, sources []buildInput) (inputs []tenon.LinkInput, err error) {
	if err := b.refuseWasmFlags(); err != nil {
		return nil, err
	}
	for _, s := range sources {
		if s.module != nil {
			var notes diag.List
			s.LinkInput, notes, err = driver.Compile(context.Background(), s.Name, s.module, b.Options)
			if in.report(notes); err != nil {
				return nil, err
			}
		}
		inputs = append(inputs, s.LinkInput)
	}
	return inputs, nil
}

// isIR goes by the name for text, so that a stray text file is not reported as bad IR.
func isIR(path string, data []byte) bool {
	binary := bytes.HasPrefix(data, []byte("\x7fELF")) || bytes.HasPrefix(data, []byte("!<")) || wasmbin.Is(data)
	return tenon.FormatOf(data) == tenon.Bitcode || !binary && (strings.EqualFold(filepath.Ext(path), ".ll") || path == "-")
}

func (b *buildFlags) object(in *invocation, sources []buildInput) ([]byte, error) {
	inputs, err := b.nativeInputs(in, sources)
	switch {
	case err != nil:
		return nil, err
	case inputs[0].Graph != nil:
		return elf.WriteObject(inputs[0].Graph)
	}
	return inputs[0].Data, nil
}

func (b *buildFlags) executable(in *invocation, sources []buildInput) (_ []byte, err error) {
	if b.Target != "" {
		if b.request.Arch, err = driver.Arch(b.Target); err != nil {
			return nil, err
		}
	}
	if b.request.Inputs, err = b.nativeInputs(in, sources); err != nil {
		return nil, err
	}
	prepareHeapToLink(b.request.Inputs...)
	b.request.Files = new(systemFiles)
	return tenon.LinkExecutable(b.request)
}
