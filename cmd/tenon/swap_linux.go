package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// swapIn puts a new file in an old one's place, in one step. A plain rename would too, but on ext4
// it waits to send the new file to the disk, which takes a tenth of a run.
func swapIn(temporary, path string) error {
	if unix.Renameat2(unix.AT_FDCWD, temporary, unix.AT_FDCWD, path, unix.RENAME_EXCHANGE) != nil {
		return os.Rename(temporary, path)
	}
	return os.Remove(temporary)
}
