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

// A location with more than maxInlining levels of inlining has only its outermost ones listed, and its innermost.
const (
	maxInlining     = 64
	outermostLevels = 8
)

// An Inlining expands the debug locations of one module, at a constant cost for each however deep
// it is. The zero value is ready to use.
type Inlining struct{ known map[ir.MD]expansion }

type expansion struct {
	frames []Frame
	depth  int
}

// Frames returns the levels of inlining of a location, from the function that holds it inwards. Of
// more than 64, it keeps the outer 8 and the innermost. The result is shared, and must not be changed.
func (c *Inlining) Frames(m *ir.Module, location ir.MD) []Frame {
	if c.known == nil {
		c.known = map[ir.MD]expansion{0: {frames: []Frame{}}}
	}
	var chain []ir.MD
	for ; c.known[location].frames == nil; location = m.Field(location, ir.FieldInlinedAt) {
		c.known[location], chain = c.known[0], append(chain, location) // ends the walk if the chain is cyclic
	}
	frames, depth := c.known[location].frames, c.known[location].depth
	for _, inner := range slices.Backward(chain) {
		// Julia ends the names of inlined functions with a semicolon.
		name := strings.TrimSuffix(m.StringField(m.SubprogramOf(inner), ir.FieldName), ";")
		if depth++; depth > maxInlining {
			frames = frames[:outermostLevels]
		}
		frames = slices.Concat(frames, []Frame{{name, m.SourcePosition(inner)}})
		c.known[inner] = expansion{frames, depth}
	}
	return frames
}

func atFrame(frames []Frame, n int) string {
	if n >= len(frames) || frames[n].Line == 0 {
		return ""
	}
	return " at " + frames[n].File + ":" + strconv.Itoa(frames[n].Line)
}
