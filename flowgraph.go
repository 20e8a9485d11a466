package tenon

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// A FlowGraph is the control flow of one function.
type FlowGraph struct {
	Function string      `json:"function"`
	Blocks   []FlowBlock `json:"blocks"`
	Edges    []FlowEdge  `json:"edges"`
}

// A FlowBlock is a block of a FlowGraph. The first is the entry.
type FlowBlock struct {
	// Name is the block's name or number, without "%".
	Name string `json:"name"`
	// Instructions leave out debug records.
	Instructions []string      `json:"instructions"`
	Location     diag.Position `json:"location"`
	Reachable    bool          `json:"reachable"`
	// Loop is the header of the innermost loop around the block, which may be the block itself, or "".
	Loop      string `json:"loop"`
	LoopDepth int    `json:"loopDepth"`
	// Cold says why the block seldom runs, or is "".
	Cold string `json:"cold"`
	// Frequency estimates how often the block runs for each call.
	Frequency float64 `json:"frequency"`
}

// A FlowEdge leads from one block of a FlowGraph to another.
type FlowEdge struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Label is "true", "false", "default", the value of a case, "unwind", or "".
	Label string `json:"label"`
	// Back says that the edge closes a loop.
	Back bool `json:"back"`
}

// ControlFlow returns the graph of a function of a verified module, with its loops and cold blocks marked.
func ControlFlow(m *ir.Module, function string) (graph FlowGraph, err error) {
	defer contain(&err, "drawing control flow")
	f, err := oneDefinitionNamed(m, function)
	if err != nil {
		return graph, err
	}
	cfg := analysis.NewCFG(f)
	loops := analysis.NewLoopForest(analysis.NewDomTree(cfg))
	frequencies, cold, printer := analysis.NewFrequencies(loops), extract.ColdBlocks(cfg), text.NewPrinter(m)
	lines := sourceRanges{}
	var numbers ir.Numbers
	numbers.Compute(f)
	graph = FlowGraph{Function: functionLabels(m)(f), Edges: []FlowEdge{}}
	for b := range f.Blocks() {
		block := FlowBlock{Name: numbers.Label(f, b.Value()), Reachable: cfg.Reachable(b), Cold: cold[b].String(), Frequency: frequencies.Of(b)}
		block.Location, _ = lines.of(f, []ir.Block{b})
		if loop := loops.LoopOf(b); loop != nil {
			block.Loop, block.LoopDepth = numbers.Label(f, loop.Header.Value()), loop.Depth
		}
		for i := range f.Insts(b) {
			if !f.Op(i).IsDebug() {
				block.Instructions = append(block.Instructions, printer.Inst(f, i))
			}
		}
		for n, v := range f.Operands(f.Last(b)) {
			if to := v.Block(); to != 0 {
				back := block.Reachable && loops.Dom.Dominates(to, b)
				graph.Edges = append(graph.Edges, FlowEdge{block.Name, numbers.Label(f, v), edgeLabel(f, f.Last(b), n, printer), back})
			}
		}
		graph.Blocks = append(graph.Blocks, block)
	}
	return graph, nil
}

func edgeLabel(f *ir.Function, terminator ir.Inst, operand int, printer *text.Printer) string {
	switch op := f.Op(terminator); {
	case op == ir.OpBr:
		return [...]string{"", "true", "false"}[operand]
	case op == ir.OpSwitch && operand == 1:
		return "default"
	case op == ir.OpSwitch:
		return printer.Value(f, f.Operand(terminator, operand-1))
	case f.UnwindDest(terminator).Value() == f.Operand(terminator, operand):
		return "unwind"
	}
	return ""
}
