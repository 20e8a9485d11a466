package roundtrip

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/testenv"
)

func TestEveryForm(t *testing.T) {
	for path, release := range map[string]int{"testdata/newest.ll": 22, "testdata/oldest.ll": 14} {
		t.Run(path, func(t *testing.T) {
			source := readFile(t, path)
			checkAllDirections(t, source, testenv.Run(t, source, tool("llvm-as", release)), release)
		})
	}
}

// Compilers hardly write these, but LLVM reads them.
func TestRareForms(t *testing.T) {
	const debugInfo = `!llvm.dbg.cu = !{!0}
		!llvm.module.flags = !{!3}
		!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
		!1 = !DIFile(filename: "a", directory: "")
		!2 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition, type: !DISubroutineType(types: !{}), flags: DIFlagPublic | 1073741824)
		!3 = !{i32 2, !"Debug Info Version", i32 3}
		!4 = !DILocalVariable(name: "x", scope: !2)
		`
	for name, source := range map[string]string{
		"empty aggregates": `@a = global [0 x i8] []
			@b = global {} {}
			@c = global [2 x i8] c"\00\00"
			@d = global [0 x i8] c""`,
		"wide numbers": "@a = global i128 s0xFF\n@b = global i128 s0x7F0\n@c = global i65 -18446744073709551616\n@d = global double 1.0e999\n" +
			"@e = global i70000 u0x" + strings.Repeat("F3", 8000) + "\n@f = global i70000 s0x" + strings.Repeat("F3", 8000),
		"long and scalable splats": `define <vscale x 2 x ptr> @f(ptr %p) {
			store <70000 x i8> splat (i8 3), ptr %p
			store <vscale x 4 x float> splat (float 1.0), ptr %p
			ret <vscale x 2 x ptr> splat (ptr @f) }`,
		"address spaces by letter": `target datalayout = "A5-G1-P2"
			@g = addrspace("G") global ptr addrspace("P") @f
			define void @f() { %a = alloca i8, addrspace("A") ret void }`,
		"sparse numbers": "define i8 @f(i8 %5) { 70: %4000000 = add i8 %5, 1 br label %4000007 4000007: ret i8 %4000000 }",
		"repeated lists": `define void @f() #0 { ret void, !a !0, !a !1 }
			attributes #0 = { cold }
			attributes #0 = { nounwind align=32 }
			!list = !{!0}
			!list = !{!1}
			!0 = !{}
			!1 = !{i8 1}`,
		"conventions":    "declare riscv_vls_cc(512) void @a()\ndeclare cc 999 void @b()\nmodule asm \"\\0A\"",
		"flags on calls": "define float @f() { %v = tail call nnan afn float @f() ret float %v }",
		"distinct locations": debugInfo + `define void @f(i8 %x) !dbg !2 {
			#dbg_value(i8 %x, !4, !DIExpression(), !5)
			ret void }
			!5 = distinct !DILocation(line: 1, scope: !2)`,
		"an undeclared debug intrinsic": debugInfo + `define void @f(i8 %x) !dbg !2 {
			call void @llvm.dbg.value(metadata i8 %x, metadata !4, metadata !DIExpression()), !dbg !DILocation(scope: !2)
			ret void }`,
	} {
		t.Run(name, func(t *testing.T) {
			named := []byte("source_filename = \"rare\"\n" + source + "\n")
			checkAllDirections(t, named, testenv.Run(t, named, "llvm-as-22"), 22)
		})
	}
}

