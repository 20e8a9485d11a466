//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"debug/elf"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// A sharedObject is something that the dynamic loader has mapped.
type sharedObject struct {
	bias     uintptr
	segments []elf.Prog64
}

var iteration struct {
	sync.Mutex
	callback uintptr
	visit    func(*sharedObject)
}

// eachSharedObject calls visit while the loader keeps objects from coming and going.
func eachSharedObject(visit func(*sharedObject)) {
	type info struct { // struct dl_phdr_info
		bias, _, headers uintptr
		count            uint16
	}
	iteration.Lock()
	defer iteration.Unlock()
	if iteration.callback == 0 {
		iteration.callback = purego.NewCallback(func(i *info, _, _ uintptr) uintptr {
			o := &sharedObject{bias: i.bias}
			if wordSize == 8 {
				o.segments = unsafe.Slice(at[elf.Prog64](i.headers), i.count)
			} else {
				for _, p := range unsafe.Slice(at[elf.Prog32](i.headers), i.count) {
					o.segments = append(o.segments, elf.Prog64{Type: p.Type, Flags: p.Flags, Vaddr: uint64(p.Vaddr), Memsz: uint64(p.Memsz)})
				}
			}
			iteration.visit(o)
			return 0
		})
	}
	iteration.visit = visit
	call(libc("dl_iterate_phdr"), iteration.callback, 0)
}

// segmentAt returns the segment of a kind that holds an address.
func (o *sharedObject) segmentAt(kind elf.ProgType, address uintptr) *elf.Prog64 {
	for i := range o.segments {
		if s := &o.segments[i]; elf.ProgType(s.Type) == kind && uint64(address-o.bias)-s.Vaddr < s.Memsz {
			return s
		}
	}
	return nil
}

// holdsVariable reports whether an address is in the object, and can still be written.
func (o *sharedObject) holdsVariable(address uintptr) bool {
	s := o.segmentAt(elf.PT_LOAD, address)
	return s != nil && elf.ProgFlag(s.Flags)&elf.PF_W != 0 && o.segmentAt(elf.PT_GNU_RELRO, address) == nil
}

// store writes a slot that the loader filled, and may have protected since.
func (o *sharedObject) store(slot, value uintptr) error {
	page := slot &^ (pageSize() - 1)
	// The loader protects only the pages that end within the segment.
	relro := o.segmentAt(elf.PT_GNU_RELRO, page+pageSize()-1) != nil
	if s := o.segmentAt(elf.PT_LOAD, slot); s == nil || elf.ProgFlag(s.Flags)&elf.PF_W == 0 {
		return fmt.Errorf("a shared library has a relocation in its code, at %#x", slot)
	}
	if relro {
		if err := unix.Mprotect(bytesAt(page, pageSize()), readWrite); err != nil {
			return err
		}
	}
	atomic.StoreUintptr(at[uintptr](slot), value)
	if relro {
		return unix.Mprotect(bytesAt(page, pageSize()), unix.PROT_READ)
	}
	return nil
}

// dynamic returns the values of the object's dynamic section, by tag.
func (o *sharedObject) dynamic() (values [elf.DT_JMPREL + 1]uintptr) {
	for _, s := range o.segments {
		if elf.ProgType(s.Type) != elf.PT_DYNAMIC {
			continue
		}
		for _, entry := range unsafe.Slice(at[[2]uintptr](o.bias+uintptr(s.Vaddr)), uintptr(s.Memsz)/(2*wordSize)) {
			if entry[0] == uintptr(elf.DT_NULL) {
				break
			}
			if entry[0] < uintptr(len(values)) {
				values[entry[0]] = entry[1]
			}
		}
	}
	// The loader has relocated the addresses, unless the section is read-only.
	for _, tag := range []elf.DynTag{elf.DT_SYMTAB, elf.DT_STRTAB, elf.DT_REL, elf.DT_RELA, elf.DT_JMPREL} {
		if values[tag] != 0 && o.segmentAt(elf.PT_LOAD, values[tag]) == nil {
			values[tag] += o.bias
		}
	}
	return values
}

// rebind offers every pointer that a shared object holds to a named symbol to choose, and stores what that returns.
func rebind(choose func(name *byte, value uintptr) uintptr) error {
	table, tableSize, stride, symbolShift := elf.DT_RELA, elf.DT_RELASZ, 3*wordSize, 32
	if hostArch.ImplicitAddends {
		table, tableSize, stride, symbolShift = elf.DT_REL, elf.DT_RELSZ, 2*wordSize, 8
	}
	var errs []error
	eachSharedObject(func(o *sharedObject) {
		d := o.dynamic()
		for _, t := range [][2]uintptr{{d[table], d[tableSize]}, {d[elf.DT_JMPREL], d[elf.DT_PLTRELSZ]}} {
			for record := t[0]; record < t[0]+t[1]; record += stride {
				slot, info := o.bias+*at[uintptr](record), uint64(*at[uintptr](record + wordSize))
				symbol, kind := uintptr(info>>symbolShift), info&(1<<symbolShift-1)
				if symbol == 0 || kind != relocGOT && kind != relocPLT && kind != uint64(hostArch.Pointer) {
					continue
				}
				name := d[elf.DT_STRTAB] + uintptr(*at[uint32](d[elf.DT_SYMTAB] + symbol*d[elf.DT_SYMENT]))
				old := *at[uintptr](slot)
				if value := choose(at[byte](name), old); value != old {
					errs = append(errs, o.store(slot, value))
				}
			}
		}
	})
	return errors.Join(errs...)
}

// interpose makes shared libraries call other functions in place of those with some names.
func interpose(functions map[string]uintptr) error {
	return rebind(func(name *byte, value uintptr) uintptr {
		if function, ok := functions[unix.BytePtrToString(name)]; ok {
			return function
		}
		return value
	})
}
