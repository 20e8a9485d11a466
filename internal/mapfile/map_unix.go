//go:build unix

package mapfile

import (
	"errors"
	"os"
	"sync"
	"syscall"
)

func mapWhole(file *os.File, size int) (data []byte, release func(), err error) {
	data, err = syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ, syscall.MAP_PRIVATE)
	if errors.Is(err, syscall.ENOMEM) { // a copy would not fit either, and would end the process
		return nil, nil, &os.PathError{Op: "map", Path: file.Name(), Err: err}
	}
	if err != nil {
		return nil, nil, errors.ErrUnsupported
	}
	// Unmapping a whole mapping once cannot fail.
	return data, sync.OnceFunc(func() { _ = syscall.Munmap(data) }), nil
}

// open is os.Open without the poller, which a file does not need, and which costs two descriptors to start.
func open(path string) (*os.File, error) {
	descriptor, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return os.Open(path) // for its error, and its retry after a signal
	}
	return os.NewFile(uintptr(descriptor), path), nil
}
