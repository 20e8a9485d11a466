//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
)

// readInputs copies files, and does not map them: a build may overwrite them while their module is loaded.
func readInputs(inputs []Input) (files []*elf.Input, err error) {
	for _, in := range inputs {
		if in.onDisk {
			if in.data, err = os.ReadFile(in.name); err != nil {
				return nil, err
			}
		}
		files = append(files, &elf.Input{Name: in.name, Data: in.data, Graph: in.graph})
	}
	return files, nil
}

// readObjects reads inputs that this process can run, and also returns those that are archives.
func (h *Host) readObjects(inputs []Input, complete bool) (objects *elf.Objects, archives []*elf.Input, err error) {
	files, err := readInputs(inputs)
	if err != nil {
		return nil, nil, err
	}
	objects, err = elf.Load(files, elf.Options{Elsewhere: h.definedElsewhere, Arch: hostArch, Debug: h.options.GDB, Complete: complete})
	return objects, slices.DeleteFunc(files, func(in *elf.Input) bool { return !in.IsArchive() }), err
}

// A Host is one namespace of native symbols, like that of a statically linked program. Hosts are
// cheap, and share only the process's shared libraries. Its methods may be called from any
// goroutine, and from Go functions that loaded code calls; they take turns, as dlopen does.
type Host struct {
	options      Options
	session      *linker.Session
	main, shared *linker.Library
	units        unitTable
	gate         gate // for bound functions that belong to no module

	lock      hostLock // guards the next fields; generators run while its holder waits for them
	closed    bool
	modules   map[*Module]struct{}
	archived  []*Module // those with archives
	owners    map[*linker.Tracker]*Module
	generated []*linker.Tracker // for archive members, during the present lookup
	ownUnits  []*unit
	started   int
	serial    int
	libraries sharedLibraries
	callbacks map[uintptr]*thunk
	argv      uintptr
	// makesShortCalls says that a function has been given out whose calls may not come back into Go.
	makesShortCalls bool
}

// NewHost returns a host with no modules.
func NewHost(options Options) (*Host, error) {
	if libc("gnu_get_libc_version") == 0 {
		return nil, errors.New("native code can be loaded only into a process that uses glibc")
	}
	prepareProcess()
	h := &Host{
		options: options, modules: map[*Module]struct{}{}, owners: map[*linker.Tracker]*Module{},
		callbacks: map[uintptr]*thunk{},
	}
	h.gate.open()
	h.session = linker.NewSession(linker.Options{Memory: &memory, Arch: hostArch, Plugins: h.plugins()})
	h.main, h.shared = h.session.NewLibrary("modules"), h.session.NewLibrary("shared libraries")
	h.main.SetLinkOrder(linker.Search{Library: h.shared, Hidden: true})
	h.main.AddGenerator(h.generateMembers)
	h.shared.AddGenerator(h.libraries.generate)
	for _, name := range options.Libraries {
		if err := h.libraries.open(soname(name)); err != nil {
			return nil, err
		}
	}
	return h, nil
}

var processArguments struct {
	once       sync.Once
	argc, argv uintptr
}

func (h *Host) arguments() (argc, argv uintptr) {
	if h.options.Args == nil {
		p := &processArguments
		p.once.Do(func() { p.argc, p.argv = uintptr(len(os.Args)), cArguments(os.Args) })
		return p.argc, p.argv
	}
	if h.argv == 0 {
		h.argv = cArguments(h.options.Args)
	}
	return uintptr(len(h.options.Args)), h.argv
}

// enter locks the host, unless it is closed.
func (h *Host) enter() error {
	if h.lock.lock(); h.closed {
		h.lock.unlock()
		return ErrUnloaded
	}
	return nil
}

func (h *Host) definedElsewhere(name string) bool { return supplied(name) || h.main.Defines(name) }

// generateMembers is the generator for the members of the modules' archives.
func (h *Host) generateMembers(_ context.Context, _ *linker.Library, wanted []linker.Reference) error {
	for _, m := range h.archived {
		u, err := linker.ArchiveUnit(m.archives, wanted, h.definedElsewhere)
		if err != nil {
			return err
		}
		if u != nil {
			tracker := m.newTracker()
			h.generated = append(h.generated, tracker)
			if err := tracker.Add(u); err != nil {
				return err
			}
		}
	}
	return nil
}

