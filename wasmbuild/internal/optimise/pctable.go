package optimise

import (
	"encoding/binary"
	"slices"
)

// A pcTable is a value for each pc of a function. The runtime's form is pairs of a change of value,
// in zigzag form, and a distance, up to a change of zero that is not the first.
type pcTable []int

func decodePCTable(r reader) (t pcTable) {
	for value := -1; ; {
		change := r.unsigned()
		if change == 0 && len(t) > 0 {
			return t
		}
		value += change>>1 ^ -(change & 1)
		t = append(t, slices.Repeat([]int{value}, r.unsigned())...)
	}
}

func (t pcTable) encode() (out []byte) {
	for value := -1; len(t) > 0; {
		run := 1
		for run < len(t) && t[run] == t[0] {
			run++
		}
		out = binary.AppendUvarint(binary.AppendVarint(out, int64(t[0]-value)), uint64(run))
		value, t = t[0], t[run:]
	}
	return append(out, 0)
}

func (t pcTable) at(pc int) int {
	if len(t) == 0 {
		return -1
	}
	return t[min(pc, len(t)-1)]
}

// funcTables is what the runtime knows of one function.
type funcTables struct {
	record []byte  // its _func, in the module's memory
	stack  pcTable // the size of its frame
	others []pcTable
	// parents has the index of each inlined call's parent, or -1.
	parents pcTable
}

func (f *funcTables) isAssembly() bool { return f.record[funcFlags]&flagAssembly != 0 }

// deferReturn is the pc that the function resumes at after a recover, or 0.
func (f *funcTables) deferReturn() int { return int(le.Uint32(f.record[funcDeferReturn:])) }

func (f *funcTables) setDeferReturn(pc int) { le.PutUint32(f.record[funcDeferReturn:], uint32(pc)) }

// A frameState is what the tables say of a frame with some return address. The runtime reads the
// frame's size at that pc, and the rest at the one before.
type frameState struct{ size, pointers, inlined int }

func (f *funcTables) stateAt(pc int) frameState {
	other := func(n int) int {
		if n >= len(f.others) {
			return -1
		}
		return f.others[n].at(pc - 1)
	}
	return frameState{f.stack.at(pc), other(pointerMapTable), other(inlineIndexTable)}
}

// renumber makes the tables say for each new pc what they said for its old one.
func (f *funcTables) renumber(oldPCs []int) {
	var stack pcTable
	for _, pc := range oldPCs {
		stack = append(stack, f.stack.at(pc))
	}
	f.stack = append(stack, slices.Max(f.stack)) // a stack grows until the largest fits
	for n, old := range f.others {
		if old == nil {
			continue
		}
		var t pcTable
		for _, pc := range oldPCs[1:] {
			t = append(t, old.at(pc-1))
		}
		f.others[n] = append(t, t.at(len(t)))
	}
}
