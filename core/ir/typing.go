package ir

// ExprType returns the type of a constant expression, or 0 if no release of LLVM has it.
// Only a cast needs its Type filled in.
func (m *Module) ExprType(e Expr) Type {
	types := make([]Type, 0, 8)
	for _, v := range e.Operands {
		types = append(types, m.ConstType(v))
	}
	first := types[0]
	pair := len(types) == 2 && types[1] == first
	switch op := e.Op; {
	case op.IsCast() && len(types) == 1 && m.CanCast(op, first, e.Type):
		return e.Type
	case op == OpGetElementPtr && m.IndexedType(e.Elem, e.Operands[1:]) != 0:
		return m.AddressType(types)
	case op.IsBinary() && pair, op == OpFNeg && len(types) == 1:
		if scalar := m.Scalar(first); op.IsFloatArithmetic() && scalar.IsFloat() || !op.IsFloatArithmetic() && m.IsInt(scalar) {
			return first
		}
	case (op == OpICmp || op == OpFCmp) && pair:
		return m.WithScalar(first, I1)
	case op == OpSelect && len(types) == 3 && types[1] == types[2]:
		return types[1]
	case op == OpExtractElement && len(types) == 2, (op == OpInsertElement || op == OpShuffleVector) && len(types) == 3:
		return m.VectorResultType(op, types)
	case op == OpExtractValue && len(types) > 1:
		return m.MemberAt(first, e.Operands[1:])
	case op == OpInsertValue && len(types) > 2 && m.MemberAt(first, e.Operands[2:]) == types[1]:
		return first
	}
	return 0
}

// AddressType returns the type of a getelementptr with operands of these types, or 0.
func (m *Module) AddressType(types []Type) Type {
	t := types[0]
	if !m.IsPointer(m.Scalar(t)) {
		return 0
	}
	for _, index := range types[1:] {
		if m.IsInt(index) {
			continue
		}
		vector := m.WithScalar(index, m.Scalar(t))
		if !m.IsInt(m.Scalar(index)) || !m.IsPointer(t) && vector != t {
			return 0
		}
		t = vector
	}
	return t
}

// VectorResultType returns the type of an operation on vectors with operands of these types, or 0.
func (m *Module) VectorResultType(op Opcode, types []Type) Type {
	vector, last := types[0], types[len(types)-1]
	switch {
	case m.Kind(vector) != KindVector:
	case op == OpExtractElement && m.IsInt(last):
		return m.Elem(vector)
	case op == OpInsertElement && m.IsInt(last) && types[1] == m.Elem(vector):
		return vector
	case op == OpShuffleVector && types[1] == vector && m.Kind(last) == KindVector && m.Elem(last) == I32:
		return m.WithScalar(last, m.Elem(vector))
	}
	return 0
}

// MemberAt returns the type that the indices of an extractvalue reach, or 0.
func (m *Module) MemberAt(t Type, indices []Value) Type {
	for _, index := range indices {
		n, ok := m.UintValue(index)
		if !ok || !m.IsAggregate(t) {
			return 0
		}
		t = m.Member(t, n)
	}
	return t
}
