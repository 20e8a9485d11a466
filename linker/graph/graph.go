// Package graph is the linker's view of machine code, and the phases that turn it into bytes at an address.
//
// A [Graph] has sections, which hold blocks. A [Block] is a run of bytes that moves as one piece. A
// [Symbol] is a place in a block, a fixed address, or a name to be found outside. An [Edge] says
// that some bytes of a block depend on where a symbol ends up.
//
// [Link] drops the blocks that nothing reaches, adds the tables and stubs that the rest need, asks a
// [Memory] for room and a [Resolver] for outside symbols, and fixes up every edge. Passes run between
// these phases, and may change the graph.
package graph

import "iter"

// A Graph is code and data that are linked together, into one allocation.
type Graph struct {
	Name     string
	Arch     *Arch
	Files    []*File    // where the blocks came from
	Sections []*Section // in address order, once allocated
	Symbols  []*Symbol  // those with a name
	// Unloaded holds the sections of that use once the graph is pruned; see [Graph.FillUnloaded].
	Unloaded []*Section

	// Indirect lists the live indirect functions, once pruned. Whoever runs the code must first
	// store what each resolver returns in its slot.
	Indirect []IndirectFunction
	// Layout is set when the graph is allocated.
	Layout Layout

	sections map[string]*Section
	extras   []extra
	table    *Block // the GOT
}

// A File is an object, or a member of an archive.
type File struct {
	Name string
	// For a member of an archive: the symbol that it was loaded for, and the file that needed it,
	// which is nil if the caller did.
	LoadedFor string
	NeededBy  *File
	// Debug is the whole file if it has DWARF, which a load may have left out.
	Debug []byte
}

// A Use says what a section's memory is for.
type Use uint8

// The uses, in the order that they are laid out.
const (
	Code        Use = iota // read and run
	ReadOnly               // written only by the linker
	ThreadLocal            // the initial value of every thread's variables
	Relocated              // read-only once a dynamic loader has relocated it (RELRO)
	Writable
	Unloaded // only in the file, as debug information is; its edges keep nothing alive
)

// Names of the sections that mean something to the linker or to a runtime.
const (
	PreinitArray  = ".preinit_array"
	InitArray     = ".init_array"
	FiniArray     = ".fini_array"
	Init          = ".init" // pieces of one function that runs before the initialisers
	Fini          = ".fini" // and of one that runs after the finalisers
	EHFrame       = ".eh_frame"
	FrameIndex    = ".eh_frame_hdr"
	UnwindIndex   = ".ARM.exidx"
	GOT           = ".got"
	Stubs         = ".stubs"
	Header        = ".header" // code that is placed before all other
	RelocatedData = ".data.rel.ro"
)

// A Section is a named list of blocks that lie together.
type Section struct {
	Name          string
	Use           Use
	Blocks        []*Block
	Address, Size uint64 // once allocated
	// Lead, if positive, puts the section before the others of its use, lowest first.
	Lead int
}

// A Block is a run of bytes that is kept, dropped and moved as a whole.
type Block struct {
	Section *Section
	Name    string // of the section in its file
	File    *File  // nil for what the linker or the caller made
	// Content is nil for a block of zeros. It may be part of a read-only input, so a pass replaces
	// it rather than writing to it. After fix-up it is the allocated memory, and may be written.
	Content []byte
	Edges   []Edge
	Size    uint64
	Address uint64 // once allocated
	Align   uint32 // a power of two
	// Priority orders the blocks of a section, lowest first. Equal ones stay in order.
	Priority int32
	Keep     bool // survives pruning though nothing refers to it
	// Group names the block's comdat group, if it has one. Of the inputs that have a group, only
	// the first supplies its blocks. An attached block is in the group of the block that it follows.
	Group string

	live, follows          bool
	follower, nextFollower *Block
}

// A Kind says where a symbol's address comes from.
type Kind uint8

// The kinds of symbol.
const (
	External Kind = iota // from the Resolver
	Defined              // Value is an offset in Block
	Absolute             // Value is the address
)

