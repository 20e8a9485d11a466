package coro_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/coro"
)

// Each program's coroutine is @f. size is its frame's.
var programs = []struct {
	name, source, prints string
	size                 uint64
}{
	{"pointers made before coro.begin follow their object", `
define ptr @f(i64 %n, i1 %first) presplitcoroutine {
entry:
  %a = alloca [4 x i64]
  %b = alloca i64
  %slot = alloca ptr
  store i64 10, ptr %a
  store i64 40, ptr %b
  %fixed = getelementptr i64, ptr %a, i64 1
  %varying = getelementptr i64, ptr %a, i64 %n
  %either = select i1 %first, ptr %a, ptr %b
  %last = getelementptr i64, ptr %a, i64 3
  store ptr %last, ptr %slot
  store i64 20, ptr %fixed
  BEGIN
  store i64 30, ptr %varying
  store i64 41, ptr %either
  %held = load ptr, ptr %slot
  store i64 50, ptr %held
  SUSPEND one
  %third = getelementptr i64, ptr %a, i64 2
  SHOW %a
  SHOW %fixed
  SHOW %third
  SHOW %b
  SHOW %last
  SHOW %either
  FINAL
EXITS
}
DRAIN @f(i64 2, i1 false)`, "10 20 30 41 50 41", 64},

	{"an escaped address is the same in the next lifetime", `
define ptr @f() presplitcoroutine {
entry:
  %a = alloca i64
  BEGIN
  START %a
  call void @keep(ptr %a)
  STOP %a
  SUSPEND one
  START %a
  %p = load ptr, ptr @kept
  store i64 7, ptr %p
  SHOW %a
  STOP %a
  FINAL
EXITS
}
DRAIN @f()`, "7", 24},

	{"an object whose address a variable holds stays put", `
define ptr @f() presplitcoroutine {
entry:
  %a = alloca i64
  %slot = alloca ptr
  BEGIN
  store ptr %a, ptr %slot
  SUSPEND one
  %p = load ptr, ptr %slot
  store i64 3, ptr %p
  SHOW %a
  FINAL
EXITS
}
DRAIN @f()`, "3", 24},

	{"objects that no suspend separates stay on the stack", `
define ptr @f() presplitcoroutine {
entry:
  %before = alloca [100 x i64]
  %after = alloca [100 x i64]
  BEGIN
  START %before
  START %after
  store i64 1, ptr %before
  SHOW %before
  SUSPEND one
  store i64 2, ptr %after
  call void @keep(ptr %after)
  call void @printKept()
  STOP %after
  STOP %before
  FINAL
EXITS
}
DRAIN @f()`, "1 2", 16},

	{"a value outlives the frame", `
define ptr @f(i64 %n) presplitcoroutine {
entry:
  BEGIN
  SUSPEND one
  FINAL
cleanup:
  FREE
  call void @print(i64 %n)
  br label %later
later:
  call void @print(i64 %n)
  br label %out
out:
  END
}
DRAIN @f(i64 5)`, "5 5", 24},

	{"a write on the way back to the caller spares what is suspended", `
define ptr @f(i64 %n) presplitcoroutine {
entry:
  %a = alloca i64
  BEGIN
  store i64 1, ptr %a
  SUSPEND one
  SHOW %a
  %v = call i64 @opaque(i64 %n)
  %again = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %again, label %leaving [i8 0, label %two i8 1, label %cleanup]
leaving:
  store volatile i64 99, ptr %a
  br label %out
two:
  call void @print(i64 %v)
  FINAL
EXITS
}
DRAIN @f(i64 2)`, "1 2", 40},

	{"a value that is defined between a suspend and its branch spares what is suspended", `
define ptr @f(i64 %n) presplitcoroutine {
entry:
  BEGIN
  %first = call i8 @llvm.coro.suspend(token none, i1 false)
  %v = call i64 @opaque(i64 %n)
  %w = call i64 @opaque(i64 9)
  call void @print(i64 %v)
  switch i8 %first, label %out [i8 0, label %one i8 1, label %cleanup]
one:
  %x = call i64 @opaque(i64 3)
  SUSPEND two
  call void @print(i64 %w)
  call void @print(i64 %x)
  FINAL
EXITS
}
DRAIN @f(i64 2)`, "2 2 9 3", 40},

	{"phis that swap are spilled in parallel", `
define ptr @f() presplitcoroutine {
entry:
  BEGIN
  br label %loop
loop:
  %x = phi i64 [1, %entry], [%y, %next]
  %y = phi i64 [2, %entry], [%x, %next]
  %n = phi i8 [0, %entry], [%n1, %next]
  SUSPEND next
  call void @print(i64 %x)
  %n1 = add i8 %n, 1
  %more = icmp ult i8 %n1, 3
  br i1 %more, label %loop, label %exit
exit:
  FINAL
EXITS
}
DRAIN @f()`, "1 2 1", 40},

	{"the result of an invoke is spilled on its edge", `
define ptr @f(i64 %n) presplitcoroutine personality ptr @__gxx_personality_v0 {
entry:
  BEGIN
  %v = invoke i64 @opaque(i64 %n) to label %loop unwind label %pad
loop:
  %again = phi i1 [true, %entry], [false, %next]
  SUSPEND next
  call void @print(i64 %v)
  br i1 %again, label %loop, label %exit
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
exit:
  FINAL
EXITS
}
DRAIN @f(i64 8)`, "8 8", 32},

	{"a suspend's result need not feed a switch", `
define ptr @f(i64 %n) presplitcoroutine {
entry:
  BEGIN
  %first = call i8 @llvm.coro.suspend(token none, i1 false)
  %wide = sext i8 %first to i64
  call void @print(i64 %wide)
  %goes = icmp eq i8 %first, 0
  br i1 %goes, label %one, label %out
one:
  %second = call i8 @llvm.coro.suspend(token none, i1 false)
  %stays = icmp slt i8 %second, 0
  br i1 %stays, label %out, label %two
two:
  call void @print(i64 %n)
  FINAL
EXITS
}
DRAIN @f(i64 4)`, "-1 0 4", 32},

	{"a byval argument is copied, and an over-aligned local realigned", `
define ptr @f(ptr byval([2 x i64]) align 8 %pair) presplitcoroutine {
entry:
  %wide = alloca i64, align 128
  BEGIN
  store i64 6, ptr %wide
  call void @keep(ptr %wide)
  SUSPEND one
  %second = getelementptr i64, ptr %pair, i64 1
  SHOW %second
  call void @printKept()
  %p = load volatile ptr, ptr @kept
  %address = ptrtoint ptr %p to i64
  %skew = and i64 %address, 127
  call void @print(i64 %skew)
  FINAL
EXITS
}
@pair = constant [2 x i64] [i64 1, i64 2], align 8
DRAIN @f(ptr byval([2 x i64]) align 8 @pair)`, "2 6 0", 160},

	{"values are computed again only where that is smaller", `
define ptr @f(ptr %p, i64 %a, i64 %b, i8 %c) presplitcoroutine {
entry:
  BEGIN
  %p1 = getelementptr i64, ptr %p, i64 1
  %p2 = getelementptr i64, ptr %p, i64 2
  %sum = add i64 %a, %b
  %wide = zext i8 %c to i64
  %wider = shl i64 %wide, 8
  SUSPEND one
  SHOW %p1
  SHOW %p2
  call void @print(i64 %sum)
  call void @print(i64 %wide)
  call void @print(i64 %wider)
  FINAL
EXITS
}
@table = constant [3 x i64] [i64 0, i64 11, i64 22]
DRAIN @f(ptr @table, i64 3, i64 4, i8 2)`, "11 22 7 2 512", 40},

	{"a coroutine that never suspends keeps its frame on the stack", `
define ptr @f() presplitcoroutine {
entry:
  %promise = alloca i64
  %id = call token @llvm.coro.id(i32 16, ptr %promise, ptr null, ptr null)
  %needed = call i1 @llvm.coro.alloc(token %id)
  %flag = zext i1 %needed to i64
  call void @print(i64 %flag)
  %handle = call ptr @llvm.coro.begin(token %id, ptr null)
  store i64 9, ptr %promise
  %found = call ptr @llvm.coro.promise(ptr %handle, i32 8, i1 false)
  SHOW %found
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr null
}
define i32 @main() {
  call ptr @f()
  ret i32 0
}`, "0 9", 24},

	{"an unwinding end keeps what the final cleanup needs", `
define ptr @f(i64 %n) presplitcoroutine {
entry:
  BEGIN
  SUSPEND one
  %flag = call i64 @opaque(i64 1)
  %throws = icmp ne i64 %flag, 0
  br i1 %throws, label %failing, label %exit
failing:
  %v = call i64 @opaque(i64 100)
  %again = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %again, label %out [i8 0, label %two]
two:
  call void @print(i64 %v)
  call void @llvm.coro.end(ptr null, i1 true, token none)
  ret ptr null
exit:
  FINAL
cleanup:
  call void @print(i64 %n)
  br label %out
out:
  END
}
DRAIN @f(i64 5)`, "100 5", 40},

	{"nothing is kept for a destroy that cannot happen", `
define ptr @f(i64 %n) presplitcoroutine coro_only_destroy_when_complete {
entry:
  BEGIN
  %first = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %first, label %out [i8 0, label %one i8 1, label %early]
early:
  call void @print(i64 %n)
  br label %cleanup
one:
  call void @print(i64 1)
  FINAL
EXITS
}
DRAIN @f(i64 5)`, "1", 16},

	{"the address of an element does not keep its array", `
define ptr @f(i64 %n) presplitcoroutine {
entry:
  %a = alloca [64 x i64]
  BEGIN
  %at = urem i64 %n, 64
  %element = getelementptr i64, ptr %a, i64 %at
  SUSPEND one
  %fifth = getelementptr i64, ptr %a, i64 5
  store i64 9, ptr %fifth
  SHOW %element
  FINAL
EXITS
}
DRAIN @f(i64 69)`, "9", 24},

	{"arithmetic between a suspend and its branch does not keep objects apart", `
define ptr @f(i64 %n) presplitcoroutine {
entry:
  %a = alloca i64
  %b = alloca i64
  BEGIN
  %first = call i8 @llvm.coro.suspend(token none, i1 false)
  %twice = shl i64 %n, 1
  switch i8 %first, label %out [i8 0, label %one i8 1, label %cleanup]
one:
  store i64 %twice, ptr %a
  SUSPEND two
  SHOW %a
  store i64 7, ptr %b
  SUSPEND three
  SHOW %b
  FINAL
EXITS
}
DRAIN @f(i64 5)`, "10 7", 32},

	{"an alloca that is made after a suspend goes into the frame", `
define ptr @f() presplitcoroutine {
entry:
  BEGIN
  SUSPEND one
  %late = alloca i64
  store i64 6, ptr %late
  call void @keep(ptr %late)
  SUSPEND two
  call void @printKept()
  FINAL
EXITS
}
DRAIN @f()`, "6", 32},

	{"a local is found on the stack where coro.begin was bypassed", `
define ptr @f(i1 %begins) presplitcoroutine {
entry:
  %a = alloca [2 x i64]
  %second = getelementptr i64, ptr %a, i64 1
  store i64 1, ptr %second
  br i1 %begins, label %start, label %bypass
start:
  BEGIN
  store i64 2, ptr %second
  %result = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %result, label %out [i8 0, label %one i8 1, label %cleanup]
one:
  SHOW %second
  FINAL
bypass:
  br label %out
cleanup:
  br label %out
out:
  %h = phi ptr [null, %bypass], [%handle, %start], [%handle, %one], [%handle, %cleanup]
  %ramp = call i1 @llvm.coro.is_in_ramp()
  br i1 %ramp, label %report, label %end
report:
  %v = load i64, ptr %second
  call void @print(i64 %v)
  br label %end
end:
  call void @llvm.coro.end(ptr null, i1 false, token none)
  ret ptr %h
}
define ptr @both() {
  call ptr @f(i1 false)
  %h = call ptr @f(i1 true)
  ret ptr %h
}
DRAIN @both()`, "1 2 2", 32},

	{"a value that is defined on both sides of a suspend outlives the frame", `
define ptr @f() presplitcoroutine {
entry:
  BEGIN
  br label %loop
loop:
  %n = phi i64 [0, %entry], [%next, %again]
  %next = add i64 %n, 1
  %v = call i64 @opaque(i64 %next)
  %stop = icmp eq i64 %n, 2
  br i1 %stop, label %finish, label %pause
pause:
  SUSPEND again
  br label %loop
finish:
  br label %cleanup
cleanup:
  FREE
  call void @print(i64 %v)
  br label %out
out:
  END
}
define i32 @main() {
  %ends = call ptr @f()
  call void @llvm.coro.resume(ptr %ends)
  call void @llvm.coro.resume(ptr %ends)
  %dropped = call ptr @f()
  call void @llvm.coro.resume(ptr %dropped)
  call void @llvm.coro.destroy(ptr %dropped)
  ret i32 0
}`, "3 2", 32},

	{"a struct that is filled in anew, field by field, is not kept", `
define ptr @f() presplitcoroutine {
entry:
  %whole = alloca {i64, i64, [3 x i64]}
  %half = alloca [2 x i64]
  %whole2 = getelementptr i64, ptr %whole, i64 1
  %half2 = getelementptr i64, ptr %half, i64 1
  BEGIN
  store i64 9, ptr %half2
  br label %loop
loop:
  %n = phi i64 [1, %entry], [2, %again]
  store i64 %n, ptr %whole
  store i64 5, ptr %whole2
  store i64 %n, ptr %half
  SHOW %whole
  SHOW %whole2
  SHOW %half2
  %stop = icmp eq i64 %n, 2
  br i1 %stop, label %finish, label %pause
pause:
  SUSPEND again
  br label %loop
finish:
  FINAL
EXITS
}
DRAIN @f()`, "1 5 9 2 5 9", 32},

	{"an address that becomes an integer before coro.begin follows its object", `
define ptr @f() presplitcoroutine {
entry:
  %a = alloca i64
  %integer = ptrtoint ptr %a to i64
  BEGIN
  store i64 5, ptr %a
  SUSPEND one
  %p = inttoptr i64 %integer to ptr
  store i64 6, ptr %p
  SHOW %a
  FINAL
EXITS
}
DRAIN @f()`, "6", 24},

	{"an alloca in a loop that is released in each iteration is not kept", `
define ptr @f(i64 %n) presplitcoroutine {
entry:
  BEGIN
  br label %loop
loop:
  %i = phi i64 [1, %entry], [2, %again]
  %top = call ptr @llvm.stacksave.p0()
  %a = alloca i64, i64 %n
  store i64 %i, ptr %a
  call void @keep(ptr %a)
  call void @printKept()
  call void @llvm.stackrestore.p0(ptr %top)
  SUSPEND again
  %more = icmp eq i64 %i, 1
  br i1 %more, label %loop, label %exit
exit:
  FINAL
EXITS
}
DRAIN @f(i64 3)`, "1 2", 32},

	{"coro.frame is the handle", `
define ptr @f() presplitcoroutine {
entry:
  BEGIN
  SUSPEND one
  %frame = call ptr @llvm.coro.frame()
  %same = icmp eq ptr %frame, %handle
  %v = zext i1 %same to i64
  call void @print(i64 %v)
  FINAL
EXITS
}
DRAIN @f()`, "1", 16},

	{"objects share nothing where setjmp may come back", `
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
@place = internal global [64 x i64] zeroinitializer
define ptr @f() presplitcoroutine {
entry:
  %a = alloca i64
  %b = alloca i64
  BEGIN
  store volatile i64 4, ptr %a
  SUSPEND one
  %second = call i32 @_setjmp(ptr @place)
  %v = load volatile i64, ptr %a
  call void @print(i64 %v)
  store volatile i64 5, ptr %b
  %first = icmp eq i32 %second, 0
  br i1 %first, label %jump, label %pause
jump:
  call void @longjmp(ptr @place, i32 1)
  br label %pause
pause:
  SUSPEND two
  SHOW %b
  FINAL
EXITS
}
DRAIN @f()`, "4 4 5", 40},

	{"a lost final suspend's cleanup is copied without the other ways into it", lostFinal("call void @print(i64 %code)"), "7 2 8", 16},
	{"a final suspend behind a constant branch is as good as lost", strings.Replace(lostFinal("call void @print(i64 %code)"), "  SUSPEND one",
		"  br i1 true, label %live, label %dead\ndead:\n  FINAL\nlive:\n  SUSPEND one", 1), "7 2 8", 16},
	{"a lost final suspend's cleanup leaves the ramp's result alone", lostFinal("store i64 %code, ptr %result"), "7 8", 16},
}

