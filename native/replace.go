//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/graph"
)

// A Replaceable is a module whose code can be swapped while the program runs. It exports only its
// functions, each as a stub that jumps to the newest version; its data is private to each version.
// Bound functions, other modules and function pointers all go through the stubs.
type Replaceable struct {
	*Module
	versions []*linker.Tracker
}

// LoadReplaceable is [Host.Load] for the first version of a replaceable module.
func (h *Host) LoadReplaceable(ctx context.Context, inputs ...Input) (*Replaceable, error) {
	if err := h.enter(); err != nil {
		return nil, err
	}
	defer h.lock.unlock()
	m, err := h.newModule(inputs)
	if err != nil {
		return nil, err
	}
	m.slots = map[string]uintptr{}
	r := &Replaceable{Module: m}
	if err := r.Replace(ctx, inputs...); err != nil {
		return nil, errors.Join(err, m.remove())
	}
	return r, nil
}

// Replace links and initialises a new version, which must have every function of the old, and then
// sends calls to it. On failure the old version goes on. Calls in progress finish in the old
// version, which stays loaded until [Replaceable.DropOldVersions], as pointers into it may remain.
func (r *Replaceable) Replace(ctx context.Context, inputs ...Input) error {
	h := r.host
	if err := h.enter(); err != nil {
		return err
	}
	defer h.lock.unlock()
	if _, loaded := h.modules[r.Module]; !loaded {
		return ErrUnloaded
	}
	objects, _, err := h.readObjects(inputs, true)
	if err != nil {
		return err
	}
	if len(objects.Graph.Files) == 0 {
		return errors.New("a replaceable module needs an object")
	}
	h.serial++
	version := " of version " + strconv.Itoa(h.serial)
	functions := privatise(objects.Graph, version)
	if err := r.checkNoneDropped(objects.Graph.Name, functions); err != nil {
		return err
	}

	added := slices.DeleteFunc(slices.Clone(functions), func(name string) bool { return r.slots[name] != 0 })
	code := r.newTracker()
	trackers := []*linker.Tracker{code}
	references, err := r.addUnit(code, linker.GraphUnit(objects.Graph))
	if err == nil && len(added) > 0 {
		trackers = append(trackers, r.newTracker())
		var more []linker.Reference
		more, err = r.addUnit(trackers[1], linker.GraphUnit(stubGraph(r.name, added)))
		references = append(references, more...)
	}
	var found map[string]linker.Symbol
	if err == nil {
		found, err = h.link(ctx, references...)
	}
	if err != nil {
		for _, t := range trackers {
			err = errors.Join(err, r.removeTracker(t))
		}
		return errors.Join(err, h.dropDangling(), sweep())
	}

	point := func(name string) {
		atomic.StoreUintptr(at[uintptr](r.slots[name]), uintptr(found[name+version].Address))
	}
	for _, name := range added {
		r.slots[name] = uintptr(found[name+slotSuffix].Address)
		point(name)
	}
	h.startReady()
	for _, name := range functions {
		point(name)
	}
	r.versions = append(r.versions, code)
	return nil
}

func (r *Replaceable) checkNoneDropped(version string, functions []string) error {
	var dropped []string
	for name := range r.slots {
		if _, ok := slices.BinarySearch(functions, name); !ok {
			dropped = append(dropped, (&graph.Symbol{Name: name}).String())
		}
	}
	if dropped == nil {
		return nil
	}
	slices.Sort(dropped)
	return fmt.Errorf("%s lacks functions that callers may still use: %s", version, strings.Join(dropped, ", "))
}

// privatise hides a version's symbols, and returns its exported functions, sorted. Each is defined
// under its name and a suffix. Where the version takes one's address, it gets that of the stub.
func privatise(g *graph.Graph, suffix string) (functions []string) {
	stubs := map[*graph.Symbol]*graph.Symbol{}
	for _, s := range g.Symbols {
		if s.Kind == graph.External || s.Scope == graph.Local {
			continue
		}
		if s.Callable && s.Linkage == graph.Strong && s.Scope == graph.Exported {
			functions, stubs[s] = append(functions, strings.Clone(s.Name)), g.AddExternal(s.Name)
			entry := g.AddExternal(s.Name + suffix)
			entry.MoveTo(s)
			entry.Size = 0 // so that errors and profiles use the plain name
		}
		s.Scope = graph.Local
	}
	for b := range g.Blocks() {
		if b.Keep || b.Section.Name == graph.EHFrame || b.Section.Name == graph.UnwindIndex {
			continue // initialisers and unwind tables are about this version
		}
		for i, e := range b.Edges {
			if stub := stubs[e.Target]; stub != nil && g.Arch.Relocation(e.Kind).Branch == nil {
				b.Edges[i].Target = stub
			}
		}
	}
	slices.Sort(functions)
	return functions
}

const slotSuffix = " slot"

func stubGraph(module string, functions []string) *graph.Graph {
	g := graph.New(module, hostArch)
	code, data := g.AddSection(graph.Stubs, graph.Code), g.AddSection(".data", graph.Writable)
	for _, name := range functions {
		slot := g.Define(name+slotSuffix, g.AddPointer(data, nil).Block, 0)
		g.Define(name, code.AddCode(g.Arch.SlotJump, slot, 0).Block, 0)
	}
	return g
}

// DropOldVersions finalises and frees all but the newest version. It first waits for the host's
// bound calls that began before it, or until ctx is done. No thread of the loaded code may be in an
// old version, and nothing may still point to its data or its static functions.
func (r *Replaceable) DropOldVersions(ctx context.Context) error {
	h := r.host
	if err := h.enter(); err != nil {
		return err
	}
	old := slices.Clone(r.versions[:len(r.versions)-1])
	gates := []*gate{&h.gate}
	for m := range h.modules {
		gates = append(gates, &m.gate)
	}
	h.lock.unlock()
	for _, g := range gates {
		g.turn(new(atomic.Int64))
		if err := g.drain(ctx); err != nil {
			return err
		}
	}

	if err := h.enter(); err != nil {
		return err
	}
	defer h.lock.unlock()
	var dropped []*unit
	r.units = slices.DeleteFunc(r.units, func(u *unit) bool {
		isOld := slices.Contains(old, u.job.Tracker())
		if isOld {
			dropped = append(dropped, u)
		}
		return isOld
	})
	finalise(dropped)
	var errs []error
	for _, t := range old {
		errs = append(errs, r.removeTracker(t))
	}
	r.versions = slices.DeleteFunc(r.versions, func(t *linker.Tracker) bool { return slices.Contains(old, t) })
	return errors.Join(append(errs, sweep())...)
}
