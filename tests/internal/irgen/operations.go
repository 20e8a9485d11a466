// Package irgen makes random IR for the tests of the back ends.
package irgen

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// Operations returns a module of functions @f0, @f1 and so on, each of which returns false if its
// operations gave the right result. They use float, double and the other floating-point types that are listed.
func Operations(random *rand.Rand, functions int, floats ...ir.Type) *ir.Module {
	m := ir.NewModule()
	for n := range functions {
		f := m.AddFunction(fmt.Sprint("f", n), m.FunctionType(ir.I1, nil, false))
		c := chain{
			Builder: f.Build(), m: m, random: random, floats: append(floats, ir.Float, ir.Double, ir.Float, ir.Double),
			lanes: pick[uint64](random, 0, 0, 0, 0, 0, 0, 1, 2, 2, 3, 4, 4, 8, 16), known: map[ir.Value]ir.Value{}, made: []ir.Value{0},
		}
		for len(c.made) < 2+n%8 {
			c.note(c.operation())
		}
		c.finish()
	}
	return m
}

// A chain is a function of random operations on constants that the back end cannot see, whose value
// package fold knows. Chains, unlike single operations, also test what is assumed of a value's high bits.
type chain struct {
	*ir.Builder
	m      *ir.Module
	random *rand.Rand
	floats []ir.Type
	lanes  uint64 // 0 for scalars
	known  map[ir.Value]ir.Value
	made   []ir.Value
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (c *chain) anyType() ir.Type {
	t := c.m.IntType(pick(c.random, 1, 8, 8, 16, 16, 32, 32, 64, 64, 5, 24, 33, 128, 100, 200))
	if c.random.IntN(5) == 0 {
		t = pick(c.random, c.floats...)
	}
	if c.lanes > 0 {
		return c.m.VectorType(c.lanes, t, false)
	}
	return t
}

func (c *chain) constant(t ir.Type) ir.Value {
	m := c.m
	x := pick(c.random, 0, math.Copysign(0, -1), 0.5, -1.5, 2.5, 100, 3e9, -1e19, 1e19, 1e-6, c.random.NormFloat64(), math.Inf(1), math.NaN())
	switch {
	case m.Kind(t) == ir.KindVector && c.random.IntN(3) == 0:
		return m.Compound(ir.ConstSplat, t, c.constant(m.Elem(t)))
	case m.Kind(t) == ir.KindVector:
		lanes := make([]ir.Value, m.Len(t))
		for n := range lanes {
			lanes[n] = c.constant(m.Elem(t))
		}
		return m.Aggregate(t, lanes...)
	case t == ir.Double:
		return m.Float64(x)
	case t.IsFloat() && m.Bits(t) < 64:
		return fold.Cast(m, ir.OpFPTrunc, m.Float64(x), t)
	case t.IsFloat():
		return fold.Cast(m, ir.OpFPExt, m.Float64(x), t)
	case c.random.IntN(2) == 0:
		return m.Int(t, pick[int64](c.random, 0, 1, 2, 3, 7, -1, -2, 255, 1<<c.random.IntN(64), c.random.Int64N(70), c.random.Int64N(5000)))
	}
	top := new(big.Int).Lsh(big.NewInt(1), uint(m.Bits(t)-1))
	top.Sub(top, big.NewInt(c.random.Int64N(2)))
	var edge, noise []uint64
	for range 4 {
		edge, noise = append(edge, top.Uint64()), append(noise, c.random.Uint64())
		top.Rsh(top, 64)
	}
	return m.WideInt(t, pick(c.random, edge, noise))
}

// operand returns an earlier result, a constant, or a constant that is loaded, perhaps with other bits above it.
func (c *chain) operand(t ir.Type) ir.Value {
	for range 6 {
		if v := pick(c.random, c.made...); v != 0 && c.F.TypeOf(v) == t {
			return v
		}
	}
	v := c.constant(t)
	if c.random.IntN(4) == 0 {
		return v
	}
	if c.m.IsInt(t) && c.m.Bits(t) < 64 && c.random.IntN(2) == 0 {
		return c.note(c.Cast(ir.OpTrunc, c.hide(c.constant(ir.I64)), t))
	}
	return c.hide(v)
}

func (c *chain) hide(v ir.Value) ir.Value {
	loaded := c.Load(c.m.ConstType(v), c.m.AddVariable("input", v).Value(), 1)
	c.known[loaded] = v
	return loaded
}

// note folds an instruction, or erases it and returns 0 if it has no one value.
func (c *chain) note(v ir.Value) ir.Value {
	if _, isKnown := c.known[v]; isKnown || v.Inst() == 0 {
		return v
	}
	var operands []ir.Value
	for _, operand := range c.F.Operands(v.Inst()) {
		if !operand.IsConst() {
			operand = c.known[operand]
		}
		operands = append(operands, operand)
	}
	result := fold.InstWith(c.F, v.Inst(), operands)
	if result == 0 || strings.Contains(text.ValueString(c.F, result), "poison") {
		c.F.Erase(v.Inst())
		return 0
	}
	c.known[v], c.made = result, append(c.made, v)
	return v
}

func (c *chain) operation() ir.Value {
	m, t := c.m, c.anyType()
	if last := c.made[len(c.made)-1]; last != 0 && (m.Kind(c.F.TypeOf(last)) == ir.KindVector) == (c.lanes > 0) && c.random.IntN(4) > 0 {
		t = c.F.TypeOf(last)
	}
	isFloat, x := m.Scalar(t).IsFloat(), c.operand(t)
	call := func(id ir.IntrinsicID, args ...ir.Value) ir.Value { return c.CallIntrinsic(id, t, args...).Value() }
	switch kind := c.random.IntN(11); {
	case kind < 2:
		to := c.anyType()
		for _, op := range c.random.Perm(int(ir.OpFPExt - ir.OpTrunc + 1)) {
			// No library converts between floating point and more than 128 bits.
			if op := ir.OpTrunc + ir.Opcode(op); m.CanCast(op, t, to) && (isFloat == m.Scalar(to).IsFloat() || max(m.Bits(m.Scalar(t)), m.Bits(m.Scalar(to))) <= 128) {
				return c.WithFlags(op.AllowedFlags()&ir.Flags(c.random.Uint32())&^ir.FastMath, c.Cast(op, x, to))
			}
		}
		return x
	case kind == 2:
		return c.Select(c.operand(pick(c.random, ir.I1, m.WithScalar(t, ir.I1))), x, c.operand(t))
	case kind == 3 && isFloat:
		return c.Compare(ir.Predicate(c.random.IntN(16)), x, c.operand(t))
	case kind == 3:
		return c.Compare(ir.EQ+ir.Predicate(c.random.IntN(10)), x, c.operand(t))
	case kind == 4 && c.lanes > 0:
		lanes := make([]int, c.lanes)
		for n := range lanes {
			lanes[n] = c.random.IntN(2 * len(lanes))
		}
		return c.Shuffle(x, c.operand(t), lanes...)
	case kind == 10:
		return c.rarer(x, t)
	case kind == 5 && isFloat:
		return call(pick(c.random, ir.IntrFabs, ir.IntrSqrt, ir.IntrCeil, ir.IntrFloor, ir.IntrTrunc, ir.IntrRoundeven, ir.IntrRound), x)
	case kind == 6 && isFloat:
		return call(pick(c.random, ir.IntrMinimum, ir.IntrMaximum), x, c.operand(t))
	case isFloat:
		return c.Binary(pick(c.random, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem), x, c.operand(t))
	case kind == 5:
		switch id := pick(c.random, ir.IntrCtlz, ir.IntrCttz, ir.IntrAbs, ir.IntrCtpop, ir.IntrBitreverse, ir.IntrFshl, ir.IntrFshr); id {
		case ir.IntrCtpop, ir.IntrBitreverse:
			return call(id, x)
		case ir.IntrFshl, ir.IntrFshr:
			return call(id, x, c.operand(t), c.operand(t))
		default:
			return call(id, x, m.Bool(false))
		}
	case kind == 6:
		return call(pick(c.random, ir.IntrSmin, ir.IntrSmax, ir.IntrUmin, ir.IntrUmax, ir.IntrSaddSat, ir.IntrUaddSat, ir.IntrSsubSat, ir.IntrUsubSat), x, c.operand(t))
	}
	op := pick(c.random, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr, ir.OpAShr, ir.OpAnd, ir.OpOr, ir.OpXor)
	return c.WithFlags(op.AllowedFlags()&ir.Flags(c.random.Uint32()), c.Binary(op, x, c.operand(t)))
}

// rarer returns an operation that moves bits or lanes, or an intrinsic whose result has another type.
func (c *chain) rarer(x ir.Value, t ir.Type) ir.Value {
	m, scalar := c.m, c.m.Scalar(t)
	lane := func() ir.Value {
		n := m.Int(ir.I32, c.random.Int64N(int64(c.lanes)))
		return pick(c.random, n, c.hide(n))
	}
	switch kind := c.random.IntN(8); {
	case kind == 0:
		slot := c.Local(t)
		c.Store(x, slot, 1)
		loaded := c.Load(t, slot, 1)
		c.Store(m.Zero(t), slot, 1) // the load must not move past this
		return c.copyOf(x, loaded)
	case kind == 1:
		identity := m.AddFunction("", m.FunctionType(t, []ir.Type{t}, false))
		identity.Linkage = ir.Internal
		identity.Build().Ret(ir.Arg(0))
		return c.copyOf(x, c.Call(identity, x).Value())
	case kind == 2 && c.lanes > 0:
		if element := c.note(c.ExtractElement(c.operand(t), lane())); element != 0 {
			return c.InsertElement(x, element, lane())
		}
	case scalar.IsFloat() && kind < 5:
		return c.CallIntrinsic(pick(c.random, ir.IntrFptosiSat, ir.IntrFptouiSat), m.WithScalar(t, m.IntType(pick(c.random, 8, 32, 33, 64))), x).Value()
	case scalar.IsFloat() && kind == 5:
		return c.Neg(x)
	case scalar.IsFloat():
		// A NaN that an operation makes may be quiet or not.
		classes := c.random.Int64N(1024)&^3 | 3*c.random.Int64N(2)
		return c.CallIntrinsic(ir.IntrIsFpclass, m.WithScalar(t, ir.I1), x, m.Int(ir.I32, classes)).Value()
	case kind == 3 && c.lanes > 0:
		id := pick(c.random, ir.IntrVectorReduceAdd, ir.IntrVectorReduceMul, ir.IntrVectorReduceAnd, ir.IntrVectorReduceOr,
			ir.IntrVectorReduceXor, ir.IntrVectorReduceSmax, ir.IntrVectorReduceUmin)
		return c.CallIntrinsic(id, scalar, x).Value()
	case kind == 4 && c.lanes > 0:
		return c.Cast(ir.OpBitCast, x, m.IntType(int(c.lanes)*m.Bits(scalar)))
	case kind == 5 && m.Bits(scalar)%16 == 0:
		return c.CallIntrinsic(ir.IntrBswap, t, x).Value()
	case kind == 6:
		return c.CallIntrinsic(pick(c.random, ir.IntrScmp, ir.IntrUcmp), m.WithScalar(t, ir.I8), x, c.operand(t)).Value()
	default:
		id := pick(c.random, ir.IntrSaddWithOverflow, ir.IntrUaddWithOverflow, ir.IntrSsubWithOverflow, ir.IntrUsubWithOverflow,
			ir.IntrSmulWithOverflow, ir.IntrUmulWithOverflow)
		if both := c.note(c.CallIntrinsic(id, m.StructType(false, t, m.WithScalar(t, ir.I1)), x, c.operand(t)).Value()); both != 0 {
			c.made = c.made[:len(c.made)-1]
			return c.ExtractValue(both, c.random.IntN(2))
		}
	}
	return x
}

// copyOf says that a value is known to equal another.
func (c *chain) copyOf(original, v ir.Value) ir.Value {
	if c.known[v], c.made = original, append(c.made, v); !original.IsConst() {
		c.known[v] = c.known[original]
	}
	return v
}

// finish returns whether the last result differs from its known value. All NaNs count as one.
func (c *chain) finish() {
	m, v := c.m, c.made[len(c.made)-1]
	differs := m.Bool(false)
	if m.Kind(c.F.TypeOf(v)) != ir.KindVector {
		c.lanes = 0
	}
	for n := range max(1, int(c.lanes)) {
		got, want := v, c.known[v]
		if c.lanes > 0 {
			got, want = c.ExtractElement(v, m.Int(ir.I32, int64(n))), fold.Member(m, want, uint64(n))
		}
		if t := m.ConstType(want); t.IsFloat() && !m.IsZero(fold.Compare(m, ir.FloatUNO, want, want)) {
			got, want = c.Compare(ir.FloatUNO, got, got), m.Bool(true)
		} else if t.IsFloat() {
			got, want = c.Cast(ir.OpBitCast, got, m.IntType(m.Bits(t))), fold.Cast(m, ir.OpBitCast, want, m.IntType(m.Bits(t)))
		}
		differs = c.Binary(ir.OpOr, differs, c.Compare(ir.NE, got, want))
	}
	c.Ret(differs)
}
