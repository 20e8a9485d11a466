package wasm

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/wasmbin"
)

// An allocator gives registers locals. Positions in time are the indices of events.
//
// It first joins each phi with those of its inputs whose live ranges miss its own, which removes
// the copies between them. Then a linear scan hands out locals by each group's first and last
// position. Engines allocate machine registers themselves, so this is for size and for their baseline compilers.
type allocator struct {
	*graph
	*code
	ranges []span
	// budget bounds the work on exact ranges, which could be the product of values and blocks.
	budget int
	// seen holds, by node, the last register found to be live into it and out of it, plus 1.
	seen         [][2]reg
	work         []int32
	starts, ends []uint64
	free         [wasmbin.I32 - wasmbin.V128 + 1][]uint32
	locals       []local
	numbers      []uint32
}

type local struct {
	typ          byte
	uses, number int32
}

// mostLocals is the limit of the engines in browsers.
const mostLocals = 50_000

// allocate returns the locals that follow the parameters.
func (a *allocator) allocate(g *graph, c *code, params int, copies []phiCopy) []local {
	a.graph, a.code, a.ranges = g, c, append(a.ranges[:0], span{})
	a.budget, a.seen = 1<<16+32*len(c.events), grow.Zeroed(a.seen, len(g.nodes))
	for i := range c.regs {
		if r := &c.regs[i]; r.uses > 0 || i < params {
			r.group, r.from, r.to = reg(i), r.def, a.lastLive(r)
			if i < params || r.pinned {
				r.from = 0
			}
		}
	}
	a.coalesce(copies)
	a.scan(params)
	return a.renumber(params)
}

// lastLive returns a register's last use, or the end of the outermost loop that holds that use and not the definition.
func (a *allocator) lastLive(r *register) int32 {
	if r.pinned {
		return math.MaxInt32 - 1
	}
	last := r.lastUse
	for h := a.nodes[a.events[last].node].loop; h != 0 && a.nodes[h].start > r.def; h = a.nodes[h].outer {
		last = a.nodes[a.order[a.nodes[h].loopEnd]].end
	}
	return last
}

func (a *allocator) find(r reg) reg {
	for a.regs[r].group != r {
		a.regs[r].group = a.regs[a.regs[r].group].group
		r = a.regs[r].group
	}
	return r
}

func (a *allocator) coalesce(copies []phiCopy) {
	// The copies in the deepest loops get the first chance.
	a.starts = a.starts[:0]
	for i, c := range copies {
		if i > 0 && !c.isRecomputed && a.regs[c.phi].uses > 0 {
			a.starts = append(a.starts, uint64(^uint32(c.depth))<<32|uint64(^uint32(i)))
		}
	}
	slices.Sort(a.starts)
	for _, key := range a.starts {
		c := &copies[^uint32(key)]
		if x, y := a.find(c.phi), a.find(c.source); x != y && a.budget > 0 {
			a.join(min(x, y), max(x, y)) // a parameter leads its group
		}
	}
}

// join makes one group of two, unless they are live at the same time.
func (a *allocator) join(x, y reg) {
	left, right := a.rangesOf(x), a.rangesOf(y)
	a.budget -= len(left) + len(right)
	start := len(a.ranges)
	for len(left) > 0 && len(right) > 0 {
		if left[0].from > right[0].from {
			left, right = right, left
		}
		if left[0].to > right[0].from {
			a.ranges = a.ranges[:start]
			return
		}
		a.addRange(start, left[0])
		left = left[1:]
	}
	a.ranges = append(append(a.ranges, left...), right...)
	leader, other := &a.regs[x], &a.regs[y]
	leader.ranges, other.group = span{int32(start), int32(len(a.ranges))}, x
	leader.from, leader.to = min(leader.from, other.from), max(leader.to, other.to)
}

// addRange appends to the sorted list that begins at start.
func (a *allocator) addRange(start int, s span) {
	if last := &a.ranges[len(a.ranges)-1]; len(a.ranges) > start && last.to >= s.from {
		last.to = max(last.to, s.to)
	} else {
		a.ranges = append(a.ranges, s)
	}
}

