package bitcode

import (
	"slices"
	"testing"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/text"
)

// indexedRing returns a file with a ring of nodes and their index, whose steps edit may change.
// If late is set, a constant stands among the nodes.
func indexedRing(late bool, edit func(steps []uint64) []uint64) []byte {
	const nodes = 3000
	write := func(distance uint64) (file []byte, found uint64) {
		file = craft("LLVM22.1.0", nil, func(s *stream) {
			sums(0, nil)(s)
			s.inBlock(blockMetadata, func() {
				s.record(mdIndexOffset, distance, 0)
				start, last := s.pos, s.pos
				var steps []uint64
				for n := range uint64(nodes + 1) {
					steps, last = append(steps, s.pos-last), s.pos
					if n == 0 || late && n == nodes/2 {
						s.record(mdValue, craftedI64, 0)
					} else {
						s.record(mdDistinctTuple, 1, n%nodes+2, (n+1)%nodes+2)
					}
				}
				found = s.pos - start
				s.record(mdIndex, edit(steps)...)
				s.emitText(mdName, "ring")
				s.record(mdNamedNodes, 1)
			})
		})
		return file, found
	}
	_, distance := write(0)
	file, _ := write(distance)
	return file
}

func TestTheIndexOfNodesIsOnlyAHint(t *testing.T) {
	same := func(steps []uint64) []uint64 { return steps }
	for name, c := range map[string]struct {
		file   []byte
		usable bool
	}{
		"a right index":          {indexedRing(false, same), true},
		"a constant among nodes": {indexedRing(true, same), false},
		"an empty index":         {indexedRing(false, func([]uint64) []uint64 { return nil }), false},
		"a node too few":         {indexedRing(false, func(s []uint64) []uint64 { return s[:len(s)-1] }), false},
		"a node too many":        {indexedRing(false, func(s []uint64) []uint64 { return slices.Insert(s, 9, 0) }), false},
		"a wrong place":          {indexedRing(false, func(s []uint64) []uint64 { s[700]++; return s }), false},
		"a place past the end":   {indexedRing(false, func(s []uint64) []uint64 { s[700] = 1 << 63; return s }), false},
	} {
		if _, err := read("", c.file, 3); (err == nil) != c.usable {
			t.Errorf("%s: reading by the index gives the error %v", name, err)
		}
		var modules [2]*ir.Module
		for i, jobs := range []int{1, 3} {
			var err error
			if modules[i], err = Parse("", c.file, Options{Jobs: jobs}); err != nil {
				t.Fatalf("%s, with %d jobs: %v", name, jobs, err)
			}
		}
		if text.String(modules[0]) != text.String(modules[1]) {
			t.Errorf("%s: the module depends on the number of jobs", name)
		}
	}
}
