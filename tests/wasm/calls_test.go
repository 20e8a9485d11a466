package wasm

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/sandbox"
)

func TestIRWithNoTargetCallsTheCLibrary(t *testing.T) {
	const source = `
@format = constant [22 x i8] c"%ld %d %zu %lld %s %d\00"
@text = constant [4 x i8] c"abc\00"
declare ptr @malloc(i64)
declare i64 @strlen(ptr)
declare ptr @memcpy(ptr, ptr, i64)
declare i64 @strcmp(ptr, ptr)
declare i32 @printf(ptr, ...)
declare i64 @putchar(i64)
; A program may have its own use for a name of the library.
define double @write(double %x) {
  ret double %x
}
define i64 @main() {
  %copy = call ptr @malloc(i64 4)
  call ptr @memcpy(ptr %copy, ptr @text, i64 4)
  %length = call i64 @strlen(ptr %copy)
  %order = call i64 @strcmp(ptr @format, ptr %copy)
  %is.less = icmp slt i64 %order, 0
  %less = zext i1 %is.less to i32
  call i32 (ptr, ...) @printf(ptr @format, i64 -5000000000, i64 7, i64 %length, i32 -1, ptr %copy, i32 %less)
  call i64 @putchar(i64 10)
  ret i64 0
}`
	const want = "-5000000000 7 3 -1 abc 1\n"
	for level := range 2 {
		compare(t, output(t, compile(t, tenon.WasmOptions{OptLevel: level}, source)), want)
	}
	object := tenon.LinkInput{Name: "a.o", Data: compile(t, tenon.WasmOptions{Kind: tenon.WasmObject}, source)}
	compare(t, output(t, compile(t, tenon.WasmOptions{Libraries: []tenon.LinkInput{object}})), want)
	compare(t, output(t, compile(t, tenon.WasmOptions{Libraries: libraries(t, "c")}, strings.ReplaceAll(source, "@write", "@own"))), want)
}

func TestASizeIsNotCutTo32Bits(t *testing.T) {
	program := compile(t, tenon.WasmOptions{}, `
declare ptr @malloc(i64)
define ptr @allocate(i64 %size) {
  %block = call ptr @malloc(i64 %size)
  ret ptr %block
}`)
	for _, size := range []int64{1<<32 + 8, 3 << 30} {
		if block, err := start(t, program).Call(t.Context(), "allocate", size); !errors.Is(err, sandbox.ErrMemory) {
			t.Errorf("%d bytes: got %v, %v", size, block, err)
		}
	}
}

// Ten million calls would overflow any host's stack. The two functions are in different objects.
func TestTailCallsDoNotGrowTheStack(t *testing.T) {
	const template = `
declare i64 @%[2]s(i32, i64, double)
define i64 @%[1]s(i32 %%left, i64 %%sum, double %%step) {
  %%room = alloca [64 x i8]
  store volatile i8 0, ptr %%room
  %%is.done = icmp eq i32 %%left, 0
  br i1 %%is.done, label %%done, label %%again
done:
  ret i64 %%sum
again:
  %%fewer = sub i32 %%left, 1
  %%term = fptosi double %%step to i64
  %%more = add i64 %%sum, %%term
  %%result = musttail call i64 @%[2]s(i32 %%fewer, i64 %%more, double %[3]d.0)
  ret i64 %%result
}`
	for _, features := range []string{"", "+tail-call"} {
		program := compile(t, tenon.WasmOptions{Features: features}, fmt.Sprintf(template, "ping", "pong", 1), fmt.Sprintf(template, "pong", "ping", 2))
		if got, err := start(t, program).Call(t.Context(), "ping", 10_000_000, 0, 2); got != int64(15_000_000) {
			t.Errorf("features %q: got %v, %v", features, got, err)
		}
	}
}

