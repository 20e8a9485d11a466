package wasm

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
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

// A callMemory says where in the frame a call has what it passes in memory.
type callMemory struct {
	variadic int32
	// copies has the place of the copy of each byval argument, by its number.
	copies map[int]int32
}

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

// prepareMemory copies byval arguments and stores variadic ones.
func (fn *function) prepareMemory(c *callSite) (m callMemory) {
	size, align := uint64(0), uint64(stackAlign)
	for n := len(c.params); c.isVariadic && n < len(c.args); n++ {
		s, at := fn.variadicSlot(c, n, size)
		size = at + 1<<s.log
	}
	for n := range c.args {
		if bytes, boundary, ok := fn.byValue(c.inst, n); ok {
			if m.copies == nil {
				m.copies = map[int]int32{}
			}
			size, align = ir.AlignUp(size, boundary), max(align, boundary)
			m.copies[n], size = int32(size), size+max(1, min(bytes, largestFrame))
		}
	}
	if size == 0 {
		return m
	}
	m.variadic = fn.scratchSlot(size, align)
	used := uint64(0)
	for n, v := range c.args {
		if at, ok := m.copies[n]; ok {
			bytes, _, _ := fn.byValue(c.inst, n)
			m.copies[n] = m.variadic + at
			fn.copyBytes(fn.placeInFrame(m.copies[n]), fn.placeAt(v), bytes)
		}
		if c.isVariadic && n >= len(c.params) {
			s, at := fn.variadicSlot(c, n, used)
			fn.get(fn.frame.base)
			fn.pushArgument(c, &m, n, fn.f.TypeOf(v))
			fn.access(storeOf(s), naturalAlign, offset{bytes: m.variadic + int32(at)})
			used = at + 1<<s.log
		}
	}
	return m
}

// pushArgument extends a narrow integer even if no attribute asks for it, since the host may be the callee.
func (fn *function) pushArgument(c *callSite, m *callMemory, n int, as ir.Type) {
	if at, ok := m.copies[n]; ok {
		fn.pushFrame(at)
		return
	}
	if n >= len(c.args) {
		fn.constant(fn.valueType(as), 0)
		return
	}
	v := c.args[n]
	t, how := fn.f.TypeOf(v), zeroExtended
	if isNarrow(t) && fn.f.ArgAttr(c.inst, n, ir.AttrSignExt).Kind != ir.AttrNone {
		how = signExtended
	}
	switch {
	case t == as:
		fn.pushExtended(v, how)
	case t == ir.I32 || t == ir.I64:
		fn.pushAs(v, as, signExtended)
	default:
		fn.pushAs(v, as, how)
	}
	if t != as && isNarrow(as) { // the callee may rely on its own attribute
		callee, _ := fn.aliasee(c.callee)
		fn.extend(as, fn.extensionOf(fn.m.ParamAttrs(callee.Attrs, n)))
	}
}

func (fn *function) call(i ir.Inst) {
	if callee := fn.f.Callee(i); fn.m.ConstKind(callee) == ir.ConstAsm {
		fn.assembly(i, fn.m.AsmOf(callee))
		return
	}
	c, result := fn.callSiteOf(i), fn.f.Info(i).Type
	if c.isImpossible {
		fn.op(wasmbin.Unreachable)
		return
	}
	m := fn.prepareMemory(&c)
	for n, t := range c.params {
		fn.pushArgument(&c, &m, n, t)
	}
	if c.isVariadic && len(c.args) > len(c.params) {
		fn.pushFrame(m.variadic)
	} else if c.isVariadic {
		fn.i32(0)
	}
	if c.callee == nil {
		fn.push(fn.f.Callee(i))
	}
	fn.barrier()
	fn.callInstruction(&c, wasmbin.Call)
	if result != c.result {
		fn.adaptResult(c.result, result, fn.resultExtension(i))
	}
}

// callInstruction writes op, which is call or return_call, or its indirect form.
func (fn *function) callInstruction(c *callSite, op byte) {
	if c.callee == nil {
		fn.op(op + wasmbin.CallIndirect - wasmbin.Call)
		fn.reloc(link.RelocType, fn.refer(extra{kind: extraType, signature: c.Signature}), 0)
		fn.op(0) // the table
		return
	}
	target := referenceTo(c.callee)
	if !c.callee.IsEmitted() {
		target = fn.refer(extra{kind: extraCallee, global: c.callee, signature: c.Signature})
	}
	fn.op(op)
	fn.reloc(link.RelocFunction, target, 0)
}

func (fn *function) adaptResult(from, to ir.Type, how extension) {
	switch {
	case to == ir.Void:
		fn.op(wasmbin.Drop)
	case from == ir.Void:
		fn.constant(fn.valueType(to), 0)
	case from == ir.I64:
		fn.op(wasmbin.I32WrapI64)
	case to == ir.I64:
		fn.op(wasmbin.I64ExtendI32S)
	}
	fn.extend(to, how)
}

// assembly takes what has no instruction: a barrier, which may pass its first operand through.
func (fn *function) assembly(i ir.Inst, asm ir.Asm) {
	args, result := fn.f.Args(i), fn.f.Info(i).Type
	isTied := len(args) > 0 && fn.f.TypeOf(args[0]) == result && strings.HasPrefix(asm.Constraints+",", "=r,0,")
	if strings.TrimSpace(asm.Text) != "" || result != ir.Void && !isTied {
		refuse.Construct("the inline assembly %q", asm.Text)
	}
	if fn.barrier(); isTied {
		fn.push(args[0])
	}
}

func (fn *function) ret(i ir.Inst) {
	for _, v := range fn.f.Operands(i) {
		fn.pushExtended(v, max(zeroExtended, fn.extensionOf(fn.m.ResultAttrs(fn.f.Attrs))))
	}
	fn.event(eventEpilogue, 0)
}

// variadicBuffer is the function's last parameter.
func (fn *function) variadicBuffer() reg { return fn.firstValue - 1 }
