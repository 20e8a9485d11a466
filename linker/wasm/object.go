// Package wasm reads, writes and links WebAssembly objects, in the format of the WebAssembly tool
// conventions that clang and wasm-ld use.
//
// An [Object] is a list of functions, data segments and symbols. Wherever its code or data needs
// an index or an address there is a [Reloc], which names a symbol or a type. [Read] and [Write]
// convert an object from and to a file; a code generator can also make one in memory.
//
// [Link] makes a module in four steps:
//
//  1. resolve.go gives each name one definition, and loads the archive members that are needed.
//  2. mark.go follows relocations from the exports. What it does not reach is dropped, and only
//     what it reaches can be undefined or have the wrong type.
//  3. layout.go numbers the functions and gives the data addresses.
//  4. output.go copies the code, writing each relocated number in its shortest form.
//
// Memory holds the stack, then the data, then the heap. The stack comes first so that overflowing
// it wraps past address 0 and traps, where it would otherwise overwrite data.
package wasm

import "github.com/tenon/tenon/internal/wasmbin"

// A Signature is a function type. Each byte of its Params and Results is a value type, as the binary format has it.
type Signature = wasmbin.Signature

// An Object is a relocatable module.
type Object struct {
	// Name is what errors call the object.
	Name string
	// Types holds the signatures that a RelocType names.
	Types     []Signature
	Functions []Function
	Segments  []Segment
	Globals   []Global
	Symbols   []Symbol
	Inits     []Init
	// Comdats names the groups of functions and segments of which a program keeps the first copy.
	Comdats []string
	// AdaptWidths lets the object call a function whose integers are i32 where it says i64, or the reverse.
	AdaptWidths bool
}

// A Chunk is code or data that the linker keeps or drops whole.
type Chunk struct {
	Bytes []byte
	// Relocs are in the order of their offsets.
	Relocs []Reloc
	// Comdat is 1 more than an index of the object's Comdats, or 0.
	Comdat uint32
}

// A Function is a definition. Its bytes are its locals and its instructions.
type Function struct {
	Chunk
	Type Signature
}

// A Segment is a piece of data.
type Segment struct {
	Chunk
	Name string
	// Size may be more than the length of Bytes. The rest is zero.
	Size     uint32
	AlignLog uint8
	// Retain keeps the segment though nothing refers to it.
	Retain bool
}

// A Global is a WebAssembly global, not a variable in memory.
type Global struct {
	Type    byte
	Mutable bool
	// Init is a constant instruction, without the end that follows it.
	Init []byte
}

// A SymbolKind says what a symbol stands for.
type SymbolKind uint8

// The kinds of symbol, with their numbers in a file.
const (
	KindFunction SymbolKind = iota
	KindData
	KindGlobal
	KindSection
	KindTag
	KindTable
)

func (k SymbolKind) String() string {
	return [...]string{"a function", "data", "a WebAssembly global", "a section", "an exception tag", "a table"}[k]
}

// SymbolFlags are a symbol's binding and visibility.
type SymbolFlags uint32

// The flags, with their values in a file.
const (
	Weak      SymbolFlags = 0x01
	Local     SymbolFlags = 0x02
	Hidden    SymbolFlags = 0x04
	Undefined SymbolFlags = 0x10
	// Exported makes the program export a definition.
	Exported SymbolFlags = 0x20
	// Imported lets an undefined function stay so, as an import of the program.
	Imported SymbolFlags = 0x40
	// NoStrip keeps a definition though nothing refers to it.
	NoStrip  SymbolFlags = 0x80
	absolute SymbolFlags = 0x200
)

// A Symbol is a name that an object defines or uses.
type Symbol struct {
	Name  string
	Kind  SymbolKind
	Flags SymbolFlags
	// Index is a definition's place in the object's Functions, Segments or Globals.
	Index uint32
	// Offset and Size place data in its segment.
	Offset, Size uint32
	// Type is a function's signature.
	Type Signature
	// Module and Field are where an Imported function comes from. Field is also the name of an
	// Exported one. They default to "env" and Name.
	Module, Field string
}

// An Init is a constructor. Those of lower priority run first.
type Init struct{ Priority, Symbol uint32 }

// A RelocKind says what a relocation writes, and how.
type RelocKind uint8

// The kinds of relocation, with their numbers in a file. One in code replaces a LEB128 number of five bytes.
const (
	RelocFunction      RelocKind = 0  // the operand of a call
	RelocSlot          RelocKind = 1  // a function's address, as the operand of i32.const
	RelocSlotData      RelocKind = 2  // a function's address, in four bytes
	RelocOffset        RelocKind = 3  // data's address, as the offset of a load or a store
	RelocAddress       RelocKind = 4  // data's address, as the operand of i32.const
	RelocAddressData   RelocKind = 5  // data's address, in four bytes
	RelocType          RelocKind = 6  // the type of a call_indirect
	RelocGlobal        RelocKind = 7  // the operand of global.get or global.set
	relocTag           RelocKind = 10 // the operand of throw or catch
	relocAddressPIC    RelocKind = 11 // RelocAddress, less __memory_base
	relocSlotPIC       RelocKind = 12 // RelocSlot, less __table_base
	relocTable         RelocKind = 20 // the table of a call_indirect
	relocAddressThread RelocKind = 21 // RelocAddress, less __tls_base
	RelocDistanceData  RelocKind = 23 // data's address less the relocation's own, in four bytes
)

// A relocForm is how a kind of relocation is stored, and what it may name.
type relocForm struct {
	size           uint32
	signed, addend bool
	target         SymbolKind
}

var relocForms = [...]relocForm{
	RelocFunction:      {size: 5, target: KindFunction},
	RelocSlot:          {size: 5, signed: true, target: KindFunction},
	RelocSlotData:      {size: 4, target: KindFunction},
	RelocOffset:        {size: 5, addend: true, target: KindData},
	RelocAddress:       {size: 5, signed: true, addend: true, target: KindData},
	RelocAddressData:   {size: 4, addend: true, target: KindData},
	RelocType:          {size: 5},
	RelocGlobal:        {size: 5, target: KindGlobal},
	relocTag:           {size: 5, target: KindTag},
	relocAddressPIC:    {size: 5, signed: true, addend: true, target: KindData},
	relocSlotPIC:       {size: 5, signed: true, target: KindFunction},
	relocTable:         {size: 5, target: KindTable},
	relocAddressThread: {size: 5, signed: true, addend: true, target: KindData},
	RelocDistanceData:  {size: 4, addend: true, target: KindData},
}

// A Reloc is a place in a chunk that the linker fills in.
type Reloc struct {
	Kind   RelocKind
	Offset uint32
	// Index is into the object's Symbols, or into its Types for a RelocType.
	Index  uint32
	Addend int32
}

// StackPointer is the name of the global that holds the lowest address of the stack that is in use.
const StackPointer = "__stack_pointer"

// The subsections of the "linking" section.
const (
	linkingVersion = 2

	subsectionSegments = 5
	subsectionInits    = 6
	subsectionComdats  = 7
	subsectionSymbols  = 8

	comdatData     = 0
	comdatFunction = 1

	segmentRetain = 4
)

// adaptSection is the custom section that marks an object with AdaptWidths.
const adaptSection = "tenon.adapt-widths"
