package codegen

import (
	"encoding/binary"
	"strings"

	"github.com/tenon/tenon/codegen/internal/data"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/linker/graph"
)

// A variable is a global whose block has been made, with the fields that still need its references.
type variable struct {
	global     *ir.Global
	block      *graph.Block
	references []data.Reference
}

func addVariable(s *symbols, g *ir.Global, budget *data.Budget) variable {
	m, layout := s.m, s.m.Layout()
	size, align := data.SizeOf(m, g), g.Align.Bytes()
	// In a named section, more alignment than was asked for would put gaps in a table that the linker gathers.
	if align == 0 || g.Section == "" && align < layout.PreferredAlign(g.ValueType) && g.Linkage.IsLocal() {
		if align = layout.PreferredAlign(g.ValueType); size > 16 && g.Section == "" {
			align = max(align, 16)
		}
	}
	v := variable{global: g}
	var content []byte
	if !data.IsBlank(m, g) || g.Constant || g.Section != "" && !strings.HasPrefix(g.Section, ".bss") && !strings.HasPrefix(g.Section, ".tbss") {
		content, v.references = data.Content(m, g, budget)
	}
	name, use := ".data", graph.Writable
	switch {
	case g.ThreadLocal != ir.NotThreadLocal && content == nil:
		name, use = ".tbss", graph.ThreadLocal
	case g.ThreadLocal != ir.NotThreadLocal:
		name, use = ".tdata", graph.ThreadLocal
	case content == nil:
		name = ".bss"
	case g.Section != "" && isWritableSection(g.Section):
	case g.Constant && len(v.references) > 0:
		name, use = graph.RelocatedData, graph.Relocated
	case g.Constant:
		name, use = ".rodata", graph.ReadOnly
	}
	if g.Section != "" {
		name = g.Section
	}
	// Two variables have different addresses even if they take no bytes.
	v.block = s.addBlock(s.g.AddSection(name, use), content, max(size, 1), uint32(align))
	if size == 0 && g.Section != "" {
		v.block.Size, v.block.Content = 0, content[:0]
	}
	s.define(g, v.block)
	return v
}

// isWritableSection reports whether a named section may also have variables that are written, by the program or by the loader.
func isWritableSection(name string) bool {
	return !strings.HasPrefix(name, ".rodata") && !strings.HasPrefix(name, ".note") && !strings.HasPrefix(name, ".debug")
}

func (v *variable) link(s *symbols, machine *lower.Machine) {
	v.block.Edges = make([]graph.Edge, 0, len(v.references))
	for _, r := range v.references {
		plus, kinds := s.of(r.Plus), [9]graph.EdgeKind{8: machine.Arch.Pointer, 4: machine.Absolute32}
		if r.Minus != 0 {
			switch minus := s.of(r.Minus); {
			case minus.Block == plus.Block && plus.Block != nil:
				distance := binary.LittleEndian.AppendUint64(nil, plus.Value-minus.Value+uint64(r.Addend))
				copy(v.block.Content[r.Offset:], distance[:r.Bytes])
				continue
			case minus.Block != v.block:
				refuse.Construct("the difference of two addresses of which neither is in this variable")
			default:
				r.Addend += int64(r.Offset - minus.Value)
				kinds[8], kinds[4] = machine.Relative64, machine.Relative32
			}
		}
		if kinds[r.Bytes] == 0 || plus.ThreadLocal {
			refuse.Construct("an address in %d bytes, or that of a thread-local variable", r.Bytes)
		}
		v.block.AddEdge(kinds[r.Bytes], uint32(r.Offset), plus, r.Addend)
	}
}

// addSpecial does what llvm.used and the lists of constructors and destructors ask.
func addSpecial(s *symbols, g *ir.Global) {
	m := s.m
	array := map[string]string{ir.ConstructorsName: graph.InitArray, ir.DestructorsName: graph.FiniArray}[g.Name()]
	for _, entry := range m.ConstOperands(g.Init) {
		if used := m.GlobalOf(m.StripConstCasts(entry)); g.Name() == ir.UsedName && used != nil && used.IsEmitted() && !data.IsSpecial(used) {
			s.of(used.Value()).Block.Keep = true
		}
		if array == "" || m.GlobalOf(m.StripConstCasts(fold.Member(m, entry, 1))) == nil {
			continue
		}
		priority, _ := m.UintValue(fold.Member(m, entry, 0))
		var key *ir.Global
		if len(m.Fields(m.ConstType(entry))) > 2 {
			key = m.GlobalOf(m.StripConstCasts(fold.Member(m, entry, 2)))
		}
		if key != nil && !key.IsEmitted() {
			continue // whoever defines the variable initialises it
		}
		b := s.g.AddInitializer(array, s.of(m.StripConstCasts(fold.Member(m, entry, 1))), uint16(min(priority, 65535)))
		if key != nil {
			b.Group = s.of(key.Value()).Block.Group
		}
	}
}
