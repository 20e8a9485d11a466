// Package corogen writes coroutines for tests and benchmarks: regular shapes of any size, whose
// output it computes itself, and random ones in C++ and in IR.
package corogen

import (
	"fmt"
	"slices"
	"strings"
)

// Shapes are the names that Shape takes.
//
//	line      n suspends in a row; each defines a value that stays live across the next eight
//	switch    a loop around a switch with a suspend in each of n cases, and eight allocas without markers
//	scoped    n suspends in a row, and as many escaping allocas of mixed size and alignment, with markers
//	chain     n suspends in a row, and a checksum that plain arithmetic updates between them
//	nested    n escaping allocas in nested scopes, with a suspend in each
//	unmarked  n escaping allocas without markers, and a suspend after each
//	values    n values that are live to the end, and a suspend after each
//	pointer   one pointer variable that points to n allocas in turn
//	select    a chain of n selects among as many allocas
//	phi       one phi of n allocas
var Shapes = []string{"line", "switch", "scoped", "chain", "nested", "unmarked", "values", "pointer", "select", "phi"}

// Shape returns a program in LLVM 22's IR with one coroutine, @coro, and what the program prints.
func Shape(name string, n int) (module, prints string) {
	s := &shape{state: 1}
	write := map[string]func(int) int{
		"line": s.line, "switch": s.cases, "scoped": s.scoped, "chain": s.chain, "nested": s.nested, "unmarked": s.unmarked,
		"values": s.values, "pointer": s.pointer, "select": s.selects, "phi": s.phi,
	}[name]
	resumes := write(n)
	return target + shapeHead + s.allocas.String() + shapeBegin + s.body.String() + shapeTail,
		fmt.Sprintf("resumes %d hash %x\n", resumes, s.state)
}

// A text collects lines.
type text struct{ strings.Builder }

