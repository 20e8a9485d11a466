package coro_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/coro"
)

// A C++ buffer in a loop is in scope at no suspend. It is in the frame only if something about its address is kept.
func TestWhatKeepsABufferInALoopFromMoving(t *testing.T) {
	const source = `
@table = constant [64 x i64] zeroinitializer
define i1 @below(ptr readnone %a, ptr %b) memory(none) {
  %is = icmp ult ptr %a, %b
  ret i1 %is
}
define ptr @f(ptr %other) presplitcoroutine "tenon-c++" {
entry:
  %buffer = alloca [1000 x i8]
  BEGIN
  BEFORE
  br label %loop
loop:
  SUSPEND next
  START %buffer
  call void @keep(ptr %buffer)
  INSIDE
  STOP %buffer
  br label %loop
EXITS
}`
	const (
		skew    = "%bits = ptrtoint ptr %buffer to i64\n %skew = and i64 %bits, 31\n"
		aligned = skew + "%is = icmp eq i64 %skew, 0\n"
		branch  = "br i1 %is, label %yes, label %cleanup\nyes:"
		show    = "%wide = zext i1 %is to i64\n call void @print(i64 %wide)"
	)
	for _, test := range []struct {
		name, before, inside string
		inFrame              bool
	}{
		{"nothing", "", "", false},
		{"a test in its lifetime", "", aligned + show, false},
		{"a branch in its lifetime", "", aligned + strings.Replace(branch, "%cleanup", "%yes", 1), false},
		{"a hoisted test", aligned, show, true},
		{"a hoisted branch", aligned + branch, "", true},
		{"a hoisted switch", skew + "switch i64 %skew, label %cleanup [i64 0, label %yes]\nyes:", "", true},
		{"a hoisted look-up", skew + "%at = getelementptr i64, ptr @table, i64 %skew\n %v = load i64, ptr %at", "call void @print(i64 %v)", true},
		{"a hoisted order", "%is = icmp ult ptr %buffer, %other", show, true},
		{"a hoisted order in a callee", "%is = call i1 @below(ptr %buffer, ptr %other)", show, true},
		{"a hoisted test for the same object", "%is = icmp eq ptr %buffer, %other", show, false},
	} {
		program := strings.NewReplacer("BEFORE", test.before, "INSIDE", test.inside).Replace(source)
		frames, err := coro.Explain(parse(t, program), coro.ExplainOptions{})
		if err != nil || frames[0].Size > 1000 != test.inFrame {
			t.Errorf("%s: want the buffer in the frame: %t; got %+v, %v", test.name, test.inFrame, frames, err)
		}
	}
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

// The inliner lets a callee read its byval argument in place, with the callee's own alias tags.
func TestAnObjectPassedByValueGetsABarrier(t *testing.T) {
	lowered := text.String(lower(t, `
declare void @take(ptr byval([4 x i64]))
define ptr @f() presplitcoroutine {
entry:
  %a = alloca [4 x i64]
  %b = alloca [4 x double]
  BEGIN
  store [4 x i64] zeroinitializer, ptr %a
  SUSPEND one
  call void @take(ptr byval([4 x i64]) %a)
  START %b
  call void @keep(ptr %b)
  SUSPEND two
  STOP %b
  FINAL
EXITS
}`, "coro"))
	if _, after, _ := strings.Cut(lowered, "call void @take("); !strings.HasPrefix(strings.TrimSpace(after[strings.IndexByte(after, '\n'):]), barrier) {
		t.Errorf("want a barrier after the call:\n%s", lowered)
	}
}
