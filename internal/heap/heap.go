// Package heap tunes the Go runtime for a program that builds modules and then drops them whole.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

const (
	// bitcodeDensity is how many bytes of text hold as much as one of bitcode.
	bitcodeDensity = 5
	// Nearly all that is allocated below this much, and this many times the text, is still in use.
	quietBase     = 32 << 20
	quietMultiple = 4
	// firstCollection is the size of heap at which the runtime first collects when GOGC is 100.
	firstCollection = 4 << 20

	reserveBase     = 12 << 20 // what a pass adds, and the writers' buffers
	reserveMultiple = 3
	reserveMost     = 512 << 20
)

var once sync.Once

// Prepare holds the collector off until the heap is a few times the size of an input, unless GOGC
// is set. After the first collection it runs as usual. Only the first call counts.
func Prepare(size int, bitcode bool) {
	once.Do(func() {
		text := int64(size)
		if bitcode {
			text *= bitcodeDensity
		}
		if os.Getenv("GOGC") != "" {
			return
		}
		runtime.MemProfileRate = 0 // each sample walks the stack
		var stats runtime.MemStats
		if size > firstCollection { // an input that could not be mapped is in the heap
			runtime.ReadMemStats(&stats)
		}
		if text >= reserveFrom {
			reserve(int(min(reserveBase+reserveMultiple*text, reserveMost)))
		}
		holdOff(quietBase+quietMultiple*text, int64(stats.HeapAlloc))
	})
}

// holdOff puts the next collection off until the heap has grown by about size bytes from the live
// ones. The cleanup, which that collection sets off, restores the usual pace.
func holdOff(size, live int64) runtime.Cleanup {
	usual := debug.SetGCPercent(int(size * 100 / max(live, firstCollection)))
	return runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
