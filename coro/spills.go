package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// isPure reports whether an instruction gives the same result wherever it runs, and cannot trap.
func isPure(f *ir.Function, i ir.Inst) bool {
	switch op := f.Op(i); op {
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		divisor, ok := f.Module.IntValue(f.Operand(i, 1))
		return ok && divisor > 0
	case ir.OpGetElementPtr, ir.OpICmp, ir.OpSelect, ir.OpExtractValue, ir.OpInsertValue:
		return true
	case ir.OpFPToUI, ir.OpFPToSI:
		return true // they truncate, whatever the rounding mode
	case ir.OpUIToFP, ir.OpSIToFP:
		// They need no rounding if the mantissa has room.
		m, to := f.Module, f.Module.Scalar(f.Info(i).Type)
		bits := m.Bits(m.Scalar(f.TypeOf(f.Operand(i, 0))))
		return to == ir.Float && bits <= 24 || to == ir.Double && bits <= 53
	default:
		// Floating point depends on the thread's environment, which may differ after a resume.
		floats := op.IsFloatArithmetic() || op >= ir.OpFPToUI && op <= ir.OpFPExt
		return (op.IsBinary() || op.IsCast()) && !floats
	}
}

// A spillPlanner decides which of the values that cross a suspend are spilled, that is, stored in
// the frame, and which are rematerialised from those.
type spillPlanner struct {
	*shape
	resumed  *resumedFunction
	timeline *timeline
	objects  *objectSet
}

// maxRecomputed bounds the instructions that stand in for one reload.
const maxRecomputed = 24

// A spillChoice says which crossing values are stored, and which are computed again from those.
type spillChoice struct {
	spills     []spill
	position   map[ir.Value]int // in spills
	recomputed map[ir.Value]bool
}

// A spill is a value in the frame, with the instructions that it is reloaded before.
type spill struct {
	value   ir.Value
	readers []ir.Inst
}

// expand appends the values that recomputing v starts from, and the instructions on the way.
// It stops at values that stop accepts, and reports false if the way is too long.
func (p spillPlanner) expand(v ir.Value, stop func(ir.Value) bool) (leaves, inner []ir.Value, ok bool) {
	inner = []ir.Value{v}
	for n := 0; n < len(inner); n++ {
		for _, operand := range p.f.Operands(inner[n].Inst()) {
			switch {
			case p.needsNoField(operand) && p.isAvailable(operand) || slices.Contains(inner, operand) || slices.Contains(leaves, operand):
			case p.needsNoField(operand):
				return nil, nil, false
			case !stop(operand) && p.objects.canRematerialize(operand):
				inner = append(inner, operand)
			default:
				leaves = append(leaves, operand)
			}
		}
		if len(inner) > maxRecomputed {
			return nil, nil, false
		}
	}
	return leaves, inner, true
}

// isAvailable reports whether a free value exists after a resume, which a byval argument outside the frame does not.
func (p spillPlanner) isAvailable(v ir.Value) bool {
	for v.Inst() != 0 && isPure(p.f, v.Inst()) {
		v = p.f.Operand(v.Inst(), 0)
	}
	return v.Kind() != ir.ValueArg || !p.objects.onStack[v]
}

// chooseSpills recomputes the crossing values that accept allows, given what they would start from.
func (p spillPlanner) chooseSpills(values []crossing, accept func(v ir.Value, leaves []ir.Value) bool, shallow bool) spillChoice {
	c := spillChoice{position: make(map[ir.Value]int, len(values)), recomputed: map[ir.Value]bool{}}
	keep := func(v ir.Value, uses []ir.Use) {
		at, ok := c.position[v]
		if !ok {
			at, c.position[v], c.spills = len(c.spills), len(c.spills), append(c.spills, spill{value: v})
		}
		for _, use := range uses {
			c.spills[at].readers = append(c.spills[at].readers, reader(p.resumed.f, use))
		}
	}
	// Definitions come before their uses, so a value's operands are decided first.
	stop := func(v ir.Value) bool {
		_, kept := c.position[v]
		return kept || shallow && !c.recomputed[v]
	}
	for _, x := range values {
		if p.objects.elements[x.value] {
			c.recomputed[x.value] = true
			continue
		}
		if accept != nil && p.objects.canRematerialize(x.value) {
			if leaves, inner, ok := p.expand(x.value, stop); ok && accept(x.value, leaves) {
				for _, v := range inner {
					c.recomputed[v] = true
				}
				for _, leaf := range leaves {
					keep(leaf, x.uses)
				}
				continue
			}
		}
		keep(x.value, x.uses)
	}
	return c
}

