//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"reflect"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/native/cdecl"
)

// maxStack is the most bytes of arguments that a bound call can pass on the stack.
const maxStack = 512

// A frame is the registers and stack of one call in C's convention. For a call from Go, the trampoline
// loads them and then stores the registers that may hold the result. For a callback it is the other way round.
type frame struct {
	function *Function
	kind     uintptr
	integers [8]uintptr
	floats   [8]uint64
	result   uintptr // AArch64's x8: where to put a large one
	stack    unsafe.Pointer
	used     uintptr // bytes of stack
	errno    uintptr

	// For a callback.
	tailCall      uintptr // the function of one, or 0
	thunk         *atomic.Pointer[callback]
	threadPointer uintptr
}

// A place is an offset in a frame, or from cStack on, in its stack.
const cStack = unsafe.Sizeof(frame{})

// A piece is some bytes of a value, and their place.
type piece struct{ offset, size, place uintptr }

// A passage says how a value travels. An integer is first widened to a word.
type passage struct {
	pieces    []piece
	byAddress bool // the pieces are of a pointer to it
}

// A convention assigns values to places, as the procedure call standard of the machine says: the
// System V AMD64 psABI (3.2.3), AAPCS64 (6.8.2), or AAPCS with VFP registers (6.5, 7.1.2).
type convention struct {
	integers, floats uintptr // registers taken
	singles          uint32  // on 32-bit ARM, the halves of the float registers that are taken
	stack            uintptr
	variadic         bool // on 32-bit ARM, such a function takes floats as it does integers
}

// isWords reports whether the arguments so far fit a wordFrame.
func (c *convention) isWords() bool {
	return c.integers <= 6 && c.floats == 0 && c.singles == 0 && c.stack == 0
}

// A part is what one register would hold of a value.
type part struct {
	offset, size   uintptr
	float, pointer bool
}

// scalarsOf appends the numbers and pointers in a type.
func scalarsOf(parts []part, t reflect.Type, offset uintptr) []part {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			parts = scalarsOf(parts, f.Type, offset+f.Offset)
		}
	case reflect.Array:
		for i := range uintptr(t.Len()) {
			parts = scalarsOf(parts, t.Elem(), offset+i*t.Elem().Size())
		}
	case reflect.String, reflect.Slice, reflect.Interface:
		for word := uintptr(0); word < t.Size(); word += wordSize {
			parts = append(parts, part{offset: offset + word, size: wordSize, pointer: word == 0})
		}
	default:
		parts = append(parts, part{offset, t.Size(), isFloat(t), t.Kind() == reflect.Pointer || t.Kind() == reflect.UnsafePointer})
	}
	return parts
}

// partsOf divides a value among registers. It returns nil for a struct that is too large for them.
func partsOf(t reflect.Type) []part {
	switch {
	case isFloat(t):
		return []part{{size: t.Size(), float: true}}
	case isScalar(t):
		return []part{{size: max(t.Size(), wordSize)}}
	case t.Kind() != reflect.Struct:
		return []part{{size: wordSize}} // the address of a string or a slice
	case t.Size() > cdecl.MaxInRegisters:
		return nil
	}
	var scalars []cdecl.Scalar
	for _, s := range scalarsOf(nil, t, 0) {
		scalars = append(scalars, cdecl.Scalar{Offset: int64(s.offset), Size: int64(s.size), Float: s.float})
	}
	var parts []part
	for _, r := range cdecl.Registers(runtime.GOARCH, int64(t.Size()), scalars) {
		parts = append(parts, part{offset: uintptr(r.Offset), size: uintptr(r.Size), float: r.Float})
	}
	return parts
}

// result assigns a function's result. It comes before the parameters, as its address may take a register.
func (c *convention) result(t reflect.Type) passage {
	switch {
	case partsOf(t) != nil:
		return (&convention{variadic: c.variadic}).parameter(t)
	case runtime.GOARCH == "arm64":
		return passage{[]piece{{0, wordSize, unsafe.Offsetof(frame{}.result)}}, true}
	}
	return c.address()
}

func (c *convention) address() passage {
	return passage{c.parameter(reflect.TypeFor[uintptr]()).pieces, true}
}

func (c *convention) parameter(t reflect.Type) passage {
	parts := partsOf(t)
	if parts == nil && runtime.GOARCH == "arm64" {
		return c.address()
	}
	before := *c
	var pieces []piece
	for _, p := range parts {
		if place, ok := c.register(p); ok {
			pieces = append(pieces, piece{p.offset, p.size, place})
		}
	}
	if parts != nil && len(pieces) == len(parts) {
		return passage{pieces: pieces}
	}
	// A value is never split. On ARM machines, no later one takes the registers that it leaves.
	if runtime.GOARCH == "amd64" {
		*c = before
	}
	size, alignment := t.Size(), wordSize
	if t.Kind() != reflect.Struct {
		size = parts[0].size
		alignment = max(size, wordSize)
	}
	start := align.Up(c.stack, alignment)
	c.stack = align.Up(start+size, wordSize)
	return passage{pieces: []piece{{0, size, cStack + start}}}
}

// register takes the next register for a part, or all that are left if there is none to suit.
func (c *convention) register(p part) (place uintptr, ok bool) {
	const floats = unsafe.Offsetof(frame{}.floats)
	switch {
	case !p.float || c.variadic && runtime.GOARCH == "arm":
		words := align.Up(p.size, wordSize) / wordSize
		first := align.Up(c.integers, words)
		c.integers = first + words
		return unsafe.Offsetof(frame{}.integers) + first*wordSize, c.integers <= integerRegisters
	case runtime.GOARCH != "arm":
		c.floats++
		return floats + 8*(c.floats-1), c.floats <= uintptr(len(frame{}.floats))
	}
	// A single fills the gap that a double left.
	halves := p.size / 4
	for i := uintptr(0); i < 16; i += halves {
		if mask := uint32(1<<halves-1) << i; c.singles&mask == 0 {
			c.singles |= mask
			return floats + 4*i, true
		}
	}
	c.singles = ^uint32(0)
	return 0, false
}
