package bitcode

import (
	"math"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

const noSuchType = malformed("a record names a type that is not defined")

// An extent measures a type or a constant as text spells it, where nothing is shared.
type extent struct {
	depth uint32
	size  uint32
}

// include adds a part. Sharing lets a few bytes stand for a tree that no one could print or walk.
func (e *extent) include(part extent) {
	e.depth = max(e.depth, part.depth+1)
	require(e.depth <= ir.MaxNesting, "a type or constant nests more than 1000 deep")
	require(uint64(e.size)+uint64(part.size) < 1<<30, "a type or constant has more than 2^30 parts")
	e.size += part.size + 1
}

func (d *decoder) anyType() ir.Type {
	d.lastType = d.take()
	return entry(d.types, d.lastType, noSuchType)
}

// valueType takes a type that a value in a register or in memory can have.
func (d *decoder) valueType() ir.Type {
	t := d.anyType()
	require(t != ir.Void && t != ir.Label && t != ir.Metadata && (t <= ir.Ptr || d.m.Kind(t) != ir.KindFunction),
		"a value has a type that no value can have")
	return t
}

func (d *decoder) functionType() ir.Type {
	t := d.anyType()
	require(d.m.Kind(t) == ir.KindFunction, "a function or call has a type that is not a function's")
	return t
}

func (d *decoder) pointerType(addrSpace uint64) ir.Type {
	return d.m.PointerType(uint32(atMost(addrSpace, ir.MaxAddrSpace, "address space")))
}

func (d *decoder) intType(bits uint64) ir.Type {
	require(bits >= 1 && bits <= ir.MaxIntBits, "an integer type has no bits, or more than 2^23")
	return d.m.IntType(int(bits))
}

func (d *decoder) readTypes() {
	require(d.types == nil, "the module has two tables of types")
	start := d.frame
	d.declareStructs()
	d.frame = start

	extents := make([]extent, len(d.types))
	var name string
	for n := 0; d.next(); {
		switch d.code {
		case typeCount:
		case typeName:
			name = d.text(d.ops)
		default:
			d.types[n] = d.readType(n, name, extents)
			d.finish()
			n++
		}
	}
	if t, err := d.m.CheckTypes(); err != nil {
		fail("the type %%%s %v", d.m.TypeName(t), err)
	}
	if d.typedPointers {
		d.m.Dialect = ir.DialectOf(ir.OldestVersion)
	}
}

// declareStructs sizes the table and makes the named structs, which are the only types that may be used before their place.
func (d *decoder) declareStructs() {
	d.types = []ir.Type{}
	var name string
	for d.next() {
		var t ir.Type
		switch d.code {
		case typeCount:
			continue
		case typeName:
			name = d.text(d.ops)
			continue
		case typeNamedStruct, typeOpaque:
			t, name = d.m.NewStruct(checkedName(name)), ""
		case typeTarget:
			name = ""
		case typeTypedPointer:
			d.typedPointers = true
		}
		d.types = append(d.types, t)
	}
}

// readType returns type number n. name is the last that a record gave.
func (d *decoder) readType(n int, name string, extents []extent) ir.Type {
	m := d.m
	part := func(id uint64) ir.Type {
		t := entry(d.types, id, noSuchType)
		require(t != 0, noSuchType)
		extents[n].include(extents[id])
		return t
	}
	parts := func(kind ir.TypeKind, ids []uint64) []ir.Type {
		types := make([]ir.Type, len(ids))
		for i, id := range ids {
			types[i] = part(id)
			require(m.CanContain(kind, types[i]), "a type has a part that it cannot have")
		}
		return types
	}
	switch d.code {
	case typeInt:
		return d.intType(d.take())
	case typeByte:
		return m.ByteType(m.Bits(d.intType(d.take())))
	case typeTypedPointer:
		d.keepParts(n, d.takeMany(1))
		return d.pointerType(d.optional())
	case typePointer:
		return d.pointerType(d.take())
	case typeArray:
		return m.ArrayType(d.take(), parts(ir.KindArray, d.takeMany(1))[0])
	case typeVector:
		length := d.take()
		require(length >= 1 && length <= math.MaxUint32, "a vector type has no elements, or 2^32 or more")
		return m.VectorType(length, parts(ir.KindVector, d.takeMany(1))[0], d.optional() != 0)
	case typeLiteralStruct:
		return m.StructType(d.take() != 0, parts(ir.KindStruct, d.takeRest())...)
	case typeNamedStruct:
		m.SetFields(d.types[n], d.take() != 0, parts(ir.KindStruct, d.takeRest())...)
		extents[n] = extent{}
		return d.types[n]
	case typeOpaque:
		d.optional()
		return d.types[n]
	case typeFunction:
		variadic := d.take() != 0
		if d.typedPointers {
			d.keepParts(n, d.ops)
		}
		result := part(d.take())
		require(result != ir.Label && result != ir.Metadata && m.Kind(result) != ir.KindFunction, "a function type has a result that it cannot have")
		params := make([]ir.Type, len(d.ops))
		for i := range params {
			params[i] = part(d.take())
			require(params[i] != ir.Void && m.Kind(params[i]) != ir.KindFunction, "a function type has a parameter that it cannot have")
		}
		return m.FunctionType(result, params, variadic)
	case typeTarget:
		var types []ir.Type
		for _, id := range d.takeMany(d.take()) {
			types = append(types, part(id))
		}
		var ints []uint32
		for _, n := range d.takeRest() {
			ints = append(ints, uint32(atMost(n, math.MaxUint32, "parameter of a target type")))
		}
		return m.TargetType(name, types, ints)
	}
	simple := slices.Index(simpleTypeCodes[:], d.code)
	if simple <= 0 {
		unknown("type record", d.code)
	}
	return ir.Type(simple)
}
