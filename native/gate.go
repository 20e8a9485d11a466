//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

// A gate tracks the bound calls that are in progress, so that their code is not freed under them. A call
// belongs to the counter that was current when it entered. Most calls only note its address; see [thread].
type gate struct {
	current atomic.Pointer[atomic.Int64] // nil while closed
	// earlier holds the counters that were swapped out, and may not have reached 0 yet.
	earlier atomic.Pointer[retiredCounter]
	// short says that there may be calls of Function.CallShort, which leave no trace. They cannot be
	// preempted, so once the runtime has stopped the world, those that had begun have ended.
	short atomic.Bool
}

type retiredCounter struct {
	calls *atomic.Int64
	next  *retiredCounter
}

func (g *gate) open() { g.current.CompareAndSwap(nil, new(atomic.Int64)) }

// enter returns the counter to decrement after the call, or nil if the gate is closed.
func (g *gate) enter() *atomic.Int64 {
	for {
		calls := g.current.Load()
		if calls == nil {
			return nil
		}
		if calls.Add(1); g.current.Load() == calls {
			return calls
		}
		calls.Add(-1)
	}
}

// turn has later calls counted by next, or refused if that is nil. A closed gate stays closed.
func (g *gate) turn(next *atomic.Int64) {
	for {
		calls := g.current.Load()
		if calls == nil {
			return
		}
		// The counter is listed first, so that whoever sees it replaced also waits for it.
		for old := g.earlier.Load(); !g.earlier.CompareAndSwap(old, &retiredCounter{calls, old}); {
			old = g.earlier.Load()
		}
		if g.current.CompareAndSwap(calls, next) {
			return
		}
	}
}

// drain waits for the calls that entered before the last turn.
func (g *gate) drain(ctx context.Context) error {
	first := g.earlier.Load()
	if err := fenceAllThreads(); err != nil {
		return err
	}
	if g.short.Load() {
		runtime.ReadMemStats(new(runtime.MemStats)) // the cheapest call that stops the world
	}
	for c := first; c != nil; c = c.next {
		for pause := time.Duration(0); c.calls.Load() > 0 || inUse(c.calls); pause = min(2*pause+10*time.Microsecond, 5*time.Millisecond) {
			if err := ctx.Err(); err != nil {
				return err
			}
			runtime.Gosched()
			time.Sleep(pause)
		}
	}
	if first != nil && first.calls != g.current.Load() {
		g.earlier.CompareAndSwap(first, nil)
	}
	return nil
}

// closeGates refuses new calls and waits for those in progress. If ctx ends first, the gates open again.
func closeGates(ctx context.Context, gates []*gate) error {
	for _, g := range gates {
		g.turn(nil)
	}
	for _, g := range gates {
		if err := g.drain(ctx); err != nil {
			for _, g := range gates {
				g.open()
			}
			return err
		}
	}
	return nil
}
