package x86

import (
	"encoding/binary"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/internal/unwind"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/align"
	linker "github.com/tenon/tenon/linker/x86"
)

// stack writes calls, and all that moves the stack pointer.
type stack struct{ *emitter }

// pageSize is how far the stack may grow without being touched, so that no frame can step over the guard page.
const pageSize = 4096

func (g stack) operandAt(place lower.StackPlace) operand {
	switch place.Area {
	case lower.Outgoing:
		return at(rsp, place.Offset)
	case lower.InFrame:
		return g.slot(place.Offset)
	}
	o := at(rsp, place.Offset)
	if o.incoming = true; g.HasFramePointer {
		o.base = rbp
	}
	return o
}

func (g stack) Address(to reg, place lower.StackPlace) { g.op(0x8d, 8, to, g.operandAt(place)) }

func (g stack) Load(to reg, place lower.StackPlace, bytes uint8) {
	g.loadBytes(to, g.operandAt(place), bytes)
}

func (g stack) Store(place lower.StackPlace, from reg, bytes uint8) {
	g.storeBytes(g.operandAt(place), from, bytes)
}

func (g stack) CopyBytes(place lower.StackPlace, from reg, bytes int64) {
	to, t, done := g.operandAt(place), g.Temp(schedule.General), int32(0)
	if bytes > 256 {
		done = int32(bytes) &^ 15
		g.Integer(t, int64(done))
		loop := g.NewLabel()
		g.Bind(loop)
		g.loadBytes(xmm15, indexed(from, t, 0, -16), 16)
		g.storeBytes(indexed(to.base, t, 0, to.displacement-16), xmm15, 16)
		g.arithmeticImm(sub, 8, direct(t), 16)
		g.BranchAway(notEqual.branch(), loop)
	}
	for step := int32(16); step > 0; step /= 2 {
		for ; int64(done+step) <= bytes; done += step {
			if step == 16 {
				g.loadBytes(xmm15, at(from, done), 16)
				g.storeBytes(to.plus(done), xmm15, 16)
			} else {
				g.extend(t, at(from, done), 8*int(step), 4, false)
				g.storeBytes(to.plus(done), t, uint8(step))
			}
		}
	}
}

func (g stack) Call(callee ir.Value, address reg, tail bool) {
	switch {
	case callee == 0 && tail:
		g.JumpTo(address)
		return
	case callee == 0:
		g.op(0xff, 4, 2, direct(address))
		return
	case tail:
		g.bytes(0xe9)
	default:
		g.bytes(0xe8)
	}
	g.Relocate(linker.PLT32, asm.Target{Value: callee}, -4)
	g.Word(0)
}

func (g stack) Return(pop int32) {
	if pop == 0 {
		g.bytes(0xc3)
		return
	}
	g.withRegister(0x58, 4, r11)
	g.MoveStack(pop)
	g.withRegister(0x50, 4, r11)
	g.bytes(0xc3)
}

func (g stack) MoveStack(bytes int32) {
	if bytes > 0 {
		g.arithmeticImm(add, 8, direct(rsp), int64(bytes))
	} else {
		g.arithmeticImm(sub, 8, direct(rsp), -int64(bytes))
	}
}

// pushed returns the bytes from the CFA down to the last saved register, and how far below that the stack pointer goes.
func pushed(f *lower.Frame) (saved, rest int32) {
	if saved = 8 + f.Lead + 8*int32(f.Saved.Len()); f.Pointer {
		saved += 8
	}
	if f.Size == 0 && !f.Calls && !f.Dynamic {
		return saved, 0
	}
	return saved, align.Up(saved+f.Size, 16) - saved
}

func (g stack) Prologue(f *lower.Frame, p *unwind.Program) {
	depth := 8 + f.Lead
	if f.Lead != 0 {
		g.MoveStack(-f.Lead)
		p.At(len(g.Code)).Offset(depth)
	}
	toArguments := depth + 8
	if f.Pointer {
		g.withRegister(0x50, 4, rbp)
		depth += 8
		p.At(len(g.Code)).Offset(depth).Saved(dwarfNumbers[rbp], depth)
		g.Move(rbp, rsp)
		p.At(len(g.Code)).From(dwarfNumbers[rbp], depth)
	}
	for r := range f.Saved.All {
		g.withRegister(0x50, 4, r)
		depth += 8
		if p.At(len(g.Code)).Saved(dwarfNumbers[r], depth); !f.Pointer {
			p.Offset(depth)
		}
	}
	_, rest := pushed(f)
	if most := rest + f.Align - 16; most >= pageSize {
		g.probe(most)
	}
	if rest != 0 {
		if g.MoveStack(-rest); !f.Pointer {
			p.At(len(g.Code)).Offset(depth + rest)
		}
	}
	if f.Align > 16 {
		g.arithmeticImm(and, 8, direct(rsp), -int64(f.Align))
	}
	if f.Dynamic {
		g.Move(g.Base, rsp)
	}
	if !f.Pointer {
		toArguments = depth + rest
	}
	for _, at := range g.incoming {
		binary.LittleEndian.PutUint32(g.Code[at:], binary.LittleEndian.Uint32(g.Code[at:])+uint32(toArguments))
	}
}

