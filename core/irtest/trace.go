package irtest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// An Event is something that a program lets the world see.
type Event struct {
	What  string
	Bits  uint64
	Undef uint64
	// Poison, like the bits of Undef, may become anything when the program is transformed.
	Poison bool
}

// A Trace is what a program did.
type Trace struct {
	Events []Event
	// End is nil if the program returned, and otherwise says why it did not.
	End error
}

const (
	longestTrace = 120
	longestPause = 3000 // instructions between two events, before a loop counts as endless
)

var errLongEnough = errors.New("the trace is long enough")

// Run interprets @main, and returns what it hands to @emit, takes from @input, accesses as volatile
// and returns, up to some length. @maybe_throw throws if its argument is a multiple of 4, and @rare does nothing.
func Run(m *ir.Module) Trace { return run(m, longestPause, longestTrace) }

func run(m *ir.Module, pause, length int) (trace Trace) {
	vm, input := NewMachine(m), rand.New(rand.NewPCG(1, 2))
	record := func(what string, v Value) Value {
		bits, _ := m.UintValue(v.Const)
		trace.Events, vm.Fuel = append(trace.Events, Event{what, bits &^ v.Undef, v.Undef, vm.IsPoison(v)}), pause
		if len(trace.Events) >= length {
			vm.Stop(errLongEnough)
		}
		return v
	}
	vm.Fuel = pause
	vm.Externals["rare"] = func(*Machine, []Value) Value { return Value{} }
	vm.Externals["emit"] = func(_ *Machine, args []Value) Value { return record("emit", args[0]) }
	vm.Externals["input"] = func(*Machine, []Value) Value { return record("input", vm.Int(ir.I64, input.Int64N(64))) }
	vm.Externals["maybe_throw"] = func(_ *Machine, args []Value) Value {
		if vm.Uint(record("maybe_throw", args[0]))%4 == 0 {
			vm.Throw(Value{})
		}
		return Value{}
	}
	vm.OnInst = func(fr *Frame, i ir.Inst) {
		if info := fr.Function.Info(i); info.Flags&ir.Volatile != 0 && info.Op == ir.OpStore {
			record("volatile store", fr.Get(fr.Function.Operand(i, 0)))
		} else if info.Flags&ir.Volatile != 0 {
			record("volatile access", Value{})
		}
	}
	result, err := vm.Call(m.LookupFunction("main"))
	if trace.End = err; err == nil || errors.Is(err, ErrThrown) {
		length++
		record(fmt.Sprint("end: ", err), result)
	}
	return trace
}

// Refines returns an error unless a module does only what the program that gave a trace may do.
// After undefined behaviour in that program, anything goes.
func Refines(m *ir.Module, want Trace) error {
	if errors.Is(want.End, ErrUnknown) {
		return want.End
	}
	if len(want.Events) == 0 {
		return nil
	}
	got := run(m, 8*longestPause, len(want.Events))
	for n, a := range want.Events {
		if n == len(got.Events) {
			return fmt.Errorf("event %d should be %v, but the run ended: %w", n, a, got.End)
		}
		b := got.Events[n]
		if a.What != b.What || !a.Poison && (b.Poison || ((a.Bits^b.Bits)|b.Undef)&^a.Undef != 0) {
			return fmt.Errorf("event %d should be %v, and is %v", n, a, b)
		}
	}
	return nil
}

// SameTrace fails the test unless a module Refines a trace.
func SameTrace(t testing.TB, want Trace, m *ir.Module) {
	t.Helper()
	if err := Refines(m, want); err != nil {
		t.Fatalf("%v\n%s", err, text.String(m))
	}
}

// String returns the event as a call.
func (e Event) String() string {
	var s strings.Builder
	if e.Poison {
		return e.What + "(poison)"
	}
	fmt.Fprintf(&s, "%s(%d", e.What, int64(e.Bits))
	if e.Undef != 0 {
		fmt.Fprintf(&s, " with undefined bits %#x", e.Undef)
	}
	return s.String() + ")"
}
