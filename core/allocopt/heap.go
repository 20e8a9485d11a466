package allocopt

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// heapRuntime describes memory that is released by hand: malloc, new, Rust's allocator and described ones.
type heapRuntime struct {
	calleeTable
	budget stackBudget
}

func newHeapRuntime(m *ir.Module, described []Allocator, jobs int) *heapRuntime {
	// A thread's stack can be as small as 128 KB.
	r := &heapRuntime{budget: stackBudget{object: 1 << 10, frame: 4 << 10, recursiveFrame: 64}}
	defined := map[string]bool{} // by family
	for _, f := range m.Functions() {
		c := describedCallee(f, described)
		if c.role == roleNone {
			c = libraryCallee(f.Name())
			// C lets a program give these names to other things, so another signature is not an error.
			if c.role != roleNone && c.signatureMismatch(m, f.ResultType(), f.ParamTypes()) != "" {
				c = callee{}
			}
		}
		if c.role == roleNone {
			c = attributedCallee(f)
		}
		if c.role == roleNone {
			continue
		}
		if !f.IsDeclaration() {
			if defined[c.allocator.group()] = true; c.allocator.library && !c.allocator.replaceable {
				continue // a malloc that the program defines may do anything
			}
		}
		c.value = f.Value()
		r.callees = append(r.callees, c)
	}
	for _, alias := range m.Aliases() {
		if c := libraryCallee(alias.Name()); c.role != roleNone {
			defined[c.allocator.group()] = true
		}
	}
	for _, c := range r.callees {
		c.allocator.own = c.allocator.family != "" && defined[c.allocator.group()]
	}
	if r.sortCallees(); r.allocates() {
		r.budget.calls = analysis.NewCallGraph(m, analysis.CallGraphOptions{Jobs: jobs, IsLeaf: r.isLeaf})
	}
	return r
}

func (r *heapRuntime) objectPointer() ir.Type { return ir.Ptr }

func (r *heapRuntime) isSafepoint(*ir.Function, ir.Inst) bool { return false }

// isLeaf reports whether a declared function is known not to call back into the program.
func (r *heapRuntime) isLeaf(f *ir.Function) bool {
	_, isAllocator := slices.BinarySearch(r.values, f.Value())
	return isAllocator || isSimpleCFunction(f.Name()) || isStdioFunction(f.Name())
}

func (r *heapRuntime) isRelease(f *ir.Function, use ir.Use) bool {
	c := r.calleeOf(f, use.User)
	return c.role == roleRelease && use.Operand == c.pointerArg+1 && c.allocator.appliesTo(f, use.User)
}

func (r *heapRuntime) classify(f *ir.Function, use ir.Use) (analysis.CallUse, bool) {
	return analysis.CallUse{Kind: analysis.UseArgument}, r.isRelease(f, use)
}

func (r *heapRuntime) argumentKind(f *ir.Function, use ir.Use) (eventKind, obstacle) {
	switch {
	case r.isRelease(f, use):
		return evRelease, noObstacle
	case mayFree(f, use):
		return evEscape, mayBeFreed
	}
	return evArgument, noObstacle
}

func (r *heapRuntime) malformed(f *ir.Function, call ir.Inst, c *callee) string {
	return c.signatureMismatch(f.Module, f.Info(call).Type, f.Module.Params(f.Info(call).Elem))
}

func (r *heapRuntime) newSite(f *ir.Function, call ir.Inst, c *callee) site {
	m, a, args := f.Module, c.allocator, f.Args(call)
	s := site{call: call, callee: c, size: 1, align: max(claimedAlign(f, call), a.Align), zeroed: a.Zeroed}
	for _, n := range a.SizeArgs {
		factor := analysis.ConstantSize(m, args[n])
		high, low := bits.Mul64(uint64(s.size), uint64(factor))
		if s.size < 0 || factor < 0 || high != 0 || int64(low) < 0 {
			s.size = analysis.UnknownSize
			break
		}
		s.size = int64(low)
	}
	for _, n := range a.AlignArgs {
		align, ok := m.UintValue(args[n])
		if !ok || bits.OnesCount64(align) != 1 {
			s.align = 0
			break
		}
		s.align = max(s.align, align)
	}
	if bits.OnesCount64(s.align) != 1 {
		s.align = 0
	}
	return s
}

// mayFree reports whether a call that does not capture an argument may release it.
func mayFree(f *ir.Function, use ir.Use) bool {
	if id := f.CalledIntrinsic(use.User); id == ir.IntrAssume || id == ir.IntrObjectsize {
		return false
	}
	return !f.CallHasAttr(use.User, ir.AttrNoFree) && !argHas(f, use, ir.AttrNoFree) && f.CallEffects(use.User).Any()&ir.Writes != 0
}
