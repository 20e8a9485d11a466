package scalar_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/irtest"
	"github.com/tenon/tenon/core/text"
)

// TestPasses runs the cases in testdata. A file starts with what its cases share. A case starts with
// "=== pipeline: what it shows", and its "; want:" lines are the pieces for irtest.Expect, from the first definition on.
func TestPasses(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases", err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		cases := strings.Split(string(data), "\n=== ")
		for _, c := range cases[1:] {
			title, source, _ := strings.Cut(c, "\n")
			t.Run(title, func(t *testing.T) {
				var wanted []string
				for line := range strings.Lines(source) {
					if piece, ok := strings.CutPrefix(line, "; want: "); ok {
						wanted = append(wanted, strings.TrimSpace(piece))
					}
				}
				if len(wanted) == 0 {
					t.Fatal("the case wants nothing")
				}
				pipeline, _, _ := strings.Cut(title, ": ")
				m := irtest.Parse(t, cases[0]+"\n"+source)
				optimise(t, m, pipeline)
				_, definitions, _ := strings.Cut(text.String(m), "\ndefine")
				irtest.Expect(t, definitions, wanted...)
			})
		}
	}
}
