package optimise

import (
	"bytes"
	"iter"
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// Go puts every function into this shell, so that it can resume at any block:
//
//	block            if the function calls: a branch here returns 1, to unwind the host's stack
//	  loop           if it jumps: a branch here goes to the block that local 0 names
//	    block ... block
//	      local.get 0; br_table
//	    end ... end  each followed by the code of a basic block
//
// This file takes the shell apart. Local 0 holds a "pc", and each block has a run of those.

// A graph is a function that Go compiled, as blocks.
type graph struct {
	locals []byte // the type of each, from stackLocal on
	frame  int    // its size
	// stackLimit is what the stack pointer must lie above, or else moreStack is called. It is nil if there is no check.
	stackLimit *expr
	moreStack  int
	// blocks starts with an entry that only jumps.
	blocks []*block
	// recovery is the block that the runtime resumes at after a recover, or nil.
	recovery *block
}

type block struct {
	node
	steps []step
	pc    int // its first
}

type stepKind uint8

const (
	effectStep stepKind = iota // runs value
	jumpStep                   // goes to target, if there is no condition or it holds
	returnStep
	// callStep calls callee, or the function whose slot in the table is value. It comes back to
	// the next step. If the host's stack is unwound meanwhile, the runtime resumes at target.
	callStep
	// panicStep calls callee, if there is no condition or it holds, and never comes back.
	panicStep
	trapStep
)

type step struct {
	kind             stepKind
	condition, value *expr
	target           *block
	callee           int
	returnPC         int // Go's
}

// indirect is the callee of a call through the table.
const indirect = -1

// leaves reports whether the next step is never reached from this one.
func (s step) leaves() bool { return s.kind != effectStep && s.kind != callStep && s.condition == nil }

// steps gives the steps of every block. A nil graph has none.
func (g *graph) steps() iter.Seq[*step] {
	return func(yield func(*step) bool) {
		if g == nil {
			return
		}
		for _, b := range g.blocks {
			for n := range b.steps {
				if !yield(&b.steps[n]) {
					return
				}
			}
		}
	}
}

// reachable returns the blocks that may run, in depth-first order.
func (g *graph) reachable() (order []*block) {
	seen := map[*block]bool{nil: true}
	var visit func(*block)
	visit = func(b *block) {
		if seen[b] {
			return
		}
		seen[b], order = true, append(order, b)
		for _, s := range b.steps {
			visit(s.target)
		}
	}
	visit(g.blocks[0])
	visit(g.recovery)
	return order
}

// A splitter cuts a function into blocks. Its depths are those of a branch in the first piece of code.
type splitter struct {
	graph
	*program
	blockAt                []*block // by pc
	loopDepth, unwindDepth int      // -1 for none
	number                 int      // the high bits of its addresses
}

// split returns nil for code of another shape.
func (p *program) split(f *function) *graph {
	table := slices.IndexFunc(f.code, func(i instruction) bool { return i[0] == wasm.BrTable })
	if table < 1 || !bytes.Equal(f.code[table-1], []byte{wasm.LocalGet, pcLocal}) {
		return nil
	}
	r := reader(f.code[table][1:])
	numbers := make([]int, r.unsigned()+1) // of each pc's block
	for pc := range numbers {
		numbers[pc] = r.unsigned()
	}
	pieces := cutAtEnds(f.code[table+2:], numbers[len(numbers)-1]+1)
	s := splitter{program: p, loopDepth: -1, unwindDepth: -1, number: f.number}
	s.locals = slices.Insert(slices.Clone(f.locals), addressLocal-stackLocal, wasm.I64)
	// What is open around the first piece, less the blocks that end after it.
	const shell = reloadLength
	for n, i := range f.code[shell : table-1-len(pieces)] {
		if depth := table - 3 - shell - n; i[0] == wasm.Loop {
			s.loopDepth = depth
		} else {
			s.unwindDepth = depth
		}
	}
	owners := s.makeBlocks(pieces, numbers)
	for n, piece := range pieces {
		r := stepReader{splitter: &s, code: piece, outward: n, block: owners[n], next: owners[min(n+1, len(owners)-1)]}
		if len(piece) > 0 && !r.read() {
			return nil
		}
	}
	if pc := f.tables.deferReturn(); pc != 0 {
		s.recovery = s.blockAt[pc]
	}
	return &s.graph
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
	s.blocks = []*block{{}}
	for n := range pieces {
		if n == 0 || len(pieces[n-1]) > 0 {
			s.blocks = append(s.blocks, &block{})
		}
		owners = append(owners, s.blocks[len(s.blocks)-1])
	}
	s.blocks[0].steps = []step{{kind: jumpStep, target: owners[0]}}
	s.blockAt = make([]*block, len(numbers))
	for pc, n := range slices.Backward(numbers) {
		s.blockAt[pc], owners[n].pc = owners[n], pc
	}
	return owners
}
