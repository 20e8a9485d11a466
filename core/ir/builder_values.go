package ir

import "slices"

func (b *Builder) arithmetic(onInts, onFloats Opcode, left, right Value) Value {
	if b.F.Module.Scalar(b.typeOf(onInts, left)).IsFloat() {
		return b.Binary(onFloats, left, right)
	}
	return b.Binary(onInts, left, right)
}

// Add inserts an add or an fadd, as the type says. Binary has the operations whose meaning depends on a sign.
func (b *Builder) Add(left, right Value) Value { return b.arithmetic(OpAdd, OpFAdd, left, right) }

// Sub inserts a sub or an fsub.
func (b *Builder) Sub(left, right Value) Value { return b.arithmetic(OpSub, OpFSub, left, right) }

// Mul inserts a mul or an fmul.
func (b *Builder) Mul(left, right Value) Value { return b.arithmetic(OpMul, OpFMul, left, right) }

// Neg negates integers or floating point.
func (b *Builder) Neg(v Value) Value {
	m, t := b.F.Module, b.typeOf(OpSub, v)
	if m.Scalar(t).IsFloat() {
		return b.Emit(Info{Op: OpFNeg, Type: t}, v).Value()
	}
	return b.Binary(OpSub, m.Zero(t), v)
}

// Not inverts each bit of integers.
func (b *Builder) Not(v Value) Value {
	m, t := b.F.Module, b.typeOf(OpXor, v)
	b.require(m.IsInt(m.Scalar(t)), OpXor, "needs integers")
	ones := m.Int(m.Scalar(t), -1)
	if m.IsScalable(t) {
		ones = m.Compound(ConstSplat, t, ones)
	} else if m.Kind(t) == KindVector {
		// Releases before 19 cannot read a splat.
		ones = m.Aggregate(t, slices.Repeat([]Value{ones}, int(m.Len(t)))...)
	}
	return b.Binary(OpXor, v, ones)
}

// WithFlags gives the instruction that computes a value more flags, such as NSW or FastMath, and returns the value.
func (b *Builder) WithFlags(flags Flags, v Value) Value {
	op := b.F.Op(v.Inst())
	allowed := op.AllowedFlags()
	if op == OpCall {
		allowed |= TailFlags
	}
	b.require(flags&^allowed == 0, op, "cannot have these flags")
	b.F.insts[v.Inst()].Flags |= flags
	return v
}

// Convert turns numbers into numbers of another type, with whichever cast that takes.
// signed says how the integers on either side are read.
func (b *Builder) Convert(v Value, to Type, signed bool) Value {
	casts := [...]Opcode{OpZExt, OpUIToFP, OpFPToUI, OpTrunc, OpFPExt, OpFPTrunc}
	if signed {
		casts[0], casts[1], casts[2] = OpSExt, OpSIToFP, OpFPToSI
	}
	from := b.typeOf(casts[0], v)
	for _, op := range casts {
		if from == to || b.F.Module.CanCast(op, from, to) {
			return b.Cast(op, v, to)
		}
	}
	panic("ir: in @" + b.F.name + ", Convert needs two types of number, of different widths if both are floating point")
}

// Freeze returns a value, or some fixed value in place of undef or poison.
func (b *Builder) Freeze(v Value) Value {
	return b.Emit(Info{Op: OpFreeze, Type: b.typeOf(OpFreeze, v)}, v).Value()
}

func (b *Builder) requireElement(op Opcode, vector, index Value) Type {
	m, t := b.F.Module, b.typeOf(op, vector)
	b.require(m.Kind(t) == KindVector && m.IsInt(b.typeOf(op, index)), op, "needs a vector and an integer index")
	return m.Elem(t)
}

// ExtractElement reads an element of a vector.
func (b *Builder) ExtractElement(vector, index Value) Value {
	return b.Emit(Info{Op: OpExtractElement, Type: b.requireElement(OpExtractElement, vector, index)}, vector, index).Value()
}

// InsertElement returns a vector with one element replaced.
func (b *Builder) InsertElement(vector, element, index Value) Value {
	const op = OpInsertElement
	b.require(b.requireElement(op, vector, index) == b.typeOf(op, element), op, "needs an element of the vector's type")
	return b.Emit(Info{Op: op, Type: b.F.TypeOf(vector)}, vector, element, index).Value()
}

// Shuffle picks elements from two vectors, which are numbered one after the other. A negative index gives poison.
func (b *Builder) Shuffle(left, right Value, indices ...int) Value {
	const op = OpShuffleVector
	m, t := b.F.Module, b.typeOf(op, left)
	b.require(m.Kind(t) == KindVector && !m.IsScalable(t) && t == b.typeOf(op, right), op, "needs two vectors of one type and a fixed length")
	b.require(len(indices) > 0, op, "needs an index")
	mask := make([]Value, len(indices))
	for n, index := range indices {
		b.require(index < 2*int(m.Len(t)), op, "finds no element ", index)
		if mask[n] = m.Int(I32, int64(index)); index < 0 {
			mask[n] = m.Poison(I32)
		}
	}
	maskType := m.VectorType(uint64(len(mask)), I32, false)
	return b.Emit(Info{Op: op, Type: m.WithScalar(maskType, m.Elem(t))}, left, right, m.Aggregate(maskType, mask...)).Value()
}

// AddString adds a private constant that holds text and a terminating zero.
func (m *Module) AddString(name, text string) *Global {
	g := m.AddVariable(name, m.Bytes(text+"\x00"))
	g.Linkage, g.Constant, g.UnnamedAddr, g.Align = Private, true, GlobalUnnamedAddr, AlignOf(1)
	return g
}

// AddAttrs gives the function itself attributes that have no argument.
func (f *Function) AddAttrs(kinds ...AttrKind) {
	m := f.Module
	f.Attrs = m.WithFunctionAttrs(f.Attrs, m.AddFlagAttrs(m.FunctionAttrs(f.Attrs), kinds...))
}

// AddParamAttrs gives a parameter attributes.
func (f *Function) AddParamAttrs(n int, attrs ...Attr) {
	m := f.Module
	f.Attrs = m.WithParamAttrs(f.Attrs, n, m.AddAttrs(m.ParamAttrs(f.Attrs, n), attrs...))
}
