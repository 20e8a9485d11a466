package analysis

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// BranchWeights appends to dst the weight that !prof gives each edge of a terminator, in the order
// of its successors. It appends nothing if there are no such weights, or only zeros.
func BranchWeights(dst []uint64, f *ir.Function, terminator ir.Inst) []uint64 {
	m, old := f.Module, len(dst)
	operands := m.NodeOperands(f.Attached(terminator, ir.AttachProf))
	if len(operands) == 0 || m.StringOf(operands[0]) != "branch_weights" {
		return dst
	}
	var total uint64
	for _, operand := range operands {
		if operand.Kind() == ir.MDConst {
			dst = append(dst, m.NumberOf(operand))
			total |= m.NumberOf(operand)
		}
	}
	edges := 0
	for range f.Successors(f.BlockOf(terminator)) {
		edges++
	}
	if total == 0 || edges != len(dst)-old {
		return dst[:old]
	}
	return dst
}

// EntryCount returns how often a profile saw a function called. It reports false if there is no profile of it.
func EntryCount(f *ir.Function) (uint64, bool) {
	m := f.Module
	operands := m.NodeOperands(m.Attached(f.Attachments, ir.AttachProf))
	if len(operands) < 2 || m.StringOf(operands[0]) != "function_entry_count" {
		return 0, false
	}
	count := m.NumberOf(operands[1])
	return count, int64(count) != -1
}

// The weights of edges that have none: a loop runs 32 times, and almost nothing throws or aborts.
const (
	usualWeight = 31 << 15
	exitWeight  = 1 << 15
	rareWeight  = 1

	endlessTrips = 4096 // of a loop with no way out
	// A loop nested deeper than this passes only its likeliest exits to its parent. Otherwise every exit
	// could be handled again at every level, which is quadratic.
	exactDepth   = 64
	maxFrequency = 1e100 // keeps deep nests finite
)

// Frequencies estimates how often each block runs for one call of its function, from branch
// weights where there are some, after Wu and Larus ("Static branch frequency and program profile
// analysis", 1994). A cycle that is not a natural loop counts as running once.
type Frequencies struct {
	Loops *LoopForest

	probabilities []float64 // beside the graph's successors
	blocks        []float64
	trips         []float64 // by header: the expected trip count

	weights []uint64
	members []ir.Block
	shares  []share    // the exits of each solved loop, one after another
	exits   [][2]int32 // by header: the start and end of its loop's shares
}

// A share is the probability that a loop, once entered, exits to one block.
type share struct {
	to   ir.Block
	mass float64
}

// NewFrequencies returns the frequencies of a function's blocks.
func NewFrequencies(loops *LoopForest) *Frequencies {
	q := new(Frequencies)
	q.Compute(loops)
	return q
}

// Compute makes q the frequencies of another function.
func (q *Frequencies) Compute(loops *LoopForest) {
	g, weights := loops.Dom.CFG, q.weights
	q.Loops, q.probabilities = loops, grow.Zeroed(q.probabilities, len(g.succs.blocks))
	q.blocks, q.trips = grow.Zeroed(q.blocks, g.NumBlocks()), grow.Zeroed(q.trips, g.NumBlocks())
	for _, b := range g.order {
		if weights = BranchWeights(weights[:0], g.F, g.F.Last(b)); len(weights) == 0 {
			weights = q.guessWeights(weights, b)
		}
		var total float64
		for _, w := range weights {
			total += float64(w)
		}
		for n, w := range weights {
			q.Chances(b)[n] = float64(w) / total
		}
	}
	q.weights, q.shares, q.exits = weights, q.shares[:0], grow.Zeroed(q.exits, len(loops.innermost))
	for _, loop := range slices.Backward(loops.Loops) {
		q.solve(loop)
	}
	clear(q.blocks)
	for n, b := range g.order {
		if n == 0 {
			q.blocks[b] = 1
		}
		q.blocks[b] = min(q.blocks[b]*max(q.trips[b], 1), maxFrequency)
		for edge, to := range g.Succs(b) {
			if g.rank[to] > g.rank[b] {
				// The conversion forbids a fused multiply-add, which only some hosts have.
				q.blocks[to] += float64(q.blocks[b] * q.Chances(b)[edge])
			}
		}
	}
}

