//go:build !cgo

package wasi

import "errors"

// HasWasmtime reports whether Wasmtime works: it needs cgo.
const HasWasmtime = false

// Wasmtime is Wazero for the other host.
func Wasmtime([]byte, Options) (Program, error) { return nil, errors.New("wasmtime needs cgo") }
