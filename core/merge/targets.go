package merge

import (
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
)

// joinTargets gives the result the triple and the layout of the first input that has one in the newest release.
func (j *join) joinTargets() {
	var triple, layout *input
	for _, in := range j.inputs {
		if in.m.Triple != "" && (triple == nil || in.release > triple.release) {
			triple = in
		}
		if in.m.Layout().String() != "" && (layout == nil || in.release > layout.release) {
			layout = in
		}
	}
	if triple != nil {
		j.out.SetTriple(triple.m.Triple)
	}
	if layout != nil {
		_ = j.out.SetLayout(layout.m.Layout().String()) // it has been parsed before
	}
	for _, in := range j.inputs {
		if in.m.Triple != "" && in.m.Triple != j.out.Triple {
			j.compareTriples(in, triple)
		}
		own, joined := in.m.Layout(), j.out.Layout()
		switch {
		case own.String() == "" || own.String() == joined.String():
		case own.BigEndian != joined.BigEndian || own.BitSize(ir.Ptr) != joined.BitSize(ir.Ptr):
			j.conflict(diag.Error, in, -1, "the byte order or the size of a pointer differs from that of %s", layout.name())
		case in.release == layout.release: // releases add to the layout of a target
			j.conflict(diag.Warning, in, -1, "the data layout is %q, but that of %s is %q", own, layout.name(), joined)
		}
	}
}

// compareTriples lets vendors and versions differ. Another system is only a warning, as libraries such as CUDA's libdevice name their own.
func (j *join) compareTriples(in, chosen *input) {
	own, joined := in.m.Target(), chosen.m.Target()
	if joined.CanRun(own) {
		return
	}
	severity := diag.Warning
	if own.Arch != joined.Arch {
		severity = diag.Error
	}
	j.conflict(severity, in, -1, "the target is %s, but that of %s is %s", own, chosen.name(), joined)
}
