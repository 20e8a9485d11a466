package analysis

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// TakesThreadLocal reports whether operand n of an instruction is the address of a thread-local
// variable as a constant, and the instruction does more than access it. Any pass may move a constant to where
// it is used, which in a coroutine can be on another thread. IR of LLVM 16 and later calls llvm.threadlocal.address instead.
func TakesThreadLocal(f *ir.Function, i ir.Inst, n int) bool {
	switch op := f.Op(i); {
	case !namesThreadLocal(f.Module, f.Operand(i, n)), op.IsDebug(), op == ir.OpLoad, op == ir.OpStore && n == 1:
		return false
	case op.IsCall():
		return f.CalledIntrinsic(i) != ir.IntrThreadlocalAddress
	}
	return true
}

func namesThreadLocal(m *ir.Module, v ir.Value) bool {
	if !v.IsConst() {
		return false
	}
	if g := m.GlobalOf(v); g != nil {
		return g.ThreadLocal != ir.NotThreadLocal
	}
	return m.ConstKind(v) == ir.ConstExpr && slices.ContainsFunc(m.ConstOperands(v), func(v ir.Value) bool { return namesThreadLocal(m, v) })
}
