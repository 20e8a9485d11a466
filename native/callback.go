//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/graph"
)

// A callback is a Go function that C can call, with the plan to move its arguments and results.
type callback struct {
	function any // its second word is the closure
	*callbackPlan
}

type callbackPlan struct {
	arguments, results transfers
	floats             bool // Go passes some argument or result in a float register
	strings            []text
	tailCall           []uintptr // Go's places of that result, or nil
	stackSize          uintptr   // of Go's arguments and results
}

// maxCallbackStrings is the most string parameters that a callback can have.
const maxCallbackStrings = 16

var callbackPlans sync.Map // by reflect.Type

func planCallback(signature reflect.Type) (*callbackPlan, error) {
	if known, ok := callbackPlans.Load(signature); ok {
		return known.(*callbackPlan), nil
	}
	parameters, results := split(signature)
	results, raises := cutLast(results, reflect.TypeFor[TailCall]())
	if i := slices.IndexFunc(parameters, func(t reflect.Type) bool { return t.Kind() == reflect.Slice }); i >= 0 {
		return nil, fmt.Errorf("a %v cannot come from C; take a pointer", parameters[i])
	}
	if err := checkSignature(parameters, results); err != nil {
		return nil, err
	}
	p, c, goPlaces, result := new(callbackPlan), convention{}, goConvention{}, passage{}
	if len(results) > 0 {
		if result = c.result(results[0]); results[0].Kind() == reflect.String {
			return nil, errors.New("it returns a string, which C would have to free; return a pointer to memory that C owns")
		}
	}
	for _, t := range parameters {
		if places, passed := goPlaces.assign(t), c.parameter(t); t.Kind() == reflect.String {
			p.strings = append(p.strings, text{address: places[0], length: places[1], cPlace: passed.pieces[0].place})
		} else {
			p.arguments.add(t, places, passed)
		}
	}
	goPlaces.beginResults()
	if len(results) > 0 {
		p.results.add(results[0], goPlaces.assign(results[0]), result)
	}
	if raises {
		p.tailCall = goPlaces.assign(reflect.TypeFor[TailCall]())
	}
	if p.stackSize = align.Up(goPlaces.stack, wordSize); p.stackSize > maxGoStack || len(p.strings) > maxCallbackStrings {
		return nil, fmt.Errorf("it has more than %d bytes of arguments and results, or more than %d strings; take a pointer", maxGoStack, maxCallbackStrings)
	}
	p.floats = goPlaces.usedFloats
	callbackPlans.Store(signature, p)
	return p, nil
}

// dispatch is what the runtime calls when C calls a thunk. The frame is on C's stack.
//
//go:norace
//go:nocheckptr
func dispatch(f *frame) {
	c := f.thunk.Load()
	if c == nil {
		panic("C called a Go callback that has been freed")
	}
	t := findThread(f.threadPointer)
	if t == nil {
		c.call(f)
		return
	}
	outer, returned := t.goDepth, false
	t.goDepth = t.depth()
	defer func() {
		if !returned { // a panic is leaving the C code, whose trampoline will never return
			clear(t.slots[outer:])
		}
		t.goDepth = outer
	}()
	c.call(f)
	returned = true
}

func (c *callback) call(f *frame) {
	if c.stackSize > 0 || c.strings != nil {
		c.callWithStack(f)
	} else {
		c.invoke(f, goFrame{registers: new(goRegisters)})
	}
}

//go:nocheckptr
func (c *callback) callWithStack(f *frame) {
	var (
		stack  [maxGoStack / 8]uint64
		copies [maxCallbackStrings]string
	)
	args := goFrame{new(goRegisters), unsafe.Pointer(&stack)}
	for i, s := range c.strings {
		copies[i] = goString(*(*uintptr)(f.at(s.cPlace)))
		args.putPair(&[2]uintptr{s.address, s.length}, unsafe.Pointer(&copies[i]))
	}
	c.invoke(f, args)
	runtime.KeepAlive(&copies)
}

//go:nocheckptr
func (c *callback) invoke(f *frame, args goFrame) {
	f.toGo(args, &c.arguments)
	callGo((*[2]unsafe.Pointer)(unsafe.Pointer(&c.function))[1], args.registers, args.stack, c.stackSize, c.floats)
	if c.tailCall != nil {
		if f.tailCall = *(*uintptr)(args.at(c.tailCall[0])); f.tailCall != 0 {
			for i, place := range c.tailCall[1:] {
				f.integers[i] = *(*uintptr)(args.at(place))
			}
			return
		}
	}
	f.fromGo(args, &c.results)
}

