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
	return AppendPhiEntries(nil, f, from, to)
}

// AppendPhiEntries is PhiEntries into the storage of a slice, whose content it drops.
func AppendPhiEntries(entries []ir.Use, f *ir.Function, from, to ir.Block) []ir.Use {
	entries = entries[:0]
	phis, budget := 0, 0
	for phi := range f.Phis(to) {
		phis++
		budget += len(f.Operands(phi)) / 32
	}
	// A search of wide phis for each of their edges would be quadratic, so ask the source block
	// where it is named, unless that is the longer way.
	if budget > 0 {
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
	}
	for phi := range f.Phis(to) {
		if n := slices.Index(f.Operands(phi), from.Value()); n > 0 {
			entries = append(entries, ir.Use{User: phi, Operand: n - 1})
		}
	}
	return entries
}

// RemovePhiEntries takes the entries for one edge out of the phis of the block that it leads to.
func RemovePhiEntries(f *ir.Function, from, to ir.Block) {
	var storage [8]ir.Use
	for _, entry := range AppendPhiEntries(storage[:], f, from, to) {
		f.RemoveIncoming(entry.User, entry.Operand)
	}
}

// SplitPredecessors sends some edges into a block through a new block, and returns that. preds
// holds the source of each edge, and names all the edges from each of those blocks. Their
// terminators are ones that CanRedirect accepts, and the block is no exception pad.
func SplitPredecessors(f *ir.Function, b ir.Block, preds []ir.Block, name string) ir.Block {
	middle := f.NewBlockAfter(f.PrevBlock(b), name)
	var storage [8]ir.Use
	var merged []ir.Inst // for each phi of b, in the order of their handles, the phi that joins its values in the new block
	for n, pred := range preds {
		entries := AppendPhiEntries(storage[:], f, pred, b)
		slices.SortFunc(entries, func(a, b ir.Use) int { return cmp.Compare(a.User, b.User) })
		for k, entry := range entries {
			v := f.Operand(entry.User, entry.Operand)
			if n > 0 {
				f.AddIncoming(merged[k], v, pred)
				f.RemoveIncoming(entry.User, entry.Operand)
				continue
			}
			phi := f.Insert(f.End(middle), ir.Info{Op: ir.OpPhi, Type: f.Info(entry.User).Type}, v, pred.Value())
			f.SetOperand(entry.User, entry.Operand, phi.Value())
			f.SetOperand(entry.User, entry.Operand+1, middle.Value())
			merged = append(merged, phi)
		}
		if n == 0 || pred != preds[n-1] {
			for k, v := range f.Operands(f.Last(pred)) {
				if v == b.Value() {
					f.SetOperand(f.Last(pred), k, middle.Value())
				}
			}
		}
	}
	for _, phi := range merged {
		if v := SingleValue(f, phi); v != 0 {
			f.Replace(phi, v)
		}
	}
	f.Insert(f.End(middle), ir.Info{Op: ir.OpBr, Type: ir.Void, Loc: f.Info(f.Last(preds[0])).Loc}, b.Value())
	return middle
}

// CanRedirect reports whether the edges from a block can be sent elsewhere by changing its terminator's operands.
func CanRedirect(f *ir.Function, from ir.Block) bool {
	op := f.Op(f.Last(from))
	return op == ir.OpBr || op == ir.OpSwitch || op == ir.OpInvoke
}

// InvokeToCall turns an invoke into a call and a branch to its normal destination. The call keeps the handle.
func InvokeToCall(f *ir.Function, invoke ir.Inst) {
	b, normal := f.BlockOf(invoke), f.NormalDest(invoke)
	RemovePhiEntries(f, b, f.UnwindDest(invoke))
	f.TruncateOperands(invoke, len(f.Operands(invoke))-2)
	info := f.Info(invoke)
	info.Op = ir.OpCall
	if info.Attachments != 0 {
		info.Attachments = f.Module.Detach(info.Attachments, ir.AttachProf, ir.AttachLoop)
	}
	f.Insert(f.End(b), ir.Info{Op: ir.OpBr, Type: ir.Void, Loc: info.Loc}, normal.Value())
}
