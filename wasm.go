package tenon

import (
	"errors"

	"github.com/tenon/tenon/codegen/wasm"
	"github.com/tenon/tenon/codegen/wasm/libc"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	link "github.com/tenon/tenon/linker/wasm"
)

// A WasmKind is what CompileWasm makes.
type WasmKind uint8

// The kinds.
const (
	// WasmProgram is a WasmCommand if the modules or objects define main, and otherwise a WasmReactor.
	WasmProgram WasmKind = iota
	// WasmCommand runs main, and ends.
	WasmCommand
	// WasmReactor is a library for its host to call. Without Exports, it exports every function that is not internal.
	WasmReactor
	// WasmObject is the object of one module, for a later link by Tenon or wasm-ld.
	WasmObject
)

// WasmOptions say what CompileWasm should make.
type WasmOptions struct {
	Kind WasmKind
	// OptLevel is from 0 to 3. Any but 0 runs default<O1>.
	OptLevel int
	// Passes is a pipeline to run after that, once the coroutines are lowered.
	Passes string
	// CPU is a name such as "bleeding-edge", and Features a list such as "+simd128,+tail-call".
	// They add to the features that the functions ask for.
	CPU, Features string

	// Libraries are WebAssembly objects and archives. A small built-in C library defines what they do not.
	Libraries []LinkInput
	// Exports names functions and variables for the host.
	Exports []string
	// Imports names the functions that the host gives, in the module "env".
	Imports []string
	// StackSize is the bytes of the stack in memory. The default is 1 MiB.
	StackSize uint32
	// Strip leaves out the names of functions, which stack traces show.
	Strip bool
	// Jobs is the most cores to use; 0 means all.
	Jobs int
}

// CompileWasm compiles modules to WebAssembly, and links them into a program for WASI. Each must be
// valid, and for wasm32 or for no target. They are changed, and of no further use.
func CompileWasm(modules []*ir.Module, options WasmOptions) (_ []byte, err error) {
	defer contain(&err, "compiling to WebAssembly")
	if options.Kind == WasmObject && len(modules) != 1 {
		return nil, errors.New("an object is made from one module of IR")
	}
	var inputs []link.Input
	for _, m := range modules {
		object, err := wasmObject(m, options)
		if err != nil {
			return nil, err
		}
		if options.Kind == WasmObject {
			return wasm.Write(m, object)
		}
		inputs = append(inputs, link.Input{Object: object})
	}
	for _, library := range options.Libraries {
		inputs = append(inputs, link.Input{Name: library.Name, Data: library.Data})
	}
	isReactor := options.Kind == WasmReactor ||
		options.Kind == WasmProgram && !link.Defines(inputs, "main", wasm.MainWithArguments, wasm.MainWithoutArguments, "_start")
	program, err := link.Link(inputs, link.Options{
		Reactor: isReactor, Exports: options.Exports, ExportAll: isReactor && len(options.Exports) == 0, Imports: options.Imports,
		Fallback: libc.Member, StackSize: options.StackSize, Strip: options.Strip,
	})
	if err != nil {
		return nil, placeLinkErrors(err, modules)
	}
	return program, nil
}

func wasmObject(m *ir.Module, options WasmOptions) (*link.Object, error) {
	triple := target.Parse(wasm.Triple)
	features, err := triple.CPU(options.CPU)
	if err != nil {
		return nil, err
	}
	isPortable, err := wasm.Adopt(m)
	if err != nil {
		return nil, err
	}
	if err := PrepareForCode(m, CompileOptions{Jobs: options.Jobs, OptLevel: options.OptLevel, Passes: options.Passes, Verified: true}); err != nil {
		return nil, err
	}
	return wasm.Compile(m, wasm.Options{Features: triple.Apply(features, options.Features), Portable: isPortable, Jobs: options.Jobs})
}
