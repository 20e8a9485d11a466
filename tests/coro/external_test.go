package coro

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

// TestLLVMsOwnTests splits each of LLVM 21's coroutine tests that opt-22 can split.
func TestLLVMsOwnTests(t *testing.T) {
	t.Parallel()
	dir, opt := t.TempDir(), testenv.Need(t, "opt-22")
	const folder = "llvm/test/Transforms/Coroutines"
	testenv.Run(t, nil, "tar", "-C", dir, "-xf", filepath.Join(testenv.External(t, "llvm-tests"), "tests.tar.xz"), folder)
	paths, err := filepath.Glob(filepath.Join(dir, folder, "*.ll"))
	if err != nil || len(paths) == 0 {
		t.Fatal("found no tests: ", err)
	}
	// In LLVM 22, llvm.coro.end has no result.
	oldEnd := regexp.MustCompile(`(?:%[-\w.$]+ = )?((?:tail |notail )?call|declare) i1 (\([^@\n]*\) )?@llvm\.coro\.end`)
	split := 0
	for _, path := range paths {
		module := oldEnd.ReplaceAll(readFile(t, path), []byte("$1 void $2@llvm.coro.end"))
		// These have functions that suspend and have no llvm.coro.begin. LLVM does not split them either.
		if name := filepath.Base(path); name == "coro-heap-elide.ll" || name == "coro-save-nomerge.ll" {
			continue
		}
		// It gives a local's address away before llvm.coro.begin, which LLVM then leaves pointing at the stack.
		if filepath.Base(path) == "coro-debug-coro-frame.ll" {
			continue
		}
		for _, passes := range []string{"cgscc(coro-split)", "coro-early,cgscc(coro-split),coro-cleanup"} {
			theirs := command{args: []string{opt, "-passes=" + passes, "-disable-output"}, stdin: module, env: []string{"LLVM_DISABLE_SYMBOLIZATION=1"}}
			if theirs.run(t) == (result{}) {
				split++
				t.Run(filepath.Base(path), func(t *testing.T) { lower(t, 22, module, passes) })
			}
		}
	}
	if t.Logf("%d of %d runs succeed with opt-22", split, 2*len(paths)); split < len(paths) {
		t.Error("too few to mean anything")
	}
}
