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

// intrinsic pushes the result of one that has no effect.
func (st *operandStack) intrinsic(i ir.Inst) {
	id, args, t := st.f.CalledIntrinsic(i), st.f.Args(i), st.f.Info(i).Type
	switch {
	case legalize.IsIdentity(id), id == ir.IntrThreadlocalAddress: // there is one thread
		st.push(args[0])
	case len(args) > 0 && st.isVector(st.f.TypeOf(args[0])):
		st.vectorIntrinsic(id, args)
	default:
		st.numericIntrinsic(id, t, args)
	}
}

func (st *operandStack) numericIntrinsic(id ir.IntrinsicID, t ir.Type, args []ir.Value) {
	typ := st.valueType(t)
	switch id {
	case ir.IntrReturnaddress:
		st.i32(0)
	case ir.IntrFptosiSat, ir.IntrFptouiSat:
		st.push(args[0])
		st.saturate(st.valueType(st.f.TypeOf(args[0])), typ, id == ir.IntrFptouiSat)
	case ir.IntrFmuladd:
		st.arithmetic(ir.OpFMul, t, args)
		st.push(args[2])
		st.op(wide(wasmbin.F32Add, typ))
	case ir.IntrSmin, ir.IntrSmax, ir.IntrUmin, ir.IntrUmax:
		st.push(args[0])
		st.push(args[1])
		st.compareInts(extremes[id], args[0], args[1])
		st.op(wasmbin.Select)
	case ir.IntrAbs:
		st.constant(typ, 0)
		st.push(args[0])
		st.op(wide(wasmbin.I32Sub, typ))
		st.push(args[0])
		st.push(args[0])
		st.constant(typ, 0)
		st.ops(wide(wasmbin.I32LtS, typ), wasmbin.Select)
	case ir.IntrFshl:
		st.funnelShift(typ, args[0], args[1], args[2], wasmbin.I32Rotl, wasmbin.I32Shl, wasmbin.I32ShrU)
	case ir.IntrFshr:
		st.funnelShift(typ, args[1], args[0], args[2], wasmbin.I32Rotr, wasmbin.I32ShrU, wasmbin.I32Shl)
	default:
		if st.push(args[0]); len(args) == 2 && t.IsFloat() {
			st.push(args[1])
		}
		st.op(wide(scalarIntrinsics[id], typ))
	}
}

// funnelShift shifts one value, and fills it from another that is shifted the opposite way.
func (st *operandStack) funnelShift(typ byte, shifted, filler, amount ir.Value, rotate, shift, opposite byte) {
	st.push(shifted)
	if st.push(amount); shifted == filler {
		st.op(wide(rotate, typ))
		return
	}
	st.op(wide(shift, typ))
	st.push(filler)
	if n, ok := st.m.UintValue(amount); ok && n%32 != 0 {
		st.constant(typ, -n)
	} else {
		// In two steps, since shifting by the whole width would do nothing.
		st.constant(typ, 1)
		st.op(wide(opposite, typ))
		st.push(amount)
		st.constant(typ, ^uint64(0))
		st.op(wide(wasmbin.I32Xor, typ))
	}
	st.ops(wide(opposite, typ), wide(wasmbin.I32Or, typ))
}
