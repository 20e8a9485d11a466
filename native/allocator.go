//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"debug/elf"
	"slices"
	"unsafe"

	"github.com/ebitengine/purego"
)

// isAllocator reports whether a function is of malloc's family, or is C++'s operator new or delete.
func isAllocator(name string) bool {
	switch name {
	case "malloc", "free", "calloc", "realloc", "aligned_alloc", "memalign", "posix_memalign", "valloc", "pvalloc", "malloc_usable_size":
		return true
	}
	return hasPrefix(name, "_Znw", "_Zna", "_Zdl", "_Zda")
}

// handOverHeap prepares for a program's own malloc and free, in a process that has used glibc's.
// The blocks that libraries already hold must never reach the program's free or realloc, so those
// are replaced, in addresses, by code that sorts them out.
func handOverHeap(original, addresses map[string]uintptr) error {
	usableSize, malloc := libc("malloc_usable_size"), addresses["malloc"]
	old, err := sealHeap(original["malloc"])
	if err != nil {
		return err
	}
	if free, ok := addresses["free"]; ok {
		// The loader frees null while it sets up a thread's variables, which free may need.
		// malloc_usable_size serves as a function that does nothing.
		if free, err = newSwitch(span{0, 1}, usableSize, free); err != nil {
			return err
		}
		if addresses["free"], err = newSwitch(old, usableSize, free); err != nil {
			return err
		}
	}
	if realloc, ok := addresses["realloc"]; ok {
		move := purego.NewCallback(func(from, size uintptr) uintptr {
			to := call(malloc, size)
			if to != 0 {
				copy(bytesAt(to, size), bytesAt(from, call(usableSize, from)))
			}
			return to
		})
		if addresses["realloc"], err = newSwitch(old, move, realloc); err != nil {
			return err
		}
	}
	return redirectLoader(original, addresses)
}

// sealHeap returns glibc's heap, once it has no free block left. A program's malloc may call glibc's,
// and what that returns from now on lies outside.
func sealHeap(malloc uintptr) (span, error) {
	end := call(libc("sbrk"), 0)
	regions, err := mappedRegions()
	i := slices.IndexFunc(regions, func(r region) bool { return r.Low < uint64(end) && uint64(end) <= r.High })
	if i < 0 {
		return span{}, err
	}
	heap := span{uintptr(regions[i].Low), end - uintptr(regions[i].Low)}
	const largestCached = 1032 // blocks up to this size wait in lists of their own, and are not split
	for size := uintptr(largestCached); size > 0; size -= 8 {
		for heap.holds(call(malloc, size)) {
			continue
		}
	}
	return heap, nil
}

// redirectLoader has the dynamic loader use the program's allocator, as libc frees some of what it
// allocates. It keeps its pointers to those functions among its protected data, with no relocation.
func redirectLoader(original, addresses map[string]uintptr) error {
	const atBase = 7
	loader := call(libc("getauxval"), atBase)
	return forEachSharedObject(func(o *sharedObject) error {
		for _, s := range o.segments {
			if o.bias != loader || elf.ProgType(s.Type) != elf.PT_GNU_RELRO {
				continue
			}
			words := span{(o.bias + uintptr(s.Vaddr)) &^ (wordSize - 1), uintptr(s.Memsz)}.pointers()
			for _, name := range [...]string{"malloc", "calloc", "realloc", "free"} {
				if i := slices.Index(words, original[name]); i >= 0 && addresses[name] != 0 {
					if err := o.store(uintptr(unsafe.Pointer(&words[i])), addresses[name]); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
}
