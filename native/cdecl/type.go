// Package cdecl reads C declarations from debug information: functions, variables, types and macros.
//
// A [Source] gives the entries of some format in one shape, and a [Reader] makes [Type]s of them.
// [ReadObject] is the source for an ELF object's DWARF. Package native checks Go types against these
// declarations, and package bindgen writes Go from them.
package cdecl

import (
	"cmp"
	"slices"
)

// A Kind is a kind of C type.
type Kind uint8

// The kinds of type. Qualifiers such as const are left out.
const (
	Void Kind = iota
	Bool
	Signed
	Unsigned
	Float
	Pointer
	Array
	Struct // a complex number is a struct of its two parts
	Union
	Enum
	Typedef
	Func
	Other // such as long double, __int128 or a vector, of which only the size is known
)

// A Type is a C type.
type Type struct {
	Kind Kind
	Name string // "" for one that has none
	File string // that declares it, if known
	// Size and Align are in bytes. A struct that is only pointed to has its Align and Fields once [Reader.Finish] returns.
	Size, Align int64
	// Elem is what a pointer points to, an array holds, a typedef names, an enum is stored as, or a function returns.
	Elem  *Type
	Count int64 // of an array
	// Fields are the members of a struct or union, or the parameters of a function.
	Fields      []Field
	Enumerators []Enumerator
	Variadic    bool
	Incomplete  bool // a struct, union or enum that is only declared
	// Irregular says that the fields do not show how a value is passed: it holds a type of kind Other,
	// or is a C++ class that may be passed by reference.
	Irregular bool

	scalars []Scalar // for a type that is small enough for registers
	depth   int
}

// A Field is a member or a parameter.
type Field struct {
	Name      string
	Type      *Type
	BitOffset int64
	Bits      int64 // the width of a bit-field, or 0
}

// An Enumerator is a constant of an enum. Value holds the bits of an unsigned one too.
type Enumerator struct {
	Name  string
	Value int64
}

// A Declaration is a function or a variable that other files can refer to.
type Declaration struct {
	Name, Symbol string
	Type         *Type
	Defined      bool // the unit has its definition, and so the names of its parameters
}

// A Macro is a #define.
type Macro struct {
	// Text is what follows the word "define", such as "MAX(a,b) ((a) > (b) ? (a) : (b))".
	Text string
	File string // "" for one that the compiler or its command line defines
}

// A Unit is what an object or a module declares.
type Unit struct {
	Declarations []Declaration
	Types        []*Type // the named types and enums, whether or not a declaration uses them
	Macros       []Macro // in order; one that was undefined again is left out
}

// Underlying returns the type that a chain of typedefs ends in.
func (t *Type) Underlying() *Type {
	for t.Kind == Typedef {
		t = t.Elem
	}
	return t
}

// Scalars returns the numbers and pointers in a value, or nil if it is too large for any registers.
func (t *Type) Scalars() []Scalar { return t.scalars }

// A Scalar is a number or pointer in a value, or what one register holds of it.
type Scalar struct {
	Offset, Size int64
	Float        bool
}

// MaxInRegisters is the size of the largest struct that is passed in registers: four doubles, on AArch64.
const MaxInRegisters = 32

// Registers divides a struct among registers, or returns nil if it is passed in memory. The rules are those of
// the System V AMD64 psABI (3.2.3) if goarch is "amd64", and otherwise those of AAPCS64 (6.8.2).
func Registers(goarch string, size int64, scalars []Scalar) []Scalar {
	const mostWords, mostFloats = 2, 4
	if len(scalars) == 0 {
		return nil
	}
	differs := func(s Scalar) bool { return !s.Float || s.Size != scalars[0].Size }
	if goarch != "amd64" && len(scalars) <= mostFloats && int64(len(scalars))*scalars[0].Size == size && !slices.ContainsFunc(scalars, differs) {
		return scalars
	}
	misaligned := func(s Scalar) bool { return s.Offset%s.Size != 0 }
	if size > 8*mostWords || goarch == "amd64" && slices.ContainsFunc(scalars, misaligned) {
		return nil
	}
	var words []Scalar
	for offset := int64(0); offset < size; offset += 8 {
		hasInteger := slices.ContainsFunc(scalars, func(s Scalar) bool { return !s.Float && s.Offset&^7 == offset })
		words = append(words, Scalar{offset, min(size-offset, 8), goarch == "amd64" && !hasInteger})
	}
	return words
}

// AppendScalars appends those of a member at an offset.
func AppendScalars(list, member []Scalar, offset int64) []Scalar {
	for _, s := range member {
		s.Offset += offset
		list = append(list, s)
	}
	return list
}

// distinct sorts scalars, and drops those that the members of a union repeat.
func distinct(list []Scalar) []Scalar {
	key := func(s Scalar) int64 {
		if s.Float {
			return -s.Size
		}
		return s.Size
	}
	slices.SortFunc(list, func(a, b Scalar) int { return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(key(a), key(b))) })
	return slices.Compact(list)
}
