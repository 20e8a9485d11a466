package ir

import "slices"

// Build gives a declaration an entry block, and returns a builder at its end.
func (f *Function) Build() *Builder {
	if !f.IsDeclaration() {
		panic("ir: @" + f.name + " has a body already; use BuildAt")
	}
	return f.BuildAt(f.End(f.NewBlock("entry")))
}

// Terminated reports whether the builder's block ends with a terminator, so that nothing more belongs at its end.
func (b *Builder) Terminated() bool { return b.F.Op(b.F.Last(b.At.Block)).IsTerminator() }

// IndirectBr jumps to an address from BlockAddress, which must be that of one of the blocks.
func (b *Builder) IndirectBr(address Value, blocks ...Block) Inst {
	b.requirePointer(OpIndirectBr, address)
	operands := []Value{address}
	for _, block := range blocks {
		operands = append(operands, block.Value())
	}
	return b.Emit(Info{Op: OpIndirectBr}, operands...)
}

// InvokePointer is Invoke through a pointer to a function of type t.
func (b *Builder) InvokePointer(t Type, conv CallConv, callee Value, normal, unwind Block, args ...Value) Inst {
	b.typeOf(OpInvoke, normal.Value())
	b.typeOf(OpInvoke, unwind.Value())
	i := b.CallPointer(t, conv, callee, args...)
	b.F.insts[i].Op = OpInvoke
	b.F.AppendOperands(i, normal.Value(), unwind.Value())
	return i
}

// LandingPad starts a block that invokes unwind to, in a function with a Personality. A clause is
// a pointer to what is caught, or a constant array to filter by. cleanup stops any exception here.
func (b *Builder) LandingPad(t Type, cleanup bool, clauses ...Value) Value {
	b.require(cleanup || len(clauses) > 0, OpLandingPad, "needs a clause, or cleanup")
	return b.Emit(Info{Op: OpLandingPad, Type: t, Flags: Flags(flagIf(cleanup, uint32(Cleanup)))}, clauses...).Value()
}

// Resume lets the exception that a landingpad gave go on unwinding.
func (b *Builder) Resume(exception Value) Inst { return b.Emit(Info{Op: OpResume}, exception) }

// CallAsm runs inline assembly.
func (b *Builder) CallAsm(asm Asm, args ...Value) Inst {
	return b.CallPointer(asm.Type, CallC, b.F.Module.InlineAsm(asm), args...)
}

// AddBundle gives a call or an invoke one more operand bundle.
func (f *Function) AddBundle(call Inst, tag string, operands ...Value) {
	if !f.Op(call).IsCall() {
		panic("ir: in @" + f.name + ", only a call can have an operand bundle")
	}
	m, old, end := f.Module, f.Operands(call), f.callOperands(call)
	f.SetOperands(call, slices.Concat(old[:end], operands, old[end:])...)
	info := f.Info(call)
	info.Bundles = m.Bundles(append(slices.Collect(m.BundleShapes(info.Bundles)), BundleShape{tag, len(operands)})...)
}
