// Package cabi lets a front end declare, define and call C functions by their C types.
//
// LLVM IR leaves C's calling convention to the front end. C's div returns a struct of two ints
// in one register on x86-64 and AArch64, and through memory on WebAssembly:
//
//	declare i64 @div(i32, i32)
//	declare void @div(ptr sret([8 x i8]), i32, i32)
//
// Declared as returning { i32, i32 }, it compiles and gives wrong numbers. This package knows those
// rules for x86-64 and AArch64 with ELF, and for wasm32.
//
// A scalar is an IR value of its [ABI.IRType]. A struct, a union or a complex number is handled by
// its address: [ABI.Local] makes one, and [ABI.Field] finds its parts. Like [ir.Builder], the calls
// here panic, with a message, on operands that do not fit.
package cabi

import (
	"fmt"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

// An ABI is C's layout and calling convention for one module's target.
type ABI struct {
	m    *ir.Module
	arch target.Arch
}

// For returns the ABI of a module, whose target must have been set.
func For(m *ir.Module) (*ABI, error) {
	t := m.Target()
	native := (t.Arch == target.X86_64 || t.Arch == target.AArch64) && t.Format == target.ELF && t.OS != target.Windows
	if !native && t.Arch != target.Wasm32 || t.BigEndian || t.IsILP32() || t.OS == target.Emscripten || t.IsAndroid() {
		return nil, fmt.Errorf("the calling convention of C is known for x86-64 and AArch64 with ELF, and for wasm32, but not for the target %q", m.Triple)
	}
	m.SetTriple(m.Triple) // in case the field was set directly
	return &ABI{m, t.Arch}, nil
}

// A Signature is the type of a C function.
type Signature struct {
	Result   Type
	Params   []Type
	Variadic bool
}

// Func returns the signature of a function that is not variadic.
func Func(result Type, params ...Type) Signature { return Signature{Result: result, Params: params} }

// A Function is a C function: one in the module, or one behind a pointer.
type Function struct {
	// IR is the function in the module, or nil for one from [ABI.At].
	IR *ir.Function

	abi       *ABI
	signature Signature
	address   ir.Value
	extra     []Type
}

// Declare returns the function with a name, and declares it if the module has none.
func (a *ABI) Declare(name string, s Signature) *Function {
	l := a.lower(s, nil)
	f := a.m.Declare(name, l.irType, l.attrs)
	return &Function{IR: f, abi: a, signature: s, address: f.Value()}
}

// At returns the function that a pointer points to.
func (a *ABI) At(pointer ir.Value, s Signature) *Function {
	return &Function{abi: a, signature: s, address: pointer}
}

// WithExtra returns a variadic function ready to be called with more arguments, of the given types.
// As in C, a Float among them becomes a Double, and a narrow integer an Int.
func (f *Function) WithExtra(types ...Type) *Function {
	if !f.signature.Variadic {
		panic("cabi: only a variadic function takes extra arguments")
	}
	with := *f
	with.extra = types
	return &with
}

// Local makes a variable in the entry block of the builder's function, and returns its address.
func (a *ABI) Local(b *ir.Builder, t Type) ir.Value { return a.local(b, a.Size(t), a.Align(t)) }

func (a *ABI) local(b *ir.Builder, size, align uint64) ir.Value {
	return b.F.BuildAt(b.F.Start(b.F.Entry())).Alloca(a.m.ArrayType(size, ir.I8), align)
}

// Field returns the address of a field, counted from 0, of the aggregate at an address.
func (a *ABI) Field(b *ir.Builder, t Type, address ir.Value, field int) ir.Value {
	return b.Offset(address, int64(a.Offset(t, field)))
}

// A lowering is a signature in terms of IR.
type lowering struct {
	irType ir.Type
	attrs  ir.AttrList
	result passing
	params []passing
}

// lower works out a signature, with the promoted types of any extra arguments.
func (a *ABI) lower(s Signature, extra []Type) lowering {
	m, free := a.m, a.m.Target().ArgumentRegisters()
	var (
		types []ir.Type
		sets  []ir.AttrSet
	)
	add := func(t ir.Type, attrs ir.AttrSet) { types, sets = append(types, t), append(sets, attrs) }
	inMemory := func(kind ir.AttrKind, t Type) ir.AttrSet {
		return m.AttrSet(ir.Attr{Kind: kind, Type: m.ArrayType(a.Size(t), ir.I8)}, ir.Attr{Kind: ir.AttrAlign, Int: a.Align(t)})
	}
	l := lowering{result: a.classify(s.Result, true, &free)}
	result, resultAttrs := ir.Void, ir.AttrSet(0)
	switch parts := l.result.parts; {
	case s.Result.kind == kindArray:
		panic("cabi: C returns no array; put it in a struct")
	case l.result.mode == direct:
		result, resultAttrs = a.IRType(s.Result), a.extension(s.Result)
	case l.result.mode == byValue:
		add(ir.Ptr, inMemory(ir.AttrSRet, s.Result))
		free.Integer--
	case len(parts) == 1:
		result = parts[0]
	case len(parts) > 1:
		result = m.StructType(false, parts...)
	}
	addAll := func(params []Type) {
		for _, t := range params {
			if t.kind == kindVoid || t.kind == kindArray {
				panic("cabi: a parameter cannot be Void or an Array; pass a Pointer")
			}
			p := a.classify(t, false, &free)
			switch l.params = append(l.params, p); p.mode {
			case direct:
				add(a.IRType(t), a.extension(t))
			case byValue:
				add(ir.Ptr, inMemory(ir.AttrByVal, t))
			case byAddress:
				add(ir.Ptr, 0)
			}
			for _, part := range p.parts {
				add(part, 0)
			}
		}
	}
	addAll(s.Params)
	l.irType = m.FunctionType(result, types, s.Variadic)
	addAll(extra)
	l.attrs = m.AttrList(0, resultAttrs, sets...)
	return l
}
