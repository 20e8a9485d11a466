package aarch64

import (
	"math/bits"

	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// vectors writes what the NEON unit does: floating point, and vectors of integers.
type vectors struct{ *emitter }

// Instructions on a float. With floatSize they are for a double.
const (
	fcmp, fccmp, fcsel opcode = 0x1e202000, 0x1e200400, 0x1e200c00
	fmadd              opcode = 0x1f000000
	fcvt               opcode = 0x1e224000
	fmovIn, fmovOut    opcode = 0x1e270000, 0x1e260000
)

// Instructions on 16 bytes. With laneSize, those that have lanes are for wider ones.
const (
	vand, vbic, vorr, veor, vnot opcode = 0x4e201c00, 0x4e601c00, 0x4ea01c00, 0x6e201c00, 0x6e205800
	bsl, bit, bif                opcode = 0x6e601c00, 0x6ea01c00, 0x6ee01c00
	vadd, vsub, vmul, vneg       opcode = 0x4e208400, 0x6e208400, 0x4e209c00, 0x6e20b800
	ushl, sshl                   opcode = 0x6e204400, 0x4e204400
	shl, ushr, sshr              opcode = 0x4f005400, 0x6f000400, 0x4f000400
	cnt, addv, addp              opcode = 0x4e205800, 0x4e31b800, 0x4e20bc00
	cmeq, cmtst, cmgt, cmge      opcode = 0x6e208c00, 0x4e208c00, 0x4e203400, 0x4e203c00
	fcmeq, fcmge, fcmgt          opcode = 0x4e20e400, 0x6e20e400, 0x6ea0e400
	fmla                         opcode = 0x4e20cc00
	// These name a lane by laneField.
	umov, insertGeneral, insertLane opcode = 0x0e003c00, 0x4e001c00, 0x6e000400
	dupGeneral, dupLane             opcode = 0x4e000c00, 0x4e000400

	unsigned opcode = 1 << 29
)

// laneLog returns the logarithm of the bytes in a lane.
func laneLog(m *ir.Module, t ir.Type) int { return 4 - bits.TrailingZeros64(m.Len(t)) }

func laneSize(log int) opcode { return opcode(log) << 22 }

func laneField(log, lane int) opcode { return opcode(2*lane+1) << log << 16 }

func floatSize(m *ir.Module, t ir.Type) opcode {
	if m.Scalar(t) == ir.Double {
		return 1 << 22
	}
	return 0
}

// transferSize returns the bits with which fmov moves an integer of a type.
func transferSize(t ir.Type) opcode { return sizeOf(t) | sizeOf(t)>>9 }

// A floatRow has an instruction for a float, and for four.
type floatRow [2]opcode

func (row floatRow) pick(m *ir.Module, t ir.Type) opcode {
	if t.IsFloat() {
		return row[0] | floatSize(m, t)
	}
	return row[1] | floatSize(m, t)
}

var floatOps = [ir.NumOpcodes]floatRow{
	ir.OpFAdd: {0x1e202800, 0x4e20d400}, ir.OpFSub: {0x1e203800, 0x4ea0d400}, ir.OpFMul: {0x1e200800, 0x6e20dc00}, ir.OpFDiv: {0x1e201800, 0x6e20fc00},
	ir.OpFNeg:   {0x1e214000, 0x6ea0f800},
	ir.OpSIToFP: {0x1e220000, 0x4e21d800}, ir.OpUIToFP: {0x1e230000, 0x6e21d800}, ir.OpFPToSI: {0x1e380000, 0x4ea1b800}, ir.OpFPToUI: {0x1e390000, 0x6ea1b800},
}

func hasVectorOperation(m *ir.Module, o legalize.Operation) bool {
	switch o.Op {
	case ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpICmp, ir.OpFCmp:
		return true
	case ir.OpMul:
		return laneLog(m, o.From) < 3
	}
	return floatOps[o.Op][1] != 0 && m.Len(o.From) == m.Len(o.Type)
}

// apply writes an instruction with one source or two. y may be 0.
func (g vectors) apply(i ir.Inst, code opcode, x, y ir.Value) {
	left, right := g.Use(x), none
	if y == x {
		right = left
	} else if y != 0 {
		right = g.Use(y)
	}
	g.op(code, g.Result(i), left, right)
}

func (g vectors) compute(i ir.Inst, in *ir.Info, operands []ir.Value) {
	x, y, t := operands[0], operands[len(operands)-1], in.Type
	switch in.Op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv:
		g.apply(i, floatOps[in.Op].pick(g.M, t), x, y)
	case ir.OpFNeg:
		g.apply(i, floatOps[in.Op].pick(g.M, t), x, 0)
	case ir.OpAdd:
		g.apply(i, vadd|laneSize(laneLog(g.M, t)), x, y)
	case ir.OpSub:
		g.apply(i, vsub|laneSize(laneLog(g.M, t)), x, y)
	case ir.OpMul:
		g.apply(i, vmul|laneSize(laneLog(g.M, t)), x, y)
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		if n, _ := legalize.Splat(g.M, y); n == -1 && in.Op == ir.OpXor {
			g.apply(i, vnot, x, 0)
		} else {
			g.apply(i, [...]opcode{vand, vorr, veor}[in.Op-ir.OpAnd], x, y)
		}
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		g.shift(i, in.Op, laneLog(g.M, t), x, y)
	case ir.OpExtractElement:
		lane, _ := g.Int(y)
		from := g.Use(x)
		g.extract(g.Result(i), from, laneLog(g.M, g.F.TypeOf(x)), int(lane))
	case ir.OpInsertElement:
		lane, _ := g.Int(y)
		g.insert(i, x, operands[1], int(lane))
	case ir.OpShuffleVector:
		shuffle(g, i, x, operands[1], y)
	default:
		g.convert(i, in, x)
	}
}