// probe touches each page of a frame from the top, and leaves the stack pointer as it was.
// The prologue has no labels, so the branch is written by hand.
func (g stack) probe(bytes int32) {
	g.Integer(r11, int64(bytes/pageSize*pageSize))
	g.op(0xf7, 8, neg, direct(r11))
	g.arithmetic(add, 8, r11, direct(rsp))
	loop := len(g.Code)
	g.MoveStack(-pageSize)
	g.arithmeticImm(or, 4, at(rsp, 0), 0)
	g.arithmetic(cmp, 8, rsp, direct(r11))
	g.bytes(0x70|byte(above), byte(loop-len(g.Code)-2))
	g.MoveStack(bytes / pageSize * pageSize)
}

func (g stack) Epilogue(f *lower.Frame, p *unwind.Program) {
	depth, rest := pushed(f)
	if f.Dynamic || f.Align > 16 {
		g.op(0x8d, 8, rsp, at(rbp, -8*int32(f.Saved.Len())))
	} else if rest != 0 {
		if g.MoveStack(rest); !f.Pointer {
			p.At(len(g.Code)).Offset(depth)
		}
	}
	for saved := f.Saved; saved != 0; saved &^= saved.Last().Set() {
		g.withRegister(0x58, 4, saved.Last())
		if depth -= 8; !f.Pointer {
			p.At(len(g.Code)).Offset(depth)
		}
	}
	if f.Pointer {
		g.withRegister(0x58, 4, rbp)
		p.At(len(g.Code)).From(dwarfNumbers[rsp], 8+f.Lead)
	}
}

// allocate writes an alloca that moves the stack pointer. The room for arguments stays at the bottom.
func (g stack) allocate(i ir.Inst, in *ir.Info) {
	count, bottom := g.Use(g.F.Operand(i, 0)), g.Temp(schedule.General)
	r := g.Fresh(i)
	g.multiplyBy(bottom, count, 8, g.Size(in.Elem))
	g.op(0x8d, 8, r, at(rsp, g.OutgoingBytes))
	g.arithmetic(sub, 8, r, direct(bottom))
	g.arithmeticImm(and, 8, direct(r), -int64(min(1<<30, max(g.F.AlignOf(i), uint64(g.StackAlign)))))
	g.op(0x8d, 8, bottom, at(r, -g.OutgoingBytes))
	loop, done := g.NewLabel(), g.NewLabel()
	g.Bind(loop)
	g.MoveStack(-pageSize)
	g.arithmetic(cmp, 8, rsp, direct(bottom))
	g.BranchAway(belowOrEqual.branch(), done)
	g.arithmeticImm(or, 4, at(rsp, 0), 0)
	g.Jump(loop)
	g.Bind(done)
	g.Move(rsp, bottom)
	// The next alloca may go a whole page further before it touches any. This only reads, as the byte may be in use.
	g.arithmeticImm(cmp, 1, at(rsp, 0), 0)
}

// The psABI's register save area has six integers and then eight vectors.
const savedIntegers, savedVectors = 6, 8

func (g stack) SaveVariadic() {
	g.saveArea = g.Regs.Frame.Allocate(8*savedIntegers+16*savedVectors, 16)
	for n := g.Parameters.Used[schedule.General]; n < savedIntegers; n++ {
		g.Spill(g.saveArea+8*int32(n), Machine.Registers.Arguments[schedule.General][n], 8)
	}
	done := g.NewLabel()
	g.sized(0x85, 1, rax, direct(rax))
	g.BranchAway(equal.branch(), done)
	for n := g.Parameters.Used[schedule.Vector]; n < savedVectors; n++ {
		g.Spill(g.saveArea+8*savedIntegers+16*int32(n), xmm0+reg(n), 16)
	}
	g.Bind(done)
}

func (g stack) startVariadic(pointer ir.Value) {
	list, t, used := g.memory(pointer), g.Temp(schedule.General), g.Parameters.Used
	g.opImm(0xc7, 4, 0, list, 4, int64(8*used[schedule.General]))
	g.opImm(0xc7, 4, 0, list.plus(4), 4, int64(8*savedIntegers+16*used[schedule.Vector]))
	g.Address(t, lower.StackPlace{Area: lower.Incoming, Offset: g.Parameters.Bytes})
	g.storeBytes(list.plus(8), t, 8)
	g.Address(t, lower.StackPlace{Offset: g.saveArea})
	g.storeBytes(list.plus(16), t, 8)
}

// frameAt sets a register to the frame pointer some calls up.
func (g stack) frameAt(r reg, depth ir.Value) {
	n, _ := g.Int(depth)
	g.Move(r, rbp)
	for range min(n, 1<<10) {
		g.loadBytes(r, at(r, 0), 8)
	}
}
