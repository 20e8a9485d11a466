package coro_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/coro/corotest"
	"github.com/tenon/tenon/internal/testenv"
)

// runtime fills a frame with a pattern when it is allocated and when it is freed, so that a
// read at the wrong time changes the output.
const runtime = `
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@format = private constant [5 x i8] c"%ld \00"
@heap = internal global [65536 x i8] zeroinitializer, align 256
@used = internal global i64 16
@kept = internal global ptr null
declare i32 @printf(ptr, ...)
declare i32 @__gxx_personality_v0(...)
define void @print(i64 %v) noinline {
  call i32 (ptr, ...) @printf(ptr @format, i64 %v)
  ret void
}
define i64 @opaque(i64 %v) noinline optnone {
  ret i64 %v
}
define void @keep(ptr %p) noinline {
  store ptr %p, ptr @kept
  ret void
}
define void @printKept() noinline {
  %p = load ptr, ptr @kept
  %v = load i64, ptr %p
  call void @print(i64 %v)
  ret void
}
define ptr @allocate(i64 %size) noinline {
  %at = atomicrmw add ptr @used, i64 4096 monotonic
  %p = getelementptr i8, ptr @heap, i64 %at
  call void @llvm.memset.p0.i64(ptr %p, i8 85, i64 4096, i1 false)
  ret ptr %p
}
define void @release(ptr %p) noinline {
  call void @llvm.memset.p0.i64(ptr %p, i8 119, i64 4096, i1 true)
  ret void
}
define void @drain(ptr %h) {
entry:
  br label %poll
poll:
  %done = call i1 @llvm.coro.done(ptr %h)
  br i1 %done, label %exit, label %step
step:
  call void @llvm.coro.resume(ptr %h)
  br label %poll
exit:
  call void @llvm.coro.destroy(ptr %h)
  ret void
}
`

// The lines that every coroutine of the switch ABI has.
var macros = []struct {
	pattern   *regexp.Regexp
	expansion string
}{
	{regexp.MustCompile(`BEGIN`), `%id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @allocate(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)`},
	{regexp.MustCompile(`FINAL`), `%final = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %final, label %out [i8 1, label %cleanup]`},
	{regexp.MustCompile(`SUSPEND (\w+)`), `%$1.result = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %$1.result, label %out [i8 0, label %$1 i8 1, label %cleanup]
$1:`},
	{regexp.MustCompile(`EXITS`), "cleanup:\n  FREE\n  br label %out\nout:\n  END"},
	{regexp.MustCompile(`FREE`), "%block = call ptr @llvm.coro.free(token %id, ptr %handle)\n  call void @release(ptr %block)"},
	{regexp.MustCompile(`END`), "call void @llvm.coro.end(ptr null, i1 false, token none)\n  ret ptr %handle"},
	{regexp.MustCompile(`START (%\w+)`), "call void @llvm.lifetime.start.p0(ptr $1)"},
	{regexp.MustCompile(`STOP (%\w+)`), "call void @llvm.lifetime.end.p0(ptr $1)"},
	{regexp.MustCompile(`SHOW %(\w+)`), "%$1.shown = load i64, ptr %$1\n  call void @print(i64 %$1.shown)"},
	{regexp.MustCompile(`DRAIN (.*)`), "define i32 @main() {\n  %h = call ptr $1\n  call void @drain(ptr %h)\n  ret i32 0\n}"},
}

func parse(t *testing.T, source string) *ir.Module {
	t.Helper()
	for _, macro := range macros {
		source = macro.pattern.ReplaceAllString(source, macro.expansion)
	}
	m, err := text.Parse("test.ll", []byte(runtime+source), text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func lower(t *testing.T, source, passes string) *ir.Module {
	t.Helper()
	m := parse(t, source)
	checkSharing(t, m)
	if report, err := tenon.Opt(m, passes, tenon.OptOptions{}); err != nil || len(report.Warnings) > 0 {
		t.Fatal(err, report.Warnings)
	}
	return m
}

// checkSharing runs a program's main, if it has one, under the checker of shared bytes.
func checkSharing(t *testing.T, m *ir.Module) {
	t.Helper()
	if m.LookupFunction("main") == nil || m.LookupFunction("_setjmp") != nil { // the interpreter has no setjmp
		return
	}
	m = m.Clone()
	m.LookupFunction("allocate").DropBody()
	m.LookupFunction("release").DropBody()
	program, err := corotest.Lower(m, ";elide")
	if err == nil {
		err = program.Run(func(vm *irtest.Machine) error {
			vm.Externals["printf"] = func(*irtest.Machine, []irtest.Value) irtest.Value { return vm.Int(ir.I32, 0) }
			vm.Externals["release"] = func(_ *irtest.Machine, args []irtest.Value) irtest.Value { vm.Free(args[0]); return irtest.Value{} }
			vm.Externals["allocate"] = func(_ *irtest.Machine, args []irtest.Value) irtest.Value {
				return irtest.Value{Object: vm.Allocate(irtest.HeapObject, int64(vm.Uint(args[0])), 16)}
			}
			_, err := vm.Call(vm.Module.LookupFunction("main"))
			return err
		})
	}
	if err != nil {
		t.Fatal(err)
	}
}

// expectOutput runs a lowered module as it is, and again after LLVM's optimiser.
func expectOutput(t *testing.T, m *ir.Module, want string) {
	t.Helper()
	lowered := []byte(text.String(m))
	for _, module := range [][]byte{lowered, testenv.Run(t, lowered, "opt-22", "-O2")} {
		if got := strings.TrimSpace(string(testenv.Run(t, module, "lli-22", "-O0"))); got != want {
			t.Fatalf("printed %q, want %q\n%s", got, want, lowered)
		}
	}
}
