package irtest

import (
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

const mallocAlign = 16

// callDeclared runs a function that the module does not define.
func (vm *Machine) callDeclared(f *ir.Function, args []Value) Value {
	if external := vm.Externals[f.Name()]; external != nil {
		return external(vm, args)
	}
	switch f.Name() {
	case "malloc":
		return Value{Object: vm.Allocate(HeapObject, int64(vm.Uint(args[0])), mallocAlign)}
	case "calloc":
		o := vm.Allocate(HeapObject, int64(vm.Uint(args[0])*vm.Uint(args[1])), mallocAlign)
		clear(o.bytes)
		return Value{Object: o}
	case "free":
		vm.Free(args[0])
		return Value{}
	}
	return vm.callIntrinsic(f, args)
}

func (vm *Machine) callIntrinsic(f *ir.Function, args []Value) Value {
	switch id := f.IntrinsicID(); id {
	case ir.NotIntrinsic, ir.UnknownIntrinsic:
		vm.unknown("@" + f.Name())
	case ir.IntrDonothing, ir.IntrSideeffect, ir.IntrNoaliasScopeDecl, ir.IntrInvariantStart, ir.IntrInvariantEnd:
	case ir.IntrLaunderInvariantGroup, ir.IntrStripInvariantGroup, ir.IntrThreadlocalAddress, ir.IntrExpect:
		return args[0]
	case ir.IntrAssume:
		if vm.Uint(args[0]) == 0 {
			vm.undefined("an assumption is false")
		}
	case ir.IntrLifetimeStart, ir.IntrLifetimeEnd:
		vm.markLifetime(args[len(args)-1], id == ir.IntrLifetimeStart)
	case ir.IntrStacksave:
		return Value{Offset: int64(len(vm.top.objects))}
	case ir.IntrStackrestore:
		vm.top.release(int(args[0].Address()))
	case ir.IntrMemset, ir.IntrMemsetInline:
		if size := int64(vm.Uint(args[2])); size != 0 {
			bytes := vm.access(args[0], size, 1, true)
			for n := range bytes {
				vm.encode(bytes[n:], ir.I8, args[1])
			}
		}
	case ir.IntrMemcpy, ir.IntrMemcpyInline, ir.IntrMemmove:
		vm.copyBytes(args[0], args[1], int64(vm.Uint(args[2])), id == ir.IntrMemmove)
	default:
		return vm.folded(args, func(operands []ir.Value) ir.Value { return fold.Intrinsic(vm.Module, id, f.ResultType(), operands) },
			func() uint64 { return ^uint64(0) })
	}
	return Value{}
}

func (vm *Machine) markLifetime(pointer Value, start bool) {
	switch o := pointer.Object; {
	case o == nil && vm.IsPoison(pointer):
	case o == nil || o.Kind != StackObject || o.released || pointer.Offset != 0:
		vm.unknown("a lifetime marker on what is not an alloca")
	case start:
		o.begin()
	default:
		o.Live = false
	}
}

func (vm *Machine) copyBytes(to, from Value, size int64, mayOverlap bool) {
	if size == 0 {
		return
	}
	if distance := to.Address() - from.Address(); !mayOverlap && distance != 0 && max(distance, -distance) < size {
		vm.undefined("the two sides of a memcpy overlap")
	}
	source := vm.access(from, size, 1, false)
	copy(vm.access(to, size, 1, true), source)
}
