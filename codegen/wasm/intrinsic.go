package wasm

import (
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
)

// scalarIntrinsics gives the i32 or f32 instruction of each intrinsic that is one.
var scalarIntrinsics = map[ir.IntrinsicID]byte{
	ir.IntrCtlz: wasmbin.I32Clz, ir.IntrCttz: wasmbin.I32Ctz, ir.IntrCtpop: wasmbin.I32Popcnt,
	ir.IntrFabs: wasmbin.F32Abs, ir.IntrSqrt: wasmbin.F32Sqrt, ir.IntrCopysign: wasmbin.F32Copysign,
	ir.IntrCeil: wasmbin.F32Ceil, ir.IntrFloor: wasmbin.F32Floor, ir.IntrTrunc: wasmbin.F32Trunc,
	ir.IntrRint: wasmbin.F32Nearest, ir.IntrNearbyint: wasmbin.F32Nearest, ir.IntrRoundeven: wasmbin.F32Nearest,
	ir.IntrMinimum: wasmbin.F32Min, ir.IntrMaximum: wasmbin.F32Max,
}

// extremes gives the comparison by which a minimum or a maximum is its first argument.
var extremes = map[ir.IntrinsicID]ir.Predicate{ir.IntrSmin: ir.SLT, ir.IntrSmax: ir.SGT, ir.IntrUmin: ir.ULT, ir.IntrUmax: ir.UGT}

// has tells the legaliser which operations to leave.
func (c *compiler) has(o legalize.Operation) bool {
	switch {
	case c.isVector(o.Type) || c.isVector(o.From):
		return o.Op != ir.OpAtomicRMW && c.hasVector(o)
	case o.Op == ir.OpAtomicRMW:
		return o.RMW == ir.RMWXchg || modifications[o.RMW] != 0
	case o.Op != ir.OpCall:
		return true
	}
	switch o.Intrinsic {
	case ir.IntrMemcpy, ir.IntrMemcpyInline, ir.IntrMemmove, ir.IntrMemset, ir.IntrMemsetInline, ir.IntrTrap, ir.IntrVaStart,
		ir.IntrStacksave, ir.IntrStackrestore, ir.IntrThreadlocalAddress, ir.IntrFrameaddress, ir.IntrReturnaddress,
		ir.IntrWasmMemorySize, ir.IntrWasmMemoryGrow, ir.IntrFmuladd, ir.IntrPrefetch, ir.IntrSmin, ir.IntrSmax, ir.IntrUmin, ir.IntrUmax:
		return true
	case ir.IntrFshl, ir.IntrFshr, ir.IntrAbs, ir.IntrFptosiSat, ir.IntrFptouiSat:
		return !isNarrow(o.Type)
	default:
		return scalarIntrinsics[o.Intrinsic] != 0 && !isNarrow(o.Type)
	}
}

func (fn *function) classOfCall(i ir.Inst) class {
	switch id := fn.f.CalledIntrinsic(i); {
	case id == ir.NotIntrinsic && fn.f.Op(i) == ir.OpCall && fn.isTailCall(i):
		return classTailCall
	case legalize.IsIgnored(id), id == ir.IntrPrefetch:
		return classNothing
	case id == ir.NotIntrinsic, fn.f.Info(i).Type == ir.Void,
		id == ir.IntrStacksave, id == ir.IntrFrameaddress, id == ir.IntrWasmMemorySize, id == ir.IntrWasmMemoryGrow:
		return classEffect
	}
	return classPure
}

func (fn *function) intrinsic(i ir.Inst) {
	id, args, t := fn.f.CalledIntrinsic(i), fn.f.Args(i), fn.f.Info(i).Type
	switch {
	case legalize.IsIdentity(id), id == ir.IntrThreadlocalAddress: // there is one thread
		fn.push(args[0])
	case id.IsMemIntrinsic():
		fn.bulk(args, id.IsMemSet())
	case len(args) > 0 && fn.isVector(fn.f.TypeOf(args[0])):
		fn.vectorIntrinsic(id, args)
	case fn.values[i].class == classEffect:
		fn.machineIntrinsic(id, args)
	default:
		fn.numericIntrinsic(id, t, args)
	}
}

