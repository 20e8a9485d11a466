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

// maskerSymbol names a copy of maskingHandler that is linked with the program.
const maskerSymbol = "signal masker"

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

	allocators := map[string]uintptr{}
	for name, s := range found {
		if replacesAllocator(name) {
			allocators[name] = uintptr(s.Address)
		}
	}
	if len(allocators) > 0 {
		if err := interpose(allocators); err != nil {
			return err
		}
	}
	argc, argv := h.arguments()
	h.becomeProgram(argv, uintptr(found[maskerSymbol].Address))
	h.startReady()
	// Going through libc's own start-up code lets main end with pthread_exit.
	call(libc("__libc_start_main"), uintptr(found[entry].Address), argc, argv, 0, 0, 0, 0)
	panic("the C runtime returned from the program")
}

// replacesAllocator reports whether a symbol is C++'s operator new or delete, which libstdc++ must use too.
func replacesAllocator(name string) bool { return hasPrefix(name, "_Znw", "_Zna", "_Zdl", "_Zda") }

// linkProgram links only what the entry point and the initialisers reach.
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
	if s := objects.Global(entry); s.Block == nil || s.Block.Section.Use != graph.Code {
		return nil, fmt.Errorf("there is nothing to run: no input defines a function %s", entry)
	}
	for _, s := range g.Symbols {
		if s.Kind != graph.External && s.Name != entry && (s.Linkage != graph.Strong || !replacesAllocator(s.Name)) {
			s.Scope = graph.Local
		}
	}
	g.DefineProgramBounds()
	g.Define(maskerSymbol, g.AddSection(graph.Stubs, graph.Code).AddBlock(maskingHandler, 8), 0)
	references, err := m.addUnit(m.newTracker(), linker.LoadedUnit(objects))
	if err != nil {
		return nil, err
	}
	return h.link(ctx, references...)
}

// becomeProgram undoes what the Go runtime has done to the process, as far as a C program can tell.
func (h *Host) becomeProgram(argv, masker uintptr) {
	if name := *at[uintptr](argv); name != 0 {
		*at[uintptr](movedTo(libc("program_invocation_name"))) = name
		*at[uintptr](movedTo(libc("program_invocation_short_name"))) = name + uintptr(strings.LastIndexByte(goString(name), '/')+1)
	}
	// glibc exits when its count of threads reaches 0, and Go's never end.
	if threads := find(everywhere, "__nptl_nthreads@GLIBC_PRIVATE"); threads != 0 {
		*at[uint32](threads) = 1
	}
	if h.usesSignals {
		debug.SetGCPercent(-1) // a collection could start a thread that is not masked
		maskOtherThreads(masker)
	}
	resetSignals()
}
