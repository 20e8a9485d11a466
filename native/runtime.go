//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/crt"
	"github.com/tenon/tenon/linker/graph"
)

// A unit is what the C runtime needs to know of one linked graph. It is also the graph's Memory,
// Allocation and ThreadStorage, so that freeing it undoes everything that was registered.
type unit struct {
	graph.Allocation
	host *Host
	job  *linker.Job
	uses []*linker.Job

	code               span
	frames             span
	preinit, init, fin span
	indirect           [][2]uintptr // slot and resolver
	handle             uintptr      // __dso_handle
	started            bool
	rank               int // in the order of initialisation

	borrowed     []uintptr
	threads      *threadModule
	threadHandle *graph.Symbol // set if the unit registers thread_local destructors
	gdb          *gdbEntry
	functions    *codeMap
}

type span struct{ start, size uintptr }

func (s span) holds(address uintptr) bool { return address-s.start < s.size }

func (s span) pointers() []uintptr { return unsafe.Slice(at[uintptr](s.start), s.size/wordSize) }

func spanOf(g *graph.Graph, section string) span {
	if s := g.Section(section); s != nil {
		return span{uintptr(s.Address), uintptr(s.Size)}
	}
	return span{}
}

// plugins are the runtime. Each sees a unit's graph before and after the link.
func (h *Host) plugins() []linker.Plugin {
	emitted := func(do func(*unit, *graph.Graph) error) linker.Plugin {
		return linker.Plugin{Emitted: func(job *linker.Job, g *graph.Graph) error { return do(h.units.of(job), g) }}
	}
	plugins := []linker.Plugin{{Loaded: h.configure, Failed: h.forget}, emitted((*unit).record)}
	if h.options.GDB {
		plugins = append(plugins, emitted((*unit).tellGDB))
	}
	if h.options.Perf {
		plugins = append(plugins, emitted(func(_ *unit, g *graph.Graph) error { return tellPerf(g) }))
	}
	return plugins
}

func (h *Host) configure(job *linker.Job, g *graph.Graph, config *graph.Config) error {
	u := &unit{host: h, job: job}
	h.units.add(u)
	config.Memory, config.Threads, config.Stranded = u, u, u.bringNear
	config.BeforePrune = append(config.BeforePrune, crt.JoinPieces, u.supply)
	config.BeforeAllocation = append(config.BeforeAllocation, u.borrow)
	return nil
}

// forget drops a unit that failed before it had memory. Free does so for the others.
func (h *Host) forget(job *linker.Job, _ error) error {
	if u := h.units.of(job); u != nil && u.Allocation == nil {
		return u.Free()
	}
	return nil
}

func (u *unit) PageSize() uint64 { return memory.PageSize() }

func (u *unit) Allocate(layout *graph.Layout) (_ graph.Allocation, err error) {
	u.Allocation, err = memory.Allocate(layout)
	return u, err
}

// record notes where the unit's tables are, since the graph is about to go.
func (u *unit) record(g *graph.Graph) error {
	for _, s := range g.Layout.Segments {
		if s.Use == graph.Code {
			u.code = span{uintptr(g.Layout.Address + s.Offset), uintptr(s.Size)}
		}
	}
	u.preinit, u.init, u.fin = spanOf(g, graph.PreinitArray), spanOf(g, graph.InitArray), spanOf(g, graph.FiniArray)
	if u.frames = spanOf(g, graph.EHFrame); g.Arch.IndexEntry != 0 {
		u.frames = spanOf(g, graph.UnwindIndex)
	}
	for _, f := range g.Indirect {
		u.indirect = append(u.indirect, [2]uintptr{uintptr(f.Slot.Address()), uintptr(f.Resolver.Address())})
	}
	u.handle = uintptr(g.Layout.Address)
	if i := slices.IndexFunc(g.Symbols, func(s *graph.Symbol) bool { return s.Name == graph.DSOHandle }); i >= 0 {
		u.handle = uintptr(g.Symbols[i].Address())
	} else if u.fin.size == 0 {
		u.handle = 0 // nothing can be registered under it
	}
	u.registerFrames()
	u.listFunctions(g)
	u.host.units.noteEmitted(u, u.job.Uses())
	return nil
}

// startReady runs the initialisers of the units that have become ready. The host is locked.
func (h *Host) startReady() {
	units := h.units.takeReady()
	resolveIndirect(units)
	h.initialise(units)
}

func resolveIndirect(units []*unit) {
	for _, u := range units {
		for _, f := range u.indirect {
			*at[uintptr](f[0]) = u.host.lock.call(f[1], hardwareCapabilities(), 0)
		}
	}
}

func (h *Host) initialise(units []*unit) {
	for _, u := range units {
		if m := h.owners[u.job.Tracker()]; m != nil {
			m.units = append(m.units, u)
		} else {
			h.ownUnits = append(h.ownUnits, u)
		}
		h.started++
		u.rank = h.started
		u.initialise()
	}
}

// initialise registers the finalisers before it runs the initialisers. Exit handlers run in reverse,
// so those that the code registers come first, as in a static program.
func (u *unit) initialise() {
	for _, f := range u.fin.pointers() {
		if f != 0 {
			call(libc("__cxa_atexit"), f, 0, u.handle)
		}
	}
	for _, array := range [...]span{u.preinit, u.init} {
		for _, f := range array.pointers() {
			if f != 0 {
				argc, argv := u.host.arguments()
				u.host.lock.call(f, argc, argv, environment())
			}
		}
	}
}

// finalise runs the units' exit handlers and finalisers, the last to be initialised first.
func finalise(units []*unit) {
	slices.SortFunc(units, func(a, b *unit) int { return b.rank - a.rank })
	for _, u := range units {
		if u.handle != 0 {
			u.host.lock.call(libc("__cxa_finalize"), u.handle)
		}
	}
}

// retired holds the units that the session has freed, until sweep finds that no thread needs them.
var retired struct {
	sync.Mutex
	units []*unit
}

// Free implements graph.Allocation.
func (u *unit) Free() error {
	u.host.units.remove(u)
	retired.Lock()
	defer retired.Unlock()
	retired.units = append(retired.units, u)
	return nil
}

// sweep unmaps the retired units, but for those whose thread_local destructors some thread has yet
// to run, and whatever they use.
func sweep() error {
	retired.Lock()
	defer retired.Unlock()
	if len(retired.units) == 0 {
		return nil
	}
	byJob := make(map[*linker.Job]*unit, len(retired.units))
	var held []*unit
	for _, u := range retired.units {
		if u.threadHandle != nil && u.threads != nil && !u.threads.release() {
			held = append(held, u)
		} else {
			byJob[u.job] = u
		}
	}
	for i := 0; i < len(held); i++ {
		for _, job := range held[i].uses {
			if u := byJob[job]; u != nil {
				held = append(held, u)
				delete(byJob, job)
			}
		}
	}
	var errs []error
	for _, u := range retired.units {
		if byJob[u.job] == nil {
			continue
		}
		if u.threads != nil && u.threads.handle != 0 {
			dlclose(u.threads.handle)
		}
		u.deregisterFrames()
		u.leaveGDB()
		u.unlistFunctions()
		u.giveBack()
		if u.Allocation != nil {
			if err := u.Allocation.Free(); err != nil {
				errs = append(errs, fmt.Errorf("cannot unmap %s: %w", u.job.Name(), err))
			}
		}
	}
	retired.units = held
	return errors.Join(errs...)
}
