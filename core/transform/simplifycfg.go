package transform

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// SimplifyCFG folds operations on constants, and then tidies control flow as [Simplifier.Tidy] does.
// It goes on until nothing changes, and reports whether anything did.
func SimplifyCFG(f *ir.Function) (changed bool) {
	for s := (Simplifier{foldsAll: true}); s.Tidy(f); {
		changed = true
	}
	return changed
}

// A Simplifier tidies the control flow of one function after another, and keeps its storage in between.
// The zero value is ready to use.
type Simplifier struct {
	f        *ir.Function
	foldsAll bool       // every instruction is offered for folding, and not only phis and branches
	work     []ir.Inst  // may fold now
	orphans  []ir.Block // have lost an edge, and perhaps their last
	changed  bool
	cutEdges bool

	reached         []bool
	blocks, leadsTo []ir.Block
	entries         []ir.Use
}

// Tidy folds branches on constants, phis of one value, and what those decide; erases unreachable
// blocks; merges blocks that follow each other; and bypasses blocks that only jump. It reports
// whether it changed anything.
func (s *Simplifier) Tidy(f *ir.Function) bool {
	s.f = f
	s.changed = s.RemoveUnreachableBlocks(f)
	for {
		s.cutEdges = false
		s.foldConstants()
		s.cutEdges = s.cutEdges && s.RemoveUnreachableBlocks(f)
		s.mergeBlocks()
		s.bypassEmptyBlocks()
		// Only an edge that went since the folding, or may go now, leaves more to do.
		if !s.cutEdges {
			return s.changed
		}
	}
}

func (s *Simplifier) foldConstants() {
	f := s.f
	for b := range f.Blocks() {
		for i := f.First(b); i != 0 && (s.foldsAll || f.Op(i) == ir.OpPhi); i = f.Next(i) {
			if knownValue(f, i) != 0 {
				s.work = append(s.work, i)
			}
		}
		if onlyTarget(f, f.Last(b)) != 0 {
			s.work = append(s.work, f.Last(b))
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
func (s *Simplifier) foldBranch(branch ir.Inst, target int) {
	f := s.f
	condition := f.Operand(branch, 0)
	for n, v := range f.Operands(branch) {
		if n != target && v.Block() != 0 {
			s.dropEdge(f.BlockOf(branch), v.Block())
		}
	}
	f.SetOperand(branch, 0, f.Operand(branch, target))
	f.TruncateOperands(branch, 1)
	info := f.Info(branch)
	info.Op = ir.OpBr
	info.Attachments = f.Module.Detach(info.Attachments, ir.AttachProf, ir.AttachUnpredictable, ir.AttachMakeImplicit)
	EraseIfDead(f, condition)
	s.changed, s.cutEdges = true, true
}

func (s *Simplifier) dropEdge(from, to ir.Block) {
	RemovePhiEntries(s.f, from, to)
	s.work = slices.AppendSeq(s.work, s.f.Phis(to))
	s.orphans = append(s.orphans, to)
}

// eraseOrphans erases blocks as soon as they have no predecessor, so that a chain of branches,
// each on a phi that the one before decides, folds in one round.
func (s *Simplifier) eraseOrphans() {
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

// JumpTarget returns where a block jumps without a condition, or 0.
func JumpTarget(f *ir.Function, b ir.Block) ir.Block {
	if last := f.Last(b); f.Op(last) == ir.OpBr {
		return f.Operand(last, 0).Block()
	}
	return 0
}

func joinsPredecessor(f *ir.Function, b ir.Block) bool {
	pred := f.SinglePredecessor(b)
	return pred != 0 && pred != b && JumpTarget(f, pred) == b && !f.HasAddress(b)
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

func (s *Simplifier) mergeBlocks() {
	f := s.f
	for b := f.Entry(); b != 0; b = f.NextBlock(b) {
		// Starting at the head of a chain moves each instruction once.
		if JumpTarget(f, b) == 0 || joinsPredecessor(f, b) {
			continue
		}
		for next := JumpTarget(f, b); next != 0 && MergeIntoPredecessor(f, next); next = JumpTarget(f, b) {
			s.changed = true
		}
	}
}
