package elf

import (
	"cmp"
	abi "debug/elf"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/elfwrite"
	"github.com/tenon/tenon/linker/graph"
)

// The sections that the dynamic loader reads.
const (
	interpSection   = ".interp"
	dynamicSection  = ".dynamic"
	symbolsSection  = ".dynsym"
	stringsSection  = ".dynstr"
	hashSection     = ".gnu.hash"
	versionsSection = ".gnu.version"
	needsSection    = ".gnu.version_r"
)

func relocationsSection(arch *graph.Arch) string {
	if arch.ImplicitAddends {
		return ".rel.dyn"
	}
	return ".rela.dyn"
}

// dynamicTables holds the tables whose size is known before the graph has addresses, and whose content only after.
type dynamicTables struct {
	symbols []*dynamicSymbol // from index 1
	entries []dynamicEntry

	dynamic, symbolBlock, relocationBlock *graph.Block
}

// A dynamicEntry has a number, or else the address of a section.
type dynamicEntry struct {
	tag     abi.DynTag
	value   uint64
	section *graph.Section
}

// reserve adds the dynamic section early, since code may refer to it as _DYNAMIC.
func (t *dynamicTables) reserve(g *graph.Graph) {
	t.dynamic = g.AddSection(dynamicSection, graph.Relocated).AddBlock([]byte{}, g.Arch.PointerSize)
	t.dynamic.Keep = true
	for _, s := range g.Symbols {
		if s.Kind == graph.External && s.Name == "_DYNAMIC" {
			s.MoveTo(t.dynamic.At(0))
			s.Scope = graph.Local
		}
	}
}

// LoadName returns the name under which a program asks the loader for the library.
func (s *Shared) LoadName() string {
	if s.Input.Pinned || s.Soname == "" {
		return cmp.Or(s.Input.LoadName, s.Input.Name)
	}
	return s.Soname
}

// measureTables adds the loader's tables to the graph.
func (d *Dynamic) measureTables(g *graph.Graph) error {
	t, word := &d.tables, g.Arch.PointerSize
	number := func(tag abi.DynTag, value uint64) {
		t.entries = append(t.entries, dynamicEntry{tag: tag, value: value})
	}
	add := func(name string, tag abi.DynTag, content []byte, alignment uint32) *graph.Block {
		b := g.AddSection(name, graph.ReadOnly).AddBlock(content, alignment)
		t.entries = append(t.entries, dynamicEntry{tag: tag, section: b.Section})
		return b
	}
	g.AddSection(interpSection, graph.ReadOnly).AddBlock([]byte(d.Loader+"\x00"), 1)
	text, libraryNames := elfwrite.Strings{0}, map[*Shared]uint32{}
	for _, library := range d.Libraries {
		libraryNames[library] = text.Add(library.LoadName())
		number(abi.DT_NEEDED, uint64(libraryNames[library]))
	}
	if d.RunPath != "" {
		number(abi.DT_RUNPATH, uint64(text.Add(d.RunPath)))
	}

	hashes := d.orderSymbols(&text)
	add(hashSection, abi.DT_GNU_HASH, encodeGNUHash(hashes, uint32(1+len(t.symbols)-len(hashes)), word == 8), word)
	t.symbolBlock = add(symbolsSection, abi.DT_SYMTAB, make([]byte, (1+len(t.symbols))*int(8+2*word)), word)
	number(abi.DT_SYMENT, uint64(8+2*word))
	versions, needs, count, err := d.encodeVersions(&text, libraryNames)
	if err != nil {
		return err
	}
	if count > 0 {
		add(versionsSection, abi.DT_VERSYM, versions, 2)
		add(needsSection, abi.DT_VERNEED, needs, 4)
		number(abi.DT_VERNEEDNUM, count)
	}
	add(stringsSection, abi.DT_STRTAB, text, 1)
	number(abi.DT_STRSZ, uint64(len(text)))
	if len(d.relocations) > 0 {
		table, size, entry, stride := abi.DT_RELA, abi.DT_RELASZ, abi.DT_RELAENT, 3*word
		if g.Arch.ImplicitAddends {
			table, size, entry, stride = abi.DT_REL, abi.DT_RELSZ, abi.DT_RELENT, 2*word
		}
		t.relocationBlock = add(relocationsSection(g.Arch), table, make([]byte, len(d.relocations)*int(stride)), word)
		number(size, t.relocationBlock.Size)
		number(entry, uint64(stride))
	}
	t.listArrays(g)
	number(abi.DT_FLAGS, uint64(abi.DF_BIND_NOW))
	number(abi.DT_FLAGS_1, uint64(abi.DF_1_NOW))
	number(abi.DT_DEBUG, 0) // the loader puts its list of libraries here, for debuggers
	number(abi.DT_NULL, 0)
	t.dynamic.Size = uint64(len(t.entries)) * 2 * uint64(word)
	return nil
}

func (t *dynamicTables) listArrays(g *graph.Graph) {
	for _, array := range [...]struct {
		name        string
		start, size abi.DynTag
	}{
		{graph.PreinitArray, abi.DT_PREINIT_ARRAY, abi.DT_PREINIT_ARRAYSZ},
		{graph.InitArray, abi.DT_INIT_ARRAY, abi.DT_INIT_ARRAYSZ},
		{graph.FiniArray, abi.DT_FINI_ARRAY, abi.DT_FINI_ARRAYSZ},
	} {
		if s := g.Section(array.name); s != nil && len(s.Blocks) > 0 {
			t.entries = append(t.entries, dynamicEntry{tag: array.start, section: s}, dynamicEntry{tag: array.size, section: s})
		}
	}
}

