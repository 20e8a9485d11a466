package lower

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

// A Context is what a Target works with: the schedule, the buffer, and registers for the current instruction.
//
// An instruction asks for its operands and temporaries first, and for its result last. Every register
// that it is given stays as it is until the instruction ends. Asking may write code that changes the flags, unless it is for a result that starts with no value.
type Context struct {
	asm.Buffer
	schedule.Plan
	Regs regalloc.State

	Features target.Features
	// Base is the register that offsets in the frame count from.
	Base Reg
	// Parameters is where the function's own are.
	Parameters Assignment
	// OutgoingBytes is the room for arguments at the bottom of the stack.
	OutgoingBytes int32
	// StackAlign is what the stack pointer is a multiple of at a call.
	StackAlign int32
	// HasFramePointer is known from the start. MakesCall is set by any code that calls.
	HasFramePointer, MakesCall bool
	// Lead is that of the Frame.
	Lead int32
	// Far says that the function is longer than the machine's Reach.
	Far bool

	allocatable Set // without the registers that hold the frame

	options Options
	target  Target
	offsets []int32 // in the frame, for each alloca
	into    Reg     // the register that a deferred instruction is being evaluated into, or None
	pool    pool

	invariants invariants
}

// Use returns a register that holds a value, and must not be changed.
func (c *Context) Use(v ir.Value) Reg {
	v, id := c.Resolve(v)
	switch kind := c.Values[id].Kind; {
	case kind == schedule.Computed:
		return c.Regs.Load(id)
	case kind != schedule.Deferred:
		if r := c.Invariant(v); r != None {
			return r
		}
	}
	r := c.Regs.Temp(c.ClassOf(c.F.TypeOf(v)))
	c.LoadInto(r, v)
	return r
}

// Spilled returns the slot of a value that is best read from memory: it is in no register, and has no later use in the block.
func (c *Context) Spilled(v ir.Value) (offset int32, ok bool) {
	_, id := c.Resolve(v)
	if c.Values[id].Kind != schedule.Computed || c.Regs.Reg(id) != None || c.Regs.UsedAgain(id) {
		return 0, false
	}
	return c.Regs.StoredSlot(id), true
}

// InRegister returns the register that holds a value now, or None.
func (c *Context) InRegister(v ir.Value) Reg {
	_, id := c.Resolve(v)
	return c.Regs.Reg(id)
}

// Dies reports whether a value is in a register that is free after the current instruction.
func (c *Context) Dies(v ir.Value) bool {
	_, id := c.Resolve(v)
	return c.into == None && c.Regs.Reg(id) != None && !c.Regs.Outlives(id)
}

// LoadInto puts a value in a register that the instruction has already.
func (c *Context) LoadInto(to Reg, v ir.Value) {
	v, id := c.Resolve(v)
	switch value, from := &c.Values[id], c.Regs.Reg(id); {
	case value.Kind == schedule.Deferred:
		outer, locked := c.into, c.Regs.Locked()
		c.into = to
		c.target.Emit(ir.Inst(id))
		c.into = outer
		c.Regs.Unlock(locked)
	case value.Kind != schedule.Computed:
		c.target.Materialize(to, v)
	case from == None:
		c.target.Reload(to, c.Regs.StoredSlot(id), value.Bytes)
	case from != to:
		c.Regs.Touch(from)
		c.target.Move(to, from)
	}
}

// Temp returns a register that the instruction may change.
func (c *Context) Temp(class schedule.Class) Reg { return c.Regs.Temp(class) }

// Copy returns a temporary that starts with a value.
func (c *Context) Copy(v ir.Value) Reg {
	r := c.Temp(c.ClassOf(c.F.TypeOf(v)))
	c.LoadInto(r, v)
	return r
}

// UseIn is Use for a given register. It must be the instruction's first request.
func (c *Context) UseIn(r Reg, v ir.Value) {
	if c.InRegister(v) == r {
		c.Regs.Lock(r)
		return
	}
	c.Regs.Claim(r.Set())
	c.LoadInto(r, v)
}

// Result returns the register for an instruction's result. It may be that of an operand or a temporary,
// so only the last machine instruction that reads those may write it.
func (c *Context) Result(i ir.Inst) Reg {
	if c.into == None {
		c.Regs.Release()
	}
	return c.Fresh(i)
}

// Fresh is Result for a register that differs from all others of the instruction.
func (c *Context) Fresh(i ir.Inst) Reg {
	if c.into != None {
		return c.into
	}
	r := c.Regs.Choose(schedule.ID(i))
	c.Regs.Define(schedule.ID(i), r)
	return r
}

// Reuse is Result for an instruction that overwrites an operand: the register starts with v. It is
// not that of any other operand, unless that is v too.
func (c *Context) Reuse(i ir.Inst, v ir.Value) Reg {
	if c.Dies(v) {
		r, preferred := c.InRegister(v), c.Regs.Preferred(schedule.ID(i))
		if preferred == r || !c.Regs.IsAvailable(preferred) {
			c.Regs.Steal(r)
			c.Regs.Define(schedule.ID(i), r)
			return r
		}
	}
	if r := c.InRegister(v); r != None {
		c.Regs.Lock(r)
	}
	r := c.Fresh(i)
	c.LoadInto(r, v)
	return r
}

