package service

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/core/ir"
)

type surveyResult struct {
	Functions []tenon.FunctionSummary `json:"functions"`
	Graph     *tenon.FlowGraph        `json:"graph,omitempty"`
	Regions   []tenon.Region          `json:"regions"`
}

// survey answers three calls from one reading of the module, which is most of what each costs.
func survey(_ *job, m *ir.Module, o functionOptions) (surveyResult, error) {
	result := surveyResult{Functions: tenon.Functions(m), Regions: []tenon.Region{}}
	if len(result.Functions) == 0 {
		return result, nil
	}
	name := o.Function
	if !slices.ContainsFunc(result.Functions, func(f tenon.FunctionSummary) bool { return f.Function == name }) {
		name = slices.MaxFunc(result.Functions, func(a, b tenon.FunctionSummary) int { return cmp.Compare(a.Blocks, b.Blocks) }).Function
	}
	graph, err := tenon.ControlFlow(m, name)
	if err != nil {
		return result, err
	}
	report, err := tenon.ExplainRegions(m, name, tenon.Options{})
	result.Graph, result.Regions = &graph, report.Regions
	return result, err
}
