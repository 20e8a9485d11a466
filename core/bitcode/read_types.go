package bitcode

import (
	"math"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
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

// A typeTable is the state of reading the block of types.
type typeTable struct {
	extents []extent
	name    string // that a record has given to the next type
	structs []ir.Type
	// early has the named structs that are used before their place, which no other type may be.
	early map[uint64]ir.Type
	parts []ir.Type
}

func (d *decoder) readTypes() {
	require(d.types == nil, "the module has two tables of types")
	d.types = []ir.Type{}
	var table typeTable
	for d.next() {
		switch d.code {
		case typeCount:
			n := int(min(d.take(), d.remaining()/16))
			d.types, table.extents = slices.Grow(d.types, n), slices.Grow(table.extents, n)
		case typeName:
			table.name = d.text(d.ops)
		default:
			table.extents = append(table.extents, extent{})
			d.types = append(d.types, d.readType(len(d.types), &table))
			d.finish()
		}
	}
	require(len(table.early) == 0, noSuchType)
	d.loader.OrderStructs(table.structs)
	if t, err := d.m.CheckTypes(); err != nil {
		fail("the type %%%s %v", d.m.TypeName(t), err)
	}
	if d.typedPointers {
		d.m.Dialect = ir.DialectOf(ir.OldestVersion)
	}
}

// namedStruct returns the opaque struct for type number n, with the name that was given last.
func (d *decoder) namedStruct(n int, table *typeTable) ir.Type {
	t, ok := table.early[uint64(n)]
	if ok {
		delete(table.early, uint64(n))
		d.loader.NameStruct(t, checkedName(table.name))
	} else {
		t = d.m.NewStruct(checkedName(table.name))
	}
	table.name, table.structs = "", append(table.structs, t)
	return t
}

// readType returns type number n.
func (d *decoder) readType(n int, table *typeTable) ir.Type {
	m := d.m
	part := func(id uint64) ir.Type {
		if id < uint64(n) {
			table.extents[n].include(table.extents[id])
			return d.types[id]
		}
		if table.early[id] == 0 {
			if table.early == nil {
				table.early = map[uint64]ir.Type{}
			}
			table.early[id] = m.NewStruct("")
		}
		return table.early[id]
	}
	parts := func(kind ir.TypeKind, ids []uint64) []ir.Type {
		table.parts = table.parts[:0]
		for i, id := range ids {
			table.parts = append(table.parts, part(id))
			require(m.CanContain(kind, table.parts[i]), "a type has a part that it cannot have")
		}
		return table.parts
	}
	switch d.code {
	case typeInt:
		return d.intType(d.take())
	case typeByte:
		return m.ByteType(m.Bits(d.intType(d.take())))
	case typeTypedPointer:
		d.typedPointers = true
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
		packed, fields := d.take() != 0, parts(ir.KindStruct, d.takeRest())
		t := d.namedStruct(n, table)
		d.loader.SetFields(t, packed, fields...)
		table.extents[n] = extent{}
		return t
	case typeOpaque:
		d.optional()
		return d.namedStruct(n, table)
	case typeFunction:
		variadic := d.take() != 0
		if d.typedPointers {
			d.keepParts(n, d.ops)
		}
		result := part(d.take())
		require(result != ir.Label && result != ir.Metadata && m.Kind(result) != ir.KindFunction, "a function type has a result that it cannot have")
		params := grow.Zeroed(table.parts, len(d.ops))
		for i := range params {
			params[i] = part(d.take())
			require(params[i] != ir.Void && m.Kind(params[i]) != ir.KindFunction, "a function type has a parameter that it cannot have")
		}
		table.parts = params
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
		name := table.name
		table.name = ""
		return m.TargetType(name, types, ints)
	}
	simple := slices.Index(simpleTypeCodes[:], d.code)
	if simple <= 0 {
		unknown("type record", d.code)
	}
	return ir.Type(simple)
}
