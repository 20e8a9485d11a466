package codegen

import (
	"strings"

	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/linker/graph"
)

// symbols gives each global and blockaddress of a module its symbol in a graph.
type symbols struct {
	m *ir.Module
	g *graph.Graph

	byValue  []*graph.Symbol // by the index of the constant
	code     map[*ir.Function]*lower.Function
	pointers map[ir.Value]*graph.Symbol
	// outside, if set, gives the symbol of everything that has none yet.
	outside func(ir.Value) *graph.Symbol

	size   int
	slab   []graph.Symbol
	blocks []graph.Block
}

func (s *symbols) newSymbol() *graph.Symbol {
	if len(s.slab) == 0 {
		s.slab = make([]graph.Symbol, 8+s.size/16)
	}
	symbol := &s.slab[0]
	s.slab = s.slab[1:]
	return symbol
}

// at returns a nameless symbol for a place in a block.
func (s *symbols) at(b *graph.Block, offset uint64) *graph.Symbol {
	symbol := s.newSymbol()
	*symbol = graph.Symbol{Kind: graph.Defined, Scope: graph.Local, Block: b, Value: offset}
	return symbol
}

// addBlock adds a block of some bytes, which are zeros if content is nil.
func (s *symbols) addBlock(section *graph.Section, content []byte, size uint64, align uint32) *graph.Block {
	if len(s.blocks) == 0 {
		s.blocks = make([]graph.Block, 4+s.size/32)
	}
	b := &s.blocks[0]
	*b = graph.Block{Section: section, Name: section.Name, Content: content, Size: size, Align: align}
	s.blocks, section.Blocks = s.blocks[1:], append(section.Blocks, b)
	return b
}

// of returns the symbol of a global or a blockaddress. That of a global is external until it is defined.
func (s *symbols) of(v ir.Value) *graph.Symbol {
	if symbol := s.byValue[v.Index()]; symbol != nil {
		return symbol
	}
	if s.outside != nil {
		s.byValue[v.Index()] = s.outside(v)
		return s.byValue[v.Index()]
	}
	global := s.m.GlobalOf(v)
	if global == nil {
		f, block := s.m.AddressedBlock(v)
		if s.code[f] == nil {
			refuse.Construct("the address of a block of @%s, which is not compiled here", f.Name())
		}
		s.byValue[v.Index()] = s.at(s.of(f.Value()).Block, uint64(s.code[f].Addresses[block]))
		return s.byValue[v.Index()]
	}
	symbol := s.newSymbol()
	s.byValue[v.Index()] = symbol
	symbol.Callable = global.Function() != nil || s.m.Kind(global.ValueType) == ir.KindFunction
	symbol.ThreadLocal, symbol.Protected = global.ThreadLocal != ir.NotThreadLocal, global.Visibility == ir.Protected
	switch global.Linkage {
	case ir.LinkOnce, ir.LinkOnceODR, ir.WeakAny, ir.WeakODR, ir.ExternWeak:
		symbol.Linkage = graph.Weak
	case ir.Common:
		symbol.Linkage = graph.Common
	}
	if global.Linkage.IsLocal() || global.Name() == "" {
		symbol.Scope = graph.Local
	} else if global.Visibility == ir.Hidden {
		symbol.Scope = graph.Hidden
	}
	if global.Linkage != ir.Private && global.Name() != "" {
		// A name that starts with byte 1 is meant to be taken as it is, as all are on ELF.
		symbol.Name, s.g.Symbols = strings.TrimPrefix(global.Name(), "\x01"), append(s.g.Symbols, symbol)
	}
	return symbol
}

// define makes a global the whole of a block.
func (s *symbols) define(global *ir.Global, b *graph.Block) {
	symbol := s.of(global.Value())
	symbol.Kind, symbol.Block, symbol.Size = graph.Defined, b, b.Size
	if c := global.Comdat; c != nil && c.Kind != ir.ComdatNoDeduplicate {
		b.Group = c.Name()
	}
}

// defineAlias puts an alias or an indirect function where its target is.
func (s *symbols) defineAlias(alias *ir.Global) {
	symbol, to, offset := s.of(alias.Value()), alias, int64(0)
	for to.Kind() == ir.GlobalAlias || to.Kind() == ir.GlobalIFunc {
		base, more, ok := legalize.Address(s.m, to.Init)
		symbol.Indirect, offset = symbol.Indirect || to.Kind() == ir.GlobalIFunc, offset+more
		if to = s.m.GlobalOf(base); !ok || to == nil || !to.IsEmitted() {
			refuse.Construct("an alias of anything but a place in a definition")
		}
	}
	place := s.of(to.Value())
	symbol.Kind, symbol.Block, symbol.Value, symbol.Size = graph.Defined, place.Block, uint64(offset), place.Size
	if symbol.Callable = place.Callable; !place.Callable && s.m.Layout().IsSized(alias.ValueType) {
		symbol.Size = s.m.Layout().Size(alias.ValueType)
	}
}

// pointerTo returns a word that holds the address of a global, for the tables that the loader does not relocate.
func (s *symbols) pointerTo(v ir.Value) *graph.Symbol {
	if s.pointers[v] == nil {
		s.pointers[v] = s.g.AddPointer(s.g.AddSection(graph.RelocatedData, graph.Relocated), s.of(v))
	}
	return s.pointers[v]
}

// mergeNames makes one symbol of those that differ only by the byte 1 in front of a name, unless the plain one is local.
func (s *symbols) mergeNames(globals []*ir.Global) {
	for _, marked := range globals {
		name, ok := strings.CutPrefix(marked.Name(), "\x01")
		if !ok {
			continue
		}
		switch plain := s.m.Lookup(name); {
		case plain == nil || plain.Linkage.IsLocal():
		case marked.IsEmitted():
			s.byValue[plain.Value().Index()] = s.of(marked.Value())
		default:
			s.byValue[marked.Value().Index()] = s.of(plain.Value())
		}
	}
}
