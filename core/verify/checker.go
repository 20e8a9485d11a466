package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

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

// A checker is one worker. It is made of layers, each with its own state, and each using only those before it:
//
//	reporter ← valueChecker ← metadataChecker ← globalChecker, bodyChecker
//
// Their methods mostly return what is wrong with their subject, or "". They remember only what
// they found valid, so that what is reported does not depend on who checks it.
type checker struct{ bodyChecker }

func (c *checker) globals() globalChecker { return globalChecker{&c.metadataChecker} }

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
	values := valueChecker{typeFacts: c.typeFacts, constTypes: c.constTypes, attrSets: c.attrSets, constStack: c.constStack}
	c.bodyChecker = bodyChecker{
		metadataChecker: metadataChecker{valueChecker: values}, defs: c.defs, types: c.types, incoming: c.incoming, cfg: c.cfg, dom: c.dom,
	}
	spareCheckers.Put(c)
}

func (c *checker) function(f *ir.Function) {
	if c.full() {
		return
	}
	c.f = f
	if c.m.Kind(f.ValueType) != ir.KindFunction {
		c.fail(0, "a function needs a function type")
		return
	}
	before := c.errors
	c.fail(0, cmp.Or(c.globals().global(&f.Global), c.globals().header(f)))
	c.globals().functionAttachments(f)
	// The rules for instructions rely on those for parameters.
	if !f.IsDeclaration() && (c.errors == before || !slices.ContainsFunc(f.ParamTypes(), func(t ir.Type) bool { return !c.is(t, firstClass) })) {
		c.checkBody(f)
	}
}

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
