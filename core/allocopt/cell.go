package allocopt

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A cell is a pointer variable on the stack that is only loaded and stored. Julia keeps one, with
// volatile accesses, for each variable that a catch block reads.
type cell struct {
	alloca ir.Inst
	offset int64
}

// A cellAccess is a load, a store, or a memset that clears the cell.
type cellAccess struct {
	cell
	inst ir.Inst
}

// findCells returns the accesses to all the cells of the function, or none if no object of a site is stored in one.
func (o *optimizer) findCells(flow *analysis.PointerFlow) []cellAccess {
	f := o.f
	o.cellStores = nil
	var tried map[ir.Value]bool
	found := false
	for n := 0; n < len(flow.Uses) && !found; n++ {
		if use := &flow.Uses[n]; use.Cause == analysis.EscapeStored && f.Op(use.User) == ir.OpStore {
			slot, _, _ := analysis.StripOffsets(f, f.Operand(use.User, 1))
			if f.Op(slot.Inst()) != ir.OpAlloca || tried[slot] {
				continue
			}
			if tried == nil {
				tried = map[ir.Value]bool{}
			}
			tried[slot], found = true, len(o.appendCellAccesses(nil, slot.Inst())) > 0
		}
	}
	if !found {
		return nil
	}
	var accesses []cellAccess
	for i := range f.Insts(f.Entry()) {
		if f.Op(i) == ir.OpAlloca {
			accesses = o.appendCellAccesses(accesses, i)
		}
	}
	o.cellStores = map[ir.Inst]bool{}
	for _, a := range accesses {
		o.cellStores[a.inst] = f.Op(a.inst) == ir.OpStore
	}
	return accesses
}

// appendCellAccesses appends nothing unless the whole alloca is made of cells.
func (o *optimizer) appendCellAccesses(accesses []cellAccess, alloca ir.Inst) []cellAccess {
	f, m := o.f, o.f.Module
	pointer := o.runtime.reference
	if pointer == 0 {
		pointer = ir.Ptr
	}
	elem, word := f.Info(alloca).Elem, int64(m.Layout().Size(pointer))
	if m.Kind(elem) == ir.KindArray {
		elem = m.Elem(elem)
	}
	size, fixed := f.AllocaSize(alloca)
	if elem != pointer || !fixed || size > uint64(maxNames*word) || f.BlockOf(alloca) != f.Entry() {
		return accesses
	}
	before := len(accesses)
	for _, use := range o.sideWalker.Walk(f, alloca.Value()).Uses {
		if use.Kind == analysis.UseLifetimeStart || use.Kind == analysis.UseLifetimeEnd {
			continue
		}
		start, end, known := use.Range()
		ok := known && !use.Pointer.Merged && start >= 0 && end <= int64(size) && start%word == 0 && end%word == 0
		switch i := use.User; f.Op(i) {
		case ir.OpLoad:
			ok = ok && f.Info(i).Type == pointer
		case ir.OpStore:
			ok = ok && f.TypeOf(f.Operand(i, 0)) == pointer
		default:
			ok = ok && f.Intrinsic(i) == "memset" && m.IsZero(f.Args(i)[1])
		}
		if !ok {
			return accesses[:before]
		}
		for offset := start; offset < end; offset += word {
			accesses = append(accesses, cellAccess{cell{alloca, offset}, use.User})
		}
	}
	return accesses
}

// uniteCells gives each cell an origin, in the web of what is stored in it and loaded from it.
// It returns the origin for each access.
func (o *optimizer) uniteCells(accesses []cellAccess) []int32 {
	if len(accesses) == 0 {
		return nil
	}
	f := o.f
	origins, byCell := make([]int32, len(accesses)), map[cell]int32{}
	for n, a := range accesses {
		origin, ok := byCell[a.cell]
		if !ok {
			origin = o.addOrigin(name{inst: a.alloca, cell: true, knownOffset: true})
			byCell[a.cell] = origin
		}
		origins[n] = origin
		switch f.Op(a.inst) {
		case ir.OpLoad:
			o.unite(origin, a.inst.Value())
		case ir.OpStore:
			o.unite(origin, f.Operand(a.inst, 0))
		}
	}
	return origins
}

// assigned returns the value that an evAssign gives its cell.
func (o *optimizer) assigned(e *event) ir.Value {
	if o.f.Op(e.User) == ir.OpStore {
		return o.f.Operand(e.User, 0)
	}
	return o.f.Module.Zero(max(o.runtime.reference, ir.Ptr))
}
