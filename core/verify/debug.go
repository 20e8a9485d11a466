package verify

import (
	"cmp"
	"math"

	"github.com/tenon/tenon/core/ir"
)

// ownerOf returns the subprogram that a local scope is in or, for a location, the one that holds
// it after all inlining. It is null if there is none. Workers share the answers, so that a long chain is followed once.
func (c *checker) ownerOf(md ir.MD) ir.MD {
	if int(md) < len(c.owners) {
		if known := ir.MD(c.owners[md].Load()); known.IsNode() {
			return known
		}
	}
	return c.findOwner(md)
}

// ownerOfChild is ownerOf for a location or a lexical block, most of which are asked about too seldom to be remembered.
func (c *checker) ownerOfChild(n ir.NodeView) ir.MD {
	return c.ownerOf(cmp.Or(n.Field(ir.FieldInlinedAt), n.Field(ir.FieldScope)))
}

func (c *checker) findOwner(md ir.MD) ir.MD {
	const none = math.MaxUint32
	m, path, owner := c.m, c.path[:0], uint32(none)
	for mark := ir.MD(0); c.isNode(md) && md != mark; {
		if known := c.owners[md].Load(); known != 0 {
			owner = known
			break
		}
		// Brent's method finds a circle.
		if path = append(path, md); len(path)&(len(path)-1) == 0 {
			mark = md
		}
		switch m.NodeKind(md) {
		case ir.DISubprogram:
			owner, md = uint32(md), 0
		case ir.DILocation:
			if outer := m.Field(md, ir.FieldInlinedAt); outer != 0 {
				md = outer
				break
			}
			fallthrough
		case ir.DILexicalBlock, ir.DILexicalBlockFile:
			md = m.Field(md, ir.FieldScope)
		default:
			md = 0
		}
	}
	for _, md := range path {
		c.owners[md].Store(owner)
	}
	if c.path = path; owner == none {
		return 0
	}
	return ir.MD(owner)
}

// location checks the debug location of an instruction of the function at hand.
func (c *checker) location(loc ir.MD) string {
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
func (c *checker) debugRecord(i ir.Inst, info *ir.Info, operands []ir.Value) string {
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

func (c *checker) recordRules(info *ir.Info, operands []ir.Value) string {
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
func (c *checker) noteAssignment(id ir.MD, use uint32) {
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

func (c *checker) noteStrayID(id ir.MD) {
	if id != 0 && (c.strayID == 0 || id < c.strayID) {
		c.strayID = id
	}
}

func (c *checker) isDebugValue(v ir.Value) bool {
	return v.IsLocal() || v.IsConst() || v.MD().IsNode() && len(c.m.NodeOperands(v.MD())) == 0
}

func (c *checker) isAsyncContext(v ir.Value) bool {
	return v.Kind() == ir.ValueArg && c.m.HasAttr(c.m.ParamAttrs(c.f.Attrs, v.Index()), ir.AttrSwiftAsync)
}

// argumentVariable checks that one variable describes each of the function's own arguments.
func (c *checker) argumentVariable(variable, loc ir.MD) string {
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

// fragment checks that the piece of a variable that an expression describes, if any, is a proper part of it.
func (c *checker) fragment(variable, expression ir.MD) string {
	m := c.m
	elements := m.NodeOperands(expression)
	if n := len(elements); n < 3 || m.NumberOf(elements[n-3]) != ir.DwOpFragment {
		return ""
	}
	for len(elements) > 3 {
		elements = elements[min(len(elements), 1+ir.DwarfOpArgs(m.NumberOf(elements[0]))):]
	}
	if len(elements) < 3 || m.NumberField(variable, ir.FieldFlags)&ir.DIFlagArtificial != 0 {
		return ""
	}
	offset, size := m.NumberOf(elements[1]), m.NumberOf(elements[2])
	t := m.Field(variable, ir.FieldType)
	for depth := 0; c.isNode(t) && depth < ir.MaxNesting; depth++ {
		if whole := m.NumberField(t, ir.FieldSize); whole != 0 {
			return unless(size < whole && offset <= whole-size, "a fragment must be within its variable, and smaller than it")
		}
		if m.NodeKind(t) != ir.DIDerivedType {
			break
		}
		t = m.Field(t, ir.FieldBaseType)
	}
	return ""
}

// isDwarfOperation reports whether LLVM takes an operation, which has no rule of its own, in a DIExpression.
func isDwarfOperation(op uint64) bool {
	const (
		dup, over, rot, lastArithmetic = 0x12, 0x14, 0x17, 0x27
		firstCompare, lastCompare      = 0x29, 0x2e
		lit0, regx, bregx, objectAddr  = 0x30, 0x90, 0x92, 0x97
		consts, lastOfLLVM             = 0x11, 0x1007
	)
	switch op {
	case ir.DwOpDeref, ir.DwOpConstU, consts, dup, over, lit0, regx, bregx, ir.DwOpDerefSize, objectAddr:
		return true
	}
	return op >= rot && op <= lastArithmetic || op >= firstCompare && op <= lastCompare || op >= ir.DwOpConvert && op <= lastOfLLVM
}

func (c *checker) dwarfExpression(elements []ir.MD) string {
	const swap, reg0, breg31 = 0x16, 0x50, 0x8f
	m := c.m
	if !all(elements, func(md ir.MD) bool { return md.Kind() == ir.MDNumber }) {
		return "a DIExpression holds only numbers"
	}
	for at := 0; at < len(elements); {
		op := m.NumberOf(elements[at])
		next := at + 1 + ir.DwarfOpArgs(op)
		switch {
		case next > len(elements):
			return "the last operation of a DIExpression lacks an argument"
		case op >= reg0 && op <= breg31:
			return ""
		case op == ir.DwOpFragment:
			return unless(next == len(elements), "DW_OP_LLVM_fragment must come last")
		case op == ir.DwOpStackValue:
			if next < len(elements) && m.NumberOf(elements[next]) != ir.DwOpFragment {
				return "only a fragment can follow DW_OP_stack_value"
			}
		case op == ir.DwOpEntryValue:
			first := at == 0 || at == 2 && m.NumberOf(elements[0]) == ir.DwOpArg && m.NumberOf(elements[1]) == 0
			return unless(first && m.NumberOf(elements[at+1]) == 1, "DW_OP_LLVM_entry_value must come first, and cover one operation")
		case op == swap:
			if len(elements) == 1 {
				return "DW_OP_swap needs two values"
			}
		case !isDwarfOperation(op):
			return c.say("a DIExpression cannot have the operation %#x", op)
		}
		at = next
	}
	return ""
}
