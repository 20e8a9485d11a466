package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// recordEvents turns an object's uses into its history, with one event for each instruction.
func (a *objectAnalysis) recordEvents(o *object) {
	f, t := a.f, a.timeline
	events := make([]event, 0, len(o.uses)+1)
	add := func(i ir.Inst, does effect) {
		if !a.resumed.needed.Has(int(i)) {
			does |= inRamp
		}
		events = append(events, event{t.points[i], i, does})
	}
	switch alloca := o.root.Inst(); {
	case alloca == 0:
		events = append(events, event{inst: f.First(f.Entry()), does: writes})
	case f.BlockOf(alloca) != f.Entry() || !isStaticAlloca(f, o.root):
		if !o.isMerged() {
			events = append(events, event{t.points[alloca], alloca, kills})
		}
		for _, restore := range a.restoresOf(alloca) {
			add(restore, resets|kills)
		}
	}
	keepsScope := f.HasAttr(ir.AttrOptNone) && o.hasUse(analysis.UseLifetimeEnd)
	for n := range o.uses {
		use, does := &o.uses[n], touches
		switch {
		case use.Kind == analysis.UseLifetimeStart && keepsScope:
			does = resets | kills | touches | escapes
		case isMarker(*use):
			does = resets | kills
		case use.Kind == analysis.UseHeld:
			continue // the loads that read the address back lead to the real uses
		case use.Kind == analysis.UseCompare:
			does |= compares
		case f.Op(use.User).IsPad():
			// The unwinder finds a catch parameter by its place on the stack.
			o.staysOnStack = true
		case use.Kind == analysis.UseEscape || a.mayOutlastSuspend(o, use):
			if use.Kind != analysis.UseEscape {
				use.Kind, use.Cause, use.Access = analysis.UseEscape, analysis.EscapeCaptured, ir.Reads|ir.Writes
			}
			does, o.accessedElsewhere = does|reads|writes|escapes, true
		case use.Overwrites(int64(o.size)) && !use.Pointer.Merged && o.layoutIsCertain && o.size > 0:
			does |= writes | kills
		default:
			o.accessedElsewhere = o.accessedElsewhere || f.Op(use.User).IsCall()
			if use.Access&ir.Reads != 0 {
				does |= reads
			}
			if use.Access&ir.Writes != 0 {
				does |= writes
			}
		}
		add(use.User, does)
	}
	for _, first := range a.piecewiseOverwrites(o) {
		add(first, kills)
	}
	o.events = mergeEvents(events)
}

// mergeEvents sorts events, and joins those at one point.
func mergeEvents(events []event) []event {
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.point, b.point) })
	merged := events[:0]
	for _, e := range events {
		if last := len(merged) - 1; last >= 0 && merged[last].point == e.point {
			merged[last].does |= e.does
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// restoresOf returns the calls of llvm.stackrestore that release an alloca: those of a stack
// pointer that was saved shortly before it.
func (a *objectAnalysis) restoresOf(alloca ir.Inst) (restores []ir.Inst) {
	const mostSaves = 16
	f, t := a.f, a.timeline
	end, _ := slices.BinarySearchFunc(t.stackSaves, t.points[alloca], func(save ir.Inst, point uint32) int { return cmp.Compare(t.points[save], point) })
	for _, save := range t.stackSaves[max(0, end-mostSaves):end] {
		if !t.dom.InstDominates(save, alloca) {
			continue
		}
		for use := range f.Uses(save.Value()) {
			// One that the alloca does not dominate may follow a later save, which would be above the alloca.
			if f.CalledIntrinsic(use.User) == ir.IntrStackrestore && (!t.inLoop(save) || t.dom.InstDominates(alloca, use.User)) {
				restores = append(restores, use.User)
			}
		}
	}
	return restores
}
