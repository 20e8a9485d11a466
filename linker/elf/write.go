package elf

import (
	"cmp"
	abi "debug/elf"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/elfwrite"
	"github.com/tenon/tenon/linker/graph"
)

// ReserveHeader makes room for the ELF header at the start of a graph that is not yet linked,
// so that the running program can read its own program headers.
func ReserveHeader(g *graph.Graph) {
	segments := 7 // three that are loaded, and those for TLS, two kinds of unwind index and the stack
	if g.Section(dynamicSection) != nil {
		segments += 5 // the headers, the loader's path, the dynamic section, and two for RELRO
	}
	for _, s := range g.Sections {
		if isNote(s) && slices.ContainsFunc(s.Blocks, func(b *graph.Block) bool { return b.Keep }) {
			segments++
		}
	}
	file, segment, _ := (&elfwrite.Encoder{Wide: g.Arch.PointerSize == 8}).Sizes()
	g.AddSection(graph.Header, graph.Code).AddBlock(make([]byte, file+segments*segment), 8).Keep = true
}

func isNote(s *graph.Section) bool { return s.Use != graph.Unloaded && kindOf(s.Name) == abi.SHT_NOTE }

// KeepNotes keeps the notes of a graph, which nothing refers to. It leaves out the property notes:
// they promise features such as branch protection, which the code that the linker adds lacks.
func KeepNotes(g *graph.Graph) {
	for _, s := range g.Sections {
		if isNote(s) && s.Name != ".note.gnu.property" {
			for _, b := range s.Blocks {
				b.Keep = true
			}
		}
	}
}

// TrailerSize returns at least the number of bytes that Executable appends to the image of a pruned graph.
func TrailerSize(g *graph.Graph) int {
	const sectionSize, fixed = 64, 512
	size := fixed + len(g.Symbols)*symbolSize
	for _, s := range g.Symbols {
		size += len(s.Name) + 1
	}
	for _, s := range slices.Concat(g.Sections, g.Unloaded) {
		if size += sectionSize + len(s.Name) + 1; s.Use == graph.Unloaded {
			size += int(s.Size) + 8
		}
	}
	return size
}

// An executable is a file being written.
type executable struct {
	elfwrite.Encoder
	graph   *graph.Graph
	shift   uint64 // from an address to its offset in the file
	index   map[*graph.Section]int
	offsets map[*graph.Section]uint64 // of those that are not loaded
}

// numberSections returns the sections of an executable's table, and the index of each.
func numberSections(g *graph.Graph) (sections []*graph.Section, index map[*graph.Section]int) {
	index = map[*graph.Section]int{}
	for _, s := range slices.Concat(g.Sections, g.Unloaded) {
		if s.Size > 0 && s.Name != graph.Header {
			sections = append(sections, s)
			index[s] = len(sections)
		}
	}
	return sections, index
}

func sectionIndex(s *graph.Symbol, index map[*graph.Section]int) int {
	if s.Block == nil {
		return int(abi.SHN_ABS)
	}
	return cmp.Or(index[s.Block.Section], int(abi.SHN_ABS))
}

