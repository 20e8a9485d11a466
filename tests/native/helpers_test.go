//go:build linux && amd64

package native

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
)

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "tenon-native"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

// A machine is an architecture that Tenon is built for and run on.
type machine struct {
	name, triple, emulator string
	env, flags             []string
	driver                 func() (string, error)
}

var machines = []*machine{
	{name: "x86_64", triple: "x86_64-linux-gnu"},
	{name: "aarch64", triple: "aarch64-linux-gnu", emulator: "qemu-aarch64", env: []string{"GOARCH=arm64"}},
	{name: "armhf", triple: "arm-linux-gnueabihf", emulator: "qemu-arm", env: []string{"GOARCH=arm", "GOARM=7"}, flags: []string{"-ldflags=-I /lib/ld-linux-armhf.so.3"}},
}

var here = machines[0]

var builtTenon = sync.OnceValues(func() (string, error) { return here.build("tenon", "build", "./cmd/tenon") })

func init() {
	for _, m := range machines {
		m.driver = sync.OnceValues(func() (string, error) { return m.build("inhost", "build", "./tests/native/inhost") })
	}
}

// build runs a go command, whose last argument is a package, and returns the path of its output.
func (m *machine) build(name string, command ...string) (string, error) {
	path, last := filepath.Join(scratch, m.name, name), len(command)-1
	args := append(append(command[:last:last], m.flags...), "-o", path, command[last])
	return path, build.Command(append([]string{"CGO_ENABLED=0"}, m.env...), "go", args...)
}

func (m *machine) command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	if m.emulator != "" {
		program, args = testenv.Need(t, m.emulator), append([]string{"-L", "/usr/" + m.triple, program}, args...)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute) // reached only by a hang
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = t.TempDir() // for a core file
	return cmd
}

// tenon returns a command of the build for this machine.
func tenon(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	path, err := builtTenon()
	must(t, err)
	return here.command(t, path, args...)
}

// run returns the command that runs a program: tenon run, or for another machine an executable that tenon compile wrote.
func (m *machine) run(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	if m == here {
		return tenon(t, append([]string{"run"}, args...)...)
	}
	var rest []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, rest = args[:i], args[i+1:]
	}
	program := filepath.Join(t.TempDir(), filepath.Base(args[0]))
	finish(t, tenon(t, append([]string{"compile", "-o", program}, args...)...)).want(t, 0, "")
	return m.command(t, program, rest...)
}

// host returns the command that runs a program in a native.Host, through the test driver.
func (m *machine) host(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	driver, err := m.driver()
	must(t, err)
	return m.command(t, driver, args...)
}

func (m *machine) compile(t *testing.T, name, source string, flags ...string) string {
	t.Helper()
	path := write(t, name, []byte(source))
	testenv.Run(t, nil, m.triple+"-g++", append(flags, "-O1", "-x", map[string]string{".c": "c", ".cpp": "c++"}[filepath.Ext(name)], "-c", path, "-o", path+".o")...)
	return path + ".o"
}

func write(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// An outcome is how a process ended. The status is negative for a signal.
type outcome struct {
	stdout, stderr string
	status         int
}

func finish(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	o := outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		o.status = -int(status.Signal())
	}
	return o
}

func (o outcome) want(t *testing.T, status int, stdout string, inStderr ...string) {
	t.Helper()
	ok := o.status == status && o.stdout == stdout
	for _, part := range inStderr {
		ok = ok && strings.Contains(o.stderr, part)
	}
	if !ok {
		t.Errorf("got status %d, output %q and errors %q\nwant status %d, output %q and errors with %q", o.status, o.stdout, o.stderr, status, stdout, inStderr)
	}
}
