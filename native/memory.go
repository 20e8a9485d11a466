//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/linker/graph"
)

const (
	slabPages = 512
	// A graph of more pages than this has a mapping to itself.
	sharedPages = 64

	readWrite = unix.PROT_READ | unix.PROT_WRITE
	anonymous = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE
	lowLimit  = 1 << 31
)

// memory is the process's graph.Memory. Small graphs share slabs by whole pages, so that protecting
// one never touches a page that another thread is running.
var memory pageAllocator

type pageAllocator struct {
	mu    sync.Mutex
	slabs []*slab
}

// A slab's free pages are zero, readable and writable.
type slab struct {
	address uintptr
	taken   [slabPages]bool
	used    int
}

type allocation struct {
	address, size, filled uintptr
	dense                 bool // most of the filled bytes will be written
	segments              []graph.Segment
	slab                  *slab
}

func pageSize() uintptr { return uintptr(os.Getpagesize()) }

func (*pageAllocator) PageSize() uint64 { return uint64(pageSize()) }

func (p *pageAllocator) Allocate(layout *graph.Layout) (graph.Allocation, error) {
	if layout.Size > uint64(^uintptr(0)>>1) {
		return nil, fmt.Errorf("cannot map %d bytes", layout.Size)
	}
	page := pageSize()
	a := &allocation{size: align.Up(max(uintptr(layout.Size), 1), page), filled: uintptr(layout.Filled), segments: layout.Segments}
	a.dense = layout.Padding < layout.Filled/2
	if a.size <= sharedPages*page && layout.Align == uint64(page) && p.share(a, layout.Reach) {
		return a, nil
	}
	var err error
	if a.address, err = mapWithin(a.size, uintptr(layout.Align), layout.Reach); err != nil {
		return nil, err
	}
	return a, nil
}

// share finds pages in a slab. The newest comes first, which keeps graphs that are linked together near each other.
func (p *pageAllocator) share(a *allocation, reach graph.Range) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	size := slabPages * pageSize()
	for _, s := range slices.Backward(p.slabs) {
		if within(reach, s.address, size) && s.take(a) {
			return true
		}
	}
	address, err := mapWithin(size, pageSize(), reach)
	if err != nil {
		return false
	}
	p.slabs = append(p.slabs, &slab{address: address})
	return p.slabs[len(p.slabs)-1].take(a)
}

func (s *slab) take(a *allocation) bool {
	count, run := int(a.size/pageSize()), 0
	for i := 0; i < slabPages && s.used+count <= slabPages; i++ {
		if run++; s.taken[i] {
			run = 0
		} else if run == count {
			a.slab, a.address = s, s.address+uintptr(i+1-count)*pageSize()
			s.mark(a, true)
			s.used += count
			return true
		}
	}
	return false
}

func (s *slab) mark(a *allocation, taken bool) {
	for offset := a.address - s.address; offset < a.address-s.address+a.size; offset += pageSize() {
		s.taken[offset/pageSize()] = taken
	}
}

func bytesAt(address, size uintptr) []byte { return unsafe.Slice(at[byte](address), size) }

func (a *allocation) Address() uint64 { return uint64(a.address) }

func (a *allocation) Bytes() []byte {
	if a.dense && a.filled > pageSize() {
		// One call is cheaper than a fault for each page.
		_ = unix.Madvise(bytesAt(a.address, a.filled), unix.MADV_POPULATE_WRITE)
	}
	return bytesAt(a.address, a.filled)
}

func (a *allocation) Protect() error {
	for _, s := range a.segments {
		start, rights := a.address+uintptr(s.Offset), unix.PROT_READ
		switch s.Use {
		case graph.Writable:
			continue
		case graph.Code:
			rights |= unix.PROT_EXEC
			if err := flushInstructions(start, start+uintptr(s.Size)); err != nil {
				return fmt.Errorf("cannot flush the instruction cache: %w", err)
			}
		default:
		}
		if err := unix.Mprotect(bytesAt(start, uintptr(s.Size)), rights); err != nil {
			return fmt.Errorf("cannot protect linked code: %w", err)
		}
	}
	return nil
}

