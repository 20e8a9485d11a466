package irtest

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

func (fr *Frame) execute(i ir.Inst) Value {
	vm, f, info := fr.vm, fr.Function, fr.Function.Info(i)
	switch info.Op {
	case ir.OpCall:
		return fr.call(i)
	case ir.OpLandingPad:
		return fr.values[i] // set by the invoke
	case ir.OpFence:
		return Value{}
	}
	in := make([]Value, len(f.Operands(i)))
	for n, v := range f.Operands(i) {
		in[n] = fr.Get(v)
	}
	switch info.Op {
	case ir.OpAlloca:
		return fr.alloca(i, int64(vm.Uint(in[0])))
	case ir.OpLoad:
		return fr.applyMetadata(i, vm.Load(info.Type, in[0], f.AlignOf(i)))
	case ir.OpStore:
		vm.Store(f.TypeOf(f.Operand(i, 0)), in[0], in[1], f.AlignOf(i))
		return Value{}
	case ir.OpAtomicRMW:
		old := vm.Load(info.Type, in[0], f.AlignOf(i))
		vm.Store(info.Type, vm.update(info, old, in[1]), in[0], f.AlignOf(i))
		return old
	case ir.OpCmpXchg:
		t := f.TypeOf(f.Operand(i, 1))
		old := vm.Load(t, in[0], f.AlignOf(i))
		same := vm.compute(&ir.Info{Op: ir.OpICmp, Pred: ir.EQ, Type: ir.I1}, t, []Value{old, in[1]})
		if vm.Uint(same) != 0 {
			vm.Store(t, in[2], in[0], f.AlignOf(i))
		}
		return Value{Members: []Value{old, same}}
	}
	return vm.compute(info, f.TypeOf(f.Operand(i, 0)), in)
}

// alloca makes an object, which is dead at first if it has a lifetime.start.
func (fr *Frame) alloca(i ir.Inst, count int64) Value {
	f := fr.Function
	o := fr.vm.Allocate(StackObject, count*int64(f.Module.Layout().Size(f.Info(i).Elem)), int64(f.AlignOf(i)))
	for use := range f.Uses(i.Value()) {
		if _, start := f.LifetimeMarker(use.User); start {
			o.Live = false
		}
	}
	fr.objects = append(fr.objects, o)
	return Value{Object: o}
}

var atomicOps = map[ir.RMWOp]ir.Opcode{
	ir.RMWAdd: ir.OpAdd, ir.RMWSub: ir.OpSub, ir.RMWAnd: ir.OpAnd, ir.RMWOr: ir.OpOr, ir.RMWXor: ir.OpXor,
	ir.RMWFAdd: ir.OpFAdd, ir.RMWFSub: ir.OpFSub,
}

func (vm *Machine) update(info *ir.Info, old, v Value) Value {
	if info.RMW == ir.RMWXchg {
		return v
	}
	return vm.compute(&ir.Info{Op: atomicOps[info.RMW], Type: info.Type}, info.Type, []Value{old, v})
}

// compute is an operation that touches no memory. from is the type of its first operand.
func (vm *Machine) compute(info *ir.Info, from ir.Type, in []Value) Value {
	m := vm.Module
	switch op := info.Op; {
	case op == ir.OpExtractValue:
		v := in[0]
		for _, index := range in[1:] {
			v = v.Members[vm.Uint(index)]
		}
		return v
	case op == ir.OpInsertValue:
		return vm.insert(in[0], in[1], in[2:])
	case op == ir.OpFreeze:
		return vm.freeze(in[0])
	case op == ir.OpSelect && from == ir.I1:
		return vm.choose(info.Type, in)
	case m.IsPointer(from) || m.IsPointer(info.Type):
		return vm.computePointer(info, in)
	case op.IsBinary() && fold.Traps(m, op, in[0].Const, vm.worstDivisor(in[1])):
		vm.undefined("a division traps")
	}
	return vm.folded(in, func(operands []ir.Value) ir.Value { return fold.Op(m, info, operands...) },
		func() uint64 { return vm.undefinedBits(info, from, in) })
}

// worstDivisor clears the undefined bits of a divisor.
func (vm *Machine) worstDivisor(v Value) ir.Value {
	if n, ok := vm.Module.UintValue(v.Const); ok && v.Undef != 0 {
		return vm.Module.Int(vm.Module.ConstType(v.Const), int64(n&^v.Undef))
	}
	return v.Const
}

// folded applies a function of package fold. undefined gives the result's undefined bits if an operand has any.
func (vm *Machine) folded(in []Value, apply func([]ir.Value) ir.Value, undefined func() uint64) Value {
	operands, undef := make([]ir.Value, len(in)), false
	for n, v := range in {
		if operands[n], undef = v.Const, undef || v.Undef != 0; v.Const == 0 {
			vm.unknown("this operation")
		}
	}
	c := apply(operands)
	if c == 0 {
		vm.unknown("this operation")
	}
	result := vm.Constant(c)
	if undef {
		for n := range result.Members {
			vm.taint(&result.Members[n], undefined())
		}
		vm.taint(&result, undefined())
	}
	return result
}

