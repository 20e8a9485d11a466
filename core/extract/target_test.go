package extract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
)

// extracted returns a module's text after its blocks in* have moved.
func extracted(t *testing.T, src string, options extract.Options) string {
	t.Helper()
	f, blocks := regionOf(t, src)
	if _, err := extract.New(f).Extract(blocks, options); err != nil {
		t.Fatal(err)
	}
	irtest.Verify(t, f.Module)
	return text.String(f.Module)
}

func TestFloatsAreNotReturnedThroughX87(t *testing.T) {
	const body = "\ndefine void @f(ptr %p) {\nentry: br label %in\nin: %d = load volatile double, ptr %p\nbr label %out\nout: store double %d, ptr %p\nret void\n}"
	for header, result := range map[string]string{`target triple = "i686-linux-gnu"`: "void", "": "void", `target triple = "x86_64-linux-gnu"`: "double"} {
		irtest.Expect(t, extracted(t, header+body, extract.Options{}), callee+" "+result+" @f.in(")
	}
}

func TestFieldsOfAnOpenLayoutClaimNoAlignment(t *testing.T) {
	const body = "\ndefine void @f(i32 %a, double %b) {\nentry: br label %in\nin: store i32 %a, ptr @global\nstore double %b, ptr @global\nbr label %out\nout: ret void\n}"
	for header, align := range map[string]string{"": "1", `target triple = "i686-linux-gnu"`: "4", `target triple = "x86_64-linux-gnu"`: "8"} {
		irtest.Expect(t, extracted(t, header+body, extract.Options{AggregateArgs: true}), "store double %b, ...align "+align, callee, "load double, ...align "+align)
	}
}

func TestComdats(t *testing.T) {
	const module = "$f = comdat any\n@counter = private global [2 x i8] zeroinitializer, comdat($f)\n" +
		"define linkonce_odr void @f() %s comdat {\nentry: br label %%in\nin: call void @use(ptr %s)\nbr label %%out\nout: ret void\n}"
	for _, c := range []struct {
		attribute, operand string
		joins              bool
	}{{"", "getelementptr (i8, ptr @counter, i64 1)", true}, {"noinline", "@global", true}, {"", "@global", false}} {
		_, made, _ := strings.Cut(extracted(t, fmt.Sprintf(module, c.attribute, c.operand), extract.Options{}), callee)
		if strings.Contains(made, "comdat($f)") != c.joins {
			t.Errorf("%+v:\n%s", c, made)
		}
	}
}

func TestAliasScopesAreDeclaredAgain(t *testing.T) {
	got := extracted(t, `
declare void @llvm.experimental.noalias.scope.decl(metadata)
define void @f(ptr %p, ptr %q, i1 %c) {
entry: br label %top
top: call void @llvm.experimental.noalias.scope.decl(metadata !0)
  br label %in
in: %v = load i64, ptr %p, !alias.scope !0
  store i64 %v, ptr %q, !noalias !0
  br label %out
out: br i1 %c, label %top, label %done
done: ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}`, extract.Options{})
	irtest.Expect(t, got, "call void @llvm.experimental.noalias.scope.decl(metadata !0)", callee, "call void @llvm.experimental.noalias.scope.decl(metadata !0)", "load i64")
}

func TestFunctionAttributesOfLLVM23(t *testing.T) {
	const module = "define void @f(i1 %%c) %s {\nentry: call void @work()\nbr i1 %%c, label %%in, label %%out\nin: call void @work()\nbr i1 %%c, label %%in, label %%out\nout: ret void\n}"
	irtest.Expect(t, extracted(t, fmt.Sprintf(module, "noipa denormal_fpenv(preservesign)"), extract.Options{}), "; Function Attrs: denormal_fpenv(preservesign)\n"+callee)
	for attribute, want := range map[string]int{"": 1, "nooutline": 0} {
		if got := runPasses(t, irtest.Parse(t, fmt.Sprintf(module, attribute)+prelude), "loop-extract")["loops extracted"]; got != want {
			t.Errorf("with %q, %d loops are extracted", attribute, got)
		}
	}
}

func TestDeepScopesAreNotCopiedForEachLoop(t *testing.T) {
	const loops = 400
	var body, nodes strings.Builder
	for n := range loops {
		fmt.Fprintf(&body, "b%d: call void @work(), !dbg !DILocation(line: 1, scope: !%d)\n#dbg_value(i1 %%c, !4, !DIExpression(), !DILocation(line: 1, scope: !%[2]d))\n", n, 10+n)
		fmt.Fprintf(&body, "br i1 %%c, label %%b%d, label %%b%d\n", n, n+1)
		fmt.Fprintf(&nodes, "!%d = distinct !DILexicalBlock(scope: !%d, file: !1)\n", 10+n, 9+n)
	}
	m := irtest.Parse(t, fmt.Sprintf(`define void @f(i1 %%c) !dbg !9 {
entry: br label %%b0
%sb%d: ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = !DILocalVariable(name: "outer", scope: !10)
!9 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !3, unit: !0, spFlags: DISPFlagDefinition)
%s`, &body, loops, &nodes)+prelude)
	made := runPasses(t, m, "loop-extract")["loops extracted"]
	if blocks := strings.Count(text.String(m), "DILexicalBlock"); made != loops || blocks > 34*loops {
		t.Errorf("%d loops are extracted, and there are %d lexical blocks", made, blocks)
	}
}
