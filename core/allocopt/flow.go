package allocopt

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A region is the blocks in which some name of a web is live or defined.
type region struct {
	blocks []regionBlock
	index  []int32 // by Block: one more than its position
	work   []ir.Block
}

type regionBlock struct {
	block           ir.Block
	events          []event
	used, defined   nameSet // used before any definition
	phis            nameSet
	liveIn, liveOut nameSet
	statesOut       states
	visitedForSite  int
}

// states holds a state for each name.
type states struct{ local, real, null nameSet }

func (s *states) of(n int) state {
	return state(s.local>>n&1)*mayBeLocal | state(s.real>>n&1)*mayBeReal | state(s.null>>n&1)*mayBeNull
}

func (s *states) set(n int, to state) {
	s.local = s.local&^only(n) | nameSet(to/mayBeLocal&1)<<n
	s.real = s.real&^only(n) | nameSet(to/mayBeReal&1)<<n
	s.null = s.null&^only(n) | nameSet(to/mayBeNull&1)<<n
}

func (r *region) reset(f *ir.Function) {
	for n := range r.blocks {
		r.index[r.blocks[n].block] = 0
	}
	if missing := f.NumBlocks() - len(r.index); missing > 0 {
		r.index = append(r.index, make([]int32, missing)...)
	}
	r.blocks, r.work = r.blocks[:0], r.work[:0]
}

// lookup returns a block of the region, or nil.
func (r *region) lookup(b ir.Block) *regionBlock {
	if r.index[b] == 0 {
		return nil
	}
	return &r.blocks[r.index[b]-1]
}

// add returns a block of the region, which is good until the next call.
func (r *region) add(b ir.Block) *regionBlock {
	if r.index[b] == 0 {
		r.blocks = append(r.blocks, regionBlock{block: b})
		r.index[b] = int32(len(r.blocks))
	}
	return r.lookup(b)
}

func (e *event) defines() bool { return e.kind == evDefine || e.kind == evAssign }

// foreignState returns the state of a value that is not derived from a name.
func foreignState(m *ir.Module, v ir.Value) state {
	if v = m.StripConstCasts(v); m.IsZero(v) || m.IsUndefined(v) {
		return mayBeNull
	}
	return mayBeReal
}

// spread works out, for the function as a whole, which sites reach each name and what else does.
// It drops the events of names that only the excluded sites reach.
func (o *optimizer) spread(w *web, excluded nameSet) {
	f := o.f
	var sources [maxNames]nameSet
	for n := range w.names {
		nm := &w.names[n]
		if nm.dropped {
			continue // its events are gone, so its state cannot be worked out again
		}
		nm.sites, nm.state = 0, 0
		if excluded.has(n) {
			nm.state = mayBeReal
		} else if nm.site != nil {
			nm.sites, nm.state = only(n), mayBeLocal
		}
	}
	feed := func(n int, v ir.Value) {
		if from := o.originOf(v); from != nil {
			sources[n] |= only(from.index)
		} else {
			w.names[n].state |= foreignState(f.Module, v)
		}
	}
	for n := 0; n < len(w.events) && len(w.names) > 1; n++ {
		switch e := &w.events[n]; {
		case e.kind == evAssign:
			feed(e.name, o.assigned(e))
		case e.kind == evFeed && w.names[e.name].cell:
			sources[o.originOf(e.User.Value()).index] |= only(e.name)
		case e.kind == evDefine && w.names[e.name].site == nil:
			for v := range inputs(f, e.User) {
				feed(e.name, v)
			}
			if f.Op(e.User).IsCall() {
				w.names[e.name].state |= mayBeReal
			}
		}
	}
	for changed := len(w.names) > 1; changed; {
		changed = false
		for n := range w.names {
			nm := &w.names[n]
			for source := range sources[n].all() {
				from := &w.names[source]
				changed = changed || from.sites&^nm.sites != 0 || from.state&^nm.state != 0
				nm.sites, nm.state = nm.sites|from.sites, nm.state|from.state
			}
		}
	}
	for n := range w.names {
		w.names[n].dropped = w.names[n].sites == 0
	}
	w.events = slices.DeleteFunc(w.events, func(e event) bool { return w.names[e.name].dropped })
	var built nameSet
	for n := range w.events {
		if e := &w.events[n]; e.kind == evBuild {
			built |= w.names[e.name].sites
		}
	}
	for n := range w.sharing(built).all() {
		w.names[n].state |= mayBeReal
	}
	for n := range w.events {
		w.events[n].state = w.names[w.events[n].name].state
	}
}

// findRegion computes liveness for a web whose events are sorted. It reports false if the function has used up its work.
func (o *optimizer) findRegion(w *web) bool {
	f, r := o.f, &o.region
	r.reset(f)
	for rest := w.events; len(rest) > 0; {
		b := r.add(f.BlockOf(rest[0].User))
		n := 0
		for ; n < len(rest) && f.BlockOf(rest[n].User) == b.block; n++ {
			if e := &rest[n]; e.defines() {
				b.defined |= only(e.name)
			} else {
				b.used |= only(e.name) &^ b.defined
			}
		}
		b.events, rest = rest[:n], rest[n:]
		r.work = append(r.work, b.block)
	}
	for n, nm := range w.names {
		if nm.sites == 0 || f.Op(nm.inst) != ir.OpPhi {
			continue
		}
		r.add(f.BlockOf(nm.inst)).phis |= only(n)
		for v, from := range f.Incoming(nm.inst) {
			if source := o.nameOf(w, v); source >= 0 {
				r.add(from).liveOut |= only(source)
				r.work = append(r.work, from)
			}
		}
	}
	for len(r.work) > 0 {
		b := r.lookup(grow.Pop(&r.work))
		added := (b.used | b.liveOut&^b.defined) &^ b.liveIn
		if added == 0 {
			continue
		}
		b.liveIn |= added
		preds := o.cfg().Preds(b.block)
		if !o.spend(len(preds)) {
			return false
		}
		for _, pred := range preds {
			if p := r.add(pred); added&^p.liveOut != 0 {
				p.liveOut |= added
				r.work = append(r.work, pred)
			}
		}
	}
	return true
}

