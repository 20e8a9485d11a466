package allocopt

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A runtime is all that the passes know about one way of managing memory. There are two:
// juliaRuntime, and heapRuntime for malloc and its like. It describes one module, and all workers share it.
type runtime interface {
	// allocates reports whether the module declares any function of the runtime that allocates.
	allocates() bool
	calleeOf(f *ir.Function, i ir.Inst) *callee
	roleOf(f *ir.Function, i ir.Inst) role
	// malformed says what is wrong with a call of the runtime, or returns "".
	malformed(f *ir.Function, call ir.Inst, c *callee) string
	newSite(f *ir.Function, call ir.Inst, c *callee) site

	// objectPointer is the type of a pointer to an object.
	objectPointer() ir.Type
	// classify tells the pointer walk what a call does with an operand.
	classify(f *ir.Function, use ir.Use) (analysis.CallUse, bool)
	// argumentKind returns the event for an operand that a call does not capture.
	argumentKind(f *ir.Function, use ir.Use) (eventKind, obstacle)
	// isSafepoint reports whether a garbage collector may run during an instruction.
	isSafepoint(f *ir.Function, i ir.Inst) bool

	// optimize plans and rewrites the sites of the workspace's function, and reports whether it changed anything.
	optimize(w *workspace, sites []*site) bool
}

// A role is what a function of the runtime does.
type role uint8

const (
	roleNone role = iota
	roleAllocate
	roleRelease
	roleNewObject
	roleBox
	roleTypeof
	roleAddress
	roleElements
	roleBarrier
	rolePreserveBegin
	rolePreserveEnd
)

// A callee is a function of the module that the runtime's description knows.
type callee struct {
	value ir.Value
	role  role
	// allocator describes a roleAllocate, and has the family of a roleRelease.
	allocator *allocator
	// pointerArg is the argument that a roleRelease releases.
	pointerArg int
	box        *boxType
}

// A calleeTable holds the functions of a runtime that one module declares.
type calleeTable struct {
	callees []callee   // sorted by value
	values  []ir.Value // beside callees
}

func (r *calleeTable) sortCallees() {
	slices.SortFunc(r.callees, func(a, b callee) int { return cmp.Compare(a.value, b.value) })
	r.values = make([]ir.Value, len(r.callees))
	for n, c := range r.callees {
		r.values[n] = c.value
	}
}

func (c callee) allocates() bool {
	return c.role == roleAllocate || c.role == roleNewObject || c.role == roleBox
}

func (r *calleeTable) allocates() bool { return slices.ContainsFunc(r.callees, callee.allocates) }

var unknownCallee callee

// calleeOf describes what any instruction calls.
func (r *calleeTable) calleeOf(f *ir.Function, i ir.Inst) *callee {
	if op := f.Op(i); op != ir.OpCall && op != ir.OpInvoke {
		return &unknownCallee
	}
	n, ok := slices.BinarySearch(r.values, f.Callee(i))
	if !ok {
		return &unknownCallee
	}
	// C can call a library's allocator through a cast or an implicit declaration. Such a call is valid, and stays.
	if a := r.callees[n].allocator; a != nil && a.family != "" && f.CalledFunction(i) == nil {
		return &unknownCallee
	}
	return &r.callees[n]
}

func (r *calleeTable) roleOf(f *ir.Function, i ir.Inst) role { return r.calleeOf(f, i).role }

// A site is a call that allocates.
type site struct {
	call   ir.Inst
	callee *callee
	size   int64 // or analysis.UnknownSize
	align  uint64
	zeroed bool
	// settled says that no later round can change the outcome.
	settled bool
	// escapesAtOnce says that its objects escape for good in its own block.
	escapesAtOnce bool
	// juliaMoves says that Julia's own pass would move it to the stack: in the input, it neither escapes nor meets another object.
	juliaMoves bool
	// tagged says that its stack slot has a type tag in front, as a heap object has.
	tagged bool
	outcome
}

// findSites returns the sites of a function, in order. It fails on a malformed call of the runtime.
func findSites(r runtime, f *ir.Function) ([]site, error) {
	calls := make([]ir.Inst, 0, 32)
	for i := range f.AllInsts() {
		if !f.Op(i).IsCall() {
			continue
		}
		c := r.calleeOf(f, i)
		if c.role == roleNone {
			continue
		}
		if problem := r.malformed(f, i, c); problem != "" {
			return nil, f.ErrorAt(i, "malformed call of @"+f.Module.GlobalOf(c.value).Name()+": "+problem)
		}
		if c.allocates() {
			calls = append(calls, i)
		}
	}
	sites := make([]site, len(calls))
	for n, i := range calls {
		sites[n] = r.newSite(f, i, r.calleeOf(f, i))
	}
	return sites, nil
}

// heapAlign is the alignment that allocators give without being asked.
const heapAlign = 16

func claimedAlign(f *ir.Function, call ir.Inst) uint64 {
	m := f.Module
	align := max(heapAlign, m.Attr(m.ResultAttrs(f.Info(call).Attrs), ir.AttrAlign).Int)
	if callee := f.CalledFunction(call); callee != nil {
		align = max(align, m.Attr(m.ResultAttrs(callee.Attrs), ir.AttrAlign).Int)
	}
	return align
}

// callAttr returns an attribute of a call, or else of the function that it calls.
func callAttr(f *ir.Function, call ir.Inst, kind ir.AttrKind) ir.Attr {
	m := f.Module
	a := m.Attr(m.FunctionAttrs(f.Info(call).Attrs), kind)
	if callee := f.CalledFunction(call); a.Kind == ir.AttrNone && callee != nil {
		return m.Attr(m.FunctionAttrs(callee.Attrs), kind)
	}
	return a
}

func argHas(f *ir.Function, use ir.Use, kind ir.AttrKind) bool {
	return f.ArgAttr(use.User, use.Operand-1, kind).Kind != ir.AttrNone
}
