package sandbox

import (
	"slices"

	w "github.com/tenon/tenon/internal/wasmbin"
)

// On x86-64, wazero 1.12 can give a wrong result for a select of floats or vectors: its register
// allocator does not know that the conditional move reads its destination, and may reuse that
// register (https://github.com/wazero/wazero/issues/2534). Any compiler's code has such selects,
// so each is rewritten here, to a select of integers or to a bitselect.
// This file and stacktypes.go can go once a release of wazero passes TestSelectUnderPressure without them.

func (m *module) avoidFloatSelects() error {
	t, err := newStackTypes(m)
	if err != nil {
		return err
	}
	return m.rewriteCode(func(out []byte, n int, r *w.Reader) []byte {
		runs := r.Count()
		start := r.Rest
		t.enter(n, runs, r)
		// Three more locals: the condition, and the bits of an f32 and of an f64.
		condition := uint32(len(t.locals))
		out = append(append(w.AppendUint(out, runs+2), consumed(start, r)...), 2, w.I32, 1, w.I64)
		asIntegers := func(toBits, fromBits byte, bits uint32) []byte {
			return slices.Concat(with(w.LocalSet, condition), []byte{toBits}, with(w.LocalSet, bits), []byte{toBits},
				with(w.LocalGet, bits), with(w.LocalGet, condition), []byte{w.Select, fromBits})
		}
		for len(r.Rest) > 0 {
			start = r.Rest
			op := t.step(r)
			switch selected := t.top(); {
			case op != w.Select && op != w.SelectTyped, selected == otherType:
				out = append(out, consumed(start, r)...)
			case selected == w.F32:
				out = append(out, asIntegers(w.I32ReinterpretF32, w.F32ReinterpretI32, condition+1)...)
			case selected == w.F64:
				out = append(out, asIntegers(w.I64ReinterpretF64, w.F64ReinterpretI64, condition+2)...)
			default:
				const splat, bitSelect = 0x11, 0x52
				out = append(out, w.I32Eqz, w.I32Const, 1, w.I32Sub, w.PrefixSIMD, splat, w.PrefixSIMD, bitSelect)
			}
		}
		return out
	})
}
