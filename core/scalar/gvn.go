package scalar

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/internal/grow"
)

// gvn is value numbering over the dominator tree. An instruction is replaced by an equal one that
// dominates it, a load by the last value loaded or stored there, and a condition by what a dominating
// branch has shown it to be.
type gvn struct {
	aliases
	dom   *analysis.DomTree
	block ir.Block // at hand

	// buckets and next chain the instructions seen so far by hash, newest first. Each chain is a
	// stack in which the older dominate the newer, so those that no longer dominate are at its top.
	buckets, next []ir.Inst
	facts         []fact // by instruction
	// hashes are those that instructions had when they were seen. A phi's operands may change later, and
	// whether it is found then must not depend on which hashes share a bucket.
	hashes  []uint32
	memory  memoryWalk
	removed int
	loads   int
}

// A fact says that an instruction has a constant value in the blocks that one dominates.
type fact struct {
	from  ir.Block
	value ir.Value
}

func (g *gvn) run(u *pass.Unit) {
	g.open(u)
	f := g.f
	g.reachableCFG()
	g.dom, g.removed, g.loads = u.Analyses().DomTree(), 0, 0
	g.buckets = grow.Zeroed(g.buckets, 1<<bits.Len(uint(g.memory.index(f))))
	g.next, g.facts = grow.Zeroed(g.next, f.NumInsts()), grow.Zeroed(g.facts, f.NumInsts())
	g.hashes = grow.Zeroed(g.hashes, f.NumInsts())
	coroutine := g.isCoroutine()
	for _, g.block = range g.dom.Preorder() {
		g.learnFromEdge()
		for i := range f.Insts(g.block) {
			info := f.Info(i)
			if info.Op.IsDebug() || info.Op != ir.OpPhi && g.applyFacts(i) || coroutine && g.dependsOnThread(i) {
				continue
			}
			if info.Op == ir.OpLoad || info.Op == ir.OpStore {
				g.numberAccess(i)
			} else if info.Op == ir.OpPhi || g.isPure(i) || info.Op == ir.OpCall && !coroutine && g.isConstCall(i) {
				g.number(i)
			}
		}
	}
	g.count("instructions removed", g.removed)
	g.count("loads forwarded", g.loads)
}

// dependsOnThread reports whether an instruction names a thread-local, which may be another after a suspend.
func (g *gvn) dependsOnThread(i ir.Inst) bool {
	return slices.ContainsFunc(g.f.Operands(i), func(v ir.Value) bool {
		global := g.m.GlobalOf(g.objectOf(v))
		return global != nil && global.ThreadLocal != ir.NotThreadLocal
	})
}

// isConstCall reports whether a call gives the same result each time on one thread, as pthread_self does.
func (g *gvn) isConstCall(i ir.Inst) bool {
	f, info := g.f, g.f.Info(i)
	callee := f.CalledFunction(i)
	return callee != nil && info.Type != ir.Void && info.Type != ir.Token && info.Bundles == 0 && info.Flags&ir.MustTail == 0 &&
		!callee.IsIntrinsic() && f.CallEffects(i) == 0 && !f.CallHasAttr(i, ir.AttrConvergent) && !f.CallHasAttr(i, ir.AttrNoMerge) &&
		!f.CallHasAttr(i, ir.AttrStrictFP) && !g.m.HasAttr(g.m.ResultAttrs(info.Attrs), ir.AttrNoAlias) && !g.passesByValue(i)
}

// learnFromEdge records what the only edge into the block at hand shows.
func (g *gvn) learnFromEdge() {
	f, preds := g.f, g.dom.CFG.Preds(g.block)
	if len(preds) != 1 {
		return
	}
	branch := f.Last(preds[0])
	if operands := f.Operands(branch); f.Op(branch) == ir.OpBr && len(operands) == 3 {
		if i := operands[0].Inst(); i != 0 && int(i) < len(g.facts) && g.factOf(i) == 0 {
			g.facts[i] = fact{g.block, g.m.Bool(operands[1] == g.block.Value())}
		}
	}
}

