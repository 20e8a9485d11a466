package wasm

import (
	"strings"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// A caller writes calls, and with tail.go, tail calls.
type caller struct {
	*operandStack
	// isBounced is the register that says that a trampoline called the function, if that makes tail calls by one.
	isBounced reg
}

// A callMemory says where in the frame a call has what it passes in memory.
type callMemory struct {
	variadic int32
	// copies has the place of the copy of each byval argument, by its number.
	copies map[int]int32
}

// prepareMemory copies byval arguments and stores variadic ones.
func (cl *caller) prepareMemory(c *callSite) (m callMemory) {
	size, align := uint64(0), uint64(stackAlign)
	for n := len(c.params); c.isVariadic && n < len(c.args); n++ {
		s, at := cl.variadicSlot(c, n, size)
		size = at + 1<<s.log
	}
	for n := range c.args {
		if bytes, boundary, ok := cl.byValue(c.inst, n); ok {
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
	m.variadic = cl.frame.scratchSlot(size, align)
	used := uint64(0)
	for n, v := range c.args {
		if at, ok := m.copies[n]; ok {
			bytes, _, _ := cl.byValue(c.inst, n)
			m.copies[n] = m.variadic + at
			cl.copyBytes(cl.placeInFrame(m.copies[n]), cl.placeAt(v), bytes)
		}
		if c.isVariadic && n >= len(c.params) {
			s, at := cl.variadicSlot(c, n, used)
			cl.get(cl.frame.base)
			cl.pushArgument(c, &m, n, cl.f.TypeOf(v))
			cl.access(storeOf(s), naturalAlign, offset{bytes: m.variadic + int32(at)})
			used = at + 1<<s.log
		}
	}
	return m
}

// pushArgument extends a narrow integer even if no attribute asks for it, since the host may be the callee.
func (cl *caller) pushArgument(c *callSite, m *callMemory, n int, as ir.Type) {
	if at, ok := m.copies[n]; ok {
		cl.pushFrame(at)
		return
	}
	if n >= len(c.args) {
		cl.constant(cl.valueType(as), 0)
		return
	}
	v := c.args[n]
	t, how := cl.f.TypeOf(v), zeroExtended
	if isNarrow(t) && cl.f.ArgAttr(c.inst, n, ir.AttrSignExt).Kind != ir.AttrNone {
		how = signExtended
	}
	switch {
	case t == as:
		cl.pushExtended(v, how)
	case t == ir.I32 || t == ir.I64:
		cl.pushAs(v, as, signExtended)
	default:
		cl.pushAs(v, as, how)
	}
	if t != as && isNarrow(as) { // the callee may rely on its own attribute
		callee, _ := cl.aliasee(c.callee)
		cl.extend(as, cl.extensionOf(cl.m.ParamAttrs(callee.Attrs, n)))
	}
}

func (cl *caller) call(i ir.Inst) {
	if callee := cl.f.Callee(i); cl.m.ConstKind(callee) == ir.ConstAsm {
		cl.assembly(i, cl.m.AsmOf(callee))
		return
	}
	c, result := cl.callSiteOf(i), cl.f.Info(i).Type
	if c.isImpossible {
		cl.op(wasmbin.Unreachable)
		return
	}
	m := cl.prepareMemory(&c)
	for n, t := range c.params {
		cl.pushArgument(&c, &m, n, t)
	}
	if c.isVariadic && len(c.args) > len(c.params) {
		cl.pushFrame(m.variadic)
	} else if c.isVariadic {
		cl.i32(0)
	}
	if c.callee == nil {
		cl.push(cl.f.Callee(i))
	}
	cl.barrier()
	cl.callInstruction(&c, wasmbin.Call)
	if result != c.result {
		cl.adaptResult(c.result, result, cl.resultExtension(i))
	}
}

// callInstruction writes op, which is call or return_call, or its indirect form.
func (cl *caller) callInstruction(c *callSite, op byte) {
	if c.callee == nil {
		cl.op(op + wasmbin.CallIndirect - wasmbin.Call)
		cl.reloc(link.RelocType, cl.refer(extra{kind: extraType, signature: c.Signature}), 0)
		cl.op(0) // the table
		return
	}
	target := referenceTo(c.callee)
	if !c.callee.IsEmitted() {
		target = cl.refer(extra{kind: extraCallee, global: c.callee, signature: c.Signature})
	}
	cl.op(op)
	cl.reloc(link.RelocFunction, target, 0)
}

func (cl *caller) adaptResult(from, to ir.Type, how extension) {
	switch {
	case to == ir.Void:
		cl.op(wasmbin.Drop)
	case from == ir.Void:
		cl.constant(cl.valueType(to), 0)
	case from == ir.I64:
		cl.op(wasmbin.I32WrapI64)
	case to == ir.I64:
		cl.op(wasmbin.I64ExtendI32S)
	}
	cl.extend(to, how)
}

// assembly takes what has no instruction: a barrier, which may pass its first operand through.
func (cl *caller) assembly(i ir.Inst, asm ir.Asm) {
	args, result := cl.f.Args(i), cl.f.Info(i).Type
	isTied := len(args) > 0 && cl.f.TypeOf(args[0]) == result && strings.HasPrefix(asm.Constraints+",", "=r,0,")
	if strings.TrimSpace(asm.Text) != "" || result != ir.Void && !isTied {
		refuse.Construct("the inline assembly %q", asm.Text)
	}
	if cl.barrier(); isTied {
		cl.push(args[0])
	}
}
