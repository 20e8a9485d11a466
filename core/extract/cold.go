package extract

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A Coldness says why a block seldom runs.
type Coldness uint8

// The reasons.
const (
	NotCold Coldness = iota
	ColdByProfile
	ColdByWeights
	ColdByCall
	ColdByNoReturn
	ColdByUnreachable
	ColdByException
)

// String returns the reason in a few words, or "".
func (c Coldness) String() string {
	return [...]string{
		"", "the profile seldom saw it run", "its branch is unlikely", "it calls a cold function",
		"it calls a function that does not return", "it ends in unreachable", "only an exception leads to it",
	}[c]
}

const (
	// An edge is unlikely if another from the same branch is this many times likelier.
	unlikelyRatio = 100
	// An unlikely way out of a loop is cold only if at most this share of the loop's runs end by it.
	coldExitShare = 0.1
)

// A coldFinder finds the cold blocks of one function after another, in the same storage.
type coldFinder struct {
	f        *ir.Function
	cfg      *analysis.CFG
	analyses *analysis.Cache
	// cold is the result, by block. allCold says that each block is cold on its own evidence.
	cold    []Coldness
	allCold bool

	warm              []bool
	because           []Coldness
	work              []ir.Block
	weights, byTarget []uint64
}

// ColdBlocks returns the coldness of each block of a function. Unreachable blocks are not cold.
func ColdBlocks(cfg *analysis.CFG) []Coldness {
	var t coldFinder
	var analyses analysis.Cache
	analyses.Reset(cfg.F)
	t.measure(&analyses)
	return t.cold
}

// hasColdBytes reports whether the cold blocks together hold at least so much machine code.
func (t *coldFinder) hasColdBytes(bytes int) bool {
	for b, coldness := range t.cold {
		if coldness == NotCold {
			continue
		}
		for i := range t.f.Insts(ir.Block(b)) {
			if bytes -= instBytes(t.f, i); bytes <= 0 {
				return true
			}
		}
	}
	return false
}

func (t *coldFinder) measure(analyses *analysis.Cache) {
	cfg := analyses.CFG()
	f, order := cfg.F, cfg.ReversePostorder()
	t.f, t.cfg, t.analyses, t.cold = f, cfg, analyses, grow.Zeroed(t.cold, cfg.NumBlocks())
	t.markByEvidence()
	counted := t.applyProfile()
	t.allCold = !slices.ContainsFunc(order, func(b ir.Block) bool { return t.cold[b] == NotCold && f.Pad(b) == 0 })
	if !t.allCold && !t.spread() && !counted {
		// A function that always ends so, like a main that calls exit, does its real work on the way.
		clear(t.cold)
		t.spread()
	}
}

// evidence returns the coldness that a block's own instructions imply. Unless that is final, its successors decide.
func evidence(f *ir.Function, b ir.Block) (why Coldness, final bool) {
	m := f.Module
	for i := range f.Insts(b) {
		switch op := f.Op(i); {
		case op == ir.OpResume:
			return ColdByException, true
		case op == ir.OpUnreachable:
			return ColdByUnreachable, true
		case op.IsCall():
			site, own, callee := m.FunctionAttrs(f.Info(i).Attrs), ir.AttrSet(0), f.CalledFunction(i)
			if callee != nil {
				own = m.FunctionAttrs(callee.Attrs)
			}
			switch {
			case m.HasAttr(site, ir.AttrCold) || m.HasAttr(own, ir.AttrCold):
				why = ColdByCall
			case m.HasAttr(site, ir.AttrNoReturn) || m.HasAttr(own, ir.AttrNoReturn) || f.Op(f.Next(i)) == ir.OpUnreachable:
				why = ColdByNoReturn
			default:
				continue
			}
			// A sanitizer's report needs the frame of the function that it is about.
			if f.Attached(i, ir.AttachNoSanitize) != 0 || isNormalExit(f, i) {
				return NotCold, true
			}
			return why, true
		}
	}
	return NotCold, false
}

// isNormalExit reports whether a call ends the program or a thread in what may be the ordinary way.
func isNormalExit(f *ir.Function, call ir.Inst) bool {
	callee := f.CalledFunction(call)
	if callee == nil || callee.NumParams() != 1 {
		return false
	}
	switch callee.Name() {
	case "exit", "_exit", "_Exit", "quick_exit":
		status, known := f.Module.IntValue(f.Args(call)[0])
		return !known || status == 0
	}
	return callee.Name() == "pthread_exit" || callee.Name() == "thrd_exit"
}

// markByEvidence marks the blocks that are cold in themselves, and those from which every path leads
// to one, without a loop on the way.
func (t *coldFinder) markByEvidence() {
	f := t.f
	for _, b := range slices.Backward(t.cfg.ReversePostorder()) {
		if why, final := evidence(f, b); final {
			t.cold[b] = why
			continue
		}
		unwind := f.UnwindDest(f.Last(b))
		for _, next := range t.cfg.Succs(b) {
			if next != unwind {
				if t.cold[b] = t.cold[next]; t.cold[b] == NotCold {
					break
				}
			}
		}
	}
}

