package text

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
)

func TestScanningFindsEachByteAtEachPlace(t *testing.T) {
	const names = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._"
	for c := range 256 {
		for at := range 20 {
			s := strings.Repeat("a", at) + string([]byte{byte(c)}) + strings.Repeat("Z", 19-at)
			check := func(what string, got int, passes bool) {
				if want := map[bool]int{false: at, true: len(s)}[passes]; got != want {
					t.Fatalf("%s(%q) = %d, want %d", what, s, got, want)
				}
			}
			check("skipName", skipName(s, 0), strings.IndexByte(names, byte(c)) >= 0)
			check("skipPrintable", skipPrintable(s), c >= ' ' && c <= '~' && c != '"' && c != '\\')
			check("skipLine", skipLine(s, 0), c != '\n' && c != '\r')
		}
	}
}

func TestEveryKeywordIsFoundAndNoLongerWord(t *testing.T) {
	table := keywords()
	for row := 1; row < len(table.rows); row++ {
		name := table.rows[row].name
		if int(*table.slot(name)) != row || *table.slot(name + "Q") != 0 {
			t.Errorf("%q is confused with another word", name)
		}
	}
}

func TestDialectFollowsSpellingAndIdent(t *testing.T) {
	ident := func(name string) string { return "!llvm.ident = !{!0}\n!0 = !{!\"" + name + "\"}\n" }
	for source, want := range map[string]int{
		"":                               22,
		"declare void @f(i8*)":           15,
		"declare void @f() readnone":     15,
		"declare void @f(ptr nocapture)": 20,
		"declare void @llvm.lifetime.start.p0(i64, ptr)":                      21,
		"@g = global i1 icmp eq (ptr @g, ptr null)":                           18,
		ident("Debian clang version 14.0.6"):                                  15,
		ident("clang version 19.1.7"):                                         19,
		ident("Apple clang version 15.0.0"):                                   22,
		ident("clang version 16.0.6") + "declare void @f(ptr captures(none))": 21,
	} {
		m, err := ParseString(source)
		if err != nil {
			t.Fatal(err)
		}
		if m.Dialect != ir.DialectOf(want) {
			t.Errorf("%q has the dialect %v, want LLVM %d's", source, m.Dialect, want)
		}
	}
}

func TestNeitherModuleNorErrorDependsOnJobs(t *testing.T) {
	var filler strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&filler, "define void @f%d() {\n  ret void, !n !%d\n}\n!%[2]d = !{}\n", i, i)
	}
	for name, around := range map[string][2]string{
		"two errors":            {"@a = global i8 x\n", "@b = global i8 y\n"},
		"late error":            {"", "@b = global i8 y\n"},
		"node twice":            {"!3999 = !{}\n", ""},
		"global twice":          {"@f3999 = global i8 0\n", ""},
		"global of two types":   {"@a = global ptr addrspace(1) @f3999\n", ""},
		"undefined":             {"@a = global ptr @b\n", ""},
		"late type":             {"@a = external global %t\n", "%t = type { i8 }\n"},
		"all in one string":     {"module asm \"", "\"\n"},
		"all in one comment":    {"@a = global i8 0 /*", "*/\n"},
		"group given in halves": {"declare void @a() #0\nattributes #0 = { cold }\n", "attributes #0 = { nounwind }\n"},
	} {
		result := func(jobs int) string {
			m, err := Parse("", []byte(around[0]+filler.String()+around[1]), Options{Jobs: jobs})
			if err != nil {
				return err.Error()
			}
			return String(m)
		}
		if one, many := result(1), result(4); one != many {
			t.Errorf("%s: one job gives\n%.200s\nand four give\n%.200s", name, one, many)
		}
	}
}

func TestACarriageReturnEndsAComment(t *testing.T) {
	if m, err := ParseString("; first\r@g = global i8 0\r"); err != nil || m.Lookup("g") == nil {
		t.Errorf("the global is lost (error: %v)", err)
	}
}

func TestTypeNamesThatDoubleAreRefused(t *testing.T) {
	source := "%t0 = type i8\n"
	for i := range 60 {
		source += fmt.Sprintf("%%t%d = type [1 x {%%t%d, %%t%[2]d}]\n", i+1, i)
	}
	if _, err := ParseString(source); err == nil || !strings.Contains(err.Error(), "written out") {
		t.Errorf("got %v", err)
	}
}

