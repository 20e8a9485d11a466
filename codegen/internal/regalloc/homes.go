package regalloc

import (
	"math"
	"slices"

	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/internal/grow"
)

// A place is where a value belongs, and where it is at the moment.
type place struct {
	slot int32 // 1 more than its offset in the frame, or 0 if it has none yet
	last int32 // its last use in the current block, or 0
	// These are 1 more than the current block if it has a segment there, and if it is live at the exit.
	liveIn, outOf int32
	span          int32 // 1 more than its index among the spans, or 0
	reg, home     Reg
	entry         Reg // for a phi, its register at the entry of its block
	// stored says that it is written to its slot as soon as it is defined, and so is never dirty.
	stored    bool
	unbounded bool
}

// A candidate is a span that wants a home.
type candidate struct {
	uses, calls float32 // how often it is used or defined, and how often it lives across a call
	web         int32   // its parent in the union-find of webs, which are the values that phis connect
	member      int32   // 1 more than the next candidate of the web, or 0
	ties        int32   // the first of its ties
	refused     int32   // 1 more than the last candidate whose home it could not share, or the negative of such a slot
	joins       bool    // it is live into a join
	decided     bool
}

// A tie says that one candidate is a phi that another feeds, or the reverse.
type tie struct{ to, next int32 }

// blockLoad is a block's register pressure, with the homes that are assigned so far.
type blockLoad struct {
	in, out Set      // the homes of what is live at its entry and its exit
	locals  [2]uint8 // the most values that live only in it at one time, by class
}

// homes chooses the home of each span.
type homes struct {
	p    *schedule.Plan
	regs *Registers
	*liveness
	places     []place
	candidates []candidate
	ties       []tie
	loads      []blockLoad
	chosen     Set // the homes so far
	order      []uint64
	heads      []int32
	queue      []int32
	change     []int8
}

// preservedCost is what saving and restoring one more register adds to a call of the function, in reloads.
const preservedCost = 1.2

func (h *homes) choose(incoming []Reg) {
	h.loads, h.chosen = grow.Zeroed(h.loads, len(h.p.Blocks)), 0
	h.candidates = grow.Zeroed(h.candidates, len(h.spans))
	if len(h.spans) == 0 {
		return
	}
	h.measureBlocks()
	for n := range h.spans {
		h.weigh(int32(n))
	}
	for _, key := range slices.Backward(h.findWebs()) {
		for n := h.heads[uint32(key)]; n != 0; n = h.candidates[n-1].member {
			if !h.candidates[n-1].decided {
				h.chooseHome(n-1, h.heads[uint32(key)], incoming)
			}
		}
	}
}

// measureBlocks finds how many registers each block needs for values that do not leave it.
func (h *homes) measureBlocks() {
	p := h.p
	h.change = grow.Zeroed(h.change, 2*len(p.Insts))
	for id := range p.Values {
		if v := &p.Values[id]; v.Kind == schedule.Computed && !v.Spans {
			h.change[2*v.Def+int32(v.Class)]++
			h.change[2*v.Last+int32(v.Class)]--
		}
	}
	for n := range p.Blocks {
		var general, vector int8
		locals := &h.loads[n].locals
		for at := p.Blocks[n].Entry; at <= p.Blocks[n].Exit; at++ {
			general, vector = general+h.change[2*at], vector+h.change[2*at+1]
			locals[0], locals[1] = max(locals[0], uint8(general)), max(locals[1], uint8(vector))
		}
	}
}

// crossesCall reports whether a segment's value is live across a call in its block.
func (h *homes) crossesCall(s *segment) bool {
	b := &h.p.Blocks[s.block]
	from, to := b.Entry, s.last
	if !s.in {
		from = h.p.Values[s.value].Def
	}
	if s.out {
		to = b.Exit
	}
	return h.p.CallsBetween(from, to) > 0
}

