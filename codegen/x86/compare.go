package x86

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// A test is a comparison whose operands have been fetched, so that writing it changes no register.
type test struct {
	kind  testKind
	size  size
	left  operand
	right reg // or none for the number
	n     int64
	holds condition
	// ordered says that holds counts only if the parity flag is clear; with notEqual, that flag is enough alone.
	ordered bool
}

type testKind uint8

const (
	compareIntegers testKind = iota // cmp left, right
	compareReversed                 // cmp right, left
	testBits
	compareFloats // ucomiss right, left
	compareX87
)

var integerConditions = [...]condition{equal, notEqual, above, aboveOrEqual, below, belowOrEqual, greater, greaterOrEqual, less, lessOrEqual}

// floatConditions gives the flags after ucomiss, which sets zero, parity and carry if an operand is a NaN.
var floatConditions = [...]struct {
	holds   condition
	swapped bool
}{
	ir.FloatOEQ: {equal, false}, ir.FloatOGT: {above, false}, ir.FloatOGE: {aboveOrEqual, false}, ir.FloatOLT: {above, true},
	ir.FloatOLE: {aboveOrEqual, true}, ir.FloatONE: {notEqual, false}, ir.FloatORD: {noParity, false}, ir.FloatUNO: {parity, false},
	ir.FloatUEQ: {equal, false}, ir.FloatUGT: {below, true}, ir.FloatUGE: {belowOrEqual, true}, ir.FloatULT: {below, false},
	ir.FloatULE: {belowOrEqual, false}, ir.FloatUNE: {notEqual, false},
}

// prepare fetches what it takes to test an i1.
func (e *emitter) prepare(v ir.Value) test {
	if resolved, id := e.Resolve(v); e.Values[id].Kind == schedule.Deferred && e.F.TypeOf(resolved) == ir.I1 {
		switch i := ir.Inst(id); e.F.Op(i) {
		case ir.OpICmp, ir.OpFCmp:
			return e.prepareCompare(i)
		case ir.OpXor:
			if n, ok := e.Int(e.F.Operand(i, 1)); ok && n != 0 {
				t := e.prepare(e.F.Operand(i, 0))
				t.holds = t.holds.inverse()
				return t
			}
		}
	}
	return test{kind: testBits, size: 1, left: e.source(v, 1), right: none, n: 1, holds: notEqual}
}

func (e *emitter) prepareCompare(i ir.Inst) test {
	pred, x, y := e.F.Info(i).Pred, e.F.Operand(i, 0), e.F.Operand(i, 1)
	if pred < ir.EQ {
		return e.prepareFloats(pred, x, y)
	}
	if _, constant := e.Int(x); constant {
		pred, x, y = fold.Swapped(pred), y, x
	}
	of := e.F.TypeOf(x)
	t := test{size: exact(of), right: none, holds: integerConditions[pred-ir.EQ]}
	n, constant := e.immediate(y)
	switch mask := e.DeferredAs(x, ir.OpAnd); {
	case of == ir.I1:
		t.left, t.right = direct(e.Extended(x, 8, pred >= ir.SGT)), e.Extended(y, 8, pred >= ir.SGT)
	case constant && n == 0 && pred <= ir.NE && mask != 0 && e.F.Info(mask).Type == of:
		t.kind, x, y = testBits, e.F.Operand(mask, 0), e.F.Operand(mask, 1)
		if bits, ok := e.Uint(y); ok && bits < 1<<8 {
			t.size, t.n = 1, int64(bits)
		} else if ok && (t.size <= 4 || fits32(int64(bits))) {
			t.n = int64(bits)
		} else {
			t.right = e.Use(y)
		}
		t.left = e.source(x, t.size)
	case constant:
		if t.left, t.n = e.source(x, t.size), n; n == 0 && t.left.direct != none {
			t.kind, t.right = testBits, t.left.direct
		}
	case e.InRegister(x) == none && e.InRegister(y) != none:
		t.left, t.right = e.source(x, t.size), e.Use(y)
	default:
		t.kind, t.right, t.left = compareReversed, e.Use(x), e.source(y, t.size)
	}
	return t
}

func (e *emitter) prepareFloats(pred ir.Predicate, x, y ir.Value) test {
	if pred == ir.FloatFalse || pred == ir.FloatTrue {
		return test{size: 8, left: direct(rsp), right: rsp, holds: notEqual ^ condition(pred&1)}
	}
	row, of := floatConditions[pred], e.F.TypeOf(x)
	if row.swapped {
		x, y = y, x
	}
	t := test{kind: compareFloats, size: size(e.Bits(of) / 8), right: e.Use(x), holds: row.holds, ordered: pred == ir.FloatOEQ || pred == ir.FloatUNE}
	if of == ir.X86FP80 {
		t.kind, t.left = compareX87, direct(e.Use(y))
	} else {
		t.left = e.source(y, t.size)
	}
	return t
}

// check sets the flags.
func (e *emitter) check(t *test) {
	switch {
	case t.kind == compareReversed:
		e.arithmetic(cmp, t.size, t.right, t.left)
	case t.kind == compareIntegers && t.right == none:
		e.arithmeticImm(cmp, t.size, t.left, t.n)
	case t.kind == compareIntegers:
		e.sized(0x39, t.size, t.right, t.left)
	case t.kind == testBits && t.right == none:
		e.opImm(0xf7-opcode(t.size&1), t.size, 0, t.left, int(min(t.size, 4)), t.n)
	case t.kind == testBits:
		known := t.left.direct == t.right && e.flagsOf == t.right && e.flagsSize == t.size && e.flagsAt == e.Here()
		if !known || t.holds != equal && t.holds != notEqual {
			e.sized(0x85, t.size, t.right, t.left)
		}
	case t.kind == compareX87:
		x87{e}.compare(t.right, t.left.direct)
	case t.size == 4:
		e.sse(0x0f2e, t.right, t.left)
	default:
		e.sse(p66|0x0f2e, t.right, t.left)
	}
}

