package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// licm is loop-invariant code motion. It hoists what gives the same value in each iteration, from inner
// loops outwards, and then keeps in a register the memory that an innermost loop updates at one address.
type licm struct {
	aliases
	forest  *analysis.LoopForest
	loops   []loopFacts // by header
	writers []ir.Inst
	preds   []ir.Block

	// The loop at hand.
	loop  *analysis.Loop
	facts *loopFacts

	promotion
}

type loopFacts struct {
	preheader ir.Block // 0 if the loop cannot have one
	// latch dominates the source of every back edge.
	latch ir.Block
	// mustExecute, if not 0, is a block that runs whenever the loop is entered, as do those that dominate it.
	mustExecute ir.Block
	// writers are the instructions that may write, in inner loops too, unless there are too many to ask.
	writers []ir.Inst
	tooMany bool
}

const (
	maxLoopWriters = 64
	// In a larger loop, a value that is needed only on some paths is not worth a register on all.
	maxSpeculativeLoop = 16 // blocks
	maxCheapDepth      = 3
)

func (l *licm) run(u *pass.Unit) {
	l.open(u)
	// A value that is hoisted over a suspend would take room in the frame.
	if l.f.Entry() == l.f.LastBlock() || !l.reachableCFG().HasCycle() || l.isCoroutine() || l.callsSetjmp() {
		return
	}
	l.addPreheaders()
	l.loops, l.writers = grow.Zeroed(l.loops, l.f.NumBlocks()), l.writers[:0]
	hoisted := 0
	for _, loop := range slices.Backward(l.forest.Loops) {
		l.loop, l.facts = loop, &l.loops[loop.Header]
		if l.study(); l.facts.preheader != 0 {
			hoisted += l.hoistInvariants()
		}
	}
	l.count("instructions hoisted", hoisted)
	l.promoteAll()
}

// preheaderOf returns the only block that enters a loop, if it goes nowhere else, or 0.
func (l *licm) preheaderOf(loop *analysis.Loop) ir.Block {
	if l.preds = outsidePreds(l.preds, l.forest, loop); len(l.preds) == 1 && transform.JumpTarget(l.f, l.preds[0]) != 0 {
		return l.preds[0]
	}
	return 0
}

func (l *licm) addPreheaders() {
	l.forest = l.u.Analyses().Loops()
	added := false
	for _, loop := range l.forest.Loops {
		if l.preheaderOf(loop) == 0 && l.f.Pad(loop.Header) == 0 &&
			!slices.ContainsFunc(l.preds, func(pred ir.Block) bool { return !transform.CanRedirect(l.f, pred) }) {
			transform.SplitPredecessors(l.f, loop.Header, l.preds, "")
			added = true
		}
	}
	if added {
		l.u.Changed()
		l.forest = l.u.Analyses().Loops()
	}
}

// ownBlocks returns the blocks of the loop at hand that are in no inner loop, in reverse postorder.
func (l *licm) ownBlocks() []ir.Block {
	n := 0
	for n < len(l.loop.Blocks) && l.forest.LoopOf(l.loop.Blocks[n]) == l.loop {
		n++
	}
	return l.loop.Blocks[:n]
}

