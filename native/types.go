package native

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/tenon/tenon/linker/graph"
)

// ErrUnloaded is the error of using a function or module after its unload, or a host after its Close.
var ErrUnloaded = errors.New("the native code has been unloaded")

// Options configure a Host.
type Options struct {
	// Libraries are shared libraries to link against: sonames, paths, or names as after a compiler's
	// -l. libc, libm, libgcc_s and libstdc++ need not be listed.
	Libraries []string
	// Args is the argv that initialisers get; nil means os.Args.
	Args []string
	// GDB registers loaded code with gdb's JIT interface, and Perf lists it in /tmp/perf-PID.map.
	GDB, Perf bool
}

// An Input is an ELF object, an archive of them, or a link graph.
type Input struct {
	name   string
	data   []byte
	graph  *graph.Graph
	onDisk bool
}

// File returns the input at a path.
func File(path string) Input { return Input{name: path, onDisk: true} }

// Bytes returns an input that errors call name. The data must not change until its module is unloaded.
func Bytes(name string, data []byte) Input { return Input{name: name, data: data} }

// Graph returns an input of code that is already in memory, such as a code generator makes. The graph
// is copied each time that it is loaded, and must not change.
func Graph(name string, g *graph.Graph) Input { return Input{name: name, graph: g} }

// LazyCode is a module whose functions are made one at a time, for [Host.LoadOnDemand]. They are numbered from 0 to Len.
type LazyCode interface {
	Len() int
	// Base returns the module without its functions' code. It defines a table of pointers under the given name,
	// and function n is called through word n. At first that calls the C function void *resolve(long n), and
	// jumps to its result. debug says that a debugger may want to read the graphs.
	Base(table string, resolve uint64, debug bool) (*graph.Graph, error)
	// Function returns a graph whose one public symbol is entry, the code of function n. table reads a word of the table.
	Function(n int, entry string, table func(word int) uint64) (*graph.Graph, error)
}

// A Program is what Run links and runs.
type Program struct {
	// Options.Args is its argv. With GDB or Perf, its executable is a file in the temporary folder,
	// where those tools can read it, and is left there.
	Options
	Inputs []Input
	// Entry is the function to call as main; "" means main.
	Entry string
	// LinkOnly stops before any of the program runs.
	LinkOnly bool
}

// A TailCall is a C function for a callback to end with. It is called once Go's frames are off the
// stack, so it may longjmp or throw, as lua_error does. If it returns, its result is the callback's.
//
// A callback that may raise has a TailCall as its last result. The zero value calls nothing.
type TailCall struct{ function, a, b, c uintptr }

// Raise returns the TailCall of the C function at an address, with three integers or pointers to C
// memory. A function that takes fewer ignores the rest.
func Raise(function, a, b, c uintptr) TailCall { return TailCall{function, a, b, c} }

// A StaticTLSError says that code uses the initial-exec or local-exec model, as it does without
// -fPIC, for more thread-local data than glibc has room for.
type StaticTLSError struct {
	Size, Align uint64 // enough to pass to ReserveStaticTLS
}

func (e *StaticTLSError) Error() string {
	return fmt.Sprintf("its thread-local variables do not fit in glibc's static TLS; compile it with -fPIC, or call native.ReserveStaticTLS(%d, %d) first in main", e.Size, e.Align)
}

// Pointer returns an address that C gave as a pointer.
func Pointer[T any](address uintptr) *T { return *(**T)(unsafe.Pointer(&address)) }

// CString returns a NUL-terminated copy of a string, in Go's memory.
func CString(s string) *byte {
	b := make([]byte, len(s)+1)
	copy(b, s)
	return &b[0]
}

// GoString is [String] for a char pointer.
func GoString(p *byte) string { return String(unsafe.Pointer(p)) }

// String returns a copy of a NUL-terminated C string, or "" for a null pointer.
func String(p unsafe.Pointer) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(p, n)) != 0 {
		n++
	}
	return string(unsafe.Slice((*byte)(p), n))
}