func (q *Frequencies) guessWeights(weights []uint64, b ir.Block) []uint64 {
	g, loop := q.Loops.Dom.CFG, q.Loops.LoopOf(b)
	for _, to := range g.Succs(b) {
		switch {
		case to == g.F.UnwindDest(g.F.Last(b)) || g.F.Op(g.F.Last(to)) == ir.OpUnreachable:
			weights = append(weights, rareWeight)
		case loop != nil && !q.Loops.Contains(loop, to):
			weights = append(weights, exitWeight)
		default:
			weights = append(weights, usualWeight)
		}
	}
	return weights
}

// solve finds a loop's expected trip count and exit probabilities. It propagates a frequency of 1 from
// the header, and treats each inner loop, which is already solved, as a single block.
func (q *Frequencies) solve(loop *Loop) {
	g, mass := q.Loops.Dom.CFG, q.blocks
	members := append(q.members[:0], loop.Blocks[:loop.own]...)
	for _, inner := range loop.Children {
		members = append(members, inner.Header)
	}
	slices.SortFunc(members, func(a, b ir.Block) int { return cmp.Compare(g.rank[a], g.rank[b]) })
	for _, b := range members {
		mass[b] = 0
	}
	mass[loop.Header], q.members = 1, members
	start := len(q.shares)
	var back, left float64
	send := func(to ir.Block, amount float64) {
		switch {
		case to == loop.Header:
			back += amount
		case q.Loops.Contains(loop, to):
			mass[to] += amount
		default:
			q.shares, left = append(q.shares, share{to, amount}), left+amount
		}
	}
	for _, b := range members {
		if inner := q.Loops.LoopOf(b); inner != loop {
			for _, exit := range q.shares[q.exits[b][0]:q.exits[b][1]] {
				send(exit.to, float64(mass[b]*exit.mass))
			}
			continue
		}
		for edge, to := range g.Succs(b) {
			send(to, float64(mass[b]*q.Chances(b)[edge]))
		}
	}
	if q.trips[loop.Header] = endlessTrips; left == 0 {
		return
	}
	q.trips[loop.Header] = min((back+left)/left, maxFrequency)
	out := q.shares[start:]
	slices.SortStableFunc(out, func(a, b share) int { return cmp.Compare(a.to, b.to) })
	merged := out[:0]
	for _, exit := range out {
		if n := len(merged) - 1; n >= 0 && merged[n].to == exit.to {
			merged[n].mass += exit.mass / left
		} else {
			merged = append(merged, share{exit.to, exit.mass / left})
		}
	}
	if loop.Depth > exactDepth && len(merged) > exactDepth {
		slices.SortStableFunc(merged, func(a, b share) int { return cmp.Compare(b.mass, a.mass) })
		merged = merged[:exactDepth]
	}
	q.shares = q.shares[:start+len(merged)]
	q.exits[loop.Header] = [2]int32{int32(start), int32(len(q.shares))}
}

// Of returns how often a block runs for each call of the function.
func (q *Frequencies) Of(b ir.Block) float64 { return q.blocks[b] }

// Entries returns how often a loop is entered for each call of the function.
func (q *Frequencies) Entries(loop *Loop) float64 {
	return q.blocks[loop.Header] / q.trips[loop.Header]
}

// Chances returns the chance of each edge from a block, in the order of its successors.
func (q *Frequencies) Chances(b ir.Block) []float64 {
	starts := q.Loops.Dom.CFG.succs.starts
	return q.probabilities[starts[b]:starts[b+1]]
}
