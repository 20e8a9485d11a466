package cabi

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

// A Type is a C type. It means the same on every target; an [ABI] gives it a size.
type Type struct {
	kind    kind
	bits    int // of an integer; 0 for one as wide as a pointer
	signed  bool
	packed  bool
	count   uint64 // of an array or a vector
	members []Type // or the one element type
}

type kind uint8

const (
	kindVoid kind = iota
	kindInt
	kindChar
	kindFloat
	kindDouble
	kindLongDouble
	kindPointer
	kindVector
	kindComplex
	kindArray
	kindStruct
	kindUnion
)

// The scalar types. An enum is an Int or a Uint, and a run of bit-fields is the integer that holds it.
var (
	Void       = Type{}
	Bool       = Type{kind: kindInt, bits: 1}
	Char       = Type{kind: kindChar, bits: 8} // signed or not, as the target has it
	Int8       = Type{kind: kindInt, bits: 8, signed: true}
	Uint8      = Type{kind: kindInt, bits: 8}
	Int16      = Type{kind: kindInt, bits: 16, signed: true}
	Uint16     = Type{kind: kindInt, bits: 16}
	Int        = Type{kind: kindInt, bits: 32, signed: true}
	Uint       = Type{kind: kindInt, bits: 32}
	Long       = Type{kind: kindInt, signed: true} // also ssize_t and intptr_t
	Ulong      = Type{kind: kindInt}               // also size_t and uintptr_t
	Int64      = Type{kind: kindInt, bits: 64, signed: true}
	Uint64     = Type{kind: kindInt, bits: 64}
	Int128     = Type{kind: kindInt, bits: 128, signed: true}
	Float      = Type{kind: kindFloat}
	Double     = Type{kind: kindDouble}
	LongDouble = Type{kind: kindLongDouble}
	Pointer    = Type{kind: kindPointer}
)

// Struct returns the struct of the fields.
func Struct(fields ...Type) Type { return Type{kind: kindStruct, members: fields} }

// Packed returns the struct of the fields with no padding, as __attribute__((packed)) makes it.
// On AArch64, clang and GCC put a packed struct of vectors at different places on the stack. This package follows clang.
func Packed(fields ...Type) Type { return Type{kind: kindStruct, members: fields, packed: true} }

// Union returns the union of the members.
func Union(members ...Type) Type { return Type{kind: kindUnion, members: members} }

// Array returns an array, for a field. C passes no array by itself: such a parameter is a Pointer.
func Array(n uint64, elem Type) Type { return Type{kind: kindArray, count: n, members: []Type{elem}} }

// Complex returns the complex type of Float, Double or LongDouble. Its fields are the real and the imaginary part.
func Complex(part Type) Type { return Type{kind: kindComplex, members: []Type{part, part}} }

// Vector returns a vector of 16 bytes with elements of a type, such as __m128 or float32x4_t.
func Vector(elem Type) Type { return Type{kind: kindVector, members: []Type{elem}} }

// IsAggregate reports whether values of the type are handled by their address: it is a struct, a union, an array or a complex number.
func (t Type) IsAggregate() bool { return t.kind >= kindComplex }

const vectorSize = 16

// IRType returns the type of a scalar's value in IR, in which a Bool is an i1. For an aggregate it is an array of its bytes.
func (a *ABI) IRType(t Type) ir.Type {
	switch t.kind {
	case kindVoid:
		return ir.Void
	case kindInt, kindChar:
		if t.bits == 0 {
			return a.m.Layout().IndexType(ir.Ptr)
		}
		return a.m.IntType(t.bits)
	case kindFloat:
		return ir.Float
	case kindDouble:
		return ir.Double
	case kindLongDouble:
		if a.arch == target.X86_64 {
			return ir.X86FP80
		}
		return ir.FP128
	case kindPointer:
		return ir.Ptr
	case kindVector:
		return a.m.VectorType(vectorSize/a.Size(t.members[0]), a.IRType(t.members[0]), false)
	}
	return a.m.ArrayType(a.Size(t), ir.I8)
}

// Size returns C's sizeof.
func (a *ABI) Size(t Type) uint64 { return a.layoutOf(t).size }

// Align returns C's alignof.
func (a *ABI) Align(t Type) uint64 { return a.layoutOf(t).align }

// Offset returns C's offsetof for a field of a struct, a union or a complex number, counted from 0.
func (a *ABI) Offset(t Type, field int) uint64 { return a.layoutOf(t).offsets[field] }

type layout struct {
	size, align uint64
	offsets     []uint64
}

func (a *ABI) layoutOf(t Type) layout {
	switch {
	case t.kind == kindVoid:
		return layout{align: 1}
	case t.kind == kindArray:
		elem := a.layoutOf(t.members[0])
		return layout{size: t.count * elem.size, align: elem.align}
	case !t.IsAggregate():
		// On these targets every scalar is aligned to its size.
		size := a.m.Layout().Size(a.IRType(t))
		return layout{size: size, align: size}
	}
	l := layout{align: 1}
	for _, member := range t.members {
		inner, offset := a.layoutOf(member), uint64(0)
		if t.packed {
			inner.align = 1
		}
		if t.kind != kindUnion {
			offset = ir.AlignUp(l.size, inner.align)
		}
		l = layout{max(l.size, offset+inner.size), max(l.align, inner.align), append(l.offsets, offset)}
	}
	l.size = ir.AlignUp(l.size, l.align)
	return l
}

// A leaf is a scalar inside an aggregate.
type leaf struct {
	Type
	offset uint64
}

// leaves appends the scalars of a small type that lies at an offset.
func (a *ABI) leaves(list []leaf, t Type, offset uint64) []leaf {
	switch {
	case !t.IsAggregate():
		return append(list, leaf{t, offset})
	case t.kind == kindArray:
		for at, step := uint64(0), a.Size(t.members[0]); at < t.count*step; at += step {
			list = a.leaves(list, t.members[0], offset+at)
		}
	default:
		for n, at := range a.layoutOf(t).offsets {
			list = a.leaves(list, t.members[n], offset+at)
		}
	}
	return list
}
