package extract

import (
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// Passes returns loop-extract and hotcoldsplit.
func Passes() []pass.Pass {
	return []pass.Pass{{
		Name: "loop-extract", Params: []string{"single"}, Run: extractLoops, ReportsChanges: true,
		Summary: "move each outermost loop, or only the module's first, into a function of its own",
	}, {
		Name: "hotcoldsplit", Run: splitColdCode, ReportsChanges: true,
		Summary: "move code that seldom runs into cold functions",
	}}
}

// scratch is what one worker reuses from function to function.
type scratch struct {
	analyses   analysis.Cache
	labels     Labels
	tables     tables
	coldFinder coldFinder
	carver     carver
	workspace  ir.Workspace
	key        []byte
}

// findLoops returns the loops of the function at hand, or nil if it has no cycle.
func (s *scratch) findLoops() *analysis.LoopForest {
	if !s.analyses.CFG().HasCycle() {
		return nil
	}
	return s.analyses.Loops()
}

// open moves the function at hand into the workspace.
func (s *scratch) open(u *pass.Unit) *Extractor {
	s.workspace.Open(u.Function)
	if s.labels.reset(u.Function); u.Wants(pass.Missed) {
		s.labels.number() // as in the input
	}
	return newExtractor(s.analyses.CFG(), &s.labels, &s.tables)
}

func extractLoops(c *pass.Context) error {
	workers := make([]scratch, c.Workers())
	functions := slices.DeleteFunc(c.Module.Definitions(), func(f *ir.Function) bool {
		return f.HasAttr(ir.AttrOptNone) || f.Entry() == f.LastBlock()
	})
	if !c.Has("single") {
		return c.EachFunction(functions, func(u *pass.Unit) error {
			extractLoopsOf(u, &workers[u.Worker], false)
			return nil
		})
	}
	for n, done := 0, false; n < len(functions) && !done; n++ {
		if err := c.EachFunction(functions[n:n+1], func(u *pass.Unit) error {
			done = extractLoopsOf(u, &workers[0], true)
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

func extractLoopsOf(u *pass.Unit, s *scratch, single bool) (changed bool) {
	s.analyses.Reset(u.Function)
	forest := s.findLoops()
	if forest == nil {
		return false
	}
	depth, x := extractionDepth(forest), s.open(u)
	defer s.workspace.Close()
	for _, loop := range forest.Loops {
		if loop.Depth != depth {
			continue
		}
		r, refusal := x.extract(loop.Blocks, Options{})
		if refusal != nil {
			u.Count("loops refused", 1)
			u.Remark(pass.Missed, refusal.Inst, "loop not extracted: %s", refusal.Reason)
			continue
		}
		u.Changed()
		u.Count("loops extracted", 1)
		u.Remark(pass.Passed, r.call, "loop extracted into %s", r.callee.Name())
		if changed = true; single {
			break
		}
	}
	return changed
}

func splitColdCode(c *pass.Context) error {
	workers := make([]scratch, c.Workers())
	functions := slices.DeleteFunc(c.Module.Definitions(), func(f *ir.Function) bool { return whyNotSplit(f) != "" })
	made := make([][]outlined, len(functions))
	err := c.EachFunction(functions, func(u *pass.Unit) error {
		f, s := u.Function, &workers[u.Worker]
		s.analyses.Reset(f)
		s.coldFinder.measure(&s.analyses)
		switch t := &s.coldFinder; {
		case t.allCold && canBeCold(f):
			f.UpdateHeader(func() { markCold(f) })
			u.Changed()
			u.Count("functions marked cold", 1)
			u.Remark(pass.Passed, 0, "all of the function is cold: %v", t.cold[f.Entry()])
		case !t.allCold && t.hasColdBytes(minOutlinedBytes):
			made[u.Index] = s.outlineColdRegions(u)
		}
		return nil
	})
	all := slices.Concat(made...)
	c.Count("cold regions that share a function", shareIdentical(c.Module, all))
	for _, o := range all {
		c.Remark(pass.Passed, o.caller, o.call, "cold region outlined into %s: %v", o.callee.Name(), o.coldness)
	}
	return err
}

// minOutlinedBytes is the size below which a region cannot pay for its call.
const minOutlinedBytes = callBytes + minSaving

func canBeCold(f *ir.Function) bool { return !f.HasAttr(ir.AttrHot) && f.Name() != "main" }

func (s *scratch) outlineColdRegions(u *pass.Unit) (made []outlined) {
	f := u.Function
	c := s.carver.regions(s.open(u), s.coldFinder.cold, minOutlinedBytes)
	for n := range c.regions {
		r := &c.regions[n]
		if c.evaluateCold(r); r.Skipped != "" && u.Wants(pass.Missed) {
			u.Remark(pass.Missed, f.FirstNonPhi(r.Blocks[0]), "cold region not outlined: %s", r.Skipped)
		}
		r.Plan = nil
	}
	for _, region := range c.regions {
		if region.Skipped != "" {
			continue
		}
		r, refusal := c.extract(region.Blocks, Options{Suffix: "cold." + strconv.Itoa(len(made)+1), noInline: true})
		if refusal != nil {
			u.Remark(pass.Missed, refusal.Inst, "cold region not outlined: %s", refusal.Reason)
			continue
		}
		markCold(r.callee)
		addFunctionAttrs(r.callee, ir.AttrNoInline)
		s.key = appendCode(s.key[:0], r.callee)
		made = append(made, outlined{f, r.callee, r.call, region.Coldness, string(s.key)})
		u.Changed()
		u.Count("cold regions outlined", 1)
	}
	c.rejoin()
	renumbered := s.workspace.Close()
	for n := range made {
		made[n].call = renumbered[made[n].call]
	}
	return made
}
