package lower

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/internal/unwind"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
)

// A frameBuilder lays out a function's frame, and writes the ways into the function and out of it.
//
//	incoming arguments
//	return address, frame pointer, preserved registers
//	slots that are found to be needed while the code is written
//	the stack protector's guard, large allocas, small allocas
//	slots of the values that are stored as they are defined
//	outgoing arguments                  <- the stack pointer, or the base register
type frameBuilder struct {
	c *Context
	*convention
	layout Frame

	registers regalloc.Registers // as this function may use them
	incoming  []Reg
	pop       int32
	// These are 1 more than the offsets of the address of the sret parameter, and of the swifterror value, if there are any.
	resultSlot, errorSlot int32
	kept                  []keptRegister
	regs                  []Reg
	results               []ir.Value

	prologue, epilogue unwind.Program
	exits              []exit
	pops               []stackChange
}

// A keptRegister is one that C's functions may change, and this one, by its convention, may not.
type keptRegister struct {
	reg    Reg
	offset int32
}

// An exit is a place where the frame is taken down.
type exit struct {
	room  asm.Label
	after asm.Position // in the fragment that then leaves the function
}

// A stackChange is code during which the stack pointer is higher than usual, as a callee has popped its arguments.
type stackChange struct {
	start, end asm.Position
	bytes      int32
}

// smallAlloca is the size up to which an alloca goes near the stack pointer, where offsets are short.
const smallAlloca = 32

func (b *frameBuilder) begin(calls *caller) {
	c, f := b.c, b.c.F
	checkConvention(f.CallConv)
	checkAttributes(f)
	legalize.RequireAlignment(max(f.Align.Bytes(), f.PrefAlign.Bytes()))
	if f.Prefix != 0 || f.Prologue != 0 {
		refuse.Construct("prefix or prologue data")
	}
	b.assign(&c.Parameters, f.CallConv, f.ParamTypes(), f.Attrs, 0)
	b.incoming, b.exits, b.pops, b.kept, b.resultSlot, b.errorSlot = b.incoming[:0], b.exits[:0], b.pops[:0], b.kept[:0], 0, 0
	for _, at := range c.Parameters.Locations {
		if b.incoming = append(b.incoming, at.Reg); at.swiftError {
			b.incoming[len(b.incoming)-1] = None
		}
	}
	b.pop = b.popped(f.CallConv, &c.Parameters)
	b.layout = Frame{Dynamic: c.DynamicStack, Align: c.StackAlign}
	if f.CallConv == ir.CallTail || f.CallConv == ir.CallSwiftTail {
		b.layout.Lead = max(0, calls.mostPopped-b.pop)
	}
	c.Lead = b.layout.Lead
	b.layout.Pointer = b.IncomingNeedsPointer && (c.Parameters.Bytes+c.Lead > 0 || c.M.IsVariadic(f.ValueType))
	guard := b.survey()

	b.registers, c.Base, c.HasFramePointer, c.MakesCall = b.Registers, b.Stack, b.layout.Pointer, false
	if b.layout.Pointer {
		b.registers.Allocatable &^= b.Frame.Set()
	}
	if b.layout.Dynamic {
		b.registers.Allocatable, c.Base = b.registers.Allocatable&^b.Base.Set(), b.Base
	}
	c.allocatable = b.registers.Allocatable
	c.Regs.Begin(&c.Plan, &b.registers, c.target, b.incoming, c.OutgoingBytes, !calls.returnsTwice)
	for _, small := range [...]bool{true, false} {
		for n := len(c.Allocas) - 1; n >= 0; n-- {
			if i := c.Allocas[n]; i != guard && (b.allocaSize(i) <= smallAlloca) == small {
				c.offsets[i] = c.Regs.Frame.Allocate(max(1, b.allocaSize(i)), f.AlignOf(i))
			}
		}
	}
	if guard != 0 {
		c.offsets[guard] = c.Regs.Frame.Allocate(8, 8)
	}
}

// checkAttributes refuses those that ask for another prologue or another ABI. To ignore one would give code that seems to work.
func checkAttributes(f *ir.Function) {
	for a := range f.Module.Attrs(f.Module.FunctionAttrs(f.Attrs)) {
		switch a.Kind {
		case ir.AttrNaked, ir.AttrSafeStack, ir.AttrShadowCallStack:
			refuse.Construct("the attribute %s", a.Kind)
		}
		switch a.Key {
		case "split-stack", "no_caller_saved_registers", "use-soft-float", "fentry-call", "instrument-function-entry-inlined",
			"instrument-function-exit-inlined", "patchable-function", "patchable-function-entry", "patchable-function-prefix":
			if a.Value != "false" && a.Value != "0" {
				refuse.Construct("the attribute %q", a.Key)
			}
		}
	}
}

