package heap

import "runtime"

// reserve grows the memory by size bytes in one step. The runtime would take hundreds, and in a
// JavaScript host each may cost a collection of the host's own heap.
func reserve(size int) {
	runtime.KeepAlive(make([]byte, size))
	runtime.GC()
}
