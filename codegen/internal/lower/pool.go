package lower

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/data"
	"github.com/tenon/tenon/core/ir"
)

// A pool has the constants that a function's code reads from memory. They follow the code.
type pool struct {
	entries []poolEntry
	labels  map[poolEntry]asm.Label
}

type poolEntry struct {
	bytes [16]byte
	size  uint8
}

// Bytes returns the label of some constant bytes, aligned to their size, which is 4, 8 or 16.
func (c *Context) Bytes(bytes [16]byte, size uint8) asm.Label {
	entry := poolEntry{bytes, size}
	label, ok := c.pool.labels[entry]
	if !ok {
		if c.pool.labels == nil {
			c.pool.labels = map[poolEntry]asm.Label{}
		}
		label = c.NewLabel()
		c.pool.labels[entry], c.pool.entries = label, append(c.pool.entries, entry)
	}
	return label
}

// BytesOf returns the bytes of a constant that belongs in a vector register, and how many there are.
func (c *Context) BytesOf(v ir.Value) (bytes [16]byte, size uint8) {
	data.Put(c.M, bytes[:], v)
	return bytes, uint8(c.Size(c.M.ConstType(v)))
}

// write puts the larger constants first, so that none needs padding.
func (p *pool) write(b *asm.Buffer) {
	for log := uint8(4); log >= 2; log-- {
		for _, entry := range p.entries {
			if entry.size == 1<<log {
				b.Bind(p.labels[entry])
				b.Align(p.labels[entry], log)
				b.Code = append(b.Code, entry.bytes[:entry.size]...)
				b.Stop()
			}
		}
	}
}

func (p *pool) reset() {
	for _, entry := range p.entries {
		delete(p.labels, entry)
	}
	p.entries = p.entries[:0]
}