func (g *gvn) factOf(i ir.Inst) ir.Value {
	if int(i) < len(g.facts) && g.facts[i].from != 0 && g.dom.Dominates(g.facts[i].from, g.block) {
		return g.facts[i].value
	}
	return 0
}

// applyFacts puts known conditions into an instruction, and reports whether it then folded away.
func (g *gvn) applyFacts(i ir.Inst) bool {
	f, constant := g.f, true
	for n, v := range f.Operands(i) {
		if known := g.factOf(v.Inst()); known != 0 {
			f.SetOperand(i, n, known)
			g.u.ChangedInsts()
		} else if !v.IsConst() {
			constant = false
		}
	}
	if constant && f.Op(i) != ir.OpCall {
		if v := fold.Inst(f, i); v != 0 {
			f.Replace(i, v)
			g.removed++
			return true
		}
	}
	return false
}

// bucket returns the chain for a hash, without the instructions that do not dominate the block at hand.
func (g *gvn) bucket(hash uint32) *ir.Inst {
	head := &g.buckets[uint64(hash*0x9e3779b1)*uint64(len(g.buckets))>>32]
	for *head != 0 && !g.dom.Dominates(g.f.BlockOf(*head), g.block) {
		*head = g.next[*head]
	}
	return head
}

// hash is the same for both orders of two operands, and for any predicate.
func (g *gvn) hash(i ir.Inst) uint32 {
	info := g.f.Info(i)
	hash := uint32(info.Op) + uint32(info.Type)<<8
	for n, v := range g.f.Operands(i) {
		mixed := uint32(v) * 0x85ebca6b
		if hash += mixed ^ mixed>>15; n > 0 {
			hash *= 31
		}
	}
	return hash
}

func (g *gvn) number(i ir.Inst) {
	f, info, operands := g.f, g.f.Info(i), g.f.Operands(i)
	g.hashes[i] = g.hash(i)
	head := g.bucket(g.hashes[i])
	for old := *head; old != 0; old = g.next[old] {
		if g.hashes[old] != g.hashes[i] {
			continue
		}
		oldInfo, oldOperands := f.Info(old), f.Operands(old)
		if oldInfo.Op != info.Op || oldInfo.Type != info.Type || oldInfo.Elem != info.Elem || oldInfo.Attrs != info.Attrs {
			continue
		}
		pred := info.Pred
		if !slices.Equal(operands, oldOperands) {
			compares := info.Op == ir.OpICmp || info.Op == ir.OpFCmp
			if !compares && !isCommutative(info.Op) || operands[0] != oldOperands[1] || operands[1] != oldOperands[0] {
				continue
			}
			pred = fold.Swapped(pred)
		}
		if pred == oldInfo.Pred && (info.Op != ir.OpPhi || f.BlockOf(old) == g.block) {
			g.replace(i, old)
			g.removed++
			return
		}
		if known := g.factOf(old); known != 0 && pred != oldInfo.Pred {
			if v := g.implied(oldInfo.Pred, !g.m.IsZero(known), pred); v != 0 {
				f.Replace(i, v)
				g.removed++
				return
			}
		}
	}
	g.next[i], *head = *head, i
}

// replace puts an older instruction in place of an equal one. It keeps only the flags and metadata that both have.
func (g *gvn) replace(i, old ir.Inst) {
	info, oldInfo := g.f.Info(i), g.f.Info(old)
	oldInfo.Flags &= info.Flags | ir.TailFlags
	if oldInfo.Attachments != info.Attachments && oldInfo.Attachments != 0 {
		for _, a := range g.m.AttachmentsOf(oldInfo.Attachments) {
			if g.f.Attached(i, a.Kind) != a.Node {
				g.f.Attach(old, a.Kind, 0)
			}
		}
	}
	g.f.Replace(i, old.Value())
}
