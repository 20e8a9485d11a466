package ir_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/testenv"
)

var triples = strings.Fields(`x86_64-linux-gnu x86_64-linux-gnux32 x86_64-apple-macosx x86_64-pc-windows-msvc x86_64-w64-mingw32
	amd64-unknown-freebsd i686-linux-gnu i686-pc-windows-msvc i686-w64-mingw32 aarch64-linux-gnu aarch64_be-linux-gnu
	arm64-apple-macosx aarch64-pc-windows-msvc armv7-linux-gnueabihf thumbv7em-none-eabi armv7-linux-androideabi
	thumbv7-pc-windows-msvc riscv64-linux-gnu riscv32-unknown-elf wasm32-wasi wasm32-unknown-emscripten wasm64-unknown-unknown
	powerpc64le-linux-gnu s390x-linux-gnu`)

func targeted(t *testing.T, triple string, version int) *ir.Module {
	t.Helper()
	m := ir.NewModule()
	m.Dialect = ir.DialectOf(version)
	if err := m.SetTarget(triple); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTargetsHaveClangsLayouts(t *testing.T) {
	for _, version := range []int{16, 19, 22} {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			for _, triple := range triples {
				empty := testenv.Run(t, nil, fmt.Sprint("clang-", version), "--target="+triple, "-xc", "-", "-S", "-emit-llvm", "-o", "-")
				if layout := targeted(t, triple, version).Layout().String(); !strings.Contains(string(empty), `datalayout = "`+layout+`"`) {
					t.Errorf("%s has the layout %s, but clang writes\n%s", triple, layout, empty)
				}
			}
		})
	}
}

func TestUnknownTargetChangesNothing(t *testing.T) {
	for _, triple := range []string{"", "z80-none", "i386-apple-darwin", "powerpc64-linux-gnu", "armv7-linux-gnu"} {
		m := ir.NewModule()
		if err := m.SetTarget(triple); err == nil || m.Triple != "" {
			t.Errorf("SetTarget(%q) = %v, and the triple is %q", triple, err, m.Triple)
		}
	}
}

func TestMalformedLayoutsAreRefused(t *testing.T) {
	for _, layout := range []string{"-", "e-", "x", "i32:3", "i32:64:32", "p:64", "p:32:32:32:64", "m:q", "i8:16", "n0", "ni:0", "S3"} {
		if err := ir.NewModule().SetLayout(layout); err == nil {
			t.Errorf("%q is accepted", layout)
		}
	}
}

func randomType(m *ir.Module, random *rand.Rand, depth int) ir.Type {
	switch choice := random.IntN(3 + 4*min(depth, 1)); choice {
	case 0:
		return m.IntType(1 + random.IntN(200))
	case 1:
		return []ir.Type{ir.I1, ir.I8, ir.I16, ir.I32, ir.I64, ir.Half, ir.BFloat, ir.Float, ir.Double, ir.X86FP80, ir.FP128}[random.IntN(11)]
	case 2:
		return m.PointerType([]uint32{0, 0, 1, 270, 272}[random.IntN(5)])
	case 3:
		return m.VectorType(1+random.Uint64N(9), randomType(m, random, 0), false)
	case 4:
		return m.ArrayType(random.Uint64N(4), randomType(m, random, depth-1))
	}
	fields := make([]ir.Type, random.IntN(5))
	for n := range fields {
		fields[n] = randomType(m, random, depth-1)
	}
	return m.StructType(random.IntN(4) == 0, fields...)
}

// LLVM folds the address of something past null to its offset, and gives an alloca its type's preferred alignment.
func TestSizesAndOffsetsAreLLVMs(t *testing.T) {
	random, numbers := rand.New(rand.NewPCG(5, 6)), regexp.MustCompile(`(?:align|ret i64) (\d+)`)
	for _, triple := range triples {
		m := targeted(t, triple, ir.NewestVersion)
		layout, source := m.Layout(), text.String(m)
		var want []uint64
		var questions []string
		ask := func(answer uint64, function string) {
			source += "define " + function + "\n"
			want, questions = append(want, answer), append(questions, function)
		}
		offset := func(bytes uint64, t ir.Type, indices string) {
			ask(bytes, fmt.Sprintf("i64 @f%d() { ret i64 ptrtoint (ptr getelementptr (%s, ptr null, %s) to i64) }", len(want), text.TypeString(m, t), indices))
		}
		for range 60 {
			t := randomType(m, random, 3)
			offset(layout.Size(t), t, "i32 1")
			offset(layout.Align(t), m.StructType(false, ir.I8, t), "i32 0, i32 1")
			if fields := m.Fields(t); m.Kind(t) == ir.KindStruct && len(fields) > 0 {
				offset(layout.FieldOffset(t, len(fields)-1), t, fmt.Sprint("i32 0, i32 ", len(fields)-1))
			}
			ask(layout.PreferredAlign(t), fmt.Sprintf("void @f%d() noinline optnone { alloca %s  ret void }", len(want), text.TypeString(m, t)))
		}
		folded := testenv.Run(t, []byte(source), "opt-22", "-S", "-passes=instcombine<no-verify-fixpoint>")
		got := numbers.FindAllStringSubmatch(string(folded), -1)
		if len(got) != len(want) {
			t.Fatalf("%s: opt folded %d of %d numbers", triple, len(got), len(want))
		}
		for n := range want {
			if got[n][1] != fmt.Sprint(want[n]) {
				t.Errorf("%s: %s is %d, but %s in LLVM", triple, questions[n], want[n], got[n][1])
			}
		}
	}
}

func TestSizesThatDependOnTheCompiler(t *testing.T) {
	const oldX86 = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
	for _, c := range []struct {
		triple, layout string
		bits           int // of the second field, after an i32
		size, most     uint64
		certain        bool
	}{
		{"x86_64-linux-gnu", "", 64, 16, 16, true},
		{"i686-linux-gnu", "", 64, 12, 12, true},
		{"", "", 64, 12, 16, false},
		{"", "", 32, 8, 8, true},
		{"x86_64-linux-gnu", oldX86, 128, 24, 32, false},
		{"x86_64-linux-gnu", oldX86 + "-i128:128", 128, 32, 32, true},
		{"x86_64-linux-gnu", "", 128, 32, 32, false},
		{"aarch64-linux-gnu", "", 128, 32, 32, true},
	} {
		m := ir.NewModule()
		if err := m.SetLayout(c.layout); err != nil {
			t.Fatal(err)
		}
		m.SetTriple(c.triple)
		m = m.Clone()
		l, pairs := m.Layout(), m.ArrayType(1, m.StructType(false, ir.I32, m.IntType(c.bits)))
		if l.Size(pairs) != c.size || l.MaxSize(pairs) != c.most || l.IsCertain(pairs) != c.certain || l.String() != c.layout {
			t.Errorf("%+v: size %d, at most %d, certain %v", c, l.Size(pairs), l.MaxSize(pairs), l.IsCertain(pairs))
		}
	}
}
