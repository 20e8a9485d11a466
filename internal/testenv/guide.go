package testenv

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// RunGuide runs each command of a page's console blocks in a folder, with more environment.
// A command follows "$ ", and must succeed and print the lines under it. "..." in those stands for any text.
func RunGuide(t *testing.T, page, dir string, env ...string) {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r", ""), -1)
	if blocks == nil {
		t.Fatalf("%s has no console block", page)
	}
	for _, block := range blocks {
		for _, step := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			cmd := exec.CommandContext(t.Context(), Need(t, "bash"), "-o", "pipefail", "-c", command)
			var stderr strings.Builder
			cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
			// A reader's shell is not inside the make that runs the tests.
			cmd.Env = append(cmd.Env, "MAKEFLAGS=", "MAKELEVEL=")
			got, err := cmd.Output()
			pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), `\.\.\.`, ".*") + "$"
			if err != nil || !regexp.MustCompile(pattern).MatchString(strings.TrimSpace(string(got))) {
				t.Errorf("%s: %v\n%s%s\nwant\n%s", command, err, got, &stderr, want)
			}
		}
	}
}
