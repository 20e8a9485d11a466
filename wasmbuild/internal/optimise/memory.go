package optimise

import (
	"fmt"
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// Go copies and clears memory with memory.copy and memory.fill, which V8 runs as calls into C++, and
// compares it byte by byte. Nearly all of these are short, and a few loads and stores do them faster.

// longestUnrolled is the most bytes of a value of fixed size that are moved word by word.
const longestUnrolled = 128

// A word is a load and a store of one size.
type word struct {
	size        int
	load, store byte
}

var (
	word1 = word{1, wasm.I64Load8U, wasm.I64Store8}
	word4 = word{4, wasm.I64Load32U, wasm.I64Store32}
	word8 = word{8, wasm.I64Load, wasm.I64Store}
)

// A place is a word at an offset from an address.
type place struct {
	word
	base   func(start *expr) *expr
	offset int
}

func atStart(start *expr) *expr { return start }

func (p place) read(start *expr) *expr { return opWith(p.load, p.offset, p.base(start)) }

// copyPlaces loads every place before it stores any, so the two ranges may overlap.
func copyPlaces(to, from *expr, places []place) (code []*expr) {
	for _, p := range places {
		code = append(code, p.base(to), p.read(from))
	}
	for _, p := range slices.Backward(places) {
		code = append(code, opWith(p.store, p.offset))
	}
	return code
}

func clearPlaces(start *expr, places []place) (code []*expr) {
	for _, p := range places {
		code = append(code, opWith(p.store, p.offset, p.base(start), i64(0)))
	}
	return code
}

// withoutBulkMemory turns a copy or a clearing of a small, fixed size into a call of a helper for that size.
func (p *program) withoutBulkMemory(e *expr) *expr {
	if e.op != wasm.PrefixMisc || e.args[2].op != wasm.I32Const || e.args[2].n < word8.size || e.args[2].n > longestUnrolled {
		return e
	}
	size := e.args[2].n
	var places []place
	for offset := 0; offset < size; offset += word8.size {
		places = append(places, place{word8, atStart, min(offset, size-word8.size)})
	}
	switch {
	case e.n == wasm.MemoryCopy:
		body := func() []byte { return encodeBody(nil, copyPlaces(get(0), get(1), places)...) }
		return call(p.helper(fmt.Sprint("copy ", size), []byte{wasm.I32, wasm.I32}, nil, body), e.args[:2]...)
	case e.n == wasm.MemoryFill && e.args[1].op == wasm.I32Const && e.args[1].n == 0:
		body := func() []byte { return encodeBody(nil, clearPlaces(get(0), places)...) }
		return call(p.helper(fmt.Sprint("clear ", size), []byte{wasm.I32}, nil, body), e.args[0])
	}
	return e
}

// The locals of the routines below. The first is the argument.
const (
	spLocal = iota
	firstLocal
	secondLocal
	sizeLocal
)

var routineLocals = []byte{wasm.I32, wasm.I32, wasm.I32}

// routines has the bodies that replace the runtime's.
var routines = map[string]func() []byte{"runtime.memmove": memmove, "runtime.memclrNoHeapPointers": memclr, "runtime.memequal": memequal}

// takeArguments loads Go's arguments into locals.
func takeArguments(locals ...int) (code []*expr) {
	for n, local := range locals {
		code = append(code, set(local, opWith(wasm.I32Load, returnAddressSize+8*n, get(spLocal))))
	}
	return code
}

// bySize returns code that runs do, and returns, for a size from 1 to 64. The places that do
// gets cover the range: some words from its start, and as many up to its end.
func bySize(do func([]place) []*expr) []*expr {
	size := get(sizeLocal)
	bothEnds := func(w word, count int) (places []place) {
		last := func(start *expr) *expr { return plus(op(wasm.I32Add, start, size), -count*w.size) }
		for n := range count {
			places = append(places, place{w, atStart, n * w.size}, place{w, last, n * w.size})
		}
		return places
	}
	middle := place{word1, func(start *expr) *expr { return op(wasm.I32Add, start, op(wasm.I32ShrU, size, i32(1))) }, 0}
	upTo := func(most int, places []place) *expr {
		return when(op(wasm.I32LeU, size, i32(most)), append(do(places), returning(get(spLocal)))...)
	}
	return []*expr{
		when(op(wasm.I32LeU, size, i32(7)),
			upTo(0, nil), upTo(3, append(bothEnds(word1, 1), middle)), upTo(7, bothEnds(word4, 1))),
		upTo(16, bothEnds(word8, 1)), upTo(32, bothEnds(word8, 2)), upTo(64, bothEnds(word8, 4)),
	}
}

func memmove() []byte {
	to, from := get(firstLocal), get(secondLocal)
	return encodeBody(routineLocals, slices.Concat(
		takeArguments(firstLocal, secondLocal, sizeLocal),
		bySize(func(places []place) []*expr { return copyPlaces(to, from, places) }),
		[]*expr{opWith(wasm.PrefixMisc, wasm.MemoryCopy, to, from, get(sizeLocal)), get(spLocal)})...)
}

func memclr() []byte {
	start := get(firstLocal)
	return encodeBody(routineLocals, slices.Concat(
		takeArguments(firstLocal, sizeLocal),
		bySize(func(places []place) []*expr { return clearPlaces(start, places) }),
		[]*expr{opWith(wasm.PrefixMisc, wasm.MemoryFill, start, i32(0), get(sizeLocal)), get(spLocal)})...)
}

func memequal() []byte {
	a, b := get(firstLocal), get(secondLocal)
	answer := func(value *expr) *expr { return opWith(wasm.I32Store8, returnAddressSize+3*8, get(spLocal), value) }
	same := func(places ...place) *expr {
		differences := i64(0)
		for _, p := range places {
			differences = op(wasm.I64Or, differences, op(wasm.I64Xor, p.read(a), p.read(b)))
		}
		return op(wasm.I64Eqz, differences)
	}
	// A longer range loses a word each time round.
	round := append(bySize(func(places []place) []*expr { return []*expr{answer(same(places...))} }),
		when(op(wasm.I32Eq, a, b), answer(i32(1)), returning(get(spLocal))),
		when(op(wasm.I32Eqz, same(place{word8, atStart, 0})), answer(i32(0)), returning(get(spLocal))),
		set(firstLocal, plus(a, word8.size)), set(secondLocal, plus(b, word8.size)), set(sizeLocal, plus(get(sizeLocal), -word8.size)),
		opWith(wasm.Br, 0))
	return encodeBody(routineLocals, append(takeArguments(firstLocal, secondLocal, sizeLocal), op(wasm.Loop, round...), op(wasm.Unreachable))...)
}
