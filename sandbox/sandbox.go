// Package sandbox runs a WebAssembly program inside a Go program, on any system, without cgo.
//
// The program is a WASI command or reactor, such as tenon.CompileWasm makes. It sees
// the arguments, streams and Go functions that [Options] gives it, a clock and random numbers. It
// sees no file, environment variable or network unless Options says so. A program that traps,
// overflows its stack, or passes its limit of memory or time gives a [*Trap] and leaves the host working.
//
// [Run] runs a command to its end. [Compile] and [Program.Start] make instances whose exports can be called.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// DefaultMaxMemory is the default of Options.MaxMemory.
const DefaultMaxMemory = 1 << 30

// Options are what one instance of a program sees, and its limits.
type Options struct {
	// Args are the program's arguments, from its own name on. The default is the name "program".
	Args []string
	// Env holds variables as "NAME=value".
	Env []string
	// Without them, input is empty and output is discarded.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// FS is the file system that the program can read, if any.
	FS fs.FS
	// Dir is a folder of the host that the program can read and write, as its root. It takes the place of FS.
	// The program can follow links and ".." out of it, so give it only to one that you trust.
	Dir string

	// Imports holds Go functions by the names that the program imports: "NAME" from the module
	// "env", or "MODULE.NAME". Their parameters and results are int32, uint32, int64, uint64,
	// float32 or float64. A first parameter may be a context.Context, the next the *Instance, and a
	// last result may be an error, which stops the program.
	Imports map[string]any

	// MaxMemory is the most bytes of memory. A program that asks for more is stopped with ErrMemory.
	MaxMemory uint64
	// Timeout limits each run or call, as a context's deadline does. Neither interrupts a Go
	// function that blocks, such as the Read of Stdin.
	Timeout time.Duration
}

// A Program is a module that has been compiled to machine code. Any number of instances may run at once.
type Program struct {
	module []byte
	config wazero.RuntimeConfig
	cache  wazero.CompilationCache
	// memory is the bytes of memory that an instance starts with.
	memory uint64
}

// Compile checks a module and compiles it. The caller must close the result.
func Compile(ctx context.Context, module []byte) (*Program, error) {
	p, err := prepare(module, true)
	if err != nil {
		return nil, err
	}
	p.cache = wazero.NewCompilationCache()
	p.config = p.config.WithCompilationCache(p.cache)
	runtime := wazero.NewRuntimeWithConfig(ctx, p.config)
	if _, err = runtime.CompileModule(ctx, p.module); err != nil {
		return nil, errors.Join(invalid(err), runtime.Close(ctx), p.Close())
	}
	return p, runtime.Close(ctx)
}

func invalid(err error) error { return fmt.Errorf("the WebAssembly module is not valid: %w", err) }

func prepare(data []byte, isStoppable bool) (*Program, error) {
	m, err := decodeModule(data)
	if err == nil {
		err = m.avoidFloatSelects()
	}
	if err == nil && isStoppable {
		err = m.meter()
	}
	if err != nil {
		return nil, invalid(err)
	}
	config := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesTailCall).WithDebugInfoEnabled(false)
	return &Program{module: m.encode(), config: config, memory: m.initialMemory()}, nil
}

// Close frees the machine code. Close the program's instances first.
func (p *Program) Close() error { return p.cache.Close(context.Background()) }

// Run runs a command and returns its exit status. A trap is an error.
func Run(ctx context.Context, module []byte, options Options) (status int, err error) {
	p, err := prepare(module, true)
	if err != nil {
		return 0, err
	}
	return p.Run(ctx, options)
}

// RunUnmetered is Run for a process that has nothing else to do. The code runs a little faster, but
// it cannot be stopped, and Go's garbage collector waits for its next call of the host.
func RunUnmetered(module []byte, options Options) (status int, err error) {
	if options.Timeout != 0 {
		return 0, errors.New("a program that is not metered can have no timeout")
	}
	p, err := prepare(module, false)
	if err != nil {
		return 0, err
	}
	return p.Run(context.Background(), options)
}

// Run runs a new instance of a command and returns its exit status.
func (p *Program) Run(ctx context.Context, options Options) (status int, err error) {
	instance, err := p.Start(ctx, options)
	if err == nil {
		defer func() { err = cmp.Or(err, instance.Close()) }()
		if instance.module.ExportedFunction("_start") == nil {
			return 0, errors.New("the module is not a command: it has no main, and exports no _start")
		}
		_, err = instance.Call(ctx, "_start")
	}
	if exit, ok := errors.AsType[Exit](err); ok {
		return int(exit), nil
	}
	return 0, err
}
