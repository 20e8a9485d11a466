package main

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tenon/tenon/internal/testenv"
)

const root = "../.."

func read(t *testing.T, patterns ...string) (all string) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			all += strings.ReplaceAll(string(data), "\r", "")
		}
	}
	return all
}

// blocks returns the fenced blocks of a page that are in a language.
func blocks(t *testing.T, page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```(?:"+language+")\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("%s has no block of %s", page, language)
	}
	return found
}

func TestGuidesCommandsPrintWhatItShows(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("skipped: sprig run needs Linux")
	}
	testenv.Need(t, "gdb")
	testenv.RunGuide(t, filepath.Join(root, "docs/guide-language.md"), root, "TMPDIR="+t.TempDir())
}

func TestCodeInTheDocsComesFromTestedPrograms(t *testing.T) {
	flatten := func(s string) string { return strings.Join(strings.Fields(s), " ") }
	programs := flatten(read(t, "examples/sprig/*.*", "examples/ownpass/*.go", "core/*/example_test.go"))
	for _, page := range []string{"docs/guide-language.md", "docs/go-api.md"} {
		for _, block := range blocks(t, page, "go|sprig") {
			if !strings.Contains(programs, flatten(block)) {
				t.Errorf("%s shows code that no example has:\n%s", page, block)
			}
		}
	}
}
