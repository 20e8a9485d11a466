package tenon

import (
	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/merge"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/coro"
)

// Passes returns the passes that a pipeline can name. [OptOptions] takes more.
func Passes() pass.Registry {
	return pass.Registry{}.With(coro.Passes()...).With(extract.Passes()...).With(
		allocopt.Julia(),
		allocopt.HeapToStack(),
		merge.InternalizePass(),
		support("mem2reg", "promote allocas to registers", "allocas promoted", (*transform.Promoter).Mem2Reg),
		support("dce", "remove instructions whose results nothing uses", "instructions removed", removeDeadCode),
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

// support makes a pass of a rewrite that returns how many changes it made. Each worker has an S to
// reuse. As in LLVM, the pass leaves optnone functions alone.
func support[S any](name, summary, counted string, rewrite func(*S, *ir.Function) int) pass.Pass {
	return pass.Pass{Name: name, Summary: summary, ReportsChanges: true, Run: func(c *pass.Context) error {
		storage := make([]S, c.Workers())
		return c.EachFunction(c.Module.Definitions(), func(u *pass.Unit) error {
			if u.Function.HasAttr(ir.AttrOptNone) {
				return nil
			}
			if n := rewrite(&storage[u.Worker], u.Function); n > 0 {
				u.Count(counted, n)
				u.Changed()
			}
			return nil
		})
	}}
}

func removeDeadCode(_ *struct{}, f *ir.Function) int { return transform.RemoveDeadCode(f) }

func simplifyCFG(_ *struct{}, f *ir.Function) int {
	if transform.SimplifyCFG(f) {
		return 1
	}
	return 0
}
