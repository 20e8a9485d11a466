package allocopt

import (
	"iter"
	"math/bits"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// maxAliases is the most aliases that a web can have, so that a set of them is one word.
const maxAliases = 64

// An aliasSet is a set of the aliases of one web.
type aliasSet uint64

func only(n int) aliasSet { return 1 << n }

func (s aliasSet) has(n int) bool { return s&only(n) != 0 }

func (s aliasSet) count() int { return bits.OnesCount64(uint64(s)) }

func (s aliasSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
		}
	}
}

// A state is a set of the things that an alias may stand for.
type state uint8

const (
	mayBeVirtual state = 1 << iota // an object of the web that exists only as its fields, or in a stack slot
	mayBeOnHeap                    // an object on the heap
	mayBeNull
)

// An alias is an SSA value, or a stack variable, that may point to an object of a web.
type alias struct {
	// inst is a site, a phi, a select, a load from a variable or a call that returns its argument.
	// For a variable it is the alloca.
	inst     ir.Inst
	site     *site
	variable bool
	// offset is how far into its object the alias points.
	offset      int64
	knownOffset bool
	// sites holds the aliases of the sites whose objects the alias may stand for. It is empty if
	// all of those stay as they are, and the alias is then no longer part of the plan.
	sites   aliasSet
	dropped bool // sites has been found to be empty
	state   state
}

// An eventKind is something that happens to the object behind an alias.
type eventKind uint8

const (
	evMaterialise eventKind = iota // a virtual object is allocated on the heap, ahead of an escape
	evDefine                       // the alias gets its value
	evAssign                       // a variable is stored to
	evFeed                         // it is the source of a select, or of a variable's store or load
	evLoad                         //
	evStore                        //
	evUpdate                       // atomicrmw or cmpxchg
	evFill                         // memset
	evCopyIn                       // the target of a memcpy or memmove
	evCopyOut                      // the source of one
	evCompare                      //
	evTypeof                       //
	evBarrier                      // the parent of a write barrier
	evPreserve                     // an operand of gc_preserve_begin
	evRoots                        // an operand of a jl_roots bundle
	evRegionEnd                    // the gc_preserve_end of an evPreserve
	evAddress                      // pointer_from_objref
	evElements                     // the object operand of gc_loaded
	evArgument                     // an argument that is not captured
	evRelease                      //
	evMarker                       // a lifetime marker
	evEscape                       //
)

func (k eventKind) isAccess() bool { return k >= evLoad && k <= evCopyOut }

func (k eventKind) writes() bool { return k >= evStore && k <= evCopyIn }

// An event is one use or definition of an alias.
type event struct {
	ir.Use
	// pointer is the operand, which is the alias or is derived from it.
	pointer ir.Value
	alias   int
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
	// fresh says that the event initialises an object that no other alias can stand for yet.
	fresh bool
	state state
	// others holds the other aliases that are needed later and may stand for the same object.
	// For the evDefine of a site, those stand for its earlier objects.
	others aliasSet
}

func (e *event) defines() bool { return e.kind == evDefine || e.kind == evAssign }

// A web is the sites whose objects meet, with their aliases and all that happens to them.
type web struct {
	aliases []alias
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

// sites yields the sites that are part of the plan, with their aliases.
func (w *web) sites() iter.Seq2[int, *site] {
	return func(yield func(int, *site) bool) {
		for n := range w.aliases {
			if al := &w.aliases[n]; al.site != nil && al.sites != 0 && !yield(n, al.site) {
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

// sharing returns the aliases that may stand for an object of some sites.
func (w *web) sharing(sites aliasSet) aliasSet {
	var set aliasSet
	for n := range w.aliases {
		if w.aliases[n].sites&sites != 0 {
			set |= only(n)
		}
	}
	return set
}

// largestSize returns the size of the largest object that an alias may stand for.
func (w *web) largestSize(alias int) (size int64) {
	for n := range w.aliases[alias].sites.all() {
		size = max(size, w.aliases[n].site.size)
	}
	return size
}

// A webSet is what a webFinder finds in a function: it maps each pointer to its web and alias.
type webSet struct {
	// flow has followed the objects of all sites, and knows each pointer's offset.
	flow     analysis.PointerWalker
	origins  []origin
	originAt []int32 // by Inst: one more than the position of its origin
	// variableStores holds the stores to stack variables.
	variableStores map[ir.Inst]bool
}

// An origin is the alias that a pointer is derived from.
type origin struct {
	alias
	parent int32 // in the union-find forest
	index  int   // among the aliases of its web
	web    *web
}

// originOf returns the origin of a value, or nil if no site reaches it.
func (o *webSet) originOf(v ir.Value) *origin {
	if i := v.Inst(); int(i) < len(o.originAt) && o.originAt[i] != 0 {
		return &o.origins[o.originAt[i]-1]
	}
	return nil
}

// aliasOf returns the alias of a web that a value is derived from, or -1 if the plan leaves the value as it is.
func (o *webSet) aliasOf(w *web, v ir.Value) int {
	if from := o.originOf(v); from != nil && from.web == w && w.aliases[from.index].sites != 0 {
		return from.index
	}
	return -1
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

// derivation returns the casts and getelementptrs that lead from its alias to a pointer, last first.
func (o *webSet) derivation(f *ir.Function, w *web, pointer ir.Value) []ir.Inst {
	if pointer == 0 {
		return nil
	}
	var steps []ir.Inst
	for base := w.aliases[o.originOf(pointer).index].inst; pointer != base.Value(); pointer = f.Operand(pointer.Inst(), 0) {
		steps = append(steps, pointer.Inst())
	}
	return steps
}
