package analysis

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A Liveness says where one value or variable is live: where some path leads to a use of it without
// passing a definition. It walks back from the uses, so each takes time in proportion to its live
// range, and not to the function. Only reachable blocks count.
type Liveness struct {
	cfg   *CFG
	value ir.Value
	// A block is in a set if it has the current stamp, so that starting again clears nothing.
	in, out []uint32
	stamp   uint32
	blocks  []ir.Block
}

// Begin starts on a variable that is live nowhere. Follow it with Use for each use.
func (l *Liveness) Begin(g *CFG) {
	l.cfg, l.value, l.blocks = g, 0, l.blocks[:0]
	l.in, l.out = grow.Cover(l.in, g.NumBlocks()), grow.Cover(l.out, g.NumBlocks())
	if l.stamp++; l.stamp == 0 {
		clear(l.in)
		clear(l.out)
		l.stamp = 1
	}
}

// Use records that a block reads the variable before it writes it, and spreads that back to the
// blocks for which defines holds.
func (l *Liveness) Use(b ir.Block, defines func(ir.Block) bool) {
	next := len(l.blocks)
	for l.enter(b); next < len(l.blocks); next++ {
		for _, pred := range l.cfg.Preds(l.blocks[next]) {
			l.leave(pred, defines)
		}
	}
}

func (l *Liveness) enter(b ir.Block) {
	if l.in[b] != l.stamp && l.cfg.Reachable(b) {
		l.in[b], l.blocks = l.stamp, append(l.blocks, b)
	}
}

func (l *Liveness) leave(b ir.Block, defines func(ir.Block) bool) {
	if l.out[b] != l.stamp && l.cfg.Reachable(b) {
		if l.out[b] = l.stamp; !defines(b) {
			l.enter(b)
		}
	}
}

// Compute makes l the liveness of an instruction or an argument. A phi uses its operand at the end
// of the block that the operand comes from, and debug records are no uses.
func (l *Liveness) Compute(g *CFG, v ir.Value) {
	l.Begin(g)
	l.value = v
	f := g.F
	home := f.BlockOf(v.Inst()) // 0 for an argument, which is live into the entry
	defines := func(b ir.Block) bool { return b == home }
	for use := range f.Uses(v) {
		b := f.UseBlock(use)
		if f.Op(use.User) == ir.OpPhi && g.Reachable(b) {
			l.out[b] = l.stamp
		}
		if b != home {
			l.Use(b, defines)
		}
	}
}

// LiveIn reports whether the value is live at the top of a block, above its phis.
func (l *Liveness) LiveIn(b ir.Block) bool { return l.in[b] == l.stamp }

// LiveOut reports whether the value is live after a block's terminator.
func (l *Liveness) LiveOut(b ir.Block) bool { return l.out[b] == l.stamp }

// Blocks returns the blocks that the value is live into, in a slice that is good until the next Begin or Compute.
func (l *Liveness) Blocks() []ir.Block { return l.blocks }

// LiveAfter reports whether the value from Compute is live just after an instruction that is not a phi.
// It takes time in proportion to the value's uses.
func (l *Liveness) LiveAfter(i ir.Inst) bool {
	f, def := l.cfg.F, l.value.Inst()
	b := f.BlockOf(i)
	if b == f.BlockOf(def) && f.Precedes(i, def) || b != f.BlockOf(def) && !l.LiveIn(b) {
		return false
	}
	if l.LiveOut(b) {
		return true
	}
	for use := range f.Uses(l.value) {
		if f.BlockOf(use.User) == b && f.Precedes(i, use.User) {
			return true
		}
	}
	return false
}
