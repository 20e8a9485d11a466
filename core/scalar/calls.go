package scalar

import "github.com/tenon/tenon/core/ir"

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
