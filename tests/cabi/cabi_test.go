// Package cabi_test passes C's types between IR that core/cabi builds and code that gcc or clang compiles.
package cabi_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/cabi"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/testenv"
)

// A shape is a C type, and the expressions for the scalars of an x of that type.
type shape struct {
	c, scalars string
	t          cabi.Type
}

var (
	i8, i32, i64    = cabi.Int8, cabi.Int, cabi.Int64
	f32, f64, fLong = cabi.Float, cabi.Double, cabi.LongDouble
)

var shapes = []shape{
	{"signed char", "x", i8},
	{"unsigned short", "x", cabi.Uint16},
	{"long", "x", cabi.Long},
	{"float", "x", f32},
	{"long double", "x", fLong},
	{"__int128", "x", cabi.Int128},
	{"floats", "x[0] x[3]", cabi.Vector(f32)},
	{"float _Complex", "__real__(x) __imag__(x)", cabi.Complex(f32)},
	{"double _Complex", "__real__(x) __imag__(x)", cabi.Complex(f64)},
	{"long double _Complex", "__real__(x) __imag__(x)", cabi.Complex(fLong)},
	{"struct {}", "", cabi.Struct()},
	{"struct { signed char a; }", "x.a", cabi.Struct(i8)},
	{"struct { signed char a[3]; }", "x.a[0] x.a[2]", cabi.Struct(cabi.Array(3, i8))},
	{"struct { int a, b; }", "x.a x.b", cabi.Struct(i32, i32)},
	{"struct { int a, b, c; }", "x.a x.b x.c", cabi.Struct(i32, i32, i32)},
	{"struct { long long a, b; }", "x.a x.b", cabi.Struct(i64, i64)},
	{"struct { long long a, b, c; }", "x.a x.b x.c", cabi.Struct(i64, i64, i64)},
	{"struct { signed char a[17]; }", "x.a[0] x.a[16]", cabi.Struct(cabi.Array(17, i8))},
	{"struct { float a; }", "x.a", cabi.Struct(f32)},
	{"struct { float a, b, c; }", "x.a x.b x.c", cabi.Struct(f32, f32, f32)},
	{"struct { float a[5]; }", "x.a[0] x.a[4]", cabi.Struct(cabi.Array(5, f32))},
	{"struct { double a, b; }", "x.a x.b", cabi.Struct(f64, f64)},
	{"struct { struct { double a[2]; } p, q; }", "x.p.a[0] x.q.a[1]", cabi.Struct(cabi.Struct(cabi.Array(2, f64)), cabi.Struct(cabi.Array(2, f64)))},
	{"struct { float a; int b; }", "x.a x.b", cabi.Struct(f32, i32)},
	{"struct { float a; double b; }", "x.a x.b", cabi.Struct(f32, f64)},
	{"struct { double a; int b; }", "x.a x.b", cabi.Struct(f64, i32)},
	{"struct { signed char a; double b; }", "x.a x.b", cabi.Struct(i8, f64)},
	{"struct { long double a; }", "x.a", cabi.Struct(fLong)},
	{"struct { __int128 a; }", "x.a", cabi.Struct(cabi.Int128)},
	{"struct { floats a; }", "x.a[0] x.a[3]", cabi.Struct(cabi.Vector(f32))},
	{"struct { floats a, b; }", "x.a[0] x.b[3]", cabi.Struct(cabi.Vector(f32), cabi.Vector(f32))},
	{"struct __attribute__((packed)) { signed char a; int b; }", "x.a x.b", cabi.Packed(i8, i32)},
	{"struct { float a; float z[0]; }", "x.a", cabi.Struct(f32, cabi.Array(0, f32))},
	{"struct { float a; double z[0]; }", "x.a", cabi.Struct(f32, cabi.Array(0, f64))},
	{"struct { float a; struct {} e; }", "x.a", cabi.Struct(f32, cabi.Struct())},
	{"struct __attribute__((packed)) { __int128 a; }", "x.a", cabi.Packed(cabi.Int128)},
	{"struct __attribute__((packed)) { float a, b; }", "x.a x.b", cabi.Packed(f32, f32)},
	{"struct { float a; struct { double z[0]; } e; }", "x.a", cabi.Struct(f32, cabi.Struct(cabi.Array(0, f64)))},
	{"struct { float _Complex a; }", "__real__(x.a) __imag__(x.a)", cabi.Struct(cabi.Complex(f32))},
	{"union { long double a; __int128 b; }", "x.b", cabi.Union(fLong, cabi.Int128)},
	{"union { floats a; double b[2]; }", "x.b[0] x.b[1]", cabi.Union(cabi.Vector(f32), cabi.Array(2, f64))},
	{"union { double a; long long b; }", "x.a", cabi.Union(f64, i64)},
	{"union { float a; float b[2]; }", "x.b[0] x.b[1]", cabi.Union(f32, cabi.Array(2, f32))},
	{"union { floats a; long long b; }", "x.a[0] x.a[3]", cabi.Union(cabi.Vector(f32), i64)},
	{"union { long double a; int b; }", "x.a", cabi.Union(fLong, i32)},
}

