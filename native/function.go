//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"github.com/tenon/tenon/linker"
)

// A Function is a C function of a host. Its Call methods are the fastest way to call one whose
// parameters and result are integers, pointers or doubles, and are what "tenon bind" generates. They check
// nothing, and panic with [ErrUnloaded] once the function's module is unloaded.
type Function struct {
	gate    *gate
	address uintptr
	name    string
}

// Functions returns some C functions, which it links first if need be, all at once.
func (h *Host) Functions(names ...string) ([]Function, error) {
	if err := h.allowShortCalls(); err != nil {
		return nil, err
	}
	functions, _, err := h.functions(names...)
	for _, f := range functions {
		f.gate.short.Store(true)
	}
	return functions, err
}

func (h *Host) functions(names ...string) ([]Function, []linker.Symbol, error) {
	symbols, gates, err := h.resolve(names...)
	if err != nil {
		return nil, nil, err
	}
	functions := make([]Function, len(names))
	for i, symbol := range symbols {
		if !symbol.Callable || symbol.Address == 0 {
			return nil, nil, fmt.Errorf("cannot bind %s: it is not a function", names[i])
		}
		functions[i] = Function{gates[i], uintptr(symbol.Address), names[i]}
	}
	return functions, symbols, nil
}

// Address returns the function's address, to give to C.
func (f *Function) Address() uintptr { return f.address }

// The kinds of call, by what the trampoline loads and stores.
const (
	toInt32 = iota // an int32Frame; the result is the trampoline's own, so it stores nothing
	words          // a wordFrame, with the result in place of the first argument
	general        // all of a frame
	generalWithErrno
)

// Every frame starts with its function. The trampoline adds 1 to that pointer if it refuses the call: the
// thread has no record or no free slot, or the gate is closed. Each store to a frame shows in the
// time of a call, so the commonest kind has the least.
type (
	int32Frame struct {
		function   *Function
		a0, a1, a2 uintptr
	}
	// Assign its fields one by one: a literal of this size is built elsewhere and copied.
	wordFrame struct {
		function                     *Function
		kind, a0, a1, a2, a3, a4, a5 uintptr
	}
)

// Call calls the function with up to six integers or pointers; the rest are 0. A pointer that is
// converted in the argument list itself, as uintptr(unsafe.Pointer(p)), stays valid until it returns.
// Of a result that is narrower than a word, only those bits count.
//
//go:uintptrescapes
//go:nosplit
func (f *Function) Call(a0, a1, a2, a3, a4, a5 uintptr) uintptr {
	var w wordFrame
	w.function, w.kind, w.a0, w.a1, w.a2, w.a3, w.a4, w.a5 = f, words, a0, a1, a2, a3, a4, a5
	if cgocall(callCAddress, unsafe.Pointer(&w)); isRefused(w.function) {
		mustCallCounted(callCAddress, &w.function)
	}
	return w.a0
}

// CallInt32 is Call for a function of up to three arguments that returns nothing, or at most 32 bits. It is a little faster.
//
//go:uintptrescapes
//go:nosplit
func (f *Function) CallInt32(a0, a1, a2 uintptr) int32 {
	w := int32Frame{f, a0, a1, a2}
	result := cgocall(callInt32Address, unsafe.Pointer(&w))
	if isRefused(w.function) {
		return mustCallCounted(callInt32Address, &w.function)
	}
	return result
}

// CallFloats is Call for a function of up to four integers or pointers and up to four doubles, in any order: each
// kind has its own registers. Of the two results, the one of the function's kind counts.
//
//go:uintptrescapes
func (f *Function) CallFloats(a0, a1, a2, a3 uintptr, x0, x1, x2, x3 float64) (uintptr, float64) {
	var w frame
	w.function, w.kind, w.integers[0], w.integers[1], w.integers[2], w.integers[3] = f, general, a0, a1, a2, a3
	w.floats[0], w.floats[1], w.floats[2], w.floats[3] = math.Float64bits(x0), math.Float64bits(x1), math.Float64bits(x2), math.Float64bits(x3)
	if cgocall(callCAddress, unsafe.Pointer(&w)); isRefused(w.function) {
		mustCallCounted(callCAddress, &w.function)
	}
	return w.integers[0], math.Float64frombits(w.floats[0])
}

func isRefused(function *Function) bool { return uintptr(unsafe.Pointer(function))&1 != 0 }

// countedGate is always open. A call goes through it once Go has counted the call in its own gate, and needs no free slot.
var countedGate gate

// callCounted makes a call that the trampoline refused. frame is the frame's first field.
//
//go:nocheckptr
func callCounted(trampoline unsafe.Pointer, frame **Function) (int32, error) {
	f := (*Function)(unsafe.Add(unsafe.Pointer(*frame), -1))
	calls := f.gate.enter()
	if calls == nil {
		return 0, f.unloaded()
	}
	defer calls.Add(-1)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	registerThread()
	*frame = &Function{gate: &countedGate, address: f.address}
	return cgocall(trampoline, unsafe.Pointer(frame)), nil
}

//go:noinline
func mustCallCounted(trampoline unsafe.Pointer, frame **Function) int32 {
	result, err := callCounted(trampoline, frame)
	if err != nil {
		panic(err)
	}
	return result
}

//go:noinline
func (f *Function) unloaded() error { return fmt.Errorf("%s: %w", f.name, ErrUnloaded) }
