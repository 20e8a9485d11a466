// Package linker links machine code on demand, in the manner of LLVM's ORC.
//
// A [Session] holds libraries. A [Library] is a table of symbols, and a link order that says where
// its code looks for the symbols that it needs. A [Unit] promises symbols to a library, and is
// linked when the first of them is looked up. A [Tracker] owns what was added through it, and can
// take it all away again. A [Generator] supplies symbols on demand, and a [Plugin] follows each unit
// through its link.
//
// The package decides addresses and produces bytes; it never runs them. Memory comes from a
// [graph.Memory]: package native has one for this process, and [Buffers] is one for any other.
// [LinkImage] is the short way from objects to an executable.
package linker

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tenon/tenon/linker/graph"
)

// ErrRemoved is the cause of failure for a symbol whose tracker was removed, or whose session was closed.
var ErrRemoved = errors.New("its tracker was removed")

// Options configure a session.
type Options struct {
	Memory  graph.Memory
	Threads graph.ThreadStorage // needed only for thread-local variables
	// Arch is the only architecture to accept. If nil, the first unit to be linked decides.
	Arch    *graph.Arch
	Plugins []Plugin
	// OnError gets the errors that no call returns, such as that of a link whose lookup was cancelled.
	OnError func(error)
}

// A Plugin is told what happens to each unit. Any field may be nil. Calls for different units may
// come at the same time, and no lock is held during them.
type Plugin struct {
	// Materializing is called before a unit's graph is built.
	Materializing func(*Job)
	// Loaded is called with the graph, and may add passes to the link's configuration.
	Loaded func(*Job, *graph.Graph, *graph.Config) error
	// Emitted is called when the unit's memory is finished. An error fails the unit.
	Emitted func(*Job, *graph.Graph) error
	// Failed is called before the memory of a failed unit is freed, even if it was emitted.
	Failed func(*Job, error) error
	// Removing is called with the emitted units of a tracker, before their memory is freed.
	// An error keeps the memory, though the symbols go.
	Removing func(*Tracker, []*Job) error
	// Transferring is called when one tracker has taken over from another.
	Transferring func(from, to *Tracker)
}

// A Session is a set of libraries that link against each other. Its methods, and those of its
// libraries and trackers, may be called from any goroutine.
type Session struct {
	options Options

	// mu guards all state of the session, its libraries, trackers, jobs and symbols.
	mu        sync.Mutex
	idle      sync.Cond
	running   int // jobs
	lookups   int
	unclaimed []*failure // for the handler, unless a lookup in progress returns them
	trackers  map[*Tracker]int
	made      int // trackers, ever
	closed    bool
}

// NewSession returns a session with no libraries.
func NewSession(options Options) *Session {
	s := &Session{options: options, trackers: map[*Tracker]int{}}
	s.idle.L = &s.mu
	return s
}

// Wait returns when no unit is being linked. A lookup may leave some running that its symbols do not depend on.
func (s *Session) Wait() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.running > 0 {
		s.idle.Wait()
	}
}

// Close removes every tracker, the newest first, and waits for the links in progress to end.
func (s *Session) Close() error {
	s.mu.Lock()
	s.closed = true
	trackers := make([]*Tracker, 0, len(s.trackers))
	for t := range s.trackers {
		trackers = append(trackers, t)
	}
	slices.SortFunc(trackers, func(a, b *Tracker) int { return s.trackers[b] - s.trackers[a] })
	s.mu.Unlock()
	var errs []error
	for _, t := range trackers {
		errs = append(errs, t.Remove())
	}
	s.Wait()
	return errors.Join(errs...)
}

// A failure is the root cause for which symbols failed.
type failure struct {
	err     error
	claimed bool // a lookup has returned it
}

// unlockAndReport releases the lock, and hands over the errors that no lookup can return any more.
func (s *Session) unlockAndReport() {
	var errs []error
	if s.lookups == 0 {
		for _, f := range s.unclaimed {
			if !f.claimed {
				errs = append(errs, f.err)
			}
		}
		s.unclaimed = nil
	}
	s.mu.Unlock()
	for _, err := range errs {
		s.report(err)
	}
}

func (s *Session) report(err error) {
	if err != nil && s.options.OnError != nil {
		s.options.OnError(err)
	}
}

// A Search is one entry of a link order.
type Search struct {
	Library *Library
	Hidden  bool // hidden symbols match too
}

// A Reference is a symbol to look for.
type Reference struct {
	Name        string
	Weak        bool // it may be absent
	ThreadLocal bool
}

// A Generator is asked for the symbols that a library lacks, and defines those that it can. Only
// one runs at a time for a library, so it must not look anything up there.
type Generator func(ctx context.Context, library *Library, wanted []Reference) error

// A Library is a table of symbols. What is added to it directly belongs to its default tracker.
type Library struct {
	*Tracker
	name       string
	session    *Session
	symbols    map[string]*entry
	order      []Search
	generators []Generator
	generating chan struct{} // a lock that can be waited for with a context
}

// NewLibrary returns an empty library whose link order is itself alone, hidden symbols included.
func (s *Session) NewLibrary(name string) *Library {
	l := &Library{name: name, session: s, symbols: map[string]*entry{}, generating: make(chan struct{}, 1)}
	l.order = []Search{{l, true}}
	l.Tracker = l.NewTracker()
	return l
}

// Name returns the name that the library was made with.
func (l *Library) Name() string { return l.name }

// SetLinkOrder says where the library's code looks after the library itself.
func (l *Library) SetLinkOrder(order ...Search) {
	l.session.mu.Lock()
	defer l.session.mu.Unlock()
	l.order = append([]Search{{l, true}}, order...)
}

// AddGenerator appends a generator. They are asked in order.
func (l *Library) AddGenerator(g Generator) {
	l.session.mu.Lock()
	defer l.session.mu.Unlock()
	l.generators = append(slices.Clip(l.generators), g)
}

// Defines reports whether the library has a symbol, linked or not. It asks no generator.
func (l *Library) Defines(name string) bool {
	l.session.mu.Lock()
	defer l.session.mu.Unlock()
	return l.symbols[name] != nil
}

// Lookup returns the address of an exported symbol of the library, once it is ready.
func (l *Library) Lookup(ctx context.Context, name string) (uint64, error) {
	found, err := l.session.Lookup(ctx, []Search{{Library: l}}, Reference{Name: name})
	return found[name].Address, err
}
