package native

import "unsafe"

// These call a C function on the thread's own stack, without telling the scheduler.
func callShort(function, a0, a1, a2, a3, a4, a5 uintptr) uintptr
func callShortFloats(function, a0, a1, a2, a3 uintptr, x0, x1, x2, x3 float64) (word uintptr, float float64)

// CallShort is Call for a function that neither blocks, nor calls back, nor runs for long; see [BindShort].
//
//go:uintptrescapes
//go:nosplit
//go:norace
func (f *Function) CallShort(a0, a1, a2, a3, a4, a5 uintptr) uintptr {
	// The goroutine cannot be stopped from this check to the end of the call, so it needs no slot: see gate.short.
	// Only assembly may be called in between, as even a nosplit function can be preempted in its prologue.
	if *(*uintptr)(unsafe.Pointer(&f.gate.current)) == 0 {
		panic(f.unloaded())
	}
	return callShort(f.address, a0, a1, a2, a3, a4, a5)
}

// CallShortFloats is CallFloats for a function as in CallShort.
//
//go:uintptrescapes
//go:nosplit
//go:norace
func (f *Function) CallShortFloats(a0, a1, a2, a3 uintptr, x0, x1, x2, x3 float64) (uintptr, float64) {
	if *(*uintptr)(unsafe.Pointer(&f.gate.current)) == 0 {
		panic(f.unloaded())
	}
	return callShortFloats(f.address, a0, a1, a2, a3, x0, x1, x2, x3)
}
