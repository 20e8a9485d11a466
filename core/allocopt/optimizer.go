package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// maxRounds is how many levels of objects that hold objects are taken apart.
const maxRounds = 16

// A function may take this much work, in steps over blocks and events, for each of its
// instructions and once for itself. Objects with long lives cannot then make the pass quadratic.
const (
	workPerInst = 128
	baseWork    = 1 << 20
)

// An optimizer rewrites one function after another, and keeps its storage in between. The zero value is ready to use.
type optimizer struct {
	facts
	// describe, if set, words each decision while the function is still as the plan saw it.
	describe *describer

	walker, sideWalker analysis.PointerWalker
	roots              []ir.Value
	origins            []origin
	originAt           []int32 // by Inst: one more than the position of its origin
	namePool           []name
	eventPool          []event
	pointerPool        []ir.Inst
	cellStores         map[ir.Inst]bool
	claimed            []bool // by Inst
	promoter           transform.Promoter
	region             region
	spans              []span
	cuts               []int64
	leaves             []field

	round        int
	work         int
	frame        int64 // the bytes of stack that the function has gained
	tailsCleared bool

	// What the rewrites of a round leave to its end, so that the places which plans name stay valid:
	doomed   []ir.Inst
	promoted []ir.Inst
}

func (o *optimizer) spend(work int) bool {
	o.work -= work
	return o.work >= 0
}

// run rewrites a function and gives each of its sites an outcome. It reports whether it changed the function.
func (o *optimizer) run(r *runtime, f *ir.Function, sites []site) (changed bool) {
	if o.runtime != r {
		o.runtime, o.walker.Classify = r, r.classify
	}
	o.begin(f)
	o.frame, o.tailsCleared, o.work = 0, false, baseWork+workPerInst*f.NumInsts()
	open, blocks, insts := make([]*site, len(sites)), f.NumBlocks(), f.NumInsts()
	for n := range sites {
		open[n] = &sites[n]
	}
	for o.round = 1; o.round <= maxRounds && len(open) > 0; o.round++ {
		o.forget()
		firstNew := ir.Inst(f.NumInsts())
		webs := o.findWebs(open)
		changed = o.foldTypeofs(webs) || changed
		plans, cyclic := o.planWebs(webs)
		for n := range plans {
			if plans[n].onStack {
				o.moveToStack(&plans[n])
			} else {
				o.split(&plans[n])
			}
		}
		progress := len(plans) > 0 || o.untie(cyclic)
		o.finishRound(firstNew)
		if !progress {
			break
		}
		changed = true
		open = slices.DeleteFunc(open, func(s *site) bool {
			if !s.settled && f.Op(s.call) == ir.OpNone {
				s.outcome, s.settled = outcome{verdict: Removed, reason: "nothing uses it"}, true
			}
			return s.settled
		})
	}
	if changed && r.collected() {
		o.pin(sites, ir.Inst(insts), f.NumBlocks() > blocks)
	}
	return changed
}

// foldTypeofs replaces each julia.typeof of a site's own result, whatever becomes of the site.
func (o *optimizer) foldTypeofs(webs []web) (folded bool) {
	for n := range webs {
		w := &webs[n]
		w.events = slices.DeleteFunc(w.events, func(e event) bool {
			s := w.names[e.name].site
			if e.kind != evTypeof || s == nil || !s.hasTag() || o.originOf(o.runtime.tagOf(o.f, s)) != nil {
				return false
			}
			o.replace(e.User, o.runtime.tagOf(o.f, s))
			folded = true
			return true
		})
	}
	return folded
}

// replace makes the uses of an instruction use another value now, and erases it at the end of the round.
func (o *optimizer) replace(i ir.Inst, with ir.Value) {
	o.f.ReplaceAllUses(i.Value(), with)
	o.doomed = append(o.doomed, i)
}

// doomPointers erases, at the end of the round, the pointers that a plan has replaced.
func (o *optimizer) doomPointers(w *web) {
	o.doomed = grow.Room(o.doomed, len(w.derived))
	for _, i := range w.derived {
		if o.nameOf(w, i.Value()) >= 0 {
			o.doomed = append(o.doomed, i)
		}
	}
}

func (o *optimizer) finishRound(firstNew ir.Inst) {
	f := o.f
	orphans := grow.Room(o.roots[:0], 3*len(o.doomed))
	for _, i := range o.doomed {
		orphans = append(orphans, f.Operands(i)...)
		f.TruncateOperands(i, 0)
	}
	for _, i := range o.doomed {
		f.Erase(i)
	}
	o.promoter.Promote(f, o.promoted)
	orphans = o.sweep(firstNew, orphans)
	for _, v := range orphans {
		if v.Inst() != 0 {
			transform.EraseIfDead(f, v)
		}
	}
	o.roots, o.doomed, o.promoted = orphans, o.doomed[:0], o.promoted[:0]
}

// sweep erases the new instructions that nothing needs, cycles of phis included, and appends their operands to orphans.
func (o *optimizer) sweep(firstNew ir.Inst, orphans []ir.Value) []ir.Value {
	f := o.f
	live := grow.Zeroed(o.claimed, f.NumInsts()-int(firstNew))
	var work []ir.Inst
	for i := firstNew; int(i) < f.NumInsts(); i++ {
		needed := f.Op(i) != ir.OpNone && transform.HasSideEffects(f, i)
		for use := range f.Uses(i.Value()) {
			if needed = needed || use.User < firstNew; needed {
				break
			}
		}
		if needed {
			live[i-firstNew], work = true, append(work, i)
		}
	}
	for len(work) > 0 {
		for _, v := range f.Operands(grow.Pop(&work)) {
			if i := v.Inst(); i >= firstNew && !live[i-firstNew] {
				live[i-firstNew], work = true, append(work, i)
			}
		}
	}
	for n, needed := range live {
		if i := firstNew + ir.Inst(n); !needed && f.Op(i) != ir.OpNone {
			orphans = append(orphans, f.Operands(i)...)
			f.Erase(i)
		}
	}
	return orphans
}
