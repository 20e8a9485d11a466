package optimise

import (
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// growAhead returns the body of a function that stands in for memory.grow, and keeps a count of spare
// pages in a global. It asks for a quarter more than there is, if that can be had. Go asks for
// 512 KiB at a time, and each time V8 collects its own heap and wazero may copy the memory.
// Go looks only at the sign of the result.
func growAhead(spare int) []byte {
	const wanted, extra = 0, 1
	getSpare, setSpare := withIndex(wasm.GlobalGet, spare), withIndex(wasm.GlobalSet, spare)
	succeedIf := func(condition, newSpare []byte) []byte {
		return slices.Concat(condition, []byte{wasm.If, wasm.NoResult}, newSpare, setSpare, []byte{wasm.I32Const, 0, wasm.Return, wasm.End})
	}
	growsBy := func(pages ...byte) []byte { return append(pages, wasm.MemoryGrow, 0, wasm.I32Const, 0, wasm.I32GeS) }
	return slices.Concat(
		[]byte{1, 1, wasm.I32}, // the local extra
		succeedIf(
			slices.Concat(getSpare, []byte{wasm.LocalGet, wanted, wasm.I32GeS}),
			slices.Concat(getSpare, []byte{wasm.LocalGet, wanted, wasm.I32Sub})),
		[]byte{wasm.LocalGet, wanted}, getSpare, []byte{wasm.I32Sub, wasm.LocalSet, wanted},
		[]byte{wasm.MemorySize, 0, wasm.I32Const, 2, wasm.I32ShrU, wasm.LocalSet, extra},
		succeedIf(growsBy(wasm.LocalGet, wanted, wasm.LocalGet, extra, wasm.I32Add), []byte{wasm.LocalGet, extra}),
		succeedIf(growsBy(wasm.LocalGet, wanted), []byte{wasm.I32Const, 0}),
		[]byte{wasm.I32Const, minusOne, wasm.End},
	)
}