// A Linkage says what happens when a name is defined twice, or, for an external symbol, not at all.
type Linkage uint8

// The linkages, strongest first.
const (
	Strong Linkage = iota
	Common         // zero-filled data that merges with its namesakes
	Weak           // yields to any other definition; as a reference, may stay null
)

// A Scope says who can see a symbol.
type Scope uint8

// The scopes, widest first.
const (
	Exported Scope = iota
	Hidden         // its library, and those whose link order asks for hidden symbols
	Local          // its graph
)

// A Symbol is something that an edge can point to. The Value of a Thumb function has its low bit set.
type Symbol struct {
	Name        string
	Block       *Block
	Value, Size uint64
	Kind        Kind
	Linkage     Linkage
	Scope       Scope
	Callable    bool
	Indirect    bool // a function that returns the function to use (IFUNC)
	ThreadLocal bool
	Keep        bool // a root for pruning
	Protected   bool // though Exported, another module cannot override it

	marks marks
	extra int32 // 1 + its index in Graph.extras
}

type marks uint8

const (
	markUsed marks = 1 << iota
	markResolved
	markFailed
	markStub
	markImported
)

// An EdgeKind is a relocation type, by its ELF number for the graph's architecture.
type EdgeKind uint16

// The kinds that every architecture has.
const (
	KeepAlive   EdgeKind = 0      // writes nothing, but keeps the target from being pruned
	BackDelta32 EdgeKind = 0xffff // the distance back to the target, as from an FDE to its CIE
)

// An Edge makes the bytes at an offset of a block depend on a symbol.
type Edge struct {
	Target *Symbol
	Addend int64
	Offset uint32
	Kind   EdgeKind
}

// An IndirectFunction is called through Slot, which must be given the result of calling Resolver.
type IndirectFunction struct{ Slot, Resolver *Symbol }

// New returns an empty graph.
func New(name string, arch *Arch) *Graph { return &Graph{Name: name, Arch: arch} }

// Section returns the section with a name, or nil.
func (g *Graph) Section(name string) *Section { return g.sections[name] }

// AddSection returns the section with a name, which it creates if there is none.
func (g *Graph) AddSection(name string, use Use) *Section {
	s := g.sections[name]
	if s == nil {
		if g.sections == nil {
			g.sections = map[string]*Section{}
		}
		s = &Section{Name: name, Use: use}
		g.sections[name] = s
		g.Sections = append(g.Sections, s)
	}
	return s
}

// AddBlock appends a block with the given bytes.
func (s *Section) AddBlock(content []byte, align uint32) *Block {
	b := s.AddZeros(uint64(len(content)), align)
	b.Content = content
	return b
}

// AddZeros appends a block that takes no room in a file.
func (s *Section) AddZeros(size uint64, align uint32) *Block {
	b := &Block{Section: s, Name: s.Name, Size: size, Align: align, live: true}
	s.Blocks = append(s.Blocks, b)
	return b
}

// Define adds a strong, exported symbol.
func (g *Graph) Define(name string, b *Block, offset uint64) *Symbol {
	s := b.At(offset)
	s.Name, s.Scope, s.Size = name, Exported, b.Size-min(offset&^1, b.Size)
	g.Symbols = append(g.Symbols, s)
	return s
}

// AddExternal adds a required reference to a symbol outside the graph.
func (g *Graph) AddExternal(name string) *Symbol {
	s := &Symbol{Name: name}
	g.Symbols = append(g.Symbols, s)
	return s
}

// AddAbsolute adds a strong, exported name for a fixed address.
func (g *Graph) AddAbsolute(name string, address uint64) *Symbol {
	s := g.AddExternal(name)
	s.Kind, s.Value = Absolute, address
	return s
}

// AddCommon adds a common symbol: zero-filled data that merges with others of its name.
func (g *Graph) AddCommon(name string, size uint64, align uint32) *Symbol {
	s := g.Define(name, g.AddSection(".bss", Writable).AddZeros(size, align), 0)
	s.Linkage = Common
	return s
}

