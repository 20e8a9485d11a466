package irgen

import (
	"fmt"
	"os/exec"
	"regexp"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

// Csmith returns a random C program as bitcode, which clang 22 compiles with some flags. A few never end.
func Csmith(t testing.TB, seed uint64, flags ...string) []byte {
	t.Helper()
	return compileCsmith(t, csmithSource(t, seed, "--max-funcs", "4", "--max-array-len-per-dim", "4"), flags)
}

// CsmithBatch joins small random programs into one, as starting clang and the linker takes longer than
// compiling one of them. Its arguments are a limit in milliseconds of CPU time, and then seeds. It runs the
// program of each in a process of its own, which prints the line "SEED checksum = SUM" if it ends in time.
func CsmithBatch(t testing.TB, seeds []uint64, flags ...string) []byte {
	t.Helper()
	var source, cases []byte
	for _, seed := range seeds {
		own := csmithSource(t, seed, "--max-funcs", "3", "--max-block-depth", "3", "--max-expr-complexity", "6",
			"--max-array-len-per-dim", "3", "--max-array-dim", "2", "--max-struct-fields", "5", "--quiet")
		source = append(source, csmithName.ReplaceAll(own, fmt.Appendf(nil, "${0}_%d", seed))...)
		cases = fmt.Appendf(cases, "case %d: program = main_%[1]d; break;\n", seed)
	}
	return compileCsmith(t, fmt.Appendf(source, csmithDriver, cases), flags)
}

// csmithName matches the names that a program declares at file scope.
var csmithName = regexp.MustCompile(`\b(?:(?:g_|func_|[SU])\d+|main|__undefined)\b`)

const csmithDriver = `
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int argc, char **argv) {
  struct itimerval limit = {.it_value = {atoi(argv[1]) / 1000, atoi(argv[1]) %% 1000 * 1000}};
  for (int n = 2; n < argc; n++, wait(0)) {
    int (*program)(void) = 0;
    switch (atol(argv[n])) {
      %s
    }
    if (fork() == 0) {
      setvbuf(stdout, 0, _IOFBF, BUFSIZ);
      printf("%%s ", argv[n]);
      setitimer(ITIMER_VIRTUAL, &limit, 0);
      return program();
    }
  }
}
`

func csmithSource(t testing.TB, seed uint64, options ...string) []byte {
	t.Helper()
	generate := exec.Command(testenv.Need(t, "csmith"), append(options, "--seed", fmt.Sprint(seed), "--no-argc")...)
	generate.Dir = t.TempDir() // it leaves a file there
	source, err := generate.Output()
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func compileCsmith(t testing.TB, source []byte, flags []string) []byte {
	t.Helper()
	testenv.NeedFile(t, "/usr/include/csmith/csmith.h", "libcsmith-dev")
	return testenv.Run(t, source, "clang-22", append(flags, "-w", "-I/usr/include/csmith", "-c", "-emit-llvm", "-o", "-", "-xc", "-")...)
}
