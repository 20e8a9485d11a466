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
	simplifyEarly = inlineEarly + ",elim-avail-extern,globaldce"
	inlineEarly   = "coro-wrapper-attrs,globalopt,function(sroa,instcombine,simplifycfg),cgscc(inline<simplify>,function-attrs)"
	// beforeSplit and afterSplit come around each round of coro-split. sroa removes the slot in which a
	// split coroutine keeps its frame's address for a debugger, where that would seem to escape.
	beforeSplit, afterSplit = "function(gvn,dse,dce)", "cgscc(function(sroa),coro-elide,function-attrs)"
	// simplifyLate works on loops and memory, in functions that have their final shape.
	simplifyLate = "function(lower-constant-intrinsics,sroa,sccp,gvn,loop-rotate,licm,gvn,instcombine,dse,simplifycfg,dce)"
)

// optimiser returns the passes that order those of package scalar.
func optimiser() []pass.Pass {
	return []pass.Pass{
		{
			Name: "default", Params: []string{"O0", "O1", "O2", "O3", "c++"}, Run: runDefault, ReportsChanges: true,
			Summary: "optimise, and lower coroutines; O2 and O3 mean O1, and O0 only lowers coroutines and inlines alwaysinline calls",
		},
		{
			Name: "scalar-opt", Expands: simplifyEarly + "," + simplifyLate,
			Summary: "default<O1> without splitting coroutines or moving allocations",
		},
		{
			// It keeps available_externally bodies and llvm.objectsize, which the other optimiser can use.
			Name: "presplit-opt", Expands: inlineEarly + "," + afterSplit + ",globaldce," + beforeSplit,
			Summary: "what default<O1> does before it splits coroutines, for a module that another optimiser will finish",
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
		return run(early + ",coro-split,coro-cleanup,always-inline")
	case !c.Has("O1") && !c.Has("O2") && !c.Has("O3"):
		return errors.New("default needs a level, as in default<O1>")
	}
	if err := inlineAndSplit(c.Module, early, run, run); err != nil {
		return err
	}
	return run("heap-to-stack," + simplifyLate + ",globaldce")
}

// inlineAndSplit is default<O1> up to heap-to-stack. It hands the steps that split coroutines to split, and the others to run.
func inlineAndSplit(m *ir.Module, early string, run, split func(pipeline string) error) error {
	err := run(early + "," + simplifyEarly)
	// A coroutine is split only once those that it calls are, and have had the chance to move into its frame.
	for round := 1; err == nil && round <= maxSplitRounds && slices.ContainsFunc(m.Functions(), isUnsplit); round++ {
		step := "coro-split<elide;leaves>"
		if round == maxSplitRounds {
			step = "coro-split<elide>"
		}
		if err = run(beforeSplit); err == nil {
			err = split(step + "," + afterSplit)
		}
	}
	if err != nil {
		return err
	}
	return run("coro-cleanup")
}

func isUnsplit(f *ir.Function) bool {
	return f != nil && f.HasAttr(ir.AttrPresplitCoroutine) && !f.IsDeclaration()
}
