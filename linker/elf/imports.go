package elf

import (
	abi "debug/elf"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"sync"

	"github.com/tenon/tenon/linker/graph"
)

// A Dynamic links a graph against shared libraries, as an executable at a fixed address. It is the
// link's Resolver, and adds the tables that the system's loader reads.
//
// How the code refers to an imported symbol decides what the symbol gets:
//
//	a call                        a PLT entry: a stub that jumps through a slot that the loader fills
//	a GOT slot, a pointer in data a dynamic relocation
//	its address within code       a fixed address, which the libraries must then use too: the PLT
//	                              entry of a function (a canonical address), or room in the program
//	                              for a variable (a copy relocation)
type Dynamic struct {
	Loader    string    // the path of the dynamic loader
	Libraries []*Shared // in search order
	Exports   []*graph.Symbol
	RunPath   string // where the loader looks for libraries first, as a list with colons

	needed      map[*Shared]bool
	imports     []*dynamicSymbol
	imported    map[*graph.Symbol]*dynamicSymbol
	relocations []dynamicRelocation
	tables      dynamicTables
}

// A dynamicSymbol is an entry of .dynsym.
type dynamicSymbol struct {
	*graph.Symbol
	from        SharedSymbol // with no Library for an export
	weak        bool
	fixed       bool // it has its address in the program
	stub        *graph.Symbol
	index, hash uint32
	nameOffset  uint32
}

// A dynamicRelocation is one that the loader applies.
type dynamicRelocation struct {
	kind   graph.EdgeKind
	block  *graph.Block
	offset uint64
	symbol *dynamicSymbol
	addend int64
	// resolver is the addend of an indirect function's relocation.
	resolver *graph.Symbol
}

// The section of the PLT's slots, which indirect functions use too.
const pltSlots = ".got.plt"

// Configure makes a link use the libraries.
func (d *Dynamic) Configure(g *graph.Graph, config *graph.Config) {
	for _, s := range d.Exports {
		s.Keep = true
	}
	// Every import is bound before the program starts, so all slots can be read-only after that.
	g.AddSection(pltSlots, graph.Relocated)
	d.tables.reserve(g)
	config.Dynamic, config.Resolver = true, d
	config.BeforeAllocation = append(config.BeforeAllocation, d.route)
	config.AfterTables = append(config.AfterTables, d.relocateSlots, d.measureTables)
	config.AfterFixup = append(config.AfterFixup, d.fillTables)
}

// Locate implements graph.Resolver. A weak reference does not make a library needed.
func (d *Dynamic) Locate(g *graph.Graph, externals []*graph.Symbol) (missing []*graph.Symbol, err error) {
	d.needed, d.imported = map[*Shared]bool{}, make(map[*graph.Symbol]*dynamicSymbol, len(externals))
	libraries := d.Libraries
	for _, weak := range [...]bool{false, true} {
		for _, s := range externals {
			if (s.Linkage == graph.Weak) != weak {
				continue
			}
			from, ok := FindShared(libraries, s.Name)
			switch {
			case !ok || weak && s.Scope != graph.Exported:
				missing = append(missing, s)
			case s.ThreadLocal != (from.entry.kind == abi.STT_TLS):
				return nil, fmt.Errorf("%s is thread-local in only one of %s and the code that refers to it", s, from.Library.Input.Name)
			default:
				d.addImport(g, s, from)
			}
		}
		libraries = slices.DeleteFunc(slices.Clone(libraries), func(l *Shared) bool { return l.Input.AsNeeded && !d.needed[l] })
	}
	d.Libraries = libraries
	return missing, nil
}

func (d *Dynamic) addImport(g *graph.Graph, s *graph.Symbol, from SharedSymbol) {
	definition := graph.Definition{Imported: true}
	if s.ThreadLocal {
		definition.Storage = graph.StaticModule{} // its slots start as zeros
	}
	g.Resolve(s, definition)
	s.Size, d.needed[from.Library] = from.entry.size, true
	d.imported[s] = &dynamicSymbol{Symbol: s, from: from, weak: s.Linkage == graph.Weak}
	d.imports = append(d.imports, d.imported[s])
}

// Await implements graph.Resolver.
func (*Dynamic) Await(*graph.Graph, bool) error { return nil }

// route gives each import what the edges to it need.
func (d *Dynamic) route(g *graph.Graph) error {
	var pointers []dynamicRelocation
	for _, at := range g.EdgesTo(func(s *graph.Symbol) bool { return s.Kind == graph.External }) {
		s, r := d.imported[at.Target], g.Arch.Relocation(at.Kind)
		switch use := at.Block.Section.Use; {
		case s == nil || r == nil || r.Field == nil:
		case r.Value == graph.ThreadOffset || r.Value == graph.ModuleOffset || r.Value == graph.ModuleSlot:
			return fmt.Errorf("%s: %s assumes that %s is in the program, but it is in %s; compile with -fPIC", at.Block, r.Name, s.Symbol, s.from.Library.Input.Name)
		case r.Value != graph.Address || s.ThreadLocal:
		case r.Branch != nil:
			at.Target = d.stubOf(g, s)
		case at.Kind == g.Arch.Pointer && use >= graph.ThreadLocal:
			pointers = append(pointers, dynamicRelocation{kind: at.Kind, block: at.Block, offset: uint64(at.Offset), symbol: s, addend: at.Addend})
		case s.from.entry.visibility == abi.STV_PROTECTED || !s.from.isCode() && s.Size == 0:
			return fmt.Errorf("%s: %s needs a fixed address for %s, which %s cannot give up; compile with -fPIC", at.Block, r.Name, s.Symbol, s.from.Library.Input.Name)
		default:
			s.fixed = true
		}
	}
	if err := d.copyVariables(g); err != nil {
		return err
	}
	for _, s := range d.imports {
		if s.fixed && s.from.isCode() {
			s.MoveTo(d.stubOf(g, s))
		}
	}
	d.relocations = append(d.relocations, slices.DeleteFunc(pointers, func(r dynamicRelocation) bool { return r.symbol.fixed })...)
	return nil
}

