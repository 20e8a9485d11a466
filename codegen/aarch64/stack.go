package aarch64

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/internal/unwind"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/align"
	linker "github.com/tenon/tenon/linker/aarch64"
)

// stack writes calls, and all that moves the stack pointer.
type stack struct{ *emitter }

// pageSize is how far the stack may grow without being touched, so that no frame can step over the guard page.
const pageSize = 4096

// recordBytes is the size of the frame record: the caller's x29 and x30, to which x29 points.
const recordBytes = 16

func (g stack) placeAt(p lower.StackPlace) place {
	switch p.Area {
	case lower.Outgoing:
		return at(sp, int64(p.Offset))
	case lower.InFrame:
		return at(g.Base, int64(p.Offset))
	}
	return at(fp, int64(recordBytes+g.Lead+p.Offset))
}

func (g stack) Address(to reg, p lower.StackPlace) {
	from := g.placeAt(p)
	g.addNumber(wide, to, from.base, from.offset, to)
}

func (g stack) Load(to reg, p lower.StackPlace, bytes uint8) {
	g.access(loadOf(to.Class(), int(bytes)), to, g.placeAt(p))
}

func (g stack) Store(p lower.StackPlace, from reg, bytes uint8) {
	g.access(storeOf(from.Class(), int(bytes)), from, g.placeAt(p))
}

func (g stack) CopyBytes(p lower.StackPlace, from reg, bytes int64) {
	to := g.placeAt(p)
	if bytes > 256 {
		count, next := g.Temp(schedule.General), g.Temp(schedule.General)
		g.Address(next, p)
		g.Integer(count, bytes/16)
		loop := g.NewLabel()
		g.Bind(loop)
		g.Word(uint32((loadOf(schedule.Vector, 16).unscaled(from, 16) | postIndexed).with(v31, none, none)))
		g.Word(uint32((storeOf(schedule.Vector, 16).unscaled(next, 16) | postIndexed).with(v31, none, none)))
		g.arithmetic(subs|wide, count, count, number(1))
		g.BranchAway(ne.branch(), loop)
		to, bytes = at(next, 0), bytes%16
	}
	for done, step := int64(0), int64(16); step > 0; step /= 2 {
		for ; done+step <= bytes; done += step {
			g.access(loadOf(schedule.Vector, int(step)), v31, at(from, done))
			g.access(storeOf(schedule.Vector, int(step)), v31, at(to.base, to.offset+done))
		}
	}
}

func (g stack) Call(callee ir.Value, address reg, tail bool) {
	switch {
	case callee == 0 && tail:
		g.JumpTo(address)
	case callee == 0:
		g.Word(uint32(blr.with(none, address, none)))
	case tail:
		g.relocated(jump, linker.Jump26, asm.Target{Value: callee}, 0)
	default:
		g.relocated(call, linker.Call26, asm.Target{Value: callee}, 0)
	}
}

func (g stack) Return(pop int32) {
	g.MoveStack(pop)
	g.Word(uint32(ret))
}

func (g stack) MoveStack(bytes int32) {
	if bytes != 0 {
		g.addNumber(wide, sp, sp, int64(bytes), x16)
		g.seal()
	}
}

// A save is one or two registers of a class that the prologue stores side by side.
type save struct {
	first, second reg   // second may be none
	offset        int32 // from the lowest
}

// A layout is how the stack pointer goes down, in at most two steps: the first before the registers are saved, and the rest after.
type layout struct {
	saves       [12]save
	count       int
	saved       int32 // the bytes of those, with the frame record at the top
	first, rest int32
}

func layOut(f *lower.Frame) (l layout) {
	regs := f.Saved
	if f.Calls && !f.Pointer {
		regs |= lr.Set()
	}
	for regs != 0 {
		s := save{regs.First(), none, l.saved}
		regs &^= s.first.Set()
		if l.saved += 8; regs != 0 && regs.First().Class() == s.first.Class() {
			s.second, l.saved = regs.First(), l.saved+8
		}
		regs &^= s.second.Set()
		l.saves[l.count] = s
		l.count++
	}
	if l.saved = align.Up(l.saved, 16); f.Pointer {
		l.saves[l.count] = save{fp, lr, l.saved}
		l.count, l.saved = l.count+1, l.saved+recordBytes
	}
	l.first, l.rest = l.saved, align.Up(f.Size, 16)
	// While the offsets of ldp and stp reach, one step is enough.
	if l.first+l.rest <= 512 && !f.Dynamic && f.Align <= 16 {
		l.first, l.rest = l.first+l.rest, 0
	}
	return l
}

