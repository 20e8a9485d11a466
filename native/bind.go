//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"github.com/tenon/tenon/internal/align"
)

// Bind returns a C function of the host as a Go function of type F, linking it first if need be.
// If the function was compiled with debug information, F is checked against its declaration.
//
// Parameters and the result may be booleans, integers, floats, pointers, unsafe.Pointer and strings;
// parameters may also be slices, which pass their first element's address. On 64-bit machines they
// may be structs of numbers and pointers. A string is copied each way; nothing else allocates.
// For a variadic function, end the parameters with ...any, which takes all of these but structs.
// Go memory stays in place until the call returns; use a [runtime.Pinner] if C keeps it,
// or finds it through other Go memory. Function values are refused: pass what [Host.Callback] returns.
//
// After the C result, if there is one, F may return a [syscall.Errno], which is errno as the call left
// it, and then an error. The error is [ErrUnloaded], or reports an argument that C cannot be given, such
// as a string with a NUL in it; a function that does not return one panics with it.
func Bind[F any](h *Host, name string) (F, error) {
	return asFunc[F](h.bind(name, reflect.TypeFor[F](), false))
}

// BindShort is [Bind] for a function that neither blocks, nor calls back into Go, nor runs for more
// than some microseconds. Its calls skip the hand-off to Go's scheduler, so while one runs, its
// processor runs no other goroutine and a garbage collection cannot start. A callback ends the process.
func BindShort[F any](h *Host, name string) (F, error) {
	return asFunc[F](h.bind(name, reflect.TypeFor[F](), true))
}

// As is [Bind] for a function that is linked already. It does not check F against debug information.
func As[F any](f *Function) (F, error) { return asFunc[F](newBinding(f, reflect.TypeFor[F](), false)) }

// AsShort is [As] for a function as in [BindShort].
func AsShort[F any](f *Function) (F, error) {
	return asFunc[F](newBinding(f, reflect.TypeFor[F](), true))
}

// asFunc makes a function of a binding. A Go function value is a pointer to a closure, which starts with its code's address.
func asFunc[F any](b *binding, err error) (function F, _ error) {
	if err == nil {
		*(**binding)(unsafe.Pointer(&function)) = b
	}
	return function, err
}

func (h *Host) bind(name string, signature reflect.Type, short bool) (*binding, error) {
	b, err := newBinding(&Function{name: name}, signature, short)
	if err != nil {
		return nil, err
	}
	if short {
		if err := h.allowShortCalls(); err != nil {
			return nil, err
		}
	}
	functions, symbols, err := h.functions(name)
	if err != nil {
		return nil, err
	}
	b.Function = functions[0]
	if err := b.checkAgainst(h.declarationOf(name, symbols[0])); err != nil {
		return nil, fmt.Errorf("cannot bind %s as a %v: %w", name, signature, err)
	}
	return b, nil
}

// BindAddress is [Bind] for a function pointer that C gave. It does not check F against debug information.
func BindAddress[F any](h *Host, address uintptr) (function F, err error) {
	if address == 0 {
		return function, errors.New("cannot bind a null function pointer")
	}
	if err := h.enter(); err != nil {
		return function, err
	}
	defer h.lock.unlock()
	f := &Function{&h.gate, address, fmt.Sprintf("the function at %#x", address)}
	if u := h.units.at(address); u != nil && h.owners[u.job.Tracker()] != nil {
		f.gate = &h.owners[u.job.Tracker()].gate
	}
	return As[F](f)
}

// Variable returns a pointer to a C variable of the host, linking it first if need be. The pointer
// must not be used after the variable's module is unloaded, nor be given a Go pointer that is not pinned.
func Variable[T any](h *Host, name string) (*T, error) {
	symbols, _, err := h.resolve(name)
	if err != nil {
		return nil, err
	}
	if t, size := reflect.TypeFor[T](), symbols[0].Size; size != 0 && uint64(t.Size()) > size {
		return nil, fmt.Errorf("%s has %d bytes, and a %v needs %d", name, size, t, t.Size())
	}
	return at[T](uintptr(symbols[0].Address)), nil
}

// maxPointers is the most pointers, strings and slices that the arguments of a call can have.
const maxPointers = 32

// A binding is the closure of a bound function: a plan to move its arguments and results between the
// places where Go and C have them.
type binding struct {
	code   uintptr // enterBoundAddress
	floats bool    // Go passes some argument or result in a float register
	Function
	short bool
	kind  uintptr

	arguments, results transfers
	pointers           []uintptr // Go's places of the strings' addresses, and then of the other pointers
	strings            []text
	// Structs that C takes or returns by address get room in memory that does not move, after the stack arguments.
	indirect  []struct{ place, offset uintptr }
	stackUsed uintptr
	memory    *sync.Pool // nil if the call needs none

	// Go's places of these, or nil.
	variadic, errnoResult     []uintptr
	stringResult, errorResult *[2]uintptr
	afterFixed                convention
	resultPlaces              []part // all of them, with Go's place as the offset

	cParameters []reflect.Type
	cResult     reflect.Type // nil for void
}

