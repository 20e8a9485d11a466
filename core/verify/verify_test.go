package verify_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
	"github.com/tenon/tenon/internal/testenv"
)

// debugPrelude follows each case of debug.txt.
const debugPrelude = `
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "g", spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIBasicType(name: "int", size: 32)
!6 = !DILocation(line: 1, scope: !3)
`

// A rule is a paragraph of a file in testdata. Its first line is "; valid", "; warning: text" or "; error: text".
type rule struct{ verdict, message, source string }

func rules(t testing.TB) (all []rule) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for source := range strings.SplitSeq(strings.ReplaceAll(string(data), "\r", ""), "\n\n") {
			first, _, _ := strings.Cut(source, "\n")
			verdict, message, _ := strings.Cut(strings.TrimPrefix(first, "; "), ": ")
			if filepath.Base(file) == "debug.txt" {
				source += debugPrelude
			}
			all = append(all, rule{verdict, message, source + "\n"})
		}
	}
	if len(all) == 0 {
		t.Fatal("testdata holds no rules")
	}
	return all
}

func parse(t testing.TB, source string) *ir.Module {
	t.Helper()
	m, err := text.Parse("in.ll", []byte(source), text.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestRules(t *testing.T) {
	for _, r := range rules(t) {
		t.Run(r.message, func(t *testing.T) {
			m := parse(t, r.source)
			problems, verdict := verify.Module(m, verify.Options{}), "valid"
			if problems.Err() != nil {
				verdict = "error"
			} else if len(problems) > 0 {
				verdict = "warning"
			}
			if verdict != r.verdict || verdict != "valid" && !strings.Contains(problems[0].Message, r.message) {
				t.Fatalf("%s\ngives %s: %v", r.source, verdict, problems)
			}
			if verdict == "warning" && strings.Contains(text.String(m), "!DI") {
				t.Errorf("broken debug info is kept:\n%s", text.String(m))
			}
		})
	}
}

// llvmVerdict returns what opt makes of a module, and its messages.
func llvmVerdict(t testing.TB, source string) (verdict, messages string) {
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, "opt-22"), "-disable-output", "-passes=verify")
	cmd.Stdin = strings.NewReader(source)
	output, err := cmd.CombinedOutput()
	switch {
	case err != nil:
		return "error", string(output)
	case len(output) > 0:
		return "warning", string(output)
	}
	return "valid", ""
}

func TestRulesAreLLVMs(t *testing.T) {
	for _, r := range rules(t) {
		if verdict, messages := llvmVerdict(t, r.source); verdict != r.verdict {
			t.Errorf("%s\nopt gives %s: %s", r.source, verdict, messages)
		}
	}
}

func TestErrorsAreLimitedAndInOrder(t *testing.T) {
	var source strings.Builder
	for n := range 3000 {
		fmt.Fprintf(&source, "define i32 @f%d() {\n  ret i%d 0\n}\n", n, 32+n%100/99)
	}
	m := parse(t, source.String())
	want := verify.Module(m, verify.Options{Jobs: 1})
	if len(want) != verify.DefaultMaxErrors+1 || want[1].Function != "f199" || want[1].Line != 599 || !strings.Contains(want[20].Message, "more problems") {
		t.Fatal(want)
	}
	if got := verify.Module(m, verify.Options{Jobs: 8}); got.Error() != want.Error() {
		t.Errorf("on 8 cores:\n%v\non one:\n%v", got, want)
	}
	if got := verify.Module(m, verify.Options{MaxErrors: 100}); len(got) != 30 {
		t.Errorf("%d errors, want 30", len(got))
	}
}

func TestSinceChecksWhatIsChangedOrNew(t *testing.T) {
	m := parse(t, "define void @a() {\n ret void\n}\ndefine void @b() !dbg !3 {\n ret void\n}"+debugPrelude)
	mark, a, strict := verify.MarkOf(m), m.LookupFunction("a"), verify.Options{StrictDebugInfo: true}
	for _, f := range m.Functions() {
		f.Erase(f.Last(f.Entry()))
	}
	m.AddFunction("c", a.ValueType).Build()
	m.AddNamedNodes("kept", m.Location(1, 1, 0, 0))
	got := verify.Since(m, mark, []*ir.Function{a}, strict)
	if len(got) != 3 || got[0].Function != "c" || got[1].Function != "a" || !strings.Contains(got[2].Excerpt, "DILocation") {
		t.Error(got)
	}
	if got := verify.Function(m.LookupFunction("b")); len(got) != 1 || !strings.Contains(got[0].Message, "does not end with a terminator") {
		t.Error(got)
	}
}