func TestAValueAsMetadataIsNeverTakenForTheValue(t *testing.T) {
	for _, call := range []string{`void @g() ["a"(metadata i32 %x)]`, "void (...) @g(metadata i32 1)"} {
		_, err := ParseString("declare void @g(...)\ndefine void @f(i32 %x) {\n  call " + call + "\n  ret void\n}")
		if err == nil || !strings.Contains(err.Error(), valueAsExtraMetadata) {
			t.Errorf("%s: got %v", call, err)
		}
	}
}

func TestADebugIntrinsicKeepsItsAddressSpace(t *testing.T) {
	const call = "call addrspace(1) void @llvm.dbg.label(metadata !0)"
	m, err := ParseString("declare void @llvm.dbg.label(metadata) addrspace(1)\ndefine void @f() {\n" + call + "\nret void\n}\n!0 = !{}")
	if err != nil {
		t.Fatal(err)
	}
	if got := String(m); !strings.Contains(got, call) {
		t.Errorf("the call is changed:\n%s", got)
	}
}

func TestACutInANodesNumberIsNotARedefinition(t *testing.T) {
	if _, err := ParseString("!1 = !{}\n!1"); err == nil || !strings.Contains(err.Error(), "the end of the file") {
		t.Errorf("got %v", err)
	}
}

func TestAnIntrinsicNeedsNoDeclarationAndNoSuffix(t *testing.T) {
	m, err := ParseString(`@3 = global i8 0
		@7 = global ptr @3
		define void @f(i32 %a, i64 %b, <4 x i32> %v, <8 x i16> %w) {
		%1 = call i32 @llvm.smax(i32 %a, i32 %a)
		%2 = call i64 @llvm.smax(i64 %b, i64 %b)
		%3 = call i64 @llvm.smax.i32(i64 %b, i64 %b)
		%4 = call i32 @llvm.ctpop(i32 %a)
		%5 = call <4 x i32> @llvm.aarch64.neon.frint32x(<4 x i32> %v)
		%6 = call <8 x i16> @llvm.aarch64.neon.frint32x(<8 x i16> %w)
		ret void }`)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, f := range m.Functions()[1:] {
		names = append(names, f.Name())
	}
	const want = "llvm.smax.i32 llvm.smax.i64 llvm.ctpop.i32 llvm.aarch64.neon.frint32x.v4i32.v4i32 llvm.aarch64.neon.frint32x.v8i16.v8i16"
	if got := strings.Join(names, " "); got != want || strings.Count(String(m), "call i64 @llvm.smax.i64(") != 2 {
		t.Errorf("the module declares %s:\n%s", got, String(m))
	}
	for call, want := range map[string]string{"i8 @llvm.smx(i8 1)": "unknown intrinsic", "float @llvm.smax(i8 1)": "llvm.smax cannot have type"} {
		if _, err := ParseString("define void @f() { call " + call + " ret void }"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", call, err)
		}
	}
}

func TestFloatsThatDoNotFit(t *testing.T) {
	for _, constant := range []string{
		"float 1.0e50", "float 1.0e-50", "half 65520.0", "fp128 1.0e99999999999999999999", "float f0x3F80", "float 0x3FB999999999999A",
		"x86_fp80 0x3FF0000000000000", "float +nan", "float +nan(0xZ)", "ppc_fp128 1.0e400",
	} {
		if _, err := ParseString("@g = global " + constant); err == nil {
			t.Errorf("%s is accepted", constant)
		}
	}
}

func TestARememberedWordIsTheTokenThatScanningGives(t *testing.T) {
	const words = "i32 i32, i32: i320 i32x i8 i8* align align: alignstack noundef nounwind getelementptr getelementptrs " +
		"dereferenceable( dereferenceable_or_null( u0x1F u0x1F0 f0x3C00 i24 i24 fifteen_letters: fifteen_letters2 "
	m := ir.NewModule()
	warm := &lexer{src: strings.Repeat(words, 3), m: m, keywords: keywords()}
	for warm.tok = tokWord; warm.tok != tokEOF; {
		cold := &lexer{src: warm.src, m: m, keywords: keywords(), end: warm.end}
		warm.next()
		cold.next()
		hasNumber := cold.tok == tokType || cold.tok == tokInt
		if warm.tok != cold.tok || warm.row != cold.row || warm.end != cold.end || cold.tok == tokLabel && warm.text() != cold.text() ||
			hasNumber && warm.number != cold.number {
			t.Errorf("%q is read otherwise the second time", cold.src[cold.start:cold.end])
		}
	}
}
