//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ebitengine/purego"

	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/graph"
)

// A callback is a C entry point for Go functions of one type. purego has only 2,000 and never frees
// one, so those of a closed host are used again.
type callback struct {
	signature reflect.Type
	address   uintptr
	function  atomic.Pointer[reflect.Value]
}

var idleCallbacks struct {
	sync.Mutex
	byType map[reflect.Type][]*callback
}

func newCallback(signature reflect.Type) (*callback, error) {
	idleCallbacks.Lock()
	defer idleCallbacks.Unlock()
	if idle := idleCallbacks.byType[signature]; len(idle) > 0 {
		idleCallbacks.byType[signature] = idle[:len(idle)-1]
		return idle[len(idle)-1], nil
	}
	parameters, results := split(signature)
	if err := checkSignature(signature, results); err != nil {
		return nil, err
	}
	if len(results) == 1 && (!isScalar(results[0]) || isFloat(results[0]) || results[0].Size() > wordSize) {
		return nil, fmt.Errorf("it returns %v, and a Go function can give C only an integer or pointer of up to a word", results[0])
	}
	var floats []reflect.Kind
	for i, t := range parameters {
		switch t.Kind() {
		case reflect.Float32, reflect.Float64:
			floats = append(floats, t.Kind())
		case reflect.String:
			parameters[i] = reflect.TypeFor[uintptr]()
		case reflect.Slice, reflect.Struct:
			return nil, fmt.Errorf("a %v cannot come from C; take a pointer", t)
		default:
		}
	}
	if runtime.GOARCH == "arm" && (len(floats) > 8 || len(slices.Compact(floats)) > 1) {
		return nil, errors.New("on 32-bit ARM, the float parameters must be of one type, and at most 8")
	}
	c := &callback{signature: signature}
	entry := reflect.MakeFunc(reflect.FuncOf(parameters, results, false), func(args []reflect.Value) []reflect.Value {
		for i := range args {
			if t := signature.In(i); t.Kind() == reflect.String {
				args[i] = reflect.ValueOf(goString(uintptr(args[i].Uint()))).Convert(t)
			}
		}
		return c.function.Load().Call(args)
	})
	return c, refused(func() { c.address = purego.NewCallback(entry.Interface()) })
}

// refused returns what purego panics with when it cannot handle a signature.
func refused(register func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = errors.New(strings.TrimPrefix(fmt.Sprint(r), "purego: "))
		}
	}()
	register()
	return nil
}

func releaseCallbacks(callbacks []*callback) {
	idleCallbacks.Lock()
	defer idleCallbacks.Unlock()
	for _, c := range callbacks {
		if idleCallbacks.byType == nil {
			idleCallbacks.byType = map[reflect.Type][]*callback{}
		}
		idleCallbacks.byType[c.signature] = append(idleCallbacks.byType[c.signature], c)
	}
}

// Callback returns a C function pointer to a Go function, which is valid until the host is closed.
// The function's parameters may be booleans, integers, floats, pointers and strings, and its result
// an integer, boolean or pointer. Any thread may call it. It must not panic, and no C++ exception or
// longjmp may pass through it. A process can have 2,000 callbacks at a time.
func (h *Host) Callback(function any) (uintptr, error) {
	value := reflect.ValueOf(function)
	if value.Kind() != reflect.Func || value.IsNil() {
		return 0, errors.New("a callback must be a function")
	}
	if err := h.enter(); err != nil {
		return 0, err
	}
	defer h.lock.unlock()
	c, err := newCallback(value.Type())
	if err != nil {
		return 0, fmt.Errorf("cannot offer a %v to C: %w", value.Type(), err)
	}
	c.function.Store(&value)
	h.callbacks = append(h.callbacks, c)
	return c.address, nil
}

// Define offers a Go function, as for [Host.Callback], to the code that is linked from now on.
// It takes the place of a shared library's symbol with the same name.
func (h *Host) Define(name string, function any) error {
	address, err := h.Callback(function)
	if err != nil {
		return err
	}
	return h.DefineAddress(name, address)
}

// DefineAddress gives a name to an address, such as that of pinned Go memory, for the code that is linked from now on.
func (h *Host) DefineAddress(name string, address uintptr) error {
	if err := h.enter(); err != nil {
		return err
	}
	defer h.lock.unlock()
	return h.main.DefineAbsolute(linker.Absolute{Name: name, Definition: graph.Definition{Address: uint64(address)}})
}
