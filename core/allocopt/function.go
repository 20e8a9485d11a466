package allocopt

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// Analysing a function may take this many steps for each of its instructions, and baseWork more.
// Objects with long live ranges cannot then make the pass quadratic.
const (
	workPerInst = 128
	baseWork    = 1 << 20
)

// A function is the function that is being optimised, with the analyses that all phases share.
// Each is computed on first use, as most sites plainly escape and need none.
type function struct {
	f         *ir.Function
	runtime   runtime
	reference ir.Type // runtime.objectPointer
	work      int     // the steps that are left
	// walker is for any phase to use; its result is good until the next walk.
	walker analysis.PointerWalker

	// These are valid until forget.
	graph    analysis.CFG
	hasGraph bool
	places   []place // by Inst
	returns  []bool  // by Block: whether a path leads from it to a return
	anyExit  bool
	repeats  []bool // by rank: whether the block may run twice in one call

	// No rewrite changes these, which survey finds.
	surveyed    bool
	callsSetjmp bool // or any function that returns twice
	hasMustTail bool
	hasFence    bool // that other threads can see
}

// A place is where an instruction is in its block.
type place struct {
	order int32 // from 1
	// resumes counts the calls before it that may return twice.
	resumes int32
	// lastNew is the nearest call before it that may return an object which is not initialised yet.
	lastNew ir.Inst
	// lastCall is the nearest safepoint or call that returns twice before it, if the function has one of those.
	lastCall ir.Inst
}

func (x *function) begin(r runtime, f *ir.Function) {
	x.f, x.runtime, x.reference, x.surveyed = f, r, r.objectPointer(), false
	x.work = baseWork + workPerInst*f.NumInsts()
	x.forget()
}

// forget drops the analyses that a rewrite invalidates.
func (x *function) forget() {
	x.hasGraph, x.places, x.returns, x.repeats = false, x.places[:0], x.returns[:0], x.repeats[:0]
}

// spend charges some steps, and reports whether any are left.
func (x *function) spend(work int) bool {
	x.work -= work
	return x.work >= 0
}

func (x *function) cfg() *analysis.CFG {
	if !x.hasGraph {
		x.graph.Compute(x.f)
		x.hasGraph = true
	}
	return &x.graph
}

func (x *function) survey() *function {
	if !x.surveyed {
		x.surveyed, x.callsSetjmp, x.hasMustTail, x.hasFence = true, false, false, false
		for i := range x.f.AllInsts() {
			if x.f.Op(i).IsCall() {
				x.callsSetjmp = x.callsSetjmp || analysis.ReturnsTwice(x.f, i)
				x.hasMustTail = x.hasMustTail || x.f.Info(i).Flags&ir.MustTail != 0
			} else if x.f.Op(i) == ir.OpFence {
				x.hasFence = x.hasFence || x.f.Info(i).Scope == 0
			}
		}
	}
	return x
}

func (x *function) placeOf(i ir.Inst) place {
	f := x.f
	if len(x.places) == 0 {
		x.places = grow.Zeroed(x.places, f.NumInsts())
	}
	if x.places[i].order == 0 {
		p, callsSetjmp := place{}, x.survey().callsSetjmp
		for j := range f.Insts(f.BlockOf(i)) {
			p.order++
			x.places[j] = p
			if !f.Op(j).IsCall() {
				continue
			}
			isObject := f.Info(j).Type == x.reference
			if callsSetjmp && analysis.ReturnsTwice(f, j) {
				p.resumes, p.lastCall = p.resumes+1, j
			} else if (isObject || callsSetjmp) && x.runtime.isSafepoint(f, j) {
				if p.lastCall = j; isObject {
					p.lastNew = j
				}
			}
		}
	}
	return x.places[i]
}

// isThrowing reports whether a block is on a path that can only end in an exception. In a
// function that never returns, only the blocks that end such a path are.
func (x *function) isThrowing(b ir.Block) bool {
	f := x.f
	if len(x.returns) == 0 {
		x.returns = grow.Zeroed(x.returns, f.NumBlocks())
		var work []ir.Block
		for exit := range f.Blocks() {
			if f.Op(f.Last(exit)) == ir.OpRet {
				work = append(work, exit)
			}
		}
		for x.anyExit = len(work) > 0; len(work) > 0; {
			if next := grow.Pop(&work); !x.returns[next] {
				x.returns[next] = true
				work = append(work, x.cfg().Preds(next)...)
			}
		}
	}
	if !x.anyExit {
		return len(x.cfg().Succs(b)) == 0
	}
	return !x.returns[b]
}

// mayRepeat reports whether a block may be on a cycle. In reverse postorder, some edge of such a cycle leads back over the block.
func (x *function) mayRepeat(b ir.Block) bool {
	g := x.cfg()
	if len(x.repeats) == 0 {
		x.repeats = grow.Zeroed(x.repeats, g.NumBlocks())
		latest, handlerRepeats := -1, false
		for rank, block := range g.ReversePostorder() {
			for _, pred := range g.Preds(block) {
				latest = max(latest, g.Rank(pred))
			}
			// A block that throws goes round a loop by way of the handler.
			handlerRepeats = handlerRepeats || latest >= rank && x.survey().callsSetjmp && x.placeOf(x.f.Last(block)).resumes > 0
			x.repeats[rank] = latest >= rank || handlerRepeats
		}
	}
	return g.Reachable(b) && x.repeats[g.Rank(b)]
}
