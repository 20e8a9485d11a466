package transform_test

import (
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/transform"
)

const prelude = `
declare void @work()
declare i64 @pure() nounwind willreturn memory(read)
declare i64 @mayLoop() nounwind memory(none)
declare i32 @personality(...)
declare void @llvm.lifetime.start.p0(ptr)
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !8, unit: !0, spFlags: DISPFlagDefinition, retainedNodes: !{!6})
!4 = distinct !DILexicalBlock(scope: !3, file: !1, line: 2)
!5 = !DILocation(line: 3, scope: !4)
!6 = !DILocalVariable(name: "x", scope: !4)
!7 = distinct !{!7, !5}
!8 = !DISubroutineType(types: !{})
!9 = distinct !DIAssignID()
!10 = !DILocation(line: 9, scope: !4, inlinedAt: !5)
`

func TestRewrites(t *testing.T) {
	mem2reg := func(f *ir.Function) { new(transform.Promoter).Mem2Reg(f) }
	dce := func(f *ir.Function) { transform.RemoveDeadCode(f) }
	simplify := func(f *ir.Function) { transform.SimplifyCFG(f) }
	for _, test := range []struct {
		name    string
		rewrite func(*ir.Function)
		src     string
		want    []string
	}{
		{"declares become values", mem2reg, `
define i64 @f(i1 %c) !dbg !3 {
entry: %x = alloca i64
    #dbg_declare(ptr %x, !6, !DIExpression(), !5)
  store i64 1, ptr %x
  br i1 %c, label %a, label %b
a: store i64 2, ptr %x
  br label %b
b: %v = load i64, ptr %x
  ret i64 %v
}`, []string{"NOT dbg_declare", "#dbg_value(i64 1,", "#dbg_value(i64 2,", "%x = phi i64 [ 1, %entry ], [ 2, %a ]", "#dbg_value(i64 %x,"}},
		{"assignments become values", mem2reg, `
define void @f() !dbg !3 {
  %x = alloca i64
  store i64 1, ptr %x, !DIAssignID !9
    #dbg_assign(i64 1, !6, !DIExpression(), !9, ptr %x, !DIExpression(), !5)
  ret void
}`, []string{"NOT alloca", "#dbg_value(i64 1,", "NOT #dbg_"}},
		{"no phi where nothing reads", mem2reg, `
define i64 @f(i1 %c) {
entry: %x = alloca i64
  br i1 %c, label %a, label %b
a: store i64 2, ptr %x
  br label %b
b: store i64 3, ptr %x
  %v = load i64, ptr %x
  ret i64 %v
}`, []string{"NOT phi", "ret i64 3"}},
		{"an address held in a promoted alloca", mem2reg, `
define i64 @f() {
  %x = alloca i64
  %p = alloca ptr
  %volatile = alloca i64
  %punned = alloca i64
  store ptr %x, ptr %p
  %q = load ptr, ptr %p
  store i64 7, ptr %q
  store volatile i64 7, ptr %volatile
  store i32 7, ptr %punned
  %v = load i64, ptr %x
  ret i64 %v
}`, []string{"NOT alloca", "%volatile = alloca", "%punned = alloca", "ret i64 7"}},
		{"dead code", dce, `
define void @f(ptr %p, i1 %c) {
entry: %dead1 = alloca i64
  call void @llvm.lifetime.start.p0(ptr %dead1)
  %dead2 = call i64 @pure()
  %a = call i64 @mayLoop()
  %b = load volatile i64, ptr %p
  %d = load atomic i64, ptr %p acquire, align 8
  br label %loop
loop: %dead3 = phi i64 [ 0, %entry ], [ %dead4, %loop ]
  %dead4 = add i64 %dead3, 1
  br i1 %c, label %loop, label %out
out: ret void
}`, []string{"NOT dead", "%a =", "%b =", "%d =", "NOT dead"}},
		{"constants decide a switch", simplify, `
define i64 @f() {
entry: %wide = zext i8 -1 to i64
  %big = icmp ugt i64 %wide, 200
  %n = select i1 %big, i8 1, i8 2
  switch i8 %n, label %a [ i8 1, label %b ]
a: br label %b
b: %v = phi i64 [ 5, %entry ], [ 6, %a ]
  ret i64 %v
}`, []string{"entry:\n  ret i64 5\n}"}},
		{"a taken address and a loop's metadata stay", simplify, `
@address = global ptr blockaddress(@f, %taken)
define void @f(i1 %c) !dbg !3 {
entry: br label %loop
loop: br i1 %c, label %latch, label %out
latch: br label %loop, !llvm.loop !7
taken: call void @work()
  br label %out
out: musttail call void @f(i1 %c), !dbg !5
  ret void
}`, []string{"label %loop, label %out, !llvm.loop", "taken:...\n  unreachable", "musttail call...\n  ret void"}},
		{"an empty block that tells two edges apart", simplify, `
define i64 @f(i1 %c) {
entry: br i1 %c, label %a, label %b
a: br label %out
b: br label %out
out: %v = phi i64 [ 1, %a ], [ 2, %b ]
  ret i64 %v
}`, []string{"br i1 %c, label %a, label %out", "phi i64 [ 1, %a ], [ 2, %entry ]"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			m := irtest.Parse(t, test.src+prelude)
			test.rewrite(m.LookupFunction("f"))
			irtest.Verify(t, m)
			irtest.Expect(t, text.String(m), test.want...)
		})
	}
}

