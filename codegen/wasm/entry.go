package wasm

import (
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
)

// A call in WebAssembly must have its callee's exact type, so start-up code calls main by one of two other names.
const (
	MainWithoutArguments = "__main_void"
	MainWithArguments    = "__main_argc_argv"
)

// addEntryPoints adds the functions through which start-up code reaches main and the destructors.
func addEntryPoints(m *ir.Module) error {
	registerDestructors(m)
	main := m.LookupFunction("main")
	if main == nil || !main.IsEmitted() || main.Linkage.IsLocal() || m.Lookup(MainWithoutArguments) != nil || m.Lookup(MainWithArguments) != nil {
		return nil
	}
	params, result := main.ParamTypes(), main.ResultType()
	isValid := len(params) <= 3 && (result == ir.Void || m.IsInt(result))
	for n, t := range params {
		isValid = isValid && (n == 0 && m.IsInt(t) || n > 0 && t == ir.Ptr)
	}
	if !isValid {
		return main.ErrorAt(0, "main must return an integer or nothing, and take nothing or argc and argv")
	}
	name, own := MainWithArguments, []ir.Type{ir.I32, ir.Ptr}
	if len(params) == 0 {
		name, own = MainWithoutArguments, nil
	}
	b := startFunction(m, name, m.FunctionType(ir.I32, own, false))
	var args []ir.Value
	if len(params) > 0 {
		// The null that ends argv is an empty environment too.
		args = []ir.Value{b.Convert(ir.Arg(0), params[0], true), ir.Arg(1), b.GEP(ir.Ptr, ir.Arg(1), ir.Arg(0))}
	}
	if status := b.Call(main, args[:len(params)]...); result == ir.Void {
		b.Ret(m.Zero(ir.I32))
	} else {
		b.Ret(b.Convert(status.Value(), ir.I32, result != ir.I1))
	}
	return nil
}

func startFunction(m *ir.Module, name string, t ir.Type) *ir.Builder {
	f := m.AddFunction(name, t)
	f.Visibility = ir.Hidden
	return f.Build()
}

// registerDestructors makes each destructor a constructor that passes it to atexit, as objects have no list of destructors.
func registerDestructors(m *ir.Module) {
	destructors := members(m, m.Lookup(ir.DestructorsName))
	if len(destructors) == 0 {
		return
	}
	entryType, atexitType := m.ConstType(destructors[0]), m.FunctionType(ir.I32, []ir.Type{ir.Ptr}, false)
	atexit, old := m.Declare("atexit", atexitType, 0), m.Lookup(ir.ConstructorsName)
	var constructors []ir.Value
	for _, entry := range destructors {
		b := startFunction(m, "register_destructor", m.FunctionType(ir.Void, nil, false))
		b.F.Linkage, b.F.Visibility = ir.Internal, ir.DefaultVisibility
		b.CallPointer(atexitType, ir.CallC, atexit.Value(), fold.Member(m, entry, 1))
		b.Ret(0)
		constructors = append(constructors, m.Aggregate(entryType, fold.Member(m, entry, 0), b.F.Value(), m.Zero(ir.Ptr)))
	}
	// First, so that they run after the destructors that other constructors register.
	constructors = append(constructors, members(m, old)...)
	m.RemoveGlobals(func(g *ir.Global) bool { return g == old || g.Name() == ir.DestructorsName })
	m.AddVariable(ir.ConstructorsName, m.Aggregate(m.ArrayType(uint64(len(constructors)), entryType), constructors...)).Linkage = ir.Appending
}
