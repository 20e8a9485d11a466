//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// gdb's JIT interface: gdb finds these two by name, breaks in the function, and reads the list.

//go:linkname gdbDescriptor __jit_debug_descriptor
var gdbDescriptor = struct {
	version, action uint32
	changed, first  *gdbEntry
}{version: 1}

//go:linkname gdbNotify __jit_debug_register_code
//go:noinline
func gdbNotify() { runtime.KeepAlive(&gdbDescriptor) }

var gdbLock sync.Mutex

type gdbEntry struct {
	next, previous *gdbEntry
	file           unsafe.Pointer
	_              [8 - wordSize]byte // C aligns the size to 8 bytes on ARM, and Go does not
	size           uint64
}

const gdbRegister, gdbUnregister = 1, 2

// tellGDB shows gdb the unit as an executable, with its symbols and unwind tables.
func (u *unit) tellGDB(g *graph.Graph) error {
	image := slices.Clone(bytesAt(uintptr(g.Layout.Address), uintptr(g.Layout.Filled)))
	file, err := elf.Executable(g, image, 0, uint64(pageSize()))
	if err != nil {
		return err
	}
	gdbLock.Lock()
	defer gdbLock.Unlock()
	u.gdb = &gdbEntry{next: gdbDescriptor.first, file: unsafe.Pointer(&file[0]), size: uint64(len(file))}
	if u.gdb.next != nil {
		u.gdb.next.previous = u.gdb
	}
	gdbDescriptor.first, gdbDescriptor.changed, gdbDescriptor.action = u.gdb, u.gdb, gdbRegister
	gdbNotify()
	return nil
}

func (u *unit) leaveGDB() {
	e := u.gdb
	if e == nil {
		return
	}
	gdbLock.Lock()
	defer gdbLock.Unlock()
	if e.next != nil {
		e.next.previous = e.previous
	}
	if e.previous != nil {
		e.previous.next = e.next
	} else {
		gdbDescriptor.first = e.next
	}
	gdbDescriptor.changed, gdbDescriptor.action = e, gdbUnregister
	gdbNotify()
	gdbDescriptor.changed, gdbDescriptor.action = nil, 0
}

// tellPerf appends a graph's functions to the file where perf looks for them.
func tellPerf(g *graph.Graph) error {
	var lines []byte
	for _, s := range g.Symbols {
		if s.Callable && s.Block != nil && s.Size > 0 {
			lines = fmt.Appendf(lines, "%x %x %s\n", s.Address()&^uint64(thumbBit()), s.Size, strings.ReplaceAll(s.String(), "\n", " "))
		}
	}
	// The name is perf's choice and easy to guess, so a file that someone else put there is refused.
	path := "/tmp/perf-" + strconv.Itoa(os.Getpid()) + ".map"
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	var status unix.Stat_t
	if err = unix.Fstat(int(file.Fd()), &status); err == nil && (int(status.Uid) != os.Geteuid() || status.Nlink != 1) {
		err = fmt.Errorf("%s belongs to someone else", path)
	}
	if err == nil {
		_, err = file.Write(lines)
	}
	return errors.Join(err, file.Close())
}

//go:nosplit
//go:norace
func thumbBit() uintptr {
	if runtime.GOARCH == "arm" {
		return 1
	}
	return 0
}
