//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"reflect"
	"unsafe"

	"github.com/tenon/tenon/internal/align"
)

// This file and the assembly beside it are all that leans on Go's runtime and its calling convention.
// TestGoReleaseIsChecked lists what must hold.

// cgocall calls a C function of one argument on the thread's own stack, and lets other goroutines
// have the processor meanwhile. The runtime keeps it for packages like this.
//
//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(function, argument unsafe.Pointer) int32

// asmcgocall is the part of cgocall that changes stacks. The scheduler sees a goroutine that is still running.
//
//go:noescape
func asmcgocall(function, argument unsafe.Pointer) int32

// threadPointer returns the register that identifies the thread.
func threadPointer() uintptr

// callGo calls a Go function with the arguments in r and in size bytes of stack, and leaves its results there.
//
//go:noescape
func callGo(function unsafe.Pointer, r *goRegisters, stack unsafe.Pointer, size uintptr, floats bool)

// The entry points in assembly, which sets these.
var (
	callCAddress         unsafe.Pointer // void (frame *), in C's convention
	callInt32Address     unsafe.Pointer // int32_t (int32Frame *)
	enterBoundAddress    uintptr        // the code of every function that Bind returns
	enterCallbackAddress uintptr        // what every thunk jumps to
	onSignalAddress      uintptr        // a signal handler
)

// dispatchAddress is the code of dispatch, for the runtime to call. reportCrashAddress is for onSignal: a call
// by name would go through a wrapper, which the race detector instruments and a signal handler cannot run.
var dispatchAddress, reportCrashAddress uintptr

func init() {
	first, second := dispatch, reportCrash
	dispatchAddress, reportCrashAddress = **(**uintptr)(unsafe.Pointer(&first)), **(**uintptr)(unsafe.Pointer(&second))
}

// fiberRoom is how much of a stack that is not its thread's own the runtime may use in a callback.
// It assumes the same on threads that C started.
const fiberRoom = 32 << 10

// Only assembly uses these, which a linter does not read.
var _ = []any{callBound, dispatchAddress, reportCrashAddress, fiberRoom}

// maxGoStack is the most bytes of arguments and results that a callback can have on Go's stack.
const maxGoStack = 1024

// goRegisters holds the registers in which Go passes arguments and results.
type goRegisters struct {
	integers [max(goIntegers, 1)]uintptr
	floats   [max(goFloats, 1)]uint64
}

// A goFrame is the arguments or results of a call of a Go function. A place in it is an offset in the
// registers, or from goStack on, in the stack.
type goFrame struct {
	registers *goRegisters
	stack     unsafe.Pointer
}

const goStack = unsafe.Sizeof(goRegisters{})

//go:nocheckptr
func (f goFrame) at(place uintptr) unsafe.Pointer {
	if place < goStack {
		return unsafe.Add(unsafe.Pointer(f.registers), place)
	}
	return unsafe.Add(f.stack, place-goStack)
}

// A goConvention assigns values to places as Go's internal ABI does (cmd/compile/abi-internal.md).
type goConvention struct {
	integers, floats, stack uintptr
	usedFloats              bool
}

// assign returns the place of each of scalarsOf(t). A value goes wholly in registers or wholly on the stack.
func (c *goConvention) assign(t reflect.Type) []uintptr {
	scalars, after := scalarsOf(nil, t, 0), *c
	places := make([]uintptr, len(scalars))
	for i, s := range scalars {
		if s.float {
			places[i], after.floats = unsafe.Offsetof(goRegisters{}.floats)+8*after.floats, after.floats+1
		} else {
			places[i], after.integers = wordSize*after.integers, after.integers+1
		}
	}
	if after.integers <= goIntegers && after.floats <= goFloats && !hasLongArray(t) {
		*c = after
		c.usedFloats = c.usedFloats || c.floats > 0
		return places
	}
	start := align.Up(c.stack, uintptr(t.Align()))
	for i, s := range scalars {
		places[i] = goStack + start + s.offset
	}
	c.stack = start + t.Size()
	return places
}

// beginResults starts again with the registers, and goes on with the stack.
func (c *goConvention) beginResults() {
	c.integers, c.floats, c.stack = 0, 0, align.Up(c.stack, wordSize)
}

func hasLongArray(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 1 || hasLongArray(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if hasLongArray(f.Type) {
				return true
			}
		}
	default:
	}
	return false
}