func (e *emitter) branchOn(t *test, then, otherwise asm.Label) {
	e.check(t)
	if t.ordered && t.holds == equal {
		e.BranchAway(parity.branch(), otherwise)
	} else if t.ordered {
		e.BranchAway(parity.branch(), then)
	}
	e.Buffer.Branch(t.holds.branch(), then, otherwise)
}

func (e *emitter) Branch(v ir.Value, then, otherwise asm.Label) {
	x, y, both, ok := e.ShortCircuit(v)
	if !ok {
		t := e.prepare(v)
		e.branchOn(&t, then, otherwise)
		return
	}
	first, second, next := e.prepare(x), e.prepare(y), e.NewLabel()
	if both {
		e.branchOn(&first, next, otherwise)
	} else {
		e.branchOn(&first, then, next)
	}
	e.Bind(next)
	e.branchOn(&second, then, otherwise)
}

// set makes a register 1 if a condition holds, and otherwise 0.
func (e *emitter) set(r reg, holds condition) {
	e.op(0x0f90|opcode(holds), 1, 0, direct(r))
	e.extend(r, direct(r), 8, 4, false)
}

func (e *emitter) setFromTest(i ir.Inst) {
	t := e.prepareCompare(i)
	if !t.ordered {
		e.check(&t)
		e.set(e.Result(i), t.holds)
		return
	}
	other, r := e.Temp(schedule.General), e.Fresh(i)
	e.check(&t)
	e.set(r, t.holds)
	if t.holds == equal {
		e.set(other, noParity)
		e.arithmetic(and, 4, r, direct(other))
	} else {
		e.set(other, parity)
		e.arithmetic(or, 4, r, direct(other))
	}
}

// choose writes a select on one condition.
func (e *emitter) choose(i ir.Inst, condition, x, y ir.Value) {
	of := e.F.TypeOf(x)
	if e.extreme(i, condition, x, y) {
		return
	}
	t := e.prepare(condition)
	if e.PrefersRight(i, y, x) && (e.Dies(x) || !x.IsConst()) {
		x, y, t.holds = y, x, t.holds.inverse()
	}
	if e.ClassOf(of) == schedule.Vector {
		from, r := e.Use(x), e.Reuse(i, y)
		move, done := e.NewLabel(), e.NewLabel()
		e.branchOn(&t, move, done)
		e.Bind(move)
		e.Move(r, from)
		e.Bind(done)
		return
	}
	if t.ordered && t.holds == equal {
		x, y, t.holds = y, x, notEqual
	}
	from := e.source(x, whole(of))
	r := e.Reuse(i, y)
	e.check(&t)
	if e.op(0x0f40|opcode(t.holds), whole(of), r, from); t.ordered {
		e.op(0x0f40|opcode(parity), whole(of), r, from)
	}
}

// extreme writes minss or maxss for a select that means just what they do.
func (e *emitter) extreme(i ir.Inst, condition, x, y ir.Value) bool {
	of, compare := e.F.TypeOf(x), e.DeferredAs(condition, ir.OpFCmp)
	if compare == 0 || of != ir.Float && of != ir.Double {
		return false
	}
	pred, left, right := e.F.Info(compare).Pred, e.F.Operand(compare, 0), e.F.Operand(compare, 1)
	if left == y && right == x {
		pred, left, right = fold.Swapped(pred), right, left
	}
	code, ok := map[ir.Predicate]opcode{ir.FloatOLT: 0x0f5d, ir.FloatOGT: 0x0f5f}[pred]
	if ok = ok && left == x && right == y; ok {
		from := e.source(y, size(e.Size(of)))
		e.sse(floatPrefix(e.M, of)|code, e.Reuse(i, x), from)
	}
	return ok
}

func (e *emitter) BranchIf(value reg, pred ir.Predicate, n uint64, to asm.Label, temp reg) {
	t := test{size: 8, left: direct(value), right: none, n: int64(n), holds: integerConditions[pred-ir.EQ]}
	if n == 0 {
		t.kind, t.right = testBits, value
	} else if !fits32(t.n) {
		t.right = temp
		e.Integer(temp, t.n)
	}
	e.check(&t)
	e.BranchAway(t.holds.branch(), to)
}

func (e *emitter) Subtract(to, value reg, n uint64) {
	if fits32(-int64(n)) {
		e.op(0x8d, 8, to, at(value, int32(-int64(n))))
		return
	}
	e.Integer(to, -int64(n))
	e.arithmetic(add, 8, to, direct(value))
}

func (e *emitter) BranchIfBit(index reg, mask uint64, to asm.Label, temp reg) {
	e.Integer(temp, int64(mask))
	e.op(0x0fa3, 8, index, direct(temp))
	e.BranchAway(below.branch(), to)
}

func (e *emitter) JumpTable(index reg, table asm.Label, temps [2]reg) {
	e.op(0x8d, 8, temps[1], atLabel(table))
	e.op(0x63, 8, temps[0], indexed(temps[1], index, 2, 0))
	e.arithmetic(add, 8, temps[0], direct(temps[1]))
	e.JumpTo(temps[0])
}

func (e *emitter) JumpTo(address reg) { e.op(0xff, 4, 4, direct(address)) }
