package fold

import (
	"math/big"

	"github.com/tenon/tenon/core/ir"
)

// convert is any cast of a scalar but a bitcast.
func convert(m *ir.Module, info *ir.Info, v ir.Value, to ir.Type) ir.Value {
	from := m.ConstType(v)
	switch {
	case m.IsPointer(from) || m.IsPointer(to):
		return convertPointer(m, info.Op, v, to)
	case from.IsFloat():
		return convertFloat(m, info.Op, v, to)
	case info.Op == ir.OpTrunc && m.ConstKind(v) == ir.ConstUndef:
		return m.Undef(to)
	}
	x, ok := intOf(m, v)
	if !ok {
		return 0
	}
	if info.Flags&ir.NNeg != 0 && x.Sign() < 0 || info.Flags&ir.NSW != 0 && !fitsSigned(x, m.Bits(to)) ||
		info.Flags&ir.NUW != 0 && !fitsUnsigned(x, m.Bits(to)) {
		return m.Poison(to)
	}
	if info.Op == ir.OpZExt || info.Op == ir.OpUIToFP {
		x = unsigned(x, m.Bits(from))
	}
	if to.IsFloat() {
		return makeFloat(m, to, number{Float: new(big.Float).SetInt(x)})
	}
	return makeInt(m, to, x)
}

func convertFloat(m *ir.Module, op ir.Opcode, v ir.Value, to ir.Type) ir.Value {
	x, ok := floatOf(m, v)
	switch {
	case !ok:
		return 0
	case to.IsFloat():
		return makeFloat(m, to, x)
	case x.isNaN() || x.IsInf():
		return m.Poison(to)
	}
	whole, _ := x.Int(nil)
	if op == ir.OpFPToSI && !fitsSigned(whole, m.Bits(to)) || op == ir.OpFPToUI && !fitsUnsigned(whole, m.Bits(to)) {
		return m.Poison(to)
	}
	return makeInt(m, to, whole)
}

// Reinterpret is a bitcast: it returns the constant of another type that has the same bits, or 0.
func Reinterpret(m *ir.Module, v ir.Value, to ir.Type) ir.Value {
	from := m.ConstType(v)
	plain := func(t ir.Type) bool {
		return !m.IsScalable(t) && (m.IsInt(m.Scalar(t)) || m.Scalar(t).IsFloat()) && m.Scalar(t) != ir.PPCFP128
	}
	switch {
	case from == to:
		return v
	case !plain(from) || !plain(to):
		return 0
	case m.IsUndefined(v):
		return m.Compound(m.ConstKind(v), to)
	}
	bits, poison, ok := pack(m, v)
	if !ok {
		return 0
	}
	element := m.Scalar(to)
	lane := func(n uint64) ir.Value {
		part := func(all *big.Int) *big.Int {
			return unsigned(new(big.Int).Rsh(all, laneShift(m, to, n)), m.Bits(element))
		}
		switch {
		case part(poison).Sign() != 0:
			return m.Poison(element)
		case element.IsFloat():
			return fromEncoding(m, element, part(bits))
		}
		return makeInt(m, element, part(bits))
	}
	if element == to {
		return lane(0)
	}
	return build(m, to, lane)
}

// laneShift returns where a lane lies in the integer with the same bits as its vector.
func laneShift(m *ir.Module, t ir.Type, n uint64) uint {
	if m.Kind(t) == ir.KindVector && m.Layout().BigEndian {
		n = m.Len(t) - 1 - n
	}
	return uint(n) * uint(m.Bits(m.Scalar(t)))
}

// pack returns the bits of a number or a vector of numbers, and which of them are poison.
func pack(m *ir.Module, v ir.Value) (bits, poison *big.Int, ok bool) {
	t, lanes := m.ConstType(v), uint64(1)
	if m.Kind(t) == ir.KindVector {
		lanes = m.Len(t)
	}
	width := m.Bits(m.Scalar(t))
	bits, poison = new(big.Int), new(big.Int)
	for n := range min(lanes, maxMembers) {
		lane, x := laneOf(m, v, n), allOnes(width)
		into := bits
		switch ok = true; {
		case m.ConstKind(lane) == ir.ConstPoison:
			into = poison
		case m.Scalar(t).IsFloat():
			x, ok = encodingOf(m, lane)
		default:
			x, ok = intOf(m, lane)
		}
		if !ok {
			return nil, nil, false
		}
		into.Or(into, new(big.Int).Lsh(unsigned(x, width), laneShift(m, t, n)))
	}
	return bits, poison, lanes <= maxMembers
}
