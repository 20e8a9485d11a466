package tenon

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// A RegionReport lists regions, function by function.
type RegionReport struct {
	Regions []Region `json:"regions"`
}

// A RegionKind says who picked a region.
type RegionKind string

// The kinds of region.
const (
	LoopRegion   RegionKind = "loop"
	ColdRegion   RegionKind = "cold"
	ChosenRegion RegionKind = "chosen"
)

// A Region is a part of a function, with what it would take to make it a function of its own.
type Region struct {
	Function string     `json:"function"`
	Kind     RegionKind `json:"kind"`
	// Blocks are names or numbers, without "%". The first is the header.
	Blocks []string `json:"blocks"`
	// Inputs and Outputs are values as the text spells them.
	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
	// Exits are the blocks that follow, as "%name", or "ret" or "resume".
	Exits []string `json:"exits"`
	// Eligible says that the region can move, and Outlined that its pass, or Extract, does move it.
	Eligible bool   `json:"eligible"`
	Outlined bool   `json:"outlined"`
	Reason   string `json:"reason"`
	// Refusal is nil for an eligible region.
	Refusal *RegionRefusal `json:"refusal,omitempty"`
	// Location is the region's first line in the source program, and LastLine its last. Both are zero without debug info.
	Location diag.Position `json:"location"`
	LastLine int           `json:"lastLine"`
	Cost     extract.Cost  `json:"cost"`
	// Depth is 1 for an outermost loop.
	Depth int `json:"depth,omitempty"`
	// Cold says why a cold region is one.
	Cold string `json:"cold,omitempty"`
	// NewFunction is the name of the function that Extract made.
	NewFunction string `json:"newFunction,omitempty"`
}

// A RegionRefusal names the kind of reason for which a region cannot move, and the instruction to blame, if one is.
type RegionRefusal struct {
	Cause       extract.Cause `json:"cause"`
	Block       string        `json:"block"`
	Instruction string        `json:"instruction"`
	Location    diag.Position `json:"location"`
}

// ExplainRegions says what loop-extract and hotcoldsplit would each do with the loops and cold
// regions of a verified module, or of one function unless that is "". It changes nothing.
func ExplainRegions(m *ir.Module, function string, options Options) (report RegionReport, err error) {
	defer contain(&err, "explaining regions")
	functions, err := definitionsNamed(m, function)
	if err != nil {
		return report, err
	}
	label, found := functionLabels(m), make([][]Region, len(functions))
	m.EachFunction(functions, options.Jobs, func(_, n int, f *ir.Function) {
		regions := append(extract.Loops(f), extract.ColdRegions(f)...)
		if len(regions) == 0 {
			return
		}
		d := newRegionDescriber(f, label(f))
		for _, r := range regions {
			found[n] = append(found[n], d.explain(r))
		}
	})
	return RegionReport{append([]Region{}, slices.Concat(found...)...)}, nil
}

type regionDescriber struct {
	f       *ir.Function
	name    string
	x       *extract.Extractor
	printer *text.Printer
}

func newRegionDescriber(f *ir.Function, name string) *regionDescriber {
	return &regionDescriber{f: f, name: name, x: extract.New(f)}
}

func (d *regionDescriber) explain(r extract.Region) Region {
	kind, reason := LoopRegion, "it is an outermost loop that can move"
	if r.Depth == 0 {
		kind, reason = ColdRegion, "it is cold, and larger than a call by enough"
	} else if r.Depth > 1 {
		reason = "it can move, and the loop around it is all of its function"
	}
	region := d.describe(kind, r.Plan, r.Cost)
	region.Depth, region.Cold, region.Outlined, region.Reason = r.Depth, r.Coldness.String(), r.Skipped == "", reason
	if !region.Outlined {
		region.Reason = r.Skipped
	}
	return region
}

func (d *regionDescriber) describe(kind RegionKind, plan *extract.Plan, cost extract.Cost) Region {
	r := Region{
		Function: d.name, Kind: kind, Eligible: plan.Refusal == nil, Cost: cost,
		Blocks: []string{}, Inputs: []string{}, Outputs: []string{}, Exits: []string{},
	}
	for _, b := range plan.Blocks {
		r.Blocks = append(r.Blocks, d.x.Label(b.Value()))
	}
	for _, v := range plan.Inputs {
		r.Inputs = append(r.Inputs, d.x.Spell(v))
	}
	for _, out := range plan.Outputs {
		r.Outputs = append(r.Outputs, d.x.Spell(out.Value))
	}
	for _, exit := range plan.Exits {
		if exit.Block == 0 {
			r.Exits = append(r.Exits, exit.Op.String())
		} else {
			r.Exits = append(r.Exits, d.x.Spell(exit.Block.Value()))
		}
	}
	r.Location, r.LastLine = sourceLines(d.f, plan.Blocks)
	if refusal := plan.Refusal; refusal != nil {
		r.Reason, r.Refusal = refusal.Reason, &RegionRefusal{Cause: refusal.Cause}
		if i := refusal.Inst; i != 0 {
			if d.printer == nil {
				d.printer = text.NewPrinter(d.f.Module)
			}
			r.Refusal.Block, r.Refusal.Instruction = d.x.Label(d.f.BlockOf(i).Value()), d.printer.Inst(d.f, i)
			r.Refusal.Location = d.f.Module.SourcePosition(d.f.Info(i).Loc)
		}
	}
	return r
}

// sourceLines returns the first place and the last line of some blocks. Inlined code counts as its call.
func sourceLines(f *ir.Function, blocks []ir.Block) (first diag.Position, last int) {
	m := f.Module
	for _, b := range blocks {
		for i := range f.Insts(b) {
			info := f.Info(i)
			if info.Loc == 0 || info.Op.IsDebug() || info.Op == ir.OpPhi {
				continue
			}
			at := m.SourcePosition(m.OutermostLocation(info.Loc))
			if at.Line == 0 || first.Line != 0 && at.File != first.File {
				continue
			}
			if last = max(last, at.Line); first.Line == 0 || at.Line < first.Line {
				first = at
			}
		}
	}
	return first, last
}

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
	var numbers ir.Numbers
	numbers.Compute(f)
	graph = FlowGraph{Function: functionLabels(m)(f), Edges: []FlowEdge{}}
	for b := range f.Blocks() {
		block := FlowBlock{Name: numbers.Label(f, b.Value()), Reachable: cfg.Reachable(b), Cold: cold[b].String(), Frequency: frequencies.Of(b)}
		block.Location, _ = sourceLines(f, []ir.Block{b})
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
