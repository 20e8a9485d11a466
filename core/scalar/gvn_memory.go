package scalar

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A memoryWalk holds what it takes to go back from a load over only the instructions that may write.
type memoryWalk struct {
	before  []ir.Inst // by instruction: the last writer before it in its block
	last    []ir.Inst // by block: its last writer
	visited []uint32  // by block: the number of the last walk that reached it
	walks   uint32
	stack   []ir.Block
	budget  int
}

// maxMemorySteps bounds the blocks and writers that one load looks at, which keeps the pass linear.
const maxMemorySteps = 100

// index links the writers of a function, and returns how many instructions it has.
func (w *memoryWalk) index(f *ir.Function) (insts int) {
	w.before, w.last = grow.Zeroed(w.before, f.NumInsts()), grow.Zeroed(w.last, f.NumBlocks())
	w.visited, w.walks = grow.Zeroed(w.visited, f.NumBlocks()), 0
	for b := range f.Blocks() {
		var last ir.Inst
		for i := range f.Insts(b) {
			if w.before[i] = last; mayWrite(f.Info(i)) {
				last = i
			}
			insts++
		}
		w.last[b] = last
	}
	return insts
}

// numberAccess removes a load whose value is at hand, or a store of what memory already holds.
func (g *gvn) numberAccess(i ir.Inst) {
	f, pointer := g.f, g.pointerOf(i)
	if !isSimple(f.Info(i)) {
		return
	}
	head := g.bucket(uint32(pointer))
	old := *head
	for old != 0 && (f.Op(old) != ir.OpLoad && f.Op(old) != ir.OpStore || g.pointerOf(old) != pointer) {
		old = g.next[old]
	}
	if old != 0 && g.reuse(i, old) {
		return
	}
	g.next[i], *head = *head, i
}

func (g *gvn) reuse(i, old ir.Inst) bool {
	f, v := g.f, g.valueOf(old)
	if f.Op(i) == ir.OpStore {
		// The store may give the memory another type, on which later accesses rely.
		if v != f.Operand(i, 0) || f.Attached(i, ir.AttachTBAA) != f.Attached(old, ir.AttachTBAA) || g.isClobbered(old, i) {
			return false
		}
		f.Erase(i)
		g.removed++
		return true
	}
	from, to := f.TypeOf(v), f.Info(i).Type
	converts := from != to && f.Op(old) == ir.OpStore && to != ir.Ptr && g.hasPlainBits(from) && g.hasPlainBits(to) &&
		g.sizeOf(from).store > 0 && g.m.Layout().BitSize(from) == g.m.Layout().BitSize(to)
	if from != to && !converts || g.isClobbered(old, i) {
		return false
	}
	if f.Op(old) == ir.OpLoad {
		g.replace(i, old)
	} else {
		f.Replace(i, g.before(i).reinterpret(v, to))
	}
	g.loads++
	return true
}

// isClobbered reports whether anything may write to an address between two accesses, of which the older dominates.
// The address is defined above both, so it is the same on every path between them.
func (g *gvn) isClobbered(old, i ir.Inst) bool {
	f, w, l := g.f, &g.memory, g.locationOf(i)
	if g.isConstantMemory(&l) {
		return false
	}
	// !tbaa lets a load skip stores of other types. It does not let a store, which may be changing the type back.
	if f.Op(i) == ir.OpStore {
		l.tbaa = 0
	}
	home, stop := f.BlockOf(old), w.before[old]
	if f.Op(old) == ir.OpStore {
		stop = old
	}
	if w.budget = maxMemorySteps; home == g.block {
		return g.anyWrites(w.before[i], stop, &l)
	}
	if g.anyWrites(w.before[i], 0, &l) || g.anyWrites(w.last[home], stop, &l) {
		return true
	}
	w.walks++
	w.visited[home] = w.walks
	for w.stack = append(w.stack[:0], g.block); len(w.stack) > 0; {
		for _, pred := range g.dom.CFG.Preds(grow.Pop(&w.stack)) {
			if w.budget--; w.budget < 0 {
				return true
			}
			if w.visited[pred] != w.walks {
				if g.anyWrites(w.last[pred], 0, &l) {
					return true
				}
				w.visited[pred], w.stack = w.walks, append(w.stack, pred)
			}
		}
	}
	return false
}

// anyWrites asks the writers of a block, from one back to another that is left out.
func (g *gvn) anyWrites(from, stop ir.Inst, l *location) bool {
	for i := from; i != stop; i = g.memory.before[i] {
		if g.memory.budget--; g.memory.budget < 0 || g.may(i, ir.Writes, l) {
			return true
		}
	}
	return false
}
