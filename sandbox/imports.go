package sandbox

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tenon/tenon/internal/wasmbin"
)

var goTypes = map[api.ValueType]reflect.Type{
	api.ValueTypeI32: reflect.TypeFor[int32](), api.ValueTypeI64: reflect.TypeFor[int64](),
	api.ValueTypeF32: reflect.TypeFor[float32](), api.ValueTypeF64: reflect.TypeFor[float64](),
}

var valueTypes = map[reflect.Kind]api.ValueType{
	reflect.Int32: api.ValueTypeI32, reflect.Uint32: api.ValueTypeI32, reflect.Int64: api.ValueTypeI64, reflect.Uint64: api.ValueTypeI64,
	reflect.Float32: api.ValueTypeF32, reflect.Float64: api.ValueTypeF64,
}

func decode(bits uint64, t reflect.Type) reflect.Value {
	switch v := reflect.New(t).Elem(); {
	case v.CanInt():
		v.SetInt(int64(bits))
		return v
	case v.CanUint():
		v.SetUint(bits)
		return v
	case t.Kind() == reflect.Float32:
		return reflect.ValueOf(api.DecodeF32(bits)).Convert(t)
	default:
		v.SetFloat(api.DecodeF64(bits))
		return v
	}
}

// encode reports false if the value does not fit the type. An integer fits if it does as signed or as unsigned.
func encode(v reflect.Value, t api.ValueType) (uint64, bool) {
	isInteger := v.CanInt() || v.CanUint()
	switch {
	case t == api.ValueTypeF32 && (isInteger || v.CanFloat()):
		return api.EncodeF32(float32(v.Convert(goTypes[t]).Float())), true
	case t == api.ValueTypeF64 && (isInteger || v.CanFloat()):
		return api.EncodeF64(v.Convert(goTypes[t]).Float()), true
	case t == api.ValueTypeI64 && isInteger:
		return uint64(v.Convert(goTypes[t]).Int()), true
	case t == api.ValueTypeI32 && v.CanInt():
		return uint64(uint32(v.Int())), v.Int() >= math.MinInt32 && v.Int() <= math.MaxUint32
	case t == api.ValueTypeI32 && v.CanUint():
		return v.Uint(), v.Uint() <= math.MaxUint32
	}
	return 0, false
}

func signatureOf(f api.FunctionDefinition) wasmbin.Signature {
	return wasmbin.Signature{Params: string(f.ParamTypes()), Results: string(f.ResultTypes())}
}

// encodeArguments returns the stack of a call, with room for its result.
func encodeArguments(f api.FunctionDefinition, args []any) ([]uint64, error) {
	params, results := f.ParamTypes(), f.ResultTypes()
	if len(results) > 1 || len(results) == 1 && goTypes[results[0]] == nil {
		return nil, fmt.Errorf("it is %s, and only a single number can be returned", signatureOf(f))
	}
	if len(args) != len(params) {
		return nil, fmt.Errorf("it is %s, and the call has %d arguments", signatureOf(f), len(args))
	}
	stack := make([]uint64, max(len(args), 1))
	for i, arg := range args {
		var ok bool
		if stack[i], ok = encode(reflect.ValueOf(arg), params[i]); !ok {
			return nil, fmt.Errorf("it is %s, and argument %d is %T %v", signatureOf(f), i+1, arg, arg)
		}
	}
	return stack, nil
}

// addImports gives the program the Go functions that it imports.
func (in *Instance) addImports(ctx context.Context, program wazero.CompiledModule, functions map[string]any) error {
	builders := map[string]wazero.HostModuleBuilder{}
	var errs []error
	for _, wanted := range program.ImportedFunctions() {
		module, name, _ := wanted.Import()
		if module == wasi_snapshot_preview1.ModuleName {
			continue
		}
		f, ok := functions[module+"."+name]
		if !ok && module == "env" {
			f = functions[name]
		}
		call, err := in.bind(reflect.ValueOf(f), signatureOf(wanted))
		if err != nil {
			errs = append(errs, fmt.Errorf("the program imports %s.%s as %s, and %w", module, name, signatureOf(wanted), err))
			continue
		}
		if builders[module] == nil {
			builders[module] = in.runtime.NewHostModuleBuilder(module)
		}
		builders[module].NewFunctionBuilder().WithGoFunction(call, wanted.ParamTypes(), wanted.ResultTypes()).Export(name)
	}
	for _, builder := range builders {
		_, err := builder.Instantiate(ctx)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// bind checks a Go function against a signature, and returns what calls it with values from the stack.
func (in *Instance) bind(f reflect.Value, wanted wasmbin.Signature) (api.GoFunc, error) {
	if f.Kind() != reflect.Func || f.IsNil() {
		return nil, errors.New("the imports have no such function")
	}
	t, first := f.Type(), 0
	takes := func(special reflect.Type) bool {
		if first == t.NumIn() || t.In(first) != special {
			return false
		}
		first++
		return true
	}
	takesContext, takesInstance := takes(reflect.TypeFor[context.Context]()), takes(reflect.TypeFor[*Instance]())
	results := t.NumOut()
	if results > 0 && t.Out(results-1) == reflect.TypeFor[error]() {
		results--
	}
	spell := func(at func(int) reflect.Type, from, to int) string {
		var types []byte
		for i := from; i < to; i++ {
			types = append(types, valueTypes[at(i).Kind()])
		}
		return string(types)
	}
	if (wasmbin.Signature{Params: spell(t.In, first, t.NumIn()), Results: spell(t.Out, 0, results)}) != wanted {
		return nil, fmt.Errorf("the Go function is %s", t)
	}
	return func(ctx context.Context, stack []uint64) {
		args := make([]reflect.Value, 0, t.NumIn())
		if takesContext {
			args = append(args, reflect.ValueOf(ctx))
		}
		if takesInstance {
			args = append(args, reflect.ValueOf(in))
		}
		for i := first; i < t.NumIn(); i++ {
			args = append(args, decode(stack[i-first], t.In(i)))
		}
		out := f.Call(args)
		// wazero returns what a host function panics with from the program's call.
		if len(out) > results && !out[results].IsNil() {
			panic(&Trap{Cause: out[results].Interface().(error)})
		}
		if in.ended != nil { // in a call back into the program, whose error the function ignored
			panic(&Trap{Cause: in.ended})
		}
		for i := range results {
			stack[i], _ = encode(out[i], wanted.Results[i])
		}
	}, nil
}
