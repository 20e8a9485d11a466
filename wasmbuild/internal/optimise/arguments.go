package optimise

import (
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// Go loads an argument from the stack at each use, and no host removes a load. keepArguments keeps
// the first in a local. That holds until a store to the argument, or until a call, which may move
// the stack and the pointers into it.
func (g *graph) keepArguments() {
	k := keeper{graph: g}
	if !k.findArguments() {
		return
	}
	// What is kept on every way into a block. Each round only takes bits away.
	atStart := map[*block]argumentSet{g.blocks[0]: 0, g.recovery: 0}
	order := g.reachable()
	for changed := true; changed; {
		changed = false
		for _, b := range order {
			k.follow(b, atStart[b], func(*expr, int, bool) {}, func(to *block, kept argumentSet) {
				if old, ok := atStart[to]; !ok || old&kept != old {
					if changed = true; ok {
						kept &= old
					}
					atStart[to] = kept
				}
			})
		}
	}

	localOf := make([]int, len(k.arguments))
	firstLoads := map[*expr]int{}
	for _, b := range order {
		k.follow(b, atStart[b], func(load *expr, n int, isKept bool) {
			if !isKept {
				firstLoads[load] = n
				return
			}
			if localOf[n] == 0 {
				localOf[n], g.locals = stackLocal+len(g.locals), append(g.locals, wasm.I64)
			}
			*load = *get(localOf[n])
		}, func(*block, argumentSet) {})
	}
	for load, n := range firstLoads {
		if localOf[n] != 0 {
			*load = *opWith(wasm.LocalTee, localOf[n], opWith(load.op, load.n, load.args...))
		}
	}
}

// An argument is a load of an integer from above the frame.
type argument struct {
	op           byte
	offset, size int
}

// An argumentSet has a bit for each of a function's first arguments.
type argumentSet uint64

const mostArguments = 64

type keeper struct {
	*graph
	arguments []argument
}

// accessed returns what a load or a store reaches above the frame, if anything.
func (k *keeper) accessed(e *expr) (argument, bool) {
	if !e.isInFrame() {
		return argument{}, false
	}
	a := argument{e.op, e.args[0].n + e.n, e.accessSize()}
	return a, a.offset >= k.frame
}

// findArguments reports whether it is safe to keep them: the function takes no address above its frame.
func (k *keeper) findArguments() bool {
	escapes := false
	visit := func(e *expr) {
		for n, arg := range e.args {
			escapes = escapes || arg.op == frameAddress && arg.n >= k.frame && (n > 0 || !e.isInFrame())
		}
		isInteger := e.op == wasm.I64Load || e.op >= wasm.I64Load8S && e.op <= wasm.I64Load32U
		if a, ok := k.accessed(e); ok && isInteger && len(k.arguments) < mostArguments && !slices.Contains(k.arguments, a) {
			k.arguments = append(k.arguments, a)
		}
	}
	for s := range k.steps() {
		s.condition.walk(visit)
		s.value.walk(visit)
	}
	return !escapes && len(k.arguments) > 0
}

// follow goes through a block. It calls load for each load of the nth argument, and jump for each way out.
func (k *keeper) follow(b *block, kept argumentSet, load func(e *expr, n int, isKept bool), jump func(*block, argumentSet)) {
	visit := func(e *expr) {
		a, ok := k.accessed(e)
		switch {
		case e.op == wasm.Call: // of a helper, around which the host would have to save the local
			kept = 0
		case ok && e.isStore():
			for n, other := range k.arguments {
				if a.offset < other.offset+other.size && other.offset < a.offset+a.size {
					kept &^= 1 << n
				}
			}
		case ok:
			if n := slices.Index(k.arguments, a); n >= 0 {
				load(e, n, kept>>n&1 != 0)
				kept |= 1 << n
			}
		}
	}
	for _, s := range b.steps {
		s.condition.walk(visit)
		s.value.walk(visit)
		if s.kind == callStep {
			kept = 0
		}
		if s.target != nil {
			jump(s.target, kept)
		}
	}
}
