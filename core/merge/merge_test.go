package merge_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/bitcode"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/merge"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
	"github.com/tenon/tenon/internal/testenv"
)

func load(t testing.TB, name string, data []byte) *ir.Module {
	t.Helper()
	var m *ir.Module
	var err error
	if bitcode.Is(data) {
		m, err = bitcode.Parse(name, data, bitcode.Options{})
	} else {
		m, err = text.Parse(name, data, text.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	if found := verify.Module(m, verify.Options{}); len(found) > 0 {
		t.Fatal(found)
	}
	return m
}

func join(t testing.TB, sources ...string) (string, diag.List) {
	t.Helper()
	asText, _, found := joinToBoth(t, sources...)
	return asText, found
}

// joinToBoth returns the text and the bitcode of the joined sources, which are called a.ll, b.ll and so on. It verifies
// all of the result, and checks that the number of cores makes no difference.
func joinToBoth(t testing.TB, sources ...string) (string, string, diag.List) {
	t.Helper()
	var printed []string
	var found diag.List
	for _, jobs := range []int{1, 4} {
		var modules []*ir.Module
		for n, source := range sources {
			modules = append(modules, load(t, fmt.Sprintf("%c.ll", 'a'+n%26), []byte(source)))
		}
		var m *ir.Module
		if m, found = merge.Modules(modules, merge.Options{Jobs: jobs}); m == nil {
			return "", "", found
		}
		if broken := verify.Module(m, verify.Options{StrictDebugInfo: true}); len(broken) > 0 {
			t.Fatalf("the result is not valid: %v", broken)
		}
		var asBitcode bytes.Buffer
		if err := bitcode.Write(&asBitcode, m, bitcode.Options{}); err != nil {
			t.Fatal(err)
		}
		printed = append(printed, text.String(m), asBitcode.String())
	}
	if printed[0] != printed[2] || printed[1] != printed[3] {
		t.Fatal("four jobs do not give what one gives")
	}
	return printed[0], printed[1], found
}

func flags(entries ...string) string {
	var list, nodes []string
	for n, entry := range entries {
		list, nodes = append(list, fmt.Sprint("!", n)), append(nodes, fmt.Sprintf("!%d = !{%s}", n, entry))
	}
	return "!llvm.module.flags = !{" + strings.Join(list, ", ") + "}\n" + strings.Join(nodes, "\n")
}

const (
	constructor    = "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr %s }]\n"
	inlineVariable = "$v = comdat any\n@v = linkonce_odr global i32 0, comdat\n" +
		"define internal void @init() comdat($v) {\n store i32 1, ptr @v\n ret void\n}\n"
)

// sameAsLLVM are joins whose result is llvm-link's.
var sameAsLLVM = map[string][]string{
	"a definition meets its declaration": {
		"declare i32 @f(i32)\n@g = external constant i32\ndefine i32 @main() {\n%x = load i32, ptr @g\n%r = call i32 @f(i32 %x)\nret i32 %r\n}",
		"@g = global i32 3\ndefine hidden i32 @f(i32 noundef %x) nounwind {\nret i32 %x\n}\ndeclare void @unused()",
	},
	"strong beats weak, and weak beats linkonce": {
		"@a = weak global i32 1\n@b = linkonce global i32 1\n@c = global i32 1\n@d = weak global i32 1\n@use = global ptr @b",
		"@a = global i32 2\n@b = weak global i32 2\n@c = weak global i32 2\n@d = weak global i32 2",
	},
	"the largest common variable has the largest alignment": {
		"@c = common global i32 0, align 16\n@d = common global i8 0", "@c = common global i64 0, align 8\n@d = global i8 5",
	},
	"declarations agree on the least": {
		"@w = extern_weak global i8\n@k = external unnamed_addr constant i8\n@a = global [2 x ptr] [ptr @w, ptr @k]",
		"@w = extern_weak global i8\n@k = external protected global i8\n@b = global [2 x ptr] [ptr @w, ptr @k]",
	},
	"available_externally gives way": {
		"@e = available_externally constant i8 1\n@f = available_externally constant i8 1\n@a = global [2 x ptr] [ptr @e, ptr @f]",
		"@e = constant i8 1\n@f = external constant i8\n@b = global ptr @f",
	},
	"locals give way to any other name": {
		"@s = private constant i8 1\n@x = internal global i8 2\n@dead = internal global i8 9\n@a = global [2 x ptr] [ptr @s, ptr @x]",
		"@s = private constant i8 3\n@x = global i8 4\n@0 = private global i8 5\n@b = global [2 x ptr] [ptr @s, ptr @0]",
	},
	"types merge by their fields": {
		"%T = type { i32 }\n%U = type { %T, i8 }\n@a = global %U zeroinitializer",
		"%T = type { i64 }\n%V = type { i32 }\n@b = global %T zeroinitializer\n@c = global %V { i32 1 }",
	},
	"constructors are appended, and those of a comdat that loses are dropped": {
		inlineVariable + fmt.Sprintf(constructor, "@v"), inlineVariable + fmt.Sprintf(constructor, "@v"),
		"define internal void @init() {\nret void\n}\n" + fmt.Sprintf(constructor, "null"),
	},
	"the largest comdat wins": {
		"$v = comdat largest\n@v = global i8 1, comdat", "$v = comdat largest\n@v = global i32 2, comdat", "$v = comdat largest\n@v = global i16 3, comdat",
	},
	"equal comdats match exactly": {
		"$v = comdat exactmatch\n@v = global [2 x i8] c\"ab\", comdat", "$v = comdat exactmatch\n@v = global [2 x i8] c\"ab\", comdat",
	},
	"an alias keeps its own definition": {
		"@target = global i8 1", "@target = weak global i8 2\n@alias = alias i8, ptr @target\n@user = global ptr @target",
	},
	"address spaces differ": {"@g = external global i8\n@a = global ptr @g", "@g = addrspace(1) global i8 1"},
	"block addresses, bundles, scopes and assembly": {
		"module asm \"nop\"\n@a = global i8 0",
		"module asm \"ret\"\n@table = global ptr blockaddress(@f, %next)\ndeclare void @g()\n" +
			"define void @f(ptr %p) {\nindirectbr ptr %p, [label %next]\nnext:\ncall void @g() [ \"deopt\"(i128 -1), \"x\"(double 1.5) ], !mine !{!\"s\"}\n" +
			"fence syncscope(\"agent\") acquire\ncall void asm \"nop\", \"\"()\nret void\n}",
	},
	"module flags": {
		flags(`i32 7, !"max", i32 1`, `i32 8, !"min", i32 2`, `i32 8, !"only", i32 2`, `i32 1, !"over", i32 1`),
		flags(`i32 7, !"max", i32 2`, `i32 8, !"min", i32 1`, `i32 3, !"need", !{!"max", i32 2}`, `i32 4, !"over", i32 2`),
	},
	"metadata merges, with cycles": {
		"!n = !{!0, !1}\n!0 = !{!\"same\"}\n!1 = !{!2, i8 1}\n!2 = !{!1}", "!n = !{!0, !1}\n!0 = !{!\"same\"}\n!1 = distinct !{!1, !0}",
	},
}

func TestJoinsAsLLVMLinkDoes(t *testing.T) {
	for name, sources := range sameAsLLVM {
		t.Run(name, func(t *testing.T) { compareWithLLVM(t, sources...) })
	}
}

func TestResults(t *testing.T) {
	const lifetime = "define void @%s() {\n%%p = alloca i64\n%%q = alloca i64\n%s\nret void\n}\n"
	for name, c := range map[string]struct {
		sources        []string
		want, unwanted []string
	}{
		"a linkonce definition serves a later declaration": {
			sources: []string{"@f = linkonce_odr global i8 1", "@f = external global i8\n@user = global ptr @f"},
			want:    []string{"@f = linkonce_odr global i8 1"},
		},
		"one strong reference makes the symbol required": {
			sources: []string{"@w = extern_weak global i8\n@a = global ptr @w", "@w = external global i8\n@b = global ptr @w"},
			want:    []string{"@w = external global i8"},
		},
		"flags append": {
			sources: []string{flags(`i32 5, !"list", !{!"a"}`, `i32 6, !"set", !{!"a"}`), flags(`i32 5, !"list", !{!"a"}`, `i32 6, !"set", !{!"a", !"b"}`)},
			want:    []string{`= !{!"a", !"a"}`, `= !{!"a", !"b"}`},
		},
		"an explicit instantiation is not discardable": {
			sources: []string{"$f = comdat any\n@f = linkonce_odr global i8 1, comdat\n@user = global ptr @f", "$f = comdat any\n@f = weak_odr global i8 1, comdat"},
			want:    []string{"@f = weak_odr global i8 1"},
		},
		"an intrinsic without its suffix, at two types": {
			sources: []string{
				"declare i8 @llvm.ctpop(i8)\ndefine i8 @a(i8 %x) {\n%r = call i8 @llvm.ctpop(i8 %x)\nret i8 %r\n}",
				"declare i32 @llvm.ctpop(i32)\ndefine i32 @b(i32 %x) {\n%r = call i32 @llvm.ctpop(i32 %x)\nret i32 %r\n}",
			},
			want: []string{"call i32 @llvm.ctpop.i32("},
		},
		"older spellings are upgraded": {
			sources: []string{
				"declare void @g(ptr nocapture) argmemonly readonly\n@w = extern_weak global i8\n" + fmt.Sprintf(lifetime, "old",
					"call void @llvm.lifetime.start.p0(i64 8, ptr %p)\ncall void @llvm.lifetime.start.p0(i64 4, ptr %q)\n"+
						"call void @g(ptr select (i1 icmp eq (ptr @w, ptr null), ptr @g, ptr @w))\n"+
						"%v = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr %p, i32 4, <2 x i1> poison, <2 x i32> poison)\n"+
						"%resumed = call i1 @llvm.coro.end(ptr null, i1 false)\nstore i1 %resumed, ptr %p\ncall void @llvm.lifetime.end.p0(i64 8, ptr %q)"),
				fmt.Sprintf(lifetime, "new", "call void @llvm.lifetime.start.p0(ptr %p)"),
			},
			want: []string{
				"ptr captures(none)", "memory(argmem: read)", "= icmp eq ptr @w, null", "(ptr align 4 %p, <2 x i1>",
				"call void @llvm.coro.end(ptr null, i1 false, token none)", "@llvm.coro.is_in_ramp()",
			},
			unwanted: []string{"(i64 8, ptr", "p0(ptr %q)", "nocapture"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, found := join(t, c.sources...)
			if len(found) > 0 {
				t.Fatal(found)
			}
			for _, want := range c.want {
				if !strings.Contains(got, want) {
					t.Errorf("the result lacks %q:\n%s", want, got)
				}
			}
			for _, unwanted := range c.unwanted {
				if strings.Contains(got, unwanted) {
					t.Errorf("the result has %q:\n%s", unwanted, got)
				}
			}
			testenv.Run(t, []byte(got), "opt-22", "-disable-output")
		})
	}
}

// inlineAsm returns a function of one statement of assembly.
func inlineAsm(function, asm string) string {
	return fmt.Sprintf("define void @%s() {\ncall void asm sideeffect %q, \"\"()\nret void\n}", function, asm)
}

func TestAssemblyStillFindsWhatItNamed(t *testing.T) {
	const used = "@g = internal global i8 1\n@user = global ptr @g"
	for name, c := range map[string]struct{ a, b, want string }{
		"its own local keeps the name":    {used, "@g = internal global i8 2\n" + inlineAsm("f", "incb g(%rip)"), "@g = internal global i8 2"},
		"another's local gives it up":     {used, inlineAsm("f", "nop; call g"), "@user = global ptr @g.local"},
		"a label is a name":               {used, `module asm "g: ret"`, "@user = global ptr @g.local"},
		"a mnemonic is not":               {used, inlineAsm("f", "g; g $$1"), "@user = global ptr @g\n"},
		"an inline definition is emitted": {"@g = linkonce_odr global i8 1", inlineAsm("f", "movl $$g, %eax"), "@g = weak_odr global i8 1"},
	} {
		if got, found := join(t, c.a, c.b); !strings.Contains(got, c.want) {
			t.Errorf("%s: the result lacks %q (errors: %v):\n%s", name, c.want, found, got)
		}
	}
}

func TestAConflictNamesBothFiles(t *testing.T) {
	for want, sources := range map[string][2]string{
		"error: @g is defined here, and in a.ll":          {"@g = global i8 1", "@g = global i8 1"},
		"error: @g is thread-local here, but not in a.ll": {"@g = global i8 1", "@g = external thread_local global i8"},
		"error: @g has another element type":              {"@g = appending global [1 x i8] [i8 1]", "@g = appending global [1 x i16] [i16 1]"},
		"error: @g has appending linkage in only one":     {"@g = appending global [1 x i8] [i8 1]", "@g = global i8 1"},
		"error: comdat $g is of another kind":             {"$g = comdat any\n@g = global i8 1, comdat", "$g = comdat samesize\n@g = global i8 1, comdat"},
		"error: comdat $g must be the same size":          {"$g = comdat samesize\n@g = global i8 1, comdat", "$g = comdat samesize\n@g = global i16 1, comdat"},
		"error: comdat $g must be the same everywhere":    {"$g = comdat exactmatch\n@g = global i8 1, comdat", "$g = comdat exactmatch\n@g = global i8 2, comdat"},
		"error: the target is aarch64":                    {`target triple = "x86_64-linux-gnu"`, `target triple = "aarch64-linux-gnu"`},
		"error: the byte order":                           {`target datalayout = "e"`, `target datalayout = "E"`},
		"warning: the data layout is":                     {`target datalayout = "e"`, `target datalayout = "e-i64:64"`},
		`error: module flag "f" is i32 2 here`:            {flags(`i32 1, !"f", i32 1`), flags(`i32 1, !"f", i32 2`)},
		`warning: module flag "f" is i32 2 here`:          {flags(`i32 2, !"f", i32 1`), flags(`i32 2, !"f", i32 2`)},
		`error: module flag "f" merges in one way`:        {flags(`i32 1, !"f", i32 1`), flags(`i32 7, !"f", i32 1`)},
		`error: module flag "f" must be i32 1`:            {flags(`i32 7, !"f", i32 2`), flags(`i32 7, !"f", i32 1`, `i32 3, !"r", !{!"f", i32 1}`)},
		"error: assembly names the local @g":              {"@g = global i8 1", "module asm \"lea g(%rip), %rax\"\n@g = internal global i8 1"},
		"error: assembly names the local @h":              {inlineAsm("a", "call h"), "@h = internal global i8 1\n" + inlineAsm("b", "incb h(%rip)")},
	} {
		_, found := join(t, sources[:]...)
		if got := found.Error(); !strings.HasPrefix(got, "b.ll") || !strings.Contains(got, want) || !strings.Contains(got, "a.ll") {
			t.Errorf("got %q, want %q and the names of both files", got, want)
		}
	}
}

func TestInternalize(t *testing.T) {
	m := load(t, "a.ll", []byte(`
module asm "call by.asm"
$group = comdat any
$closed = comdat any
@llvm.used = appending global [1 x ptr] [ptr @used]
@used = global i8 0
@by.asm = global i8 0
@by.inline.asm = global i8 0
@api_one = global i8 0, comdat($group)
@beside.api = linkonce_odr global i8 0, comdat($group)
@exported = dllexport global i8 0
@outside = external global i8
@closed = weak_odr hidden global i8 0, comdat
@common = common global i8 0
@alias = alias i8, ptr @closed
define void @main() {
  call void asm sideeffect "incb by.inline.asm(%rip)", ""()
  ret void
}`))
	n, err := merge.Internalize(m, "main", "api_*")
	var internal []string
	for _, g := range m.Globals() {
		if g.Linkage == ir.Internal && g.Comdat == nil {
			internal = append(internal, g.Name())
		}
	}
	if got := strings.Join(internal, " "); err != nil || n != 3 || got != "closed common alias" {
		t.Errorf("%d globals are internal now: %s (error: %v)", n, got, err)
	}
	if found := verify.Module(m, verify.Options{}); len(found) > 0 {
		t.Error(found)
	}
	if _, err := merge.Internalize(m, "api_["); err == nil {
		t.Error("a malformed pattern is accepted")
	}
}

func ExampleModules() {
	caller, _ := text.ParseString("@answer = external global i32\n@pointer = global ptr @answer")
	callee, _ := text.ParseString("@answer = global i32 42")
	joined, _ := merge.Modules([]*ir.Module{caller, callee}, merge.Options{})
	fmt.Print(text.String(joined))
	// Output:
	// source_filename = "llvm-link"
	//
	// @pointer = global ptr @answer
	// @answer = global i32 42
}