// The tail call overwrites the byval parameter that its second argument is loaded from.
func TestATailCallLoadsItsArgumentsFirst(t *testing.T) {
	got, err := start(t, compile(t, tenon.WasmOptions{}, `
@one = constant i32 1
@two = constant i32 2
define internal i32 @second(ptr byval(i32) %p, i32 %x) {
  ret i32 %x
}
define internal i32 @first(ptr byval(i32) %p, i32 %unused) {
  %x = load i32, ptr %p
  %r = musttail call i32 @second(ptr byval(i32) @two, i32 %x)
  ret i32 %r
}
define i32 @f() {
  %r = call i32 @first(ptr byval(i32) @one, i32 0)
  ret i32 %r
}`)).Call(t.Context(), "f")
	if got != int32(1) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestALocalNameDoesNotHideTheLibrary(t *testing.T) {
	got, err := start(t, compile(t, tenon.WasmOptions{}, `
define internal double @fmod(double %x, double %y) {
  ret double 100.0
}
define double @f(double %x) {
  %own = call double @fmod(double %x, double 4.0)
  %rest = frem double %x, 4.0
  %sum = fadd double %own, %rest
  ret double %sum
}`)).Call(t.Context(), "f", 7.0)
	if got != 103.0 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestConstructorsAndDestructorsRunInOrder(t *testing.T) {
	source := `
%entry = type { i32, ptr, ptr }
@llvm.global_ctors = appending global [2 x %entry] [%entry { i32 200, ptr @b, ptr null }, %entry { i32 100, ptr @a, ptr null }]
@llvm.global_dtors = appending global [2 x %entry] [%entry { i32 100, ptr @e, ptr null }, %entry { i32 200, ptr @d, ptr null }]
declare i32 @putchar(i32)
`
	for name, letter := range map[string]byte{"a": 'a', "b": 'b', "main": 'c', "d": 'd', "e": 'e'} {
		source += fmt.Sprintf("define void @%s() {\n  call i32 @putchar(i32 %d)\n  ret void\n}\n", name, letter)
	}
	compare(t, output(t, compile(t, tenon.WasmOptions{}, source)), "abcde")
}

func TestWideAtomics(t *testing.T) {
	got, err := start(t, compile(t, tenon.WasmOptions{}, `
@x = global i128 -1, align 16
define i64 @f() {
  atomicrmw add ptr @x, i128 u0x70000000000000001 seq_cst, align 16
  %x = load atomic i128, ptr @x seq_cst, align 16
  %high = lshr i128 %x, 64
  %r = trunc i128 %high to i64
  ret i64 %r
}`)).Call(t.Context(), "f")
	if got != int64(7) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOnlyAnObjectFileHoldsZeros(t *testing.T) {
	const source = "@x = global [1000000000 x i8] zeroinitializer\ndefine ptr @f() {\n  ret ptr @x\n}"
	if program := compile(t, tenon.WasmOptions{}, source); len(program) > 10_000 {
		t.Errorf("the program has %d bytes", len(program))
	}
	if _, err := tryCompile(tenon.WasmOptions{Kind: tenon.WasmObject}, source); err == nil || !strings.Contains(err.Error(), "bytes of variables") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestErrorsNameTheCauseAndTheLine(t *testing.T) {
	inMain := func(line string) string { return "define void @main() {\n  " + line + "\n  ret void\n}\n" }
	for _, c := range []struct{ source, want string }{
		{`target triple = "x86_64-linux-gnu"`, "a.ll: error: this module is for x86_64-linux-gnu, whose sizes and calls differ from WebAssembly's; compile its source with --target=wasm32-wasi"},
		{`target datalayout = "e-p:64:64"`, "pointers of 64 bits"},
		{inMain("call double @sin(double 1.0)") + "declare double @sin(double)", "a.ll:5:16: error: undefined symbol sin, used by main"},
		{inMain("call i32 @puts(double 1.0)") + "declare i32 @puts(double)", "a.ll:5:13: error: main calls puts as (f64) -> i32, but it is (i32) -> i32 in the built-in C library"},
		{inMain("call i32 @puts(double 1.0)") + "declare i32 @puts(ptr)", "a.ll:2:3: error: in function @main: main calls puts as (f64) -> i32"},
		{inMain("call void @f(double 1.0)") + "define void @f(i32 %n) {\n  ret void\n}", "a.ll:2:3: error: in function @main: @f is called as void (double), but it is void (i32)"},
		{inMain(`call void asm "nop", ""()`), "a.ll:2:3: error: in function @main:"},
		{inMain("%a = alloca [2000000000 x i8]\n  store volatile i8 0, ptr %a"), "bytes that a stack can have"},
		{"define double @main() {\n  ret double 0.0\n}", "main must return an integer or nothing"},
		{"@x = global [3000000000 x i8] zeroinitializer", "a variable of 3000000000 bytes"},
		{"@x = global {i8, [2000000000 x i8]} {i8 1, [2000000000 x i8] zeroinitializer}", "bytes of initialised variables"},
		{"@x = global i8 0", "no input defines main"},
	} {
		if _, err := tryCompile(tenon.WasmOptions{Kind: tenon.WasmCommand}, c.source); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\n got %v\nwant %s", c.source, err, c.want)
		}
	}
}
