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
func defineReserved(g *Graph, t *tables) {
	bounds := map[*Section][2]*Symbol{}
	for _, s := range g.Symbols {
		if s.Kind != External || !strings.HasPrefix(s.Name, "_") {
			continue
		}
		var place *Symbol
		switch s.Name {
		case "_GLOBAL_OFFSET_TABLE_":
			place = t.offsetTable().At(0)
		case DSOHandle:
			place = g.AddPointer(g.AddSection(RelocatedData, Relocated), nil)
			place.Block.AddEdge(g.Arch.Pointer, 0, place, 0)
		case ModuleBase:
			place = marker(g.AddSection(".tdata", ThreadLocal), math.MinInt32)
		default:
			section, end := boundedBy(g, s.Name)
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
func boundedBy(g *Graph, name string) (section *Section, end int) {
	if rest, ok := strings.CutPrefix(name, "__start_"); ok {
		return g.Section(rest), 0
	}
	if rest, ok := strings.CutPrefix(name, "__stop_"); ok {
		return g.Section(rest), 1
	}
	stem, isStart := strings.CutSuffix(name, "_start")
	if !isStart {
		if stem, end = strings.TrimSuffix(name, "_end"), 1; stem == name {
			return nil, 0
		}
	}
	switch stem {
	case "__preinit_array", "__init_array", "__fini_array":
		return g.AddSection("."+stem[2:], ReadOnly), end
	case "__rela_iplt", "__rel_iplt":
		return irelativeSection(g), end
	case "__exidx":
		return g.AddSection(UnwindIndex, ReadOnly), end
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
