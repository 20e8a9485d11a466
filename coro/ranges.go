package coro

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro/internal/layout"
)

// An event is all that one instruction does to a piece of storage: an object, or a value's slot in the frame.
type event struct {
	point uint32
	inst  ir.Inst
	does  effect
}

type effect uint16

const (
	touches     effect = 1 << iota // the storage must exist at this point, whatever it holds
	reads                          //
	writes                         //
	kills                          // what the storage held before does not matter afterwards
	escapes                        // from here on, any instruction may read or write it
	compares                       // its address must differ from any other object's
	resets                         // a lifetime marker: earlier writes and escapes no longer count
	escapesDead                    // its address gets out while it is dead, which matters once its lifetime starts
	inRamp                         // the instruction runs only in the ramp
)

func (e event) givesAddressOut() bool { return e.does&(escapes|escapesDead) != 0 && e.does&resets == 0 }

// A history is the events of one piece of storage, in the order of their points.
type history struct {
	events []event
	// endsAtSuspend says that an escaped address is not used after the next suspend.
	endsAtSuspend bool
}

// A liveRange is where storage needs its bytes: where it has been written and may yet be read, where
// its address has escaped, and at each event that touches it.
type liveRange struct {
	live []layout.Range // never nil, which would mean always
	// carriesData says that the function itself reads, after a suspend, what it wrote before.
	carriesData bool
}

// A rangeExit is a place where control leaves a live range: after an instruction, or else at the start of a block.
type rangeExit struct {
	after ir.Inst
	block ir.Block
}

// batchSize is how many histories are solved at once, one for each bit of a group.
const batchSize = 256

type group [batchSize / 64]uint64

func (g *group) has(n uint8) bool { return g[n/64]>>(n%64)&1 != 0 }

func (g *group) set(n uint8, on bool) {
	if g[n/64] &^= 1 << (n % 64); on {
		g[n/64] |= 1 << (n % 64)
	}
}

func (g group) or(h group) group  { return group{g[0] | h[0], g[1] | h[1], g[2] | h[2], g[3] | h[3]} }
func (g group) and(h group) group { return group{g[0] & h[0], g[1] & h[1], g[2] & h[2], g[3] & h[3]} }
func (g group) without(h group) group {
	return group{g[0] &^ h[0], g[1] &^ h[1], g[2] &^ h[2], g[3] &^ h[3]}
}
func (g group) isEmpty() bool { return g[0]|g[1]|g[2]|g[3] == 0 }

// absorb adds another group's members, and reports whether any was new.
func (g *group) absorb(h group) bool {
	grew := !h.without(*g).isEmpty()
	*g = g.or(h)
	return grew
}

