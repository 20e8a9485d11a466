package linker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/symname"
	"github.com/tenon/tenon/linker/graph"
)

type jobState uint8

const (
	waiting jobState = iota
	linking
	emitted
	failed // or removed
)

// A Job is a unit that has been added to a library, as plugins see it.
type Job struct {
	name    string
	library *Library
	tracker *Tracker
	unit    *Unit  // until it is linked
	alias   *alias // in place of a unit

	state   jobState
	removed bool
	failure *failure
	entries []*entry
	living  int  // entries that have not failed
	kept    node // stands for the blocks that are kept for their own sake; every entry needs it
	uses    []*Job

	ctx    context.Context
	cancel context.CancelFunc
	// addressed closes when the ordinary symbols have addresses, and the thread-local ones. Both
	// close on failure. done closes when the job is emitted, or has failed and is cleaned up.
	addressed  [2]chan struct{}
	announced  int
	done       chan struct{}
	allocation graph.Allocation
}

// Name returns the unit's name.
func (j *Job) Name() string { return j.name }

// Tracker returns the job's present owner.
func (j *Job) Tracker() *Tracker {
	j.library.session.mu.Lock()
	defer j.library.session.mu.Unlock()
	return j.tracker
}

// Ready reports whether the unit's initialisers may run. They must, before any of its symbols is used.
func (j *Job) Ready() bool {
	j.library.session.mu.Lock()
	defer j.library.session.mu.Unlock()
	return j.state == emitted && j.kept.ready
}

// Uses returns the jobs whose symbols this one is linked to, once its symbols are resolved.
func (j *Job) Uses() []*Job {
	j.library.session.mu.Lock()
	defer j.library.session.mu.Unlock()
	return slices.Clone(j.uses)
}

// owned returns the entries that no stronger definition has taken over. The session is locked.
func (j *Job) owned() []*entry {
	j.entries = slices.DeleteFunc(j.entries, func(e *entry) bool { return e.job != j })
	return j.entries
}

// start reports whether the caller must now run the job. The session is locked.
func (j *Job) start() bool {
	if j.state != waiting {
		return false
	}
	j.state, j.living = linking, len(j.owned())
	j.ctx, j.cancel = context.WithCancel(context.Background())
	j.addressed, j.done = [2]chan struct{}{make(chan struct{}), make(chan struct{})}, make(chan struct{})
	j.library.session.running++
	return true
}

// announce closes the first n of the addressed channels. Only the job's own goroutine calls it.
func (j *Job) announce(n int) {
	for ; j.announced < n; j.announced++ {
		close(j.addressed[j.announced])
	}
}

func (j *Job) run() {
	s := j.library.session
	m := &materializer{Job: j, session: s}
	err := m.materialize()

	s.mu.Lock()
	var orphans []*Job
	switch {
	case j.removed:
		err = fmt.Errorf("%s: %w", j.name, ErrRemoved)
		j.state = failed
	case err == nil:
		j.state = emitted
		orphans = m.recordDependencies()
	default:
		j.state, j.failure = failed, &failure{err: err}
		s.unclaimed = append(s.unclaimed, j.failure)
		for _, e := range j.entries {
			orphans = e.fail(j.failure, orphans)
		}
	}
	unit := j.unit
	j.unit = nil
	s.mu.Unlock()
	j.announce(len(j.addressed))

	var cleanup error
	if err != nil {
		cleanup = j.discard(err)
	}
	for _, orphan := range orphans {
		s.report(orphan.discard(orphan.failure.err))
	}
	if unit != nil && unit.Done != nil {
		unit.Done()
	}
	j.cancel()

	s.mu.Lock()
	if cleanup != nil && j.failure != nil {
		j.failure.err = errors.Join(err, cleanup)
	} else if cleanup != nil {
		s.unclaimed = append(s.unclaimed, &failure{err: cleanup})
	}
	close(j.done)
	s.unlockAndReport()
	s.mu.Lock()
	s.running--
	s.idle.Broadcast()
	s.mu.Unlock()
}

// discard tells the plugins of a failure, and frees the job's memory.
func (j *Job) discard(cause error) error {
	if j.alias != nil {
		return nil
	}
	var errs []error
	for _, p := range j.library.session.options.Plugins {
		if p.Failed != nil {
			errs = append(errs, p.Failed(j, cause))
		}
	}
	if j.allocation != nil {
		errs = append(errs, j.allocation.Free())
	}
	return errors.Join(errs...)
}

// A materializer holds what a job needs only while it runs. It is the graph.Resolver of the link.
type materializer struct {
	*Job
	session *Session
	graph   *graph.Graph
	exports map[*entry]*graph.Symbol
	imports map[string]*entry
}

