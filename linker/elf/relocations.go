package elf

import (
	"cmp"
	abi "debug/elf"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tenon/tenon/linker/graph"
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

func (t *relocationTable) len() int { return len(t.data) / t.stride }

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

// readRelocations gives the object's blocks their edges. It changes nothing that another object sees.
func (o *object) readRelocations() error {
	var edges []graph.Edge
	for i := range o.count {
		kind := o.sectionKind(i)
		if kind != abi.SHT_RELA && kind != abi.SHT_REL {
			continue
		}
		h := o.section(i)
		if uint64(h.info) >= uint64(o.count) {
			return corrupt("relocation section %d applies to no section", i)
		}
		b := o.blocks[h.info]
		if b == nil {
			continue
		}
		data, err := o.content(&h)
		if err != nil {
			return err
		}
		table := relocationTable{data: data, wide: o.wide, explicit: kind == abi.SHT_RELA, stride: 2 * int(o.arch.PointerSize)}
		if table.explicit {
			table.stride += int(o.arch.PointerSize)
		}
		if b.Edges != nil || b.Content == nil && table.len() > 0 {
			return corrupt("relocation section %d cannot apply to %s", i, b.Name)
		}
		if cap(edges) < table.len() {
			edges = make([]graph.Edge, 0, max(table.len(), min(len(o.data)/512, 256)))
		}
		if b.Edges, err = o.appendEdges(edges, b, &table); err != nil {
			return err
		}
		edges, b.Edges = b.Edges[len(b.Edges):], slices.Clip(b.Edges)
		if strings.HasPrefix(b.Name, ".ctors") || strings.HasPrefix(b.Name, ".dtors") {
			o.reverse(b)
		}
	}
	for i, b := range o.blocks {
		if b != nil && b.Section.Name == graph.EHFrame && b.Content != nil {
			if err := o.splitFrames(b); err != nil {
				return fmt.Errorf("section %d: %w", i, err)
			}
		}
	}
	return nil
}

func (o *object) appendEdges(edges []graph.Edge, b *graph.Block, table *relocationTable) ([]graph.Edge, error) {
	frames := b.Section.Name == graph.EHFrame
	for i := range table.len() {
		r := table.at(i)
		var row *graph.Relocation
		if r.kind < uint32(graph.BackDelta32) {
			row = o.arch.Relocation(graph.EdgeKind(r.kind))
		}
		if row == nil {
			return nil, fmt.Errorf("%s+%#x: unknown relocation type %d for %s", b.Name, r.offset, r.kind, o.arch.Name)
		}
		if r.offset > min(b.Size, math.MaxUint32) || row.Field != nil && r.offset+uint64(row.Field.Size) > b.Size ||
			uint64(r.symbol) >= uint64(max(o.symbolCount, 1)) {
			return nil, corrupt("%s+%#x: %s lies outside its section, or names no symbol", b.Name, r.offset, row.Name)
		}
		if !table.explicit && row.Field != nil {
			r.addend = row.Field.Addend(b.Content[r.offset:])
		}
		var target *graph.Symbol
		switch {
		case r.symbol == 0:
			target = &graph.Symbol{Kind: graph.Absolute, Scope: graph.Local}
		case frames:
			target = o.frameTarget(r.symbol)
		default:
			target = o.symbols[r.symbol]
		}
		if target == nil {
			if frames || b.Section.Name == ".gcc_except_table" {
				continue // unwind tables may outlive the code that they describe
			}
			// This is never resolved, which is an error only if the block turns out to be live.
			target = &graph.Symbol{Name: "a section that is discarded or not loaded", Scope: graph.Local}
		}
		edges = append(edges, graph.Edge{Target: target, Addend: r.addend, Offset: uint32(r.offset), Kind: graph.EdgeKind(r.kind)})
	}
	return edges, nil
}

// reverse turns an old .ctors or .dtors list around, as those run in the opposite order to the arrays.
func (o *object) reverse(b *graph.Block) {
	for i := range b.Edges {
		b.Edges[i].Offset = uint32(b.Size) - o.arch.PointerSize - b.Edges[i].Offset
	}
}

// frameTarget returns the target of a relocation in .eh_frame. A record describes this object's
// copy of a function, even if another object's copy won the name.
func (o *object) frameTarget(index uint32) *graph.Symbol {
	s := o.symbols[index]
	if s == nil || s.Scope == graph.Local {
		return s
	}
	entry := o.symbol(int(index))
	if b := o.blocks[entry.section]; b != nil && b.Section.Use == graph.Code {
		return b.At(entry.value)
	}
	if o.discarded[entry.section] && entry.kind == abi.STT_FUNC {
		return nil
	}
	return s
}

// splitFrames makes a block of each record in .eh_frame, so that a function's entry lives and dies with it.
func (o *object) splitFrames(whole *graph.Block) error {
	data, edges := whole.Content, whole.Edges
	whole.Content, whole.Edges, whole.Size, whole.Align = []byte{}, nil, 0, 4
	byOffset := func(a, b graph.Edge) int { return cmp.Compare(a.Offset, b.Offset) }
	if !slices.IsSortedFunc(edges, byOffset) {
		slices.SortStableFunc(edges, byOffset)
	}
	var blocks slab[graph.Block]
	cies := map[int]*graph.Symbol{}
	kept := make([]graph.Edge, 0, 2*len(edges))
	for start := 0; len(data)-start >= 4; {
		length := le.Uint32(data[start:])
		if length == 0 {
			start += 4
			continue
		}
		if uint64(length) > uint64(len(data)-start-4) || length%4 != 0 {
			return corrupt("the .eh_frame record at %#x has length %d", start, length)
		}
		end, first := start+4+int(length), len(kept)
		var function *graph.Block
		for ; len(edges) > 0 && int(edges[0].Offset) < end; edges = edges[1:] {
			e := edges[0]
			if e.Offset -= uint32(start); e.Offset == 8 && e.Target.Scope == graph.Local {
				function = e.Target.Block
			}
			kept = append(kept, e)
		}
		back := le.Uint32(data[start+4:])
		if back != 0 && function == nil {
			kept, start = kept[:first], end
			continue
		}
		b := blocks.next()
		*b = graph.Block{Section: whole.Section, Name: whole.Name, File: whole.File, Content: data[start:end:end], Size: uint64(end - start), Align: 4}
		if back == 0 {
			cies[start] = b.At(0)
		} else if cie := cies[start+4-int(back)]; cie != nil {
			kept = append(kept, graph.Edge{Kind: graph.BackDelta32, Offset: 4, Target: cie})
			function.Attach(b)
		} else {
			return corrupt("the .eh_frame record at %#x has no CIE", start)
		}
		b.Edges = slices.Clip(kept[first:])
		o.frames = append(o.frames, b)
		start = end
	}
	return nil
}
