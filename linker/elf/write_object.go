package elf

import (
	"cmp"
	abi "debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/internal/elfwrite"
	"github.com/tenon/tenon/linker/graph"
)

// A sectionKey says which blocks may share a section of an object.
type sectionKey struct {
	section  *graph.Section
	group    string
	retained bool
	priority int32 // of an initialiser
}

// An objectSection is a section of an object that is being written.
type objectSection struct {
	sectionKey
	header      sectionHeader
	blocks      []*graph.Block
	relocations elfwrite.Encoder
	index       uint32 // in the section table; its relocations, if it has any, come next
	symbol      uint32 // 0 until it has a section symbol
}

// A position is where a block lies in an object.
type position struct {
	in     *objectSection
	offset uint64
}

type objectWriter struct {
	elfwrite.Encoder
	graph     *graph.Graph
	sections  []*objectSection
	groups    []*objectGroup
	positions map[*graph.Block]position
	symbols   objectSymbols
}

type objectGroup struct {
	name      string
	members   []*objectSection
	signature uint32 // its symbol
}

// WriteObject returns a relocatable object for an x86-64 or AArch64 graph that is not linked. It
// leaves the graph as it is.
//
// The blocks of a section are joined, in order of Priority. Those in a comdat group, those that
// are marked Keep, and initialisers of each priority get a section of their own.
func WriteObject(g *graph.Graph) ([]byte, error) {
	if g.Arch == nil || g.Arch.ImplicitAddends {
		return nil, errors.New("objects can be written only for x86-64 and AArch64")
	}
	w := &objectWriter{Encoder: elfwrite.Encoder{Wide: true}, graph: g}
	if err := w.gather(); err != nil {
		return nil, err
	}
	w.writeContent()
	for _, s := range w.sections {
		if err := w.relocate(s); err != nil {
			return nil, err
		}
	}
	w.writeTables()
	return w.Out, nil
}

// gather gives each block its position.
func (w *objectWriter) gather() error {
	g := w.graph
	groupOf, apart := g.Groups(), map[*graph.Block]bool{} // apart: true to retain, false for a common symbol
	for _, s := range g.Symbols {
		if s.Block != nil && (s.Keep || s.Linkage == graph.Common) {
			apart[s.Block] = s.Linkage != graph.Common
		}
	}
	count := 0
	for _, s := range g.Sections {
		count += len(s.Blocks)
	}
	w.positions = make(map[*graph.Block]position, count)
	sections, groups := map[sectionKey]*objectSection{}, map[string]*objectGroup{}
	for _, from := range g.Sections {
		kind := kindOf(from.Name)
		array := kind == abi.SHT_INIT_ARRAY || kind == abi.SHT_FINI_ARRAY || kind == abi.SHT_PREINIT_ARRAY
		var s *objectSection
		for _, b := range inPriorityOrder(from.Blocks) {
			if err := checkExtent(b.Size, uint64(b.Align)); err != nil || uint64(len(b.Content)) > b.Size {
				return fmt.Errorf("%s: size %d, alignment %d and %d bytes of content do not go together", b, b.Size, b.Align, len(b.Content))
			}
			retained, listed := apart[b]
			if listed && !retained {
				continue
			}
			key := sectionKey{section: from}
			switch {
			case from.Name == graph.EHFrame: // linkers take this section apart themselves
			case array:
				key.group, key.priority = groupOf[b], b.Priority
			default:
				key.group, key.retained = groupOf[b], (retained || b.Keep) && from.Use != graph.Unloaded
			}
			if s == nil || s.sectionKey != key {
				if s = sections[key]; s == nil {
					s = w.newSection(key, kind, array, groups)
					sections[key] = s
				}
			}
			alignment := uint64(max(b.Align, 1))
			offset := align.Up(s.header.size, alignment)
			s.header.size, s.header.align = offset+b.Size, max(s.header.align, alignment)
			s.blocks, w.positions[b] = append(s.blocks, b), position{s, offset}
		}
	}
	return w.chooseKinds()
}

func inPriorityOrder(blocks []*graph.Block) []*graph.Block {
	order := func(a, b *graph.Block) int { return cmp.Compare(a.Priority, b.Priority) }
	if !slices.IsSortedFunc(blocks, order) {
		blocks = slices.Clone(blocks)
		slices.SortStableFunc(blocks, order)
	}
	return blocks
}

