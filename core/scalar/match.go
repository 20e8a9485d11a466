package scalar

import (
	"cmp"
	"math/bits"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// A match is one attempt to apply a rule to an instruction.
type match struct {
	emitter
	bindings
}

type bindings struct {
	values [len(variables)]ir.Value
	pred   ir.Predicate
}

func isCommutative(op ir.Opcode) bool {
	return op == ir.OpAdd || op == ir.OpMul || op >= ir.OpAnd && op <= ir.OpXor || op == ir.OpFAdd || op == ir.OpFMul
}

func (b *body) shapeOf(v ir.Value) int {
	if v.IsConst() {
		return constantShape
	}
	return int(b.op(v))
}

// applyRules returns what the first rule that matches makes of an instruction on scalar integers, or 0.
func (b *body) applyRules(index *ruleIndex, i ir.Inst) ir.Value {
	operands := b.f.Operands(i)
	left, right := b.shapeOf(operands[0]), b.shapeOf(operands[min(1, len(operands)-1)])
	candidates := index.byShape[0][left] & index.byShape[1][right]
	if isCommutative(b.f.Op(i)) {
		candidates |= index.byShape[0][right] & index.byShape[1][left]
	}
	m := match{emitter: b.before(i)}
	for ; candidates != 0; candidates &= candidates - 1 {
		if v := m.apply(&index.rules[bits.TrailingZeros32(candidates)], i); v != 0 {
			return v
		}
	}
	return 0
}

func (m *match) apply(r *rule, i ir.Inst) ir.Value {
	if m.bindings = (bindings{}); !m.matchInst(r.pattern, i) {
		return 0
	}
	for _, condition := range r.conditions {
		if !m.holds(condition) {
			return 0
		}
	}
	return m.build(r.result, m.f.Info(i).Type)
}

func (m *match) matches(t *term, v ir.Value) bool {
	switch t.kind {
	case instruction:
		return m.op(v) == t.op && m.matchInst(t, v.Inst()) && (!t.oneUse || m.onlyUser(v) != 0)
	case literal:
		n, ok := m.m.IntValue(v)
		return ok && n == t.literal
	case anyConstant:
		if m.m.ConstKind(v) != ir.ConstInt {
			return false
		}
	}
	if m.values[t.slot] == 0 {
		m.values[t.slot] = v
	}
	return m.values[t.slot] == v
}

func (m *match) matchInst(t *term, i ir.Inst) bool {
	info, operands := m.f.Info(i), m.f.Operands(i)
	if info.Flags&t.flags != t.flags || t.op == ir.OpICmp && !m.matchPredicate(t, info.Pred) {
		return false
	}
	before, all := m.bindings, true
	for n := 0; all && n < len(t.args); n++ {
		all = m.matches(t.args[n], operands[n])
	}
	if all || !isCommutative(t.op) || operands[1].IsConst() && t.args[1].kind != instruction {
		return all
	}
	m.bindings = before
	return m.matches(t.args[0], operands[1]) && m.matches(t.args[1], operands[0])
}

func (m *match) matchPredicate(t *term, pred ir.Predicate) bool {
	m.pred = pred
	switch t.class {
	case 'E':
		return pred <= ir.NE
	case 'U', 'S':
		return fold.IsSigned(pred) == (t.class == 'S')
	}
	return t.class == 'P' || pred == t.pred
}

// holds evaluates a condition. A test knows nothing of a constant of more than 64 bits.
func (m *match) holds(t *term) bool {
	if t.kind == instruction {
		return m.build(t, ir.I1) == m.m.Bool(true)
	}
	v := m.build(t.args[0], m.typeOf(t.args[0]))
	otherType := m.typeOf(t.args[len(t.args)-1])
	switch t.name {
	case "defined":
		return m.m.ConstKind(v) == ir.ConstInt
	case "bool":
		return otherType == ir.I1
	case "sametype":
		return otherType == m.f.TypeOf(v)
	case "nonneg":
		return m.isNonNegative(v)
	case "pow2":
		n, ok := m.m.UintValue(v)
		return ok && bits.OnesCount64(n) == 1
	case "fitsu": // in the other's type, as unsigned
		n, ok := m.m.UintValue(v)
		return ok && bits.Len64(n) <= m.width(otherType)
	case "fitss": // and as signed
		n, ok := m.m.IntValue(v)
		return ok && bits.Len64(uint64(n^n>>63)) < m.width(otherType)
	}
	panic("scalar: no test is named " + t.name)
}

// typeOf returns the type of a term, or 0 if that follows from where it stands.
func (m *match) typeOf(t *term) ir.Type {
	switch {
	case t.kind == anyValue || t.kind == anyConstant:
		return m.f.TypeOf(m.values[t.slot])
	case t.kind == literal || t.op.IsCast():
		return 0
	case t.op == ir.OpICmp:
		return ir.I1
	}
	return cmp.Or(m.typeOf(t.args[0]), m.typeOf(t.args[len(t.args)-1]))
}

func (m *match) build(t *term, as ir.Type) ir.Value {
	switch {
	case t.kind == literal:
		return m.m.Int(as, t.literal)
	case t.kind == function:
		return m.call(t, as)
	case t.kind != instruction:
		return m.values[t.slot]
	case t.op.IsCast():
		v := m.build(t.args[0], m.typeOf(t.args[0]))
		if t.flags != 0 {
			return m.emit(ir.Info{Op: t.op, Flags: t.flags, Type: as}, v)
		}
		return m.resize(t.op, v, as)
	}
	info := ir.Info{Op: t.op, Flags: t.flags, Type: as}
	if t.op == ir.OpICmp {
		info.Pred, as = cmp.Or(t.pred, m.pred), cmp.Or(m.typeOf(t.args[0]), m.typeOf(t.args[1]))
		if t.class == 'N' {
			info.Pred = fold.Inverse(m.pred)
		}
	}
	left := m.build(t.args[0], as)
	return m.emit(info, left, m.build(t.args[1], as))
}

func (m *match) call(t *term, as ir.Type) ir.Value {
	v := m.build(t.args[0], as)
	switch t.name {
	case "width":
		return m.m.Int(as, int64(m.width(as)))
	case "log2":
		n, _ := m.m.UintValue(v)
		return m.m.Int(as, int64(bits.TrailingZeros64(n)))
	case "fshl":
		return m.builder().CallIntrinsic(ir.IntrFshl, as, v, m.build(t.args[1], as), m.build(t.args[2], as)).Value()
	}
	panic("scalar: no function is named " + t.name)
}
