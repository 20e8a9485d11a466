package elf

import (
	abi "debug/elf"
	"fmt"
	"math"

	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/resolve"
)

// A record is a relocation as the file has it.
type record struct {
	offset       uint64
	symbol, kind uint32
	addend       int64
}

// A relocationTable is the content of a REL or RELA section.
type relocationTable struct {
	data           []byte
	wide, explicit bool
	stride         int
}

func (t *relocationTable) len() int { return len(t.data) / max(t.stride, 1) }

func (t *relocationTable) at(i int) (r record) {
	b := t.data[i*t.stride:][:t.stride]
	if t.wide {
		r.offset, r.kind, r.symbol = le.Uint64(b), le.Uint32(b[8:]), le.Uint32(b[12:])
		if t.explicit {
			r.addend = int64(le.Uint64(b[16:]))
		}
		return r
	}
	r.offset, r.kind, r.symbol = uint64(le.Uint32(b)), uint32(b[4]), le.Uint32(b[4:])>>8
	if t.explicit {
		r.addend = int64(int32(le.Uint32(b[8:])))
	}
	return r
}

// readRelocations gives the object's blocks their edges.
func (c *completer) readRelocations() error {
	for i := range c.count {
		kind := c.sectionKind(i)
		if kind != abi.SHT_RELA && kind != abi.SHT_REL {
			continue
		}
		h := c.section(i)
		if uint64(h.info) >= uint64(c.count) {
			return corrupt("relocation section %d applies to no section", i)
		}
		b := c.blocks[h.info]
		if b == nil {
			continue
		}
		data, err := c.take(&h)
		if err != nil {
			return err
		}
		table := relocationTable{data: data, wide: c.wide, explicit: kind == abi.SHT_RELA, stride: 2 * int(c.arch.PointerSize)}
		if table.explicit {
			table.stride += int(c.arch.PointerSize)
		}
		switch {
		case table.len() == 0:
		case b.Edges != nil || len(b.Content) == 0 && b.Size > 0:
			err = corrupt("relocation section %d cannot apply to %s", i, b.Name)
		case b.Name == graph.EHFrame:
			err = c.splitFrames(b, &table)
		default:
			err = c.readEdges(b, &table)
		}
		if err != nil {
			return err
		}
	}
	for _, b := range c.blocks {
		if b != nil && len(b.Content) > 0 && b.Name == graph.EHFrame { // it has no relocations
			if err := c.splitFrames(b, &relocationTable{}); err != nil {
				return err
			}
		}
	}
	return nil
}

// readEdge fills in all of an edge but its target, and returns the index of that.
func (o *object) readEdge(e *graph.Edge, b *graph.Block, table *relocationTable, i int) (symbol uint32, err error) {
	r := table.at(i)
	var row *graph.Relocation
	if r.kind < uint32(graph.BackDelta32) {
		row = o.arch.Relocation(graph.EdgeKind(r.kind))
	}
	if row == nil {
		return 0, fmt.Errorf("%s+%#x: unknown relocation type %d for %s", b.Name, r.offset, r.kind, o.arch.Name)
	}
	if r.offset > min(b.Size, math.MaxUint32) || row.Field != nil && r.offset+uint64(row.Field.Size) > b.Size ||
		uint64(r.symbol) >= uint64(max(o.symbolCount, 1)) {
		return 0, corrupt("%s+%#x: %s lies outside its section, or names no symbol", b.Name, r.offset, row.Name)
	}
	if !table.explicit && row.Field != nil {
		r.addend = row.Field.Addend(b.Content[r.offset:])
	}
	e.Addend, e.Offset, e.Kind = r.addend, uint32(r.offset), graph.EdgeKind(r.kind)
	return r.symbol, nil
}

func (c *completer) readEdges(b *graph.Block, table *relocationTable) error {
	b.Edges = c.edgeSlab.Take(table.len())
	for i := range b.Edges {
		e := &b.Edges[i]
		switch symbol, err := c.readEdge(e, b, table, i); {
		case err != nil:
			return err
		case symbol != 0 && c.symbols[symbol] != nil:
			e.Target = c.symbols[symbol]
		case symbol == 0:
			e.Target = &graph.Symbol{Kind: graph.Absolute, Scope: graph.Local}
		case b.Section.Name == ".gcc_except_table": // it may outlive the code that it describes
			e.Target, e.Kind = c.place(b, 0), graph.KeepAlive
		default:
			if c.discardedTarget == nil {
				c.discardedTarget = resolve.Discarded()
			}
			e.Target = c.discardedTarget
		}
	}
	resolve.ReverseOldList(b, c.arch)
	return nil
}
