package allocopt

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// The functions of Julia's runtime, by the start of their names, that allocate, and that never do.
var (
	allocatingPrefixes = []string{
		"gc_pool_alloc", "gc_small_alloc", "gc_big_alloc", "gc_alloc", "gc_new_weakref", "gc_managed_malloc", "gc_counted_malloc",
		"gc_counted_calloc", "gc_counted_realloc", "malloc", "calloc", "realloc", "box_", "alloc_", "new_",
		"array_copy", "array_grow", "array_sizehint", "array_to_string", "array_ptr_1d_push", "array_ptr_1d_append",
		"genericmemory_copy_slice", "genericmemory_slice", "genericmemory_to_string", "string_to_array", "string_to_genericmemory",
		"pchar_to_", "cstr_to_string", "ptr_to_", "reshape_array", "copy_ast", "idtable_rehash", "eqtable_put", "idset_put",
		"f_tuple", "f_svec", "f__expr", "f_memorynew", "f__typevar",
	}
	harmlessPrefixes = []string{
		"box_bool", "box_int8", "box_uint8", "gc_queue_", "gc_safepoint", "gc_wb", "gc_add_finalizer", "gc_add_ptr_finalizer",
		"egal", "object_id", "excstack_state", "restore_excstack",
		"enter_handler", "pop_handler", "current_exception", "lock_", "unlock_", "get_pgcstack", "get_ptls_states", "field_index", "load_and_lookup", "lazy_load_and_lookup",
		"array_del_", "array_ptr_copy", "arrayunset", "array_isassigned", "genericmemory_copyto", "eqtable_get", "eqtable_pop", "eqtable_nextind",
		"idset_get", "idset_pop", "idset_peek", "get_binding", "boundp", "isa", "subtype", "types_equal", "type_hash", "hrtime", "value_ptr",
		"f_is", "f_typeof", "f_typeassert", "f_nfields", "f_ifelse", "f_setfield", "f_fieldtype", "f_getglobal", "f_setglobal", "checked_assignment",
	}
	// These leave the choice of a method to run time.
	dynamicCalls = []string{"apply_generic", "f__apply_iterate", "f__call_latest", "f_invokelatest", "f_invoke"}
)

// kindOfJuliaCall returns "" for a call that is known not to allocate, or whose code is in the module.
func kindOfJuliaCall(f *ir.Function, call ir.Inst) Kind {
	if f.CalledIntrinsic(call) != ir.NotIntrinsic {
		return ""
	}
	m, symbol := f.Module, calledName(f, call)
	if callee := m.LookupFunction(symbol); m.ConstKind(f.Callee(call)) == ir.ConstAsm || callee != nil && !callee.IsDeclaration() && !isLazyStub(symbol) {
		return ""
	}
	return kindOfSymbol(symbol)
}

// kindOfSymbol is kindOfJuliaCall for a call of a function that the module does not define.
func kindOfSymbol(symbol string) Kind {
	if isLazyStub(symbol) {
		symbol = SourceName(symbol)
	}
	switch name, inRuntime := runtimeName(symbol); {
	case inRuntime && hasAnyPrefix(name, harmlessPrefixes), isSimpleCFunction(symbol), strings.HasPrefix(symbol, "memhash"):
		return ""
	case inRuntime && hasAnyPrefix(name, allocatingPrefixes), symbol == "julia.gc_alloc_bytes", symbol == "julia.gc_alloc_obj":
		return RuntimeCall
	case strings.HasPrefix(symbol, "julia."):
		return ""
	}
	return UnknownCall
}

// isLazyStub reports whether a symbol is one through which Julia calls a C function that it looks up on first use.
func isLazyStub(symbol string) bool { return strings.HasPrefix(symbol, "jlplt_") }

func hasAnyPrefix(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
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

// poolSizes are the sizes of the cells that the collector hands out, past those that are multiples of 16.
var poolSizes = []int64{272, 288, 304, 336, 368, 400, 448, 496, 544, 576, 624, 672, 736, 816, 896, 1008, 1088, 1168, 1248, 1360, 1488, 1632, 1808, 2032}

// objectBytes returns what @allocated counts for an object of some size.
func objectBytes(m *ir.Module, size int64) int64 {
	const bigHeader, cacheLine = 56, 64
	if size < 0 {
		return analysis.UnknownSize
	}
	size += int64(m.Layout().Size(ir.Ptr))
	switch pool, _ := slices.BinarySearch(poolSizes, size); {
	case size <= 8:
		return size
	case size <= 256:
		return int64(ir.AlignUp(uint64(size), 16))
	case pool < len(poolSizes):
		return poolSizes[pool]
	}
	return int64(ir.AlignUp(uint64(size+bigHeader), cacheLine))
}

// loweredBytes returns what @allocated counts for a call of the runtime that asks for some size.
func loweredBytes(f *ir.Function, call ir.Inst, size int64) int64 {
	switch name, _ := runtimeName(calledName(f, call)); {
	case size < 0 || hasAnyPrefix(name, []string{"gc_pool_alloc", "gc_small_alloc"}):
		return size
	case strings.HasPrefix(name, "gc_"):
		size -= int64(f.Module.Layout().Size(ir.Ptr))
	}
	return objectBytes(f.Module, size)
}

// typeAddress returns the address of the type that a call of the runtime allocates, or 0. flow is the walk from the call.
func typeAddress(f *ir.Function, call ir.Inst, flow *analysis.PointerFlow) uint64 {
	switch name, _ := runtimeName(SourceName(calledName(f, call))); {
	case len(f.Args(call)) == 0:
	case name == "alloc_genericmemory_unchecked":
		return constantAddress(f.Module, f.Args(call)[len(f.Args(call))-1])
	case strings.HasPrefix(name, "alloc_array_") || name == "alloc_genericmemory" || name == "new_array":
		return constantAddress(f.Module, f.Args(call)[0])
	case strings.HasPrefix(name, "gc_"):
		for _, use := range flow.Uses {
			if p := use.Pointer; use.Kind == analysis.UseWrite && f.Op(use.User) == ir.OpStore && p.KnownOffset && !p.Merged && p.Offset == -use.Size {
				return constantAddress(f.Module, f.Operand(use.User, 0))
			}
		}
	}
	return 0
}

// constantAddress returns the integer behind casts and aliases, or 0.
func constantAddress(m *ir.Module, v ir.Value) uint64 {
	for n := 0; n < 8 && v.IsConst(); n++ {
		if g := m.GlobalOf(v); g != nil && g.Kind() == ir.GlobalAlias {
			v = g.Init
		} else if m.ConstKind(v) == ir.ConstExpr && m.ExprOf(v).Op.IsCast() {
			v = m.ExprOf(v).Operands[0]
		}
	}
	address, _ := m.UintValue(v)
	return address
}