// transfer stores or loads the registers of a save, and moves the stack pointer by some bytes: down before, or up after.
func (g stack) transfer(s save, direction access, offset, move int32) {
	code := storeOf(s.first.Class(), 8) | direction
	word, _ := code.at(sp, int64(offset))
	switch {
	case s.second != none:
		if word = code.pair(s.first, s.second, sp, int64(offset+move)); move < 0 {
			word ^= pairIndexing[preIndexed>>10]
		} else if move > 0 {
			word ^= pairIndexing[postIndexed>>10]
		}
	case move < 0:
		word = code.unscaled(sp, int64(move)) | preIndexed
	case move > 0:
		word = code.unscaled(sp, int64(move)) | postIndexed
	}
	g.Word(uint32(word.with(s.first, none, none)))
}

// signs reports whether the return address is signed while the function runs.
func (g stack) signs(f *lower.Frame) bool {
	return f.SignReturn == "all" || f.SignReturn == "non-leaf" && (f.Calls || f.Pointer)
}

func (g stack) Prologue(f *lower.Frame, p *unwind.Program) {
	l := layOut(f)
	below, depth := l.first-l.saved, f.Lead+l.first
	if g.signs(f) {
		if f.Lead != 0 { // the signature is checked against the stack pointer of the entry, which the epilogue then never has
			refuse.Construct("a signed return address in a function whose tail call has more arguments on the stack")
		}
		g.Word(uint32(paciasp))
		p.At(len(g.Code)).Signed()
	}
	if f.Lead != 0 {
		g.MoveStack(-f.Lead)
		p.At(len(g.Code)).Offset(f.Lead)
	}
	if below != 0 {
		g.MoveStack(-l.first)
		p.At(len(g.Code)).Offset(depth)
	}
	for n, s := range l.saves[:l.count] {
		if n == 0 && below == 0 {
			g.transfer(s, 0, 0, -l.first)
			p.At(len(g.Code)).Offset(depth)
		} else {
			g.transfer(s, 0, below+s.offset, 0)
		}
	}
	if f.Pointer {
		g.addNumber(wide, fp, sp, int64(l.first-recordBytes), none)
		p.At(len(g.Code)).From(dwarfNumber(fp), f.Lead+recordBytes)
	}
	for _, s := range l.saves[:l.count] {
		if p.At(len(g.Code)).Saved(dwarfNumber(s.first), f.Lead+l.saved-s.offset); s.second != none {
			p.Saved(dwarfNumber(s.second), f.Lead+l.saved-s.offset-8)
		}
	}
	if pages := (l.rest + f.Align - 16) / pageSize; pages > 0 {
		g.probe(pages)
	}
	if f.Align > 16 {
		g.addNumber(wide, x16, sp, -int64(l.rest), x16)
		mask, _ := bitmask(-uint64(f.Align), wide)
		g.arithmetic(and|wide, sp, x16, mask)
	} else if g.MoveStack(-l.rest); l.rest != 0 && !f.Pointer {
		p.At(len(g.Code)).Offset(depth + l.rest)
	}
	if f.Dynamic {
		g.Move(g.Base, sp)
	}
}

// probe touches some pages below the stack pointer, from the top. The prologue has no labels, so the branch is written by hand.
func (g stack) probe(pages int32) {
	g.Integer(x16, int64(pages))
	g.Move(x17, sp)
	loop := len(g.Code)
	g.arithmetic(sub|wide, x17, x17, number(pageSize))
	g.access(storeOf(schedule.General, 8), zr, at(x17, 0))
	g.arithmetic(subs|wide, x16, x16, number(1))
	g.Word(0)
	g.PutBranch(g.Code[len(g.Code)-4:], ne.branch(), int32(loop+4-len(g.Code)))
}