// crowds are how many integers, and as many doubles, go first: none, and then enough to leave one register of a class.
var crowds = []int{0, 1, 5, 7, 9}

// Each side copies what it is given to variables, and gives what it reads from them. So no value
// passes by staying in a register that neither side touches.
const caseInC = `
typedef %[2]s T%[1]s;
T%[1]s in%[1]s, out%[1]s;
T%[1]s ir%[1]s(%[3]s T%[1]s x, int tail, double last);
void caller%[1]s(void), variadic%[1]s(void);
static void fill%[1]s(T%[1]s *p, int n) { T%[1]s x; memset(&x, 0, sizeof x); %[5]s *p = x; }
static int holds%[1]s(T%[1]s x, int n) { return %[6]s 1; }
T%[1]s c%[1]s(%[3]s T%[1]s x, int t, double l) { out%[1]s = x; tail = t; last = l; fill%[1]s(&x, 40); return x; }
void cv%[1]s(int n, ...) {
	va_list list; va_start(list, n);
	while (n--) { va_arg(list, int); va_arg(list, double); }
	out%[1]s = va_arg(list, %[7]s); tail = va_arg(list, int); last = va_arg(list, double); va_end(list);
}
static void test%[1]s(void) {
	const char *name = "%[2]s, %[1]s";
	T%[1]s x;
	CHECK(sizeof x == %[8]d && _Alignof(T%[1]s) == %[9]d);
	fill%[1]s(&x, 10); fill%[1]s(&in%[1]s, 20);
	x = ir%[1]s(%[4]s x, 77, 7.5);
	CHECK(holds%[1]s(out%[1]s, 10) && tail == 77 && last == 7.5); CHECK(holds%[1]s(x, 20));
	fill%[1]s(&in%[1]s, 30); caller%[1]s();
	CHECK(holds%[1]s(out%[1]s, 30) && tail == 88 && last == 8.5); CHECK(holds%[1]s(in%[1]s, 40));
	tail = 0; variadic%[1]s();
	CHECK(holds%[1]s(out%[1]s, 40) && tail == 88 && last == 8.5);
}
`

const preludeInC = `#include <stdarg.h>
#include <stdio.h>
#include <string.h>
typedef float floats __attribute__((vector_size(16)));
int tail, checks; double last;
#define CHECK(ok) if (checks++, !(ok)) printf("%s: not %s\n", name, #ok)
`