func (g vectors) convert(i ir.Inst, in *ir.Info, x ir.Value) {
	from, to := g.F.TypeOf(x), in.Type
	switch load := g.deferred(x, ir.OpLoad); {
	case in.Op == ir.OpFPExt:
		g.apply(i, fcvt|1<<15, x, 0)
	case in.Op == ir.OpFPTrunc:
		g.apply(i, fcvt|floatSize(g.M, from), x, 0)
	case in.Op == ir.OpSIToFP || in.Op == ir.OpUIToFP:
		g.apply(i, g.conversion(in.Op, from, to), x, 0)
	case in.Op == ir.OpFPToSI || in.Op == ir.OpFPToUI:
		g.apply(i, g.conversion(in.Op, to, from), x, 0)
	case g.IsMask(from) && in.Op == ir.OpBitCast:
		g.signBits(i, laneLog(g.M, from), x)
	case g.ClassOf(from) == g.ClassOf(to):
		g.Reuse(i, x)
	case load != 0:
		g.loadAs(i, loadOf(g.ClassOf(to), g.bytesOf(to)), load)
	case to.IsFloat():
		g.apply(i, fmovIn|transferSize(from), x, 0)
	default:
		g.apply(i, fmovOut|transferSize(to), x, 0)
	}
}

// conversion returns the instruction that converts between integers and floating point.
func (g vectors) conversion(op ir.Opcode, integer, float ir.Type) opcode {
	if g.IsVector(float) {
		return floatOps[op].pick(g.M, float)
	}
	return floatOps[op].pick(g.M, float) | sizeOf(integer)
}

// signBits gives each lane of a mask the value of its bit, and adds them up.
func (g vectors) signBits(i ir.Inst, log int, x ir.Value) {
	var weights [16]byte
	for lane := range 16 >> log {
		weights[lane<<log] = 1 << (lane % 8)
	}
	g.op(vand, v31, g.Use(x), g.useBytes(weights))
	if log == 0 {
		for range 3 {
			g.op(addp, v31, v31, v31)
		}
	} else {
		g.op(addv|laneSize(1), v31, v31, none)
	}
	g.extract(g.Result(i), v31, 1, 0)
}

func (g vectors) shift(i ir.Inst, op ir.Opcode, log int, x, y ir.Value) {
	width := 8 << log
	n, constant := legalize.Splat(g.M, y)
	switch count := int(n) & (width - 1); {
	case constant && (op == ir.OpShl || count == 0):
		g.apply(i, shl|opcode(width+count)<<16, x, 0)
	case constant:
		g.apply(i, [...]opcode{ushr, sshr}[op-ir.OpLShr]|opcode(2*width-count)<<16, x, 0)
	case op == ir.OpShl:
		g.apply(i, ushl|laneSize(log), x, y)
	default:
		// A negative count shifts right.
		from, by := g.Use(x), g.Use(y)
		g.op(vneg|laneSize(log), v31, by, none)
		g.op([...]opcode{ushl, sshl}[op-ir.OpLShr]|laneSize(log), g.Result(i), from, v31)
	}
}

// A comparison has the instruction for a predicate on two vectors, and that for one vector and zero, if there is one.
type comparison struct{ code, withZero opcode }

var comparisons = map[ir.Predicate]comparison{
	ir.EQ: {cmeq, 0x4e209800}, ir.UGT: {code: cmgt | unsigned}, ir.UGE: {code: cmge | unsigned},
	ir.SGT: {cmgt, 0x4e208800}, ir.SGE: {cmge, 0x6e208800}, ir.SLT: {withZero: 0x4e20a800}, ir.SLE: {withZero: 0x6e209800},
	ir.FloatOEQ: {fcmeq, 0x4ea0d800}, ir.FloatOGT: {fcmgt, 0x4ea0c800}, ir.FloatOGE: {fcmge, 0x6ea0c800},
	ir.FloatOLT: {withZero: 0x4ea0e800}, ir.FloatOLE: {withZero: 0x6ea0d800},
}

