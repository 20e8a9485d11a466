// Package testenv finds the outside programs and data that tests use, and skips a test that lacks them.
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips the test for want of something that can be installed.
// With TENON_REQUIRE_TOOLS set, as in CI, it fails the test.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("TENON_REQUIRE_TOOLS") != "" {
		t.Fatalf("%s is not installed, and TENON_REQUIRE_TOOLS is set", what)
	}
	t.Skipf("skipped: %s is not installed", what)
}

// Need returns the path of a program.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// NeedFile is Need for a header or a library, which a Debian package has.
func NeedFile(t testing.TB, path, debian string) {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, debian)
	}
}

// NeedAsio is NeedFile for Boost.Asio with coroutines.
func NeedAsio(t testing.TB) {
	t.Helper()
	NeedFile(t, "/usr/include/boost/asio/awaitable.hpp", "libboost1.81-dev")
}

// NeedWASI returns the folder of the C and C++ libraries that clang-22 builds programs for wasm32-wasi with.
func NeedWASI(t testing.TB) string {
	t.Helper()
	const folder = "/usr/lib/wasm32-wasi"
	NeedFile(t, folder+"/libc.a", "wasi-libc")
	NeedFile(t, folder+"/libc++.a", "libc++-22-dev-wasm32")
	NeedFile(t, folder+"/libc++abi.a", "libc++abi-22-dev-wasm32")
	NeedFile(t, "/usr/lib/llvm-22/lib/clang/22/lib/wasi/libclang_rt.builtins-wasm32.a", "libclang-rt-22-dev-wasm32")
	return folder
}

// External returns the path of data that may not be copied into the repository.
func External(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("TENON_EXTERNAL")
	if root == "" {
		t.Skip("skipped: TENON_EXTERNAL does not name a folder of outside test data")
	}
	return filepath.Join(root, name)
}

// Run runs a program and returns its standard output. The test fails unless the program succeeds.
func Run(t testing.TB, stdin []byte, program string, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), Need(t, program), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return stdout.Bytes()
}
