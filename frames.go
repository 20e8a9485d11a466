package tenon

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/coro"
	"github.com/tenon/tenon/internal/symname"
)

// FramesOptions say what [ExplainFrames] explains.
type FramesOptions struct {
	// Jobs is the most cores to use; 0 means all.
	Jobs int
	// Function picks coroutines as [FrameReport.Only] does. "" is all of them.
	Function string
	// Elide explains coro-split<elide>, which keeps the frames of callees that are marked
	// coro_elide_safe inside their callers' frames.
	Elide bool
}

// A FrameReport lists coroutine frames, largest first.
type FrameReport struct {
	Frames []Frame `json:"frames"`
	// AlreadySplit names the coroutines that were split before Tenon saw them, and so are not listed.
	AlreadySplit []string `json:"alreadySplit,omitempty"`
}

// A Frame is what a coroutine keeps while it is suspended.
type Frame struct {
	coro.Frame
	// Name is the function's name as its source language spells it.
	Name string `json:"name"`
	// ShortName is Name without its result type, template arguments and parameters.
	ShortName string `json:"shortName"`
	// Source is the C++ file that was compiled, and CompilerSize the size of the compiler's own
	// frame. Both are empty when the input is IR, and the size also if the compiler drops the coroutine.
	Source       string `json:"source,omitempty"`
	CompilerSize uint64 `json:"compilerSize,omitempty"`
	// BuiltBy says whose frame a project's build has. It is empty for a single file.
	BuiltBy string `json:"builtBy,omitempty"`
}

// The values of Frame.BuiltBy.
const (
	BuiltByTenon   = "tenon"   // the frame has its Size
	BuiltByClang   = "clang"   // it has its CompilerSize
	BuiltByUnknown = "unknown" // another compiler lays it out, or the linker does
)

// NewFrameReport ranks frames, such as those of several modules.
func NewFrameReport(frames []Frame) FrameReport {
	frames = append([]Frame{}, frames...)
	slices.SortStableFunc(frames, func(a, b Frame) int { return cmp.Compare(b.Size, a.Size) })
	return FrameReport{Frames: frames}
}

// ExplainFrames says what the "coro" pass would keep in the frame of each coroutine of a verified
// module, where, and why. It changes nothing. A module whose coroutines have all been split
// already is an error, which says how to keep them whole.
func ExplainFrames(m *ir.Module, options FramesOptions) (report FrameReport, err error) {
	defer contain(&err, "explaining frames")
	plan := coro.ExplainOptions{Jobs: options.Jobs, Elide: options.Elide}
	if f := m.LookupFunction(options.Function); f != nil && f.HasAttr(ir.AttrPresplitCoroutine) {
		plan.Function = options.Function
	}
	planned, err := coro.Explain(m, plan)
	if err != nil {
		return report, err
	}
	frames := make([]Frame, len(planned))
	for i, frame := range planned {
		frames[i] = Frame{Frame: frame, Name: symname.Demangle(frame.Function), ShortName: symname.Short(frame.Function)}
	}
	report = NewFrameReport(frames)
	report.AlreadySplit = splitCoroutines(m)
	if len(frames) == 0 && len(report.AlreadySplit) > 0 {
		return FrameReport{}, m.Source.At(-1, fmt.Sprintf(
			"its coroutines, such as %s, are already split, so their frames are fixed and cannot be explained; "+
				"keep them whole with\n  clang++ -std=c++20 -O2 -g -Xclang -disable-llvm-passes -S -emit-llvm FILE.cpp",
			symname.Demangle(report.AlreadySplit[0])))
	}
	return report.Only(options.Function)
}

// splitCoroutines finds coroutines by the functions that a split leaves: NAME.resume and
// NAME.destroy, or NAME.resume.0. The optimiser may have removed the ramp and all parts but one,
// which is then known by how it is called.
func splitCoroutines(m *ir.Module) (names []string) {
	for _, f := range m.Definitions() {
		for _, suffix := range []string{".resume", ".destroy", ".cleanup"} {
			if name, ok := strings.CutSuffix(f.Name(), suffix); ok && isSwitchPart(f) {
				names = append(names, name)
			}
		}
		if name, ok := strings.CutSuffix(f.Name(), ".resume.0"); ok && f.Linkage.IsLocal() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isSwitchPart goes by the calling convention, or from LLVM 23 on, where that is C's, by the frame parameter.
func isSwitchPart(f *ir.Function) bool {
	m := f.Module
	return f.NumParams() == 1 && (f.CallConv == ir.CallFast || f.Linkage.IsLocal() && m.HasAttr(m.ParamAttrs(f.Attrs, 0), ir.AttrDereferenceable))
}

// Only returns the report of the coroutines with a name: that in the IR, or that in the source,
// with or without its scopes, template arguments and parameters. "" picks all. It is an error if none has the name.
func (r FrameReport) Only(name string) (FrameReport, error) {
	if name == "" {
		return r, nil
	}
	if frames := named(r.Frames, func(f Frame) string { return f.Function }, name); len(frames) > 0 {
		return FrameReport{Frames: frames}, nil
	}
	const mostListed = 8
	var known []string
	for _, f := range r.Frames {
		if bare := symname.Short(f.Function); len(known) < mostListed && !slices.Contains(known, bare) {
			known = append(known, bare)
		}
	}
	if known == nil {
		return FrameReport{}, fmt.Errorf("no coroutine is called %s; the input has none", name)
	}
	return FrameReport{}, fmt.Errorf("no coroutine is called %s; those with the largest frames are %s", name, strings.Join(known, ", "))
}
