package scalar

import (
	"math/bits"

	"github.com/tenon/tenon/core/ir"
)

// knownBits holds the bits of an integer that are sure to be 0 and to be 1, unless it is poison.
// The bits above its width count as 0. Nothing is known of an integer of more than 64 bits.
type knownBits struct{ zero, one uint64 }

// knownBitsDepth is how many instructions deep the analysis looks.
const knownBitsDepth = 4

func lowBits(n int) uint64 { return 1<<n - 1 }

func (k knownBits) largest() uint64 { return ^k.zero }

func (k knownBits) meet(other knownBits) knownBits {
	return knownBits{k.zero & other.zero, k.one & other.one}
}

// atMost describes a number that does not exceed a bound.
func atMost(bound uint64) knownBits { return knownBits{zero: ^lowBits(bits.Len64(bound))} }

// signExtended copies what is known of the top bit of a width to all above it.
func (k knownBits) signExtended(width int) knownBits {
	extend := func(x uint64) uint64 { return uint64(int64(x) << (64 - width) >> (64 - width)) }
	return knownBits{extend(k.zero), extend(k.one)}
}

func (b *body) isNonNegative(v ir.Value) bool {
	width := b.width(b.f.TypeOf(v))
	return width > 0 && width <= 64 && b.known(v, knownBitsDepth).zero>>(width-1)&1 != 0
}

func (b *body) known(v ir.Value, depth int) knownBits {
	width := b.width(b.f.TypeOf(v))
	if width == 0 || width > 64 {
		return knownBits{}
	}
	var k knownBits
	if v.IsConst() {
		if n, ok := b.m.IntValue(v); ok {
			k = knownBits{^uint64(n), uint64(n)}
		}
	} else if i := v.Inst(); i != 0 && depth > 0 {
		k = b.knownOfInst(i, width, depth-1)
	}
	return knownBits{k.zero | ^lowBits(width), k.one & lowBits(width)}
}

func (b *body) knownOfInst(i ir.Inst, width, depth int) knownBits {
	info, operands := b.f.Info(i), b.f.Operands(i)
	switch op := info.Op; {
	case op == ir.OpZExt || op == ir.OpTrunc:
		return b.known(operands[0], depth)
	case op == ir.OpSExt:
		return b.known(operands[0], depth).signExtended(b.width(b.f.TypeOf(operands[0])))
	case op == ir.OpSelect:
		return b.known(operands[1], depth).meet(b.known(operands[2], depth))
	case op == ir.OpPhi:
		return b.knownOfPhi(i, width, min(depth, 1))
	case op == ir.OpLoad:
		if bounds := b.m.NodeOperands(b.f.Attached(i, ir.AttachRange)); len(bounds) == 2 {
			low, _ := b.m.UintValue(bounds[0].Const())
			if high, _ := b.m.UintValue(bounds[1].Const()); low < high {
				return atMost(high - 1)
			}
		}
	case op >= ir.OpShl && op <= ir.OpAShr:
		return knownOfShift(op, b.known(operands[0], depth), b.known(operands[1], 0), width)
	case op.IsBinary():
		return knownOfArithmetic(info, b.known(operands[0], depth), b.known(operands[1], depth), width)
	}
	return knownBits{}
}

func knownOfShift(op ir.Opcode, x, amount knownBits, width int) knownBits {
	switch n := amount.one; {
	case amount.largest() != n && op == ir.OpLShr:
		return atMost(x.largest())
	case amount.largest() != n || n >= uint64(width):
		return knownBits{}
	case op == ir.OpShl:
		return knownBits{^(x.largest() << n), x.one << n}
	case op == ir.OpLShr:
		return knownBits{^(x.largest() >> n), x.one >> n}
	default:
		x = x.signExtended(width)
		return knownBits{uint64(int64(x.zero) >> n), uint64(int64(x.one) >> n)}
	}
}

