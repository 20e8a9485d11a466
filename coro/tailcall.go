package coro

import (
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// hasTailCalls reports whether the coroutine's target can honour musttail on an indirect call.
func (s *shape) hasTailCalls() bool {
	arch, _, _ := strings.Cut(s.m.Triple, "-")
	features, _ := s.m.StringAttr(s.m.FunctionAttrs(s.f.Attrs), "target-features")
	startsWith := func(prefixes ...string) bool {
		for _, prefix := range prefixes {
			if strings.HasPrefix(arch, prefix) {
				return true
			}
		}
		return false
	}
	switch {
	case startsWith("wasm"):
		return strings.Contains(features, "+tail-call")
	case startsWith("thumbv4", "thumbv5", "thumbv6") && !startsWith("thumbv6t2"), startsWith("armv6m"):
		return false
	}
	return arch == "" || startsWith("x86", "amd64", "i386", "i486", "i586", "i686", "aarch64", "arm", "thumb", "riscv", "loongarch")
}

// canMustTail reports whether a function may mark a call musttail.
func (s *shape) canMustTail(caller *ir.Function, call *ir.Info) bool {
	anyType := call.CallConv == ir.CallTail || call.CallConv == ir.CallSwiftTail
	sameResult := s.m.Result(call.Elem) == caller.ResultType()
	return s.hasTailCalls() && call.CallConv == caller.CallConv && sameResult &&
		(anyType || call.Elem == caller.ValueType && s.abi == Switch)
}
