package verify

import (
	"github.com/tenon/tenon/core/ir"
)

// location checks the debug location of an instruction of the function at hand.
func (c *bodyChecker) location(loc ir.MD) string {
	c.sawDebugInfo = true
	var n ir.NodeView
	if c.isNode(loc) {
		n = c.m.View(loc)
	}
	switch {
	case n.Kind != ir.DILocation:
		return "the !dbg of an instruction must be a DILocation"
	case c.subprogram != 0 && c.ownerOfChild(n) != c.subprogram:
		return "the debug location is not in this function's subprogram"
	}
	c.lastLoc = loc
	return ""
}

// debugRecord returns an error for operands that do not exist. All else is only broken debug info.
func (c *bodyChecker) debugRecord(i ir.Inst, info *ir.Info, operands []ir.Value) string {
	c.sawDebugInfo = true
	for _, v := range operands {
		if message := c.metadataOperand(v); message != "" {
			return message
		}
	}
	if info.Op == ir.OpDbgAssign {
		c.noteAssignment(operands[ir.DbgAssignID].MD(), onRecord)
	}
	c.failDebug(i, c.recordRules(info, operands))
	return c.gives(info, ir.Void)
}

func (c *bodyChecker) recordRules(info *ir.Info, operands []ir.Value) string {
	m, op := c.m, info.Op
	is := func(n int, kind ir.NodeKind) bool { return m.NodeKind(operands[n].MD()) == kind }
	subject := operands[ir.DbgVariable].MD()
	switch {
	case op == ir.OpDbgLabel && !is(ir.DbgVariable, ir.DILabel):
		return "#dbg_label needs a DILabel"
	case op != ir.OpDbgLabel && (!is(ir.DbgVariable, ir.DILocalVariable) || !is(ir.DbgExpression, ir.DIExpression)):
		return "a debug record needs a DILocalVariable and a DIExpression"
	case op == ir.OpDbgAssign && (!is(ir.DbgAssignID, ir.DIAssignID) || !is(ir.DbgAddressExpression, ir.DIExpression) || !c.isDebugValue(operands[ir.DbgAddress])):
		return "#dbg_assign needs a DIAssignID, an address and a DIExpression for it"
	case c.classOf(info.Loc) != 1<<ir.DILocation:
		return "a debug record needs a DILocation"
	}
	if own, at := m.Field(subject, ir.FieldScope), m.Field(info.Loc, ir.FieldScope); own != at && c.ownerOf(own) != c.ownerOf(at) {
		return "the variable or label of a debug record, and its location, are in different subprograms"
	}
	if op == ir.OpDbgLabel {
		return ""
	}
	expression, locations := operands[ir.DbgExpression].MD(), operands[op.FirstLocation():]
	if len(locations) != 1 && info.Flags&ir.ArgList == 0 {
		return "a debug record describes one value, unless it has a DIArgList"
	}
	for _, v := range locations {
		// LLVM reads any node in a call of llvm.dbg.value as no value.
		if !c.isDebugValue(v) && (!m.Dialect.DebugIntrinsics || !v.MD().IsNode()) {
			return "a debug record describes a value, or an empty node for none"
		}
	}
	if op == ir.OpDbgDeclare && m.Dialect.Version >= 22 && info.Flags&ir.ArgList == 0 {
		if t := c.f.TypeOf(locations[0]); !m.IsPointer(t) && !m.IsInt(t) && t != ir.Metadata {
			return "#dbg_declare needs a pointer or an integer"
		}
	}
	if elements := m.NodeOperands(expression); len(elements) > 0 {
		if m.NumberOf(elements[0]) == ir.DwOpEntryValue && len(locations) == 1 && !m.IsUndefined(locations[0]) && !c.isAsyncContext(locations[0]) {
			return "DW_OP_LLVM_entry_value applies only to a swiftasync argument"
		}
		if message := c.fragment(subject, expression); message != "" {
			return message
		}
	}
	return c.argumentVariable(subject, info.Loc)
}

// What is known of a DIAssignID: these flags, below them the first function that used it.
const (
	onInstruction = 1 << (29 + iota)
	onRecord
	inSeveralFunctions
)

// noteAssignment records a use of a DIAssignID in the function at hand. The outcome does not depend on the order of the calls.
func (c *bodyChecker) noteAssignment(id ir.MD, use uint32) {
	if !id.IsNode() {
		return
	}
	const stray = onInstruction | onRecord | inSeveralFunctions
	state, function := &c.assignments()[id], uint32(c.f.Value().Index())
	for {
		old := state.Load()
		next := old | use
		if old == 0 {
			next |= function
		} else if old&^stray != function {
			next |= inSeveralFunctions
		}
		if next == old || state.CompareAndSwap(old, next) {
			if next&stray == stray {
				c.noteStrayID(id)
			}
			return
		}
	}
}

func (c *bodyChecker) isDebugValue(v ir.Value) bool {
	return v.IsLocal() || v.IsConst() || v.MD().IsNode() && len(c.m.NodeOperands(v.MD())) == 0
}

func (c *bodyChecker) isAsyncContext(v ir.Value) bool {
	return v.Kind() == ir.ValueArg && c.m.HasAttr(c.m.ParamAttrs(c.f.Attrs, v.Index()), ir.AttrSwiftAsync)
}

// argumentVariable checks that one variable describes each of the function's own arguments.
func (c *bodyChecker) argumentVariable(variable, loc ir.MD) string {
	if c.subprogram == 0 || c.m.Field(loc, ir.FieldInlinedAt) != 0 {
		return ""
	}
	n := int(uint16(c.m.NumberField(variable, ir.FieldArg)))
	if n == 0 {
		return ""
	}
	c.variables = append(c.variables, make([]ir.MD, max(0, n-len(c.variables)))...)
	earlier := c.variables[n-1]
	if c.variables[n-1] = variable; earlier != 0 && earlier != variable && !c.sameMetadata(earlier, variable) {
		return c.say("two variables describe argument %d", n)
	}
	return ""
}
