package graph

import (
	"math"
	"slices"
	"strings"
)

// DSOHandle names the word that identifies a graph to the C runtime. The linker defines it on demand.
const DSOHandle = "__dso_handle"

// ModuleBase names the start of the graph's thread-local variables. The linker defines it on demand.
const ModuleBase = "_TLS_MODULE_BASE_"

// IsReserved reports whether a name is of the kind that the linker defines for a whole program.
func IsReserved(name string) bool {
	switch name {
	case "_GLOBAL_OFFSET_TABLE_", "_DYNAMIC", DSOHandle, ModuleBase:
		return true
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(name, "_start"), "_end")
	return IsProgramBound(name) || strings.HasPrefix(name, "__start_") || strings.HasPrefix(name, "__stop_") ||
		stem != name && slices.Contains([]string{"__preinit_array", "__init_array", "__fini_array", "__rela_iplt", "__rel_iplt", "__exidx"}, stem)
}

// Sections that hold only a marker, and are placed by name.
const (
	endOfCode   = ".etext"
	startOfData = ".data_start"
	endOfData   = ".end"
)

// defineReserved defines the external symbols that stand for parts of the graph itself.
func (l *link) defineReserved() {
	bounds := map[*Section][2]*Symbol{}
	for _, s := range l.Symbols {
		if s.Kind != External || !strings.HasPrefix(s.Name, "_") {
			continue
		}
		var place *Symbol
		switch s.Name {
		case "_GLOBAL_OFFSET_TABLE_":
			place = l.offsetTable().At(0)
		case DSOHandle:
			place = l.AddPointer(l.AddSection(RelocatedData, Relocated), nil)
			place.Block.AddEdge(l.Arch.Pointer, 0, place, 0)
		case ModuleBase:
			place = marker(l.AddSection(".tdata", ThreadLocal), math.MinInt32)
		default:
			section, end := l.boundedBy(s.Name)
			if section == nil {
				continue
			}
			if bounds[section][0] == nil {
				bounds[section] = bound(section)
			}
			place = bounds[section][end]
		}
		s.MoveTo(place)
		s.Scope = Local
	}
}

// boundedBy returns the section whose start (0) or end (1) a name stands for.
func (l *link) boundedBy(name string) (section *Section, end int) {
	if rest, ok := strings.CutPrefix(name, "__start_"); ok {
		return l.Section(rest), 0
	}
	if rest, ok := strings.CutPrefix(name, "__stop_"); ok {
		return l.Section(rest), 1
	}
	stem, isStart := strings.CutSuffix(name, "_start")
	if !isStart {
		if stem, end = strings.TrimSuffix(name, "_end"), 1; stem == name {
			return nil, 0
		}
	}
	switch stem {
	case "__preinit_array", "__init_array", "__fini_array":
		return l.AddSection("."+stem[2:], ReadOnly), end
	case "__rela_iplt", "__rel_iplt":
		return l.irelativeSection(), end
	case "__exidx":
		return l.AddSection(UnwindIndex, ReadOnly), end
	}
	return nil, 0
}

// bound returns symbols for both ends of a section. Code that uses either may read all that lies between.
func bound(s *Section) [2]*Symbol {
	blocks := s.Blocks
	start, end := marker(s, math.MinInt32), marker(s, math.MaxInt32)
	end.Block.AddEdge(KeepAlive, 0, start, 0)
	for _, b := range blocks {
		if !b.follows {
			start.Block.AddEdge(KeepAlive, 0, b.At(0), 0)
		}
	}
	return [2]*Symbol{start, end}
}

func marker(s *Section, priority int32) *Symbol {
	b := s.AddZeros(0, 1)
	b.Priority = priority
	return b.At(0)
}

// programBound returns the section whose start a name such as _etext stands for, or "".
func programBound(name string) (section string, use Use) {
	switch name {
	case "__executable_start", "__ehdr_start":
		return Header, Code
	case "etext", "_etext", "__etext":
		return endOfCode, Code
	case "data_start", "__data_start":
		return startOfData, Writable
	case "edata", "_edata", "__bss_start":
		return ".bss", Writable
	case "end", "_end":
		return endOfData, Writable
	}
	return "", 0
}

// IsProgramBound reports whether DefineProgramBounds defines a name.
func IsProgramBound(name string) bool {
	section, _ := programBound(name)
	return section != ""
}

// DefineProgramBounds defines _etext, _edata, _end and their like, where the graph refers to them.
// They make sense only for a graph that is a whole program.
func (g *Graph) DefineProgramBounds() {
	for _, s := range g.Symbols {
		if s.Kind != External {
			continue
		}
		if section, use := programBound(s.Name); section != "" {
			s.MoveTo(marker(g.AddSection(section, use), math.MinInt32))
			s.Scope = Local
		}
	}
}

func (l *link) irelativeSection() *Section {
	if l.Arch.ImplicitAddends {
		return l.AddSection(".rel.iplt", ReadOnly)
	}
	return l.AddSection(".rela.iplt", ReadOnly)
}

// lowerIndirect makes each indirect function a stub that jumps through a slot, so that it has one
// address everywhere, and writes the record from which a static program's start-up code fills the slot.
func (l *link) lowerIndirect() {
	word := l.Arch.PointerSize
	for _, s := range l.Symbols {
		if !s.Indirect || s.Kind != Defined {
			continue
		}
		resolver := s.Block.At(s.Value)
		slot := l.AddPointer(l.AddSection(".got.plt", Writable), resolver)
		s.MoveTo(l.AddSection(Stubs, Code).AddCode(l.Arch.SlotJump, slot, 0))
		l.Indirect = append(l.Indirect, IndirectFunction{Slot: slot, Resolver: resolver})
		if l.Dynamic {
			continue
		}

		content := make([]byte, 3*word)
		if l.Arch.ImplicitAddends {
			content = content[:2*word]
		}
		putNumber(content[word:], word, uint64(l.Arch.Irelative))
		record := l.irelativeSection().AddBlock(content, word)
		record.Keep = true
		record.AddEdge(l.Arch.Pointer, 0, slot, 0)
		if !l.Arch.ImplicitAddends {
			record.AddEdge(l.Arch.Pointer, 2*word, resolver, 0)
		}
	}
}

// sortUnwindIndex puts ARM's unwind index in the order of the code, as its binary search requires.
// An entry covers everything up to the next, so code that has none gets one that forbids unwinding.
func (l *link) sortUnwindIndex() {
	index := l.Section(UnwindIndex)
	if index == nil || len(index.Blocks) == 0 || l.Arch.IndexEntry == 0 {
		return
	}
	old := index.Blocks
	index.Blocks = nil
	for _, b := range old {
		if !b.follows {
			index.Blocks = append(index.Blocks, b)
		}
	}
	cannotUnwind := []byte{0, 0, 0, 0, 1, 0, 0, 0}
	covered := false
	for b := range l.Blocks() {
		if b.Section.Use != Code {
			continue
		}
		before := len(index.Blocks)
		for f := range b.Followers() {
			if f.Section == index {
				index.Blocks = append(index.Blocks, f)
			}
		}
		if len(index.Blocks) > before {
			covered = true
		} else if covered && b.Size > 0 {
			index.AddBlock(cannotUnwind, 4).AddEdge(l.Arch.IndexEntry, 0, b.At(0), 0)
			covered = false
		}
	}
}
