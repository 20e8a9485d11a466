package coro

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// Why it is sound for two fields, A and B, to share bytes.
//
// 1. In program order they do not disturb each other. Every access to A is in A's live range, and
// the layout lets B be written, or escape, only outside that range.
//
// 2. An optimiser keeps that order unless it is told that the accesses cannot alias: by !tbaa, or by
// the scopes that come from noalias arguments. Both accesses need such a tag. Spills have none, and
// the accesses that the coroutine itself makes to a shared object lose theirs.
//
// 3. That leaves two fields that other code accesses, such as callees that are inlined later. A path from
// an access to A to a write of B must leave A's range, by 1, and there is a barrier wherever control
// does that. It may read and write the frame and has no tag, so neither access passes it.
// A barrier after coro.free does the same for the next frame in the same memory.
//
// A callee may come to access a field whose address it was never given, as an optimiser removes copies:
// it hands the callee the source of a memcpy, or the place where a result is stored. So every call
// counts as other code, memcpy and byval included, and so does a copy of a callee's result.
//
// 4. A barrier does not stop an assumption that memory never changes: !invariant.group, and
// llvm.invariant.start. The coroutine's own are removed. If the module has any that could reach a
// local, objects that other code accesses share no bytes.
//
// The checker in package corotest tests 1 to 3 on running code.

func (f *field) isAccessedElsewhere() bool {
	return f.holdsResult || f.object != nil && f.object.accessedElsewhere
}

// findResults returns the loads of whole objects that a callee may have written, and marks the objects that they are stored to.
func (a *objectAnalysis) findResults() map[ir.Value]bool {
	f, results := a.f, map[ir.Value]bool{}
	for _, o := range a.all {
		if !slices.ContainsFunc(o.uses, func(use analysis.PointerUse) bool { return f.Op(use.User).IsCall() && use.Access&ir.Writes != 0 }) {
			continue
		}
		for _, use := range o.uses {
			if f.Op(use.User) == ir.OpLoad && use.Size == int64(o.size) {
				results[use.User.Value()] = true
			}
		}
	}
	for _, o := range a.all {
		o.accessedElsewhere = o.accessedElsewhere || slices.ContainsFunc(o.uses, func(use analysis.PointerUse) bool {
			return f.Op(use.User) == ir.OpStore && results[f.Operand(use.User, 0)]
		})
	}
	return results
}

// dropAliasTags is for an access to an object that shares bytes.
func dropAliasTags(f *ir.Function, access ir.Inst) {
	info := f.Info(access)
	info.Attachments = f.Module.Detach(info.Attachments, ir.AttachTBAA, ir.AttachTBAAStruct, ir.AttachAliasScope,
		ir.AttachNoAlias, ir.AttachInvariantLoad, ir.AttachInvariantGroup)
}

// findBarriers returns the places that need a barrier.
func findBarriers(p *plan) (places []rangeExit) {
	f, t := p.f, p.timeline
	var histories []history
	for _, field := range overlapping(p.fields, (*field).isAccessedElsewhere) {
		histories = append(histories, field.history)
	}
	for _, field := range p.fields {
		if field.object != nil && mayChangeType(p, field.object) {
			histories = append(histories, field.history)
		}
	}
	if len(histories) == 0 {
		return nil
	}
	seen := map[rangeExit]bool{}
	var add func(place rangeExit)
	add = func(place rangeExit) {
		if place.after != 0 && f.Op(place.after) == ir.OpPhi {
			place = rangeExit{block: f.BlockOf(place.after)}
		}
		if seen[place] {
			return
		}
		seen[place] = true
		if t.canFollow(place) {
			places = append(places, place)
		} else if place.after == 0 && f.Op(f.Last(place.block)) == ir.OpCatchSwitch {
			for _, next := range t.dom.CFG.Succs(place.block) {
				add(rangeExit{block: next})
			}
		}
	}
	p.solver.eachExit(histories, func(exit rangeExit, _ int, _ group) { add(exit) })
	for _, free := range p.calls[ir.IntrCoroFree] {
		add(rangeExit{after: free})
	}
	return places
}

// mayChangeType reports whether an object is raw storage with several lifetimes. It then shares bytes
// with itself: each lifetime may put another type there, and the markers between them are about to go.
func mayChangeType(p *plan, o *object) bool {
	starts := 0
	for _, use := range o.uses {
		if use.Kind == analysis.UseLifetimeStart {
			if starts++; starts > 1 || p.timeline.inLoop(use.User) {
				return hasRawBytes(p.m, o.typ, 0)
			}
		}
	}
	return false
}

// hasRawBytes reports whether a type holds a union, or an array of bytes that is longer than padding.
func hasRawBytes(m *ir.Module, t ir.Type, depth int) bool {
	const maxDepth, longestPadding = 8, 7
	switch kind := m.Kind(t); {
	case depth == maxDepth:
		return true
	case kind == ir.KindArray:
		return m.Elem(t) == ir.I8 && m.Len(t) > longestPadding || hasRawBytes(m, m.Elem(t), depth+1)
	case kind == ir.KindStruct:
		return strings.HasPrefix(m.TypeName(t), "union.") || slices.ContainsFunc(m.Fields(t), func(t ir.Type) bool { return hasRawBytes(m, t, depth+1) })
	}
	return false
}

// insertBarriers adds empty inline assembly, which is no instruction on any target:
//
//	call void asm sideeffect "", "X,~{memory}"(ptr %frame) nounwind
//
// Without the operand, it would not be taken to touch a frame whose address has not escaped.
func insertBarriers(g body, places []rangeExit) {
	for _, place := range places {
		if at, ok := place.pointIn(g.Function); ok {
			barrier(g.BuildAt(at), g.frame)
		}
	}
}

// barrier inserts a statement that is no instruction, but may keep a pointer, and read and write any memory.
func barrier(b *ir.Builder, pointer ir.Value) {
	f, m := b.F, b.F.Module
	asm := ir.Asm{Type: m.FunctionType(ir.Void, []ir.Type{f.TypeOf(pointer)}, false), Constraints: "X,~{memory}", SideEffect: true}
	f.Info(b.CallAsm(asm, pointer)).Attrs = m.AttrList(m.AddFlagAttrs(0, ir.AttrNoUnwind), 0)
}

// pointIn returns where an exit is in the ramp or the resumed function, if it is there at all.
func (e rangeExit) pointIn(f *ir.Function) (at ir.Point, ok bool) {
	switch {
	case e.after == 0:
		return f.Start(e.block), true
	case f.Op(e.after) == ir.OpNone:
		return at, false
	case f.Op(e.after) == ir.OpPhi:
		return f.Start(f.BlockOf(e.after)), true
	}
	return f.After(e.after), true
}

// hasInvariantMemory reports whether any function may tell an optimiser that a local's memory does not change.
func hasInvariantMemory(m *ir.Module) bool {
	for n := range m.NumAttachments() {
		if m.Attached(ir.Attachments(n), ir.AttachInvariantGroup) != 0 {
			return true
		}
	}
	for _, declared := range m.Functions() {
		if declared.IntrinsicID() != ir.IntrInvariantStart {
			continue
		}
		for _, f := range m.Definitions() {
			if !f.MayUse(func(v ir.Value) bool { return v == declared.Value() }) {
				continue
			}
			for i := range f.AllInsts() {
				if f.CalledFunction(i) == declared && !f.Args(i)[1].IsConst() {
					return true
				}
			}
		}
	}
	return m.ModuleFlag("StrictVTablePointers") != 0
}