// stubOf returns the PLT entry of a function.
func (d *Dynamic) stubOf(g *graph.Graph, s *dynamicSymbol) *graph.Symbol {
	if s.stub == nil {
		slot := g.AddPointer(g.Section(pltSlots), nil)
		s.stub = g.AddSection(".plt", graph.Code).AddCode(g.Arch.SlotJump, slot, 0)
		s.stub.Name, g.Symbols = s.from.Name+"@plt", append(g.Symbols, s.stub)
		d.relocations = append(d.relocations, dynamicRelocation{kind: g.Arch.Dynamic.JumpSlot, block: slot.Block, symbol: s})
	}
	return s.stub
}

func (d *Dynamic) importsByLibrary() map[*Shared][]*dynamicSymbol {
	imports := map[*Shared][]*dynamicSymbol{}
	for _, s := range d.imports {
		imports[s.from.Library] = append(imports[s.from.Library], s)
	}
	return imports
}

// copyVariables makes room for the variables that need a fixed address. A variable's other names
// move with it, or a library would go on using the original as __environ while the program has environ.
func (d *Dynamic) copyVariables(g *graph.Graph) error {
	imports := d.importsByLibrary()
	exported := sync.OnceValue(func() map[string]bool {
		set := make(map[string]bool, len(d.Exports))
		for _, s := range d.Exports {
			set[s.Name] = true
		}
		return set
	})
	for _, library := range d.Libraries {
		copies := map[uint64]*graph.Block{} // by address in the library
		byName := map[[2]string]*dynamicSymbol{}
		for _, s := range imports[library] {
			if s.from.isCode() {
				continue
			}
			byName[[2]string{s.from.Name, s.from.Version}] = s
			address := s.from.entry.value
			if !s.fixed || copies[address] != nil {
				continue
			}
			if s.Size > graph.MaxSize {
				return fmt.Errorf("%s: %w", library.Input.Name, corrupt("%s has %d bytes", s.Symbol, s.Size))
			}
			section := g.AddSection(".bss", graph.Writable)
			if s.from.isConstant() {
				section = g.AddSection(graph.RelocatedData, graph.Relocated)
			}
			// The library does not say how the variable is aligned, so its address must.
			copies[address] = section.AddZeros(s.Size, 1<<bits.TrailingZeros64(address|4096))
			d.relocations = append(d.relocations, dynamicRelocation{kind: g.Arch.Dynamic.Copy, block: copies[address], symbol: s})
		}
		if len(copies) == 0 {
			continue
		}
		if err := d.moveAliases(library, copies, byName, exported()); err != nil {
			return fmt.Errorf("%s: %w", library.Input.Name, err)
		}
	}
	return nil
}

func (d *Dynamic) moveAliases(library *Shared, copies map[uint64]*graph.Block, imported map[[2]string]*dynamicSymbol, exported map[string]bool) error {
	room := maxOverlap * int64(len(library.file.symbolNames)) // each name is written out
	least, greatest := slices.Min(slices.Collect(maps.Keys(copies))), slices.Max(slices.Collect(maps.Keys(copies)))
	for i := 1; i < library.file.symbolCount; i++ {
		entry := library.file.symbol(i)
		if entry.value < least || entry.value > greatest || entry.kind == abi.STT_TLS || copies[entry.value] == nil {
			continue
		}
		from, isDefault, ok := library.definition(i)
		s := imported[[2]string{from.Name, from.Version}]
		if s == nil {
			if !ok || !isDefault || exported[from.Name] {
				continue
			}
			if room -= int64(len(from.Name)); room < 0 {
				return errNamesOverlap
			}
			s = &dynamicSymbol{Symbol: &graph.Symbol{Name: from.Name}, from: from}
			d.imports = append(d.imports, s)
		}
		b := copies[entry.value]
		s.MoveTo(b.At(0))
		s.fixed, s.Size, b.Size = true, entry.size, max(b.Size, min(entry.size, graph.MaxSize))
	}
	return nil
}

// relocateSlots has the loader fill the GOT slots of imports, and the slots of indirect functions.
func (d *Dynamic) relocateSlots(g *graph.Graph) error {
	kinds, word := &g.Arch.Dynamic, uint64(g.Arch.PointerSize)
	for _, s := range d.imports {
		if s.fixed {
			continue
		}
		for value, slot := range g.Slots(s.Symbol) {
			add := func(kind graph.EdgeKind, offset uint64) {
				d.relocations = append(d.relocations, dynamicRelocation{kind: kind, block: slot.Block, offset: slot.Value + offset, symbol: s})
			}
			switch {
			case value == graph.GOTSlot:
				add(kinds.GOTSlot, 0)
			case value == graph.VariableSlot:
				add(kinds.Module, 0)
				add(kinds.ModuleOffset, word)
			case value == graph.ThreadSlot || g.Arch.ArgumentFirst:
				add(kinds.ThreadOffset, 0)
			default: // a descriptor: the libraries that a program starts with are all in static TLS
				add(kinds.ThreadOffset, word)
			}
		}
	}
	for _, f := range g.Indirect { // last, as a resolver may call an import
		d.relocations = append(d.relocations, dynamicRelocation{kind: g.Arch.Irelative, block: f.Slot.Block, resolver: f.Resolver})
	}
	return nil
}
