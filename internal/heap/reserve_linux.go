package heap

import (
	"runtime"
	"syscall"
)

// reserve makes the next size bytes of the heap fault in 2 MB at a time, where the kernel gives
// huge pages only on request. The runtime maps its heap afresh as it grows, which drops any advice,
// so the advice goes on a block that is never touched and is then freed for the job to fill.
func reserve(size int) {
	_ = syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) // it is only advice
	// On a busy machine the collection would spin, waiting for a sweeper on a thread that is not running.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	runtime.GC()
}
