//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

const wordSize = unsafe.Sizeof(uintptr(0))

// at returns a pointer to memory that Go does not manage.
func at[T any](address uintptr) *T { return Pointer[T](address) }

// call calls a C function with integer arguments. Go pointers among them stay valid until it returns.
//
//go:uintptrescapes
func call(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

func goString(address uintptr) string { return unix.BytePtrToString(at[byte](address)) }

var dlsym struct {
	once     sync.Once
	function uintptr
}

// everywhere is RTLD_DEFAULT: the executable, what was preloaded, and libc.
const everywhere = 0

// find returns the address of a symbol in a shared library or its dependencies, or 0.
// The name may end in "@VERSION".
func find(library uintptr, name string) uintptr {
	if plain, version, ok := strings.Cut(name, "@"); ok {
		return call(libc("dlvsym"), library, uintptr(unsafe.Pointer(CString(plain))), uintptr(unsafe.Pointer(CString(version))))
	}
	// The program could not have started without this function.
	dlsym.once.Do(func() { dlsym.function, _ = purego.Dlsym(everywhere, "dlsym") })
	return call(dlsym.function, library, uintptr(unsafe.Pointer(CString(name))))
}

var libcSymbols struct {
	sync.Mutex
	known map[string]uintptr
}

// libc returns the address of something that glibc has.
func libc(name string) uintptr {
	libcSymbols.Lock()
	defer libcSymbols.Unlock()
	address, ok := libcSymbols.known[name]
	if !ok {
		if libcSymbols.known == nil {
			libcSymbols.known = map[string]uintptr{}
		}
		address = find(everywhere, name)
		libcSymbols.known[name] = address
	}
	return address
}

const rtldNoLoad = 4

func dlopen(name string, mode uintptr) (uintptr, error) {
	runtime.LockOSThread() // the error is kept per thread
	defer runtime.UnlockOSThread()
	open, describe := libc("dlopen"), libc("dlerror")
	if handle := call(open, uintptr(unsafe.Pointer(CString(name))), mode); handle != 0 {
		return handle, nil
	}
	return 0, errors.New(goString(call(describe)))
}

func dlclose(handle uintptr) { call(libc("dlclose"), handle) }

// cArguments returns an argv in C's heap, which is never freed: programs keep it.
func cArguments(args []string) uintptr {
	argv := call(libc("calloc"), uintptr(len(args)+1), wordSize)
	for i, arg := range args {
		*at[uintptr](argv + uintptr(i)*wordSize) = call(libc("strdup"), uintptr(unsafe.Pointer(CString(arg))))
	}
	return argv
}

// environment returns C's envp.
func environment() uintptr { return *at[uintptr](movedTo(libc("environ"))) }

// hardwareCapabilities returns what an indirect function's resolver is passed on ARM.
func hardwareCapabilities() uintptr {
	const atHWCap = 16
	return call(libc("getauxval"), atHWCap)
}

// A threadLock is a mutex that its holder may take again, as when an initialiser calls back into Go.
type threadLock struct {
	mu     sync.Mutex
	holder atomic.Int64
	depth  int
}

func (l *threadLock) lock() {
	runtime.LockOSThread()
	if thread := int64(unix.Gettid()); l.holder.Load() != thread {
		l.mu.Lock()
		l.holder.Store(thread)
	}
	l.depth++
}

func (l *threadLock) unlock() {
	if l.depth--; l.depth == 0 {
		l.holder.Store(0)
		l.mu.Unlock()
	}
	runtime.UnlockOSThread()
}

// A hostLock makes the methods of a host take turns. Its state lock guards the host's fields, and is
// given up while initialisers and finalisers run, so that other threads can link a function meanwhile.
type hostLock struct{ turn, state threadLock }

func (l *hostLock) lock() {
	l.turn.lock()
	l.state.lock()
}

func (l *hostLock) unlock() {
	l.state.unlock()
	l.turn.unlock()
}

// call calls loaded code without the state lock, which the caller holds.
func (l *hostLock) call(function uintptr, args ...uintptr) uintptr {
	depth := l.state.depth
	runtime.LockOSThread()
	for range depth {
		l.state.unlock()
	}
	defer func() {
		for range depth {
			l.state.lock()
		}
		runtime.UnlockOSThread()
	}()
	return call(function, args...)
}
