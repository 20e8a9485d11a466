package allocopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// A Kind says what sort of call an Allocation is.
type Kind string

// The kinds of call.
const (
	// Site is a call that allocates one object: julia.gc_alloc_obj, malloc and their like. In
	// fully optimised Julia IR it is any call of the runtime that allocates.
	Site Kind = "site"
	// RuntimeCall is another call of Julia's runtime that allocates, such as a box.
	RuntimeCall Kind = "allocates"
	// UnknownCall is a call in Julia IR whose code is elsewhere, and may allocate. It has no verdict.
	UnknownCall Kind = "unknown call"
)

// An Allocation is a call that allocates, or may, with what the passes would do to it.
type Allocation struct {
	Function *ir.Function
	Call     ir.Inst
	Kind     Kind
	// Callee is the name in the IR of what is called, or "".
	Callee string
	// Size is in bytes, or -1 if it is not a constant. Type is "" unless the IR tells it.
	Size    int64
	Type    string
	Verdict Verdict
	Reason  string
	// Throwing says that the call runs only on the way to an exception.
	Throwing bool
	// Path leads from the call to the instruction that Reason is about.
	Path []Step
}

// A Step is an instruction on an object's way to its escape, with what happens to the object there.
type Step struct {
	Inst ir.Inst
	Note string
}

// Explain says what Julia and HeapToStack would do with each allocation of some functions of a
// verified module, in the order of the input. It uses up to jobs cores, or all for 0, and leaves the module as it was.
func Explain(m *ir.Module, functions []*ir.Function, jobs int, allocators ...Allocator) ([]Allocation, error) {
	runtimes := []*runtime{juliaRuntime(m), heapRuntime(m, allocators)}
	isJulia := slices.ContainsFunc(m.Functions(), func(f *ir.Function) bool {
		return strings.HasPrefix(f.Name(), "julia.") || strings.HasPrefix(f.Name(), "ijl_") || strings.HasPrefix(f.Name(), "jfptr_")
	})
	lowered := isJulia && !slices.ContainsFunc(m.Functions(), func(f *ir.Function) bool {
		return f.Name() == "julia.gc_alloc_obj" || f.Name() == "julia.get_pgcstack"
	})
	known := len(m.Functions())
	found, errs := make([][]Allocation, len(functions)), make([]error, len(functions))
	m.EachFunction(functions, jobs, func(_, n int, f *ir.Function) {
		for _, r := range runtimes {
			if r.allocates() && (!lowered || !r.collected()) && errs[n] == nil {
				found[n], errs[n] = appendSites(found[n], r, f)
			}
		}
		if isJulia {
			found[n] = appendJuliaCalls(found[n], f, lowered)
		}
		finish(f, found[n])
	})
	declared := slices.Clone(m.Functions()[known:])
	m.RemoveGlobals(func(g *ir.Global) bool { return slices.Contains(declared, g.Function()) })
	return slices.Concat(found...), cmp.Or(errs...)
}

// appendSites runs the pass on a copy of a function, so that the explanation cannot disagree with it.
func appendSites(found []Allocation, r *runtime, f *ir.Function) ([]Allocation, error) {
	sites, err := r.findSites(f)
	if len(sites) == 0 {
		return found, err
	}
	o := newOptimizer(r)
	o.describe = &describer{}
	o.run(f.Scratch(), sites)
	for n := range sites {
		s := &sites[n]
		a := Allocation{Call: s.call, Kind: Site, Size: s.size, Verdict: s.verdict, Reason: s.reason}
		a.Path = slices.DeleteFunc(s.path, func(step Step) bool { return int(step.Inst) >= f.NumInsts() })
		if r.collected() {
			a.Type = typeName(f, s.call)
		}
		if s.callee.box != nil {
			a.Kind = RuntimeCall
		}
		found = append(found, a)
	}
	return found, nil
}

