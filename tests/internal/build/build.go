// Package build compiles Tenon's programs for the tests and benchmarks that run them.
package build

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// Root returns the folder that holds go.mod.
var Root = sync.OnceValue(func() string {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic("go env GOMOD: " + err.Error())
	}
	return filepath.Dir(strings.TrimSpace(string(out)))
})

// Command runs a program at the repository's root, with more environment. An error holds what it printed.
func Command(env []string, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), env...)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

// Native builds the command line into a folder, and returns its path.
func Native(folder string) (string, error) {
	path := filepath.Join(folder, "tenon")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	return path, Command([]string{"CGO_ENABLED=0"}, "go", "build", "-o", path, "./cmd/tenon")
}

// WASI builds the command line for wasip1 into a folder, and returns its path.
func WASI(folder string) (string, error) {
	const file = "tenon-cli.wasm"
	return filepath.Join(folder, file), Command(nil, "go", "run", "./wasmbuild", "-weigh=false", "-o", folder, file)
}
