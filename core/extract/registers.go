package extract

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

// registers counts what a function can return without going through memory.
type registers target.Registers

// returnMayAlter reports whether returning a value may change its bits. 32-bit x86 returns floating-point values
// in x87 registers, and loading one of those makes a signalling NaN quiet. A module with no triple may be compiled for it.
func returnMayAlter(m *ir.Module, t ir.Type) bool {
	if arch := m.Target().Arch; arch != target.X86 && arch != target.NoArch {
		return false
	}
	isFloat := func(t ir.Type) bool { return m.Scalar(t).IsFloat() }
	return isFloat(t) || m.Kind(t) == ir.KindStruct && slices.ContainsFunc(m.Fields(t), isFloat)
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
			left.Integer -= int((layout.StoreSize(part) + word - 1) / word)
		case part == ir.Float || part == ir.Double || m.Kind(part) == ir.KindVector && !m.IsScalable(part) && layout.Size(part) == 16:
			left.Float--
		default:
			return false
		}
	}
	if left.Integer < 0 || left.Float < 0 {
		return false
	}
	*r = left
	return true
}

// assignRegisters chooses the outputs that the new function returns, after the number of the exit.
func (p *planner) assignRegisters() {
	m := p.f.Module
	free := registers(m.Target().ResultRegisters())
	var returned []*Output
	for n := range p.Outputs {
		if !p.Outputs[n].Thrown {
			returned = append(returned, &p.Outputs[n])
		}
	}
	if len(p.returning()) > 1 {
		free.Integer--
	} else if len(returned) == 1 && !m.IsAggregate(returned[0].Type) {
		returned[0].InRegister = !returnMayAlter(m, returned[0].Type)
		return
	}
	for _, out := range returned {
		out.InRegister = !returnMayAlter(m, out.Type) && free.take(m, out.Type)
	}
}
