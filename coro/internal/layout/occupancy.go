package layout

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/align"
)

// A span is a run of occupied bytes.
type span struct{ start, end uint64 }

// spans are in order, with neighbours merged.
type spans []span

// firstAfter returns the first of the spans that ends after an offset.
func (s spans) firstAfter(offset uint64) int {
	low, high := 0, len(s)
	for low < high {
		if middle := (low + high) / 2; s[middle].end > offset {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}

func (s *spans) add(added span) {
	first := s.firstAfter(max(added.start, 1) - 1)
	last := first
	for ; last < len(*s) && (*s)[last].start <= added.end; last++ {
		added = span{min(added.start, (*s)[last].start), max(added.end, (*s)[last].end)}
	}
	if last == first+1 {
		(*s)[first] = added
	} else {
		*s = slices.Replace(*s, first, last, added)
	}
}

// An occupancy says which bytes are taken at which moments. It is a segment tree over the moments,
// so that an item costs the logarithm of the length of its ranges. Node 1 is the root, and node n has children 2n and 2n+1.
type occupancy struct {
	leaves uint32
	// always holds bytes that are taken at all of a node's moments. sometimes holds those of the node and of all below it.
	always, sometimes []spans
	conflicts         []spans
}

func newOccupancy(moments uint32) occupancy {
	const usualSpans = 2
	leaves := uint32(1) << bits.Len32(moments-1)
	nodes, pool := make([]spans, 4*leaves), make(spans, 4*leaves*usualSpans)
	for n := range nodes {
		nodes[n] = pool[usualSpans*n:][:0:usualSpans]
	}
	return occupancy{leaves: leaves, always: nodes[:2*leaves], sometimes: nodes[2*leaves:]}
}

func (o *occupancy) reset() {
	for n := range o.always {
		o.always[n], o.sometimes[n] = o.always[n][:0], o.sometimes[n][:0]
	}
}

// visit calls inside for the fewest nodes that make up some ranges, and above for their ancestors.
func (o *occupancy) visit(node, from, to uint32, moments []Range, inside, above func(node uint32)) {
	switch {
	case len(moments) == 0:
	case moments[0].Start <= from && to <= moments[0].End:
		inside(node)
	default:
		above(node)
		middle := (from + to) / 2
		left, _ := slices.BinarySearchFunc(moments, middle, func(r Range, middle uint32) int { return int(r.Start) - int(middle) })
		right := left
		if left > 0 && moments[left-1].End > middle {
			right--
		}
		o.visit(2*node, from, middle, moments[:left], inside, above)
		o.visit(2*node+1, middle, to, moments[right:], inside, above)
	}
}

func (o *occupancy) add(moments []Range, added span) {
	above := func(node uint32) { o.sometimes[node].add(added) }
	o.visit(1, 0, o.leaves, moments, func(node uint32) { o.always[node].add(added); above(node) }, above)
}

// maxGapsTried bounds the search for one item. Past it, the item goes above all that it meets.
const maxGapsTried = 256

// firstFit returns the lowest aligned offset at which some bytes are free during some moments.
func (o *occupancy) firstFit(moments []Range, size, alignment uint64) (offset uint64) {
	o.conflicts = o.conflicts[:0]
	var top uint64
	note := func(taken spans) {
		if len(taken) > 0 {
			o.conflicts, top = append(o.conflicts, taken), max(top, taken[len(taken)-1].end)
		}
	}
	o.visit(1, 0, o.leaves, moments, func(node uint32) { note(o.sometimes[node]) }, func(node uint32) { note(o.always[node]) })
	for moved, tried := true, 0; moved; {
		moved = false
		for _, taken := range o.conflicts {
			for n := taken.firstAfter(offset); n < len(taken) && taken[n].start < offset+size; n++ {
				if tried++; tried > maxGapsTried {
					return align.Up(top, alignment)
				}
				offset, moved = max(offset, align.Up(taken[n].end, alignment)), true
			}
		}
	}
	return offset
}
