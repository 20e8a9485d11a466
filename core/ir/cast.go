package ir

// CanCast reports whether a cast opcode converts one type to another.
func (m *Module) CanCast(op Opcode, from, to Type) bool {
	source, target := m.Scalar(from), m.Scalar(to)
	if op == OpBitCast {
		return m.canBitCast(from, to)
	}
	if m.WithScalar(from, target) != to {
		return false
	}
	ints, floats := m.IsInt(source) && m.IsInt(target), source.IsFloat() && target.IsFloat()
	switch op {
	case OpTrunc:
		return ints && m.Bits(source) > m.Bits(target)
	case OpZExt, OpSExt:
		return ints && m.Bits(source) < m.Bits(target)
	case OpFPTrunc:
		return floats && m.Bits(source) > m.Bits(target)
	case OpFPExt:
		return floats && m.Bits(source) < m.Bits(target)
	case OpFPToUI, OpFPToSI:
		return source.IsFloat() && m.IsInt(target)
	case OpUIToFP, OpSIToFP:
		return m.IsInt(source) && target.IsFloat()
	case OpPtrToInt, OpPtrToAddr:
		return m.IsPointer(source) && m.IsInt(target)
	case OpIntToPtr:
		return m.IsInt(source) && m.IsPointer(target)
	case OpAddrSpaceCast:
		return m.IsPointer(source) && m.IsPointer(target) && source != target
	}
	return false
}

func (m *Module) canBitCast(from, to Type) bool {
	source, target := m.Scalar(from), m.Scalar(to)
	if m.IsPointer(source) && m.IsByte(target) || m.IsByte(source) && m.IsPointer(target) {
		return true // LLVM does not compare their sizes
	}
	if m.IsPointer(source) || m.IsPointer(target) {
		single := func(t Type) bool { return m.IsPointer(t) || m.Len(t) == 1 && !m.IsScalable(t) }
		return source == target && (from == to || single(from) && single(to))
	}
	if m.IsAggregate(from) || m.IsAggregate(to) || m.Kind(source) == KindTarget || m.Kind(target) == KindTarget {
		return from == to && !m.IsAggregate(from)
	}
	return m.layout.IsSized(from) && m.layout.BitSize(from) == m.layout.BitSize(to) && m.IsScalable(from) == m.IsScalable(to)
}

// IndexedType returns the type that a getelementptr of elem reaches with some indices, or 0 if
// they are not valid. Only the indices into structs need to be constants.
func (m *Module) IndexedType(elem Type, indices []Value) Type {
	for _, index := range indices[min(1, len(indices)):] {
		switch m.Kind(elem) {
		case KindArray, KindVector:
			elem = m.Elem(elem)
		case KindStruct:
			if !index.IsConst() || m.Scalar(m.ConstType(index)) != I32 {
				return 0
			}
			field, ok := m.UintValue(m.uniformElement(index))
			if elem = m.Member(elem, field); !ok || elem == 0 {
				return 0
			}
		default:
			return 0
		}
	}
	return elem
}

// uniformElement returns the one value in all elements of a vector constant, and any other constant as it is.
func (m *Module) uniformElement(v Value) Value {
	switch m.ConstKind(v) {
	case ConstZero:
		return m.Zero(m.Scalar(m.ConstType(v)))
	case ConstSplat, ConstAggregate:
		elems := m.ConstOperands(v)
		for _, elem := range elems {
			if elem != elems[0] {
				return v
			}
		}
		if len(elems) > 0 {
			return elems[0]
		}
	}
	return v
}
