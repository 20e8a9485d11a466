package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A byteRange is part of an object.
type byteRange struct{ start, end int64 }

// piecewiseOverwrites returns the first write of each run in one block that leaves nothing of what
// an object held, as when a struct is filled in field by field. Bytes that nothing writes do not count.
func (a *objectAnalysis) piecewiseOverwrites(o *object) (firsts []ir.Inst) {
	if o.root.Inst() == 0 || !o.layoutIsCertain || slices.ContainsFunc(o.uses, func(u analysis.PointerUse) bool {
		return u.Kind == analysis.UseEscape || u.Kind == analysis.UseHeld
	}) {
		return nil
	}
	whole := byteRange{0, int64(o.size)}
	var accesses []*analysis.PointerUse
	var written []byteRange
	for n := range o.uses {
		use := &o.uses[n]
		if use.Access != 0 {
			accesses = append(accesses, use)
		}
		if use.Access&ir.Writes != 0 {
			written = append(written, cmp.Or(sureWrite(use, whole), whole))
		}
	}
	if len(written) < 2 {
		return nil
	}
	// An instruction that both reads and writes the object reads first.
	slices.SortFunc(accesses, func(x, y *analysis.PointerUse) int {
		return cmp.Or(cmp.Compare(a.timeline.points[x.User], a.timeline.points[y.User]), cmp.Compare(y.Access&ir.Reads, x.Access&ir.Reads))
	})
	all := bytesIn(written)
	for len(accesses) > 0 {
		first, run := accesses[0].User, written[:0]
		for _, use := range accesses {
			piece := sureWrite(use, whole)
			if piece == (byteRange{}) || a.f.BlockOf(use.User) != a.f.BlockOf(first) {
				break
			}
			run = append(run, piece)
		}
		if bytesIn(run) == all {
			firsts = append(firsts, first)
		}
		accesses = accesses[max(1, len(run)):]
	}
	return firsts
}

// sureWrite returns the bytes of an object that a use is sure to write without reading any, or the zero range.
func sureWrite(use *analysis.PointerUse, whole byteRange) byteRange {
	start, end, known := use.Range()
	if use.Kind != analysis.UseWrite || !known || use.Pointer.Mixed || use.Pointer.Merged || start < whole.start || end > whole.end {
		return byteRange{}
	}
	return byteRange{start, end}
}

// bytesIn counts the bytes that ranges cover. It sorts them.
func bytesIn(ranges []byteRange) (count int64) {
	slices.SortFunc(ranges, func(a, b byteRange) int { return cmp.Compare(a.start, b.start) })
	var reached int64
	for _, r := range ranges {
		count += max(0, r.end-max(r.start, reached))
		reached = max(reached, r.end)
	}
	return count
}
