package graph

import (
	"encoding/binary"
	"math"
)

// An Arch describes a little-endian architecture as data.
type Arch struct {
	Name        string
	Machine     uint16 // its number in ELF
	PointerSize uint32
	PageSize    uint64 // the largest that its systems use

	// Relocations is indexed by EdgeKind. A row with no name is not supported.
	Relocations []Relocation
	Pointer     EdgeKind // writes a whole address
	Irelative   EdgeKind // tells a loader to call an indirect function's resolver
	IndexEntry  EdgeKind // points from the unwind index to code; 0 where there is no index
	// AddendInSlot says that a table slot holds symbol plus addend, not the symbol alone.
	AddendInSlot bool
	// ImplicitAddends says that its relocation records have no addend field.
	ImplicitAddends bool

	Jump     *Template // goes to its target, however far
	SlotJump *Template // goes to the address that is stored at its target
	TailCall *Template // a plain branch to its target

	Dynamic DynamicKinds
	// RelaxTLS, if set, rewrites the code at the edges to thread-local variables; see the function [RelaxTLS].
	RelaxTLS func([]Site)
	Erratum  *Erratum

	// ThreadControlSize is the room between the thread pointer and the variables above it.
	// It is 0 where variables lie below the thread pointer.
	ThreadControlSize uint64
	// StaticDescriptor returns the argument of a TLS descriptor, and ArgumentFirst says that the
	// argument comes before the function there.
	StaticDescriptor *Template
	ArgumentFirst    bool
	// StaticGetAddress is a __tls_get_addr that adds both words of its argument to the thread pointer.
	StaticGetAddress *Template
}

// DynamicKinds are the relocations that a dynamic loader applies, besides Pointer and Irelative.
type DynamicKinds struct {
	Copy, GOTSlot, JumpSlot            EdgeKind
	Module, ModuleOffset, ThreadOffset EdgeKind
}

// A Relocation says how to fix up one kind of edge: it writes Value + addend - Base to Field.
type Relocation struct {
	Name   string
	Value  Value
	Base   Base
	Field  *Field  // nil for a mere marker
	Branch *Branch // set if the edge may go through a stub
	// Relaxable reports whether Adjust can do without the GOT slot when the target is in reach.
	Relaxable func(code []byte, offset uint32, addend int64) bool
	// Adjust may change the value and rewrite the instruction, before the value is checked.
	Adjust func(*Fixup)
}

// A Value is what a relocation takes from its target.
type Value uint8

// The values. Those from GOTSlot on are addresses of slots in the global offset table.
const (
	Address        Value = iota
	SizeOf               // the symbol's size
	TableStart           // the address of the global offset table
	ThreadOffset         // from the thread pointer
	ModuleOffset         // within its module's thread-local block
	GOTSlot              // holds the address
	ThreadSlot           // holds the ThreadOffset
	VariableSlot         // holds the module and ModuleOffset
	ModuleSlot           // holds the module and 0
	DescriptorSlot       // holds a function and its argument
	valueCount
)

// A Base is what a relocation's value is relative to.
type Base uint8

// The bases.
const (
	Zero      Base = iota
	Place          // the address of the field
	PlacePage      // both rounded down to 4 KiB
	Table          // the address of the global offset table
	TablePage      // that, rounded down to 4 KiB
)

// A Check says which values fit in a field's Bits.
type Check uint8

// The checks.
const (
	Truncate Check = iota // any: the rest is dropped
	Signed
	Unsigned
	EitherSign
)

// A Field is the part of an instruction or datum that holds a value.
type Field struct {
	Size    uint8 // bytes that Put touches
	Check   Check
	Bits    uint8 // of the value, counting those shifted out; 0 for all
	Shift   uint8 // low bits that are not stored
	Aligned bool  // those bits must be zero
	// Put stores the shifted value; nil stores a plain number of Size bytes.
	Put func(field []byte, value int64)
	// Get reads an implicit addend; nil reads a plain signed number.
	Get func(field []byte) int64
}

// A State is an instruction set, on an architecture that has two.
type State uint8

// The states.
const (
	OnlyState State = iota
	ARMState
	ThumbState
)

