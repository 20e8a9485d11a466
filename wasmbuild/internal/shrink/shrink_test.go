package shrink_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/tenon/tenon/wasmbuild/internal/shrink"
)

func TestAShrunkProgramStillUnwinds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "unwind.wasm")
	build := exec.Command("go", "build", "-o", path, "testdata/unwind.go")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	module, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if module, err = shrink.Module(module, runtime.Version()); err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(module, []byte("testdata/unwind.go")) {
		t.Errorf("the names of files are still there: teach the package the tables of %s", runtime.Version())
	}

	host := wazero.NewRuntime(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), host)
	var out bytes.Buffer
	_, err = host.InstantiateWithConfig(t.Context(), module, wazero.NewModuleConfig().WithStdout(&out).WithStderr(&out))
	want := "true\ninlined into a wrapper <nil>\ndirect runtime error: index out of range [2000] with length 2000\n"
	if err != nil || out.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &out, want)
	}
}
