package coro

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro/internal/layout"
)

// An adviser tries changes that a programmer could make to one variable, and lays the frame out again for each.
type adviser struct {
	*explainer
	described []Field // beside fields
	fields    []*field
}

// Only the largest variables are tried, and only the best changes reported.
const mostTried, mostAdvice = 8, 2

func (a adviser) advice() []Advice {
	var candidates []int
	for n, field := range a.fields {
		// With debug info, what has no variable is a temporary, which no edit can name.
		named := a.f.Subprogram() == 0 || variableOf(a.plan, field) != 0 || field.kind == ByValField
		if field.object != nil && field.kind != PromiseField && named {
			candidates = append(candidates, n)
		}
	}
	slices.SortStableFunc(candidates, func(x, y int) int { return cmp.Compare(a.fields[y].Size, a.fields[x].Size) })
	found := []Advice{}
	for _, n := range candidates[:min(len(candidates), mostTried)] {
		changed, advice := a.change(n)
		if advice.Kind == "" {
			continue
		}
		var fields []field
		for _, other := range a.fields {
			if other != a.fields[n] {
				fields = append(fields, *other)
			}
		}
		if a.timeline.crossesSuspend(changed.Live) {
			fields = append(fields, changed)
		}
		if size, _ := a.rules.pack(fields); size < a.size {
			advice.Field, advice.Saves = n, a.size-size
			found = append(found, advice)
		}
	}
	slices.SortStableFunc(found, func(x, y Advice) int { return cmp.Compare(y.Saves, x.Saves) })
	return found[:min(len(found), mostAdvice)]
}

// change returns what a field would become, and how.
func (a adviser) change(n int) (field, Advice) {
	changed, name := *a.fields[n], "`"+a.described[n].Name+"`"
	if changed.kind == ByValField || a.isParameterCopy(changed.object) {
		changed.Size, changed.Align = pointerSize(a.m), a.rules.wordAlign
		return changed, Advice{Kind: PassByPointer, Text: "pass " + name + " by reference, if the caller's object outlives the coroutine"}
	}
	if changed.Live == nil {
		return changed, Advice{}
	}
	events, moved := a.narrowed(changed.object)
	changed.history = history{events: events}
	changed.Live = a.solver.solve([]history{changed.history})[0].live
	still := a.liveAcross(&changed)
	freed := slices.DeleteFunc(slices.Clone(a.described[n].LiveAcross), func(site int) bool {
		_, found := slices.BinarySearch(still, site)
		return found
	})
	switch {
	case len(freed) == 0:
		return changed, Advice{}
	case moved && len(still) == 0:
		return changed, Advice{Kind: DeclareLater, Text: "declare " + name + " after " + a.suspend(freed[0]) + ", in a block that has no suspend"}
	case moved:
		return changed, Advice{Kind: DeclareLater, Text: "declare " + name + " after " + a.suspend(freed[0]) + ", in a block that ends after its last use"}
	}
	return changed, Advice{Kind: EndScope, Text: "end the scope of " + name + " before " + a.suspend(freed[0]) + ", if nothing uses its address by then"}
}

// isParameterCopy reports whether an object stands for a byval argument: the ramp copies that into it, and keeps no other copy.
func (a adviser) isParameterCopy(o *object) bool {
	first := slices.IndexFunc(o.events, func(e event) bool { return e.does&writes != 0 })
	if first < 0 || o.events[first].does&inRamp == 0 || !a.f.CalledIntrinsic(o.events[first].inst).IsMemTransfer() {
		return false
	}
	source := a.f.Args(o.events[first].inst)[1]
	return source.Kind() == ir.ValueArg && a.fieldOf[source] == nil && a.m.HasAttr(a.m.ParamAttrs(a.f.Attrs, source.Index()), ir.AttrByVal)
}

// narrowed returns an object's history in the smallest scope that holds its uses, and whether that
// moves its declaration past a suspend.
func (a adviser) narrowed(o *object) (events []event, moved bool) {
	f, t := a.f, a.timeline
	for _, e := range o.events {
		// A constant initialiser can wait until the first real use.
		if len(events) == 0 && (e.does&resets != 0 || e.does&(reads|writes|escapes) == writes && isConstantWrite(f, e.inst)) {
			continue
		}
		if len(events) == 0 {
			moved = a.firstSuspendAfter(o.events[0].point) < e.point
			events = append(events, event{e.point - 1, e.inst, resets | kills | writes})
		}
		if e.does&resets != 0 {
			events = append(events, event{e.point, e.inst, resets | kills})
			continue
		}
		kept := e
		kept.does &^= escapes
		events = append(events, kept)
		// What is handed to the operation that is awaited is in use until that has ended.
		if site := a.awaitedBy(o, e); site != nil && site.resume != 0 {
			events = append(events, event{t.points[f.Last(site.resume)], f.Last(site.resume), reads})
		}
	}
	return mergeEvents(events), moved
}

func (a adviser) firstSuspendAfter(point uint32) uint32 {
	if later := a.timeline.entriesIn(layout.Range{Start: point, End: math.MaxUint32}); len(later) > 0 {
		return later[0].point
	}
	return math.MaxUint32
}

func isConstantWrite(f *ir.Function, i ir.Inst) bool {
	if k := f.CalledIntrinsic(i); k.IsMemIntrinsic() {
		return allConstant(f.Args(i)[1:])
	}
	return f.Op(i) == ir.OpStore && f.Operand(i, 0).IsConst()
}

// awaitedBy returns the next suspend after an escape, unless that is a plain call in an earlier statement.
func (a adviser) awaitedBy(o *object, e event) *site {
	later := a.timeline.entriesIn(layout.Range{Start: e.point, End: math.MaxUint32})
	if e.does&escapes == 0 || len(later) == 0 {
		return nil
	}
	site, callee := &a.sites[later[0].site], a.f.CalledFunction(e.inst)
	line := a.location(e.inst).Line
	plainCall := callee != nil && !callee.HasAttr(ir.AttrPresplitCoroutine) && !a.wasAwait(e.inst) &&
		!slices.ContainsFunc(o.uses, func(use analysis.PointerUse) bool { return use.Cause == analysis.EscapeStored })
	if plainCall && (line == 0 || line < a.location(site.suspend).Line) {
		return nil
	}
	return site
}