// lostFinal returns a coroutine that can only end by unwinding, with a line in the ramp's way out.
func lostFinal(cleanup string) string {
	return `
define ptr @f(i1 %fails) presplitcoroutine {
entry:
  %result = alloca i64, !coro.outside.frame !0
  BEGIN
  br i1 %fails, label %unwind, label %start
start:
  SUSPEND one
  call void @print(i64 7)
  call void @llvm.coro.end(ptr null, i1 true, token none)
  %ramp = call i1 @llvm.coro.is_in_ramp()
  br i1 %ramp, label %unwind, label %leave
unwind:
  %code = phi i64 [2, %one], [1, %entry]
  ` + cleanup + `
  %unwound = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @print(i64 8)
  br label %leave
leave:
  ret ptr null
EXITS
}
!0 = !{}
DRAIN @f(i1 false)`
}

func TestLoweredProgramsPrintWhatTheyShould(t *testing.T) {
	for _, program := range programs {
		t.Run(program.name, func(t *testing.T) {
			frames, err := coro.Explain(parse(t, program.source), coro.ExplainOptions{})
			if err != nil || len(frames) != 1 || frames[0].Size != program.size {
				t.Errorf("want one frame of %d bytes, got %+v, %v", program.size, frames, err)
			}
			expectOutput(t, lower(t, program.source, "coro"), program.prints)
		})
	}
}

