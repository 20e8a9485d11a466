package graph

import (
	"encoding/binary"
	"math"
	"slices"
)

// A frame index is .eh_frame_hdr of the Linux Standard Base: a header, and then the start of each
// function with its record in .eh_frame, in order of address.
const frameIndexHeader, frameIndexEntry = 12, 8

// describedFunctions yields the edge from each record of .eh_frame to its code, and the record's block.
func (g *Graph) describedFunctions(yield func(*Block, *Edge) bool) {
	for _, b := range g.Section(EHFrame).Blocks {
		next := 0 // the records of a block have their edges in turn
		for i := range b.Edges {
			if b.Edges[i].Kind != BackDelta32 {
				continue
			}
			for next < len(b.Edges) && b.Edges[next].Offset != b.Edges[i].Offset+4 {
				next++
			}
			if next < len(b.Edges) && !yield(b, &b.Edges[next]) {
				return
			}
		}
	}
}

// terminateFrames ends .eh_frame with a record of length 0, at which unwinders stop.
func terminateFrames(g *Graph) {
	if frames := g.Section(EHFrame); frames != nil && len(frames.Blocks) > 0 {
		frames.AddBlock(make([]byte, 4), 4)
	}
}

// reserveFrameIndex makes room for the index. It returns nil if there are no records.
func reserveFrameIndex(g *Graph) *Block {
	if frames := g.Section(EHFrame); frames == nil || len(frames.Blocks) == 0 {
		return nil
	}
	size := frameIndexHeader
	for range g.describedFunctions {
		size += frameIndexEntry
	}
	return g.AddSection(FrameIndex, ReadOnly).AddBlock(make([]byte, size), 4)
}

func fillFrameIndex(g *Graph, index *Block) {
	if index == nil {
		return
	}
	if g.Layout.Filled > math.MaxInt32 {
		return // its distances would not fit, and unwinders pass over an index of version 0
	}
	const version, fromHere, unsigned, fromIndex = 1, 0x1b, 0x03, 0x3b // the last three are encodings of 32 bits
	const functionOffset = 8
	base := index.Address
	// An entry is the two distances from the index, as one number that sorts by the function's.
	entries := make([]int64, 0, index.Size/frameIndexEntry)
	for b, e := range g.describedFunctions {
		function, record := e.Target.Address()+uint64(e.Addend), b.Address+uint64(e.Offset)-functionOffset
		entries = append(entries, int64(function-base)<<32|int64(uint32(record-base)))
	}
	slices.Sort(entries)
	le := binary.LittleEndian
	out := append(index.Content[:0], version, fromHere, unsigned, fromIndex)
	out = le.AppendUint32(le.AppendUint32(out, uint32(g.Section(EHFrame).Address-base-4)), uint32(len(entries)))
	for _, entry := range entries {
		out = le.AppendUint32(le.AppendUint32(out, uint32(entry>>32)), uint32(entry))
	}
}

// sortUnwindIndex puts ARM's unwind index in the order of the code, as its binary search requires.
// An entry covers everything up to the next, so code that has none gets one that forbids unwinding.
func sortUnwindIndex(g *Graph) {
	index := g.Section(UnwindIndex)
	if index == nil || len(index.Blocks) == 0 || g.Arch.IndexEntry == 0 {
		return
	}
	old := index.Blocks
	index.Blocks = nil
	for _, b := range old {
		if !b.follows {
			index.Blocks = append(index.Blocks, b)
		}
	}
	cannotUnwind := []byte{0, 0, 0, 0, 1, 0, 0, 0}
	covered := false
	for b := range g.Blocks() {
		if b.Section.Use != Code {
			continue
		}
		before := len(index.Blocks)
		for f := range b.Followers() {
			if f.Section == index {
				index.Blocks = append(index.Blocks, f)
			}
		}
		if len(index.Blocks) > before {
			covered = true
		} else if covered && b.Size > 0 {
			index.AddBlock(cannotUnwind, 4).AddEdge(g.Arch.IndexEntry, 0, b.At(0), 0)
			covered = false
		}
	}
}
