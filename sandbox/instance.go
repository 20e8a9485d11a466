package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// An Instance is a running program, with its own memory. It is for one goroutine at a time.
type Instance struct {
	runtime wazero.Runtime
	module  api.Module
	timeout time.Duration
	// idle keeps the exports that have been called, as wazero gives each a new stack. One that is running is
	// not there, so an import that calls it again gets another.
	idle map[string]api.Function
	// done is that of the context of the call in progress.
	done <-chan struct{}
	// ended is the trap or the exit after which nothing can be called.
	ended error
}

// Start makes an instance. For a reactor it runs the constructors. The caller must close the result.
func (p *Program) Start(ctx context.Context, options Options) (_ *Instance, err error) {
	limit := cmp.Or(options.MaxMemory, DefaultMaxMemory)
	if p.memory > limit {
		return nil, &Trap{Cause: ErrMemory, Detail: fmt.Sprintf("the program starts with %d bytes, and may have %d", p.memory, limit)}
	}
	in := &Instance{runtime: wazero.NewRuntimeWithConfig(ctx, p.config), timeout: options.Timeout, idle: map[string]api.Function{}}
	defer func() {
		if err != nil {
			err = errors.Join(err, in.Close())
		}
	}()
	compiled, err := in.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)), p.module)
	if err != nil {
		return nil, invalid(err)
	}
	if _, err = wasi_snapshot_preview1.Instantiate(ctx, in.runtime); err != nil {
		return nil, err
	}
	if err = in.addImports(ctx, compiled, options.Imports); err != nil {
		return nil, err
	}
	allocate := experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return &memory{limit: limit} })
	if in.module, err = in.runtime.InstantiateModule(experimental.WithMemoryAllocator(ctx, allocate), compiled, in.system(options)); err != nil {
		return nil, err
	}
	for _, name := range [...]string{startExport, "_initialize"} {
		if in.module.ExportedFunction(name) != nil {
			if _, err = in.Call(ctx, name); err != nil {
				return nil, err
			}
		}
	}
	return in, nil
}

func (in *Instance) system(o Options) wazero.ModuleConfig {
	if o.Args == nil {
		o.Args = []string{"program"}
	}
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions().WithArgs(o.Args...).
		WithStdin(o.Stdin).WithStdout(o.Stdout).WithStderr(o.Stderr).
		WithSysWalltime().WithSysNanotime().WithNanosleep(in.sleep).WithRandSource(rand.Reader)
	for _, variable := range o.Env {
		name, value, _ := strings.Cut(variable, "=")
		config = config.WithEnv(name, value)
	}
	if o.Dir != "" {
		return config.WithFSConfig(wazero.NewFSConfig().WithDirMount(o.Dir, "/"))
	}
	return config.WithFS(o.FS)
}

func (in *Instance) sleep(nanoseconds int64) {
	select {
	case <-time.After(time.Duration(nanoseconds)):
	case <-in.done:
		panic(errStopped) // wazero returns it from the call
	}
}

// Close frees the instance's memory.
func (in *Instance) Close() error { return in.runtime.Close(context.Background()) }

// Call calls an exported function. The arguments are Go integers or floats that fit its parameters,
// and the result is an int32, int64, float32 or float64, or nil if there is none.
// After a [*Trap] or an [Exit] the instance cannot be called again.
func (in *Instance) Call(ctx context.Context, name string, args ...any) (any, error) {
	if in.ended != nil {
		return nil, fmt.Errorf("cannot call %s, as the program has ended: %w", name, in.ended)
	}
	f := in.idle[name]
	if f != nil {
		in.idle[name] = nil
	} else if f = in.module.ExportedFunction(name); f == nil {
		return nil, fmt.Errorf("the program exports no function %s", name)
	}
	defer func() { in.idle[name] = f }()
	stack, err := encodeArguments(f.Definition(), args)
	if err != nil {
		return nil, fmt.Errorf("cannot call %s: %w", name, err)
	}
	if in.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, in.timeout)
		defer cancel()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	unwatch := in.watch(ctx)
	err = f.CallWithStack(ctx, stack)
	if unwatch(); err != nil {
		in.ended = in.explain(ctx, err)
		return nil, in.ended
	}
	if results := f.Definition().ResultTypes(); len(results) == 1 {
		return decode(stack[0], goTypes[results[0]]).Interface(), nil
	}
	return nil, nil
}

// watch makes the code stop when the context is done, until the function that it returns is called.
func (in *Instance) watch(ctx context.Context) func() {
	if ctx.Done() == nil {
		return func() {}
	}
	flag, ok := in.module.ExportedGlobal(stopExport).(api.MutableGlobal)
	if !ok {
		return func() {}
	}
	outer, raised := in.done, make(chan struct{})
	in.done = ctx.Done()
	stop := context.AfterFunc(ctx, func() {
		flag.Set(flag.Get() + 1) // a count, since an import may call back with a context of its own
		close(raised)
	})
	return func() {
		if in.done = outer; !stop() {
			<-raised
			flag.Set(flag.Get() - 1)
		}
	}
}

// Memory returns size bytes of the program's memory, to read or write. They are good until the program next runs.
func (in *Instance) Memory(address, size uint32) ([]byte, error) {
	if m := in.module.ExportedMemory("memory"); m != nil {
		if data, ok := m.Read(address, size); ok {
			return data, nil
		}
	}
	return nil, fmt.Errorf("the %d bytes at %#x are outside the program's memory", size, address)
}

// CString returns the text at an address of the program's memory, up to a zero byte.
func (in *Instance) CString(address uint32) (string, error) {
	if m := in.module.ExportedMemory("memory"); m != nil {
		rest, _ := m.Read(address, m.Size()-address)
		if text, _, ok := bytes.Cut(rest, []byte{0}); ok {
			return string(text), nil
		}
	}
	return "", fmt.Errorf("the string at %#x does not end inside the program's memory", address)
}
