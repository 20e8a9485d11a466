package extract

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A planner works out one Plan. Its tables are the extractor's, and hold what is stamped with the plan's number.
type planner struct {
	*Extractor
	*Plan
	header  ir.Block
	allocas []ir.Inst // inside
	markers []ir.Inst // inside
	pads    []ir.Inst // landing pads inside
	typeIDs []ir.Inst // inside
	// budget bounds the walks that prove things about allocas, which would else be quadratic.
	budget int
}

// Plan works out the interface of the region that some blocks make up, in any order, or why it
// cannot move. It changes nothing.
func (x *Extractor) Plan(blocks []ir.Block, options Options) *Plan {
	p := planner{Extractor: x, Plan: &Plan{options: options}}
	x.beginRegion()
	if !p.findHeader(blocks) {
		return p.Plan
	}
	p.checkBlocks()
	p.findExits()
	p.findOutputs()
	p.findInputs()
	p.planAllocas()
	p.checkExceptions()
	p.checkInterface()
	p.assignRegisters()
	return p.Plan
}

func (p *planner) inside(b ir.Block) bool { return p.blocks[b].region == p.stamp }

// moves reports whether an instruction of the region goes to the new function. The phis of a header that
// is entered only from outside do not.
func (p *planner) moves(i ir.Inst) bool {
	b := p.f.BlockOf(i)
	return p.inside(b) && (p.loops || b != p.header || p.f.Op(i) != ir.OpPhi)
}

func (p *planner) definedInside(v ir.Value) bool { return v.Inst() != 0 && p.moves(v.Inst()) }

func (p *planner) findHeader(blocks []ir.Block) bool {
	f := p.f
	p.Blocks = make([]ir.Block, 0, len(blocks))
	for _, b := range blocks {
		if int(b) < f.NumBlocks() && p.reachable(b) && !p.inside(b) {
			p.blocks[b] = blockNote{region: p.stamp}
			p.Blocks = append(p.Blocks, b)
		}
	}
	if len(p.Blocks) == 0 {
		p.refuse(CauseEmpty, 0, "control reaches none of its blocks")
		return false
	}
	slices.SortFunc(p.Blocks, func(a, b ir.Block) int { return cmp.Compare(p.placeOf(a), p.placeOf(b)) })
	for _, b := range p.Blocks {
		var outside ir.Block
		looped := false
		for pred := range f.Predecessors(b) {
			switch {
			case p.inside(pred):
				looped = true
			case p.reachable(pred):
				outside = pred
			default:
				p.usedByUnreachable = true
			}
		}
		switch {
		case outside == 0 && b != f.Entry():
		case p.header == 0:
			p.header, p.loops = b, looped
		case f.Pad(b) != 0:
			p.refuse(CauseUnwind, f.Last(outside), "the exception pad %v is shared with %v, which is outside the region", b, outside)
		default:
			p.refuse(CauseSecondEntry, f.Last(outside), "it has a second entry: control enters at %v, and also at %v from %v", p.header, b, outside)
		}
	}
	if p.Refusal != nil {
		return false
	}
	n := slices.Index(p.Blocks, p.header)
	copy(p.Blocks[1:], p.Blocks[:n])
	p.Blocks[0] = p.header
	if pad := f.Pad(p.header); pad != 0 {
		p.refuse(CausePadHeader, pad, "its header %v is an exception pad, which only unwinding can enter", p.header)
	}
	return true
}

func (p *planner) findExits() {
	f := p.f
	var returns, resumes int32
	leave := func(number *int32, exit Exit, from ir.Block) {
		if *number == 0 {
			p.Exits = append(p.Exits, exit)
			*number = int32(len(p.Exits))
		}
		p.Exits[*number-1].from = append(p.Exits[*number-1].from, from)
	}
	for _, b := range p.Blocks {
		switch last := f.Last(b); {
		case f.Op(last) == ir.OpRet:
			leave(&returns, Exit{Op: ir.OpRet}, b)
		case f.Op(last) == ir.OpResume && p.resumesInCaller(last):
			leave(&resumes, Exit{Op: ir.OpResume}, b)
		}
		for to := range f.Successors(b) {
			if !p.inside(to) {
				if p.blocks[to].exitOf != p.stamp {
					p.blocks[to] = blockNote{exitOf: p.stamp}
				}
				leave(&p.blocks[to].exit, Exit{Block: to, Op: ir.OpBr}, b)
			}
		}
	}
	for n, exit := range p.Exits {
		for _, from := range exit.from {
			p.blocks[from].leaves = true
		}
		p.findMerges(n)
	}
}
