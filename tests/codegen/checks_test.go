package codegen

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon"
)

// expectations is added to each check that is written in IR. Its main calls @run, and prints how many calls of @expect there were.
const expectations = `
@expect.count = internal global i32 0
@expect.wrong = private constant [27 x i8] c"number %d is %ld, not %ld\0A\00"
@expect.total = private constant [10 x i8] c"%d checks\00"
declare i32 @printf(ptr, ...)
define void @expect(i64 %got, i64 %want) {
  %before = atomicrmw add ptr @expect.count, i32 1 monotonic
  %same = icmp eq i64 %got, %want
  br i1 %same, label %done, label %say
say:
  call i32 (ptr, ...) @printf(ptr @expect.wrong, i32 %before, i64 %got, i64 %want)
  br label %done
done:
  ret void
}
define i32 @main() {
  call void @run()
  %count = load i32, ptr @expect.count
  call i32 (ptr, ...) @printf(ptr @expect.total, i32 %count)
  ret i32 0
}
`

// Each file of testdata/checks is a program that checks itself. It runs on both machines, unless its name ends in that of one.
// Every expectation in it is reached once.
func TestChecks(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		for _, path := range must(filepath.Glob("testdata/checks/*.[lc]*")) {
			if parts := strings.Split(filepath.Base(path), "."); len(parts) == 3 && parts[1] != string(a) {
				continue
			}
			t.Run(filepath.Base(path), func(t *testing.T) {
				source := string(must(os.ReadFile(path)))
				want := fmt.Sprint(strings.Count(source, "call void @expect(")+strings.Count(source, "EXPECT("), " checks")
				modules := [][]byte{[]byte(source + expectations)}
				if filepath.Ext(path) == ".c" {
					modules = [][]byte{a.clang(t, path, "-O0"), a.clang(t, path, "-O2")}
				}
				for n, module := range modules {
					a.expect(t, want, a.link(t, a.compile(t, module, tenon.CompileOptions{Features: a.features(uint64(n))})))
				}
			})
		}
	})
}

// The argument of guards.c says how it overruns its stack.
func TestGuardsStopAProgram(t *testing.T) {
	onEachMachine(t, func(t *testing.T, a machine) {
		for _, level := range []string{"-O0", "-O2"} {
			module := a.clang(t, "testdata/guards.c", level, "-fstack-protector-strong", "-U_FORTIFY_SOURCE")
			program := a.link(t, a.compile(t, module, tenon.CompileOptions{}))
			a.expect(t, "returned", program, "fits")
			for how, want := range map[string]string{
				"array": "stack smashing detected", "dynamic": "stack smashing detected", "tail": "stack smashing detected",
				"large": "stopped in the guard", "aligned": "stopped in the guard", "variable": "stopped in the guard", "steps": "stopped in the guard",
			} {
				if out, err := a.try(t, patience, t.TempDir(), program, how); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%s %s: got %q and %v, want %s", level, how, out, err, want)
				}
			}
		}
	})
}
