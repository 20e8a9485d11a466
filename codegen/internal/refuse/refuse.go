// Package refuse lets any depth of the code generator give up on a construct that it has no code for.
package refuse

import (
	"fmt"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
)

// An Error says that valid IR holds something that the code generator has no code for.
type Error struct {
	// Construct names it, as in "the type ppc_fp128".
	Construct string
	// Diagnostic has the place, the function and the whole message.
	Diagnostic *diag.Diagnostic
}

func (e *Error) Error() string { return e.Diagnostic.Error() }

// Unwrap returns the diagnostic.
func (e *Error) Unwrap() error { return e.Diagnostic }

type construct string

// Construct stops the work under way, up to the nearest deferred Catch.
func Construct(format string, args ...any) { panic(construct(fmt.Sprintf(format, args...))) }

// Catch must be deferred. It turns a refusal into an *Error at a global, or at the module if g is nil.
func Catch(err *error, m *ir.Module, g *ir.Global) {
	switch r := recover().(type) {
	case nil:
	case construct:
		message := "Tenon's code generator does not support " + string(r)
		var d *diag.Diagnostic
		switch {
		case g == nil:
			d = m.Source.At(-1, message)
		case g.Function() != nil:
			d = g.Function().ErrorAt(0, message)
		default:
			d = m.Source.At(g.Offset(), "in @"+g.Name()+": "+message)
		}
		*err = &Error{Construct: string(r), Diagnostic: d}
	default:
		panic(r)
	}
}
