package sandbox

import "fmt"

// A memory is an instance's linear memory.
type memory struct {
	bytes []byte
	limit uint64
}

// Reallocate stops a program that passes the limit. If it only refused, malloc would return null,
// and in WebAssembly a program that does not check for that goes on, writing at address 0.
func (m *memory) Reallocate(size uint64) []byte {
	if size > m.limit {
		panic(&Trap{Cause: ErrMemory, Detail: fmt.Sprintf("the program asked for %d bytes, and may have %d", size, m.limit)})
	}
	if size > uint64(cap(m.bytes)) {
		// The system gives pages as they are touched, so spare room costs little and saves copying.
		larger := make([]byte, size, max(size, min(4*uint64(cap(m.bytes)), m.limit)))
		copy(larger, m.bytes)
		m.bytes = larger
	}
	m.bytes = m.bytes[:size]
	return m.bytes
}

func (m *memory) Free() { m.bytes = nil }
