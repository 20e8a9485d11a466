package main

import (
	"errors"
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

// counter replaces the allocator, and ends the output with the number of frames that were not freed.
const counter = `
#include <stdio.h>
#include <stdlib.h>
static int live;
void *counted_malloc(size_t n) { live++; return malloc(n); }
void counted_free(void *p) { live--; free(p); }
__attribute__((destructor)) static void report(void) { printf("leaked %d\n", live); }
`

func compileAndRun(t *testing.T, m *ir.Module) (output string, err error) {
	for _, name := range []string{"malloc", "free"} {
		if g := m.Lookup(name); g != nil {
			m.Rename(g, "counted_"+name)
		}
	}
	folder := t.TempDir()
	module, program := filepath.Join(folder, "in.ll"), filepath.Join(folder, "program")
	if err := os.WriteFile(module, []byte(text.String(m)), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Run(t, []byte(counter), "clang-22", "-w", module, "-xc", "-", "-o", program)
	printed, err := exec.CommandContext(t.Context(), program).Output()
	return strings.Join(strings.Fields(string(printed)), " "), err
}

const upTo = "gen upTo(n) { let i = 0  while i < n { yield i  i = i + 1 } }\n"

func TestProgramsPrintAndFreeEveryFrame(t *testing.T) {
	primes, err := os.ReadFile("primes.sprig")
	if err != nil {
		t.Fatal(err)
	}
	for source, want := range map[string]string{
		string(primes): "4 9 25 49 121",
		"\ufefffn main() {\r\n print 2 + 3 * -4 print (2 + 3) % 3 print -7 / 2 print 1 <= 1 print 2 != 2 }":                                   "-10 2 -3 1 0",
		"fn fib(n) { if n < 2 { return n } else { return fib(n - 1) + fib(n - 2) } } fn main() { print fib(20) }":                             "6765",
		"fn main() { let x = 1 if x { let x = x + 1 print x } print x }":                                                                      "2 1",
		upTo + "fn main() { for a in upTo(3) { for b in upTo(a) { print 10 * a + b } } }":                                                     "10 20 21",
		upTo + "gen two() { for a in upTo(9) { if a == 2 { return } yield a } } fn main() { for a in two() { print a } }":                     "0 1",
		"gen down(n) { if n { yield n for m in down(n - 1) { yield m } } } fn main() { for n in down(9) { print n if n == 7 { return 0 } } }": "9 8 7",
		"gen none() {} fn main() { for n in none() { print n } print 5 }":                                                                     "5",
	} {
		m, err := build("in.sprig", source)
		if err == nil {
			err = lower(m)
		}
		if err != nil {
			t.Fatalf("%s\n%v", source, err)
		}
		if got, err := compileAndRun(t, m); err != nil || got != want+" leaked 0" {
			t.Errorf("%s\nprints %q (%v), want %q", source, got, err, want)
		}
	}
}

func TestClangLowersTheSameIR(t *testing.T) {
	m, err := build("in.sprig", upTo+"fn main() { for n in upTo(2) { print n } return 3 }")
	if err != nil {
		t.Fatal(err)
	}
	got, err := compileAndRun(t, m)
	if exit, ok := errors.AsType[*exec.ExitError](err); got != "0 1 leaked 0" || !ok || exit.ExitCode() != 3 {
		t.Errorf("the program prints %q and ends with %v", got, err)
	}
}

var mistakes = map[string]string{
	"fn main() { print x }":                    "in.sprig:1:19: error: there is no variable x",
	"fn main() { yield 1 }":                    "in.sprig:1:13: error: only a gen can yield",
	"fn main() { main(1) }":                    "in.sprig:1:13: error: main takes 0 arguments, not 1",
	"fn main() { for n in main() {} }":         "in.sprig:1:22: error: for takes a gen",
	"fn main() { for n in 3 {} }":              "in.sprig:1:22: error: for needs a call",
	"fn main() {":                              "in.sprig:1:12: error: expected a name",
	"fn f() {} fn f() {}":                      "in.sprig:1:14: error: f is defined twice",
	"":                                         "in.sprig: error: there is no function main",
	"fn main() { print 99999999999999999999 }": "in.sprig:1:19: error: a number is decimal",
	"fn main() { print " + strings.Repeat("(", 2000): "in.sprig:1:1018: error: the program nests",
}

func TestMistakesAreNamed(t *testing.T) {
	for source, want := range mistakes {
		if _, err := build("in.sprig", source); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.50s: %v, want %s", source, err, want)
		}
	}
}

func FuzzBuild(f *testing.F) {
	f.Add(upTo + "gen g(a, b) { for n in upTo(a) { if n / b { return } else { yield -n } } } fn main() { for n in g(3, 2) { print n } }")
	for source := range mistakes {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		m, err := build("in.sprig", source)
		if err != nil {
			return
		}
		if problems := verify.Module(m, verify.Options{}); len(problems) > 0 {
			t.Fatal(problems)
		}
		if err := lower(m); err != nil {
			t.Fatal(err)
		}
	})
}
