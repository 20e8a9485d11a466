package transform

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A Copier copies instructions and blocks from one function to another, or within one, through
// a map of values. A value that is not in the map stands for itself, so between two functions
// every argument, instruction and block that the copies use must be mapped or copied.
// Metadata is shared: see DebugRemapper.
type Copier struct {
	from, to *ir.Function
	tables   [3][]ir.Value // for instructions, arguments and blocks
	mapped   []ir.Value
	scratch  []ir.Value
	alone    bool // under CopyBlocksAlone
}

// NewCopier returns a copier with an empty map.
func NewCopier(from, to *ir.Function) *Copier { return &Copier{from: from, to: to} }

// Reset empties the map, at a cost that follows its entries, and sets the functions to copy between.
func (c *Copier) Reset(from, to *ir.Function) {
	for _, v := range c.mapped {
		c.tables[v.Kind()-ir.ValueInst][v.Index()] = 0
	}
	c.from, c.to, c.mapped = from, to, c.mapped[:0]
}

// Map makes copies use to in place of an instruction, argument or block.
func (c *Copier) Map(v, to ir.Value) {
	table := &c.tables[v.Kind()-ir.ValueInst]
	*table = grow.Cover(*table, v.Index())
	(*table)[v.Index()] = to
	c.mapped = append(grow.Room(c.mapped, 1), v)
}

// Lookup returns what stands for a value in the copies, and whether the map has it.
func (c *Copier) Lookup(v ir.Value) (ir.Value, bool) {
	if kind := uint(v.Kind()) - uint(ir.ValueInst); kind < uint(len(c.tables)) && v.Index() < len(c.tables[kind]) {
		if to := c.tables[kind][v.Index()]; to != 0 {
			return to, true
		}
	}
	return v, false
}

// CopyInst copies an instruction, with its name, to a point, and maps it to the copy.
func (c *Copier) CopyInst(i ir.Inst, at ir.Point) ir.Inst {
	made := c.copyMapped(i, at)
	c.Map(i.Value(), made.Value())
	return made
}

func (c *Copier) copyMapped(i ir.Inst, at ir.Point) ir.Inst {
	c.scratch = c.scratch[:0]
	for _, v := range c.from.Operands(i) {
		v, _ = c.Lookup(v)
		c.scratch = append(c.scratch, v)
	}
	if c.alone && c.from.Op(i) == ir.OpPhi {
		entries := c.scratch[:0]
		for v, pred := range c.from.Incoming(i) {
			if copied, ok := c.Lookup(pred.Value()); ok {
				v, _ = c.Lookup(v)
				entries = append(entries, v, copied)
			}
		}
		c.scratch = entries
	}
	made := c.to.Insert(at, *c.from.Info(i), c.scratch...)
	if name := c.from.NameOf(i.Value()); name != "" {
		c.to.SetName(made.Value(), name)
	}
	return made
}

// CopyBlocks copies blocks, in their order, to after a block, or to the start if after is 0, and
// maps them and their instructions to the copies. The blocks may use each other's values in any
// order. Phis in the blocks that the copies branch to are left to the caller.
func (c *Copier) CopyBlocks(blocks []ir.Block, after ir.Block) {
	c.CopyBlocksFunc(blocks, after, func(ir.Inst) bool { return true })
}

// CopyBlocksAlone is CopyBlocksFunc for copies that no other block will branch to: their phis
// lose the entries of blocks that are not in the map.
func (c *Copier) CopyBlocksAlone(blocks []ir.Block, after ir.Block, keep func(ir.Inst) bool) {
	c.alone = true
	c.CopyBlocksFunc(blocks, after, keep)
	c.alone = false
}

// CopyBlocksFunc is CopyBlocks for only the instructions that keep accepts.
func (c *Copier) CopyBlocksFunc(blocks []ir.Block, after ir.Block, keep func(ir.Inst) bool) {
	for _, b := range blocks {
		after = c.to.NewBlockAfter(after, c.from.NameOf(b.Value()))
		c.Map(b.Value(), after.Value())
	}
	// Instructions are numbered in the order that they are made, so a use may come before its definition.
	next := ir.Inst(c.to.NumInsts())
	for _, b := range blocks {
		for i := range c.from.Insts(b) {
			if keep(i) {
				c.Map(i.Value(), next.Value())
				next++
			}
		}
	}
	for _, b := range blocks {
		made, _ := c.Lookup(b.Value())
		for i := range c.from.Insts(b) {
			if keep(i) {
				c.copyMapped(i, c.to.End(made.Block()))
			}
		}
	}
}
