package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A webFinder groups the sites of a function into webs, and lists what happens to their objects.
// Its result is good until the next search.
type webFinder struct {
	*function
	webSet
	roots       []ir.Value
	aliasPool   []alias
	eventPool   []event
	pointerPool []ir.Inst
}

// findWebs follows the objects of all the sites in one walk, and groups what it finds.
func (o *webFinder) findWebs(sites []*site) []web {
	f := o.f
	o.flow.Classify = o.runtime.classify
	o.roots = grow.Room(o.roots[:0], len(sites))
	for _, s := range sites {
		o.roots = append(o.roots, s.call.Value())
	}
	flow := o.flow.Walk(f, o.roots...)
	accesses := o.findVariables(flow)
	if len(accesses) > 0 {
		for _, a := range accesses {
			if f.Op(a.inst) == ir.OpLoad {
				o.roots = append(o.roots, a.inst.Value())
			}
		}
		flow = o.flow.Walk(f, o.roots...)
	}
	o.findOrigins(flow, sites)
	variableOrigins := o.uniteVariables(accesses)

	// Sites are numbered before all other origins, and the union-find keeps the lowest number as the root of a set.
	webs := make([]web, 0, len(sites))
	for n := range o.origins {
		from := &o.origins[n]
		if root := int(o.find(int32(n))); root >= len(sites) {
			continue
		} else if root == n {
			webs = append(webs, web{})
			from.web = &webs[len(webs)-1]
		} else {
			from.web = o.origins[root].web
		}
		from.index = from.web.origins
		from.web.origins++
	}
	o.gatherEvents(flow, webs)
	for n, a := range accesses {
		if variable := &o.origins[variableOrigins[n]]; variable.web != nil {
			kind := evAssign
			if f.Op(a.inst) == ir.OpLoad {
				kind = evFeed
			}
			variable.web.events = append(variable.web.events, event{Use: ir.Use{User: a.inst}, alias: variable.index, kind: kind})
		}
	}
	return webs
}

func (o *webFinder) addOrigin(al alias) int32 {
	n := int32(len(o.origins))
	o.origins = append(o.origins, origin{alias: al, parent: n})
	return n
}

func (o *webFinder) find(n int32) int32 {
	for o.origins[n].parent != n {
		o.origins[n].parent = o.origins[o.origins[n].parent].parent
		n = o.origins[n].parent
	}
	return n
}

func (o *webFinder) unite(n int32, v ir.Value) {
	if at := o.originAt[v.Inst()]; at != 0 {
		a, b := o.find(n), o.find(at-1)
		o.origins[max(a, b)].parent = min(a, b)
	}
}

func (o *webFinder) findOrigins(flow *analysis.PointerFlow, sites []*site) {
	f := o.f
	o.origins, o.originAt = slices.Grow(o.origins[:0], len(sites)), grow.Zeroed(o.originAt, f.NumInsts())
	for n, p := range flow.Pointers {
		i := p.Value.Inst()
		if op := f.Op(i); p.From >= 0 && op != ir.OpPhi && op != ir.OpSelect && !op.IsCall() {
			o.originAt[i] = o.originAt[flow.Pointers[p.From].Value.Inst()]
			continue
		}
		al := alias{inst: i, offset: p.Offset, knownOffset: p.KnownOffset}
		if n < len(sites) {
			al.site = sites[n]
		}
		o.originAt[i] = o.addOrigin(al) + 1
	}
	for n := len(sites); n < len(o.origins); n++ {
		for v := range inputs(f, o.origins[n].inst) {
			o.unite(int32(n), v)
		}
	}
}

