package linker

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tenon/tenon/linker/graph"
)

// A Tracker owns some of a library's symbols, and their memory.
type Tracker struct {
	library *Library
	jobs    []*Job
	removed bool
}

// NewTracker returns a tracker that owns nothing yet.
func (l *Library) NewTracker() *Tracker {
	s := l.session
	s.mu.Lock()
	defer s.mu.Unlock()
	t := &Tracker{library: l, removed: s.closed}
	if !t.removed {
		s.made++
		s.trackers[t] = s.made
	}
	return t
}

// Removed reports whether the tracker is gone. A library's default tracker goes only with its session.
func (t *Tracker) Removed() bool {
	t.library.session.mu.Lock()
	defer t.library.session.mu.Unlock()
	return t.removed
}

// Add makes a unit's promises known. Either all are entered, or none is.
func (t *Tracker) Add(u *Unit) error {
	unit := *u
	j := &Job{name: u.Name, unit: &unit}
	err := t.add(j, u.Promises, nil)
	if err != nil && u.Done != nil {
		u.Done()
	}
	return err
}

// An Absolute is a name for something that is already in place.
type Absolute struct {
	Name string
	Flags
	graph.Definition
}

// DefineAbsolute adds symbols that are ready at once.
func (t *Tracker) DefineAbsolute(symbols ...Absolute) error {
	promises := make([]Promise, len(symbols))
	for i, s := range symbols {
		promises[i] = Promise{Name: s.Name, Flags: s.Flags}
	}
	return t.add(&Job{name: "an absolute symbol"}, promises, func(i int, e *entry) {
		e.definition, e.resolved, e.ready = symbols[i].Definition, true, true
	})
}

// DefineAlias adds another name for the symbol target, which is looked up in from when the alias is.
func (t *Tracker) DefineAlias(name string, flags Flags, from Search, target string) error {
	j := &Job{name: "an alias of " + target, alias: &alias{from: from, target: target}}
	return t.add(j, []Promise{{Name: name, Flags: flags}}, nil)
}

func (t *Tracker) add(j *Job, promises []Promise, settle func(int, *entry)) error {
	s := t.library.session
	s.mu.Lock()
	defer s.mu.Unlock()
	if t.removed {
		return fmt.Errorf("cannot add %s: %w", j.name, ErrRemoved)
	}
	j.tracker, j.library = t, t.library
	if err := j.claim(promises, settle); err != nil {
		return err
	}
	if settle != nil {
		j.state = emitted
	}
	t.jobs = append(t.jobs, j)
	return nil
}

// claim enters promises in the job's library, where they win. The session is locked.
func (j *Job) claim(promises []Promise, settle func(int, *entry)) error {
	table := j.library.symbols
	var errs []error
	seen := make(map[string]bool, len(promises))
	for _, p := range promises {
		duplicate := func(first string, late bool) {
			errs = append(errs, &graph.DuplicateError{Name: strings.Clone(p.Name), First: first, Second: j.name, Late: late})
		}
		if seen[p.Name] {
			duplicate(j.name, false)
		}
		seen[p.Name] = true
		if old := table[p.Name]; old != nil {
			verdict := graph.Choose(old.Linkage, p.Linkage)
			larger := p.Linkage == graph.Common && (p.Size > old.Size || p.Align > old.Align)
			switch {
			case verdict == graph.Duplicate:
				duplicate(old.job.name, false)
			case old.job.state != waiting && verdict != graph.KeepFirst && (larger || p.Linkage == graph.Strong):
				duplicate(old.job.name, true)
			}
		}
	}
	if errs != nil {
		return errors.Join(errs...)
	}

	for i, p := range promises {
		e := table[p.Name]
		switch {
		case e == nil:
			p.Name = strings.Clone(p.Name) // it may point into a buffer that the caller gets back
			e = &entry{}
			e.entry, table[p.Name] = e, e
		case e.job.state != waiting:
			continue
		case graph.Choose(e.Linkage, p.Linkage) == graph.TakeSecond:
			p.Name = e.Name // those who hold the entry now wait for this job
		default:
			if e.Linkage == graph.Common && p.Linkage == graph.Common {
				e.Size, e.Align = max(e.Size, p.Size), max(e.Align, p.Align)
			}
			continue
		}
		e.Promise, e.job = p, j
		j.entries = append(j.entries, e)
		if settle != nil {
			settle(i, e)
		}
	}
	return nil
}

// Remove takes away the tracker's symbols, so that they can be defined anew, and frees their memory.
// Links in progress fail, as do the symbols that are waiting for these. Code that is ready and
// refers to them is left dangling: [Job.Uses] tells which that is.
func (t *Tracker) Remove() error {
	s := t.library.session
	s.mu.Lock()
	jobs := t.jobs
	t.jobs = nil
	if t.removed {
		s.mu.Unlock()
		return nil
	}
	if t.removed = s.closed || t != t.library.Tracker; t.removed {
		delete(s.trackers, t)
	}
	var linked []*Job
	var unused []*Unit
	for _, j := range jobs {
		switch j.state {
		case waiting:
			unused, j.unit = append(unused, j.unit), nil
			j.state = failed
		case linking:
			j.cancel()
		case emitted:
			if j.state = failed; j.allocation != nil {
				linked = append(linked, j)
			}
		case failed:
		}
		j.removed = true
	}
	var orphans []*Job
	for _, j := range jobs {
		cause := &failure{err: fmt.Errorf("%s: %w", j.name, ErrRemoved)}
		for _, e := range j.owned() {
			delete(t.library.symbols, e.Name)
			orphans = e.fail(cause, orphans)
		}
	}
	s.mu.Unlock()

	for _, u := range unused {
		if u != nil && u.Done != nil {
			u.Done()
		}
	}
	var errs []error
	for _, j := range orphans {
		errs = append(errs, j.discard(j.failure.err))
	}
	var refusals []error
	for _, p := range s.options.Plugins {
		if p.Removing != nil {
			refusals = append(refusals, p.Removing(t, linked))
		}
	}
	if errors.Join(refusals...) == nil {
		for _, j := range linked {
			errs = append(errs, j.allocation.Free())
		}
	}
	return errors.Join(append(refusals, errs...)...)
}

// TransferTo gives all that the tracker owns to another of the same library, and leaves it empty.
func (t *Tracker) TransferTo(to *Tracker) error {
	if to.library != t.library {
		return errors.New("a tracker can transfer only to another of its library")
	}
	if to == t {
		return nil
	}
	s := t.library.session
	s.mu.Lock()
	if t.removed || to.removed {
		s.mu.Unlock()
		return fmt.Errorf("cannot transfer: %w", ErrRemoved)
	}
	for _, j := range t.jobs {
		j.tracker = to
	}
	to.jobs, t.jobs = append(to.jobs, t.jobs...), nil
	s.mu.Unlock()
	for _, p := range s.options.Plugins {
		if p.Transferring != nil {
			p.Transferring(t, to)
		}
	}
	return nil
}
