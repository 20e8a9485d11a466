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

func (st *operandStack) arithmetic(op ir.Opcode, t ir.Type, operands []ir.Value) {
	o := operations[op]
	if op == ir.OpXor && t == ir.I1 && st.isTrue(operands[1]) {
		st.pushTruth(operands[0], true, true)
		return
	}
	st.pushExtended(operands[0], o.left)
	if isShift(op) {
		st.pushShiftAmount(operands[1], t)
	} else if op != ir.OpFNeg {
		st.pushExtended(operands[1], o.right)
	}
	st.op(wide(o.op, st.valueType(t)))
}

// pushShiftAmount leaves out a mask that the shift applies anyway.
func (st *operandStack) pushShiftAmount(v ir.Value, t ir.Type) {
	if and := st.sole(v, ir.OpAnd); and != 0 && !isNarrow(t) {
		if mask, ok := st.m.UintValue(st.f.Operand(and, 1)); ok && mask == uint64(st.m.Bits(t)-1) {
			v = st.fold(and)[0]
		}
	}
	st.push(v)
}

var intComparisons = [...]struct {
	op      byte
	inverse ir.Predicate
}{
	ir.EQ: {wasmbin.I32Eq, ir.NE}, ir.NE: {wasmbin.I32Ne, ir.EQ},
	ir.UGT: {wasmbin.I32GtU, ir.ULE}, ir.UGE: {wasmbin.I32GeU, ir.ULT}, ir.ULT: {wasmbin.I32LtU, ir.UGE}, ir.ULE: {wasmbin.I32LeU, ir.UGT},
	ir.SGT: {wasmbin.I32GtS, ir.SLE}, ir.SGE: {wasmbin.I32GeS, ir.SLT}, ir.SLT: {wasmbin.I32LtS, ir.SGE}, ir.SLE: {wasmbin.I32LeS, ir.SGT},
}

func (st *operandStack) compareInts(p ir.Predicate, left, right ir.Value) {
	t, how := st.f.TypeOf(left), zeroExtended
	// Extending both sides by sign keeps the unsigned order too.
	if p >= ir.SGT || isNarrow(t) && st.known(left) == signExtended {
		how = signExtended
	}
	st.pushExtended(left, how)
	if p == ir.EQ && st.m.IsZero(right) {
		st.op(wide(wasmbin.I32Eqz, st.valueType(t)))
		return
	}
	st.pushExtended(right, how)
	st.op(wide(intComparisons[p].op, st.valueType(t)))
}

var floatComparisons = [ir.FloatTrue + 1]byte{
	ir.FloatOEQ: wasmbin.F32Eq, ir.FloatUNE: wasmbin.F32Ne,
	ir.FloatOGT: wasmbin.F32Gt, ir.FloatOGE: wasmbin.F32Ge, ir.FloatOLT: wasmbin.F32Lt, ir.FloatOLE: wasmbin.F32Le,
}

func inverseOfFloat(p ir.Predicate) ir.Predicate { return ir.FloatTrue - p }

func (st *operandStack) compareFloats(p ir.Predicate, left, right ir.Value) {
	typ := st.valueType(st.f.TypeOf(left))
	compare := func(op byte, left, right ir.Value) {
		st.push(left)
		st.push(right)
		st.op(wide(op, typ))
	}
	switch {
	case floatComparisons[p] != 0:
		compare(floatComparisons[p], left, right)
	case p == ir.FloatFalse:
		st.i32(0)
	case p == ir.FloatONE:
		compare(wasmbin.F32Lt, left, right)
		compare(wasmbin.F32Gt, left, right)
		st.op(wasmbin.I32Or)
	case p == ir.FloatORD:
		compare(wasmbin.F32Eq, left, left)
		compare(wasmbin.F32Eq, right, right)
		st.op(wasmbin.I32And)
	default:
		st.compareFloats(inverseOfFloat(p), left, right)
		st.op(wasmbin.I32Eqz)
	}
}

// isZeroTest reports whether a condition is shorter when it is negated.
func (st *operandStack) isZeroTest(v ir.Value) bool {
	i := st.sole(v, ir.OpICmp)
	return i != 0 && st.f.Info(i).Pred == ir.EQ && st.m.IsZero(st.f.Operand(i, 1))
}

// pushCondition pushes an i32 that is zero if an i1 is false, or with negated if it is true.
func (st *operandStack) pushCondition(v ir.Value, negated bool) { st.pushTruth(v, negated, false) }

// pushTruth is pushCondition, and with needsBit gives only 0 or 1.
func (st *operandStack) pushTruth(v ir.Value, negated, needsBit bool) {
	if i := st.sole(v, ir.OpXor); i != 0 && st.isTrue(st.f.Operand(i, 1)) {
		st.pushTruth(st.fold(i)[0], !negated, needsBit)
	} else if i := st.sole(v, ir.OpICmp); i != 0 {
		p, operands := st.f.Info(i).Pred, st.fold(i)
		if negated {
			p = intComparisons[p].inverse
		}
		if p == ir.NE && !needsBit && st.m.IsZero(operands[1]) && st.f.TypeOf(operands[0]) != ir.I64 {
			st.pushExtended(operands[0], zeroExtended)
		} else {
			st.compareInts(p, operands[0], operands[1])
		}
	} else if i := st.sole(v, ir.OpFCmp); i != 0 && negated {
		operands := st.fold(i)
		st.compareFloats(inverseOfFloat(st.f.Info(i).Pred), operands[0], operands[1])
	} else if st.push(v); negated {
		st.op(wasmbin.I32Eqz)
	}
}

