package wasm

import (
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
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
