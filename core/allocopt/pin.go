package allocopt

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// pin guards a rewritten function against what Julia's own passes would make of it.
func (o *optimizer) pin(sites []site, firstNew ir.Inst, addedBranches bool) {
	for n := range sites {
		if s := &sites[n]; s.verdict == Heap && !s.escapesAtOnce && o.runtime.roleOf(o.f, s.call) == roleNewObject {
			o.pinReferences(s)
		}
	}
	if addedBranches {
		o.pinRegionEnds()
		o.guardBarriers(firstNew)
	}
	o.pinComparisons()
}

// LLVM does not know that the collector reads an object's references. If it finds that an object
// on the heap does not escape, it deletes the stores that no load needs, and the collector then
// follows junk. Any rewrite may let it find that, so the stores to objects that stay or are built are pinned.

// pinStore gives a store of a reference the weakest ordering that LLVM does not delete. It costs no instruction.
func pinStore(f *ir.Function, store ir.Inst) {
	info := f.Info(store)
	info.Align, info.Ordering = ir.AlignOf(f.AlignOf(store)), max(info.Ordering, ir.Monotonic)
}

// pinReferences pins whatever may write a reference to the object of a site.
func (o *optimizer) pinReferences(s *site) {
	f, m := o.f, o.f.Module
	flow := o.sideWalker.Walk(f, s.call.Value())
	pinned := o.spend(len(flow.Pointers) + len(flow.Uses))
	for _, use := range flow.Uses {
		switch i := use.User; {
		case use.Kind != analysis.UseWrite || use.Pointer.Merged:
		case f.Op(i) != ir.OpStore:
			pinned = false
		case f.TypeOf(f.Operand(i, 0)) == o.runtime.reference && f.AlignOf(i) >= m.Layout().Size(o.runtime.reference):
			pinStore(f, i)
		case holdsManaged(m, f.TypeOf(f.Operand(i, 0))) || o.mayDisguiseReference(i):
			pinned = false
		}
	}
	if !pinned {
		// An empty preserve region is an escape to LLVM, and no code.
		preserve(f, f.Next(s.call), 0, s.call.Value())
	}
}

// pinRegionEnds keeps LLVM from copying the ends of preserve regions, as it would to thread a jump
// through the tests that splitting adds. Julia takes a place to be in a region unless one end dominates
// it, so after two copies a dead object, which the collector may have freed, would be a root again.
func (o *optimizer) pinRegionEnds() {
	f, m := o.f, o.f.Module
	for i := range f.AllInsts() {
		// A region within one block is copied whole, and may be in a loop that is worth unrolling.
		if o.runtime.roleOf(f, i) == rolePreserveEnd && f.BlockOf(f.Args(i)[0].Inst()) != f.BlockOf(i) {
			info := f.Info(i)
			info.Attrs = m.WithFunctionAttrs(info.Attrs, m.AddFlagAttrs(m.FunctionAttrs(info.Attrs), ir.AttrNoDuplicate))
		}
	}
}

// pinComparisons keeps two objects alive until they are compared. Julia does not, so one that has
// lost its holder, or that dies before another is built, could give the other its address.
func (o *optimizer) pinComparisons() {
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

// guardBarriers makes a write barrier harmless where its parent is null, as that of an object not
// built yet is. Julia hoists a barrier out of a loop whatever test it is under. With its child for a parent, it does nothing.
func (o *optimizer) guardBarriers(firstNew ir.Inst) {
	f := o.f
	for i := range f.AllInsts() {
		if o.runtime.roleOf(f, i) != roleBarrier || len(f.Args(i)) < 2 {
			continue
		}
		parent, child := f.Args(i)[0], f.Args(i)[1]
		if parent.Inst() >= firstNew && !f.Op(parent.Inst()).IsCall() && f.TypeOf(child) == o.runtime.reference {
			b := f.BuildBefore(i)
			f.SetOperand(i, 1, b.Select(b.Compare(ir.EQ, parent, f.Module.Zero(o.runtime.reference)), child, parent))
		}
	}
}
