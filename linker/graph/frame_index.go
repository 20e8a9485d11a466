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

// reserveFrameIndex makes room for the index, if one is wanted.
func (l *link) reserveFrameIndex() {
	if frames := l.Section(EHFrame); !l.IndexFrames || frames == nil || len(frames.Blocks) == 0 {
		return
	}
	size := frameIndexHeader
	for range l.describedFunctions {
		size += frameIndexEntry
	}
	l.frameIndex = l.AddSection(FrameIndex, ReadOnly).AddBlock(make([]byte, size), 4)
}

func (l *link) fillFrameIndex() {
	if l.Layout.Filled > math.MaxInt32 {
		return // its distances would not fit, and unwinders pass over an index of version 0
	}
	const version, fromHere, unsigned, fromIndex = 1, 0x1b, 0x03, 0x3b // the last three are encodings of 32 bits
	const functionOffset = 8
	base := l.frameIndex.Address
	// An entry is the two distances from the index, as one number that sorts by the function's.
	entries := make([]int64, 0, l.frameIndex.Size/frameIndexEntry)
	for b, e := range l.describedFunctions {
		function, record := e.Target.Address()+uint64(e.Addend), b.Address+uint64(e.Offset)-functionOffset
		entries = append(entries, int64(function-base)<<32|int64(uint32(record-base)))
	}
	slices.Sort(entries)
	le := binary.LittleEndian
	out := append(l.frameIndex.Content[:0], version, fromHere, unsigned, fromIndex)
	out = le.AppendUint32(le.AppendUint32(out, uint32(l.Section(EHFrame).Address-base-4)), uint32(len(entries)))
	for _, entry := range entries {
		out = le.AppendUint32(le.AppendUint32(out, uint32(entry>>32)), uint32(entry))
	}
}
