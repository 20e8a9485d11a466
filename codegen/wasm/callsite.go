package wasm

import (
	"fmt"

	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/core/text"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// signatureOf returns the WebAssembly type of legal types. Variadic arguments are in a buffer, whose address comes last.
func (c *compiler) signatureOf(result ir.Type, params []ir.Type, isVariadic bool) (s link.Signature) {
	types := make([]byte, 0, 32)
	for _, t := range params {
		types = append(types, c.valueType(t))
	}
	if isVariadic {
		types = append(types, wasmbin.I32)
	}
	if s.Params = string(types); result != ir.Void {
		s.Results = string([]byte{c.valueType(result)})
	}
	return s
}

func (c *compiler) signatureOfType(t ir.Type) link.Signature {
	return c.signatureOf(c.m.Result(t), c.m.Params(t), c.m.IsVariadic(t))
}

// A callSite is a call, with the type that it has in WebAssembly.
type callSite struct {
	link.Signature
	isVariadic bool
	inst       ir.Inst
	// callee is nil for an indirect call.
	callee *ir.Global
	// params are the types that the fixed arguments are passed as, and result the type that comes back.
	params []ir.Type
	result ir.Type
	args   []ir.Value
	// isImpossible says that the callee's type is too unlike the call's.
	isImpossible bool
}

func (fn *function) callSiteOf(i ir.Inst) callSite {
	t := fn.f.Info(i).Elem
	c := callSite{inst: i, args: fn.f.Args(i), params: fn.m.Params(t), result: fn.m.Result(t)}
	c.isVariadic = fn.m.IsVariadic(t)
	var callee *ir.Function
	if c.callee, callee = fn.calleeOf(fn.f.Callee(i)); callee != nil && callee.IsEmitted() {
		if own := fn.legalizer.FunctionType(callee.ValueType); own != t {
			c.params, c.result, c.isVariadic = fn.m.Params(own), fn.m.Result(own), fn.m.IsVariadic(own)
			c.isImpossible = !fn.canAdapt(&c, fn.m.Result(t))
		}
	} else if callee != nil {
		// The linker checks the type of a call to another object, so only the number of fixed arguments matters here.
		var fixed int
		if fixed, c.isVariadic = fn.fixedArguments(callee, t, len(c.args)); fixed != len(c.params) {
			c.params = nil
			for _, v := range c.args[:fixed] {
				c.params = append(c.params, fn.f.TypeOf(v))
			}
		}
	}
	c.Signature = fn.signatureOf(c.result, c.params, c.isVariadic)
	return c
}

// calleeOf returns the global that a call names, and the function that that is or is an alias of.
func (c *compiler) calleeOf(v ir.Value) (*ir.Global, *ir.Function) {
	if base, offset, _ := legalize.Address(c.m, v); base != 0 && offset == 0 {
		g := c.m.GlobalOf(base)
		if target, offset := c.aliasee(g); offset == 0 && target.Function() != nil {
			return g, target.Function()
		}
	}
	return nil, nil
}

// fixedArguments returns how many arguments of a call to a declaration are not variadic, and whether any could be.
func (fn *function) fixedArguments(callee *ir.Function, called ir.Type, args int) (int, bool) {
	if f, ok := variadicFunctions[callee.Name()]; ok && fn.isPortable {
		return min(f.fixed, args), true
	}
	if !fn.m.IsVariadic(callee.ValueType) {
		return len(fn.m.Params(called)), fn.m.IsVariadic(called)
	}
	fixed := len(fn.m.Params(fn.legalizer.FunctionType(callee.ValueType)))
	if _, isMarked := fn.m.StringAttr(fn.m.FunctionAttrs(callee.Attrs), "no-prototype"); isMarked || fixed == 0 && fn.isPortable {
		return args, false
	}
	return min(fixed, args), true
}

// canAdapt reports whether a call can be made to a definition of another type. Integers may differ in width.
// As in C without prototypes, IR for wasm32 may also pass too many or too few, and ignore or invent a result.
func (fn *function) canAdapt(c *callSite, result ir.Type) bool {
	alike := func(a, b ir.Type) bool {
		return a == b || isInteger(fn.valueTypeOrZero(a)) && isInteger(fn.valueTypeOrZero(b))
	}
	ok := alike(result, c.result) || !fn.isPortable && (result == ir.Void || c.result == ir.Void)
	for n, t := range c.params[:min(len(c.params), len(c.args))] {
		ok = ok && alike(t, fn.f.TypeOf(c.args[n]))
	}
	if !fn.isPortable {
		return ok
	}
	if !ok || len(c.args) < len(c.params) || len(c.args) > len(c.params) && !c.isVariadic {
		panic(failure(fmt.Sprintf("@%s is called as %s, but it is %s", c.callee.Name(),
			text.TypeString(fn.m, fn.f.Info(c.inst).Elem), text.TypeString(fn.m, fn.m.FunctionType(c.result, c.params, c.isVariadic)))))
	}
	return true
}

func isInteger(typ byte) bool { return typ == wasmbin.I32 || typ == wasmbin.I64 }

func (fn *function) byValue(call ir.Inst, n int) (size, align uint64, ok bool) {
	if !fn.hasByVal {
		return 0, 0, false
	}
	a := fn.f.ArgAttr(call, n, ir.AttrByVal)
	if a.Kind == ir.AttrNone {
		return 0, 0, false
	}
	return fn.layout.Size(a.Type), max(fn.f.ArgAttr(call, n, ir.AttrAlign).Int, fn.layout.Align(a.Type)), true
}

// variadicSlot returns where a variadic argument goes in the buffer, if that is in use up to some offset.
func (fn *function) variadicSlot(c *callSite, n int, used uint64) (s storage, at uint64) {
	s = storageOf(fn.valueType(fn.f.TypeOf(c.args[n])))
	return s, ir.AlignUp(used, max(1<<s.log, fn.f.ArgAttr(c.inst, n, ir.AttrAlignStack).Int))
}

// isTailCall reports whether a call is made as a tail call.
func (fn *function) isTailCall(i ir.Inst) bool {
	f, info := fn.f, fn.f.Info(i)
	if fn.m.ConstKind(f.Callee(i)) == ir.ConstAsm {
		return false
	}
	if info.Flags&ir.MustTail != 0 {
		return true
	}
	next := f.Next(i)
	for f.Op(next).IsDebug() {
		next = f.Next(next)
	}
	if info.Flags&ir.Tail == 0 || f.Op(next) != ir.OpRet || info.Type != f.ResultType() || isNarrow(info.Type) ||
		info.Type != ir.Void && f.Operand(next, 0) != i.Value() {
		return false
	}
	// A fastcc call is how one coroutine resumes another where musttail is not allowed. It is
	// indirect, unless the optimiser has found which function of the type void (ptr) it calls.
	params := fn.m.Params(info.Elem)
	isLikeResume := f.CallConv == ir.CallFast && info.Elem == f.ValueType && info.Type == ir.Void && len(params) == 1 && params[0] == ir.Ptr
	isNeeded := info.CallConv == ir.CallTail || info.CallConv == ir.CallSwiftTail || info.CallConv == ir.CallFast && (!f.Callee(i).IsConst() || isLikeResume)
	if !isNeeded && !fn.features.Has(target.TailCall) {
		return false
	}
	c := fn.callSiteOf(i)
	for n := range c.args {
		if _, _, ok := fn.byValue(i, n); ok {
			return false
		}
	}
	return !c.isVariadic && !c.isImpossible && c.result == info.Type
}

func (fn *function) resultExtension(call ir.Inst) extension {
	if callee := fn.m.FunctionOf(fn.f.Callee(call)); callee.IsIntrinsic() {
		return anyExtension
	}
	return fn.extensionOf(fn.m.ResultAttrs(fn.f.Info(call).Attrs))
}

// givesBit reports whether the code of an i1 instruction leaves 0 or 1.
func (fn *function) givesBit(i ir.Inst) bool {
	switch op := fn.f.Op(i); op {
	case ir.OpICmp, ir.OpFCmp, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpSelect, ir.OpFreeze, ir.OpExtractValue:
		return true
	default:
		return op.IsCall() && fn.resultExtension(i) == zeroExtended
	}
}
