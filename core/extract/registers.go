package extract

import (
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// registers counts what a function can return without going through memory.
type registers struct{ integer, float int }

func resultRegisters(triple string) registers {
	arch, _, _ := strings.Cut(triple, "-")
	switch {
	case arch == "x86_64" || arch == "":
		return registers{3, 2}
	case strings.HasPrefix(arch, "aarch64") || strings.HasPrefix(arch, "arm64"):
		return registers{8, 8}
	case strings.HasPrefix(arch, "arm") || strings.HasPrefix(arch, "thumb"):
		return registers{4, 0}
	case strings.HasPrefix(arch, "riscv"):
		return registers{2, 2}
	case strings.HasPrefix(arch, "wasm"):
		return registers{1, 0}
	}
	return registers{2, 0}
}

// take reserves registers for a value, and reports whether there are enough.
func (r *registers) take(m *ir.Module, t ir.Type) bool {
	layout, left := m.Layout(), *r
	parts := []ir.Type{t}
	if m.Kind(t) == ir.KindStruct {
		parts = m.Fields(t)
	}
	for _, part := range parts {
		switch word := layout.Size(ir.Ptr); {
		case m.IsInt(part) || m.IsPointer(part):
			left.integer -= int((layout.StoreSize(part) + word - 1) / word)
		case part == ir.Float || part == ir.Double || m.Kind(part) == ir.KindVector && !m.IsScalable(part) && layout.Size(part) == 16:
			left.float--
		default:
			return false
		}
	}
	if left.integer < 0 || left.float < 0 {
		return false
	}
	*r = left
	return true
}

// assignRegisters chooses the outputs that the new function returns, after the number of the exit.
func (p *planner) assignRegisters() {
	m := p.f.Module
	free := resultRegisters(m.Triple)
	var returned []*Output
	for n := range p.Outputs {
		if !p.Outputs[n].Thrown {
			returned = append(returned, &p.Outputs[n])
		}
	}
	if len(p.returning()) > 1 {
		free.integer--
	} else if len(returned) == 1 && !m.IsAggregate(returned[0].Type) {
		returned[0].InRegister = true
		return
	}
	for _, out := range returned {
		out.InRegister = free.take(m, out.Type)
	}
}
