package jit

import (
	"context"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/native"
	"github.com/tenon/tenon/native/driver"
)

// Options say how a module becomes machine code.
type Options struct {
	// Passes is a pipeline to run once the coroutines are lowered, such as "loop-extract".
	Passes string
	// OptLevel, from 0 to 3, is how hard the code generator tries.
	OptLevel int
}

// Compile verifies and transforms a module in place, and returns it as an object that errors call name.
func Compile(ctx context.Context, name string, m *ir.Module, options Options) (native.Input, error) {
	code, _, err := driver.Compile(ctx, name, m, driver.Options{Passes: options.Passes, OptLevel: options.OptLevel, Here: true, Loaded: true})
	if code.Graph != nil {
		return native.Graph(name, code.Graph), err
	}
	return native.Bytes(name, code.Data), err
}

// Load compiles a module and loads it into a host, whose functions [native.Bind] can then call.
func Load(ctx context.Context, host *native.Host, name string, m *ir.Module, options Options) (*native.Module, error) {
	object, err := Compile(ctx, name, m, options)
	if err != nil {
		return nil, err
	}
	return host.Load(ctx, object)
}

// Run compiles a module and gives it the process, with any inputs that the program has, as [native.Run] does.
func Run(ctx context.Context, name string, m *ir.Module, options Options, program native.Program) error {
	object, err := Compile(ctx, name, m, options)
	if err != nil {
		return err
	}
	program.Inputs = append([]native.Input{object}, program.Inputs...)
	return native.Run(ctx, program)
}