func (g group) members() iter.Seq[uint8] {
	return func(yield func(uint8) bool) {
		for w, word := range g {
			for ; word != 0; word &= word - 1 {
				if !yield(uint8(64*w + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// A rangeSolver finds live ranges by bit-vector dataflow: backward for what may be read, forward for
// what has been written or has escaped. A batch costs only the blocks where one of its members may be live.
type rangeSolver struct {
	t       *timeline
	order   []ir.Block
	flows   []blockFlow // by rank in order
	visited rankSet
	pending rankSet
	events  []batchEvent // of the batch, by block
	pieces  []piece
}

type blockFlow struct {
	liveIn, liveOut, written, escaped group // the last two at the block's start
	first, count                      int32 // of its events
}

// occupied returns what needs its bytes at the start of the block.
func (b *blockFlow) occupied() group { return b.escaped.or(b.written.and(b.liveIn)) }

type batchEvent struct {
	event
	member    uint8
	liveAfter bool
}

type piece struct {
	layout.Range
	member uint8
}

// A rankSet holds blocks by their rank in reverse postorder.
type rankSet []uint64

func (s rankSet) add(rank int) { s[rank/64] |= 1 << (rank % 64) }

func (s rankSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(64*w + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// drain removes and visits members, in sweeps up or down, until visit adds no more.
func (s rankSet) drain(down bool, visit func(rank int)) {
	for again := true; again; {
		again = false
		for n := range s {
			w := n
			if down {
				w = len(s) - 1 - n
			}
			for s[w] != 0 {
				bit := bits.TrailingZeros64(s[w])
				if down {
					bit = bits.Len64(s[w]) - 1
				}
				s[w] &^= 1 << bit
				visit(64*w + bit)
				again = true
			}
		}
	}
}

func newRangeSolver(t *timeline) *rangeSolver {
	order := t.dom.CFG.ReversePostorder()
	words := (len(order) + 63) / 64
	return &rangeSolver{t: t, order: order, flows: make([]blockFlow, len(order)), visited: make(rankSet, words), pending: make(rankSet, words)}
}

// solve returns the live range of each history.
func (s *rangeSolver) solve(histories []history) []liveRange {
	results := make([]liveRange, len(histories))
	for first := 0; first < len(histories); first += batchSize {
		batch := histories[first:min(first+batchSize, len(histories))]
		s.flow(batch)
		s.collect(results[first:][:len(batch)])
	}
	return results
}

// eachExit calls visit for each place where control leaves some live ranges. Those are of the histories at first plus each member.
func (s *rangeSolver) eachExit(histories []history, visit func(exit rangeExit, first int, members group)) {
	cfg := s.t.dom.CFG
	for first := 0; first < len(histories); first += batchSize {
		s.flow(histories[first:min(first+batchSize, len(histories))])
		for rank := range s.visited.all() {
			b := s.order[rank]
			var atTerminator group
			out := s.walkBlock(rank, func(e batchEvent, before, after bool) {
				var member group
				member.set(e.member, (before || e.does&touches != 0) && !after)
				if s.t.f.Op(e.inst).IsTerminator() {
					atTerminator = atTerminator.or(member)
				} else if !member.isEmpty() {
					visit(rangeExit{after: e.inst}, first, member)
				}
			}).or(atTerminator)
			for _, next := range cfg.Succs(b) {
				// What is live at a suspend stays so while control goes back to the caller.
				if left := out.without(s.flows[cfg.Rank(next)].occupied()).or(atTerminator); !left.isEmpty() && next != s.t.blocks[b].returnsTo {
					visit(rangeExit{block: next}, first, left)
				}
			}
		}
	}
}

func (s *rangeSolver) eventsOf(rank int) []batchEvent {
	return s.events[s.flows[rank].first:][:s.flows[rank].count]
}

// flow fills flows for a batch.
func (s *rangeSolver) flow(batch []history) {
	t := s.t
	for rank := range s.visited.all() {
		s.flows[rank] = blockFlow{}
	}
	clear(s.visited)
	rankOf := func(e event) int { return t.dom.CFG.Rank(t.f.BlockOf(e.inst)) }
	firstWrite, anyInRamp := int32(len(t.components)), false
	var endsAtSuspend group
	for member, h := range batch {
		endsAtSuspend.set(uint8(member), h.endsAtSuspend)
		for _, e := range h.events {
			rank := rankOf(e)
			s.visited.add(rank)
			s.flows[rank].count++
			if anyInRamp = anyInRamp || e.does&(inRamp|reads) == inRamp|reads; e.does&writes != 0 {
				firstWrite = min(firstWrite, t.componentOf(e.inst))
			}
		}
	}
	total := int32(0)
	for rank := range s.visited.all() {
		flow := &s.flows[rank]
		flow.first, flow.count, total = total, 0, total+flow.count
	}
	s.events = slices.Grow(s.events[:0], int(total))[:total]
	for member, h := range batch {
		for _, e := range h.events {
			flow := &s.flows[rankOf(e)]
			s.events[flow.first+flow.count] = batchEvent{event: e, member: uint8(member)}
			flow.count++
		}
	}
	withEvents := slices.Clone(s.visited)
	s.flowBackward(withEvents, firstWrite, false)
	if anyInRamp {
		s.flowBackward(withEvents, firstWrite, true)
	}
	s.flowForward(withEvents, endsAtSuspend)
}

func liveBefore(live bool, does effect) bool { return does&reads != 0 || live && does&kills == 0 }

// flowBackward finds where the content may yet be read. What only the ramp reads is not live across
// a suspend, so those reads take a second round, which stops at the blocks where the coroutine is resumed.
func (s *rangeSolver) flowBackward(withEvents rankSet, firstWrite int32, ramp bool) {
	t := s.t
	copy(s.pending, withEvents)
	s.pending.drain(true, func(rank int) {
		flow, b := &s.flows[rank], s.order[rank]
		live := flow.liveOut
		for _, e := range slices.Backward(s.eventsOf(rank)) {
			if ramp || e.does&inRamp == 0 {
				live.set(e.member, liveBefore(live.has(e.member), e.does))
			}
		}
		if ramp && t.blocks[b].isEntry || !flow.liveIn.absorb(live) {
			return
		}
		for _, pred := range t.predecessors(b) {
			// No write reaches a block that comes before them all.
			if rank := t.dom.CFG.Rank(pred); t.blocks[pred].component >= firstWrite && s.flows[rank].liveOut.absorb(live) {
				s.visited.add(rank)
				s.pending.add(rank)
			}
		}
	})
}

func (e batchEvent) apply(written, escaped *group) {
	if e.does&(resets|writes) != 0 {
		written.set(e.member, e.does&writes != 0)
	}
	if e.does&(resets|escapes) != 0 {
		escaped.set(e.member, e.does&escapes != 0)
	}
}

func (s *rangeSolver) flowForward(withEvents rankSet, endsAtSuspend group) {
	t := s.t
	pass := func(to ir.Block, written, escaped group) {
		rank := t.dom.CFG.Rank(to)
		if grew := s.flows[rank].written.absorb(written); s.flows[rank].escaped.absorb(escaped) || grew {
			s.visited.add(rank)
			s.pending.add(rank)
		}
	}
	copy(s.pending, withEvents)
	s.pending.drain(false, func(rank int) {
		flow, b := &s.flows[rank], s.order[rank]
		written, escaped := flow.written, flow.escaped
		for _, e := range s.eventsOf(rank) {
			e.apply(&written, &escaped)
		}
		if written = written.and(flow.liveOut.or(escaped)); written.or(escaped).isEmpty() {
			return
		}
		for _, next := range t.dom.CFG.Succs(b) {
			switch {
			case next == t.blocks[b].returnsTo:
				// The way back to the caller ends no lifetime, so all that ever escapes would meet there.
				pass(next, written, group{})
			case t.blocks[next].isEntry:
				pass(next, written, escaped.without(endsAtSuspend))
			default:
				pass(next, written, escaped)
			}
		}
		if t.blocks[b].unwinds && t.finalDestroy != 0 {
			pass(t.finalDestroy, written, group{})
		}
	})
}

// walkBlock tells visit whether each event's storage is live before and after it, and returns what is at the block's end.
func (s *rangeSolver) walkBlock(rank int, visit func(e batchEvent, before, after bool)) group {
	flow, events := &s.flows[rank], s.eventsOf(rank)
	live := flow.liveOut
	for n := len(events) - 1; n >= 0; n-- {
		e := &events[n]
		e.liveAfter = live.has(e.member)
		live.set(e.member, liveBefore(e.liveAfter, e.does))
	}
	written, escaped, occupied := flow.written, flow.escaped, flow.occupied()
	for _, e := range events {
		e.apply(&written, &escaped)
		after := escaped.has(e.member) || written.has(e.member) && e.liveAfter
		visit(e, occupied.has(e.member), after)
		occupied.set(e.member, after)
	}
	return occupied
}

// collect turns flows into intervals. Blocks come in the order of their points, so only changes cost time.
func (s *rangeSolver) collect(results []liveRange) {
	t := s.t
	var open, carriesData group
	var since [batchSize]uint32
	var counts [batchSize]int
	s.pieces = s.pieces[:0]
	finish := func(member uint8, end uint32) {
		if start := max(since[member], t.frameStart); start < end {
			s.pieces = append(s.pieces, piece{layout.Range{Start: start, End: end}, member})
			counts[member]++
		}
	}
	change := func(to group, at uint32) {
		for member := range open.without(to).members() {
			finish(member, at)
		}
		for member := range to.without(open).members() {
			since[member] = at
		}
	}
	end := uint32(0)
	for rank := range s.visited.all() {
		flow, facts := &s.flows[rank], &t.blocks[s.order[rank]]
		if facts.Start != end {
			change(group{}, end)
			open = group{}
		}
		if occupied := flow.occupied(); occupied != open {
			change(occupied, facts.Start)
			open = occupied
		}
		if end = facts.End; facts.isEntry {
			carriesData = carriesData.or(flow.written.and(flow.liveIn))
		}
		if flow.count == 0 {
			continue
		}
		open = s.walkBlock(rank, func(e batchEvent, before, after bool) {
			from, to := e.point+1, e.point
			if e.does&touches != 0 {
				from, to = to, from
			}
			if !before {
				since[e.member] = from
			}
			if !after {
				finish(e.member, to)
			}
		})
	}
	change(group{}, end)

	pool := make([]layout.Range, len(s.pieces))
	for member := range results {
		results[member] = liveRange{pool[:0:counts[member]], carriesData.has(uint8(member))}
		pool = pool[counts[member]:]
	}
	for _, p := range s.pieces {
		live := &results[p.member].live
		if last := len(*live) - 1; last >= 0 && p.Start <= (*live)[last].End {
			(*live)[last].End = p.End
		} else {
			*live = append(*live, p.Range)
		}
	}
}
