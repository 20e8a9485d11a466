package irtest

import (
	"slices"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// A Value is what an instruction gives at run time. The zero Value is the null pointer.
type Value struct {
	// Const is a number, a vector of numbers, or the poison of a number or a pointer.
	Const ir.Value
	// Undef has a 1 for each undefined bit. A value of more than 64 bits is undefined whole or not at all.
	Undef uint64
	// Object is what a pointer may access, and Offset is how far into it the pointer is.
	// With no Object, Offset is the address.
	Object *Object
	Offset int64
	// Members are those of an array or a struct.
	Members []Value
}

// Int returns an integer.
func (vm *Machine) Int(t ir.Type, n int64) Value { return Value{Const: vm.Module.Int(t, n)} }

// IsPoison reports whether a scalar is poison.
func (vm *Machine) IsPoison(v Value) bool { return vm.Module.ConstKind(v.Const) == ir.ConstPoison }

// IsDefined reports whether no part of a value is poison or undefined.
func (vm *Machine) IsDefined(v Value) bool {
	if v.Const != 0 && slices.ContainsFunc(vm.Module.ConstOperands(v.Const), vm.Module.IsUndefined) {
		return false
	}
	return v.Undef == 0 && !vm.IsPoison(v) && !slices.ContainsFunc(v.Members, func(v Value) bool { return !vm.IsDefined(v) })
}

func (vm *Machine) requireDefined(v Value) {
	if !vm.IsDefined(v) {
		vm.undefined("a value that must be defined is undef or poison")
	}
}

// Uint returns the unsigned value of an integer. Undef or poison is undefined behaviour here.
func (vm *Machine) Uint(v Value) uint64 {
	vm.requireDefined(v)
	n, ok := vm.Module.UintValue(v.Const)
	if !ok {
		vm.unknown("a count that is no 64-bit integer")
	}
	return n
}

// Address returns a pointer as a number.
func (v Value) Address() int64 {
	if v.Object == nil {
		return v.Offset
	}
	return v.Object.Address + v.Offset
}

// Plus returns a pointer moved by some bytes.
func (v Value) Plus(bytes int64) Value {
	v.Offset += bytes
	return v
}

// allBits returns the Undef of a value that is undefined whole.
func (vm *Machine) allBits(t ir.Type) uint64 {
	return ^uint64(0) >> (64 - min(vm.Module.Layout().BitSize(t), 64))
}

// Constant returns the value of a constant. A global gets its object when first asked for.
func (vm *Machine) Constant(v ir.Value) Value {
	m := vm.Module
	switch t, kind := m.ConstType(v), m.ConstKind(v); {
	case kind == ir.ConstInt || kind == ir.ConstFloat:
		return Value{Const: v}
	case kind == ir.ConstGlobal:
		return vm.global(m.GlobalOf(v))
	case kind == ir.ConstExpr:
		e := m.ExprOf(v)
		in := make([]Value, len(e.Operands))
		for n, operand := range e.Operands {
			in[n] = vm.Constant(operand)
		}
		return vm.compute(&ir.Info{Op: e.Op, Pred: e.Pred, Flags: e.Flags, Type: e.Type, Elem: e.Elem}, m.ConstType(e.Operands[0]), in)
	case m.IsAggregate(t):
		members := make([]Value, fold.NumMembers(m, t))
		for n := range members {
			members[n] = vm.Constant(fold.Member(m, v, uint64(n)))
		}
		return Value{Members: members}
	case kind == ir.ConstUndef && m.IsPointer(t):
		return Value{Undef: vm.allBits(t)}
	case kind == ir.ConstUndef:
		return Value{Const: m.Zero(t), Undef: vm.allBits(t)}
	case kind == ir.ConstZero && (m.IsPointer(t) || t == ir.Token) || kind == ir.ConstAsm:
		return Value{}
	case kind != ir.ConstPoison && (m.Kind(t) != ir.KindVector || m.IsPointer(m.Elem(t))):
		vm.unknown("this kind of constant")
	}
	return Value{Const: v}
}

func (vm *Machine) poison(t ir.Type) Value { return vm.Constant(vm.Module.Poison(t)) }

func (vm *Machine) global(g *ir.Global) Value {
	if g.Kind() == ir.GlobalAlias {
		return vm.Constant(g.Init)
	}
	o, layout := vm.globals[g.Value()], vm.Module.Layout()
	if o != nil {
		return Value{Object: o}
	}
	if g.Function() != nil {
		o = vm.Allocate(StaticObject, 0, 1)
	} else if g.Init != 0 && g.Kind() == ir.GlobalVariable {
		o = vm.Allocate(StaticObject, int64(layout.Size(g.ValueType)), int64(max(g.Align.Bytes(), layout.PreferredAlign(g.ValueType))))
	} else {
		vm.unknown("the content of @" + g.Name())
	}
	vm.globals[g.Value()], o.Global = o, g
	if g.Init != 0 {
		clear(o.bytes)
		vm.encode(o.bytes, g.ValueType, vm.Constant(g.Init))
	}
	return Value{Object: o}
}
