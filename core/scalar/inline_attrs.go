package scalar

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// The attributes that change what a function's code means or how it is guarded, and so must be the same in both.
var (
	sharedAttrs = []ir.AttrKind{
		ir.AttrStrictFP, ir.AttrNullPointerIsValid, ir.AttrDenormalFPEnv, ir.AttrSanitizeAddress, ir.AttrSanitizeHWAddress, ir.AttrSanitizeMemTag,
		ir.AttrSanitizeMemory, ir.AttrSanitizeThread, ir.AttrSanitizeType, ir.AttrSanitizeNumericalStability, ir.AttrSanitizeRealtime,
		ir.AttrSanitizeRealtimeBlocking, ir.AttrSafeStack, ir.AttrShadowCallStack, ir.AttrSpeculativeLoadHardening, ir.AttrSSP, ir.AttrSSPReq,
		ir.AttrSSPStrong, ir.AttrNoImplicitFloat, ir.AttrNoProfile, ir.AttrVScaleRange,
	}
	// These string attributes are hints, or concern only a function's own entry.
	ignoredKeys = []string{"frame-pointer", "tune-cpu", "sample-profile-suffix-elision-policy", "alloc-family", "patchable-function-entry", "nooutline"}
)

func (in *inliner) areCompatible(callee *ir.Function, s *summary) bool {
	m := in.m
	pair := [2]ir.AttrSet{m.FunctionAttrs(in.f.Attrs), m.FunctionAttrs(callee.Attrs)}
	if pair[0] == pair[1] {
		return true
	}
	if s.passesWide {
		ours, _ := m.StringAttr(pair[0], "target-features")
		if theirs, _ := m.StringAttr(pair[1], "target-features"); ours != theirs {
			return false
		}
	}
	compatible, known := in.compatible[pair]
	if !known {
		if in.compatible == nil {
			in.compatible = map[[2]ir.AttrSet]bool{}
		}
		compatible = canHold(m, pair[0], pair[1])
		in.compatible[pair] = compatible
	}
	return compatible
}

// canHold reports whether a function with some attributes can hold the code of one with others.
func canHold(m *ir.Module, caller, callee ir.AttrSet) bool {
	for _, kind := range sharedAttrs {
		// A front end's own small wrappers carry none of its options.
		if a := m.Attr(callee, kind); a != m.Attr(caller, kind) && (a.Kind != ir.AttrNone || !m.HasAttr(callee, ir.AttrAlwaysInline) || kind == ir.AttrStrictFP) {
			return false
		}
	}
	for a := range m.Attrs(callee) {
		if a.Kind != ir.AttrString || slices.Contains(ignoredKeys, a.Key) {
			continue
		}
		switch own, has := m.StringAttr(caller, a.Key); {
		case a.Key == "target-features":
			features := strings.Split(own, ",")
			if slices.ContainsFunc(strings.Split(a.Value, ","), func(feature string) bool { return feature != "" && !slices.Contains(features, feature) }) {
				return false
			}
		case a.Key == "min-legal-vector-width":
			if a.Value == "512" && has && own != a.Value {
				return false
			}
		case !has || own != a.Value:
			return false
		}
	}
	for a := range m.Attrs(caller) {
		// These put all of the caller's code in a mode: fast math, or AArch64's streaming mode, which lacks some instructions.
		setsMode := strings.Contains(a.Key, "-fp-math") && a.Value != "false" || strings.HasPrefix(a.Key, "aarch64_pstate_sm")
		if _, has := m.StringAttr(callee, a.Key); setsMode && !has {
			return false
		}
	}
	return true
}
