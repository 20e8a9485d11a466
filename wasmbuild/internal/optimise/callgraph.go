package optimise

import (
	"slices"

	wasm "github.com/tenon/tenon/internal/wasmbin"
)

// A block that the runtime may resume at costs more than the call before it: it makes a second way
// into every loop around it. This file finds the calls after which nothing resumes.

// skipJumps has calls go past assembly that only jumps to another function, as that of sync/atomic does.
func (p *program) skipJumps() {
	for _, f := range p.functions {
		for s := range f.graph.steps() {
			if s.kind != callStep || s.callee == indirect {
				continue
			}
			r := stepReader{code: p.functions[s.callee].code}
			if target := 0; r.skip(reloadStack...) && r.skip(wasm.I32Const, 0) && r.skipWith(wasm.Call, &target) && r.skip(reloadStack...) && r.skip(wasm.Return) {
				s.callee = target
			}
		}
	}
}

// neverReturning are the functions whose code has a return that the runtime's own logic rules out.
var neverReturning = []string{"runtime.gopanic", "runtime.throw", "runtime.fatal"}

// findPanics turns each call of a function that never returns into a panicStep, and drops what follows it.
func (p *program) findPanics() {
	returns := make([]bool, len(p.functions))
	for index, f := range p.functions {
		returns[index] = !slices.Contains(neverReturning, f.name) &&
			(f.graph != nil || index < p.imports || slices.ContainsFunc(f.code, func(i instruction) bool { return i[0] == wasm.Return }))
	}
	for changed := true; changed; {
		changed = false
		for index, f := range p.functions {
			if f.graph == nil {
				continue
			}
			if !f.graph.cutAtPanics(returns) && returns[index] {
				returns[index], changed = false, true
			}
		}
	}
}

// cutAtPanics reports whether the function may still return.
func (g *graph) cutAtPanics(returns []bool) bool {
	changed := false
	for _, b := range g.blocks {
		for n, s := range b.steps {
			if s.kind == callStep && s.callee != indirect && !returns[s.callee] {
				b.steps, changed = append(b.steps[:n], step{kind: panicStep, callee: s.callee, returnPC: s.returnPC}), true
				break
			}
		}
	}
	if changed {
		isReached := map[*block]bool{}
		for _, b := range g.reachable() {
			isReached[b] = true
		}
		g.blocks = slices.DeleteFunc(g.blocks, func(b *block) bool { return !isReached[b] })
	}
	return slices.ContainsFunc(g.blocks, func(b *block) bool { return b.steps[len(b.steps)-1].kind == returnStep })
}

// assemblyLeaves have no frame, and call nothing that has.
var assemblyLeaves = []string{
	"runtime.memmove", "runtime.memclrNoHeapPointers", "runtime.memequal", "runtime.memequal_varlen", "runtime.cmpstring",
	"runtime.publicationBarrier", "internal/bytealg.Compare", "internal/bytealg.IndexByte", "internal/bytealg.IndexByteString",
}

const (
	// smallStack is how much stack a leaf may use unchecked, as on Go's other targets. A caller that has checked leaves 800 bytes.
	smallStack = 128
	notLeaf    = 1 << 20
)

// A leafFinder finds the leaves: functions that need little stack, with all that they call but for panics.
// They do not check the stack, so nothing in them lets another goroutine run and their callers are never resumed.
type leafFinder struct {
	*program
	// mustCheck marks the panics, and the callees of functions that have no check, since Go's linker has counted on theirs.
	mustCheck []bool
	stackUse  []int // 0 until known
}

// findLeaves takes the checks of the stack out of leaves, and the targets from calls of them.
func (p *program) findLeaves() {
	l := leafFinder{p, make([]bool, len(p.functions)), make([]int, len(p.functions))}
	for _, f := range p.functions {
		if f.graph == nil || f.graph.stackLimit == nil {
			for _, callee := range f.callees {
				l.mustCheck[callee] = true
			}
		}
		for s := range f.graph.steps() {
			if s.kind == panicStep {
				l.mustCheck[s.callee] = true
			}
		}
	}
	for index, f := range p.functions {
		if l.stackUseOf(index) != notLeaf && f.graph != nil {
			f.graph.stackLimit = nil
		}
		for s := range f.graph.steps() {
			if s.kind == callStep && l.stackUseOf(s.callee) != notLeaf {
				s.target = nil
			}
		}
	}
}

func (l *leafFinder) stackUseOf(index int) int {
	if index == indirect {
		return notLeaf
	}
	if l.stackUse[index] == 0 {
		l.stackUse[index] = notLeaf // for a call of itself
		l.stackUse[index] = l.measure(index)
	}
	return l.stackUse[index]
}

func (l *leafFinder) measure(index int) int {
	f := l.functions[index]
	if slices.Contains(assemblyLeaves, f.name) {
		return returnAddressSize
	}
	if f.graph == nil || f.graph.stackLimit != nil && l.mustCheck[index] {
		return notLeaf
	}
	deepest := 0
	for s := range f.graph.steps() {
		if s.kind == callStep {
			deepest = max(deepest, l.stackUseOf(s.callee))
		}
	}
	if use := returnAddressSize + f.graph.frame + deepest; use <= smallStack {
		return use
	}
	return notLeaf
}
