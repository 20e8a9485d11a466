package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// maxRounds is how many levels of objects that hold objects are taken apart.
const maxRounds = 16

// optimize works in rounds, as splitting an object turns the references that it held into plain
// values, whose objects may then go too.
func (r *juliaRuntime) optimize(w *workspace, open []*site) (changed bool) {
	f := w.function.f
	sites, blocks, insts := slices.Clone(open), f.NumBlocks(), f.NumInsts()
	changed = r.takesAddresses && r.foldTrivialMerges(f)
	planner := juliaPlanner{recorder: w.recorder(), stack: juliaStackPlanner{stackPlanner: stackPlanner{liveness: &w.live, budget: &r.budget}}}
	for ; planner.round <= maxRounds && len(open) > 0; planner.round++ {
		w.function.forget()
		firstNew := ir.Inst(f.NumInsts())
		webs := w.finder.findWebs(open)
		changed = foldTypeofs(&w.editor, webs) || changed
		plans, cyclic := planner.planWebs(webs)
		for n := range plans {
			if plans[n].onStack {
				slotWriter{&w.editor}.moveObjects(&plans[n])
			} else {
				split(&w.editor, &plans[n], planner.claimed)
			}
		}
		progress := len(plans) > 0 || breakCycles(&w.editor, cyclic)
		w.editor.finish(firstNew)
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
	if changed {
		guards{&w.function, r}.add(sites, ir.Inst(insts), f.NumBlocks() > blocks)
	}
	return changed
}

// foldTrivialMerges replaces each select or phi of one object by that object. Julia does so too before its own pass,
// which would then move the object to the stack. See site.juliaMoves.
func (r *juliaRuntime) foldTrivialMerges(f *ir.Function) (folded bool) {
	for i := range f.AllInsts() {
		var only ir.Value
		switch info := f.Info(i); {
		case info.Type != r.reference:
		case info.Op == ir.OpPhi:
			only = transform.SingleValue(f, i)
		case info.Op == ir.OpSelect && f.Operand(i, 1) == f.Operand(i, 2):
			only = f.Operand(i, 1)
		}
		if r.roleOf(f, only.Inst()) == roleNewObject {
			f.Replace(i, only)
			folded = true
		}
	}
	return folded
}

// foldTypeofs replaces each julia.typeof of a site's own result, whatever becomes of the site.
func foldTypeofs(o *editor, webs []web) (folded bool) {
	for n := range webs {
		w := &webs[n]
		w.events = slices.DeleteFunc(w.events, func(e event) bool {
			s := w.aliases[e.alias].site
			if e.kind != evTypeof || s == nil || !s.hasTag() || o.originOf(tagOf(o.f, s)) != nil {
				return false
			}
			o.replace(e.User, tagOf(o.f, s))
			folded = true
			return true
		})
	}
	return folded
}

// A juliaPlanner chooses, for each web of Julia objects, between splitting, the stack and the heap.
type juliaPlanner struct {
	recorder
	stack    juliaStackPlanner
	splitter splitPlanner
	// claimed holds, by Inst, whether a plan of this round replaces or moves the instruction.
	claimed []bool
}

// planWebs decides each web after those that hold it: an object whose holder goes is best left for the next round.
// It returns the plans, and the webs that hold each other in cycles or are held by those.
func (o *juliaPlanner) planWebs(webs []web) (plans []plan, cyclic []*web) {
	o.claimed = grow.Zeroed(o.claimed, o.f.NumInsts())
	o.splitter.reset(&o.recorder, &o.stack.stackPlanner)
	ready := make([]*web, 0, len(webs))
	for n := range webs {
		w := &webs[n]
		if !o.plainlyStays(w) {
			for k := range w.events {
				if holder := o.holderOf(&w.events[k]); holder != nil && holder.web != nil {
					holder.web.held, w.holders = append(holder.web.held, w), w.holders+1
				}
			}
		}
		if w.holders == 0 {
			ready = append(ready, w)
		}
	}
	for n := 0; n < len(ready); n++ {
		w := ready[n]
		if w.status == unplanned {
			if p, ok := o.planWeb(w); ok {
				plans = append(plans, p)
			}
		}
		for _, held := range w.held {
			if w.status != staying && held.status == unplanned {
				o.wait(held)
			}
			if held.holders--; held.holders == 0 {
				ready = append(ready, held)
			}
		}
	}
	for n := range webs {
		if w := &webs[n]; w.status == unplanned {
			o.stay(w, refusal{})
			cyclic = append(cyclic, w)
		}
	}
	return plans, cyclic
}

// plainlyStays settles the webs that need no further analysis.
func (o *juliaPlanner) plainlyStays(w *web) bool {
	switch {
	case len(w.aliases) > maxAliases:
		o.stay(w, refusal{why: tooManyAliases})
	case len(w.aliases) == 1 && o.escapesAtOnce(w):
		w.aliases[0].site.escapesAtOnce = true
		o.stay(w, refusal{})
	}
	return w.status == staying
}

// escapesAtOnce reports whether the object of a web with one alias escapes in the block of its site.
func (o *juliaPlanner) escapesAtOnce(w *web) bool {
	block := o.f.BlockOf(w.aliases[0].inst)
	for n := range w.events {
		if e := &w.events[n]; e.kind == evEscape && e.why == escapes && o.f.BlockOf(e.User) == block && !o.mayVanish(e) {
			return true
		}
	}
	return false
}

func (o *juliaPlanner) planWeb(w *web) (plan, bool) {
	if o.round == 1 && len(w.aliases) == 1 {
		s := w.aliases[0].site
		s.juliaMoves = s.callee.box == nil && !slices.ContainsFunc(w.events, stopsJulia)
	}
	excluded := o.exclude(w, o.obstacleOf)
	if o.stack.propagate(w, excluded); len(w.events) == 0 {
		w.status = staying
		return plan{}, false
	}
	p := plan{web: w}
	switch r := o.choose(&p, excluded); {
	case r.why != noObstacle:
		o.stay(w, r)
	case !o.claim(w):
		o.wait(w)
	default:
		o.stack.reserve(&p)
		o.accept(&p)
		return p, true
	}
	return p, false
}

// stopsJulia reports whether an event may keep Julia's own pass from moving an object to the stack.
func stopsJulia(e event) bool {
	return e.kind == evEscape || e.kind == evArgument || e.kind == evCompare || e.kind == evElements
}

// obstacleOf returns what keeps a site's objects on the heap however they are used.
func (o *juliaPlanner) obstacleOf(s *site) obstacle {
	if o.f.Op(s.call) != ir.OpCall || o.f.Info(s.call).Bundles != 0 {
		return unsupported
	}
	return noObstacle
}

// choose tries the ways to rewrite a web, best first.
func (o *juliaPlanner) choose(p *plan, excluded aliasSet) refusal {
	w := p.web
	var stack refusal
	inMemory := slices.ContainsFunc(w.events, func(e event) bool { return o.splitter.needsMemory(w, &e) != noObstacle })
	escaping := w.has(evEscape)
	if !escaping && (inMemory || w.has(evArgument)) {
		if stack = o.stack.plan(p); stack.why == noObstacle {
			return stack
		}
	}
	split := o.splitter.plan(p, excluded)
	switch {
	case split.why == noObstacle:
	case stack.why != noObstacle:
		// Nothing escapes, so the reason against a stack slot is the one to report.
		for n, al := range w.aliases {
			if al.site != nil && !excluded.has(n) {
				o.decide(w, n, Heap, stack)
			}
		}
		return stack
	case !escaping && !w.has(evEscape) && o.stack.plan(p).why == noObstacle:
		return refusal{}
	}
	return split
}

// claim reserves the instructions that a rewrite replaces or moves. It reports false if another web has one already.
func (o *juliaPlanner) claim(w *web) bool {
	exclusive := func(e *event) bool {
		switch e.kind {
		case evMaterialise, evCompare, evPreserve, evRoots, evRegionEnd, evArgument:
			return false
		case evAssign:
			return o.f.Op(e.User) == ir.OpStore
		case evEscape:
			role := o.runtime.roleOf(o.f, e.User)
			return role != roleNone || !o.runtime.isSafepoint(o.f, e.User)
		}
		return true
	}
	for n := range w.events {
		if e := &w.events[n]; o.claimed[e.User] && exclusive(e) {
			return false
		}
	}
	for n := range w.events {
		if e := &w.events[n]; exclusive(e) {
			o.claimed[e.User] = true
		}
	}
	return true
}
