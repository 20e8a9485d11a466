//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// cgocall calls a C function of one argument, on the thread's own stack. The runtime keeps it for packages like this.
//
//go:linkname cgocall runtime.cgocall
func cgocall(function, argument unsafe.Pointer) int32

// callFrameAddress is set in assembly, to a C function that takes a *frame.
var callFrameAddress unsafe.Pointer

// A cFunction is one whose arguments have been assigned their places.
type cFunction struct {
	address    uintptr
	parameters []passage
	stack      uintptr
	resultType reflect.Type // nil for void
	result     passage
}

func newCFunction(parameters, results []reflect.Type) (*cFunction, error) {
	f, c := new(cFunction), new(convention)
	if len(results) > 0 {
		f.resultType, f.result = results[0], c.result(results[0])
	}
	for _, t := range parameters {
		f.parameters = append(f.parameters, c.parameter(t))
	}
	if f.stack = c.stack; f.stack > maxStack {
		return nil, fmt.Errorf("its arguments take %d bytes of stack, and the limit is %d; pass a pointer", f.stack, maxStack)
	}
	return f, nil
}

// Frames are on the heap, as a goroutine's stack may move when C calls back.
var frames = sync.Pool{New: func() any { return new(frame) }}

// call returns the result, which is the zero Value for void.
func (f *cFunction) call(args []reflect.Value) (result reflect.Value) {
	fr := frames.Get().(*frame)
	fr.function, fr.used = f.address, f.stack
	copies := make([]unsafe.Pointer, 0, 8) // C gets their addresses, which the collector does not see
	for i, arg := range args {
		switch p := &f.parameters[i]; arg.Kind() {
		case reflect.String:
			text := unsafe.Pointer(cString(arg.String()))
			copies = append(copies, text)
			fr.putWord(p, uint64(uintptr(text)))
		case reflect.Struct:
			value := reflect.New(arg.Type())
			value.Elem().Set(arg)
			copies = append(copies, value.UnsafePointer())
			fr.putStruct(p, value.UnsafePointer())
		default:
			fr.putWord(p, wordOf(arg))
		}
	}
	var storage unsafe.Pointer
	if f.resultType != nil {
		pointer := reflect.New(f.resultType)
		if storage, result = pointer.UnsafePointer(), pointer.Elem(); f.result.byAddress {
			fr.putStruct(&f.result, storage)
		}
	}

	cgocall(callFrameAddress, unsafe.Pointer(fr))

	switch {
	case f.resultType == nil, f.result.byAddress:
	case result.Kind() == reflect.String:
		result.SetString(goString(fr.integers[0]))
	default:
		for _, p := range f.result.pieces {
			copy(unsafe.Slice((*byte)(storage), f.resultType.Size())[p.offset:], fr.bytes(p))
		}
	}
	frames.Put(fr)
	runtime.KeepAlive(args)
	runtime.KeepAlive(copies)
	return result
}

// wordOf widens a scalar, or gives the address of a slice.
func wordOf(v reflect.Value) uint64 {
	switch kind := v.Kind(); {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case kind == reflect.Float64:
		return math.Float64bits(v.Float())
	case kind == reflect.Float32:
		return uint64(math.Float32bits(float32(v.Float())))
	case kind != reflect.Bool:
		return uint64(v.Pointer())
	case v.Bool():
		return 1
	}
	return 0
}

func (fr *frame) bytes(p piece) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(fr), p.place)), p.size)
}

func (fr *frame) putWord(p *passage, word uint64) {
	copy(fr.bytes(p.pieces[0]), (*[8]byte)(unsafe.Pointer(&word))[:])
}

func (fr *frame) putStruct(p *passage, value unsafe.Pointer) {
	if p.byAddress {
		fr.putWord(p, uint64(uintptr(value)))
		return
	}
	for _, piece := range p.pieces {
		copy(fr.bytes(piece), unsafe.Slice((*byte)(unsafe.Add(value, piece.offset)), piece.size))
	}
}
