package extract

import (
	"math"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A profile holds how often each block and edge runs for one call of the function, and is kept up
// to date as regions go. It is empty for a function with neither an entry count nor branch weights.
type profile struct {
	blocks []float64
	edges  [][]float64 // by block: the chance of each successor
}

func newProfile(cfg *analysis.CFG) *profile {
	f := cfg.F
	_, counted := analysis.EntryCount(f)
	if !counted && !hasWeights(f, cfg.ReversePostorder()) {
		return &profile{}
	}
	q := analysis.NewFrequencies(analysis.NewLoopForest(analysis.NewDomTree(cfg)))
	p := &profile{make([]float64, cfg.NumBlocks()), make([][]float64, cfg.NumBlocks())}
	for _, b := range cfg.ReversePostorder() {
		p.blocks[b], p.edges[b] = q.Of(b), q.Probabilities(b)
	}
	return p
}

func hasWeights(f *ir.Function, blocks []ir.Block) bool {
	return slices.ContainsFunc(blocks, func(b ir.Block) bool { return f.Attached(f.Last(b), ir.AttachProf) != 0 })
}

// followProfile gives the new function its entry count, and returns the weights of the exits, or null.
func (r *rewriter) followProfile() ir.MD {
	f, m, p := r.f, r.f.Module, r.profile
	if p.blocks == nil {
		return 0
	}
	p.blocks, p.edges = extend(p.blocks, f.NumBlocks()), extend(p.edges, f.NumBlocks())
	entries, exits := p.blocks[r.header], make([]float64, len(r.Exits))
	for _, b := range r.Blocks {
		edge := 0
		for to := range f.Successors(b) {
			flow := float64(p.blocks[b] * p.edges[b][edge])
			if edge++; to == r.header {
				entries -= flow
			} else if !r.inside(to) {
				exits[r.blocks[to].exit-1] += flow
			}
		}
	}
	var total float64
	for n, exit := range r.Exits {
		for _, from := range exit.from {
			if exit.Block == 0 {
				exits[n] += p.blocks[from]
			}
		}
		total += exits[n]
	}
	entries = max(entries, 0)
	count, counted := analysis.EntryCount(f)
	if counted {
		calls := int64(min(math.Round(entries*float64(count)), math.MaxInt64/2))
		node := m.Node(ir.Tuple, m.String("function_entry_count"), ir.ConstMD(m.Int(ir.I64, calls)))
		r.callee.Attachments = m.Attach(r.callee.Attachments, ir.AttachProf, node)
	}
	// Weights are counts where there are any and they fit, and otherwise shares.
	scale := total * float64(count)
	if !counted || scale < 1 || scale > math.MaxInt32 {
		scale = 1 << 30
	}
	weights := []ir.MD{m.String("branch_weights")}
	for n := range exits {
		if total > 0 {
			exits[n] /= total
		}
		weights = append(weights, ir.ConstMD(m.Int(ir.I32, int64(math.Round(exits[n]*scale)))))
	}
	p.blocks[r.header], p.edges[r.header] = entries, exits
	if len(exits) < 2 || total == 0 || !counted && !hasWeights(f, r.Blocks) {
		return 0
	}
	return m.Node(ir.Tuple, weights...)
}
