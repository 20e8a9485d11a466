package diag

import (
	"strings"
	"testing"
)

func TestLinesAgreeWithAt(t *testing.T) {
	source := Source{Name: "a.ll", Text: "\n" + strings.Repeat("abc\n", stride/2-1) + "ab\n" + strings.Repeat("x", 3*stride) + "\n\nend"}
	lines := source.Lines()
	for offset := -1; offset <= len(source.Text); offset++ {
		if got, want := lines.Position(offset), source.At(offset, "").Position; got != want {
			t.Fatalf("offset %d is at %v, not %v", offset, got, want)
		}
	}
}
