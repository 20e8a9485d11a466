package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// Limits on the work that is done in vain when a branch becomes selects.
const (
	maxSpeculated = 2 // instructions on each side
	maxSelects    = 3
)

// sideOf returns where a successor of a branch jumps, if it is the branch's alone and cheap enough to run always, or 0.
func (s *cfgSimplifier) sideOf(b ir.Block) ir.Block {
	f, to, cost := s.f, transform.JumpTarget(s.f, b), 0
	if to == 0 || f.HasAddress(b) || f.SinglePredecessor(b) == 0 {
		return 0
	}
	for i := f.First(b); i != f.Last(b); i = f.Next(i) {
		switch op := f.Op(i); {
		case op.IsDebug():
		case !s.canSpeculate(i) || op >= ir.OpUDiv && op <= ir.OpFRem || op == ir.OpCall || op.IsFloatArithmetic() || cost == maxSpeculated:
			return 0
		default:
			cost++
		}
	}
	return to
}

// makeSelects flattens a triangle or a diamond whose sides only compute values for the phis where they join.
func (s *cfgSimplifier) makeSelects(b ir.Block) bool {
	f, branch := s.f, s.f.Last(b)
	if f.Op(branch) != ir.OpBr || len(f.Operands(branch)) != 3 {
		return false
	}
	sides := [2]ir.Block{f.Operand(branch, 1).Block(), f.Operand(branch, 2).Block()}
	join, other := s.sideOf(sides[0]), s.sideOf(sides[1])
	switch {
	case join == sides[1]:
		sides[1] = b
	case other == sides[0]:
		sides[0], join = b, other
	case join == 0 || join != other:
		return false
	}
	if join == b || !s.worthSelects(branch, sides, join) {
		return false
	}
	for _, side := range sides {
		for i := f.First(side); side != b && i != f.Last(side); i = f.First(side) {
			s.hoistSide(i, b)
		}
	}
	for n, entry := range s.entries[0] {
		phi := entry.User
		v, otherwise := f.Operand(phi, entry.Operand), f.Operand(phi, s.entries[1][n].Operand)
		if v != otherwise {
			v = s.before(branch).emit(ir.Info{Op: ir.OpSelect, Type: f.Info(phi).Type}, f.Operand(branch, 0), v, otherwise)
			f.SetName(v, f.NameOf(phi.Value()))
		}
		f.SetOperand(phi, entry.Operand, v)
		f.SetOperand(phi, entry.Operand+1, b.Value())
		f.RemoveIncoming(phi, s.entries[1][n].Operand)
	}
	condition := f.Operand(branch, 0)
	s.before(branch).jump(join)
	f.Erase(branch)
	transform.EraseIfDead(f, condition)
	for _, side := range sides {
		if side != b {
			f.EraseBlocks(side)
		}
	}
	return true
}

// hoistSide moves an instruction out of one side of a branch. A variable that was set there has no known value afterwards.
func (s *cfgSimplifier) hoistSide(i ir.Inst, to ir.Block) {
	f := s.f
	if !f.Op(i).IsDebug() {
		s.hoist(i, to)
		return
	}
	f.Move(i, f.Before(f.Last(to)))
	for n := f.Op(i).FirstLocation(); n < len(f.Operands(i)) && f.Op(i) != ir.OpDbgDeclare; n++ {
		if t := f.TypeOf(f.Operand(i, n)); t != ir.Metadata {
			f.SetOperand(i, n, s.m.Poison(t))
		}
	}
}

// worthSelects finds the phi entries of the two sides, and reports whether selects would be better than the branch.
func (s *cfgSimplifier) worthSelects(branch ir.Inst, sides [2]ir.Block, join ir.Block) bool {
	f := s.f
	var storage [2]uint64
	if w := analysis.BranchWeights(storage[:0], f, branch); len(w) == 2 && max(w[0], w[1]) > 50*min(w[0], w[1]) {
		return false
	}
	for n, side := range sides {
		s.entries[n] = transform.AppendPhiEntries(s.entries[n], f, side, join)
		slices.SortFunc(s.entries[n], func(a, b ir.Use) int { return int(a.User) - int(b.User) })
	}
	selects := 0
	for n, entry := range s.entries[0] {
		x, y := f.Operand(entry.User, entry.Operand), f.Operand(entry.User, s.entries[1][n].Operand)
		if x == y {
			continue
		}
		// A condition of && or || is better left as branches, which jump threading can extend.
		t := f.Info(entry.User).Type
		if width := s.width(t); selects == maxSelects || t != ir.Ptr && (width == 0 || width > 64) || t == ir.I1 && (!x.IsConst() || !y.IsConst()) {
			return false
		}
		selects++
	}
	return true
}
