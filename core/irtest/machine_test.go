package irtest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/irtest"
)

const prelude = `
@text = constant [4 x i8] c"abc\00"
declare void @emit(i64)
declare void @maybe_throw(i64)
declare void @mystery()
declare i32 @personality(...)
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @quiet(ptr %p) memory(argmem: read) {
  store i8 0, ptr %p
  ret void
}
define i64 @main() personality ptr @personality {
`

func program(body string) string { return prelude + strings.ReplaceAll(body, ";", "\n") + "\n}" }

func TestMachineIsStrict(t *testing.T) {
	for _, c := range []struct {
		body, result string
		end          error
	}{
		{"%a = add i8 200, 100; %b = zext i8 %a to i64; ret i64 %b", "(44)", nil},
		{"%a = add nuw i8 200, 100; %b = zext i8 %a to i64; ret i64 %b", "(poison)", nil},
		{"%p = alloca i16; store i8 5, ptr %p; %a = load i16, ptr %p; %b = zext i16 %a to i64; ret i64 %b", "(5 with undefined bits 0xff00)", nil},
		{"%p = alloca i32; call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @text, i64 4, i1 0); %a = load i16, ptr %p; %b = zext i16 %a to i64; ret i64 %b", "(25185)", nil},
		{"%p = alloca i64; call void @llvm.lifetime.start.p0(ptr %p); store i64 1, ptr %p; call void @llvm.lifetime.end.p0(ptr %p); %a = load i64, ptr %p; ret i64 %a", "(poison)", nil},
		{"invoke void @maybe_throw(i64 4) to label %a unwind label %b; a: ret i64 1; b: %e = landingpad {ptr, i32} cleanup; ret i64 2", "(2)", nil},
		{"%p = alloca i64; store i64 1, ptr %p; call void @llvm.lifetime.start.p0(ptr %p); ret i64 0", "", irtest.ErrUndefined},
		{"%a = sdiv i8 -128, -1; ret i64 0", "", irtest.ErrUndefined},
		{"br i1 undef, label %a, label %a; a: ret i64 0", "", irtest.ErrUndefined},
		{"%p = alloca i32; %a = load i64, ptr %p, align 4; ret i64 %a", "", irtest.ErrUndefined},
		{"%p = alloca i64, align 4; %a = load i64, ptr %p, align 8; ret i64 %a", "", irtest.ErrUndefined},
		{"%p = alloca i8; %q = getelementptr inbounds i8, ptr %p, i64 2; %r = getelementptr i8, ptr %q, i64 -2; store i8 0, ptr %r; ret i64 0", "", irtest.ErrUndefined},
		{"%p = call ptr @malloc(i64 8); call void @free(ptr %p); %a = load i64, ptr %p; ret i64 %a", "", irtest.ErrUndefined},
		{"store i8 0, ptr @text; ret i64 0", "", irtest.ErrUndefined},
		{"%p = alloca i8; call void @quiet(ptr %p); ret i64 0", "", irtest.ErrUndefined},
		{"call void @maybe_throw(i64 4) nounwind; ret i64 0", "", irtest.ErrUndefined},
		{"call void @emit(i64 noundef poison); ret i64 0", "", irtest.ErrUndefined},
		{"call void @mystery(); ret i64 0", "", irtest.ErrUnknown},
		{"br label %a; a: br label %a", "", irtest.ErrOutOfFuel},
	} {
		trace := irtest.Run(irtest.Parse(t, program(c.body)))
		if !errors.Is(trace.End, c.end) || c.end == nil && !strings.HasSuffix(fmt.Sprint(trace.Events), c.result+"]") {
			t.Errorf("%s\ngave %v and ended with %v", c.body, trace.Events, trace.End)
		}
	}
}

func TestOnlyRefinementPasses(t *testing.T) {
	order := []string{"poison", "undef", "1"}
	for i, before := range order {
		for j, after := range append(order, "2") {
			want := irtest.Run(irtest.Parse(t, program("ret i64 "+before)))
			err := irtest.Refines(irtest.Parse(t, program("ret i64 "+after)), want)
			if allowed := i <= j && (before != "1" || after != "2"); allowed != (err == nil) {
				t.Errorf("%s to %s: %v", before, after, err)
			}
		}
	}
}
