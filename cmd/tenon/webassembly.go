package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// declareWasm declares the flags for WebAssembly that compile and run share.
func (b *buildFlags) declareWasm(flags *flag.FlagSet) {
	flags.StringVar(&b.wasm.Features, "features", "", "WebAssembly: also use the features in `LIST`, such as +simd128,+tail-call")
	flags.Func("stack-size", "WebAssembly: give the stack in memory `SIZE` bytes, such as 8M (default 1M)", func(text string) error {
		size, err := parseSize(text)
		b.wasm.StackSize = uint32(min(size, math.MaxUint32))
		return err
	})
}

func (b *buildFlags) declareWasmOutput(flags *flag.FlagSet) {
	flags.BoolFunc("reactor", "WebAssembly: make a module with no main, for its host to call", func(string) error {
		b.wasm.Kind = tenon.WasmReactor
		return nil
	})
	flags.Func("export", "WebAssembly: export the function or variable `SYM`", appendTo(&b.wasm.Exports))
	flags.Func("import", "WebAssembly: have the host give the function `SYM`, as env.SYM", appendTo(&b.wasm.Imports))
	flags.BoolVar(&b.wasm.Strip, "strip", false, "WebAssembly: leave out the names of functions")
}

func (b *buildFlags) refuseWasmFlags() error {
	if o := b.wasm; o.Features != "" || o.StackSize != 0 || o.Kind != tenon.WasmProgram || o.Exports != nil || o.Imports != nil || o.Strip {
		return usageError("--features, --stack-size, --reactor, --export, --import and --strip are for --target wasm32-wasi")
	}
	return nil
}

// parseSize reads a number of bytes, which may end in K, M or G.
func parseSize(text string) (uint64, error) {
	shift := 0
	for i, unit := range []string{"K", "M", "G"} {
		if number, ok := strings.CutSuffix(strings.ToUpper(text), unit); ok && shift == 0 {
			text, shift = number, 10*(i+1)
		}
	}
	n, err := strconv.ParseUint(text, 10, 33)
	if err != nil || n == 0 {
		return 0, errors.New("expected a size such as 65536, 64K or 8M")
	}
	return n << shift, nil
}

// isWasm reports whether the target is WebAssembly: by --target, or else by any input.
func (b *buildFlags) isWasm(sources []buildInput) bool {
	if b.Target != "" {
		return target.Parse(b.Target).Arch.IsWasm()
	}
	return slices.ContainsFunc(sources, func(s buildInput) bool {
		return wasmbin.Is(s.Data) || s.module != nil && s.module.Target().Arch.IsWasm()
	})
}

func hasNoTarget(sources []buildInput) bool {
	return !slices.ContainsFunc(sources, func(s buildInput) bool { return s.module == nil || s.module.Target().Arch != target.NoArch })
}

func (b *buildFlags) webAssembly(in *invocation, sources []buildInput) ([]byte, error) {
	options := b.wasm
	options.OptLevel, options.Passes, options.CPU = b.OptLevel, b.Passes, b.CPU
	switch {
	case target.Parse(b.Target).Arch == target.Wasm64:
		return nil, usageError("Tenon makes wasm32, not wasm64")
	case b.LLVM || b.request.Main != "main" || b.request.ExportAll || b.request.RunPaths != nil:
		return nil, usageError("--llvm, --entry, --export-dynamic and --rpath are not for WebAssembly")
	case b.Object:
		options.Kind = tenon.WasmObject
	case options.Kind == tenon.WasmProgram:
		options.Kind = tenon.WasmCommand
	}
	var modules []*ir.Module
	for _, s := range sources {
		if s.module != nil {
			modules = append(modules, s.module)
		} else {
			options.Libraries = append(options.Libraries, s.LinkInput)
		}
	}
	paths, err := b.wasmLibraries()
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		name, data, err := in.readInput(path)
		if err != nil {
			return nil, err
		}
		options.Libraries = append(options.Libraries, tenon.LinkInput{Name: name, Data: data})
	}
	return tenon.CompileWasm(modules, options)
}

// wasmLibraries finds the archives of -l. libc comes with them, as wasi-libc's libm is empty.
// With no flag about libraries nothing is searched, so that the output is the same on every machine.
func (b *buildFlags) wasmLibraries() (paths []string, err error) {
	r := b.request
	if r.Libraries == nil && r.Folders == nil && r.Sysroot == "" {
		return nil, nil
	}
	folders := slices.Clone(r.Folders)
	for _, lib := range []string{"usr/lib/wasm32-wasip1", "usr/lib/wasm32-wasi", "lib/wasm32-wasip1", "lib/wasm32-wasi"} {
		folders = append(folders, filepath.Join(r.Sysroot+"/", lib))
	}
	for _, name := range append(slices.Clone(r.Libraries), "c") {
		at := slices.IndexFunc(folders, func(folder string) bool {
			_, err := os.Stat(filepath.Join(folder, "lib"+name+".a"))
			return err == nil
		})
		if at < 0 && name != "c" && name != "m" { // the built-in library stands in for those
			return nil, fmt.Errorf("cannot find lib%s.a for WebAssembly in %s", name, strings.Join(folders, ", "))
		} else if at < 0 {
			continue
		}
		if path := filepath.Join(folders[at], "lib"+name+".a"); !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

// sandboxFlags are what a WebAssembly program may see and use.
type sandboxFlags struct {
	dir       string
	env       []string
	timeout   time.Duration
	maxMemory uint64
}

func declareSandbox(flags *flag.FlagSet) *sandboxFlags {
	s := new(sandboxFlags)
	flags.StringVar(&s.dir, "dir", "", "WebAssembly: let a program that you trust read and write files, with `DIR` as its root")
	flags.Func("env", "WebAssembly: give the program the variable `NAME=VALUE`", appendTo(&s.env))
	flags.DurationVar(&s.timeout, "timeout", 0, "WebAssembly: stop the program after `TIME`, such as 10s")
	flags.Func("max-memory", "WebAssembly: stop the program if it needs more than `SIZE` bytes (default 1G)", func(text string) (err error) {
		s.maxMemory, err = parseSize(text)
		return err
	})
	return s
}

func (s *sandboxFlags) isSet() bool {
	return s.dir != "" || s.env != nil || s.timeout != 0 || s.maxMemory != 0
}

func (b *buildFlags) runWasm(in *invocation, sources []buildInput, limits *sandboxFlags, linkOnly bool) (err error) {
	program := sources[0].Data
	if _, err = link.Read("", program); len(sources) > 1 || !errors.Is(err, link.ErrLinked) {
		if program, err = b.webAssembly(in, sources); err != nil {
			return err
		}
	}
	if err = in.checkInputs(); err != nil || linkOnly {
		return err
	}
	return limits.run(in, program)
}
