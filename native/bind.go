//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"unsafe"
)

// Bind returns a C function of the host as a Go function of type F, linking it first if need be.
// Nothing can check that F matches the C declaration.
//
// Parameters and the result may be booleans, integers, floats, pointers, unsafe.Pointer and strings;
// parameters may also be slices, which pass their first element's address. On 64-bit machines they
// may be structs of numbers and pointers. A string is copied each way.
// Go memory stays in place until the call returns; use a [runtime.Pinner] if C keeps it,
// or finds it through other Go memory. Variadic functions are refused, and so are function values:
// pass what [Host.Callback] returns.
//
// After the C result, if there is one, F may return a [syscall.Errno], which is errno as the call left
// it, and then an error. The error is [ErrUnloaded], or reports a string with a NUL in it; a function
// that does not return one panics with it.
func Bind[F any](h *Host, name string) (function F, err error) {
	value, err := h.bind(name, reflect.TypeFor[F]())
	if err != nil {
		return function, err
	}
	return value.Interface().(F), nil
}

func (h *Host) bind(name string, signature reflect.Type) (function reflect.Value, err error) {
	b, err := newBinding(signature)
	if err != nil {
		return function, fmt.Errorf("cannot bind %s: %w", name, err)
	}
	symbol, gate, err := h.resolve(name)
	if err != nil {
		return function, err
	}
	if !symbol.Callable || symbol.Address == 0 {
		return function, fmt.Errorf("cannot bind %s: it is not a function", name)
	}
	b.name, b.gate, b.function.address = name, gate, uintptr(symbol.Address)
	return reflect.MakeFunc(signature, b.call), nil
}

// Variable returns a pointer to a C variable of the host, linking it first if need be. The pointer
// must not be used after the variable's module is unloaded, nor be given a Go pointer that is not pinned.
func Variable[T any](h *Host, name string) (*T, error) {
	symbol, _, err := h.resolve(name)
	if err != nil {
		return nil, err
	}
	if t := reflect.TypeFor[T](); symbol.Size != 0 && uint64(t.Size()) > symbol.Size {
		return nil, fmt.Errorf("%s has %d bytes, and a %v needs %d", name, symbol.Size, t, t.Size())
	}
	return at[T](uintptr(symbol.Address)), nil
}

// String returns a copy of a NUL-terminated C string, or "" for a null pointer.
func String(p unsafe.Pointer) string { return goString(uintptr(p)) }

var noError = reflect.Zero(reflect.TypeFor[error]())

type binding struct {
	name               string
	gate               *gate
	signature          reflect.Type
	function           *cFunction
	strings            []int // the parameters that are
	hasErrno, hasError bool
	errnoLocation      uintptr
}

func newBinding(signature reflect.Type) (*binding, error) {
	if signature.Kind() != reflect.Func {
		return nil, fmt.Errorf("%v is not a function type", signature)
	}
	b := &binding{signature: signature}
	parameters, results := split(signature)
	strip := func(t reflect.Type) bool {
		last := len(results) - 1
		if last < 0 || results[last] != t {
			return false
		}
		results = results[:last]
		return true
	}
	b.hasError = strip(reflect.TypeFor[error]())
	if b.hasErrno = strip(reflect.TypeFor[syscall.Errno]()); b.hasErrno {
		b.errnoLocation = libc("__errno_location")
	}
	for i, t := range parameters {
		if t.Kind() == reflect.String {
			b.strings = append(b.strings, i)
		}
	}
	if err := checkSignature(signature, results); err != nil {
		return nil, err
	}
	var err error
	b.function, err = newCFunction(parameters, results)
	return b, err
}

func (b *binding) call(args []reflect.Value) []reflect.Value {
	for _, i := range b.strings {
		if strings.IndexByte(strings.TrimSuffix(args[i].String(), "\x00"), 0) >= 0 {
			return b.fail(fmt.Errorf("%s: argument %d has a NUL in it, where C would take it to end", b.name, i+1))
		}
	}
	calls := b.gate.enter()
	if calls == nil {
		return b.fail(fmt.Errorf("%s: %w", b.name, ErrUnloaded))
	}
	defer calls.Add(-1)
	var errno *int32
	if b.hasErrno {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		errno = at[int32](call(b.errnoLocation))
		*errno = 0
	}
	result := b.function.call(args)
	results := args[:0] // to save an allocation
	if result.IsValid() {
		results = append(results, result)
	}
	if b.hasErrno {
		results = append(results, reflect.ValueOf(syscall.Errno(*errno)))
	}
	if b.hasError {
		results = append(results, noError)
	}
	return results
}

func (b *binding) fail(err error) []reflect.Value {
	if !b.hasError {
		panic(err)
	}
	results := make([]reflect.Value, b.signature.NumOut())
	for i := range results {
		results[i] = reflect.Zero(b.signature.Out(i))
	}
	results[len(results)-1] = reflect.ValueOf(&err).Elem()
	return results
}