func TestPassesAreHarmlessTwiceAndOutOfOrder(t *testing.T) {
	program := programs[0]
	for _, passes := range []string{"coro,coro", "coro-split,coro-cleanup", "coro-cleanup,coro-early,coro", "coro<no-reuse-storage>"} {
		expectOutput(t, lower(t, program.source, passes), program.prints)
	}
}

func TestExplainChangesNothing(t *testing.T) {
	for _, program := range programs {
		m := parse(t, program.source)
		before := text.String(m)
		if _, err := coro.Explain(m, coro.ExplainOptions{Elide: true}); err != nil || text.String(m) != before {
			t.Errorf("%s: the module changed, or %v", program.name, err)
		}
	}
}

func TestACalleeFrameGoesIntoItsCaller(t *testing.T) {
	const source = `
define ptr @inner(i64 %n) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr null)
  %needed = call i1 @llvm.coro.alloc(token %id)
  br i1 %needed, label %allocate, label %begin
allocate:
  call void @print(i64 -1)
  %size = call i64 @llvm.coro.size.i64()
  %fresh = call ptr @allocate(i64 %size)
  br label %begin
begin:
  %memory = phi ptr [null, %entry], [%fresh, %allocate]
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  SUSPEND one
  call void @print(i64 %n)
  FINAL
cleanup:
  %block = call ptr @llvm.coro.free(token %id, ptr %handle)
  %frees = icmp ne ptr %block, null
  %flag = zext i1 %frees to i64
  call void @print(i64 %flag)
  br label %out
out:
  END
}
define ptr @f() presplitcoroutine {
entry:
  BEGIN
  %child = call ptr @inner(i64 7) coro_elide_safe
  SUSPEND one
  call void @drain(ptr %child)
  FINAL
EXITS
}
DRAIN @f()`
	expectOutput(t, lower(t, source, "coro"), "-1 7 1")
	expectOutput(t, lower(t, source, "coro<elide>"), "7 0")
}