func (a *allocation) Free() error {
	s := a.slab
	if s == nil {
		return unmap(a.address, a.size)
	}
	if _, err := mapAt(a.address, a.size, unix.MAP_FIXED); err != nil {
		return err
	}
	memory.mu.Lock()
	defer memory.mu.Unlock()
	s.mark(a, false)
	s.used -= int(a.size / pageSize())
	// One empty slab is kept for the next load.
	if s.used == 0 && slices.ContainsFunc(memory.slabs, func(other *slab) bool { return other != s && other.used == 0 }) {
		memory.slabs = slices.DeleteFunc(memory.slabs, func(other *slab) bool { return other == s })
		return unmap(s.address, slabPages*pageSize())
	}
	return nil
}

func mapAt(hint, size uintptr, flags int) (uintptr, error) {
	address, err := unix.MmapPtr(-1, 0, unsafe.Pointer(at[byte](hint)), size, readWrite, anonymous|flags)
	if err != nil {
		return 0, fmt.Errorf("cannot map %d bytes: %w", size, err)
	}
	return uintptr(address), nil
}

func unmap(address, size uintptr) error {
	if size == 0 {
		return nil
	}
	return unix.MunmapPtr(unsafe.Pointer(at[byte](address)), size)
}

// within reports whether memory lies in a range. What is more than 1 GiB in is taken to be zeros that no narrow reference starts from.
func within(reach graph.Range, address, size uintptr) bool {
	return reach.Low <= uint64(address) && uint64(address)+uint64(min(size, 1<<30)) <= reach.High
}

// mapWithin maps aligned memory in a range: where the kernel would put it if that suits, and else in a gap.
func mapWithin(size, alignment uintptr, reach graph.Range) (uintptr, error) {
	padded := size + alignment - pageSize()
	try := func(hint uintptr, flags int) (uintptr, error) {
		start, err := mapAt(hint, padded, flags)
		if err != nil {
			return 0, err
		}
		if !within(reach, start, padded) {
			return 0, unmap(start, padded)
		}
		address := align.Up(start, alignment)
		return address, errors.Join(unmap(start, address-start), unmap(address+size, start+padded-address-size))
	}
	flags := 0
	if reach.High <= lowLimit && padded < 1<<29 {
		flags = mapLow
	}
	if address, err := try(0, flags); address != 0 || err != nil && flags == 0 {
		return address, err
	}
	regions, err := mappedRegions()
	if err != nil {
		return 0, err
	}
	const lowest = 1 << 20
	for i, above := range slices.Backward(regions) {
		gap := graph.Range{Low: max(reach.Low, lowest), High: min(reach.High, above.Low)}
		if i > 0 {
			gap.Low = max(gap.Low, regions[i-1].High)
		}
		if above.stack || gap.Low >= gap.High || gap.High-gap.Low < uint64(padded+pageSize()) {
			continue
		}
		// The top of a gap leaves room for a heap below to grow. Another thread may get there first.
		if address, _ := try(uintptr(gap.High-uint64(padded))&^(pageSize()-1), 0); address != 0 {
			return address, nil
		}
	}
	return 0, fmt.Errorf("there is no room for %d bytes between %#x and %#x, where the code would reach its data; compile it with -fPIC", size, reach.Low, reach.High)
}

// A region is a line of /proc/self/maps.
type region struct {
	graph.Range
	executable, stack bool
}

func mappedRegions() ([]region, error) {
	text, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return nil, err
	}
	var regions []region
	for line := range strings.Lines(string(text)) {
		span, rest, _ := strings.Cut(line, " ")
		from, to, _ := strings.Cut(span, "-")
		low, errLow := strconv.ParseUint(from, 16, 64)
		high, errHigh := strconv.ParseUint(to, 16, 64)
		if errLow == nil && errHigh == nil && len(rest) > 2 {
			regions = append(regions, region{graph.Range{Low: low, High: high}, rest[2] == 'x', strings.HasSuffix(rest, "[stack]\n")})
		}
	}
	return regions, nil
}
