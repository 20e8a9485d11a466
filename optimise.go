package tenon

import (
	"errors"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// The parts of default<O1>.
const (
	// simplifyEarly takes a front end's locals out of memory, and inlines. It runs before coroutines are
	// split, so that their frames hold only what is left.
	simplifyEarly = "coro-wrapper-attrs,globalopt,function(sroa,instcombine,simplifycfg),cgscc(inline<simplify>,function-attrs),elim-avail-extern,globaldce"
	// simplifyLate works on loops and memory, in functions that have their final shape.
	simplifyLate = "function(lower-constant-intrinsics,sroa,sccp,gvn,loop-rotate,licm,gvn,instcombine,dse,simplifycfg,dce)"
)

// optimiser returns the passes that order those of package scalar.
func optimiser() []pass.Pass {
	return []pass.Pass{
		{
			Name: "default", Params: []string{"O0", "O1", "O2", "O3", "c++"}, Run: runDefault, ReportsChanges: true,
			Summary: "optimise, and lower coroutines; O2 and O3 mean O1, and O0 only lowers coroutines",
		},
		{
			Name: "scalar-opt", Expands: simplifyEarly + "," + simplifyLate,
			Summary: "default<O1> without splitting coroutines or moving allocations",
		},
	}
}

// maxSplitRounds bounds how deep coroutines nest in each other's frames. Each round walks the whole module.
const maxSplitRounds = 5

func runDefault(c *pass.Context) error {
	registry, early := Passes(), "coro-early"
	run := func(text string) error {
		steps, err := registry.Parse(text)
		if err != nil {
			return err
		}
		return c.Run(steps)
	}
	if c.Has("c++") {
		early = "coro-early<c++>"
	}
	switch {
	case c.Has("O0"):
		return run(early + ",coro-split,coro-cleanup")
	case !c.Has("O1") && !c.Has("O2") && !c.Has("O3"):
		return errors.New("default needs a level, as in default<O1>")
	}
	err := run(early + "," + simplifyEarly)
	// A coroutine is split only once those that it calls are, and have had the chance to move into its frame.
	for round := 1; err == nil && round <= maxSplitRounds && slices.ContainsFunc(c.Module.Functions(), isUnsplit); round++ {
		split := "coro-split<elide;leaves>"
		if round == maxSplitRounds {
			split = "coro-split<elide>"
		}
		err = run("function(gvn,dse,dce)," + split + ",cgscc(coro-elide,function-attrs)")
	}
	if err != nil {
		return err
	}
	return run("coro-cleanup,heap-to-stack," + simplifyLate + ",globaldce")
}

func isUnsplit(f *ir.Function) bool { return f.HasAttr(ir.AttrPresplitCoroutine) && !f.IsDeclaration() }
