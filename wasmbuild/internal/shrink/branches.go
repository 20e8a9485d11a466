package shrink

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A dispatcher is the frame that Go puts around a function, so that it can resume at any block:
//
//	block            if the function calls: a branch here returns 1, to unwind
//	  loop           if it jumps: a branch here goes to the block that local 0 names
//	    block ... block
//	      local.get 0; br_table
//	    end ... end  each followed by the code of a basic block
//
// A level counts the blocks that are open, with the one in question.
type dispatcher struct {
	unwindLevel, loopLevel int   // 0 for none
	levels                 []int // of the block whose end each value of local 0 leads to
}

func findDispatcher(code []instruction) (d dispatcher) {
	table := slices.IndexFunc(code, func(i instruction) bool { return i[0] == opBrTable })
	if table < 1 || !bytes.Equal(code[table-1], []byte{opLocalGet, 0}) {
		return d
	}
	depth := 0
	for _, i := range code[:table] {
		if i[0] == opBlock || i[0] == opLoop {
			depth++
		}
		if i[0] == opLoop {
			d.loopLevel = depth
		}
	}
	if bytes.Equal(slices.Concat(code[len(code)-3:]...), []byte{opEnd, opI32Const, 1, opEnd}) {
		d.unwindLevel = 1
	}
	r := reader(code[table][1:])
	for range r.unsigned() + 1 {
		d.levels = append(d.levels, depth-r.unsigned())
	}
	return d
}

// rewriteBranches makes a jump forward go straight to its block, and a call return on the spot to
// unwind. Go spells both with a depth that differs each time, which compresses badly, and its jump
// is also an indirect one.
func (d dispatcher) rewriteBranches(out []byte, code []instruction) []byte {
	depth := 0
	open := slices.Max(d.levels) // the innermost of the dispatcher's blocks that has not ended
	// forward returns the level that a jump at the start of code leads to, if its block is still open.
	forward := func(code []instruction, depth int) (level int, ok bool) {
		if len(code) < 4 || code[0][0] != opI32Const || !bytes.Equal(code[1], []byte{opLocalSet, 0}) ||
			code[2][0] != opBr || depth-code[2].immediate() != d.loopLevel {
			return 0, false
		}
		level = d.levels[min(code[0].immediate(), len(d.levels)-1)]
		return level, level <= open
	}
	for len(code) > 0 {
		i := code[0]
		if level, ok := forward(code, depth); ok {
			out, code = binary.AppendUvarint(append(out, opBr), uint64(depth-level)), code[3:]
			continue
		}
		if level, ok := forward(code[1:], depth+1); ok && i[0] == opIf && code[4][0] == opEnd {
			out, code = binary.AppendUvarint(append(out, opBrIf), uint64(depth-level)), code[5:]
			continue
		}
		switch i[0] {
		case opBlock, opLoop, opIf:
			depth++
		case opEnd:
			depth--
			open = min(open, depth)
		case opBrIf:
			if d.unwindLevel != 0 && depth-i.immediate() == d.unwindLevel {
				i = instruction{opIf, noResult, opI32Const, 1, opReturn, opEnd}
			}
		}
		out, code = append(out, i...), code[1:]
	}
	return out
}
