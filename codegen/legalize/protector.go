package legalize

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// GuardVariable holds the stack protector's value on a target that has no llvm.stackguard.
const GuardVariable = "__stack_chk_guard"

// DeclareGuard declares that variable if a function may need it. Unlike a function, it cannot be declared while functions are being rewritten.
func DeclareGuard(m *ir.Module) {
	asks := func(f *ir.Function) bool {
		return f.HasAttr(ir.AttrSSP) || f.HasAttr(ir.AttrSSPStrong) || f.HasAttr(ir.AttrSSPReq) || f.IntrinsicID() == ir.IntrStackguard
	}
	if m.Lookup(GuardVariable) == nil && slices.ContainsFunc(m.Functions(), asks) {
		m.AddGlobal(ir.GlobalVariable, GuardVariable, ir.Ptr, 0)
	}
}

// needsProtector reports whether a function's attributes ask for a stack protector, given what it allocates.
// For sspstrong that is anything but scalars that are only loaded and stored.
func needsProtector(f *ir.Function) bool {
	strong := f.HasAttr(ir.AttrSSPStrong)
	if !strong && !f.HasAttr(ir.AttrSSP) {
		return f.HasAttr(ir.AttrSSPReq)
	}
	seen := map[ir.Type]bool{}
	for i := range f.AllInsts() {
		op := f.Op(i)
		if op == ir.OpAlloca {
			if count, ok := f.Module.UintValue(f.Operand(i, 0)); !ok || count > 1 || hasBuffer(f.Module, f.Info(i).Elem, strong, seen) {
				return true
			}
		}
		if !strong || op == ir.OpLoad || op.IsDebug() || IsIgnored(f.CalledIntrinsic(i)) {
			continue
		}
		operands := f.Operands(i)
		if op == ir.OpStore {
			operands = operands[:1]
		}
		if slices.ContainsFunc(operands, func(v ir.Value) bool { return f.Op(v.Inst()) == ir.OpAlloca }) {
			return true
		}
	}
	return false
}

// hasBuffer reports whether a type holds an array of eight bytes or more, or any array at all. It skips those already seen.
func hasBuffer(m *ir.Module, t ir.Type, anyArray bool, seen map[ir.Type]bool) bool {
	if m.Kind(t) == ir.KindArray && (anyArray || m.Elem(t) == ir.I8 && m.Len(t) >= 8) {
		return true
	}
	if !m.IsAggregate(t) || seen[t] {
		return false
	}
	seen[t] = true
	return slices.ContainsFunc(m.Fields(t), func(member ir.Type) bool { return hasBuffer(m, member, anyArray, seen) })
}

// plantGuard copies the guard value to a slot, which the back end puts above every other, and returns the slot.
func plantGuard(b *builder) ir.Value {
	slot := b.temporary(ir.Ptr)
	b.intrinsic(ir.IntrStackprotector, ir.Void, b.intrinsic(ir.IntrStackguard, ir.Ptr), slot)
	return slot
}

// leavesFunction reports whether an instruction is the last that can use the frame.
func leavesFunction(f *ir.Function, i ir.Inst) bool {
	return f.Op(i) == ir.OpRet || f.Info(i).Flags&ir.MustTail != 0
}

func checkGuard(b *builder, slot ir.Value) {
	kept := b.insert(ir.Info{Op: ir.OpLoad, Type: ir.Ptr, Flags: ir.Volatile}, slot)
	smashed, intact := b.newBlock(), b.newBlock()
	b.branch(b.compare(ir.EQ, kept, b.intrinsic(ir.IntrStackguard, ir.Ptr)), intact, smashed)
	b.library("__stack_chk_fail", ir.Void)
	b.insert(ir.Info{Op: ir.OpUnreachable, Type: ir.Void})
	b.at = b.f.End(intact)
}
