package julia

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
	"github.com/tenon/tenon/tests/internal/build"
)

func guideBlocks(t *testing.T, language string) (blocks []string) {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(build.Root(), "docs", "guide-julia.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("the guide has no block of %s", language)
	}
	return blocks
}

func TestGuide(t *testing.T) {
	examples, err := filepath.EvalSymlinks(filepath.Join(build.Root(), "examples", "julia"))
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(filepath.Join(examples, "queue.jl"))
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range guideBlocks(t, "julia") {
		if !strings.Contains(string(source), block) {
			t.Errorf("queue.jl does not have this:\n%s", block)
		}
	}
	eachJulia(t, func(t *testing.T, version, julia string) {
		bin := t.TempDir()
		for name, program := range map[string]string{"julia": julia, "tenon": tenonPath(t)} {
			if err := os.Symlink(program, filepath.Join(bin, name)); err != nil {
				t.Fatal(err)
			}
		}
		// The guide shows Julia 1.12. An older one names no types, and calls its runtime by address.
		essence := func(s string) string {
			if version == "1.12" {
				return s
			}
			return regexp.MustCompile(`\(\w+, |\(|(calls .*module|a call through .*)`).ReplaceAllString(s, "")
		}
		for _, block := range guideBlocks(t, "console") {
			command, want, _ := strings.Cut(strings.TrimPrefix(block, "$ "), "\n")
			shell := exec.CommandContext(t.Context(), testenv.Need(t, "bash"), "-c", command)
			shell.Dir, shell.Env = examples, append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			out, err := shell.CombinedOutput()
			if got := strings.ReplaceAll(string(out), examples+"/", ""); err != nil || essence(got) != essence(want) {
				t.Errorf("%s: %v\n%s\nthe guide shows\n%s", command, err, got, want)
			}
		}
	})
}