// link links symbols and all that they need, but runs none of it. The host is locked.
func (h *Host) link(ctx context.Context, references ...linker.Reference) (map[string]linker.Symbol, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	order := []linker.Search{{Library: h.main, Hidden: true}, {Library: h.shared, Hidden: true}}
	// A link takes too little time to be worth interrupting, and must not outlive the lock.
	found, err := h.session.Lookup(context.WithoutCancel(ctx), order, references...)
	h.session.Wait()
	generated := h.generated
	h.generated = nil
	if err == nil {
		return found, nil
	}
	// Archive members that did not get linked can be tried again, once what they lack is there.
	for _, u := range h.units.pending {
		if u.job.Ready() {
			generated = slices.DeleteFunc(generated, func(t *linker.Tracker) bool { return t == u.job.Tracker() })
		}
	}
	errs := []error{linker.Advise(err)}
	for _, t := range generated {
		errs = append(errs, h.owners[t].removeTracker(t))
	}
	return nil, errors.Join(append(errs, sweep())...)
}

// dropDangling removes the lazy units that got linked to a module which then failed to load.
func (h *Host) dropDangling() (err error) {
	for again := true; again; {
		again = false
		for _, u := range h.units.pending {
			gone := func(used *linker.Job) bool { return used.Tracker().Removed() }
			if t := u.job.Tracker(); h.owners[t] != nil && slices.ContainsFunc(u.uses, gone) {
				err, again = errors.Join(err, h.owners[t].removeTracker(t)), true
			}
		}
	}
	return err
}

// resolve links and initialises symbols, and returns each with the gate that guards its use.
func (h *Host) resolve(names ...string) (symbols []linker.Symbol, gates []*gate, err error) {
	if err := h.enter(); err != nil {
		return nil, nil, err
	}
	defer h.lock.unlock()
	references := make([]linker.Reference, len(names))
	for i, name := range names {
		references[i].Name = name
	}
	found, err := h.link(context.Background(), references...)
	if err != nil {
		return nil, nil, err
	}
	h.startReady()
	for _, name := range names {
		symbol, gate := found[name], &h.gate
		if symbol.Storage != nil {
			return nil, nil, fmt.Errorf("%s is thread-local, and has no one address", name)
		}
		symbol.Address, symbol.Callable = uint64(movedTo(uintptr(symbol.Address))), true // as far as is known
		if u := h.units.of(symbol.Job); u != nil {
			symbol.Callable = u.code.holds(uintptr(symbol.Address))
		}
		if m := h.owners[symbol.Job.Tracker()]; m != nil {
			gate = &m.gate
		}
		symbols, gates = append(symbols, symbol), append(gates, gate)
	}
	return symbols, gates, nil
}

// Address returns the address of a symbol of any module, Go function or shared library of the host.
// It links and initialises what that takes.
func (h *Host) Address(name string) (uintptr, error) {
	symbols, _, err := h.resolve(name)
	if err != nil {
		return 0, err
	}
	return uintptr(symbols[0].Address), nil
}

// Close unloads every module, once the bound calls in progress have returned, and flushes C's streams.
func (h *Host) Close() error {
	if h.enter() != nil {
		return nil
	}
	h.closed = true
	gates := []*gate{&h.gate}
	for m := range h.modules {
		gates = append(gates, &m.gate)
	}
	h.lock.unlock()
	if err := closeGates(context.Background(), gates); err != nil {
		return err
	}

	h.lock.lock()
	defer h.lock.unlock()
	units := h.ownUnits
	for m := range h.modules {
		units = append(units, m.units...)
	}
	finalise(units)
	flushStreams()
	err := errors.Join(h.session.Close(), sweep())
	for _, t := range h.callbacks {
		t.release()
	}
	h.modules, h.archived, h.ownUnits, h.callbacks = nil, nil, nil, nil
	return err
}

// flushStreams writes what C code has printed to its standard streams, which Go's exit would lose.
// fflush(NULL) would wait for any stream that a thread is reading.
func flushStreams() {
	for _, stream := range []string{"stdout", "stderr"} {
		call(libc("fflush"), *at[uintptr](movedTo(libc(stream))))
	}
}