// Executable returns an executable, with a symbol table and any debug information, for a linked graph and
// the bytes of its allocation. It may write to image and extend it. pageSize is that of the graph's Memory.
func Executable(g *graph.Graph, image []byte, entry, pageSize uint64) ([]byte, error) {
	if g.Layout.Address%pageSize != 0 {
		return nil, fmt.Errorf("an ELF executable must start on a multiple of %#x", pageSize)
	}
	x := &executable{Encoder: elfwrite.Encoder{Out: image, Wide: g.Arch.PointerSize == 8}, graph: g, shift: -g.Layout.Address}
	room := pageSize
	if header := g.Section(graph.Header); header == nil || header.Size == 0 {
		x.Out = append(make([]byte, pageSize), image...)
		x.shift += pageSize
	} else {
		room = header.Size
	}
	var sections []*graph.Section
	if sections, x.index = numberSections(g); len(sections)+3 >= int(abi.SHN_LORESERVE) {
		return nil, errors.New("an ELF executable cannot have more than 65,000 differently named sections")
	}
	if err := x.appendUnloaded(); err != nil {
		return nil, err
	}

	x.Align(8)
	symbols := x.Offset()
	locals, namesSize := x.symbolTable()
	symbolsEnd := x.Offset()
	// One table has the names of the symbols, and then of the sections.
	x.Out = append(x.Out, 0)
	for s := range x.listed {
		x.Out = append(append(x.Out, s.Name...), 0)
	}
	var sectionNames elfwrite.Strings
	name := func(text string) uint32 { return namesSize + sectionNames.Add(text) }
	headers := elfwrite.Encoder{Wide: x.Wide}
	appendSection(&headers, sectionHeader{}, 0, 0)
	for _, s := range sections {
		h, entrySize := x.describe(s)
		h.name = name(s.Name)
		appendSection(&headers, h, s.Address, entrySize)
	}
	appendSection(&headers, sectionHeader{
		name: name(".symtab"), kind: abi.SHT_SYMTAB, offset: symbols, size: symbolsEnd - symbols,
		link: uint32(len(sections) + 2), info: locals, align: 8,
	}, 0, 8+2*uint64(g.Arch.PointerSize))
	last := name(".strtab")
	appendSection(&headers, sectionHeader{name: last, kind: abi.SHT_STRTAB, offset: symbolsEnd, size: uint64(namesSize) + uint64(len(sectionNames)), align: 1}, 0, 0)
	x.Out = append(x.Out, sectionNames...)
	x.Align(8)
	copy(x.Out, x.header(entry, pageSize, room, x.Offset(), len(sections)+3))
	return append(x.Out, headers.Out...), nil
}

func (x *executable) appendUnloaded() error {
	const limit = 1<<31 - 1
	x.offsets = map[*graph.Section]uint64{}
	for _, s := range x.graph.Unloaded {
		if x.Align(8); x.Offset()+s.Size > limit {
			return errors.New("with its debug information, the executable would be larger than the limit of 2 GiB")
		}
		x.offsets[s], x.Out = x.Offset(), append(x.Out, make([]byte, s.Size)...)
	}
	return x.graph.FillUnloaded(func(s *graph.Section) []byte { return x.Out[x.offsets[s]:][:s.Size] })
}

func appendSection(e *elfwrite.Encoder, h sectionHeader, address, entrySize uint64) {
	e.Word(h.name, uint32(h.kind))
	e.Address(uint64(h.flags), address, h.offset, h.size)
	e.Word(h.link, h.info)
	e.Address(h.align, entrySize)
}

func (x *executable) describe(s *graph.Section) (h sectionHeader, entrySize uint64) {
	h = sectionHeader{kind: abi.SHT_PROGBITS, flags: flagsOf[s.Use], offset: s.Address + x.shift, size: s.Size, align: s.Align()}
	switch {
	case s.Use == graph.Unloaded:
		h.offset, h.align = x.offsets[s], 1
	case s.NoBits():
		h.kind = abi.SHT_NOBITS
	case x.graph.Section(dynamicSection) != nil:
		entrySize = x.describeForLoader(s, &h)
	}
	return h, entrySize
}

// describeForLoader gives the dynamic loader's tables their types, for tools such as readelf.
func (x *executable) describeForLoader(s *graph.Section, h *sectionHeader) (entrySize uint64) {
	word, link := uint64(x.graph.Arch.PointerSize), symbolsSection
	switch s.Name {
	case dynamicSection:
		h.kind, link, entrySize = abi.SHT_DYNAMIC, stringsSection, 2*word
	case symbolsSection:
		h.kind, h.info, link, entrySize = abi.SHT_DYNSYM, 1, stringsSection, 8+2*word
	case stringsSection:
		h.kind, link = abi.SHT_STRTAB, ""
	case hashSection:
		h.kind = abi.SHT_GNU_HASH
	case versionsSection:
		h.kind, entrySize = abi.SHT_GNU_VERSYM, 2
	case needsSection:
		h.kind, link = abi.SHT_GNU_VERNEED, stringsSection
		for records, next := s.Blocks[len(s.Blocks)-1].Content, uint32(1); next != 0; records = records[next:] {
			h.info, next = h.info+1, le.Uint32(records[12:])
		}
	case relocationsSection(x.graph.Arch):
		if h.kind, entrySize = abi.SHT_RELA, 3*word; x.graph.Arch.ImplicitAddends {
			h.kind, entrySize = abi.SHT_REL, 2*word
		}
	default:
		h.kind, link = kindOf(s.Name), ""
	}
	h.link = uint32(x.index[x.graph.Section(link)])
	return entrySize
}

