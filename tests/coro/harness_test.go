package coro

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/cmd/tenon/cxx"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
	"github.com/tenon/tenon/tests/internal/corogen"
)

var all = flag.Bool("all", false, "run every case, and not a sample")

// scratch holds what several tests share.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "tenon-coro"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

var buildTenon = sync.OnceValues(func() (string, error) { return build.Native(scratch) })

func tenonPath(t *testing.T) string {
	t.Helper()
	path, err := buildTenon()
	check(t, err)
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sampled runs one in about every so many subtests, and under -all each of them.
func sampled(t *testing.T, every uint32, name string, test func(*testing.T)) {
	t.Helper()
	slow := strings.Contains(name, "asio")
	if *all || !slow && crc32.ChecksumIEEE([]byte(t.Name()+name))%every == 0 {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t)
		})
	}
}

// A program is a file of testdata/programs.
type program string

func programs(extension string) (found []program) {
	paths, _ := filepath.Glob("testdata/programs/*" + extension) // the pattern is well formed
	for _, path := range paths {
		found = append(found, program(filepath.Base(path)))
	}
	return found
}

func (p program) path() string { return filepath.Join("testdata", "programs", string(p)) }

func (p program) name() string { return strings.TrimSuffix(string(p), filepath.Ext(string(p))) }

func (p program) llvmGetsWrong() bool {
	return p.name() == "return_slot" || p.name() == "lost_final_suspend"
}

func (p program) expected(t *testing.T) string {
	t.Helper()
	return string(readFile(t, program(p.name()+".expected").path()))
}

// module returns the program in a form. One that is written in IR has only form raw.
func (p program) module(t *testing.T, version int, form corogen.Form, flags ...string) []byte {
	t.Helper()
	if filepath.Ext(string(p)) == ".ll" {
		return readFile(t, p.path())
	}
	if strings.HasPrefix(string(p), "asio") {
		testenv.NeedAsio(t)
	}
	return compile(t, version, form, p.path(), flags...)
}

func compile(t *testing.T, version int, form corogen.Form, source string, flags ...string) []byte {
	t.Helper()
	testenv.Need(t, fmt.Sprint("clang++-", version))
	testenv.Need(t, fmt.Sprint("opt-", version))
	module, err := form.Compile(t.Context(), version, source, flags...)
	check(t, err)
	return module
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func load(t *testing.T, module []byte) *ir.Module {
	t.Helper()
	m, _, err := tenon.Load("input.ll", module, tenon.Options{})
	check(t, err)
	return m
}

func textOf(t *testing.T, m *ir.Module) []byte {
	t.Helper()
	var out bytes.Buffer
	check(t, tenon.Write(&out, m, tenon.Text, tenon.Options{}))
	return out.Bytes()
}

// lower runs Tenon's passes, and has a release of LLVM verify the result.
func lower(t *testing.T, version int, module []byte, passes string) []byte {
	t.Helper()
	m := load(t, module)
	report, err := tenon.Opt(m, passes, tenon.OptOptions{})
	check(t, err)
	if len(report.Warnings) > 0 {
		t.Fatal(report.Warnings)
	}
	lowered := textOf(t, m)
	opt := command{args: []string{testenv.Need(t, fmt.Sprint("opt-", version)), "-passes=verify", "-disable-output"}, stdin: lowered}
	if got := opt.run(t); got != (result{}) {
		t.Fatalf("LLVM's verifier objects:\n%.3000s", got.Stderr)
	}
	return lowered
}

func lowerByLLVM(t *testing.T, module []byte, form corogen.Form) []byte {
	t.Helper()
	return testenv.Run(t, module, "opt-22", "-S", "-passes="+form.Passes())
}

// frameSizes returns the value of llvm.coro.size in each coroutine, after Tenon's lowering and after LLVM's.
func frameSizes(t *testing.T, module []byte, form corogen.Form) (ours, llvms map[string]uint64) {
	t.Helper()
	m := load(t, module)
	cxx.AddSizeProbes(m)
	probed := textOf(t, m)
	_, err := tenon.Opt(m, "coro", tenon.OptOptions{})
	check(t, err)
	return cxx.ProbedSizes(m), cxx.ProbedSizes(load(t, lowerByLLVM(t, probed, form)))
}

// link builds a program from IR.
func link(t *testing.T, version int, module []byte, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "program")
	args := slices.Concat([]string{"-w", "-pthread", "-o", path, "-x", "ir", "-", "-x", "none"}, flags)
	testenv.Run(t, module, fmt.Sprint("clang++-", version), args...)
	return path
}

type command struct {
	args  []string
	dir   string
	env   []string
	stdin []byte
}

type result struct {
	Stdout, Stderr string
	Status         int
}

// run allows for a miscompiled program that never ends.
func (c command) run(t *testing.T) result {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 5*time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, bytes.NewReader(c.stdin), &stdout, &stderr
	cmd.Env = append(cmd.Environ(), c.env...)
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func run(t *testing.T, args ...string) result {
	t.Helper()
	return command{args: args}.run(t)
}

// expect runs a program, which must succeed and print just this.
func expect(t *testing.T, want string, args ...string) {
	t.Helper()
	if diff := cmp.Diff(result{Stdout: want}, run(t, args...)); diff != "" {
		t.Errorf("the program's result (-want +got):\n%.4000s", diff)
	}
}

func mentions(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("missing %q in:\n%.4000s", part, text)
		}
	}
}
