package cabi

import (
	"fmt"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// Call calls the function. It returns a scalar, or 0 for Void, or the address of a new variable that holds an aggregate.
func (f *Function) Call(b *ir.Builder, args ...ir.Value) ir.Value {
	a, s := f.abi, f.signature
	types, args := slices.Concat(s.Params, f.extra), slices.Clone(args)
	if len(args) != len(types) {
		panic(fmt.Sprintf("cabi: in @%s, a call has %d arguments for %d types; WithExtra gives those of a variadic call", b.F.Name(), len(args), len(types)))
	}
	for n := range args {
		if a.require(b, types[n], args[n], fmt.Sprint("argument ", n)); n >= len(s.Params) {
			types[n], args[n] = a.promote(b, types[n], args[n])
		}
	}
	l := a.lower(s, types[len(s.Params):])
	var operands []ir.Value
	if l.result.mode == byValue {
		operands = append(operands, a.Local(b, s.Result))
	}
	for n, p := range l.params {
		switch t := types[n]; {
		case p.mode == direct || p.mode == byValue && t.IsAggregate() && isAligned(b.F, args[n], a.Align(t)):
			operands = append(operands, args[n])
		case p.mode == coerced:
			operands = append(operands, a.split(b, t, args[n], p.parts)...)
		default:
			copied := a.Local(b, t)
			a.store(b, t, args[n], copied)
			operands = append(operands, copied)
		}
	}
	call := b.CallPointer(l.irType, ir.CallC, f.address, operands...)
	b.F.Info(call).Attrs = l.attrs
	switch parts := []ir.Value{call.Value()}; {
	case s.Result.kind == kindVoid:
		return 0
	case l.result.mode == direct:
		return call.Value()
	case l.result.mode == byValue:
		return operands[0]
	case len(l.result.parts) == 2:
		return a.join(b, s.Result, []ir.Value{b.ExtractValue(call.Value(), 0), b.ExtractValue(call.Value(), 1)})
	default:
		return a.join(b, s.Result, parts[:len(l.result.parts)])
	}
}

// isAligned reports whether an address is known to have an alignment, which byval promises. A field of a packed struct may lack it.
func isAligned(f *ir.Function, address ir.Value, align uint64) bool {
	return align == 1 || f.Op(address.Inst()) == ir.OpAlloca && f.AlignOf(address.Inst()) >= align
}

// Define gives a declared function an entry block. It returns a builder at the end of that block, and the
// parameters: scalars, and the addresses of aggregates, which the function may change. End it with Return.
func (f *Function) Define() (b *ir.Builder, params []ir.Value) {
	a, l := f.abi, f.abi.lower(f.signature, nil)
	if f.IR == nil || !f.IR.IsDeclaration() || f.IR.ValueType != l.irType {
		panic("cabi: Define needs a function from Declare that has no body, and was not declared before with another type")
	}
	f.IR.Attrs = a.m.WithFunctionAttrs(l.attrs, a.m.FunctionAttrs(f.IR.Attrs))
	b = f.IR.BuildAt(f.IR.End(f.IR.NewBlock("entry")))
	var args []ir.Value
	for n := range f.IR.NumParams() {
		args = append(args, ir.Arg(n))
	}
	if l.result.mode == byValue {
		args = args[1:]
	}
	for n, p := range l.params {
		switch t := f.signature.Params[n]; p.mode {
		case direct:
			params, args = append(params, args[0]), args[1:]
		case coerced:
			params, args = append(params, a.join(b, t, args[:len(p.parts)])), args[len(p.parts):]
		default:
			params, args = append(params, a.load(b, t, args[0])), args[1:]
		}
	}
	return b, params
}

// Return returns from a function that Define began: a scalar, or 0 for Void, or the aggregate at an address.
func (f *Function) Return(b *ir.Builder, v ir.Value) {
	a, t := f.abi, f.signature.Result
	if t.kind != kindVoid {
		a.require(b, t, v, "the result")
	}
	switch p := a.lower(f.signature, nil).result; p.mode {
	case byValue:
		a.store(b, t, v, ir.Arg(0))
		v = 0
	case coerced:
		parts := a.split(b, t, v, p.parts)
		if v = append(parts, 0)[0]; len(parts) == 2 {
			v = b.InsertValue(b.InsertValue(a.m.Poison(b.F.ResultType()), parts[0], 0), parts[1], 1)
		}
	}
	b.Ret(v)
}

func (a *ABI) require(b *ir.Builder, t Type, v ir.Value, what string) {
	switch got := b.F.TypeOf(v); {
	case t.IsAggregate() && got != ir.Ptr:
		panic("cabi: in @" + b.F.Name() + ", " + what + " is an aggregate, so it must be given by its address")
	case !t.IsAggregate() && got != a.IRType(t):
		panic("cabi: in @" + b.F.Name() + ", " + what + " does not have the IRType of its C type")
	}
}

// promote applies C's default argument promotions.
func (a *ABI) promote(b *ir.Builder, t Type, v ir.Value) (Type, ir.Value) {
	switch {
	case t.kind == kindFloat:
		return Double, b.Cast(ir.OpFPExt, v, ir.Double)
	case t.bits == 0 || t.bits >= 32:
		return t, v
	case a.isSigned(t):
		return Int, b.Cast(ir.OpSExt, v, ir.I32)
	}
	return Int, b.Cast(ir.OpZExt, v, ir.I32)
}

// store writes a scalar, or copies the aggregate at an address.
func (a *ABI) store(b *ir.Builder, t Type, v, to ir.Value) {
	if t.IsAggregate() {
		b.MemCpy(to, v, a.Size(t), 1)
	} else {
		b.Store(v, to, a.Align(t))
	}
}

// load reads a scalar. An aggregate stays where it is.
func (a *ABI) load(b *ir.Builder, t Type, from ir.Value) ir.Value {
	if t.IsAggregate() {
		return from
	}
	return b.Load(a.IRType(t), from, a.Align(t))
}

// buffer makes a variable with room for a value and for its parts, which may be larger. Each part is aligned to 8 bytes.
func (a *ABI) buffer(b *ir.Builder, t Type) ir.Value {
	return a.local(b, ir.AlignUp(a.Size(t), 8), max(a.Align(t), 8))
}

// split returns the bytes of a value as parts.
func (a *ABI) split(b *ir.Builder, t Type, v ir.Value, types []ir.Type) (parts []ir.Value) {
	buffer := a.buffer(b, t)
	a.store(b, t, v, buffer)
	for n, part := range types {
		parts = append(parts, b.Load(part, b.Offset(buffer, int64(n)*int64(a.m.Layout().Size(part))), 8))
	}
	return parts
}

// join undoes split.
func (a *ABI) join(b *ir.Builder, t Type, parts []ir.Value) ir.Value {
	buffer := a.buffer(b, t)
	for n, part := range parts {
		b.Store(part, b.Offset(buffer, int64(n)*int64(a.m.Layout().Size(b.F.TypeOf(part)))), 8)
	}
	return a.load(b, t, buffer)
}