// applyProfile lets counts, where the function has any, overrule what the code suggests.
func (t *coldFinder) applyProfile() bool {
	calls, counted := analysis.EntryCount(t.f)
	if !counted {
		return false
	}
	limit := float64(coldCount(t.f.Module)) + 0.5
	for _, b := range t.cfg.ReversePostorder() {
		switch runs := t.analyses.Frequencies().Of(b); {
		case runs*float64(calls) < limit && (runs*unlikelyRatio <= 1 || float64(calls) < limit):
			t.cold[b] = ColdByProfile
		case runs*unlikelyRatio > 1 && t.hasBranchWeights(b):
			t.cold[b] = NotCold
		}
	}
	return true
}

// hasBranchWeights reports whether a block's frequency rests on weights, and not on a guess about the branch to it.
func (t *coldFinder) hasBranchWeights(b ir.Block) bool {
	return !slices.ContainsFunc(t.cfg.Preds(b), func(pred ir.Block) bool {
		return len(t.cfg.Succs(pred)) > 1 && t.f.Op(t.f.Last(pred)) != ir.OpInvoke && t.f.Attached(t.f.Last(pred), ir.AttachProf) == 0
	})
}

// coldCount returns the count up to which a module's profile summary puts blocks in the last millionth of all runs.
func coldCount(m *ir.Module) uint64 {
	const cutoff = 999999
	for _, field := range m.NodeOperands(m.ModuleFlag("ProfileSummary")) {
		if pair := m.NodeOperands(field); len(pair) == 2 && m.StringOf(pair[0]) == "DetailedSummary" {
			for _, row := range m.NodeOperands(pair[1]) {
				if cells := m.NodeOperands(row); len(cells) == 3 && m.NumberOf(cells[0]) >= cutoff {
					// Blocks with this very count are still among the rest.
					return max(m.NumberOf(cells[1]), 1) - 1
				}
			}
		}
	}
	return 0
}

// spread makes cold every block that control reaches only through a cold block or edge. It
// reports whether some exit of the function is still not cold.
func (t *coldFinder) spread() bool {
	f, order := t.f, t.cfg.ReversePostorder()
	t.warm, t.because = grow.Zeroed(t.warm, len(t.cold)), append(t.because[:0], t.cold...)
	warm, because, ends := t.warm, t.because, false
	if entry := order[0]; t.cold[entry] == NotCold {
		warm[entry], t.work = true, append(t.work, entry)
	}
	for len(t.work) > 0 {
		b := grow.Pop(&t.work)
		ends = ends || len(t.cfg.Succs(b)) == 0
		unwind, unlikely := f.UnwindDest(f.Last(b)), t.unlikelyEdges(b)
		for _, next := range t.cfg.Succs(b) {
			switch {
			case next == unwind:
				because[next] = ColdByException
			case t.cold[next] != NotCold || warm[next]:
			case unlikely != nil && unlikely(next):
				because[next] = ColdByWeights
			default:
				warm[next], t.work = true, append(t.work, next)
			}
		}
	}
	for _, b := range order {
		if t.cold[b] = because[b]; warm[b] {
			t.cold[b] = NotCold
			continue
		}
		for _, next := range t.cfg.Succs(b) {
			if because[next] == NotCold || because[b] == ColdByException && t.cfg.Rank(next) > t.cfg.Rank(b) && len(t.cfg.Preds(next)) == 1 {
				because[next] = because[b]
			}
		}
	}
	return ends
}

// unlikelyEdges returns a test of the edges from a block, or nil if it has no weights.
func (t *coldFinder) unlikelyEdges(b ir.Block) func(to ir.Block) bool {
	if t.weights = analysis.BranchWeights(t.weights[:0], t.f, t.f.Last(b)); len(t.weights) < 2 {
		return nil
	}
	t.byTarget = extend(t.byTarget, t.cfg.NumBlocks())
	succs := t.cfg.Succs(b)
	for _, to := range succs {
		t.byTarget[to] = 0
	}
	var heaviest, total uint64
	for n, to := range succs {
		t.byTarget[to] += t.weights[n]
		heaviest, total = max(heaviest, t.byTarget[to]), total+t.weights[n]
	}
	return func(to ir.Block) bool {
		if t.byTarget[to] > heaviest/unlikelyRatio {
			return false
		}
		forest := t.analyses.Loops()
		loop := forest.LoopOf(b)
		if loop == nil || forest.Contains(loop, to) {
			return true
		}
		q := t.analyses.Frequencies()
		return q.Of(b)*float64(t.byTarget[to])/float64(total) <= coldExitShare*q.Entries(loop)
	}
}
