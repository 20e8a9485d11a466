package tenon

import (
	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/coro"
)

// Passes returns the passes that a pipeline can name. [OptOptions] takes more.
func Passes() pass.Registry {
	return pass.Registry{}.With(coro.Passes()...).With(extract.Passes()...).With(
		allocopt.Julia(),
		allocopt.HeapToStack(),
		support("mem2reg", "promote allocas to registers", "allocas promoted", transform.Mem2Reg),
		support("dce", "remove instructions whose results nothing uses", "instructions removed", transform.RemoveDeadCode),
		support("simplifycfg", "merge blocks, fold constant branches and drop unreachable code", "functions simplified", simplifyCFG),
		pass.Pass{Name: "verify", Summary: "check the module by LLVM's rules", Run: verifyPass, ReportsChanges: true},
	)
}

func verifyPass(c *pass.Context) error {
	found := Verify(c.Module, Options{Jobs: c.Jobs})
	if found.Err() != nil {
		return found
	}
	c.Warn(found...)
	return nil
}

// support makes a pass of a rewrite that returns how many changes it made. As in LLVM, it leaves optnone functions alone.
func support(name, summary, counted string, rewrite func(*ir.Function) int) pass.Pass {
	return pass.ForFunctions(name, summary, func(u *pass.Unit) bool {
		if u.Function.HasAttr(ir.AttrOptNone) {
			return false
		}
		n := rewrite(u.Function)
		u.Count(counted, n)
		return n > 0
	})
}

func simplifyCFG(f *ir.Function) int {
	if transform.SimplifyCFG(f) {
		return 1
	}
	return 0
}
