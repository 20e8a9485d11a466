package optimise

import (
	"bytes"
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// A span is a range of addresses.
type span struct{ from, to int }

func (s span) in(memory []byte) []byte { return memory[s.from:s.to] }

// A record is where the runtime has a function's _func structure, and its name.
type record struct{ fields, name span }

// recordsOf returns the records by the functions' slots, or nil if there are no tables.
func recordsOf(memory []byte) map[int]record {
	module := findModuleData(memory)
	if module == nil {
		return nil
	}
	word := func(n int) int { return int(le.Uint64(module[8*n:])) }
	number := func(address int) int { return int(le.Uint32(memory[address:])) }
	records := map[int]record{}
	for i := range word(moduleIndex+1) - 1 {
		start := word(moduleFuncs) + number(word(moduleIndex)+8*i+4)
		end := start + funcSize + 4*(number(start+funcNumTables)+int(memory[start+funcNumData]))
		name := word(moduleNames) + number(start+funcName)
		records[number(start+funcEntry)] = record{span{start, end}, span{name, name + bytes.IndexByte(memory[name:], 0)}}
	}
	return records
}

// divideData gives the second module the records of the moved functions. The runtime reads a
// function's record only to unwind its frame, so not before that module has been loaded.
func (s *divider) divideData() {
	const moved, kept = 1, 2
	marks := make([]byte, len(s.memory)+1)
	for slot, r := range recordsOf(s.memory) {
		mark := byte(kept)
		if s.functions[slot-firstFunction+s.imports].isMoved {
			mark = moved
		}
		// Functions may share a name. Its final zero goes with it, so that neighbours make one segment.
		for _, part := range []span{r.fields, {r.name.from, r.name.to + 1}} {
			for at := part.from; at < part.to; at++ {
				marks[at] = max(marks[at], mark)
			}
		}
	}
	var segments wasm.Vector
	for at := 0; at < len(s.memory); at++ {
		if marks[at] != moved {
			continue
		}
		run := span{at, at + slices.IndexFunc(marks[at:], func(mark byte) bool { return mark != moved })}
		segments.Add(appendSegment(segments.Bytes, run.from, run.in(s.memory)))
		clear(run.in(s.memory))
		at = run.to
	}
	s.sections[wasm.SectionData], s.secondData = encodeData(s.memory), append(wasm.AppendUint(nil, segments.Count), segments.Bytes...)
}
