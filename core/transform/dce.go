package transform

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// HasSideEffects reports whether an instruction must stay even if nothing uses its result.
// Terminators, pads and debug records must.
func HasSideEffects(f *ir.Function, i ir.Inst) bool {
	info := f.Info(i)
	switch info.Op {
	case ir.OpStore, ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpVAArg:
		return true
	case ir.OpLoad:
		return info.Flags&ir.Volatile != 0 || info.Ordering > ir.Unordered
	case ir.OpCall:
		return callHasSideEffects(f, i)
	}
	return info.Op.IsTerminator() || info.Op.IsPad() || info.Op.IsDebug()
}

func callHasSideEffects(f *ir.Function, call ir.Inst) bool {
	m := f.Module
	if callee := f.Callee(call); m.ConstKind(callee) == ir.ConstAsm && m.AsmOf(callee).SideEffect {
		return true
	}
	if f.CalledIntrinsic(call) == ir.IntrStacksave {
		return false
	}
	return f.Info(call).Flags&ir.MustTail != 0 || f.CallEffects(call).Any()&ir.Writes != 0 ||
		!f.CallHasAttr(call, ir.AttrNoUnwind) || !f.CallHasAttr(call, ir.AttrWillReturn)
}

// RemoveDeadCode erases the instructions that no side effect depends on, cycles of phis and
// allocas with only lifetime markers included. It returns how many it erased.
func RemoveDeadCode(f *ir.Function) int { return new(Sweeper).RemoveDeadCode(f) }

// A Sweeper removes dead code from one function after another, and keeps its storage in between.
type Sweeper struct {
	live          []bool
	work, markers []ir.Inst
}

// RemoveDeadCode is the function of that name, in the sweeper's storage.
func (s *Sweeper) RemoveDeadCode(f *ir.Function) int {
	live, work, markers := grow.Zeroed(s.live, f.NumInsts()), s.work[:0], s.markers[:0]
	for i := range f.AllInsts() {
		if pointer, _ := f.LifetimeMarker(i); f.Op(pointer.Inst()) == ir.OpAlloca {
			markers = append(markers, i)
		} else if HasSideEffects(f, i) {
			live[i] = true
			if !f.Op(i).IsDebug() {
				work = append(work, i)
			}
		}
	}
	for len(work) > 0 {
		for _, v := range f.Operands(grow.Pop(&work)) {
			if i := v.Inst(); i != 0 && !live[i] {
				live[i] = true
				work = append(work, i)
			}
		}
	}
	for _, marker := range markers {
		pointer, _ := f.LifetimeMarker(marker)
		live[marker] = live[pointer.Inst()]
	}
	for i := range f.AllInsts() {
		if !live[i] {
			work = append(work, i)
		}
	}
	erased := len(work)
	for len(work) > 0 {
		EraseKeepingDebugInfo(f, grow.Pop(&work))
	}
	s.live, s.work, s.markers = live, work, markers
	return erased
}

// EraseIfDead erases an instruction that has no use and no side effect, and then those of its
// operands that this leaves so. Any other value is left alone.
func EraseIfDead(f *ir.Function, v ir.Value) {
	for work := append(make([]ir.Value, 0, 8), v); len(work) > 0; {
		if i := grow.Pop(&work).Inst(); f.Op(i) != ir.OpNone && !HasSideEffects(f, i) && !f.HasUses(i.Value()) {
			work = append(work, f.Operands(i)...)
			EraseKeepingDebugInfo(f, i)
		}
	}
}