func (b *frameBuilder) allocaSize(i ir.Inst) uint64 {
	count, _ := b.c.M.UintValue(b.c.F.Operand(i, 0))
	return min(count, 2*regalloc.MaxFrame) * min(uint64(b.c.Size(b.c.F.Info(i).Elem)), 2*regalloc.MaxFrame)
}

// survey decides whether there is a frame pointer, and returns the slot of the stack protector, if there is one.
func (b *frameBuilder) survey() (guard ir.Inst) {
	c, f := b.c, b.c.F
	for _, i := range c.Intrinsics {
		switch f.CalledIntrinsic(i) {
		case ir.IntrStackprotector:
			guard = f.Operand(i, 2).Inst()
		case ir.IntrFrameaddress, ir.IntrReturnaddress, ir.IntrAddressofreturnaddress:
			b.layout.Pointer = true
		case ir.IntrStackrestore:
			b.layout.Dynamic = true
		}
	}
	for _, i := range c.Allocas {
		b.layout.Align = max(b.layout.Align, int32(min(f.AlignOf(i), regalloc.MaxFrame)))
	}
	attrs := c.M.FunctionAttrs(f.Attrs)
	b.layout.Align = max(b.layout.Align, int32(c.M.Attr(attrs, ir.AttrAlignStack).Int))
	b.layout.SignReturn, _ = c.M.StringAttr(attrs, "sign-return-address")
	if _, realigns := c.M.StringAttr(attrs, "stackrealign"); realigns || f.HasAttr(ir.AttrAlignStack) {
		b.layout.Align = max(b.layout.Align, 32) // the caller may not have kept 16, and only for more is the stack pointer rounded
	}
	kind, _ := c.M.StringAttr(attrs, "frame-pointer")
	b.layout.Pointer = b.layout.Pointer || b.layout.Dynamic || b.layout.Align > 16 || kind == "all" || kind != "none" && kind != "" && len(c.Calls) > 0
	return guard
}

func (b *frameBuilder) special(attr ir.AttrKind) Reg {
	for _, s := range b.Special {
		if s.Attr == attr {
			return s.Reg
		}
	}
	return None
}

// errorOffset returns the slot that a swifterror pointer names. Only at calls is its value in the convention's register.
func (b *frameBuilder) errorOffset(pointer ir.Value) int32 {
	if pointer.Kind() == ir.ValueArg {
		return b.errorSlot - 1
	}
	return b.c.offsets[pointer.Inst()]
}

// receive takes the parameters from where the caller put them.
func (b *frameBuilder) receive() {
	c, f := b.c, b.c.F
	b.keepRegisters()
	for _, i := range c.Intrinsics {
		if f.CalledIntrinsic(i) == ir.IntrVaStart {
			c.target.SaveVariadic()
			break
		}
	}
	for _, at := range c.Parameters.Locations {
		switch {
		case at.result && b.ReturnsAddress && at.Reg != None:
			b.resultSlot = b.save(at.Reg, 8) + 1
		case at.swiftError:
			b.errorSlot = b.save(at.Reg, 8) + 1
		}
	}
	c.Regs.Receive(b.incoming)
	for n, at := range c.Parameters.Locations {
		id := c.ID(ir.Arg(n))
		if b.incoming[n] != None || c.Values[id].Kind == schedule.Dead {
			continue
		}
		switch r, place := c.Fresh(ir.Inst(id)), (StackPlace{Incoming, at.Offset}); {
		case at.swiftError:
			c.target.Address(r, StackPlace{InFrame, b.errorSlot - 1})
		case at.byValue != 0:
			c.target.Address(r, place)
		case f.ParamTypes()[n] == ir.Float:
			c.target.Load(r, place, 4)
		default:
			c.target.Load(r, place, c.Values[id].Bytes)
		}
		c.Regs.Finish()
	}
}

func (b *frameBuilder) save(r Reg, bytes uint8) (offset int32) {
	offset = b.c.Regs.Frame.Allocate(uint64(bytes), uint64(bytes))
	b.c.target.Spill(offset, r, bytes)
	return offset
}

