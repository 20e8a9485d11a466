package sandbox

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"

	w "github.com/tenon/tenon/internal/wasmbin"
)

// oneFunction returns a module whose function has one instruction, on all its parameters.
func oneFunction(s w.Signature, instruction []byte) *module {
	m, body := new(module), []byte{0}
	for i := range len(s.Params) {
		body = append(body, w.LocalGet, byte(i))
	}
	m.add(w.SectionType, w.AppendSignature(nil, s)...)
	m.add(w.SectionFunction, 0)
	m.add(w.SectionTable, w.FuncRef, 0, 1)
	m.add(w.SectionMemory, 0, 1)
	m.add(w.SectionCode, w.AppendName(nil, slices.Concat(body, instruction, []byte{w.End}))...)
	return m
}

// For each numeric instruction, wazero's validator says which of many types it has. The tables must agree.
func TestEffectsAreWazeros(t *testing.T) {
	const i, l, f, d, v = "\x7f", "\x7e", "\x7d", "\x7c", "\x7b"
	var opcodes [][]byte
	for op := byte(w.I32Load); op <= w.I64Extend32S; op++ {
		opcodes = append(opcodes, []byte{op})
	}
	for _, number := range []byte{0, 1, 2, 3, 4, 5, 6, 7, w.MemoryCopy, w.MemoryFill, w.TableCopy, 16} {
		opcodes = append(opcodes, []byte{w.PrefixMisc, number})
	}
	for number := range 256 {
		opcodes = append(opcodes, w.AppendUint([]byte{w.PrefixSIMD}, number))
	}
	runtime, known := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter()), 0
	typeOf := func(instruction []byte) (w.Signature, bool) {
		for _, params := range []string{"", i, l, f, d, v, i + i, l + l, f + f, d + d, v + v, i + l, i + f, i + d, i + v, v + i, v + l, v + f, v + d, i + i + i, v + v + v} {
			for _, result := range []string{"", i, l, f, d, v} {
				s := w.Signature{Params: params, Results: result}
				if _, err := runtime.CompileModule(t.Context(), oneFunction(s, instruction).encode()); err == nil {
					return s, true
				}
			}
		}
		return w.Signature{}, false
	}
	for _, opcode := range opcodes {
		withZeros := append(opcode, make([]byte, 16)...)
		r := w.Reader{Rest: withZeros}
		r.Instruction()
		instruction := consumed(withZeros, &r)
		if s, ok := typeOf(instruction); ok {
			known++
			if err := oneFunction(s, instruction).avoidFloatSelects(); err != nil {
				t.Error(fmt.Sprintf("%x is %s:", opcode, s), err)
			}
		}
	}
	if known != 157+12+236 {
		t.Errorf("wazero took %d instructions", known)
	}
}
