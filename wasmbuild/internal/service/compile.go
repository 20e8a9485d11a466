package service

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/native/driver"
)

type compileOptions struct {
	Target   string `json:"target"`
	OptLevel int    `json:"optLevel"`
	Passes   string `json:"passes"`
	CPU      string `json:"cpu"`
	Object   bool   `json:"object"`
	wasmOptions
}

type wasmOptions struct {
	Features  string   `json:"features"`
	Reactor   *bool    `json:"reactor"`
	Exports   []string `json:"exports"`
	Imports   []string `json:"imports"`
	StackSize uint32   `json:"stackSize"`
	Strip     bool     `json:"strip"`
}

type compileResult struct {
	Target   string    `json:"target"`
	Warnings diag.List `json:"warnings"`
}

// compile takes the IR first, and then the libraries.
func compile(j *job, o compileOptions) (result compileResult, err error) {
	m, warnings, err := tenon.Load(j.inputs[0].name, j.inputs[0].data, tenon.Options{})
	if err != nil {
		return result, err
	}
	result = compileResult{cmp.Or(o.Target, m.Triple, "wasm32-wasi"), list(warnings)}
	var output []byte
	if target.Parse(result.Target).Arch == target.Wasm32 {
		output, err = compileWasm(m, linkInputs(j.inputs[1:]), o)
	} else {
		output, err = compileNative(m, linkInputs(j.inputs[1:]), o, &result)
	}
	if err == nil {
		_, err = j.stream(outputStream).Write(output)
	}
	return result, err
}

func targets(_ *job, m *ir.Module, _ none) ([]string, error) {
	own := m.Target()
	return slices.DeleteFunc([]string{"wasm32-wasi", "x86_64-linux-gnu", "aarch64-linux-gnu"}, func(name string) bool {
		chosen := target.Parse(name)
		bothWasm := chosen.Arch == target.Wasm32 && own.Arch == target.Wasm32 // the system does not count there
		return own.IsStated() && !chosen.CanRun(own) && !bothWasm
	}), nil
}

func linkInputs(files []file) (inputs []tenon.LinkInput) {
	for _, f := range files {
		inputs = append(inputs, tenon.LinkInput{Name: f.name, Data: f.data})
	}
	return inputs
}

func compileWasm(m *ir.Module, libraries []tenon.LinkInput, o compileOptions) ([]byte, error) {
	kind := tenon.WasmProgram
	switch {
	case o.Object:
		kind = tenon.WasmObject
	case o.Reactor == nil:
	case *o.Reactor:
		kind = tenon.WasmReactor
	default:
		kind = tenon.WasmCommand
	}
	return tenon.CompileWasm([]*ir.Module{m}, tenon.WasmOptions{
		Kind: kind, OptLevel: o.OptLevel, Passes: o.Passes, CPU: o.CPU, Features: o.Features,
		Libraries: libraries, Exports: o.Exports, Imports: o.Imports, StackSize: o.StackSize, Strip: o.Strip,
	})
}

func compileNative(m *ir.Module, libraries []tenon.LinkInput, o compileOptions, result *compileResult) ([]byte, error) {
	if !reflect.ValueOf(o.wasmOptions).IsZero() {
		return nil, errors.New("bad options: features, reactor, exports, imports, stackSize and strip are for wasm32-wasi")
	}
	options := driver.Options{Target: result.Target, OptLevel: o.OptLevel, Passes: o.Passes, CPU: o.CPU, Object: o.Object}
	code, notes, err := driver.Compile(context.Background(), m.Source.Name, m, options)
	switch result.Warnings = append(result.Warnings, notes...); {
	case err != nil:
		return nil, err
	case o.Object:
		return elf.WriteObject(code.Graph)
	}
	return tenon.LinkExecutable(tenon.ExecutableRequest{Inputs: append([]tenon.LinkInput{code}, libraries...)})
}

// linkExecutable takes objects, archives and shared libraries, with libc.so.6 among them.
func linkExecutable(j *job, request tenon.ExecutableRequest) (none, error) {
	request.Inputs = linkInputs(j.inputs)
	executable, err := tenon.LinkExecutable(request)
	if err == nil {
		_, err = j.stream(outputStream).Write(executable)
	}
	return none{}, err
}