// A Branch describes a call or jump that can be sent through a stub.
type Branch struct {
	Stub *Template
	Bias int64 // the addend that means the symbol itself
	// KeepsAddend says that the addend concerns the place, so a stub stands for the bare symbol.
	KeepsAddend bool
	SkipsNull   bool // to an absent weak symbol, it goes on to the next instruction
	State       State
	Exchanges   bool      // it can change state without a stub
	Helper      *Template // code that it calls in place of its target
}

// A Template is code that the linker adds. Its edges get their target when it is added.
type Template struct {
	Code  []byte
	Align uint32
	Thumb bool
	Edges []Edge
}

// A Fixup is an edge on its way to being written, as Adjust sees it.
type Fixup struct {
	Code   []byte // the whole block
	Offset uint32
	Place  uint64 // the address of Code[Offset]
	Target uint64 // the address of the symbol
	Addend int64
	Value  int64
	// Callable says that the target is known to be a function, so its low bit tells its state.
	Callable bool
}

var backDelta = Relocation{Name: "BackDelta32", Base: Place, Field: &Field{Size: 4, Check: Signed, Bits: 32}, Adjust: negate}

func negate(f *Fixup) { f.Value = -f.Value }

// Relocation returns the row for a kind of edge, or nil if there is none.
func (a *Arch) Relocation(kind EdgeKind) *Relocation {
	if int(kind) < len(a.Relocations) && a.Relocations[kind].Name != "" {
		return &a.Relocations[kind]
	}
	if kind == BackDelta32 {
		return &backDelta
	}
	return nil
}

// wrap gives a value the width of the architecture's address arithmetic.
func (a *Arch) wrap(value int64) int64 {
	if a.PointerSize == 4 {
		return int64(int32(value))
	}
	return value
}

// Limits returns the least and the greatest value that fit.
func (f *Field) Limits() (least, greatest int64) {
	switch f.Check {
	case Signed:
		return -1 << (f.Bits - 1), 1<<(f.Bits-1) - 1
	case Unsigned:
		return 0, 1<<f.Bits - 1
	case EitherSign:
		return -1 << (f.Bits - 1), 1<<f.Bits - 1
	}
	return math.MinInt64, math.MaxInt64
}

// Addend reads the addend that an object stores in the field itself.
func (f *Field) Addend(field []byte) int64 {
	if f.Get != nil {
		return f.Get(field)
	}
	var whole [8]byte
	copy(whole[8-f.Size:], field)
	return int64(binary.LittleEndian.Uint64(whole[:])) >> (64 - 8*f.Size)
}

// Fits reports whether a value is in range, and aligned if it must be.
func (f *Field) Fits(value int64) bool {
	least, greatest := f.Limits()
	return least <= value && value <= greatest && (!f.Aligned || value&(1<<f.Shift-1) == 0)
}

// Store writes a value that fits.
func (f *Field) Store(field []byte, value int64) {
	if f.Check == Truncate && f.Bits != 0 {
		value &= 1<<f.Bits - 1
	}
	value >>= f.Shift
	if f.Put != nil {
		f.Put(field, value)
		return
	}
	putNumber(field, uint32(f.Size), uint64(value))
}

func putNumber(field []byte, size uint32, value uint64) {
	switch size {
	case 4:
		binary.LittleEndian.PutUint32(field, uint32(value))
	case 8:
		binary.LittleEndian.PutUint64(field, value)
	case 2:
		binary.LittleEndian.PutUint16(field, uint16(value))
	default:
		field[0] = byte(value)
	}
}

// AddCode appends a copy of a template whose edges lead to target, and returns its entry.
func (s *Section) AddCode(t *Template, target *Symbol, addend int64) *Symbol {
	b := s.AddBlock(t.Code, t.Align)
	for _, e := range t.Edges {
		b.AddEdge(e.Kind, e.Offset, target, e.Addend+addend)
	}
	entry := b.At(0)
	entry.Size = b.Size
	if t.Thumb {
		entry.Value = 1
	}
	return entry
}

// AddPointer appends a block that holds the address of target, or null if target is nil.
func (g *Graph) AddPointer(s *Section, target *Symbol) *Symbol {
	b := s.AddBlock(make([]byte, g.Arch.PointerSize), g.Arch.PointerSize)
	if target != nil {
		b.AddEdge(g.Arch.Pointer, 0, target, 0)
	}
	return b.At(0)
}
