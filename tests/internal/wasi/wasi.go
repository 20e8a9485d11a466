// Package wasi runs a wasip1 command under wazero or wasmtime.
package wasi

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"
)

// A Process is one run of a command.
type Process struct {
	Args []string // the first is the program's name
	// Root is the folder that the command sees as Mount, or else as "/". Dir is its working folder as it sees it, or "".
	Root, Mount, Dir      string
	Stdin, Stdout, Stderr *os.File
}

// A Program is a compiled command. It returns the exit status; an error is a trap or the host's failure.
type Program func(Process) (status int, err error)

// Options configure a host.
type Options struct {
	// Cache, unless it is "", is a folder to keep machine code in.
	Cache string
	// Once says that the command runs only once. Then wazero reserves all 4 GiB, and does not copy
	// the memory as it grows. A second run would have to clear that much.
	Once bool
}

// Wazero compiles a command.
func Wazero(module []byte, options Options) (Program, error) {
	ctx := context.Background()
	config := wazero.NewRuntimeConfig().WithMemoryCapacityFromMax(options.Once)
	if options.Cache != "" {
		kept, err := wazero.NewCompilationCacheWithDir(options.Cache)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(kept)
	}
	runtime := wazero.NewRuntimeWithConfig(ctx, config)
	wasi_snapshot_preview1.MustInstantiate(ctx, runtime)
	compiled, err := runtime.CompileModule(ctx, module)
	if err != nil {
		return nil, err
	}
	return func(p Process) (int, error) {
		instance, err := runtime.InstantiateModule(ctx, compiled, wazero.NewModuleConfig().
			WithName("").WithArgs(p.Args...).WithEnv("PWD", p.Dir).
			WithFSConfig(wazero.NewFSConfig().WithDirMount(p.Root, cmp.Or(p.Mount, "/"))).
			WithStdin(p.Stdin).WithStdout(p.Stdout).WithStderr(p.Stderr).
			WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader))
		if exit, ok := errors.AsType[*sys.ExitError](err); ok {
			return int(exit.ExitCode()), nil
		}
		if err != nil {
			return 0, err
		}
		return 0, instance.Close(ctx)
	}, nil
}
