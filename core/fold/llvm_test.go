package fold_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/testenv"
)

var cases = flag.Int("cases", 12_000, "how many random operations to compare with LLVM")

// An operation is one random instruction on constants, in a function of its own.
type operation struct {
	*rand.Rand
	m     *ir.Module
	lanes int
}

func pick[T any](o operation, from ...T) T { return from[o.IntN(len(from))] }

func (o operation) shaped(t ir.Type) ir.Type {
	if o.lanes == 0 {
		return t
	}
	return o.m.VectorType(uint64(o.lanes), t, false)
}

func (o operation) intType() ir.Type {
	return o.shaped(o.m.IntType(pick(o, 1, 2, 3, 7, 8, 16, 31, 32, 33, 63, 64, 65, 128, 200)))
}

func (o operation) floatType() ir.Type {
	return o.shaped(pick(o, ir.Half, ir.BFloat, ir.Float, ir.Double, ir.X86FP80, ir.FP128))
}

func (o operation) word() uint64 {
	return pick(o, 0, ^uint64(0), o.Uint64(), o.Uint64(), o.Uint64()>>o.IntN(64), o.Uint64()<<o.IntN(64))
}

func (o operation) constant(t ir.Type) ir.Value {
	m := o.m
	switch {
	case m.Kind(t) == ir.KindVector:
		lanes := make([]ir.Value, m.Len(t))
		for n := range lanes {
			lanes[n] = o.constant(m.Elem(t))
		}
		return m.Aggregate(t, lanes...)
	case t.IsFloat() && o.IntN(3) == 0:
		return fold.Cast(m, ir.OpFPTrunc, m.Float64(float64(o.IntN(41)-20)/4), t)
	case t == ir.X86FP80:
		exponent := pick(o, 0, 1, 0x7ffe, 0x7fff, 0x3fff+o.Uint64N(140)-70, o.Uint64N(0x8000))
		return m.FloatFromBits(t, o.word()>>1|min(exponent, 1)<<63, exponent|o.Uint64N(2)<<15)
	case t.IsFloat():
		return fold.Reinterpret(m, o.constant(m.IntType(m.Bits(t))), t)
	case o.IntN(3) == 0:
		return m.Int(t, o.Int64N(12)-3)
	case o.IntN(4) == 0:
		top := fold.Binary(m, ir.OpShl, m.Int(t, 1), m.Int(t, int64(m.Bits(t)-1)))
		return fold.Binary(m, ir.OpAdd, top, m.Int(t, o.Int64N(3)-1))
	}
	return m.WideInt(t, []uint64{o.word(), o.word(), o.word(), o.word()})
}

func (o operation) typed(t ir.Type) string {
	return text.TypeString(o.m, t) + " " + o.untyped(t)
}

func (o operation) untyped(t ir.Type) string {
	printed := text.ValueString(o.m.Functions()[0], o.constant(t))
	return strings.TrimPrefix(printed, text.TypeString(o.m, t)+" ")
}

