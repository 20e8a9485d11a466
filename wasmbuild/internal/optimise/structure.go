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
	*numbering
	out   []byte
	level int // how many wasm blocks are open
}

// appendStructured appends a function's code, and changes its tables to match.
func appendStructured(out []byte, f *function, tables *funcTables) []byte {
	whole := nest(f)
	w := writer{numbering: renumber(f, whole, tables)}
	for range 2 { // the first time finds out which labels are used
		w.out = append(out, slices.Concat(f.prologue...)...)
		w.writeParts(whole, nil)
	}
	tables.renumber(w.oldPCs)
	return append(w.out, wasm.Unreachable, wasm.End)
}

func (w *writer) write(code ...byte) { w.out = append(w.out, code...) }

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
		w.writeDispatch(l)
		w.writeJumpIn(l, l.partWith(w.blocks[0]), step{target: w.blocks[0]}, l.parts[0])
	} else if l.dispatches() {
		w.writeDispatch(l)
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

// writeDispatch goes to the entry whose pc is in local 0, unless that is 0. It traps on any other pc.
func (w *writer) writeDispatch(l *loop) {
	isEntry := func(b *block) bool { return l.entries[b] }
	first, last := slices.IndexFunc(w.blocks, isEntry), len(w.blocks)
	for !isEntry(w.blocks[last-1]) {
		last--
	}
	w.write(wasm.LocalGet, pcLocal)
	w.open(wasm.If)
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
	w.end()
}

func (w *writer) writeBlock(b *block, next *node) {
	for n, s := range b.steps {
		switch {
		case s.instruction != nil:
			w.write(s.instruction...)
			w.level += s.instruction.nesting()
		case s.returnsTo != nil:
			w.writeAddress(w.entries[s.returnsTo])
		case s.target == nil:
			w.writeAddress(w.final(s.finalPC))
		case n == len(b.steps)-1:
			around, part := route(b, s.target)
			w.writeJumpIn(around, part, s, next)
		default:
			around, part := route(b, s.target)
			w.writeJumpIn(around, part, s, nil)
		}
	}
}

func (w *writer) writeAddress(pc int) {
	w.out = append(append(append(w.out, wasm.LocalGet, addressLocal), constant(wasm.I64Const, pc)...), wasm.I64Add)
}

// writeJumpIn writes a jump to a part of a loop that is open. It needs no branch if that part is next.
func (w *writer) writeJumpIn(around *loop, part *node, jump step, next *node) {
	entered, level := part.loop, part.level
	if jump.target == around.header {
		entered, level = around, around.repeatLevel
	} else if part != next {
		part.labelled = true
	}
	if entered != nil && entered.dispatches() {
		pc := w.entries[jump.target]
		if jump.target == entered.header {
			pc = 0
		}
		w.out = append(append(w.out, constant(wasm.I32Const, pc)...), wasm.LocalSet, pcLocal)
	}
	switch {
	case jump.conditional:
		w.write(wasm.BrIf)
	case part != next:
		w.write(wasm.Br)
	default:
		return
	}
	w.writeDepth(level)
}
