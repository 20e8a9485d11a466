// Package par runs loops on several cores, with results that do not depend on how many.
package par

import (
	"cmp"
	"iter"
	"math/bits"
	"runtime"
	"slices"
	"sync/atomic"
)

// Workers returns how many workers to use for n items when the caller asked for jobs; 0 asks for all cores.
func Workers(jobs, n int) int {
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	return max(1, min(jobs, n))
}

// Runs yields the start and end of runs of items, each of which goes on until it has a weight of at least enough.
func Runs[T any](items []T, weigh func(T) int, enough int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start, end := 0, 0; start < len(items); start = end {
			for weight := 0; end < len(items) && weight < enough; end++ {
				weight += weigh(items[end])
			}
			if !yield(start, end) {
				return
			}
		}
	}
}

// For calls do(worker, i) for each i below n, starting them in order. worker is below
// Workers(jobs, n), and lets do keep scratch space. A panic in do resumes in the caller.
func For(jobs, n int, do func(worker, i int)) {
	workers := Workers(jobs, n)
	if workers == 1 {
		for i := range n {
			do(0, i)
		}
		return
	}
	var next atomic.Int64
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			do(worker, i)
		}
	}
	var group Group
	defer group.Wait()
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { work(worker) })
	}
	// An idle core is slow to steal the newest goroutine, so give it away by yielding.
	runtime.Gosched()
	work(0)
}

// Balanced is For over items that differ in weight, in no set order. Light items go in runs, so that the
// cores seldom meet, and the heaviest go first, so that no core is left alone with one at the end.
func Balanced[T any](jobs int, items []T, weigh func(T) int, do func(worker, i int)) {
	const runsPerWorker = 64
	workers, total := Workers(jobs, len(items)), 0
	if workers == 1 {
		For(1, len(items), do)
		return
	}
	for _, item := range items {
		total += weigh(item)
	}
	type run struct{ start, end, rank int }
	var runs []run
	enough := 1 + total/(workers*runsPerWorker)
	for start, end := range Runs(items, weigh, enough) {
		// Only the last of a run can be heavy. Runs of about one weight stay in order, as their data lie in memory.
		runs = append(runs, run{start, end, bits.Len(uint(weigh(items[end-1]) / (3 * enough)))})
	}
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.rank, a.rank) })
	For(workers, len(runs), func(worker, n int) {
		for i := runs[n].start; i < runs[n].end; i++ {
			do(worker, i)
		}
	})
}
