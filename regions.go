package tenon

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/par"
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

// ExplainRegions says what loop-extract and hotcoldsplit would each do with the loops and cold regions
// of a verified module. It changes nothing. function is as for [ExplainAllocs], and "" picks all.
func ExplainRegions(m *ir.Module, function string, options Options) (report RegionReport, err error) {
	defer contain(&err, "explaining regions")
	functions, err := definitionsNamed(m, function)
	if err != nil {
		return report, err
	}
	label, found := functionLabels(m), make([][]Region, len(functions))
	workers := make([]struct {
		survey  extract.Survey
		printer *text.Printer
	}, par.Workers(options.Jobs, len(functions)))
	for n := range workers {
		workers[n].printer = text.NewPrinter(m)
	}
	m.EachFunction(functions, options.Jobs, func(worker, n int, f *ir.Function) {
		regions, labels := workers[worker].survey.Regions(f)
		d := regionDescriber{f, label(f), labels, workers[worker].printer, sourceRanges{}}
		found[n] = make([]Region, len(regions))
		for k, r := range regions {
			found[n][k] = d.explain(r)
		}
	})
	if report.Regions = slices.Concat(found...); report.Regions == nil {
		report.Regions = []Region{}
	}
	return report, nil
}

type regionDescriber struct {
	f       *ir.Function
	name    string
	labels  *extract.Labels
	printer *text.Printer
	lines   sourceRanges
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
		Blocks: make([]string, 0, len(plan.Blocks)), Inputs: make([]string, 0, len(plan.Inputs)),
		Outputs: make([]string, 0, len(plan.Outputs)), Exits: make([]string, 0, len(plan.Exits)),
	}
	for _, b := range plan.Blocks {
		r.Blocks = append(r.Blocks, d.labels.Label(b.Value()))
	}
	for _, v := range plan.Inputs {
		r.Inputs = append(r.Inputs, d.labels.Spell(v))
	}
	for _, out := range plan.Outputs {
		r.Outputs = append(r.Outputs, d.labels.Spell(out.Value))
	}
	for _, exit := range plan.Exits {
		if exit.Block == 0 {
			r.Exits = append(r.Exits, exit.Op.String())
		} else {
			r.Exits = append(r.Exits, d.labels.Spell(exit.Block.Value()))
		}
	}
	r.Location, r.LastLine = d.lines.of(d.f, plan.Blocks)
	if refusal := plan.Refusal; refusal != nil {
		r.Reason, r.Refusal = refusal.Reason, &RegionRefusal{Cause: refusal.Cause}
		if i := refusal.Inst; i != 0 {
			r.Refusal.Block, r.Refusal.Instruction = d.labels.Label(d.f.BlockOf(i).Value()), d.printer.Inst(d.f, i)
			r.Refusal.Location = d.f.Module.SourcePosition(d.f.Info(i).Loc)
		}
	}
	return r
}

// sourceRanges finds the source lines of blocks. It maps each inlined location to the end of its chain, as many share one.
type sourceRanges map[ir.MD]ir.MD

// of returns the first place and the last line of some blocks. Inlined code counts as its call.
func (known sourceRanges) of(f *ir.Function, blocks []ir.Block) (first diag.Position, last int) {
	m := f.Module
	for _, b := range blocks {
		for i := range f.Insts(b) {
			info := f.Info(i)
			if info.Loc == 0 || info.Op.IsDebug() || info.Op == ir.OpPhi {
				continue
			}
			at := m.SourcePosition(known.outermost(m, info.Loc))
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

func (known sourceRanges) outermost(m *ir.Module, location ir.MD) ir.MD {
	var chain []ir.MD
	for known[location] == 0 {
		at := m.Field(location, ir.FieldInlinedAt)
		if at == 0 {
			break
		}
		known[location], chain = location, append(chain, location) // ends the walk if the chain is a circle
		location = at
	}
	location = cmp.Or(known[location], location)
	for _, inner := range chain {
		known[inner] = location
	}
	return location
}
