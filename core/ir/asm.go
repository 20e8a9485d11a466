package ir

import (
	"iter"
	"strings"
)

// An AsmTarget is the processor that module-level assembly is for. The zero value is the module's own.
type AsmTarget struct{ Features, CPU string }

// asmChange says that a module's Asm is for another target from a byte on.
type asmChange struct {
	start  int
	target AsmTarget
}

// AppendAsm adds lines of module-level assembly.
func (m *Module) AppendAsm(target AsmTarget, lines string) {
	if lines == "" {
		return
	}
	var current AsmTarget
	if n := len(m.asmChanges); n > 0 {
		current = m.asmChanges[n-1].target
	}
	if target != current {
		// The list may be shared with a clone, so it is never extended in place.
		n := len(m.asmChanges)
		m.asmChanges = append(m.asmChanges[:n:n], asmChange{len(m.Asm), target})
	}
	if !strings.HasSuffix(lines, "\n") {
		lines += "\n"
	}
	m.Asm += lines
}

// AsmRuns yields the module's Asm in runs of lines, each with its target.
func (m *Module) AsmRuns() iter.Seq2[AsmTarget, string] {
	return func(yield func(AsmTarget, string) bool) {
		var run asmChange
		for _, next := range m.asmChanges {
			if next.start > len(m.Asm) {
				break
			}
			if next.start > run.start && !yield(run.target, m.Asm[run.start:next.start]) {
				return
			}
			run = next
		}
		if run.start < len(m.Asm) {
			yield(run.target, m.Asm[run.start:])
		}
	}
}
