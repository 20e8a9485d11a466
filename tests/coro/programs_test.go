package coro

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/corogen"
)

// levelsOf returns the levels to compile a lowered form at. At -O0, LLVM's code generator
// misplaces reloads in landing pads of optimised IR with debug info.
func levelsOf(form corogen.Form) []string {
	if form == "optg" {
		return []string{"-O1", "-O2"}
	}
	return []string{"-O0", "-O2"}
}

// runsRight lowers a module, and runs it at each level.
func runsRight(t *testing.T, version int, module []byte, form corogen.Form, want string, flags ...string) {
	t.Helper()
	lowered := lower(t, version, module, "coro")
	// Otherwise clang would finish the job, and hide that Tenon had not.
	for _, left := range []string{"presplitcoroutine", "@llvm.coro.begin(token %", "@llvm.coro.subfn.addr(ptr %"} {
		if bytes.Contains(lowered, []byte(left)) {
			t.Fatalf("the lowered module still has %s", left)
		}
	}
	for _, level := range levelsOf(form) {
		expect(t, want, link(t, version, lowered, append(flags, level)...))
	}
}

func TestPrograms(t *testing.T) {
	t.Parallel()
	for _, p := range programs(".cpp") {
		for _, form := range corogen.Forms {
			sampled(t, 10, p.name()+"/"+string(form), func(t *testing.T) {
				runsRight(t, 22, p.module(t, 22, form), form, p.expected(t))
			})
		}
	}
	for _, p := range programs(".ll") {
		sampled(t, 1, p.name(), func(t *testing.T) { runsRight(t, 22, p.module(t, 22, "raw"), "raw", p.expected(t)) })
	}
}

func TestOlderClangs(t *testing.T) {
	t.Parallel()
	for _, version := range []int{16, 19} {
		for _, p := range programs(".cpp") {
			for _, form := range corogen.Forms {
				// The IR of clang 16 itself is wrong for these.
				if version == 16 && (p.name() == "cross_thread" || p.name() == "exceptions" && !form.Optimized()) {
					continue
				}
				sampled(t, 40, fmt.Sprint(version, "/", p.name(), "/", form), func(t *testing.T) {
					runsRight(t, version, p.module(t, version, form), form, p.expected(t))
				})
			}
		}
	}
}

// systemHeaders lets a clang with a sysroot of its own find Boost.
const systemHeaders = "-idirafter /usr/include"

// There is no opt 23 to install, so clang verifies what Tenon writes.
func TestClang23(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "clang++-23")
	for _, p := range programs(".cpp") {
		for _, form := range []corogen.Form{"O0", "raw", "rawg"} {
			sampled(t, 12, p.name()+"/"+string(form), func(t *testing.T) {
				module, err := form.Compile(t.Context(), 23, p.path(), strings.Fields(systemHeaders)...)
				check(t, err)
				m := load(t, module)
				_, err = tenon.Opt(m, "coro", tenon.OptOptions{})
				check(t, err)
				for _, level := range levelsOf(form) {
					expect(t, p.expected(t), link(t, 23, textOf(t, m), level, "-fverify-intermediate-code"))
				}
			})
		}
	}
}

// Clang 16 inlines await_suspend, whose variables must not go into a frame that another thread may free.
// Its own lowering puts them there and faults now and then, so it is no oracle.
func TestVariablesOfAnInlinedAwaitSuspend(t *testing.T) {
	t.Parallel()
	p := program("cross_thread.cpp")
	// It also reuses the address of a thread-local variable after a suspend, so all threads share one number.
	module := p.module(t, 16, "opt", "-Dthread_local=")
	runsRight(t, 16, module, "opt", strings.Replace(p.expected(t), "visited=", "visited=10", 1))
}

// sanitized marks every function, for AddressSanitizer checks no other.
func sanitized(t *testing.T, module []byte) []byte {
	t.Helper()
	m := load(t, module)
	for _, f := range m.Definitions() {
		f.Attrs = m.WithFunctionAttrs(f.Attrs, m.AddFlagAttrs(m.FunctionAttrs(f.Attrs), ir.AttrSanitizeAddress))
	}
	return textOf(t, m)
}

const asan = "-fsanitize=address"

func TestAddressSanitizer(t *testing.T) {
	t.Parallel()
	for _, p := range slices.Concat(programs(".cpp"), programs(".ll")) {
		for _, form := range []corogen.Form{"O0", "raw", "opt"} {
			if form == "raw" || strings.HasSuffix(string(p), ".cpp") {
				sampled(t, 14, p.name()+"/"+string(form), func(t *testing.T) {
					runsRight(t, 22, sanitized(t, p.module(t, 22, form, asan)), form, p.expected(t), asan)
				})
			}
		}
	}
}

func TestAddressSanitizerSeesIntoResumedCode(t *testing.T) {
	t.Parallel()
	module, _ := corogen.Shape("line", 10)
	tooSmall := strings.Replace(module, "@malloc(i64 %size)", "@malloc(i64 32)", 1)
	got := run(t, link(t, 22, lower(t, 22, sanitized(t, []byte(tooSmall)), "coro"), asan))
	mentions(t, got.Stderr, "heap-buffer-overflow")
}

func TestShapes(t *testing.T) {
	t.Parallel()
	for _, shape := range corogen.Shapes {
		// The index of the suspend needs a second byte from 257 on.
		for _, n := range []int{1, 9, 100, 255, 256, 257, 1000} {
			sampled(t, 5, fmt.Sprint(shape, "/", n), func(t *testing.T) {
				module, want := corogen.Shape(shape, n)
				runsRight(t, 22, []byte(module), "raw", want)
				if n <= 100 {
					runsRight(t, 22, sanitized(t, []byte(module)), "raw", want, asan)
				}
			})
		}
	}
}