func (h *homes) weigh(n int32) {
	p, span, c := h.p, h.spans[n], &h.candidates[n]
	h.places[span.value].span, c.web = n+1, n
	c.uses = p.Blocks[p.Values[span.value].Block].Frequency
	for k := span.start; k < span.end; k++ {
		s := &h.segments[k]
		b := &p.Blocks[s.block]
		if s.last != 0 {
			c.uses += b.Frequency
		}
		if h.crossesCall(s) {
			c.calls += b.Frequency
		}
		c.joins = c.joins || s.in && b.Join
	}
}

func (h *homes) root(n int32) int32 {
	for c := h.candidates; c[n].web != n; n = c[n].web {
		c[n].web = c[c[n].web].web
	}
	return n
}

// findWebs connects phis with their operands. It returns the webs from the lightest, each as its weight above its root.
func (h *homes) findWebs() []uint64 {
	h.ties = append(h.ties[:0], tie{})
	for _, c := range h.p.Copies[1:] {
		_, id := h.p.Resolve(c.From)
		phi, from := h.places[c.Phi].span-1, h.places[id].span-1
		if phi < 0 || from < 0 || phi == from || h.p.Values[id].Bytes != h.p.Values[c.Phi].Bytes {
			continue
		}
		h.candidates[h.root(from)].web = h.root(phi)
		h.ties = append(h.ties, tie{from, h.candidates[phi].ties}, tie{phi, h.candidates[from].ties})
		h.candidates[phi].ties, h.candidates[from].ties = int32(len(h.ties)-2), int32(len(h.ties)-1)
	}
	// Each web's list starts with its heaviest member.
	h.heads, h.order = grow.Zeroed(h.heads, len(h.spans)), grow.Zeroed(h.order, len(h.spans))
	for n := range h.candidates {
		c, root := &h.candidates[n], h.root(int32(n))
		h.order[root] = uint64(math.Float32bits(math.Float32frombits(uint32(h.order[root]>>32))+c.uses))<<32 | uint64(root)
		link := &h.heads[root]
		if *link != 0 && h.candidates[*link-1].uses > c.uses {
			link = &h.candidates[*link-1].member
		}
		c.member, *link = *link, int32(n+1)
	}
	webs := h.order[:0]
	for root, key := range h.order {
		if h.heads[root] != 0 {
			webs = append(webs, key)
		}
	}
	slices.Sort(webs)
	return webs
}

// conflicts is what stands in the way of a span's home.
type conflicts struct {
	taken     Set     // by other homes
	clobbered Set     // by instructions that run about as often as it is used
	pressure  float32 // how often it would be evicted from blocks that need all the registers left
}

func (h *homes) conflictsOf(n int32) (found conflicts) {
	span, class := h.spans[n], h.p.Values[h.spans[n].value].Class
	all, often := h.regs.Allocatable&classes[class], h.candidates[n].uses/8
	count := all.Len()
	for k := span.start; k < span.end; k++ {
		s := &h.segments[k]
		load, b := &h.loads[s.block], &h.p.Blocks[s.block]
		if s.in {
			found.taken |= load.in
		}
		if s.out {
			found.taken |= load.out
		}
		if b.Clobbered != 0 && b.Frequency > often {
			found.clobbered |= Set(b.Clobbered)
		}
		if s.in && s.out && (load.in&all).Len()+int(load.locals[class]) >= count {
			found.pressure += b.Frequency
		}
	}
	return found
}

// callCost returns what the calls that a span lives across cost it in a register that they do not preserve.
func (h *homes) callCost(n int32) float32 {
	c := &h.candidates[n]
	return c.calls + min(c.calls, h.p.Blocks[h.p.Values[h.spans[n].value].Block].Frequency)
}

