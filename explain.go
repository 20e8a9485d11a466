package tenon

import "github.com/tenon/tenon/core/ir"

// An Explainer says what the passes would decide about a verified module, and why: see its methods
// Frames, Allocs and Regions. They change nothing. The zero value explains every function, on all cores.
type Explainer struct {
	// Jobs is the most cores to use; 0 means all.
	Jobs int
	// Function picks functions by their name in the IR, or by that in the source, with or without its
	// scopes, template arguments and parameters. It is an error if none has the name. "" picks all.
	Function string
}

// Frames is [ExplainFrames] with no further options.
func (e Explainer) Frames(m *ir.Module) (FrameReport, error) {
	return ExplainFrames(m, FramesOptions{Jobs: e.Jobs, Function: e.Function})
}

// ExplainAllocs is short for [Explainer.Allocs].
func ExplainAllocs(m *ir.Module, function string, options Options) (AllocReport, error) {
	return Explainer{options.Jobs, function}.Allocs(m)
}

// ExplainRegions is short for [Explainer.Regions].
func ExplainRegions(m *ir.Module, function string, options Options) (RegionReport, error) {
	return Explainer{options.Jobs, function}.Regions(m)
}
