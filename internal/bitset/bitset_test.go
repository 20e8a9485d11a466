package bitset

import (
	"math/rand/v2"
	"testing"
)

func TestAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	set := New(1)
	for range 500 {
		n, model := 1+random.IntN(200), map[int]bool{}
		set.Reset(n)
		for range random.IntN(n) {
			if random.IntN(20) == 0 {
				n += random.IntN(100)
				set.Grow(n)
			}
			i := random.IntN(n)
			if added := set.Add(i); added == model[i] {
				t.Fatalf("Add(%d) = %v", i, added)
			}
			model[i] = true
		}
		for i := range n + 128 {
			if set.Has(i) != model[i] {
				t.Fatalf("Has(%d) = %v", i, set.Has(i))
			}
		}
	}
}
