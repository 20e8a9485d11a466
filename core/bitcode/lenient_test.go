package bitcode

import (
	"strings"
	"testing"

	"github.com/tenon/tenon/core/text"
)

// defineUnusable writes an abbreviation whose array is followed by two operands.
func defineUnusable(s *stream) {
	s.reserve(0)
	s.entry(entryAbbreviation)
	s.variable(4, 5)
	for _, e := range []encoding{char6, array, char6, char6} {
		s.put(uint64(e)<<1, 4)
	}
}

// What LLVM's reader ignores is ignored, unless a newer LLVM may have meant something by it.
func TestWhatLLVMIgnores(t *testing.T) {
	const variable = 0b10
	for name, c := range map[string]struct {
		write func(*stream)
		want  string
	}{
		"an unknown record":     {func(s *stream) { s.record(70, 1) }, ""},
		"an old linkage":        {func(s *stream) { s.record(moduleVariable, 0, 1, craftedI64, variable, 0, 5, 0, 0) }, "@f = external global"},
		"an unknown visibility": {func(s *stream) { s.record(moduleVariable, 0, 1, craftedI64, variable, 0, 0, 0, 0, 9) }, "@f = external global"},
		"an extra operand": {body(func(s *stream) {
			s.record(instBlockCount, 1)
			s.record(instUnreachable, 7)
		}), "unreachable"},
		"an unknown metadata record": {block(blockMetadata, func(s *stream) { s.record(70) }), ""},
	} {
		m, err := Parse("", craft("zig 0.15.2", nil, func(s *stream) { defineUnusable(s); c.write(s) }), Options{})
		if err != nil || !strings.Contains(text.String(m), c.want) {
			t.Errorf("%s: the module lacks %q (error: %v)", name, c.want, err)
		}
		if _, err := Parse("", craft("LLVM99.0.0", nil, c.write), Options{}); err == nil || !strings.Contains(err.Error(), "LLVM 99 wrote this file") {
			t.Errorf("%s, from a newer LLVM: got %v", name, err)
		}
	}
}

func TestAgeIsNamedAsTheCause(t *testing.T) {
	for _, producer := range []string{"LLVM6.0.1", "LLVM3.9.1", "APPLE_1_902.0.39.2_0", "APPLE_1_703.0.31_0"} {
		if _, err := Parse("", craft(producer, nil, nil), Options{}); err == nil || !strings.Contains(err.Error(), "too old") {
			t.Errorf("%s: got %v", producer, err)
		}
	}
}

// LLVM 22 reads this as -1, but the releases that Zig is built on do not.
func TestOneWordIsNotSignExtendedPast64Bits(t *testing.T) {
	const i128, variable = craftedFunction + 1, 0b10
	m, err := Parse("", craft("zig 0.15.2", func(s *stream) { s.record(typeInt, 128) }, func(s *stream) {
		s.record(moduleVariable, 0, 1, i128, variable, 2, 0, 0, 0)
		s.inBlock(blockConstants, func() {
			s.record(constSetType, i128)
			s.record(constInt, fromSigned(-1))
		})
	}), Options{})
	if err != nil || !strings.Contains(text.String(m), "global i128 18446744073709551615") {
		t.Errorf("the constant is not 2^64-1 (error: %v)", err)
	}
}
