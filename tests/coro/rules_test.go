package coro

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/corogen"
)

func rule(name string) string { return filepath.Join("testdata", "rules", name) }

// prepared returns C++ as tenon cc has it when it is about to split the coroutines.
func prepared(t *testing.T, version int, source string, flags ...string) []byte {
	t.Helper()
	module, err := corogen.Optimize(t.Context(), version, lower(t, version, compile(t, version, "raw", source, flags...), "coro-early<c++>"))
	check(t, err)
	return module
}

// withoutOpt is what tenon cc does for a clang that has no opt.
const withoutOpt = "coro-early<c++>,presplit-opt,coro-split<elide;leaves>,presplit-opt,coro-split<elide>"

// Each program breaks if one rule of the lowering does.
func TestRulesOfCXX(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, prints string
		flags        []string
		// anyRoute says that it is right without coro-early<c++> too.
		anyRoute bool
		older    int // another release of clang to try
	}{
		{name: "first_write_after_join", prints: "42\n", anyRoute: true},
		{name: "strict_vtable_pointers", prints: "1 2\n", flags: []string{"-fstrict-vtable-pointers"}, anyRoute: true},
		{name: "arena_alignment", prints: "1 1 1 1\n2 2 3 4\n", anyRoute: true},
		{name: "lost_final_with_result", prints: "~local caught ~promise ~param end\n", anyRoute: true, older: 19},
		{name: "scoped_dynamic_alloca", prints: "[*]\n[**]\n", anyRoute: true},
		{name: "hoisted_address", prints: "1 1\n2 1\n3 1\n", anyRoute: true},
		{name: "address_tested_once", prints: "1111\n1.1.1.1.\n1111\n", anyRoute: true},
		{name: "address_remembered", prints: "111\n111\n111\n111\n", anyRoute: true, older: 19},
		{name: "elided_frame_runs_off", prints: "child\nlive 0\n", anyRoute: true},
		{name: "frame_outlives_caller", prints: "first 41\nsecond 41\n"},
		{name: "thread_id", prints: "another thread\n"},
		{name: "thread_local_address", prints: strings.Repeat("another\n", 4), older: 19},
		{name: "return_object_destructor", prints: "ticket 77\nstarted\n"},
		{name: "final_awaiter_unbuilt", prints: "caught\n", older: 16},
		{name: "moved_parameter", prints: "caught\nreleased 3\n"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			source := rule(test.name + ".cpp")
			for _, version := range []int{22, test.older} {
				if version != 0 {
					expect(t, test.prints, link(t, version, lower(t, version, prepared(t, version, source, test.flags...), "coro-split<elide>"), "-O2"))
				}
			}
			expect(t, test.prints, link(t, 22, lower(t, 22, compile(t, 22, "raw", source, test.flags...), withoutOpt), "-O2"))
			if test.anyRoute {
				form := corogen.Form(map[bool]string{true: "raw", false: "opt"}[test.flags != nil])
				expect(t, test.prints, link(t, 22, lower(t, 22, compile(t, 22, form, source, test.flags...), "coro<elide>"), "-O2"))
			} else {
				expect(t, test.prints, link(t, 22, lower(t, 22, compile(t, 22, "O0", source), "coro<c++>")))
			}
		})
	}
}

func TestLayoutsThatTheCompilerDecides(t *testing.T) {
	t.Parallel()
	noLayout := readFile(t, rule("no_layout.ll"))
	noTriple := strings.Replace(string(noLayout), "target triple", "; ", 1)
	for _, module := range [][]byte{noLayout, []byte(noTriple)} {
		expect(t, "1 2 3 4\n", link(t, 22, lower(t, 22, module, "coro")))
	}
	old := testenv.Run(t, readFile(t, rule("old_layout_i128.ll")), "llvm-as-16")
	expect(t, "1 2\n", link(t, 19, lower(t, 16, old, "coro")))
}

