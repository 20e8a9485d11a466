package tenon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/extract"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/core/verify"
)

// A RegionChoice names some blocks of a function, by name or by number, with or without "%".
type RegionChoice struct {
	Function string   `json:"function"`
	Blocks   []string `json:"blocks"`
}

// ParseRegionChoice reads llvm-extract's "FUNCTION:BLOCK;BLOCK...".
func ParseRegionChoice(spec string) (RegionChoice, error) {
	// A function's name may hold colons. Between quotes, a block's may hold them too, and semicolons.
	colon, quoted := -1, false
	for n := range len(spec) {
		if spec[n] == '"' {
			quoted = !quoted
		} else if spec[n] == ':' && !quoted {
			colon = n
		}
	}
	choice := RegionChoice{Function: strings.TrimSpace(spec[:max(colon, 0)])}
	open := "" // the start of a name whose quote is not closed yet
	for piece := range strings.SplitAfterSeq(spec[colon+1:], ";") {
		if open += piece; strings.Count(open, `"`)%2 == 1 && strings.HasSuffix(piece, ";") {
			continue
		}
		if block := strings.TrimSpace(strings.TrimSuffix(open, ";")); block != "" {
			choice.Blocks = append(choice.Blocks, block)
		}
		open = ""
	}
	if choice.Function == "" || len(choice.Blocks) == 0 {
		return RegionChoice{}, fmt.Errorf("expected FUNCTION:BLOCK;BLOCK..., and got %q", spec)
	}
	return choice, nil
}

// ExtractOptions says how to extract chosen regions. [extract.Options] has finer controls.
type ExtractOptions struct {
	// AggregateArgs passes the inputs in one struct.
	AggregateArgs bool `json:"aggregateArgs"`
	// AllowAllocas lets a region hold allocas whose address does not outlive it.
	AllowAllocas bool `json:"allowAllocas"`
	// AllowVarArgs lets a region hold va_start, if all use of the variable arguments is inside it.
	AllowVarArgs bool `json:"allowVarArgs"`
	// Suffix follows the function's name and a dot in each new name. The default is the header's name.
	Suffix string `json:"suffix"`
	// Jobs is the most cores to verify the result on; 0 means all.
	Jobs int `json:"-"`
}

func (o ExtractOptions) forRegion() extract.Options {
	return extract.Options{AggregateArgs: o.AggregateArgs, AllowAllocas: o.AllowAllocas, AllowVarArgs: o.AllowVarArgs, Suffix: o.Suffix}
}

// A chosenFunction is a function in which regions are chosen.
type chosenFunction struct {
	regionDescriber
	x           *extract.Extractor
	blocks      map[string]ir.Block
	blockLabels []string
	taken       map[ir.Block]bool
	survey      extract.Survey
	surveyed    []extract.Region
	// surveyLabels spell the values of the surveyed regions, and are nil until those are needed.
	surveyLabels *extract.Labels
}

// A chosenRegion is a RegionChoice that was looked up and planned.
type chosenRegion struct {
	*chosenFunction
	plan *extract.Plan
	// cold is set if the blocks can move only as hotcoldsplit moves them, without their landing pad or an invoke.
	cold *extract.Region
}

type regionChooser struct {
	m         *ir.Module
	options   extract.Options
	functions map[*ir.Function]*chosenFunction
	label     func(*ir.Function) string
}

func newRegionChooser(m *ir.Module, options ExtractOptions) *regionChooser {
	return &regionChooser{m, options.forRegion(), map[*ir.Function]*chosenFunction{}, functionLabels(m)}
}

func (c *regionChooser) choose(choice RegionChoice) (chosenRegion, error) {
	f, err := oneDefinitionNamed(c.m, choice.Function)
	if err != nil {
		return chosenRegion{}, err
	}
	in := c.functions[f]
	if in == nil {
		in = &chosenFunction{x: extract.New(f), blocks: map[string]ir.Block{}, taken: map[ir.Block]bool{}}
		in.regionDescriber = regionDescriber{f, c.label(f), in.x.Labels, text.NewPrinter(c.m), sourceRanges{}}
		for b := range f.Blocks() {
			label := in.x.Label(b.Value())
			in.blocks[label], in.blockLabels = b, append(in.blockLabels, label)
		}
		c.functions[f] = in
	}
	blocks := make([]ir.Block, len(choice.Blocks))
	for n, label := range choice.Blocks {
		if blocks[n] = in.blocks[label]; blocks[n] == 0 {
			label = unquoteName(label, "%")
			blocks[n] = in.blocks[label]
		}
		if blocks[n] == 0 {
			return chosenRegion{}, f.ErrorAt(0, "no block %"+label+nearestNames("%", label, in.blockLabels))
		}
	}
	plan := in.x.Plan(blocks, c.options)
	if plan.Refusal != nil {
		if cold := in.coldRegionOf(blocks); cold != nil {
			return chosenRegion{in, cold.Plan, cold}, nil
		}
	}
	return chosenRegion{in, plan, nil}, nil
}

