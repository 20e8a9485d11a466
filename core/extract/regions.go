package extract

import (
	"fmt"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A Region is a loop or a cold region, with what its pass makes of it.
type Region struct {
	// Blocks starts with the header. A cold region may leave behind the landing pad that its header
	// starts with, and the invoke that a block ends in.
	Blocks []ir.Block
	// Depth is 1 for an outermost loop, and 0 for a cold region.
	Depth    int
	Coldness Coldness
	Plan     *Plan
	Cost     Cost
	// Skipped says why the pass leaves the region where it is. It is "" if the pass extracts it.
	Skipped string

	cuts []cut // of a cold region, in the order of Blocks
}

// IsCarved reports whether a region leaves a part of some block behind.
func (r Region) IsCarved() bool {
	return slices.ContainsFunc(r.cuts, func(c cut) bool { return c.padStays || c.terminatorStays })
}

// evaluate plans a region. A refusal comes before any other reason to skip it.
func evaluate(x *Extractor, r *Region) {
	r.Plan = x.Plan(r.Blocks, Options{})
	r.Cost = x.CostOf(r.Plan)
	if r.Plan.Refusal != nil {
		r.Skipped = r.Plan.Refusal.Reason
	}
}

// maxListedDepth is how deep a loop can be nested and still be listed. Each lists the blocks of all inside it.
const maxListedDepth = 64

// A Survey lists the regions of one function after another, and keeps its storage in between.
// The zero value is ready to use.
type Survey struct {
	scratch
	trial ir.Workspace
}

// Regions returns the loops of a function, outer ones first, as loop-extract sees them, and then its
// cold regions that hold any code, as hotcoldsplit sees them. It changes nothing. The labels are good until the next call.
func (s *Survey) Regions(f *ir.Function) ([]Region, *Labels) {
	s.labels.reset(f)
	s.analyses.Reset(f)
	s.coldFinder.measure(&s.analyses)
	forest := s.findLoops()
	if forest == nil && !s.coldFinder.allCold && !s.coldFinder.hasColdBytes(callBytes) {
		return nil, &s.labels
	}
	// A copy has the same handles, and so the same graph.
	cfg := s.analyses.CFG()
	cfg.F = s.trial.Copy(f)
	x := newExtractor(cfg, &s.labels, &s.tables)
	var regions []Region
	if forest != nil {
		regions = evaluateLoops(x, forest)
	}
	return append(regions, s.coldRegions(x)...), &s.labels
}

func evaluateLoops(x *Extractor, forest *analysis.LoopForest) []Region {
	f, depth := x.f, extractionDepth(forest)
	regions := make([]Region, 0, len(forest.Loops))
	for _, loop := range forest.Loops {
		if loop.Depth > maxListedDepth {
			continue
		}
		r := Region{Blocks: slices.Clone(loop.Blocks), Depth: loop.Depth}
		switch {
		case f.HasAttr(ir.AttrOptNone):
			r.Skipped = "the function is optnone"
		case loop.Depth < depth:
			r.Skipped = "the function is no more than this loop"
		case loop.Depth > depth:
			r.Skipped = "it is inside another loop"
		}
		evaluate(x, &r)
		regions = append(regions, r)
	}
	return regions
}

// extractionDepth returns the depth of the loops to extract: 1, or 2 in a function that is one loop already.
func extractionDepth(forest *analysis.LoopForest) int {
	cfg := forest.Dom.CFG
	if len(forest.Loops) == 0 || !slices.Equal(cfg.Succs(cfg.F.Entry()), forest.Loops[0].Blocks[:1]) || cfg.F.Op(cfg.F.Last(cfg.F.Entry())) != ir.OpBr {
		return 1
	}
	loop := forest.Loops[0]
	for _, b := range loop.Blocks {
		for _, to := range cfg.Succs(b) {
			if !forest.Contains(loop, to) && cfg.F.Op(cfg.F.Last(to)) != ir.OpRet {
				return 1
			}
		}
	}
	return 2
}

func (s *Survey) coldRegions(x *Extractor) []Region {
	f, t := s.labels.function, &s.coldFinder
	if t.allCold {
		blocks := slices.Clone(x.cfg.ReversePostorder())
		whole := Region{Blocks: blocks, Coldness: t.cold[blocks[0]], Plan: &Plan{Blocks: blocks}, Skipped: "all of the function is cold"}
		whole.Cost.Size = x.CostOf(whole.Plan).Size
		return []Region{whole}
	}
	c := s.carver.regions(x, t.cold, callBytes)
	for n := range c.regions {
		r := &c.regions[n]
		r.Skipped = whyNotSplit(f)
		c.evaluateCold(r)
		for _, list := range [...][]ir.Block{r.Blocks, r.Plan.Blocks} {
			for k, b := range list {
				list[k] = c.originOf(b)
			}
		}
		for k, exit := range r.Plan.Exits {
			r.Plan.Exits[k].Block = c.originOf(exit.Block)
		}
		if refusal := r.Plan.Refusal; refusal != nil && int(refusal.Inst) >= f.NumInsts() {
			refusal.Inst = 0
		}
	}
	return c.regions
}

func (c *carving) evaluateCold(r *Region) {
	switch evaluate(c.Extractor, r); {
	case r.Skipped != "" || r.Cost.pays(r.Coldness):
	case r.Cost.saving() <= 0:
		r.Skipped = fmt.Sprintf("a call would be no smaller: about %d bytes for %d", r.Cost.Call, r.Cost.Size)
	default:
		r.Skipped = fmt.Sprintf("it would save only about %d bytes, and add %d to the program", r.Cost.saving(), r.Cost.Growth)
	}
}

// whyNotSplit returns the reason to leave a whole function alone, or "".
func whyNotSplit(f *ir.Function) string {
	for _, kind := range [...]ir.AttrKind{ir.AttrCold, ir.AttrOptNone, ir.AttrNaked, ir.AttrAlwaysInline, ir.AttrNoOutline} {
		if f.HasAttr(kind) {
			return "the function is " + kind.String()
		}
	}
	if f.Linkage == ir.AvailableExternally {
		return "the function is compiled elsewhere"
	}
	return ""
}
