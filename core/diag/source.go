package diag

import (
	"strings"
	"unicode/utf8"
)

// excerptWidth bounds the text shown on each side of a caret: a line of IR can be megabytes long.
const excerptWidth = 120

// Source is an input, kept so that a byte offset can become a line and column.
type Source struct {
	Name string
	Text string // empty for an input that has no lines
}

// At returns an error at a byte offset of the source, with its line as the excerpt.
// It takes time in proportion to the offset. A negative offset gives only the file's name.
func (s Source) At(offset int, message string) *Diagnostic {
	d := &Diagnostic{Position: Position{File: s.Name}, Severity: Error, Message: message}
	if offset < 0 || offset > len(s.Text) || s.Text == "" {
		return d
	}
	start := strings.LastIndexByte(s.Text[:offset], '\n') + 1
	d.Line = strings.Count(s.Text[:start], "\n") + 1
	d.Column = offset - start + 1

	before := s.Text[start:offset]
	after, _, _ := strings.Cut(s.Text[offset:], "\n")
	after = strings.TrimSuffix(after, "\r")
	if len(before) > excerptWidth {
		before = "..." + before[runeStart(before, len(before)-excerptWidth):]
	}
	if len(after) > excerptWidth {
		after = after[:runeStart(after, excerptWidth)] + "..."
	}
	d.Excerpt, d.Caret = before+after, len(before)+1
	return d
}

func runeStart(s string, i int) int {
	for limit := i - utf8.UTFMax; i > 0 && i > limit && !utf8.RuneStart(s[i]); {
		i--
	}
	return i
}