// findOthers fills in event.others. The names in always count as live everywhere.
func (o *optimizer) findOthers(w *web, always nameSet) {
	var sharing [maxNames]nameSet
	for n := range w.names {
		sharing[n] = w.sharing(w.names[n].sites) &^ only(n)
	}
	for n := range o.region.blocks {
		b := &o.region.blocks[n]
		live := b.liveOut
		for k := len(b.events) - 1; k >= 0; k-- {
			e := &b.events[k]
			e.others = (live | always) & sharing[e.name]
			if e.defines() {
				live &^= only(e.name)
			} else {
				live |= only(e.name)
			}
		}
	}
}

// liveAtResume returns the names that may be live at a call that returns twice. Control comes
// back there from any later call, along no edge of the graph.
func (o *optimizer) liveAtResume() nameSet {
	if !o.survey().resumable {
		return 0
	}
	var live nameSet
	for n := range o.region.blocks {
		b := &o.region.blocks[n]
		last := o.f.Last(b.block)
		after, resumes := b.liveOut, o.placeOf(last).resumes
		if analysis.ReturnsTwice(o.f, last) {
			resumes++
		}
		for _, e := range slices.Backward(b.events) {
			if before := o.placeOf(e.User).resumes; before < resumes {
				live, resumes = live|after, before
			}
			if after |= only(e.name); e.defines() {
				after &^= only(e.name)
			}
		}
		if resumes > 0 {
			live |= after
		}
	}
	return live
}

// refineStates narrows the state of each event to what can reach it. It needs a web without cells or hidden edges.
func (o *optimizer) refineStates(w *web) bool {
	r, g := &o.region, o.cfg()
	order := r.work[:0]
	for n := range r.blocks {
		if g.Reachable(r.blocks[n].block) {
			order = append(order, r.blocks[n].block)
		}
	}
	slices.SortFunc(order, func(a, b ir.Block) int { return cmp.Compare(g.Rank(a), g.Rank(b)) })
	r.work = order
	for changed := true; changed; {
		changed = false
		for _, block := range order {
			b := r.lookup(block)
			if !o.spend(len(g.Preds(block))*(1+b.phis.count()) + len(b.events)) {
				return false
			}
			var s states
			for _, pred := range g.Preds(block) {
				if p := r.lookup(pred); p != nil {
					s = states{s.local | p.statesOut.local, s.real | p.statesOut.real, s.null | p.statesOut.null}
				}
			}
			s = states{s.local & b.liveIn, s.real & b.liveIn, s.null & b.liveIn}
			for n := range b.events {
				o.step(w, &b.events[n], &s)
			}
			changed = changed || s != b.statesOut
			b.statesOut = s
		}
	}
	return true
}

func (o *optimizer) step(w *web, e *event, s *states) {
	f := o.f
	stateOf := func(v ir.Value, in *states) state {
		if n := o.nameOf(w, v); n >= 0 {
			return in.of(n)
		}
		return foreignState(f.Module, v)
	}
	e.state = s.of(e.name)
	switch {
	case e.kind == evBuild && e.state&mayBeLocal != 0:
		s.real |= e.others & s.local
		s.set(e.name, e.state&^mayBeLocal|mayBeReal)
	case e.kind != evDefine:
	case w.names[e.name].site != nil:
		s.set(e.name, mayBeLocal)
	case f.Op(e.User) == ir.OpSelect:
		s.set(e.name, stateOf(f.Operand(e.User, 1), s)|stateOf(f.Operand(e.User, 2), s))
	default:
		var merged state
		for v, from := range f.Incoming(e.User) {
			if p := o.region.lookup(from); p != nil {
				merged |= stateOf(v, &p.statesOut)
			} else {
				merged |= foreignState(f.Module, v)
			}
		}
		s.set(e.name, merged)
	}
}

// gains reports whether an object of a site can die unbuilt on a path that does not throw.
func (o *optimizer) gains(w *web, site int) bool {
	f, r := o.f, &o.region
	names := w.sharing(only(site))
	start := r.lookup(f.BlockOf(w.names[site].inst))
	if o.isThrowing(start.block) {
		return false
	}
	defined := slices.IndexFunc(start.events, func(e event) bool { return e.kind == evDefine && e.name == site })
	r.work = r.work[:0]
	// pass follows the object through the rest of a block, and reports whether it dies there.
	pass := func(b ir.Block, events []event) bool {
		o.spend(1 + len(events))
		for n := range events {
			if e := &events[n]; e.kind == evBuild && names.has(e.name) {
				return false
			} else if e.kind == evDefine && e.name == site && e.others == 0 {
				return true
			}
		}
		for _, succ := range o.cfg().Succs(b) {
			switch next := r.lookup(succ); {
			case o.isThrowing(succ):
			case next == nil || (next.liveIn|next.phis)&names == 0:
				return true
			case next.visitedForSite != site+1:
				next.visitedForSite = site + 1
				r.work = append(r.work, succ)
			}
		}
		return f.Op(f.Last(b)) == ir.OpRet
	}
	dies := pass(start.block, start.events[defined+1:])
	for !dies && len(r.work) > 0 {
		b := r.lookup(grow.Pop(&r.work))
		dies = pass(b.block, b.events)
	}
	return dies
}
