package verify

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/internal/bitset"
	"github.com/tenon/tenon/internal/grow"
)

// A run is what the workers of one verification share.
type run struct {
	m                    *ir.Module
	layout               *ir.DataLayout
	target               target.Triple
	opts                 Options
	numNodes, numStrings int
	// functionOnly says that other functions may be changing, so that their bodies are out of bounds.
	functionOnly   bool
	staleDebugInfo bool
	edited         bool // the source no longer shows what the functions hold

	owners      []atomic.Uint32        // by node: see ownerOf
	assignments func() []atomic.Uint32 // by node: see noteAssignment
	reachable   func() bitset.Set

	lock     sync.Mutex
	problems []problem
	count    int // of the problems that are errors
	latest   int // the last task to have found an error
	lastTask atomic.Int64
}

func newRun(m *ir.Module, opts Options) *run {
	if opts.MaxErrors <= 0 {
		opts.MaxErrors = DefaultMaxErrors
	}
	r := &run{m: m, layout: m.Layout(), target: m.Target(), opts: opts, numNodes: m.NumNodes(), numStrings: m.NumStrings()}
	r.owners = make([]atomic.Uint32, r.numNodes)
	r.assignments = sync.OnceValue(func() []atomic.Uint32 { return make([]atomic.Uint32, r.numNodes) })
	r.reachable = sync.OnceValue(r.findReachableNodes)
	r.lastTask.Store(math.MaxInt64)
	return r
}

// A checker is one worker. Its methods mostly return what is wrong with their subject, or "".
// It remembers only what it found valid, so that what is reported does not depend on who checks it.
type checker struct {
	*run
	found          []problem // in the task at hand
	errors, broken int       // how many of found are errors, and broken debug info
	sawDebugInfo   bool
	strayID        ir.MD // the first DIAssignID that was found to link two functions

	typeFacts  []typeFacts
	constTypes []ir.Type // of the constants that any instruction may use
	constStack []ir.Value
	attrSets   []attrSummary
	intrinsics []*intrinsic // by the index of the function
	validAttrs memo         // of an AttrList and a function type
	validArgs  memo         // of an AttrSet and a type
	validUses  memo         // of a node and an AttachKind
	validRange memo         // of a node and a type
	tbaa       tbaaState
	scopeLists bitset.Set
	path       []ir.MD
	lastParent ir.MD // the last scope that was found fit to hold a location

	body
	cfg analysis.CFG
	dom analysis.DomTree
}

// spareCheckers saves a checker's memory from one small module to the next.
var spareCheckers = sync.Pool{New: func() any { return new(checker) }}

func (r *run) newChecker() *checker {
	c := spareCheckers.Get().(*checker)
	c.run = r
	c.typeFacts, c.constTypes = grow.Zeroed(c.typeFacts, r.m.NumTypes()), grow.Zeroed(c.constTypes, r.m.NumConsts())
	c.attrSets = grow.Zeroed(c.attrSets, r.m.NumAttrSets())
	return c
}

// release forgets all that the checker knows, and keeps its tables for the next.
func (c *checker) release() {
	c.cfg.F = nil
	*c = checker{
		typeFacts: c.typeFacts, constTypes: c.constTypes, attrSets: c.attrSets, constStack: c.constStack,
		body: body{defs: c.defs, types: c.types, incoming: c.incoming}, cfg: c.cfg, dom: c.dom,
	}
	spareCheckers.Put(c)
}

// A memo is a cache of the pairs of handles that were found valid, each with a few flags. It may forget.
type memo struct {
	slots [1 << memoBits]struct {
		a, b  uint32
		flags uint32
	}
}

const (
	memoBits  = 10
	memoValid = 1 << 31
)

func memoSlot(a, b uint32) uint32 { return (a*0x9e3779b1 + b*0x85ebca6b) >> (32 - memoBits) }

// get returns the flags of a pair, with memoValid, or 0.
func (m *memo) get(a, b uint32) uint32 {
	if slot := &m.slots[memoSlot(a, b)]; slot.a == a && slot.b == b {
		return slot.flags
	}
	return 0
}

func (m *memo) put(a, b, flags uint32) {
	slot := &m.slots[memoSlot(a, b)]
	slot.a, slot.b, slot.flags = a, b, flags|memoValid
}

// unknownHandle is the problem with a handle that was made up, or that belongs to another module.
const unknownHandle = "refers to something that is not in this module"

// do runs a task, unless earlier ones have found as many errors as will be reported.
func (c *checker) do(task int, work func()) {
	if int64(task) > c.lastTask.Load() {
		return
	}
	c.found, c.errors, c.broken, c.f = c.found[:0], 0, 0, nil
	defer func() {
		// Handles are plain numbers, and a range check on each would cost more than all the rules.
		if failure := recover(); failure != nil {
			p := problem{message: fmt.Sprintf("the IR %s (%v)", unknownHandle, failure)}
			if c.f != nil {
				p.global = &c.f.Global
			}
			c.add(p)
			clear(c.incoming)
		}
		if len(c.found) > 0 {
			c.submit(task)
		}
	}()
	work()
}

func (c *checker) submit(task int) {
	c.lock.Lock()
	defer c.lock.Unlock()
	for _, p := range c.found {
		p.task = task
		c.problems = append(c.problems, p)
	}
	if c.errors > 0 {
		c.count, c.latest = c.count+c.errors, max(c.latest, task)
		if c.count > c.opts.MaxErrors {
			c.lastTask.Store(min(c.lastTask.Load(), int64(c.latest)))
		}
	}
}

// add records a problem. One more than the limit is kept, to tell that there are more.
func (c *checker) add(p problem) {
	n := &c.errors
	if p.debug {
		n = &c.broken
	}
	if p.message != "" && *n <= c.opts.MaxErrors {
		*n++
		c.found = append(c.found, p)
	}
}

func (c *checker) full() bool { return c.errors > c.opts.MaxErrors }

// unless returns a problem if a rule does not hold.
func unless(holds bool, message string) string {
	if holds {
		return ""
	}
	return message
}
