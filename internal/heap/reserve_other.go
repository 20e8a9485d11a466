//go:build !linux && !wasm

package heap

const reserveFrom = 0

func reserve(int) {}
