package verify

import (
	"github.com/tenon/tenon/core/ir"
)

// fragment checks that the piece of a variable that an expression describes, if any, is a proper part of it.
func (c *metadataChecker) fragment(variable, expression ir.MD) string {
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

func (c *metadataChecker) dwarfExpression(elements []ir.MD) string {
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
