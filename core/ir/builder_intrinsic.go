package ir

import (
	"slices"
	"strings"
)

// DeclareIntrinsic returns the declaration of an intrinsic with a function type, and adds it, with
// its mangled name and its attributes, if need be. It is safe under EachFunction. It returns nil if
// the intrinsic does not have that type.
func (m *Module) DeclareIntrinsic(id IntrinsicID, t Type) *Function {
	form, ok := m.MatchIntrinsic(id, t)
	if !ok || !id.IsKnown() {
		return nil
	}
	name := m.mangledName(id, form.overloads)
	if f := m.LookupFunction(name); f != nil {
		return f
	}
	return m.Declare(name, t, m.intrinsicAttrs(id, form))
}

func (m *Module) mangledName(id IntrinsicID, overloads []Type) string {
	bare := id.String()
	if since := mangledSince[id.Name()]; since != 0 && overloads[0] == Ptr && (m.Dialect.Version < since || m.Lookup(bare) != nil) {
		return bare
	}
	name := append(make([]byte, 0, 64), bare...)
	for _, t := range overloads {
		name = m.appendMangled(append(name, '.'), t)
	}
	return string(name)
}

func (m *Module) intrinsicAttrs(id IntrinsicID, form IntrinsicForm) AttrList {
	function := m.WithEffects(0, id.Effects())
	for kind := range NumAttrKinds {
		if id.HasAttr(kind) {
			function = m.AddFlagAttrs(function, kind)
		}
	}
	params := make([]AttrSet, len(form.params))
	for n, word := range form.params {
		switch _, access, _ := strings.Cut(word, ":"); {
		case form.IsImmediate(n):
			params[n] = m.AddFlagAttrs(0, AttrImmArg)
		case access == "r":
			params[n] = m.AttrSet(m.Dialect.NoCapture(), Attr{Kind: AttrReadOnly})
		case access == "w":
			params[n] = m.AttrSet(m.Dialect.NoCapture(), Attr{Kind: AttrWriteOnly})
		case access == "n":
			params[n] = m.AttrSet(m.Dialect.NoCapture())
		}
	}
	return m.AttrList(function, 0, params...)
}

// WithEffects returns a function's attributes with other effects on memory, as the module's dialect spells
// them. LLVM 15 cannot spell every MemoryEffects, and gets the nearest that allows more.
func (m *Module) WithEffects(function AttrSet, effects MemoryEffects) AttrSet {
	function = m.RemoveAttrs(function, MemoryAttrs...)
	switch {
	case effects == anyMemory:
		return function
	case m.Dialect.Version >= VersionMemoryAttr:
		return m.AddAttrs(function, Attr{Kind: AttrMemory, Int: uint64(effects)})
	case effects == noMemory:
		return m.AddFlagAttrs(function, AttrReadNone)
	case effects.Any() == Reads:
		function = m.AddFlagAttrs(function, AttrReadOnly)
	case effects.Any() == Writes:
		function = m.AddFlagAttrs(function, AttrWriteOnly)
	}
	switch {
	case effects.With(ArgMem, 0) == 0:
		return m.AddFlagAttrs(function, AttrArgMemOnly)
	case effects.With(InaccessibleMem, 0) == 0:
		return m.AddFlagAttrs(function, AttrInaccessibleMemOnly)
	case effects.With(ArgMem, 0).With(InaccessibleMem, 0) == 0:
		return m.AddFlagAttrs(function, AttrInaccessibleMemOrArgMemOnly)
	}
	return function
}

// intrinsicType returns the type of the declaration that a call with these arguments needs.
func (f *Function) intrinsicType(id IntrinsicID, result Type, args []Value) Type {
	params := make([]Type, 0, 8)
	for _, arg := range args {
		params = append(params, f.TypeOf(arg))
	}
	text := intrinsics[id].signature
	variadic := strings.HasSuffix(text, "...)")
	if variadic {
		params = params[:min(len(params), len(parseSignature(text).params))]
	}
	return f.Module.FunctionType(result, params, variadic)
}

func (b *Builder) intrinsicType(id IntrinsicID, result Type, args []Value) Type {
	for _, arg := range args {
		b.typeOf(OpCall, arg)
	}
	return b.F.intrinsicType(id, result, args)
}

