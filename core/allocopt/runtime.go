package allocopt

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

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

// A runtime describes how one module gets and releases its memory.
type runtime struct {
	callees []callee   // sorted by value
	values  []ir.Value // beside callees
	// reference is the type of a pointer that the collector tracks, or 0 if there is no collector.
	reference ir.Type
	// maxObject and maxFrame are the stack budgets, in bytes, of one object and of one function.
	maxObject, maxFrame int64
	// calls tells which functions have the smaller budget of those that may recurse. It is nil if none has.
	calls callGraph
}

func (r *runtime) collected() bool { return r.reference != 0 }

func (r *runtime) sortCallees() {
	slices.SortFunc(r.callees, func(a, b callee) int { return cmp.Compare(a.value, b.value) })
	r.values = make([]ir.Value, len(r.callees))
	for n, c := range r.callees {
		r.values[n] = c.value
	}
}

func (c callee) allocates() bool {
	return c.role == roleAllocate || c.role == roleNewObject || c.role == roleBox
}

func (r *runtime) allocates() bool { return slices.ContainsFunc(r.callees, callee.allocates) }

var unknownCallee callee

// calleeOf describes what any instruction calls.
func (r *runtime) calleeOf(f *ir.Function, i ir.Inst) *callee {
	if op := f.Op(i); op != ir.OpCall && op != ir.OpInvoke {
		return &unknownCallee
	}
	target := f.Callee(i)
	if n, ok := slices.BinarySearch(r.values, target); ok {
		return &r.callees[n]
	}
	return &unknownCallee
}

func (r *runtime) roleOf(f *ir.Function, i ir.Inst) role { return r.calleeOf(f, i).role }

// classify is the pointer walk's hook.
func (r *runtime) classify(f *ir.Function, use ir.Use) (analysis.CallUse, bool) {
	if r.collected() {
		return r.classifyJuliaCall(f, use)
	}
	if c := r.calleeOf(f, use.User); c.role == roleRelease && use.Operand == c.pointerArg+1 && c.allocator.appliesTo(f, use.User) {
		return analysis.CallUse{Kind: analysis.UseArgument}, true
	}
	return analysis.CallUse{}, false
}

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
	outcome
}

// findSites returns the sites of a function, in order. It fails on a malformed call of the runtime.
func (r *runtime) findSites(f *ir.Function) ([]site, error) {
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
		if c := r.calleeOf(f, i); c.role == roleAllocate {
			sites[n] = heapSite(f, i, c)
		} else {
			sites[n] = juliaSite(f, i, c)
		}
	}
	return sites, nil
}

func (r *runtime) malformed(f *ir.Function, call ir.Inst, c *callee) string {
	if r.collected() {
		return r.malformedJuliaCall(f, call, c)
	}
	return malformedHeapCall(f, call, c)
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
