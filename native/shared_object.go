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
	bias, path uintptr
	executable bool // it is the Go program
	segments   []elf.Prog64
}

var iteration struct {
	sync.Mutex
	callback uintptr
	first    bool
	visit    func(*sharedObject)
}

// eachSharedObject calls visit while the loader keeps objects from coming and going.
func eachSharedObject(visit func(*sharedObject)) {
	type info struct { // struct dl_phdr_info
		bias, path, headers uintptr
		count               uint16
	}
	iteration.Lock()
	defer iteration.Unlock()
	if iteration.callback == 0 {
		iteration.callback = purego.NewCallback(func(i *info, _, _ uintptr) uintptr {
			o := &sharedObject{bias: i.bias, path: i.path, executable: iteration.first}
			iteration.first = false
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
	iteration.visit, iteration.first = visit, true
	call(libc("dl_iterate_phdr"), iteration.callback, 0)
}

// forEachSharedObject is eachSharedObject for a visit that can fail.
func forEachSharedObject(visit func(*sharedObject) error) (err error) {
	eachSharedObject(func(o *sharedObject) { err = errors.Join(err, visit(o)) })
	return err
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

// store writes a word that the loader filled or mapped, and may have protected since.
func (o *sharedObject) store(slot, value uintptr) error {
	s, page := o.segmentAt(elf.PT_LOAD, slot), slot&^(pageSize()-1)
	if s == nil {
		return fmt.Errorf("%s has a relocation outside itself, at %#x", goString(o.path), slot)
	}
	rights := unix.PROT_READ
	if elf.ProgFlag(s.Flags)&elf.PF_X != 0 {
		rights |= unix.PROT_EXEC
	}
	// The loader protects only the pages that end within its segment for that.
	protected := elf.ProgFlag(s.Flags)&elf.PF_W == 0 || o.segmentAt(elf.PT_GNU_RELRO, page+pageSize()-1) != nil
	if protected {
		if err := unix.Mprotect(bytesAt(page, pageSize()), readWrite); err != nil {
			return err
		}
	}
	atomic.StoreUintptr(at[uintptr](slot), value)
	if protected {
		return unix.Mprotect(bytesAt(page, pageSize()), rights)
	}
	return nil
}

// dynamic returns the value that the object's dynamic section has for a tag, or 0.
func (o *sharedObject) dynamic(tag elf.DynTag) uintptr {
	for _, s := range o.segments {
		if elf.ProgType(s.Type) != elf.PT_DYNAMIC {
			continue
		}
		for entry := o.bias + uintptr(s.Vaddr); *at[uintptr](entry) != uintptr(elf.DT_NULL); entry += 2 * wordSize {
			if *at[uintptr](entry) == uintptr(tag) {
				return *at[uintptr](entry + wordSize)
			}
		}
	}
	return 0
}

// table is dynamic for an address. The loader has relocated those, unless the section is read-only.
func (o *sharedObject) table(tag elf.DynTag) uintptr {
	address := o.dynamic(tag)
	if address != 0 && o.segmentAt(elf.PT_LOAD, address) == nil {
		address += o.bias
	}
	return address
}

// symbolSize is that of an entry of a symbol table, which starts with the offset of its name.
const symbolSize = 8 + 2*wordSize

// A reference is a pointer that a shared object holds to a named symbol.
type reference struct {
	name         *byte
	slot, addend uintptr
}

func (o *sharedObject) references(yield func(reference) bool) {
	table, tableSize, stride, symbolShift := elf.DT_RELA, elf.DT_RELASZ, 3*wordSize, 32
	if hostArch.ImplicitAddends {
		table, tableSize, stride, symbolShift = elf.DT_REL, elf.DT_RELSZ, 2*wordSize, 8
	}
	symbols, names := o.table(elf.DT_SYMTAB), o.table(elf.DT_STRTAB)
	for _, records := range [...]span{{o.table(table), o.dynamic(tableSize)}, {o.table(elf.DT_JMPREL), o.dynamic(elf.DT_PLTRELSZ)}} {
		for record := records.start; records.holds(record); record += stride {
			info := uint64(*at[uintptr](record + wordSize))
			symbol, kind := uintptr(info>>symbolShift), info&(1<<symbolShift-1)
			if symbol == 0 || kind != relocGOT && kind != relocPLT && kind != uint64(hostArch.Pointer) {
				continue
			}
			r := reference{name: at[byte](names + uintptr(*at[uint32](symbols + symbol*symbolSize))), slot: o.bias + *at[uintptr](record)}
			if !hostArch.ImplicitAddends {
				r.addend = *at[uintptr](record + 2*wordSize)
			}
			if !yield(r) {
				return
			}
		}
	}
}

// rebind offers every pointer that a shared object holds to a named symbol to choose, and stores what that returns.
func rebind(choose func(o *sharedObject, name *byte, value uintptr) uintptr) error {
	return forEachSharedObject(func(o *sharedObject) error {
		for r := range o.references {
			old := *at[uintptr](r.slot) - r.addend
			if value := choose(o, r.name, old); value != old {
				if err := o.store(r.slot, value+r.addend); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// interpose makes shared libraries use other addresses for some names. The Go runtime keeps what it has.
func interpose(addresses map[string]uintptr) error {
	return rebind(func(o *sharedObject, name *byte, value uintptr) uintptr {
		if address, ok := addresses[nameAt(name)]; ok && !o.executable {
			return address
		}
		return value
	})
}

// nameAt returns a string that points into a shared object.
func nameAt(name *byte) string {
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(name), n)) != 0 {
		n++
	}
	return unsafe.String(name, n)
}