// A thunk is a C function pointer: a few instructions that go to enterCallback with the address of target.
type thunk struct {
	target  atomic.Pointer[callback]
	address uintptr
}

// thunks are never unmapped. The one that has been free longest is used next, so that a call through
// a stale pointer is most likely to be reported.
var thunks struct {
	sync.Mutex
	pages [][]thunk
	free  []*thunk
}

func newThunk(c *callback) (*thunk, error) {
	thunks.Lock()
	defer thunks.Unlock()
	if len(thunks.free) == 0 {
		page := make([]thunk, pageSize()/uintptr(len(thunkCode)+2*int(wordSize)))
		var code []byte
		for i := range page {
			page[i].address = uintptr(len(code))
			words := [2]uintptr{uintptr(unsafe.Pointer(&page[i].target)), enterCallbackAddress}
			code = append(append(code, thunkCode...), unsafe.Slice((*byte)(unsafe.Pointer(&words)), unsafe.Sizeof(words))...)
		}
		start, err := mapCode(code)
		if err != nil {
			return nil, err
		}
		for i := range page {
			page[i].address, thunks.free = page[i].address+start, append(thunks.free, &page[i])
		}
		thunks.pages = append(thunks.pages, page)
	}
	t := thunks.free[0]
	thunks.free = thunks.free[1:]
	t.target.Store(c)
	return t, nil
}

func (t *thunk) release() {
	t.target.Store(nil)
	thunks.Lock()
	defer thunks.Unlock()
	thunks.free = append(thunks.free, t)
}

// mapCode maps machine code for the rest of the process.
func mapCode(code []byte) (uintptr, error) {
	size := uint64(len(code))
	a, err := memory.Allocate(&graph.Layout{
		Size: size, Filled: size, Align: memory.PageSize(), Reach: graph.Range{High: math.MaxUint64},
		Segments: []graph.Segment{{Use: graph.Code, Size: size}},
	})
	if err != nil {
		return 0, err
	}
	copy(a.Bytes(), code)
	return uintptr(a.Address()), a.Protect()
}

// Callback returns a C function pointer to a Go function, which is valid until [Host.FreeCallback] or Close.
// The function's parameters and result may be booleans, integers, floats, pointers and, on 64-bit machines,
// structs; parameters may also be strings, which are copied. Any thread may call it, on any stack.
//
// It must not panic, and no C++ exception or longjmp may pass through it. To raise an error in C, give
// it a [TailCall] as a last result.
func (h *Host) Callback(function any) (uintptr, error) {
	value := reflect.ValueOf(function)
	if value.Kind() != reflect.Func || value.IsNil() {
		return 0, errors.New("a callback must be a function")
	}
	plan, err := planCallback(value.Type())
	if err != nil {
		return 0, fmt.Errorf("cannot offer a %v to C: %w", value.Type(), err)
	}
	if err := h.enter(); err != nil {
		return 0, err
	}
	defer h.lock.unlock()
	t, err := newThunk(&callback{function, plan})
	if err != nil {
		return 0, err
	}
	h.callbacks[t.address] = t
	return t.address, nil
}

// FreeCallback ends a function pointer that Callback returned. Calls that have begun finish; C must make no more.
func (h *Host) FreeCallback(address uintptr) error {
	if err := h.enter(); err != nil {
		return err
	}
	defer h.lock.unlock()
	t := h.callbacks[address]
	if t == nil {
		return fmt.Errorf("%#x is not a callback of this host", address)
	}
	delete(h.callbacks, address)
	t.release()
	return nil
}

// Define offers a Go function, as for [Host.Callback], to the code that is linked from now on.
// It takes the place of a shared library's symbol with the same name.
func (h *Host) Define(name string, function any) error {
	address, err := h.Callback(function)
	if err != nil {
		return err
	}
	if err = h.DefineAddress(name, address); err != nil {
		_ = h.FreeCallback(address) // it fails only if Close has freed it
	}
	return err
}

// DefineAddress gives a name to an address, such as that of pinned Go memory, for the code that is linked from now on.
func (h *Host) DefineAddress(name string, address uintptr) error {
	if err := h.enter(); err != nil {
		return err
	}
	defer h.lock.unlock()
	return h.main.DefineAbsolute(linker.Absolute{Name: name, Definition: graph.Definition{Address: uint64(address)}})
}