func TestOnlyTrueAttributesStay(t *testing.T) {
	m := lower(t, `
define ptr @f(ptr noalias captures(none) %kept, ptr noalias captures(none) %early) presplitcoroutine norecurse memory(argmem: read) "key"="value" {
entry:
  BEGIN
  SHOW %early
  SUSPEND one
  SHOW %kept
  FINAL
EXITS
}`, "coro-split")
	ramp, resume := m.LookupFunction("f"), m.LookupFunction("f.resume")
	has := func(f *ir.Function, n int, kind ir.AttrKind) bool { return m.HasAttr(m.ParamAttrs(f.Attrs, n), kind) }
	_, inherited := m.StringAttr(m.FunctionAttrs(resume.Attrs), "key")
	for claim, holds := range map[string]bool{
		"a spilled argument is captured":     !has(ramp, 0, ir.AttrCaptures),
		"another is not":                     has(ramp, 1, ir.AttrCaptures),
		"no argument is noalias":             !has(ramp, 0, ir.AttrNoAlias) && !has(ramp, 1, ir.AttrNoAlias),
		"the ramp is split":                  !ramp.HasAttr(ir.AttrPresplitCoroutine),
		"both use the frame":                 !ramp.HasAttr(ir.AttrMemory) && !resume.HasAttr(ir.AttrMemory),
		"a resume may resume another":        !resume.HasAttr(ir.AttrNoRecurse),
		"the rest is inherited":              inherited,
		"elision can read the frame's size":  m.Attr(m.ParamAttrs(resume.Attrs, 0), ir.AttrDereferenceable).Int == 24,
		"elision can find the three helpers": m.Lookup("f.resumers") != nil && m.Lookup("f.cleanup") != nil,
	} {
		if !holds {
			t.Errorf("not so: %s", claim)
		}
	}
}

