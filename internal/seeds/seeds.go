// Package seeds gives every random test the same two flags:
//
//	go test ./core/extract -run Random -seeds 10000       more cases than the usual few
//	go test ./core/extract -run Random -seed 41 -seeds 1  the one that failed
package seeds

import (
	"flag"
	"iter"
	"math/rand/v2"
	"testing"
)

var (
	first = flag.Uint64("seed", 0, "the seed of a random test's first case")
	count = flag.Uint64("seeds", 0, "how many cases a random test tries, if not its usual few")
)

// Span returns the first seed to try and how many, which is usual unless the flags say otherwise.
// With -short it is a fifth of that.
func Span(usual uint64) (start, n uint64) {
	switch {
	case *count != 0:
		return *first, *count
	case testing.Short():
		return *first, (usual + 4) / 5
	}
	return *first, usual
}

// Each yields the seeds of Span, each with its generator.
func Each(usual uint64) iter.Seq2[uint64, *rand.Rand] {
	return func(yield func(uint64, *rand.Rand) bool) {
		start, n := Span(usual)
		for i := range n {
			if !yield(start+i, rand.New(rand.NewPCG(start+i, 0))) {
				return
			}
		}
	}
}
