//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// A Program is what Run links and runs.
type Program struct {
	Options // Args is its argv
	Inputs  []Input
	// Entry is the function to call as main; "" means main.
	Entry string
	// LinkOnly stops before any of the program runs.
	LinkOnly bool
}

// Run links a program and gives it the process, as exec would: signals get their default actions
// and go only to its threads, and the process ends when it does, through C's exit. Other goroutines
// should be idle by then. Run returns only if the link fails, or with LinkOnly. For the program to
// have the process's first thread, call runtime.LockOSThread in an init function and Run from main.
func Run(ctx context.Context, p Program) error {
	restarted()
	h, err := newHost(p.Options, true)
	if err != nil {
		return err
	}
	h.lock.lock()
	entry := cmp.Or(p.Entry, "main")
	found, err := h.linkProgram(ctx, p.Inputs, entry)
	if err != nil || p.LinkOnly {
		h.lock.unlock()
		return errors.Join(err, h.Close())
	}

	argc, argv := h.arguments()
	main, units := uintptr(found[entry].Address), h.takeReady()
	resolveIndirect(units)
	delete(found, entry)
	if err := h.showToLibraries(units, found); err != nil {
		return err
	}
	if err := h.becomeProgram(argv); err != nil {
		return err
	}
	h.initialise(units)
	// Going through libc's own start-up code lets main end with pthread_exit.
	call(libc("__libc_start_main"), main, argc, argv, 0, 0, 0, 0)
	panic("the C runtime returned from the program")
}

// showToLibraries lets shared libraries see as much of a program as they would of an executable.
func (h *Host) showToLibraries(units []*unit, exported map[string]linker.Symbol) error {
	for _, u := range units {
		if h.listsObjects {
			if err := u.list(); err != nil {
				return err
			}
		}
	}
	if len(exported) == 0 {
		return nil
	}
	addresses := make(map[string]uintptr, len(exported))
	for name, s := range exported {
		addresses[name] = uintptr(s.Address)
	}
	return h.preempt(addresses)
}

// linkProgram links only what the entry point, the initialisers and shared libraries reach.
func (h *Host) linkProgram(ctx context.Context, inputs []Input, entry string) (map[string]linker.Symbol, error) {
	m, err := h.newModule(inputs)
	if err != nil {
		return nil, err
	}
	objects, _, err := readObjects(inputs, elf.Options{Needed: []string{entry}, Elsewhere: supplied, Complete: true})
	if err != nil {
		return nil, err
	}
	g := objects.Graph
	main := objects.Global(entry)
	if main.Block == nil || main.Block.Section.Use != graph.Code {
		return nil, fmt.Errorf("there is nothing to run: no input defines a function %s", entry)
	}
	exported := preempting(objects)
	h.listsObjects = h.listsObjects || objects.Global("dl_iterate_phdr") != nil || objects.Global("dlopen") != nil
	h.ownsHeap = exported[objects.Global("malloc")]
	for _, s := range g.Symbols {
		if s.Kind != graph.External && s.Scope != graph.Local && s != main && !exported[s] {
			s.Scope = graph.Local
		}
	}
	g.DefineProgramBounds()
	references, err := m.addUnit(m.newTracker(), linker.LoadedUnit(objects))
	if err != nil {
		return nil, err
	}
	return h.link(ctx, references...)
}

// becomeProgram undoes what the Go runtime has done to the process, as far as a C program can tell.
func (h *Host) becomeProgram(argv uintptr) error {
	if name := *at[uintptr](argv); name != 0 {
		*at[uintptr](movedTo(libc("program_invocation_name"))) = name
		*at[uintptr](movedTo(libc("program_invocation_short_name"))) = name + uintptr(strings.LastIndexByte(goString(name), '/')+1)
	}
	// glibc exits when its count of threads reaches 0, and Go's never end.
	if threads := find(everywhere, "__nptl_nthreads@GLIBC_PRIVATE"); threads != 0 {
		*at[uint32](threads) = 1
	}
	if h.usesSignals || h.ownsHeap {
		// A collection could start a thread, which would not be masked, and would call the program's malloc.
		debug.SetGCPercent(-1)
	}
	if h.usesSignals {
		masker, err := newCode(maskingHandler)
		if err != nil {
			return err
		}
		maskOtherThreads(masker)
	}
	resetSignals()
	return nil
}
