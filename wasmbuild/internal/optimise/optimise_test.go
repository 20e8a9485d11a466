package optimise_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tenon/tenon/wasmbuild/internal/optimise"
)

// run returns what a command prints, and how many pages of memory it ends with.
func run(t *testing.T, module []byte, mostPages uint32) (printed string, pages uint32) {
	t.Helper()
	host := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfig().WithMemoryLimitPages(mostPages))
	wasi_snapshot_preview1.MustInstantiate(t.Context(), host)
	var out strings.Builder
	instance, err := host.InstantiateWithConfig(t.Context(), module, wazero.NewModuleConfig().WithStdout(&out).WithStderr(&out))
	if err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	return out.String(), instance.Memory().Size() >> 16
}

func toolchain() string {
	if optimise.Knows(runtime.Version()) {
		return "local"
	}
	return optimise.Toolchain
}

func TestAnOptimisedProgramPrintsTheSame(t *testing.T) {
	path := filepath.Join(t.TempDir(), "program.wasm")
	build := exec.Command("go", "build", "-o", path, "testdata/program.go")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOTOOLCHAIN="+toolchain())
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	original, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	module, err := optimise.Module(original, optimise.Toolchain)
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(module, []byte("testdata/program.go")) {
		t.Errorf("the names of files are still there: teach the package the tables of %s", optimise.Toolchain)
	}

	want, needed := run(t, original, 1<<16)
	if !strings.HasPrefix(want, strings.Repeat("1", 100)+" 2000 0 7113 24\ntrue\ninlined into a wrapper <nil>\ndirect runtime error: index out of range") || !strings.HasSuffix(want, " 101 111\n39\n") {
		t.Fatalf("the original printed\n%s", want)
	}
	// With a limit, the memory cannot grow ahead, and must still grow as far as it can.
	for _, mostPages := range []uint32{1 << 16, needed + needed/10} {
		if got, _ := run(t, module, mostPages); got != want {
			t.Errorf("in %d pages, got\n%s\nwant\n%s", mostPages, got, want)
		}
	}
}

func TestAnotherReleaseOfGoIsAnError(t *testing.T) {
	if _, err := optimise.Module(nil, "go1.99.0"); err == nil {
		t.Error("the module would have shipped as it is")
	}
}
