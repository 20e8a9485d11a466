package ir

import (
	"strconv"
)

// A Type is an interned type of a module.
type Type uint32

// The types that every module has.
const (
	Void Type = iota + 1
	Half
	BFloat
	Float
	Double
	X86FP80
	FP128
	PPCFP128
	Label
	Metadata
	Token
	X86MMX
	X86AMX
	I1
	I8
	I16
	I32
	I64
	Ptr // in address space 0
)

// A TypeKind says which accessors apply to a type.
type TypeKind uint8

// The kinds of type.
const (
	KindNone     TypeKind = iota
	KindSimple            // Void, Label, Metadata, Token, X86MMX and X86AMX
	KindFloat             // Half to PPCFP128
	KindInt               // has Bits
	KindPointer           // has AddrSpace
	KindArray             // has Len and Elem
	KindVector            // has Len, Elem and IsScalable
	KindStruct            // has Fields, IsPacked, IsNamed, IsOpaque and TypeName
	KindFunction          // has Result, Params and IsVariadic
	KindTarget            // has TypeName and TargetParams
	KindByte              // has Bits: bN, raw memory that may hold part of a pointer. Its constants are ConstInt
)

// Limits on types and constants.
const (
	MaxIntBits   = 1 << 23
	MaxAddrSpace = 1<<24 - 1
	// MaxNesting is how deep types, constants and metadata written in place may nest.
	MaxNesting = 1000
)

// A type's record is its kind and flags, a 64-bit number, then the types that it contains.
const (
	typePacked = 1 << (8 + iota)
	typeScalable
	typeVariadic
	typeNamed
	typeOpaque

	typeHeader = 3
)

var simpleTypes = [...]struct {
	keyword string
	bits    uint32
}{
	Void: {"void", 0}, Half: {"half", 16}, BFloat: {"bfloat", 16}, Float: {"float", 32}, Double: {"double", 64},
	X86FP80: {"x86_fp80", 80}, FP128: {"fp128", 128}, PPCFP128: {"ppc_fp128", 128}, Label: {"label", 0},
	Metadata: {"metadata", 0}, Token: {"token", 0}, X86MMX: {"x86_mmx", 64}, X86AMX: {"x86_amx", 8192},
	I1: {"i1", 1}, I8: {"i8", 8}, I16: {"i16", 16}, I32: {"i32", 32}, I64: {"i64", 64}, Ptr: {"ptr", 0},
}

// Keyword returns the name of a type that every module has, and "" for any other.
func (t Type) Keyword() string {
	if t > Ptr {
		return ""
	}
	return simpleTypes[t].keyword
}

// IsFloat reports whether t is a scalar floating-point type.
func (t Type) IsFloat() bool { return t >= Half && t <= PPCFP128 }

func (m *Module) addSimpleTypes() {
	m.types.unique(0, 0, 0)
	for t := Void; t <= Ptr; t++ {
		switch bits := simpleTypes[t].bits; {
		case t == Ptr:
			m.makeType(uint32(KindPointer), 0)
		case t >= I1:
			m.makeType(uint32(KindInt), uint64(bits))
		case t.IsFloat():
			m.types.unique(uint32(KindFloat), bits, 0)
		default:
			m.types.unique(uint32(KindSimple), bits, 0)
		}
	}
}

func (m *Module) makeType(head uint32, number uint64, contained ...Type) Type {
	key := append(make([]uint32, 0, 16), head, uint32(number), uint32(number>>32))
	return Type(m.types.intern(append(key, handles[uint32](contained)...)))
}

func flagIf(set bool, flag uint32) uint32 {
	if set {
		return flag
	}
	return 0
}

// IntType returns the integer type of a width from 1 to MaxIntBits.
func (m *Module) IntType(bits int) Type { return m.makeType(uint32(KindInt), uint64(bits)) }

// ByteType returns bN, for a width from 1 to MaxIntBits. It has the layout of iN, but no arithmetic.
func (m *Module) ByteType(bits int) Type { return m.makeType(uint32(KindByte), uint64(bits)) }

// PointerType returns the pointer type of an address space.
func (m *Module) PointerType(addrSpace uint32) Type {
	if addrSpace == 0 {
		return Ptr
	}
	return m.makeType(uint32(KindPointer), uint64(addrSpace))
}