func TestABufferInALoopStaysOnTheStack(t *testing.T) {
	t.Parallel()
	source := rule("scope_in_loop.cpp")
	for _, module := range [][]byte{prepared(t, 22, source), lower(t, 22, compile(t, 22, "raw", source), "coro-early<c++>,presplit-opt"), compile(t, 22, "O0", source)} {
		report, err := tenon.ExplainFrames(load(t, module), tenon.FramesOptions{})
		check(t, err)
		if len(report.Frames) != 6 || report.Frames[0].Size > 64 {
			t.Errorf("want six frames of at most 64 bytes, got %+v", report.Frames)
		}
	}
}

func TestTheBarrierIsNoInstruction(t *testing.T) {
	t.Parallel()
	lowered := lower(t, 22, compile(t, 22, "opt", rule("first_write_after_join.cpp")), "coro")
	_, rest, found := strings.Cut(string(lowered), "call void asm ")
	if !found {
		t.Fatal("the program has no barrier")
	}
	asm, _, _ := strings.Cut(rest, "(")
	for _, triple := range []string{"armv5te", "powerpc", "mips", "nvptx64", "wasm32", "riscv32", "x86_64"} {
		instructions := func(body string) (count int) {
			module := fmt.Sprintf("define void @f(ptr %%frame) nounwind {\n%s\nstore i8 0, ptr %%frame\nret void\n}", body)
			for line := range strings.Lines(string(testenv.Run(t, []byte(module), "llc-22", "-mtriple="+triple))) {
				if line = strings.TrimSpace(line); line != "" && line[0] >= 'a' && !strings.HasPrefix(line, "cvt.") && !strings.HasPrefix(line, "ld.param") {
					count++
				}
			}
			return count
		}
		if with, without := instructions("call void asm "+asm+"(ptr %frame)"), instructions(""); with != without {
			t.Errorf("%s: %d instructions with a barrier, and %d without", triple, with, without)
		}
	}
}

// The edits are what the advice says, and the savings must be what it predicts.
func TestAdvicePredictsItsSaving(t *testing.T) {
	t.Parallel()
	const wait = " co_await std::suspend_always{};\n"
	frameOf := func(code string) tenon.Frame {
		source := writeFile(t, t.TempDir(), "advice.cpp", taskHeader+"void use(const void *);\nstruct Big { long v[40]; };\n"+code)
		report, err := tenon.ExplainFrames(load(t, prepared(t, 22, source, "-g")), tenon.FramesOptions{})
		check(t, err)
		return report.Frames[0]
	}
	for _, test := range []struct{ before, says, after string }{
		{"Task f() {\n long row[100];\n use(row);\n" + wait + "}", "end the scope of `row` before suspend 1",
			"Task f() {\n { long row[100];\n use(row); }\n" + wait + "}"},
		{"Task f(int n) {\n long row[100] = {};\n" + wait + " row[n] = 1; use(row);\n}", "declare `row` after suspend 1",
			"Task f(int n) {\n" + wait + " { long row[100] = {}; row[n] = 1; use(row); }\n}"},
		{"Task f(Big big, int n) {\n" + wait + " use((void *)big.v[n]);\n}", "pass `big` by reference",
			"Task f(const Big &big, int n) {\n" + wait + " use((void *)big.v[n]);\n}"},
	} {
		before, after := frameOf(test.before), frameOf(test.after)
		if len(before.Advice) == 0 || !strings.HasPrefix(before.Advice[0].Text, test.says) || before.Advice[0].Saves != before.Size-after.Size {
			t.Errorf("want %q, which takes %d bytes to %d; got %+v", test.says, before.Size, after.Size, before.Advice)
		}
	}
	for _, advice := range frameOf("Task f(Big big, int n) {\n Big copy = big; copy.v[n]++;\n" + wait + " use((void *)(copy.v[n] + big.v[n]));\n}").Advice {
		if strings.HasPrefix(advice.Text, "pass `copy`") {
			t.Errorf("a variable is taken for a parameter: %s", advice.Text)
		}
	}
}
