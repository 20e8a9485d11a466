package allocopt

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// maxNames is the most names that a web can have, so that a set of them is one word.
const maxNames = 64

// A nameSet is a set of the names of one web.
type nameSet uint64

func only(n int) nameSet { return 1 << n }

func (s nameSet) has(n int) bool { return s&only(n) != 0 }

func (s nameSet) count() int { return bits.OnesCount64(uint64(s)) }

func (s nameSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
		}
	}
}

// A state is a set of the things that a name may stand for.
type state uint8

const (
	mayBeLocal state = 1 << iota // an object of the web that is not on the heap
	mayBeReal                    // an object on the heap
	mayBeNull
)

// A name is a value, or a local variable, that stands for an object of a web.
type name struct {
	// inst is a site, a phi, a select, a load from a cell or a call that returns its argument.
	// For a cell it is the alloca.
	inst ir.Inst
	site *site
	cell bool
	// offset is how far into its object the name points.
	offset      int64
	knownOffset bool
	// sites holds the names of the sites whose objects the name may stand for. It is empty if
	// all of those stay as they are, and the name is then no longer part of the plan.
	sites   nameSet
	dropped bool // sites has been found to be empty
	state   state
}

// An eventKind is something that happens to the object behind a name.
type eventKind uint8

const (
	evBuild     eventKind = iota // it moves to the heap, ahead of an escape
	evDefine                     // the name gets its value
	evAssign                     // a cell is stored to
	evFeed                       // it is the source of a select, or of a cell's store or load
	evLoad                       //
	evStore                      //
	evUpdate                     // atomicrmw or cmpxchg
	evFill                       // memset
	evCopyIn                     // the target of a memcpy or memmove
	evCopyOut                    // the source of one
	evCompare                    //
	evTypeof                     //
	evBarrier                    // the parent of a write barrier
	evPreserve                   // an operand of gc_preserve_begin
	evRoots                      // an operand of a jl_roots bundle
	evRegionEnd                  // the gc_preserve_end of an evPreserve
	evAddress                    // pointer_from_objref
	evElements                   // the object operand of gc_loaded
	evArgument                   // an argument that is not captured
	evRelease                    //
	evMarker                     // a lifetime marker
	evEscape                     //
)

func (k eventKind) isAccess() bool { return k >= evLoad && k <= evCopyOut }

func (k eventKind) writes() bool { return k >= evStore && k <= evCopyIn }

// An event is one use or definition of a name.
type event struct {
	ir.Use
	// pointer is the operand, which is the name or is derived from it.
	pointer ir.Value
	name    int
	kind    eventKind
	// offset and size give the bytes accessed, if known is set.
	offset, size int64
	known        bool
	volatile     bool
	unused       bool // of an evLoad
	mayWrite     bool // of an evArgument
	// why says what makes an evEscape one.
	why obstacle

	// when orders events by block, and within one by time.
	when uint64
	// fresh says that the event initialises an object that no other name can stand for yet.
	fresh bool
	state state
	// others holds the other names that are needed later and may stand for the same object.
	// For the evDefine of a site, those stand for its earlier objects.
	others nameSet
}

// A web is the sites whose objects meet, with their names and all that happens to them.
type web struct {
	names   []name
	events  []event
	derived []ir.Inst // every pointer of the web, each after the one that it comes from
	// These count what the walk found.
	origins, pointers, uses int
	// holders counts the stores into webs that are not planned yet, and held lists the webs stored into this one.
	holders int
	held    []*web
	status  webStatus
}

type webStatus uint8

const (
	unplanned webStatus = iota
	staying
	waiting // for the next round
	rewritten
)

// sites yields the sites that are part of the plan, with their names.
func (w *web) sites() iter.Seq2[int, *site] {
	return func(yield func(int, *site) bool) {
		for n := range w.names {
			if nm := &w.names[n]; nm.site != nil && nm.sites != 0 && !yield(n, nm.site) {
				return
			}
		}
	}
}

