package lower

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// An edgeWriter connects blocks. A terminator branches to a label for each edge, and the moves
// that the edge needs, if any, are written under that label once the terminator is complete.
type edgeWriter struct {
	c       *Context
	first   asm.Label // that of block 0; the others follow
	current int32
	targets []edgeTarget // by block
	pending []int32
}

type edgeTarget struct {
	// These two hold for the edge from block from-1.
	from   int32
	label  asm.Label
	copies int32
	// address is where a blockaddress leads, if that is not the block's own label.
	address asm.Label
}

func (e *edgeWriter) begin() {
	e.first, e.targets = e.c.NewLabels(len(e.c.Blocks)), grow.Zeroed(e.targets, len(e.c.Blocks))
	e.c.invariants.begin(len(e.c.Blocks))
}

func (e *edgeWriter) enter(n int32, loopAlign uint8) {
	c := e.c
	b := &c.Blocks[n]
	e.current = n
	c.Bind(e.first + asm.Label(n))
	c.invariants.enter(c, n, e.first+asm.Label(n))
	// Only an innermost loop that is expected to run is worth the padding.
	if b.Loop != nil && b.Loop.Header == b.IR && len(b.Loop.Children) == 0 && b.Frequency >= 8 && !c.F.HasAttr(ir.AttrOptNone) && !c.F.HasAttr(ir.AttrOptSize) {
		c.Align(e.start(n), loopAlign)
	}
	c.Regs.Enter(n)
	for k := b.Copies; k != 0; k = c.Copies[k].Next {
		if t := e.target(c.Copies[k].To); t.copies == 0 {
			t.copies = k
		}
	}
}

// start returns where the current block's edge enters a block.
func (e *edgeWriter) start(to int32) asm.Label {
	if again := e.c.invariants.again(to); again != 0 && e.c.Blocks[e.current].Loop == e.c.Blocks[to].Loop {
		return again
	}
	return e.first + asm.Label(to)
}

func (e *edgeWriter) target(to int32) *edgeTarget {
	t := &e.targets[to]
	if t.from != e.current+1 {
		t.from, t.label, t.copies = e.current+1, 0, 0
	}
	return t
}

// label returns where to branch to take the edge to a block.
func (e *edgeWriter) label(block ir.Block) asm.Label {
	to := e.c.Index[block]
	t := e.target(to)
	if t.label == 0 {
		if t.label, e.pending = e.first+asm.Label(to), append(e.pending, to); e.c.Blocks[to].Join {
			t.label = e.c.NewLabel()
		}
	}
	return t.label
}

// chance returns how likely the current block's branch is to go to a block.
func (e *edgeWriter) chance(to int32) float64 {
	from := e.c.Blocks[e.current].IR
	succs := e.c.CFG.Succs(from)
	for n := 0; len(succs) == 2 && n < 2; n++ {
		if succs[n] == e.c.Blocks[to].IR {
			return e.c.Frequencies.Chances(from)[n]
		}
	}
	return 0
}

// hoistMoves writes ahead of a branch what it can of the moves on its likelier edge.
func (e *edgeWriter) hoistMoves() {
	for _, succ := range e.c.CFG.Succs(e.c.Blocks[e.current].IR) {
		if to := e.c.Index[succ]; e.c.Blocks[to].Join && e.chance(to) >= 0.5 && (to != e.current+1 || e.chance(to) > 0.5) {
			e.c.Regs.HoistMoves(to, e.target(to).copies)
			return
		}
	}
}

// jump ends the block with its only edge.
func (e *edgeWriter) jump(block ir.Block) {
	c, to := e.c, e.c.Index[block]
	if !c.Blocks[to].Join {
		c.Regs.PassTo(to)
	} else if c.Regs.PlanEdge(to, e.target(to).copies) {
		c.Regs.WriteEdge(0)
	}
	c.Jump(e.start(to))
}

// flush writes the edges that have labels. That to the next block comes last, so that it can fall through.
func (e *edgeWriter) flush() {
	next, falls := e.current+1, false
	for _, to := range e.pending {
		falls = falls || to == next
	}
	for _, to := range e.pending {
		if to != next {
			e.write(to, falls && len(e.pending) == 2 && e.chance(to) <= 0.5, 0)
		}
	}
	if falls {
		e.write(next, false, 0)
	}
	e.pending = e.pending[:0]
}

func (e *edgeWriter) write(to int32, aside bool, keep Set) {
	c, t, block := e.c, e.target(to), e.start(to)
	switch {
	case !c.Blocks[to].Join:
		c.Regs.PassTo(to)
		return
	case !c.Regs.PlanEdge(to, t.copies):
		c.Forward(t.label, block)
		return
	case aside:
		c.BindAside(t.label)
	default:
		c.Bind(t.label)
	}
	c.Regs.WriteEdge(keep)
	c.Jump(block)
}

// unwind writes the edge to a landing pad, and returns its label.
func (e *edgeWriter) unwind(pad ir.Block, exception [2]Reg) asm.Label {
	label := e.label(pad)
	e.write(e.c.Index[pad], true, regalloc.SetOf(exception[:]...))
	e.pending = e.pending[:0]
	return label
}

// indirect writes an indirectbr. If it is the function's only one, a blockaddress can name an edge.
// If not, its destinations expect every value to be in memory.
func (e *edgeWriter) indirect(operands []ir.Value) {
	c := e.c
	address := c.Use(operands[0])
	for _, v := range operands[1:] {
		if to := c.Index[v.Block()]; c.Blocks[to].Addressed {
			c.Regs.Flush()
		} else {
			e.targets[to].address = e.label(v.Block())
		}
	}
	c.target.JumpTo(address)
	c.Stop()
}

// addressOf returns the label that the address of a block stands for.
func (e *edgeWriter) addressOf(block ir.Block) asm.Label {
	if to := e.c.Index[block]; e.targets[to].address != 0 {
		return e.targets[to].address
	}
	return e.first + asm.Label(e.c.Index[block])
}
