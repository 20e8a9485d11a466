package coro_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/coro"
)

// A buffer in a loop is live at no suspend. It leaves the frame only if no optimiser can have relied on its address.
func TestWhenABufferInALoopMayMove(t *testing.T) {
	const source = `
define ptr @_Z1fv() presplitcoroutine {
entry:
  %buffer = alloca [1000 x i8]
  BEGIN
  br label %loop
loop:
  BODY
  br label %loop
EXITS
}`
	const (
		prepare = "coro-early<c++>"
		use     = "call void @keep(ptr %buffer)\n"
		scope   = "START %buffer\n" + use + "STOP %buffer\n"
		wait    = "SUSPEND next\n"
	)
	for _, test := range []struct {
		name, passes, body string
		inFrame            bool
	}{
		{"prepared", prepare, wait + scope, false},
		{"prepared twice", prepare + "," + prepare, wait + scope, false},
		{"not prepared", "coro-early", wait + scope, true},
		{"first used after the suspend", prepare, "START %buffer\n" + wait + use + "STOP %buffer", false},
		{"used before the suspend", prepare, "START %buffer\n" + use + wait + "STOP %buffer", true},
		{"its address taken outside its lifetime", prepare, "%bits = ptrtoint ptr %buffer to i64\n" + wait + scope + "call void @print(i64 %bits)", true},
		{"a pointer kept from the last lifetime", prepare, "%last = phi ptr [null, %begin], [%buffer, %next]\n" + wait + scope + "call void @keep(ptr %last)", true},
	} {
		body := strings.NewReplacer("BODY", test.body, "br label %loop\nloop", "br label %begin\nbegin:\nbr label %loop\nloop").Replace(source)
		frames, err := coro.Explain(lower(t, body, test.passes), coro.ExplainOptions{})
		if err != nil || frames[0].Size > 1000 != test.inFrame {
			t.Errorf("%s: want the buffer in the frame: %t; got %+v, %v", test.name, test.inFrame, frames, err)
		}
	}
}

// The first use is in an inner loop, where a lifetime.start would forget what the last round wrote.
func TestALifetimeStartsOnceForEachScope(t *testing.T) {
	expectOutput(t, lower(t, `
define ptr @f() presplitcoroutine {
entry:
  %a = alloca i64
  BEGIN
  START %a
  br label %before
before:
  br label %loop
loop:
  %again = phi i1 [false, %before], [true, %next]
  %p = getelementptr i8, ptr %a, i64 0
  br i1 %again, label %done, label %write
write:
  store i64 7, ptr %p
  SUSPEND next
  br label %loop
done:
  SHOW %p
  STOP %a
  FINAL
EXITS
}
DRAIN @f()`, "coro<c++>"), "7")
}

// An optimiser may sink a ptrtoint past the end of the lifetime, and past a suspend.
func TestAnAddressIsTheSameAfterItsLifetime(t *testing.T) {
	expectOutput(t, lower(t, `
define ptr @f() presplitcoroutine {
entry:
  %a = alloca i64
  BEGIN
  START %a
  call void @keep(ptr %a)
  STOP %a
  SUSPEND one
  %kept = load ptr, ptr @kept
  %then = ptrtoint ptr %kept to i64
  %now = ptrtoint ptr %a to i64
  %moved = sub i64 %now, %then
  call void @print(i64 %moved)
  FINAL
EXITS
}
DRAIN @f()`, "coro"), "0")
}

// The call only writes, so an optimiser may have hoisted it out of the lifetime in which the address is used.
func TestAnEscapeByACallThatOnlyWrites(t *testing.T) {
	expectOutput(t, lower(t, `
define void @publish(ptr readnone %p) noinline memory(write, argmem: none) {
  store ptr %p, ptr @kept
  ret void
}
define ptr @f() presplitcoroutine "tenon-c++" {
entry:
  %a = alloca i64
  BEGIN
  call void @publish(ptr %a)
  START %a
  store i64 7, ptr %a
  SUSPEND one
  call void @printKept()
  STOP %a
  FINAL
EXITS
}
DRAIN @f()`, "coro"), "7")
}

// An optimiser can have a callee access a field in place, with the callee's own alias tags.
func TestACopyForACalleeGetsABarrier(t *testing.T) {
	const fill = "store [4 x i64] zeroinitializer, ptr %a\n"
	for name, test := range map[string]struct{ before, after, last string }{
		"byval": {fill, "call void @take(ptr byval([4 x i64]) %a)", "call void @take("},
		"memcpy": {fill, "call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %a, i64 32, i1 false)\n call void @take(ptr byval([4 x i64]) %copy)",
			"call void @llvm.memcpy"},
		"a result in an object": {"call void @make(ptr %copy)\n %v = load [4 x i64], ptr %copy\n store [4 x i64] %v, ptr %a", "%w = load i64, ptr %a\n call void @print(i64 %w)",
			"%w = load"},
		"a spilled result": {"call void @make(ptr %copy)\n %v = load [4 x i64], ptr %copy", "call void @show([4 x i64] %v)", "call void @show("},
	} {
		lowered := text.String(lower(t, `
declare void @take(ptr byval([4 x i64]))
declare void @make(ptr nocapture writeonly)
declare void @show([4 x i64])
define ptr @f() presplitcoroutine {
entry:
  %a = alloca [4 x i64]
  %copy = alloca [4 x i64]
  %b = alloca [4 x double]
  BEGIN
  `+test.before+`
  SUSPEND one
  `+test.after+`
  START %b
  call void @keep(ptr %b)
  SUSPEND two
  STOP %b
  FINAL
EXITS
}`, "coro"))
		_, after, _ := strings.Cut(lowered, test.last)
		if between, _, _ := strings.Cut(after, "call void @keep("); !strings.Contains(between, barrier) {
			t.Errorf("%s: want a barrier before the bytes are used again:\n%s", name, lowered)
		}
	}
}
