package irgen

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

// Csmith returns a random C program as bitcode, which clang 22 compiles with some flags. A few never end.
func Csmith(t testing.TB, seed uint64, flags ...string) []byte {
	t.Helper()
	generate := exec.Command(testenv.Need(t, "csmith"), "--seed", fmt.Sprint(seed), "--max-funcs", "4", "--max-array-len-per-dim", "4", "--no-argc")
	generate.Dir = t.TempDir() // it leaves a file there
	source, err := generate.Output()
	if err != nil {
		t.Fatal(err)
	}
	return testenv.Run(t, source, "clang-22", append(flags, "-w", "-I/usr/include/csmith", "-c", "-emit-llvm", "-o", "-", "-xc", "-")...)
}
