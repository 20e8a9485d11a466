package optimise

import (
	"bytes"
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// Go puts every function into this frame, so that it can resume at any block:
//
//	block            if the function calls: a branch here returns 1, to unwind the host's stack
//	  loop           if it jumps: a branch here goes to the block that local 0 names
//	    block ... block
//	      local.get 0; br_table
//	    end ... end  each followed by the code of a basic block
//
// This file takes the frame apart. Local 0 holds a "pc", and each block has a run of those.

// A function is a control-flow graph.
type function struct {
	prologue []instruction
	blocks   []*block // the first is the entry
	blockAt  []*block // by pc
}

type block struct {
	node
	steps []step
	pc    int // its first
	// resumed says that the runtime may start the function here.
	resumed bool
}

// A step is an instruction, a jump or a return address.
type step struct {
	instruction instruction
	target      *block
	conditional bool
	// returnsTo is the block that follows a call. For a call that never comes back, it is nil, and finalPC is Go's.
	returnsTo *block
	finalPC   int
}

// A direct call is push, the return address, a store, a pc of 0 and the call itself. Then come
// reloadStack and a branch to unwind. These count instructions.
const (
	pushLength   = 6
	callLength   = pushLength + 4
	unwindLength = 3
)

var (
	push        = []byte{wasm.LocalGet, stackLocal, wasm.I32Const, 8, wasm.I32Sub, wasm.LocalTee, stackLocal, wasm.GlobalSet, 0, wasm.LocalGet, stackLocal}
	reloadStack = []byte{wasm.GlobalGet, 0, wasm.LocalSet, stackLocal}
	// Go spells this as a branch whose depth differs each time, which compresses badly.
	unwindIfAsked = instruction{wasm.If, wasm.NoResult, wasm.I32Const, 1, wasm.Return, wasm.End}
)

// A splitter cuts a function into blocks. Its depths are those of a branch in the first piece of code.
type splitter struct {
	function
	*rewriter
	loopDepth, unwindDepth int // -1 for none
	number                 int // the high bits of its addresses
}

// split returns nil for code of another shape. deferReturn is the pc to resume at after a recover, or 0.
func (w *rewriter) split(code []instruction, number, deferReturn int) *function {
	table := slices.IndexFunc(code, func(i instruction) bool { return i[0] == wasm.BrTable })
	frame := slices.IndexFunc(code, func(i instruction) bool { return i[0] == wasm.Block || i[0] == wasm.Loop })
	if table < 1 || !bytes.Equal(code[table-1], []byte{wasm.LocalGet, pcLocal}) {
		return nil
	}
	r := reader(code[table][1:])
	numbers := make([]int, r.unsigned()+1) // of each pc's block
	for pc := range numbers {
		numbers[pc] = r.unsigned()
	}
	pieces := cutAtEnds(code[table+2:], numbers[len(numbers)-1]+1)
	s := splitter{function{prologue: code[:frame]}, w, -1, -1, number}
	// What is open around the first piece, less the blocks that end after it.
	for n, i := range code[frame : table-1-len(pieces)] {
		if depth := table - 3 - frame - n; i[0] == wasm.Loop {
			s.loopDepth = depth
		} else {
			s.unwindDepth = depth
		}
	}
	owners := s.makeBlocks(pieces, numbers)
	for n, piece := range pieces {
		if len(piece) > 0 && !s.fill(owners[n], piece, n, owners[min(n+1, len(owners)-1)]) {
			return nil
		}
	}
	s.blockAt[deferReturn].resumed = true
	return &s.function
}

// cutAtEnds returns the first n runs of code that an unmatched end follows. The last ends in a trap.
func cutAtEnds(code []instruction, n int) (pieces [][]instruction) {
	start, depth := 0, 0
	for at := 0; len(pieces) < n; at++ {
		if depth += code[at].nesting(); depth < 0 {
			pieces, start, depth = append(pieces, code[start:at:at]), at+1, 0
		}
	}
	pieces[n-1] = append(pieces[n-1], instruction{wasm.Unreachable})
	return pieces
}

// makeBlocks returns the block of each piece. An empty piece shares that of the next.
func (s *splitter) makeBlocks(pieces [][]instruction, numbers []int) (owners []*block) {
	for n := range pieces {
		if n == 0 || len(pieces[n-1]) > 0 {
			s.blocks = append(s.blocks, &block{resumed: n == 0})
		}
		owners = append(owners, s.blocks[len(s.blocks)-1])
	}
	s.blockAt = make([]*block, len(numbers))
	for pc, n := range slices.Backward(numbers) {
		s.blockAt[pc], owners[n].pc = owners[n], pc
	}
	return owners
}

// fill gives a block its steps, from the code of the nth piece. It reports whether it knew every branch.
func (s *splitter) fill(b *block, code []instruction, n int, next *block) bool {
	for depth := 0; len(code) > 0; {
		i, length := code[0], 1
		outward := n - depth // makes the depth of a branch that of one in the first piece
		if target := s.jumpAt(code, outward); target != nil {
			b.steps, length = append(b.steps, step{target: target}), 3
		} else if target := s.jumpAt(code[1:], outward-1); target != nil && i[0] == wasm.If && code[4][0] == wasm.End {
			b.steps, length = append(b.steps, step{target: target, conditional: true}), 5
		} else if callee, ok := s.finalCallAt(code, outward, depth > 0); ok {
			b.steps = append(b.steps, step{finalPC: code[pushLength].immediate() - s.number<<pcBits})
			b.add(withIndex(wasm.Call, s.stubFor(callee)), instruction{wasm.Return})
			length = callLength + unwindLength
		} else if s.callsAt(code) {
			if depth > 0 || code[pushLength].immediate() != s.number<<pcBits+next.pc {
				return false
			}
			b.add(code[:pushLength]...)
			b.steps = append(b.steps, step{returnsTo: next})
			next.resumed, length = true, pushLength+1
		} else if s.unwindsAt(code, outward) && depth == 0 && next.resumed {
			b.add(slices.Concat(reloadStack, unwindIfAsked))
			length = unwindLength
		} else if i[0] == wasm.BrTable || (i[0] == wasm.Br || i[0] == wasm.BrIf) && i.immediate() >= depth {
			return false
		} else {
			b.add(i)
			depth += i.nesting()
		}
		if code = code[length:]; depth == 0 && b.steps[len(b.steps)-1].leaves() {
			return true
		}
	}
	b.steps = append(b.steps, step{target: next})
	return true
}

func (b *block) add(code ...instruction) {
	for _, i := range code {
		b.steps = append(b.steps, step{instruction: i})
	}
}

// jumpAt returns the target of the jump that code starts with, or nil.
func (s *splitter) jumpAt(code []instruction, outward int) *block {
	if len(code) < 3 || code[0][0] != wasm.I32Const || !startsWith(code[1:], wasm.LocalSet, pcLocal, wasm.Br) || code[2].immediate()+outward != s.loopDepth {
		return nil
	}
	return s.blockAt[min(code[0].immediate(), len(s.blockAt)-1)]
}

// callsAt reports whether code starts by pushing a return address.
func (s *splitter) callsAt(code []instruction) bool {
	return len(code) > callLength && startsWith(code, push...) && code[pushLength][0] == wasm.I64Const &&
		code[pushLength].immediate()>>pcBits == s.number
}

// unwindsAt reports whether code starts with what follows a call that may be resumed.
func (s *splitter) unwindsAt(code []instruction, outward int) bool {
	return len(code) >= unwindLength && startsWith(code, reloadStack...) && code[2][0] == wasm.BrIf && code[2].immediate()+outward == s.unwindDepth
}

// finalCallAt returns the callee if code starts with a call that never comes back to the code after it.
// Only morestack and sigpanic are called inside an if, and both are of that kind.
func (s *splitter) finalCallAt(code []instruction, outward int, insideIf bool) (callee int, ok bool) {
	if !s.callsAt(code) || !startsWith(code[callLength-2:], wasm.I32Const, 0, wasm.Call) ||
		!s.unwindsAt(code[callLength:], outward) {
		return 0, false
	}
	callee = code[callLength-1].immediate()
	return callee, insideIf || !s.returns[callee]
}

// leaves reports whether the next step is never reached from this one.
func (s step) leaves() bool {
	if s.target != nil {
		return !s.conditional
	}
	return s.instruction != nil && (s.instruction[0] == wasm.Return || s.instruction[0] == wasm.Unreachable)
}
