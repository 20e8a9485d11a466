package regalloc

import (
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// A holding is a value in a register.
type holding struct {
	value schedule.ID
	reg   Reg
	dirty bool
}

// An entryState is the run of entryRegs that a block with one predecessor starts with.
type entryState struct {
	start, end int32
	// fixed says, of a join, that the places of its values are final.
	fixed bool
}

// Enter starts a block. It writes the stores of its phis, if they need any.
func (s *State) Enter(block int32) {
	for r := range s.used.All {
		s.drop(r)
	}
	b := &s.p.Blocks[block]
	s.block, s.Position, s.localSlots[0].taken, s.localSlots[1].taken = block, b.Entry, 0, 0
	for n := s.live.first[block]; n != 0; n = s.live.segments[n].next {
		seg := &s.live.segments[n]
		at := &s.places[seg.value]
		if at.last = seg.last; seg.out {
			at.outOf = block + 1
		}
		at.liveIn = block + 1
		if b.Join && seg.in && seg.reg != None {
			phi := s.p.Values[seg.value].Def == b.Entry
			if s.hold(seg.reg, seg.value, phi || !at.stored); phi && at.stored {
				s.store(seg.reg)
			}
		}
	}
	for _, h := range s.entryRegs[s.entries[block].start:s.entries[block].end] {
		if at := &s.places[h.value]; at.liveIn == block+1 || at.unbounded {
			s.hold(h.reg, h.value, h.dirty)
		}
	}
}

// Receive says that the parameters arrive in some registers, and sends those that have homes there.
func (s *State) Receive(incoming []Reg) {
	var arrived Set
	for n, r := range incoming {
		if id := s.p.ID(ir.Arg(n)); r != None && s.p.Values[id].Kind != schedule.Dead {
			s.Define(id, r)
			arrived |= r.Set()
		}
	}
	s.Finish()
	for r := range arrived.All {
		s.GoHome(s.holder[r])
	}
	s.Finish()
}

// PassTo hands the registers as they are to a block whose only predecessor is the current one.
func (s *State) PassTo(to int32) {
	start := int32(len(s.entryRegs))
	for r := range s.used.All {
		s.entryRegs = append(s.entryRegs, holding{s.holder[r], r, s.dirty.Has(r)})
	}
	s.entries[to] = entryState{start: start, end: int32(len(s.entryRegs))}
}

// Flush stores every value that is dirty.
func (s *State) Flush() {
	for r := range s.dirty.All {
		s.store(r)
	}
}

// fixEntry lets the first edge into a join, which is usually the likeliest, decide where the join expects its values.
// One that is spilled on that edge is expected in its slot, unless the join uses it and the edge is rare.
func (s *State) fixEntry(to int32) {
	b, from := &s.p.Blocks[to], &s.p.Blocks[s.block]
	if s.entries[to].fixed || to <= s.block || b.Loop != nil && b.Loop.Header == b.IR {
		return
	}
	s.entries[to].fixed = true
	for n := s.live.first[to]; n != 0; n = s.live.segments[n].next {
		seg := &s.live.segments[n]
		if at := &s.places[seg.value]; at.stored && at.reg == None && s.p.Values[seg.value].Def != b.Entry && (seg.last == 0 || from.Frequency*2 >= b.Frequency) {
			seg.reg = None
		}
	}
}

// HoistMoves writes ahead of a branch those moves of one edge that overwrite no live value, so that the edge may need no block of its own.
// copies is the first of the edge's.
func (s *State) HoistMoves(to, copies int32) {
	var wanted Set
	s.fixEntry(to)
	for n := s.live.first[to]; n != 0; n = s.live.segments[n].next {
		seg := &s.live.segments[n]
		if at := &s.places[seg.value]; !seg.in || seg.reg == None || s.p.Values[seg.value].Def == s.p.Blocks[to].Entry {
			continue
		} else if wanted |= seg.reg.Set(); at.reg == seg.reg || !s.IsAvailable(seg.reg) {
			continue
		}
		s.drop(seg.reg)
		if from := s.places[seg.value].reg; from != None {
			s.relocate(from, seg.reg)
		} else {
			s.mover.Reload(seg.reg, s.StoredSlot(seg.value), s.p.Values[seg.value].Bytes)
			s.hold(seg.reg, seg.value, false)
		}
	}
	for n := copies; n != 0 && s.p.Copies[n].To == to; n = s.p.Copies[n].Next {
		_, id := s.p.Resolve(s.p.Copies[n].From)
		from, home := s.places[id].reg, s.places[s.p.Copies[n].Phi].home
		if id != 0 && from != None && !wanted.Has(from) && from != home && s.IsAvailable(home) {
			s.drop(home)
			s.relocate(from, home)
		}
		wanted |= home.Set()
	}
}

// PlanEdge finds the moves of an edge from the current block into a join, and reports whether there are any.
// copies is the first of the edge's.
func (s *State) PlanEdge(to, copies int32) bool {
	p, r := s.p, &s.resolver
	b := &p.Blocks[to]
	s.fixEntry(to)
	r.keep = 0
	for n := s.live.first[to]; n != 0; n = s.live.segments[n].next {
		seg := &s.live.segments[n]
		if !seg.in {
			continue
		}
		r.keep |= seg.reg.Set()
		at, v := &s.places[seg.value], &p.Values[seg.value]
		switch {
		case v.Def == b.Entry:
			at.entry = seg.reg
		case seg.reg == None && s.dirty.Has(at.reg):
			r.push(location{None, s.Slot(seg.value)}, location{reg: at.reg}, v.Bytes, v.Class)
		case seg.reg != None && at.reg != seg.reg:
			r.push(location{reg: seg.reg}, s.locate(seg.value), v.Bytes, v.Class)
		}
	}
	for n := copies; n != 0 && p.Copies[n].To == to; n = p.Copies[n].Next {
		c := &p.Copies[n]
		if p.Values[c.Phi].Kind == schedule.Dead || p.M.IsUndefined(c.From) {
			continue
		}
		if at := &s.places[c.Phi]; at.entry != None && !at.unbounded {
			r.add(s, location{reg: at.entry}, c.From, 0)
		} else {
			r.add(s, location{None, s.Slot(c.Phi)}, c.From, p.Values[c.Phi].Bytes)
		}
	}
	return len(r.moves)+len(r.constants) > 0
}

// WriteEdge writes the moves that PlanEdge found, and changes no register in keep.
func (s *State) WriteEdge(keep Set) { s.resolver.run(s, s.resolver.keep|keep) }

func (s *State) locate(id schedule.ID) location {
	if r := s.places[id].reg; r != None {
		return location{reg: r}
	}
	return location{None, s.StoredSlot(id)}
}
