// Package layout gives byte offsets to objects that are live at different times. It knows no IR.
//
// The problem is dynamic storage allocation, which is NP-hard. Pack places the objects first-fit
// in several orders, then keeps moving the one that sticks out furthest to the front (Joslin and
// Clements, "Squeaky Wheel Optimization", 1999), and stops as soon as it meets the lower bound.
package layout

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/align"
)

// A Range is the points from Start up to, but not including, End.
type Range struct{ Start, End uint32 }

// An Item is an object to place.
type Item struct {
	Size, Align uint64
	// Live is when the object's bytes matter: ranges in order that do not overlap. Nil means always.
	Live []Range
	// Fixed says that Offset is given. Pack sets the Offset of every other item.
	Fixed  bool
	Offset uint64
}

// Pack places items so that no two that are live at one of the checkpoints share a byte. It returns
// the size of the whole, which is a multiple of granule. The same items always get the same places.
func Pack(items []Item, checkpoints []uint32, granule uint64) uint64 {
	p := newPacker(items, checkpoints)
	floor := align.Up(p.lowerBound(), granule)
	var bestOrder []int
	bestSize, best := ^uint64(0), make([]uint64, len(items))
	try := func(order []int) (last int) {
		size, last := p.place(order)
		if size = align.Up(size, granule); size < bestSize {
			bestSize, bestOrder = size, slices.Clone(order)
			copy(best, p.offsets)
		}
		return last
	}
	for _, key := range p.orders() {
		if bestSize > floor {
			order := slices.Clone(p.movable)
			slices.SortStableFunc(order, key)
			try(order)
		}
	}
	order := slices.Clone(bestOrder)
	for round := 0; round < min(maxRounds, searchBudget/(p.work+1)) && bestSize > floor; round++ {
		last := try(order)
		if last <= 0 {
			break
		}
		worst := order[last]
		// Going all the way to the front each time would cycle between two orders.
		to := last * (round % 3) / 3
		copy(order[to+1:], order[to:last])
		order[to] = worst
	}
	for i := range items {
		items[i].Offset = best[i]
	}
	return bestSize
}

// The search beyond the first orders is bounded in rounds, and in item-moments over all rounds.
const (
	maxRounds    = 48
	searchBudget = 1 << 17
)

// A packer works on moments: the checkpoints at which a largest set of items is live. No other can add a conflict.
type packer struct {
	items   []Item
	moments [][]Range // by item
	lengths []int     // by item: how many moments it covers
	movable []int
	count   uint32 // of moments
	taken   occupancy
	offsets []uint64
	work    int // of one placing
}

// momentsOf returns, for each point, how many moments come before it, and how many there are.
func momentsOf(items []Item, checkpoints []uint32) (before []uint32, count uint32) {
	const starts, ends = 1, 2
	var points uint32
	for _, item := range items {
		if len(item.Live) > 0 {
			points = max(points, item.Live[len(item.Live)-1].End)
		}
	}
	before = make([]uint32, points+1)
	for _, point := range checkpoints {
		if point < points {
			before[point+1] = 1
		}
	}
	for point := range points {
		before[point+1] += before[point]
	}
	marks := make([]uint32, before[points]+1)
	for _, item := range items {
		for _, r := range item.Live {
			if start, end := before[r.Start], before[r.End]; start < end {
				marks[start] |= starts
				marks[end] |= ends
			}
		}
	}
	// A moment ends where a range does, if one has started since the moment before.
	rising := false
	for checkpoint, mark := range marks {
		if mark&ends != 0 && rising {
			count, rising = count+1, false
		}
		rising, marks[checkpoint] = rising || mark&starts != 0, count
	}
	for point, checkpoint := range before {
		before[point] = marks[checkpoint]
	}
	return before, max(count, 1)
}

func newPacker(items []Item, checkpoints []uint32) *packer {
	before, count := momentsOf(items, checkpoints)
	total := 0
	for _, item := range items {
		total += max(1, len(item.Live))
	}
	p := &packer{
		items: items, moments: make([][]Range, len(items)), lengths: make([]int, len(items)),
		count: count, taken: newOccupancy(count), offsets: make([]uint64, len(items)),
	}
	pool := make([]Range, 0, total)
	for i, item := range items {
		first := len(pool)
		if item.Live == nil {
			pool = append(pool, Range{0, count})
		}
		for _, r := range item.Live {
			if start, end := before[r.Start], before[r.End]; start < end {
				pool = append(pool, Range{start, end})
			}
		}
		p.moments[i] = pool[first:]
		for _, r := range p.moments[i] {
			p.lengths[i] += int(r.End - r.Start)
		}
		if p.work += min(p.lengths[i], 16*len(p.moments[i])); !item.Fixed && item.Size > 0 {
			p.movable = append(p.movable, i)
		}
	}
	return p
}

// lowerBound returns the most bytes that are live at once.
func (p *packer) lowerBound() uint64 {
	var bound, live uint64
	changes := make([]uint64, p.count+1)
	for i, item := range p.items {
		if item.Fixed {
			bound = max(bound, item.Offset+item.Size)
		}
		for _, r := range p.moments[i] {
			changes[r.Start] += item.Size
			changes[r.End] -= item.Size
		}
	}
	for _, change := range changes {
		live += change
		bound = max(bound, live)
	}
	return bound
}

func (p *packer) orders() []func(a, b int) int {
	aligned := func(a, b int) int { return cmp.Compare(p.items[b].Align, p.items[a].Align) }
	size := func(a, b int) int { return cmp.Compare(p.items[b].Size, p.items[a].Size) }
	length := func(a, b int) int { return cmp.Compare(p.lengths[b], p.lengths[a]) }
	return []func(a, b int) int{
		func(a, b int) int { return cmp.Or(aligned(a, b), size(a, b)) },
		func(a, b int) int { return cmp.Or(size(a, b), aligned(a, b)) },
		func(a, b int) int { return cmp.Or(aligned(a, b), length(a, b)) },
		func(a, b int) int { return cmp.Or(length(a, b), size(a, b)) },
	}
}

// place puts each item at the lowest offset that is free. It returns the size, and which of the order ends last.
func (p *packer) place(order []int) (size uint64, last int) {
	p.taken.reset()
	for i, item := range p.items {
		if item.Fixed {
			p.occupy(i, item.Offset)
			size = max(size, item.Offset+item.Size)
		}
	}
	for n, i := range order {
		offset := p.taken.firstFit(p.moments[i], p.items[i].Size, p.items[i].Align)
		p.occupy(i, offset)
		if end := offset + p.items[i].Size; end > size {
			size, last = end, n
		}
	}
	return size, last
}

func (p *packer) occupy(i int, offset uint64) {
	p.offsets[i] = offset
	if size := p.items[i].Size; size > 0 {
		p.taken.add(p.moments[i], span{offset, offset + size})
	}
}
