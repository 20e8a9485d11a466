package scalar

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// argAccess returns what a call with some effects may do through one of its pointer arguments.
func (b *body) argAccess(call ir.Inst, n int, effects ir.MemoryEffects) ir.Access {
	has := func(kind ir.AttrKind) bool { return b.f.ArgAttr(call, n, kind).Kind != ir.AttrNone }
	switch id := b.f.CalledIntrinsic(call); {
	case id.IsLifetimeMarker() || id.IsMemIntrinsic() && n == 0:
		return ir.Writes
	case id.IsMemIntrinsic() || has(ir.AttrByVal):
		return ir.Reads
	case has(ir.AttrReadOnly) || has(ir.AttrReadNone):
		return effects.On(ir.ArgMem) & ir.Reads
	}
	return effects.On(ir.ArgMem)
}

// isLibraryCall reports whether a direct call may be taken for one of the C library's function of that name.
func (b *body) isLibraryCall(call ir.Inst) bool {
	callee, attrs := b.f.CalledFunction(call), b.m.FunctionAttrs(b.f.Attrs)
	_, none := b.m.StringAttr(attrs, "no-builtins")
	_, notThis := b.m.StringAttr(attrs, "no-builtin-"+callee.Name())
	return callee.IsDeclaration() && !none && !notThis && !b.f.CallHasAttr(call, ir.AttrNoBuiltin)
}

// passesByValue reports whether a call copies an argument from memory, which the callee's own effects leave out.
func (b *body) passesByValue(call ir.Inst) bool {
	for n := range b.f.Args(call) {
		if b.f.ArgAttr(call, n, ir.AttrByVal).Kind != ir.AttrNone {
			return true
		}
	}
	return false
}

// mayThrow reports whether a call may unwind.
func (b *body) mayThrow(call ir.Inst) bool {
	if callee := b.f.Callee(call); b.m.ConstKind(callee) == ir.ConstAsm {
		return b.m.AsmOf(callee).Throw
	}
	// A front end need not declare a target's intrinsic as nounwind, and an invoke cannot call one.
	if id := b.f.CalledIntrinsic(call); id != ir.NotIntrinsic && !id.IsKnown() {
		return false
	}
	return !b.f.CallHasAttr(call, ir.AttrNoUnwind)
}

// memoryLength returns the bytes that a memcpy, memmove or memset touches. It is unknownSize if that is
// no constant, if the call is volatile, and for any other instruction.
func (b *body) memoryLength(i ir.Inst) int64 {
	if b.f.Op(i) != ir.OpCall || !b.f.CalledIntrinsic(i).IsMemIntrinsic() {
		return unknownSize
	}
	if args := b.f.Args(i); len(args) == 4 && b.m.IsZero(args[3]) {
		if n := analysis.ConstantSize(b.m, args[2]); n < maxOffset {
			return n
		}
	}
	return unknownSize
}

// argAlign returns the alignment that a call promises of a pointer argument.
func (b *body) argAlign(call ir.Inst, n int) ir.Align {
	return ir.AlignOf(max(b.f.ArgAttr(call, n, ir.AttrAlign).Int, 1))
}

// isVolatileCall reports whether a call is a volatile memory intrinsic, or assembly with side effects.
func (b *body) isVolatileCall(call ir.Inst) bool {
	if callee := b.f.Callee(call); b.m.ConstKind(callee) == ir.ConstAsm {
		return b.m.AsmOf(callee).SideEffect
	}
	args := b.f.Args(call)
	return b.f.CalledIntrinsic(call).IsMemIntrinsic() && !b.m.IsZero(args[len(args)-1])
}

// inspectsFrame reports whether an intrinsic tells where its function was called from, or where its stack frame is.
func inspectsFrame(id ir.IntrinsicID) bool {
	return id == ir.IntrReturnaddress || id == ir.IntrAddressofreturnaddress || id == ir.IntrFrameaddress || id == ir.IntrSponentry || id == ir.IntrStackaddress
}
