package coro

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// On Windows and WebAssembly, the cleanup after an unwinding coro.end is a chain of funclets. Its copy
// must be ordinary code: each cleanuppad goes, and each cleanupret becomes a branch or a return.

// findPads sets the pads of the chain, or an obstacle if anything but the chain itself unwinds into one.
func (c *unwindCleanup) findPads(f *ir.Function) {
	first := funcletOf(f, c.end).Inst()
	if first == 0 {
		return
	}
	c.pads = []ir.Inst{first}
	for n := 0; n < len(c.pads); n++ {
		if f.Op(c.pads[n]) != ir.OpCleanupPad {
			c.obstacle = c.pads[n]
			return
		}
		for use := range f.Uses(c.pads[n].Value()) {
			if f.Op(use.User) == ir.OpCleanupRet && len(f.Operands(use.User)) > 1 {
				if next := f.FirstNonPhi(f.Operand(use.User, 1).Block()); !slices.Contains(c.pads, next) {
					c.pads = append(c.pads, next)
				}
			}
		}
	}
	for _, b := range c.blocks {
		last := f.Last(b)
		for next := range f.Successors(b) {
			if slices.Contains(c.pads, f.FirstNonPhi(next)) && !c.endsPad(f, last) {
				c.obstacle = last
			}
		}
	}
}

func (c unwindCleanup) endsPad(f *ir.Function, i ir.Inst) bool {
	return f.Op(i) == ir.OpCleanupRet && slices.Contains(c.pads, f.Operand(i, 0).Inst())
}

// leaveFunclet adjusts a copied instruction, in which none stands for the pads of the chain.
func leaveFunclet(f *ir.Function, i ir.Inst) {
	m, info, none := f.Module, f.Info(i), f.Module.Zero(ir.Token)
	switch {
	case info.Op == ir.OpCleanupRet && f.Operand(i, 0) == none:
		f.SetOperands(i, slices.Clone(f.Operands(i)[1:])...)
		if info.Op = ir.OpBr; len(f.Operands(i)) == 0 {
			info.Op = ir.OpRet
		}
	case info.Op.IsCall() && funcletOf(f, i) == none:
		var shapes []ir.BundleShape
		operands, at := slices.Clone(f.Operands(i)), 1+len(f.Args(i))
		for shape := range m.BundleShapes(info.Bundles) {
			if shape.Tag == "funclet" {
				operands = slices.Delete(operands, at, at+1)
			} else {
				shapes, at = append(shapes, shape), at+shape.Operands
			}
		}
		info.Bundles = m.Bundles(shapes...)
		f.SetOperands(i, operands...)
	}
}
