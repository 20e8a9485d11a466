package wasm

import (
	"cmp"
	"encoding/binary"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
	link "github.com/tenon/tenon/linker/wasm"
)

// An initializer is the bytes of a constant, up to the last that is not zero. Its relocations hold references.
type initializer struct {
	*compiler
	link.Chunk
	// variable is the one that is initialised, if any.
	variable *ir.Global
}

// room returns some of the bytes.
func (d *initializer) room(at, size uint64) []byte {
	if end := int(at + size); end > len(d.Bytes) {
		d.Bytes = grow.Room(d.Bytes, end-len(d.Bytes))[:end]
	}
	return d.Bytes[at:][:size]
}

func (d *initializer) writeWords(at, size uint64, words ...uint64) {
	var all []byte
	for _, word := range words {
		all = binary.LittleEndian.AppendUint64(all, word)
	}
	copy(d.room(at, size), all)
}

func (d *initializer) writeInt(at, size uint64, n int64) {
	for i := range d.room(at, size) {
		d.Bytes[at+uint64(i)] = byte(n >> min(8*i, 63))
	}
}

func (d *initializer) write(v ir.Value, at uint64) {
	m, t := d.m, d.m.ConstType(v)
	switch m.ConstKind(v) {
	case ir.ConstZero, ir.ConstUndef, ir.ConstPoison:
	case ir.ConstInt:
		d.writeInteger(v, at)
	case ir.ConstFloat:
		if low, high := m.FloatBits(v); low|high != 0 {
			d.writeWords(at, d.layout.StoreSize(t), low, high)
		}
	case ir.ConstBytes:
		copy(d.room(at, m.Len(t)), m.BytesValue(v))
	case ir.ConstAggregate, ir.ConstSplat:
		d.writeMembers(v, t, at)
	default:
		d.writeAddress(v, at)
	}
}

func (d *initializer) writeInteger(v ir.Value, at uint64) {
	bits := d.m.Bits(d.m.ConstType(v))
	size := uint64(bits+7) / 8
	if n, ok := d.m.IntValue(v); ok && n == 0 {
		return
	} else if ok {
		d.writeInt(at, size, n)
	} else {
		words := d.m.IntWords(v)
		d.writeInt(at, size, int64(words[len(words)-1])>>63)
		d.writeWords(at, size, words...)
	}
	d.Bytes[at+size-1] &= 0xff >> (-bits & 7)
}

func (d *initializer) writeMembers(v ir.Value, t ir.Type, at uint64) {
	m := d.m
	if m.Kind(t) == ir.KindStruct {
		for n, member := range m.ConstOperands(v) {
			d.write(member, at+d.layout.FieldOffset(t, n))
		}
		return
	}
	stride := d.layout.Size(m.Elem(t))
	if bits := d.layout.BitSize(m.Elem(t)); m.Kind(t) == ir.KindVector && bits != 8*stride {
		// Such lanes are packed as the bits of one integer.
		packed := fold.Cast(m, ir.OpBitCast, v, m.IntType(int(bits*m.Len(t))))
		if packed == 0 {
			refuse.Construct("a vector of addresses in lanes of %d bits", bits)
		}
		d.write(packed, at)
		return
	}
	members := m.ConstOperands(v)
	for n := range m.Len(t) {
		d.write(members[min(n, uint64(len(members)-1))], at+n*stride)
	}
}

// writeAddress writes an address, or the distance from the variable itself to one.
func (d *initializer) writeAddress(v ir.Value, at uint64) {
	size := d.layout.StoreSize(d.m.ConstType(v))
	plus, minus, offset := d.difference(v)
	r := link.Reloc{Kind: link.RelocAddressData, Offset: uint32(at), Addend: int32(offset)}
	switch {
	case plus == minus:
		d.writeInt(at, size, offset)
		return
	case plus == nil || size < 4 || minus != nil && (minus != d.variable || size > 4) || d.isCode(plus) && (minus != nil || offset != 0):
		refuse.Construct("a constant that no relocation of WebAssembly can give")
	case minus != nil:
		r.Kind, r.Addend = link.RelocDistanceData, int32(offset)+int32(at)
	case d.isCode(plus):
		r.Kind = link.RelocSlotData
	}
	d.room(at, 4)
	r.Index = uint32(referenceTo(plus))
	d.Relocs = append(d.Relocs, r)
}

// difference takes a constant apart as plus - minus + offset. Either global may be nil.
func (d *initializer) difference(v ir.Value) (plus, minus *ir.Global, offset int64) {
	if g, offset, ok := d.addressOf(v); ok {
		return g, nil, offset
	}
	if d.m.ConstKind(v) == ir.ConstExpr {
		switch e := d.m.ExprOf(v); e.Op {
		case ir.OpTrunc, ir.OpZExt, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpBitCast:
			if d.layout.BitSize(d.m.ConstType(e.Operands[0])) >= 32 {
				return d.difference(e.Operands[0])
			}
		case ir.OpGetElementPtr:
			if bytes, ok := d.layout.IndexOffset(e.Elem, e.Operands[1:]); ok {
				plus, minus, offset = d.difference(e.Operands[0])
				return plus, minus, offset + bytes
			}
		case ir.OpAdd, ir.OpSub:
			plus, minus, offset = d.difference(e.Operands[0])
			otherPlus, otherMinus, other := d.difference(e.Operands[1])
			if e.Op == ir.OpSub {
				otherPlus, otherMinus, other = otherMinus, otherPlus, -other
			}
			if (plus == nil || otherPlus == nil) && (minus == nil || otherMinus == nil) {
				return cmp.Or(plus, otherPlus), cmp.Or(minus, otherMinus), offset + other
			}
		default:
		}
	}
	refuse.Construct("a constant that no relocation of WebAssembly can give")
	return nil, nil, 0
}
