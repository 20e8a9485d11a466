package optimise

import "slices"

// growAhead returns the body of a function that stands in for memory.grow, and keeps a count of spare
// pages in a global. It asks for a quarter more than there is, if that can be had. Go asks for
// 512 KiB at a time, and each time V8 collects its own heap and wazero may copy the memory.
// Go looks only at the sign of the result.
func growAhead(spare int) []byte {
	const wanted, extra = 0, 1
	getSpare, setSpare := withIndex(opGlobalGet, spare), withIndex(opGlobalSet, spare)
	succeedIf := func(condition, newSpare []byte) []byte {
		return slices.Concat(condition, []byte{opIf, noResult}, newSpare, setSpare, []byte{opI32Const, 0, opReturn, opEnd})
	}
	growsBy := func(pages ...byte) []byte { return append(pages, opMemoryGrow, 0, opI32Const, 0, opI32GeS) }
	return slices.Concat(
		[]byte{1, 1, typeI32}, // the local extra
		succeedIf(
			slices.Concat(getSpare, []byte{opLocalGet, wanted, opI32GeS}),
			slices.Concat(getSpare, []byte{opLocalGet, wanted, opI32Sub})),
		[]byte{opLocalGet, wanted}, getSpare, []byte{opI32Sub, opLocalSet, wanted},
		[]byte{opMemorySize, 0, opI32Const, 2, opI32ShrU, opLocalSet, extra},
		succeedIf(growsBy(opLocalGet, wanted, opLocalGet, extra, opI32Add), []byte{opLocalGet, extra}),
		succeedIf(growsBy(opLocalGet, wanted), []byte{opI32Const, 0}),
		[]byte{opI32Const, minusOne, opEnd},
	)
}
