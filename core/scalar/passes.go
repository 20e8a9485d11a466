package scalar

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
)

// Passes returns the optimiser's passes, under LLVM's names for them.
func Passes() []pass.Pass {
	return []pass.Pass{
		optimisation("mem2reg", "promote allocas to registers", fresh[promoter]),
		optimisation("sroa", "split allocas into their fields, and promote those to registers", fresh[sroa]),
		optimisation("instcombine", "fold constants, apply algebraic rules and remove dead instructions", fresh[combiner]),
		optimisation("sccp", "propagate constants through phis and branches", fresh[sccp]),
		optimisation("simplifycfg", "merge blocks, fold and thread branches, and make selects", fresh[cfgSimplifier]),
		optimisation("gvn", "remove repeated computations and loads", fresh[gvn]),
		optimisation("dse", "remove stores that nothing reads", fresh[dse]),
		optimisation("dce", "remove instructions whose results nothing uses", fresh[sweeper]),
		optimisation("loop-rotate", "move the test of a loop to its end", fresh[rotator]),
		optimisation("licm", "move invariant code out of loops, and keep in registers what they update", fresh[licm]),
		optimisation("lower-constant-intrinsics", "answer llvm.is.constant and llvm.objectsize, and drop llvm.assume", fresh[intrinsicLowerer]),
		bottomUp(optimisation("function-attrs", "infer what functions do to memory and to their arguments", fresh[attrInferrer])),
		inlinePass(),
		{Name: "always-inline", Summary: "inline only alwaysinline calls, and remove the functions that this leaves unused", Run: inlineMandatory, ReportsChanges: true},
		bottomUp(optimisation("coro-elide", "keep in its caller the frame of a split coroutine that cannot outlive it, and inline its resumes",
			func(*pass.Context) worker { return &elider{inliner: inliner{simplifies: true}} })),
		{Name: "coro-wrapper-attrs", Summary: "give clang's await_suspend wrappers their coroutine's target attributes", Run: inheritWrapperAttrs, ReportsChanges: true},
		{Name: "globalopt", Summary: "make constants of internal variables that nothing writes", Run: markConstantGlobals, ReportsChanges: true},
		{Name: "globaldce", Summary: "remove the functions and variables that nothing refers to", Run: removeDeadGlobals, ReportsChanges: true},
		{Name: "elim-avail-extern", Summary: "drop the bodies of available_externally functions", Run: dropAvailableBodies, ReportsChanges: true},
	}
}

func inlinePass() pass.Pass {
	p := optimisation("inline", "inline small functions, callees first; with simplify, clean up each caller afterwards",
		func(c *pass.Context) worker {
			return &inliner{simplifies: c.Has("simplify"), onlyMandatory: c.Has("only-mandatory")}
		})
	p.Params = []string{"simplify", "only-mandatory"}
	return bottomUp(p)
}

// inlineMandatory is always-inline. A body that is left unused must go, as it may not compile alone:
// its inline assembly may need a parameter to be a constant.
func inlineMandatory(c *pass.Context) error {
	m, mentioned := c.Module, false
	for set := range ir.AttrSet(m.NumAttrSets()) {
		mentioned = mentioned || m.HasAttr(set, ir.AttrAlwaysInline)
	}
	if !mentioned {
		return nil
	}
	steps, err := pass.Registry{}.With(inlinePass()).Parse("inline<only-mandatory>")
	if err == nil {
		err = c.Run(steps)
	}
	if err == nil {
		removeUnreached(c, func(g *ir.Global) bool {
			f := g.Function()
			return f != nil && f.HasAttr(ir.AttrAlwaysInline) && (g.Linkage.IsLocal() || g.Linkage == ir.AvailableExternally)
		})
	}
	return err
}

// A worker runs one pass on one function after another, and keeps its storage in between.
type worker interface{ run(*pass.Unit) }

func fresh[S any, P interface {
	*S
	worker
}](*pass.Context) worker {
	return P(new(S))
}

// optimisation makes a function pass that leaves optnone and naked functions alone, but for their calls of alwaysinline ones.
func optimisation(name, summary string, newWorker func(*pass.Context) worker) pass.Pass {
	return pass.Pass{Name: name, Summary: summary, Compacts: true, Settles: true, NewWorker: func(c *pass.Context) (pass.Worker, error) {
		w := newWorker(c)
		return func(u *pass.Unit) error {
			if !u.Function.HasAttr(ir.AttrOptNone) && !u.Function.HasAttr(ir.AttrNaked) {
				w.run(u)
			} else if in, ok := w.(*inliner); ok {
				in.runUnoptimised(u)
			}
			return nil
		}, nil
	}}
}

func bottomUp(p pass.Pass) pass.Pass {
	p.BottomUp, p.Settles = true, false
	return p
}

type promoter struct {
	body
	transform.Promoter
}

func (p *promoter) run(u *pass.Unit) {
	p.open(u)
	p.count("allocas promoted", p.Mem2Reg(p.f))
}

type sweeper struct {
	body
	transform.Sweeper
}

func (s *sweeper) run(u *pass.Unit) {
	s.open(u)
	s.count("instructions removed", s.RemoveDeadCode(s.f))
}
