package aarch64

import (
	"math/bits"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// A test is a comparison whose operands have been fetched, so that writing it changes no register.
type test struct {
	code  opcode // subs, ands or fcmp, with its size
	left  reg
	right operand
	holds condition
	// unorderedIsEqual asks for a second comparison, after which a NaN counts as equal.
	unorderedIsEqual bool
	// direct, unless it is 0, is a cbz or a tbz that is taken if holds is.
	direct asm.Condition
	// both says that the tests before this one in a chain must hold too. Without it, either is enough.
	both bool
}

// A chain is tests that are combined from the left.
type chain struct {
	tests [4]test
	len   int
}

// A purpose is what a test is prepared for.
type purpose uint8

const (
	forFlags       purpose = iota
	forBranch              // which may be direct
	forConditional         // ccmp or fccmp, which take only plain registers and small numbers
)

var integerConditions = [...]condition{eq, ne, hi, hs, lo, ls, gt, ge, lt, le}

var floatConditions = [...]condition{
	ir.FloatOEQ: eq, ir.FloatOGT: gt, ir.FloatOGE: ge, ir.FloatOLT: mi, ir.FloatOLE: ls, ir.FloatONE: ne, ir.FloatORD: vc,
	ir.FloatUNO: vs, ir.FloatUEQ: eq, ir.FloatUGT: hi, ir.FloatUGE: pl, ir.FloatULT: lt, ir.FloatULE: le, ir.FloatUNE: ne,
}

// satisfying has a value of the flags N, Z, C and V for which each condition holds.
var satisfying = [...]opcode{eq: 4, hs: 2, mi: 8, vs: 1, hi: 2, lt: 8, le: 4}

func (e *emitter) invert(t *test) {
	if t.holds = t.holds.inverse(); t.direct != 0 {
		t.direct = e.Invert(t.direct)
	}
}

// prepareChain appends the tests of an i1 that may be a deferred and or or, and leaves room for some more.
func (e *emitter) prepareChain(c *chain, v ir.Value, branch bool, more int) {
	first, rest := forFlags, forConditional
	if branch {
		first, rest = forBranch, forBranch
	}
	x, y, both, ok := e.ShortCircuit(v)
	if !ok || more+2 > len(c.tests) {
		c.tests[0], c.len = e.prepare(v, first), 1
		return
	}
	if _, _, _, nested := e.ShortCircuit(y); nested {
		x, y = y, x
	}
	e.prepareChain(c, x, branch, more+1)
	c.tests[c.len] = e.prepare(y, rest)
	c.tests[c.len].both = both
	c.len++
}

// prepare fetches what it takes to test an i1.
func (e *emitter) prepare(v ir.Value, use purpose) test {
	if i := e.deferred(v, ir.OpICmp) | e.deferred(v, ir.OpFCmp); i != 0 {
		if pred := e.F.Info(i).Pred; use != forConditional || pred != ir.FloatONE && pred != ir.FloatUEQ {
			return e.prepareCompare(i, use)
		}
	}
	if inner := e.notIn(v); inner != 0 {
		t := e.prepare(inner, use)
		e.invert(&t)
		return t
	}
	if use == forConditional {
		return test{code: subs, left: e.Extended(v, 32, false), right: number(0), holds: ne}
	}
	return e.testBits(e.Use(v), 1, ne)
}

// testBits returns the test of whether some bits of a register are all zero, for eq. They must make a bitmask.
func (e *emitter) testBits(r reg, mask uint64, holds condition) test {
	t := test{code: ands | wide, left: r, holds: eq}
	if t.right, _ = bitmask(mask, wide); mask&(mask-1) == 0 {
		t.direct = branchIfClear(r, bits.TrailingZeros64(mask))
	}
	if holds == ne {
		e.invert(&t)
	}
	return t
}

func (e *emitter) prepareCompare(i ir.Inst, use purpose) test {
	pred, x, y := e.F.Info(i).Pred, e.F.Operand(i, 0), e.F.Operand(i, 1)
	if !y.IsConst() && (x.IsConst() || e.isFlexible(x, false)) {
		pred, x, y = fold.Swapped(pred), y, x
	}
	if pred < ir.EQ {
		return e.prepareFloats(pred, x, y, use)
	}
	size, width, signed := sizeOf(e.F.TypeOf(x)), e.Width(x), pred >= ir.SGT
	t := test{code: subs | size, holds: integerConditions[pred-ir.EQ]}
	n, constant := e.Int(y)
	switch zero := constant && n == 0 && pred <= ir.NE; {
	case use == forConditional:
	case constant && n == 0 && pred == ir.SLT:
		return e.testBits(e.Use(x), 1<<(width-1), ne)
	case constant && n == -1 && pred == ir.SGT:
		return e.testBits(e.Use(x), 1<<(width-1), eq)
	case zero && e.deferred(x, ir.OpAnd) != 0:
		left, right := e.F.Operand(e.deferred(x, ir.OpAnd), 0), e.F.Operand(e.deferred(x, ir.OpAnd), 1)
		if mask, ok := e.Uint(right); ok && mask != 0 && mask&(mask-1) == 0 {
			return e.testBits(e.Use(left), mask, t.holds)
		} else if ok || width >= 32 {
			return test{code: ands | size, left: e.Use(left), right: e.maskOf(right, size), holds: t.holds}
		}
	case zero && !e.IsExtended(x, 32, false):
		return e.testBits(e.Use(x), 1<<width-1, t.holds)
	case zero:
		t.left, t.right = e.Use(x), number(0)
		if t.direct = branchIfZero(size, t.left); pred == ir.NE {
			t.direct = e.Invert(t.direct)
		}
		return t
	}
	if width < 32 && !signed {
		n &= 1<<width - 1
	}
	t.left = e.whole(x, signed)
	switch right, fits := addend(n); {
	case constant && fits && (use != forConditional || n > -32 && n < 32):
		t.right = right
	case use == forConditional || width == 1 || constant:
		t.right = plain(e.whole(y, signed))
	case width >= 32:
		t.right = e.addendOf(y)
	default:
		t.right = extensionOf(width, signed).of(e.Use(y), 0)
	}
	return t
}

// whole returns a register in which a value is extended to at least 32 bits.
func (e *emitter) whole(v ir.Value, signed bool) reg {
	load := e.deferred(v, ir.OpLoad)
	if width := e.Width(v); load == 0 || !signed || width < 8 || width >= 32 {
		return e.Extended(v, 32, signed)
	}
	code := e.signedLoadOf(e.F.TypeOf(v), 0)
	from, r := e.placeOf(e.F.Operand(load, 0), code), e.Temp(schedule.General)
	e.access(code, r, from)
	return r
}

func (e *emitter) prepareFloats(pred ir.Predicate, x, y ir.Value, use purpose) test {
	if pred == ir.FloatFalse || pred == ir.FloatTrue {
		return test{code: subs, left: zr, right: plain(zr), holds: ne ^ condition(pred&1)}
	}
	t := test{code: fcmp | floatSize(e.M, e.F.TypeOf(x)), left: e.Use(x), holds: floatConditions[pred]}
	t.unorderedIsEqual = pred == ir.FloatONE || pred == ir.FloatUEQ
	if e.M.IsZero(y) && use != forConditional && !t.unorderedIsEqual {
		t.right = operand{8, none}
	} else {
		t.right = plain(e.Use(y))
	}
	return t
}

// check sets the flags.
func (e *emitter) check(t *test) {
	if t.left.Class() == schedule.General {
		e.arithmetic(t.code, zr, t.left, t.right)
		return
	}
	if e.arithmetic(t.code, none, t.left, t.right); t.unorderedIsEqual {
		e.checkIf(t, vc, eq)
	}
}

// checkIf is check if a condition holds. If not, it sets the flags so that another does.
func (e *emitter) checkIf(t *test, when, otherwise condition) {
	code := ccmp | t.code&wide
	if t.left.Class() == schedule.Vector {
		code = t.code ^ fcmp ^ fccmp
	} else if t.right.reg == none {
		code = code ^ t.right.form&negated | 1<<11 | t.right.form>>10&31<<16
	}
	e.op(code|when.field()|satisfying[otherwise], none, t.left, t.right.reg)
}

// checkChain sets the flags, and returns the condition that says that the whole chain holds.
func (e *emitter) checkChain(c *chain) condition {
	e.check(&c.tests[0])
	for n := 1; n < c.len; n++ {
		if before, t := c.tests[n-1].holds, &c.tests[n]; t.both {
			e.checkIf(t, before, t.holds.inverse())
		} else {
			e.checkIf(t, before.inverse(), t.holds)
		}
	}
	return c.tests[c.len-1].holds
}

func (e *emitter) Branch(v ir.Value, then, otherwise asm.Label) {
	if e.Dies(v) {
		if holds, ok := e.takeFlags(e.InRegister(v)); ok {
			e.Use(v)
			e.Buffer.Branch(holds.branch(), then, otherwise)
			return
		}
	}
	var c chain
	e.prepareChain(&c, v, true, 0)
	e.branchOn(c.tests[:c.len], then, otherwise)
}

func (e *emitter) branchOn(tests []test, then, otherwise asm.Label) {
	before, t := tests[:len(tests)-1], &tests[len(tests)-1]
	if len(before) > 0 {
		next := e.NewLabel()
		if t.both {
			e.branchOn(before, next, otherwise)
		} else {
			e.branchOn(before, then, next)
		}
		e.Bind(next)
	}
	if t.direct != 0 {
		e.Buffer.Branch(t.direct, then, otherwise)
		return
	}
	e.check(t)
	e.Buffer.Branch(t.holds.branch(), then, otherwise)
}

// set makes a register 1 if a condition holds, and otherwise 0.
func (e *emitter) set(r reg, holds condition) { e.op(csinc|holds.inverse().field(), r, zr, zr) }

func (e *emitter) setFromTest(i ir.Inst) {
	t := e.prepareCompare(i, forFlags)
	e.check(&t)
	e.set(e.Result(i), t.holds)
}

// alternative returns the select that makes a value of its second source, and that source, which is 0 for zero.
func (e *emitter) alternative(v ir.Value) (opcode, ir.Value) {
	if n, ok := e.Uint(v); ok && n == 1 {
		return csinc, 0
	} else if n, _ := e.Int(v); n == -1 {
		return csinv, 0
	}
	if inner, n, ok := e.byConstant(v, ir.OpAdd); ok && n == 1 {
		return csinc, inner
	}
	if inner := e.notIn(v); inner != 0 {
		return csinv, inner
	}
	if i := e.deferred(v, ir.OpSub); i != 0 && e.M.IsZero(e.F.Operand(i, 0)) {
		return csneg, e.F.Operand(i, 1)
	}
	return csel, v
}

// choose writes a select on one condition.
func (e *emitter) choose(i ir.Inst, condition, x, y ir.Value) {
	var c chain
	of := e.F.TypeOf(x)
	e.prepareChain(&c, condition, e.IsVector(of), 0)
	switch {
	case e.IsVector(of):
		from, r := e.Use(x), e.Reuse(i, y)
		move, done := e.NewLabel(), e.NewLabel()
		e.branchOn(c.tests[:c.len], move, done)
		e.Bind(move)
		e.Move(r, from)
		e.Bind(done)
	case of.IsFloat():
		then, otherwise := e.Use(x), e.Use(y)
		holds := e.checkChain(&c)
		e.op(fcsel|floatSize(e.M, of)|holds.field(), e.Result(i), then, otherwise)
	default:
		code, source := e.alternative(y)
		swapped := code == csel
		if swapped {
			code, source = e.alternative(x)
			x = y
		}
		then, otherwise := e.useOrZero(x), zr
		if source != 0 {
			otherwise = e.useOrZero(source)
		}
		holds := e.checkChain(&c)
		if swapped {
			holds = holds.inverse()
		}
		e.op(code|sizeOf(of)|holds.field(), e.Result(i), then, otherwise)
	}
}

func (e *emitter) BranchIf(value reg, pred ir.Predicate, n uint64, to asm.Label, temp reg) {
	if pred == ir.EQ && n == 0 {
		e.BranchAway(branchIfZero(wide, value), to)
		return
	}
	right, ok := addend(int64(n))
	if !ok {
		right = plain(temp)
		e.Integer(temp, int64(n))
	}
	e.arithmetic(subs|wide, zr, value, right)
	e.BranchAway(integerConditions[pred-ir.EQ].branch(), to)
}

func (e *emitter) Subtract(to, value reg, n uint64) { e.addNumber(wide, to, value, -int64(n), to) }

func (e *emitter) BranchIfBit(index reg, mask uint64, to asm.Label, temp reg) {
	e.Integer(temp, int64(mask))
	e.op(lsrv|wide, temp, temp, index)
	e.BranchAway(e.Invert(branchIfClear(temp, 0)), to)
}

func (e *emitter) JumpTable(index reg, table asm.Label, temps [2]reg) {
	if e.Far {
		e.loadNear(temps[1], asm.Target{Label: table}, 0)
	} else {
		e.relocated(adr.with(temps[1], none, none), relative21, asm.Target{Label: table}, 0)
	}
	e.access(e.signedLoadOf(ir.I32, wide), temps[0], place{base: temps[1], index: index, extension: uxtx, scaled: true})
	e.op(add|wide, temps[0], temps[0], temps[1])
	e.JumpTo(temps[0])
}

func (e *emitter) JumpTo(address reg) { e.Word(uint32(br.with(none, address, none))) }
