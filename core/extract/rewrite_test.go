package extract_test

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
)

const callee = "define internal"

const manyOutputs = `
define void @f(i64 %x, ptr align 32 %p) {
entry: br label %in
in: %a = load i64, ptr %p
  %b = add i64 %a, %x
  %c = add i64 %b, 1
  %d = add i64 %c, 1
  br label %out
out: call void @rare(i64 %a, i64 %b, i64 %c)
  call void @take(i64 %d)
  ret void
}`

// slot is a function with an alloca, and with the given code before, in and after a region that is in a loop.
func slot(before, inside, after string) string {
	short := strings.NewReplacer("START", "call void @llvm.lifetime.start.p0(ptr %a)\n", "END", "call void @llvm.lifetime.end.p0(ptr %a)\n",
		"ESCAPE", "call void @use(ptr %a)\n", "WRITE", "store volatile i64 1, ptr %a\n", "READ", "load volatile i64, ptr %a\n")
	return short.Replace("define void @f(i1 %c) {\nentry: %a = alloca i64\n br label %top\ntop:\n" + before + " br label %in\nin:\n" +
		inside + " br label %out\nout:\n" + after + " br i1 %c, label %top, label %done\ndone: ret void\n}")
}

var rewrites = []struct {
	name    string
	options extract.Options
	src     string
	want    []string
}{
	{name: "no exit", src: "define void @f() willreturn {\nentry: br label %in\nin: call void @work()\nunreachable\n}",
		want: []string{"call void @f.in()", "unreachable", "; Function Attrs: noreturn\n" + callee}},
	{name: "two exits, with phis on both sides", src: `
define i64 @f(i1 %c, i64 %n) {
entry: br i1 %c, label %in, label %other
other: br label %in
in: %i = phi i64 [ 0, %entry ], [ 1, %other ], [ %next, %in2 ]
  %next = add i64 %i, 1
  br i1 %c, label %in2, label %out
in2: switch i64 %next, label %in [ i64 7, label %out  i64 9, label %early ]
out: %r = phi i64 [ %n, %in ], [ 5, %in2 ]
  ret i64 %r
early: ret i64 0
}`, want: []string{
		"%i.in = phi i64 [ 0, %entry ], [ 1, %other ]", "call { i1, i64 } @f.in(i64 %i.in, i1 %c, i64 %n)", "br i1 ..., label %out, label %early",
		callee, "%i = phi i64 [ %i.in, %entry ], [ %next, %in2 ]", "out.exit:", "phi i64 [ %n, %in ], [ 5, %in2 ]",
	}},
	{name: "three exits, and returns that merge", src: `
define i64 @f(i64 %n) {
entry: br label %in
in: switch i64 %n, label %in1 [ i64 0, label %a  i64 1, label %b  i64 2, label %in2 ]
in1: ret i64 1
in2: ret i64 2
a: ret i64 3
b: ret i64 4
}`, want: []string{"call { i32, i64 } @f.in(i64 %n)", "switch i32", callee, "phi i64 [ 1, %in1 ], [ 2, %in2 ]"}},
	{name: "outputs in registers, then in slots", src: manyOutputs, want: []string{
		"%d.slot = alloca i64", "lifetime.start...%d.slot", "call { i64, i64, i64 } @f.in(ptr %p, i64 %x, ptr %d.slot)",
		"load i64, ptr %d.slot", "lifetime.end...%d.slot", callee, "store i64 %d, ptr %d.out",
	}},
	{name: "aggregate", src: manyOutputs, options: extract.Options{AggregateArgs: true, Exclude: []ir.Value{ir.Arg(0)}, Suffix: "part"},
		want: []string{"alloca { ptr, i64 }", "@f.part(i64 %x, ptr %args)", callee, "%p = load ptr, ..., !align !0", "!0 = !{i64 32}"}},
	{name: "address space of allocas", src: `target datalayout = "A5"` + manyOutputs, options: extract.Options{AggregateArgs: true},
		want: []string{"alloca ..., addrspace(5)", "lifetime.start.p5", "@f.in(ptr addrspace(5) %args)"}},
	{name: "struct in address space 0", src: `target datalayout = "A5"` + manyOutputs,
		options: extract.Options{AggregateArgs: true, StructInAddrSpaceZero: true},
		want:    []string{"addrspacecast ptr addrspace(5) %args to ptr", callee + "...@f.in(ptr %args)"}},
	{name: "chosen block for slots", src: slot("", "WRITE", "READ"), options: extract.Options{AggregateArgs: true, SlotBlock: 2},
		want: []string{"top:", "%args = alloca", "in:"}},
	{name: "globals as inputs", src: single("store i64 1, ptr @global"), options: extract.Options{GlobalsAsInputs: true},
		want: []string{"call void @f.in(ptr @global)", callee, "store i64 1, ptr %0"}},
	{name: "swifterror", options: extract.Options{AggregateArgs: true}, src: `
define void @f(ptr swifterror %e) {
entry: br label %in
in: store ptr null, ptr %e
  ret void
}`, want: []string{"call void @f.in(ptr swifterror %e)", callee + "...(ptr swifterror %e)"}},
	{name: "attributes", src: `
define void @f() nounwind alwaysinline memory(none) uwtable "target-features"="+avx2" "thunk" section "boot"` + throws + ` {
entry: br label %in
in: ret void
}`, want: []string{callee + `...#... section "boot" personality ptr @personality`, `= { nounwind uwtable "target-features"="+avx2" }`}},
	{name: "alloca with its markers", src: slot("", "START ESCAPE END", ""), want: []string{"NOT alloca", callee, "alloca", "lifetime.start", "lifetime.end"}},
	{name: "alloca marked outside", src: slot("START", "WRITE READ", "END"), want: []string{"NOT call void @llvm", callee, "alloca"}},
	{name: "alloca that carries a value round", src: slot("", "READ WRITE", ""), want: []string{"alloca", "@f.in(ptr %a)", callee, "NOT alloca"}},
	{name: "alloca that escapes and lives on", src: slot("START", "ESCAPE", "call void @work()\nEND"),
		want: []string{"alloca", "lifetime.start", "@f.in(ptr %a)", "lifetime.end", callee}},
	{name: "alloca whose address leaves and comes back", src: `
define void @f(i1 %c) {
entry: %a = alloca i64
  br label %top
top: br label %in
in: %old = phi ptr [ @global, %top ], [ %new, %in ], [ %new, %out ]
  store i64 1, ptr %a
  %v = load volatile i64, ptr %old
  %new = getelementptr i8, ptr %a, i64 0
  br i1 %c, label %in, label %out
out: br i1 %c, label %in, label %done
done: ret void
}`, want: []string{"alloca", callee, "NOT alloca"}},
	{name: "conditional start", src: slot("START WRITE", "br i1 %c, label %in1, label %out\nin1: START WRITE", "READ END"),
		want: []string{"NOT call void @llvm.lifetime"}},
	{name: "end on every path", src: slot("START ESCAPE", "READ END", ""),
		want: []string{"lifetime.start", "@f.in(ptr %a)", "lifetime.end", callee, "NOT call void @llvm.lifetime"}},
	{name: "end on one path", src: slot("START ESCAPE", "br i1 %c, label %in1, label %out\nin1: END", ""),
		want: []string{"NOT call void @llvm.lifetime"}},
	{name: "allocas allowed", options: extract.Options{AllowAllocas: true},
		src:  "define i64 @f() {\nin: %a = alloca i64\nstore i64 1, ptr %a\n%v = load i64, ptr %a\nret i64 %v\n}",
		want: []string{"NOT alloca", "%v = call i64 @f.in()", callee, "entry:\n  %a = alloca"}},
	{name: "varargs", src: variadic("in2"), options: extract.Options{AllowVarArgs: true},
		want: []string{"call void @llvm.va_start", "call i64 @f.in(", "call void @llvm.va_end", callee, "NOT va_start", "call void @llvm.va_copy.p0(ptr %list"}},
	{name: "typeid with its pad", src: dispatch("in", "inpad", "intest"), want: []string{callee, "landingpad", "typeid"}},
	{name: "stacksave with its restore", src: saveAndRestore("in", "in2"), want: []string{callee, "stacksave", "stackrestore"}},
	{name: "assumptions", src: `
define void @f(i1 %c, i64 %n) {
entry: br label %in
in: call void @llvm.assume(i1 %c)
  %small = icmp ult i64 %n, 9
  br label %out
out: call void @llvm.assume(i1 %small)
  ret void
}`, want: []string{"call void @f.in(i64 %n)", "NOT call void @llvm.assume"}},
	{name: "unreachable predecessor", src: `
define void @f() {
entry: br label %in
in: br label %in2
dead: br label %in2
in2: %v = phi i64 [ 1, %in ], [ 2, %dead ]
  ret void
indead: br label %dead
}`, want: []string{"NOT dead", callee, "NOT dead"}},
	{name: "profile", src: `
define void @f(i1 %c) !prof !0 {
entry: br i1 %c, label %in, label %a, !prof !1
in: br i1 %c, label %in2, label %a, !prof !2
in2: br i1 %c, label %in, label %b, !prof !3
a: ret void
b: ret void
}
!0 = !{!"function_entry_count", i64 1000}
!1 = !{!"branch_weights", i32 300, i32 700}
!2 = !{!"branch_weights", i32 400, i32 100}
!3 = !{!"branch_weights", i32 200, i32 200}`,
		want: []string{`!{!"branch_weights", i32 100, i32 200}`, `!{!"function_entry_count", i64 300}`}},
	{name: "resume of an exception from outside stays", src: `
define void @f()` + throws + ` {
entry: invoke void @work() to label %out unwind label %pad
pad: %e = landingpad { ptr, i32 } cleanup
  br label %in
in: call void @work()
  resume { ptr, i32 } %e
out: ret void
}`, want: []string{"call void @f.in()", "resume { ptr, i32 } %e", callee, "NOT resume {"}},
	{name: "exception that is resumed outside", src: `
define void @f()` + throws + ` {
entry: br label %in
in: invoke void @work() to label %out unwind label %inpad
inpad: %e = landingpad { ptr, i32 } cleanup
  br label %again
again: resume { ptr, i32 } %e
out: ret void
}`, want: []string{"invoke void @f.in()", "%e = landingpad", "resume { ptr, i32 } %e", callee, "landingpad", "resume { ptr, i32 } %e"}},
	{name: "inside a funclet", src: `
define void @f()` + throws + ` {
entry: invoke void @work() to label %out unwind label %pad
pad: %p = cleanuppad within none []
  br label %in
in: store i64 1, ptr @global
  br label %done
done: cleanupret from %p unwind to caller
out: ret void
}`, want: []string{`call void @f.in() [ "funclet"(token %p) ]`}},
	{name: "debug info", src: `
define i64 @f(i64 %n, i64 %unused) !dbg !3 {
entry: %a = alloca i64
    #dbg_declare(ptr %a, !7, !DIExpression(), !5)
  br label %in
in: %v = add i64 %n, 1, !dbg !5
    #dbg_value(i64 %v, !6, !DIExpression(), !5)
    #dbg_value(i64 %unused, !9, !DIExpression(), !5)
  store i64 %v, ptr %a, !dbg !5
  br label %out
out: ret i64 %v, !dbg !5
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !8, unit: !0, spFlags: DISPFlagDefinition)
!4 = distinct !DILexicalBlock(scope: !3, file: !1, line: 2)
!5 = !DILocation(line: 3, scope: !4)
!6 = !DILocalVariable(name: "n", arg: 1, scope: !3)
!7 = !DILocalVariable(name: "a", scope: !4)
!8 = !DISubroutineType(types: !{})
!9 = !DILocalVariable(name: "unused", scope: !4)`, want: []string{
		"%v = call i64 @f.in(i64 %n), !dbg", "#dbg_value(i64 %v,", "#dbg_value(i64 %unused,",
		callee + "...!dbg", "#dbg_declare(ptr %a,", "#dbg_value(i64 %v,", "#dbg_value(i64 poison,",
		`DISubprogram(name: "f.in", ...line: 3, ...DIFlagArtificial`, `DILocalVariable(name: "n", scope:`,
	}},
}

func TestRewrites(t *testing.T) {
	for _, test := range rewrites {
		t.Run(test.name, func(t *testing.T) {
			f, blocks := regionOf(t, test.src)
			if _, err := extract.New(f).Extract(blocks, test.options); err != nil {
				t.Fatal(err)
			}
			irtest.Verify(t, f.Module)
			irtest.Expect(t, text.String(f.Module), test.want...)
		})
	}
}
