package transform

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A Duplicator gives edges their own copies of the blocks that they lead to, as jump threading and loop
// rotation do. A value then has several definitions, and the function is not in SSA form until
// Repair, which serves any number of copies with one dominator tree. The zero value is ready to use.
type Duplicator struct {
	copier  Copier
	updater SSAUpdater
	copies  []copiedValue
	entries []ir.Use
	defs    []Definition
	uses    []ir.Use
}

type copiedValue struct{ original, copy ir.Inst }

// CanDuplicate reports whether an instruction may be in a block that is copied.
func CanDuplicate(f *ir.Function, i ir.Inst) bool {
	switch info := f.Info(i); {
	case info.Op == ir.OpCall:
		id := f.CalledIntrinsic(i)
		return info.Type != ir.Token && id != ir.IntrNoaliasScopeDecl && !id.In(ir.FamilyCoro) && f.Module.ConstKind(f.Callee(i)) != ir.ConstAsm &&
			!f.CallHasAttr(i, ir.AttrNoDuplicate) && !f.CallHasAttr(i, ir.AttrConvergent) && !analysis.ReturnsTwice(f, i)
	case info.Op.IsTerminator():
		return info.Op == ir.OpBr || info.Op == ir.OpSwitch
	default:
		return info.Op != ir.OpAlloca && !info.Op.IsPad()
	}
}

// Duplicate makes a copy of block b, and sends the only edge from pred to b there. If target is not 0, it
// is a successor of b to which the copy jumps straight. b itself is no copy that awaits Repair.
func (d *Duplicator) Duplicate(f *ir.Function, b, pred, target ir.Block) ir.Block {
	made, c := f.NewBlockAfter(pred, f.NameOf(b.Value())), &d.copier
	c.Reset(f, f)
	// The copy keeps phis of one entry, since what they read may have copies too.
	d.entries = AppendPhiEntries(d.entries, f, pred, b)
	for _, entry := range d.entries {
		phi := f.Insert(f.End(made), *f.Info(entry.User), f.Operand(entry.User, entry.Operand), pred.Value())
		f.RemoveIncoming(entry.User, entry.Operand)
		c.Map(entry.User.Value(), phi.Value())
		d.copies = append(d.copies, copiedValue{entry.User, phi})
	}
	for i := f.FirstNonPhi(b); i != f.Last(b); i = f.Next(i) {
		if copied := c.CopyInst(i, f.End(made)); f.Info(i).Type != ir.Void {
			d.copies = append(d.copies, copiedValue{i, copied})
		}
	}
	if target != 0 {
		f.Insert(f.End(made), ir.Info{Op: ir.OpBr, Type: ir.Void, Loc: f.Info(f.Last(b)).Loc}, target.Value())
	} else {
		f.Attach(c.CopyInst(f.Last(b), f.End(made)), ir.AttachLoop, 0)
	}
	for n := range f.Operands(f.Last(made)) {
		if next := f.Operand(f.Last(made), n).Block(); next != 0 {
			d.entries = AppendPhiEntries(d.entries, f, b, next)
			for _, entry := range d.entries {
				v, _ := c.Lookup(f.Operand(entry.User, entry.Operand))
				f.AddIncoming(entry.User, v, made)
			}
		}
	}
	edge := Edge(f, pred, b)
	f.SetOperand(edge.User, edge.Operand, made.Value())
	return made
}

// Repair restores SSA form after some calls of Duplicate. It takes the dominators of the function as it is now.
// Blocks that have become unreachable are left in no valid form, and must be removed.
func (d *Duplicator) Repair(dom *analysis.DomTree) {
	f := dom.CFG.F
	d.updater.Reset(dom)
	slices.SortStableFunc(d.copies, func(a, b copiedValue) int { return cmp.Compare(a.original, b.original) })
	for rest := d.copies; len(rest) > 0; {
		original := rest[0].original
		d.defs, d.uses = append(d.defs[:0], DefinedBy(original)), d.uses[:0]
		for ; len(rest) > 0 && rest[0].original == original; rest = rest[1:] {
			d.defs = append(d.defs, DefinedBy(rest[0].copy))
		}
		for use := range f.AllUses(original.Value()) {
			if f.UseBlock(use) != f.BlockOf(original) {
				d.uses = append(d.uses, use)
			}
		}
		if len(d.uses) > 0 {
			d.updater.Rewrite(f.Info(original).Type, f.NameOf(original.Value()), d.defs, d.uses)
		}
	}
	for _, c := range d.copies {
		if f.Op(c.copy) == ir.OpPhi && len(f.Operands(c.copy)) == 2 && dom.CFG.Reachable(f.BlockOf(c.copy)) {
			f.Replace(c.copy, f.Operand(c.copy, 0))
		}
	}
	d.copies = d.copies[:0]
}
