package transform

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// RemoveUnreachableBlocks erases the blocks that control cannot reach, and their entries in phis.
// One whose address is taken stays, as a lone unreachable. It reports whether it changed anything.
func RemoveUnreachableBlocks(f *ir.Function) bool { return new(Simplifier).RemoveUnreachableBlocks(f) }

// RemoveUnreachableBlocks is the function of that name, in the simplifier's storage.
func (s *Simplifier) RemoveUnreachableBlocks(f *ir.Function) bool {
	if f.IsDeclaration() {
		return false
	}
	s.reached = grow.Zeroed(s.reached, f.NumBlocks())
	reached := s.reached
	reached[f.Entry()] = true
	for s.blocks = append(s.blocks[:0], f.Entry()); len(s.blocks) > 0; {
		for next := range f.Successors(grow.Pop(&s.blocks)) {
			if !reached[next] {
				reached[next] = true
				s.blocks = append(s.blocks, next)
			}
		}
	}
	dead := s.blocks
	for b := range f.Blocks() {
		if !reached[b] && (!f.HasAddress(b) || f.Op(f.First(b)) != ir.OpUnreachable) {
			dead = append(dead, b)
		}
	}
	if len(dead) == 0 {
		return false
	}
	for b := range f.Blocks() {
		if !reached[b] {
			continue
		}
		for phi := range f.Phis(b) {
			for n := len(f.Operands(phi)) - 1; n > 0; n -= 2 {
				if !reached[f.Operand(phi, n).Block()] {
					f.RemoveIncoming(phi, n)
				}
			}
		}
	}
	eraseBlocks(f, dead...)
	return true
}

// eraseBlocks is Function.EraseBlocks, but leaves something for a blockaddress to name.
func eraseBlocks(f *ir.Function, blocks ...ir.Block) {
	for _, b := range blocks {
		for i := range f.Insts(b) {
			f.TruncateOperands(i, 0)
		}
	}
	for _, b := range blocks {
		if !f.HasAddress(b) {
			f.EraseBlocks(b)
			continue
		}
		for i := range f.Insts(b) {
			f.Erase(i)
		}
		f.BuildAt(f.End(b)).Unreachable()
	}
}

// Reachable returns the blocks that control can reach from some, those included, in the order found.
// It does not go on from a block that stop accepts; stop may be nil.
func Reachable(f *ir.Function, stop func(ir.Block) bool, from ...ir.Block) []ir.Block {
	seen := make(map[ir.Block]bool, len(from))
	found := slices.DeleteFunc(slices.Clone(from), func(b ir.Block) bool {
		repeated := seen[b]
		seen[b] = true
		return repeated
	})
	for n := 0; n < len(found); n++ {
		if stop != nil && stop(found[n]) {
			continue
		}
		for next := range f.Successors(found[n]) {
			if !seen[next] {
				seen[next], found = true, append(found, next)
			}
		}
	}
	return found
}
