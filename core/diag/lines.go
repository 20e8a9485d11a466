package diag

import "strings"

// stride is how many bytes lie between two marks. Counting the lines of a stretch is much faster than listing them.
const stride = 1 << 10

// Lines finds many places in one source, each in constant time.
type Lines struct {
	source Source
	marks  []mark
}

// A mark is the number of the line that holds some offset, and where that line starts.
type mark struct{ line, start int }

// advance returns the mark of the offset to, given that of the offset from.
func (m mark) advance(text string, from, to int) mark {
	if n := strings.Count(text[from:to], "\n"); n > 0 {
		return mark{m.line + n, from + strings.LastIndexByte(text[from:to], '\n') + 1}
	}
	return m
}

// Lines indexes the source's lines.
func (s Source) Lines() *Lines {
	marks := append(make([]mark, 0, len(s.Text)/stride+1), mark{line: 1})
	for end := stride; end <= len(s.Text); end += stride {
		marks = append(marks, marks[len(marks)-1].advance(s.Text, end-stride, end))
	}
	return &Lines{s, marks}
}

// Position returns the place of a byte offset. A negative offset, or a source with no lines, gives only the file's name.
func (l *Lines) Position(offset int) Position {
	text := l.source.Text
	if offset < 0 || text == "" {
		return Position{File: l.source.Name}
	}
	// What lies past the end belongs to the last line.
	last := min(offset, len(text)-1)
	m := l.marks[last/stride].advance(text, last/stride*stride, last)
	return Position{File: l.source.Name, Line: m.line, Column: offset - m.start + 1}
}
