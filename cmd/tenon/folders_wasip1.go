package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// Go takes the first folder that the host gives for the working folder, and needs its name to be
// absolute. With the name "." it would miss "in.ll", and read "in.ll" in place of ".in.ll".
func init() {
	if folder, _ := syscall.Getwd(); folder != "" && !filepath.IsAbs(folder) {
		fmt.Fprintf(os.Stderr, "tenon: the WebAssembly host must give the folder %q an absolute name, as with wasmtime run --dir %s::/\n", folder, folder)
		os.Exit(statusBadUsage)
	}
}

// explainCause words the error of a path that lies in no folder that the host gave.
func explainCause(err *os.PathError) error {
	if err.Op == "open" && errors.Is(err, syscall.EBADF) {
		return errors.New("the WebAssembly host was not given its folder; wasmtime takes --dir, and wazero -mount")
	}
	return plainCause{err.Err}
}
