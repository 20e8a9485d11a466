package regalloc

import (
	"slices"

	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// A location is a register, or with None, an offset in the frame.
type location struct {
	reg    Reg
	offset int32
}

type move struct {
	to, from location
	bytes    uint8
	class    schedule.Class
	done     bool
	readers  int32 // the moves not yet done that read this one's destination
	source   int32 // 1 more than the move that writes this one's source, or 0
}

type constantMove struct {
	to    location
	value ir.Value
	bytes uint8
}

// A resolver orders moves that are meant to happen at once, so that none overwrites what another has yet to read.
type resolver struct {
	moves     []move
	constants []constantMove
	keep      Set
	spare     int32 // 1 more than the offset of a slot for breaking cycles, or 0
}

// add records a move of an operand. bytes is that of a slot that it goes to.
func (r *resolver) add(s *State, to location, operand ir.Value, bytes uint8) {
	operand, id := s.p.Resolve(operand)
	v := &s.p.Values[id]
	if id == 0 || v.Kind == schedule.Slot {
		r.constants = append(r.constants, constantMove{to, operand, bytes})
		return
	}
	if at := &s.places[id]; to.reg == None && at.slot == to.offset+1 && !s.dirty.Has(at.reg) {
		return
	}
	if bytes == 0 {
		bytes = v.Bytes
	}
	r.push(to, s.locate(id), bytes, v.Class)
}

func (r *resolver) push(to, from location, bytes uint8, class schedule.Class) {
	if r.keep |= to.reg.Set(); to != from {
		r.moves = append(r.moves, move{to: to, from: from, bytes: bytes, class: class})
	}
}

// run writes the moves. It changes no register in keep, but for their destinations.
func (r *resolver) run(s *State, keep Set) {
	if len(r.moves) == 1 {
		r.write(s, &r.moves[0])
	} else if len(r.moves) > 1 {
		r.order(s, keep|r.keep|s.hidden)
	}
	for _, c := range r.constants {
		if c.to.reg != None {
			s.Touched |= c.to.reg.Set()
			s.mover.Materialize(c.to.reg, c.value)
			continue
		}
		scratch := s.regs.Scratch[s.p.ClassOf(s.p.F.TypeOf(c.value))]
		s.mover.Materialize(scratch, c.value)
		s.mover.Spill(c.to.offset, scratch, c.bytes)
	}
	r.moves, r.constants, r.keep = r.moves[:0], r.constants[:0], 0
}

func (r *resolver) order(s *State, busy Set) {
	var regWriters [None + 1]int32
	slotWriters := map[int32]int32{}
	readsSlots := slices.ContainsFunc(r.moves, func(m move) bool { return m.from.reg == None })
	for n, m := range r.moves {
		if busy |= m.from.reg.Set(); m.to.reg != None {
			regWriters[m.to.reg] = int32(n + 1)
		} else if readsSlots {
			slotWriters[m.to.offset] = int32(n + 1)
		}
	}
	for n := range r.moves {
		m := &r.moves[n]
		if m.source = regWriters[m.from.reg]; m.from.reg == None {
			m.source = slotWriters[m.from.offset]
		}
		if m.source != 0 {
			r.moves[m.source-1].readers++
		}
	}
	for n := range r.moves {
		r.writeChain(s, int32(n))
	}
	// What is left is cycles. Setting one source aside turns each into a chain.
	for n := range r.moves {
		m := &r.moves[n]
		if m.done {
			continue
		}
		aside := location{reg: (s.regs.Allocatable & classes[m.class] &^ s.regs.Preserved &^ busy).First()}
		if aside.reg == None {
			if r.spare == 0 {
				r.spare = s.Frame.Allocate(16, 16) + 1
			}
			aside.offset = r.spare - 1
		}
		r.write(s, &move{to: aside, from: m.from, bytes: m.bytes})
		first := m.source - 1
		m.from, m.source = aside, 0
		r.moves[first].readers--
		r.writeChain(s, first)
	}
}

// writeChain writes a move if nothing is left to read its destination, and then those that it was keeping waiting.
func (r *resolver) writeChain(s *State, n int32) {
	for n >= 0 && !r.moves[n].done && r.moves[n].readers == 0 {
		m := &r.moves[n]
		r.write(s, m)
		if m.done, n = true, m.source-1; n >= 0 {
			r.moves[n].readers--
		}
	}
}

func (r *resolver) write(s *State, m *move) {
	s.Touched |= m.to.reg.Set()
	switch {
	case m.to.reg != None && m.from.reg != None:
		s.mover.Move(m.to.reg, m.from.reg)
	case m.to.reg != None:
		s.mover.Reload(m.to.reg, m.from.offset, m.bytes)
	case m.from.reg != None:
		s.mover.Spill(m.to.offset, m.from.reg, m.bytes)
	default:
		scratch := s.regs.Scratch[schedule.Vector]
		s.mover.Reload(scratch, m.from.offset, m.bytes)
		s.mover.Spill(m.to.offset, scratch, m.bytes)
	}
}
