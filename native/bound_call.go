//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"strings"
	"unsafe"
)

// heldPointers is part of enterBound's frame, and the only part in which the collector sees pointers. It
// starts with copies of those among the arguments, and ends with room for those of a string and an error result.
type heldPointers [maxPointers + 2]unsafe.Pointer

// putPair stores a string or an interface, in which the collector will not see the pointer.
//
//go:nocheckptr
func (f goFrame) putPair(places *[2]uintptr, value unsafe.Pointer) {
	words := (*[2]uintptr)(value)
	*(*uintptr)(f.at(places[0])), *(*uintptr)(f.at(places[1])) = words[0], words[1]
}

// callBound is the body of every bound function. enterBound, in assembly, has put its arguments in r
// and on the stack, and returns the results that it leaves there.
//
//go:nocheckptr
func callBound(b *binding, r *goRegisters, stack unsafe.Pointer, held *heldPointers) {
	var (
		result string
		err    error
	)
	args := goFrame{r, stack}
	var f frame
	f.function, f.kind, f.used = &b.Function, b.kind, b.stackUsed
	if b.memory != nil {
		f.stack = unsafe.Pointer(b.memory.Get().(*uint64))
		for _, room := range b.indirect {
			*(*uintptr)(f.at(room.place)) = uintptr(f.stack) + room.offset
		}
	}
	f.fromGo(args, &b.arguments)
	if b.strings != nil || b.variadic != nil || b.stringResult != nil {
		result, err = b.callWithText(&f, args, held)
	} else {
		err = b.enter(&f)
	}
	if err == nil {
		f.toGo(args, &b.results)
		if b.errnoResult != nil {
			*(*uintptr)(args.at(b.errnoResult[0])) = f.errno
		}
	} else {
		b.fail(args, err)
	}
	if b.memory != nil {
		b.memory.Put((*uint64)(noEscape(f.stack)))
	}
	if b.stringResult != nil {
		held[maxPointers] = unsafe.Pointer(unsafe.StringData(result))
		args.putPair(b.stringResult, unsafe.Pointer(&result))
	}
	if b.errorResult != nil {
		held[maxPointers+1] = (*[2]unsafe.Pointer)(unsafe.Pointer(&err))[1]
		args.putPair(b.errorResult, unsafe.Pointer(&err))
	}
}

// noEscape returns a pointer that the compiler cannot trace back to the variable that it was read from.
func noEscape(p unsafe.Pointer) unsafe.Pointer { return unsafe.Pointer(at[byte](uintptr(p))) }

func (b *binding) enter(f *frame) (err error) {
	if b.short {
		asmcgocall(callCAddress, unsafe.Pointer(f))
	} else {
		cgocall(callCAddress, unsafe.Pointer(f))
	}
	if isRefused(f.function) {
		_, err = callCounted(callCAddress, &f.function)
	}
	return err
}

func (b *binding) fail(args goFrame, err error) {
	if b.errorResult == nil {
		panic(err)
	}
	for _, p := range b.resultPlaces {
		store(args.at(p.offset), uint8(p.size), 0)
	}
}

// callWithText is enter for a call that has strings to copy, or a variable number of arguments.
//
//go:nocheckptr
func (b *binding) callWithText(f *frame, args goFrame, held *heldPointers) (string, error) {
	for i, s := range b.strings {
		copied, err := b.terminate(unsafe.String((*byte)(held[i]), *(*int)(args.at(s.length))), s.position)
		if err != nil {
			return "", err
		}
		held[i], *(*uintptr)(f.at(s.cPlace)) = unsafe.Pointer(copied), uintptr(unsafe.Pointer(copied))
	}
	if b.variadic != nil {
		copies, err := b.addVariadic(f, unsafe.Slice(at[any](*(*uintptr)(args.at(b.variadic[0]))), *(*int)(args.at(b.variadic[1]))))
		if err != nil {
			return "", err
		}
		defer runtime.KeepAlive(copies)
	}
	if b.stringResult == nil {
		return "", b.enter(f)
	}
	// The string may be the module's own, so the module must stay until it is copied.
	calls := b.gate.enter()
	if calls == nil {
		return "", b.unloaded()
	}
	defer calls.Add(-1)
	if err := b.enter(f); err != nil {
		return "", err
	}
	return goString(f.integers[0]), nil
}

// terminate returns a copy of a string argument for C.
//
//go:noinline
func (b *binding) terminate(s string, position int) (*byte, error) {
	if strings.IndexByte(strings.TrimSuffix(s, "\x00"), 0) >= 0 {
		return nil, fmt.Errorf("%s: argument %d has a NUL in it, where C would take it to end", b.name, position)
	}
	return CString(s), nil
}

// addVariadic places the last arguments, after C's default promotions, and returns the copies of the strings.
func (b *binding) addVariadic(f *frame, rest []any) (copies []*byte, err error) {
	c := b.afterFixed
	for i, arg := range rest {
		position, word, t := len(b.cParameters)+i+1, uint64(0), reflect.TypeFor[uintptr]()
		switch v := reflect.ValueOf(arg); {
		case arg == nil:
		case v.CanInt():
			word, t = uint64(v.Int()), v.Type()
		case v.CanUint():
			word, t = v.Uint(), v.Type()
		case v.CanFloat():
			word, t = math.Float64bits(v.Float()), reflect.TypeFor[float64]()
		case v.Kind() == reflect.Bool:
			if v.Bool() {
				word = 1
			}
		case v.Kind() == reflect.String:
			copied, err := b.terminate(v.String(), position)
			if err != nil {
				return nil, err
			}
			word, copies = uint64(uintptr(unsafe.Pointer(copied))), append(copies, copied)
		case v.Kind() == reflect.Pointer || v.Kind() == reflect.UnsafePointer || v.Kind() == reflect.Slice:
			word = uint64(v.Pointer())
		default:
			return nil, fmt.Errorf("%s: argument %d is a %T, which cannot be passed to a variadic function", b.name, position, arg)
		}
		place := c.parameter(t).pieces[0]
		if c.stack > maxStack {
			return nil, fmt.Errorf("%s: %w", b.name, errTooMuchStack(c.stack))
		}
		store(f.at(place.place), uint8(place.size), word)
	}
	f.used = c.stack
	return copies, nil
}
