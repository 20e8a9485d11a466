//go:build unix

package mapfile

import (
	"os"
	"sync"
	"syscall"
)

func mapWhole(file *os.File, size int) (data []byte, release func(), ok bool) {
	data, err := syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_PRIVATE)
	if err != nil {
		return nil, nil, false
	}
	// Unmapping a whole mapping once cannot fail.
	return data, sync.OnceFunc(func() { _ = syscall.Munmap(data) }), true
}
