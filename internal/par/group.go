package par

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// A Group runs tasks beside its caller. The zero value is ready to use.
type Group struct {
	running sync.WaitGroup
	failure atomic.Pointer[any]
}

// Go starts a task.
func (g *Group) Go(task func()) {
	g.running.Go(func() {
		debug.SetPanicOnFault(true) // the input may be a mapped file that is cut short
		defer func() {
			if r := recover(); r != nil {
				g.failure.CompareAndSwap(nil, &r)
			}
		}()
		task()
	})
}

// Wait returns when every task has. A panic in one resumes here.
func (g *Group) Wait() {
	g.running.Wait()
	if r := g.failure.Load(); r != nil {
		panic(*r)
	}
}