func (w *objectWriter) newSection(key sectionKey, kind abi.SectionType, array bool, groups map[string]*objectGroup) *objectSection {
	s := &objectSection{sectionKey: key, header: sectionHeader{kind: kind, flags: flagsOf[key.section.Use]}, relocations: elfwrite.Encoder{Wide: true}}
	if array {
		s.header.flags |= abi.SHF_WRITE
	}
	if key.retained {
		s.header.flags |= flagRetain
	}
	if key.group != "" {
		s.header.flags |= abi.SHF_GROUP
		group := groups[key.group]
		if group == nil {
			group = &objectGroup{name: key.group}
			groups[key.group], w.groups = group, append(w.groups, group)
		}
		group.members = append(group.members, s)
	}
	w.sections = append(w.sections, s)
	return s
}

// chooseKinds finds the sections that need no bytes in the file.
func (w *objectWriter) chooseKinds() error {
	const limit = 1 << 32
	total := uint64(0)
	for _, s := range w.sections {
		if (&graph.Section{Use: s.section.Use, Blocks: s.blocks}).NoBits() && isZeroSection(s.section.Name) {
			s.header.kind = abi.SHT_NOBITS
		} else if total += s.header.size; total >= limit {
			return fmt.Errorf("%s has more than the limit of 4 GiB of code and initialised data", w.graph.Name)
		}
	}
	return nil
}

func isZeroSection(name string) bool {
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	return stem == "bss" || stem == "tbss" || stem == "lbss" || stem == "sbss"
}

func (w *objectWriter) writeContent() {
	file, _, sectionSize := w.Sizes()
	end, tables := uint64(file), 1024+len(w.sections)*(2*sectionSize+128)
	for _, s := range w.sections {
		const enough = 64 // a linker copies the content, so the file need not honour large alignments
		if s.header.offset = align.Up(end, min(s.header.align, enough)); s.header.kind != abi.SHT_NOBITS {
			end = s.header.offset + s.header.size
		}
		edges := 0
		for _, b := range s.blocks {
			edges += len(b.Edges)
		}
		s.relocations.Out = make([]byte, 0, edges*relocationSize)
		tables += edges * relocationSize
	}
	for _, s := range w.graph.Symbols {
		tables += symbolSize + len(s.Name) + 1
	}
	w.Out = make([]byte, end, end+uint64(tables))
	for _, s := range w.sections {
		if s.header.kind != abi.SHT_NOBITS {
			for _, b := range s.blocks {
				copy(w.Out[s.header.offset+w.positions[b].offset:], b.Content)
			}
		}
	}
}

const relocationSize, symbolSize = 24, 24 // in ELFCLASS64

// relocate writes the edges that an assembler would resolve, and makes relocations of the rest.
func (w *objectWriter) relocate(s *objectSection) error {
	arch := w.graph.Arch
	for _, b := range s.blocks {
		start := w.positions[b].offset
		for _, e := range b.Edges {
			r, target, place := arch.Relocation(e.Kind), e.Target, start+uint64(e.Offset)
			if r == nil || r.Field != nil && uint64(e.Offset)+uint64(r.Field.Size) > b.Size {
				return fmt.Errorf("%s+%#x: relocation type %d is unknown for %s, or lies outside its block", b, e.Offset, e.Kind, arch.Name)
			}
			var to position
			if target.Block != nil && target.Linkage != graph.Common {
				if to = w.positions[target.Block]; to.in == nil {
					return fmt.Errorf("%s+%#x refers to %s, which is in another graph", b, e.Offset, target)
				}
			}
			// A GOT slot or a TLS offset belongs to a symbol. A plain local address needs only its section.
			bySection := to.in != nil && r.Value == graph.Address && !target.ThreadLocal && (target.Scope == graph.Local && !target.Indirect || b.Describes(target))
			addend := e.Addend
			if bySection {
				addend += int64(to.offset + target.Value)
			}
			distance := addend - int64(place)
			switch {
			case e.Kind == graph.BackDelta32:
				if !bySection || to.in != s {
					return fmt.Errorf("%s+%#x: the CIE of an unwind record must be in its section", b, e.Offset)
				}
				r.Field.Store(w.Out[s.header.offset+place:], -distance)
			case bySection && to.in == s && r.Base == graph.Place && r.Adjust == nil && r.Field.Fits(distance):
				r.Field.Store(w.Out[s.header.offset+place:], distance)
			case bySection:
				s.relocations.Address(place, uint64(w.symbols.ofSection(to.in))<<32|uint64(e.Kind), uint64(addend))
			default:
				s.relocations.Address(place, uint64(w.symbols.of(target))<<32|uint64(e.Kind), uint64(addend))
			}
		}
	}
	return nil
}

