//go:build linux && (amd64 || arm64 || arm)

package native

import (
	"slices"
	"sync"

	"github.com/tenon/tenon/linker"
)

// A unitTable is a host's linked units, and which use which. It has a lock of its own, as the
// session's plugins change it from any goroutine while the holder of the host's lock waits for them.
type unitTable struct {
	mu      sync.Mutex
	byJob   map[*linker.Job]*unit
	users   map[*linker.Job]int // how many units are linked to each
	pending []*unit             // emitted, and not yet initialised
}

func (t *unitTable) add(u *unit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byJob == nil {
		t.byJob, t.users = map[*linker.Job]*unit{}, map[*linker.Job]int{}
	}
	t.byJob[u.job] = u
}

// noteEmitted records what a unit is linked to, and that its initialisers are yet to run.
func (t *unitTable) noteEmitted(u *unit, uses []*linker.Job) {
	t.mu.Lock()
	defer t.mu.Unlock()
	u.uses, t.pending = uses, append(t.pending, u)
	for _, used := range uses {
		t.users[used]++
	}
}

func (t *unitTable) remove(u *unit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.byJob, u.job)
	for _, used := range u.uses {
		if t.users[used]--; t.users[used] == 0 {
			delete(t.users, used)
		}
	}
}

func (t *unitTable) of(job *linker.Job) *unit {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byJob[job]
}

// at returns the unit whose code holds an address, or nil.
func (t *unitTable) at(address uintptr) *unit {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, u := range t.byJob {
		if u.code.holds(address) {
			return u
		}
	}
	return nil
}

// userOf returns a unit that is linked to one of some units, and that one. It passes over the users that are going too.
func (t *unitTable) userOf(units []*unit, isGoing func(*unit) bool) (user, used *unit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	inside := map[*linker.Job]int{}
	for _, u := range units {
		for _, job := range u.uses {
			inside[job]++
		}
	}
	for _, u := range units {
		if t.users[u.job] <= inside[u.job] {
			continue
		}
		for _, other := range t.byJob {
			if !isGoing(other) && slices.Contains(other.uses, u.job) {
				return other, u
			}
		}
	}
	return nil, nil
}

// takeReady returns the units that have become ready: each after those that it uses, as for shared libraries.
func (t *unitTable) takeReady() (order []*unit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var waiting []*unit
	type frame struct {
		unit *unit
		next int
	}
	var stack []frame
	push := func(u *unit) {
		if u != nil && !u.started && u.job.Ready() {
			u.started, stack = true, append(stack, frame{unit: u})
		}
	}
	for _, u := range t.pending {
		for push(u); len(stack) > 0; {
			if top := &stack[len(stack)-1]; top.next < len(top.unit.uses) {
				top.next++
				push(t.byJob[top.unit.uses[top.next-1]])
			} else {
				order, stack = append(order, top.unit), stack[:len(stack)-1]
			}
		}
		if !u.started && t.byJob[u.job] != nil {
			waiting = append(waiting, u)
		}
	}
	t.pending = waiting
	return order
}
