package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// holdThreadLocals makes each address of a thread-local that a coroutine takes as a constant a value,
// so that it stays that of the thread which took it:
//
//	store ptr @variable, ptr %local      store volatile ptr @variable, ptr %slot
//	                                     %address = load volatile ptr, ptr %slot
//	                                     store ptr %address, ptr %local
func holdThreadLocals(ctx *pass.Context, users []user) error {
	if !slices.ContainsFunc(ctx.Module.Variables(), func(g *ir.Global) bool { return g.ThreadLocal != ir.NotThreadLocal }) {
		return nil
	}
	return ctx.EachFunction(functionsOf(users), func(u *pass.Unit) error {
		f := u.Function
		if !isUnsplit(f, users[u.Index].calls) {
			return nil
		}
		for _, i := range slices.Collect(f.AllInsts()) {
			held := map[[2]ir.Value]ir.Value{} // a phi may list one edge twice
			for n, v := range slices.Clone(f.Operands(i)) {
				if f.Info(i).Flags&ir.Volatile != 0 && f.Op(i) == ir.OpStore || !analysis.TakesThreadLocal(f, i, n) {
					continue
				}
				before, key := i, [2]ir.Value{v}
				if f.Op(i) == ir.OpPhi {
					key[1] = f.Operand(i, n+1)
					before = f.Last(key[1].Block())
				}
				if held[key] == 0 {
					b := f.BuildBefore(before)
					slot := b.Local(f.TypeOf(v))
					f.Info(b.Store(v, slot, 0)).Flags |= ir.Volatile
					held[key] = b.Load(f.TypeOf(v), slot, 0)
					f.Info(held[key].Inst()).Flags |= ir.Volatile
				}
				f.SetOperand(i, n, held[key])
				u.Changed()
			}
		}
		return nil
	})
}
