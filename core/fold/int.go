package fold

import (
	"encoding/binary"
	"math/big"

	"github.com/tenon/tenon/core/ir"
)

// intOf returns the signed value of an integer constant.
func intOf(m *ir.Module, v ir.Value) (*big.Int, bool) {
	if n, ok := m.IntValue(v); ok {
		return big.NewInt(n), true
	}
	switch m.ConstKind(v) {
	case ir.ConstUndef, ir.ConstZero:
		return new(big.Int), true
	case ir.ConstInt:
		words := m.IntWords(v)
		return signed(fromWords(words...), 64*len(words)), true
	}
	return nil, false
}

// fromWords reads an unsigned number, least significant word first.
func fromWords(words ...uint64) *big.Int {
	bytes := make([]byte, 8*len(words))
	for n, word := range words {
		binary.BigEndian.PutUint64(bytes[len(bytes)-8*n-8:], word)
	}
	return new(big.Int).SetBytes(bytes)
}

// toWords returns the low words of a number in two's complement, least significant first.
func toWords(x *big.Int, count int) []uint64 {
	bytes, words := unsigned(x, 64*count).FillBytes(make([]byte, 8*count)), make([]uint64, count)
	for n := range words {
		words[n] = binary.BigEndian.Uint64(bytes[len(bytes)-8*n-8:])
	}
	return words
}

// makeInt wraps a number into an integer type.
func makeInt(m *ir.Module, t ir.Type, x *big.Int) ir.Value {
	if x.IsInt64() {
		return m.Int(t, x.Int64())
	}
	return m.WideInt(t, toWords(x, (m.Bits(t)+63)/64))
}

func powerOfTwo(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func allOnes(bits int) *big.Int { return new(big.Int).Sub(powerOfTwo(bits), big.NewInt(1)) }

// unsigned reads the low bits of a number as unsigned. It may return x itself.
func unsigned(x *big.Int, bits int) *big.Int {
	if fitsUnsigned(x, bits) {
		return x
	}
	return new(big.Int).And(x, allOnes(bits))
}

// signed reads the low bits of a number as two's complement. It may return x itself.
func signed(x *big.Int, bits int) *big.Int {
	if x = unsigned(x, bits); x.Bit(bits-1) == 0 {
		return x
	}
	return new(big.Int).Sub(x, powerOfTwo(bits))
}

func fitsUnsigned(x *big.Int, bits int) bool { return x.Sign() >= 0 && x.BitLen() <= bits }

func fitsSigned(x *big.Int, bits int) bool {
	if x.Sign() < 0 {
		x = new(big.Int).Not(x)
	}
	return x.BitLen() < bits
}

// Traps reports whether a binary operation on constants has undefined behaviour: a division by
// zero, undef or poison, or one that overflows, in any lane.
func Traps(m *ir.Module, op ir.Opcode, left, right ir.Value) bool {
	if op != ir.OpUDiv && op != ir.OpURem && op != ir.OpSDiv && op != ir.OpSRem {
		return false
	}
	t := m.ConstType(right)
	if m.IsUndefined(right) || m.IsZero(right) {
		return true
	}
	if m.Kind(t) == ir.KindVector {
		for n := range m.Len(t) {
			if x, y := Member(m, left, n), Member(m, right, n); x != 0 && y != 0 && Traps(m, op, x, y) {
				return true
			}
		}
		return false
	}
	if divisor, ok := m.IntValue(right); op == ir.OpUDiv || op == ir.OpURem || !ok || divisor != -1 {
		return false
	}
	x, ok := intOf(m, left)
	return m.ConstKind(left) == ir.ConstPoison || ok && !fitsSigned(new(big.Int).Neg(x), m.Bits(t))
}

// exactly returns the result of an operation on unbounded integers.
func exactly(op ir.Opcode, x, y *big.Int) *big.Int {
	z := new(big.Int)
	switch op {
	case ir.OpAdd:
		return z.Add(x, y)
	case ir.OpSub:
		return z.Sub(x, y)
	case ir.OpMul:
		return z.Mul(x, y)
	case ir.OpUDiv, ir.OpSDiv:
		return z.Quo(x, y)
	case ir.OpURem, ir.OpSRem:
		return z.Rem(x, y)
	case ir.OpShl:
		return z.Lsh(x, uint(y.Uint64()))
	case ir.OpLShr, ir.OpAShr:
		return z.Rsh(x, uint(y.Uint64()))
	case ir.OpAnd:
		return z.And(x, y)
	case ir.OpOr:
		return z.Or(x, y)
	}
	return z.Xor(x, y)
}

func intArithmetic(m *ir.Module, op ir.Opcode, flags ir.Flags, left, right ir.Value) ir.Value {
	x, xKnown := intOf(m, left)
	y, yKnown := intOf(m, right)
	if !xKnown || !yKnown {
		return 0
	}
	t := m.ConstType(left)
	bits := m.Bits(t)
	if op == ir.OpUDiv || op == ir.OpURem || op == ir.OpLShr {
		x, y = unsigned(x, bits), unsigned(y, bits)
	}
	if op >= ir.OpShl && op <= ir.OpAShr {
		if y = unsigned(y, bits); !y.IsUint64() || y.Uint64() >= uint64(bits) {
			return m.Poison(t)
		}
	}
	z := exactly(op, x, y)
	if flags&ir.NSW != 0 && !fitsSigned(z, bits) ||
		flags&ir.NUW != 0 && !fitsUnsigned(exactly(op, unsigned(x, bits), unsigned(y, bits)), bits) ||
		flags&ir.Disjoint != 0 && exactly(ir.OpAnd, x, y).Sign() != 0 ||
		flags&ir.Exact != 0 && exactly(undo(op), z, y).Cmp(x) != 0 {
		return m.Poison(t)
	}
	return makeInt(m, t, z)
}

// undo returns the operation that takes back an exact division or shift.
func undo(op ir.Opcode) ir.Opcode {
	if op == ir.OpUDiv || op == ir.OpSDiv {
		return ir.OpMul
	}
	return ir.OpShl
}

func compareInts(m *ir.Module, info *ir.Info, left, right ir.Value) ir.Value {
	x, xKnown := intOf(m, left)
	y, yKnown := intOf(m, right)
	if !xKnown || !yKnown {
		return 0
	}
	order := x.Cmp(y)
	if x.Sign() < 0 != (y.Sign() < 0) {
		if info.Flags&ir.SameSign != 0 {
			return m.Poison(ir.I1)
		}
		if !IsSigned(info.Pred) {
			order = -order
		}
	}
	return m.Bool(Holds(info.Pred, order))
}
