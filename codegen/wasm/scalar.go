package wasm

import (
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/wasmbin"
)

// valueType returns the WebAssembly type that holds a legal type.
func (c *compiler) valueType(t ir.Type) byte {
	typ := c.valueTypeOrZero(t)
	if typ == 0 {
		refuse.Construct("the type %s", text.TypeString(c.m, t))
	}
	return typ
}

func (c *compiler) valueTypeOrZero(t ir.Type) byte {
	switch t {
	case ir.I1, ir.I8, ir.I16, ir.I32, ir.Ptr:
		return wasmbin.I32
	case ir.I64:
		return wasmbin.I64
	case ir.Float:
		return wasmbin.F32
	case ir.Double:
		return wasmbin.F64
	}
	switch {
	case c.isVector(t):
		return wasmbin.V128
	case c.m.IsInt(t) && c.m.Bits(t) < 8: // a bit for each lane of a mask
		return wasmbin.I32
	case c.m.IsPointer(t) && !c.layout.IsNonIntegral(c.m.AddrSpace(t)):
		return wasmbin.I32
	}
	return 0
}

func (c *compiler) isVector(t ir.Type) bool { return t > ir.Ptr && c.m.Kind(t) == ir.KindVector }

// An operation is an i32 or f32 instruction, and what it needs of narrow operands.
type operation struct {
	op          byte
	left, right extension
}

// The amount of a shift needs no extension, as WebAssembly reads only its low five bits.
var operations = [ir.NumOpcodes]operation{
	ir.OpAdd: {op: wasmbin.I32Add}, ir.OpSub: {op: wasmbin.I32Sub}, ir.OpMul: {op: wasmbin.I32Mul},
	ir.OpAnd: {op: wasmbin.I32And}, ir.OpOr: {op: wasmbin.I32Or}, ir.OpXor: {op: wasmbin.I32Xor},
	ir.OpUDiv: {wasmbin.I32DivU, zeroExtended, zeroExtended}, ir.OpSDiv: {wasmbin.I32DivS, signExtended, signExtended},
	ir.OpURem: {wasmbin.I32RemU, zeroExtended, zeroExtended}, ir.OpSRem: {wasmbin.I32RemS, signExtended, signExtended},
	ir.OpShl: {op: wasmbin.I32Shl}, ir.OpLShr: {op: wasmbin.I32ShrU, left: zeroExtended}, ir.OpAShr: {op: wasmbin.I32ShrS, left: signExtended},
	ir.OpFAdd: {op: wasmbin.F32Add}, ir.OpFSub: {op: wasmbin.F32Sub}, ir.OpFMul: {op: wasmbin.F32Mul}, ir.OpFDiv: {op: wasmbin.F32Div},
	ir.OpFNeg: {op: wasmbin.F32Neg},
}

func (fn *function) arithmetic(op ir.Opcode, t ir.Type, operands []ir.Value) {
	o := operations[op]
	if op == ir.OpXor && t == ir.I1 && fn.isTrue(operands[1]) {
		fn.pushTruth(operands[0], true, true)
		return
	}
	fn.pushExtended(operands[0], o.left)
	if isShift(op) {
		fn.pushShiftAmount(operands[1], t)
	} else if op != ir.OpFNeg {
		fn.pushExtended(operands[1], o.right)
	}
	fn.op(wide(o.op, fn.valueType(t)))
}

// pushShiftAmount leaves out a mask that the shift applies anyway.
func (fn *function) pushShiftAmount(v ir.Value, t ir.Type) {
	if and := fn.sole(v, ir.OpAnd); and != 0 && !isNarrow(t) {
		if mask, ok := fn.m.UintValue(fn.f.Operand(and, 1)); ok && mask == uint64(fn.m.Bits(t)-1) {
			v = fn.fold(and)[0]
		}
	}
	fn.push(v)
}

func (fn *function) isTrue(v ir.Value) bool {
	return fn.m.ConstKind(v) == ir.ConstInt && !fn.m.IsZero(v)
}

var intComparisons = [...]struct {
	op      byte
	inverse ir.Predicate
}{
	ir.EQ: {wasmbin.I32Eq, ir.NE}, ir.NE: {wasmbin.I32Ne, ir.EQ},
	ir.UGT: {wasmbin.I32GtU, ir.ULE}, ir.UGE: {wasmbin.I32GeU, ir.ULT}, ir.ULT: {wasmbin.I32LtU, ir.UGE}, ir.ULE: {wasmbin.I32LeU, ir.UGT},
	ir.SGT: {wasmbin.I32GtS, ir.SLE}, ir.SGE: {wasmbin.I32GeS, ir.SLT}, ir.SLT: {wasmbin.I32LtS, ir.SGE}, ir.SLE: {wasmbin.I32LeS, ir.SGT},
}

func (fn *function) compareInts(p ir.Predicate, left, right ir.Value) {
	t, how := fn.f.TypeOf(left), zeroExtended
	// Extending both sides by sign keeps the unsigned order too.
	if p >= ir.SGT || isNarrow(t) && fn.known(left) == signExtended {
		how = signExtended
	}
	fn.pushExtended(left, how)
	if p == ir.EQ && fn.m.IsZero(right) {
		fn.op(wide(wasmbin.I32Eqz, fn.valueType(t)))
		return
	}
	fn.pushExtended(right, how)
	fn.op(wide(intComparisons[p].op, fn.valueType(t)))
}