func TestEdgesThatCannotBeSplit(t *testing.T) {
	f := irtest.Parse(t, `
define void @f(ptr %p) personality ptr @personality {
entry: invoke void @work() to label %next unwind label %pad
pad: %e = landingpad { ptr, i32 } cleanup
  ret void
next: indirectbr ptr %p, [label %next]
}`+prelude).LookupFunction("f")
	entry, pad, next := f.Entry(), irtest.Block(t, f, "pad"), irtest.Block(t, f, "next")
	for edge, want := range map[[2]ir.Block]bool{{entry, next}: true, {entry, pad}: false, {next, next}: false} {
		if got := transform.SplitEdge(f, transform.Edge(f, edge[0], edge[1]), "") != 0; got != want {
			t.Errorf("edge %v was split: %v", edge, got)
		}
	}
	irtest.Verify(t, f.Module)
}

// The function is inlined in itself, so one scope has to stay in some places and be remapped in others.
func TestCloneGetsItsOwnDebugInfo(t *testing.T) {
	m := irtest.Parse(t, `
define void @f(ptr %p, i1 %c) !dbg !3 {
entry: br label %loop
loop: store i64 1, ptr %p, !dbg !5, !DIAssignID !9
    #dbg_assign(i64 1, !6, !DIExpression(), !9, ptr %p, !DIExpression(), !5)
    #dbg_value(i64 2, !6, !DIExpression(), !10)
  br i1 %c, label %loop, label %out, !llvm.loop !7
out: ret void
}`+prelude)
	f := m.LookupFunction("f")
	g := m.AddFunction("g", f.ValueType)
	transform.NewCopier(f, g).CopyBlocks(slices.Collect(f.Blocks()), 0)
	transform.CloneDebugInfo(f, g).RemapBody(g)
	irtest.Verify(t, m)

	body := slices.Collect(g.Insts(irtest.Block(t, g, "loop")))
	assign, inlined, latch := body[1], body[2], body[3]
	variable := g.Operand(assign, ir.DbgVariable).MD()
	loop := m.NodeOperands(g.Attached(latch, ir.AttachLoop))
	for what, md := range map[string]ir.MD{
		"variable": variable, "loop": loop[1], "call site": m.OutermostLocation(g.Info(inlined).Loc),
		"retained node": m.NodeOperands(m.Field(g.Subprogram(), ir.FieldRetainedNodes))[0],
	} {
		if m.SubprogramOf(md) != g.Subprogram() || g.Subprogram() == f.Subprogram() {
			t.Errorf("the %s is not in the clone's subprogram", what)
		}
	}
	if m.SubprogramOf(g.Operand(inlined, ir.DbgVariable).MD()) != f.Subprogram() {
		t.Error("the inlined variable left its function")
	}
	if g.Attached(body[0], ir.AttachAssignID) != g.Operand(assign, ir.DbgAssignID).MD() || loop[0] != g.Attached(latch, ir.AttachLoop) {
		t.Error("an assignment or a loop lost its identity")
	}
}

func ExamplePromoter_Mem2Reg() {
	m, err := text.ParseString(`
define i32 @twice(i32 %n) {
  %slot = alloca i32
  store i32 %n, ptr %slot
  %v = load i32, ptr %slot
  %r = add i32 %v, %v
  ret i32 %r
}`)
	if err != nil {
		log.Fatal(err)
	}
	f := m.LookupFunction("twice")
	new(transform.Promoter).Mem2Reg(f)
	fmt.Println(text.InstString(f, f.First(f.Entry())))
	// Output: %r = add i32 %n, %n
}
