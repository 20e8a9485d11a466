package tenon

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// ExplainOptimisedFrames is [ExplainFrames] for the frames that default<O1> would make. It works on a copy of the module.
func ExplainOptimisedFrames(m *ir.Module, function string, options Options) (FrameReport, error) {
	if !slices.ContainsFunc(m.Functions(), isUnsplit) {
		return ExplainFrames(m, FramesOptions{Jobs: options.Jobs, Function: function})
	}
	var frames []Frame
	m = m.Clone()
	run := runnerOn(m, options)
	err := inlineAndSplit(m, "coro-early", run, func(split string) error {
		planned, err := ExplainFrames(m, FramesOptions{Jobs: options.Jobs, Elide: true})
		if err == nil {
			err = run(split)
		}
		// A coroutine that waits for a later round is planned again then.
		frames = append(frames, slices.DeleteFunc(planned.Frames, func(f Frame) bool { return isUnsplit(m.LookupFunction(f.Function)) })...)
		return err
	})
	if err != nil {
		return FrameReport{}, err
	}
	return NewFrameReport(frames).Only(function)
}

// ExplainOptimisedAllocs is [ExplainAllocs] for a module as heap-to-stack finds it in default<O1>: after inlining,
// and with its coroutines split and elided. It works on a copy of the module.
func ExplainOptimisedAllocs(m *ir.Module, function string, options Options) (AllocReport, error) {
	m = m.Clone()
	run := runnerOn(m, options)
	err := inlineAndSplit(m, "coro-early", run, run)
	if err == nil {
		err = run("globaldce")
	}
	if err != nil {
		return AllocReport{}, err
	}
	return ExplainAllocs(m, function, options)
}

// runnerOn returns a function that runs pipelines on a verified module.
func runnerOn(m *ir.Module, options Options) func(string) error {
	return func(pipeline string) error {
		_, err := Opt(m, pipeline, OptOptions{Jobs: options.Jobs, Verified: true})
		return err
	}
}
