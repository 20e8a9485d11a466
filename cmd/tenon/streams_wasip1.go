package main

import "syscall"

// Go's runtime makes the standard streams non-blocking under WASI. Not every host can then wait
// for a full pipe, and the shell would get its terminal back in that state.
func init() {
	for stream := range 3 {
		_ = syscall.SetNonblock(stream, false) // a host that refuses never made it non-blocking
	}
}
