package allocopt

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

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
		return analysis.ConstantSize(f.Module, args[2])
	case hasAnyPrefix(name, []string{"gc_big_alloc", "gc_alloc_typed", "julia.gc_alloc_bytes"}) && len(args) > 1:
		return analysis.ConstantSize(f.Module, args[1])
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
	bestScore, escaping := 0, map[ir.Block]bool{}
	for n := range flow.Uses {
		score := d.score(&flow.Uses[n])
		if score > 0 {
			escaping[f.BlockOf(flow.Uses[n].User)] = true
		}
		if score > bestScore || score == bestScore && score > 0 && flow.Uses[n].User < best.User {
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
	if d.returnsWithout(f.BlockOf(s.call), escaping) {
		s.reason += "; some paths return without that, and need not allocate"
	}
}

// returnsWithout reports whether a path leads from a block to a return past none of some blocks, to which it adds.
func (d *loweredDescriber) returnsWithout(from ir.Block, avoided map[ir.Block]bool) bool {
	for work := []ir.Block{from}; len(work) > 0 && d.work >= 0; d.work-- {
		if b := grow.Pop(&work); !avoided[b] {
			if d.f.Op(d.f.Last(b)) == ir.OpRet {
				return true
			}
			avoided[b], work = true, append(work, d.facts.cfg().Succs(b)...)
		}
	}
	return false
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
