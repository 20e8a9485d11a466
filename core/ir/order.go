package ir

import (
	"math"

	"github.com/tenon/tenon/internal/grow"
)

// Precedes reports whether i comes before j in the block that holds both. Insertions and moves
// between calls are allowed for, in amortised logarithmic time for each.
//
// Instructions get sequence numbers when first asked about, with gaps for later ones. As that
// writes to the function, only the goroutine that may edit it may call Precedes.
func (f *Function) Precedes(i, j Inst) bool {
	if len(f.order) < len(f.insts) {
		f.order = grow.Cover(f.order, len(f.insts)-1)
	}
	if f.order[i] == 0 {
		f.number(i)
	}
	if f.order[j] == 0 {
		f.number(j)
	}
	return f.order[i] < f.order[j]
}

// number spreads sequence numbers evenly over a window of instructions around i. The window doubles
// until its neighbours' numbers differ by more than the square of its length, which is the rule of
// Dietz and Sleator, "Two algorithms for maintaining order in a list" (1987).
func (f *Function) number(i Inst) {
	before, after, count := f.insts[i].prev, f.insts[i].next, uint64(1)
	for want := count; ; want = count {
		for n := uint64(0); before != 0 && (n+1 < want || f.order[before] == 0); n++ {
			before, count = f.insts[before].prev, count+1
		}
		for n := uint64(0); after != 0 && (n+1 < want || f.order[after] == 0); n++ {
			after, count = f.insts[after].next, count+1
		}
		low, high := f.order[before], uint64(math.MaxUint64)
		if after != 0 {
			high = f.order[after]
		}
		if step := (high - low) / (count + 1); step > count {
			at := f.blocks[f.insts[i].block].first
			if before != 0 {
				at = f.insts[before].next
			}
			for ; at != after; at = f.insts[at].next {
				low += step
				f.order[at] = low
			}
			return
		}
		count = max(count, 2) // so that the window grows; a count that is too high only makes the steps smaller
	}
}
