package extract

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// inherited are the attributes that hold of any part of a function, or say how to compile it.
// Those about memory, returning, inlining and the function's symbol do not.
var inherited = []ir.AttrKind{
	ir.AttrCold, ir.AttrHot, ir.AttrConvergent, ir.AttrMustProgress, ir.AttrNoCallback, ir.AttrNoDuplicate, ir.AttrNoFree,
	ir.AttrNoRecurse, ir.AttrNoSync, ir.AttrNoUnwind, ir.AttrNullPointerIsValid, ir.AttrStrictFP, ir.AttrVScaleRange,
	ir.AttrDenormalFPEnv, ir.AttrFlatten,
	ir.AttrMinSize, ir.AttrOptSize, ir.AttrOptNone, ir.AttrOptDebug, ir.AttrOptForFuzzing, ir.AttrNoInline,
	ir.AttrNoImplicitFloat, ir.AttrNoRedZone, ir.AttrNoCfCheck, ir.AttrFnRetThunkExtern, ir.AttrUWTable,
	ir.AttrNoProfile, ir.AttrSkipProfile, ir.AttrSafeStack, ir.AttrShadowCallStack, ir.AttrSpeculativeLoadHardening,
	ir.AttrSSP, ir.AttrSSPReq, ir.AttrSSPStrong,
	ir.AttrDisableSanitizerInstrumentation, ir.AttrNoSanitizeBounds, ir.AttrNoSanitizeCoverage, ir.AttrSanitizeAddress,
	ir.AttrSanitizeAllocToken, ir.AttrSanitizeHWAddress, ir.AttrSanitizeMemTag, ir.AttrSanitizeMemory,
	ir.AttrSanitizeNumericalStability, ir.AttrSanitizeRealtime, ir.AttrSanitizeThread, ir.AttrSanitizeType,
}

// renamedKeys gives what a string attribute becomes in a part of its function: another key, or "" for nothing.
var renamedKeys = map[string]string{
	"thunk": "", "alloc-family": "", "alloc-variant-zeroed": "", "modular-format": "", "coroutine.presplit": "",
	"interrupt": "", "signal": "", "cmse_nonsecure_entry": "", "kernel": "", "hlsl.shader": "", "hlsl.numthreads": "",
	"wasm-export-name": "", "wasm-import-name": "", "wasm-import-module": "", "dontcall-error": "", "dontcall-warn": "",
	"instrument-function-entry": "", "instrument-function-exit": "", "patchable-function": "", "gc-leaf-function": "",

	"aarch64_pstate_sm_body": "aarch64_pstate_sm_enabled",
	"aarch64_new_za":         "aarch64_inout_za", "aarch64_in_za": "aarch64_inout_za", "aarch64_out_za": "aarch64_inout_za",
	"aarch64_new_zt0": "aarch64_inout_zt0", "aarch64_in_zt0": "aarch64_inout_zt0", "aarch64_out_zt0": "aarch64_inout_zt0",
}

func inheritedAttrs(f *ir.Function) ir.AttrSet {
	m := f.Module
	set := m.FunctionAttrs(f.Attrs)
	var renamed []ir.Attr
	kept := m.FilterAttrs(set, func(a ir.Attr) bool {
		if a.Kind != ir.AttrString {
			return slices.Contains(inherited, a.Kind)
		}
		key, changes := renamedKeys[a.Key]
		if key != "" {
			renamed = append(renamed, ir.Attr{Kind: ir.AttrString, Key: key})
		}
		return !changes
	})
	if _, streams := m.StringAttr(set, "aarch64_pstate_sm_body"); streams {
		kept = m.FilterAttrs(kept, func(a ir.Attr) bool { return a.Key != "aarch64_pstate_sm_compatible" })
	}
	return m.AddAttrs(kept, renamed...)
}

func addFunctionAttrs(f *ir.Function, kinds ...ir.AttrKind) {
	m := f.Module
	f.Attrs = m.WithFunctionAttrs(f.Attrs, m.AddFlagAttrs(m.FunctionAttrs(f.Attrs), kinds...))
}

// markCold has a function compiled for size, and placed where the linker groups code that seldom runs.
func markCold(f *ir.Function) {
	m := f.Module
	f.Attrs = m.WithFunctionAttrs(f.Attrs, m.RemoveAttrs(m.FunctionAttrs(f.Attrs), ir.AttrHot))
	if f.HasAttr(ir.AttrOptDebug) {
		addFunctionAttrs(f, ir.AttrCold)
	} else {
		addFunctionAttrs(f, ir.AttrCold, ir.AttrMinSize)
	}
	prefix := m.Node(ir.Tuple, m.String("function_section_prefix"), m.String("unlikely"))
	f.Attachments = m.Attach(f.Attachments, ir.AttachSectionPrefix, prefix)
}

// knownAlign returns the alignment that a pointer's definition promises, or 0.
func knownAlign(f *ir.Function, v ir.Value) uint64 {
	m, i := f.Module, v.Inst()
	switch {
	case !m.IsPointer(f.TypeOf(v)):
		return 0
	case v.Kind() == ir.ValueArg:
		return m.Attr(m.ParamAttrs(f.Attrs, v.Index()), ir.AttrAlign).Int
	case m.GlobalOf(v) != nil:
		return m.GlobalOf(v).Align.Bytes()
	case f.Op(i) == ir.OpAlloca && (f.Info(i).Align != 0 || m.Layout().IsKnown()):
		return f.AlignOf(i)
	case f.Op(i) == ir.OpLoad:
		if operands := m.NodeOperands(f.Attached(i, ir.AttachAlign)); len(operands) == 1 {
			return m.NumberOf(operands[0])
		}
	case f.Op(i).IsCall():
		align := m.Attr(m.ResultAttrs(f.Info(i).Attrs), ir.AttrAlign).Int
		if callee := f.CalledFunction(i); callee != nil {
			align = max(align, m.Attr(m.ResultAttrs(callee.Attrs), ir.AttrAlign).Int)
		}
		return align
	}
	return 0
}