func knownOfArithmetic(info *ir.Info, x, y knownBits, width int) (k knownBits) {
	xZeros, yZeros := bits.TrailingZeros64(x.largest()), bits.TrailingZeros64(y.largest())
	switch info.Op {
	case ir.OpAnd:
		return knownBits{x.zero | y.zero, x.one & y.one}
	case ir.OpOr:
		return knownBits{x.zero & y.zero, x.one | y.one}
	case ir.OpXor:
		return knownBits{x.zero&y.zero | x.one&y.one, x.zero&y.one | x.one&y.zero}
	case ir.OpUDiv:
		return atMost(x.largest() / max(y.one, 1))
	case ir.OpURem:
		return atMost(min(x.largest(), y.largest()-1))
	case ir.OpAdd:
		if sum, carry := bits.Add64(x.largest(), y.largest(), 0); carry == 0 {
			k = atMost(sum)
		}
		k.zero |= lowBits(min(xZeros, yZeros))
	case ir.OpMul:
		if high, product := bits.Mul64(x.largest(), y.largest()); high == 0 {
			k = atMost(product)
		}
		k.zero |= lowBits(xZeros + yZeros)
	default:
		return k
	}
	if info.Flags&ir.NSW != 0 {
		k.zero |= x.zero & y.zero & (1 << (width - 1))
	}
	return k
}

// knownOfPhi also sees that a counter which starts at 0 or more, and goes up without overflow, is never negative.
func (b *body) knownOfPhi(phi ir.Inst, width, depth int) knownBits {
	const widest = 8 // operands
	if len(b.f.Operands(phi)) > widest {
		return knownBits{}
	}
	k := knownBits{^uint64(0), ^uint64(0)}
	for v := range b.f.Incoming(phi) {
		if b.op(v) == ir.OpAdd && b.operand(v, 0) == phi.Value() && b.f.Info(v.Inst()).Flags&ir.NSW != 0 {
			k = k.meet(knownBits{zero: b.known(b.operand(v, 1), 0).zero & (1 << (width - 1))})
		} else {
			k = k.meet(b.known(v, depth))
		}
	}
	k.one &^= k.zero
	return k
}

// decideCompare returns the answer of an icmp, if the known bits of its operands give one.
func (b *body) decideCompare(pred ir.Predicate, left, right ir.Value) (result, decided bool) {
	width := b.width(b.f.TypeOf(left))
	if width == 0 || width > 64 {
		return false, false
	}
	x, y := b.known(left, knownBitsDepth), b.known(right, 0)
	if pred <= ir.NE {
		return pred == ir.NE, x.one&y.zero|x.zero&y.one != 0
	}
	if sign := uint64(1) << (width - 1); pred >= ir.SGT {
		// Flipping the sign bit turns signed order into unsigned order.
		flip := func(k knownBits) knownBits { return knownBits{k.zero&^sign | k.one&sign, k.one&^sign | k.zero&sign} }
		x, y, pred = flip(x), flip(y), pred-ir.SGT+ir.UGT
	}
	if pred == ir.UGT || pred == ir.ULE {
		x, y = y, x
	}
	strict := pred == ir.ULT || pred == ir.UGT
	if x.largest() < y.one {
		return strict, true
	}
	return !strict, x.one >= y.largest()
}

// demanded returns a simpler value that agrees with v in some bits, or v itself.
func (b *body) demanded(v ir.Value, wanted uint64) ir.Value {
	for op := b.op(v); op >= ir.OpAnd && op <= ir.OpXor && b.width(b.f.TypeOf(v)) <= 64; op = b.op(v) {
		// An operand can go if it is the operation's identity in those bits.
		isIdentity := func(operand ir.Value) bool {
			k := b.known(operand, knownBitsDepth-1)
			return op == ir.OpAnd && wanted&^k.one == 0 || op != ir.OpAnd && wanted&^k.zero == 0
		}
		switch x, y := b.operand(v, 0), b.operand(v, 1); {
		case isIdentity(y):
			v = x
		case isIdentity(x):
			v = y
		default:
			return v
		}
	}
	return v
}
