//go:build linux && (amd64 || arm64 || arm)

package native

import (
	abi "debug/elf"
	"path"

	"github.com/ebitengine/purego"

	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// preempting returns the symbols of a whole program that shared libraries must use in place of their
// own, as they would an executable's: the allocators, and whatever libc or a named library refers to.
func preempting(objects *elf.Objects) map[*graph.Symbol]bool {
	chosen := map[*graph.Symbol]bool{}
	offer := func(s *graph.Symbol) {
		// A library has already initialised its own copy of an inline variable, so those stay apart.
		if s != nil && s.Kind == graph.Defined && s.Scope == graph.Exported && !s.ThreadLocal && (s.Callable || s.Linkage == graph.Strong) {
			chosen[s] = true
		}
	}
	for _, s := range objects.Graph.Symbols {
		if s.Callable && isAllocator(s.Name) {
			offer(s)
		}
	}
	eachSharedObject(func(o *sharedObject) {
		if !o.executable && !isUsualLibrary(path.Base(goString(o.path))) {
			for r := range o.references {
				offer(objects.Global(nameAt(r.name)))
			}
		}
	})
	return chosen
}

// preempt points the shared libraries at a program's symbols. It changes the libraries' own symbol
// tables too, so that those which are opened later agree.
func (h *Host) preempt(addresses map[string]uintptr) error {
	h.preempted = make(map[string]uintptr, len(addresses))
	for name := range addresses {
		h.preempted[name] = h.findAddress(name)
	}
	if h.ownsHeap {
		if err := handOverHeap(h.preempted, addresses); err != nil {
			return err
		}
	}
	if err := interpose(addresses); err != nil {
		return err
	}
	return forEachSharedObject(func(o *sharedObject) error {
		for d := range o.definitions {
			if address, ok := addresses[nameAt(d.name)]; ok && !o.executable {
				if err := o.redefine(d, address); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// programDlsym returns the dlsym for a whole program. glibc's refuses RTLD_NEXT to code that it did not load.
func (h *Host) programDlsym(original uintptr) (uintptr, error) {
	const next = ^uintptr(0)
	findNext := purego.NewCallback(func(_, name uintptr) uintptr {
		if address, ok := h.preempted[goString(name)]; ok {
			return address
		}
		return h.findAddress(goString(name))
	})
	return newSwitch(span{next, 1}, findNext, original)
}

// list makes dl_iterate_phdr report a unit. That is where a conservative collector looks for its
// roots, and an unwinder other than libgcc's for its tables.
func (u *unit) list() error {
	return listSegments([spareSegments]segment{
		{abi.PT_LOAD, abi.PF_R | abi.PF_X, u.code}, {abi.PT_LOAD, abi.PF_R, u.constants}, {abi.PT_LOAD, abi.PF_R | abi.PF_W, u.data},
		{abi.PT_GNU_EH_FRAME, abi.PF_R, u.frameIndex},
	})
}
