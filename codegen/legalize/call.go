package legalize

import (
	"slices"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
)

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
	s := newSignature(b, f.CallConv, f.ResultType())
	for n, t := range old {
		s.add(b, t, m.ParamAttrs(f.Attrs, n))
	}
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
	for n, part := range parts {
		parts[n] = convertForX87(b, part, b.m.Fields(t)[n])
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

	s, operands := newSignature(b, o.CallConv, o.Type), []ir.Value{callee}
	if m.ConstKind(callee) == ir.ConstAsm {
		requireAsmRegisters(b, o.Type, args)
		for output, input := range tiesToMemory(m, callee) {
			b.store(args[input], args[output])
		}
		if o.Type != ir.Void {
			s = new(signature)
			for _, p := range partsOf(b, nil, o.Type) {
				s.results = append(s.results, p.t)
			}
		}
	}
	if s.inMemory {
		if o.Flags&ir.MustTail != 0 {
			b.refuseOperation("a musttail call with a result in memory", o.Type)
		}
		operands, o.Flags = append(operands, b.temporary(o.Type)), o.Flags&^ir.Tail
	}
	fixed := len(s.params)
	for n, arg := range args {
		attrs := m.ParamAttrs(o.Attrs, n)
		if declared := m.FunctionOf(callee); declared != nil && declared.ValueType == o.Elem {
			// The flattened call no longer has its callee's type, and so cannot leave any attribute to that.
			attrs = m.AddAttrs(m.ParamAttrs(declared.Attrs, n), slices.Collect(m.Attrs(attrs))...)
		}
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
		flat = slices.Clone(b.members(takeApart(b, call)))
		for n, p := range partsOf(b, nil, t) {
			flat[n] = convertForX87(b, flat[n], p.t)
		}
	}
	return receive(b, t, &flat)
}

// convertForX87 converts a float or a double that is returned on the x87 stack, there or back, and leaves any other part as it is.
// A conversion makes a signalling NaN quiet, which a return must not, so that is undone.
func convertForX87(b *builder, x ir.Value, to ir.Type) ir.Value {
	if b.typeOf(x) == to {
		return x
	}
	converted, slot := b.convertFloat(x, to), b.temporary(to)
	b.store(converted, slot)
	isNaN, done := b.newBlock(), b.newBlock()
	b.branch(b.compare(ir.FloatORD, x, x), done, isNaN)
	encoded := b.bitsOf(converted)
	wasQuiet := b.zext(b.lshr(b.bitsOf(x), encodings[b.typeOf(x)].fraction-1), ir.I1)
	b.store(b.xor(encoded, b.shl(b.zext(b.not(wasQuiet), b.typeOf(encoded)), encodings[to].fraction-1)), slot)
	b.jump(done)
	return b.load(to, slot)
}
