//go:build linux && (arm64 || arm)

package native

import "unsafe"

// A shortFrame is the arguments of a short call. Its results take the places of a0 and x0.
type shortFrame struct {
	x0, x1, x2, x3                   float64
	function, a0, a1, a2, a3, a4, a5 uintptr
}

// callShortAddress is set by the assembly: void (shortFrame *), in C's convention.
var callShortAddress unsafe.Pointer

// CallShort is Call for a function that neither blocks, nor calls back, nor runs for long; see [BindShort].
//
//go:uintptrescapes
//go:nosplit
//go:norace
func (f *Function) CallShort(a0, a1, a2, a3, a4, a5 uintptr) uintptr {
	w := shortFrame{function: f.address, a0: a0, a1: a1, a2: a2, a3: a3, a4: a4, a5: a5}
	// The goroutine cannot be stopped from this check to the end of the call, so it needs no slot: see gate.short.
	// Only assembly may be called in between, as even a nosplit function can be preempted in its prologue.
	if *(*uintptr)(unsafe.Pointer(&f.gate.current)) == 0 {
		panic(f.unloaded())
	}
	asmcgocall(callShortAddress, unsafe.Pointer(&w))
	return w.a0
}

// CallShortFloats is CallFloats for a function as in CallShort.
//
//go:uintptrescapes
//go:nosplit
//go:norace
func (f *Function) CallShortFloats(a0, a1, a2, a3 uintptr, x0, x1, x2, x3 float64) (uintptr, float64) {
	w := shortFrame{x0, x1, x2, x3, f.address, a0, a1, a2, a3, 0, 0}
	if *(*uintptr)(unsafe.Pointer(&f.gate.current)) == 0 {
		panic(f.unloaded())
	}
	asmcgocall(callShortAddress, unsafe.Pointer(&w))
	return w.a0, w.x0
}
