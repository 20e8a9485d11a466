package scalar

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// A threader does jump threading: where the edge into a small block decides its branch, that edge
// gets a copy of the block that jumps straight on.
type threader struct {
	body
	duplicator transform.Duplicator
	edges      []decidedEdge
	preds      []ir.Block
	cases      map[ir.Value]ir.Block // of the switch at hand, if it is large
	// touched marks the blocks that were copied in this round. Their values, and those of the copies,
	// have several definitions until SSA form is repaired.
	touched []bool
}

type decidedEdge struct{ from, to ir.Block }

const (
	maxThreadedSize   = 6   // instructions that a copy may have
	maxThreadedPhis   = 32  //
	maxSearchedPhi    = 128 // operands
	maxSearchedSwitch = 64  //
)

// run does one round, and returns how many edges it threaded. Blocks may be left unreachable.
func (t *threader) run(u *pass.Unit) (threaded int) {
	t.open(u)
	cfg := u.Analyses().CFG()
	t.touched = grow.Zeroed(t.touched, t.f.NumBlocks())
	for _, b := range cfg.ReversePostorder() {
		if len(cfg.Succs(b)) > 1 && len(cfg.Preds(b)) > 1 && t.decideEdges(cfg, b) {
			threaded += len(t.edges)
			t.thread(b)
		}
	}
	if threaded > 0 {
		u.Changed()
		t.duplicator.Repair(u.Analyses().DomTree())
	}
	return threaded
}

// decideEdges finds the edges into a block that decide its branch.
func (t *threader) decideEdges(cfg *analysis.CFG, b ir.Block) bool {
	f, branch := t.f, t.f.Last(b)
	if op := f.Op(branch); op != ir.OpBr && op != ir.OpSwitch || !t.isSmall(b, maxThreadedSize) {
		return false
	}
	t.edges, t.preds, t.cases = t.edges[:0], t.preds[:0], nil
	if phi := f.First(b); f.Op(phi) == ir.OpPhi {
		for _, pred := range f.Incoming(phi) {
			t.preds = append(t.preds, pred)
		}
	} else {
		t.preds = slices.AppendSeq(t.preds, f.Predecessors(b))
	}
	for n, pred := range t.preds {
		if pred == b || !transform.CanRedirect(f, pred) || t.branchesTwice(pred) {
			continue
		}
		condition := t.evaluate(f.Operand(branch, 0), 4, func(v ir.Value) (ir.Value, bool) { return t.onEdge(v, pred, b, n), f.BlockOf(v.Inst()) == b })
		if to := t.targetOn(branch, condition); to != 0 && to != b {
			t.edges = append(t.edges, decidedEdge{pred, to})
		}
	}
	// Threading only some edges of a loop's header would give the loop a second entry. Threading
	// all turns a state machine, such as an inlined generator, into plain control flow.
	isHeader := slices.ContainsFunc(cfg.Preds(b), func(pred ir.Block) bool { return cfg.Rank(pred) >= cfg.Rank(b) })
	return len(t.edges) > 0 && (!isHeader || len(t.edges) == len(t.preds))
}

// targetOn is transform.TargetOn, without a search of a large switch for each of its predecessors.
func (t *threader) targetOn(branch ir.Inst, v ir.Value) ir.Block {
	operands := t.f.Operands(branch)
	if len(operands) <= maxSearchedSwitch || t.m.ConstKind(v) != ir.ConstInt {
		return transform.TargetOn(t.f, branch, v)
	}
	if t.cases == nil {
		t.cases = make(map[ir.Value]ir.Block, len(operands)/2)
		for n := 2; n < len(operands); n += 2 {
			t.cases[operands[n]] = operands[n+1].Block()
		}
	}
	return cmp.Or(t.cases[v], operands[1].Block())
}

