package wasm

import (
	"github.com/tenon/tenon/core/ir"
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
func (sv *surveyor) known(v ir.Value) extension {
	switch {
	case sv.f.TypeOf(v) == ir.I1:
		return zeroExtended
	case v.Kind() == ir.ValueArg:
		return sv.extensionOf(sv.m.ParamAttrs(sv.f.Attrs, v.Index()))
	case sv.m.ConstKind(v) == ir.ConstInt:
		if n, _ := sv.m.IntValue(v); n >= 0 {
			return zeroExtended | signExtended
		}
		return zeroExtended
	}
	return sv.values[v.Inst()].extension
}

// deriveExtension works out the extension of an i8 or an i16 from those of its operands.
func (sv *surveyor) deriveExtension(i ir.Inst) extension {
	info, operands := sv.f.Info(i), sv.f.Operands(i)
	both := func(first int) extension { return sv.known(operands[first]) & sv.known(operands[first+1]) }
	switch info.Op {
	case ir.OpLoad, ir.OpLShr, ir.OpUDiv, ir.OpURem, ir.OpExtractValue, ir.OpExtractElement:
		return zeroExtended
	case ir.OpSExt, ir.OpAShr, ir.OpSDiv, ir.OpSRem:
		return signExtended
	case ir.OpZExt:
		return zeroExtended | signExtended
	case ir.OpAnd:
		return (sv.known(operands[0])|sv.known(operands[1]))&zeroExtended | both(0)
	case ir.OpOr, ir.OpXor:
		return both(0)
	case ir.OpSelect:
		return both(1)
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl:
		return both(0) & promised(info.Flags)
	case ir.OpTrunc:
		if isNarrow(sv.f.TypeOf(operands[0])) {
			return sv.known(operands[0]) & promised(info.Flags)
		}
		return promised(info.Flags)
	case ir.OpPhi:
		// A value that comes round a loop has not been seen yet, and so is not known.
		all := zeroExtended | signExtended
		for v := range sv.f.Incoming(i) {
			all &= sv.known(v)
		}
		return all
	case ir.OpCall, ir.OpInvoke:
		return sv.resultExtension(i)
	}
	return anyExtension
}

func promised(flags ir.Flags) extension {
	return extension(count(flags&ir.NUW != 0))*zeroExtended | extension(count(flags&ir.NSW != 0))*signExtended
}
