package elf

import (
	"cmp"
	abi "debug/elf"
	"slices"

	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/linker/graph"
)

// Offsets in a record of .eh_frame, which starts with its length.
const (
	frameToCIE    = 4 // the distance back to its CIE, or 0 in a CIE itself
	frameFunction = 8
)

// frameTarget returns the target of a relocation in .eh_frame. A record describes this object's
// copy of a function, even if another object's copy won the name.
func (c *completer) frameTarget(index uint32) *graph.Symbol {
	entry := c.symbol(int(index))
	if entry.bind != abi.STB_LOCAL {
		if b := c.blocks[entry.section]; b != nil && c.sectionFlags(entry.section)&abi.SHF_EXECINSTR != 0 {
			return c.place(b, entry.value)
		}
		if c.discarded[entry.section] && entry.kind == abi.STT_FUNC {
			return nil
		}
	}
	return c.symbols[index]
}

func (c *completer) place(b *graph.Block, offset uint64) *graph.Symbol {
	s := c.localSlab.Next()
	*s = graph.Symbol{Kind: graph.Defined, Scope: graph.Local, Block: b, Value: offset}
	return s
}

// A frameEdge is an edge of .eh_frame.
type frameEdge struct {
	graph.Edge
	own *graph.Block // the target's block, if that is this object's
}

// splitFrames makes blocks of the records in .eh_frame, so that a function's entry lives and dies
// with it. Neighbours that describe the same block of code stay together.
func (c *completer) splitFrames(whole *graph.Block, table *relocationTable) error {
	edges, err := c.readFrameEdges(whole, table)
	if err != nil {
		return err
	}
	data := whole.Content
	whole.Content, whole.Size, whole.Align = []byte{}, 0, 4
	cies := map[int]*graph.Symbol{}
	var run, runLeader *graph.Block // the newest block, and the code that it may take more records for
	runEnd := 0
	for start, end := 0, 0; len(data)-start >= 4; start = end {
		length := le.Uint32(data[start:])
		if end = start + 4 + int(length); length == 0 {
			continue
		}
		if uint64(length) > uint64(len(data)-start-4) || length < 4 {
			return corrupt("the .eh_frame record at %#x has length %d", start, length)
		}
		var own []frameEdge
		own, edges = cutEdges(edges, end)
		back, leader := le.Uint32(data[start+frameToCIE:]), describedBy(own, start)
		if back != 0 && leader == nil {
			continue // its code is discarded
		}
		if back != 0 && leader == runLeader && start == runEnd && length%4 == 0 {
			run.Content = data[start-len(run.Content) : end : end]
		} else {
			c.closeRun(run)
			run, runLeader = c.newRun(whole, data[start:end:end]), nil
			if back == 0 {
				cies[start] = c.place(run, 0)
			} else if leader.Attach(run); length%4 == 0 {
				runLeader = leader
			}
		}
		offset := uint32(run.Size)
		run.Size, runEnd = uint64(len(run.Content)), end
		for _, e := range own {
			e.Offset += offset - uint32(start)
			c.runEdges = append(c.runEdges, e.Edge)
		}
		if back != 0 {
			cie := cies[start+frameToCIE-int(back)]
			if cie == nil {
				return corrupt("the .eh_frame record at %#x has no CIE", start)
			}
			c.runEdges = append(c.runEdges, graph.Edge{Kind: graph.BackDelta32, Offset: offset + frameToCIE, Target: cie})
		}
	}
	c.closeRun(run)
	return nil
}

// readFrameEdges returns the edges by offset. It leaves out those to discarded code.
func (c *completer) readFrameEdges(whole *graph.Block, table *relocationTable) ([]frameEdge, error) {
	edges := slices.Grow(c.frameEdges[:0], table.len())
	for i := range table.len() {
		var e frameEdge
		symbol, err := c.readEdge(&e.Edge, whole, table, i)
		if err != nil {
			return nil, err
		}
		if symbol == 0 {
			continue
		}
		if e.Target = c.frameTarget(symbol); e.Target != nil {
			e.own = c.blocks[c.symbol(int(symbol)).section]
			edges = append(edges, e)
		}
	}
	byOffset := func(a, b frameEdge) int { return cmp.Compare(a.Offset, b.Offset) }
	if !slices.IsSortedFunc(edges, byOffset) {
		slices.SortStableFunc(edges, byOffset)
	}
	c.frameEdges = edges
	return edges, nil
}

func cutEdges(edges []frameEdge, end int) (before, after []frameEdge) {
	n := 0
	for n < len(edges) && int(edges[n].Offset) < end {
		n++
	}
	return edges[:n], edges[n:]
}

// describedBy returns the code that the record at start is about, given its edges.
func describedBy(edges []frameEdge, start int) *graph.Block {
	for i := range edges {
		if int(edges[i].Offset) == start+frameFunction {
			return edges[i].own
		}
	}
	return nil
}

// newRun starts a block, which is empty until its Size is set, with one record. Hand-written records may
// have any length, and zeros between two would end the table, so those are lengthened with no-ops.
func (c *completer) newRun(whole *graph.Block, record []byte) *graph.Block {
	if size := align.Up(uint32(len(record)), 4); int(size) != len(record) {
		record = append(record, make([]byte, int(size)-len(record))...)
		le.PutUint32(record, size-4)
	}
	b := c.blockSlab.Next()
	*b = graph.Block{Section: whole.Section, Name: whole.Name, File: whole.File, Content: record, Align: 4}
	c.frames, c.runEdges = append(c.frames, b), c.runEdges[:0]
	return b
}

func (c *completer) closeRun(run *graph.Block) {
	if run != nil {
		run.Edges = c.edgeSlab.Take(len(c.runEdges))
		copy(run.Edges, c.runEdges)
	}
}
