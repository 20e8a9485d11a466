package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro/internal/layout"
)

// frameRules are what the ABI and the function demand of any layout of a frame.
type frameRules struct {
	// promisedAlign is the alignment that the frame's storage is sure to have.
	promisedAlign uint64
	spillAlign    uint64 // the most that a spill gets
	wordAlign     uint64 // a pointer's
	share         bool
	// entries are the points at which the coroutine begins and is resumed.
	entries []uint32
}

func rulesOf(s *shape, t *timeline, share bool) frameRules {
	r := frameRules{promisedAlign: s.allocatorAlign(), wordAlign: s.m.Layout().Align(ir.Ptr), share: share, entries: []uint32{t.frameStart}}
	switch {
	case s.abi == Async:
		r.promisedAlign = s.async.align
	case len(s.calls[ir.IntrCoroAlign]) > 0:
		r.promisedAlign = ir.MaxAlign
	case s.abi == Switch:
		r.promisedAlign = max(pointerSize(s.m), cmp.Or(ir.AlignOf(constantArg(s.f, s.id, idAlign)).Bytes(), s.allocatorAlign()))
	}
	if r.spillAlign = min(r.promisedAlign, s.allocatorAlign()); s.abi == Retcon || s.abi == RetconOnce {
		r.spillAlign = min(r.spillAlign, constantArg(s.f, s.id, retconAlign))
	}
	for _, entry := range t.entries {
		r.entries = append(r.entries, entry.point)
	}
	for i := range s.f.AllInsts() {
		// setjmp and its like have hidden edges, which no live range knows of.
		r.share = r.share && !analysis.ReturnsTwice(s.f, i)
	}
	return r
}

// pack gives fields their offsets. The size is a multiple of the alignment, as allocators may assume.
// Where that wastes bytes, it lowers the alignment of the fields that allow it.
func (r frameRules) pack(fields []field) (size, align uint64) {
	items, relaxed := make([]layout.Item, len(fields)), make([]layout.Item, len(fields))
	for n, f := range fields {
		items[n], relaxed[n] = f.Item, f.Item
		if f.anyAlign {
			relaxed[n].Align = min(f.Align, r.wordAlign)
		}
	}
	checkpoints := r.checkpoints(fields)
	size, align = r.packItems(items, checkpoints)
	if alignOf(relaxed) < align {
		if smaller, lower := r.packItems(relaxed, checkpoints); smaller < size {
			items, size, align = relaxed, smaller, lower
		}
	}
	for n := range fields {
		fields[n].Offset, fields[n].Align = items[n].Offset, items[n].Align
	}
	return size, align
}

func alignOf(items []layout.Item) uint64 {
	align := uint64(1)
	for _, item := range items {
		align = max(align, item.Align)
	}
	return align
}

func (r frameRules) packItems(items []layout.Item, checkpoints []uint32) (size, align uint64) {
	for n := range items {
		if !r.share {
			items[n].Live = nil
		}
	}
	align = alignOf(items)
	return layout.Pack(items, checkpoints, min(align, r.promisedAlign)), align
}

// checkpoints returns the points at which fields that are live must not overlap: wherever one is
// written, and at each resume. Ranges that meet elsewhere only say that paths join, on each of
// which one of the fields is live.
func (r frameRules) checkpoints(fields []field) []uint32 {
	points := slices.Clone(r.entries)
	for _, f := range fields {
		for _, e := range f.events {
			if e.does&(writes|escapes|compares) != 0 {
				points = append(points, e.point)
			}
		}
	}
	return points
}

// avoidBarriers gives objects that other code accesses bytes of their own, where the frame has room:
// all of them, or else the empty awaiters. A barrier keeps an optimiser from holding the frame's values in registers.
func (r frameRules) avoidBarriers(frame *frameLayout) {
	if len(overlapping(frame.fields, (*field).isAccessedElsewhere)) == 0 {
		return
	}
	for _, largest := range []uint64{maxObjectSize, 1} {
		items, pinned := make([]layout.Item, len(frame.fields)), uint64(0)
		for n, f := range frame.fields {
			if items[n] = f.Item; f.isAccessedElsewhere() && f.Size <= largest {
				items[n].Live, pinned = nil, pinned+f.Size
			}
		}
		if pinned == 0 || pinned > frame.size {
			continue
		}
		if size, _ := r.packItems(items, r.checkpoints(frame.fields)); size == frame.size {
			for n := range items {
				frame.fields[n].Offset = items[n].Offset
			}
			return
		}
	}
}

// overlapping returns those of some fields that have a byte in common with another of them.
func overlapping(fields []field, among func(*field) bool) (found []*field) {
	var placed []*field
	for n := range fields {
		if f := &fields[n]; f.Size > 0 && among(f) {
			placed = append(placed, f)
		}
	}
	slices.SortStableFunc(placed, func(a, b *field) int { return cmp.Compare(a.Offset, b.Offset) })
	var covered uint64
	for n, f := range placed {
		if end := f.Offset + f.Size; f.Offset < covered || n+1 < len(placed) && placed[n+1].Offset < end {
			found = append(found, f)
		}
		covered = max(covered, f.Offset+f.Size)
	}
	return found
}