func (g vectors) compare(i ir.Inst, pred ir.Predicate, x, y ir.Value) {
	if g.M.IsZero(x) {
		pred, x, y = fold.Swapped(pred), y, x
	}
	size := laneSize(laneLog(g.M, g.F.TypeOf(x)))
	if pred < ir.EQ {
		size = floatSize(g.M, g.F.TypeOf(x))
	}
	if pred == ir.NE && g.M.IsZero(y) {
		g.apply(i, cmtst|size, x, x)
		return
	}
	inverse := pred == ir.NE || pred >= ir.FloatUNO && pred <= ir.FloatTrue
	if inverse {
		pred = fold.Inverse(pred)
	}
	row, left, right := comparisons[pred], g.Use(x), none
	if row.withZero == 0 || !g.M.IsZero(y) {
		right = g.Use(y)
	}
	r := g.Result(i)
	switch {
	case right == none:
		g.op(row.withZero|size, r, left, none)
	case row.code != 0:
		g.op(row.code|size, r, left, right)
	case pred == ir.FloatFalse:
		g.op(veor, r, left, left)
	case pred == ir.FloatONE || pred == ir.FloatORD:
		g.op(fcmgt|size, v31, right, left)
		g.op(map[ir.Predicate]opcode{ir.FloatONE: fcmgt, ir.FloatORD: fcmge}[pred]|size, r, left, right)
		g.op(vorr, r, r, v31)
	default:
		g.op(comparisons[fold.Swapped(pred)].code|size, r, right, left)
	}
	if inverse {
		g.op(vnot, r, r, none)
	}
}

// blend writes a select with a condition for each lane. There is an instruction to overwrite each of the three operands.
func (g vectors) blend(i ir.Inst, mask, x, y ir.Value) {
	code, kept, first, second := bsl, mask, x, y
	if !g.Dies(mask) && g.Dies(y) {
		code, kept, first, second = bit, y, x, mask
	} else if !g.Dies(mask) && g.Dies(x) {
		code, kept, first, second = bif, x, y, mask
	}
	left, right := g.Use(first), g.Use(second)
	g.op(code, g.Reuse(i, kept), left, right)
}

// extract moves a lane to a register of either class.
func (g vectors) extract(to, from reg, log, lane int) {
	code := dupLane
	if to.Class() == schedule.General {
		code = umov | opcode(log/3)<<30
	}
	g.op(code|laneField(log, lane), to, from, none)
}

func (g vectors) insert(i ir.Inst, vector, element ir.Value, lane int) {
	of, log := g.F.TypeOf(element), laneLog(g.M, g.F.TypeOf(vector))
	alone := g.M.IsUndefined(vector) && lane == 0
	var from reg
	code := insertLane
	switch load, moved := g.deferred(element, ir.OpLoad), g.deferred(element, ir.OpExtractElement); {
	case alone && load != 0:
		g.loadAs(i, loadOf(schedule.Vector, 1<<log), load)
		return
	case alone && of.IsFloat():
		g.Reuse(i, element)
		return
	case alone:
		g.apply(i, fmovIn|transferSize(of), element, 0)
		return
	case moved != 0:
		source, _ := g.Int(g.F.Operand(moved, 1))
		code, from = code|opcode(source)<<log<<11, g.Use(g.F.Operand(moved, 0))
	case of.IsFloat():
		from = g.Use(element)
	default:
		code, from = insertGeneral, g.useOrZero(element)
	}
	g.op(code|laneField(log, lane), g.Reuse(i, vector), from, none)
}

// multiplyAdd writes a fused x*y+z.
func (g vectors) multiplyAdd(i ir.Inst, t ir.Type, args []ir.Value) {
	var negative [3]opcode
	values := [3]ir.Value(args)
	for n, v := range values {
		if inner := g.deferred(v, ir.OpFNeg); inner != 0 && (n < 2 || t.IsFloat()) {
			values[n], negative[n] = g.F.Operand(inner, 0), 1
		}
	}
	left, right, product := g.Use(values[0]), g.Use(values[1]), negative[0]^negative[1]
	if !t.IsFloat() {
		g.op(fmla|floatSize(g.M, t)|product<<23, g.Reuse(i, values[2]), left, right)
		return
	}
	sum := g.Use(values[2])
	g.op4(fmadd|floatSize(g.M, t)|negative[2]<<21|(product^negative[2])<<15, g.Result(i), left, right, sum)
}
