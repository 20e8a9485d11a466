package legalize

import (
	"slices"
	"strconv"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
)

// flatTypes appends the legal types that a type consists of.
func flatTypes(s *shapes, dst []ir.Type, t ir.Type) []ir.Type {
	if s.isLegal(t) {
		return append(dst, t)
	}
	for _, member := range s.shapeOf(t).members {
		if dst = flatTypes(s, dst, member); len(dst) > MaxMembers {
			refuse.Construct("a value of more than %d elements outside memory", MaxMembers)
		}
	}
	return dst
}

// carrier returns the legal type whose register the ABI passes a value in, where that is not
// simply the register of each member. The value is in its lowest bits.
func carrier(b *builder, t ir.Type) ir.Type {
	if !b.rules.SoftFloatsInRegisters || b.isLegal(t) {
		return 0
	}
	vector := b.isVector(t)
	if !t.IsFloat() && !(vector && (isShort(b.m.Elem(t)) || b.rules.Homogeneous && b.m.Elem(t) != ir.I1)) {
		return 0
	}
	switch size := b.m.Layout().BitSize(t); {
	case size == 16 && !vector:
		return ir.Float
	case size == 64 && b.rules.Homogeneous:
		return ir.Double
	case size == 128 && !b.inRegisters(t) || size < 128 && !b.rules.Homogeneous:
		return registerOf(b, ir.I64)
	}
	return 0
}

// passedTypes appends the types of the registers that a value is passed in.
func passedTypes(b *builder, dst []ir.Type, t ir.Type) []ir.Type {
	if c := carrier(b, t); c != 0 {
		return append(dst, c)
	}
	if b.formOf(t) != fields {
		return flatTypes(&b.shapes, dst, t)
	}
	flatTypes(&b.shapes, nil, t) // refuses what is too large
	for _, member := range b.shapeOf(t).members {
		dst = passedTypes(b, dst, member)
	}
	return dst
}

// pass appends the values of those types. attrs say how an odd integer is extended.
func pass(b *builder, dst []ir.Value, v ir.Value, attrs ir.AttrSet) []ir.Value {
	m, t := b.m, b.typeOf(v)
	switch c, signed := carrier(b, t), m.HasAttr(attrs, ir.AttrSignExt); {
	case c != 0 && m.Layout().BitSize(c) == m.Layout().BitSize(t):
		return append(dst, b.bitcast(v, c))
	case c != 0:
		return append(dst, b.bitcast(b.zext(toInteger(b, v), m.IntType(int(m.Layout().BitSize(c)))), c))
	case b.formOf(t) == words && (signed || m.HasAttr(attrs, ir.AttrZeroExt)):
		return append(dst, extendedWords(b, v, signed)...)
	case b.formOf(t) != fields:
		return b.flatten(dst, v)
	}
	for _, member := range b.members(v) {
		dst = pass(b, dst, member, 0)
	}
	return dst
}

// receive is the inverse of pass: it takes values from the front of a list.
func receive(b *builder, t ir.Type, from *[]ir.Value) ir.Value {
	next := func(ir.Type) ir.Value {
		v := (*from)[0]
		*from = (*from)[1:]
		return v
	}
	switch c, layout := carrier(b, t), b.m.Layout(); {
	case c != 0 && layout.BitSize(c) == layout.BitSize(t):
		return b.bitcast(next(c), t)
	case c != 0:
		return fromInteger(b, b.zext(toInteger(b, next(c)), b.m.IntType(int(layout.BitSize(t)))), t)
	case b.formOf(t) == mask:
		// Only the lowest bit of each lane is passed.
		return b.cast(ir.OpTrunc, b.assemble(b.shapeOf(t).members[0], next), t)
	case b.formOf(t) != fields:
		return b.assemble(t, next)
	}
	return b.build(t, func(_ int, member ir.Type) ir.Value { return receive(b, member, from) })
}

// A signature is the flattened form of a function's or a call's types and attributes.
type signature struct {
	params   []ir.Type
	attrs    []ir.AttrSet
	results  []ir.Type
	inMemory bool // the result goes through a first parameter
}

