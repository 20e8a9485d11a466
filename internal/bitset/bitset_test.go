package bitset

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAgreesWithBooleans(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var reused Set
	for range 500 {
		n := 1 + random.IntN(200)
		reused.Reset(n)
		sets, models := [2]Set{reused, New(n)}, [2][]bool{make([]bool, n), make([]bool, n)}
		for range random.IntN(n) {
			k, i := random.IntN(2), random.IntN(n)
			if random.IntN(4) == 0 {
				sets[k].Remove(i)
				models[k][i] = false
			} else if added := sets[k].Add(i); added == models[k][i] {
				t.Fatalf("Add(%d) = %v", i, added)
			} else {
				models[k][i] = true
			}
		}
		where := func(keep func(a, b bool) bool) (members []int) {
			for i := range n {
				if keep(models[0][i], models[1][i]) {
					members = append(members, i)
				}
			}
			return members
		}
		check := func(name string, got Set, want []int) {
			t.Helper()
			if !slices.Equal(slices.Collect(got.All()), want) || got.Count() != len(want) || got.IsEmpty() != (want == nil) {
				t.Fatalf("%s = %v, want %v", name, slices.Collect(got.All()), want)
			}
		}
		union, both, only, grown := sets[0].Clone(), sets[0].Clone(), sets[0].Clone(), sets[0].Clone()
		if union.Union(sets[1]) == union.Equal(sets[0]) || both.Intersect(sets[1]) == both.Equal(sets[0]) {
			t.Fatal("Union or Intersect is wrong about having changed the set")
		}
		only.Subtract(sets[1])
		grown.Grow(n + 100)
		check("union", union, where(func(a, b bool) bool { return a || b }))
		check("intersection", both, where(func(a, b bool) bool { return a && b }))
		check("difference", only, where(func(a, b bool) bool { return a && !b }))
		check("grown", grown, where(func(a, _ bool) bool { return a }))
		if sets[0].Intersects(sets[1]) == both.IsEmpty() || sets[0].Has(n+64) || sets[0].Has(n-1) != models[0][n-1] {
			t.Fatal("Intersects or Has is wrong")
		}
	}
}
