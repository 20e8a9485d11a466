package heap

import (
	"runtime"
	"runtime/debug"
)

const (
	// largeJob is the size of input from which two collections of an empty heap cost little.
	largeJob = 256 << 10
	// smallestJob is the input that any job counts as, for the tables that every module has.
	smallestJob = 16 << 10
	// growth is the percentage by which a job may outgrow its input before a collection.
	growth = 600
	// softLimit keeps a heap that may grow severalfold between collections inside WebAssembly's 4 GiB.
	softLimit = 3 << 30
)

// A Room is the heap of a WebAssembly instance that does one job after another.
type Room struct {
	largest     int // the size of the largest input
	uncollected int // the inputs since the last collection
}

// Buffer returns memory for the next job's input. The collector runs now, when nothing is live,
// and not during the job, unless that needs several times its input.
func (r *Room) Buffer(size int) []byte {
	if r.largest == 0 {
		debug.SetGCPercent(growth)
		debug.SetMemoryLimit(softLimit)
	}
	if r.uncollected+size >= largeJob {
		runtime.GC()
		r.uncollected = 0
	}
	if size >= largeJob && size > r.largest+r.largest/4 {
		reserve(min((1+reserveMultiple)*size, reserveMost))
	}
	r.uncollected, r.largest = r.uncollected+max(size, smallestJob), max(size, r.largest)
	buffer := make([]byte, size)
	if size >= largeJob {
		runtime.GC() // the next is due at a multiple of what this one finds
	}
	return buffer
}
