package lower

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// invariants keeps the constants of innermost loops in registers that their values do not need. Only the
// back end knows which constants fit no instruction, so the code that sets the registers is written last:
//
//	header:  mov w9, #0x4507; movk w9, #0xc22e, lsl #16     ; where edges from outside lead
//	again:   umull x0, w1, w9; ...; b.ne again
type invariants struct {
	loops   []invariantLoop
	byBlock []int32 // for a header, 1 more than the index of its loop
	current *invariantLoop
}

type invariantLoop struct {
	header, again asm.Label
	spare, taken  Set
	values        [regalloc.None]ir.Value // by register
}

func (v *invariants) begin(blocks int) {
	v.loops, v.byBlock = v.loops[:0], grow.Zeroed(v.byBlock, blocks)
}

// enter is called once the label of a block is bound, before it has any code.
func (v *invariants) enter(c *Context, n int32, label asm.Label) {
	b := &c.Blocks[n]
	c.Regs.Hide(0)
	if v.current = nil; b.Loop == nil || len(b.Loop.Children) > 0 {
		return
	}
	header := c.Index[b.Loop.Header]
	if n == header && !c.F.HasAttr(ir.AttrOptNone) {
		if spare := c.Regs.SpareIn(b.Loop); spare != 0 {
			v.loops = append(v.loops, invariantLoop{header: label, again: c.NewLabel(), spare: spare})
			v.byBlock[n] = int32(len(v.loops))
			c.Bind(v.loops[len(v.loops)-1].again)
		}
	}
	if k := v.byBlock[header]; k != 0 {
		if c.Regs.Hide(v.loops[k-1].spare); 4*b.Frequency > c.Blocks[header].Frequency {
			v.current = &v.loops[k-1]
		}
	}
}

// again returns where the edges from inside a loop to its header lead, or 0 if that is the header's own label.
func (v *invariants) again(header int32) asm.Label {
	if k := v.byBlock[header]; k != 0 {
		return v.loops[k-1].again
	}
	return 0
}

// Invariant returns a register that holds a constant or an address in the frame throughout the current loop, or None.
func (c *Context) Invariant(v ir.Value) Reg {
	l := c.invariants.current
	if l == nil {
		return None
	}
	for r := range l.taken.All {
		if l.values[r] == v {
			return r
		}
	}
	free := l.spare &^ l.taken
	if c.ClassOf(c.F.TypeOf(v)) == schedule.Vector {
		free &^= regalloc.FirstVector.Set() - 1
	} else {
		free &= regalloc.FirstVector.Set() - 1
	}
	r := free.First()
	if r != None {
		l.values[r], l.taken = v, l.taken|r.Set()
	}
	return r
}

// InLoop reports whether it is worth making a constant in order to ask Invariant for it.
func (c *Context) InLoop() bool { return c.invariants.current != nil }

func (v *invariants) write(c *Context) {
	v.current = nil
	for n := range v.loops {
		l := &v.loops[n]
		c.Rewrite(l.header)
		for r := range l.taken.All {
			c.target.Materialize(r, l.values[r])
		}
		c.Jump(l.again)
	}
}
