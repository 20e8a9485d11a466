package transform

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// canBypass reports whether a block does nothing but jump, and its predecessors could do that for it.
// It may have phis that only feed those of its successor.
func canBypass(f *ir.Function, b ir.Block) bool {
	to := JumpTarget(f, b)
	if to == 0 || to == b || b == f.Entry() || f.HasAddress(b) {
		return false
	}
	for i := f.Prev(f.Last(b)); i != 0; i = f.Prev(i) {
		if f.Op(i) != ir.OpPhi && !f.Op(i).IsDebug() {
			return false
		}
	}
	for phi := range f.Phis(b) {
		for use := range f.Uses(phi.Value()) {
			if f.Op(use.User) != ir.OpPhi || f.BlockOf(use.User) != to || f.UseBlock(use) != b {
				return false
			}
		}
	}
	for pred := range f.Predecessors(b) {
		if f.Op(f.Last(pred)) == ir.OpCallBr {
			return false
		}
	}
	return !hasLoopProperties(f, b) || canTakeLoop(f, f.SinglePredecessor(b))
}

// hasLoopProperties reports whether a block's branch has !llvm.loop with more than the locations that debug info adds.
func hasLoopProperties(f *ir.Function, b ir.Block) bool {
	loop := f.Attached(f.Last(b), ir.AttachLoop)
	return slices.ContainsFunc(f.Module.NodeOperands(loop), func(md ir.MD) bool { return md != loop && f.Module.NodeKind(md) != ir.DILocation })
}

// canTakeLoop reports whether a block, which may be 0, can have the metadata of a latch that it replaces.
func canTakeLoop(f *ir.Function, b ir.Block) bool {
	return b != 0 && f.Op(f.Last(b)) == ir.OpBr && !hasLoopProperties(f, b)
}

func (s *Simplifier) bypassEmptyBlocks() {
	f := s.f
	s.leadsTo, s.reached = grow.Zeroed(s.leadsTo, f.NumBlocks()), grow.Zeroed(s.reached, f.NumBlocks())
	for b := range f.Blocks() {
		if canBypass(f, b) {
			s.reached[JumpTarget(f, b)] = true
		}
	}
	// Working back from the end of a chain moves each edge once.
	for to := f.Entry(); to != 0; to = f.NextBlock(to) {
		if !s.reached[to] || canBypass(f, to) {
			continue
		}
		s.blocks = s.blocks[:0]
		for pred := range f.Predecessors(to) {
			s.leadsTo[pred] = to
			s.blocks = append(s.blocks, pred)
		}
		for len(s.blocks) > 0 {
			if empty := grow.Pop(&s.blocks); f.IsLive(empty) && canBypass(f, empty) {
				s.bypass(empty, to)
			}
		}
	}
	s.work, s.orphans = s.work[:0], s.orphans[:0]
}

// bypass sends the predecessors of an empty block to its successor, and appends them to s.blocks.
func (s *Simplifier) bypass(empty, to ir.Block) {
	f, first := s.f, len(s.blocks)
	for pred := range f.Predecessors(empty) {
		s.blocks = append(s.blocks, pred)
	}
	preds := s.blocks[first:]
	s.entries = AppendPhiEntries(s.entries, f, empty, to)
	if len(s.entries) > 0 && slices.ContainsFunc(preds, func(pred ir.Block) bool { return s.leadsTo[pred] == to && !s.agree(pred, empty) }) {
		s.blocks = s.blocks[:first]
		return
	}
	for _, entry := range s.entries {
		v := f.Operand(entry.User, entry.Operand)
		f.RemoveIncoming(entry.User, entry.Operand)
		if f.BlockOf(v.Inst()) == empty {
			for incoming, pred := range f.Incoming(v.Inst()) {
				f.AddIncoming(entry.User, incoming, pred)
			}
			continue
		}
		for _, pred := range preds {
			f.AddIncoming(entry.User, v, pred)
		}
	}
	if loop := f.Attached(f.Last(empty), ir.AttachLoop); loop != 0 && canTakeLoop(f, f.SinglePredecessor(empty)) {
		f.Attach(f.Last(preds[0]), ir.AttachLoop, loop)
	}
	f.ReplaceAllUses(empty.Value(), to.Value())
	for i := range f.Insts(empty) {
		// A declaration holds wherever it stands.
		if f.Op(i) == ir.OpDbgDeclare {
			f.Move(i, f.Start(to))
		}
	}
	f.EraseBlocks(empty)
	for _, pred := range preds {
		s.leadsTo[pred] = to
		if last := f.Last(pred); f.Op(last) == ir.OpBr && JumpTarget(f, pred) == 0 && f.Operand(last, 1) == f.Operand(last, 2) {
			s.foldBranch(last, 1)
		} else if f.Op(last) == ir.OpSwitch && f.Operand(last, 1) == to.Value() {
			s.cutEdges = true // all its cases may now go where its default does
		}
	}
	s.changed = true
}

// agree reports whether the phis in s.entries get the same values straight from a block as by way of
// an empty one. A phi cannot tell two edges from one block apart.
func (s *Simplifier) agree(pred, empty ir.Block) bool {
	const widest = 64 // operands; a search of wider phis for each edge would be quadratic
	f := s.f
	for _, entry := range s.entries {
		v := f.Operand(entry.User, entry.Operand)
		if f.BlockOf(v.Inst()) == empty && len(f.Operands(v.Inst())) <= widest {
			v = f.IncomingFrom(v.Inst(), pred)
		}
		if len(f.Operands(entry.User)) > widest || f.IncomingFrom(entry.User, pred) != v {
			return false
		}
	}
	return true
}
