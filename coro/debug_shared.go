package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A variable in a field that shares its bytes is only there during the field's live range. Outside
// it, a debugger must say that the variable is optimised out, and not show another field's bytes.

// A description ties a variable, or the fragment of one, to a field.
type description struct {
	variable, location, fragment ir.MD
	// expression leads from the frame's address to the value. It is 0 if other records say that already.
	expression ir.MD
}

// diesInScope reports whether a field gives its bytes to another while its variable can still be named.
// An object whose address has escaped is live to the end of its scope.
func (f *field) diesInScope() bool {
	return f.shared && (f.object == nil || !slices.ContainsFunc(f.events, func(e event) bool { return e.does&escapes != 0 }))
}

// note remembers that a record's variable is described by a field.
func (v *variables) note(field *field, f *ir.Function, record ir.Inst, expression ir.MD) {
	if field == nil || !field.diesInScope() {
		return
	}
	own := v.m.ExpressionElements(f.Operand(record, ir.DbgExpression).MD())
	const fragmentLength = 3
	if own = own[max(0, len(own)-fragmentLength):]; len(own) < fragmentLength || own[0] != ir.DwOpFragment {
		own = nil
	}
	d := description{f.Operand(record, ir.DbgVariable).MD(), f.Info(record).Loc, v.m.Expression(own...), expression}
	known := v.inShared[field]
	if d.location != 0 && !slices.ContainsFunc(known, func(e description) bool { return e.variable == d.variable && e.fragment == d.fragment }) {
		v.inShared[field] = append(known, d)
	}
}

// followSharedFields describes those variables where their fields become live, and ends that where they die.
func (v *variables) followSharedFields() {
	var fields []*field
	var histories []history
	for n := range v.fields {
		if field := &v.fields[n]; len(v.inShared[field]) > 0 {
			fields, histories = append(fields, field), append(histories, field.history)
		}
	}
	emit := func(field *field, place rangeExit, live bool) {
		if !v.timeline.canFollow(place) {
			return
		}
		for _, g := range []body{{Function: v.f, frame: v.begin.Value(), isRamp: true}, {Function: v.resumed.f, frame: v.resumed.frame}} {
			at, ok := place.pointIn(g.Function)
			if !ok || g.isRamp && field.object == nil {
				continue // the ramp has the value itself
			}
			b := g.BuildAt(at)
			for _, d := range v.inShared[field] {
				if b.Loc = d.location; !live {
					b.DebugRecord(ir.OpDbgValue, d.variable, d.fragment, v.m.Poison(ir.Ptr))
				} else if d.expression != 0 {
					b.DebugRecord(ir.OpDbgValue, d.variable, d.expression, g.frame)
				}
			}
		}
	}
	// Each record goes before those already at its place, so that an end stays the last word.
	v.solver.eachExit(histories, func(exit rangeExit, first int, members group) {
		for member := range members.members() {
			emit(fields[first+int(member)], exit, false)
		}
	})
	for _, field := range fields {
		if field.object == nil {
			continue
		}
		for _, e := range field.events {
			if e.does&writes != 0 && v.f.Op(e.inst) == ir.OpInvoke {
				emit(field, rangeExit{block: v.f.NormalDest(e.inst)}, true)
			} else if e.does&writes != 0 && !v.f.Op(e.inst).IsTerminator() {
				emit(field, rangeExit{after: e.inst}, true)
			}
		}
		if covers(field.Live, v.timeline.frameStart) {
			emit(field, rangeExit{after: v.f.Next(v.begin)}, !v.f.Op(v.f.Next(v.begin)).IsTerminator())
		}
		for _, r := range field.Live {
			for _, entry := range v.timeline.entriesIn(r) {
				emit(field, rangeExit{block: entry.block}, true)
			}
		}
	}
}
