package diag

import (
	"slices"
	"strings"
)

// Lines finds many places in one source, each in logarithmic time.
type Lines struct {
	name   string
	starts []int
}

// Lines indexes the source's lines.
func (s Source) Lines() *Lines {
	l := &Lines{name: s.Name}
	for start := 0; start < len(s.Text); {
		l.starts = append(l.starts, start)
		n := strings.IndexByte(s.Text[start:], '\n')
		if n < 0 {
			break
		}
		start += n + 1
	}
	return l
}

// Position returns the place of a byte offset. A negative offset, or a source with no lines, gives only the file's name.
func (l *Lines) Position(offset int) Position {
	line, _ := slices.BinarySearch(l.starts, offset+1)
	if line == 0 {
		return Position{File: l.name}
	}
	return Position{File: l.name, Line: line, Column: offset - l.starts[line-1] + 1}
}
