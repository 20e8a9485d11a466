package scalar

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
)

// A cfgSimplifier is simplifycfg. On top of the tidying that package transform does, it removes edges
// that cannot be taken, threads jumps, and turns short branches into selects.
type cfgSimplifier struct {
	body
	tidier   transform.Simplifier
	threader threader
	entries  [2][]ir.Use
}

// maxCFGRounds bounds the rounds in which one change enables another, each of which costs a walk over the function.
const maxCFGRounds = 4

func (s *cfgSimplifier) run(u *pass.Unit) {
	s.open(u)
	f := s.f
	if f.Entry() == f.LastBlock() {
		return
	}
	s.eachBlock(s.foldCondition)
	s.tidy()
	threaded, selects := 0, 0
	for range maxCFGRounds {
		edges := s.threader.run(u)
		if threaded += edges; edges > 0 {
			s.tidy()
		}
		converted := s.eachBlock(s.makeSelects)
		if selects += converted; s.eachBlock(s.pruneEdges)+converted > 0 {
			s.tidy()
		} else if edges == 0 {
			break
		}
	}
	s.count("edges threaded", threaded)
	s.count("branches turned into selects", selects)
}

func (s *cfgSimplifier) tidy() {
	if s.tidier.Tidy(s.f) {
		s.u.Changed()
	}
}

// eachBlock returns how many blocks a rewrite changed. It may erase any block but the one at hand.
func (s *cfgSimplifier) eachBlock(rewrite func(ir.Block) bool) (changed int) {
	for b := s.f.LastBlock(); b != 0; b = s.f.PrevBlock(b) {
		if rewrite(b) {
			changed++
			s.u.Changed()
		}
	}
	return changed
}

// foldCondition folds a condition that is computed from constants alone.
func (s *cfgSimplifier) foldCondition(b ir.Block) bool {
	last := s.f.Last(b)
	if op := s.f.Op(last); op != ir.OpBr && op != ir.OpSwitch || s.f.Operand(last, 0).Inst() == 0 {
		return false
	}
	condition := s.f.Operand(last, 0)
	v := s.evaluate(condition, maxSteps, func(ir.Value) (ir.Value, bool) { return 0, true })
	if v != 0 {
		s.f.SetOperand(last, 0, v)
		transform.EraseIfDead(s.f, condition)
	}
	return v != 0
}

// isDeadEnd reports whether a block does nothing before its unreachable.
func (s *cfgSimplifier) isDeadEnd(b ir.Block) bool {
	return s.f.Op(s.f.Last(b)) == ir.OpUnreachable && s.firstReal(s.f.FirstNonPhi(b)) == s.f.Last(b)
}

// onlyResumes reports whether a block is a cleanup that has nothing to do.
func (s *cfgSimplifier) onlyResumes(b ir.Block) bool {
	f, last := s.f, s.f.Last(b)
	if f.Op(last) != ir.OpResume {
		return false
	}
	pad := f.Pad(b)
	return f.Operand(last, 0) == pad.Value() && len(f.Operands(pad)) == 0 && s.firstReal(f.Next(pad)) == last
}

// pruneEdges removes the edges from a block that cannot be taken, or need not be.
func (s *cfgSimplifier) pruneEdges(b ir.Block) bool {
	f, last := s.f, s.f.Last(b)
	operands := f.Operands(last)
	switch f.Op(last) {
	case ir.OpInvoke:
		if s.unwindsOnlyByThrow(last) && (f.CallHasAttr(last, ir.AttrNoUnwind) || s.onlyResumes(f.UnwindDest(last))) {
			transform.InvokeToCall(f, last)
			return true
		}
	case ir.OpBr:
		for n := 1; n < len(operands); n++ {
			if condition := operands[0]; s.isDeadEnd(operands[n].Block()) {
				f.SetOperand(last, 0, s.m.Bool(n == 2))
				transform.EraseIfDead(f, condition)
				return true
			}
		}
	case ir.OpSwitch:
		return s.simplifySwitch(last)
	}
	return false
}

// unwindsOnlyByThrow is false where a hardware fault can unwind from a nounwind call, as under Windows' SEH.
func (s *cfgSimplifier) unwindsOnlyByThrow(invoke ir.Inst) bool {
	return s.f.Op(s.f.Pad(s.f.UnwindDest(invoke))) == ir.OpLandingPad
}

func (s *cfgSimplifier) simplifySwitch(i ir.Inst) bool {
	f, b, on := s.f, s.f.BlockOf(i), s.f.Operand(i, 0)
	// Package coro looks for the switch on a suspend.
	if f.CalledIntrinsic(on.Inst()).In(ir.FamilyCoro) {
		return false
	}
	count := len(f.Operands(i))
	removeCase := func(n int) {
		last := len(f.Operands(i)) - 2
		f.SetOperand(i, n, f.Operand(i, last))
		f.SetOperand(i, n+1, f.Operand(i, last+1))
		f.TruncateOperands(i, last)
	}
	for n := count - 2; n >= 2; n -= 2 {
		if to := f.Operand(i, n+1); to == f.Operand(i, 1) || s.isDeadEnd(to.Block()) {
			transform.RemovePhiEntries(f, b, to.Block())
			removeCase(n)
		}
	}
	// A large switch keeps an unreachable default, which saves its table a check of the bounds.
	if n := len(f.Operands(i)); (n == 4 || n == 6) && s.isDeadEnd(f.Operand(i, 1).Block()) {
		transform.RemovePhiEntries(f, b, f.Operand(i, 1).Block())
		f.SetOperand(i, 1, f.Operand(i, n-1))
		removeCase(n - 2)
	}
	if operands := f.Operands(i); len(operands) == 4 {
		otherwise, to := operands[1], operands[3]
		f.SetOperands(i, s.before(i).emit(ir.Info{Op: ir.OpICmp, Pred: ir.EQ, Type: ir.I1}, on, operands[2]), to, otherwise)
		f.Info(i).Op = ir.OpBr
	}
	if len(f.Operands(i)) == count {
		return false
	}
	f.Attach(i, ir.AttachProf, 0)
	return true
}
