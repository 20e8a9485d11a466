package transform

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// EraseKeepingDebugInfo erases an instruction. Where that only adds a constant to its operand, the
// debug records that use it are rewritten in terms of the operand.
func EraseKeepingDebugInfo(f *ir.Function, i ir.Inst) {
	for use := range f.AllUses(i.Value()) {
		if f.Op(use.User).IsDebug() {
			salvage(f, i, use)
		}
	}
	f.Erase(i)
}

// addedConstant returns what an instruction adds to its first operand, if that is all it does.
func addedConstant(f *ir.Function, i ir.Inst) (int64, bool) {
	m, info, operands := f.Module, f.Info(i), f.Operands(i)
	switch info.Op {
	case ir.OpBitCast:
		return 0, f.TypeOf(operands[0]) == info.Type
	case ir.OpAdd:
		return m.IntValue(operands[1])
	case ir.OpGetElementPtr:
		offset, ok := m.Layout().IndexOffset(info.Elem, operands[1:])
		return offset, ok && m.IsPointer(info.Type) && m.Layout().IsCertain(info.Elem)
	}
	return 0, false
}

func salvage(f *ir.Function, i ir.Inst, use ir.Use) {
	const longestExpression = 32
	m, record := f.Module, f.Info(use.User)
	offset, ok := addedConstant(f, i)
	if !ok {
		return
	}
	if offset != 0 {
		if record.Op != ir.OpDbgValue && record.Op != ir.OpDbgDeclare || record.Flags&ir.ArgList != 0 {
			return
		}
		elements, fragment := splitFragment(m, f.Operand(use.User, ir.DbgExpression).MD())
		if len(elements) > longestExpression || slices.ContainsFunc(elements, func(e uint64) bool { return e >= ir.DwOpFragment }) {
			return
		}
		if len(elements) == 0 && record.Op == ir.OpDbgValue {
			elements = []uint64{ir.DwOpStackValue}
		}
		add := []uint64{ir.DwOpPlusUConst, uint64(offset)}
		if offset < 0 {
			add = []uint64{ir.DwOpConstU, uint64(-offset), ir.DwOpMinus}
		}
		f.SetOperand(use.User, ir.DbgExpression, m.Expression(slices.Concat(add, elements, fragment)...).Value())
	}
	f.SetOperand(use.User, use.Operand, f.Operand(i, 0))
}

// splitFragment returns the elements of an expression, apart from the fragment operation at its end.
func splitFragment(m *ir.Module, expression ir.MD) (elements, fragment []uint64) {
	elements = m.ExpressionElements(expression)
	if n := len(elements) - 3; n >= 0 && elements[n] == ir.DwOpFragment {
		return elements[:n], elements[n:]
	}
	return elements, nil
}

// DescribePart declares a part of a variable in a new alloca, which takes over some bytes of the one that a record declares.
func DescribePart(f *ir.Function, declare, part ir.Inst, offset, size uint64) {
	m, variable := f.Module, f.Operand(declare, ir.DbgVariable)
	elements, fragment := splitFragment(m, f.Operand(declare, ir.DbgExpression).MD())
	start, bits := uint64(0), variableBits(m, variable.MD())
	if fragment != nil {
		start, bits = fragment[1], fragment[2]
	}
	if len(elements) > 0 || 8*offset >= bits {
		return
	}
	if offset > 0 || 8*size < bits {
		fragment = []uint64{ir.DwOpFragment, start + 8*offset, min(8*size, bits-8*offset)}
	}
	f.Insert(f.Before(declare), *f.Info(declare), variable, m.Expression(fragment...).Value(), part.Value())
}

// variableBits returns the size of a source variable, looking through typedefs and qualifiers, or 0.
func variableBits(m *ir.Module, variable ir.MD) uint64 {
	t := m.Field(variable, ir.FieldType)
	for depth := 0; m.NodeKind(t) == ir.DIDerivedType && m.NumberField(t, ir.FieldSize) == 0 && depth < ir.MaxNesting; depth++ {
		t = m.Field(t, ir.FieldBaseType)
	}
	return m.NumberField(t, ir.FieldSize)
}
