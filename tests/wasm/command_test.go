package wasm

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
)

var wine = flag.String("wine", "", "run the Windows build under this `program`")

func TestTheCommand(t *testing.T) {
	folder := t.TempDir()
	must(build.Native(folder))
	for name, path := range map[string]string{"faults.ll": "testdata/faults.ll", "counter.ll": "../../examples/edge/counter.ll"} {
		must(0, os.WriteFile(filepath.Join(folder, name), []byte(read(path)), 0o666))
	}
	path := "PATH=" + folder + string(filepath.ListSeparator) + os.Getenv("PATH")
	const run = "tenon run --target wasm32-wasi "
	for _, c := range []struct{ script, want string }{
		{"tenon compile --target wasm32-wasi -o a.wasm counter.ll && tenon run a.wasm", `4\n5\n6\n0`},
		{"cp counter.ll UPPER.LL && tenon compile -o named.wasm UPPER.LL && tenon run named.wasm", `4\n5\n6\n0`},
		{"tenon compile --target wasm32-wasi -c -o a.o counter.ll && tenon run a.o", `4\n5\n6\n0`},
		{"echo in | " + run + "faults.ll -- echo out", `out\nin\n3`},
		{run + "faults.ll -- divide", `tenon: error: trap: integer divide by zero\n  in divide\n  in main\n.*134`},
		{run + "faults.ll -- recurse", `tenon: error: stack overflow: calls nest too deeply\n.*134`},
		{run + "--stack-size 64K faults.ll -- frames", `tenon: error: stack overflow: the stack in memory is full\n  in frames\n.*134`},
		{run + "--max-memory 8M faults.ll -- hoard", `tenon: error: out of memory: the program asked for \d+ bytes, and may have 8388608\n.*134`},
		{run + "--timeout 100ms faults.ll -- tree", `tenon: error: the time limit was reached\n.*134`},
		{run + "-l absent counter.ll", `tenon: error: cannot find libabsent.a for WebAssembly in .*\n1`},
		{"tenon compile --target wasm64-wasi -o a.wasm counter.ll", `.*Tenon makes wasm32, not wasm64.*\n2`},
	} {
		cmd := exec.Command(testenv.Need(t, "bash"), "-c", c.script+"; printf $?")
		cmd.Dir, cmd.Env = folder, append(os.Environ(), path)
		if got, _ := cmd.CombinedOutput(); !regexp.MustCompile("(?s)^" + c.want + "$").Match(got) {
			t.Errorf("%s\n got %q\nwant %s", c.script, got, c.want)
		}
	}
	t.Run("the manual", func(t *testing.T) {
		testenv.NeedWASI(t)
		testenv.Need(t, "clang-22")
		testenv.RunGuide(t, "../../docs/webassembly.md", folder, path)
	})
}

// randomBytes is the one function of bcryptprimitives.dll that Go's runtime needs. Wine has it only from release 8.15.
const randomBytes = `
__declspec(dllimport) unsigned char SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long size) { return SystemFunction036(bytes, size); }`

func TestWindowsRunsAGeneratorInTheSandbox(t *testing.T) {
	if *wine == "" {
		t.Skip("skipped: it needs -wine")
	}
	folder, prefix := t.TempDir(), t.TempDir()
	t.Setenv("WINEPREFIX", prefix)
	t.Setenv("WINEDEBUG", "-all")
	tenon := filepath.Join(folder, "tenon.exe")
	must(0, build.Command([]string{"GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0"}, "go", "build", "-o", tenon, "./cmd/tenon"))
	testenv.Run(t, nil, *wine, "wineboot")
	t.Cleanup(func() { _ = exec.Command("wineserver", "--wait").Run() }) // it writes to the prefix as it ends

	dll := filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll")
	if _, err := os.Stat(dll); err != nil {
		imports := filepath.Join(folder, "advapi32.lib")
		testenv.Run(t, nil, "llvm-dlltool-22", "-m", "i386:x86-64", "-l", imports, "-d", write(t, "a.def", []byte("LIBRARY advapi32.dll\nEXPORTS\nSystemFunction036\n")))
		testenv.Run(t, nil, "clang-22", "--target=x86_64-windows-msvc", "-fuse-ld=lld", "-shared", "-nostdlib", "-Wl,/noentry", "-o", dll, write(t, "a.c", []byte(randomBytes)), imports)
	}
	compare(t, string(testenv.Run(t, nil, *wine, tenon, "run", "../../examples/edge/counter.ll")), "4\n5\n6\n")
}
