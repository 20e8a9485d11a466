package coro

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

func TestAsioGuide(t *testing.T) {
	t.Parallel()
	testenv.NeedAsio(t)
	for _, program := range []string{"clang++-22", "opt-22", "cmake", "make", "patch"} {
		testenv.Need(t, program)
	}
	const guide, example = "../../docs/guide-asio.md", "../../examples/asio"
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(example)))
	testenv.RunGuide(t, guide, dir, "PATH="+filepath.Dir(tenonPath(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	mentions(t, string(readFile(t, guide)), string(readFile(t, example+"/shrink.patch")))
}