func (fn *function) machineIntrinsic(id ir.IntrinsicID, args []ir.Value) {
	switch id {
	case ir.IntrTrap:
		fn.op(wasmbin.Unreachable)
	case ir.IntrVaStart:
		o := fn.pushAddress(args[0])
		fn.get(fn.variadicBuffer())
		fn.barrier()
		fn.access(storeOf(wordStorage), naturalAlign, o)
	case ir.IntrStackrestore:
		fn.frame.isDynamic = true
		fn.push(args[0])
		fn.stackPointer(wasmbin.GlobalSet)
	case ir.IntrWasmMemorySize:
		fn.ops(wasmbin.MemorySize, 0)
	case ir.IntrWasmMemoryGrow:
		fn.push(args[1])
		fn.ops(wasmbin.MemoryGrow, 0)
	default:
		fn.stackPointer(wasmbin.GlobalGet)
	}
}

func (fn *function) numericIntrinsic(id ir.IntrinsicID, t ir.Type, args []ir.Value) {
	typ := fn.valueType(t)
	switch id {
	case ir.IntrReturnaddress:
		fn.i32(0)
	case ir.IntrFptosiSat, ir.IntrFptouiSat:
		fn.push(args[0])
		fn.saturate(fn.valueType(fn.f.TypeOf(args[0])), typ, id == ir.IntrFptouiSat)
	case ir.IntrFmuladd:
		fn.arithmetic(ir.OpFMul, t, args)
		fn.push(args[2])
		fn.op(wide(wasmbin.F32Add, typ))
	case ir.IntrSmin, ir.IntrSmax, ir.IntrUmin, ir.IntrUmax:
		fn.push(args[0])
		fn.push(args[1])
		fn.compareInts(extremes[id], args[0], args[1])
		fn.op(wasmbin.Select)
	case ir.IntrAbs:
		fn.constant(typ, 0)
		fn.push(args[0])
		fn.op(wide(wasmbin.I32Sub, typ))
		fn.push(args[0])
		fn.push(args[0])
		fn.constant(typ, 0)
		fn.ops(wide(wasmbin.I32LtS, typ), wasmbin.Select)
	case ir.IntrFshl:
		fn.funnelShift(typ, args[0], args[1], args[2], wasmbin.I32Rotl, wasmbin.I32Shl, wasmbin.I32ShrU)
	case ir.IntrFshr:
		fn.funnelShift(typ, args[1], args[0], args[2], wasmbin.I32Rotr, wasmbin.I32ShrU, wasmbin.I32Shl)
	default:
		if fn.push(args[0]); len(args) == 2 && t.IsFloat() {
			fn.push(args[1])
		}
		fn.op(wide(scalarIntrinsics[id], typ))
	}
}

// funnelShift shifts one value, and fills it from another that is shifted the opposite way.
func (fn *function) funnelShift(typ byte, shifted, filler, amount ir.Value, rotate, shift, opposite byte) {
	fn.push(shifted)
	if fn.push(amount); shifted == filler {
		fn.op(wide(rotate, typ))
		return
	}
	fn.op(wide(shift, typ))
	fn.push(filler)
	if n, ok := fn.m.UintValue(amount); ok && n%32 != 0 {
		fn.constant(typ, -n)
	} else {
		// In two steps, since shifting by the whole width would do nothing.
		fn.constant(typ, 1)
		fn.op(wide(opposite, typ))
		fn.push(amount)
		fn.constant(typ, ^uint64(0))
		fn.op(wide(wasmbin.I32Xor, typ))
	}
	fn.ops(wide(opposite, typ), wide(wasmbin.I32Or, typ))
}
