package extract_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/text"
)

// single is a function whose block %in holds a body.
func single(body string) string {
	return "define void @f() {\nentry:\n br label %in\nin:\n" + body + "\n br label %out\nout:\n ret void\n}\n"
}

const throws = " personality ptr @personality"

var refusals = []struct {
	name    string
	cause   extract.Cause
	blamed  string // a part of the instruction
	options extract.Options
	src     string
}{
	{name: "only unreachable blocks", cause: extract.CauseEmpty, src: `
define void @f() {
entry: ret void
in: ret void
}`},
	{name: "second entry", cause: extract.CauseSecondEntry, blamed: "br i1 %c", src: `
define void @f(i1 %c) {
entry: br i1 %c, label %in1, label %in2
in1: br label %in2
in2: ret void
}`},
	{name: "pad as header", cause: extract.CausePadHeader, blamed: "landingpad", src: `
define void @f()` + throws + ` {
entry: invoke void @work() to label %out unwind label %in
in: %e = landingpad { ptr, i32 } cleanup
  br label %out
out: ret void
}`},
	{name: "invoke without its pad", cause: extract.CauseUnwind, blamed: "invoke", src: `
define void @f()` + throws + ` {
entry: br label %in
in: invoke void @work() to label %out unwind label %pad
pad: %e = landingpad { ptr, i32 } cleanup
  br label %out
out: ret void
}`},
	{name: "shared pad", cause: extract.CauseUnwind, blamed: "@take", src: `
define void @f()` + throws + ` {
entry: invoke void @take(i64 0) to label %in unwind label %inpad
in: invoke void @work() to label %out unwind label %inpad
inpad: %e = landingpad { ptr, i32 } cleanup
  br label %out
out: ret void
}`},
	{name: "exception resumed outside, with other values", cause: extract.CauseUnwind, blamed: "landingpad", src: `
define void @f()` + throws + ` {
entry: br label %in
in: %v = call i64 @give() nounwind
  invoke void @work() to label %out unwind label %inpad
inpad: %e = landingpad { ptr, i32 } cleanup
  br label %again
again: call void @take(i64 %v)
  resume { ptr, i32 } %e
out: ret void
}`},
	{name: "exception that would run cleanups that are not its own", cause: extract.CauseUnwind, blamed: "landingpad", src: `
define void @f()` + throws + ` {
entry: br label %in
in: call void @work()
  invoke void @work() to label %out unwind label %inpad
inpad: %e = landingpad { ptr, i32 } cleanup
  br label %again
again: call void @take(i64 0)
  resume { ptr, i32 } %e
out: ret void
}`},
	{name: "address taken", cause: extract.CauseBlockAddress, blamed: "br", src: "@a = global ptr blockaddress(@f, %in)\n" + single("")},
	{name: "nested blockaddress", cause: extract.CauseBlockAddress, blamed: "@take",
		src: single("call void @take(i64 ptrtoint (ptr blockaddress(@f, %out) to i64))")},
	{name: "suspend", cause: extract.CauseCoroutine, blamed: "coro.suspend",
		src: single("%s = call i8 @llvm.coro.suspend(token none, i1 false)") + "declare i8 @llvm.coro.suspend(token, i1)"},
	{name: "musttail", cause: extract.CauseMustTail, blamed: "musttail", src: `
define void @f() {
entry: br label %in
in: musttail call void @work()
  ret void
}`},
	{name: "typeid without its pad", cause: extract.CauseTypeID, blamed: "typeid", src: dispatch("try", "pad", "in")},
	{name: "pad without its typeid", cause: extract.CauseTypeID, blamed: "landingpad", src: dispatch("in", "inpad", "dispatch")},
	{name: "token in", cause: extract.CauseToken, blamed: "funclet", src: `
define void @f()` + throws + ` {
entry: invoke void @work() to label %out unwind label %pad
pad: %p = cleanuppad within none []
  br label %in
in: call void @work() [ "funclet"(token %p) ]
  br label %done
done: cleanupret from %p unwind to caller
out: ret void
}`},
	{name: "token out", cause: extract.CauseToken, blamed: "%t =", src: `
declare token @llvm.make()
declare void @llvm.spend(token)
define void @f() {
entry: br label %in
in: %t = call token @llvm.make()
  br label %out
out: call void @llvm.spend(token %t)
  ret void
}`},
	{name: "returns_twice", cause: extract.CauseFrame, blamed: "@twice", src: single("call void @twice()") + "declare void @twice() returns_twice"},
	{name: "bare setjmp", cause: extract.CauseFrame, blamed: "@_setjmp", src: single("%r = call i32 @_setjmp(ptr null)") + "declare i32 @_setjmp(ptr)"},
	{name: "returnaddress", cause: extract.CauseFrame, blamed: "returnaddress",
		src: single("%r = call ptr @llvm.returnaddress(i32 0)") + "declare ptr @llvm.returnaddress(i32)"},
	{name: "deoptimize", cause: extract.CauseFrame, blamed: "deoptimize", src: `
declare void @llvm.experimental.deoptimize.isVoid(...)
define void @f() {
entry: br label %in
in: call void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]
  ret void
}`},
	{name: "callbr result", cause: extract.CauseCallBr, blamed: "callbr", src: `
define i64 @f() {
entry: br label %in
in: %r = callbr i64 asm "", "=r,!i"() to label %out [label %other]
out: ret i64 %r
other: ret i64 0
}`},
	{name: "stacksave", cause: extract.CauseStackSave, blamed: "stacksave", src: saveAndRestore("in", "out")},
	{name: "stackrestore", cause: extract.CauseStackSave, blamed: "stackrestore", src: saveAndRestore("save", "in")},
	{name: "va_start", cause: extract.CauseVarArgs, blamed: "va_start", src: variadic("in2")},
	{name: "va_end outside", cause: extract.CauseVarArgs, blamed: "va_end", options: extract.Options{AllowVarArgs: true}, src: variadic("out")},
	{name: "alloca", cause: extract.CauseAlloca, blamed: "alloca", src: single("%a = alloca i64")},
	{name: "alloca that escapes", cause: extract.CauseAlloca, blamed: "alloca", options: extract.Options{AllowAllocas: true},
		src: single("%a = alloca i64\ncall void @use(ptr %a)")},
	{name: "alloca that is returned", cause: extract.CauseAlloca, blamed: "alloca", options: extract.Options{AllowAllocas: true}, src: `
define ptr @f() {
in: %a = alloca i64
  ret ptr %a
}`},
	{name: "alloca that the next entry reads", cause: extract.CauseAlloca, blamed: "alloca", options: extract.Options{AllowAllocas: true}, src: `
define void @f(i1 %c) {
entry: br label %in
in: %old = phi ptr [ @global, %entry ], [ %a, %in ], [ %a, %out ]
  %a = alloca i64
  store i64 1, ptr %a
  %v = load volatile i64, ptr %old
  br i1 %c, label %in, label %out
out: br i1 %c, label %in, label %done
done: ret void
}`},
	{name: "slots after the region", cause: extract.CauseOptions, options: extract.Options{SlotBlock: 3}, src: single("")},
}