func (m *materializer) materialize() (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%s: the link panicked: %v", m.name, r)
		}
	}()
	if m.alias != nil {
		return m.followAlias()
	}
	options := &m.session.options
	for _, p := range options.Plugins {
		if p.Materializing != nil {
			p.Materializing(m.Job)
		}
	}
	if m.graph, err = m.unit.Build(m.ctx); err != nil {
		return err
	}
	config := &graph.Config{Memory: options.Memory, Threads: options.Threads, Resolver: m}
	if err := m.checkArch(); err != nil {
		return err
	}
	for _, p := range options.Plugins {
		if p.Loaded != nil {
			if err := p.Loaded(m.Job, m.graph, config); err != nil {
				return err
			}
		}
	}
	config.BeforePrune = append(config.BeforePrune, m.matchPromises)
	if m.allocation, err = graph.Link(m.graph, config); err != nil {
		return err
	}
	var errs []error
	for _, p := range options.Plugins {
		if p.Emitted != nil {
			errs = append(errs, p.Emitted(m.Job, m.graph))
		}
	}
	return errors.Join(errs...)
}

func (m *materializer) checkArch() error {
	if m.graph == nil || m.graph.Arch == nil {
		return fmt.Errorf("%s has no graph, or one with no architecture", m.name)
	}
	m.session.mu.Lock()
	defer m.session.mu.Unlock()
	arch := &m.session.options.Arch
	if *arch == nil {
		*arch = m.graph.Arch
	}
	if *arch != m.graph.Arch {
		return fmt.Errorf("%s is for %s, but the session is for %s", m.name, m.graph.Arch.Name, (*arch).Name)
	}
	return nil
}

// A PromiseError reports a unit whose graph does not define what it promised.
type PromiseError struct {
	Unit                      string
	Missing, Extra, Different []string // Different lists those with other flags
}

func (e *PromiseError) Error() string {
	message := e.Unit + " does not keep its promises"
	for i, names := range [][]string{e.Missing, e.Extra, e.Different} {
		if len(names) > 0 {
			spelled := make([]string, len(names))
			for n, name := range names {
				spelled[n] = symname.Demangle(name)
			}
			message += "\n  " + [...]string{"missing", "not promised", "with other flags"}[i] + ": " + strings.Join(spelled, ", ")
		}
	}
	return message
}

// matchPromises is the last pass before pruning. It makes roots of the symbols that the job owns,
// and references of those that lost to another definition.
func (m *materializer) matchPromises(g *graph.Graph) error {
	promised := make(map[string]*Promise, len(m.unit.Promises))
	for i := range m.unit.Promises {
		promised[m.unit.Promises[i].Name] = &m.unit.Promises[i]
	}
	broken := &PromiseError{Unit: m.name}
	var defined []*graph.Symbol
	var claims []Promise
	for _, s := range g.Symbols {
		p := promised[s.Name]
		if !public(s) {
			continue
		}
		defined = append(defined, s)
		delete(promised, s.Name)
		switch {
		case p == nil && m.unit.ClaimExtra:
			claims = append(claims, promiseOf(s))
		case p == nil || p.SideEffectsOnly:
			broken.Extra = append(broken.Extra, strings.Clone(s.Name))
		case m.unit.FlagsFromPromise && p.ThreadLocal == s.ThreadLocal:
			s.Linkage, s.Scope, s.Callable = p.Linkage, p.Scope, p.Callable
		case p.Flags != promiseOf(s).Flags:
			broken.Different = append(broken.Different, strings.Clone(s.Name))
		}
	}
	for _, p := range m.unit.Promises {
		if promised[p.Name] != nil && !p.SideEffectsOnly {
			broken.Missing = append(broken.Missing, strings.Clone(p.Name))
		}
	}
	if len(broken.Missing)+len(broken.Extra)+len(broken.Different) > 0 {
		return broken
	}

	m.session.mu.Lock()
	defer m.session.mu.Unlock()
	if m.removed {
		return ErrRemoved
	}
	if err := m.claim(claims, nil); err != nil {
		return err
	}
	m.exports = make(map[*entry]*graph.Symbol, len(defined))
	for _, s := range defined {
		if m.library.symbols[s.Name] == nil {
			// It lost to a definition that has been removed since, so there can be no conflict.
			_ = m.claim([]Promise{promiseOf(s)}, nil)
		}
		e := m.library.symbols[s.Name]
		if e.job != m.Job {
			s.MakeExternal()
			continue
		}
		if s.Linkage == graph.Common && s.Block != nil {
			s.Grow(e.Size, e.Align)
		}
		s.Keep, e.Size, m.exports[e] = true, s.Size, s
	}
	m.living = len(m.entries)
	return nil
}