// chooseHome gives a candidate a home, and coalesces: each value that a phi ties to it gets the same one if that is free.
func (h *homes) chooseHome(n, web int32, incoming []Reg) {
	c, v := &h.candidates[n], &h.p.Values[h.spans[n].value]
	found := h.conflictsOf(n)
	free := h.regs.Allocatable & classes[v.Class] &^ found.taken &^ h.regs.Scratch[schedule.General].Set()
	uses, calls, wanted := c.uses, h.callCost(n), free
	// The heaviest member chooses first, and counts the uses and the calls of the whole web.
	for m := c.member; web == n+1 && m != 0; m = h.candidates[m-1].member {
		other := h.conflictsOf(m - 1)
		uses, calls, wanted = uses+h.candidates[m-1].uses, calls+h.callCost(m-1), narrow(wanted, ^other.taken)
		found.clobbered |= other.clobbered
	}
	preserved := h.regs.preserves(v)
	choices := free &^ preserved
	switch worthSaving := min(calls, uses) > preservedCost; {
	case calls > uses/16 && free&preserved&h.chosen != 0 && !worthSaving:
		choices = free & preserved & h.chosen
	case calls > uses/16 && free&preserved != 0 && worthSaving:
		choices = free & preserved
	case choices == 0 || h.callCost(n) >= c.uses:
		if choices = free & preserved; c.uses <= preservedCost {
			choices &= h.chosen
		}
	}
	home := None
	if choices != 0 && found.pressure < c.uses {
		choices = narrow(narrow(choices, wanted), ^found.clobbered)
		if choices&preserved != 0 {
			home = narrow(choices, h.chosen).First()
		} else if home = h.hint(h.spans[n].value, incoming); !choices.Has(home) {
			home = choices.Last() // temporaries are taken from the other end
		}
	}
	h.assign(n, home, found)
	for h.queue = append(h.queue[:0], n); len(h.queue) > 0 && home != None; {
		for t := h.candidates[grow.Pop(&h.queue)].ties; t != 0; t = h.ties[t].next {
			m := h.ties[t].to
			other := &h.candidates[m]
			if other.decided || other.refused == n+1 || !preserved.Has(home) && h.callCost(m) > 2*other.uses {
				continue
			}
			if found := h.conflictsOf(m); !found.taken.Has(home) {
				h.assign(m, home, found)
				h.queue = append(h.queue, m)
			} else {
				other.refused = n + 1
			}
		}
	}
}

// narrow returns those of some registers that are preferred, unless none is.
func narrow(s, preferred Set) Set {
	if s&preferred != 0 {
		return s & preferred
	}
	return s
}

// hint returns the register that a value arrives in or that a call wants it in, or None.
func (h *homes) hint(id schedule.ID, incoming []Reg) Reg {
	if n := int(id) - h.p.F.NumInsts(); n >= 0 {
		return incoming[n]
	}
	return h.regs.wantedBy(&h.p.Values[id])
}

func (r *Registers) wantedBy(v *schedule.Value) Reg {
	if list := r.Arguments[v.Class]; v.Argument != 0 && int(v.Argument) <= len(list) {
		return list[v.Argument-1]
	}
	if v.Argument == schedule.Callee {
		return r.Callee
	}
	return None
}

func (h *homes) assign(n int32, home Reg, found conflicts) {
	span, c := h.spans[n], &h.candidates[n]
	v, at := &h.p.Values[span.value], &h.places[span.value]
	preserved := h.regs.preserves(v).Has(home)
	evictions := found.pressure
	if !preserved {
		evictions += c.calls
	}
	c.decided, at.home, h.chosen = true, home, h.chosen|home.Set()
	at.stored = home == None && c.joins || evictions > 0 && evictions >= h.p.Blocks[v.Block].Frequency*0.75 && (c.joins || !preserved)
	for k := span.start; k < span.end && home != None; k++ {
		s := &h.segments[k]
		if s.in {
			h.loads[s.block].in |= home.Set()
		}
		if s.out {
			h.loads[s.block].out |= home.Set()
		}
		// Unwinding keeps only the preserved registers, and an indirect jump has no place for moves.
		if b := &h.p.Blocks[s.block]; !b.Addressed && (preserved || !b.Pad) {
			s.reg = home
		}
	}
}
