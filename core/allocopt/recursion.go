package allocopt

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A callGraph holds the definitions that each definition calls, with 0 for a call through a pointer.
// It is a snapshot, which is safe to read while the functions change.
type callGraph map[ir.Value][]ir.Value

func newCallGraph(m *ir.Module, jobs int) callGraph {
	definitions := m.Definitions()
	callees := make([][]ir.Value, len(definitions))
	m.EachFunction(definitions, jobs, func(_, n int, f *ir.Function) {
		found := make([]ir.Value, 0, 64)
		for i := range f.AllInsts() {
			if !f.Op(i).IsCall() {
				continue
			}
			callee := m.FunctionOf(f.Callee(i))
			if callee == nil && m.ConstKind(f.Callee(i)) != ir.ConstAsm {
				found = append(found[:0], 0) // no other call can matter
				break
			}
			if callee != nil && !callee.IsDeclaration() {
				found = append(found, callee.Value())
			}
		}
		callees[n] = slices.Clone(found)
	})
	graph := make(callGraph, len(definitions))
	for n, f := range definitions {
		graph[f.Value()] = callees[n]
	}
	return graph
}

// mayRecurse reports whether the function may be called again before it returns: by the module's
// own calls, or through a pointer. A search that grows too long finds that it may.
func (o *optimizer) mayRecurse() bool {
	if o.runtime.calls == nil || o.f.HasAttr(ir.AttrNoRecurse) {
		return false
	}
	const maxCalls = 4096
	self, seen := o.f.Value(), map[ir.Value]bool{}
	calls := slices.Clone(o.runtime.calls[self])
	for n := 0; n < len(calls); n++ {
		callee := calls[n]
		if callee == self || callee == 0 || n > maxCalls || !o.spend(1) {
			return true
		}
		if !seen[callee] {
			seen[callee], calls = true, append(calls, o.runtime.calls[callee]...)
		}
	}
	return false
}
