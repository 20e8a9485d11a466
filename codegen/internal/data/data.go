// Package data lays constants out as little-endian bytes.
package data

import (
	"encoding/binary"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// A Reference is a field that holds Plus - Minus + Addend. Those two are globals or blockaddresses, and Minus may be 0.
type Reference struct {
	Offset      uint64
	Bytes       int
	Plus, Minus ir.Value
	Addend      int64
}

// PutNumbers is Put for a constant that has no address in it.
func PutNumbers(m *ir.Module, dst []byte, v ir.Value) { Put(m, dst, 0, v, nil) }

// Put writes a constant at an offset of memory that holds zeros, and appends the fields that it cannot fill in.
func Put(m *ir.Module, dst []byte, offset uint64, v ir.Value, references []Reference) []Reference {
	layout, t := m.Layout(), m.ConstType(v)
	switch m.ConstKind(v) {
	case ir.ConstZero, ir.ConstUndef, ir.ConstPoison:
	case ir.ConstBytes:
		copy(dst[offset:], m.BytesValue(v))
	case ir.ConstInt:
		if n, ok := m.UintValue(v); ok {
			putWords(dst[offset:], m.Bits(t), 0, n)
		} else {
			words := m.IntWords(v)
			putWords(dst[offset:], m.Bits(t), uint64(int64(words[len(words)-1])>>63), words...)
		}
	case ir.ConstFloat:
		low, high := m.FloatBits(v)
		putWords(dst[offset:], m.Bits(t), 0, low, high)
	case ir.ConstAggregate, ir.ConstSplat:
		members := m.ConstOperands(v)
		if m.Kind(t) == ir.KindStruct {
			for n, member := range members {
				references = Put(m, dst, offset+layout.FieldOffset(t, n), member, references)
			}
			break
		}
		stride := layout.Size(m.Elem(t))
		if bits := layout.BitSize(m.Elem(t)); m.Kind(t) == ir.KindVector && bits%8 != 0 {
			return putFolded(m, dst, offset, v, fold.Reinterpret(m, v, m.IntType(int(layout.BitSize(t)))))
		} else if m.Kind(t) == ir.KindVector {
			stride = bits / 8
		}
		for n := range m.Len(t) {
			references = Put(m, dst, offset+n*stride, members[min(n, uint64(len(members)-1))], references)
		}
	default:
		r, ok := linear(m, v)
		if r.Offset, r.Bytes = offset, int(layout.StoreSize(t)); !ok || r.Plus == 0 && r.Minus != 0 {
			return append(references, putFolded(m, dst, offset, v, foldDeeply(m, v))...)
		} else if r.Plus != 0 {
			return append(references, r)
		}
		putWords(dst[offset:], 8*r.Bytes, 0, uint64(r.Addend))
	}
	return references
}

func putFolded(m *ir.Module, dst []byte, offset uint64, original, folded ir.Value) []Reference {
	if folded == 0 || folded == original {
		refuse.Construct("the constant %s, which no relocation can express", text.NewPrinter(m).Value(nil, original))
	}
	return Put(m, dst, offset, folded, nil)
}

// foldDeeply returns the number that an expression stands for, or 0.
func foldDeeply(m *ir.Module, v ir.Value) ir.Value {
	if m.ConstKind(v) != ir.ConstExpr {
		return v
	}
	e := m.ExprOf(v)
	operands := make([]ir.Value, len(e.Operands))
	for n, operand := range e.Operands {
		if operands[n] = foldDeeply(m, operand); operands[n] == 0 {
			operands[n] = operand
		}
	}
	if folded := fold.Op(m, &ir.Info{Op: e.Op, Pred: e.Pred, Type: e.Type, Elem: e.Elem}, operands...); m.ConstKind(folded) != ir.ConstExpr {
		return folded
	}
	return 0
}

// putWords writes the low bits of a number, whose words past the last are fill.
func putWords(dst []byte, bits int, fill uint64, words ...uint64) {
	dst = dst[:(bits+7)/8]
	for n := 0; 8*n < len(dst); n++ {
		var word [8]byte
		if binary.LittleEndian.PutUint64(word[:], fill); n < len(words) {
			binary.LittleEndian.PutUint64(word[:], words[n])
		}
		copy(dst[8*n:], word[:])
	}
	if bits%8 != 0 {
		dst[len(dst)-1] &= 1<<(bits%8) - 1
	}
}

// linear takes apart a constant that adds and subtracts addresses, and perhaps truncates the result.
func linear(m *ir.Module, v ir.Value) (r Reference, ok bool) {
	if r.Plus, r.Addend, ok = legalize.Address(m, v); ok || m.ConstKind(v) != ir.ConstExpr {
		return r, ok
	}
	e := m.ExprOf(v)
	layout := m.Layout()
	from, to := layout.BitSize(m.ConstType(e.Operands[0])), layout.BitSize(e.Type)
	if m.Kind(e.Type) == ir.KindVector || to > 64 {
		return r, false
	}
	if r, ok = linear(m, e.Operands[0]); !ok {
		return r, false
	}
	switch e.Op {
	case ir.OpTrunc, ir.OpZExt, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr:
		// Only a whole address can be extended, as a pointer of 32 bits is to an i64.
		return r, to <= from || from >= layout.BitSize(ir.Ptr) && r.Plus != 0 && r.Minus == 0
	case ir.OpGetElementPtr:
		offset, ok := layout.IndexOffset(e.Elem, e.Operands[1:])
		r.Addend += offset
		return r, ok
	case ir.OpAdd, ir.OpSub:
		other, ok := linear(m, e.Operands[1])
		if e.Op == ir.OpSub {
			other = Reference{Plus: other.Minus, Minus: other.Plus, Addend: -other.Addend}
		}
		if r.Plus != 0 && other.Plus != 0 || r.Minus != 0 && other.Minus != 0 {
			return r, false
		}
		if r = (Reference{Plus: r.Plus | other.Plus, Minus: r.Minus | other.Minus, Addend: r.Addend + other.Addend}); r.Plus == r.Minus {
			r.Plus, r.Minus = 0, 0
		}
		return r, ok
	}
	return r, false
}
