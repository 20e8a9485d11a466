package allocopt

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A liveness computes, for one web after another, which objects each alias may stand for and
// where it is live. It writes its results into the web's aliases and events.
type liveness struct {
	*function
	*webSet
	region liveBlocks
}

// liveBlocks are the blocks in which some alias of a web is live or defined.
type liveBlocks struct {
	blocks []liveBlock
	index  []int32 // by Block: one more than its position
	work   []ir.Block
}

type liveBlock struct {
	block           ir.Block
	events          []event
	used, defined   aliasSet // used before any definition
	phis            aliasSet
	liveIn, liveOut aliasSet
	statesOut       states
	visitedForSite  int
}

// states holds a state for each alias.
type states struct{ virtual, heap, null aliasSet }

func (s *states) of(n int) state {
	return state(s.virtual>>n&1)*mayBeVirtual | state(s.heap>>n&1)*mayBeOnHeap | state(s.null>>n&1)*mayBeNull
}

func (s *states) set(n int, to state) {
	s.virtual = s.virtual&^only(n) | aliasSet(to/mayBeVirtual&1)<<n
	s.heap = s.heap&^only(n) | aliasSet(to/mayBeOnHeap&1)<<n
	s.null = s.null&^only(n) | aliasSet(to/mayBeNull&1)<<n
}

func (r *liveBlocks) reset(f *ir.Function) {
	for n := range r.blocks {
		r.index[r.blocks[n].block] = 0
	}
	if missing := f.NumBlocks() - len(r.index); missing > 0 {
		r.index = append(r.index, make([]int32, missing)...)
	}
	r.blocks, r.work = r.blocks[:0], r.work[:0]
}

// lookup returns the entry for a block, or nil.
func (r *liveBlocks) lookup(b ir.Block) *liveBlock {
	if r.index[b] == 0 {
		return nil
	}
	return &r.blocks[r.index[b]-1]
}

// add returns the entry for a block, which is good until the next call.
func (r *liveBlocks) add(b ir.Block) *liveBlock {
	if r.index[b] == 0 {
		r.blocks = append(r.blocks, liveBlock{block: b})
		r.index[b] = int32(len(r.blocks))
	}
	return r.lookup(b)
}

// foreignState returns the state of a value that is not derived from an alias.
func foreignState(m *ir.Module, v ir.Value) state {
	if v = m.StripConstCasts(v); m.IsZero(v) || m.IsUndefined(v) {
		return mayBeNull
	}
	return mayBeOnHeap
}

// phase orders the events of one instruction: an object is materialised first, and an alias gets its value last.
func (e *event) phase() uint64 {
	switch e.kind {
	case evMaterialise:
		return 0
	case evDefine, evAssign:
		return 2
	}
	return 1
}

// sortEvents puts the events of each block together and in order, and marks the fresh ones.
func (o *liveness) sortEvents(w *web) {
	f := o.f
	for n := range w.events {
		e := &w.events[n]
		e.when = uint64(f.BlockOf(e.User))<<32 | uint64(o.placeOf(e.User).order)<<2 | e.phase()
	}
	slices.SortFunc(w.events, func(a, b event) int {
		if a.when != b.when {
			return cmp.Compare(a.when, b.when)
		}
		return cmp.Or(cmp.Compare(a.Operand, b.Operand), cmp.Compare(a.alias, b.alias))
	})
	var fresh aliasSet
	for n := range w.events {
		e := &w.events[n]
		if n > 0 && f.BlockOf(e.User) != f.BlockOf(w.events[n-1].User) {
			fresh = 0
		}
		switch al := &w.aliases[e.alias]; {
		case e.kind == evDefine && al.site != nil:
			fresh |= only(e.alias)
		case e.kind.isAccess() || e.kind == evBarrier || e.kind == evTypeof:
			e.fresh = fresh.has(e.alias) && o.placeOf(e.User).resumes == o.placeOf(al.inst).resumes
		default:
			fresh &^= only(e.alias)
		}
	}
}

// propagate works out, for the function as a whole, which sites reach each alias and what else does.
// It drops the events of aliases that only the excluded sites reach.
func (o *liveness) propagate(w *web, excluded aliasSet) {
	f := o.f
	var sources [maxAliases]aliasSet
	for n := range w.aliases {
		al := &w.aliases[n]
		if al.dropped {
			continue // its events are gone, so its state cannot be worked out again
		}
		al.sites, al.state = 0, 0
		if excluded.has(n) {
			al.state = mayBeOnHeap
		} else if al.site != nil {
			al.sites, al.state = only(n), mayBeVirtual
		}
	}
	feed := func(n int, v ir.Value) {
		if from := o.originOf(v); from != nil {
			sources[n] |= only(from.index)
		} else {
			w.aliases[n].state |= foreignState(f.Module, v)
		}
	}
	for n := 0; n < len(w.events) && len(w.aliases) > 1; n++ {
		switch e := &w.events[n]; {
		case e.kind == evAssign:
			feed(e.alias, o.assigned(e))
		case e.kind == evFeed && w.aliases[e.alias].variable:
			sources[o.originOf(e.User.Value()).index] |= only(e.alias)
		case e.kind == evDefine && w.aliases[e.alias].site == nil:
			for v := range inputs(f, e.User) {
				feed(e.alias, v)
			}
			if f.Op(e.User).IsCall() {
				w.aliases[e.alias].state |= mayBeOnHeap
			}
		}
	}
	for changed := len(w.aliases) > 1; changed; {
		changed = false
		for n := range w.aliases {
			al := &w.aliases[n]
			for source := range sources[n].all() {
				from := &w.aliases[source]
				changed = changed || from.sites&^al.sites != 0 || from.state&^al.state != 0
				al.sites, al.state = al.sites|from.sites, al.state|from.state
			}
		}
	}
	for n := range w.aliases {
		w.aliases[n].dropped = w.aliases[n].sites == 0
	}
	w.events = slices.DeleteFunc(w.events, func(e event) bool { return w.aliases[e.alias].dropped })
	var materialised aliasSet
	for n := range w.events {
		if e := &w.events[n]; e.kind == evMaterialise {
			materialised |= w.aliases[e.alias].sites
		}
	}
	for n := range w.sharing(materialised).all() {
		w.aliases[n].state |= mayBeOnHeap
	}
	for n := range w.events {
		w.events[n].state = w.aliases[w.events[n].alias].state
	}
}