func newBinding(f *Function, signature reflect.Type, short bool) (*binding, error) {
	b := &binding{code: enterBoundAddress, Function: *f, short: short, kind: general}
	if err := b.plan(signature); err != nil {
		return nil, fmt.Errorf("cannot bind %s: %w", f.name, err)
	}
	return b, nil
}

func (b *binding) plan(signature reflect.Type) error {
	if signature.Kind() != reflect.Func {
		return fmt.Errorf("%v is not a function type", signature)
	}
	parameters, results := split(signature)
	results, hasError := cutLast(results, reflect.TypeFor[error]())
	results, hasErrno := cutLast(results, reflect.TypeFor[syscall.Errno]())
	if signature.IsVariadic() {
		var ok bool
		if parameters, ok = cutLast(parameters, reflect.TypeFor[[]any]()); !ok {
			return errors.New("the last parameter of a variadic function must be ...any")
		}
	}
	if err := checkSignature(parameters, results); err != nil {
		return err
	}
	b.cParameters = parameters
	c, goPlaces, memory := convention{variadic: signature.IsVariadic()}, goConvention{}, uintptr(maxStack)
	makeRoom := func(t reflect.Type, p passage) passage {
		if p.byAddress {
			b.indirect, memory = append(b.indirect, struct{ place, offset uintptr }{p.pieces[0].place, memory}), align.Up(memory+t.Size(), 16)
		}
		return p
	}
	var result passage
	if len(results) > 0 {
		b.cResult, result = results[0], makeRoom(results[0], c.result(results[0]))
	}
	for i, t := range parameters {
		b.planParameter(i+1, t, goPlaces.assign(t), makeRoom(t, c.parameter(t)))
	}
	if signature.IsVariadic() {
		b.variadic, b.afterFixed = goPlaces.assign(reflect.TypeFor[[]any]()), c
		b.pointers = append(b.pointers, b.variadic[0])
	}

	goPlaces.beginResults()
	assignResult := func(t reflect.Type) []uintptr {
		places := goPlaces.assign(t)
		for i, s := range scalarsOf(nil, t, 0) {
			b.resultPlaces = append(b.resultPlaces, part{offset: places[i], size: s.size})
		}
		return places
	}
	if t := b.cResult; t != nil && t.Kind() == reflect.String {
		b.stringResult = (*[2]uintptr)(assignResult(t))
	} else if t != nil {
		b.results.add(t, assignResult(t), result)
	}
	if hasErrno {
		b.errnoResult, b.kind = assignResult(reflect.TypeFor[syscall.Errno]()), generalWithErrno
	}
	if hasError {
		b.errorResult = (*[2]uintptr)(assignResult(reflect.TypeFor[error]()))
	}

	if b.floats, b.stackUsed = goPlaces.usedFloats, c.stack; b.stackUsed > maxStack {
		return errTooMuchStack(c.stack)
	}
	if len(b.pointers) > maxPointers {
		return fmt.Errorf("its arguments have %d pointers, and the limit is %d; pass a pointer to a struct", len(b.pointers), maxPointers)
	}
	if b.kind == general && c.isWords() && (b.cResult == nil || b.cResult.Kind() != reflect.Struct && !isFloat(b.cResult) && b.cResult.Size() <= 8) && b.variadic == nil {
		b.kind = words
	}
	if b.stackUsed > 0 || b.indirect != nil || b.variadic != nil {
		b.memory = &sync.Pool{New: func() any { return &make([]uint64, memory/8)[0] }}
	}
	return nil
}

func errTooMuchStack(size uintptr) error {
	return fmt.Errorf("its arguments take %d bytes of stack, and the limit is %d; pass a pointer", size, maxStack)
}

func (b *binding) planParameter(position int, t reflect.Type, goPlaces []uintptr, p passage) {
	if t.Kind() == reflect.String {
		b.pointers = slices.Insert(b.pointers, len(b.strings), goPlaces[0])
		b.strings = append(b.strings, text{goPlaces[0], goPlaces[1], p.pieces[0].place, position})
		return
	}
	for i, s := range scalarsOf(nil, t, 0) {
		if s.pointer {
			b.pointers = append(b.pointers, goPlaces[i])
		}
	}
	b.arguments.add(t, goPlaces, p)
}