func (vm *Machine) taint(v *Value, undef uint64) {
	if v.Const != 0 && !vm.IsPoison(*v) {
		v.Undef = undef & vm.allBits(vm.Module.ConstType(v.Const))
	}
}

// undefinedBits follows single bits through the operations with which scalars are packed into wider ones.
func (vm *Machine) undefinedBits(info *ir.Info, from ir.Type, in []Value) uint64 {
	m, x, y := vm.Module, in[0], in[len(in)-1]
	if m.Layout().BitSize(from) > 64 || m.Layout().BitSize(info.Type) > 64 || m.Scalar(from) != from || m.Scalar(info.Type) != info.Type {
		return ^uint64(0)
	}
	a, _ := m.UintValue(x.Const)
	b, _ := m.UintValue(y.Const)
	extended := int64(x.Undef) << (64 - m.Bits(from)) >> (64 - m.Bits(from))
	switch op := info.Op; {
	case op == ir.OpTrunc || op == ir.OpZExt || op == ir.OpBitCast:
		return x.Undef
	case op == ir.OpSExt:
		return uint64(extended)
	case op == ir.OpAnd:
		return (x.Undef | y.Undef) & (a | x.Undef) & (b | y.Undef)
	case op == ir.OpOr:
		return (x.Undef | y.Undef) & (^a | x.Undef) & (^b | y.Undef)
	case op == ir.OpXor:
		return x.Undef | y.Undef
	case op == ir.OpAdd || op == ir.OpSub || op == ir.OpMul:
		return ^uint64(0) << bits.TrailingZeros64(x.Undef|y.Undef)
	case op == ir.OpShl && y.Undef == 0:
		return x.Undef << b
	case op == ir.OpLShr && y.Undef == 0:
		return x.Undef >> b
	case op == ir.OpAShr && y.Undef == 0:
		return uint64(extended >> b)
	}
	return ^uint64(0)
}

func (vm *Machine) insert(whole, v Value, path []Value) Value {
	if len(path) == 0 {
		return v
	}
	members, n := slices.Clone(whole.Members), vm.Uint(path[0])
	members[n] = vm.insert(members[n], v, path[1:])
	return Value{Members: members}
}

func (vm *Machine) freeze(v Value) Value {
	m := vm.Module
	v.Undef, v.Members = 0, slices.Clone(v.Members)
	for n, member := range v.Members {
		v.Members[n] = vm.freeze(member)
	}
	if v.Const == 0 {
		return v
	}
	return vm.Constant(fold.Op(m, &ir.Info{Op: ir.OpFreeze, Type: m.ConstType(v.Const)}, v.Const))
}

func (vm *Machine) choose(t ir.Type, in []Value) Value {
	switch {
	case vm.IsPoison(in[0]):
		return vm.poison(t)
	case in[0].Undef == 0:
		return in[2-vm.Uint(in[0])]
	case vm.IsPoison(in[1]) || vm.IsPoison(in[2]):
		return vm.poison(t)
	}
	return vm.Constant(vm.Module.Undef(t))
}

func (vm *Machine) computePointer(info *ir.Info, in []Value) Value {
	m := vm.Module
	for _, v := range in {
		if vm.IsPoison(v) {
			return vm.poison(info.Type)
		}
	}
	if slices.ContainsFunc(in, func(v Value) bool { return v.Undef != 0 }) {
		return vm.Constant(m.Undef(info.Type))
	}
	switch info.Op {
	case ir.OpBitCast, ir.OpAddrSpaceCast:
		return in[0]
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		return vm.Int(info.Type, in[0].Address())
	case ir.OpIntToPtr:
		return vm.pointerAt(int64(vm.Uint(in[0])))
	case ir.OpICmp:
		return Value{Const: fold.Compare(m, info.Pred, m.Int(ir.I64, in[0].Address()), m.Int(ir.I64, in[1].Address()))}
	case ir.OpGetElementPtr:
		return vm.elementPointer(info, in)
	}
	vm.unknown("this operation")
	return Value{}
}

func (vm *Machine) elementPointer(info *ir.Info, in []Value) Value {
	indices := make([]ir.Value, len(in)-1)
	for n := range indices {
		indices[n] = in[n+1].Const
	}
	step, ok := vm.Module.Layout().IndexOffset(info.Elem, indices)
	if !ok || !vm.Module.IsPointer(info.Type) {
		vm.unknown("these indices")
	}
	inside := func(p Value) bool { return p.Object != nil && p.Offset >= 0 && p.Offset <= p.Object.Size }
	result := in[0].Plus(step)
	if info.Flags&ir.InBounds != 0 && step != 0 && (!inside(in[0]) || !inside(result)) ||
		info.Flags&ir.NUW != 0 && uint64(result.Address()) < uint64(in[0].Address()) {
		return vm.poison(info.Type)
	}
	return result
}