// neededValues returns the values that need a field unless they are rematerialised, definitions before uses.
// The indexes of an element's address are needed wherever that is.
func (p spillPlanner) neededValues() (values []crossing) {
	all := slices.Clone(p.resumed.crossings)
	for _, c := range p.resumed.crossings {
		if p.objects.elements[c.value] {
			for _, index := range p.f.Operands(c.value.Inst())[1:] {
				all = append(all, crossing{index, c.uses})
			}
		}
	}
	all = slices.DeleteFunc(all, func(c crossing) bool { return p.needsNoField(c.value) })
	slices.SortStableFunc(all, func(a, b crossing) int { return p.order(a.value) - p.order(b.value) })
	for _, c := range all {
		if last := len(values) - 1; last >= 0 && values[last].value == c.value {
			values[last].uses = append(values[last].uses, c.uses...)
		} else {
			values = append(values, crossing{c.value, slices.Clip(c.uses)})
		}
	}
	return values
}

// spillChoices returns the choices worth laying out: first to store everything, then some that may be smaller.
func (p spillPlanner) spillChoices() []spillChoice {
	values := p.neededValues()
	choices := []spillChoice{p.chooseSpills(values, nil, false)}
	stored := choices[0].position
	size := func(v ir.Value) float64 { return float64(p.m.Layout().StoreSize(p.f.TypeOf(v))) }
	for _, shallow := range []bool{true, false} {
		// A value that is not stored anyway is paid for by all that would start from it.
		sharers := map[ir.Value]float64{}
		all := p.chooseSpills(values, func(_ ir.Value, leaves []ir.Value) bool {
			for _, leaf := range leaves {
				sharers[leaf]++
			}
			return true
		}, shallow)
		if len(all.recomputed) == 0 {
			break
		}
		cheaper := p.chooseSpills(values, func(v ir.Value, leaves []ir.Value) bool {
			cost := 0.0
			for _, leaf := range leaves {
				if _, anyway := stored[leaf]; !anyway || p.objects.canRematerialize(leaf) {
					cost += size(leaf) / max(1, sharers[leaf])
				}
			}
			return cost < size(v)
		}, shallow)
		if len(cheaper.recomputed) > 0 {
			choices = append(choices, cheaper)
		}
		if !shallow && len(all.recomputed) != len(cheaper.recomputed) && len(values) <= maxExhaustiveSpills {
			choices = append(choices, all)
		}
	}
	return choices
}

// maxExhaustiveSpills is the most crossing values for which recomputing everything is tried too.
const maxExhaustiveSpills = 512

// order sorts arguments first, then instructions so that a definition precedes its uses.
func (p spillPlanner) order(v ir.Value) int {
	if v.Kind() == ir.ValueArg {
		return v.Index() - p.f.NumParams()
	}
	return int(p.timeline.points[v.Inst()])
}

// canRematerialize reports whether a value may be computed again after a suspend, from its operands.
func (s *objectSet) canRematerialize(v ir.Value) bool {
	f, i := s.f, v.Inst()
	if !isPure(f, i) {
		return false
	}
	for _, operand := range f.Operands(i) {
		t := f.TypeOf(operand)
		// An object that stays on the stack moves, so its address must not be turned into data twice.
		if f.Module.IsPointer(f.Module.Scalar(t)) && !f.Module.IsPointer(f.Info(i).Type) && operand.IsLocal() && s.onStack[operand] {
			return false
		}
		if def := operand.Inst(); f.Module.Layout().HasScalableSize(t) || t == ir.X86AMX || f.Op(def) == ir.OpCallBr ||
			f.Op(def) == ir.OpPhi && f.Op(f.Last(f.BlockOf(def))) == ir.OpCatchSwitch {
			return false
		}
	}
	return true
}

// rematerializeElement arranges for the address of an element of an alloca to be computed again after a
// suspend, if it can be. An optimiser hoists such addresses out of loops, which is no reason to keep the alloca.
func (s *objectSet) rematerializeElement(v ir.Value) bool {
	f, i := s.f, v.Inst()
	if f.Op(i) != ir.OpGetElementPtr || f.Op(f.Operand(i, 0).Inst()) != ir.OpAlloca || !f.Operand(f.Operand(i, 0).Inst(), 0).IsConst() || !s.canRematerialize(v) {
		return false
	}
	s.elements[v] = true
	return true
}
