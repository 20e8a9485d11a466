package codegen

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/native/process"
)

// A machine is an architecture, by the name that its triple and qemu have.
type machine string

const (
	x86     machine = "x86_64"
	aarch64 machine = "aarch64"
)

func machineOf(m *ir.Module) machine { return machine(m.Target().ArchName()) }

func (a machine) triple() string { return string(a) + "-linux-gnu" }

func (a machine) isHost() bool {
	return runtime.GOOS == "linux" && target.OfGo("linux", runtime.GOARCH).Arch == target.Parse(a.triple()).Arch
}

func onEachMachine(t *testing.T, test func(t *testing.T, a machine)) {
	t.Parallel()
	for _, a := range []machine{x86, aarch64} {
		t.Run(string(a), func(t *testing.T) {
			t.Parallel()
			test(t, a)
		})
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func load(t *testing.T, source []byte) *ir.Module {
	t.Helper()
	m, _, err := tenon.Load("input.ll", source, tenon.Options{})
	if err != nil {
		t.Fatalf("%v\nin %s", err, keep(source))
	}
	return m
}

// keep writes a failing module where it outlives the test.
func keep(source []byte) string {
	file := must(os.CreateTemp("", "codegen-*.ll"))
	must(file.Write(source))
	return must(file.Name(), file.Close())
}

func write(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	// A process that is started while the file is open for writing would keep it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return must(path, os.WriteFile(path, content, 0o777))
}

// compile returns Tenon's object for a module.
func (a machine) compile(t *testing.T, source []byte, options tenon.CompileOptions) []byte {
	t.Helper()
	options.Target = a.triple()
	object, err := tenon.CompileObject(load(t, source), options)
	if err != nil {
		t.Fatalf("%v\nin %s", err, keep(source))
	}
	return object
}

// llc returns LLVM's. It traps at unreachable, as Tenon's does, which is what clang makes of some endless loops.
func (a machine) llc(t *testing.T, source []byte, level string) []byte {
	t.Helper()
	return testenv.Run(t, source, "llc-22", level, "-mtriple="+a.triple(), "-relocation-model=pic", "-trap-unreachable", "-filetype=obj")
}

// clang returns the bitcode of a source file.
func (a machine) clang(t *testing.T, path string, flags ...string) []byte {
	t.Helper()
	return testenv.Run(t, nil, "clang-22", append(flags, "--target="+a.triple(), "-w", "-c", "-emit-llvm", "-o", "-", path)...)
}

// link returns the path of an executable.
func (a machine) link(t *testing.T, objects ...[]byte) string {
	t.Helper()
	files := new(process.Files)
	defer files.Close()
	request := tenon.ExecutableRequest{Files: files, Libraries: []string{"libatomic.so.1"}}
	if !a.isHost() {
		testenv.Need(t, a.triple()+"-g++") // for its libraries
	} else if runtime.GOOS != "linux" {
		t.Skip("skipped: it needs Linux")
	}
	for n, object := range objects {
		request.Inputs = append(request.Inputs, tenon.LinkInput{Name: fmt.Sprint(n, ".o"), Data: object})
	}
	program, err := tenon.LinkExecutable(request)
	if err != nil {
		t.Fatal(err)
	}
	return write(t, "program", program)
}

// try runs a program in a folder, and returns what it prints.
func (a machine) try(t *testing.T, limit time.Duration, dir string, args ...string) (string, error) {
	t.Helper()
	if !a.isHost() {
		args = append([]string{testenv.Need(t, "qemu-"+string(a)), "-L", "/usr/" + a.triple()}, args...)
	}
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%w: %.500s", err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}

// patience allows for a slow program under qemu on a busy machine, and ends a miscompiled one that loops.
const patience = 5 * time.Minute

// expect runs a program, which must succeed and print just this.
func (a machine) expect(t *testing.T, want string, args ...string) bool {
	t.Helper()
	got, err := a.try(t, patience, "", args...)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v; the output (-want +got):\n%.2000s", err, diff)
		return false
	}
	return true
}