// reserve gives each web its slices as parts of three shared arrays, sized so that few need to grow.
func (o *webFinder) reserve(flow *analysis.PointerFlow, webs []web) {
	const spare = 3 // events for each alias: its definition, and its inputs or a materialise
	for _, p := range flow.Pointers {
		if w := o.originOf(p.Value).web; w != nil {
			w.pointers++
		}
	}
	for n := range flow.Uses {
		if w := o.originOf(flow.Uses[n].Pointer.Value).web; w != nil {
			w.uses++
		}
	}
	o.eventPool, o.pointerPool = slices.Grow(o.eventPool[:0], len(flow.Uses)+spare*len(o.origins)), slices.Grow(o.pointerPool[:0], len(flow.Pointers))
	o.aliasPool = grow.Zeroed(o.aliasPool, len(o.origins))
	aliases, events, derived := o.aliasPool, o.eventPool[:cap(o.eventPool)], o.pointerPool[:cap(o.pointerPool)]
	for n := range webs {
		w := &webs[n]
		room := w.uses + spare*w.origins
		w.aliases, aliases = aliases[:w.origins:w.origins], aliases[w.origins:]
		w.events, events = events[:0:room], events[room:]
		w.derived, derived = derived[:0:w.pointers], derived[w.pointers:]
	}
}

// gatherEvents gives each web its aliases, pointers and events.
func (o *webFinder) gatherEvents(flow *analysis.PointerFlow, webs []web) {
	o.reserve(flow, webs)
	for n := range o.origins {
		if from := &o.origins[n]; from.web != nil {
			from.web.aliases[from.index] = from.alias
		}
	}
	for _, p := range flow.Pointers {
		if w := o.originOf(p.Value).web; w != nil {
			w.derived = append(w.derived, p.Value.Inst())
		}
	}
	for n := range flow.Uses {
		use := &flow.Uses[n]
		if from := o.originOf(use.Pointer.Value); from.web != nil {
			e := event{Use: use.Use, pointer: use.Pointer.Value, alias: from.index, volatile: use.Volatile}
			e.offset, _, e.known = use.Range()
			e.size, e.mayWrite = use.Size, use.Access&ir.Writes != 0
			e.kind, e.why = o.kindOf(o.function, use)
			e.unused = e.kind == evLoad && !o.f.HasUses(e.User.Value())
			from.web.events = append(from.web.events, e)
		}
	}
	for n := range webs {
		w := &webs[n]
		for index, al := range w.aliases {
			if al.variable {
				continue
			}
			w.events = append(w.events, event{Use: ir.Use{User: al.inst}, alias: index, kind: evDefine})
			if al.site != nil || o.f.Op(al.inst) == ir.OpPhi {
				continue
			}
			for v := range inputs(o.f, al.inst) {
				if from := o.originOf(v); from != nil {
					w.events = append(w.events, event{Use: ir.Use{User: al.inst}, pointer: v, alias: from.index, kind: evFeed})
				}
			}
		}
	}
}

// kindOf returns the event that a use of a pointer is, and the reason if that is an escape.
func (o *webSet) kindOf(x *function, use *analysis.PointerUse) (eventKind, obstacle) {
	f := x.f
	call := f.Op(use.User).IsCall()
	switch use.Kind {
	case analysis.UseRead:
		if !call {
			return evLoad, noObstacle
		} else if f.CalledIntrinsic(use.User).IsMemIntrinsic() {
			return evCopyOut, noObstacle
		}
		return evArgument, noObstacle
	case analysis.UseWrite:
		if !call {
			return evStore, noObstacle
		} else if f.Module.IsPointer(f.TypeOf(f.Args(use.User)[1])) {
			return evCopyIn, noObstacle
		}
		return evFill, noObstacle
	case analysis.UseUpdate:
		return evUpdate, noObstacle
	case analysis.UseCompare:
		return evCompare, noObstacle
	case analysis.UseLifetimeStart, analysis.UseLifetimeEnd:
		return evMarker, noObstacle
	case analysis.UseArgument:
		return x.runtime.argumentKind(f, use.Use)
	}
	if use.Operand == 0 && o.variableStores[use.User] && use.Pointer.KnownOffset && use.Pointer.Offset == 0 {
		return evFeed, noObstacle
	}
	return evEscape, escapes
}
