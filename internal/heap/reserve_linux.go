package heap

import (
	"runtime"
	"sync"
	"syscall"
	"unsafe"
)

const (
	reserveFrom = 0
	hugePage    = 2 << 20
	// stackSize is the stack that the runtime gives to a frame of half as much.
	stackSize = 32 << 20
)

// reserve makes the next size bytes of the heap fault in 2 MB at a time, where the kernel gives
// huge pages only on request. That is ten times cheaper than small pages, which cost a short run
// more than its work. The runtime maps its heap afresh as it grows, which drops any advice, so the
// advice goes on memory that is mapped, never touched and then freed for the job to fill.
// Goroutine stacks serve, as nothing else is freed without a collection.
func reserve(size int) {
	stacks := (size + stackSize - 1) / stackSize
	if !canMap(2 * stacks * stackSize) {
		return
	}
	skipSmallPages()
	var advised, ended sync.WaitGroup
	advised.Add(stacks)
	for range stacks {
		ended.Go(func() { adviseStack(&advised) })
	}
	ended.Wait()
	runtime.Gosched() // a stack is freed just after its goroutine ends
}

// canMap reports whether the process's limits allow so much more memory. The runtime would not ask, but abort.
func canMap(size int) bool {
	probe, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	return err == nil && syscall.Munmap(probe) == nil
}

// skipSmallPages uses up, untouched, the rest of the 2 MB that the heap began in.
func skipSmallPages() {
	probe := make([]byte, 128<<10) // too large for the pages that a core keeps at hand
	end := uintptr(unsafe.Pointer(&probe[0])) + uintptr(len(probe))
	runtime.KeepAlive(make([]byte, -end%hugePage))
}

// adviseStack holds a stack of stackSize until all the others exist, so that none is used twice.
func adviseStack(advised *sync.WaitGroup) {
	growStack(nil)
	top := uintptr(unsafe.Pointer(&advised)) &^ (hugePage - 1)
	// It is only advice.
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, top-stackSize, stackSize+2*hugePage, syscall.MADV_HUGEPAGE)
	advised.Done()
	advised.Wait()
}

// growStack has a frame of half stackSize, for a call that it never makes. It touches none of the frame,
// as 2 MB that is touched before the advice stays in small pages.
//
//go:noinline
func growStack(never func([stackSize / 2]byte)) {
	if never != nil {
		never([stackSize / 2]byte{})
	}
}