// finish fills in what all kinds of Allocation have in common, and sorts those of a function.
func finish(f *ir.Function, found []Allocation) {
	if len(found) == 0 {
		return
	}
	order, count := make([]int32, f.NumInsts()), int32(0)
	for i := range f.AllInsts() {
		order[i], count = count, count+1
	}
	slices.SortFunc(found, func(a, b Allocation) int { return cmp.Compare(order[a.Call], order[b.Call]) })
	x := facts{f: f}
	for n := range found {
		a := &found[n]
		a.Function, a.Callee, a.Throwing = f, calledName(f, a.Call), x.isThrowing(f.BlockOf(a.Call))
		if len(a.Path) == 0 && a.Kind != UnknownCall {
			a.Path = []Step{{a.Call, "allocated"}}
		}
	}
}

// The functions of Julia's runtime, by the start of their names, that allocate, and that never do.
var (
	allocatingPrefixes = []string{
		"gc_pool_alloc", "gc_small_alloc", "gc_big_alloc", "gc_alloc", "gc_new_weakref", "gc_managed_malloc", "box_", "alloc_", "new_",
		"array_copy", "array_grow", "array_sizehint", "array_to_string", "genericmemory_copy_slice", "genericmemory_to_string",
		"string_to_array", "string_to_genericmemory", "pchar_to_string", "cstr_to_string", "ptr_to_", "reshape_array", "copy_ast",
		"f_tuple", "f_svec", "f__expr", "f_memorynew",
	}
	harmlessPrefixes = []string{
		"box_bool", "box_int8", "box_uint8", "gc_queue_", "gc_safepoint", "egal", "object_id", "excstack_state", "restore_excstack",
		"enter_handler", "pop_handler", "current_exception", "lock_", "unlock_", "get_pgcstack", "field_index", "load_and_lookup", "lazy_load_and_lookup",
	}
	harmlessFunctions = []string{"memcmp", "bcmp", "memchr", "memrchr", "memcpy", "memmove", "memset", "strlen", "sigsetjmp", "__sigsetjmp", "free"}
)

