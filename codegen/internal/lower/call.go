package lower

import (
	"slices"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/align"
)

// A caller writes calls of functions.
type caller struct {
	c     *Context
	frame *frameBuilder
	*convention

	assignment Assignment
	argTypes   []ir.Type
	regs       []Reg
	errorSlot  ir.Value // the swifterror argument of the call under way

	// What all calls of the function need.
	mostPopped   int32
	returnsTwice bool
}

func (k *caller) assignCall(i ir.Inst, in *ir.Info) (args []ir.Value, alignment int32) {
	args, k.argTypes = k.c.F.Args(i), k.argTypes[:0]
	for _, arg := range args {
		k.argTypes = append(k.argTypes, k.c.F.TypeOf(arg))
	}
	var declared ir.AttrList
	if callee := k.c.F.CalledFunction(i); callee != nil {
		declared = callee.Attrs
	}
	return args, k.assign(&k.assignment, in.CallConv, k.argTypes, in.Attrs, declared)
}

// measure finds the room that the function's calls need for arguments.
func (k *caller) measure() {
	c := k.c
	c.OutgoingBytes, c.StackAlign, k.mostPopped, k.returnsTwice = 0, 16, 0, false
	for _, i := range c.Calls {
		in := c.F.Info(i)
		checkConvention(in.CallConv)
		_, alignment := k.assignCall(i, in)
		popped := k.popped(in.CallConv, &k.assignment)
		c.OutgoingBytes, c.StackAlign = max(c.OutgoingBytes, k.assignment.Bytes, popped), max(c.StackAlign, alignment)
		if in.Flags&(ir.Tail|ir.MustTail) != 0 {
			k.mostPopped = max(k.mostPopped, popped)
		}
		k.returnsTwice = k.returnsTwice || analysis.ReturnsTwice(c.F, i)
	}
	c.OutgoingBytes = align.Up(c.OutgoingBytes, c.StackAlign)
}

// call writes a call up to its return, and returns the position of the call instruction.
func (k *caller) call(i ir.Inst, in *ir.Info) asm.Position {
	c := k.c
	args, _ := k.assignCall(i, in)
	c.MakesCall = true
	clobbered := k.Registers.Allocatable&^k.Registers.Preserved | k.assignment.Special | k.unpreserved(in.CallConv)
	k.storeArguments(args)
	c.Regs.SaveAcrossCall(clobbered)
	callee, address := k.loadArguments(i, in, args, clobbered)
	start := c.Here()
	c.target.Call(callee, address, false)
	c.Regs.Clobber(clobbered)
	return start
}

// storeArguments writes those that go on the stack.
func (k *caller) storeArguments(args []ir.Value) {
	c := k.c
	for n, at := range k.assignment.Locations {
		if at.Reg != None {
			continue
		}
		place := StackPlace{Outgoing, at.Offset}
		if at.byValue != 0 {
			c.target.CopyBytes(place, c.Copy(args[n]), at.byValue-1)
		} else {
			bytes := c.SpillBytes(k.argTypes[n])
			// The parts of an array may lie so close. A half is passed as the low bits of a float.
			if at.stride == 2 {
				bytes = 2
			} else if k.argTypes[n] == ir.Float {
				bytes = 4
			}
			if at.extends(k.argTypes[n]) {
				c.target.Store(place, c.Extended(args[n], 32, at.signed), bytes)
			} else {
				c.target.Store(place, c.Use(args[n]), bytes)
			}
		}
		c.Regs.Unlock(0)
	}
}

// extends reports whether the callee expects an integer to be extended to 32 bits.
func (p *passing) extends(t ir.Type) bool {
	return t == ir.I1 || (t == ir.I8 || t == ir.I16) && (p.signed || p.unsigned)
}