// ArrayType returns [n x elem].
func (m *Module) ArrayType(n uint64, elem Type) Type { return m.makeType(uint32(KindArray), n, elem) }

// VectorType returns <n x elem>, or <vscale x n x elem>.
func (m *Module) VectorType(n uint64, elem Type, scalable bool) Type {
	return m.makeType(uint32(KindVector)|flagIf(scalable, typeScalable), n, elem)
}

// StructType returns the literal struct of the fields.
func (m *Module) StructType(packed bool, fields ...Type) Type {
	return m.makeType(uint32(KindStruct)|flagIf(packed, typePacked), 0, fields...)
}

// FunctionType returns the type of a function.
func (m *Module) FunctionType(result Type, params []Type, variadic bool) Type {
	contained := append(append(make([]Type, 0, 16), result), params...)
	return m.makeType(uint32(KindFunction)|flagIf(variadic, typeVariadic), 0, contained...)
}

// TargetType returns target("name", types..., ints...).
func (m *Module) TargetType(name string, types []Type, ints []uint32) Type {
	contained := append(append([]Type(nil), types...), handles[Type](ints)...)
	return m.makeType(uint32(KindTarget), join(m.internText(name), uint32(len(types))), contained...)
}

// NewStruct adds an opaque struct with an identity of its own. A name that is taken gets a
// suffix, and a struct with no name is numbered. It must not be called under EachFunction.
func (m *Module) NewStruct(name string) Type {
	name = m.freeStructName(name)
	t := Type(m.types.unique(uint32(KindStruct)|typeNamed|typeOpaque, m.internText(name), 0))
	if name != "" {
		m.structNames[name] = t
	}
	m.structs = append(m.structs, t)
	return t
}

func (m *Module) freeStructName(name string) string {
	for base := name; name != "" && m.structNames[name] != 0; {
		m.suffix++
		name = base + "." + strconv.Itoa(m.suffix)
	}
	return name
}

// SetFields gives a body to a struct from NewStruct.
func (m *Module) SetFields(t Type, packed bool, fields ...Type) {
	if !m.IsOpaque(t) {
		panic("ir: SetFields needs an opaque struct")
	}
	m.layout.forgetAggregates()
	m.setFields(t, packed, fields)
}

func (m *Module) setFields(t Type, packed bool, fields []Type) {
	m.types.Lock()
	defer m.types.Unlock()
	record, words := m.types.at(uint32(t)), m.types.words.alloc(typeHeader+len(fields))
	words[0], words[1] = uint32(KindStruct)|typeNamed|flagIf(packed, typePacked), (*record)[1]
	copy(words[typeHeader:], handles[uint32](fields))
	*record = words
}

// Structs returns the structs from NewStruct, in order.
func (m *Module) Structs() []Type { return m.structs }

// LookupStruct returns the struct with a name, or 0.
func (m *Module) LookupStruct(name string) Type { return m.structNames[name] }

// NumTypes returns a bound on the module's Type handles.
func (m *Module) NumTypes() int { return m.types.count() }

func (m *Module) typeRecord(t Type) []uint32 { return *m.types.at(uint32(t)) }

// Kind returns the kind of a type.
func (m *Module) Kind(t Type) TypeKind { return TypeKind(m.typeRecord(t)[0]) }

// Bits returns the width of an integer, byte or floating-point type.
func (m *Module) Bits(t Type) int { return int(m.typeRecord(t)[1]) }

// AddrSpace returns the address space of a pointer type.
func (m *Module) AddrSpace(t Type) uint32 { return m.typeRecord(t)[1] }

// Len returns the number of elements of an array or vector type.
func (m *Module) Len(t Type) uint64 {
	record := m.typeRecord(t)
	return join(record[1], record[2])
}

// Elem returns the element type of an array or vector type.
func (m *Module) Elem(t Type) Type { return Type(m.typeRecord(t)[typeHeader]) }

// Scalar returns the element type of a vector type, and any other type unchanged.
func (m *Module) Scalar(t Type) Type {
	if t > Ptr && m.Kind(t) == KindVector {
		return m.Elem(t)
	}
	return t
}

// WithScalar returns scalar, or a vector of it if like is a vector.
func (m *Module) WithScalar(like, scalar Type) Type {
	if like > Ptr && m.Kind(like) == KindVector {
		return m.VectorType(m.Len(like), scalar, m.IsScalable(like))
	}
	return scalar
}

