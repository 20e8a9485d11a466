package x86

import (
	"math"
	"math/bits"

	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

// integers writes arithmetic in the general registers.
type integers struct{ *emitter }

func aluOf(op ir.Opcode) (alu, bool) {
	switch op {
	case ir.OpAdd:
		return add, true
	case ir.OpSub:
		return sub, true
	case ir.OpAnd:
		return and, true
	case ir.OpOr:
		return or, true
	}
	return xor, op == ir.OpXor
}

func (g integers) compute(i ir.Inst, in *ir.Info, operands []ir.Value) {
	x, s := operands[0], whole(in.Type)
	switch in.Op {
	case ir.OpZExt, ir.OpSExt:
		from := g.source(x, exact(g.F.TypeOf(x)))
		g.extend(g.Result(i), from, g.Width(x), s, in.Op == ir.OpSExt)
	case ir.OpBitCast:
		g.Reuse(i, x)
	case ir.OpMul:
		g.multiply(i, s, x, operands[1])
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		g.shift(i, in, x, operands[1])
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem:
		g.divide(i, in, x, operands[1])
	default:
		op, _ := aluOf(in.Op)
		if op == or && in.Flags&ir.Disjoint != 0 && in.Type >= ir.I32 {
			op = add
		}
		if op != add || !g.addByAddress(i, s, x, operands[1]) {
			g.simple(i, op, s, x, operands[1])
		}
	}
}

// ordered puts first the operand that a commutative instruction should overwrite.
func (e *emitter) ordered(i ir.Inst, x, y ir.Value) (left, right ir.Value) {
	if e.PrefersRight(i, x, y) || !y.IsConst() && e.DeferredAs(x, ir.OpLoad) != 0 && e.Dies(y) {
		return y, x
	}
	return x, y
}

// simple writes one of the operations that share their encodings.
func (g integers) simple(i ir.Inst, op alu, s size, x, y ir.Value) {
	if op != sub {
		x, y = g.ordered(i, x, y)
	}
	n, constant := g.Int(y)
	if u, _ := g.Uint(y); op != add && op != sub {
		n = int64(u)
	}
	var r reg
	switch {
	case constant && op == and && (n == 0xff || n == 0xffff || n == math.MaxUint32):
		width := bits.Len64(uint64(n))
		from := g.source(x, size(width/8))
		g.extend(g.Result(i), from, width, 4, false)
		return
	case constant && op == and && n >= 0 && n <= math.MaxUint32:
		r = g.Reuse(i, x)
		g.arithmeticImm(and, 4, direct(r), n)
		if n > math.MaxInt32 {
			s = 4
		}
	case constant && (s == 4 || fits32(n)):
		r = g.Reuse(i, x)
		g.arithmeticImm(op, s, direct(r), n)
	case op == sub && g.M.IsZero(x):
		r = g.Reuse(i, y)
		g.op(0xf7, s, neg, direct(r))
	default:
		right := g.source(y, s)
		r = g.Reuse(i, x)
		g.arithmetic(op, s, r, right)
	}
	g.flagsAt, g.flagsOf, g.flagsSize = g.Here(), r, s
}

// addByAddress adds with lea, where that saves a move or does the work of a deferred operand too.
func (g integers) addByAddress(i ir.Inst, s size, x, y ir.Value) bool {
	o, terms := at(none, 0), [2]ir.Value{x, y}
	var sum int64
	scaled := -1
	for k, v := range terms {
		inner := g.DeferredAs(v, ir.OpAdd) | g.DeferredAs(v, ir.OpShl)
		if n, ok := g.immediate(v); ok {
			sum, terms[k] = sum+n, 0
		} else if inner == 0 || whole(g.F.Info(inner).Type) < s {
			continue
		} else if n, ok := g.immediate(g.F.Operand(inner, 1)); ok && g.F.Op(inner) == ir.OpAdd {
			sum, terms[k] = sum+n, g.F.Operand(inner, 0)
		} else if ok && scaled < 0 && n >= 1 && n <= 3 {
			scaled, o.scale, terms[k] = k, uint8(n), g.F.Operand(inner, 0)
		}
	}
	folds := terms[0] != x && terms[0] != 0 || terms[1] != y && terms[1] != 0
	if !folds {
		preferred := g.Regs.Preferred(schedule.ID(i))
		for _, v := range terms {
			r := g.InRegister(v)
			if v != 0 && (r == none || g.Dies(v) && (r == preferred || !g.Regs.IsAvailable(preferred))) {
				return false
			}
		}
	}
	if !fits32(sum) || terms[0]|terms[1] == 0 {
		return false
	}
	if scaled == 0 || scaled < 0 && terms[0] == 0 {
		terms[0], terms[1] = terms[1], terms[0]
	}
	if o.displacement = int32(sum); terms[0] != 0 {
		o.base = g.Use(terms[0])
	}
	if terms[1] != 0 {
		o.index = g.Use(terms[1])
	}
	g.op(0x8d, s, g.Result(i), o)
	return true
}

func (g integers) multiply(i ir.Inst, s size, x, y ir.Value) {
	x, y = g.ordered(i, x, y)
	if n, ok := g.immediate(y); ok {
		from := g.Use(x)
		g.multiplyBy(g.Result(i), from, s, n)
		return
	}
	right := g.source(y, s)
	g.op(0x0faf, s, g.Reuse(i, x), right)
}

// count returns a shift's count without a deferred mask that the instruction applies anyway.
func (g integers) count(v ir.Value, s size) ir.Value {
	if mask := g.DeferredAs(v, ir.OpAnd); mask != 0 {
		if n, ok := g.Int(g.F.Operand(mask, 1)); ok && n == int64(8*s-1) {
			return g.F.Operand(mask, 0)
		}
	}
	return v
}

func (g integers) shift(i ir.Inst, in *ir.Info, x, count ir.Value) {
	s, op, prefix := whole(in.Type), shl, byte(1)
	if in.Op == ir.OpLShr {
		op, prefix = shr, 3
	} else if in.Op == ir.OpAShr {
		op, prefix = sar, 2
	}
	n, constant := g.Int(count)
	if in.Type == ir.I1 {
		n, constant = 0, true
	}
	count = g.count(count, s)
	extended := op == shl || g.IsExtended(x, 32, op == sar)
	if !constant && g.Features.Has(target.BMI2) {
		var from operand
		by := g.Use(count)
		if extended {
			from = g.source(x, s)
		} else {
			from = direct(g.Extended(x, 32, op == sar))
		}
		g.vex(prefix, 0xf7, s, g.Result(i), by, from)
		return
	}
	if !constant {
		g.UseIn(rcx, count)
	}
	var r reg
	switch {
	case !extended:
		from := g.source(x, exact(in.Type))
		r = g.Fresh(i)
		g.extend(r, from, g.Bits(in.Type), 4, op == sar)
	case constant && op == shl && n == 1:
		from := g.Use(x)
		g.multiplyBy(g.Result(i), from, s, 2)
		return
	default:
		r = g.Reuse(i, x)
	}
	if constant {
		g.shiftImm(op, s, r, n)
	} else {
		g.op(0xd3, s, op, direct(r))
	}
}

func (g integers) divide(i ir.Inst, in *ir.Info, x, y ir.Value) {
	s := whole(in.Type)
	g.Regs.Claim(regalloc.SetOf(rax, rdx))
	divisor := g.source(y, s)
	g.LoadInto(rax, x)
	if in.Op == ir.OpUDiv || in.Op == ir.OpURem {
		g.Integer(rdx, 0)
		g.op(0xf7, s, div, divisor)
	} else {
		g.withRegister(0x99, s, rax) // cdq or cqo
		g.op(0xf7, s, signedDivision, divisor)
	}
	if in.Op == ir.OpUDiv || in.Op == ir.OpSDiv {
		g.Give(i, rax)
	} else {
		g.Give(i, rdx)
	}
}

// multiplyWide leaves the unsigned product in rdx and rax.
func (g integers) multiplyWide(s size, x, y ir.Value) {
	if y.IsConst() {
		x, y = y, x
	}
	g.Regs.Claim(regalloc.SetOf(rax, rdx))
	factor := g.source(y, s)
	g.LoadInto(rax, x)
	g.op(0xf7, s, mul, factor)
}

func (g integers) withOverflow(i ir.Inst, id ir.IntrinsicID, x, y ir.Value) {
	s, result, flag := whole(g.F.TypeOf(x)), g.FirstResult(i), overflow
	if id == ir.IntrUaddWithOverflow || id == ir.IntrUsubWithOverflow {
		flag = below
	}
	op := add
	if id == ir.IntrSsubWithOverflow || id == ir.IntrUsubWithOverflow {
		op = sub
	}
	switch n, constant := g.immediate(y); {
	case id == ir.IntrUmulWithOverflow:
		g.multiplyWide(s, x, y)
		g.Give(result, rax)
	case id == ir.IntrSmulWithOverflow:
		right := g.source(y, s)
		g.op(0x0faf, s, g.Reuse(result, x), right)
	case constant:
		g.arithmeticImm(op, s, direct(g.Reuse(result, x)), n)
	default:
		right := g.source(y, s)
		g.arithmetic(op, s, g.Reuse(result, x), right)
	}
	g.set(g.Fresh(g.F.Next(result)), flag)
}

func (g integers) countZeros(i ir.Inst, leading bool, args []ir.Value) {
	s, code, feature := whole(g.F.TypeOf(args[0])), opcode(0x0fbc), target.BMI
	if leading {
		code, feature = 0x0fbd, target.LZCNT
	}
	// Without BMI, tzcnt is read as bsf, which differs only for zero.
	nonzero := len(args) > 1 && !g.M.IsZero(args[1])
	if g.Features.Has(feature) || nonzero && !leading {
		r := g.Reuse(i, args[0])
		g.op(pf3|code, s, r, direct(r))
		return
	}
	forZero := none
	if !nonzero {
		if forZero = g.Temp(schedule.General); leading {
			g.Integer(forZero, int64(16*s-1))
		} else {
			g.Integer(forZero, int64(8*s))
		}
	}
	r := g.Reuse(i, args[0])
	if g.op(code, s, r, direct(r)); !nonzero {
		g.op(0x0f40|opcode(equal), s, r, direct(forZero))
	}
	if leading {
		g.arithmeticImm(xor, 4, direct(r), int64(8*s-1))
	}
}

func (g integers) funnelShift(i ir.Inst, left bool, high, low, count ir.Value) {
	s := whole(g.F.TypeOf(high))
	n, constant := g.Int(count)
	if !constant {
		g.UseIn(rcx, count)
	}
	rotation, double := rol, opcode(0x0fa4)
	if !left {
		rotation, double, high, low = ror, 0x0fac, low, high
	}
	switch {
	case high == low && constant:
		g.shiftImm(rotation, s, g.Reuse(i, high), n)
	case high == low:
		g.op(0xd3, s, rotation, direct(g.Reuse(i, high)))
	case constant:
		in := g.Use(low)
		g.opImm(double, s, in, direct(g.Reuse(i, high)), 1, n&int64(8*s-1))
	default:
		in := g.Use(low)
		g.op(double+1, s, in, direct(g.Reuse(i, high)))
	}
}