// rangesOf returns where a group is live. For one register it searches back from each use to the definition.
// The search follows the IR's own edges, as a dispatcher joins paths that control never takes.
func (a *allocator) rangesOf(id reg) []span {
	r := &a.regs[id]
	if r.ranges.to != 0 {
		return a.ranges[r.ranges.from:r.ranges.to]
	}
	const in, out = 0, 1
	start, home := len(a.ranges), a.events[r.def].node
	live := func(n, until int32) {
		if n == home {
			a.ranges = append(a.ranges, span{r.from, until + 1})
			return
		}
		a.ranges = append(a.ranges, span{a.nodes[n].start, until + 1})
		if a.seen[n][in] != id+1 {
			a.seen[n][in], a.work = id+1, append(a.work, n)
		}
	}
	for use := r.lastUse; use != 0; use = a.events[use].previous {
		live(a.events[use].node, use)
	}
	for len(a.work) > 0 {
		for e := a.nodes[grow.Pop(&a.work)].in; e != 0; e = a.edges[e].nextIn {
			a.budget--
			if from := a.edges[e].from; a.nodes[from].block != 0 && a.seen[from][out] != id+1 {
				a.seen[from][out] = id + 1
				live(from, a.nodes[from].end)
			}
		}
	}
	found := a.ranges[start:]
	slices.SortFunc(found, func(x, y span) int { return cmp.Compare(x.from, y.from) })
	a.ranges = a.ranges[:start]
	for _, s := range found {
		a.addRange(start, s)
	}
	r.ranges = span{int32(start), int32(len(a.ranges))}
	return a.ranges[start:]
}

func (a *allocator) scan(params int) {
	a.starts, a.ends, a.locals = a.starts[:0], a.ends[:0], a.locals[:0]
	for i := range a.regs {
		r := &a.regs[i]
		if i < params {
			r.local, a.locals = uint32(i), append(a.locals, local{typ: r.typ})
		} else if r.uses > 0 && r.group == reg(i) {
			a.starts = append(a.starts, uint64(r.from)<<32|uint64(i))
		} else {
			continue
		}
		a.ends = append(a.ends, uint64(r.to)<<32|uint64(i))
	}
	slices.Sort(a.starts)
	slices.Sort(a.ends)
	for i := range a.free {
		a.free[i] = a.free[i][:0]
	}
	ends := a.ends
	for _, key := range a.starts {
		r := &a.regs[uint32(key)]
		for ; int32(ends[0]>>32) < r.from; ends = ends[1:] {
			over := &a.regs[uint32(ends[0])]
			a.free[wasmbin.I32-over.typ] = append(a.free[wasmbin.I32-over.typ], over.local)
		}
		if free := &a.free[wasmbin.I32-r.typ]; len(*free) > 0 {
			r.local = grow.Pop(free)
		} else {
			r.local, a.locals = uint32(len(a.locals)), append(a.locals, local{typ: r.typ})
		}
	}
}

// renumber gives the busiest locals the indices of one byte, and otherwise groups them by type, as declaring them is then short.
func (a *allocator) renumber(params int) []local {
	for i := range a.regs {
		if r := &a.regs[i]; r.uses > 0 {
			r.local = a.regs[a.find(reg(i))].local
			a.locals[r.local].uses += 1 + r.uses
		}
	}
	for i := range a.locals {
		a.locals[i].number = int32(i)
	}
	own, short := a.locals[params:], len(a.locals)-params
	if len(a.locals) > 0x80 {
		slices.SortStableFunc(own, func(x, y local) int { return cmp.Compare(y.uses, x.uses) })
		short = max(0, 0x80-params)
	}
	for _, part := range [...][]local{own[:short], own[short:]} {
		slices.SortStableFunc(part, func(x, y local) int { return cmp.Compare(y.typ, x.typ) })
	}
	a.numbers = grow.Zeroed(a.numbers, len(a.locals))
	for i, l := range a.locals {
		a.numbers[l.number] = uint32(i)
	}
	for i := range a.regs {
		if r := &a.regs[i]; r.uses > 0 {
			r.local = a.numbers[r.local]
		}
	}
	return own
}
