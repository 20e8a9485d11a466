//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
)

// A Module is objects and archives that were loaded together, and are unloaded together.
type Module struct {
	host     *Host
	name     string
	gate     gate
	archives []*elf.Input
	trackers []*linker.Tracker
	units    []*unit            // that have been initialised
	slots    map[string]uintptr // of a replaceable one: where each function's stub reads its target
	lazy     *lazyModule
}

// Load links objects as a static linker would, with the archive members that they need, and runs
// their initialisers. Other members are linked when their symbols are first looked up. Symbols are
// found in the host's modules, then their archives, then shared libraries. On failure nothing of
// the module stays, and none of it has run.
func (h *Host) Load(ctx context.Context, inputs ...Input) (*Module, error) {
	if err := h.enter(); err != nil {
		return nil, err
	}
	defer h.lock.unlock()
	m, promised, err := h.add(inputs)
	if err != nil {
		return nil, err
	}
	if _, err := h.link(ctx, promised...); err != nil {
		return nil, errors.Join(err, m.remove())
	}
	h.startReady()
	return m, nil
}

// LoadLazily is Load that puts off linking and initialising until one of the module's symbols is
// needed. So modules may refer to each other in a cycle, or to ones that are loaded later.
func (h *Host) LoadLazily(inputs ...Input) (*Module, error) {
	if err := h.enter(); err != nil {
		return nil, err
	}
	defer h.lock.unlock()
	m, _, err := h.add(inputs)
	return m, err
}

func (h *Host) newModule(inputs []Input) (*Module, error) {
	if len(inputs) == 0 {
		return nil, errors.New("there are no inputs to load")
	}
	m := &Module{host: h, name: inputs[0].name}
	m.gate.open()
	h.modules[m] = struct{}{}
	return m, nil
}

// add makes a module, and returns references to all that its objects define.
func (h *Host) add(inputs []Input) (m *Module, promised []linker.Reference, err error) {
	if m, err = h.newModule(inputs); err != nil {
		return nil, nil, err
	}
	objects, archives, err := h.readObjects(inputs, false)
	if err == nil && len(objects.Graph.Files) > 0 {
		promised, err = m.addUnit(m.newTracker(), linker.LoadedUnit(objects))
	}
	if err != nil {
		return nil, nil, errors.Join(err, m.remove())
	}
	if m.archives = archives; archives != nil {
		h.archived = append(h.archived, m)
	}
	return m, promised, nil
}

// addUnit adds a unit with one more symbol, which gets its initialisers linked even if it defines nothing else.
func (m *Module) addUnit(t *linker.Tracker, u *linker.Unit) ([]linker.Reference, error) {
	m.host.serial++
	u.Promises = append(u.Promises, linker.Promise{Name: "initialisers " + strconv.Itoa(m.host.serial), Flags: linker.Flags{SideEffectsOnly: true}})
	references := make([]linker.Reference, len(u.Promises))
	for i, p := range u.Promises {
		references[i].Name = p.Name
	}
	return references, t.Add(u)
}

func (m *Module) newTracker() *linker.Tracker {
	t := m.host.main.NewTracker()
	m.trackers, m.host.owners[t] = append(m.trackers, t), m
	return t
}

func (m *Module) removeTracker(t *linker.Tracker) error {
	m.trackers = slices.DeleteFunc(m.trackers, func(other *linker.Tracker) bool { return other == t })
	delete(m.host.owners, t)
	return t.Remove()
}

// remove takes the module out of its host, without running any of it.
func (m *Module) remove() error {
	h := m.host
	var errs []error
	for _, t := range m.trackers {
		delete(h.owners, t)
		errs = append(errs, t.Remove())
	}
	if m.lazy != nil && m.lazy.resolver != 0 {
		errs = append(errs, h.FreeCallback(m.lazy.resolver))
	}
	m.trackers, m.units, m.archives, m.lazy = nil, nil, nil, nil
	delete(h.modules, m)
	h.archived = slices.DeleteFunc(h.archived, func(other *Module) bool { return other == m })
	return errors.Join(append(errs, h.dropDangling(), sweep())...)
}

// Unload is [Host.Unload] for this module alone.
func (m *Module) Unload(ctx context.Context) error { return m.host.Unload(ctx, m) }

// Unload runs the modules' exit handlers and finalisers, and frees their memory and their names. It
// fails, and changes nothing, if another module is linked to one of them. It first waits for bound
// calls into them to return, or until ctx is done; later calls give [ErrUnloaded]. Threads that the
// code started, and pointers that it gave out, are the caller's to end first.
func (h *Host) Unload(ctx context.Context, modules ...*Module) error {
	var gates []*gate
	for _, m := range modules {
		gates = append(gates, &m.gate)
	}
	if _, err := h.whenUnused(modules, nil); err != nil {
		return err
	}
	// The host is not locked meanwhile, as a call in progress may come back to it.
	if err := closeGates(ctx, gates); err != nil {
		return err
	}
	ran, err := h.whenUnused(modules, func(units []*unit) error {
		finalise(units)
		flushStreams()
		var errs []error
		for _, m := range modules {
			errs = append(errs, m.remove())
		}
		return errors.Join(errs...)
	})
	if !ran && !errors.Is(err, ErrUnloaded) {
		for _, g := range gates {
			g.open()
		}
	}
	return err
}

// whenUnused calls do, if there is one, with the units of modules that no other module is linked to.
func (h *Host) whenUnused(modules []*Module, do func([]*unit) error) (ran bool, err error) {
	if err := h.enter(); err != nil {
		return false, err
	}
	defer h.lock.unlock()
	var units []*unit
	for i, m := range modules {
		if _, loaded := h.modules[m]; !loaded || slices.Contains(modules[:i], m) {
			return false, fmt.Errorf("%s: %w", m.name, ErrUnloaded)
		}
		units = append(units, m.units...)
	}
	isGoing := func(u *unit) bool { return slices.Contains(modules, h.owners[u.job.Tracker()]) }
	if user, used := h.units.userOf(units, isGoing); user != nil {
		return false, fmt.Errorf("cannot unload %s: %s is linked to it", used.job.Name(), user.job.Name())
	}
	if do == nil {
		return false, nil
	}
	return true, do(units)
}
