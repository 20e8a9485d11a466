//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"math"
	"slices"
	"unsafe"

	"github.com/tenon/tenon/linker/graph"
)

// newCode maps machine code, followed by some words, for the rest of the process.
func newCode(code []byte, words ...uintptr) (uintptr, error) {
	code = slices.Concat(code, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), uintptr(len(words))*wordSize))
	size := uint64(len(code))
	a, err := memory.Allocate(&graph.Layout{
		Size: size, Filled: size, Align: memory.PageSize(), Reach: graph.Range{High: math.MaxUint64},
		Segments: []graph.Segment{{Use: graph.Code, Size: size}},
	})
	if err != nil {
		return 0, err
	}
	copy(a.Bytes(), code)
	return uintptr(a.Address()), a.Protect()
}

// newSwitch returns a function of up to three arguments. It is inside if the first is among values, and otherwise outside.
func newSwitch(values span, inside, outside uintptr) (uintptr, error) {
	return newCode(switchCode, values.start, values.size, inside, outside)
}

// joinPieces makes a function of the pieces of code in .init, and one of those in .fini, as crti.o and crtn.o
// do in a static link. Each goes first in its array, and so runs first at the start, or last at the end.
func joinPieces(g *graph.Graph) error {
	for _, kind := range [...]struct{ pieces, array, whole string }{{graph.Init, graph.InitArray, "_init"}, {graph.Fini, graph.FiniArray, "_fini"}} {
		s := g.Section(kind.pieces)
		if s == nil || s.Use != graph.Code {
			continue
		}
		var entry *graph.Symbol
		if i := slices.IndexFunc(g.Symbols, func(f *graph.Symbol) bool { return f.Name == kind.whole && f.Block != nil }); i >= 0 {
			entry = g.Symbols[i]
		} else {
			first, last := s.AddBlock(prologue, 4), s.AddBlock(epilogue, 1)
			first.Priority, last.Keep, entry = math.MinInt32+1, true, first.At(0)
		}
		pointer := g.AddPointer(g.AddSection(kind.array, graph.ReadOnly), entry).Block
		pointer.Priority, pointer.Keep = math.MinInt32+1, true
	}
	return nil
}
