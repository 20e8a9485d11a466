//go:build cgo

package wasi

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/bytecodealliance/wasmtime-go/v39"
)

// HasWasmtime reports whether Wasmtime works: it needs cgo.
const HasWasmtime = true

// Wasmtime is Wazero for the other host.
func Wasmtime(module []byte, options Options) (Program, error) {
	engine := wasmtime.NewEngine()
	compiled, err := compile(engine, module, options.Cache)
	if err != nil {
		return nil, err
	}
	return func(p Process) (int, error) {
		store, linker, config := wasmtime.NewStore(engine), wasmtime.NewLinker(engine), wasmtime.NewWasiConfig()
		defer store.Close()
		config.SetArgv(p.Args)
		config.SetEnv([]string{"PWD"}, []string{p.Dir})
		err := errors.Join(
			linker.DefineWasi(),
			config.PreopenDir(p.Root, cmp.Or(p.Mount, "/"), wasmtime.DIR_READ|wasmtime.DIR_WRITE, wasmtime.FILE_READ|wasmtime.FILE_WRITE),
			connect(p.Stdin, os.Stdin, config.InheritStdin, config.SetStdinFile),
			connect(p.Stdout, os.Stdout, config.InheritStdout, config.SetStdoutFile),
			connect(p.Stderr, os.Stderr, config.InheritStderr, config.SetStderrFile),
		)
		if err != nil {
			return 0, err
		}
		store.SetWasi(config)
		instance, err := linker.Instantiate(store, compiled)
		if err != nil {
			return 0, err
		}
		_, err = instance.GetFunc(store, "_start").Call(store)
		if failure, ok := errors.AsType[*wasmtime.Error](err); ok {
			if status, exited := failure.ExitStatus(); exited {
				return int(status), nil
			}
		}
		return 0, err
	}, nil
}

func connect(file, standard *os.File, inherit func(), open func(path string) error) error {
	if file != standard {
		return open(file.Name())
	}
	inherit()
	return nil
}

func compile(engine *wasmtime.Engine, module []byte, cache string) (*wasmtime.Module, error) {
	if cache == "" {
		return wasmtime.NewModule(engine, module)
	}
	// A stronger hash would take as long as a small job.
	path := filepath.Join(cache, fmt.Sprintf("%d-%x.cwasm", len(module), crc32.ChecksumIEEE(module)))
	if compiled, err := wasmtime.NewModuleDeserializeFile(engine, path); err == nil {
		return compiled, nil
	}
	compiled, err := wasmtime.NewModule(engine, module)
	if err != nil {
		return nil, err
	}
	code, err := compiled.Serialize()
	if err != nil {
		return nil, err
	}
	return compiled, errors.Join(os.MkdirAll(cache, 0o777), os.WriteFile(path, code, 0o666))
}
