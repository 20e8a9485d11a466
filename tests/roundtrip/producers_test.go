package roundtrip

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/bitcode"
	"github.com/tenon/tenon/internal/testenv"
)

var predecessors = regexp.MustCompile(`(?m) +; preds = .*$|^; ModuleID.*$`)

// clang23 has clang 23 read, verify and write a module, as there is no opt of that release to install.
func clang23(t *testing.T, module []byte, triple string, flags ...string) []byte {
	t.Helper()
	args := "-cc1 -x ir - -o - -disable-llvm-passes -Wno-override-module -triple " + cmp.Or(triple, "x86_64-unknown-linux-gnu")
	out, err := llvm(t, module, "clang-23", append(strings.Fields(args), flags...)...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// checkWithClang23 is checkAllDirections for LLVM 23.
func checkWithClang23(t *testing.T, source []byte) {
	t.Helper()
	m, err := parse(source, 0)
	if err != nil || m.Dialect.Version != 23 {
		t.Fatalf("the module is not read as LLVM 23's (error: %v)", err)
	}
	normal := func(module []byte) []byte {
		return predecessors.ReplaceAll(clang23(t, module, m.Triple, "-emit-llvm"), nil)
	}
	asText := source
	if bitcode.Is(source) {
		asText = clang23(t, source, m.Triple, "-emit-llvm")
	}
	want := normal(source)
	fromText, fromBitcode := mustConvert(t, asText), mustConvert(t, clang23(t, source, m.Triple, "-emit-llvm-bc"))
	for direction, module := range map[string][]byte{
		"text to text": fromText.text, "text to bitcode": fromText.bitcode, "bitcode to text": fromBitcode.text, "bitcode to bitcode": fromBitcode.bitcode,
	} {
		if err := firstDifference(normal(module), want); err != nil {
			t.Errorf("%s: %v", direction, err)
		}
	}
}

func TestLLVM23(t *testing.T) {
	t.Run("every new form", func(t *testing.T) { checkWithClang23(t, readFile(t, "testdata/llvm23.ll")) })
	for _, c := range compilations {
		if !sampled("23 "+c.command, 6) {
			continue
		}
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			checkWithClang23(t, testenv.Run(t, nil, "clang-23", strings.Fields("--no-default-config testdata/"+c.command+" -w -c -emit-llvm -o -")...))
		})
	}
}

// checkBitcode takes bitcode that no installed LLVM writes, and compares what comes back with LLVM 22's reading of it.
func checkBitcode(t *testing.T, module []byte, release int) {
	t.Helper()
	j, back := newJudge(t, module, release), mustConvert(t, module)
	j.check("bitcode to text", back.text)
	j.check("bitcode to bitcode", back.bitcode)
}

func TestOlderAndOtherWriters(t *testing.T) {
	for name, release := range map[string]int{"llvm7.bc": 15, "llvm8.bc": 15, "zig.bc": 22} {
		t.Run(name, func(t *testing.T) { checkBitcode(t, readFile(t, "testdata/written/"+name), release) })
	}
	t.Run("LLVM 13", func(t *testing.T) {
		checkBitcode(t, testenv.Run(t, []byte(`
			declare i64 @llvm.aarch64.ldxr.p0i16(i16*)
			define i64 @f(i16* %p, i32* %q) {
				call void asm sideeffect "", "=*m,r,*m,~{memory}"(i16* %p, i32 1, i32* %q)
				%v = call i64 @llvm.aarch64.ldxr.p0i16(i16* %p)
				ret i64 %v
			}`), "llvm-as-13"), 15)
	})
	if _, err := parse(readFile(t, "testdata/written/llvm6.bc"), 0); err == nil || !strings.Contains(err.Error(), "too old: LLVM 6") {
		t.Errorf("LLVM 6: got %v", err)
	}
}

func TestASummaryThatMattersIsNotLostSilently(t *testing.T) {
	for flags, refused := range map[string]bool{
		"plain.c -flto=thin": false, "classes.cpp -flto -fwhole-program-vtables": false,
		"classes.cpp -flto=thin": true, "classes.cpp -flto=thin -fwhole-program-vtables -fno-split-lto-unit": true,
	} {
		args := strings.Fields("testdata/" + flags + " -w -O1 -fvisibility=hidden -c -o -" + linux)
		asBitcode := testenv.Run(t, nil, "clang-22", args...)
		for _, input := range [][]byte{asBitcode, testenv.Run(t, asBitcode, "llvm-dis-22")} {
			m, err := parse(input, 0)
			if err != nil {
				t.Fatal(err)
			}
			if err = bitcode.Write(new(bytes.Buffer), m, bitcode.Options{}); (err != nil) != refused {
				t.Errorf("%s: writing gives %v", flags, err)
			}
			m.HadSummary = false
			if err = bitcode.Write(new(bytes.Buffer), m, bitcode.Options{}); err != nil {
				t.Errorf("%s, with the summary dropped: %v", flags, err)
			}
		}
	}
}
