package allocopt

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
)

// A Frame is one level of inlining: a function of the source program, and a place in it.
type Frame struct {
	Function string `json:"function"`
	diag.Position
}

// maxInlining is the most levels of inlining that are listed for one location.
const maxInlining = 64

// An Inlining expands the debug locations of one module, at a constant cost for each however deep
// it is. The zero value is ready to use.
type Inlining struct{ known map[ir.MD][]Frame }

// Frames returns the levels of inlining of a location, from the function that holds it inwards. Of
// more than 64, it keeps the outer 63 and the innermost. The result is shared, and must not be changed.
func (c *Inlining) Frames(m *ir.Module, location ir.MD) []Frame {
	if c.known == nil {
		c.known = map[ir.MD][]Frame{0: {}}
	}
	var chain []ir.MD
	for ; c.known[location] == nil; location = m.Field(location, ir.FieldInlinedAt) {
		c.known[location], chain = []Frame{}, append(chain, location) // ends the walk if the chain is a circle
	}
	frames := c.known[location]
	for _, inner := range slices.Backward(chain) {
		// Julia ends the names of inlined functions with a semicolon.
		name := strings.TrimSuffix(m.StringField(m.SubprogramOf(inner), ir.FieldName), ";")
		frames = slices.Concat(frames[:min(len(frames), maxInlining-1)], []Frame{{name, m.SourcePosition(inner)}})
		c.known[inner] = frames
	}
	return frames
}

func atFrame(frames []Frame, n int) string {
	if n >= len(frames) || frames[n].Line == 0 {
		return ""
	}
	return " at " + frames[n].File + ":" + strconv.Itoa(frames[n].Line)
}