// coldRegionOf returns the cold region that has exactly these blocks and can move, or nil.
func (in *chosenFunction) coldRegionOf(blocks []ir.Block) *extract.Region {
	if in.surveyLabels == nil {
		in.surveyed, in.surveyLabels = in.survey.Regions(in.f)
	}
	set := func(blocks []ir.Block) []ir.Block { return slices.Compact(slices.Sorted(slices.Values(blocks))) }
	wanted := set(blocks)
	for n, r := range in.surveyed {
		if r.IsCarved() && r.Plan.Refusal == nil && slices.Equal(set(r.Blocks), wanted) {
			return &in.surveyed[n]
		}
	}
	return nil
}

func (r chosenRegion) region() Region {
	if r.cold != nil {
		d := r.regionDescriber
		d.labels = r.surveyLabels
		region := d.describe(ChosenRegion, r.plan, r.cold.Cost)
		region.Reason = "it can move without its landing pad, or the invoke that it ends in, which stays in the function"
		return region
	}
	region := r.describe(ChosenRegion, r.plan, r.x.CostOf(r.plan))
	if region.Eligible {
		region.Reason = "it has one entry, and nothing in it is tied to the function"
	}
	return region
}

// PlanRegion says what extracting some blocks of a verified module would take, or why they cannot move.
// It changes nothing. The error is for an unknown function or block.
func PlanRegion(m *ir.Module, choice RegionChoice, options ExtractOptions) (region Region, err error) {
	defer contain(&err, "planning a region")
	chosen, err := newRegionChooser(m, options).choose(choice)
	if err != nil {
		return Region{}, err
	}
	return chosen.region(), nil
}

// Extract moves each of the chosen regions of a verified module into a new function, and verifies
// what it changed. If a name is unknown, a region cannot move or two overlap, it changes nothing.
// Numbers are those of the module as it was.
func Extract(m *ir.Module, choices []RegionChoice, options ExtractOptions) (report RegionReport, err error) {
	defer contain(&err, "extracting regions")
	chooser, chosen := newRegionChooser(m, options), make([]chosenRegion, len(choices))
	regions := make([]Region, len(choices))
	for n, choice := range choices {
		if chosen[n], err = chooser.choose(choice); err != nil {
			return report, err
		}
		if err := chosen[n].claim(choice); err != nil {
			return report, err
		}
		regions[n] = chosen[n].region()
	}
	valid := verify.MarkOf(m)
	moving := make([][]ir.Block, len(chosen))
	for n, r := range chosen {
		if moving[n] = r.plan.Blocks; r.cold != nil {
			moving[n] = r.x.Carve(*r.cold)
		}
	}
	changed := make([]*ir.Function, 0, len(choices)+len(chooser.functions))
	// A region at a function's entry goes first, before the slots of the others are put there.
	order := make([]int, 0, len(chosen))
	for _, atEntry := range [...]bool{true, false} {
		for n, r := range chosen {
			if (r.plan.Blocks[0] == r.f.Entry()) == atEntry {
				order = append(order, n)
			}
		}
	}
	for _, n := range order {
		r := chosen[n]
		made, err := r.x.Extract(moving[n], chooser.options)
		if err != nil {
			return report, r.f.ErrorAt(0, "an earlier region has changed what a later one needs: "+err.Error())
		}
		if r.taken != nil {
			changed, r.taken = append(changed, r.f), nil
		}
		changed = append(changed, made)
		regions[n].Outlined, regions[n].NewFunction = true, made.Name()
	}
	found := verify.Since(m, valid, changed, verify.Options{Jobs: options.Jobs, StrictDebugInfo: true})
	for _, d := range found {
		d.Message = "after extraction: " + d.Message
	}
	return RegionReport{regions}, found.Err()
}

// claim returns why a region cannot be extracted along with those before it, or nil.
func (r chosenRegion) claim(choice RegionChoice) *diag.Diagnostic {
	refuse := func(at ir.Inst, reason string) *diag.Diagnostic {
		return r.f.ErrorAt(at, "cannot extract the region at "+choice.first()+": "+reason)
	}
	if refusal := r.plan.Refusal; refusal != nil {
		return refuse(refusal.Inst, refusal.Reason)
	}
	if n := slices.IndexFunc(r.plan.Blocks, func(b ir.Block) bool { return r.taken[b] }); n >= 0 {
		return refuse(r.f.First(r.plan.Blocks[n]), r.x.Spell(r.plan.Blocks[n].Value())+" is in an earlier region too")
	}
	for _, b := range r.plan.Blocks {
		r.taken[b] = true
	}
	return nil
}

func (c RegionChoice) first() string {
	if len(c.Blocks) == 0 {
		return "no block"
	}
	return "%" + strings.TrimPrefix(c.Blocks[0], "%")
}