func (w *web) has(kind eventKind) bool {
	for n := range w.events {
		if w.events[n].kind == kind {
			return true
		}
	}
	return false
}

// sharing returns the names that may stand for an object of some sites.
func (w *web) sharing(sites nameSet) nameSet {
	var set nameSet
	for n := range w.names {
		if w.names[n].sites&sites != 0 {
			set |= only(n)
		}
	}
	return set
}

// An origin is the name that a pointer is derived from, while webs are being found.
type origin struct {
	name
	parent int32 // in the union-find forest
	index  int   // among the names of its web
	web    *web
}

// originOf returns the origin of a value, or nil if no site reaches it.
func (o *optimizer) originOf(v ir.Value) *origin {
	if i := v.Inst(); int(i) < len(o.originAt) && o.originAt[i] != 0 {
		return &o.origins[o.originAt[i]-1]
	}
	return nil
}

// nameOf returns the name of a web that a value is derived from, or -1 if the plan leaves the value as it is.
func (o *optimizer) nameOf(w *web, v ir.Value) int {
	if from := o.originOf(v); from != nil && from.web == w && w.names[from.index].sites != 0 {
		return from.index
	}
	return -1
}

func (o *optimizer) addOrigin(nm name) int32 {
	n := int32(len(o.origins))
	o.origins = append(o.origins, origin{name: nm, parent: n})
	return n
}

func (o *optimizer) find(n int32) int32 {
	for o.origins[n].parent != n {
		o.origins[n].parent = o.origins[o.origins[n].parent].parent
		n = o.origins[n].parent
	}
	return n
}

func (o *optimizer) unite(n int32, v ir.Value) {
	if at := o.originAt[v.Inst()]; at != 0 {
		a, b := o.find(n), o.find(at-1)
		o.origins[max(a, b)].parent = min(a, b)
	}
}

// findWebs follows the objects of all the sites in one walk, and groups what it finds.
func (o *optimizer) findWebs(sites []*site) []web {
	f := o.f
	o.roots = grow.Room(o.roots[:0], len(sites))
	for _, s := range sites {
		o.roots = append(o.roots, s.call.Value())
	}
	flow := o.walker.Walk(f, o.roots...)
	accesses := o.findCells(flow)
	if len(accesses) > 0 {
		for _, a := range accesses {
			if f.Op(a.inst) == ir.OpLoad {
				o.roots = append(o.roots, a.inst.Value())
			}
		}
		flow = o.walker.Walk(f, o.roots...)
	}
	o.findOrigins(flow, sites)
	cellOrigins := o.uniteCells(accesses)

	// The sites are the first origins, and the least origin of a set is its root.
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
		if cell := &o.origins[cellOrigins[n]]; cell.web != nil {
			kind := evAssign
			if f.Op(a.inst) == ir.OpLoad {
				kind = evFeed
			}
			cell.web.events = append(cell.web.events, event{Use: ir.Use{User: a.inst}, name: cell.index, kind: kind})
		}
	}
	return webs
}

func (o *optimizer) findOrigins(flow *analysis.PointerFlow, sites []*site) {
	f := o.f
	o.origins, o.originAt = slices.Grow(o.origins[:0], len(sites)), grow.Zeroed(o.originAt, f.NumInsts())
	for n, p := range flow.Pointers {
		i := p.Value.Inst()
		if op := f.Op(i); p.From >= 0 && op != ir.OpPhi && op != ir.OpSelect && !op.IsCall() {
			o.originAt[i] = o.originAt[flow.Pointers[p.From].Value.Inst()]
			continue
		}
		nm := name{inst: i, offset: p.Offset, knownOffset: p.KnownOffset}
		if n < len(sites) {
			nm.site = sites[n]
		}
		o.originAt[i] = o.addOrigin(nm) + 1
	}
	for n := len(sites); n < len(o.origins); n++ {
		for v := range inputs(f, o.origins[n].inst) {
			o.unite(int32(n), v)
		}
	}
}

