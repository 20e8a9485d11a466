package elf

import (
	abi "debug/elf"
	"errors"
	"fmt"

	"github.com/tenon/tenon/linker/graph"
)

// maxSegments counts three that are loaded, and those for TLS, ARM's unwind index and the stack.
const maxSegments = 6

func headerSize(arch *graph.Arch) (file, segment, section int) {
	if arch.PointerSize == 8 {
		return 64, 56, 64
	}
	return 52, 32, 40
}

// ReserveHeader makes room for the ELF header at the start of a graph that is not yet linked,
// so that the running program can read its own program headers.
func ReserveHeader(g *graph.Graph) {
	file, segment, _ := headerSize(g.Arch)
	g.AddSection(graph.Header, graph.Code).AddBlock(make([]byte, file+maxSegments*segment), 8).Keep = true
}

// An encoder appends the fields of ELF structures.
type encoder struct {
	out  []byte
	wide bool
}

func (e *encoder) half(values ...int) {
	for _, v := range values {
		e.out = le.AppendUint16(e.out, uint16(v))
	}
}

func (e *encoder) word(values ...uint32) {
	for _, v := range values {
		e.out = le.AppendUint32(e.out, v)
	}
}

func (e *encoder) address(values ...uint64) {
	for _, v := range values {
		if e.wide {
			e.out = le.AppendUint64(e.out, v)
		} else {
			e.word(uint32(v))
		}
	}
}

func (e *encoder) align(n int) { e.out = append(e.out, make([]byte, -len(e.out)&(n-1))...) }

type stringTable []byte

func (t *stringTable) add(s string) uint32 {
	offset := len(*t)
	*t = append(append(*t, s...), 0)
	return uint32(offset)
}

// An executable is a file being written.
type executable struct {
	encoder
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
	x := &executable{encoder: encoder{out: image, wide: g.Arch.PointerSize == 8}, graph: g, shift: -g.Layout.Address, index: map[*graph.Section]int{}}
	if header := g.Section(graph.Header); header == nil || header.Size == 0 {
		x.out = append(make([]byte, pageSize), image...)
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

	names := stringTable{0}
	x.align(8)
	symbols := uint64(len(x.out))
	locals := x.symbolTable(&names)
	symbolsEnd := uint64(len(x.out))
	headers := encoder{wide: x.wide}
	headers.section(sectionHeader{}, 0, 0)
	for _, s := range sections {
		headers.section(x.describe(s, names.add(s.Name)), s.Address, 0)
	}
	headers.section(sectionHeader{
		name: names.add(".symtab"), kind: abi.SHT_SYMTAB, offset: symbols, size: symbolsEnd - symbols,
		link: uint32(len(sections) + 2), info: locals, align: 8,
	}, 0, 8+2*uint64(g.Arch.PointerSize))
	last := names.add(".strtab")
	headers.section(sectionHeader{name: last, kind: abi.SHT_STRTAB, offset: symbolsEnd, size: uint64(len(names)), align: 1}, 0, 0)
	x.out = append(x.out, names...)
	x.align(8)
	copy(x.out, x.header(entry, pageSize, uint64(len(x.out)), len(sections)+3))
	return append(x.out, headers.out...), nil
}

func (e *encoder) section(h sectionHeader, address, entrySize uint64) {
	e.word(h.name, uint32(h.kind))
	e.address(uint64(h.flags), address, h.offset, h.size)
	e.word(h.link, h.info)
	e.address(h.align, entrySize)
}

func (x *executable) describe(s *graph.Section, name uint32) sectionHeader {
	h := sectionHeader{name: name, kind: abi.SHT_PROGBITS, offset: s.Address + x.shift, size: s.Size, align: s.Align()}
	h.flags = abi.SHF_ALLOC | [...]abi.SectionFlag{
		graph.Code: abi.SHF_EXECINSTR, graph.ThreadLocal: abi.SHF_TLS | abi.SHF_WRITE, graph.Writable: abi.SHF_WRITE,
	}[s.Use]
	if s.Use >= graph.ThreadLocal && s.ZeroFilled() {
		h.kind = abi.SHT_NOBITS
	}
	return h
}

// symbolTable writes the local symbols and then the others, and returns the number of the former.
func (x *executable) symbolTable(names *stringTable) (locals uint32) {
	x.symbol(0, 0, 0, 0, 0, 0)
	locals = 1
	for _, wantLocal := range []bool{true, false} {
		for _, s := range x.graph.Symbols {
			if (s.Scope == graph.Local) != wantLocal || s.Kind == graph.External && s.Value == 0 {
				continue
			}
			bind, kind, visibility := abi.STB_GLOBAL, abi.STT_NOTYPE, abi.STV_DEFAULT
			switch {
			case wantLocal:
				bind = abi.STB_LOCAL
				locals++
			case s.Linkage == graph.Weak:
				bind = abi.STB_WEAK
			}
			if s.Scope == graph.Hidden {
				visibility = abi.STV_HIDDEN
			}
			section := int(abi.SHN_ABS)
			if s.Block != nil && x.index[s.Block.Section] != 0 {
				section = x.index[s.Block.Section]
			}
			switch {
			case s.ThreadLocal:
				kind = abi.STT_TLS
			case s.Callable:
				kind = abi.STT_FUNC
			case s.Size > 0:
				kind = abi.STT_OBJECT
			}
			x.symbol(names.add(s.Name), abi.ST_INFO(bind, kind), byte(visibility), section, x.graph.Definition(s).Address, s.Size)
		}
	}
	return locals
}

func (e *encoder) symbol(name uint32, info, other byte, section int, value, size uint64) {
	e.word(name)
	if !e.wide {
		e.address(value, size)
	}
	e.out = append(e.out, info, other)
	e.half(section)
	if e.wide {
		e.address(value, size)
	}
}

// header returns the file header and the program headers.
func (x *executable) header(entry, pageSize, sectionTable uint64, sections int) []byte {
	segments, count := encoder{wide: x.wide}, 0
	add := func(kind abi.ProgType, rights abi.ProgFlag, address, filled, size, align uint64) {
		count++
		if segments.word(uint32(kind)); x.wide {
			segments.word(uint32(rights))
		}
		segments.address(address+x.shift, address, address, filled, size)
		if !x.wide {
			segments.word(uint32(rights))
		}
		segments.address(align)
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
	add(abi.PT_GNU_STACK, abi.PF_R|abi.PF_W, -x.shift, 0, 0, 16)

	arch := x.graph.Arch
	file, segment, section := headerSize(arch)
	e := encoder{wide: x.wide, out: append([]byte(abi.ELFMAG), byte(arch.PointerSize/4), byte(abi.ELFDATA2LSB), byte(abi.EV_CURRENT))}
	e.align(abi.EI_NIDENT)
	e.half(int(abi.ET_EXEC), int(arch.Machine))
	e.word(uint32(abi.EV_CURRENT))
	e.address(entry, uint64(file), sectionTable)
	const armEABI5 = 0x05000000
	if abi.Machine(arch.Machine) == abi.EM_ARM {
		e.word(armEABI5)
	} else {
		e.word(0)
	}
	e.half(file, segment, count, section, sections, sections-1)
	return append(e.out, segments.out...)
}
