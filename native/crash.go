//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/linker/graph"
)

// Go reports a crash in C code with only an address. A handler that runs before Go's names the function.
// It runs in a signal handler, perhaps on a thread that Go does not know, so it may not grow its stack,
// allocate or take a lock.

// A codeMap names the functions of a unit. It never changes once it is listed.
type codeMap struct {
	code      span
	functions []mappedFunction
	names     string
	next      *codeMap
	debug     map[[2]uint32]*debugFile // by the file's name
}

type mappedFunction struct {
	offset, size uint32
	name, file   [2]uint32 // the start and length in names
}

var codeMaps struct {
	sync.Mutex
	first *codeMap
}

// listFunctions records the unit's functions, since its graph and their names are about to go.
func (u *unit) listFunctions(g *graph.Graph) {
	m, debugFiles := &codeMap{code: u.code, debug: map[[2]uint32]*debugFile{}}, map[*graph.File]*debugFile{}
	var (
		text     strings.Builder
		lastFile *graph.File
		file     [2]uint32
	)
	add := func(s string) [2]uint32 {
		text.WriteString(s)
		return [2]uint32{uint32(text.Len() - len(s)), uint32(len(s))}
	}
	for _, s := range g.Symbols {
		if s.Callable && s.Size > 0 && s.Block != nil && s.Block.File != nil && u.code.holds(uintptr(s.Address())) {
			if s.Block.File != lastFile {
				lastFile, file = s.Block.File, add(s.Block.File.Name)
				if lastFile.Debug != nil {
					m.debug[file] = debugFileOf(debugFiles, lastFile)
				}
			}
			m.functions = append(m.functions, mappedFunction{uint32(uintptr(s.Address())&^thumbBit() - u.code.start), uint32(s.Size), add(s.Name), file})
		}
	}
	m.names, u.functions = text.String(), m
	codeMaps.Lock()
	defer codeMaps.Unlock()
	m.next = codeMaps.first
	atomic.StorePointer((*unsafe.Pointer)(unsafe.Pointer(&codeMaps.first)), unsafe.Pointer(m))
}

func (u *unit) unlistFunctions() {
	codeMaps.Lock()
	defer codeMaps.Unlock()
	for link := &codeMaps.first; *link != nil; link = &(*link).next {
		if *link == u.functions {
			*link = u.functions.next
			return
		}
	}
}

// previousHandlers holds, by signal, the handler that onSignal goes on to.
var previousHandlers [32]uintptr

func watchCrashes() {
	var action struct { // glibc's struct sigaction
		handler uintptr
		_       [40]uintptr
	}
	for _, signal := range []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGABRT} {
		const ignore = 1 // and 0 is the default action
		if call(libc("sigaction"), uintptr(signal), 0, uintptr(unsafe.Pointer(&action))); action.handler > ignore {
			previousHandlers[signal], action.handler = action.handler, onSignalAddress
			call(libc("sigaction"), uintptr(signal), uintptr(unsafe.Pointer(&action)), 0)
		}
	}
}

// The handler has little stack, even less in a build without optimisation. So its buffers are here,
// and it indexes nothing, since a bounds check needs room to panic.
var (
	crashStack   [1024]uintptr // the top of the crashed thread's stack
	crashVectors [5][2]uintptr // iovecs
)

const calledFrom = "native code crashed in a shared library, probably called from "

// reportCrash is given the ucontext_t of a signal.
//
//go:nosplit
//go:norace
//go:nocheckptr
func reportCrash(context unsafe.Pointer) {
	if m, f := functionAt(*(*uintptr)(unsafe.Add(context, contextPC)), 0); f != nil {
		printFunction("native code crashed in ", m, f)
		return
	}
	if t := findThread(threadPointer()); t == nil || t.depth() <= t.goDepth {
		return
	}
	// It is in a shared library, under a bound call. The nearest return address in loaded code is likely its caller's.
	size := readStack(*(*uintptr)(unsafe.Add(context, contextSP)))
	address := *(*uintptr)(unsafe.Add(context, contextLink))
	for offset := uintptr(0); ; offset += wordSize {
		if m, f := functionAt(address&^thumbBit(), 1); f != nil {
			printFunction(calledFrom, m, f)
			return
		}
		if offset >= size {
			return
		}
		address = *(*uintptr)(unsafe.Add(unsafe.Pointer(&crashStack), offset))
	}
}

// readStack fills crashStack, and returns how many bytes it has. The kernel stops at the end of the stack, where a plain read would fault.
//
//go:nosplit
//go:norace
func readStack(from uintptr) uintptr {
	crashVectors[0], crashVectors[1] = [2]uintptr{uintptr(unsafe.Pointer(&crashStack)), unsafe.Sizeof(crashStack)}, [2]uintptr{from, unsafe.Sizeof(crashStack)}
	size, _, errno := syscall.RawSyscall6(unix.SYS_PROCESS_VM_READV, processID, uintptr(unsafe.Pointer(&crashVectors[0])), 1, uintptr(unsafe.Pointer(&crashVectors[1])), 1, 0)
	if errno != 0 {
		return 0
	}
	return size
}

var processID = uintptr(os.Getpid())

// functionAt returns the loaded function that holds an address, or nil. With a bias of 1 it is a return
// address, which may be the function's end, but is not its start: that would be a pointer to it.
//
//go:nosplit
//go:norace
//go:nocheckptr
func functionAt(address uintptr, bias uint32) (*codeMap, *mappedFunction) {
	m := codeMaps.first
	for m != nil && address-m.code.start-uintptr(bias) >= m.code.size {
		m = m.next
	}
	if m == nil {
		return nil, nil
	}
	var found *mappedFunction
	offset := uint32(address - m.code.start)
	for i := range uintptr(len(m.functions)) {
		f := (*mappedFunction)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(m.functions)), i*unsafe.Sizeof(mappedFunction{})))
		if bias != 0 && offset == f.offset {
			return nil, nil
		}
		if offset-bias-f.offset < f.size {
			found = f
		}
	}
	return m, found
}

//go:nosplit
//go:norace
//go:nocheckptr
func printFunction(prefix string, m *codeMap, f *mappedFunction) {
	base, punctuation := *(*uintptr)(unsafe.Pointer(&m.names)), " ()\n"
	marks := *(*uintptr)(unsafe.Pointer(&punctuation))
	crashVectors[0] = *(*[2]uintptr)(unsafe.Pointer(&prefix))
	crashVectors[1][0], crashVectors[1][1] = base+uintptr(f.name[0]), uintptr(f.name[1])
	crashVectors[2][0], crashVectors[2][1] = marks, 2
	crashVectors[3][0], crashVectors[3][1] = base+uintptr(f.file[0]), uintptr(f.file[1])
	crashVectors[4][0], crashVectors[4][1] = marks+2, 2
	_, _, _ = syscall.RawSyscall6(unix.SYS_WRITEV, 2, uintptr(unsafe.Pointer(&crashVectors)), uintptr(len(crashVectors)), 0, 0, 0)
}
