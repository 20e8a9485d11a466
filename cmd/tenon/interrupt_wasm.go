package main

import (
	"io/fs"
	"os"
)

func watchSignals() {}

// createTemporary only creates the file: WebAssembly has no signals.
func createTemporary(path string, mode fs.FileMode) (file *os.File, done func(), err error) {
	file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	return file, func() {}, err
}
