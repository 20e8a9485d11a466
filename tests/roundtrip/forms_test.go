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
		"target triple = \"x86_64\"\n@g = global b8 0\n":                                         "too new",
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
