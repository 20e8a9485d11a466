package irtest

import (
	"errors"
	"fmt"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// A Machine interprets a module by the rules of LangRef. It tracks poison, undefined bits, and
// the bounds, alignment and lifetime of each object. It stops with an error at undefined
// behaviour, and at anything that it does not know. Arithmetic is package fold's.
type Machine struct {
	Module *ir.Module
	// Externals stand in for declared functions, by name. They come before the intrinsics and
	// the malloc, calloc and free that the machine knows.
	Externals map[string]External
	// OnInst, if set, is called before each instruction but a phi or a debug record.
	OnInst func(fr *Frame, i ir.Inst)
	// OnAccess, if set, is called for each valid read or write of memory.
	OnAccess func(Access)
	// Fuel is how many more instructions may run before ErrOutOfFuel.
	Fuel int

	top     *Frame
	objects []*Object // by address
	globals map[ir.Value]*Object
}

// An External is a function written in Go. It may call the methods of the machine.
type External func(vm *Machine, args []Value) Value

// NewMachine returns a machine with fuel for ten million instructions.
func NewMachine(m *ir.Module) *Machine {
	return &Machine{Module: m, Externals: map[string]External{}, Fuel: 10_000_000, globals: map[ir.Value]*Object{}}
}

// The ways in which a call can fail to return. Test for them with errors.Is.
var (
	ErrUndefined = errors.New("undefined behaviour")
	ErrUnknown   = errors.New("not known to the interpreter")
	ErrOutOfFuel = errors.New("out of fuel")
	ErrThrown    = errors.New("uncaught exception")
)

// A halt and an exception travel up Go's stack as panics.
type (
	halt      struct{ err error }
	exception struct{ payload Value }
)

// Call runs a function. After an error other than ErrThrown, the machine is of no more use.
func (vm *Machine) Call(f *ir.Function, args ...Value) (result Value, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case halt:
			err = r.err
		case exception:
			err = ErrThrown
		default:
			panic(r)
		}
	}()
	return vm.Invoke(f, args...), nil
}

// Stop ends the run, from an External or a hook. Call returns the error, with the instruction at hand.
func (vm *Machine) Stop(err error) {
	if fr := vm.top; fr != nil && fr.At != 0 {
		err = fmt.Errorf("%w\n\tin @%s at %s", err, fr.Function.Name(), text.InstString(fr.Function, fr.At))
	}
	panic(halt{err})
}

// Throw unwinds from an External to the nearest invoke. Every landingpad takes the exception,
// and gives the pointer and a selector of 1.
func (vm *Machine) Throw(pointer Value) {
	panic(exception{Value{Members: []Value{pointer, vm.Int(ir.I32, 1)}}})
}

func (vm *Machine) undefined(format string, args ...any) {
	vm.Stop(fmt.Errorf("%w: %s", ErrUndefined, fmt.Sprintf(format, args...)))
}

func (vm *Machine) unknown(what string) { vm.Stop(fmt.Errorf("%w: %s", ErrUnknown, what)) }

// A Frame is one call of a function.
type Frame struct {
	Function *ir.Function
	Caller   *Frame
	// At is the instruction at hand.
	At ir.Inst

	vm      *Machine
	args    []Value
	values  []Value
	objects []*Object
	depth   int
}

// Top returns the innermost call.
func (vm *Machine) Top() *Frame { return vm.top }

const maxDepth = 10_000

// Invoke is Call for use inside an External: errors and exceptions pass through it.
func (vm *Machine) Invoke(f *ir.Function, args ...Value) Value {
	for {
		if f.IsDeclaration() {
			return vm.callDeclared(f, args)
		}
		result, next, nextArgs := vm.enter(f, args)
		if next == nil {
			return result
		}
		f, args = next, nextArgs
	}
}

// enter runs a body. If that ends in a musttail call, it returns the call to make once the frame is gone.
func (vm *Machine) enter(f *ir.Function, args []Value) (result Value, next *ir.Function, nextArgs []Value) {
	fr := &Frame{Function: f, Caller: vm.top, vm: vm, args: args, values: make([]Value, f.NumInsts())}
	if fr.Caller != nil {
		if fr.depth = fr.Caller.depth + 1; fr.depth > maxDepth {
			vm.Stop(ErrOutOfFuel)
		}
	}
	vm.top = fr
	defer func() {
		vm.top = fr.Caller
		fr.release(0)
	}()
	fr.takeArguments()
	for from, b := ir.Block(0), f.Entry(); ; {
		var incoming []Value
		for phi := range f.Phis(b) {
			incoming = append(incoming, fr.Get(f.IncomingFrom(phi, from)))
		}
		for i := range f.Insts(b) {
			switch op := f.Op(i); {
			case op == ir.OpPhi:
				fr.values[i], incoming = incoming[0], incoming[1:]
			case op.IsDebug():
			case fr.step(i).Flags&ir.MustTail != 0:
				next, nextArgs = fr.prepareCall(i)
				return Value{}, next, nextArgs
			case op == ir.OpRet:
				return fr.result(i), nil, nil
			case op.IsTerminator():
				from, b = b, fr.successor(i)
			default:
				fr.values[i] = fr.execute(i)
			}
		}
	}
}

func (fr *Frame) step(i ir.Inst) *ir.Info {
	fr.At = i
	if fr.vm.Fuel--; fr.vm.Fuel < 0 {
		fr.vm.Stop(ErrOutOfFuel)
	}
	if fr.vm.OnInst != nil {
		fr.vm.OnInst(fr, i)
	}
	return fr.Function.Info(i)
}

// release ends the lives of all but the first n of the frame's objects.
func (fr *Frame) release(n int) {
	for _, o := range fr.objects[n:] {
		o.Live, o.released, o.bytes = false, true, nil
	}
	fr.objects = fr.objects[:n]
}

// Get returns the value of an operand.
func (fr *Frame) Get(v ir.Value) Value {
	switch v.Kind() {
	case ir.ValueInst:
		return fr.values[v.Index()]
	case ir.ValueArg:
		return fr.args[v.Index()]
	case ir.ValueConst:
		return fr.vm.Constant(v)
	}
	return Value{}
}

func (fr *Frame) result(ret ir.Inst) Value {
	f := fr.Function
	if len(f.Operands(ret)) == 0 {
		return Value{}
	}
	return fr.vm.applyAttrs(f.Module.ResultAttrs(f.Attrs), f.ResultType(), fr.Get(f.Operand(ret, 0)))
}

func (fr *Frame) successor(i ir.Inst) ir.Block {
	vm, operands := fr.vm, fr.Function.Operands(i)
	switch fr.Function.Op(i) {
	case ir.OpBr:
		if len(operands) == 1 {
			return operands[0].Block()
		}
		return operands[2-vm.Uint(fr.Get(operands[0]))].Block()
	case ir.OpSwitch:
		on := fr.Get(operands[0])
		vm.requireDefined(on)
		for n := 2; n < len(operands); n += 2 {
			if operands[n] == on.Const {
				return operands[n+1].Block()
			}
		}
		return operands[1].Block()
	case ir.OpInvoke:
		return fr.invoke(i)
	case ir.OpResume:
		panic(exception{fr.Get(operands[0])})
	case ir.OpUnreachable:
		vm.undefined("unreachable was reached")
	}
	vm.unknown("this terminator")
	return 0
}