func (t *text) line(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

// A shape writes the IR and does the same computation alongside.
type shape struct {
	allocas, body text
	state         uint64
}

// window is how many values or allocas are live at a time in line and switch.
const window = 8

func (s *shape) mix(v uint64) uint64 {
	m := s.state * 6364136223846793005
	s.state = (m ^ m>>29) + v
	return s.state
}

func (s *shape) suspend(i int, endOnDestroy ...int) {
	destroy := "cleanup"
	if len(endOnDestroy) > 0 {
		destroy = fmt.Sprint("d", i)
	}
	s.body.line("  %%s%d = call i8 @llvm.coro.suspend(token none, i1 false)", i)
	s.body.line("  switch i8 %%s%d, label %%out [ i8 0, label %%r%[1]d i8 1, label %%%s ]", i, destroy)
	if len(endOnDestroy) > 0 {
		s.body.line("%s:", destroy)
		for _, j := range endOnDestroy {
			s.body.line("  call void @llvm.lifetime.end.p0(ptr %%a%d)", j)
		}
		s.body.line("  br label %%cleanup")
	}
	s.body.line("r%d:", i)
}

func (s *shape) line(n int) int {
	values, used := make([]uint64, n), 0
	for i := range n {
		s.body.line("  %%v%d = call i64 @mix(i64 %[1]d)", i)
		values[i] = s.mix(uint64(i))
		s.suspend(i)
		for ; used <= i+1-window || i == n-1 && used < n; used++ {
			s.body.line("  %%u%d = call i64 @mix(i64 %%v%[1]d)", used)
			s.mix(values[used])
		}
	}
	return n
}

func (s *shape) cases(n int) int {
	var cells [window]uint64
	for j := range cells {
		cells[j] = uint64(j)
		s.allocas.line("  %%a%d = alloca i64", j)
		s.body.line("  store i64 %d, ptr %%a%[1]d", j)
	}
	s.body.line("  br label %%loop\nloop:\n  %%i = phi i64 [ 0, %%entry ], [ %%i1, %%latch ]")
	s.body.line("  %%case = urem i64 %%i, %d\n  switch i64 %%case, label %%latch [", n)
	for i := range n {
		s.body.line("    i64 %d, label %%c%[1]d", i)
	}
	s.body.line("  ]")
	for i := range n {
		s.body.line("c%d:\n  %%l%[1]d = load i64, ptr %%a%d\n  %%v%[1]d = call i64 @mix(i64 %%l%[1]d)", i, i%window)
		s.suspend(i)
		s.body.line("  %%u%d = call i64 @mix(i64 %%v%[1]d)\n  store i64 %%u%[1]d, ptr %%a%d\n  br label %%latch", i, (i+1)%window)
	}
	s.body.line("latch:\n  %%i1 = add i64 %%i, 1\n  %%more = icmp ult i64 %%i1, %d", 2*n)
	s.body.line("  br i1 %%more, label %%loop, label %%after\nafter:")
	for i := range 2 * n {
		cells[(i%n+1)%window] = s.mix(s.mix(cells[i%n%window]))
	}
	return 2 * n
}

func (s *shape) scoped(n int) int {
	words := func(j int) int { return 2 + j*7%31 }
	var live []int
	contents := make([]uint64, n)
	for i := range n {
		s.allocas.line("  %%a%d = alloca [%d x i8], align %d", i, 8*words(i), []int{8, 1, 16, 4}[i%4])
		s.body.line("  call void @llvm.lifetime.start.p0(ptr %%a%d)\n  call void @put(ptr %%a%[1]d, i64 %d, i64 %[1]d)", i, words(i)-1)
		live, contents[i] = append(live, i), s.mix(uint64(i))^uint64(i)
		s.suspend(i, live...)
		live = slices.DeleteFunc(live, func(j int) bool {
			if min(j+j%3, n-1) != i {
				return false
			}
			s.body.line("  call void @get(ptr %%a%d, i64 %d)\n  call void @llvm.lifetime.end.p0(ptr %%a%[1]d)", j, words(j)-1)
			s.mix(contents[j])
			return true
		})
	}
	return n
}

func (s *shape) chain(n int) int {
	name, sum := "0", uint64(0)
	for i := range n {
		s.body.line("  %%v%d = call i64 @mix(i64 %s)\n  %%m%[1]d = mul i64 %[2]s, 33\n  %%x%[1]d = xor i64 %%m%[1]d, %%v%[1]d", i, name)
		name, sum = fmt.Sprintf("%%x%d", i), sum*33^s.mix(sum)
		s.suspend(i)
	}
	s.body.line("  %%u = call i64 @mix(i64 %s)", name)
	s.mix(sum)
	return n
}

const target = `target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
`

const shapeHead = `@state = internal global i64 1
@escaped = global ptr null
@fmt = private constant [22 x i8] c"resumes %ld hash %lx\0A\00"
declare i32 @printf(ptr, ...)
declare ptr @malloc(i64)
declare void @free(ptr)
` + switchIntrinsics + `
define internal i64 @mix(i64 %v) noinline {
  %s = load i64, ptr @state
  %m = mul i64 %s, 6364136223846793005
  %h = lshr i64 %m, 29
  %x = xor i64 %m, %h
  %r = add i64 %x, %v
  store i64 %r, ptr @state
  ret i64 %r
}
define internal void @put(ptr %p, i64 %last, i64 %k) noinline {
  %v = call i64 @mix(i64 %k)
  %q = getelementptr i64, ptr %p, i64 %last
  store i64 %v, ptr %p, align 1
  store i64 %k, ptr %q, align 1
  ret void
}
define internal void @get(ptr %p, i64 %last) noinline {
  %q = getelementptr i64, ptr %p, i64 %last
  %a = load i64, ptr %p, align 1
  %b = load i64, ptr %q, align 1
  %c = xor i64 %a, %b
  %v = call i64 @mix(i64 %c)
  ret void
}
define i32 @main() {
entry:
  %h = call ptr @coro()
  br label %poll
poll:
  %n = phi i64 [ 0, %entry ], [ %n1, %step ]
  %done = call i1 @llvm.coro.done(ptr %h)
  br i1 %done, label %exit, label %step
step:
  call void @llvm.coro.resume(ptr %h)
  %n1 = add i64 %n, 1
  br label %poll
exit:
  call void @llvm.coro.destroy(ptr %h)
  %s = load i64, ptr @state
  %r = call i32 (ptr, ...) @printf(ptr @fmt, i64 %n, i64 %s)
  ret i32 0
}

define ptr @coro() presplitcoroutine {
entry:
`

const switchIntrinsics = `declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.coro.resume(ptr)
declare void @llvm.coro.destroy(ptr)
declare i1 @llvm.coro.done(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
`

const shapeBegin = `  %id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
`

const shapeTail = `  br label %final
final:
  %s.final = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %s.final, label %out [ i8 0, label %never i8 1, label %cleanup ]
never:
  unreachable
cleanup:
  %block = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %block)
  br label %out
out:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}
`
