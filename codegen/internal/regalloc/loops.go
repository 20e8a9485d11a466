package regalloc

import "github.com/tenon/tenon/core/analysis"

// temporaries is about the most registers that an instruction needs beside those of values.
const temporaries = 3

// SpareIn returns registers that the values of a loop can do without. There are none if any code in it may change a register of its own choice.
func (s *State) SpareIn(loop *analysis.Loop) (spare Set) {
	if s.regs.Constants == 0 {
		return 0
	}
	var taken Set
	var needed [2]int
	for _, block := range loop.Blocks {
		n := s.p.Index[block]
		b, load := &s.p.Blocks[n], &s.homes.loads[n]
		if b.Assembly || s.p.CallsBetween(b.Entry, b.Exit) > 0 {
			return 0
		}
		homeless := [2]int{int(load.locals[0]), int(load.locals[1])}
		for k := s.live.first[n]; k != 0; k = s.live.segments[k].next {
			if seg := &s.live.segments[k]; seg.last != 0 && s.places[seg.value].home == None {
				homeless[s.p.Values[seg.value].Class]++
			}
		}
		taken, needed = taken|load.in|load.out, [2]int{max(needed[0], homeless[0]), max(needed[1], homeless[1])}
	}
	for class, all := range classes {
		free := s.regs.Allocatable & all & (s.Touched | ^s.regs.Preserved) &^ taken
		for n := free.Len() - needed[class] - temporaries; n > 0 && free&s.regs.Constants != 0; n-- {
			r := (free & s.regs.Constants).Last()
			spare, free = spare|r.Set(), free&^r.Set()
		}
	}
	return spare
}

// Hide keeps the allocator from some registers that hold no value, until the next call.
func (s *State) Hide(set Set) { s.hidden = set }
