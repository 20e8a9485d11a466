package fold_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// LLVM's folder ignores flags, so they are checked against their definitions in machine arithmetic.
func TestFlagsGivePoison(t *testing.T) {
	m := ir.NewModule()
	i4 := m.IntType(4)
	for x := int64(-8); x < 8; x++ {
		for y := int64(-8); y < 8; y++ {
			ux, uy := x&15, y&15
			wraps := func(n int64) bool { return n < -8 || n > 7 }
			for _, c := range []struct {
				op     ir.Opcode
				flag   ir.Flags
				poison bool
			}{
				{ir.OpAdd, ir.NSW, wraps(x + y)}, {ir.OpAdd, ir.NUW, ux+uy > 15},
				{ir.OpSub, ir.NSW, wraps(x - y)}, {ir.OpSub, ir.NUW, ux < uy},
				{ir.OpMul, ir.NSW, wraps(x * y)}, {ir.OpMul, ir.NUW, ux*uy > 15},
				{ir.OpShl, ir.NSW, uy > 3 || wraps(x<<uy)}, {ir.OpShl, ir.NUW, uy > 3 || ux<<uy > 15},
				{ir.OpLShr, ir.Exact, uy > 3 || ux%(1<<uy) != 0}, {ir.OpAShr, ir.Exact, uy > 3 || ux%(1<<uy) != 0},
				{ir.OpUDiv, ir.Exact, y == 0 || ux%uy != 0}, {ir.OpSDiv, ir.Exact, y == 0 || x%y != 0 || wraps(x/y)},
				{ir.OpOr, ir.Disjoint, x&y != 0}, {ir.OpICmp, ir.SameSign, x^y < 0},
			} {
				got := fold.Op(m, &ir.Info{Op: c.op, Flags: c.flag, Pred: ir.ULT, Type: i4}, m.Int(i4, x), m.Int(i4, y))
				if m.ConstKind(got) == ir.ConstPoison != c.poison {
					t.Errorf("%v %s %d, %d: poison should be %v", c.op, ir.FlagKeywords.Name(uint64(c.flag)), x, y, c.poison)
				}
			}
		}
	}
}

func TestSquareRootIsTheHardwares(t *testing.T) {
	m, random := ir.NewModule(), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		x := math.Float64frombits(random.Uint64N(0x7ff << 52))
		if fold.Intrinsic(m, ir.IntrSqrt, ir.Double, []ir.Value{m.Float64(x)}) != m.Float64(math.Sqrt(x)) {
			t.Fatalf("the root of %v is wrong", x)
		}
	}
}

func TestAddressesAndLoads(t *testing.T) {
	const globals = `
target datalayout = "e-i64:64"
@a = global [2 x i32] zeroinitializer
@b = global i32 0
@maybe = extern_weak global i32
@replaceable = weak constant i32 1
@table = constant {i8, i16, ptr, [2 x float]} {i8 1, i16 515, ptr @b, [2 x float] [float 1.0, float 2.0]}
`
	for inst, want := range map[string]string{
		"icmp eq ptr @a, null":                                 "false",
		"icmp eq ptr @maybe, null":                             "",
		"icmp eq ptr @a, @b":                                   "false",
		"icmp eq ptr getelementptr (i8, ptr @a, i64 8), @b":    "",
		"icmp ult ptr @a, getelementptr (i8, ptr @a, i64 4)":   "true",
		"getelementptr [2 x i32], ptr @a, i64 0, i64 1":        "getelementptr inbounds (i8, ptr @a, i64 4)",
		"load i32, ptr @b":                                     "",
		"load i32, ptr @replaceable":                           "",
		"load i32, ptr @table":                                 "33751041",
		"load volatile i8, ptr @table":                         "",
		"load i8, ptr getelementptr (i8, ptr @table, i64 3)":   "2",
		"load ptr, ptr getelementptr (i8, ptr @table, i64 8)":  "@b",
		"load i32, ptr getelementptr (i8, ptr @table, i64 8)":  "",
		"load i32, ptr getelementptr (i8, ptr @table, i64 16)": "1065353216",
		"load i64, ptr getelementptr (i8, ptr @table, i64 20)": "",
	} {
		m, err := text.ParseString(globals + "define void @f() {\n%r = " + inst + "\nret void\n}")
		if err != nil {
			t.Fatal(err)
		}
		f, got := m.LookupFunction("f"), ""
		if v := fold.Inst(f, f.First(f.Entry())); v != 0 {
			got = strings.TrimPrefix(text.ValueString(f, v), text.TypeString(m, m.ConstType(v))+" ")
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", inst, got, want)
		}
	}
}