func writeC(w *bytes.Buffer, c *cabi.ABI, id string, s shape, crowd int) {
	var fill, holds, params string
	for n, scalar := range strings.Fields(s.scalars) {
		fill += fmt.Sprintf("%s = n + %d; ", scalar, n)
		holds += fmt.Sprintf("%s == n + %d && ", scalar, n)
	}
	for n := range crowd {
		params += fmt.Sprintf("int i%d, double d%[1]d, ", n)
	}
	promoted, ok := map[string]string{"signed char": "int", "unsigned short": "int", "float": "double"}[s.c]
	if !ok {
		promoted = "T" + id
	}
	fmt.Fprintf(w, caseInC, id, s.c, params, strings.Repeat("0, 0, ", crowd), fill, holds, promoted, c.Size(s.t), c.Align(s.t))
}

func buildIR(m *ir.Module, c *cabi.ABI, id string, t cabi.Type, crowd int) {
	variable := func(name string) ir.Value {
		if g := m.Lookup(name); g != nil {
			return g.Value()
		}
		return m.AddGlobal(ir.GlobalVariable, name, ir.I8, 0).Value()
	}
	in, out := variable("in"+id), variable("out"+id)
	read := func(b *ir.Builder) ir.Value {
		if t.IsAggregate() {
			return in
		}
		return b.Load(c.IRType(t), in, 1)
	}
	write := func(b *ir.Builder, v, to ir.Value) {
		if t.IsAggregate() {
			b.MemCpy(to, v, c.Size(t), 1)
		} else {
			b.Store(v, to, 1)
		}
	}
	types := append(slices.Repeat([]cabi.Type{i32, f64}, crowd), t, i32, f64)
	args := func(b *ir.Builder) []ir.Value {
		return append(slices.Repeat([]ir.Value{m.Zero(ir.I32), m.Zero(ir.Double)}, crowd), read(b), m.Int(ir.I32, 88), m.Float64(8.5))
	}

	callee := c.Declare("ir"+id, cabi.Func(t, types...))
	b, params := callee.Define()
	write(b, params[2*crowd], out)
	b.Store(params[2*crowd+1], variable("tail"), 0)
	b.Store(params[2*crowd+2], variable("last"), 0)
	callee.Return(b, read(b))

	caller := c.Declare("caller"+id, cabi.Func(cabi.Void))
	b, _ = caller.Define()
	write(b, c.Declare("c"+id, cabi.Func(t, types...)).Call(b, args(b)...), in)
	caller.Return(b, 0)

	caller = c.Declare("variadic"+id, cabi.Func(cabi.Void))
	b, _ = caller.Define()
	variadic := c.Declare("cv"+id, cabi.Signature{Params: []cabi.Type{i32}, Variadic: true})
	variadic.WithExtra(types...).Call(b, append([]ir.Value{m.Int(ir.I32, int64(crowd))}, args(b)...)...)
	caller.Return(b, 0)
}

