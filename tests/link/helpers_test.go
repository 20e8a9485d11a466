package link

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/testenv"
)

const (
	x86Triple     = "x86_64-linux-gnu"
	aarch64Triple = "aarch64-linux-gnu"
	armTriple     = "armv7-linux-gnueabihf"
)

func assemble(t testing.TB, triple, name, source string) tenon.LinkInput {
	t.Helper()
	return tenon.LinkInput{Name: name, Data: testenv.Run(t, []byte(source), "llvm-mc-22", "-filetype=obj", "-triple="+triple)}
}

// compile runs a command line, split at blanks, on a source file.
func compile(t testing.TB, command, source string) tenon.LinkInput {
	t.Helper()
	args, out := strings.Fields(command), filepath.Join(t.TempDir(), "out.o")
	testenv.Run(t, nil, args[0], append(args[1:], "-c", source, "-o", out)...)
	return tenon.LinkInput{Name: filepath.Base(source) + ".o", Data: read(t, out)}
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// combine runs a program, such as ar or ld -r, whose arguments are its output and then its inputs.
func combine(t testing.TB, command, name string, inputs ...tenon.LinkInput) tenon.LinkInput {
	t.Helper()
	out := filepath.Join(t.TempDir(), name)
	args := append(strings.Fields(command), out)
	for _, in := range inputs {
		args = append(args, write(t, in.Name, in.Data))
	}
	testenv.Run(t, nil, args[0], args[1:]...)
	return tenon.LinkInput{Name: name, Data: read(t, out)}
}

func mustLink(t testing.TB, request tenon.LinkRequest, inputs ...tenon.LinkInput) *tenon.LinkResult {
	t.Helper()
	request.Inputs, request.Map = inputs, true
	result, err := tenon.Link(request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// execute runs an executable, under qemu if it is for another machine, and returns its output and status.
func execute(t *testing.T, result *tenon.LinkResult) (output string, status int) {
	t.Helper()
	path := write(t, "program", result.Image)
	cmd := exec.CommandContext(t.Context(), path)
	if result.Arch != "x86-64" || runtime.GOOS+runtime.GOARCH != "linuxamd64" {
		cmd = exec.CommandContext(t.Context(), testenv.Need(t, "qemu-"+strings.ReplaceAll(result.Arch, "-", "_")), path)
	}
	cmd.Dir = filepath.Dir(path) // for a core file
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func wantStatus(t *testing.T, want int, inputs ...tenon.LinkInput) *tenon.LinkResult {
	t.Helper()
	result := mustLink(t, tenon.LinkRequest{}, inputs...)
	if output, status := execute(t, result); status != want {
		t.Errorf("the program ended with status %d, want %d\n%s", status, want, output)
	}
	return result
}