func dispatch(try, pad, test string) string {
	return strings.NewReplacer("TRY", try, "PAD", pad, "TEST", test).Replace(`
declare i32 @llvm.eh.typeid.for.p0(ptr)
define i1 @f()` + throws + ` {
entry: br label %TRY
TRY: invoke void @work() to label %out unwind label %PAD
PAD: %e = landingpad { ptr, i32 } catch ptr @type
  %selector = extractvalue { ptr, i32 } %e, 1
  br label %TEST
TEST: %id = call i32 @llvm.eh.typeid.for.p0(ptr @type)
  %same = icmp eq i32 %selector, %id
  ret i1 %same
out: ret i1 false
}`)
}

func saveAndRestore(save, restore string) string {
	return strings.NewReplacer("SAVE", save, "RESTORE", restore).Replace(`
declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
define void @f() {
entry: br label %SAVE
SAVE: %sp = call ptr @llvm.stacksave.p0()
  br label %RESTORE
RESTORE: call void @llvm.stackrestore.p0(ptr %sp)
  ret void
}`)
}

func variadic(end string) string {
	return strings.ReplaceAll(`
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
define i64 @f(...) {
entry: %list = alloca [32 x i8]
  br label %in
in: call void @llvm.va_start.p0(ptr %list)
  %v = va_arg ptr %list, i64
  br label %END
END: call void @llvm.va_end.p0(ptr %list)
  ret i64 %v
}`, "END", end)
}

func TestRefusals(t *testing.T) {
	for _, test := range refusals {
		t.Run(test.name, func(t *testing.T) {
			f, blocks := regionOf(t, test.src)
			before := text.String(f.Module)
			_, err := extract.New(f).Extract(blocks, test.options)
			refusal, ok := errors.AsType[*extract.Refusal](err)
			if !ok || refusal.Cause != test.cause {
				t.Fatalf("got %+v, want a refusal for %s", err, test.cause)
			}
			if test.blamed != "" && !strings.Contains(text.InstString(f, refusal.Inst), test.blamed) {
				t.Errorf("%q blames %s, want %s", refusal.Reason, text.InstString(f, refusal.Inst), test.blamed)
			}
			if text.String(f.Module) != before {
				t.Error("the module changed")
			}
		})
	}
}