func TestValuesPassBothWays(t *testing.T) {
	for _, target := range []struct {
		triple  string
		compile []string
		run     func(t *testing.T, program string) []byte
	}{
		{"x86_64-linux-gnu", []string{"x86_64-linux-gnu-gcc", "-no-pie"}, func(t *testing.T, program string) []byte { return testenv.Run(t, nil, program) }},
		{"aarch64-linux-gnu", []string{"aarch64-linux-gnu-gcc", "-static"}, func(t *testing.T, program string) []byte {
			return testenv.Run(t, nil, "qemu-aarch64", program)
		}},
		{"wasm32-wasi", []string{"clang-22", "--target=wasm32-wasi", "-msimd128"}, runWASI},
	} {
		t.Run(target.triple, func(t *testing.T) {
			t.Parallel()
			m, c := moduleFor(t, target.triple)
			if m.Target().Arch.IsWasm() {
				testenv.NeedWASI(t)
			}
			source, calls := bytes.NewBufferString(preludeInC), ""
			for n, s := range shapes {
				for _, crowd := range crowds {
					id := fmt.Sprintf("%d_%d", n, crowd)
					writeC(source, c, id, s, crowd)
					buildIR(m, c, id, s.t, crowd)
					calls += "test" + id + "(); "
				}
			}
			fmt.Fprintf(source, "int main(void) { %s printf(\"%%d checks\", checks); }\n", calls)
			inC, object, program := filepath.Join(t.TempDir(), "c.o"), filepath.Join(t.TempDir(), "ir.o"), filepath.Join(t.TempDir(), "program")
			testenv.Run(t, source.Bytes(), target.compile[0], append([]string{"-w", "-c", "-o", inC, "-xc", "-"}, target.compile[1:]...)...)
			check := func(generator string) {
				testenv.Run(t, nil, target.compile[0], append([]string{object, inC, "-o", program}, target.compile[1:]...)...)
				if got, want := string(target.run(t, program)), fmt.Sprint(6*len(shapes)*len(crowds), " checks"); got != want {
					t.Errorf("with %s's code, got\n%s\nwant %s", generator, got, want)
				}
			}
			llc := []string{"-O0", "-filetype=obj", "-o", object}
			if m.Target().Arch.IsWasm() {
				llc = append(llc, "-mattr=+simd128")
			}
			testenv.Run(t, []byte(text.String(m)), "llc-22", llc...)
			check("LLVM")
			if m.Target().Arch.IsWasm() {
				return
			}
			code, err := tenon.CompileObject(m, tenon.CompileOptions{})
			if err = errors.Join(err, os.WriteFile(object, code, 0o666)); err != nil {
				t.Fatal(err)
			}
			check("Tenon")
		})
	}
}

func runWASI(t *testing.T, program string) []byte {
	code, err := os.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), runtime)
	if _, err := runtime.InstantiateWithConfig(t.Context(), code, wazero.NewModuleConfig().WithStdout(&out)); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestUnknownTargetsAreRefused(t *testing.T) {
	for _, triple := range []string{"", "x86_64-pc-windows-msvc", "arm64-apple-macos", "armv7-linux-gnueabihf", "x86_64-linux-gnux32"} {
		m := ir.NewModule()
		m.SetTriple(triple)
		if _, err := cabi.For(m); err == nil {
			t.Errorf("%q is accepted", triple)
		}
	}
}

// GCC passes on the register that a struct arrived in, with the struct's other bytes above the Bool.
func TestABoolIsNotWidenedOnAArch64(t *testing.T) {
	for triple, want := range map[string]string{"aarch64-linux-gnu": "declare i1 @f(i1)", "x86_64-linux-gnu": "declare zeroext i1 @f(i1 zeroext)"} {
		m, c := moduleFor(t, triple)
		c.Declare("f", cabi.Func(cabi.Bool, cabi.Bool))
		irtest.Expect(t, text.String(m), want)
	}
}

// LLVM copies a byval argument with movaps if it claims 16 bytes of alignment.
func TestAFieldOfAPackedStructIsAlignedBeforeItIsPassed(t *testing.T) {
	m, c := moduleFor(t, "x86_64-linux-gnu")
	inner := cabi.Struct(cabi.Int128, cabi.Int128)
	outer := cabi.Packed(i8, inner)
	take, f := c.Declare("take", cabi.Func(cabi.Void, inner)), c.Declare("f", cabi.Func(cabi.Void, cabi.Pointer))
	b, params := f.Define()
	take.Call(b, c.Field(b, outer, params[0], 1))
	take.Call(b, b.Named("local", c.Local(b, inner)))
	f.Return(b, 0)
	irtest.Expect(t, text.String(m), "%1 = alloca [32 x i8], align 16", "@llvm.memcpy", "align 16 %1)", "NOT @llvm.memcpy", "align 16 %local)")
}

func moduleFor(t *testing.T, triple string) (*ir.Module, *cabi.ABI) {
	t.Helper()
	m := ir.NewModule()
	m.Dialect = ir.DialectOf(22)
	if err := m.SetTarget(triple); err != nil {
		t.Fatal(err)
	}
	c, err := cabi.For(m)
	if err != nil {
		t.Fatal(err)
	}
	return m, c
}
