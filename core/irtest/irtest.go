// Package irtest helps to test transformations without LLVM: it makes random programs, runs them
// in a strict interpreter, and checks text against patterns.
package irtest

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
)

// Parse returns a module that verifies.
func Parse(t testing.TB, src string) *ir.Module {
	t.Helper()
	m, err := text.ParseString(src)
	if err != nil {
		t.Fatal(err)
	}
	Verify(t, m)
	return m
}

// Verify fails the test unless a module is valid, with its debug info.
func Verify(t testing.TB, m *ir.Module) {
	t.Helper()
	if found := verify.Module(m, verify.Options{StrictDebugInfo: true}); len(found) > 0 {
		t.Fatalf("%v\n%.20000s", found, text.String(m))
	}
}

// Block returns the block of a function with a name.
func Block(t testing.TB, f *ir.Function, name string) ir.Block {
	t.Helper()
	for b := range f.Blocks() {
		if f.NameOf(b.Value()) == name {
			return b
		}
	}
	t.Fatalf("@%s has no block %%%s", f.Name(), name)
	return 0
}

// Expect checks that a text holds some pieces in their order, in which "..." stands for anything
// within a line. A piece that starts with "NOT " must be missing between its neighbours.
func Expect(t testing.TB, got string, pieces ...string) {
	t.Helper()
	var absent []string
	rest := got
	for _, piece := range append(slices.Clip(pieces), "") {
		if missing, ok := strings.CutPrefix(piece, "NOT "); ok {
			absent = append(absent, missing)
			continue
		}
		at := []int{len(rest), len(rest)}
		if piece != "" {
			if at = pattern(piece).FindStringIndex(rest); at == nil {
				t.Fatalf("no %q where expected in\n%s", piece, got)
			}
		}
		for _, missing := range absent {
			if pattern(missing).MatchString(rest[:at[0]]) {
				t.Fatalf("unexpected %q in\n%s", missing, got)
			}
		}
		rest, absent = rest[at[1]:], nil
	}
}

func pattern(piece string) *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(piece), `\.\.\.`, ".*?"))
}
