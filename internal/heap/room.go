package heap

import (
	"runtime"
	"runtime/debug"
)

const (
	// largeJob is the size of input from which a collection of an empty heap costs little.
	largeJob = 256 << 10
	// A large job first collects when the heap has this much, and this many times its input.
	roomBase     = 8 << 20
	roomMultiple = 8
	// growth is the percentage by which the heap otherwise grows between collections.
	growth = 200
	// softLimit keeps a heap that may grow severalfold between collections inside WebAssembly's 4 GiB.
	softLimit = 3 << 30
)

// A Room is the heap of a WebAssembly instance that does one job after another.
type Room struct {
	// held says that the last job held the collector off, until resume.
	held   bool
	resume runtime.Cleanup
}

// Buffer returns memory for the next job's input. Around a large job the collector runs when nothing
// is live, and not during the job, unless that needs several times its input.
func (r *Room) Buffer(size int) []byte {
	r.resume.Stop()
	if r.held || size >= largeJob {
		runtime.GC()
	}
	debug.SetGCPercent(growth)
	debug.SetMemoryLimit(softLimit)
	if r.held = size >= largeJob; r.held {
		r.resume = holdOff(roomBase+roomMultiple*int64(size), 0)
	}
	return make([]byte, size)
}
