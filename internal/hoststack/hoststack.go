// Package hoststack keeps bounded recursion from overflowing the stack of a WebAssembly host.
// A Worker's holds only a few thousand frames.
package hoststack

import "runtime"

// A Guard counts the steps of a recursion. The zero value is ready.
type Guard uint8

// Step is called at each level. Now and then it yields, which in WebAssembly unwinds the host's
// stack: Go resumes from its own, one frame at a time. Elsewhere it compiles to nothing.
func (g *Guard) Step() {
	if runtime.GOARCH == "wasm" {
		if *g++; *g == 0 {
			runtime.Gosched()
		}
	}
}
