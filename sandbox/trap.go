package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tetratelabs/wazero/sys"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/internal/symname"
)

// The causes of a trap, beside a context's errors and those that imports return.
var (
	ErrStack  = errors.New("stack overflow")
	ErrMemory = errors.New("out of memory")
	// ErrFault is anything else that WebAssembly forbids, and abort.
	ErrFault = errors.New("trap")

	errStopped = errors.New("stopped")
)

// A Trap is the abnormal end of a program.
type Trap struct {
	Cause  error
	Detail string
	// Functions is the top of the call stack, innermost first.
	Functions []string
}

func (t *Trap) Error() string {
	message := t.Cause.Error()
	if errors.Is(t.Cause, context.DeadlineExceeded) {
		message = "the time limit was reached"
	}
	if t.Detail != "" {
		message += ": " + t.Detail
	}
	const mostShown = 8
	for i, name := range t.Functions[:min(len(t.Functions), mostShown)] {
		if i == 0 || name != t.Functions[i-1] {
			message += "\n  in " + diag.Printable(symname.Demangle(name))
		}
	}
	return message
}

// Unwrap returns the Cause.
func (t *Trap) Unwrap() error { return t.Cause }

// Exit is the error of a call in which the program called exit. It is the status.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("the program exited with status %d", int(e)) }

// outOfMemoryFunction is where the built-in C library traps when memory cannot grow.
const outOfMemoryFunction = "__out_of_memory"

// explain turns wazero's error into an Exit or a Trap.
func (in *Instance) explain(ctx context.Context, err error) error {
	if exit, ok := errors.AsType[*sys.ExitError](err); ok {
		return Exit(int32(exit.ExitCode()))
	}
	message, trace, _ := strings.Cut(err.Error(), "\nwasm stack trace:\n")
	message = strings.TrimPrefix(message, "wasm error: ")
	functions := functionsOf(trace)
	t, isOwn := errors.AsType[*Trap](err)
	switch stackPointer := in.module.ExportedGlobal("__stack_pointer"); {
	case isOwn:
	case errors.Is(err, errStopped), ctx.Err() != nil && message == "unreachable":
		t = &Trap{Cause: context.Cause(ctx)}
	case message == "stack overflow":
		t = &Trap{Cause: ErrStack, Detail: "calls nest too deeply"}
	case stackPointer != nil && int32(stackPointer.Get()) < 0:
		t = &Trap{Cause: ErrStack, Detail: "the stack in memory is full"}
	case len(functions) > 0 && functions[0] == outOfMemoryFunction:
		t = &Trap{Cause: ErrMemory}
	case len(functions) > 0 && functions[0] == "abort":
		t = &Trap{Cause: ErrFault, Detail: "abort was called"}
	default:
		t = &Trap{Cause: ErrFault, Detail: message}
	}
	if t.Functions == nil {
		t.Functions = functions
	}
	return t
}

// functionsOf reads a stack trace, whose lines are like "\tmodule.function(i32,i32) i64".
func functionsOf(trace string) (names []string) {
	for line := range strings.Lines(trace) {
		start, end := strings.IndexByte(line, '.'), strings.LastIndexByte(line, '(')
		if start < 0 || end < start {
			break
		}
		// Those that metering adds have no name, and appear as $ and their index.
		if name := line[start+1 : end]; names != nil || !strings.HasPrefix(name, "$") {
			names = append(names, name)
		}
	}
	return names
}
