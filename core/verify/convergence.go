package verify

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// convergence checks a function that has convergence tokens.
func (c *bodyChecker) convergence() {
	f := c.f
	for b := range f.Blocks() {
		first := true
		for i := range f.Insts(b) {
			if !f.Op(i).IsCall() {
				continue
			}
			kind := f.CalledIntrinsic(i)
			makesToken := kind.In(ir.FamilyConvergence)
			controlled, convergent := c.bundleOf(i, "convergencectrl") != nil, makesToken || f.CallHasAttr(i, ir.AttrConvergent)
			switch {
			case makesToken && controlled != (kind == ir.IntrConvergenceLoop):
				c.fail(i, "of the convergence intrinsics, loop needs a convergencectrl bundle and the others cannot have one")
			case makesToken && kind == ir.IntrConvergenceEntry && (b != f.Entry() || !f.HasAttr(ir.AttrConvergent)):
				c.fail(i, "llvm.experimental.convergence.entry must be in the entry block of a convergent function")
			case makesToken && kind != ir.IntrConvergenceAnchor && !first:
				c.fail(i, "this intrinsic must be the first convergent operation of its block")
			case controlled && !convergent && f.CalledIntrinsic(i) == ir.NotIntrinsic:
				c.fail(i, "only a convergent call can have a convergencectrl bundle")
			case convergent && !controlled && !makesToken:
				c.fail(i, "in a function with convergence tokens, each convergent call needs one")
			}
			first = first && !convergent
		}
	}
	c.convergenceRegions()
}

// convergenceRegions checks that the regions of tokens nest, and that a token enters a loop only through
// one llvm.experimental.convergence.loop in its header.
func (c *bodyChecker) convergenceRegions() {
	f, loops := c.f, analysis.NewLoopForest(c.dominators())
	// The tokens that may still be used are a stack. It is kept as a tree, in which a token's parent is the one below it.
	below, depth := map[ir.Inst]ir.Inst{}, map[ir.Inst]int{}
	live := map[ir.Block]ir.Inst{f.Entry(): 0} // the top of the stack at the start of each block that has been reached
	hearts := map[*analysis.Loop]ir.Inst{}
	for _, b := range c.graph().ReversePostorder() {
		top := live[b]
		for i := range f.Insts(b) {
			if !f.Op(i).IsCall() {
				continue
			}
			if operands := c.bundleOf(i, "convergencectrl"); operands != nil {
				token := operands[0].Inst()
				for top != 0 && top != token {
					top = below[top]
				}
				c.fail(i, unless(top == token, "the regions of convergence tokens must nest: this token's has been ended by a use of an outer one"))
				top = token
				for loop := loops.LoopOf(b); loop != nil && !loops.Contains(loop, f.BlockOf(token)); loop = loop.Parent {
					if f.CalledIntrinsic(i) != ir.IntrConvergenceLoop || b != loop.Header || hearts[loop] != 0 {
						c.fail(i, "a token from outside a loop can be used in it only once, by llvm.experimental.convergence.loop in its header")
						break
					}
					hearts[loop] = i
				}
			}
			if f.CalledIntrinsic(i).In(ir.FamilyConvergence) {
				below[i], depth[i], top = top, depth[top]+1, i
			}
		}
		for next := range f.Successors(b) {
			common, reached := live[next]
			for mine := top; reached && common != mine; {
				if depth[common] > depth[mine] {
					common = below[common]
				} else {
					mine = below[mine]
				}
			}
			if live[next] = common; !reached {
				live[next] = top
			}
		}
	}
}
