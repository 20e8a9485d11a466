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

//go:nosplit
//go:norace
func callShort(function, a0, a1, a2, a3, a4, a5 uintptr) uintptr {
	w := shortFrame{function: function, a0: a0, a1: a1, a2: a2, a3: a3, a4: a4, a5: a5}
	asmcgocall(callShortAddress, unsafe.Pointer(&w))
	return w.a0
}

//go:nosplit
//go:norace
func callShortFloats(function, a0, a1, a2, a3 uintptr, x0, x1, x2, x3 float64) (uintptr, float64) {
	w := shortFrame{x0, x1, x2, x3, function, a0, a1, a2, a3, 0, 0}
	asmcgocall(callShortAddress, unsafe.Pointer(&w))
	return w.a0, w.x0
}
