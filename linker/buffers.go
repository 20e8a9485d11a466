package linker

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/linker/graph"
)

const (
	// maxBuffer is the most code and initialised data that one graph may have in a buffer.
	maxBuffer = 1 << 30
	// maxPadding is the most of it that may be gaps, which a tiny object can ask for.
	maxPadding = 256 << 20
)

// Buffers is a graph.Memory for code that will run somewhere else. It hands out addresses from a
// base upwards, never the same one twice, and keeps the bytes in Go slices.
type Buffers struct {
	pageSize uint64
	spare    func() int // if set, says how much capacity to leave after the bytes
	mu       sync.Mutex
	next     uint64
	live     map[*Buffer]bool
}

// NewBuffers returns a memory whose first address is base. pageSize is a power of two.
func NewBuffers(base, pageSize uint64) *Buffers {
	return &Buffers{pageSize: max(pageSize, 1), next: base, live: map[*Buffer]bool{}}
}

// PageSize implements graph.Memory.
func (m *Buffers) PageSize() uint64 { return m.pageSize }

// Allocate implements graph.Memory.
func (m *Buffers) Allocate(layout *graph.Layout) (graph.Allocation, error) {
	if layout.Filled > maxBuffer {
		return nil, fmt.Errorf("%d bytes of code and data are more than the limit of 1 GiB", layout.Filled)
	}
	if layout.Padding > maxPadding {
		return nil, fmt.Errorf("%d bytes of zeros and alignment between its code and data are more than the limit of 256 MiB", layout.Padding)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	address := align.Up(m.next, layout.Align)
	if address < m.next || address+layout.Size < address {
		return nil, fmt.Errorf("%d bytes do not fit above %#x", layout.Size, m.next)
	}
	capacity := int(layout.Filled)
	if m.spare != nil {
		capacity += m.spare()
	}
	b := &Buffer{memory: m, address: address, bytes: make([]byte, layout.Filled, capacity)}
	m.next, m.live[b] = address+layout.Size, true
	return b, nil
}

// Live returns the buffers that have not been freed, by address.
func (m *Buffers) Live() []*Buffer {
	m.mu.Lock()
	defer m.mu.Unlock()
	list := make([]*Buffer, 0, len(m.live))
	for b := range m.live {
		list = append(list, b)
	}
	slices.SortFunc(list, func(a, b *Buffer) int { return cmp.Compare(a.address, b.address) })
	return list
}

// A Buffer is the graph.Allocation of Buffers.
type Buffer struct {
	memory  *Buffers
	address uint64
	bytes   []byte
}

// Address returns where the bytes are linked to run.
func (b *Buffer) Address() uint64 { return b.address }

// Bytes returns the code and initialised data.
func (b *Buffer) Bytes() []byte { return b.bytes }

// Protect does nothing.
func (b *Buffer) Protect() error { return nil }

// Free takes the buffer off the list of live ones.
func (b *Buffer) Free() error {
	b.memory.mu.Lock()
	defer b.memory.mu.Unlock()
	if !b.memory.live[b] {
		return fmt.Errorf("the buffer at %#x is freed twice", b.address)
	}
	delete(b.memory.live, b)
	return nil
}
