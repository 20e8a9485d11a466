package regalloc

import (
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

func (s *State) free(class schedule.Class) Set {
	return s.regs.Allocatable & classes[class] &^ (s.used | s.locked | s.hidden)
}

// Preferred returns the register that saves a move later if a value is put there, or None.
func (s *State) Preferred(id schedule.ID) Reg {
	v := &s.p.Values[id]
	switch at := &s.places[id]; {
	case at.home != None:
		return at.home
	case v.Phi != 0 && s.places[v.Phi].home != None && !s.crossesCall(id):
		return s.places[v.Phi].home
	case v.Argument != 0 && !s.crossesCall(id):
		return s.regs.wantedBy(v)
	}
	return None
}

// crossesCall reports whether a value is used in this block after a call that is still to come.
func (s *State) crossesCall(id schedule.ID) bool {
	return s.p.CallsBetween(s.Position, s.places[id].last) > 0
}

// IsAvailable reports whether a register is free, or holds only a copy that nothing here needs.
func (s *State) IsAvailable(r Reg) bool {
	if r == None || (s.locked | s.hidden).Has(r) {
		return false
	}
	id := s.holder[r]
	return id == 0 || !s.isLive(id) || !s.dirty.Has(r) && s.places[id].last < s.Position && s.places[id].home != r
}

// Choose returns a free register for a value, and does not take it.
func (s *State) Choose(id schedule.ID) Reg {
	if r := s.Preferred(id); s.IsAvailable(r) {
		s.drop(r)
		return r
	}
	v := &s.p.Values[id]
	return s.find(v.Class, v.Bytes == 8 && s.places[id].span == 0 && s.crossesCall(id))
}

// find returns a free register, and evicts a value if there is none.
func (s *State) find(class schedule.Class, preserved bool) Reg {
	free, reserved := s.free(class), s.homes.loads[s.block].out
	if safe := free & s.regs.Preserved &^ reserved; preserved && safe != 0 {
		// One more saved register costs each call of the function about what one spill does.
		if safe&s.Touched != 0 || s.p.Blocks[s.block].Frequency > 0.7 {
			return narrow(safe, s.Touched).First()
		}
	}
	if cheap := free &^ s.regs.Preserved; cheap&^reserved != 0 {
		return (cheap &^ reserved).First()
	}
	if cheap := free & (s.Touched | ^s.regs.Preserved); cheap != 0 {
		return narrow(cheap, ^reserved).First()
	}
	candidates := s.used & classes[class] &^ s.locked
	for r := range candidates.All {
		if s.IsAvailable(r) {
			s.drop(r)
			return r
		}
	}
	if free != 0 {
		return free.First()
	}
	if candidates == 0 {
		refuse.Construct("an instruction that needs more registers than there are")
	}
	r := s.victim(candidates)
	s.store(r)
	s.drop(r)
	return r
}

// lookahead is how many instructions are searched for the next use of the values that might be evicted.
const lookahead = 48

// victim returns the register whose value is needed last. Of several, it prefers one that needs no store, and no reload at the next join.
func (s *State) victim(candidates Set) Reg {
	var unneeded, homeless Set
	for r := range candidates.All {
		at := &s.places[s.holder[r]]
		if at.last < s.Position || at.last == s.p.Blocks[s.block].Exit && at.span != 0 && at.home == None {
			unneeded |= r.Set()
		}
		if at.home == None {
			homeless |= r.Set()
		}
	}
	if unneeded != 0 {
		candidates = unneeded
	}
	end := min(s.Position+lookahead, s.p.Blocks[s.block].Exit)
	for at := s.Position; unneeded == 0 && at < end && candidates&(candidates-1) != 0; at++ {
		candidates = narrow(candidates, ^s.operandRegs(s.p.Insts[at]))
	}
	return narrow(narrow(candidates, ^s.dirty), homeless).Last()
}

// operandRegs returns the registers that an instruction reads.
func (s *State) operandRegs(i ir.Inst) (read Set) {
	operands := s.p.F.Operands(i)
	for _, v := range operands[:min(len(operands), 8)] {
		if _, id := s.p.Resolve(v); s.p.Values[id].Kind == schedule.Deferred {
			read |= s.operandRegs(ir.Inst(id))
		} else if id != 0 {
			read |= s.places[id].reg.Set()
		}
	}
	return read
}
