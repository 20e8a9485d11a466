package scalar

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

var (
	// meaningAttrs change what a function's code means, so no call is inlined between functions that differ in one.
	meaningAttrs = []ir.AttrKind{ir.AttrStrictFP, ir.AttrNullPointerIsValid, ir.AttrDenormalFPEnv, ir.AttrVScaleRange}
	// optionAttrs say how code is instrumented or hardened. Only alwaysinline inlines between functions that differ in one.
	optionAttrs = []ir.AttrKind{
		ir.AttrSanitizeAddress, ir.AttrSanitizeHWAddress, ir.AttrSanitizeMemTag, ir.AttrSanitizeMemory, ir.AttrSanitizeThread,
		ir.AttrSanitizeType, ir.AttrSanitizeNumericalStability, ir.AttrSanitizeRealtime, ir.AttrSanitizeRealtimeBlocking,
		ir.AttrSafeStack, ir.AttrShadowCallStack, ir.AttrSpeculativeLoadHardening, ir.AttrSSP, ir.AttrSSPReq, ir.AttrSSPStrong,
		ir.AttrNoImplicitFloat, ir.AttrNoProfile,
	}
	// stackProtectors are in order of strength.
	stackProtectors = []ir.AttrKind{ir.AttrSSP, ir.AttrSSPStrong, ir.AttrSSPReq}
	// These string attributes are hints, or concern only a function's own entry.
	ignoredKeys = []string{"frame-pointer", "tune-cpu", "sample-profile-suffix-elision-policy", "alloc-family", "patchable-function-entry", "nooutline"}
)

// An attrPair is the function attributes on the two sides of a call.
type attrPair struct {
	caller, callee ir.AttrSet
	mandatory      bool // the call is alwaysinline
}

func (in *inliner) areCompatible(callee *ir.Function, s *summary, mandatory bool) bool {
	m := in.m
	pair := attrPair{m.FunctionAttrs(in.f.Attrs), m.FunctionAttrs(callee.Attrs), mandatory}
	if pair.caller == pair.callee {
		return true
	}
	if s.passesWide {
		ours, _ := m.StringAttr(pair.caller, "target-features")
		if theirs, _ := m.StringAttr(pair.callee, "target-features"); ours != theirs {
			return false
		}
	}
	compatible, known := in.compatible[pair]
	if !known {
		if in.compatible == nil {
			in.compatible = map[attrPair]bool{}
		}
		compatible = pair.keepsMeaning(m) && (mandatory || pair.keepsOptions(m))
		in.compatible[pair] = compatible
	}
	return compatible
}

// keepsMeaning reports whether the callee's code can be compiled in the caller, and does the same there.
func (p attrPair) keepsMeaning(m *ir.Module) bool {
	for _, kind := range meaningAttrs {
		// A front end's own small wrappers carry none of its options.
		if a := m.Attr(p.callee, kind); a != m.Attr(p.caller, kind) && (a.Kind != ir.AttrNone || !p.mandatory || kind == ir.AttrStrictFP) {
			return false
		}
	}
	// AArch64's streaming mode lacks some instructions. Code that is compatible with it runs in either mode.
	const eitherMode = "aarch64_pstate_sm_compatible"
	_, suitsEither := m.StringAttr(p.callee, eitherMode)
	for a := range m.Attrs(p.callee) {
		own, has := m.StringAttr(p.caller, a.Key)
		needsMode := strings.HasPrefix(a.Key, "aarch64_") && a.Key != eitherMode || strings.HasPrefix(a.Key, "denormal-fp-math")
		if needsMode && (!has || own != a.Value) || a.Key == "target-features" && !hasFeatures(own, a.Value, p.mandatory) {
			return false
		}
	}
	for a := range m.Attrs(p.caller) {
		setsMode := strings.HasPrefix(a.Key, "aarch64_pstate_sm") && !suitsEither || strings.HasPrefix(a.Key, "denormal-fp-math") && !p.mandatory
		if _, has := m.StringAttr(p.callee, a.Key); setsMode && !has {
			return false
		}
	}
	return true
}

// hasFeatures reports whether a list of target features has all of another, or with onlyEnabled, all that it enables.
func hasFeatures(list, wanted string, onlyEnabled bool) bool {
	features := strings.Split(list, ",")
	return !slices.ContainsFunc(strings.Split(wanted, ","), func(feature string) bool {
		return feature != "" && (!onlyEnabled || feature[0] != '-') && !slices.Contains(features, feature)
	})
}

// keepsOptions reports whether the caller is compiled with the options that the callee asks for.
func (p attrPair) keepsOptions(m *ir.Module) bool {
	for _, kind := range optionAttrs {
		if m.Attr(p.callee, kind) != m.Attr(p.caller, kind) {
			return false
		}
	}
	for a := range m.Attrs(p.callee) {
		if a.Kind != ir.AttrString || a.Key == "target-features" || a.Key == vectorWidthKey || slices.Contains(ignoredKeys, a.Key) {
			continue
		}
		if own, has := m.StringAttr(p.caller, a.Key); !has || own != a.Value {
			return false
		}
	}
	for a := range m.Attrs(p.caller) {
		if p.isTooLax(m, a) {
			return false
		}
	}
	return true
}

const vectorWidthKey = "min-legal-vector-width"

// isTooLax reports whether an attribute of the caller allows the code generator what the callee does not:
// fast math, or splitting 512-bit vectors.
func (p attrPair) isTooLax(m *ir.Module, a ir.Attr) bool {
	if a.Key != vectorWidthKey && (!strings.HasSuffix(a.Key, "-fp-math") || a.Value != "true") {
		return false
	}
	theirs, _ := m.StringAttr(p.callee, a.Key)
	return theirs != a.Value && (a.Key != vectorWidthKey || theirs == "512")
}

// adoptOptions makes a caller as strict as the alwaysinline callee that it takes in. It gains no
// instrumentation: the callees of a no_sanitize or no_stack_protector function are meant to go without.
func adoptOptions(f, callee *ir.Function) {
	m, theirs := f.Module, f.Module.FunctionAttrs(callee.Attrs)
	f.UpdateHeader(func() {
		p := attrPair{caller: m.FunctionAttrs(f.Attrs), callee: theirs}
		set := m.FilterAttrs(p.caller, func(a ir.Attr) bool { return !p.isTooLax(m, a) })
		if level := slices.IndexFunc(stackProtectors, f.HasAttr); level >= 0 {
			for _, stronger := range stackProtectors[level+1:] {
				if m.HasAttr(theirs, stronger) {
					set = m.AddFlagAttrs(m.RemoveAttrs(set, stackProtectors...), stronger)
				}
			}
		}
		if m.HasAttr(theirs, ir.AttrSpeculativeLoadHardening) {
			set = m.AddFlagAttrs(set, ir.AttrSpeculativeLoadHardening)
		}
		f.Attrs = m.WithFunctionAttrs(f.Attrs, set)
	})
}
