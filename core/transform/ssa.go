package transform

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A Definition says that a variable holds a value from some place on.
type Definition struct {
	Value ir.Value
	// After is the instruction after which it does. If that is 0, it does from the top of Block.
	After ir.Inst
	Block ir.Block
}

// DefinedBy returns the definition of a variable as the result of an instruction.
func DefinedBy(i ir.Inst) Definition { return Definition{Value: i.Value(), After: i} }

// An SSAUpdater turns variables with several definitions into SSA form. One updater serves any
// number of variables, each at a cost that follows its definitions, uses and joins, and not the
// size of the function. Between calls, instructions may be added and erased, but not moved, and
// control flow must not change.
type SSAUpdater struct {
	f   *ir.Function
	dom *analysis.DomTree
	// earliest is, for each block, the first in reverse postorder of those that it can reach.
	earliest []int32

	t        ir.Type
	name     string
	defs     []Definition // by the preorder of their blocks, then by place; a join has no Value until it is needed
	spans    []span
	open     []int
	blocks   []ir.Block
	joins    []ir.Block
	phis     []ir.Inst
	operands []ir.Value
}

// A span is a stretch of the dominator tree's preorder, up to the next span, in which the
// nearest defining block is the same. last is that block's last definition, or -1.
type span struct{ start, last int }

// NewSSAUpdater returns an updater for the function of a dominator tree.
func NewSSAUpdater(dom *analysis.DomTree) *SSAUpdater {
	u := new(SSAUpdater)
	u.Reset(dom)
	return u
}

// Reset turns the updater to the function of another dominator tree.
func (u *SSAUpdater) Reset(dom *analysis.DomTree) {
	g := dom.CFG
	u.f, u.dom, u.earliest, u.blocks = g.F, dom, grow.Zeroed(u.earliest, g.NumBlocks()), u.blocks[:0]
	for rank, first := range g.ReversePostorder() {
		for u.blocks = append(u.blocks, first); len(u.blocks) > 0; {
			if b := grow.Pop(&u.blocks); u.earliest[b] == 0 {
				u.earliest[b] = int32(rank + 1)
				u.blocks = append(u.blocks, g.Preds(b)...)
			}
		}
	}
}

// Rewrite makes each use read the definition of a variable that reaches it, or undef where none
// does. It returns the phis that this takes, which have the name; the slice is good until the
// next call. A debug record never causes a phi: it gets poison where it would need one of its own.
// The result of an invoke must not reach a use by way of its unwind edge.
func (u *SSAUpdater) Rewrite(t ir.Type, name string, defs []Definition, uses []ir.Use) []ir.Inst {
	f := u.f
	u.t, u.name, u.phis = t, name, u.phis[:0]
	u.place(defs, uses)
	for _, use := range uses {
		if !f.Op(use.User).IsDebug() {
			f.SetOperand(use.User, use.Operand, u.valueOf(u.reaching(use)))
		}
	}
	for n := 0; n < len(u.phis); n++ { //nolint:intrange // filling one phi may add others
		u.operands = u.operands[:0]
		for _, pred := range u.dom.CFG.Preds(f.BlockOf(u.phis[n])) {
			u.operands = append(u.operands, u.valueOf(u.atEnd(pred)), pred.Value())
		}
		f.SetOperands(u.phis[n], u.operands...)
	}
	for _, use := range uses {
		if f.Op(use.User).IsDebug() {
			v := f.Module.Poison(t)
			if def := u.reaching(use); def >= 0 {
				v = cmp.Or(u.defs[def].Value, v)
			}
			f.SetOperand(use.User, use.Operand, v)
		}
	}
	u.phis = foldPhis(f, u.phis)
	return u.phis
}

// foldPhis erases those of the phis, which are the function's newest, that have a single value, and returns the others.
func foldPhis(f *ir.Function, phis []ir.Inst) []ir.Inst {
	for work := append(make([]ir.Inst, 0, 8), phis...); len(work) > 0; {
		phi := grow.Pop(&work)
		if f.Op(phi) != ir.OpPhi {
			continue
		}
		if v := SingleValue(f, phi); v != 0 {
			for use := range f.Uses(phi.Value()) {
				if use.User >= phis[0] {
					work = append(work, use.User)
				}
			}
			f.Replace(phi, v)
		}
	}
	return slices.DeleteFunc(phis, func(phi ir.Inst) bool { return f.Op(phi) != ir.OpPhi })
}

