package optimise

import (
	"math"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// opposites gives the negation of each of the ten integer comparisons, in the order of their opcodes.
var opposites = [...]byte{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}

// simplify shortens what Go's compiler spells at length, since it computes everything in 64 bits.
// The operands are simple already. wazero and V8's first tier take code as it comes.
func simplify(e *expr) *expr {
	if len(e.args) == 0 {
		return e
	}
	first, last := e.args[0], e.args[len(e.args)-1]
	switch {
	case e.op == wasm.I32WrapI64 && first.op == wasm.I64ExtendI32U:
		return first.args[0]
	case e.op == wasm.I32WrapI64 && first.op == wasm.I64Const:
		return i32(int(int32(first.n)))
	case e.op == wasm.I64Add && first.op == wasm.I64ExtendI32U && first.args[0].op == frameAddress &&
		last.op == wasm.I64Const && last.n >= 0 && last.n <= math.MaxInt32/2:
		return op(wasm.I64ExtendI32U, opWith(frameAddress, first.args[0].n+last.n))
	case e.op == wasm.I64Eqz && first.op == wasm.I64ExtendI32U:
		return simplify(op(wasm.I32Eqz, first.args[0]))
	case e.op == wasm.I32Eqz:
		for _, equal := range [...]byte{wasm.I32Eq, wasm.I64Eq} {
			if n := int(first.op - equal); n < len(opposites) {
				return op(equal+opposites[n], first.args...)
			}
		}
	case e.op == wasm.I64And && isUnsignedLoad(first.op) && keepsBytes(last, first.accessSize()):
		return first
	case e.isStore() && last.op == wasm.I64And && keepsBytes(last.args[1], e.accessSize()):
		return opWith(e.op, e.n, first, last.args[0])
	}
	return e
}

func isUnsignedLoad(op byte) bool {
	return op == wasm.I64Load8U || op == wasm.I64Load16U || op == wasm.I64Load32U
}

// keepsBytes reports whether a mask is a constant whose lowest bytes are all ones.
func keepsBytes(mask *expr, size int) bool {
	return mask.op == wasm.I64Const && ^mask.n<<(64-8*size) == 0
}

// simplifyCondition is for a value that is only compared with zero.
func simplifyCondition(e *expr) *expr {
	for e.op == wasm.I32Eqz && e.args[0].op == wasm.I32Eqz {
		e = e.args[0].args[0]
	}
	return e
}
