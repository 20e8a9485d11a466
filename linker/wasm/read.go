package wasm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/wasmbin"
)

// Is reports whether data starts like a WebAssembly module or object.
func Is(data []byte) bool { return wasmbin.Is(data) }

// ErrLinked is the cause of Read's error for a module that is not an object.
var ErrLinked = errors.New("it is a linked WebAssembly module, not an object; compile with -c")

// Read parses an object, without its debug sections. The result points into data.
func Read(name string, data []byte) (*Object, error) {
	p := parser{Object: &Object{Name: name}}
	if err := p.parse(data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return p.Object, nil
}

type parser struct {
	*Object
	wasmbin.Reader
	imports [wasmbin.ExternTag + 1][]wasmbin.Import
	exports map[uint32]string // by function index
	// Where each function and segment starts in its section, which is what relocations count from.
	functionStarts, segmentStarts []uint32
	// isRelocated is by section ID.
	isRelocated [wasmbin.SectionData + 1]bool
}

func (p *parser) parse(data []byte) error {
	sections, err := wasmbin.Sections(data)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(sections, func(s wasmbin.Section) bool { return s.Name == "linking" }) {
		return ErrLinked
	}
	last := byte(0)
	for n, s := range sections {
		p.Rest = s.Content
		if s.ID != wasmbin.SectionCustom && s.ID < wasmbin.SectionDataCount {
			if s.ID <= last || len(p.Symbols) > 0 {
				return fmt.Errorf("section %d is out of order", n)
			}
			last = s.ID
		}
		switch {
		case s.Name == "linking":
			p.linking()
		case s.Name == adaptSection:
			p.AdaptWidths = true
		case strings.HasPrefix(s.Name, "reloc."):
			p.relocations(sections)
		case s.ID != wasmbin.SectionCustom && s.ID != wasmbin.SectionDataCount:
			p.section(s)
		}
		if p.Err != nil {
			return fmt.Errorf("section %d: %w", n, p.Err)
		}
	}
	if len(p.functionStarts) != len(p.Functions) {
		return fmt.Errorf("it declares %d functions and has the code of %d", len(p.Functions), len(p.functionStarts))
	}
	names := int64(0)
	for i := range p.Symbols {
		s := &p.Symbols[i]
		names += int64(max(len(s.Name), len(s.Module), len(s.Field)))
	}
	if names > namesPerByte*int64(len(data)) {
		return errors.New("its symbols repeat the names of its imports or exports too often")
	}
	return nil
}

// countUpTo returns the length of a vector that adds to a table.
func (p *parser) countUpTo(limit, present int, what string) int {
	n := p.Count()
	if n > limit-present {
		p.Fail("it has %d %s, and the limit is %d", int64(present)+int64(n), what, limit)
		return 0
	}
	return n
}

// at returns an element of a table, or fails.
func at[T any](p *parser, table []T, index uint32, what string) *T {
	if uint64(index) >= uint64(len(table)) {
		p.Fail("there is no %s %d", what, index)
		return new(T)
	}
	return &table[index]
}

func (p *parser) section(s wasmbin.Section) {
	offset := func(b []byte) uint32 { return uint32(len(s.Content) - len(p.Rest) - len(b)) }
	for i, n := 0, p.countUpTo(mostEntries, 0, "entries"); i < n && p.Err == nil; i++ {
		switch s.ID {
		case wasmbin.SectionType:
			if p.Byte() != wasmbin.FuncType {
				p.Fail("type %d is not a function type", i)
			}
			t := Signature{Params: p.Reader.Name(), Results: p.Reader.Name()}
			if p.Types = append(p.Types, t); max(len(t.Params), len(t.Results)) > mostValues {
				p.Fail("type %d has more than %d parameters or results", i, mostValues)
			}
		case wasmbin.SectionImport:
			p.addImport(p.Import())
		case wasmbin.SectionFunction:
			p.Functions = append(p.Functions, Function{Type: *at(p, p.Types, p.Uint(), "type")})
		case wasmbin.SectionGlobal:
			p.Globals = append(p.Globals, Global{Type: p.Byte(), Mutable: p.Byte() != 0, Init: p.constant()})
		case wasmbin.SectionExport:
			if name, kind, index := p.Reader.Name(), p.Byte(), p.Uint(); kind == wasmbin.ExternFunction {
				if p.exports == nil {
					p.exports = map[uint32]string{}
				}
				p.exports[index] = name
			}
		case wasmbin.SectionCode:
			body := p.Bytes()
			at(p, p.Functions, uint32(i), "function").Bytes = body
			p.functionStarts = append(p.functionStarts, offset(body))
		case wasmbin.SectionData:
			if p.Uint() == 0 { // active
				p.constant()
			}
			content := p.Bytes()
			p.Segments = append(p.Segments, Segment{Chunk: Chunk{Bytes: content}, Size: uint32(len(content))})
			p.segmentStarts = append(p.segmentStarts, offset(content))
		case wasmbin.SectionTable:
			p.Fail("it defines a table, which Tenon does not link")
		default:
			return
		}
	}
}

func (p *parser) addImport(i wasmbin.Import) {
	const memory64 = 4
	if i.Kind == wasmbin.ExternMemory && i.Type&memory64 != 0 {
		p.Fail("it is for wasm64, and Tenon links wasm32")
	}
	if p.Err == nil {
		p.imports[i.Kind] = append(p.imports[i.Kind], i)
	}
}

// constant reads an expression of one instruction, and returns it without its end.
func (p *parser) constant() []byte {
	start := p.Rest
	switch p.Byte() {
	case wasmbin.I32Const, wasmbin.I64Const, wasmbin.RefNull:
		p.Int()
	case wasmbin.F32Const:
		p.Take(4)
	case wasmbin.F64Const:
		p.Take(8)
	}
	expression := start[:len(start)-len(p.Rest)]
	if p.Byte() != wasmbin.End {
		p.Fail("an initial value is not a constant")
	}
	return expression
}

func (p *parser) linking() {
	if version := p.Uint(); version != linkingVersion {
		p.Fail("its linking section has version %d, and Tenon reads %d", version, linkingVersion)
	}
	for len(p.Rest) > 0 {
		id, content := p.Byte(), p.Bytes()
		rest := p.Rest
		p.Rest = content
		var n int
		switch id {
		case subsectionSymbols:
			const shortestSymbol = 3
			n = p.countUpTo(mostSymbols, len(p.Symbols), "symbols")
			p.Symbols = slices.Grow(p.Symbols, min(n, len(content)/shortestSymbol))
		case subsectionSegments:
			n = p.Count()
		case subsectionInits:
			n = p.countUpTo(mostEntries, len(p.Inits), "constructors")
		case subsectionComdats:
			n = p.countUpTo(mostEntries, len(p.Comdats), "comdats")
		}
		for i := 0; i < n && p.Err == nil; i++ {
			switch id {
			case subsectionSymbols:
				p.Symbols = append(p.Symbols, p.symbol())
			case subsectionSegments:
				s := at(p, p.Segments, uint32(i), "segment")
				s.Name, s.AlignLog, s.Retain = p.Reader.Name(), uint8(min(p.Uint(), 31)), p.Uint()&segmentRetain != 0
			case subsectionInits:
				init := Init{Priority: p.Uint(), Symbol: p.Uint()}
				if s := at(p, p.Symbols, init.Symbol, "symbol"); s.Kind != KindFunction || len(s.Type.Results) > 1 {
					p.Fail("the constructor %s is not a function with at most one result", s.Name)
				}
				p.Inits = append(p.Inits, init)
			case subsectionComdats:
				p.comdat()
			}
		}
		if p.Err == nil {
			p.Rest = rest
		}
	}
}

func (p *parser) symbol() Symbol {
	s := Symbol{Kind: SymbolKind(p.Byte()), Flags: SymbolFlags(p.Uint())}
	switch s.Kind {
	case KindData:
		if s.Name = p.Reader.Name(); s.Flags&Undefined == 0 {
			s.Index, s.Offset, s.Size = p.Uint(), p.Uint(), p.Uint()
			if s.Flags&absolute == 0 {
				at(p, p.Segments, s.Index, "segment")
			}
		}
	case KindSection:
		p.Uint()
		s.Flags = Local
	case KindFunction:
		p.indexedSymbol(&s, wasmbin.ExternFunction)
	case KindGlobal:
		p.indexedSymbol(&s, wasmbin.ExternGlobal)
	case KindTag:
		p.indexedSymbol(&s, wasmbin.ExternTag)
	case KindTable:
		p.indexedSymbol(&s, wasmbin.ExternTable)
	default:
		p.Fail("a symbol has the unknown kind %d", s.Kind)
	}
	if s.Flags&(Local|Undefined) == Local|Undefined {
		p.Fail("the local symbol %s is undefined", s.Name)
	}
	return s
}

// indexedSymbol reads a symbol of a kind whose indices count the imports and then the definitions.
func (p *parser) indexedSymbol(s *Symbol, extern byte) {
	index, imports := p.Uint(), p.imports[extern]
	if s.Flags&Undefined != 0 {
		i := at(p, imports, index, "import")
		s.Name, s.Module, s.Field = i.Field, i.Module, i.Field
		if s.Flags&Imported != 0 {
			s.Name = p.Reader.Name()
		} else if i.Module != "env" {
			s.Flags |= Imported
		}
		if s.Kind == KindFunction {
			s.Type = *at(p, p.Types, i.Type, "type")
		}
		return
	}
	s.Name, s.Index = p.Reader.Name(), index-uint32(len(imports))
	switch s.Kind {
	case KindFunction:
		s.Type, s.Field = at(p, p.Functions, s.Index, "function").Type, p.exports[index]
	case KindGlobal:
		at(p, p.Globals, s.Index, "global")
	}
}

func (p *parser) comdat() {
	p.Comdats = append(p.Comdats, p.Reader.Name())
	p.Uint() // flags, of which there are none
	for range p.Count() {
		switch kind, index := p.Byte(), p.Uint(); kind {
		case comdatData:
			at(p, p.Segments, index, "segment").Comdat = uint32(len(p.Comdats))
		case comdatFunction:
			at(p, p.Functions, index-uint32(len(p.imports[wasmbin.ExternFunction])), "function").Comdat = uint32(len(p.Comdats))
		}
	}
}

// relocations reads a relocation section and shares it out among the functions or the segments.
func (p *parser) relocations(sections []wasmbin.Section) {
	id := at(p, sections, p.Uint(), "section").ID
	if id != wasmbin.SectionCode && id != wasmbin.SectionData {
		return
	}
	if p.isRelocated[id] {
		p.Fail("it is a second list of relocations for one section")
	}
	p.isRelocated[id] = true
	const shortestRelocation = 3
	n := p.Count()
	relocs := make([]Reloc, 0, min(n, len(p.Rest)/shortestRelocation))
	for len(relocs) < n && p.Err == nil {
		relocs = append(relocs, p.relocation(id))
	}
	if p.Err != nil {
		return
	}
	slices.SortFunc(relocs, func(a, b Reloc) int { return cmp.Compare(a.Offset, b.Offset) })
	share := func(c *Chunk, start uint32) {
		n, free := 0, start
		for ; n < len(relocs) && relocs[n].Offset >= free; n++ {
			end := uint64(relocs[n].Offset) + uint64(relocForms[relocs[n].Kind].size)
			if end > uint64(start)+uint64(len(c.Bytes)) {
				break
			}
			relocs[n].Offset, free = relocs[n].Offset-start, uint32(end)
		}
		c.Relocs, relocs = relocs[:n:n], relocs[n:]
	}
	if id == wasmbin.SectionCode {
		for i, start := range p.functionStarts {
			share(&p.Functions[i].Chunk, start)
		}
	} else {
		for i, start := range p.segmentStarts {
			share(&p.Segments[i].Chunk, start)
		}
	}
	if len(relocs) > 0 {
		p.Fail("the relocation at offset %d overlaps another, or is outside every function and segment", relocs[0].Offset)
	}
}

func (p *parser) relocation(section byte) Reloc {
	r := Reloc{Kind: RelocKind(p.Byte()), Offset: p.Uint(), Index: p.Uint()}
	if int(r.Kind) >= len(relocForms) || relocForms[r.Kind].size == 0 || (relocForms[r.Kind].size == 4) != (section == wasmbin.SectionData) {
		p.Fail("Tenon does not link a relocation of type %d", r.Kind)
		return Reloc{}
	}
	form := relocForms[r.Kind]
	if form.addend {
		r.Addend = int32(p.Int())
	}
	if r.Kind == RelocType {
		at(p, p.Types, r.Index, "type")
		return r
	}
	// Position-independent code asks for a global that holds the address of a function or of data.
	s := at(p, p.Symbols, r.Index, "symbol")
	if s.Kind != form.target && (r.Kind != RelocGlobal || s.Kind > KindData) {
		p.Fail("a relocation needs %s, and %s is %s", form.target, s.Name, s.Kind)
	}
	return r
}
