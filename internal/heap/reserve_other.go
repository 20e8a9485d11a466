//go:build !linux && !wasm

package heap

func reserve(int) {}
