package wasm

import (
	"github.com/tenon/tenon/codegen/internal/data"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// intValue returns an integer constant as its register holds it: a narrow one is zero-extended.
func (c *compiler) intValue(v ir.Value) int64 {
	if n, _ := c.m.UintValue(v); isNarrow(c.m.ConstType(v)) {
		return int64(n)
	}
	n, _ := c.m.IntValue(v)
	return n
}

// addressOf takes apart a constant that is a global plus a number, or only a number. The address of a block is its handle.
func (c *compiler) addressOf(v ir.Value) (g *ir.Global, offset int64, ok bool) {
	base, offset, ok := legalize.Address(c.m, v)
	if c.m.ConstKind(base) == ir.ConstBlockAddress {
		_, block := c.m.AddressedBlock(base)
		return nil, offset + int64(block), ok
	}
	return c.m.GlobalOf(base), offset, ok
}

// variableAt is addressOf for a place in a variable.
func (c *compiler) variableAt(v ir.Value) (*ir.Global, int32) {
	if g, offset, _ := c.addressOf(v); g != nil && g.Kind() == ir.GlobalVariable {
		return g, int32(offset)
	}
	return nil, 0
}

// aliasee follows aliases to a function or a variable. It returns nil if they lead to something else.
func (c *compiler) aliasee(g *ir.Global) (_ *ir.Global, offset int64) {
	for g != nil && g.Kind() == ir.GlobalAlias {
		var more int64
		g, more, _ = c.addressOf(g.Init)
		offset += more
	}
	return g, offset
}

func (c *compiler) isCode(g *ir.Global) bool {
	target, _ := c.aliasee(g)
	return target.Function() != nil
}

// pushConstant pushes a legal constant. To a pointer it adds an offset.
func (fn *function) pushConstant(v ir.Value, offset int32) {
	t := fn.m.ConstType(v)
	typ := fn.valueType(t)
	switch kind := fn.m.ConstKind(v); {
	case kind == ir.ConstInt:
		fn.constant(typ, uint64(fn.intValue(v)))
	case kind == ir.ConstFloat:
		bits, _ := fn.m.FloatBits(v)
		fn.constant(typ, bits)
	case typ == wasmbin.V128:
		var content [16]byte
		data.PutNumbers(fn.m, content[:], v)
		fn.simd(v128Const)
		fn.ops(content[:]...)
	default:
		g, bytes, ok := fn.addressOf(v)
		switch offset += int32(bytes); {
		case !ok:
			refuse.Construct("this constant as a value")
		case g == nil:
			fn.constant(typ, uint64(offset))
		case fn.isCode(g):
			fn.pushSlot(referenceTo(g))
			fn.add(offset)
		default:
			fn.op(wasmbin.I32Const)
			fn.reloc(link.RelocAddress, referenceTo(g), offset)
		}
	}
}

// pushSlot pushes the address of a function.
func (fn *function) pushSlot(function reference) {
	fn.op(wasmbin.I32Const)
	fn.reloc(link.RelocSlot, function, 0)
}
