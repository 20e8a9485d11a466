package heap

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"time"
	"unsafe"
)

// isAdvised reports whether the kernel has the mapping at an address marked for huge pages.
func isAdvised(t *testing.T, address uintptr) bool {
	t.Helper()
	maps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		t.Skip(err)
	}
	inside := false
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		if n, _ := fmt.Sscanf(line, "%x-%x ", &start, &end); n == 2 {
			inside = start <= address && address < end
		} else if inside && strings.HasPrefix(line, "VmFlags:") {
			return strings.Contains(line, " hg")
		}
	}
	return false
}

// This rests on how the runtime frees stacks, so it tells when a new Go has undone the gain.
func TestReservedMemoryIsUsedNext(t *testing.T) {
	if _, err := os.Stat("/sys/kernel/mm/transparent_hugepage"); err != nil {
		t.Skip("the kernel has no huge pages")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	reserve(2 * stackSize)
	// On a busy machine, the threads that free the stacks may be late.
	for range 50 {
		if block := make([]byte, stackSize/4); isAdvised(t, uintptr(unsafe.Pointer(&block[len(block)/2]))) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Error("the heap went on in memory that was not reserved")
}