// study fills in the facts of the loop at hand.
func (l *licm) study() {
	f, loop, facts, dom := l.f, l.loop, l.facts, l.forest.Dom
	facts.preheader = l.preheaderOf(loop)
	for _, pred := range dom.CFG.Preds(loop.Header) {
		if l.forest.Contains(loop, pred) && facts.latch == 0 {
			facts.latch = pred
		} else if l.forest.Contains(loop, pred) {
			facts.latch = dom.Common(facts.latch, pred)
		}
	}
	first, continues := len(l.writers), len(loop.Children) == 0
	sure := facts.latch
	for _, b := range l.ownBlocks() {
		for i := range f.Insts(b) {
			if info := f.Info(i); touchesMemory(info.Op) {
				if continues = continues && l.alwaysContinues(i); mayWrite(info) {
					l.writers = append(l.writers, i)
				}
			}
		}
		for _, next := range dom.CFG.Succs(b) {
			if !l.forest.Contains(loop, next) {
				sure = dom.Common(sure, b)
			} else if next != loop.Header && dom.CFG.Rank(next) <= dom.CFG.Rank(b) {
				continues = false // an irreducible cycle may never end
			}
		}
	}
	if continues {
		facts.mustExecute = sure
	}
	for _, inner := range loop.Children {
		if facts.tooMany = facts.tooMany || l.loops[inner.Header].tooMany || len(l.writers)-first > maxLoopWriters; !facts.tooMany {
			l.writers = append(l.writers, l.loops[inner.Header].writers...)
		}
	}
	facts.writers, facts.tooMany = slices.Clip(l.writers[first:]), facts.tooMany || len(l.writers)-first > maxLoopWriters
}

func (l *licm) hoistInvariants() (hoisted int) {
	f, dom := l.f, l.forest.Dom
	for _, b := range l.ownBlocks() {
		if len(l.loop.Blocks) > maxSpeculativeLoop && !dom.Dominates(b, l.facts.latch) {
			continue
		}
		sure := b == l.loop.Header || l.facts.mustExecute != 0 && dom.Dominates(b, l.facts.mustExecute)
		for i := range f.Insts(b) {
			if op := f.Op(i); op == ir.OpPhi || op.IsDebug() || op.IsTerminator() {
				continue
			}
			if l.hasInvariantOperands(i, maxCheapDepth) && !l.isCheap(i) && l.canHoist(i, sure) {
				l.hoistWithOperands(i)
				hoisted++
			} else if sure && l.facts.mustExecute == 0 {
				sure = l.alwaysContinues(i)
			}
		}
	}
	return hoisted
}

// isCheap reports whether an instruction costs nothing where it is used, or less than the register that
// would hold its result. It is hoisted only along with a user.
func (l *licm) isCheap(i ir.Inst) bool {
	switch l.f.Op(i) {
	case ir.OpGetElementPtr:
		_, constant := l.constantStep(i)
		return constant
	case ir.OpICmp, ir.OpTrunc, ir.OpPtrToInt, ir.OpIntToPtr:
		return true
	}
	return false
}

func (l *licm) isInside(v ir.Value) bool {
	return v.Inst() != 0 && l.forest.Contains(l.loop, l.f.BlockOf(v.Inst()))
}

func (l *licm) isInvariant(v ir.Value, depth int) bool {
	return !l.isInside(v) || depth > 0 && l.isCheap(v.Inst()) && l.hasInvariantOperands(v.Inst(), depth-1)
}

func (l *licm) hasInvariantOperands(i ir.Inst, depth int) bool {
	for _, v := range l.f.Operands(i) {
		if !l.isInvariant(v, depth) {
			return false
		}
	}
	return true
}

// canHoist reports whether an instruction with invariant operands may run before the loop. sure says that it would have run.
func (l *licm) canHoist(i ir.Inst, sure bool) bool {
	if info := l.f.Info(i); info.Op != ir.OpLoad {
		return l.isPure(i) && (sure || l.canSpeculate(i))
	} else if !isSimple(info) || !sure && !l.canLoadAnywhere(i, l.pointerOf(i)) {
		return false
	}
	read := l.locationOf(i)
	if l.isConstantMemory(&read) ||
		!l.facts.tooMany && !slices.ContainsFunc(l.facts.writers, func(writer ir.Inst) bool { return l.may(writer, ir.Writes, &read) }) {
		return true
	}
	l.u.Remark(pass.Missed, i, "a load of an invariant address stays in its loop, which may write there")
	return false
}

func (l *licm) hoistWithOperands(i ir.Inst) {
	for _, v := range l.f.Operands(i) {
		if l.isInside(v) {
			l.hoistWithOperands(v.Inst())
		}
	}
	l.hoist(i, l.facts.preheader)
}