// listed yields the symbols of the table: the local ones, and then the others.
func (x *executable) listed(yield func(*graph.Symbol) bool) {
	for _, local := range [...]bool{true, false} {
		for _, s := range x.graph.Symbols {
			if (s.Scope == graph.Local) == local && (s.Kind != graph.External || s.Value != 0) && !yield(s) {
				return
			}
		}
	}
}

// symbolTable writes the entries, and returns how many are local, and the size of their names.
func (x *executable) symbolTable() (locals, namesSize uint32) {
	x.Symbol(0, 0, 0, 0, 0, 0)
	locals, namesSize = 1, 1
	var last *graph.Section
	lastIndex := int(abi.SHN_ABS)
	for s := range x.listed {
		if s.Scope == graph.Local {
			locals++
		}
		if s.Block == nil || s.Block.Section != last {
			if last, lastIndex = nil, sectionIndex(s, x.index); s.Block != nil {
				last = s.Block.Section
			}
		}
		info, visibility := symbolInfo(s)
		x.Symbol(namesSize, info, visibility, lastIndex, x.graph.Definition(s).Address, s.Size)
		namesSize += uint32(len(s.Name)) + 1
	}
	return locals, namesSize
}

// header returns the file header and the program headers, which take at most room bytes.
func (x *executable) header(entry, pageSize, room, sectionTable uint64, sections int) []byte {
	g, layout := x.graph, &x.graph.Layout
	segments, count := elfwrite.Encoder{Wide: x.Wide}, 0
	fileSize, segmentSize, _ := segments.Sizes()
	add := func(kind abi.ProgType, rights abi.ProgFlag, address, filled, size, align uint64) {
		count++
		segments.Segment(kind, rights, address+x.shift, address, filled, size, align)
	}
	addSection := func(kind abi.ProgType, rights abi.ProgFlag, s *graph.Section) {
		if s != nil {
			add(kind, rights, s.Address, s.Size, s.Size, max(s.Align(), 4))
		}
	}
	dynamic := g.Section(dynamicSection)
	if dynamic != nil {
		add(abi.PT_PHDR, abi.PF_R, 0, 0, 0, 0) // it is written again once the headers are counted
		interpreter := g.Section(interpSection)
		add(abi.PT_INTERP, abi.PF_R, interpreter.Address, interpreter.Size, interpreter.Size, 1)
	}
	for _, s := range layout.Segments {
		rights := abi.PF_R | [...]abi.ProgFlag{graph.Code: abi.PF_X, graph.Relocated: abi.PF_W, graph.Writable: abi.PF_W}[s.Use]
		add(abi.PT_LOAD, rights, layout.Address+s.Offset, min(s.Size, max(layout.Filled, s.Offset)-s.Offset), s.Size, pageSize)
	}
	addSection(abi.PT_DYNAMIC, abi.PF_R|abi.PF_W, dynamic)
	for _, s := range layout.Segments {
		if s.Use == graph.Relocated {
			add(abi.PT_GNU_RELRO, abi.PF_R, layout.Address+s.Offset, s.Size, s.Size, 1)
		}
	}
	if t := layout.Threads; t.Align != 0 {
		add(abi.PT_TLS, abi.PF_R, t.Address, t.Filled, t.Size, t.Align)
	}
	addSection(abi.PT_ARM_EXIDX, abi.PF_R, g.Section(graph.UnwindIndex))
	addSection(abi.PT_GNU_EH_FRAME, abi.PF_R, g.Section(graph.FrameIndex))
	add(abi.PT_GNU_STACK, abi.PF_R|abi.PF_W, -x.shift, 0, 0, 16)
	for _, s := range g.Sections {
		if isNote(s) && uint64(fileSize+(count+1)*segmentSize) <= room {
			addSection(abi.PT_NOTE, abi.PF_R, s)
		}
	}

	e := elfwrite.Encoder{Wide: x.Wide}
	e.Header(abi.ET_EXEC, abi.Machine(g.Arch.Machine), entry, count, sectionTable, sections)
	if dynamic != nil {
		size := uint64(len(segments.Out))
		e.Segment(abi.PT_PHDR, abi.PF_R, uint64(fileSize), layout.Address+uint64(fileSize), size, size, uint64(g.Arch.PointerSize))
		segments.Out = segments.Out[segmentSize:]
	}
	return append(e.Out, segments.Out...)
}
