package optimise

import wasm "github.com/tenon/tenon/internal/wasmbin"

// growAhead returns a function that stands in for memory.grow, and keeps a count of spare
// pages in a global. It asks for a quarter more than there is, if that can be had. Go asks for
// 512 KiB at a time, and each time V8 collects its own heap and wazero may copy the memory.
// Go looks only at the sign of the result.
func (p *program) growAhead() int {
	return p.helper("grow", []byte{wasm.I32}, []byte{wasm.I32}, func() []byte {
		const wanted, extra = 0, 1
		global := p.sections[wasm.SectionGlobal].count()
		p.sections[wasm.SectionGlobal] = p.sections[wasm.SectionGlobal].extended([]byte{wasm.I32, mutable, wasm.I32Const, 0, wasm.End})
		spare := opWith(wasm.GlobalGet, global)
		succeedIf := func(condition, newSpare *expr) *expr {
			return when(condition, opWith(wasm.GlobalSet, global, newSpare), returning(i32(0)))
		}
		growsBy := func(pages *expr) *expr { return op(wasm.I32GeS, op(wasm.MemoryGrow, pages), i32(0)) }
		return encodeBody([]byte{wasm.I32},
			succeedIf(op(wasm.I32GeS, spare, get(wanted)), op(wasm.I32Sub, spare, get(wanted))),
			set(wanted, op(wasm.I32Sub, get(wanted), spare)),
			set(extra, op(wasm.I32ShrU, op(wasm.MemorySize), i32(2))),
			succeedIf(growsBy(op(wasm.I32Add, get(wanted), get(extra))), get(extra)),
			succeedIf(growsBy(get(wanted)), i32(0)),
			i32(-1))
	})
}