// InitPriority returns the Priority for a block of InitArray or FiniArray whose priority in C is n,
// from 0 to 65535. A block with none has Priority 0, and comes after all of these.
func InitPriority(n uint16) int32 { return int32(n) - 1<<16 }

// AddInitializer appends a pointer to a function to InitArray or FiniArray. As in llvm.global_ctors,
// a priority of 65535 means none.
func (g *Graph) AddInitializer(array string, function *Symbol, priority uint16) *Block {
	b := g.AddPointer(g.AddSection(array, ReadOnly), function).Block
	if b.Keep = true; priority != 65535 {
		b.Priority = InitPriority(priority)
	}
	return b
}

// Lookup returns the symbol with a name that is not local, or nil. It takes linear time.
func (g *Graph) Lookup(name string) *Symbol {
	for _, s := range g.Symbols {
		if s.Name == name && s.Scope != Local {
			return s
		}
	}
	return nil
}

// Blocks yields every block.
func (g *Graph) Blocks() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for _, s := range g.Sections {
			for _, b := range s.Blocks {
				if !yield(b) {
					return
				}
			}
		}
	}
}

// At returns a nameless symbol for a place in the block.
func (b *Block) At(offset uint64) *Symbol {
	use := b.Section.Use
	return &Symbol{Kind: Defined, Scope: Local, Block: b, Value: offset, Callable: use == Code, ThreadLocal: use == ThreadLocal}
}

// AddEdge appends an edge.
func (b *Block) AddEdge(kind EdgeKind, offset uint32, target *Symbol, addend int64) {
	b.Edges = append(b.Edges, Edge{Target: target, Addend: addend, Offset: offset, Kind: kind})
}

// Attach makes a block, such as a function's unwind entry, live whenever b is.
// A block follows only the first that it is attached to.
func (b *Block) Attach(follower *Block) {
	if !follower.follows {
		follower.follows = true
		b.follower, follower.nextFollower = follower, b.follower
	}
}

// Follows reports whether b is attached to another block.
func (b *Block) Follows() bool { return b.follows }

// Live reports whether the block survived pruning.
func (b *Block) Live() bool { return b.live }

// Followers yields the blocks that are attached to b.
func (b *Block) Followers() iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		for f := b.follower; f != nil && yield(f); f = f.nextFollower {
		}
	}
}

// Address returns where the symbol is: for a defined one once the graph is allocated, and for an
// external one once it is resolved.
func (s *Symbol) Address() uint64 {
	if s.Block != nil {
		return s.Block.Address + s.Value
	}
	return s.Value
}

// Resolved reports whether an external symbol has been given its definition.
func (s *Symbol) Resolved() bool { return s.marks&markResolved != 0 }

// MakeExternal turns a definition into a required reference to the same name.
func (s *Symbol) MakeExternal() {
	*s = Symbol{Name: s.Name, Scope: s.Scope, ThreadLocal: s.ThreadLocal}
}

// MoveTo makes the symbol, and so every edge to it, mean the place that another symbol does.
func (s *Symbol) MoveTo(place *Symbol) {
	s.Kind, s.Block, s.Value, s.Size = place.Kind, place.Block, place.Value, place.Size
	s.Callable, s.ThreadLocal, s.Indirect = place.Callable, place.ThreadLocal, place.Indirect
}

// A Verdict is the outcome of defining a name a second time.
type Verdict uint8

// The verdicts.
const (
	KeepFirst Verdict = iota
	TakeSecond
	MergeCommons // keep the first, with the larger size and alignment
	Duplicate
)

// Choose decides between two definitions of one name.
func Choose(first, second Linkage) Verdict {
	switch {
	case second < first:
		return TakeSecond
	case second > first || first == Weak:
		return KeepFirst
	case first == Common:
		return MergeCommons
	}
	return Duplicate
}

// Grow enlarges a common symbol, which has a block to itself.
func (s *Symbol) Grow(size uint64, align uint32) {
	s.Size = max(s.Size, size)
	s.Block.Size, s.Block.Align = max(s.Block.Size, s.Size), max(s.Block.Align, align)
}
