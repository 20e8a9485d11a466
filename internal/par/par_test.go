package par

import (
	"sync/atomic"
	"testing"
)

func TestBalancedDoesEachItemOnce(t *testing.T) {
	for _, weights := range [][]int{nil, {5}, {0, 0, 0}, {1, 1, 9000, 1}, append(make([]int, 999), 7)} {
		for jobs := range 5 {
			calls := make([]atomic.Int32, len(weights))
			Balanced(jobs, weights, func(weight int) int { return weight }, func(worker, i int) {
				if calls[i].Add(1); worker >= Workers(jobs, len(weights)) {
					t.Errorf("%d jobs on %d items have a worker %d", jobs, len(weights), worker)
				}
			})
			for i := range calls {
				if n := calls[i].Load(); n != 1 {
					t.Errorf("with %d jobs, item %d of %d is done %d times", jobs, i, len(weights), n)
				}
			}
		}
	}
}
