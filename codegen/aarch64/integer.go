package aarch64

import (
	"math"
	"math/bits"

	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// integers writes arithmetic in the general registers.
type integers struct{ *emitter }

func (g integers) compute(i ir.Inst, in *ir.Info, operands []ir.Value) {
	x, y, size := operands[0], operands[len(operands)-1], sizeOf(in.Type)
	switch in.Op {
	case ir.OpZExt, ir.OpSExt:
		if load := g.deferred(x, ir.OpLoad); load != 0 && in.Op == ir.OpSExt && g.Width(x) >= 8 {
			g.loadAs(i, g.signedLoadOf(g.F.TypeOf(x), size), load)
			return
		}
		from := g.Use(x)
		g.extractField(fieldOpcode(in.Op == ir.OpSExt)|size, g.Result(i), from, 0, g.Width(x))
	case ir.OpBitCast:
		g.Reuse(i, x)
	case ir.OpAdd, ir.OpSub:
		g.add(i, in.Op == ir.OpSub, size, x, y)
	case ir.OpMul:
		g.multiply(i, size, x, y)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		g.shift(i, in.Op, size, x, y)
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		g.divide(i, in.Op, size, x, y)
	default:
		g.logical(i, [...]opcode{and, orr, eor}[in.Op-ir.OpAnd], size, x, y)
	}
}

func (g integers) add(i ir.Inst, subtract bool, size opcode, x, y ir.Value) {
	if !subtract && !y.IsConst() && (x.IsConst() || g.deferred(x, ir.OpMul) != 0 || g.isFlexible(x, false) && g.deferred(y, ir.OpMul) == 0) {
		x, y = y, x
	}
	code, accumulate := add, opcode(0)
	if subtract {
		code, accumulate = sub, subtracts
	}
	n, constant := g.Int(y)
	switch product := g.deferred(y, ir.OpMul); {
	case constant && isSplit(n):
		if subtract {
			n = -n
		}
		g.addConstant(i, size, g.Use(x), n)
	case product != 0:
		code, left, right := g.factors(size, g.F.Operand(product, 0), g.F.Operand(product, 1))
		sum := g.useOrZero(x)
		g.op4(code|accumulate, g.Result(i), left, right, sum)
	case g.M.IsZero(x):
		right := g.shiftedOperand(y)
		g.arithmetic(code|size, g.Result(i), zr, right)
	default:
		left, right := g.Use(x), g.addendOf(y)
		g.arithmetic(code|size, g.Result(i), left, right)
	}
}

func (g integers) logical(i ir.Inst, code, size opcode, x, y ir.Value) {
	if !y.IsConst() && (x.IsConst() || g.isFlexible(x, true)) {
		x, y = y, x
	}
	n, _ := g.Uint(y)
	if inner, count, ok := g.byConstant(x, ir.OpLShr); ok && code == and && n != 0 && n&(n+1) == 0 {
		from := g.Use(inner)
		g.extractField(ubfm|size, g.Result(i), from, int(count), min(bits.Len64(n), g.Width(x)-int(count)))
		return
	}
	if code == eor && n == math.MaxUint64>>(64-size.bits()) {
		right := g.shiftedOperand(x)
		g.arithmetic(orr|inverted|size, g.Result(i), zr, right)
		return
	}
	left, right := g.Use(x), g.maskOf(y, size)
	g.arithmetic(code|size, g.Result(i), left, right)
}

// multiplication returns the instruction that multiplies and adds in 64 bits, with factors that are extended so.
func multiplication(how extension) opcode {
	switch how {
	case uxtw:
		return umaddl
	case sxtw:
		return smaddl
	}
	return madd | wide
}

// asWord returns a value whose low 32 bits, extended in some way, are all of v, or 0.
func (g integers) asWord(v ir.Value, how extension) ir.Value {
	if inner, found, ok := g.extensionIn(v); ok && found == how {
		return inner
	}
	n, constant := g.Int(v)
	if resolved, _ := g.Resolve(v); constant && (how == uxtw && n == int64(uint32(n)) || how == sxtw && n == int64(int32(n))) ||
		!constant && how == uxtw && g.Significant(v) <= 32 && resolved != v {
		return v
	}
	return 0
}

// factors fetches those of a product, and returns the instruction that adds it to a register.
func (g integers) factors(size opcode, x, y ir.Value) (code opcode, left, right reg) {
	if size == wide {
		for _, how := range [...]extension{sxtw, uxtw} {
			if first := g.asWord(x, how); first != 0 && g.asWord(y, how) != 0 {
				return multiplication(how), g.Use(first), g.Use(g.asWord(y, how))
			}
		}
	}
	return madd | size, g.Use(x), g.Use(y)
}

func (g integers) multiply(i ir.Inst, size opcode, x, y ir.Value) {
	if x.IsConst() {
		x, y = y, x
	}
	isPower := func(n int64) bool { return n > 0 && n&(n-1) == 0 && bits.Len64(uint64(n)) <= size.bits() }
	switch n, _ := g.Int(y); {
	case isPower(n):
		g.shiftLeft(i, size, x, bits.TrailingZeros64(uint64(n)))
	case isPower(n - 1):
		from := g.Use(x)
		g.arithmetic(add|size, g.Result(i), from, shifted(from, lsl, bits.TrailingZeros64(uint64(n-1))))
	case n < 0 && isPower(1-n):
		from := g.Use(x)
		g.arithmetic(sub|size, g.Result(i), from, shifted(from, lsl, bits.TrailingZeros64(uint64(1-n))))
	default:
		code, left, right := g.factors(size, x, y)
		g.op4(code, g.Result(i), left, right, zr)
	}
}

func (g integers) shiftLeft(i ir.Inst, size opcode, x ir.Value, count int) {
	inner, width, signed, ok := g.fieldIn(x)
	if !ok {
		inner, width = x, size.bits()
	}
	from := g.Use(inner)
	g.placeField(fieldOpcode(signed)|size, g.Result(i), from, count, width)
}

// count returns a shift's count without a deferred mask that the instruction applies anyway.
func (g integers) count(v ir.Value, size opcode) ir.Value {
	if inner, width, _, ok := g.fieldIn(v); ok && 1<<min(width, 8) >= size.bits() {
		return inner
	}
	return v
}

func (g integers) shift(i ir.Inst, op ir.Opcode, size opcode, x, y ir.Value) {
	width, signed := g.Width(x), op == ir.OpAShr
	n, constant := g.Uint(y)
	if !constant && width > 1 {
		var from reg
		if op == ir.OpShl {
			from = g.Use(x)
		} else {
			from = g.Extended(x, 32, signed)
		}
		by := g.Use(g.count(y, size))
		g.op([...]opcode{lslv, lsrv, asrv}[op-ir.OpShl]|size, g.Result(i), from, by)
		return
	}
	count := int(min(n, uint64(width-1)))
	if op == ir.OpShl {
		g.shiftLeft(i, size, x, count)
		return
	}
	if inner, left, ok := g.byConstant(x, ir.OpShl); ok && signed {
		from := g.Use(inner)
		g.bitfield(sbfm|size, g.Result(i), from, count-int(left), width-1-int(left))
		return
	}
	if inner, kept, extends, ok := g.fieldIn(x); ok && !extends && kept > count {
		x, width, signed = inner, kept, false
	}
	from := g.Use(x)
	g.extractField(fieldOpcode(signed)|size, g.Result(i), from, count, width-count)
}

func (g integers) divide(i ir.Inst, op ir.Opcode, size opcode, x, y ir.Value) {
	code := udiv
	if op == ir.OpSDiv || op == ir.OpSRem {
		code = sdiv
	}
	left, right := g.Use(x), g.Use(y)
	if op == ir.OpUDiv || op == ir.OpSDiv {
		g.op(code|size, g.Result(i), left, right)
		return
	}
	quotient := g.Temp(schedule.General)
	g.op(code|size, quotient, left, right)
	g.op4(madd|subtracts|size, g.Result(i), quotient, right, left)
}

// multiplyFixed writes the product of two words, shifted right by up to 64.
func (g integers) multiplyFixed(i ir.Inst, high opcode, args []ir.Value) {
	left, right := g.Use(args[0]), g.Use(args[1])
	scale, _ := g.Int(args[2])
	if scale == 64 {
		g.op(high, g.Result(i), left, right)
		return
	}
	t, r := g.Temp(schedule.General), g.Fresh(i)
	g.op(high, t, left, right)
	g.op4(madd|wide, r, left, right, zr)
	g.extractPair(wide, r, t, r, int(scale))
}

// overflows gives the instruction and the flag of each addition and subtraction that says whether it overflows.
var overflows = map[ir.IntrinsicID]struct {
	code opcode
	flag condition
}{
	ir.IntrSaddWithOverflow: {adds, vs}, ir.IntrUaddWithOverflow: {adds, hs}, ir.IntrSsubWithOverflow: {subs, vs}, ir.IntrUsubWithOverflow: {subs, lo},
}

func (g integers) withOverflow(i ir.Inst, id ir.IntrinsicID, x, y ir.Value) {
	size, result := sizeOf(g.F.TypeOf(x)), g.FirstResult(i)
	if row, ok := overflows[id]; ok {
		left, right := g.Use(x), g.addendOf(y)
		g.arithmetic(row.code|size, g.Result(result), left, right)
		g.set(g.Fresh(g.F.Next(result)), row.flag)
		return
	}
	left, right, high := g.Use(x), g.Use(y), g.Temp(schedule.General)
	r := g.Fresh(result)
	switch signed := id == ir.IntrSmulWithOverflow; {
	case size != wide:
		how := extensionOf(32, signed)
		g.op4(multiplication(how), r, left, right, zr)
		g.arithmetic(subs|wide, zr, r, how.of(r, 0))
	case signed:
		g.op4(madd|wide, r, left, right, zr)
		g.op(smulh, high, left, right)
		g.arithmetic(subs|wide, zr, high, shifted(r, asr, 63))
	default:
		g.op4(madd|wide, r, left, right, zr)
		g.op(umulh, high, left, right)
		g.op(subs|wide, zr, high, zr)
	}
	g.set(g.Fresh(g.F.Next(result)), ne)
}

func (g integers) funnelShift(i ir.Inst, left bool, x, y, count ir.Value) {
	size, high := sizeOf(g.F.TypeOf(x)), g.Use(x)
	low := high
	if y != x {
		low = g.Use(y)
	}
	if n, ok := g.Int(count); ok {
		by := int(n) & (size.bits() - 1)
		if left && by == 0 {
			low = high
		} else if left {
			by = size.bits() - by
		}
		g.extractPair(size, g.Result(i), high, low, by)
		return
	}
	by, t := g.Use(count), g.Temp(schedule.General)
	if x == y {
		if left {
			g.op(sub, t, zr, by)
			by = t
		}
		g.op(rorv|size, g.Result(i), high, by)
		return
	}
	// The other side is shifted by one and then by the inverse of the count, which makes a whole width for a count of 0.
	r, toward, away, once := g.Fresh(i), lslv, lsrv, lsr
	if !left {
		high, low, toward, away, once = low, high, lsrv, lslv, lsl
	}
	g.op(orr|inverted, t, zr, by)
	g.arithmetic(orr|size, r, zr, shifted(low, once, 1))
	g.op(away|size, t, r, t)
	g.op(toward|size, r, high, by)
	g.op(orr|size, r, r, t)
}

// countOnes counts in the vector unit, as only that has an instruction for it.
func (g integers) countOnes(i ir.Inst, x ir.Value) {
	g.op(fmovIn|transferSize(g.F.TypeOf(x)), v31, g.Use(x), none)
	g.op(cnt, v31, v31, none)
	g.op(addv, v31, v31, none)
	g.op(fmovOut, g.Result(i), v31, none)
}
