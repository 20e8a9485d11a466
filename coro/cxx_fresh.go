package coro

import (
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// In C++ each entry to a scope makes a new object, so a buffer in a loop can stay on the stack if no
// suspend follows its first use, and have another address after each. That is sound only if no optimiser has
// used IR's promise of one address, and its output does not show whether it has. It peels this loop,
// folds the test, and leaves no trace of either:
//
//	for (;;) { co_await x; char buffer[64]; if (attached != buffer) attach(attached = buffer); }
//
// So the promise is withheld. Before any optimiser runs, each lifetime gets its address from an opaque call:
//
//	lifetime.start %buffer
//	%fresh = call ptr @tenon.fresh(ptr %buffer)   ; takes over all uses but the markers
//
// Nothing can be concluded about two results of that. The split turns %fresh into %buffer again, and lets
// the buffer move unless a pointer into it crosses a suspend: that one would then equal the new address.

const freshName = "tenon.fresh"

// smallestFresh is the size from which a local is worth it. The call keeps it out of registers until the split.
const smallestFresh = 32

func declareFresh(m *ir.Module) *ir.Function {
	if f := m.LookupFunction(freshName); f != nil {
		return f
	}
	f := m.AddFunction(freshName, m.FunctionType(ir.Ptr, []ir.Type{ir.Ptr}, false))
	attrs := m.AddFlagAttrs(0, ir.AttrNoUnwind, ir.AttrWillReturn, ir.AttrNoSync, ir.AttrNoFree, ir.AttrNoMerge)
	attrs = m.WithEffects(attrs, ir.MemoryEffects(0).With(ir.InaccessibleMem, ir.Reads|ir.Writes))
	f.Attrs = m.AttrList(attrs, m.AddFlagAttrs(0, ir.AttrNonNull, ir.AttrNoUndef))
	return f
}

// renewLocals adds those calls to a coroutine, or to a function that may be inlined into one, and reports
// whether it has changed anything. In a coroutine it also starts each lifetime at the first use, as a new
// object cannot be reached before that.
func renewLocals(f, fresh *ir.Function, isCoroutine bool) (changed bool) {
	if f.HasAttr(ir.AttrOptNone) || !isCoroutine && f.HasAttr(ir.AttrNoInline) {
		return false
	}
	var starts []ir.Inst
	for i := range f.AllInsts() {
		if analysis.ReturnsTwice(f, i) {
			return false // longjmp takes paths that no search sees
		}
		if local, isStart := f.LifetimeMarker(i); isStart && f.Op(local.Inst()) == ir.OpAlloca && (isCoroutine || isWorthHiding(f, local)) {
			starts = append(starts, i)
		}
	}
	if starts == nil {
		return false
	}
	dom, scopes := analysis.NewDomTree(analysis.NewCFG(f)), scopeSearch{f, 16 * walkBudget(f)}
	for _, start := range starts {
		local, _ := f.LifetimeMarker(start)
		uses, first := usesInLifetime(dom, start)
		if first == 0 || f.CalledFunction(first) == fresh {
			continue
		}
		if isCoroutine && f.BlockOf(first) != f.BlockOf(start) && !scopes.mayReach(local, first, func(i ir.Inst) bool { return i == first }) {
			f.Move(start, f.Before(first))
			changed = true
		}
		if !isWorthHiding(f, local) || isCoroutine && scopes.mayReach(local, first, func(i ir.Inst) bool { return isSuspend(f.CalledIntrinsic(i)) }) {
			continue
		}
		address := f.BuildBefore(first).Call(fresh, local).Value()
		for _, use := range uses {
			f.SetOperand(use.User, use.Operand, address)
		}
		changed = true
	}
	return changed
}

func isWorthHiding(f *ir.Function, local ir.Value) bool {
	size, _ := f.MaxAllocaSize(local.Inst())
	return size >= smallestFresh && f.TypeOf(local) == ir.Ptr && f.Info(local.Inst()).Flags&ir.InAlloca == 0
}

// usesInLifetime returns the uses of a local, less its markers, and the last instruction that dominates
// them all. That is 0 unless start is the local's only one, and dominates it.
func usesInLifetime(dom *analysis.DomTree, start ir.Inst) (uses []ir.Use, first ir.Inst) {
	f := dom.CFG.F
	local, _ := f.LifetimeMarker(start)
	var readers []ir.Inst
	for use := range f.Uses(local) {
		if marked, starts := f.LifetimeMarker(use.User); marked == 0 {
			uses, readers = append(uses, use), append(readers, reader(f, use))
		} else if starts && use.User != start {
			return nil, 0
		}
	}
	if first = commonDominator(dom, readers); first == 0 || !dom.InstDominates(start, first) {
		return nil, 0
	}
	return uses, first
}

// A scopeSearch follows the paths of a function, for a number of steps in all.
type scopeSearch struct {
	f      *ir.Function
	budget int
}

// mayReach reports whether a wanted instruction can follow another before the next marker of a local, or the budget has run out.
func (s *scopeSearch) mayReach(local ir.Value, from ir.Inst, wanted func(ir.Inst) bool) bool {
	f, seen, work := s.f, map[ir.Block]bool{}, []ir.Inst(nil)
	follow := func(i ir.Inst) {
		if !f.Op(i).IsTerminator() {
			work = append(work, f.Next(i))
			return
		}
		for next := range f.Successors(f.BlockOf(i)) {
			if !seen[next] {
				seen[next], work = true, append(work, f.First(next))
			}
		}
	}
	for follow(from); len(work) > 0; {
		i := grow.Pop(&work)
		if s.budget--; s.budget < 0 || wanted(i) {
			return true
		}
		if marked, _ := f.LifetimeMarker(i); marked != local {
			follow(i)
		}
	}
	return false
}

// revealAddresses turns each of the calls into a getelementptr of its operand, and returns those.
func revealAddresses(f *ir.Function) (revealed map[ir.Inst]bool) {
	fresh := f.Module.LookupFunction(freshName)
	if fresh == nil {
		return nil
	}
	revealed = map[ir.Inst]bool{}
	for i := range f.AllInsts() {
		if f.CalledFunction(i) == fresh {
			address := f.BuildBefore(i).Emit(ir.Info{Op: ir.OpGetElementPtr, Type: ir.Ptr, Elem: ir.I8}, f.Args(i)[0], f.Module.Int(ir.I32, 0))
			revealed[address] = true
			f.Replace(i, address.Value())
		}
	}
	return revealed
}

// isFresh reports whether each lifetime of an object may have an address of its own.
func (a *objectAnalysis) isFresh(o *object) bool {
	if a.isCXX && a.f.HasAttr(ir.AttrOptNone) {
		return true
	}
	for use := range a.f.Uses(o.root) {
		if !a.revealed[use.User] && !a.f.CalledIntrinsic(use.User).IsLifetimeMarker() {
			return false
		}
	}
	return !slices.ContainsFunc(o.pointers[1:], func(p analysis.DerivedPointer) bool {
		_, crosses := a.resumed.crossing[p.Value]
		return crosses
	})
}