func TestObjectsWithRoomToSpareNeedNoBarrier(t *testing.T) {
	const source = `
declare void @lend(ptr)
define ptr @f() presplitcoroutine {
entry:
  %a = alloca TYPE
  %b = alloca TYPE
  BEGIN
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @lend(ptr %a)
  SUSPEND one
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @lend(ptr %b)
  SUSPEND two
  call void @llvm.lifetime.end.p0(ptr %b)
  FINAL
EXITS
}`
	for objectType, want := range map[string]bool{"i16": false, "i64": true} {
		lowered := text.String(lower(t, strings.ReplaceAll(source, "TYPE", objectType), "coro"))
		if got := strings.Contains(lowered, barrier); got != want {
			t.Errorf("objects of type %s have barriers: %t", objectType, got)
		}
	}
}

func TestSharedBytesLoseTheirAliasTags(t *testing.T) {
	m := lower(t, `
define ptr @f() presplitcoroutine {
entry:
  %a = alloca i64
  %b = alloca double
  BEGIN
  START %a
  store i64 1, ptr %a, !tbaa !0
  call void @keep(ptr %a)
  SUSPEND one
  STOP %a
  START %b
  store double 1.0, ptr %b, !tbaa !3
  call void @keep(ptr %b)
  SUSPEND two
  STOP %b
  FINAL
EXITS
}
!0 = !{!1, !1, i64 0}
!1 = !{!"long", !2}
!2 = !{!"root"}
!3 = !{!4, !4, i64 0}
!4 = !{!"double", !2}`, "coro")
	if lowered := text.String(m); strings.Contains(lowered, "!tbaa") || !strings.Contains(lowered, barrier) {
		t.Errorf("want no tags, and a barrier for the tags of callees:\n%s", lowered)
	}
}