// inputs yields the values that a phi, a select or a call chooses among.
func inputs(f *ir.Function, i ir.Inst) iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		operands, step := f.Operands(i), 1
		switch f.Op(i) {
		case ir.OpPhi:
			step = 2
		case ir.OpLoad:
			return
		default:
			operands = operands[1:]
		}
		for n := 0; n < len(operands) && yield(operands[n]); n += step {
		}
	}
}

// reserve cuts the lists of all the webs from three allocations, with room for what most will hold.
func (o *optimizer) reserve(flow *analysis.PointerFlow, webs []web) {
	const spare = 3 // events for each name: its definition, and its inputs or a build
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
	o.namePool = grow.Zeroed(o.namePool, len(o.origins))
	names, events, derived := o.namePool, o.eventPool[:cap(o.eventPool)], o.pointerPool[:cap(o.pointerPool)]
	for n := range webs {
		w := &webs[n]
		room := w.uses + spare*w.origins
		w.names, names = names[:w.origins:w.origins], names[w.origins:]
		w.events, events = events[:0:room], events[room:]
		w.derived, derived = derived[:0:w.pointers], derived[w.pointers:]
	}
}

// gatherEvents gives each web its names, pointers and events.
func (o *optimizer) gatherEvents(flow *analysis.PointerFlow, webs []web) {
	o.reserve(flow, webs)
	for n := range o.origins {
		if from := &o.origins[n]; from.web != nil {
			from.web.names[from.index] = from.name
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
			e := event{Use: use.Use, pointer: use.Pointer.Value, name: from.index, volatile: use.Volatile}
			e.offset, _, e.known = use.Range()
			e.size, e.mayWrite = use.Size, use.Access&ir.Writes != 0
			e.kind, e.why = o.kindOf(use)
			e.unused = e.kind == evLoad && !o.f.HasUses(e.User.Value())
			from.web.events = append(from.web.events, e)
		}
	}
	for n := range webs {
		w := &webs[n]
		for index, nm := range w.names {
			if nm.cell {
				continue
			}
			w.events = append(w.events, event{Use: ir.Use{User: nm.inst}, name: index, kind: evDefine})
			if nm.site != nil || o.f.Op(nm.inst) == ir.OpPhi {
				continue
			}
			for v := range inputs(o.f, nm.inst) {
				if from := o.originOf(v); from != nil {
					w.events = append(w.events, event{Use: ir.Use{User: nm.inst}, pointer: v, name: from.index, kind: evFeed})
				}
			}
		}
	}
}

func (o *optimizer) kindOf(use *analysis.PointerUse) (eventKind, obstacle) {
	f := o.f
	call := f.Op(use.User).IsCall()
	switch use.Kind {
	case analysis.UseRead:
		if !call {
			return evLoad, noObstacle
		} else if isMemoryIntrinsic(f.Intrinsic(use.User)) {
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
		return o.kindOfArgument(use.Use)
	}
	if use.Operand == 0 && o.cellStores[use.User] && use.Pointer.KnownOffset && use.Pointer.Offset == 0 {
		return evFeed, noObstacle
	}
	return evEscape, escapes
}

func (o *optimizer) kindOfArgument(use ir.Use) (eventKind, obstacle) {
	f := o.f
	if o.runtime.collected() && isRootsOperand(f, use) {
		return evRoots, noObstacle
	}
	switch c := o.runtime.calleeOf(f, use.User); {
	case c.role == roleTypeof:
		return evTypeof, noObstacle
	case c.role == roleAddress:
		return evAddress, noObstacle
	case c.role == roleElements:
		return evElements, noObstacle
	case c.role == roleBarrier:
		return evBarrier, noObstacle
	case c.role == rolePreserveBegin:
		return evPreserve, noObstacle
	case c.role == roleRelease && use.Operand == c.pointerArg+1 && c.allocator.appliesTo(f, use.User):
		return evRelease, noObstacle
	case !o.runtime.collected() && mayFree(f, use):
		return evEscape, mayBeFreed
	}
	return evArgument, noObstacle
}
