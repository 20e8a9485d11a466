package coro

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro/internal/layout"
)

// An event is all that one instruction does to an object in memory.
type event struct {
	point uint32
	inst  ir.Inst
	does  effect
}

type effect uint8

const (
	touches  effect = 1 << iota // needs the object to have bytes of its own
	reads                       //
	writes                      //
	replaces                    // what the object held before does not matter afterwards
	escapes                     // from here on, any instruction may read or write it
	compares                    // its address must differ from any other object's
	marks                       // a lifetime marker, which forgets writes and escapes
	inRamp                      // the instruction runs only in the ramp
)

// An objectState is what may have happened to an object since its last lifetime marker.
type objectState uint8

const (
	written objectState = 1 << iota
	escaped
)

func (s objectState) after(does effect) objectState {
	if does&marks != 0 {
		s = 0
	}
	if does&writes != 0 {
		s |= written
	}
	if does&escapes != 0 {
		s |= escaped
	}
	return s
}

func liveBefore(live bool, does effect) bool { return does&reads != 0 || live && does&replaces == 0 }

// An objectRange is when an object needs its bytes: while it has been written and may yet be read,
// and while its address is out.
type objectRange struct {
	live []layout.Range
	// births are the instructions at which it starts to need them.
	births []ir.Inst
	// writes are the points at which it may be written, or told apart from others.
	writes []uint32
	// carriesData says that the function itself reads, after a suspend, what it wrote before.
	carriesData bool
	// writtenSuspended says that it may be written on a suspend's way back to the caller, when all
	// that is live across that suspend must stay whole.
	writtenSuspended bool
}

// objectRange takes events in the order of their points. Its cost follows the blocks where the object may be live.
func (t *timeline) objectRange(events []event, scratch *rangeScratch) objectRange {
	t.stamp++
	visited := scratch.visited[:0]
	firstWrite := int32(len(t.components))
	for rest := events; len(rest) > 0; {
		facts, n := t.touch(t.f.BlockOf(rest[0].inst), &visited), 0
		for ; n < len(rest) && rest[n].point < facts.End; n++ {
			if rest[n].does&writes != 0 {
				firstWrite = min(firstWrite, facts.component)
			}
		}
		facts.events, rest = rest[:n], rest[n:]
	}
	withEvents := len(visited)
	t.flowBackward(withEvents, firstWrite, false, &visited)
	t.flowBackward(withEvents, firstWrite, true, &visited)
	t.flowForward(withEvents, &visited)

	var result objectRange
	ranges := scratch.ranges[:0]
	for _, b := range visited {
		facts := &t.blocks[b]
		result.carriesData = result.carriesData || facts.isEntry && facts.liveIn && facts.state&written != 0
		ranges = facts.appendRanges(ranges, &result.births)
	}
	scratch.ranges, scratch.visited = ranges, visited
	whileSuspended := false
	for _, e := range events {
		if e.does&(writes|escapes|compares) != 0 {
			result.writes = append(result.writes, e.point)
			whileSuspended = whileSuspended || e.does&writes != 0 && t.blocks[t.f.BlockOf(e.inst)].afterReturn
		}
	}
	result.live, result.writtenSuspended = t.tidy(ranges), whileSuspended
	return result
}

// flowBackward finds where the content may yet be read. What only the ramp reads is not live
// across a suspend, so it takes a second round that stops at the sites' blocks.
func (t *timeline) flowBackward(withEvents int, firstWrite int32, ramp bool, visited *[]ir.Block) {
	work := append(t.work[:0], (*visited)[:withEvents]...)
	for n := 0; n < len(work); n++ {
		facts := &t.blocks[work[n]]
		live := facts.liveOut
		for k := len(facts.events) - 1; k >= 0; k-- {
			if does := facts.events[k].does; ramp || does&inRamp == 0 {
				live = liveBefore(live, does)
			}
		}
		if !live || facts.liveIn || ramp && facts.isEntry {
			continue
		}
		facts.liveIn = true
		for _, b := range t.predecessors(work[n]) {
			// No write reaches a block that comes before them all.
			if t.blocks[b].component >= firstWrite {
				if pred := t.touch(b, visited); !pred.liveOut {
					pred.liveOut, work = true, append(work, b)
				}
			}
		}
	}
	t.work = work
}

// flowForward sets the state at the start of each block where it matters.
func (t *timeline) flowForward(withEvents int, visited *[]ir.Block) {
	work := append(t.work[:0], (*visited)[:withEvents]...)
	for n := 0; n < len(work); n++ {
		facts := &t.blocks[work[n]]
		state := facts.state
		for _, e := range facts.events {
			state = state.after(e.does)
		}
		if state&escaped == 0 && (state == 0 || !facts.liveOut) {
			continue
		}
		for _, b := range t.dom.CFG.Succs(work[n]) {
			passed := state
			if b == facts.returnsTo {
				// The way back to the caller ends no lifetime, so all that ever escapes would meet there.
				passed &^= escaped
			}
			if next := t.touch(b, visited); passed&^next.state != 0 {
				next.state, work = next.state|passed, append(work, b)
			}
		}
	}
	t.work = work
}

func (b *blockFacts) appendRanges(ranges []layout.Range, births *[]ir.Inst) []layout.Range {
	state, from := b.state, b.Start
	// next is the first event at or after the cursor that decides whether the content is live.
	next, live := -1, b.liveIn
	for k := 0; ; k++ {
		if next < k {
			for next, live = k, b.liveOut; next < len(b.events); next++ {
				if does := b.events[next].does; does&(reads|replaces) != 0 {
					live = does&reads != 0
					break
				}
			}
		}
		until := b.End
		if k < len(b.events) {
			until = b.events[k].point
		}
		occupied := state&escaped != 0 || state&written != 0 && live
		if occupied && k == 0 && b.isEntry && !b.liveIn && state&escaped == 0 {
			from++ // only the ramp could read it, and the ramp does not come this way
		}
		if occupied {
			ranges = append(ranges, layout.Range{Start: from, End: until})
		}
		if k == len(b.events) {
			return ranges
		}
		e := b.events[k]
		if e.does&touches != 0 {
			ranges = append(ranges, layout.Range{Start: e.point, End: e.point + 1})
			if !occupied {
				*births = append(*births, e.inst)
			}
		}
		state, from = state.after(e.does), e.point+1
	}
}