func (g stack) Epilogue(f *lower.Frame, p *unwind.Program) {
	l := layOut(f)
	below := l.first - l.saved
	if f.Dynamic || f.Align > 16 || f.Pointer && l.rest != 0 {
		g.addNumber(wide, sp, fp, int64(recordBytes-l.first), none)
	} else if g.MoveStack(l.rest); l.rest != 0 {
		p.At(len(g.Code)).Offset(f.Lead + l.first)
	}
	if f.Pointer {
		p.At(len(g.Code)).From(dwarfNumber(sp), f.Lead+l.first)
	}
	for n := l.count - 1; n >= 0; n-- {
		if n == 0 && below == 0 {
			g.transfer(l.saves[n], loading, 0, l.first)
		} else {
			g.transfer(l.saves[n], loading, below+l.saves[n].offset, 0)
		}
	}
	if below != 0 {
		g.MoveStack(l.first)
	}
	if l.first != 0 {
		p.At(len(g.Code)).Offset(f.Lead)
	}
	for _, s := range l.saves[:l.count] {
		if p.Restored(dwarfNumber(s.first)); s.second != none {
			p.Restored(dwarfNumber(s.second))
		}
	}
	if g.signs(f) {
		g.Word(uint32(autiasp))
		p.At(len(g.Code)).Signed()
	}
}

// allocate writes an alloca that moves the stack pointer. The room for arguments stays at the bottom.
func (g stack) allocate(i ir.Inst, in *ir.Info) {
	count, bottom := g.Use(g.F.Operand(i, 0)), g.Temp(schedule.General)
	r := g.Fresh(i)
	g.Integer(bottom, g.Size(in.Elem))
	g.Address(r, lower.StackPlace{Area: lower.Outgoing, Offset: g.OutgoingBytes})
	g.op4(madd|subtracts|wide, r, count, bottom, r)
	mask, _ := bitmask(-max(g.F.AlignOf(i), uint64(g.StackAlign)), wide)
	g.arithmetic(and|wide, r, r, mask)
	g.addNumber(wide, bottom, r, -int64(g.OutgoingBytes), bottom)
	loop, done := g.NewLabel(), g.NewLabel()
	g.Bind(loop)
	g.MoveStack(-pageSize)
	g.arithmetic(subs|wide, zr, sp, uxtx.of(bottom, 0))
	g.BranchAway(ls.branch(), done)
	g.access(loadOf(schedule.General, 8), zr, at(sp, 0))
	g.Jump(loop)
	g.Bind(done)
	g.Move(sp, bottom)
	// The next alloca may go a whole page further before it touches any.
	g.access(loadOf(schedule.General, 8), zr, place{base: sp, index: none, volatile: true})
}

// The register save area has eight integers and then eight vectors. These are where each kind ends.
const savedIntegers, savedVectors = 8 * 8, 8*8 + 8*16

func (g stack) SaveVariadic() {
	g.saveArea = g.Regs.Frame.Allocate(savedVectors, 16)
	for class, start := range [...]int32{0, savedIntegers} {
		for n := g.Parameters.Used[class]; n < len(arguments[class]); n++ {
			g.Spill(g.saveArea+start+int32(n)*8<<class, arguments[class][n], 8<<class)
		}
	}
}

// startVariadic fills in a va_list, which is {ptr stack, ptr gr_top, ptr vr_top, i32 gr_offs, i32 vr_offs}.
func (g stack) startVariadic(pointer ir.Value) {
	list, t, used := g.Use(pointer), g.Temp(schedule.General), g.Parameters.Used
	for n, p := range [...]lower.StackPlace{
		{Area: lower.Incoming, Offset: g.Parameters.Bytes}, {Offset: g.saveArea + savedIntegers}, {Offset: g.saveArea + savedVectors},
	} {
		g.Address(t, p)
		g.access(storeOf(schedule.General, 8), t, at(list, 8*int64(n)))
	}
	g.Integer(t, int64(16*(used[schedule.Vector]-8))<<32|int64(uint32(8*(used[schedule.General]-8))))
	g.access(storeOf(schedule.General, 8), t, at(list, 24))
}

// frameAt sets a register to the frame pointer some calls up.
func (g stack) frameAt(r reg, depth ir.Value) {
	n, _ := g.Int(depth)
	g.Move(r, fp)
	for range min(n, 1<<10) {
		g.access(loadOf(schedule.General, 8), r, at(r, 0))
	}
}
