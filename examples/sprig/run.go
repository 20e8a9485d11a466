//go:build linux && (amd64 || arm64 || arm)

package main

import (
	"bytes"
	"context"
	"errors"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/native"
	"github.com/tenon/tenon/native/toolchain"
)

// run has an installed llc or clang make machine code of a lowered module, and calls its main in this process.
func run(m *ir.Module) (status int, err error) {
	ctx := context.Background()
	var module bytes.Buffer
	if err := tenon.Write(&module, m, tenon.Text, tenon.Options{}); err != nil {
		return 0, err
	}
	object, err := toolchain.Object(ctx, module.Bytes(), toolchain.ObjectOptions{Triple: m.Triple, OptLevel: 2})
	if err != nil {
		return 0, err
	}
	host, err := native.NewHost(native.Options{})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, host.Close()) }()
	if _, err := host.Load(ctx, native.Bytes(m.SourceFilename, object)); err != nil {
		return 0, err
	}
	entry, err := native.Bind[func() int32](host, "main")
	if err != nil {
		return 0, err
	}
	return int(entry()), nil
}