// keepRegisters saves what a convention such as preserve_most promises to keep. Tenon's own calls
// count on no such promise, so a local coldcc function, which is one whose every call the optimiser has seen, need not make it.
func (b *frameBuilder) keepRegisters() {
	f := b.c.F
	if (f.CallConv != ir.CallCold || f.Linkage.IsLocal()) && f.CallConv != preserveMost && f.CallConv != preserveAll {
		return
	}
	set := b.Registers.Allocatable&^(b.Registers.Preserved&regalloc.Range(0, regalloc.FirstVector-1)) | b.Registers.Scratch[schedule.Vector].Set()
	if f.CallConv == preserveMost {
		set &= regalloc.Range(0, regalloc.FirstVector-1)
	}
	for r := range (set &^ regalloc.SetOf(b.resultRegisters(nil, f.ResultType())...)).All {
		b.kept = append(b.kept, keptRegister{r, b.save(r, 8<<r.Class())})
	}
}

func (b *frameBuilder) ret(operands []ir.Value) {
	c, f := b.c, b.c.F
	b.regs, b.results = b.resultRegisters(b.regs[:0], f.ResultType()), append(b.results[:0], operands...)
	if c.IsTuple(f.ResultType()) {
		b.results = b.results[:0]
		for range b.regs {
			b.results = append(b.results, 0)
		}
		for i := operands[0].Inst(); i != 0; i = f.Operand(i, 0).Inst() {
			n, _ := c.Int(f.Operand(i, 2))
			b.results[n] = f.Operand(i, 1)
		}
	}
	for n := len(b.regs) - 1; n >= 0; n-- {
		if b.regs[n] == None {
			c.target.(x87Target).PushResult(b.results[n])
		}
	}
	for n, r := range b.regs {
		if r != None && !c.M.IsUndefined(b.results[n]) {
			c.Regs.MoveFrom(r, b.results[n])
		}
	}
	c.Regs.MoveAll()
	if p, t := b.passingOf(c.M.ResultAttrs(f.Attrs)), f.ResultType(); p.extends(t) && !c.IsExtended(b.results[0], 32, p.signed) {
		c.target.Extend(b.regs[0], b.regs[0], c.Bits(t), p.signed)
	}
	if b.resultSlot != 0 && len(b.regs) == 0 {
		c.target.Reload(b.Results[schedule.General][0], b.resultSlot-1, 8)
	}
	if b.errorSlot != 0 {
		c.target.Reload(b.special(ir.AttrSwiftError), b.errorSlot-1, 8)
	}
	for _, k := range b.kept {
		c.target.Reload(k.reg, k.offset, 8<<k.reg.Class())
	}
	c.Regs.Finish()
	b.leave(0)
	c.target.Return(b.pop)
	c.Stop()
}

// leave takes the frame down, and leaves the stack pointer some bytes above where it was at the entry.
// The epilogue stops below the Lead, as a signal's handler would overwrite any arguments there.
func (b *frameBuilder) leave(shift int32) {
	room := b.c.Reserve()
	b.c.Pin()
	b.exits = append(b.exits, exit{room, b.c.Here()})
	if shift += b.layout.Lead; shift != 0 {
		b.c.target.MoveStack(shift)
	}
}

// undoPop puts the stack pointer back after a call whose callee popped its arguments.
func (b *frameBuilder) undoPop(bytes int32) {
	start := b.c.Here()
	b.c.target.MoveStack(-bytes)
	b.c.Pin()
	b.pops = append(b.pops, stackChange{start, b.c.Here(), bytes})
}

// end writes the prologue and the epilogue, now that the frame is known.
func (b *frameBuilder) end() {
	c := b.c
	b.layout.Size, b.layout.Calls = c.Regs.Frame.Size, c.MakesCall
	b.layout.Saved = c.Regs.Touched & b.registers.Allocatable & b.Registers.Preserved &^ b.unpreserved(c.F.CallConv)
	if b.errorSlot != 0 {
		b.layout.Saved &^= b.special(ir.AttrSwiftError).Set()
	}
	if b.layout.Dynamic {
		b.layout.Saved |= b.Base.Set()
	}
	c.BindFirst(c.NewLabel())
	c.Pin()
	b.prologue.Reset(len(c.Code))
	c.target.Prologue(&b.layout, &b.prologue)
	c.Jump(1) // the first label is that of the entry block
	start := len(c.Code)
	b.epilogue.Reset(start)
	c.target.Epilogue(&b.layout, &b.epilogue)
	for _, e := range b.exits {
		c.Fill(e.room, start)
	}
}
