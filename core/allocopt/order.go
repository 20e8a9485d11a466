package allocopt

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// facts holds what planning asks about a function. Each is worked out when first needed, as most
// sites are seen to escape at a glance, and all are forgotten when the function changes, but for the survey.
type facts struct {
	f       *ir.Function
	runtime *runtime

	graph       analysis.CFG
	hasGraph    bool
	places      []place // by Inst
	returns     []bool  // by Block: whether a path leads from it to a return
	anyExit     bool
	justResumed []bool // by Block: whether a path with no safepoint leads to it from a call that returns twice
	repeats     []bool // by rank: whether the block may run twice in one call

	knowsQuiet, quiet bool // what hasQuietStretch found

	surveyed               bool
	resumable, hasMustTail bool
	hasFence               bool // that other threads can see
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

func (x *facts) begin(f *ir.Function) {
	x.f, x.surveyed = f, false
	x.forget()
}

func (x *facts) forget() {
	x.hasGraph, x.knowsQuiet = false, false
	x.places, x.returns, x.repeats, x.justResumed = x.places[:0], x.returns[:0], x.repeats[:0], x.justResumed[:0]
}

func (x *facts) cfg() *analysis.CFG {
	if !x.hasGraph {
		x.graph.Compute(x.f)
		x.hasGraph = true
	}
	return &x.graph
}

func (x *facts) survey() *facts {
	if !x.surveyed {
		x.surveyed, x.resumable, x.hasMustTail, x.hasFence = true, false, false, false
		for i := range x.f.AllInsts() {
			if x.f.Op(i).IsCall() {
				x.resumable = x.resumable || analysis.ReturnsTwice(x.f, i)
				x.hasMustTail = x.hasMustTail || x.f.Info(i).Flags&ir.MustTail != 0
			} else if x.f.Op(i) == ir.OpFence {
				x.hasFence = x.hasFence || x.f.Info(i).Scope == 0
			}
		}
	}
	return x
}

func (x *facts) placeOf(i ir.Inst) place {
	f := x.f
	if len(x.places) == 0 {
		x.places = grow.Zeroed(x.places, f.NumInsts())
	}
	if x.places[i].order == 0 {
		p, resumable := place{}, x.survey().resumable
		for j := range f.Insts(f.BlockOf(i)) {
			p.order++
			x.places[j] = p
			if !f.Op(j).IsCall() {
				continue
			}
			isObject := f.Info(j).Type == x.runtime.reference
			if resumable && analysis.ReturnsTwice(f, j) {
				p.resumes, p.lastCall = p.resumes+1, j
			} else if (isObject || resumable) && x.runtime.isSafepoint(f, j) {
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
func (x *facts) isThrowing(b ir.Block) bool {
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
func (x *facts) mayRepeat(b ir.Block) bool {
	g := x.cfg()
	if len(x.repeats) == 0 {
		x.repeats = grow.Zeroed(x.repeats, g.NumBlocks())
		latest, handlerRepeats := -1, false
		for rank, block := range g.ReversePostorder() {
			for _, pred := range g.Preds(block) {
				latest = max(latest, g.Rank(pred))
			}
			// A block that throws goes round a loop by way of the handler.
			handlerRepeats = handlerRepeats || latest >= rank && x.survey().resumable && x.placeOf(x.f.Last(block)).resumes > 0
			x.repeats[rank] = latest >= rank || handlerRepeats
		}
	}
	return g.Reachable(b) && x.repeats[g.Rank(b)]
}

// turn orders the events of one instruction: an object is built first, and a name gets its value last.
func (e *event) turn() uint64 {
	switch e.kind {
	case evBuild:
		return 0
	case evDefine, evAssign:
		return 2
	}
	return 1
}

// sortEvents puts the events of each block together and in order, and marks the fresh ones.
func (o *optimizer) sortEvents(w *web) {
	f := o.f
	for n := range w.events {
		e := &w.events[n]
		e.when = uint64(f.BlockOf(e.User))<<32 | uint64(o.placeOf(e.User).order)<<2 | e.turn()
	}
	slices.SortFunc(w.events, func(a, b event) int {
		if a.when != b.when {
			return cmp.Compare(a.when, b.when)
		}
		return cmp.Or(cmp.Compare(a.Operand, b.Operand), cmp.Compare(a.name, b.name))
	})
	var fresh nameSet
	for n := range w.events {
		e := &w.events[n]
		if n > 0 && f.BlockOf(e.User) != f.BlockOf(w.events[n-1].User) {
			fresh = 0
		}
		switch nm := &w.names[e.name]; {
		case e.kind == evDefine && nm.site != nil:
			fresh |= only(e.name)
		case e.kind.isAccess() || e.kind == evBarrier || e.kind == evTypeof:
			e.fresh = fresh.has(e.name) && o.placeOf(e.User).resumes == o.placeOf(nm.inst).resumes
		default:
			fresh &^= only(e.name)
		}
	}
}