// CallIntrinsic calls an intrinsic, and declares it for the types of the result and the arguments.
func (b *Builder) CallIntrinsic(id IntrinsicID, result Type, args ...Value) Inst {
	callee := b.F.Module.DeclareIntrinsic(id, b.intrinsicType(id, result, args))
	if callee == nil {
		b.require(false, OpCall, "has a result or arguments that do not fit "+id.String())
	}
	return b.Call(callee, args...)
}

// Intrinsic is CallIntrinsic by name, such as "llvm.fabs" or "llvm.fabs.f64". It also calls an
// intrinsic that is not in the table, which needs its full name and is taken not to throw.
func (b *Builder) Intrinsic(name string, result Type, args ...Value) Inst {
	m, id := b.F.Module, LookupIntrinsic(name)
	t := b.intrinsicType(id, result, args)
	attrs := m.AttrList(m.AddFlagAttrs(0, AttrNoUnwind), 0)
	if form, ok := m.MatchIntrinsic(id, t); ok && id.IsKnown() {
		if attrs = m.intrinsicAttrs(id, form); name == id.String() {
			name = m.mangledName(id, form.overloads)
		}
	}
	return b.Call(m.Declare(name, t, attrs), args...)
}

// RedeclareIntrinsic makes a call of a known intrinsic use the overload for the types that its arguments now have.
func (f *Function) RedeclareIntrinsic(call Inst) {
	id := f.CalledIntrinsic(call)
	callee := f.Module.DeclareIntrinsic(id, f.intrinsicType(id, f.insts[call].Type, f.Args(call)))
	if callee == nil {
		panic("ir: in @" + f.name + ", a call has arguments that do not fit " + id.String())
	}
	f.SetOperand(call, 0, callee.Value())
	f.insts[call].Elem = callee.ValueType
}

// LifetimeStart says that an alloca's content matters from here on.
func (b *Builder) LifetimeStart(alloca Value) Inst { return b.lifetime(IntrLifetimeStart, alloca) }

// LifetimeEnd says that an alloca's content no longer matters.
func (b *Builder) LifetimeEnd(alloca Value) Inst { return b.lifetime(IntrLifetimeEnd, alloca) }

func (b *Builder) lifetime(id IntrinsicID, alloca Value) Inst {
	m, args := b.F.Module, []Value{alloca}
	sized := m.Dialect.Version < VersionUnsizedLifetime
	if declared := m.LookupFunction(m.mangledName(id, []Type{b.typeOf(OpCall, alloca)})); declared != nil {
		sized = declared.NumParams() == 2
	}
	if sized {
		size := int64(-1)
		if b.F.Op(alloca.Inst()) == OpAlloca {
			if bytes, ok := b.F.AllocaSize(alloca.Inst()); ok {
				size = int64(bytes)
			}
		}
		args = slices.Insert(args, 0, m.Int(I64, size))
	}
	return b.CallIntrinsic(id, Void, args...)
}

// MemCpy copies bytes between objects that do not overlap, both with the given alignment.
// For a size that is known only at run time, use b.CallIntrinsic(IntrMemcpy, Void, to, from, size, m.Bool(false)).
func (b *Builder) MemCpy(to, from Value, size, align uint64) Inst {
	m := b.F.Module
	i := b.CallIntrinsic(IntrMemcpy, Void, to, from, m.Int(I64, int64(size)), m.Bool(false))
	aligned := m.AttrSet(Attr{Kind: AttrAlign, Int: max(align, 1)})
	b.F.insts[i].Attrs = m.AttrList(0, 0, aligned, aligned)
	return i
}

// MemSet fills bytes with one value.
func (b *Builder) MemSet(to Value, fill byte, size, align uint64) Inst {
	m := b.F.Module
	i := b.CallIntrinsic(IntrMemset, Void, to, m.Int(I8, int64(fill)), m.Int(I64, int64(size)), m.Bool(false))
	b.F.insts[i].Attrs = m.AttrList(0, 0, m.AttrSet(Attr{Kind: AttrAlign, Int: max(align, 1)}))
	return i
}
