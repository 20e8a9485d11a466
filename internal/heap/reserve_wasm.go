package heap

import "runtime"

// Reserving the heap repays the collection that it costs from this much text on.
const reserveFrom = 768 << 10

// reserve grows the memory by size bytes in one step. The runtime would take hundreds, and in a
// JavaScript host each may cost a collection of the host's own heap.
func reserve(size int) {
	runtime.KeepAlive(make([]byte, size))
	runtime.GC()
}