const barrier = `call void asm sideeffect "", "X,~{memory}"(ptr `

func TestALostFinalSuspendAmongFunclets(t *testing.T) {
	m := lower(t, `
declare i32 @__CxxFrameHandler3(...)
declare void @fail()
define ptr @f(i64 %n) presplitcoroutine personality ptr @__CxxFrameHandler3 {
entry:
  BEGIN
  SUSPEND one
  invoke void @fail() to label %never unwind label %first
never:
  unreachable
first:
  %outer = cleanuppad within none []
  call void @llvm.coro.end(ptr null, i1 true, token none) ["funclet"(token %outer)]
  cleanupret from %outer unwind label %second
second:
  %inner = cleanuppad within none []
  call void @print(i64 %n) ["funclet"(token %inner)]
  %unwound = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @release(ptr %unwound) ["funclet"(token %inner)]
  cleanupret from %inner unwind to caller
EXITS
}`, "coro")
	_, destroy, _ := strings.Cut(text.String(m), "void @f.destroy(")
	destroy, _, _ = strings.Cut(destroy, "\n}")
	irtest.Expect(t, destroy, "NOT cleanuppad", "call void @print(i64 %n.reload)\n", "call void @release(ptr %frame)\n", "ret void", "NOT funclet")
}

func TestLLVM23CallsResumeFunctionsAsCDoes(t *testing.T) {
	m := parse(t, `
define ptr @f() presplitcoroutine {
entry:
  BEGIN
  SUSPEND one
  call void @print(i64 23)
  FINAL
cleanup:
  FREE
  call void @llvm.coro.dead(ptr %handle)
  br label %out
out:
  END
}
DRAIN @f()`)
	m.Dialect = ir.DialectOf(23)
	if _, err := tenon.Opt(m, "coro", tenon.OptOptions{}); err != nil {
		t.Fatal(err)
	}
	irtest.Expect(t, text.String(m), "NOT fastcc", "define internal void @f.resume(", "NOT fastcc", "NOT coro.dead")
	expectOutput(t, m, "23")
}
