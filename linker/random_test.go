package linker_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/seeds"
	"github.com/tenon/tenon/linker"
	"github.com/tenon/tenon/linker/graph"
)

// A web is a random set of units. Symbol s belongs to unit s / perUnit.
type web struct {
	needs  [][]int
	broken map[int]bool // by unit
}

const perUnit = 3

// unitsUnder returns the units of every symbol that s depends on, its own included.
func (w *web) unitsUnder(s int) map[int]bool {
	units, seen := map[int]bool{}, map[int]bool{s: true}
	for work := []int{s}; len(work) > 0; work = work[1:] {
		units[work[0]/perUnit] = true
		for _, next := range w.needs[work[0]] {
			if !seen[next] {
				seen[next], work = true, append(work, next)
			}
		}
	}
	return units
}

func TestRandomDependencies(t *testing.T) {
	for seed := range seeds.Each(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { checkWeb(t, rand.New(rand.NewPCG(seed, 1)), seed%2 == 0) })
	}
}

func checkWeb(t *testing.T, random *rand.Rand, withRemovals bool) {
	units := 2 + random.IntN(25)
	w := &web{needs: make([][]int, units*perUnit), broken: map[int]bool{}}
	errBroken := errors.New("broken on purpose")
	var emitted sync.Map
	failAt := map[string]int{}
	r := newRig(t, linker.Plugin{
		Loaded: func(j *linker.Job, _ *graph.Graph, config *graph.Config) error {
			pass := func(stage int) graph.Pass {
				return func(*graph.Graph) error {
					if runtime.Gosched(); failAt[j.Name()] == stage {
						return errBroken
					}
					return nil
				}
			}
			config.AfterPrune, config.AfterAllocation, config.AfterFixup = []graph.Pass{pass(1)}, []graph.Pass{pass(2)}, []graph.Pass{pass(3)}
			return nil
		},
		Emitted: func(j *linker.Job, _ *graph.Graph) error { emitted.Store(j.Name(), true); return nil },
	})
	var doomed []*linker.Tracker
	for u := range units {
		var definitions []string
		for s := u * perUnit; s < (u+1)*perUnit; s++ {
			text := fmt.Sprintf("s%d:", s)
			for range random.IntN(3) {
				target := random.IntN(len(w.needs))
				w.needs[s] = append(w.needs[s], target)
				text += fmt.Sprintf("%s s%d", []string{"", " ->"}[random.IntN(2)], target)
			}
			definitions = append(definitions, text)
		}
		tracker := r.NewTracker()
		r.must(tracker.Add(unit(fmt.Sprint(u), definitions...)))
		if random.IntN(10) == 0 {
			w.broken[u], failAt[fmt.Sprint(u)] = true, 1+random.IntN(3)
		}
		if withRemovals && random.IntN(8) == 0 {
			doomed = append(doomed, tracker)
		}
	}

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // reached only by a deadlock
	defer cancel()
	var group sync.WaitGroup
	for range 8 {
		order := random.Perm(len(w.needs))
		group.Go(func() {
			for _, s := range order {
				_, err := r.Lookup(ctx, fmt.Sprint("s", s))
				mustFail := false
				for u := range w.unitsUnder(s) {
					mustFail = mustFail || w.broken[u]
					if _, ok := emitted.Load(fmt.Sprint(u)); err == nil && !ok {
						t.Errorf("s%d was ready before unit %d was emitted", s, u)
					}
				}
				// A removal may leave a unit with an undefined symbol, which fails all of it.
				if errors.Is(err, context.DeadlineExceeded) || err == nil && mustFail || len(doomed) == 0 && errors.Is(err, errBroken) != mustFail {
					t.Errorf("s%d gave %v, and whether it depends on a broken unit is %v", s, err, mustFail)
				}
			}
		})
	}
	for _, tracker := range doomed {
		delay := random.IntN(200)
		group.Go(func() {
			for range delay {
				runtime.Gosched()
			}
			if err := tracker.Remove(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()

	// Exactly the units that still have a usable symbol hold memory.
	alive := map[int]bool{}
	for s := range w.needs {
		if r.failure(fmt.Sprint("s", s)) == nil {
			alive[s/perUnit] = true
		}
	}
	r.wantLive(len(alive))
	r.must(r.session.Close())
	r.wantLive(0)
}
