package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// promotion is the state of licm's second half. Memory that a loop updates at one address is loaded into a new
// alloca before the loop, and stored back on each exit. The allocas then become SSA values.
type promotion struct {
	accesses []ir.Inst
	exits    []ir.Use
	slots    []promotedSlot
	allocas  []ir.Inst
	promoter transform.Promoter
}

type promotedSlot struct {
	// store is one of the loop's stores, as it was.
	store           ir.Info
	pointer, alloca ir.Value
	exits           []ir.Use
	// firstOfLoop says that the exits have no blocks yet to hold the stores.
	firstOfLoop bool
}

const (
	maxPromotedExits = 8
	maxPromotedSlots = 6 // in one loop
)

func (l *licm) promoteAll() {
	f := l.f
	l.slots, l.exits, l.allocas = l.slots[:0], l.exits[:0], l.allocas[:0]
	for _, l.loop = range l.forest.Loops {
		if l.facts = &l.loops[l.loop.Header]; l.facts.mustExecute != 0 && l.facts.preheader != 0 && !l.facts.tooMany {
			l.promoteInLoop()
		}
	}
	if len(l.slots) == 0 {
		return
	}
	for _, slot := range l.slots {
		t := f.Info(slot.alloca.Inst()).Elem
		for _, edge := range slot.exits {
			if slot.firstOfLoop {
				transform.SplitEdge(f, edge, "")
			}
			e := l.before(f.Last(f.Operand(edge.User, edge.Operand).Block()))
			f.Insert(e.at, slot.store, e.load(t, slot.alloca, 1), slot.pointer)
		}
		l.allocas = append(l.allocas, slot.alloca.Inst())
	}
	l.u.Changed()
	l.promoter.PromoteWith(l.u.Analyses().DomTree(), l.allocas)
	l.count("addresses kept in registers", len(l.slots))
}

// promoteInLoop plans the promotions of an innermost loop in which every instruction passes control on.
func (l *licm) promoteInLoop() {
	f, firstExit, firstSlot := l.f, len(l.exits), len(l.slots)
	isCandidate := func(i ir.Inst) bool {
		return f.Op(i) == ir.OpStore && l.isInvariant(l.pointerOf(i), maxCheapDepth) && !slices.ContainsFunc(l.slots[firstSlot:], func(s promotedSlot) bool { return s.alloca == l.pointerOf(i) })
	}
	if !slices.ContainsFunc(l.facts.writers, isCandidate) {
		return
	}
	l.accesses = l.accesses[:0]
	for _, b := range l.loop.Blocks {
		for i := range f.Insts(b) {
			if touchesMemory(f.Op(i)) {
				l.accesses = append(l.accesses, i)
			}
		}
		if op := f.Op(f.Last(b)); op != ir.OpBr && op != ir.OpSwitch {
			return
		}
		for n, v := range f.Operands(f.Last(b)) {
			if v.Block() != 0 && !l.forest.Contains(l.loop, v.Block()) {
				l.exits = append(l.exits, ir.Use{User: f.Last(b), Operand: n})
			}
		}
	}
	exits := slices.Clip(l.exits[firstExit:])
	if len(exits) == 0 || len(exits) > maxPromotedExits || len(l.accesses) > 2*maxLoopWriters {
		return
	}
	for _, i := range l.facts.writers {
		if len(l.slots)-firstSlot < maxPromotedSlots && isCandidate(i) && l.canPromote(i) {
			l.promote(i, exits, len(l.slots) == firstSlot)
		}
	}
}

// mustAlias reports whether an instruction is a plain load or store of exactly what a store writes.
func (l *licm) mustAlias(i, store ir.Inst, written *location) bool {
	if info := l.f.Info(i); info.Op != ir.OpLoad && info.Op != ir.OpStore || !isSimple(info) {
		return false
	}
	base, offset := l.splitOffset(l.pointerOf(i))
	return base == written.base && offset == written.offset && l.f.TypeOf(l.valueOf(i)) == l.f.TypeOf(l.valueOf(store))
}

func (l *licm) canPromote(store ir.Inst) bool {
	f, written := l.f, l.locationOf(store)
	if !isSimple(f.Info(store)) || l.m.IsAggregate(f.TypeOf(l.valueOf(store))) {
		return false
	}
	// A store that the program would not have made could race with another thread, or hit a stack slot that is not alive.
	if !l.forest.Dom.Dominates(f.BlockOf(store), l.facts.mustExecute) {
		return false
	}
	for _, i := range l.accesses {
		if l.mustAlias(i, store, &written) && f.Attached(i, ir.AttachTBAA) != written.tbaa {
			written.tbaa = 0
		}
	}
	// The store sinks past the writes that follow it. !tbaa does not show those to be elsewhere, as a store may change the type of memory:
	//
	//	store i32 1, ptr %p, !tbaa !int
	//	store float 2.0, ptr %q, !tbaa !float    ; %q may be %p, and must then be the last to write
	untyped, follows := written, false
	untyped.tbaa = 0
	for _, i := range l.accesses {
		if l.mustAlias(i, store, &written) {
			follows = i == store || follows && (f.Op(i) != ir.OpStore || !l.forest.Dom.Dominates(f.BlockOf(i), l.facts.mustExecute))
		} else if l.may(i, ir.Reads|ir.Writes, &written) || follows && l.may(i, ir.Writes, &untyped) {
			return false
		}
	}
	return true
}

func (l *licm) promote(store ir.Inst, exits []ir.Use, firstOfLoop bool) {
	f, written, t := l.f, l.locationOf(store), l.f.TypeOf(l.valueOf(store))
	slot := promotedSlot{store: *f.Info(store), pointer: l.pointerOf(store), alloca: l.newAlloca(t, 1), exits: exits, firstOfLoop: firstOfLoop}
	slot.store.Attachments = 0
	if l.isInside(slot.pointer) {
		l.hoistWithOperands(slot.pointer.Inst())
	}
	// A loop that only stores there may be in a function that promises not to read.
	if slices.ContainsFunc(l.accesses, func(i ir.Inst) bool { return f.Op(i) == ir.OpLoad && l.mustAlias(i, store, &written) }) {
		e := l.before(f.Last(l.facts.preheader))
		e.store(e.load(t, slot.pointer, slot.store.Align), slot.alloca, 1)
	}
	l.accesses = slices.DeleteFunc(l.accesses, func(i ir.Inst) bool {
		promoted := l.mustAlias(i, store, &written)
		if promoted {
			f.SetOperand(i, len(f.Operands(i))-1, slot.alloca)
		}
		return promoted
	})
	l.slots = append(l.slots, slot)
}
