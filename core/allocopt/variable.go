package allocopt

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A variable is a stack slot for one pointer, which is only loaded and stored. Julia keeps one, with
// volatile accesses, for each variable that a catch block reads.
type variable struct {
	alloca ir.Inst
	offset int64
}

// A variableAccess is a load, a store, or a memset that clears the variable.
type variableAccess struct {
	variable
	inst ir.Inst
}

// findVariables returns the accesses to all the variables of the function, or none if no object of a site is stored in one.
func (o *webFinder) findVariables(flow *analysis.PointerFlow) []variableAccess {
	f := o.f
	o.variableStores = nil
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
			tried[slot], found = true, len(o.appendVariableAccesses(nil, slot.Inst())) > 0
		}
	}
	if !found {
		return nil
	}
	var accesses []variableAccess
	for i := range f.Insts(f.Entry()) {
		if f.Op(i) == ir.OpAlloca {
			accesses = o.appendVariableAccesses(accesses, i)
		}
	}
	o.variableStores = map[ir.Inst]bool{}
	for _, a := range accesses {
		o.variableStores[a.inst] = f.Op(a.inst) == ir.OpStore
	}
	return accesses
}

// appendVariableAccesses appends nothing unless the whole alloca is made of variables.
func (o *webFinder) appendVariableAccesses(accesses []variableAccess, alloca ir.Inst) []variableAccess {
	f, m := o.f, o.f.Module
	pointer := o.reference
	elem, word := f.Info(alloca).Elem, int64(m.Layout().Size(pointer))
	if m.Kind(elem) == ir.KindArray {
		elem = m.Elem(elem)
	}
	size, fixed := f.AllocaSize(alloca)
	if elem != pointer || !fixed || size > uint64(maxAliases*word) || f.BlockOf(alloca) != f.Entry() || size > uint64(word) && !m.Layout().IsKnown() {
		return accesses
	}
	before := len(accesses)
	for _, use := range o.walker.Walk(f, alloca.Value()).Uses {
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
			ok = ok && f.CalledIntrinsic(i) == ir.IntrMemset && m.IsZero(f.Args(i)[1])
		}
		if !ok {
			return accesses[:before]
		}
		for offset := start; offset < end; offset += word {
			accesses = append(accesses, variableAccess{variable{alloca, offset}, use.User})
		}
	}
	return accesses
}

// uniteVariables gives each variable an origin, in the web of what is stored in it and loaded from it.
// It returns the origin for each access.
func (o *webFinder) uniteVariables(accesses []variableAccess) []int32 {
	if len(accesses) == 0 {
		return nil
	}
	f := o.f
	origins, byVariable := make([]int32, len(accesses)), map[variable]int32{}
	for n, a := range accesses {
		origin, ok := byVariable[a.variable]
		if !ok {
			origin = o.addOrigin(alias{inst: a.alloca, variable: true, knownOffset: true})
			byVariable[a.variable] = origin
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

// assigned returns the value that an evAssign gives its variable.
func (x *function) assigned(e *event) ir.Value {
	if x.f.Op(e.User) == ir.OpStore {
		return x.f.Operand(e.User, 0)
	}
	return x.f.Module.Zero(x.reference)
}
