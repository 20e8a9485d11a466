package bitcode

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// With debug info, the module's own nodes can be a third of a file. LLVM writes an index of where each
// of their records starts, so they can be given their numbers at once, and be read later on all cores.
//
// The index is only a hint. Each run of records must hold as many nodes as it says, and end where the next
// starts. If not, the read fails, and Parse goes over the file again with one job, which ignores the index.

const badIndex = malformed("the index of the metadata is wrong")

// A nodeIndex gives the place of the record of each constant and node of the module's metadata.
// The places are in bits, and the last is that of the index itself.
type nodeIndex []uint64

// A nodeRun is the records of some nodes whose numbers follow each other.
type nodeRun struct {
	frame
	stop         uint64
	first, count int
	known        int // how much metadata the nodes may refer to
}

// readIndex takes the record that says how far ahead the index is. It returns none where one would be of no use.
func (d *decoder) readIndex() nodeIndex {
	if d.jobs == 1 || d.function != nil {
		return nil
	}
	here, distance := d.frame, d.take()|d.take()<<32
	require(distance < d.remaining(), badIndex)
	d.pos += distance
	require(d.next() && d.code == mdIndex, badIndex)
	d.frame = here
	starts, at := make([]uint64, 0, len(d.ops)+1), here.pos
	for _, step := range d.ops {
		require(step <= here.pos+distance-at, badIndex)
		at += step
		starts = append(starts, at)
	}
	return append(starts, here.pos+distance)
}

// putOffNodes is called after the first node, from which on there are no constants. It numbers the others, and steps over them.
func (d *decoder) putOffNodes(index nodeIndex) {
	const nodesPerRun = 512
	next, found := slices.BinarySearch(index, d.pos)
	require(found, badIndex)
	starts := index[next:]
	count := len(starts) - 1
	for first := 0; first < count; first += nodesPerRun {
		end := min(first+nodesPerRun, count)
		run := nodeRun{frame: d.frame, stop: starts[end], first: d.numDefined + first, count: end - first, known: d.numDefined + count}
		run.pos, run.abbreviations = starts[first], slices.Clip(d.abbreviations)
		d.nodeRuns = append(d.nodeRuns, run)
	}
	d.metadata = slices.Grow(d.metadata, count)
	for range count {
		if slot := d.nextSlot(); *slot == 0 {
			*slot = d.reserveNode()
		}
	}
	d.pos = starts[count]
}

func (d *decoder) readNodeRun(run *nodeRun) {
	d.function, d.frame = nil, run.frame
	d.metadata, d.numDefined = d.metadata[:run.known], run.first
	for range run.count {
		require(d.next() && d.nodeKind() != ir.NotANode, badIndex)
		d.readNode(d.nodeKind())
	}
	require(d.pos == run.stop && len(d.abbreviations) == len(run.abbreviations), badIndex)
	require(len(d.metadata) == run.known, badIndex)
}