var floatComparisons = [ir.FloatTrue + 1]byte{
	ir.FloatOEQ: wasmbin.F32Eq, ir.FloatUNE: wasmbin.F32Ne,
	ir.FloatOGT: wasmbin.F32Gt, ir.FloatOGE: wasmbin.F32Ge, ir.FloatOLT: wasmbin.F32Lt, ir.FloatOLE: wasmbin.F32Le,
}

func inverseOfFloat(p ir.Predicate) ir.Predicate { return ir.FloatTrue - p }

func (fn *function) compareFloats(p ir.Predicate, left, right ir.Value) {
	typ := fn.valueType(fn.f.TypeOf(left))
	compare := func(op byte, left, right ir.Value) {
		fn.push(left)
		fn.push(right)
		fn.op(wide(op, typ))
	}
	switch {
	case floatComparisons[p] != 0:
		compare(floatComparisons[p], left, right)
	case p == ir.FloatFalse:
		fn.i32(0)
	case p == ir.FloatONE:
		compare(wasmbin.F32Lt, left, right)
		compare(wasmbin.F32Gt, left, right)
		fn.op(wasmbin.I32Or)
	case p == ir.FloatORD:
		compare(wasmbin.F32Eq, left, left)
		compare(wasmbin.F32Eq, right, right)
		fn.op(wasmbin.I32And)
	default:
		fn.compareFloats(inverseOfFloat(p), left, right)
		fn.op(wasmbin.I32Eqz)
	}
}

// isZeroTest reports whether a condition is shorter when it is negated.
func (fn *function) isZeroTest(v ir.Value) bool {
	i := fn.sole(v, ir.OpICmp)
	return i != 0 && fn.f.Info(i).Pred == ir.EQ && fn.m.IsZero(fn.f.Operand(i, 1))
}

// pushCondition pushes an i32 that is zero if an i1 is false, or with negated if it is true.
func (fn *function) pushCondition(v ir.Value, negated bool) { fn.pushTruth(v, negated, false) }

// pushTruth is pushCondition, and with needsBit gives only 0 or 1.
func (fn *function) pushTruth(v ir.Value, negated, needsBit bool) {
	if i := fn.sole(v, ir.OpXor); i != 0 && fn.isTrue(fn.f.Operand(i, 1)) {
		fn.pushTruth(fn.fold(i)[0], !negated, needsBit)
	} else if i := fn.sole(v, ir.OpICmp); i != 0 {
		p, operands := fn.f.Info(i).Pred, fn.fold(i)
		if negated {
			p = intComparisons[p].inverse
		}
		if p == ir.NE && !needsBit && fn.m.IsZero(operands[1]) && fn.f.TypeOf(operands[0]) != ir.I64 {
			fn.pushExtended(operands[0], zeroExtended)
		} else {
			fn.compareInts(p, operands[0], operands[1])
		}
	} else if i := fn.sole(v, ir.OpFCmp); i != 0 && negated {
		operands := fn.fold(i)
		fn.compareFloats(inverseOfFloat(fn.f.Info(i).Pred), operands[0], operands[1])
	} else if fn.push(v); negated {
		fn.op(wasmbin.I32Eqz)
	}
}

func (fn *function) cast(op ir.Opcode, v ir.Value, to ir.Type) {
	from := fn.f.TypeOf(v)
	source, result := fn.valueType(from), fn.valueType(to)
	switch op {
	case ir.OpSExt:
		fn.pushAs(v, to, signExtended)
	case ir.OpFPToSI, ir.OpFPToUI:
		// The plain conversions trap on what does not fit, which in the IR is only poison.
		fn.push(v)
		fn.saturate(source, result, op == ir.OpFPToUI)
	case ir.OpSIToFP, ir.OpUIToFP:
		first, how := byte(wasmbin.F32ConvertI32S), signExtended
		if result == wasmbin.F64 {
			first = wasmbin.F64ConvertI32S
		}
		if op == ir.OpUIToFP {
			first, how = first+1, zeroExtended
		}
		fn.pushExtended(v, how)
		fn.op(first + byte(2*count(source == wasmbin.I64)))
	case ir.OpFPTrunc, ir.OpFPExt, ir.OpBitCast:
		if fn.push(v); source != result {
			fn.op(conversions[[2]byte{source, result}])
		}
	default:
		fn.pushAs(v, to, zeroExtended)
	}
}

func (fn *function) saturate(from, to byte, isUnsigned bool) {
	fn.ops(wasmbin.PrefixMisc, byte(wasmbin.TruncSat+4*count(to == wasmbin.I64)+2*count(from == wasmbin.F64)+count(isUnsigned)))
}

var conversions = map[[2]byte]byte{
	{wasmbin.F64, wasmbin.F32}: wasmbin.F32DemoteF64, {wasmbin.F32, wasmbin.F64}: wasmbin.F64PromoteF32,
	{wasmbin.F32, wasmbin.I32}: wasmbin.I32ReinterpretF32, {wasmbin.I32, wasmbin.F32}: wasmbin.F32ReinterpretI32,
	{wasmbin.F64, wasmbin.I64}: wasmbin.I64ReinterpretF64, {wasmbin.I64, wasmbin.F64}: wasmbin.F64ReinterpretI64,
}
