package upgrade

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// An expander replaces the constant expressions that a release no longer has with instructions.
type expander struct {
	step
	// By constant: its upgraded form, and whether that has an operation which needs an instruction.
	upgraded []ir.Value
	expands  []bool
}

// expressions drops the old form of inrange, which is only a hint, and expands what is no longer
// constant. In an initialiser there is nowhere to put instructions, so such an expression stays.
func (s step) expressions() {
	m := s.m
	x := expander{s, make([]ir.Value, m.NumConsts()), make([]bool, m.NumConsts())}
	for _, g := range m.Globals() {
		if g.Init != 0 {
			g.Init = x.upgrade(g.Init)
		}
	}
	for _, f := range m.Functions() {
		// A phi must take one value from a block, however many edges come from it.
		onEdge := map[[2]ir.Value]ir.Value{}
		for i := range f.AllInsts() {
			for n := range f.Operands(i) {
				x.operand(f, i, n, onEdge)
			}
		}
	}
}

func (x *expander) operand(f *ir.Function, i ir.Inst, n int, onEdge map[[2]ir.Value]ir.Value) {
	v := f.Operand(i, n)
	if !v.IsConst() || v.Index() >= len(x.upgraded) {
		return
	}
	with := x.upgrade(v)
	switch op := f.Op(i); {
	case !x.expands[v.Index()] || op.IsPad():
	case op.IsDebug():
		with = x.m.Poison(x.m.ConstType(v))
	case op == ir.OpPhi:
		edge := [2]ir.Value{v, f.Operand(i, n+1)}
		if onEdge[edge] == 0 {
			onEdge[edge] = x.expand(f, f.Last(edge[1].Block()), v, map[ir.Value]ir.Value{})
		}
		with = onEdge[edge]
	default:
		with = x.expand(f, i, v, map[ir.Value]ir.Value{})
	}
	if with != v {
		f.SetOperand(i, n, with)
	}
}

// upgrade returns a constant without old inrange marks. The recursion is bounded by ir.MaxNesting.
func (x *expander) upgrade(v ir.Value) ir.Value {
	m, kind := x.m, x.m.ConstKind(v)
	if kind != ir.ConstExpr && kind != ir.ConstAggregate {
		return v
	}
	if x.upgraded[v.Index()] != 0 {
		return x.upgraded[v.Index()]
	}
	operands, expands := slices.Clone(m.ConstOperands(v)), false
	for n, operand := range operands {
		operands[n] = x.upgrade(operand)
		expands = expands || x.expands[operand.Index()]
	}
	if kind == ir.ConstAggregate {
		x.upgraded[v.Index()] = m.Aggregate(m.ConstType(v), operands...)
	} else {
		e := m.ExprOf(v)
		if e.Operands = operands; x.to >= ir.VersionRangedInRange {
			e.InRangeOperand = 0
		}
		x.upgraded[v.Index()], expands = m.ConstExpr(e), expands || e.Op.ConstantUntil() <= x.to
	}
	x.expands[v.Index()] = expands
	return x.upgraded[v.Index()]
}

// expand computes a constant just before an instruction.
func (x *expander) expand(f *ir.Function, before ir.Inst, v ir.Value, done map[ir.Value]ir.Value) ir.Value {
	m := x.m
	if !x.expands[v.Index()] {
		return x.upgrade(v)
	}
	if done[v] != 0 {
		return done[v]
	}
	operands := slices.Clone(m.ConstOperands(v))
	for n, operand := range operands {
		operands[n] = x.expand(f, before, operand, done)
	}
	info := ir.Info{Type: m.ConstType(v), Loc: f.Info(before).Loc}
	if m.ConstKind(v) == ir.ConstExpr {
		e := m.ExprOf(v)
		info.Op, info.Pred, info.Flags, info.Elem = e.Op, e.Pred, e.Flags, e.Elem
		done[v] = f.Insert(f.Before(before), info, operands...).Value()
		return done[v]
	}
	if info.Op = ir.OpInsertElement; m.IsAggregate(info.Type) {
		info.Op = ir.OpInsertValue
	}
	done[v] = m.Poison(info.Type)
	for n, element := range operands {
		done[v] = f.Insert(f.Before(before), info, done[v], element, m.Int(ir.I32, int64(n))).Value()
	}
	return done[v]
}
