package transform

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// SimplifyCFG folds branches and switches on constants, with the integer casts, logic,
// comparisons and selects of constants that feed them; erases unreachable blocks; folds phis of
// one value; merges blocks that follow each other; and bypasses empty blocks. It reports whether
// it changed anything.
func SimplifyCFG(f *ir.Function) bool {
	s := simplifier{f: f}
	everChanged := RemoveUnreachableBlocks(f)
	for {
		s.changed = false
		s.foldConstants()
		if s.changed {
			RemoveUnreachableBlocks(f)
		}
		s.mergeBlocks()
		s.bypassEmptyBlocks()
		if !s.changed {
			return everChanged
		}
		everChanged = true
	}
}

type simplifier struct {
	f       *ir.Function
	work    []ir.Inst  // may fold now
	orphans []ir.Block // have lost an edge, and perhaps their last
	changed bool
}

func (s *simplifier) foldConstants() {
	f := s.f
	for i := range f.AllInsts() {
		if knownValue(f, i) != 0 || onlyTarget(f, i) != 0 {
			s.work = append(s.work, i)
		}
	}
	slices.Reverse(s.work)
	for len(s.work) > 0 {
		i := grow.Pop(&s.work)
		if v := knownValue(f, i); v != 0 && v != i.Value() {
			for use := range f.Uses(i.Value()) {
				s.work = append(s.work, use.User)
			}
			f.Replace(i, v)
			s.changed = true
		} else if target := onlyTarget(f, i); target != 0 {
			s.foldBranch(i, target)
			s.eraseOrphans()
		}
	}
}

// foldBranch turns a branch or a switch into a jump to one of its operands.
func (s *simplifier) foldBranch(branch ir.Inst, target int) {
	f := s.f
	condition := f.Operand(branch, 0)
	for n, v := range f.Operands(branch) {
		if n != target && v.Block() != 0 {
			s.dropEdge(f.BlockOf(branch), v.Block())
		}
	}
	f.SetOperands(branch, f.Operand(branch, target))
	info := f.Info(branch)
	info.Op = ir.OpBr
	info.Attachments = f.Module.Detach(info.Attachments, ir.AttachProf, ir.AttachUnpredictable, ir.AttachMakeImplicit)
	EraseIfDead(f, condition)
	s.changed = true
}

func (s *simplifier) dropEdge(from, to ir.Block) {
	RemovePhiEntries(s.f, from, to)
	s.work = slices.AppendSeq(s.work, s.f.Phis(to))
	s.orphans = append(s.orphans, to)
}

// eraseOrphans erases blocks as soon as they have no predecessor, so that a chain of branches,
// each on a phi that the one before decides, folds in one round.
func (s *simplifier) eraseOrphans() {
	f := s.f
	for len(s.orphans) > 0 {
		if b := grow.Pop(&s.orphans); f.IsLive(b) && !hasPredecessor(f, b) {
			for next := range f.Successors(b) {
				s.dropEdge(b, next)
			}
			eraseBlocks(f, b)
		}
	}
}

func hasPredecessor(f *ir.Function, b ir.Block) bool {
	for range f.Predecessors(b) {
		return true
	}
	return false
}

// jumpTarget returns where a block jumps without a condition, or 0.
func jumpTarget(f *ir.Function, b ir.Block) ir.Block {
	if last := f.Last(b); f.Op(last) == ir.OpBr {
		return f.Operand(last, 0).Block()
	}
	return 0
}

func joinsPredecessor(f *ir.Function, b ir.Block) bool {
	pred := f.SinglePredecessor(b)
	return pred != 0 && pred != b && jumpTarget(f, pred) == b && !f.HasAddress(b)
}

// MergeIntoPredecessor undoes SplitBlock: it moves a block to the end of its only predecessor, if
// that has no other successor, and reports whether it did.
func MergeIntoPredecessor(f *ir.Function, b ir.Block) bool {
	if !joinsPredecessor(f, b) {
		return false
	}
	pred := f.SinglePredecessor(b)
	for phi := range f.Phis(b) {
		f.Replace(phi, SingleValue(f, phi))
	}
	f.Erase(f.Last(pred))
	for i := range f.Insts(b) {
		f.Move(i, f.End(pred))
	}
	renameIncoming(f, b, pred)
	f.EraseBlocks(b)
	return true
}

func (s *simplifier) mergeBlocks() {
	f := s.f
	for b := f.Entry(); b != 0; b = f.NextBlock(b) {
		// Starting at the head of a chain moves each instruction once.
		if joinsPredecessor(f, b) {
			continue
		}
		for next := jumpTarget(f, b); next != 0 && MergeIntoPredecessor(f, next); next = jumpTarget(f, b) {
			s.changed = true
		}
	}
}

// canBypass reports whether a block does nothing but jump, and its predecessors could do that for it.
func canBypass(f *ir.Function, b ir.Block) bool {
	if to := jumpTarget(f, b); to == 0 || to == b || b == f.Entry() || f.HasAddress(b) || f.Attached(f.Last(b), ir.AttachLoop) != 0 {
		return false
	}
	for i := f.First(b); i != f.Last(b); i = f.Next(i) {
		if !f.Op(i).IsDebug() {
			return false
		}
	}
	for pred := range f.Predecessors(b) {
		if f.Op(f.Last(pred)) == ir.OpCallBr {
			return false
		}
	}
	return true
}

func (s *simplifier) bypassEmptyBlocks() {
	f := s.f
	leadsTo := make([]ir.Block, f.NumBlocks())
	var candidates []ir.Block
	// Working back from the end of a chain moves each edge once.
	for to := f.Entry(); to != 0; to = f.NextBlock(to) {
		if canBypass(f, to) {
			continue
		}
		for pred := range f.Predecessors(to) {
			leadsTo[pred] = to
			candidates = append(candidates, pred)
		}
		for len(candidates) > 0 {
			if empty := grow.Pop(&candidates); f.IsLive(empty) && canBypass(f, empty) {
				candidates = s.bypass(empty, to, leadsTo, candidates)
			}
		}
	}
	s.work, s.orphans = s.work[:0], s.orphans[:0]
}

// bypass sends the predecessors of an empty block to its successor, and appends them to preds.
func (s *simplifier) bypass(empty, to ir.Block, leadsTo, preds []ir.Block) []ir.Block {
	f, first := s.f, len(preds)
	preds = slices.AppendSeq(preds, f.Predecessors(empty))
	// A phi cannot tell two edges from one block apart.
	if f.Op(f.First(to)) == ir.OpPhi && slices.ContainsFunc(preds[first:], func(b ir.Block) bool { return leadsTo[b] == to }) {
		return preds[:first]
	}
	for _, entry := range PhiEntries(f, empty, to) {
		v := f.Operand(entry.User, entry.Operand)
		f.RemoveIncoming(entry.User, entry.Operand)
		for _, pred := range preds[first:] {
			f.AddIncoming(entry.User, v, pred)
		}
	}
	f.ReplaceAllUses(empty.Value(), to.Value())
	for i := range f.Insts(empty) {
		// A declaration holds wherever it stands.
		if f.Op(i) == ir.OpDbgDeclare {
			f.Move(i, f.Start(to))
		}
	}
	f.EraseBlocks(empty)
	for _, pred := range preds[first:] {
		leadsTo[pred] = to
		if last := f.Last(pred); f.Op(last) == ir.OpBr && jumpTarget(f, pred) == 0 && f.Operand(last, 1) == f.Operand(last, 2) {
			s.foldBranch(last, 1)
		}
	}
	s.changed = true
	return preds
}
