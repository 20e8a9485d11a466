// Package data lays constants out as little-endian bytes.
package data

import (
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

// Put writes a constant to memory that holds zeros, and returns the fields that it cannot fill in.
func Put(m *ir.Module, dst []byte, v ir.Value) []Reference {
	w := writer{m: m, layout: m.Layout(), dst: dst}
	w.put(0, v)
	return w.references
}

type writer struct {
	m          *ir.Module
	layout     *ir.DataLayout
	dst        []byte
	references []Reference
	// A table has thousands of structs of one type, so the offsets of each type's fields are kept.
	offsets map[ir.Type][]uint64
}

func (w *writer) put(offset uint64, v ir.Value) {
	m, t := w.m, w.m.ConstType(v)
	switch m.ConstKind(v) {
	case ir.ConstZero, ir.ConstUndef, ir.ConstPoison:
	case ir.ConstBytes:
		copy(w.dst[offset:], m.BytesValue(v))
	case ir.ConstInt:
		if n, ok := m.IntValue(v); ok {
			w.putWords(offset, m.Bits(t), uint64(n))
		} else {
			w.putWords(offset, m.Bits(t), m.IntWords(v)...)
		}
	case ir.ConstFloat:
		low, high := m.FloatBits(v)
		w.putWords(offset, m.Bits(t), low, high)
	case ir.ConstAggregate, ir.ConstSplat:
		w.putMembers(offset, v, t)
	default:
		r, ok := linear(m, v)
		switch r.Offset, r.Bytes = offset, int(w.layout.StoreSize(t)); {
		case !ok || r.Plus == 0 && r.Minus != 0:
			w.putFolded(offset, v, foldDeeply(m, v))
		case r.Plus != 0:
			w.references = append(w.references, r)
		default:
			w.putWords(offset, 8*r.Bytes, uint64(r.Addend))
		}
	}
}

func (w *writer) putMembers(offset uint64, v ir.Value, t ir.Type) {
	m, members := w.m, w.m.ConstOperands(v)
	if m.Kind(t) == ir.KindStruct {
		for n, field := range w.fieldOffsets(t) {
			w.put(offset+field, members[n])
		}
		return
	}
	stride := w.layout.Size(m.Elem(t))
	if m.Kind(t) == ir.KindVector {
		bits := w.layout.BitSize(m.Elem(t))
		if stride = bits / 8; bits%8 != 0 {
			w.putFolded(offset, v, fold.Reinterpret(m, v, m.IntType(int(w.layout.BitSize(t)))))
			return
		}
	}
	for n := range m.Len(t) {
		w.put(offset+n*stride, members[min(n, uint64(len(members)-1))])
	}
}

func (w *writer) fieldOffsets(t ir.Type) []uint64 {
	offsets, ok := w.offsets[t]
	if !ok {
		offsets = make([]uint64, len(w.m.Fields(t)))
		for n := range offsets {
			offsets[n] = w.layout.FieldOffset(t, n)
		}
		if w.offsets == nil {
			w.offsets = map[ir.Type][]uint64{}
		}
		w.offsets[t] = offsets
	}
	return offsets
}

func (w *writer) putFolded(offset uint64, original, folded ir.Value) {
	if folded == 0 || folded == original {
		refuse.Construct("the constant %s, which no relocation can express", text.NewPrinter(w.m).Value(nil, original))
	}
	w.put(offset, folded)
}

// putWords writes the low bits of a number, which is sign-extended past its last word.
func (w *writer) putWords(offset uint64, bits int, words ...uint64) {
	dst, word := w.dst[offset:][:(bits+7)/8], int64(0)
	for n := range dst {
		if n%8 == 0 && n/8 < len(words) {
			word = int64(words[n/8])
		}
		dst[n], word = byte(word), word>>8
	}
	dst[len(dst)-1] &= 0xff >> (-bits & 7)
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
