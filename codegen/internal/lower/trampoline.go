package lower

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/unwind"
)

// Trampolines writes count entry points, and returns their offsets. Entry n stands in for a function
// of any type and convention: it calls the C function void *resolve(long n), and jumps to the address
// that this returns, with the arguments as they were.
func (g *Generator) Trampolines(count int, resolve uint64, out *Function) []int32 {
	c, machine := &g.c, g.frame.Machine
	c.Reset()
	c.Base = machine.Stack
	c.target.Begin()
	common, entries := c.NewLabel(), c.NewLabels(count)
	number := machine.Registers.Callee // no convention passes anything in it
	general := regalloc.Range(0, regalloc.FirstVector-1)
	saved := (machine.Registers.Allocatable | machine.Registers.Scratch[1].Set()) &^ (machine.Registers.Preserved&general | number.Set() | machine.Registers.Scratch[0].Set())
	each := func(move func(offset int32, r Reg, bytes uint8)) {
		offset := int32(0)
		for r := range saved.All {
			move(offset, r, 8<<r.Class())
			offset += 16
		}
	}

	c.Bind(common)
	frame := Frame{Size: 16 * int32(saved.Len()), Align: 16, Calls: true}
	c.target.Prologue(&frame, new(unwind.Program))
	each(c.target.Spill)
	c.target.Move(machine.Registers.Arguments[0][0], number)
	c.target.Integer(number, int64(resolve))
	c.target.Call(0, number, false)
	c.target.Move(number, machine.Results[0][0])
	each(func(offset int32, r Reg, bytes uint8) { c.target.Reload(r, offset, bytes) })
	c.target.Epilogue(&frame, new(unwind.Program))
	c.target.JumpTo(number)
	c.Stop()
	for n := range count {
		c.Bind(entries + asm.Label(n))
		c.target.Integer(number, int64(n))
		c.Jump(common)
	}

	out.Code, _ = c.Finish(c.target, nil, nil, false)
	out.Align = 1 << machine.FunctionAlign
	offsets := make([]int32, count)
	for n := range offsets {
		offsets[n] = c.OffsetOf(entries + asm.Label(n))
	}
	return offsets
}