// LLVM 22 does not have these, so LLVM 15 is the judge.
func TestConstantExpressionsOfOldReleases(t *testing.T) {
	const address, vector = "i64 ptrtoint (ptr @g to i64)", "<2 x i32> bitcast (i64 ptrtoint (ptr @g to i64) to <2 x i32>)"
	source := "@g = extern_weak global i8\n"
	for i, constant := range []string{
		"i32 select (i1 icmp ne (ptr @g, ptr null), i32 1, i32 2)",
		"i64 and (i64 lshr exact (" + address + ", i64 1), i64 4294967295)",
		"i1 fcmp olt (double fneg (double uitofp (" + address + " to double)), double 1.0)",
		"i32 extractelement (" + vector + ", " + address + ")",
		"<2 x i32> insertelement (" + vector + ", i32 1, " + address + ")",
	} {
		source += fmt.Sprintf("@c%d = global %s\n", i, constant)
	}
	theirs := testenv.Run(t, []byte(source), "llvm-as-15")
	want := testenv.Run(t, theirs, "opt-15", "-S")
	fromText, fromBitcode := mustConvert(t, []byte("source_filename = \"<stdin>\"\n"+source)), mustConvert(t, theirs)
	for _, module := range [][]byte{fromText.text, fromText.bitcode, fromBitcode.text, fromBitcode.bitcode} {
		if err := firstDifference(testenv.Run(t, module, "opt-15", "-S"), want); err != nil {
			t.Error(err)
		}
	}
}

func TestBitcodeKeepsTheDialect(t *testing.T) {
	for path, want := range map[string]ir.Dialect{"testdata/newest.ll": ir.DialectOf(22), "testdata/oldest.ll": ir.DialectOf(15)} {
		m, err := parse(mustConvert(t, readFile(t, path)).bitcode, 0)
		if err != nil || m.Dialect != want {
			t.Errorf("%s comes back in another dialect than %v (error: %v)", path, want, err)
		}
	}
}

func TestInputAsPeopleHaveIt(t *testing.T) {
	source := readFile(t, "testdata/newest.ll")
	want := mustConvert(t, source)
	crlf := bytes.ReplaceAll(source, []byte("\n"), []byte("\r\n"))
	wide := func(order binary.ByteOrder) []byte {
		data, _ := binary.Append(nil, order, utf16.Encode([]rune("\ufeff"+string(crlf))))
		return data
	}
	for name, variant := range map[string][]byte{
		"CRLF": crlf, "byte-order mark": append([]byte("\ufeff"), source...),
		"UTF-16LE": wide(binary.LittleEndian), "UTF-16BE": wide(binary.BigEndian),
		"no last newline": bytes.TrimSpace(source), "indented": bytes.ReplaceAll(source, []byte("\n"), []byte(" \n\n\t")),
	} {
		if got, err := convert(variant, 0); err != nil || !bytes.Equal(got.text, want.text) {
			t.Errorf("%s: the module differs (error: %v)", name, err)
		}
	}

	want = mustConvert(t, want.bitcode)
	header, _ := binary.Append(nil, binary.LittleEndian, []uint32{0x0b17c0de, 0, 20, uint32(len(want.bitcode)), 7})
	padding := make([]byte, 12)
	for name, variant := range map[string][]byte{
		"wrapped": slices.Concat(header, want.bitcode, padding), "padded": slices.Concat(want.bitcode, padding),
	} {
		if got, err := convert(variant, 0); err != nil || !bytes.Equal(got.bitcode, want.bitcode) {
			t.Errorf("%s: the module differs (error: %v)", name, err)
		}
	}
}

func TestWhatIsNotAModuleIsNamed(t *testing.T) {
	module := string(mustConvert(t, readFile(t, "testdata/oldest.ll")).bitcode)
	for source, want := range map[string]string{
		"#include <stdio.h>\nint main() {}\n":                                                    "C or C++ source",
		"\x7fELF\x02\x01\x01":                                                                    "ELF object file",
		"define void @f() {\n  call void @g(), !dbg !7\n  ret void\n}\n":                         "Compiler Explorer",
		"define void @julia_f_1() {\n  call void @ijl_throw()\n  ret void\n}\n":                  "dump_module=true",
		"declare void @f() futuristic\n!llvm.ident = !{!0}\n!0 = !{!\"clang version 25.1.0\"}\n": "from LLVM 25",
		"define i32 @square(int)(i32 %n) {\n  ret i32 %n\n}\n":                                   "demangled",
		"target triple = \"x86_64\"\n@g = global q8 0\n":                                         "too new",
		"target triple = \"x86_64\"\n@g = glo":                                                   "cut short",
		"\x1b[95mdefine\x1b[39m void @f()":                                                       "colour",
		module[:len(module)/2]:                                                                   "cut short",
		module + module:                                                                          "several",
	} {
		if _, err := parse([]byte(source), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: the error does not say %q: %v", source, want, err)
		}
	}
}
