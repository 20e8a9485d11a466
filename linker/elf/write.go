package elf

import (
	"cmp"
	abi "debug/elf"
	"errors"
	"fmt"

	"github.com/tenon/tenon/internal/elfwrite"
	"github.com/tenon/tenon/linker/graph"
)

// maxSegments counts three that are loaded, and those for TLS, two kinds of unwind index and the stack.
const maxSegments = 7

// ReserveHeader makes room for the ELF header at the start of a graph that is not yet linked,
// so that the running program can read its own program headers.
func ReserveHeader(g *graph.Graph) {
	file, segment, _ := (&elfwrite.Encoder{Wide: g.Arch.PointerSize == 8}).Sizes()
	g.AddSection(graph.Header, graph.Code).AddBlock(make([]byte, file+maxSegments*segment), 8).Keep = true
}

// TrailerSize returns at least the number of bytes that Executable appends to the image of a pruned graph.
func TrailerSize(g *graph.Graph) int {
	const sectionSize, fixed = 64, 512
	size := fixed + len(g.Symbols)*symbolSize
	for _, s := range g.Symbols {
		size += len(s.Name) + 1
	}
	for _, s := range g.Sections {
		size += sectionSize + len(s.Name) + 1
	}
	return size
}

// An executable is a file being written.
type executable struct {
	elfwrite.Encoder
	graph *graph.Graph
	shift uint64 // from an address to its offset in the file
	index map[*graph.Section]int
}

// Executable returns a static executable, with a symbol table, for a linked graph and the bytes of
// its allocation. It may write to image and extend it. pageSize is that of the graph's Memory.
func Executable(g *graph.Graph, image []byte, entry, pageSize uint64) ([]byte, error) {
	if g.Layout.Address%pageSize != 0 {
		return nil, fmt.Errorf("an ELF executable must start on a multiple of %#x", pageSize)
	}
	x := &executable{Encoder: elfwrite.Encoder{Out: image, Wide: g.Arch.PointerSize == 8}, graph: g, shift: -g.Layout.Address, index: map[*graph.Section]int{}}
	if header := g.Section(graph.Header); header == nil || header.Size == 0 {
		x.Out = append(make([]byte, pageSize), image...)
		x.shift += pageSize
	}
	var sections []*graph.Section
	for _, s := range g.Sections {
		if s.Size > 0 && s.Name != graph.Header {
			sections = append(sections, s)
			x.index[s] = len(sections)
		}
	}
	if len(sections)+3 >= int(abi.SHN_LORESERVE) {
		return nil, errors.New("an ELF executable cannot have more than 65,000 differently named sections")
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
		appendSection(&headers, x.describe(s, name(s.Name)), s.Address, 0)
	}
	appendSection(&headers, sectionHeader{
		name: name(".symtab"), kind: abi.SHT_SYMTAB, offset: symbols, size: symbolsEnd - symbols,
		link: uint32(len(sections) + 2), info: locals, align: 8,
	}, 0, 8+2*uint64(g.Arch.PointerSize))
	last := name(".strtab")
	appendSection(&headers, sectionHeader{name: last, kind: abi.SHT_STRTAB, offset: symbolsEnd, size: uint64(namesSize) + uint64(len(sectionNames)), align: 1}, 0, 0)
	x.Out = append(x.Out, sectionNames...)
	x.Align(8)
	copy(x.Out, x.header(entry, pageSize, x.Offset(), len(sections)+3))
	return append(x.Out, headers.Out...), nil
}

func appendSection(e *elfwrite.Encoder, h sectionHeader, address, entrySize uint64) {
	e.Word(h.name, uint32(h.kind))
	e.Address(uint64(h.flags), address, h.offset, h.size)
	e.Word(h.link, h.info)
	e.Address(h.align, entrySize)
}

func (x *executable) describe(s *graph.Section, name uint32) sectionHeader {
	h := sectionHeader{name: name, kind: abi.SHT_PROGBITS, offset: s.Address + x.shift, size: s.Size, align: s.Align()}
	if h.flags = flagsOf[s.Use]; s.NoBits() {
		h.kind = abi.SHT_NOBITS
	}
	return h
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
	for s := range x.listed {
		if s.Scope == graph.Local {
			locals++
		}
		section := int(abi.SHN_ABS)
		if s.Block != nil {
			section = cmp.Or(x.index[s.Block.Section], section)
		}
		info, visibility := symbolInfo(s)
		x.Symbol(namesSize, info, visibility, section, x.graph.Definition(s).Address, s.Size)
		namesSize += uint32(len(s.Name)) + 1
	}
	return locals, namesSize
}

// header returns the file header and the program headers.
func (x *executable) header(entry, pageSize, sectionTable uint64, sections int) []byte {
	segments, count := elfwrite.Encoder{Wide: x.Wide}, 0
	add := func(kind abi.ProgType, rights abi.ProgFlag, address, filled, size, align uint64) {
		count++
		segments.Segment(kind, rights, address+x.shift, address, filled, size, align)
	}
	layout := &x.graph.Layout
	for _, s := range layout.Segments {
		rights := abi.PF_R | [...]abi.ProgFlag{graph.Code: abi.PF_X, graph.Writable: abi.PF_W}[s.Use]
		add(abi.PT_LOAD, rights, layout.Address+s.Offset, min(s.Size, max(layout.Filled, s.Offset)-s.Offset), s.Size, pageSize)
	}
	if t := layout.Threads; t.Align != 0 {
		add(abi.PT_TLS, abi.PF_R, t.Address, t.Filled, t.Size, t.Align)
	}
	if index := x.graph.Section(graph.UnwindIndex); index != nil {
		add(abi.PT_ARM_EXIDX, abi.PF_R, index.Address, index.Size, index.Size, 4)
	}
	if index := x.graph.Section(graph.FrameIndex); index != nil {
		add(abi.PT_GNU_EH_FRAME, abi.PF_R, index.Address, index.Size, index.Size, 4)
	}
	add(abi.PT_GNU_STACK, abi.PF_R|abi.PF_W, -x.shift, 0, 0, 16)

	e := elfwrite.Encoder{Wide: x.Wide}
	e.Header(abi.ET_EXEC, abi.Machine(x.graph.Arch.Machine), entry, count, sectionTable, sections)
	return append(e.Out, segments.Out...)
}