// name returns the name of the section in the file.
func (s *objectSection) name() string {
	if s.priority < 0 {
		return fmt.Sprintf("%s.%05d", s.section.Name, max(s.priority-graph.InitPriority(0), 0))
	}
	return s.section.Name
}

// writeTables appends the groups, relocations, symbols and section headers, and fills in the file header.
func (w *objectWriter) writeTables() {
	next := uint32(1 + len(w.groups)) // a group must come before its members
	for _, s := range w.sections {
		if s.index, next = next, next+1; len(s.relocations.Out) > 0 {
			next++
		}
	}
	symbolTable := next + 1 // after .note.GNU-stack
	table := w.encodeSymbols()

	headers, names, known := elfwrite.Encoder{Wide: true}, elfwrite.Strings{0}, map[string]uint32{}
	name := func(text string) uint32 {
		if known[text] == 0 {
			known[text] = names.Add(text)
		}
		return known[text]
	}
	add := func(text string, h sectionHeader, entrySize uint64, content []byte) {
		w.Align(int(h.align))
		h.name, h.offset, h.size = name(text), w.Offset(), uint64(len(content))
		w.Out = append(w.Out, content...)
		appendSection(&headers, h, 0, entrySize)
	}
	appendSection(&headers, sectionHeader{}, 0, 0)
	for _, group := range w.groups {
		var words elfwrite.Encoder
		words.Word(groupComdat)
		for _, s := range group.members {
			if words.Word(s.index); len(s.relocations.Out) > 0 {
				words.Word(s.index + 1)
			}
		}
		add(".group", sectionHeader{kind: abi.SHT_GROUP, link: symbolTable, info: table.index[group.signature], align: 4}, 4, words.Out)
	}
	for _, s := range w.sections {
		s.header.name = name(s.name())
		appendSection(&headers, s.header, 0, 0)
		if records := s.relocations.Out; len(records) > 0 {
			for at := 12; at < len(records); at += relocationSize {
				le.PutUint32(records[at:], table.index[le.Uint32(records[at:])])
			}
			flags := abi.SHF_INFO_LINK | s.header.flags&abi.SHF_GROUP
			add(".rela"+s.name(), sectionHeader{kind: abi.SHT_RELA, flags: flags, link: symbolTable, info: s.index, align: 8}, relocationSize, records)
		}
	}
	add(stackNote, sectionHeader{kind: abi.SHT_PROGBITS, align: 1}, 0, nil)
	add(".symtab", sectionHeader{kind: abi.SHT_SYMTAB, link: symbolTable + 1, info: table.locals, align: 8}, symbolSize, table.entries.Out)
	add(".strtab", sectionHeader{kind: abi.SHT_STRTAB, align: 1}, 0, table.names)
	if symbolTable >= uint32(abi.SHN_LORESERVE) {
		add(".symtab_shndx", sectionHeader{kind: abi.SHT_SYMTAB_SHNDX, link: symbolTable, align: 4}, 4, table.sections.Out)
	}
	name(".shstrtab")
	add(".shstrtab", sectionHeader{kind: abi.SHT_STRTAB, align: 1}, 0, names)
	w.finish(headers.Out)
}

func (w *objectWriter) finish(headers []byte) {
	_, _, size := w.Sizes()
	count := len(headers) / size
	w.Align(8)
	file := elfwrite.Encoder{Wide: true}
	file.Header(abi.ET_REL, abi.Machine(w.graph.Arch.Machine), 0, 0, w.Offset(), count)
	if count >= int(abi.SHN_LORESERVE) { // the numbers that do not fit go in the first section's header
		le.PutUint32(file.Out[60:], uint32(abi.SHN_XINDEX)<<16)
		le.PutUint64(headers[32:], uint64(count))
		le.PutUint32(headers[40:], uint32(count-1))
	}
	// GNU tools honour indirect functions and SHF_GNU_RETAIN only in an object that claims their ABI.
	if slices.ContainsFunc(w.sections, func(s *objectSection) bool { return s.retained }) ||
		slices.ContainsFunc(w.graph.Symbols, func(s *graph.Symbol) bool { return s.Indirect }) {
		file.Out[abi.EI_OSABI] = byte(abi.ELFOSABI_LINUX)
	}
	copy(w.Out, file.Out)
	w.Out = append(w.Out, headers...)
}
