package transform

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// SplitBlock moves an instruction and all that follows it to a new block, to which the old one
// then branches. The instruction is not a phi or a pad. The cost follows what is moved, so split
// one block at many places from the bottom up.
func SplitBlock(f *ir.Function, at ir.Inst, name string) ir.Block {
	head := f.BlockOf(at)
	tail := f.NewBlockAfter(head, name)
	branch := ir.Builder{F: f, At: f.End(head), Loc: f.Info(at).Loc}
	for i := at; i != 0; {
		next := f.Next(i)
		f.Move(i, f.End(tail))
		i = next
	}
	renameIncoming(f, head, tail)
	branch.Br(tail)
	return tail
}

// renameIncoming makes the phis that have an entry for the block old name another block there,
// which has taken over its terminator.
func renameIncoming(f *ir.Function, old, to ir.Block) {
	for use := range f.AllUses(old.Value()) {
		if f.Op(use.User) == ir.OpPhi {
			f.SetOperand(use.User, use.Operand, to.Value())
		}
	}
}

// canSplitEdge reports whether a block can be put on an edge, which is an operand of a
// terminator. None can on the way to an exception pad, or where control jumps to an address.
func canSplitEdge(f *ir.Function, edge ir.Use) bool {
	to := f.Operand(edge.User, edge.Operand).Block()
	switch f.Op(edge.User) {
	case ir.OpIndirectBr:
		return false
	case ir.OpCallBr:
		// Before LLVM 15, the assembly is handed the addresses of its labels.
		return !f.HasAddress(to) || to == f.NormalDest(edge.User)
	}
	return f.Pad(to) == 0
}

// SplitEdge puts a new block on an edge, which is an operand of a terminator, and returns it.
// It returns 0, and changes nothing, on the way to an exception pad or where control jumps to an address.
// Other edges between the same two blocks stay.
func SplitEdge(f *ir.Function, edge ir.Use, name string) ir.Block {
	if !canSplitEdge(f, edge) {
		return 0
	}
	from, to := f.BlockOf(edge.User), f.Operand(edge.User, edge.Operand).Block()
	middle := f.NewBlockAfter(from, name)
	for _, entry := range PhiEntries(f, from, to) {
		f.SetOperand(entry.User, entry.Operand+1, middle.Value())
	}
	f.SetOperand(edge.User, edge.Operand, middle.Value())
	b := ir.Builder{F: f, At: f.End(middle), Loc: f.Info(edge.User).Loc}
	b.Br(to)
	return middle
}

// Edge returns the first edge from one block to another. Its User is 0 if there is none.
func Edge(f *ir.Function, from, to ir.Block) ir.Use {
	last := f.Last(from)
	if n := slices.Index(f.Operands(last), to.Value()); n >= 0 {
		return ir.Use{User: last, Operand: n}
	}
	return ir.Use{}
}

// PhiEntries returns, for each phi of the block to, the operand that holds its value for one edge from a block.
func PhiEntries(f *ir.Function, from, to ir.Block) []ir.Use {
	first := f.First(to)
	if f.Op(first) != ir.OpPhi {
		return nil
	}
	// A search of wide phis for each of their edges would be quadratic, so ask the source block
	// where it is named, unless that is the longer way.
	var entries []ir.Use
	phis, budget := 0, 0
	for phi := range f.Phis(to) {
		phis++
		budget += len(f.Operands(phi)) / 16
	}
	for use := range f.AllUses(from.Value()) {
		if budget--; budget < 0 {
			break
		}
		if f.Op(use.User) == ir.OpPhi && f.BlockOf(use.User) == to {
			entries = append(entries, ir.Use{User: use.User, Operand: use.Operand - 1})
		}
	}
	slices.SortStableFunc(entries, func(a, b ir.Use) int { return cmp.Compare(a.User, b.User) })
	if entries = slices.CompactFunc(entries, func(a, b ir.Use) bool { return a.User == b.User }); len(entries) == phis {
		return entries
	}
	entries = entries[:0]
	for phi := range f.Phis(to) {
		if n := slices.Index(f.Operands(phi), from.Value()); n > 0 {
			entries = append(entries, ir.Use{User: phi, Operand: n - 1})
		}
	}
	return entries
}

// RemovePhiEntries takes the entries for one edge out of the phis of the block that it leads to.
func RemovePhiEntries(f *ir.Function, from, to ir.Block) {
	for _, entry := range PhiEntries(f, from, to) {
		f.RemoveIncoming(entry.User, entry.Operand)
	}
}
