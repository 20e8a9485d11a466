package ir_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tenon/tenon/core/ir"
)

func oneBlock() (*ir.Function, ir.Block) {
	m := ir.NewModule()
	f := m.AddFunction("f", m.FunctionType(ir.Void, nil, false))
	return f, f.NewBlock("")
}

func TestPrecedesFollowsInsertionsAndMoves(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	f, b := oneBlock()
	fence := ir.Info{Op: ir.OpFence, Type: ir.Void}
	order := []ir.Inst{f.Insert(f.End(b), fence)}
	for step, at := 0, 0; step < 5000; step++ {
		// Staying at one place uses up the gap there.
		if random.IntN(200) == 0 {
			at = random.IntN(len(order))
		}
		if from := random.IntN(len(order)); random.IntN(10) == 0 && from > at {
			moved := order[from]
			f.Move(moved, f.Before(order[at]))
			order = slices.Insert(slices.Delete(order, from, from+1), at, moved)
		} else {
			order = slices.Insert(order, at, f.Insert(f.Before(order[at]), fence))
		}
		for _, other := range []int{at + 1, max(at-1, 0), random.IntN(len(order))} {
			if f.Precedes(order[at], order[other]) != (at < other) {
				t.Fatalf("step %d: positions %d and %d are in the wrong order", step, at, other)
			}
		}
	}
}

func BenchmarkPrecedesBetweenInsertions(b *testing.B) {
	for b.Loop() {
		f, block := oneBlock()
		last := f.BuildAt(f.End(block)).Unreachable()
		for range 40_000 {
			f.Precedes(f.Insert(f.Before(last), ir.Info{Op: ir.OpFence, Type: ir.Void}), last)
		}
	}
}
