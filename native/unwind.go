//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// unwinder tells libgcc_s where the unwind tables of loaded code are. That library is not opened
// until some code could unwind, and until then the tables wait.
var unwinder struct {
	sync.RWMutex
	started              bool
	register, deregister uintptr
	units                map[*unit]struct{}
}

// unwinds reports whether a function of libc may use the unwinder, or load code that does.
func unwinds(name string) bool {
	return name == "backtrace" || name == "dlopen" || name == "pthread_exit" || name == "pthread_cancel" || hasPrefix(name, "_Unwind_", "__gxx_", "__gcc_")
}

func startUnwinder() error {
	unwinder.Lock()
	defer unwinder.Unlock()
	if unwinder.started {
		return nil
	}
	library, err := dlopen(unwindLibrary, purego.RTLD_LAZY)
	if err != nil {
		return nil // with no unwinder installed, nothing can unwind
	}
	unwinder.started = true
	if runtime.GOARCH == "arm" {
		// ARM's unwinder has no registry: it asks libc, through a slot that can be pointed here.
		const finder = "__gnu_Unwind_Find_exidx"
		original := libc(finder)
		hook := purego.NewCallback(func(pc uintptr, count *int32) uintptr {
			if u := unitAt(pc); u != nil {
				*count = int32(u.frames.size / 8)
				return u.frames.start
			}
			return call(original, pc, uintptr(unsafe.Pointer(count)))
		})
		if err := interpose(map[string]uintptr{finder: hook}); err != nil {
			return fmt.Errorf("cannot connect the unwinder: %w", err)
		}
		return nil
	}
	unwinder.register, unwinder.deregister = find(library, "__register_frame"), find(library, "__deregister_frame")
	for u := range unwinder.units {
		call(unwinder.register, u.frames.start)
	}
	return nil
}

func unitAt(pc uintptr) *unit {
	unwinder.RLock()
	defer unwinder.RUnlock()
	for u := range unwinder.units {
		if u.code.holds(pc) {
			return u
		}
	}
	return nil
}

func (u *unit) registerFrames() {
	if u.frames.size <= 4 { // no more than a terminator
		return
	}
	unwinder.Lock()
	defer unwinder.Unlock()
	if unwinder.units == nil {
		unwinder.units = map[*unit]struct{}{}
	}
	if unwinder.units[u] = struct{}{}; unwinder.register != 0 {
		call(unwinder.register, u.frames.start)
	}
}

func (u *unit) deregisterFrames() {
	unwinder.Lock()
	defer unwinder.Unlock()
	if _, ok := unwinder.units[u]; ok && unwinder.deregister != 0 {
		call(unwinder.deregister, u.frames.start)
	}
	delete(unwinder.units, u)
}