func hasAnyPrefix(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// kindOfJuliaCall returns "" for a call that is known not to allocate, or whose code is in the module.
func kindOfJuliaCall(f *ir.Function, call ir.Inst) Kind {
	m, symbol := f.Module, calledName(f, call)
	if strings.HasPrefix(symbol, "jlplt_") {
		symbol = SourceName(symbol)
	}
	name, inRuntime := runtimeName(symbol)
	switch callee := m.LookupFunction(symbol); {
	case m.ConstKind(f.Callee(call)) == ir.ConstAsm, callee != nil && !callee.IsDeclaration(), slices.Contains(harmlessFunctions, symbol),
		inRuntime && hasAnyPrefix(name, harmlessPrefixes):
		return ""
	case inRuntime && hasAnyPrefix(name, allocatingPrefixes), symbol == "julia.gc_alloc_bytes":
		return RuntimeCall
	case strings.HasPrefix(symbol, "llvm."), strings.HasPrefix(symbol, "julia."):
		return ""
	}
	return UnknownCall
}

// appendJuliaCalls adds the calls that are not sites of a pass, but allocate or may.
func appendJuliaCalls(found []Allocation, f *ir.Function, lowered bool) []Allocation {
	explained := map[ir.Inst]bool{}
	for _, a := range found {
		explained[a.Call] = true
	}
	d := loweredDescriber{f: f, facts: facts{f: f}, sites: map[ir.Inst]*site{}, work: baseWork + workPerInst*f.NumInsts()}
	first := len(found)
	for i := range f.AllInsts() {
		if !f.Op(i).IsCall() || explained[i] {
			continue
		}
		a := Allocation{Call: i, Kind: kindOfJuliaCall(f, i), Size: analysis.UnknownSize}
		switch a.Kind {
		case UnknownCall:
			a.Reason = "calls " + calleeText(f, i) + ", whose code is not in this module"
			if calledName(f, i) == "" {
				a.Reason = "a call through a pointer, as to C or to Julia's runtime"
			} else if calleeText(f, i) == "a dynamic call" {
				a.Reason = "a dynamic call, which boxes its result unless that is an object already"
			}
		case RuntimeCall:
			a.Verdict, a.Type, a.Size = Heap, typeName(f, i), loweredSize(f, i)
			d.sites[i] = &site{call: i}
			if lowered {
				a.Kind = Site
			}
		default:
			continue
		}
		found = append(found, a)
	}
	// An object is mostly stored in one that is allocated after it.
	for n := len(found) - 1; n >= first; n-- {
		if s := d.sites[found[n].Call]; s != nil {
			d.describe(s)
			found[n].Reason, found[n].Path = s.reason, s.path
		}
	}
	return found
}

// loweredSize returns the bytes that a call of the runtime asks for. Those of the collector's own allocators include the type tag.
func loweredSize(f *ir.Function, call ir.Inst) int64 {
	symbol, args := calledName(f, call), f.Args(call)
	name, _ := runtimeName(symbol)
	switch box := boxTypeOf(symbol); {
	case box != nil:
		return int64(f.Module.Layout().StoreSize(box.payload))
	case hasAnyPrefix(name, []string{"gc_pool_alloc", "gc_small_alloc"}) && len(args) > 2:
		return constantSize(f.Module, args[2])
	case hasAnyPrefix(name, []string{"gc_big_alloc", "gc_alloc_typed", "julia.gc_alloc_bytes"}) && len(args) > 1:
		return constantSize(f.Module, args[1])
	}
	return analysis.UnknownSize
}

// A loweredDescriber finds the escapes of objects that the runtime allocates. Once Julia has
// lowered the collector's intrinsics, its bookkeeping looks like escapes too.
type loweredDescriber struct {
	describer
	facts facts
	f     *ir.Function
	sites map[ir.Inst]*site
	work  int
}

func (d *loweredDescriber) describe(s *site) {
	f := d.f
	s.path, s.reason = []Step{{s.call, "allocated"}}, "allocated by "+calleeText(f, s.call)
	if d.work < 0 || !f.Module.IsPointer(f.Info(s.call).Type) {
		return
	}
	flow := d.walker.Walk(f, s.call.Value())
	d.work -= len(flow.Pointers) + len(flow.Uses)
	var best *analysis.PointerUse
	bestScore := 0
	for n := range flow.Uses {
		if score := d.score(&flow.Uses[n]); score > bestScore || score == bestScore && score > 0 && flow.Uses[n].User < best.User {
			best, bestScore = &flow.Uses[n], score
		}
	}
	if best == nil {
		s.reason = "nothing lets it escape, but Julia does not remove this kind of allocation"
		return
	}
	var holder *site
	if f.Op(best.User) == ir.OpStore {
		base, _, _ := analysis.StripOffsets(f, f.Operand(best.User, 1))
		if holder = d.sites[base.Inst()]; holder == s {
			holder = nil
		}
	}
	d.trace(f, s, flow, best.Use, escapes, holder)
}

// score says how well a use explains an allocation, and is 0 for one that does not.
func (d *loweredDescriber) score(use *analysis.PointerUse) int {
	f, i := d.f, use.User
	switch {
	case use.Kind != analysis.UseEscape || use.Cause == analysis.EscapeToInteger || use.Pointer.Offset != 0:
		return 0
	case f.Op(i).IsCall() && kindOfJuliaCall(f, i) == "" && (f.CalledFunction(i) == nil || f.CalledFunction(i).IsDeclaration()):
		return 0
	case f.Op(i) == ir.OpStore && f.Info(i).Loc == 0 && f.Subprogram() != 0, f.Op(i) == ir.OpStore && isRootSlot(f, f.Operand(i, 1)):
		return 0
	case d.facts.isThrowing(f.BlockOf(i)):
		return 1
	}
	return 2
}

// isRootSlot reports whether a pointer leads into the frame in which a function shows the collector its live objects.
func isRootSlot(f *ir.Function, pointer ir.Value) bool {
	base, _, _ := analysis.StripOffsets(f, pointer)
	return f.Op(base.Inst()) == ir.OpAlloca && strings.HasPrefix(f.NameOf(base), "gcframe")
}
