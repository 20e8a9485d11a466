package verify

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// An intrinsic is a declaration that has been checked against the table.
type intrinsic struct {
	problem   string
	typedArg  int   // the argument that needs elementtype, or -1
	immediate []int // the parameters that must be constants
}

func (c *bodyChecker) intrinsicOfCallee(f *ir.Function) *intrinsic {
	c.intrinsics = grow.Cover(c.intrinsics, f.Value().Index())
	if known := c.intrinsics[f.Value().Index()]; known != nil {
		return known
	}
	found, id := &intrinsic{typedArg: f.IntrinsicID().ElementTypeArg()}, f.IntrinsicID()
	c.intrinsics[f.Value().Index()] = found
	isImmediate := func(n int) bool { return c.m.HasAttr(c.m.ParamAttrs(f.Attrs, n), ir.AttrImmArg) }
	if id.IsKnown() {
		form, ok := c.m.MatchIntrinsic(id, f.ValueType)
		if isImmediate = form.IsImmediate; !ok {
			found.problem = c.say("@%s is declared as %v, which is not a type that %s has", f.Name(), f.ValueType, id.String())
		}
	}
	for n := range f.NumParams() {
		if isImmediate(n) {
			found.immediate = append(found.immediate, n)
		}
	}
	return found
}

// invokable are the intrinsics that an invoke may call.
var invokable = []ir.IntrinsicID{
	ir.IntrDonothing, ir.IntrSehTryBegin, ir.IntrSehTryEnd, ir.IntrSehScopeBegin, ir.IntrSehScopeEnd, ir.IntrCoroResume, ir.IntrCoroDestroy,
	ir.IntrCoroAwaitSuspendVoid, ir.IntrCoroAwaitSuspendBool, ir.IntrCoroAwaitSuspendHandle, ir.IntrPatchpointVoid,
	ir.IntrPatchpoint, ir.IntrFakeUse, ir.IntrGcStatepoint,
}

// isNumber reports whether a value is a number, or an expression on numbers, which LLVM folds as it reads.
func (c *bodyChecker) isNumber(v ir.Value) bool {
	isOther := func(v ir.Value) bool { return c.m.ConstKind(v) != ir.ConstInt && c.m.ConstKind(v) != ir.ConstFloat }
	return !isOther(v) || c.m.ConstKind(v) == ir.ConstExpr &&
		!slices.ContainsFunc(c.m.ConstOperands(v), func(v ir.Value) bool { return isOther(v) && !c.m.IsZero(v) })
}

func (c *bodyChecker) intrinsicCall(s *site) string {
	callee := c.intrinsicOfCallee(s.callee)
	if callee.problem != "" {
		return callee.problem
	}
	for _, n := range callee.immediate {
		if !c.isNumber(s.args[n]) {
			return c.say("argument %d of @%s must be a constant number", n, s.callee.Name())
		}
	}
	if n := callee.typedArg; n >= 0 && !c.m.HasAttr(c.m.ParamAttrs(s.info.Attrs, n), ir.AttrElementType) {
		return c.say("argument %d of @%s needs the attribute elementtype", n, s.callee.Name())
	}
	for n, t := range s.types {
		if t == ir.X86AMX && s.args[n].IsConst() {
			return "an x86_amx argument cannot be a constant"
		}
	}
	id := s.callee.IntrinsicID()
	switch {
	case !id.IsKnown():
		return ""
	case s.info.Op == ir.OpInvoke && !slices.Contains(invokable, id):
		return id.String() + " cannot be invoked"
	}
	if message := c.intrinsicRules(s, id); message != "" {
		return id.String() + " " + message
	}
	return ""
}
