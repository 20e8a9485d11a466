//go:build !(linux && (amd64 || arm64))

package main

import (
	"context"
	"os"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/sandbox"
)

// run makes WebAssembly of a module, which runs on any system.
func run(m *ir.Module) (status int, err error) {
	if _, err := tenon.Opt(m, "verify", tenon.OptOptions{}); err != nil {
		return 0, err
	}
	program, err := tenon.CompileWasm([]*ir.Module{m}, tenon.WasmOptions{OptLevel: 1})
	if err != nil {
		return 0, err
	}
	return sandbox.Run(context.Background(), program, sandbox.Options{Stdout: os.Stdout})
}
