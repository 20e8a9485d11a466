package schedule

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// rareChance is the chance below which an edge leads to cold code.
const rareChance = 1.0 / 500

// An orderer lays blocks out so that each loop is contiguous, the likelier successor follows a
// branch, and cold code is last. A block is ready once its warm predecessors along forward edges are placed.
type orderer struct {
	dom         analysis.DomTree
	loops       analysis.LoopForest
	frequencies analysis.Frequencies
	waiting     []int32 // for each block, the warm edges to it from blocks not yet placed
	state       []blockState
	ready       [][]ir.Block // by loop depth
	deepest     int
	cold        []ir.Block
}

type blockState uint8

const (
	warm blockState = 1 << iota
	queued
)

func (p *Plan) orderBlocks() {
	f, g, o := p.F, &p.CFG, &p.order
	g.Compute(f)
	p.Blocks, p.Index, p.Frequencies = p.Blocks[:0], grow.Zeroed(p.Index, f.NumBlocks()), nil
	if len(g.ReversePostorder()) == 1 {
		p.Blocks = append(p.Blocks, Block{IR: f.Entry(), Frequency: 1})
		return
	}
	// The search for loops asks about dominance only along an edge that goes back.
	if o.dom.CFG = g; g.HasCycle() {
		o.dom.Compute(g)
	}
	o.loops.Compute(&o.dom)
	o.frequencies.Compute(&o.loops)
	p.Frequencies = &o.frequencies
	o.findWarm(g, p.Frequencies)

	o.cold, o.deepest = o.cold[:0], 0
	for b := f.Entry(); b != 0; b = o.next(g, p.Frequencies, b) {
		p.Index[b] = int32(len(p.Blocks))
		p.Blocks = append(p.Blocks, Block{IR: b, Frequency: float32(min(p.Frequencies.Of(b), 1e24)), Loop: p.Frequencies.Loops.LoopOf(b)})
	}
	p.findJoins()
}

func (o *orderer) findWarm(g *analysis.CFG, q *analysis.Frequencies) {
	o.state, o.waiting = grow.Zeroed(o.state, g.NumBlocks()), grow.Zeroed(o.waiting, g.NumBlocks())
	o.state[g.F.Entry()] = warm | queued
	for rank, b := range g.ReversePostorder() {
		if o.state[b]&warm == 0 {
			continue
		}
		succs, chances := g.Succs(b), q.Chances(b)
		for n, succ := range succs {
			if g.Rank(succ) <= rank {
				continue
			}
			if o.waiting[succ]++; chances[n]*float64(len(succs)) >= 2*rareChance {
				o.state[succ] |= warm
			}
		}
	}
}

// next returns the block to place after b, or 0 at the end.
func (o *orderer) next(g *analysis.CFG, q *analysis.Frequencies, b ir.Block) ir.Block {
	succs, chances := g.Succs(b), q.Chances(b)
	// Of two successors, the one that is queued last comes first. In a tie that is the one that the input has first.
	flip := len(succs) == 2 && (chances[1] > chances[0] || chances[1] == chances[0] && succs[1] < succs[0] == (min(succs[0], succs[1]) > b))
	for n := range succs {
		succ := succs[len(succs)-1-n]
		if flip {
			succ = succs[n]
		}
		if o.state[b]&warm != 0 && g.Rank(succ) > g.Rank(b) {
			o.waiting[succ]--
		}
		switch state := o.state[succ]; {
		case state&queued != 0:
		case state&warm == 0:
			o.state[succ], o.cold = queued, append(o.cold, succ)
		case o.waiting[succ] == 0:
			o.state[succ] |= queued
			o.push(q.Loops.LoopOf(succ), succ)
		}
	}
	for ; o.deepest >= 0; o.deepest-- {
		if o.deepest < len(o.ready) && len(o.ready[o.deepest]) > 0 {
			return grow.Pop(&o.ready[o.deepest])
		}
	}
	if len(o.cold) > 0 {
		return grow.Pop(&o.cold)
	}
	return 0
}

// push queues a block at the depth of its loop. A header waits with the blocks around its loop.
func (o *orderer) push(loop *analysis.Loop, b ir.Block) {
	depth := 0
	if loop != nil {
		if depth = loop.Depth; loop.Header == b {
			depth--
		}
	}
	o.ready = grow.Cover(o.ready, depth)
	o.ready[depth], o.deepest = append(o.ready[depth], b), max(o.deepest, depth)
}

func (p *Plan) findJoins() {
	f, indirect := p.F, 0
	for n := range p.Blocks {
		b := &p.Blocks[n]
		preds := p.CFG.Preds(b.IR)
		b.Pad = f.Personality != 0 && f.Pad(b.IR) != 0
		b.Join = b.Pad || len(preds) > 1 && slices.ContainsFunc(preds, func(pred ir.Block) bool { return pred != preds[0] })
		if f.Op(f.Last(b.IR)) == ir.OpIndirectBr {
			indirect++
		}
	}
	for n := 0; indirect > 1 && n < len(p.Blocks); n++ {
		if b := p.Blocks[n].IR; f.Op(f.Last(b)) == ir.OpIndirectBr {
			for _, succ := range p.CFG.Succs(b) {
				p.Blocks[p.Index[succ]].Join, p.Blocks[p.Index[succ]].Addressed = true, true
			}
		}
	}
}
