package tenon

import (
	"errors"

	"github.com/tenon/tenon/codegen/wasm"
	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
	link "github.com/tenon/tenon/linker/wasm"
)

// placeLinkErrors leads each error about a symbol back to the line that declares it.
func placeLinkErrors(err error, modules []*ir.Module) error {
	errs := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok { // the list itself, not one in it
		errs = joined.Unwrap()
	}
	var list diag.List
	for _, err := range errs {
		d := &diag.Diagnostic{Message: err.Error()}
		if e, ok := errors.AsType[*link.SymbolError](err); ok {
			d = placeSymbolError(e, modules)
		}
		d.Severity = diag.Error
		list = append(list, d)
	}
	return list
}

func placeSymbolError(e *link.SymbolError, modules []*ir.Module) *diag.Diagnostic {
	message := e.Message
	if e.IsUndefined && (e.Symbol == "main" || e.Symbol == wasm.MainWithArguments) {
		return &diag.Diagnostic{Message: "no input defines main; for a module that its host calls, ask for a reactor"}
	} else if e.IsUndefined {
		message += "; link a library that defines it, such as wasi-libc, or name it as an import"
	}
	for _, m := range modules {
		if m.Source.Name == e.Object {
			offset := -1
			if g := m.Lookup(e.Symbol); g != nil {
				if f, call := mismatchedCall(m, g); f != nil && !e.IsUndefined {
					return f.ErrorAt(call, message)
				}
				offset = g.Offset()
			}
			return m.Source.At(offset, message)
		}
	}
	return &diag.Diagnostic{Position: diag.Position{File: e.Object}, Message: message}
}

// mismatchedCall returns a call that does not have the type of its callee's declaration, or nil. It is more to blame than that is.
func mismatchedCall(m *ir.Module, callee *ir.Global) (*ir.Function, ir.Inst) {
	for _, f := range m.Definitions() {
		for i := range f.AllInsts() {
			if f.Op(i).IsCall() && f.Callee(i) == callee.Value() && f.Info(i).Elem != callee.ValueType {
				return f, i
			}
		}
	}
	return nil, 0
}