// loadArguments fills the registers, and returns the callee as a global or else in a register.
func (k *caller) loadArguments(i ir.Inst, in *ir.Info, args []ir.Value, changed Set) (callee ir.Value, address Reg) {
	c := k.c
	callee, address = c.F.Callee(i), None
	if c.M.GlobalOf(callee) == nil {
		if address = c.InRegister(callee); address == None || changed.Has(address) {
			address = k.Registers.Callee
			c.Regs.MoveFrom(address, callee)
		}
		callee = 0
	}
	for n, at := range k.assignment.Locations {
		if at.Reg != None && !at.swiftError && !c.M.IsUndefined(args[n]) {
			c.Regs.MoveFrom(at.Reg, args[n])
		}
	}
	c.Regs.MoveAll()
	k.errorSlot = 0
	for n, at := range k.assignment.Locations {
		switch {
		case at.swiftError:
			k.errorSlot = args[n]
			c.target.Reload(at.Reg, k.frame.errorOffset(args[n]), 8)
		case at.Reg != None && at.extends(k.argTypes[n]) && !c.IsExtended(args[n], 32, at.signed):
			c.target.Extend(at.Reg, at.Reg, c.Bits(k.argTypes[n]), at.signed)
		}
	}
	if k.VectorCount != None && c.M.IsVariadic(in.Elem) {
		c.target.Integer(k.VectorCount, int64(k.assignment.Used[schedule.Vector]))
	}
	return callee, address
}

// results takes what a call has returned.
func (k *caller) results(i ir.Inst, in *ir.Info) {
	c := k.c
	if popped := k.popped(in.CallConv, &k.assignment); popped != 0 {
		k.frame.undoPop(popped)
	}
	if k.errorSlot != 0 {
		c.target.Spill(k.frame.errorOffset(k.errorSlot), k.frame.special(ir.AttrSwiftError), 8)
	}
	k.regs = k.resultRegisters(k.regs[:0], in.Type)
	k.define(i, k.regs)
}

// define says that the results of an instruction are in some registers, which are free.
func (k *caller) define(i ir.Inst, regs []Reg) {
	c := k.c
	first := i
	if c.IsTuple(c.F.Info(i).Type) {
		first = c.FirstResult(i)
		regs = regs[:min(len(regs), len(c.M.Fields(c.F.Info(i).Type)))]
	}
	result := first
	for _, r := range regs {
		if r != None && c.Values[result].Kind != schedule.Dead {
			c.Regs.Define(schedule.ID(result), r)
		}
		result = c.F.Next(result)
	}
	result = first
	for _, r := range regs {
		if r == None {
			c.target.(x87Target).PopResult(c.Fresh(result))
		} else {
			c.Regs.GoHome(schedule.ID(result))
		}
		result = c.F.Next(result)
	}
}

// maxTailBytes bounds the arguments of a tail call, as each word of them takes two instructions to move.
const maxTailBytes = 1 << 20

// tailCall writes a call as a jump, if it can be one.
func (k *caller) tailCall(i ir.Inst, in *ir.Info) bool {
	c, must := k.c, in.Flags&ir.MustTail != 0
	if !must && !k.isInTailPosition(i, in) {
		return false
	}
	args, _ := k.assignCall(i, in)
	if !must && k.frame.resultSlot != 0 && !k.handsOnResult(args) {
		return false
	}
	popped, ours := k.popped(in.CallConv, &k.assignment), k.frame.pop
	var obstacle string
	switch guaranteed := in.CallConv == ir.CallTail || in.CallConv == ir.CallSwiftTail; {
	case k.assignment.Special&k.Registers.Preserved&^k.unpreserved(c.F.CallConv) != 0, k.frame.errorSlot != 0:
		obstacle = "an argument in a preserved register"
	case len(k.frame.kept) > 0, k.unpreserved(in.CallConv)&^k.unpreserved(c.F.CallConv) != 0:
		obstacle = "a convention that preserves other registers"
	case must && c.M.IsVariadic(c.F.ValueType):
		obstacle = "variadic arguments to hand on"
	case k.assignment.Bytes > maxTailBytes:
		obstacle = "more than 1 MiB of arguments"
	case guaranteed != (c.F.CallConv == ir.CallTail || c.F.CallConv == ir.CallSwiftTail), !guaranteed && !must && k.assignment.Bytes > 0:
		obstacle = "arguments on the stack"
	}
	if obstacle != "" {
		if must {
			refuse.Construct("a musttail call with %s", obstacle)
		}
		return false
	}
	// The arguments on the stack may be made from the function's own, so they replace those only once all are complete.
	k.storeArguments(args)
	shift, scratch := ours-popped, k.Registers.Scratch[schedule.Vector]
	callee, address := k.loadArguments(i, in, args, ^Set(0))
	if shift != 0 && k.ReturnAddressBytes != 0 {
		c.target.Load(scratch, StackPlace{Incoming, -k.ReturnAddressBytes}, 8)
		c.target.Store(StackPlace{Incoming, shift - k.ReturnAddressBytes}, scratch, 8)
	}
	for offset := int32(0); offset < k.assignment.Bytes; offset += 8 {
		c.target.Load(scratch, StackPlace{Outgoing, offset}, 8)
		c.target.Store(StackPlace{Incoming, shift + offset}, scratch, 8)
	}
	k.frame.leave(shift)
	c.target.Call(callee, address, true)
	c.Stop()
	c.Regs.Clobber(k.Registers.Allocatable &^ k.Registers.Preserved)
	return true
}