// findLiveBlocks computes liveness for a web whose events are sorted. It reports false if the function has used up its work.
func (o *liveness) findLiveBlocks(w *web) bool {
	f, r := o.f, &o.region
	r.reset(f)
	for rest := w.events; len(rest) > 0; {
		b := r.add(f.BlockOf(rest[0].User))
		n := 0
		for ; n < len(rest) && f.BlockOf(rest[n].User) == b.block; n++ {
			if e := &rest[n]; e.defines() {
				b.defined |= only(e.alias)
			} else {
				b.used |= only(e.alias) &^ b.defined
			}
		}
		b.events, rest = rest[:n], rest[n:]
		r.work = append(r.work, b.block)
	}
	for n, al := range w.aliases {
		if al.sites == 0 || f.Op(al.inst) != ir.OpPhi {
			continue
		}
		r.add(f.BlockOf(al.inst)).phis |= only(n)
		for v, from := range f.Incoming(al.inst) {
			if source := o.aliasOf(w, v); source >= 0 {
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

// findOthers fills in event.others. The aliases in always count as live everywhere.
func (o *liveness) findOthers(w *web, always aliasSet) {
	var sharing [maxAliases]aliasSet
	for n := range w.aliases {
		sharing[n] = w.sharing(w.aliases[n].sites) &^ only(n)
	}
	for n := range o.region.blocks {
		b := &o.region.blocks[n]
		live := b.liveOut
		for k := len(b.events) - 1; k >= 0; k-- {
			e := &b.events[k]
			e.others = (live | always) & sharing[e.alias]
			if e.defines() {
				live &^= only(e.alias)
			} else {
				live |= only(e.alias)
			}
		}
	}
}

// liveAtResume returns the aliases that may be live at a call that returns twice. Control comes
// back there from any later call, along no edge of the graph.
func (o *liveness) liveAtResume() aliasSet {
	if !o.survey().callsSetjmp {
		return 0
	}
	var live aliasSet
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
			if after |= only(e.alias); e.defines() {
				after &^= only(e.alias)
			}
		}
		if resumes > 0 {
			live |= after
		}
	}
	return live
}

// refineStates narrows the state of each event to what can reach it. The web must have no variables, and not be live across setjmp.
func (o *liveness) refineStates(w *web) bool {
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
					s = states{s.virtual | p.statesOut.virtual, s.heap | p.statesOut.heap, s.null | p.statesOut.null}
				}
			}
			s = states{s.virtual & b.liveIn, s.heap & b.liveIn, s.null & b.liveIn}
			for n := range b.events {
				o.step(w, &b.events[n], &s)
			}
			changed = changed || s != b.statesOut
			b.statesOut = s
		}
	}
	return true
}

func (o *liveness) step(w *web, e *event, s *states) {
	f := o.f
	stateOf := func(v ir.Value, in *states) state {
		if n := o.aliasOf(w, v); n >= 0 {
			return in.of(n)
		}
		return foreignState(f.Module, v)
	}
	e.state = s.of(e.alias)
	switch {
	case e.kind == evMaterialise && e.state&mayBeVirtual != 0:
		s.heap |= e.others & s.virtual
		s.set(e.alias, e.state&^mayBeVirtual|mayBeOnHeap)
	case e.kind != evDefine:
	case w.aliases[e.alias].site != nil:
		s.set(e.alias, mayBeVirtual)
	case f.Op(e.User) == ir.OpSelect:
		s.set(e.alias, stateOf(f.Operand(e.User, 1), s)|stateOf(f.Operand(e.User, 2), s))
	default:
		var merged state
		for v, from := range f.Incoming(e.User) {
			if p := o.region.lookup(from); p != nil {
				merged |= stateOf(v, &p.statesOut)
			} else {
				merged |= foreignState(f.Module, v)
			}
		}
		s.set(e.alias, merged)
	}
}

// sinkingPays reports whether sinking a site saves anything: whether some path that does not throw leads
// from it to the end of its object's live range without a materialisation.
func (o *liveness) sinkingPays(w *web, site int) bool {
	f, r := o.f, &o.region
	aliases := w.sharing(only(site))
	start := r.lookup(f.BlockOf(w.aliases[site].inst))
	if o.isThrowing(start.block) {
		return false
	}
	defined := slices.IndexFunc(start.events, func(e event) bool { return e.kind == evDefine && e.alias == site })
	r.work = r.work[:0]
	// pass follows the object through the rest of a block, and reports whether it dies there.
	pass := func(b ir.Block, events []event) bool {
		o.spend(1 + len(events))
		for n := range events {
			if e := &events[n]; e.kind == evMaterialise && aliases.has(e.alias) {
				return false
			} else if e.kind == evDefine && e.alias == site && e.others == 0 {
				return true
			}
		}
		for _, succ := range o.cfg().Succs(b) {
			switch next := r.lookup(succ); {
			case o.isThrowing(succ):
			case next == nil || (next.liveIn|next.phis)&aliases == 0:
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