// incoming returns what a value is called at the end of the nth predecessor of a block, or 0 if the block computes it.
func (t *threader) incoming(v ir.Value, pred, b ir.Block, n int) ir.Value {
	f, i := t.f, v.Inst()
	if f.BlockOf(i) != b {
		return v
	}
	// All the edges from one switch must get the same answer, however long the search.
	switch operands := f.Operands(i); {
	case f.Op(i) != ir.OpPhi:
		return 0
	case operands[2*n+1] == pred.Value():
		v = operands[2*n]
	case len(operands) > maxSearchedPhi && f.Op(f.Last(pred)) != ir.OpSwitch:
		return 0
	default:
		v = f.IncomingFrom(i, pred)
	}
	if t.op(v) == ir.OpPhi && len(f.Operands(v.Inst())) == 2 && t.operand(v, 0).IsConst() && t.isOnlyDefinition(v) {
		return t.operand(v, 0)
	}
	return v
}

// isOnlyDefinition reports whether a value has no copies that a use of it may turn out to mean.
func (t *threader) isOnlyDefinition(v ir.Value) bool {
	b := t.f.BlockOf(v.Inst())
	return int(b) >= len(t.touched) || !t.touched[b]
}

// onEdge returns the constant that a value is when control comes to a block from its nth predecessor, or 0.
func (t *threader) onEdge(v ir.Value, pred, b ir.Block, n int) ir.Value {
	f, outside := t.f, t.incoming(v, pred, b, n)
	if outside.IsConst() {
		return outside
	}
	condition, holds := t.conditionOf(pred, b)
	if outside != 0 && outside == condition {
		return t.m.Bool(holds)
	}
	if t.op(v) != ir.OpICmp || outside != 0 || f.TypeOf(v) != ir.I1 {
		return 0
	}
	asked := f.Info(v.Inst()).Pred
	left, right := t.incoming(t.operand(v, 0), pred, b, n), t.incoming(t.operand(v, 1), pred, b, n)
	if left != 0 && asked <= ir.NE && t.m.ConstKind(right) == ir.ConstZero && t.isOnlyDefinition(left) && t.isNotNull(left) {
		return t.m.Bool(asked == ir.NE)
	}
	if t.op(condition) != ir.OpICmp || f.BlockOf(condition.Inst()) != t.deciderOf(pred) || t.operand(condition, 0) != left || t.operand(condition, 1) != right {
		return 0
	}
	return t.implied(f.Info(condition.Inst()).Pred, holds, asked)
}

// deciderOf returns the block whose branch leads to an edge from pred: pred itself, or the one before it if pred only jumps.
func (t *threader) deciderOf(pred ir.Block) ir.Block {
	if transform.JumpTarget(t.f, pred) != 0 && int(pred) < len(t.touched) && !t.touched[pred] {
		return t.f.SinglePredecessor(pred)
	}
	return pred
}

// conditionOf returns the condition of the branch that leads to an edge, and its value there, or 0.
func (t *threader) conditionOf(pred, b ir.Block) (condition ir.Value, holds bool) {
	decider := t.deciderOf(pred)
	if decider != pred {
		b = pred
	}
	if decider == 0 || t.f.Op(t.f.Last(decider)) != ir.OpBr {
		return 0, false
	}
	operands := t.f.Operands(t.f.Last(decider))
	if len(operands) != 3 || t.branchesTwice(decider) {
		return 0, false
	}
	return operands[0], operands[1] == b.Value()
}

// thread gives the decided edges one copy of the block for each place that they lead to.
func (t *threader) thread(b ir.Block) {
	t.touched[b] = true
	slices.SortFunc(t.edges, func(x, y decidedEdge) int { return cmp.Or(cmp.Compare(x.to, y.to), cmp.Compare(x.from, y.from)) })
	for rest := t.edges; len(rest) > 0; {
		pred, to := rest[0].from, rest[0].to
		for t.preds = t.preds[:0]; len(rest) > 0 && rest[0].to == to; rest = rest[1:] {
			t.preds = append(t.preds, rest[0].from)
		}
		if len(t.preds) > 1 {
			pred = transform.SplitPredecessors(t.f, b, t.preds, "")
		}
		t.duplicator.Duplicate(t.f, b, pred, to)
	}
}

// branchesTwice reports whether both edges of a block's branch go to the same place.
func (t *threader) branchesTwice(b ir.Block) bool {
	operands := t.f.Operands(t.f.Last(b))
	return t.f.Op(t.f.Last(b)) == ir.OpBr && len(operands) == 3 && operands[1] == operands[2]
}
