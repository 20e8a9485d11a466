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

// Link runs every phase on a graph, which it uses up. If it fails after memory was allocated, it
// returns the allocation too, for the caller to free when nothing refers to it any more.
func Link(g *Graph, config *Config) (allocation Allocation, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%s: the link panicked: %v", g.Name, r)
		}
	}()
	if g.Arch == nil || config.Memory == nil {
		return nil, errors.New("a link needs an architecture and a Memory")
	}
	p, err := prepare(g, config)
	if err == nil {
		allocation, err = allocate(g, config.Memory, p.reach, config.Dynamic)
	}
	if err == nil {
		err = finish(g, config, p, allocation.Bytes())
	}
	if err == nil {
		err = allocation.Protect()
	}
	return allocation, err
}

// A plan is what the phases before allocation leave to those after it.
type plan struct {
	tables                     *tables
	reach                      Range
	frameIndex, erratumVeneers *Block // nil if there is none
}

// prepare decides which blocks the graph has, and where it may lie.
func prepare(g *Graph, config *Config) (p plan, err error) {
	p.tables = &tables{Graph: g, dynamic: config.Dynamic}
	if err := run(g, config.BeforePrune); err != nil {
		return p, err
	}
	g.setAsideUnloaded()
	defineReserved(g, p.tables)
	prune(g)
	lowerIndirect(g, config.Dynamic)
	if config.IndexFrames {
		p.frameIndex = reserveFrameIndex(g)
	}
	terminateFrames(g)
	if err := run(g, config.AfterPrune); err != nil {
		return p, err
	}
	if err := locate(g, config.Resolver); err != nil {
		return p, err
	}
	if err := run(g, config.BeforeAllocation); err != nil {
		return p, err
	}
	found, err := survey(g, p.tables, config.Memory.PageSize())
	if err != nil {
		return p, err
	}
	if err := run(g, config.AfterTables); err != nil {
		return p, err
	}
	if p.reach, err = findReach(g, found, config.Stranded); err != nil {
		return p, err
	}
	codeLimit := buildStubs(g, found.branches)
	p.erratumVeneers = reserveErratumVeneers(g, codeLimit, config.Memory.PageSize(), len(found.narrow) > 0)
	return p, nil
}

// finish writes a graph that has its addresses to its memory.
func finish(g *Graph, config *Config, p plan, memory []byte) error {
	await := func(threadLocal bool) error {
		if config.Resolver == nil {
			return nil
		}
		return config.Resolver.Await(g, threadLocal)
	}
	if err := run(g, config.AfterAllocation); err != nil {
		return err
	}
	if err := await(false); err != nil {
		return err
	}
	if err := run(g, config.BeforeFixup); err != nil {
		return err
	}
	// Thread-local data comes first: its initial image must be finished to define its module, and
	// the module must be defined to fix up the code.
	f := &fixer{g, memory, config.Trace}
	if config.Threads == nil && (g.Layout.Threads.Align != 0 || len(p.tables.variables) > 0) {
		return fmt.Errorf("%s has thread-local variables, but the link has no ThreadStorage", g.Name)
	}
	if err := defineThreadBlock(f, config.Threads); err != nil {
		return err
	}
	if err := await(true); err != nil {
		return err
	}
	if err := bindThreadVariables(g, config.Threads, p.tables.variables); err != nil {
		return err
	}
	if err := f.fixSections(false); err != nil {
		return err
	}
	p.tables.fill()
	fillFrameIndex(g, p.frameIndex)
	if err := fixErratum(g, memory, p.erratumVeneers); err != nil {
		return err
	}
	return run(g, config.AfterFixup)
}

func run(g *Graph, passes []Pass) error {
	for _, pass := range passes {
		if err := pass(g); err != nil {
			return err
		}
	}
	return nil
}

// locate has the resolver find the external symbols. A weak one that is nowhere becomes null.
func locate(g *Graph, resolver Resolver) error {
	var missing []*Symbol
	for _, s := range g.Symbols {
		if s.Kind == External && !s.Resolved() {
			missing = append(missing, s)
		}
	}
	if resolver != nil {
		var err error
		if missing, err = resolver.Locate(g, missing); err != nil {
			return err
		}
	}
	var required []*Symbol
	for _, s := range missing {
		if s.Linkage == Weak {
			g.Resolve(s, Definition{})
		} else {
			required = append(required, s)
		}
	}
	return undefined(g, required)
}