func (st *operandStack) cast(op ir.Opcode, v ir.Value, to ir.Type) {
	from := st.f.TypeOf(v)
	source, result := st.valueType(from), st.valueType(to)
	switch op {
	case ir.OpSExt:
		st.pushAs(v, to, signExtended)
	case ir.OpFPToSI, ir.OpFPToUI:
		// The plain conversions trap on what does not fit, which in the IR is only poison.
		st.push(v)
		st.saturate(source, result, op == ir.OpFPToUI)
	case ir.OpSIToFP, ir.OpUIToFP:
		first, how := byte(wasmbin.F32ConvertI32S), signExtended
		if result == wasmbin.F64 {
			first = wasmbin.F64ConvertI32S
		}
		if op == ir.OpUIToFP {
			first, how = first+1, zeroExtended
		}
		st.pushExtended(v, how)
		st.op(first + byte(2*count(source == wasmbin.I64)))
	case ir.OpFPTrunc, ir.OpFPExt, ir.OpBitCast:
		if st.push(v); source != result {
			st.op(conversions[[2]byte{source, result}])
		}
	default:
		st.pushAs(v, to, zeroExtended)
	}
}

func (st *operandStack) saturate(from, to byte, isUnsigned bool) {
	st.ops(wasmbin.PrefixMisc, byte(wasmbin.TruncSat+4*count(to == wasmbin.I64)+2*count(from == wasmbin.F64)+count(isUnsigned)))
}

var conversions = map[[2]byte]byte{
	{wasmbin.F64, wasmbin.F32}: wasmbin.F32DemoteF64, {wasmbin.F32, wasmbin.F64}: wasmbin.F64PromoteF32,
	{wasmbin.F32, wasmbin.I32}: wasmbin.I32ReinterpretF32, {wasmbin.I32, wasmbin.F32}: wasmbin.F32ReinterpretI32,
	{wasmbin.F64, wasmbin.I64}: wasmbin.I64ReinterpretF64, {wasmbin.I64, wasmbin.F64}: wasmbin.F64ReinterpretI64,
}

func (c *compiler) isTrue(v ir.Value) bool {
	return c.m.ConstKind(v) == ir.ConstInt && !c.m.IsZero(v)
}

func (st *operandStack) truncateBit() { st.ops(wasmbin.I32Const, 1, wasmbin.I32And) }

// extend sets the high bits of the narrow value on the stack.
func (st *operandStack) extend(t ir.Type, how extension) {
	switch {
	case !isNarrow(t) || how == anyExtension:
	case how == zeroExtended:
		st.i32(1<<st.m.Bits(t) - 1)
		st.op(wasmbin.I32And)
	case t == ir.I1:
		st.ops(wasmbin.I32Const, 31, wasmbin.I32Shl, wasmbin.I32Const, 31, wasmbin.I32ShrS)
	case t == ir.I8:
		st.op(wasmbin.I32Extend8S)
	default:
		st.op(wasmbin.I32Extend16S)
	}
}

// pushExtended is push with the high bits set.
func (st *operandStack) pushExtended(v ir.Value, how extension) {
	t := st.f.TypeOf(v)
	if !isNarrow(t) || how == anyExtension || st.known(v)&how != 0 {
		st.push(v)
	} else if n, ok := st.m.IntValue(v); ok {
		st.i32(int32(n))
	} else if t == ir.I1 {
		st.i32(0)
		st.push(v)
		st.op(wasmbin.I32Sub)
	} else if load := st.sole(v, ir.OpLoad); load != 0 {
		st.fold(load)
		st.load(load, loadOf(st.storage(t), how, false))
	} else {
		st.push(v)
		st.extend(t, how)
	}
}

// pushAs pushes an integer or a pointer as another, which may be wider or narrower.
func (st *operandStack) pushAs(v ir.Value, to ir.Type, how extension) {
	from := st.f.TypeOf(v)
	switch load := st.sole(v, ir.OpLoad); {
	case from == ir.I64:
		if st.push(v); to != ir.I64 {
			st.op(wasmbin.I32WrapI64)
		}
	case to == ir.I64 && load != 0 && from != ir.I1:
		st.fold(load)
		st.load(load, loadOf(st.storage(from), how, true))
	case to == ir.I64:
		st.pushExtended(v, how)
		st.op(wasmbin.I64ExtendI32S + byte(count(how == zeroExtended)))
	case st.layout.BitSize(to) > st.layout.BitSize(from):
		st.pushExtended(v, how)
	default:
		st.push(v)
	}
}
