package wasm

import (
	"bytes"
	"encoding/binary"

	"github.com/tenon/tenon/codegen/internal/data"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	link "github.com/tenon/tenon/linker/wasm"
)

// initializer returns the bytes of a variable, without the zeros at their end. Its relocations hold references.
func (c *compiler) initializer(g *ir.Global, budget *data.Budget) (chunk link.Chunk) {
	if data.IsBlank(c.m, g) {
		return chunk
	}
	content, references := data.Content(c.m, g, budget)
	end := 0
	for _, field := range references {
		if r, ok := c.relocation(g, field, content[field.Offset:][:field.Bytes]); ok {
			chunk.Relocs, end = append(chunk.Relocs, r), max(end, int(field.Offset)+4)
		}
	}
	chunk.Bytes = content[:max(end, len(bytes.TrimRight(content, "\x00")))]
	return chunk
}

// relocation returns that of a field which holds an address, or the distance from its variable to one.
// The address of a block is a mere number, so for that it fills the field in and reports false.
func (c *compiler) relocation(variable *ir.Global, field data.Reference, content []byte) (link.Reloc, bool) {
	plus, added, _ := c.addressOf(field.Plus)
	minus, subtracted, _ := c.addressOf(field.Minus)
	addend := field.Addend + added - subtracted
	r := link.Reloc{Kind: link.RelocAddressData, Offset: uint32(field.Offset), Addend: int32(addend)}
	switch {
	case plus == minus:
		copy(content, binary.LittleEndian.AppendUint64(nil, uint64(addend)))
		return r, false
	case plus == nil || field.Bytes < 4 || minus != nil && (minus != variable || field.Bytes > 4) || c.isCode(plus) && (minus != nil || addend != 0):
		refuse.Construct("a constant that no relocation of WebAssembly can give")
	case minus != nil:
		r.Kind, r.Addend = link.RelocDistanceData, int32(addend)+int32(field.Offset)
	case c.isCode(plus):
		r.Kind = link.RelocSlotData
	}
	r.Index = uint32(referenceTo(plus))
	return r, true
}
