package regalloc

import (
	"fmt"

	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A State follows the registers through the code of one function after another.
type State struct {
	p     *schedule.Plan
	regs  *Registers
	mover Mover

	Frame Frame
	// Touched has every register that the code may change.
	Touched Set
	// Position is that of the instruction whose code is being written.
	Position int32

	holder [None + 1]schedule.ID // 0 in a register that is in use means a temporary
	used   Set
	dirty  Set
	locked Set // in use by the current instruction
	seen   Set // locked at some time during it
	hidden Set // for the constants of a loop
	block  int32

	live     liveness
	homes    homes
	slotUses []slotUse
	places   []place
	// reuseSlots says that the slots of values that live in one block serve again in the next.
	reuseSlots bool
	localSlots [2]slotPool
	entries    []entryState // for each block
	entryRegs  []holding
	resolver   resolver
}

type slotPool struct {
	slots []int32
	taken int
}

// Begin chooses the homes of a function's values, and the slots of those that are sure to need one.
// incoming has the register of each parameter, or None. reserved is the bytes at the bottom of the frame that calls use.
// A function that calls setjmp may come back to any earlier moment, so it must not reuse slots.
func (s *State) Begin(p *schedule.Plan, regs *Registers, mover Mover, incoming []Reg, reserved int32, reuseSlots bool) {
	s.p, s.regs, s.mover, s.reuseSlots = p, regs, mover, reuseSlots
	s.Frame, s.Touched, s.used, s.dirty, s.locked, s.seen = Frame{Size: reserved, Align: 1}, 0, 0, 0, 0, 0
	s.holder = [None + 1]schedule.ID{}
	s.places = grow.Room(s.places[:0], len(p.Values))[:len(p.Values)]
	for id := range s.places {
		s.places[id] = place{reg: None, home: None, last: p.Values[id].Last}
	}
	s.live.compute(p)
	for _, span := range s.live.spans {
		s.places[span.value].last = 0
	}
	h := &s.homes
	h.p, h.regs, h.liveness, h.places = p, regs, &s.live, s.places
	h.choose(incoming)
	s.slotUses = h.assignSlots(&s.Frame, reuseSlots, s.slotUses)
	for _, id := range s.live.unbounded {
		s.places[id].stored, s.places[id].unbounded = true, true
	}
	s.Touched = h.chosen
	s.localSlots[0].slots, s.localSlots[1].slots = s.localSlots[0].slots[:0], s.localSlots[1].slots[:0]
	s.entries, s.entryRegs = grow.Zeroed(s.entries, len(p.Blocks)), s.entryRegs[:0]
	s.resolver.spare = 0
}

// Reg returns the register that holds a value, or None.
func (s *State) Reg(id schedule.ID) Reg { return s.places[id].reg }

// Lock keeps a register as it is until the instruction ends.
func (s *State) Lock(r Reg) { s.locked, s.seen = s.locked|r.Set(), s.seen|r.Set() }

// Touch says that the instruction has read a register, which is freed when it ends if that was the value's last use.
func (s *State) Touch(r Reg) { s.seen |= r.Set() }

// Locked returns the registers that the instruction has used so far.
func (s *State) Locked() Set { return s.locked }

// Unlock lets all registers but some be evicted again, and frees the temporaries among them.
func (s *State) Unlock(keep Set) {
	for r := range (s.locked &^ keep).All {
		if s.holder[r] == 0 {
			s.used &^= r.Set()
		}
	}
	s.locked &= keep
}

// Outlives reports whether a value is needed after the current instruction.
func (s *State) Outlives(id schedule.ID) bool {
	at := &s.places[id]
	return at.last > s.Position || at.outOf == s.block+1 || at.unbounded
}

// UsedAgain reports whether the block has another use of a value after the current instruction.
func (s *State) UsedAgain(id schedule.ID) bool { return s.places[id].last > s.Position }

func (s *State) isLive(id schedule.ID) bool { return s.places[id].last == s.Position || s.Outlives(id) }

// Slot returns the offset in the frame of a value's slot.
func (s *State) Slot(id schedule.ID) int32 {
	at, v := &s.places[id], &s.p.Values[id]
	if at.slot != 0 {
		return at.slot - 1
	}
	if at.span != 0 || at.unbounded || !s.reuseSlots {
		at.slot = s.Frame.Allocate(uint64(v.Bytes), uint64(v.Bytes)) + 1
		return at.slot - 1
	}
	pool := &s.localSlots[v.Bytes/16]
	if pool.taken == len(pool.slots) {
		pool.slots = append(pool.slots, s.Frame.Allocate(uint64(v.Bytes), uint64(v.Bytes)))
	}
	at.slot = pool.slots[pool.taken] + 1
	pool.taken++
	return at.slot - 1
}

// StoredSlot is Slot for a value that is in no register, and so must be there.
func (s *State) StoredSlot(id schedule.ID) int32 {
	if at := &s.places[id]; at.slot == 0 && at.span == 0 && !at.unbounded {
		panic(fmt.Sprintf("value %d is used at position %d, but is nowhere", id, s.Position))
	}
	return s.Slot(id)
}

func (s *State) hold(r Reg, id schedule.ID, dirty bool) {
	s.holder[r], s.places[id].reg = id, r
	s.used, s.dirty, s.Touched = s.used|r.Set(), s.dirty&^r.Set(), s.Touched|r.Set()
	if dirty {
		s.dirty |= r.Set()
	}
}

func (s *State) drop(r Reg) {
	s.places[s.holder[r]].reg, s.holder[r] = None, 0
	s.used, s.dirty = s.used&^r.Set(), s.dirty&^r.Set()
}

func (s *State) store(r Reg) {
	if id := s.holder[r]; s.dirty.Has(r) {
		s.mover.Spill(s.Slot(id), r, s.p.Values[id].Bytes)
		s.dirty &^= r.Set()
	}
}

func (s *State) relocate(from, to Reg) {
	id, dirty := s.holder[from], s.dirty.Has(from)
	s.mover.Move(to, from)
	s.drop(from)
	s.hold(to, id, dirty)
}

// Load returns a locked register that holds a value.
func (s *State) Load(id schedule.ID) Reg {
	r := s.places[id].reg
	if r == None {
		r = s.Choose(id)
		s.mover.Reload(r, s.StoredSlot(id), s.p.Values[id].Bytes)
		s.hold(r, id, false)
	}
	s.Lock(r)
	return r
}

// Temp returns a register that is the instruction's to change.
func (s *State) Temp(class schedule.Class) Reg { return s.take(s.find(class, false)) }

func (s *State) take(r Reg) Reg {
	s.used, s.Touched = s.used|r.Set(), s.Touched|r.Set()
	s.Lock(r)
	return r
}

// Claim makes some registers temporaries, and moves what they hold out of the way. It must come before any other request of the instruction.
func (s *State) Claim(set Set) {
	s.locked |= set
	for r := range (set & s.used).All {
		id := s.holder[r]
		free := s.free(r.Class()) & (s.Touched | ^s.regs.Preserved)
		switch {
		case id == 0:
		case !s.isLive(id):
			s.drop(r)
		case free != 0:
			s.relocate(r, narrow(narrow(free, ^s.homes.loads[s.block].out), s.places[id].home.Set()).First())
		default:
			s.store(r)
			s.drop(r)
		}
	}
	s.used, s.seen, s.Touched = s.used|set, s.seen|set, s.Touched|set
}

// Steal makes the register of a value a temporary, if this instruction is the last to use the value.
func (s *State) Steal(r Reg) bool {
	if id := s.holder[r]; id != 0 {
		if s.Outlives(id) {
			return false
		}
		s.drop(r)
		s.take(r)
	}
	return true
}

// Define says that a register, which must be a temporary or free, now holds a result.
func (s *State) Define(id schedule.ID, r Reg) {
	s.hold(r, id, true)
	s.Lock(r)
}

// Release frees the temporaries and the values whose last use this is, so that a result can have one of their registers.
func (s *State) Release() {
	for r := range (s.seen & s.used).All {
		if id := s.holder[r]; id == 0 || !s.Outlives(id) {
			s.drop(r)
		}
	}
	s.locked &= s.used
}

// Finish ends an instruction.
func (s *State) Finish() {
	for r := range (s.seen & s.used).All {
		if id := s.holder[r]; id == 0 || !s.Outlives(id) {
			s.drop(r)
		} else if s.places[id].stored {
			s.store(r)
		}
	}
	s.locked, s.seen = 0, 0
}

// SaveAcrossCall moves each value that is live across a call to a callee-saved register, or spills it.
func (s *State) SaveAcrossCall(clobbered Set) {
	for r := range s.used.All {
		id := s.holder[r]
		if id == 0 || !clobbered.Has(r) && s.regs.preserves(&s.p.Values[id]).Has(r) {
			continue
		}
		if !s.Outlives(id) {
			continue
		}
		at := &s.places[id]
		safe := s.free(r.Class()) & s.regs.preserves(&s.p.Values[id]) &^ clobbered & s.Touched
		if !safe.Has(at.home) {
			// Another register is worth a move only for a value that would have to be stored.
			if safe &^= s.homes.loads[s.block].out; !s.dirty.Has(r) || at.span != 0 {
				safe = 0
			}
		}
		if safe != 0 {
			s.relocate(r, narrow(safe, at.home.Set()).First())
		} else {
			s.store(r)
		}
	}
}

// Clobber forgets what a call destroys.
func (s *State) Clobber(clobbered Set) {
	for r := range s.used.All {
		if id := s.holder[r]; id == 0 || clobbered.Has(r) || !s.Outlives(id) || s.p.Values[id].Bytes > 8 {
			s.drop(r)
		}
	}
	s.locked, s.seen, s.Touched = 0, 0, s.Touched|clobbered&s.regs.Allocatable
}

// GoHome moves a value to its preferred register, if that is free.
func (s *State) GoHome(id schedule.ID) {
	if r, home := s.places[id].reg, s.places[id].home; r != None && s.free(r.Class()).Has(home) {
		s.relocate(r, home)
		s.Lock(home)
	}
}

// MoveFrom adds a pending move of an operand to a register.
func (s *State) MoveFrom(to Reg, v ir.Value) { s.resolver.add(s, location{reg: to}, v, 0) }

// MoveAll writes the pending moves, as if they all happened at once. The State does not follow them.
func (s *State) MoveAll() { s.resolver.run(s, s.used) }
