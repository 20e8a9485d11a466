// Package diag holds the positions and diagnostics that the IR and the linker
// report bad input with.
package diag

import (
	"errors"
	"strconv"
	"strings"
)

// Severity says whether a diagnostic stops the job.
type Severity string

// The severities. The zero value means Error.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Remark  Severity = "remark"
)

// Position is a place in an input. Line and Column count from 1, and are 0 where the input has no lines.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// String returns "file:line:column", less the parts that are unknown.
func (p Position) String() string {
	s := p.File
	if p.Line > 0 {
		s += ":" + strconv.Itoa(p.Line)
		if p.Column > 0 {
			s += ":" + strconv.Itoa(p.Column)
		}
	}
	return strings.TrimPrefix(s, ":")
}

// Diagnostic is one message about an input. A pointer to it is an error.
type Diagnostic struct {
	Position
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Function is the IR name of the function concerned, if there is one.
	Function string `json:"function,omitempty"`
	// Excerpt is the line of input, or the instruction, that the message is about.
	Excerpt string `json:"excerpt,omitempty"`
	// Caret is the byte of Excerpt to point at, from 1, or 0 for none.
	Caret int `json:"caret,omitempty"`
}

// Error returns "file:line:column: error: message", then the excerpt and its caret.
func (d *Diagnostic) Error() string {
	var b strings.Builder
	if place := d.Position.String(); place != "" {
		b.WriteString(place + ": ")
	}
	if d.Severity == "" {
		b.WriteString(string(Error))
	}
	b.WriteString(string(d.Severity) + ": ")
	if d.Function != "" {
		b.WriteString("in function @" + Printable(d.Function) + ": ")
	}
	b.WriteString(Printable(d.Message))
	if d.Excerpt != "" {
		b.WriteString("\n" + Printable(d.Excerpt))
	}
	if d.Caret > 0 && d.Caret <= len(d.Excerpt)+1 {
		b.WriteByte('\n')
		for _, r := range d.Excerpt[:d.Caret-1] {
			if r != '\t' {
				r = ' '
			}
			b.WriteRune(r)
		}
		b.WriteByte('^')
	}
	return b.String()
}

// Printable keeps control characters in text from the input from driving a terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' || r >= 0x7f && r < 0xa0 {
			return '?'
		}
		return r
	}, s)
}

// List is several diagnostics as one error.
type List []*Diagnostic

// Error returns the diagnostics, one after another.
func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap lets errors.As find the first diagnostic.
func (l List) Unwrap() []error {
	errs := make([]error, len(l))
	for i, d := range l {
		errs[i] = d
	}
	return errs
}

// Err returns the list if it holds an error, and nil if it holds only warnings and remarks.
func (l List) Err() error {
	for _, d := range l {
		if d.Severity == Error || d.Severity == "" {
			return l
		}
	}
	return nil
}

// From returns the diagnostics in err. Any other error becomes a diagnostic with no position.
func From(err error) List {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all List
		for _, e := range joined.Unwrap() {
			all = append(all, From(e)...)
		}
		return all
	}
	if d, ok := errors.AsType[*Diagnostic](err); ok {
		return List{d}
	}
	return List{{Severity: Error, Message: err.Error()}}
}