func newSignature(b *builder, result ir.Type) *signature {
	s := new(signature)
	if result != ir.Void {
		s.results = passedTypes(b, nil, result)
	}
	floats := 0
	for _, t := range s.results {
		if t.IsFloat() || b.isVector(t) {
			floats++
		}
	}
	if r := b.rules; floats > r.FloatResults || len(s.results)-floats > r.IntResults || r.OneResult && len(s.results) > 1 {
		s.results, s.inMemory = nil, true
		s.params, s.attrs = []ir.Type{ir.Ptr}, []ir.AttrSet{b.m.AttrSet(ir.Attr{Kind: ir.AttrSRet, Type: result})}
	}
	return s
}

func (s *signature) add(b *builder, t ir.Type, attrs ir.AttrSet) {
	m, first := b.m, len(s.params)
	s.params = passedTypes(b, s.params, t)
	count, rest := len(s.params)-first, ir.AttrSet(0)
	if count == 0 {
		return
	}
	switch {
	case (b.formOf(t) == words || t == ir.FP128) && count >= 2 && (b.rules.Homogeneous || b.width(t) == 128):
		// Two words go as C's __int128 does. On AArch64, LLVM starts any wide integer so, and the rest of it follows word by word.
		s.attrs = append(s.attrs, m.AttrSet(ir.Attr{Kind: ir.AttrAlignStack, Int: 16}))
		attrs, count = partAttrs(m, 8), count-1
	case m.Kind(t) == ir.KindArray && b.rules.Homogeneous && isHomogeneous(m, s.params[first:]):
		rest = partAttrs(m, m.Layout().Size(t)/uint64(count))
	}
	s.attrs = append(s.attrs, attrs)
	for range count - 1 {
		s.attrs = append(s.attrs, rest)
	}
}

// isHomogeneous reports whether the parts of an array stay together: they are alike, and not integers narrower than a word.
func isHomogeneous(m *ir.Module, parts []ir.Type) bool {
	like := func(t ir.Type) ir.Type {
		if m.IsPointer(t) {
			return ir.I64
		}
		return t
	}
	return (parts[0] < ir.I1 || parts[0] >= ir.I64) && !slices.ContainsFunc(parts, func(t ir.Type) bool { return like(t) != like(parts[0]) })
}

func partAttrs(m *ir.Module, stride uint64) ir.AttrSet {
	return m.AttrSet(ir.Attr{Kind: ir.AttrString, Key: PartAttr, Value: strconv.FormatUint(stride, 10)})
}

func (s *signature) resultType(m *ir.Module) ir.Type {
	switch len(s.results) {
	case 0:
		return ir.Void
	case 1:
		return s.results[0]
	}
	return m.StructType(false, s.results...)
}

func (s *signature) attrList(m *ir.Module, old ir.AttrList) ir.AttrList {
	var result ir.AttrSet
	if len(s.results) == 1 {
		result = m.ResultAttrs(old)
	}
	return m.AttrList(m.FunctionAttrs(old), result, s.attrs...)
}

// flattenParameters gives the builder's function a legal type. It appends what stands for each old
// parameter, and returns the memory for the result, if there is any.
func flattenParameters(b *builder, args []ir.Value) (_ []ir.Value, result ir.Value) {
	m, f := b.m, b.f
	old, unchanged := f.ParamTypes(), b.isLegal(f.ResultType())
	for n, t := range old {
		args, unchanged = append(args, ir.Arg(n)), unchanged && b.isLegal(t)
	}
	if unchanged {
		return args, 0
	}
	s := newSignature(b, f.ResultType())
	for n, t := range old {
		requireNarrow(b, t)
		s.add(b, t, m.ParamAttrs(f.Attrs, n))
	}
	requireNarrow(b, f.ResultType())
	f.ValueType, f.Attrs = m.FunctionType(s.resultType(m), s.params, m.IsVariadic(f.ValueType)), s.attrList(m, f.Attrs)
	flat := make([]ir.Value, len(s.params))
	for n := range flat {
		flat[n] = ir.Arg(n)
	}
	if s.inMemory {
		result, flat = flat[0], flat[1:]
	}
	for n, t := range old {
		args[n] = receive(b, t, &flat)
	}
	return args, result
}

// requireNarrow refuses a vector that the ABI passes in a register of more than 128 bits.
func requireNarrow(b *builder, t ir.Type) {
	if b.rules.WideRegisters && b.isVector(t) && b.m.Layout().BitSize(t) > 128 {
		b.refuseOperation("passing an AVX register", t)
	}
}

