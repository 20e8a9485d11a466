package main

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// preallocate gives a file its blocks at once. ext4 would otherwise find them, and start to write
// them out, while the file is renamed, which takes a seventh of a large link.
func preallocate(w io.Writer, size int) {
	if file, ok := w.(*os.File); ok {
		_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, int64(size)) // the write reports a full disk
	}
}
