package coro_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/text"
)

func TestARefusalNamesTheRuleAndChangesNothing(t *testing.T) {
	const sound = "define ptr @sound() presplitcoroutine {\n  BEGIN\n  FINAL\nEXITS\n}\n"
	for _, test := range []struct{ body, message, excerpt string }{
		{"%s = call i8 @llvm.coro.suspend(token none, i1 false)\n  ret ptr null", "has no llvm.coro.begin", "%s = "},
		{"BEGIN\n  %s = call i8 @llvm.coro.suspend(token none, i1 true)\n  FINAL\nEXITS", "more than one final suspend", "%final = "},
		{"BEGIN\n  %again = call ptr @llvm.coro.begin(token %id, ptr null)\n  FINAL\nEXITS", "more than one llvm.coro.begin", "%again = "},
		{"%s = call i8 @llvm.coro.suspend(token none, i1 false)\n  BEGIN\n  FINAL\nEXITS", "must come before this suspend", "%s = "},
		{"BEGIN\n  %s = call i1 (...) @llvm.coro.suspend.retcon.i1()\n  FINAL\nEXITS", "does not belong to the switch ABI", "%s = "},
		{"BEGIN\n  %s = call i8 @llvm.coro.suspend(token none, i1 %flag)\n  FINAL\nEXITS", "must be a constant", "%s = "},
		{"%buffer = alloca i64, i64 %n\n  BEGIN\n  store i64 1, ptr %buffer\n  SUSPEND one\n  SHOW %buffer\n  FINAL\nEXITS",
			"%buffer is an alloca of variable size", "%buffer = "},
		{"BEGIN\n  br label %loop\nloop:\n  %last = phi ptr [@used, %0], [%node, %one]\n  %node = alloca i64\n  store i64 1, ptr %node\n" +
			"  SUSPEND one\n  SHOW %last\n  br label %loop\nEXITS", "%node is an alloca in a loop", "%node = "},
		{"BEGIN\n  br label %loop\nloop:\n  %node = alloca ptr\n  %next = load ptr, ptr @kept\n  store ptr %next, ptr %node\n" +
			"  store ptr %node, ptr @kept\n  SUSPEND one\n  br label %loop\nEXITS", "%node is an alloca in a loop", "%node = "},
		{"BEGIN\n  br label %loop\nloop:\n  %node = alloca ptr\n  call void @keep(ptr %node)\n  br i1 %flag, label %loop, label %done\ndone:\n" +
			"  SUSPEND one\n  FINAL\nEXITS", "%node is an alloca in a loop", "%node = "},
		{"%a = alloca i64\n  call void @keep(ptr %a)\n  BEGIN\n  SUSPEND one\n  SHOW %a\n  FINAL\nEXITS", "%a is an object whose address escapes before", "%a = "},
		{"BEGIN\n  %top = call ptr @llvm.stacksave.p0()\n  SUSPEND one\n  call void @llvm.stackrestore.p0(ptr %top)\n  FINAL\nEXITS",
			"%top is a saved stack pointer", "%top = "},
		{"%result = alloca i64, !coro.outside.frame !{}\n  BEGIN\n  SUSPEND one\n  call void @llvm.coro.end(ptr null, i1 true, token none)\n" +
			"  SHOW %result\n  %freed = call ptr @llvm.coro.free(token %id, ptr %handle)\n  ret ptr null\nEXITS", "deleted its final suspend", "%result.shown = "},
		{"BEGIN\n  %t = call token @llvm.experimental.convergence.anchor()\n  SUSPEND one\n" +
			"  call void @printKept() convergent [\"convergencectrl\"(token %t)]\n  FINAL\nEXITS", "%t is a token", "%t = "},
		{"BEGIN\n  %v = load <vscale x 2 x i64>, ptr @heap\n  SUSPEND one\n  store <vscale x 2 x i64> %v, ptr @heap\n  FINAL\nEXITS",
			"%v is a value of no fixed size", "%v = "},
		{"BEGIN\n  SUSPEND one\n  indirectbr ptr blockaddress(@f, %two), [label %two]\ntwo:\n  FINAL\nEXITS", "address of this block", "%final = "},
		{"%id = call token @llvm.coro.id.retcon(i32 8, i32 8, ptr @heap, ptr @keep, ptr @allocate, ptr @release)\n" +
			"  %handle = call ptr @llvm.coro.begin(token %id, ptr null)\n  END", "the prototype must return what the coroutine does", "%id = "},
	} {
		m := parse(t, sound+"define ptr @f(i64 %n, i1 %flag) presplitcoroutine {\n  "+test.body+"\n}")
		before := text.String(m)
		_, err := tenon.Opt(m, "coro-split", tenon.OptOptions{})
		d, ok := errors.AsType[*diag.Diagnostic](err)
		if !ok || d.Function != "f" || d.Line == 0 || !strings.Contains(d.Message, test.message) || !strings.Contains(d.Excerpt, test.excerpt) {
			t.Errorf("want %q at %q, got %v", test.message, test.excerpt, err)
		}
		if text.String(m) != before {
			t.Errorf("%s: the module changed", test.message)
		}
	}
}