// place sorts the definitions, with the joins at which they meet, and indexes them by dominance.
func (u *SSAUpdater) place(defs []Definition, uses []ir.Use) {
	u.defs, u.blocks = u.defs[:0], u.blocks[:0]
	for _, def := range defs {
		if def.After != 0 {
			def.Block = u.f.BlockOf(def.After)
		}
		if u.dom.CFG.Reachable(def.Block) {
			u.defs, u.blocks = append(u.defs, def), append(u.blocks, def.Block)
		}
	}
	slices.SortStableFunc(u.defs, u.compare)
	latest, top := u.boundJoins(uses)
	mayNeedPhi := func(join ir.Block) bool {
		return int(u.earliest[join])-1 <= latest && (top == 0 || u.dom.StrictlyDominates(top, join))
	}
	if u.joins = u.dom.IteratedFrontier(u.joins[:0], u.blocks, mayNeedPhi); len(u.joins) > 0 {
		u.defs = slices.Insert(u.defs, 0, make([]Definition, len(u.joins))...)
		for n, join := range u.joins {
			u.defs[n].Block = join
		}
		slices.SortStableFunc(u.defs, u.compare)
	}
	u.spans = append(u.spans[:0], span{0, -1})
	for n, def := range u.defs {
		if n+1 == len(u.defs) || u.defs[n+1].Block != def.Block {
			start, _ := u.dom.Interval(def.Block)
			u.closeSpans(start)
			u.open, u.spans = append(u.open, n), append(u.spans, span{start, n})
		}
	}
	u.closeSpans(u.dom.CFG.NumBlocks())
}

// closeSpans ends the spans of the blocks whose subtrees end by a position in preorder.
func (u *SSAUpdater) closeSpans(position int) {
	for n := len(u.open) - 1; n >= 0; n-- {
		_, end := u.dom.Interval(u.defs[u.open[n]].Block)
		if end > position {
			return
		}
		outer := -1
		if n > 0 {
			outer = u.open[n-1]
		}
		u.open, u.spans = u.open[:n], append(u.spans, span{end, outer})
	}
}

// boundJoins returns the last rank of a block with a use, and the block of a definition that
// dominates the others and every use, or 0. A join needs a phi only if it can reach that rank, and
// lies under that block. Exact liveness would cost a walk over the function for each variable.
func (u *SSAUpdater) boundJoins(uses []ir.Use) (latest int, top ir.Block) {
	if len(u.defs) > 0 && u.dom.Dominates(u.defs[0].Block, u.defs[len(u.defs)-1].Block) {
		top = u.defs[0].Block
	}
	latest = -1
	for _, use := range uses {
		b := u.f.UseBlock(use)
		latest = max(latest, u.dom.CFG.Rank(b))
		if top != 0 && (!u.dom.Dominates(top, b) || b == top && !u.comesBefore(u.defs[0], use)) {
			top = 0
		}
	}
	return latest, top
}

func (u *SSAUpdater) compare(a, b Definition) int {
	switch {
	case a.Block != b.Block:
		first, _ := u.dom.Interval(a.Block)
		second, _ := u.dom.Interval(b.Block)
		return cmp.Compare(first, second)
	case a.After == b.After || a.After == 0 || b.After == 0:
		return cmp.Compare(a.After, b.After)
	case u.dom.Precedes(a.After, b.After):
		return -1
	}
	return 1
}

// comesBefore reports whether a definition comes before a use in the same block.
func (u *SSAUpdater) comesBefore(def Definition, use ir.Use) bool {
	return def.After == 0 || u.f.Op(use.User) == ir.OpPhi || u.dom.Precedes(def.After, use.User)
}

// atEnd returns the definition that reaches the end of a block, or -1.
func (u *SSAUpdater) atEnd(b ir.Block) int {
	if !u.dom.CFG.Reachable(b) {
		return -1
	}
	position, _ := u.dom.Interval(b)
	n, _ := slices.BinarySearchFunc(u.spans, position+1, func(s span, p int) int { return cmp.Compare(s.start, p) })
	return u.spans[n-1].last
}

// reaching returns the definition that reaches a use, or -1.
func (u *SSAUpdater) reaching(use ir.Use) int {
	b := u.f.UseBlock(use)
	last := u.atEnd(b)
	if last < 0 || u.defs[last].Block != b || u.comesBefore(u.defs[last], use) {
		return last
	}
	n, _ := slices.BinarySearchFunc(u.defs[:last], use, func(def Definition, use ir.Use) int {
		if def.Block != b || u.comesBefore(def, use) {
			return -1
		}
		return 1
	})
	if n > 0 && u.defs[n-1].Block == b {
		return n - 1
	}
	return u.atEnd(u.dom.IDom(b))
}

// valueOf returns the value of a definition. It makes a join's phi, to be filled later.
func (u *SSAUpdater) valueOf(n int) ir.Value {
	if n < 0 {
		return u.f.Module.Undef(u.t)
	}
	def := &u.defs[n]
	if def.Value == 0 {
		phi := u.f.Insert(u.f.Top(def.Block), ir.Info{Op: ir.OpPhi, Type: u.t})
		u.f.SetName(phi.Value(), u.name)
		def.Value, u.phis = phi.Value(), append(u.phis, phi)
	}
	return def.Value
}
