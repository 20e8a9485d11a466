package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// outlivesObject reports whether the result of julia.gc_loaded, which keeps its object alive, may
// reach a callee that expects so, or the next iteration of a loop.
func (x *function) outlivesObject(elements ir.Inst) bool {
	flow := x.walker.Walk(x.f, elements.Value())
	return flow.Escape() != nil || slices.ContainsFunc(flow.Pointers, func(p analysis.DerivedPointer) bool { return p.Merged })
}

// becomesManaged reports whether the function turns a raw address back into an object, or moves references through it.
func (x *function) becomesManaged(address ir.Inst) bool {
	f, m := x.f, x.f.Module
	for work, steps := []ir.Value{address.Value()}, 0; len(work) > 0; steps++ {
		flow := x.walker.Walk(f, grow.Pop(&work))
		if steps > lookahead || !x.spend(len(flow.Pointers)+len(flow.Uses)) {
			return true
		}
		for _, p := range flow.Pointers {
			if t := f.TypeOf(p.Value); isManaged(m, t) && m.AddrSpace(t) != spaceLoaded {
				return true
			}
		}
		for _, use := range flow.Uses {
			switch i := use.User; {
			case f.Op(i) == ir.OpLoad && holdsManaged(m, f.Info(i).Type), f.Op(i) == ir.OpStore && holdsManaged(m, f.TypeOf(f.Operand(i, 0))):
				return true
			case use.Cause == analysis.EscapeToInteger:
				for back := range f.Uses(i.Value()) {
					if f.Op(back.User) == ir.OpIntToPtr {
						work = append(work, back.User.Value())
					}
				}
			}
		}
	}
	return false
}

// reachesUnknownCode reports whether the result of julia.pointer_from_objref may be stored, returned
// or passed to a function. It follows integers too, which is how Julia before 1.12 holds a Ptr.
func (x *function) reachesUnknownCode(address ir.Inst) bool {
	f := x.f
	object, _, _ := analysis.StripOffsets(f, f.Args(address)[0])
	// A Memory holds a pointer to its own elements.
	isOwnDataPointer := func(store ir.Inst) bool {
		_, offset, known := analysis.StripOffsets(f, f.Operand(store, 0))
		holder, _, _ := analysis.StripOffsets(f, f.Operand(store, 1))
		return known && offset > 0 && (holder == object || holder == address.Value())
	}
	seen := map[ir.Inst]bool{}
	for work := []ir.Inst{address}; len(work) > 0; {
		for use := range f.Uses(grow.Pop(&work).Value()) {
			switch i, op := use.User, f.Op(use.User); {
			case !x.spend(1):
				return true
			case op == ir.OpLoad || op == ir.OpICmp, op == ir.OpStore && (use.Operand == 1 || isOwnDataPointer(i)):
			case (op == ir.OpAtomicRMW || op == ir.OpCmpXchg) && use.Operand == 0:
			case f.CalledIntrinsic(i).IsMemIntrinsic() || x.runtime.roleOf(f, i) == roleElements:
			case op.IsCast() || op == ir.OpGetElementPtr || op == ir.OpPhi || op == ir.OpSelect || op == ir.OpAdd || op == ir.OpSub:
				if !seen[i] {
					seen[i], work = true, append(work, i)
				}
			default:
				return true
			}
		}
	}
	return false
}