// instruction returns the type and the text of an instruction.
func (o operation) instruction() (result, inst string) {
	m := o.m
	name := func(t ir.Type) string { return text.TypeString(m, t) }
	call := func(result, intrinsic string, args ...string) (string, string) {
		return result, fmt.Sprintf("call %s @llvm.%s(%s)", result, intrinsic, strings.Join(args, ", "))
	}
	i, f := o.intType(), o.floatType()
	switch o.IntN(12) {
	case 0, 1:
		op := pick(o, "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor")
		return name(i), fmt.Sprintf("%s %s, %s", op, o.typed(i), o.untyped(i))
	case 2, 3:
		return name(f), fmt.Sprintf("%s %s, %s", pick(o, "fadd", "fsub", "fmul", "fdiv", "frem"), o.typed(f), o.untyped(f))
	case 4:
		return name(o.shaped(ir.I1)), fmt.Sprintf("icmp %s %s, %s", pick(o, ir.IntPredicates...).Name, o.typed(i), o.untyped(i))
	case 5:
		return name(o.shaped(ir.I1)), fmt.Sprintf("fcmp %s %s, %s", pick(o, ir.FloatPredicates...).Name, o.typed(f), o.untyped(f))
	case 6, 7:
		for {
			op, from, to := ir.OpTrunc+ir.Opcode(o.IntN(12)), pick(o, i, f), pick(o, o.intType(), o.floatType())
			if op == ir.OpBitCast {
				to = m.IntType(int(m.Layout().BitSize(from)))
			}
			if m.CanCast(op, from, to) {
				return name(to), fmt.Sprintf("%v %s to %s", op, o.typed(from), name(to))
			}
		}
	case 8:
		return call(name(i), pick(o, "smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"), o.typed(i), o.typed(i))
	case 9:
		switch o.IntN(6) {
		case 0:
			return call(name(i), pick(o, "fshl", "fshr"), o.typed(i), o.typed(i), o.typed(i))
		case 1:
			return call(name(i), pick(o, "abs", "ctlz", "cttz"), o.typed(i), o.typed(ir.I1))
		case 2:
			i = o.shaped(m.IntType(16 * (1 + o.IntN(9))))
			return call(name(i), pick(o, "bswap", "ctpop", "bitreverse"), o.typed(i))
		case 3:
			return call(name(o.shaped(ir.I8)), pick(o, "scmp", "ucmp"), o.typed(i), o.typed(i))
		case 4:
			i = m.Scalar(i)
			return call(name(i), "vector.reduce."+pick(o, "add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"), o.typed(m.VectorType(3, i, false)))
		}
		pair := m.StructType(false, i, o.shaped(ir.I1))
		return call(name(pair), pick(o, "s", "u")+pick(o, "add", "sub", "mul")+".with.overflow", o.typed(i), o.typed(i))
	case 10:
		return call(name(f), pick(o, "fabs", "floor", "ceil", "trunc", "round", "roundeven", "rint", "sqrt"), o.typed(f))
	}
	switch o.IntN(3) {
	case 0:
		return call(name(f), "fma", o.typed(f), o.typed(f), o.typed(f))
	case 1:
		return call(name(i), pick(o, "fptosi.sat", "fptoui.sat"), o.typed(f))
	}
	return call(name(f), pick(o, "copysign", "minimum", "maximum"), o.typed(f), o.typed(f))
}

// describe spells a constant lane by lane, and every NaN alike.
func describe(f *ir.Function, v ir.Value) []string {
	m, t := f.Module, f.Module.ConstType(v)
	if m.IsAggregate(t) || m.Kind(t) == ir.KindVector {
		var lanes []string
		for n := range fold.NumMembers(m, t) {
			lanes = append(lanes, describe(f, fold.Member(m, v, n))...)
		}
		return lanes
	}
	if t.IsFloat() && fold.Compare(m, ir.FloatUNO, v, v) == m.Bool(true) {
		return []string{"NaN"}
	}
	return []string{text.ValueString(f, v)}
}

func TestAgainstLLVM(t *testing.T) {
	scratch := ir.NewModule()
	scratch.AddFunction("f", scratch.FunctionType(ir.Void, nil, false))
	var source strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for n := range *cases {
		result, inst := operation{random, scratch, random.IntN(5) / 4 * 2}.instruction()
		fmt.Fprintf(&source, "define %s @f%d() {\n  %%r = %s\n  ret %[1]s %%r\n}\n", result, n, inst)
	}
	parse := func(passes string) *ir.Module {
		m, err := text.Parse("", testenv.Run(t, []byte(source.String()), "opt-22", "-S", "-passes="+passes), text.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
	ours, theirs, compared := parse("verify"), parse("instsimplify"), 0
	for _, f := range ours.Definitions() {
		g, i := theirs.LookupFunction(f.Name()), f.First(f.Entry())
		got, want := fold.Inst(f, i), g.Operand(g.Last(g.Entry()), 0)
		if got == 0 {
			t.Fatalf("%s does not fold", text.InstString(f, i))
		}
		// LLVM leaves some alone, and may give anything where a division traps.
		if !want.IsConst() || theirs.ConstKind(want) == ir.ConstExpr || f.Op(i).IsBinary() && fold.Traps(ours, f.Op(i), f.Operand(i, 0), f.Operand(i, 1)) {
			continue
		}
		if compared++; !slices.Equal(describe(f, got), describe(g, want)) {
			t.Errorf("%s gives %v, and LLVM says %v", text.InstString(f, i), describe(f, got), describe(g, want))
		}
	}
	if t.Logf("compared %d", compared); compared < *cases*9/10 {
		t.Errorf("LLVM folded only %d of %d", compared, *cases)
	}
}
