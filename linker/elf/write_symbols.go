package elf

import (
	"cmp"
	abi "debug/elf"

	"github.com/tenon/tenon/internal/elfwrite"
	"github.com/tenon/tenon/linker/graph"
)

// objectSymbols numbers the symbols of an object in order of first use, from 1. ELF wants the local
// ones first, so encodeSymbols gives each its final index.
type objectSymbols struct {
	list    []objectSymbol
	numbers map[*graph.Symbol]uint32
}

// An objectSymbol is a symbol of the graph, or stands for a section.
type objectSymbol struct {
	*graph.Symbol
	section *objectSection
}

func (t *objectSymbols) add(s objectSymbol) uint32 {
	t.list = append(t.list, s)
	return uint32(len(t.list))
}

func (t *objectSymbols) of(s *graph.Symbol) uint32 {
	n := t.numbers[s]
	if n == 0 {
		if t.numbers == nil {
			t.numbers = map[*graph.Symbol]uint32{}
		}
		n = t.add(objectSymbol{Symbol: s})
		t.numbers[s] = n
	}
	return n
}

func (t *objectSymbols) ofSection(s *objectSection) uint32 {
	if s.symbol == 0 {
		s.symbol = t.add(objectSymbol{section: s})
	}
	return s.symbol
}

// A symbolTable is the encoded symbols of an object.
type symbolTable struct {
	entries, sections elfwrite.Encoder // the second is for SHT_SYMTAB_SHNDX
	names             elfwrite.Strings
	index             []uint32 // by number in objectSymbols
	count, locals     uint32
}

func (t *symbolTable) add(name string, info, other byte, section uint32, special abi.SectionIndex, value, size uint64) {
	offset, short, long := uint32(0), cmp.Or(int(special), int(section)), uint32(0)
	if name != "" {
		offset = t.names.Add(name)
	}
	if section >= uint32(abi.SHN_LORESERVE) {
		short, long = int(abi.SHN_XINDEX), section
	}
	t.entries.Symbol(offset, info, other, short, value, size)
	t.sections.Word(long)
	t.count++
}

// encodeSymbols lists every definition, and the references that some relocation uses.
func (w *objectWriter) encodeSymbols() *symbolTable {
	defined := make(map[string]uint32, len(w.groups))
	for _, group := range w.groups {
		defined[group.name] = 0
	}
	for _, s := range w.graph.Symbols {
		if s.Kind == graph.External && !s.Keep {
			continue
		}
		n := w.symbols.of(s)
		if _, signs := defined[s.Name]; signs {
			defined[s.Name] = n
		}
	}
	for _, group := range w.groups {
		if group.signature = defined[group.name]; group.signature == 0 {
			group.signature = w.symbols.of(&graph.Symbol{Name: group.name, Kind: graph.Defined, Scope: graph.Local, Block: group.members[0].blocks[0]})
		}
	}

	list := w.symbols.list
	t := &symbolTable{entries: elfwrite.Encoder{Wide: true, Out: make([]byte, 0, (len(list)+2)*symbolSize)}, names: elfwrite.Strings{0}, index: make([]uint32, 1+len(list))}
	t.add("", 0, 0, 0, 0, 0, 0)
	for _, local := range [...]bool{true, false} {
		t.locals = t.count
		for i, s := range list {
			if (s.Symbol == nil || s.Scope == graph.Local) == local {
				t.index[1+i] = t.count
				w.encodeSymbol(t, s)
			}
		}
	}
	return t
}

func (w *objectWriter) encodeSymbol(t *symbolTable, s objectSymbol) {
	if s.Symbol == nil {
		t.add("", abi.ST_INFO(abi.STB_LOCAL, abi.STT_SECTION), 0, s.section.index, 0, 0, 0)
		return
	}
	info, other := symbolInfo(s.Symbol)
	switch {
	case s.Kind == graph.External:
		t.add(s.Name, info, other, 0, 0, 0, 0)
	case s.Kind == graph.Absolute:
		t.add(s.Name, info, other, 0, abi.SHN_ABS, s.Value, s.Size)
	case s.Linkage == graph.Common:
		t.add(s.Name, info, other, 0, abi.SHN_COMMON, uint64(max(s.Block.Align, 1)), s.Block.Size)
	default:
		at := w.positions[s.Block]
		t.add(s.Name, info, other, at.in.index, 0, at.offset+s.Value, s.Size)
	}
}