func TestWhatOnlyTheAPICanBuild(t *testing.T) {
	for want, spoil := range map[string]func(*ir.Module, *ir.Function, *ir.Builder){
		"add cannot have 1 operands": func(_ *ir.Module, _ *ir.Function, b *ir.Builder) { b.Emit(ir.Info{Op: ir.OpAdd}, ir.Arg(0)) },
		"this add gives i32, not i8": func(_ *ir.Module, _ *ir.Function, b *ir.Builder) {
			b.Emit(ir.Info{Op: ir.OpAdd, Type: ir.I8}, ir.Arg(0), ir.Arg(0))
		},
		"a terminator must be the last": func(_ *ir.Module, _ *ir.Function, b *ir.Builder) { b.Unreachable() },
		"an argument that this function does not have": func(_ *ir.Module, f *ir.Function, b *ir.Builder) {
			f.SetOperand(b.Freeze(ir.Arg(0)).Inst(), 0, ir.Arg(1))
		},
		"an instruction that was erased": func(_ *ir.Module, f *ir.Function, b *ir.Builder) {
			v := b.Neg(ir.Arg(0))
			f.Erase(v.Inst())
			b.Freeze(v)
		},
		"@g, which has been removed": func(m *ir.Module, _ *ir.Function, b *ir.Builder) {
			b.Freeze(m.Aggregate(m.ArrayType(1, ir.Ptr), m.AddString("g", "").Value()))
			m.RemoveGlobals(func(g *ir.Global) bool { return g.Name() == "g" })
		},
		"contains itself": func(m *ir.Module, _ *ir.Function, _ *ir.Builder) {
			loop := m.NewStruct("loop")
			m.SetFields(loop, false, m.ArrayType(1, loop))
		},
		"cannot hold void":           func(m *ir.Module, _ *ir.Function, _ *ir.Builder) { m.ArrayType(1, ir.Void) },
		"is not in this module":      func(_ *ir.Module, f *ir.Function, b *ir.Builder) { f.Info(b.Local(ir.I8).Inst()).Elem = 1 << 20 },
		"gives no value cannot have": func(_ *ir.Module, _ *ir.Function, b *ir.Builder) { b.Named("x", b.Fence(ir.SeqCst).Value()) },
		"lead to no subprogram": func(m *ir.Module, _ *ir.Function, b *ir.Builder) {
			block := m.DistinctDebugNode(ir.DILexicalBlock, nil)
			m.SetField(block, ir.FieldScope, block)
			b.Loc = m.Location(1, 1, block, 0)
			b.Fence(ir.SeqCst)
		},
	} {
		m := parse(t, "define void @f(i32) {\n ret void\n}"+debugPrelude)
		f := m.LookupFunction("f")
		spoil(m, f, f.BuildAt(f.Start(f.Entry())))
		if got := verify.Module(m, verify.Options{StrictDebugInfo: true}); !strings.Contains(got.Error(), want) {
			t.Errorf("want %q, got %v", want, got)
		}
	}
}

// Each of these would take minutes, or overflow the stack, if it were followed once for each of its links.
func TestLongChains(t *testing.T) {
	m := ir.NewModule()
	d := m.NewDebugBuilder(ir.DebugUnit{File: "chain"})
	f := m.AddFunction("f", m.FunctionType(ir.I64, nil, false))
	scope, b := d.Function(f, "f", 1, d.FunctionType(0)), f.Build()
	target := m.AddVariable("g", m.Int(ir.I8, 0))
	constant := m.ConstExpr(ir.Expr{Op: ir.OpPtrToInt, Type: ir.I64, Operands: []ir.Value{target.Value()}})
	v := constant
	for range 100_000 {
		scope = d.Block(scope, 1, 1)
		constant = m.ConstExpr(ir.Expr{Op: ir.OpAdd, Type: ir.I64, Operands: []ir.Value{constant, constant}})
		alias := m.AddGlobal(ir.GlobalAlias, "", ir.I8, 0)
		alias.Init, target = target.Value(), alias
		b.Loc = m.Location(1, 1, scope, b.Loc)
		next := f.NewBlock("")
		v = b.Add(v, constant)
		b.Br(next)
		b.MoveToEnd(next)
	}
	b.Ret(v)
	if problems := verify.Module(m, verify.Options{}); len(problems) > 0 {
		t.Error(problems)
	}
}

func TestManyErrorsInOneFunction(t *testing.T) {
	m := ir.NewModule()
	f := m.AddFunction("f", m.FunctionType(ir.Void, nil, false))
	for range 300_000 {
		f.NewBlock("")
	}
	if got := verify.Module(m, verify.Options{}); len(got) != verify.DefaultMaxErrors+1 || !strings.Contains(got[19].Message, "block %19 ") {
		t.Error(got)
	}
}

func Example() {
	m, _ := text.Parse("sum.ll", []byte(`define i32 @sum(i32 %x) {
  %y = add i32 %x, %z
  %z = add i32 %x, 1
  ret i32 %y
}`), text.Options{})
	fmt.Println(verify.Module(m, verify.Options{}).Err())
	// Output:
	// sum.ll:2:3: error: in function @sum: the definition of %z does not dominate this use
	//   %y = add i32 %x, %z
	//   ^
}
