// Package wasmbin holds the pieces of WebAssembly's binary format that the code generator, the
// linker and the sandbox share: numbers, names, sections, types and opcodes.
package wasmbin

import (
	"encoding/binary"
	"strings"
)

// Header is how every module starts: the magic number and version 1.
const Header = "\x00asm\x01\x00\x00\x00"

// PageSize is the unit in which a memory grows.
const PageSize = 1 << 16

// The section IDs.
const (
	SectionCustom = iota
	SectionType
	SectionImport
	SectionFunction
	SectionTable
	SectionMemory
	SectionGlobal
	SectionExport
	SectionStart
	SectionElement
	SectionCode
	SectionData
	SectionDataCount
	SectionTag
)

// The kinds of import and export.
const (
	ExternFunction = iota
	ExternTable
	ExternMemory
	ExternGlobal
	ExternTag
)

// The value types.
const (
	I32       = 0x7f
	I64       = 0x7e
	F32       = 0x7d
	F64       = 0x7c
	V128      = 0x7b
	FuncRef   = 0x70
	ExternRef = 0x6f

	// NoResult is the type of a block that leaves nothing on the stack.
	NoResult = 0x40
	// FuncType starts an entry of the type section.
	FuncType = 0x60
)

// A Signature is a function type. Each byte of its strings is a value type.
type Signature struct{ Params, Results string }

// String spells the signature as "(i32, i64) -> i32".
func (s Signature) String() string {
	results := typeNames(s.Results)
	if len(s.Results) != 1 {
		results = "(" + results + ")"
	}
	return "(" + typeNames(s.Params) + ") -> " + results
}

func typeNames(types string) string {
	names := make([]string, len(types))
	for i := range names {
		names[i] = map[byte]string{I32: "i32", I64: "i64", F32: "f32", F64: "f64", V128: "v128", FuncRef: "funcref", ExternRef: "externref"}[types[i]]
	}
	return strings.Join(names, ", ")
}

// AppendSignature appends an entry of the type section.
func AppendSignature(b []byte, s Signature) []byte {
	return AppendName(AppendName(append(b, FuncType), s.Params), s.Results)
}

// AppendUint appends an unsigned LEB128 number.
func AppendUint[N ~int | ~int32 | ~uint32 | ~uint64](b []byte, n N) []byte {
	if uint64(n) < 0x80 {
		return append(b, byte(n))
	}
	return binary.AppendUvarint(b, uint64(n))
}

// PaddedSize is the length of a LEB128 number that a relocation can replace in place.
const PaddedSize = 5

// AppendPadded appends a 32-bit LEB128 number, signed or not, in PaddedSize bytes.
func AppendPadded(b []byte, n int64) []byte {
	return append(b, byte(n)|0x80, byte(n>>7)|0x80, byte(n>>14)|0x80, byte(n>>21)|0x80, byte(n>>28)&0x7f)
}

// AppendName appends bytes after their count.
func AppendName[S ~string | ~[]byte](b []byte, s S) []byte {
	return append(AppendUint(b, len(s)), s...)
}

// AppendSection appends a section or a subsection.
func AppendSection(b []byte, id byte, content []byte) []byte {
	return AppendName(append(b, id), content)
}

// A Vector gathers the entries of a section.
type Vector struct {
	Count int
	Bytes []byte
}

// Add counts an entry. Its argument is v.Bytes with that entry appended.
func (v *Vector) Add(bytes []byte) { v.Count, v.Bytes = v.Count+1, bytes }

// AppendTo appends the vector as a section, unless it is empty.
func (v *Vector) AppendTo(b []byte, id byte) []byte {
	if v.Count == 0 {
		return b
	}
	count := AppendUint(make([]byte, 0, PaddedSize), v.Count)
	return append(append(AppendUint(append(b, id), len(count)+len(v.Bytes)), count...), v.Bytes...)
}
