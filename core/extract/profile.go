package extract

import (
	"math"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// countRuns returns how often a profile saw each block run, or nil for a function with no entry count.
func countRuns(cfg *analysis.CFG) []float64 {
	calls, counted := analysis.EntryCount(cfg.F)
	if !counted {
		return nil
	}
	q := analysis.NewFrequencies(analysis.NewLoopForest(analysis.NewDomTree(cfg)))
	runs := make([]float64, cfg.NumBlocks())
	for _, b := range cfg.ReversePostorder() {
		runs[b] = q.Of(b) * float64(calls)
	}
	return runs
}

// followProfile gives the new function its entry count, and returns the weights of the exits, or null.
func (r *rewriter) followProfile() ir.MD {
	f, g, m := r.f, r.callee, r.f.Module
	weighed := len(r.returning()) > 1 && slices.ContainsFunc(r.Blocks, func(b ir.Block) bool { return f.Attached(f.Last(b), ir.AttachProf) != 0 })
	if r.runs == nil && !weighed {
		return 0
	}
	q := analysis.NewFrequencies(analysis.NewLoopForest(r.calleeDominators()))
	var calls float64
	if r.runs != nil {
		r.runs = extend(r.runs, f.NumBlocks())
		calls = r.runs[r.header] / q.Of(r.copyOf(r.header.Value()).Block())
		r.runs[r.header] = calls
		count := ir.ConstMD(m.Int(ir.I64, int64(min(math.Round(calls), math.MaxInt64/2))))
		g.Attachments = m.Attach(g.Attachments, ir.AttachProf, m.Node(ir.Tuple, m.String("function_entry_count"), count))
	}
	if !weighed {
		return 0
	}
	// Weights are counts where there are any and they fit, and otherwise shares.
	if calls < 1 || calls > math.MaxInt32 {
		calls = 1 << 30
	}
	weights := []ir.MD{m.String("branch_weights")}
	for _, stub := range r.stubs[:len(r.returning())] {
		weights = append(weights, ir.ConstMD(m.Int(ir.I32, int64(math.Round(min(q.Of(stub), 1)*calls)))))
	}
	return m.Node(ir.Tuple, weights...)
}
