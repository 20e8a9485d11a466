package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// guards protect a rewritten function from Julia's own passes, which run next and assume the
// shapes that Julia's front end emits.
type guards struct {
	*function
	julia *juliaRuntime
}

// add guards the function. Instructions from firstNew on are the pass's own.
func (o guards) add(sites []*site, firstNew ir.Inst, addedBranches bool) {
	for _, s := range sites {
		if s.verdict == Heap && !s.escapesAtOnce && o.runtime.roleOf(o.f, s.call) == roleNewObject {
			o.keepReferenceStores(s)
		}
	}
	if o.julia.takesAddresses {
		o.keepTags(sites)
	}
	if addedBranches {
		o.keepRegionEndsSingle()
		o.guardBarriers(firstNew)
	}
	o.keepComparedAlive()
}

// keepStore gives a store of a reference the weakest ordering that LLVM does not delete. It costs no instruction.
func keepStore(f *ir.Function, store ir.Inst) {
	info := f.Info(store)
	info.Align, info.Ordering = ir.AlignOf(f.AlignOf(store)), max(info.Ordering, ir.Monotonic)
}

// keepReferenceStores keeps LLVM from deleting the stores of references to a site's object. LLVM
// does not know that the collector reads them. If a rewrite lets it see that the object does not
// escape, it deletes the stores that no load needs, and the collector then follows junk.
func (o guards) keepReferenceStores(s *site) {
	f, m := o.f, o.f.Module
	flow := o.walker.Walk(f, s.call.Value())
	kept := o.spend(len(flow.Pointers) + len(flow.Uses))
	for _, use := range flow.Uses {
		switch i := use.User; {
		case use.Kind != analysis.UseWrite || use.Pointer.Merged:
		case f.Op(i) != ir.OpStore:
			kept = false
		case f.TypeOf(f.Operand(i, 0)) == o.reference && f.AlignOf(i) >= m.Layout().Size(o.reference):
			keepStore(f, i)
		case holdsManaged(m, f.TypeOf(f.Operand(i, 0))) || mayDisguiseReference(f, i):
			kept = false
		}
	}
	if !kept {
		// An empty preserve region is an escape to LLVM, and no code.
		preserve(f, f.Next(s.call), 0, s.call.Value())
	}
}

// keepRegionEndsSingle marks the ends of preserve regions noduplicate. Jump threading would copy an
// end into both arms of a branch that splitting added:
//
//	virtual: call void @llvm.julia.gc_preserve_end(token %t)
//	heap:    call void @llvm.julia.gc_preserve_end(token %t)
//	join:    call void @collect()
//
// Julia takes an instruction to be inside the region unless one end dominates it. At join it would
// root the region's objects again, though the collector may have freed them.
func (o guards) keepRegionEndsSingle() {
	f, m := o.f, o.f.Module
	for i := range f.AllInsts() {
		// A region within one block is copied whole, and may be in a loop that is worth unrolling.
		if o.runtime.roleOf(f, i) == rolePreserveEnd && f.BlockOf(f.Args(i)[0].Inst()) != f.BlockOf(i) {
			info := f.Info(i)
			info.Attrs = m.WithFunctionAttrs(info.Attrs, m.AddFlagAttrs(m.FunctionAttrs(info.Attrs), ir.AttrNoDuplicate))
		}
	}
}

// keepComparedAlive preserves both operands of each comparison of objects. Julia does not count a
// comparison as a use. If %a is freed before %b is materialised, %b may get its address, and
// "icmp eq %a, %b" is then true of two different objects.
func (o guards) keepComparedAlive() {
	f := o.f
	// An argument or a constant is there all along, so no other object can have had its address.
	mayDie := func(v ir.Value) (ir.Value, bool) {
		base, _, _ := analysis.StripOffsets(f, v)
		return base, base.Inst() != 0 && isManaged(f.Module, f.TypeOf(base)) && o.runtime.roleOf(f, base.Inst()) != roleTypeof
	}
	for i := range f.AllInsts() {
		if f.Op(i) != ir.OpICmp || !isManaged(f.Module, f.TypeOf(f.Operand(i, 0))) {
			continue
		}
		a, first := mayDie(f.Operand(i, 0))
		if b, second := mayDie(f.Operand(i, 1)); first && second && a != b {
			preserve(f, i, i, a, b)
		}
	}
}

// guardBarriers makes the write barriers of objects that may be virtual safe to hoist. The pointer to
// a virtual object is null, and its barrier is under a test for that. But Julia hoists barriers out of
// loops whatever test they are under, and a barrier loads its parent's tag. So it becomes
//
//	%null = icmp eq %parent, null
//	%safe = select i1 %null, %child, %parent
//	call void @julia.write_barrier(%safe, %child)
//
// which does nothing for a null parent, as no object is older than itself.
func (o guards) guardBarriers(firstNew ir.Inst) {
	f := o.f
	for i := range f.AllInsts() {
		if o.runtime.roleOf(f, i) != roleBarrier || len(f.Args(i)) < 2 {
			continue
		}
		parent, child := f.Args(i)[0], f.Args(i)[1]
		if parent.Inst() >= firstNew && !f.Op(parent.Inst()).IsCall() && f.TypeOf(child) == o.reference {
			b := f.BuildBefore(i)
			f.SetOperand(i, 1, b.Select(b.Compare(ir.EQ, parent, f.Module.Zero(o.reference)), child, parent))
		}
	}
}

// keepTags keeps on the heap the objects whose address reaches unknown code, which may read their
// type tag. Julia's own pass does not count that as an escape. It would move an object that has lost
// its holder, or was sunk, to the stack, without the tag. A volatile store is an escape to it.
func (o guards) keepTags(sites []*site) {
	f := o.f
	unaffected := map[ir.Inst]bool{}
	for _, s := range sites {
		unaffected[s.call] = s.juliaMoves || s.escapesAtOnce
	}
	for i := range f.AllInsts() {
		if o.runtime.roleOf(f, i) != roleNewObject || unaffected[i] {
			continue
		}
		flow := o.walker.Walk(f, i.Value())
		if !o.spend(len(flow.Pointers)+len(flow.Uses)) || slices.ContainsFunc(flow.Uses, func(use analysis.PointerUse) bool {
			return o.runtime.roleOf(f, use.User) == roleAddress && o.reachesUnknownCode(use.User)
		}) {
			slot := f.BuildAt(f.Top(f.Entry())).Alloca(o.reference, 0)
			f.Info(f.BuildBefore(f.Next(i)).Store(i.Value(), slot, 0)).Flags = ir.Volatile
		}
	}
}