// isInTailPosition reports whether the function returns just what a call does, with nothing left to do to it.
func (k *caller) isInTailPosition(i ir.Inst, in *ir.Info) bool {
	c, f, m := k.c, k.c.F, k.c.M
	if value, _ := m.StringAttr(m.FunctionAttrs(f.Attrs), "disable-tail-calls"); value == "true" || k.returnsTwice {
		return false
	}
	next := c.Insts[c.Regs.Position+1]
	var result ir.Value
	if f.Op(next) == ir.OpBr && len(f.Operands(next)) == 1 {
		// The return may be in a block that several share.
		b := &c.Blocks[c.Index[f.Operand(next, 0).Block()]]
		if next = c.Insts[b.Entry+1]; !b.Join || f.Op(next) != ir.OpRet {
			return false
		}
		if len(f.Operands(next)) > 0 && f.Op(f.Operand(next, 0).Inst()) == ir.OpPhi && f.BlockOf(f.Operand(next, 0).Inst()) == b.IR {
			for n := c.Blocks[c.Index[f.BlockOf(i)]].Copies; n != 0; n = c.Copies[n].Next {
				if c.Copies[n].Phi == schedule.ID(f.Operand(next, 0).Inst()) {
					result = c.Copies[n].From
				}
			}
		}
	}
	switch {
	case f.Op(next) != ir.OpRet:
		return false
	case len(f.Operands(next)) == 0:
		// A result on the x87 stack must be popped even if nothing needs it.
		k.regs = k.resultRegisters(k.regs[:0], in.Type)
		return !slices.Contains(k.regs, None)
	case c.IsTuple(in.Type):
		return in.Type == f.ResultType() && k.isRebuilt(f.Operand(next, 0), i)
	}
	if result == 0 {
		result = f.Operand(next, 0)
	}
	ours, theirs := k.passingOf(m.ResultAttrs(f.Attrs)), k.passingOf(m.ResultAttrs(in.Attrs))
	return result == i.Value() && (!ours.signed || theirs.signed) && (!ours.unsigned || theirs.unsigned)
}

// isRebuilt reports whether the struct that a ret returns has each result of a call in its own field.
func (k *caller) isRebuilt(tuple ir.Value, call ir.Inst) bool {
	f := k.c.F
	for i := tuple.Inst(); i != 0; i = f.Operand(i, 0).Inst() {
		part := f.Operand(i, 1).Inst()
		if f.Op(part) != ir.OpExtractValue || f.Operand(part, 0) != call.Value() || f.Operand(part, 1) != f.Operand(i, 2) {
			return false
		}
	}
	return true
}

// handsOnResult reports whether the call under way gets the function's own sret parameter as its sret, and so returns the same address.
func (k *caller) handsOnResult(args []ir.Value) bool {
	isResult := func(at Location) bool { return at.result }
	theirs := slices.IndexFunc(k.assignment.Locations, isResult)
	return theirs >= 0 && k.c.F.ResultType() == ir.Void && args[theirs] == ir.Arg(slices.IndexFunc(k.c.Parameters.Locations, isResult))
}
