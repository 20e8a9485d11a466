package optimise

import (
	"encoding/binary"
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// A writer spells a function with wasm's own loops and branches. In Go's frame every jump is
// indirect, and a host's compiler has to take any block for the successor of any other.
//
// To resume in the middle of a loop, local 0 holds the pc, and each loop on the way looks it up.
// A jump to the header of such a loop clears local 0.
type writer struct {
	encoder
	*numbering
	program *program
	graph   *graph
	level   int // how many wasm blocks are open
}

// structure returns a function's new body, and changes its tables to match.
func (p *program) structure(f *function) []byte {
	whole := nest(f.graph)
	w := writer{numbering: renumber(f.graph, whole, f.tables), program: p, graph: f.graph}
	for range 2 { // the first time finds out which labels and return addresses are used
		w.encoder = encoder{out: declare(f.graph.locals)}
		if len(w.oldPCs) > 1 || f.graph.stackLimit != nil {
			w.writeExpr(set(addressLocal, i64(f.number<<pcBits)))
		}
		w.writeParts(whole, nil)
	}
	f.tables.renumber(w.oldPCs)
	return append(w.out, wasm.Unreachable, wasm.End)
}

func (w *writer) writeDepth(level int) { w.out = binary.AppendUvarint(w.out, uint64(w.level-level)) }

func (w *writer) open(op byte) (level int) {
	w.write(op, wasm.NoResult)
	w.level++
	return w.level
}

func (w *writer) end() {
	w.write(wasm.End)
	w.level--
}

// writeParts writes the inside of a loop. after is what its end falls into.
func (w *writer) writeParts(l *loop, after *node) {
	for _, part := range slices.Backward(l.parts) {
		if part.level = 0; part.labelled {
			part.level = w.open(wasm.Block)
		}
	}
	if l.parent == nil {
		w.writeEntry(l)
	} else if l.dispatches() {
		w.writeExpr(get(pcLocal))
		w.open(wasm.If)
		w.writeDispatch(l)
		w.end()
	}
	for n, part := range l.parts {
		if part.level != 0 {
			w.end()
		}
		next := after
		if n+1 < len(l.parts) {
			next = l.parts[n+1]
		}
		if part.block != nil {
			w.writeBlock(part.block, next)
			continue
		}
		part.loop.repeatLevel = w.open(wasm.Loop)
		w.writeParts(part.loop, next)
		w.end()
	}
}

// writeEntry resumes the function, or checks the stack and makes the frame.
func (w *writer) writeEntry(whole *loop) {
	argument := get(pcLocal)
	if len(whole.entries) > 0 {
		// V8 lays blocks out in the order in which it first finds them, and it follows a branch before it falls through.
		called := w.open(wasm.Block)
		w.writeExpr(opWith(wasm.BrIf, w.level-called, isAddress(argument)))
		w.writeExpr(set(stackLocal, plus(stackPointer(), -returnAddressSize)))
		w.writeDispatch(whole)
		w.end()
	}
	if limit := w.graph.stackLimit; limit != nil {
		// After morestack, the function starts again.
		moreStack := call(w.program.panicStub(w.graph.moreStack), plus(argument, -returnAddressSize), get(addressLocal))
		w.writeExpr(when(op(wasm.I32LeU, argument, limit), returning(moreStack)))
	}
	w.writeExpr(set(stackLocal, plus(argument, -returnAddressSize-w.graph.frame)))
}

// writeDispatch goes to the entry whose pc is in local 0. It traps on any other pc.
func (w *writer) writeDispatch(l *loop) {
	isEntry := func(b *block) bool { return l.entries[b] }
	first, last := slices.IndexFunc(w.blocks, isEntry), len(w.blocks)
	for !isEntry(w.blocks[last-1]) {
		last--
	}
	trap := w.open(wasm.Block)
	w.write(wasm.LocalGet, pcLocal)
	if first > 0 {
		w.out = append(append(w.out, constant(wasm.I32Const, first)...), wasm.I32Sub)
	}
	w.out = binary.AppendUvarint(append(w.out, wasm.BrTable), uint64(last-first))
	for _, b := range w.blocks[first:last] {
		if !isEntry(b) {
			w.writeDepth(trap)
			continue
		}
		part := l.partWith(b)
		part.labelled = true
		w.writeDepth(part.level)
	}
	w.writeDepth(trap)
	w.end()
	w.write(wasm.Unreachable)
}

func (w *writer) writeBlock(b *block, next *node) {
	sp := get(stackLocal)
	for n, s := range b.steps {
		switch s.kind {
		case effectStep:
			w.writeExpr(s.value)
		case returnStep:
			w.writeExpr(returning(plus(sp, returnAddressSize+w.graph.frame)))
		case trapStep:
			w.write(wasm.Unreachable)
		case callStep:
			w.writeCall(s)
		case panicStep:
			panics := returning(call(w.program.panicStub(s.callee), sp, returnAddress(w.final(s.returnPC))))
			if s.condition != nil {
				panics = when(s.condition, panics)
			}
			w.writeExpr(panics)
		case jumpStep:
			around, part := route(b, s.target)
			if n == len(b.steps)-1 {
				w.writeJumpIn(around, part, s, next)
			} else {
				w.writeJumpIn(around, part, s, nil)
			}
		}
	}
}

func (w *writer) writeCall(s step) {
	sp, pc := get(stackLocal), w.entries[s.target]
	if s.target == nil {
		pc = w.final(s.returnPC)
	}
	result := call(s.callee, sp)
	if s.callee == indirect {
		result = opWith(wasm.CallIndirect, goType, sp, s.value)
	}
	// Each call has a return of its own. A branch to a shared one would differ in depth each time, which compresses badly.
	w.writeExprs(op(wasm.I64Store, sp, returnAddress(pc)), set(stackLocal, result), when(isUnwinding(sp), returning(i32(unwinding))))
}

func returnAddress(pc int) *expr { return op(wasm.I64Add, get(addressLocal), i64(pc)) }

// writeJumpIn writes a jump to a part of a loop that is open. It needs no branch if that part is next.
func (w *writer) writeJumpIn(around *loop, part *node, jump step, next *node) {
	entered, level := part.loop, part.level
	if jump.target == around.header {
		entered, level = around, around.repeatLevel
	} else if part != next {
		part.labelled = true
	}
	if jump.condition != nil {
		w.writeExpr(jump.condition)
	}
	if entered != nil && entered.dispatches() {
		pc := w.entries[jump.target]
		if jump.target == entered.header {
			pc = 0
		}
		w.writeExpr(set(pcLocal, i32(pc)))
	}
	switch {
	case jump.condition != nil:
		w.write(wasm.BrIf)
	case part != next:
		w.write(wasm.Br)
	default:
		return
	}
	w.writeDepth(level)
}