func flattenReturn(b *builder, v, memory ir.Value) {
	ret := ir.Info{Op: ir.OpRet, Type: ir.Void}
	t := b.f.ResultType()
	if memory != 0 {
		b.store(v, memory)
	}
	if t == ir.Void {
		b.insert(ret)
		return
	}
	parts := pass(b, nil, v, b.m.ResultAttrs(b.f.Attrs))
	if len(parts) == 1 {
		b.insert(ret, parts[0])
		return
	}
	tuple := b.m.Poison(t)
	for n, part := range parts {
		tuple = b.insert(ir.Info{Op: ir.OpInsertValue, Type: t}, tuple, part, b.index(n))
	}
	b.insert(ret, tuple)
}

func expandCall(b *builder, o operation) ir.Value {
	m, callee, args := b.m, o.args[0], o.args[1:]
	var destinations []ir.Value
	if o.Op == ir.OpInvoke {
		args, destinations = args[:len(args)-2], args[len(args)-2:]
	}
	id := m.FunctionOf(callee).IntrinsicID()
	for bundle := range m.BundleShapes(o.Bundles) {
		if id == ir.NotIntrinsic {
			refuse.Construct("the operand bundle %q", bundle.Tag)
		}
		args = args[:len(args)-bundle.Operands]
	}
	if id != ir.NotIntrinsic {
		result := expandIntrinsic(b, intrinsicCall{id, o.Type, args, callee})
		if o.Op == ir.OpInvoke {
			b.insert(ir.Info{Op: ir.OpBr, Type: ir.Void}, destinations[0])
		}
		return result
	}

	s, operands := newSignature(b, o.Type), []ir.Value{callee}
	if m.ConstKind(callee) == ir.ConstAsm {
		requireAsmRegisters(b, o.Type, args)
		for output, input := range tiesToMemory(m, callee) {
			b.store(args[input], args[output])
		}
		if o.Type != ir.Void {
			s = &signature{results: passedTypes(b, nil, o.Type)}
		}
	}
	if s.inMemory {
		if o.Flags&ir.MustTail != 0 {
			b.refuseOperation("a musttail call with a result in memory", o.Type)
		}
		operands, o.Flags = append(operands, b.temporary(o.Type)), o.Flags&^ir.Tail
	}
	requireNarrow(b, o.Type)
	fixed := len(s.params)
	for n, arg := range args {
		attrs := m.ParamAttrs(o.Attrs, n)
		if declared := m.FunctionOf(callee); declared != nil && declared.ValueType == o.Elem {
			// The flattened call no longer has its callee's type, and so cannot leave any attribute to that.
			attrs = m.AddAttrs(m.ParamAttrs(declared.Attrs, n), slices.Collect(m.Attrs(attrs))...)
		}
		requireNarrow(b, b.typeOf(arg))
		s.add(b, b.typeOf(arg), attrs)
		if operands = pass(b, operands, arg, attrs); n < len(m.Params(o.Elem)) {
			fixed = len(s.params)
		}
	}
	in := o.Info
	in.Type, in.Attrs = s.resultType(m), s.attrList(m, o.Attrs)
	in.Elem = m.FunctionType(in.Type, s.params[:fixed], m.IsVariadic(o.Elem))
	if o.Op == ir.OpCall {
		return callResult(b, o.Type, s, b.insert(in, operands...), operands)
	}
	// The result exists only on the normal edge, so it is taken apart in a block on that edge.
	normal := b.newBlock()
	call := b.insert(in, append(operands, normal.Value(), destinations[1])...)
	b.unwinds[b.origin], b.at = b.at.Block, b.f.End(normal)
	result := callResult(b, o.Type, s, call, operands)
	b.insert(ir.Info{Op: ir.OpBr, Type: ir.Void}, destinations[0])
	return result
}

func callResult(b *builder, t ir.Type, s *signature, call ir.Value, operands []ir.Value) ir.Value {
	flat := []ir.Value{call}
	switch {
	case t == ir.Void:
		return 0
	case s.inMemory:
		return b.load(t, operands[1])
	case len(s.results) > 1:
		flat = b.members(takeApart(b, call))
	}
	return receive(b, t, &flat)
}
