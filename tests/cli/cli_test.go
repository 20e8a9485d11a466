//go:build linux

package cli

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
)

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "tenon-cli")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if _, err := build.Native(folder); err != nil {
		log.Fatal(err)
	}
	if err := os.Setenv("PATH", folder+":"+os.Getenv("PATH")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

// folderWith returns a folder that holds small.ll, old.ll, and large.ll with so many variables.
func folderWith(t *testing.T, variables int) string {
	t.Helper()
	large := []byte("\n")
	for i := range variables {
		large = fmt.Appendf(large, "@g%d = global i8 0\n", i)
	}
	folder := t.TempDir()
	for name, data := range map[string][]byte{"large.ll": large, "small.ll": []byte("declare void @f()\n"), "old.ll": []byte("old\n")} {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o640); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestInShells(t *testing.T) {
	const full = "no space left on device\n1\n"
	bashComplete := func(line string) string {
		return `source <(tenon completion bash); COMP_LINE='` + line + `'; COMP_POINT=${#COMP_LINE}; _tenon; echo "${COMPREPLY[@]}"`
	}
	for _, c := range []struct{ name, shell, script, want string }{
		{"full disk", "bash", "tenon opt -S large.ll -o /dev/full; echo $?", "tenon: error: cannot write /dev/full: " + full},
		{"an output that is an input", "bash", "tenon compile -c -o small.ll small.ll; ln -s old.ll map; tenon link -o a --map map old.ll; cat small.ll old.ll",
			"tenon: error: small.ll is an input, which would be lost; choose another name for the output\n" +
				"tenon: error: map is an input, which would be lost; choose another name for the output\ndeclare void @f()\nold\n"},
		{"a script that names a device", "bash", "echo 'INPUT(/dev/zero)' >libz.so; tenon compile --target x86_64-linux-gnu -o a libz.so",
			"libz.so:1:7: error: /dev/zero is not a regular file\nINPUT(/dev/zero)\n      ^\n"},
		{"full standard output", "bash", "tenon explain regions --json small.ll >/dev/full; echo $?", "tenon: error: cannot write standard output: " + full},
		{"a write that fails midway", "bash", "ulimit -f 100; tenon opt large.ll -o old.ll; cat old.ll; ls -A",
			"tenon: error: cannot write old.ll: file too large\nold\nlarge.ll\nold.ll\nsmall.ll\n"},
		{"too large, in little memory", "bash", "truncate -s 3G huge.ll; ulimit -d 400000; tenon verify huge.ll",
			"huge.ll: error: the input has 3221225472 bytes; the limit is 2147483647\n"},
		{"over an old file", "bash", "ln old.ll kept; tenon opt small.ll -o old.ll; cat old.ll kept; ls -A",
			"\ndeclare void @f()\nold\nkept\nlarge.ll\nold.ll\nsmall.ll\n"},
		{"closed pipe", "bash", "tenon opt -S large.ll | true; echo ${PIPESTATUS[0]}", "141\n"},
		{"onto a mapped input", "bash", "cp large.ll copy; tenon opt large.ll -o large.ll; cmp copy large.ll; stat -c %a large.ll", "640\n"},
		{"through a link", "bash", "ln -s old.ll link; tenon opt -S small.ll -o link; readlink link; grep -c declare old.ll", "old.ll\n1\n"},
		{"through a link to nothing", "bash", "ln -s new link; tenon opt -S small.ll -o link; grep -c declare new", "1\n"},
		{"a write that fails behind a link to nothing", "bash", "ln -s new link; ulimit -f 100; tenon opt -S large.ll -o link; ls -A",
			"tenon: error: cannot write link: file too large\nlarge.ll\nlink\nold.ll\nsmall.ll\n"},
		{"a loop of links", "bash", "ln -s link link; tenon opt small.ll -o link", "tenon: error: cannot write link: too many levels of symbolic links\n"},
		{"onto standard input", "bash", "tenon opt -o small.ll <small.ll; cat small.ll", "\ndeclare void @f()\n"},
		{"an input that changes while standard output is written", "bash",
			"tenon opt -S large.ll | { read; echo >>large.ll; cat >/dev/null; }; echo ${PIPESTATUS[0]}",
			"tenon: error: large.ll changed while it was being read\n1\n"},
		{"named like code", "bash", "tenon opt small.ll -o x.wasm; head -c 2 x.wasm",
			"tenon: warning: x.wasm gets LLVM IR, as this command makes no code; tenon compile does\nBC"},
		{"appending", "bash", "tenon opt -S small.ll -o /dev/stdout >>old.ll; cat old.ll", "old\n\ndeclare void @f()\n"},
		{"named pipes", "bash", "mkfifo pipe; tenon opt -S <(cat small.ll) -o pipe & grep -c declare pipe; wait; stat -c %F pipe", "1\nfifo\n"},
		{"bitcode to a pipe", "bash", "tenon opt small.ll | tee bc | tenon opt -S; head -c 2 bc", "\ndeclare void @f()\nBC"},
		{"text to a terminal", "bash", "script -qc 'tenon opt small.ll' /dev/null | grep -c declare", "1\n"},
		{"help", "bash", "tenon help opt | head -1; tenon 2>/dev/null; echo $?", "usage: tenon opt [-passes=LIST] [-S] [-o OUT] [FLAGS] [IN...]\n2\n"},
		{"bash commands", "bash", bashComplete("tenon ex"), "extract explain\n"},
		{"bash passes", "bash", bashComplete("tenon opt in.ll -passes=dce,mem"), "dce,mem2reg\n"},
		{"bash files", "bash", bashComplete("tenon opt sm"), "\n"},
		{"zsh topics", "zsh", `compdef() {}; compadd() { shift; print $@ }; source <(tenon completion zsh); words=(tenon explain fr) CURRENT=3 PREFIX=fr; _tenon`, "frames\n"},
		{"fish flags", "fish", "tenon completion fish | source; complete -C 'tenon link --def'", "--define\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			cmd := exec.Command(testenv.Need(t, c.shell), "-c", c.script)
			cmd.Dir = folderWith(t, 20_000)
			if got, _ := cmd.CombinedOutput(); string(got) != c.want {
				t.Errorf("%s\ngot  %q\nwant %q", c.script, got, c.want)
			}
		})
	}
}

func TestASignalDuringAWriteLeavesNoTemporaryFile(t *testing.T) {
	folder := folderWith(t, 500_000)
	temporaries := func() []string {
		found, _ := filepath.Glob(filepath.Join(folder, ".tenon-*"))
		return found
	}
	// The write may end before the signal comes, so try until one is cut short.
	for range 20 {
		if err := os.WriteFile(filepath.Join(folder, "old.ll"), []byte("old\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command("tenon", "opt", "large.ll", "-o", "old.ll")
		cmd.Dir = folder
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan bool, 1)
		go func() { ended <- cmd.Wait() == nil }()
		for len(ended) == 0 && temporaries() == nil {
			continue
		}
		_ = cmd.Process.Signal(syscall.SIGTERM)
		<-ended
		if left := temporaries(); left != nil {
			t.Fatal("left behind: ", left)
		}
		if old, _ := os.ReadFile(filepath.Join(folder, "old.ll")); bytes.Equal(old, []byte("old\n")) {
			if got := cmd.ProcessState.Sys().(syscall.WaitStatus).Signal(); got != syscall.SIGTERM {
				t.Errorf("the process ended with %v", cmd.ProcessState)
			}
			return
		}
	}
	t.Error("no signal stopped a write")
}