// Give makes a temporary the instruction's result.
func (c *Context) Give(i ir.Inst, temp Reg) {
	if c.into == None {
		c.Regs.Define(schedule.ID(i), temp)
	} else {
		c.target.Move(c.into, temp)
	}
}

// PrefersRight reports whether a commutative instruction saves a move by overwriting its right operand.
func (c *Context) PrefersRight(i ir.Inst, left, right ir.Value) bool {
	if right.IsConst() {
		return false
	}
	if c.Dies(left) {
		return c.Dies(right) && c.InRegister(right) == c.Regs.Preferred(schedule.ID(i))
	}
	return left.IsConst() || c.Dies(right)
}

// Int returns the value of an integer constant, sign-extended, or of a pointer that is a mere number.
func (c *Context) Int(v ir.Value) (int64, bool) {
	if !v.IsConst() {
		return 0, false
	}
	if n, ok := c.M.IntValue(v); ok {
		return n, true
	}
	if c.ClassOf(c.M.ConstType(v)) != schedule.General {
		return 0, false
	}
	base, offset, ok := legalize.Address(c.M, v)
	return offset, ok && base == 0
}

// Uint is Int with zeros above the constant's width.
func (c *Context) Uint(v ir.Value) (uint64, bool) {
	n, ok := c.Int(v)
	if !ok {
		return 0, false
	}
	spare := 64 - c.Width(v)
	return uint64(n) << spare >> spare, true
}

// IsExtended reports whether a value's register is known to be extended to some bits.
func (c *Context) IsExtended(v ir.Value, bits int, signed bool) bool {
	width := c.Width(v)
	if width >= bits {
		return true
	}
	known := c.Significant(v)
	return known < width || known == width && !signed
}

// Extended is Use for a register in which the value is extended to at least some bits.
func (c *Context) Extended(v ir.Value, bits int, signed bool) Reg {
	if c.IsExtended(v, bits, signed) {
		return c.Use(v)
	}
	if n, ok := c.Int(v); ok {
		r := c.Temp(schedule.General)
		c.target.Integer(r, n)
		return r
	}
	from := c.Use(v)
	r := c.Temp(schedule.General)
	c.target.Extend(r, from, c.Width(v), signed)
	return r
}

// An Address is a sum that an instruction may be able to compute as it accesses memory.
type Address struct {
	// The start is a value in a register, a global or a blockaddress, the frame, or with none of them, null.
	Base, Symbol ir.Value
	InFrame      bool
	schedule.Offset
}

// AddressOf returns a pointer with the deferred getelementptrs that it comes from taken apart.
func (c *Context) AddressOf(pointer ir.Value) Address {
	return c.addressFrom(pointer, schedule.Offset{})
}

// AddressFor is AddressOf for the result of a getelementptr that is being computed.
func (c *Context) AddressFor(gep ir.Inst) Address {
	return c.addressFrom(c.F.Operand(gep, 0), c.Adds(gep))
}

func (c *Context) addressFrom(pointer ir.Value, sum schedule.Offset) Address {
	for {
		v, id := c.Resolve(pointer)
		kind := c.Values[id].Kind
		if id == 0 {
			symbol, offset, _ := legalize.Address(c.M, v)
			sum.Bytes += offset
			return Address{Symbol: symbol, Offset: sum}
		}
		if kind == schedule.Computed {
			return Address{Base: v, Offset: sum}
		}
		i := ir.Inst(id)
		if c.F.Op(i) == ir.OpAlloca {
			sum.Bytes += int64(c.offsets[i])
			return Address{InFrame: true, Offset: sum}
		}
		if c.F.Op(i) != ir.OpGetElementPtr || sum.Index != 0 && c.Adds(i).Index != 0 {
			return Address{Base: v, Offset: sum}
		}
		more := c.Adds(i)
		if sum.Bytes += more.Bytes; more.Index != 0 {
			sum.Index, sum.Scale = more.Index, more.Scale
		}
		pointer = c.F.Operand(i, 0)
	}
}

// IsNear reports whether a global or a blockaddress is sure to be linked with this code, and so needs no slot in the GOT.
func (c *Context) IsNear(symbol ir.Value) bool {
	g := c.M.GlobalOf(symbol)
	if g == nil {
		return true
	}
	// What is only declared may turn out to lie in a shared library, whatever dso_local says, when this code is loaded into a process.
	return g.Kind() != ir.GlobalIFunc && (g.ImpliesDSOLocal() && g.Linkage != ir.ExternWeak || g.IsEmitted() && (g.DSOLocal || !c.options.SharedLibrary))
}

// NeedsDescriptor reports whether only the loader knows where a thread-local variable is, so that its address takes a call.
func (c *Context) NeedsDescriptor(variable ir.Value) bool {
	return (c.options.SharedLibrary || c.options.Loaded) && c.M.GlobalOf(variable).ThreadLocal < ir.InitialExec
}
