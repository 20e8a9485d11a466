package extract

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// A carver cuts the cold blocks of a function into regions that have one entry and are as large
// as can move. A block's pad and its invoke can stay behind while the rest of it goes.
type carver struct {
	*Extractor
	cold  []Coldness
	order []ir.Block // the cold blocks, in reverse postorder
	parts []parts    // by block
}

// parts names, by its header, the region that has each part of a block. 0 is none.
type parts struct {
	top, body, end ir.Block
	// What earlier rounds have found out.
	stays, endStays, heads bool
	// Of a header: the bytes of code in its region, and the region's position in the carving.
	size, position int32
}

// Each round can only make regions smaller. The planner refuses any that is still not sound after the last.
const maxCarvingRounds = 8

func (c *carver) carve() {
	f := c.f
	c.parts, c.order = grow.Zeroed(c.parts, len(c.cold)), c.order[:0]
	for _, b := range c.cfg.ReversePostorder() {
		if c.cold[b] == NotCold {
			continue
		}
		c.order = append(c.order, b)
		pad := f.Op(f.Pad(b))
		stays := f.HasAddress(b) || b == f.Entry() || pad != ir.OpNone && pad != ir.OpLandingPad
		for i := range f.Insts(b) {
			stays = stays || c.isImmovable(i)
		}
		c.parts[b].stays = stays
	}
	for range maxCarvingRounds {
		if c.assign(); !c.correct() {
			return
		}
	}
}

// isImmovable reports whether an instruction would get any region around it refused, or nearly any.
func (c *carver) isImmovable(i ir.Inst) bool {
	f := c.f
	switch op := f.Op(i); {
	case op.IsDebug():
		return false
	case op == ir.OpAlloca || op == ir.OpCatchRet || op == ir.OpCleanupRet || f.Info(i).Type == ir.Token:
		return true
	case op.IsCall():
		switch f.CalledIntrinsic(i) {
		case ir.IntrEhTypeidFor, ir.IntrVaStart, ir.IntrStacksave, ir.IntrStackrestore:
			return true
		}
		for bundle := range f.BundlesOf(i) {
			if bundle.Tag == "funclet" {
				return true
			}
		}
	}
	cause, _ := c.whyImmovable(i)
	return cause != ""
}

// assign gives each block to the region that all earlier predecessors are in, or starts one there.
func (c *carver) assign() {
	for _, b := range c.order {
		p := &c.parts[b]
		if p.top, p.body, p.end = 0, 0, 0; p.stays {
			continue
		}
		first := true
		for _, pred := range c.cfg.Preds(b) {
			if c.cfg.Reachable(pred) && c.cfg.Rank(pred) < c.cfg.Rank(b) {
				if owner := c.parts[pred].end; first {
					p.top, first = owner, false
				} else if owner != p.top {
					p.top = 0
				}
			}
		}
		pad := c.f.Pad(b)
		if p.heads || pad != 0 && c.padStays(pad) {
			p.top = 0
		}
		if p.body = p.top; p.top == 0 {
			if p.body = b; pad == 0 {
				p.top = b
			}
		}
		if !p.endStays {
			p.end = p.body
		}
	}
}

// padStays reports whether a landing pad is tied to code that stays: a test of its selector, or a resume that it reaches through memory.
func (c *carver) padStays(pad ir.Inst) bool {
	for use := range c.f.Uses(pad.Value()) {
		if op := c.f.Op(use.User); op != ir.OpPhi && op != ir.OpResume && !catchesAll(c.f, pad) {
			return true
		}
	}
	return c.selectorGroups().parent[pad] != 0
}

// correct notes the second entries of the regions and the unwind edges that leave them, and reports whether there are any.
func (c *carver) correct() (found bool) {
	for _, b := range c.order {
		p := &c.parts[b]
		if pad := c.f.UnwindDest(c.f.Last(b)); pad != 0 && p.end != 0 && c.parts[pad].top != p.end {
			p.endStays, found = true, true
		}
		if p.top != 0 && p.top != b && slices.ContainsFunc(c.cfg.Preds(b), func(pred ir.Block) bool {
			return c.cfg.Reachable(pred) && c.parts[pred].end != p.top
		}) {
			p.heads, found = true, true
		}
	}
	return found
}

// A carving is the cold regions of a function, and the blocks that were split off to make them whole blocks.
type carving struct {
	*Extractor
	regions []Region
	splits  []ir.Block
}

// regions returns the cold regions of a function, leaving out those smaller than minSize. It splits blocks, until rejoin.
func (c *carver) regions(x *Extractor, cold []Coldness, minSize int32) *carving {
	f := x.f
	c.Extractor, c.cold = x, cold
	c.carve()
	for _, b := range c.order {
		p, last := c.parts[b], f.Last(b)
		for i := range f.Insts(b) {
			if i == last {
				c.parts[p.end].size += int32(instBytes(f, i))
			} else if !f.Op(i).IsPad() {
				c.parts[p.body].size += int32(instBytes(f, i))
			}
		}
	}
	result := &carving{Extractor: c.Extractor}
	for _, b := range c.order {
		p := c.parts[b]
		if p.body == 0 || c.parts[p.body].size < minSize {
			continue
		}
		if p.body == b {
			c.parts[b].position = int32(len(result.regions))
			result.regions = append(result.regions, Region{Coldness: cold[b]})
		}
		region, cut := &result.regions[c.parts[p.body].position], cut{b, p.top == 0, p.end == 0}
		region.Blocks, region.cuts = append(region.Blocks, result.part(cut)), append(region.cuts, cut)
	}
	if len(result.splits) > 0 {
		x.recomputeGraph()
	}
	return result
}

// A cut says which ends of a block stay behind when the rest of it moves.
type cut struct {
	block                     ir.Block
	padStays, terminatorStays bool
}

// part splits a block as a cut says, and returns the part that moves.
func (c *carving) part(cut cut) ir.Block {
	if cut.terminatorStays {
		c.split(c.f.Last(cut.block), cut.block)
	}
	if cut.padStays {
		return c.split(c.f.Start(cut.block).Before, cut.block)
	}
	return cut.block
}

func (c *carving) split(at ir.Inst, origin ir.Block) ir.Block {
	made := transform.SplitBlock(c.f, at, "")
	name(c.f, made.Value(), c.f, origin.Value(), ".split")
	if c.origin == nil {
		c.origin = map[ir.Block]ir.Block{}
	}
	c.splits, c.origin[made] = append(c.splits, made), origin
	return made
}

// rejoin joins the blocks that were split, where they still follow each other.
func (c *carving) rejoin() {
	for _, b := range slices.Backward(c.splits) {
		transform.MergeIntoPredecessor(c.f, b)
	}
}
