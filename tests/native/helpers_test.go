//go:build linux && amd64

package native

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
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
	tenon                  func() (string, error)
}

var machines = []*machine{
	{name: "x86_64", triple: "x86_64-linux-gnu"},
	{name: "aarch64", triple: "aarch64-linux-gnu", emulator: "qemu-aarch64", env: []string{"GOARCH=arm64"}},
	{name: "armhf", triple: "arm-linux-gnueabihf", emulator: "qemu-arm", env: []string{"GOARCH=arm", "GOARM=7"}, flags: []string{"-ldflags=-I /lib/ld-linux-armhf.so.3"}},
}

var here = machines[0]

func init() {
	for _, m := range machines {
		m.tenon = sync.OnceValues(func() (string, error) { return m.build("tenon", "build", "./cmd/tenon") })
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

func (m *machine) run(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	tenon, err := m.tenon()
	must(t, err)
	return m.command(t, tenon, append([]string{"run"}, args...)...)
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
