package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/coro/internal/layout"
)

// mostRivals is how many of the largest fields each field is compared with.
const mostRivals = 16

// explainConflicts adds to each field's reason the largest other field that it cannot share bytes with.
// It spares the reader those that already share bytes and are no larger than two pointers.
func (e *explainer) explainConflicts(described []Field, fields []*field) {
	var movable []int
	for n, f := range fields {
		if f.value != 0 && f.kind != PromiseField {
			movable = append(movable, n)
		}
	}
	slices.SortStableFunc(movable, func(a, b int) int { return cmp.Compare(fields[b].Size, fields[a].Size) })
	for _, n := range movable {
		f := fields[n]
		if f.shared && f.Size <= 2*pointerSize(e.m) {
			continue
		}
		for _, k := range movable[:min(len(movable), mostRivals)] {
			rival := fields[k]
			if k == n || f.Offset < rival.Offset+rival.Size && rival.Offset < f.Offset+f.Size || !meet(f.Live, rival.Live) {
				continue
			}
			when := "in use at the same time, between suspends"
			if at := slices.IndexFunc(described[n].LiveAcross, func(site int) bool {
				_, both := slices.BinarySearch(described[k].LiveAcross, site)
				return both
			}); at >= 0 {
				when = "also live at " + e.suspend(described[n].LiveAcross[at])
			}
			described[n].Reason += "; cannot share with `" + described[k].Name + "`, which is " + when
			break
		}
	}
}

// meet reports whether two live ranges have a point in common. Nil is always.
func meet(a, b []layout.Range) bool {
	if a == nil || b == nil {
		return true
	}
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].End <= b[0].Start:
			a = a[1:]
		case b[0].End <= a[0].Start:
			b = b[1:]
		default:
			return true
		}
	}
	return false
}
