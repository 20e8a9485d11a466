package upgrade

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// dropPartialMarkers erases the sized lifetime markers that do not name one whole alloca, as the
// unsized form cannot express them. An alloca that loses one marker loses all: with only its
// llvm.lifetime.end left, it would be dead from there on.
func dropPartialMarkers(f *ir.Function) {
	var markers []ir.Inst
	unmarked := map[ir.Inst]bool{} // the allocas that lose their markers
	all := false                   // a marker may be for any alloca
	for i := range f.AllInsts() {
		pointer, _ := f.LifetimeMarker(i)
		if pointer == 0 || len(f.Args(i)) != 2 {
			continue
		}
		markers = append(markers, i)
		base := baseOf(f, pointer, false)
		if f.Op(base) != ir.OpAlloca {
			all = all || f.Op(base) == ir.OpPhi || f.Op(base) == ir.OpSelect
			unmarked[base] = true
			continue
		}
		marked, _ := f.Module.IntValue(f.Args(i)[0])
		size, known := f.AllocaSize(base)
		if base != baseOf(f, pointer, true) || marked >= 0 && (!known || uint64(marked) < size) {
			unmarked[base] = true
		}
	}
	for _, i := range markers {
		if all || unmarked[baseOf(f, f.Args(i)[1], false)] {
			f.Erase(i)
		}
	}
}

// baseOf returns the instruction that a pointer comes from through casts and getelementptrs, or 0.
// With sameAddress, it goes only through getelementptrs whose indices are all zero.
func baseOf(f *ir.Function, pointer ir.Value, sameAddress bool) ir.Inst {
	isOffset := func(v ir.Value) bool { return sameAddress && !f.Module.IsZero(v) }
	i := pointer.Inst()
	for range ir.MaxNesting { // unreachable code may go in a circle
		op := f.Op(i)
		if op != ir.OpBitCast && op != ir.OpAddrSpaceCast && op != ir.OpGetElementPtr || slices.ContainsFunc(f.Operands(i)[1:], isOffset) {
			break
		}
		i = f.Operand(i, 0).Inst()
	}
	return i
}
