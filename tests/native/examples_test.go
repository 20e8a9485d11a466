//go:build linux && amd64

package native

import (
	"bufio"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
)

func TestSQLiteGuide(t *testing.T) {
	t.Parallel()
	if path := testenv.Run(t, nil, "cc", "-print-file-name=libsqlite3.a"); !bytes.HasPrefix(path, []byte("/")) {
		testenv.Missing(t, "libsqlite3-dev")
	}
	root, dir := build.Root(), userModule(t)
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(root, "examples", "sqlite"))))
	testenv.RunGuide(t, filepath.Join(root, "docs", "guide-sqlite.md"), dir)
}

func TestHotReloadExample(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "cc")
	program, err := here.build("hotreload", "build", "./examples/hotreload")
	must(t, err)
	original, err := os.ReadFile(filepath.Join(build.Root(), "examples/hotreload/plugin/greeting.c"))
	must(t, err)
	source := write(t, "greeting.c", original)
	cmd := here.command(t, program, source)
	out, err := cmd.StdoutPipe()
	must(t, err)
	cmd.Stderr = cmd.Stdout
	must(t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()

	lines := bufio.NewScanner(out)
	await := func(prefix string) {
		t.Helper()
		for lines.Scan() {
			if strings.HasPrefix(lines.Text(), prefix) {
				return
			}
		}
		t.Fatalf("the program ended without printing %q", prefix)
	}
	await("hello, tick 1")
	must(t, os.WriteFile(source, bytes.Replace(original, []byte("return text;"), []byte("const char *gone(void); return gone();"), 1), 0o600))
	await("undefined symbol: gone")
	await("hello, tick")
	must(t, os.WriteFile(source, bytes.Replace(original, []byte("hello"), []byte("changed"), 1), 0o600))
	await("changed, tick")
}
