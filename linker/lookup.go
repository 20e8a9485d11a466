package linker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/linker/graph"
)

// A Symbol is the result of a lookup.
type Symbol struct {
	Flags
	graph.Definition
	Size uint64
	Job  *Job // that defines it
}

// An entry is a name in a library. When a stronger definition takes the name over, the entry stays
// and its job changes.
type entry struct {
	node
	Promise
	job        *Job
	definition graph.Definition
	resolved   bool
}

// A node is a symbol or a block in the graph of what must be emitted before what may run.
// Failure is pushed to dependents as it happens. Readiness is pulled by lookups, which makes cycles trivial.
type node struct {
	entry           *entry // nil for a block
	needs, neededBy []*node
	failure         *failure
	ready           bool
}

func (n *node) need(other *node) {
	if !other.ready && other != n && (len(n.needs) == 0 || n.needs[len(n.needs)-1] != other) {
		n.needs, other.neededBy = append(n.needs, other), append(other.neededBy, n)
	}
}

// fail marks a node and all that wait for it. It appends the emitted jobs that have no symbol left,
// for the caller to discard once the session is unlocked.
func (n *node) fail(cause *failure, orphans []*Job) []*Job {
	for work := []*node{n}; len(work) > 0; {
		next := work[len(work)-1]
		work = work[:len(work)-1]
		if next.failure == nil {
			next.failure, next.ready = cause, false
			if e := next.entry; e != nil {
				if e.job.living--; e.job.living == 0 && e.job.state == emitted {
					e.job.state, e.job.failure = failed, cause
					orphans = append(orphans, e.job)
				}
			}
		}
		work, next.neededBy = append(work, next.neededBy...), nil
	}
	return orphans
}

// Lookup finds symbols by searching libraries in order, links what it must, and returns when they
// and all that they depend on are ready. Absent weak references, and symbols that exist only for
// their side effects, are left out of the result. The error joins every root cause. Cancelling ctx
// ends the wait, but not the links.
func (s *Session) Lookup(ctx context.Context, order []Search, references ...Reference) (map[string]Symbol, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := s.locate(ctx, order, references)
	if err != nil {
		return nil, err
	}
	var undefined []error
	for i, r := range references {
		if entries[i] == nil && !r.Weak {
			undefined = append(undefined, &graph.UndefinedError{Name: r.Name})
		}
	}
	if undefined != nil {
		return nil, errors.Join(undefined...)
	}
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e == nil })

	s.mu.Lock()
	s.lookups++
	defer func() {
		s.lookups--
		s.unlockAndReport()
	}()
	if err := s.awaitReady(ctx, entries); err != nil {
		return nil, err
	}
	found := make(map[string]Symbol, len(entries))
	for _, e := range entries {
		if !e.SideEffectsOnly {
			found[e.Name] = Symbol{Flags: e.Flags, Definition: e.definition, Size: e.Size, Job: e.job}
		}
	}
	return found, nil
}

// awaitReady walks all that the entries depend on, and waits at each symbol that is not yet emitted.
// The session is locked, but for the waits.
func (s *Session) awaitReady(ctx context.Context, entries []*entry) error {
	var visited []*node
	seen := map[*node]bool{}
	visit := func(n *node) {
		if !n.ready && !seen[n] {
			seen[n] = true
			visited = append(visited, n)
		}
	}
	// With nothing to be interrupted by, one job can run right here, which saves waking a thread.
	var own *Job
	for _, e := range entries {
		if j := e.job; j.start() {
			if own == nil && ctx.Done() == nil {
				own = j
			} else {
				go j.run()
			}
		}
	}
	if own != nil {
		s.mu.Unlock()
		own.run()
		s.mu.Lock()
	}
	for _, e := range entries {
		visit(&e.node)
	}
	for next := 0; next < len(visited); {
		at := visited[next] // the list grows meanwhile
		next++
		if e := at.entry; e != nil {
			if err := s.wait(ctx, e.job.done); err != nil {
				return err
			}
		}
		for _, n := range at.needs {
			visit(n)
		}
	}

	for _, n := range visited {
		if n.failure == nil {
			n.ready, n.needs, n.neededBy = true, nil, nil
		}
	}
	return rootCauses(entries)
}

// rootCauses joins the failures that reached any of the entries, each once.
func rootCauses(entries []*entry) error {
	var (
		errs   []error
		failed []*node
	)
	seen := map[any]bool{}
	visit := func(n *node) {
		if n.failure != nil && !seen[n] {
			seen[n] = true
			failed = append(failed, n)
		}
	}
	for _, e := range entries {
		visit(&e.node)
	}
	for ; len(failed) > 0; failed = failed[1:] {
		if f := failed[0].failure; !seen[f] {
			seen[f], f.claimed = true, true
			errs = append(errs, f.err)
		}
		for _, n := range failed[0].needs {
			visit(n)
		}
	}
	return errors.Join(errs...)
}

// wait unlocks the session until an event has happened. A nil event belongs to a job that never runs.
func (s *Session) wait(ctx context.Context, event chan struct{}) error {
	if event == nil {
		return nil
	}
	select {
	case <-event:
		return nil
	default:
	}
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// locate returns the entry for each reference, or nil. It runs generators, but links nothing.
func (s *Session) locate(ctx context.Context, order []Search, references []Reference) ([]*entry, error) {
	entries := make([]*entry, len(references))
	for _, search := range order {
		l := search.Library
		if l == nil || l.session != s {
			return nil, errors.New("the link order names a library of another session")
		}
		// match fills in what the library has, and returns what it knows nothing of.
		match := func() (unknown []Reference, generators []Generator) {
			s.mu.Lock()
			defer s.mu.Unlock()
			for i, r := range references {
				if entries[i] != nil {
					continue
				}
				if e := l.symbols[r.Name]; e == nil && l.generators != nil {
					r.Name = strings.Clone(r.Name)
					unknown = append(unknown, r)
				} else if e != nil && (search.Hidden || e.Scope == graph.Exported) {
					entries[i] = e
				}
			}
			return unknown, l.generators
		}
		if unknown, _ := match(); unknown != nil {
			if err := l.generate(ctx, match); err != nil {
				return nil, err
			}
		}
	}
	return entries, nil
}

func (l *Library) generate(ctx context.Context, match func() ([]Reference, []Generator)) (err error) {
	select {
	case l.generating <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		<-l.generating
		if r := recover(); r != nil {
			err = fmt.Errorf("a generator of %s panicked: %v", l.name, r)
		}
	}()
	unknown, generators := match()
	for _, generator := range generators {
		if unknown == nil {
			break
		}
		if err := generator(ctx, l, distinct(unknown)); err != nil {
			return err
		}
		unknown, _ = match()
	}
	return nil
}

// distinct leaves one reference for each name, which is weak only if all were.
func distinct(references []Reference) []Reference {
	index, kept := make(map[string]int, len(references)), references[:0]
	for _, r := range references {
		if i, seen := index[r.Name]; seen {
			kept[i].Weak = kept[i].Weak && r.Weak
		} else {
			index[r.Name], kept = len(kept), append(kept, r)
		}
	}
	return kept
}