// Fields returns the fields of a struct type.
func (m *Module) Fields(t Type) []Type { return handles[Type](m.typeRecord(t)[typeHeader:]) }

// Result returns the result type of a function type.
func (m *Module) Result(t Type) Type { return m.Elem(t) }

// Params returns the parameter types of a function type.
func (m *Module) Params(t Type) []Type { return m.Fields(t)[1:] }

// TargetParams returns the parameters of a target type.
func (m *Module) TargetParams(t Type) ([]Type, []uint32) {
	record := m.typeRecord(t)
	return m.Fields(t)[:record[2]], record[typeHeader+record[2]:]
}

// Contained returns the types that a type is directly made of.
func (m *Module) Contained(t Type) []Type {
	if m.Kind(t) == KindTarget {
		types, _ := m.TargetParams(t)
		return types
	}
	return m.Fields(t)
}

// Member returns the type at an index of an array, vector or struct type, or 0 if there is none.
func (m *Module) Member(t Type, index uint64) Type {
	switch m.Kind(t) {
	case KindArray, KindVector:
		if index < m.Len(t) {
			return m.Elem(t)
		}
	case KindStruct:
		if fields := m.Fields(t); index < uint64(len(fields)) {
			return fields[index]
		}
	}
	return 0
}

// TypeName returns the name of a named struct or a target type.
func (m *Module) TypeName(t Type) string { return m.text(m.typeRecord(t)[1]) }

// IsPacked reports whether t is a packed struct.
func (m *Module) IsPacked(t Type) bool { return m.typeRecord(t)[0]&typePacked != 0 }

// IsScalable reports whether t is a scalable vector.
func (m *Module) IsScalable(t Type) bool { return m.typeRecord(t)[0]&typeScalable != 0 }

// IsVariadic reports whether t is the type of a variadic function.
func (m *Module) IsVariadic(t Type) bool { return m.typeRecord(t)[0]&typeVariadic != 0 }

// IsNamed reports whether t is a struct from NewStruct.
func (m *Module) IsNamed(t Type) bool { return m.typeRecord(t)[0]&typeNamed != 0 }

// IsOpaque reports whether t is a struct with no body.
func (m *Module) IsOpaque(t Type) bool { return m.typeRecord(t)[0]&typeOpaque != 0 }

// IsPointer reports whether t is a pointer type.
func (m *Module) IsPointer(t Type) bool { return t == Ptr || t > Ptr && m.Kind(t) == KindPointer }

// IsInt reports whether t is an integer type.
func (m *Module) IsInt(t Type) bool { return t >= I1 && t <= I64 || t > Ptr && m.Kind(t) == KindInt }

// IsByte reports whether t is a byte type.
func (m *Module) IsByte(t Type) bool { return t > Ptr && m.Kind(t) == KindByte }

// IsAggregate reports whether t is an array or struct type.
func (m *Module) IsAggregate(t Type) bool {
	return t > Ptr && (m.Kind(t) == KindArray || m.Kind(t) == KindStruct)
}

// CanContain reports whether a type of the given kind may have elem as an element, a field or a parameter.
func (m *Module) CanContain(kind TypeKind, elem Type) bool {
	if elem == 0 || elem == Void || m.Kind(elem) == KindFunction {
		return false
	}
	switch kind {
	case KindVector:
		return elem.IsFloat() || m.IsInt(elem) || m.IsPointer(elem) || m.IsByte(elem) || m.Kind(elem) == KindTarget
	case KindArray:
		return elem != Label && elem != Metadata && elem != Token && elem != X86AMX
	case KindStruct:
		return elem != Label && elem != Metadata && elem != Token
	}
	return elem != Label
}

// HoldsFloats reports whether fast-math flags and nofpclass apply to a type.
func (m *Module) HoldsFloats(t Type) bool {
	if m.Kind(t) == KindStruct {
		fields := m.Fields(t)
		for _, field := range fields {
			if field != fields[0] {
				return false
			}
		}
		return len(fields) > 0 && !m.IsNamed(t) && m.Scalar(fields[0]).IsFloat()
	}
	for m.Kind(t) == KindArray {
		t = m.Elem(t)
	}
	return m.Scalar(t).IsFloat()
}
