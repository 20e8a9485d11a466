package optimise

import (
	"bytes"
	"encoding/binary"

	"github.com/tenon/tenon/internal/leb"
	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// mutable marks a global.
const mutable = 1

// An instruction is an opcode and its immediates, as bytes.
type instruction []byte

func withIndex(op byte, n int) instruction { return binary.AppendUvarint([]byte{op}, uint64(n)) }

func constant(op byte, n int) instruction { return leb.AppendSigned([]byte{op}, int64(n)) }

func (i instruction) immediate() int {
	r := reader(i[1:])
	return r.unsigned()
}

// nesting is how many more blocks are open after the instruction.
func (i instruction) nesting() int {
	switch {
	case i[0] >= wasm.Block && i[0] <= wasm.If:
		return 1
	case i[0] == wasm.End:
		return -1
	}
	return 0
}

// startsWith reports whether code begins with some bytes.
func startsWith(code []instruction, prefix ...byte) bool {
	for _, i := range code {
		if len(prefix) <= len(i) {
			return bytes.HasPrefix(i, prefix)
		}
		var ok bool
		if prefix, ok = bytes.CutPrefix(prefix, i); !ok {
			return false
		}
	}
	return false
}

func (r *reader) instruction() instruction {
	after := wasm.Reader{Rest: *r}
	if after.Instruction(); after.Err != nil {
		panic(after.Err)
	}
	return r.take(len(*r) - len(after.Rest))
}
