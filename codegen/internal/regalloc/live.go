package regalloc

import (
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/internal/grow"
)

// A segment is the part of a value's live range that lies in one block.
type segment struct {
	value schedule.ID
	block int32
	last  int32 // the position of its last use in the block, or 0
	next  int32 // among the block's segments
	// in says that it is live at the block's entry, as a phi of the block is too.
	in, out bool
	reg     Reg // where it is at that entry, if the block is a join; None for its slot
}

// A span is the live range of one value: a run of the segments.
type span struct {
	value      schedule.ID
	start, end int32
}

// liveness has the live ranges of the values that are used outside their blocks.
type liveness struct {
	segments []segment
	spans    []span
	first    []int32 // for each block, the first of its segments
	current  []int32 // for each block, its newest segment
	work     []int32
	// The reachable predecessors of block n are preds[predsFrom[n]:predsFrom[n+1]].
	preds, predsFrom []int32
	// unbounded lists the values that were given up on. They count as live everywhere, and have no home.
	unbounded []schedule.ID
}

// These bound the search, which is quadratic if many values are live through many blocks.
// No register could serve most of those values anyway.
const workPerPosition, workPerFunction = 8, 1 << 20

// compute walks back from the uses of each value to its definition.
func (l *liveness) compute(p *schedule.Plan) {
	l.segments, l.spans, l.unbounded = append(l.segments[:0], segment{}), l.spans[:0], l.unbounded[:0]
	l.first, l.current = grow.Zeroed(l.first, len(p.Blocks)), grow.Zeroed(l.current, len(p.Blocks))
	if len(p.Blocks) == 1 {
		return
	}
	l.findPredecessors(p)
	const allowance = 8 // for each use, however little is left of the budget
	budget := workPerFunction + workPerPosition*len(p.Insts)
	for id := range p.Values {
		v := &p.Values[id]
		phi := v.Def == p.Blocks[v.Block].Entry && v.Block > 0
		if v.Kind != schedule.Computed || !v.Spans && !phi {
			continue
		}
		start := int32(len(l.segments))
		l.work = l.work[:0]
		l.segmentAt(schedule.ID(id), v.Block, start).in = v.Def == p.Blocks[v.Block].Entry
		budget = max(budget, 0)
		for n := v.Uses; n != 0; n = p.Uses[n].Next {
			use := &p.Uses[n]
			s := l.segmentAt(schedule.ID(id), use.Block, start)
			s.last, budget = max(s.last, use.Position), budget+allowance
			if !s.in && use.Block != v.Block {
				s.in, l.work = true, append(l.work, use.Block)
			}
		}
		for len(l.work) > 0 && budget >= 0 {
			block := grow.Pop(&l.work)
			preds := l.preds[l.predsFrom[block]:l.predsFrom[block+1]]
			budget -= len(preds)
			for _, b := range preds {
				s := l.segmentAt(schedule.ID(id), b, start)
				if s.out = true; !s.in && b != v.Block {
					s.in, l.work = true, append(l.work, b)
				}
			}
		}
		if len(l.work) > 0 {
			l.giveUp(schedule.ID(id), start)
			continue
		}
		l.spans = append(l.spans, span{schedule.ID(id), start, int32(len(l.segments))})
	}
	for n := 1; n < len(l.segments); n++ {
		s := &l.segments[n]
		s.next, l.first[s.block] = l.first[s.block], int32(n)
	}
}

func (l *liveness) findPredecessors(p *schedule.Plan) {
	l.preds, l.predsFrom = l.preds[:0], append(l.predsFrom[:0], 0)
	for n := range p.Blocks {
		for _, pred := range p.CFG.Preds(p.Blocks[n].IR) {
			if p.CFG.Reachable(pred) {
				l.preds = append(l.preds, p.Index[pred])
			}
		}
		l.predsFrom = append(l.predsFrom, int32(len(l.preds)))
	}
}

// segmentAt returns the segment in a block of the value whose segments begin at start, and adds it if need be.
func (l *liveness) segmentAt(id schedule.ID, block, start int32) *segment {
	if l.current[block] < start {
		l.current[block] = int32(len(l.segments))
		// A literal would be built on the stack byte by byte and then copied, which stalls the processor.
		l.segments = append(grow.Room(l.segments, 1), segment{})
		s := &l.segments[len(l.segments)-1]
		s.value, s.block, s.reg = id, block, None
	}
	return &l.segments[l.current[block]]
}

func (l *liveness) giveUp(id schedule.ID, start int32) {
	for _, s := range l.segments[start:] {
		l.current[s.block] = 0
	}
	l.segments, l.unbounded = l.segments[:start], append(l.unbounded, id)
}