// orderSymbols lists the imports that the loader must find elsewhere, and then, by hash bucket, the
// symbols that it may find here. It returns the hashes of those.
func (d *Dynamic) orderSymbols(text *elfwrite.Strings) (hashes []uint32) {
	t := &d.tables
	var visible []*dynamicSymbol
	for _, s := range d.imports {
		if s.fixed {
			visible = append(visible, s)
		} else {
			t.symbols = append(t.symbols, s)
		}
	}
	for _, s := range d.Exports {
		visible = append(visible, &dynamicSymbol{Symbol: s, from: SharedSymbol{Name: s.Name}})
	}
	for _, s := range visible {
		s.hash = gnuHashOf(s.from.Name)
	}
	buckets := hashBuckets(len(visible))
	slices.SortStableFunc(visible, func(a, b *dynamicSymbol) int { return cmp.Compare(a.hash%buckets, b.hash%buckets) })
	for _, s := range visible {
		t.symbols, hashes = append(t.symbols, s), append(hashes, s.hash)
	}
	for i, s := range t.symbols {
		s.index, s.nameOffset = uint32(1+i), text.Add(s.from.Name)
	}
	return hashes
}

// encodeVersions returns the version of each symbol, and the records of the versions that count libraries must have.
func (d *Dynamic) encodeVersions(text *elfwrite.Strings, libraryNames map[*Shared]uint32) (versions, needs []byte, count uint64, err error) {
	const unversioned, recordSize = 1, 16
	versions = make([]byte, 2*(1+len(d.tables.symbols)))
	for _, s := range d.tables.symbols {
		le.PutUint16(versions[2*s.index:], unversioned)
	}
	var e elfwrite.Encoder
	next, previous, imports := uint32(unversioned+1), 0, d.importsByLibrary()
	for _, library := range d.Libraries {
		var wanted []string
		numbers := map[string]uint32{}
		for _, s := range imports[library] {
			if version := s.from.Version; version != "" {
				if numbers[version] == 0 {
					numbers[version], wanted = next+uint32(len(wanted)), append(wanted, version)
				}
				le.PutUint16(versions[2*s.index:], uint16(numbers[version]))
			}
		}
		if next+uint32(len(wanted)) > hiddenVersion {
			return nil, nil, 0, fmt.Errorf("%s: with this library, the program needs more than the %d symbol versions that ELF allows", library.Input.Name, hiddenVersion-2)
		}
		if wanted == nil {
			continue
		}
		if count++; count > 1 {
			le.PutUint32(e.Out[previous+12:], uint32(len(e.Out)-previous))
		}
		previous = len(e.Out)
		e.Word(1|uint32(len(wanted))<<16, libraryNames[library], recordSize, 0)
		for _, version := range wanted {
			e.Word(sysvHashOf(version), next<<16, text.Add(version), recordSize)
			next++
		}
		le.PutUint32(e.Out[len(e.Out)-4:], 0)
	}
	return versions, e.Out, count, nil
}

// fillTables writes the tables that hold addresses.
func (d *Dynamic) fillTables(g *graph.Graph) error {
	t := &d.tables
	into := func(b *graph.Block) elfwrite.Encoder {
		return elfwrite.Encoder{Out: b.Content[:0], Wide: g.Arch.PointerSize == 8}
	}
	e := into(t.dynamic)
	for _, entry := range t.entries {
		switch {
		case entry.tag == abi.DT_PREINIT_ARRAYSZ || entry.tag == abi.DT_INIT_ARRAYSZ || entry.tag == abi.DT_FINI_ARRAYSZ:
			entry.value = entry.section.Size
		case entry.section != nil:
			entry.value = entry.section.Address
		}
		e.Address(uint64(entry.tag), entry.value)
	}

	e = into(t.symbolBlock)
	e.Symbol(0, 0, 0, 0, 0, 0)
	_, indexes := numberSections(g)
	for _, s := range t.symbols {
		s.encode(&e, g, indexes)
	}

	if t.relocationBlock != nil {
		e = into(t.relocationBlock)
	}
	for _, r := range d.relocations {
		index := uint64(0)
		if r.symbol != nil {
			index = uint64(r.symbol.index)
		} else {
			r.addend = int64(r.resolver.Address())
		}
		if g.Arch.ImplicitAddends {
			e.Address(r.block.Address+r.offset, index<<8|uint64(r.kind))
		} else {
			e.Address(r.block.Address+r.offset, index<<32|uint64(r.kind), uint64(r.addend))
		}
	}
	return nil
}

func (s *dynamicSymbol) encode(e *elfwrite.Encoder, g *graph.Graph, indexes map[*graph.Section]int) {
	if s.from.Library == nil {
		public := *s.Symbol
		public.Scope = graph.Exported // _end and its like are local but for this table
		info, other := symbolInfo(&public)
		e.Symbol(s.nameOffset, info, other, sectionIndex(s.Symbol, indexes), g.Definition(s.Symbol).Address, s.Size)
		return
	}
	bind, kind := abi.STB_GLOBAL, s.from.entry.kind
	if s.weak {
		bind = abi.STB_WEAK
	}
	if s.from.isCode() {
		kind = abi.STT_FUNC
	}
	switch info := abi.ST_INFO(bind, kind); {
	case !s.fixed:
		e.Symbol(s.nameOffset, info, 0, 0, 0, 0)
	case kind == abi.STT_FUNC: // undefined, so that its own slot is bound to the real function
		e.Symbol(s.nameOffset, info, 0, 0, s.Address(), 0)
	default:
		e.Symbol(s.nameOffset, info, 0, sectionIndex(s.Symbol, indexes), s.Address(), s.Size)
	}
}
