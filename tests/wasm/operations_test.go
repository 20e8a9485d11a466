package wasm

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/seeds"
)

// A chain is a function of random operations on constants that the back end cannot see, whose value
// package fold knows. Chains, unlike single operations, also test what is assumed of a value's high bits.
type chain struct {
	*ir.Builder
	m      *ir.Module
	random *rand.Rand
	lanes  uint64 // 0 for scalars
	known  map[ir.Value]ir.Value
	made   []ir.Value
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func (c *chain) anyType() ir.Type {
	t := c.m.IntType(pick(c.random, 1, 8, 8, 16, 16, 32, 32, 64, 64, 5, 24, 33, 128))
	if c.random.IntN(5) == 0 {
		t = pick(c.random, ir.Float, ir.Double)
	}
	if c.lanes > 0 {
		return c.m.VectorType(c.lanes, t, false)
	}
	return t
}

func (c *chain) constant(t ir.Type) ir.Value {
	m := c.m
	x := pick(c.random, 0, math.Copysign(0, -1), 0.5, -1.5, 2.5, 100, 3e9, -1e19, math.Inf(1), math.NaN())
	switch {
	case m.Kind(t) == ir.KindVector && c.random.IntN(3) == 0:
		return m.Compound(ir.ConstSplat, t, c.constant(m.Elem(t)))
	case m.Kind(t) == ir.KindVector:
		lanes := make([]ir.Value, m.Len(t))
		for n := range lanes {
			lanes[n] = c.constant(m.Elem(t))
		}
		return m.Aggregate(t, lanes...)
	case t == ir.Float:
		return m.Float32(float32(x))
	case t == ir.Double:
		return m.Float64(x)
	case c.random.IntN(2) == 0:
		return m.Int(t, pick[int64](c.random, 0, 1, 2, 3, 7, -1, -2))
	}
	top := new(big.Int).Lsh(big.NewInt(1), uint(m.Bits(t)-1))
	top.Sub(top, big.NewInt(c.random.Int64N(2)))
	edge := []uint64{top.Uint64(), new(big.Int).Rsh(top, 64).Uint64()}
	return m.WideInt(t, pick(c.random, edge, []uint64{c.random.Uint64(), c.random.Uint64()}))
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
	if c.m.IsInt(t) && c.m.Bits(t) < 32 && c.random.IntN(2) == 0 {
		return c.note(c.Cast(ir.OpTrunc, c.hide(c.constant(ir.I32)), t))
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
	if last := c.made[len(c.made)-1]; last != 0 && c.random.IntN(4) > 0 {
		t = c.F.TypeOf(last)
	}
	isFloat, x := m.Scalar(t).IsFloat(), c.operand(t)
	call := func(id ir.IntrinsicID, args ...ir.Value) ir.Value { return c.CallIntrinsic(id, t, args...).Value() }
	switch kind := c.random.IntN(11); {
	case kind == 9 && c.lanes > 0:
		return c.acrossLanes(x)
	case kind == 10:
		return c.throughMemory(x)
	case kind < 2:
		to := c.anyType()
		for _, op := range c.random.Perm(int(ir.OpFPExt - ir.OpTrunc + 1)) {
			if op := ir.OpTrunc + ir.Opcode(op); m.CanCast(op, t, to) {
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
	case kind == 5 && isFloat:
		return call(pick(c.random, ir.IntrFabs, ir.IntrSqrt, ir.IntrCeil, ir.IntrFloor, ir.IntrTrunc, ir.IntrRoundeven, ir.IntrRound), x)
	case kind == 6 && isFloat:
		return call(pick(c.random, ir.IntrMinimum, ir.IntrMaximum, ir.IntrMinimumnum, ir.IntrMaximumnum), x, c.operand(t))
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

// acrossLanes replaces one lane of a vector with another, or with what all of them give.
func (c *chain) acrossLanes(x ir.Value) ir.Value {
	m, t := c.m, c.F.TypeOf(x)
	lane := func() ir.Value {
		index := m.Int(ir.I32, c.random.Int64N(int64(c.lanes)))
		return pick(c.random, index, c.hide(index))
	}
	var scalar ir.Value
	switch kind := c.random.IntN(3); {
	case kind == 0 || !m.IsInt(m.Elem(t)):
		scalar = c.ExtractElement(x, lane())
	case kind == 1:
		id := pick(c.random, ir.IntrVectorReduceAdd, ir.IntrVectorReduceAnd, ir.IntrVectorReduceOr, ir.IntrVectorReduceSmin, ir.IntrVectorReduceUmax)
		scalar = c.CallIntrinsic(id, m.Elem(t), x).Value()
	default:
		mask := c.note(c.Compare(ir.SLT, x, c.operand(t)))
		scalar = c.Convert(c.note(c.Cast(ir.OpBitCast, mask, m.IntType(int(c.lanes)))), m.Elem(t), false)
	}
	made := c.made
	if c.note(scalar) == 0 {
		return x
	}
	c.made = slices.DeleteFunc(made, func(v ir.Value) bool { return v != 0 && m.Kind(c.F.TypeOf(v)) != ir.KindVector })
	return c.InsertElement(x, scalar, lane())
}

// throughMemory stores a value and loads it, and then overwrites it, which must not come before the load.
func (c *chain) throughMemory(x ir.Value) ir.Value {
	t := c.F.TypeOf(x)
	place := c.m.AddVariable("place", c.m.Zero(t)).Value()
	c.Store(x, place, 1)
	loaded := c.Load(t, place, 1)
	c.Store(c.constant(t), place, 1)
	c.known[loaded], c.made = cmp.Or(c.known[x], x), append(c.made, loaded)
	return loaded
}

// finish returns whether the last result differs from its known value. All NaNs count as one.
func (c *chain) finish() {
	m, v := c.m, c.made[len(c.made)-1]
	differs := m.Bool(false)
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

// keep writes a failing module where it outlives the test.
func keep(source string) string {
	file := must(os.CreateTemp("", "operations-*.ll"))
	must(file.WriteString(source))
	return file.Name()
}

func TestOperationsAgreeWithFolding(t *testing.T) {
	const functions = 400
	for seed, random := range seeds.Each(4) {
		m := ir.NewModule()
		for n := range functions {
			f := m.AddFunction(fmt.Sprint("f", n), m.FunctionType(ir.I1, nil, false))
			c := chain{Builder: f.Build(), m: m, random: random, lanes: pick[uint64](random, 0, 0, 0, 0, 0, 2, 3, 4, 8, 16), known: map[ir.Value]ir.Value{}, made: []ir.Value{0}}
			for len(c.made) < 2+n%8 {
				c.note(c.operation())
			}
			if c.lanes > 0 && m.Kind(f.TypeOf(c.made[len(c.made)-1])) != ir.KindVector {
				c.lanes = 0
			}
			c.finish()
		}
		source := text.String(m)
		instance := start(t, compile(t, tenon.WasmOptions{Features: []string{"", "+simd128"}[seed%2]}, source))
		for n := range functions {
			if differs, err := instance.Call(t.Context(), fmt.Sprint("f", n)); differs != int32(0) {
				t.Fatalf("seed %d: @f%d gives %v, %v in %s", seed, n, differs, err, keep(source))
			}
		}
	}
}
