package codegen

import (
	"slices"

	"github.com/tenon/tenon/codegen/internal/data"
	"github.com/tenon/tenon/codegen/internal/dwarf"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/linker/graph"
)

// describe returns the DWARF of some compiled functions, and of those variables that are defined.
func describe(m *ir.Module, machine *lower.Machine, functions []*ir.Function, code []lower.Function, variables []*ir.Global, jobs int) []dwarf.Unit {
	if len(m.NamedNodes("llvm.dbg.cu")) == 0 {
		return nil
	}
	var described []dwarf.Function
	for n, f := range functions {
		if f.Subprogram() != 0 {
			described = append(described, dwarf.Function{Function: f, Code: &code[n]})
		}
	}
	variables = slices.DeleteFunc(slices.Clone(variables), func(g *ir.Global) bool { return !g.IsEmitted() || data.IsSpecial(g) })
	return dwarf.Describe(m, machine, described, variables, jobs)
}

// addDebugInfo adds a block for each part of each unit.
func (a *assembler) addDebugInfo(units []dwarf.Unit) {
	for n := range units {
		var starts [dwarf.NumSections]*graph.Symbol
		for s, part := range units[n] {
			section := a.g.AddSection(dwarf.Section(s).Name(), graph.Unloaded)
			starts[s] = a.at(a.addBlock(section, part.Bytes, uint64(len(part.Bytes)), 1), 0)
		}
		for s, part := range units[n] {
			b := starts[s].Block
			b.Edges = make([]graph.Edge, 0, len(part.Fields))
			for _, f := range part.Fields {
				kind, to := a.machine.Absolute32, starts[f.Section]
				if f.Global != 0 {
					if kind, to = a.machine.Arch.Pointer, a.of(f.Global); to.ThreadLocal {
						kind = a.machine.ThreadOffset64
					} else if to.Linkage != graph.Common {
						// This names the code that is described, even if another object's takes over its symbol.
						// A common variable has no place until it is linked.
						to = a.at(to.Block, 0)
					}
				}
				b.AddEdge(kind, f.Offset, to, int64(f.Addend))
			}
		}
	}
}
