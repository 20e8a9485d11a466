//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A call is in progress from when the trampoline has written its gate's counter to a slot of its
// thread, until it clears that slot. Those are plain stores to memory that no other thread writes, so
// they cost next to nothing, on any number of cores. Whoever unloads code pays instead: it closes the
// gate, makes every thread's stores visible, and then waits for the slots.

// The limits of thread.slots and of the table of threads.
const threadSlots, threadBuckets = 16, 1024

// A thread is the calls in progress on one thread. The trampoline in assembly keeps it.
type thread struct {
	pointer uintptr // as threadPointer gives it; a later thread with the same one takes the record over
	next    *thread
	errno   uintptr // its address
	// slots holds the counter of each call's gate, outermost first, and then zeros. Calls nest through
	// callbacks. The last is always zero; a call for which there is no other writes to spare[0].
	slots [threadSlots + 1]uintptr
	spare [2]uintptr
	// goDepth is the depth at which the innermost callback began. At any greater depth, C is running.
	goDepth int
	_       [64]byte // keeps other threads' records off its cache lines
}

var (
	// threads is a hash table, whose lists all end with noThread.
	threads     [threadBuckets]*thread
	noThread    thread
	threadsLock sync.Mutex
)

// depth returns how many calls are in progress, as far as there are slots.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (t *thread) depth() (n int) {
	for *(*uintptr)(unsafe.Add(unsafe.Pointer(&t.slots), uintptr(n)*wordSize)) != 0 {
		n++
	}
	return n
}

//go:nosplit
//go:norace
//go:nocheckptr
func bucketOf(pointer uintptr) **thread {
	return (**thread)(unsafe.Add(unsafe.Pointer(&threads), (pointer>>9^pointer)>>12%threadBuckets*wordSize))
}

// findThread returns the record for a thread pointer, or nil. A signal handler may call it.
//
//go:nosplit
//go:norace
func findThread(pointer uintptr) *thread {
	t := *bucketOf(pointer)
	for t != nil && t.pointer != pointer {
		t = t.next
	}
	return t
}

// registerThread gives the thread, to which the goroutine is locked, a record.
func registerThread() {
	pointer := threadPointer()
	if findThread(pointer) == nil {
		t := &thread{pointer: pointer, errno: call(libc("__errno_location"))}
		threadsLock.Lock()
		defer threadsLock.Unlock()
		t.next = *bucketOf(pointer)
		atomic.StorePointer((*unsafe.Pointer)(unsafe.Pointer(bucketOf(pointer))), unsafe.Pointer(t))
	}
}

// inUse reports whether some thread is in a call that entered under a counter.
func inUse(counter *atomic.Int64) bool {
	threadsLock.Lock()
	defer threadsLock.Unlock()
	for _, t := range threads[:] {
		for ; t != &noThread; t = t.next {
			for i := range t.slots {
				if atomic.LoadUintptr(&t.slots[i]) == uintptr(unsafe.Pointer(counter)) {
					return true
				}
			}
		}
	}
	return false
}

// unfenced, once it is all ones, lets a call on x86-64 skip the fence between writing its slot and checking
// its gate again. ARM machines always order the two.
var unfenced uintptr

// Commands of membarrier.
const barrierExpedited, registerExpedited = 8, 16

// dropFencesLater moves the fence from every call to every unload. Asking the kernel for that takes
// some milliseconds, which a short program would not repay.
func dropFencesLater() {
	if runtime.GOARCH != "amd64" {
		return
	}
	time.AfterFunc(20*time.Millisecond, func() {
		if _, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, registerExpedited, 0, 0); errno == 0 {
			atomic.StoreUintptr(&unfenced, ^uintptr(0))
		}
	})
}

// fenceAllThreads makes sure that every call either has its slot visible, or will see what was stored before.
func fenceAllThreads() error {
	if atomic.LoadUintptr(&unfenced) != 0 {
		if _, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, barrierExpedited, 0, 0); errno != 0 {
			return fmt.Errorf("cannot wait for calls in progress: membarrier: %w", errno)
		}
	}
	return nil
}

// escaped is what the trampoline calls errx with, if a call returns while one within it has not.
var escaped struct {
	errx    uintptr
	message *byte
}

// prepareProcess does what all hosts share.
var prepareProcess = sync.OnceFunc(func() {
	for i := range threads {
		threads[i] = &noThread
	}
	countedGate.open()
	escaped.errx, escaped.message = libc("errx"), CString("C code jumped over a Go callback, with longjmp or an exception, and the Go runtime cannot go on; "+
		"to raise an error from a callback, return native.Raise")
	dropFencesLater()
	watchCrashes()
})
