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
	// OptLevel 1, 2 or 3 runs default<O1> first. At 0 the IR is compiled as it is.
	OptLevel int
	// Lazy makes Load compile each function at its first call, as [native.Host.LoadOnDemand] describes,
	// so that a large module starts at once. The module must then not change until it is unloaded.
	Lazy bool
}

func (o Options) forDriver() driver.Options {
	return driver.Options{Passes: o.Passes, OptLevel: o.OptLevel, Here: true, Loaded: true}
}

// Compile verifies and transforms a module in place, and returns it as an object that errors call name.
func Compile(ctx context.Context, name string, m *ir.Module, options Options) (native.Input, error) {
	code, _, err := driver.Compile(ctx, name, m, options.forDriver())
	if code.Graph != nil {
		return native.Graph(name, code.Graph), err
	}
	return native.Bytes(name, code.Data), err
}

// Load compiles a module and loads it into a host, whose functions [native.Bind] can then call.
func Load(ctx context.Context, host *native.Host, name string, m *ir.Module, options Options) (*native.Module, error) {
	if options.Lazy {
		code, err := driver.CompileLazily(name, m, options.forDriver())
		if err != nil {
			return nil, err
		}
		return host.LoadOnDemand(ctx, name, code)
	}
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
