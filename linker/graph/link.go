package graph

import (
	"errors"
	"fmt"
)

// A Pass inspects or changes a graph between two phases of a link.
type Pass func(*Graph) error

// A Config is everything that a link needs besides the graph.
type Config struct {
	Memory   Memory
	Resolver Resolver
	Threads  ThreadStorage // needed only for thread-local variables
	// IndexFrames adds a FrameIndex section, for unwinders that find their tables through program headers.
	IndexFrames bool
	// Dynamic says that a dynamic loader will write to the GOT and to Relocated sections.
	Dynamic bool

	BeforePrune      []Pass // may add anything, and set Keep
	AfterPrune       []Pass // only live blocks and symbols remain
	BeforeAllocation []Pass // external symbols that have an address already are resolved
	AfterTables      []Pass // the GOT has all its slots; a pass may add data, but no edge that needs a slot or a stub
	AfterAllocation  []Pass // blocks have addresses, and their sizes are final
	BeforeFixup      []Pass // external symbols are resolved, but for thread-local ones
	AfterFixup       []Pass // Content is the finished memory, still writable

	// Stranded is told of the external symbols that no one address brings within reach of the
	// code, and may give them stand-ins. It is called again while it makes progress.
	Stranded func(*Graph, []*Symbol) error
	// Trace is told of every edge that is written, in address order.
	Trace func(Applied)
}

// A Resolver finds the symbols that a graph does not define. It gives them their definitions with [Graph.Resolve].
type Resolver interface {
	// Locate returns the symbols that are defined nowhere. It resolves those that have an address already.
	Locate(g *Graph, externals []*Symbol) (missing []*Symbol, err error)
	// Await resolves the rest. It is called twice: for the ordinary symbols, once the graph's own
	// have addresses, and likewise for the thread-local ones. So graphs in a cycle do not deadlock.
	Await(g *Graph, threadLocal bool) error
}

// A Definition is what an external symbol turned out to be.
type Definition struct {
	Address uint64
	// Storage is set for a thread-local variable. It is what [ThreadStorage.Define] returned, or any
	// other value that ThreadStorage understands; Address is then an offset in it.
	Storage any
	// Failed says that the symbol will never exist. Edges to it stay unwritten, and the resolver
	// must keep the code that depends on it from running.
	Failed bool
	// Imported says that a dynamic loader will find the symbol, so code must go through its slots.
	Imported bool
}

// Resolve gives an external symbol its definition.
func (g *Graph) Resolve(s *Symbol, d Definition) {
	s.Value = d.Address
	s.marks |= markResolved
	if d.Failed {
		s.marks |= markFailed
	}
	if d.Imported {
		s.marks |= markImported
	}
	if d.Storage != nil {
		g.extraOf(s).storage = d.Storage
	}
}

// Definition returns what other graphs should resolve a symbol of this one to.
func (g *Graph) Definition(s *Symbol) Definition {
	switch {
	case s.Block != nil && s.Block.Section.Use == ThreadLocal:
		return Definition{Address: s.Address() - g.Layout.Threads.Address, Storage: g.Layout.Threads.Storage}
	case s.extra != 0:
		return Definition{Address: s.Address(), Storage: g.extraOf(s).storage}
	}
	return Definition{Address: s.Address()}
}

// link is the state of one call to Link.
type link struct {
	*Graph
	*Config
	allocation                 Allocation
	reach                      Range
	needsLow                   bool   // some code names its own addresses in 32 bits
	narrow                     []site // references, other than branches, that need an outside target to be near
	branches                   []site // those that may need a stub
	codeEnd                    uint64
	frameIndex, erratumVeneers *Block
	variables                  []*ThreadVariable
	places                     map[place]*Symbol
	helpers                    map[*Template]*Symbol
}

// Link runs every phase on a graph, which it uses up. If it fails after memory was allocated, it
// returns the allocation too, for the caller to free when nothing refers to it any more.
func Link(g *Graph, config *Config) (allocation Allocation, err error) {
	l := &link{Graph: g, Config: config}
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%s: the link panicked: %v", g.Name, r)
		}
		allocation = l.allocation
	}()
	if g.Arch == nil || config.Memory == nil {
		return nil, errors.New("a link needs an architecture and a Memory")
	}
	passes := func(list *[]Pass) func() error {
		return func() error {
			for _, pass := range *list {
				if err := pass(g); err != nil {
					return err
				}
			}
			return nil
		}
	}
	for _, phase := range []func() error{
		passes(&config.BeforePrune),
		l.prune,
		passes(&config.AfterPrune),
		l.locate,
		passes(&config.BeforeAllocation),
		l.survey,
		passes(&config.AfterTables),
		l.findReach,
		l.buildStubs,
		l.reserveErratumVeneers,
		l.allocate,
		passes(&config.AfterAllocation),
		func() error { return l.await(false) },
		passes(&config.BeforeFixup),
		l.bindThreadVariables,
		l.fixUp,
		l.fixErratum,
		passes(&config.AfterFixup),
	} {
		if err := phase(); err != nil {
			return nil, err
		}
	}
	return nil, l.allocation.Protect()
}

func (l *link) locate() error {
	var missing []*Symbol
	for _, s := range l.Symbols {
		if s.Kind == External && !s.Resolved() {
			missing = append(missing, s)
		}
	}
	if l.Resolver != nil {
		var err error
		if missing, err = l.Resolver.Locate(l.Graph, missing); err != nil {
			return err
		}
	}
	var required []*Symbol
	for _, s := range missing {
		if s.Linkage == Weak {
			l.Resolve(s, Definition{})
		} else {
			required = append(required, s)
		}
	}
	return l.undefined(required)
}

func (l *link) await(threadLocal bool) error {
	if l.Resolver == nil {
		return nil
	}
	return l.Resolver.Await(l.Graph, threadLocal)
}
