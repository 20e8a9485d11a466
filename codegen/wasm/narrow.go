package wasm

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
)

// An i1, i8 or i16 is held in an i32. An i1 is always 0 or 1. The others' high bits are only
// set for an instruction that reads them, and only if they are not known to be right.

// An extension is a set of facts about the high bits.
type extension uint8

const (
	zeroExtended extension = 1 << iota
	signExtended
	anyExtension extension = 0
)

func isNarrow(t ir.Type) bool { return t == ir.I1 || t == ir.I8 || t == ir.I16 }

func (c *compiler) extensionOf(attrs ir.AttrSet) extension {
	switch {
	case attrs == 0:
	case c.m.HasAttr(attrs, ir.AttrZeroExt):
		return zeroExtended
	case c.m.HasAttr(attrs, ir.AttrSignExt):
		return signExtended
	}
	return anyExtension
}

// known returns how a narrow value is extended when it is pushed.
func (fn *function) known(v ir.Value) extension {
	switch {
	case fn.f.TypeOf(v) == ir.I1:
		return zeroExtended
	case v.Kind() == ir.ValueArg:
		return fn.extensionOf(fn.m.ParamAttrs(fn.f.Attrs, v.Index()))
	case fn.m.ConstKind(v) == ir.ConstInt:
		if n, _ := fn.m.IntValue(v); n >= 0 {
			return zeroExtended | signExtended
		}
		return zeroExtended
	}
	return fn.values[v.Inst()].extension
}

// deriveExtension works out the extension of an i8 or an i16 from those of its operands.
func (fn *function) deriveExtension(i ir.Inst) extension {
	info, operands := fn.f.Info(i), fn.f.Operands(i)
	both := func(first int) extension { return fn.known(operands[first]) & fn.known(operands[first+1]) }
	switch info.Op {
	case ir.OpLoad, ir.OpLShr, ir.OpUDiv, ir.OpURem, ir.OpExtractValue, ir.OpExtractElement:
		return zeroExtended
	case ir.OpSExt, ir.OpAShr, ir.OpSDiv, ir.OpSRem:
		return signExtended
	case ir.OpZExt:
		return zeroExtended | signExtended
	case ir.OpAnd:
		return (fn.known(operands[0])|fn.known(operands[1]))&zeroExtended | both(0)
	case ir.OpOr, ir.OpXor:
		return both(0)
	case ir.OpSelect:
		return both(1)
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return both(0) & promised(info.Flags)
	case ir.OpTrunc:
		if isNarrow(fn.f.TypeOf(operands[0])) {
			return fn.known(operands[0]) & promised(info.Flags)
		}
		return promised(info.Flags)
	case ir.OpPhi:
		// A value that comes round a loop has not been seen yet, and so is not known.
		all := zeroExtended | signExtended
		for v := range fn.f.Incoming(i) {
			all &= fn.known(v)
		}
		return all
	case ir.OpCall, ir.OpInvoke:
		return fn.resultExtension(i)
	}
	return anyExtension
}

func promised(flags ir.Flags) extension {
	return extension(count(flags&ir.NUW != 0))*zeroExtended | extension(count(flags&ir.NSW != 0))*signExtended
}

func (fn *function) resultExtension(call ir.Inst) extension {
	if callee := fn.m.FunctionOf(fn.f.Callee(call)); callee.IsIntrinsic() {
		return anyExtension
	}
	return fn.extensionOf(fn.m.ResultAttrs(fn.f.Info(call).Attrs))
}

// givesBit reports whether the code of an i1 instruction leaves 0 or 1.
func (fn *function) givesBit(i ir.Inst) bool {
	switch op := fn.f.Op(i); op {
	case ir.OpICmp, ir.OpFCmp, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect, ir.OpFreeze, ir.OpExtractValue:
		return true
	default:
		return op.IsCall() && fn.resultExtension(i) == zeroExtended
	}
}

func (fn *function) truncateBit() { fn.ops(wasmbin.I32Const, 1, wasmbin.I32And) }

// extend sets the high bits of the narrow value on the stack.
func (fn *function) extend(t ir.Type, how extension) {
	switch {
	case !isNarrow(t) || how == anyExtension:
	case how == zeroExtended:
		fn.i32(1<<fn.m.Bits(t) - 1)
		fn.op(wasmbin.I32And)
	case t == ir.I1:
		fn.ops(wasmbin.I32Const, 31, wasmbin.I32Shl, wasmbin.I32Const, 31, wasmbin.I32ShrS)
	case t == ir.I8:
		fn.op(wasmbin.I32Extend8S)
	default:
		fn.op(wasmbin.I32Extend16S)
	}
}

// pushExtended is push with the high bits set.
func (fn *function) pushExtended(v ir.Value, how extension) {
	t := fn.f.TypeOf(v)
	if !isNarrow(t) || how == anyExtension || fn.known(v)&how != 0 {
		fn.push(v)
	} else if n, ok := fn.m.IntValue(v); ok {
		fn.i32(int32(n))
	} else if t == ir.I1 {
		fn.i32(0)
		fn.push(v)
		fn.op(wasmbin.I32Sub)
	} else if load := fn.sole(v, ir.OpLoad); load != 0 {
		fn.fold(load)
		fn.load(load, loadOf(fn.storage(t), how, false))
	} else {
		fn.push(v)
		fn.extend(t, how)
	}
}

// pushAs pushes an integer or a pointer as another, which may be wider or narrower.
func (fn *function) pushAs(v ir.Value, to ir.Type, how extension) {
	from := fn.f.TypeOf(v)
	switch load := fn.sole(v, ir.OpLoad); {
	case from == ir.I64:
		if fn.push(v); to != ir.I64 {
			fn.op(wasmbin.I32WrapI64)
		}
	case to == ir.I64 && load != 0 && from != ir.I1:
		fn.fold(load)
		fn.load(load, loadOf(fn.storage(from), how, true))
	case to == ir.I64:
		fn.pushExtended(v, how)
		fn.op(wasmbin.I64ExtendI32S + byte(count(how == zeroExtended)))
	case fn.layout.BitSize(to) > fn.layout.BitSize(from):
		fn.pushExtended(v, how)
	default:
		fn.push(v)
	}
}
