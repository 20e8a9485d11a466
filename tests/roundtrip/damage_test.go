package roundtrip

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/testenv"
)

// survive checks that any input gives an error, or a module that can be written and read again.
func survive(t *testing.T, what string, data []byte) {
	t.Helper()
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("%s: panic: %v", what, r)
		}
	}()
	got, err := convert(data, 1)
	if err != nil {
		if strings.Contains(err.Error(), "internal error") || strings.Contains(err.Error(), "runtime error") {
			t.Errorf("%s: %v", what, err)
		}
		return
	}
	for form, written := range map[string][]byte{"text": got.text, "bitcode": got.bitcode} {
		if _, err := convert(written, 1); err != nil {
			t.Errorf("%s: it is accepted, but not its %s: %v", what, form, err)
		}
	}
}

func damage(t *testing.T, whole []byte) {
	t.Helper()
	step, flips := 5, []byte{0x04}
	if *all {
		step, flips = 1, []byte{0x01, 0x02, 0x04, 0x08, 0x10, 0x20, 0x40, 0x80, 0xff}
	}
	for at := 0; at < len(whole); at += step {
		survive(t, fmt.Sprintf("cut at %d", at), whole[:at])
		for _, flip := range flips {
			changed := slices.Clone(whole)
			changed[at] ^= flip
			survive(t, fmt.Sprintf("byte %d ^ %#x", at, flip), changed)
		}
	}
}

func TestDamagedInput(t *testing.T) {
	for name, release := range map[string]int{"newest": 22, "oldest": 14} {
		source := readFile(t, "testdata/"+name+".ll")
		t.Run(name+" text", func(t *testing.T) { damage(t, source) })
		t.Run(name+" bitcode", func(t *testing.T) { damage(t, mustConvert(t, source).bitcode) })
		t.Run(name+" bitcode from LLVM", func(t *testing.T) { damage(t, testenv.Run(t, source, tool("llvm-as", release))) })
	}
	for _, name := range []string{"llvm23.ll", "written/llvm7.bc", "written/llvm8.bc", "written/zig.bc"} {
		t.Run(name, func(t *testing.T) { damage(t, readFile(t, "testdata/"+name)) })
	}
	t.Run("llvm23 bitcode", func(t *testing.T) { damage(t, mustConvert(t, readFile(t, "testdata/llvm23.ll")).bitcode) })
}

func fuzz(f *testing.F, form func(output) []byte) {
	for _, path := range []string{"testdata/newest.ll", "testdata/oldest.ll", "testdata/llvm23.ll"} {
		seed, err := convert(readFile(f, path), 1)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(form(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) { survive(t, "the input", data) })
}

func FuzzText(f *testing.F)    { fuzz(f, func(o output) []byte { return o.text }) }
func FuzzBitcode(f *testing.F) { fuzz(f, func(o output) []byte { return o.bitcode }) }

func TestAChainOfAMillionIsOrdinary(t *testing.T) {
	const length = 1_000_000
	for name, chain := range map[string]struct{ start, link, end string }{
		"nodes":          {"!first = !{!0}\n", "!%d = !{!%d}\n", "!%d = !{}\n"},
		"distinct nodes": {"!first = !{!0}\n", "!%d = distinct !{!%d}\n", "!%d = !{}\n"},
		"blocks":         {"define void @f() {\n", "%d: br label %%%d\n", "%d: ret void\n}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			source := []byte(chain.start)
			for i := range length {
				source = fmt.Appendf(source, chain.link, i, i+1)
			}
			first, err := convert(fmt.Appendf(source, chain.end, length), 0)
			if err != nil {
				t.Fatal(err)
			}
			second, err := convert(first.bitcode, 0)
			if err != nil || !bytes.Equal(first.text, second.text) || bytes.Count(first.text, []byte("\n")) < length {
				t.Errorf("the chain does not come back whole (error: %v)", err)
			}
		})
	}
}

func TestNestingHasALimit(t *testing.T) {
	for name, nest := range map[string]func(n int) string{
		"type": func(n int) string {
			return "@g = external global " + strings.Repeat("[1 x ", n) + "i8" + strings.Repeat("]", n)
		},
		"constant": func(n int) string {
			return "@g = global " + strings.Repeat("ptr getelementptr (i8, ", n) + "ptr @g" + strings.Repeat(", i8 1)", n)
		},
		"metadata": func(n int) string { return "!0 = " + strings.Repeat("!{", n) + strings.Repeat("}", n) },
	} {
		within, err := convert([]byte(nest(ir.MaxNesting-1)), 1)
		if err == nil {
			_, err = convert(within.bitcode, 1)
		}
		if err != nil {
			t.Errorf("a %s within the limit: %.200v", name, err)
		}
		if _, err := convert([]byte(nest(100*ir.MaxNesting)), 1); err == nil || !strings.Contains(err.Error(), "more than 1000 deep") {
			t.Errorf("a %s past the limit: %.200v", name, err)
		}
	}
}
