//go:build linux && (amd64 || arm64)

package main

import (
	"context"
	"errors"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/native"
	"github.com/tenon/tenon/native/jit"
)

// run makes machine code of a module, and calls its main in this process.
func run(m *ir.Module) (status int, err error) {
	host, err := native.NewHost(native.Options{})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, host.Close()) }()
	if _, err := jit.Load(context.Background(), host, m.SourceFilename, m, jit.Options{OptLevel: 1}); err != nil {
		return 0, err
	}
	entry, err := native.Bind[func() int32](host, "main")
	if err != nil {
		return 0, err
	}
	return int(entry()), nil
}
