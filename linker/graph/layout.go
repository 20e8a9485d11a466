package graph

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/align"
)

// MaxSize is the most memory that one graph, or one block of it, may ask for.
const MaxSize = 1 << 40

// A Memory gives graphs their addresses. It may be called from several goroutines at once.
type Memory interface {
	// PageSize is the unit of protection. Segments of different use never share a page.
	PageSize() uint64
	Allocate(*Layout) (Allocation, error)
}

// An Allocation is the memory of one graph.
type Allocation interface {
	Address() uint64
	// Bytes returns Layout.Filled zeroed bytes, in which the linker builds the graph.
	Bytes() []byte
	// Protect ends the writing, and gives each segment the rights that its use needs.
	Protect() error
	Free() error
}

// A Layout is the shape of a graph in memory.
type Layout struct {
	Address     uint64 // 0 until it is allocated
	Size, Align uint64
	Filled      uint64 // the bytes from here to Size are zeros that the linker never touches
	Padding     uint64 // how many of the filled bytes are zeros that no block has content for
	Segments    []Segment
	// Reach is where the filled bytes must lie for the code to reach what it refers to.
	Reach   Range
	Threads ThreadBlock
}

// A Segment is a run of pages with one use, which is never ThreadLocal. That image, and Relocated
// sections, are in the ReadOnly segment, or with Config.Dynamic in a Relocated one.
type Segment struct {
	Use          Use
	Offset, Size uint64
}

// A Range is the addresses from Low up to, but not including, High.
type Range struct{ Low, High uint64 }

// A ThreadBlock describes the variables of which each thread has a copy.
type ThreadBlock struct {
	Address     uint64 // of the initial image
	Filled      uint64 // the image's size; the rest starts as zeros
	Size, Align uint64 // Align is 0 if there are no variables
	Storage     any    // from ThreadStorage.Define
}

// ZeroFilled reports whether no block of the section has content.
func (s *Section) ZeroFilled() bool {
	return !slices.ContainsFunc(s.Blocks, func(b *Block) bool { return b.Content != nil || b.Size > 0 && len(b.Edges) > 0 })
}

// NoBits reports whether the section takes no room in a file.
func (s *Section) NoBits() bool { return (s.Use == ThreadLocal || s.Use == Writable) && s.ZeroFilled() }

// Align returns the largest alignment of the section's blocks.
func (s *Section) Align() uint64 {
	alignment := uint32(1)
	for _, b := range s.Blocks {
		alignment = max(alignment, b.Align)
	}
	return uint64(alignment)
}

// rank orders sections: by use, and with zeros last so that they need no bytes.
func (s *Section) rank() int {
	within := 1
	switch {
	case s.Name == Header || s.Name == ".tdata" || s.Name == startOfData, s.Lead > 0 && !s.NoBits():
		within = 0
	case s.Name == endOfCode || s.Name == endOfData:
		within = 4
	case s.Name == Stubs || s.Name == ".lbss":
		within = 3
	case s.NoBits():
		within = 2
	}
	return (int(s.Use)*8+within)<<20 + s.Lead
}

func sortSections(g *Graph) {
	ranks := make(map[*Section]int, len(g.Sections))
	byPriority := func(a, b *Block) int { return cmp.Compare(a.Priority, b.Priority) }
	for _, s := range g.Sections {
		ranks[s] = s.rank()
		if !slices.IsSortedFunc(s.Blocks, byPriority) {
			slices.SortStableFunc(s.Blocks, byPriority)
		}
	}
	slices.SortStableFunc(g.Sections, func(a, b *Section) int { return ranks[a] - ranks[b] })
}

// place gives a section and its blocks their offsets from the start of the graph, and returns its end.
func (s *Section) place(offset uint64) uint64 {
	offset = align.Up(offset, s.Align())
	s.Address = offset
	for _, b := range s.Blocks {
		b.Address = align.Up(offset, uint64(max(b.Align, 1)))
		offset = min(b.Address+b.Size, 2*MaxSize)
	}
	s.Size = offset - s.Address
	return offset
}

// measure lays the graph out from address 0.
func measure(g *Graph, page uint64, dynamic bool) Layout {
	layout := Layout{Align: page}
	threads := &layout.Threads
	for _, s := range g.Sections {
		alignment := s.Align()
		layout.Align = max(layout.Align, alignment)
		if s.Use == ThreadLocal {
			threads.Align = max(threads.Align, alignment)
		}
	}
	offset, inThreads := uint64(0), false
	for _, s := range g.Sections {
		use := s.Use
		if use == ThreadLocal || use == Relocated {
			if use = ReadOnly; dynamic {
				use = Relocated
			}
		}
		if n := len(layout.Segments); n == 0 || layout.Segments[n-1].Use != use {
			offset = align.Up(offset, page)
			layout.Segments = append(layout.Segments, Segment{Use: use, Offset: offset})
		}
		if s.Use == ThreadLocal {
			if !inThreads {
				offset = align.Up(offset, threads.Align)
				threads.Address, inThreads = offset, true
			}
			threads.Size = s.place(threads.Address+threads.Size) - threads.Address
			if !s.ZeroFilled() {
				threads.Filled = threads.Size
			}
			offset = threads.Address + threads.Filled
		} else {
			offset = s.place(offset)
		}
		end := offset
		if use == Relocated { // the loader protects only whole pages
			end = align.Up(offset, page)
		}
		if s.Use != Writable || !s.ZeroFilled() {
			layout.Filled = end
		}
		segment := &layout.Segments[len(layout.Segments)-1]
		segment.Size = end - segment.Offset
	}
	layout.Segments = slices.DeleteFunc(layout.Segments, func(s Segment) bool { return s.Size == 0 })
	layout.Size, layout.Padding = max(offset, layout.Filled), layout.Filled
	for b := range g.Blocks() {
		layout.Padding -= min(uint64(len(b.Content)), layout.Padding)
	}
	return layout
}

// allocate gives every block its address. It returns any allocation even with an error.
func allocate(g *Graph, memory Memory, reach Range, dynamic bool) (Allocation, error) {
	sortUnwindIndex(g)
	g.Sections = slices.DeleteFunc(g.Sections, func(s *Section) bool {
		if len(s.Blocks) == 0 {
			delete(g.sections, s.Name)
		}
		return len(s.Blocks) == 0
	})
	sortSections(g)
	g.Layout = measure(g, memory.PageSize(), dynamic)
	g.Layout.Reach = reach
	limit := uint64(MaxSize)
	if g.Arch.PointerSize == 4 {
		limit = 1 << 32
	}
	if max(g.Layout.Size, g.Layout.Threads.Size) > limit {
		return nil, fmt.Errorf("%s needs more than the limit of %d GiB of memory", g.Name, limit>>30)
	}
	allocation, err := memory.Allocate(&g.Layout)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", g.Name, err)
	}
	base := allocation.Address()
	if end := base + g.Layout.Size; end < base || g.Arch.PointerSize == 4 && end > limit {
		return allocation, fmt.Errorf("%s: %d bytes at %#x do not fit in the address space of %s", g.Name, g.Layout.Size, base, g.Arch.Name)
	}
	g.Layout.Address = base
	g.Layout.Threads.Address += base
	for _, s := range g.Sections {
		s.Address += base
		for _, b := range s.Blocks {
			b.Address += base
		}
	}
	return allocation, nil
}
