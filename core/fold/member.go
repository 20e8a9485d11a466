package fold

import "github.com/tenon/tenon/core/ir"

// maxMembers bounds the vectors and aggregates that are built member by member.
const maxMembers = 1024

// Member returns a member of a constant array, struct or vector. It returns 0 for a constant expression.
func Member(m *ir.Module, v ir.Value, n uint64) ir.Value {
	kind := m.ConstKind(v)
	if kind == ir.ConstNone {
		return 0
	}
	t := m.Member(m.ConstType(v), n)
	switch {
	case t == 0:
		return 0
	case kind == ir.ConstZero:
		return m.Zero(t)
	case kind == ir.ConstUndef || kind == ir.ConstPoison:
		return m.Compound(kind, t)
	case kind == ir.ConstBytes:
		return m.Int(ir.I8, int64(m.BytesValue(v)[n]))
	case kind == ir.ConstAggregate:
		return m.ConstOperands(v)[n]
	case kind == ir.ConstSplat:
		return m.ConstOperands(v)[0]
	}
	return 0
}

// laneOf is Member for a vector. A scalar is the same in every lane.
func laneOf(m *ir.Module, v ir.Value, n uint64) ir.Value {
	if m.Kind(m.ConstType(v)) == ir.KindVector {
		return Member(m, v, n)
	}
	return v
}

// NumMembers returns how many members an array, struct or vector type has.
func NumMembers(m *ir.Module, t ir.Type) uint64 {
	if m.Kind(t) == ir.KindStruct {
		return uint64(len(m.Fields(t)))
	}
	return m.Len(t)
}

// build returns the array, struct or vector of some members, or 0 if one of them is 0.
func build(m *ir.Module, t ir.Type, member func(n uint64) ir.Value) ir.Value {
	count := NumMembers(m, t)
	if count > maxMembers || m.IsScalable(t) {
		return 0
	}
	members := make([]ir.Value, count)
	zero, poison, undef := true, true, true
	for n := range members {
		v := member(uint64(n))
		if v == 0 {
			return 0
		}
		members[n] = v
		zero, poison, undef = zero && m.IsZero(v), poison && m.ConstKind(v) == ir.ConstPoison, undef && m.ConstKind(v) == ir.ConstUndef
	}
	switch {
	case zero:
		return m.Zero(t)
	case poison:
		return m.Poison(t)
	case undef:
		return m.Undef(t)
	}
	return m.Aggregate(t, members...)
}

// eachLane applies an operation on scalars to scalars, or to each lane of vectors.
func eachLane(m *ir.Module, t ir.Type, operands []ir.Value, apply func(ir.Type, []ir.Value) ir.Value) ir.Value {
	if m.Kind(t) != ir.KindVector {
		return apply(t, operands)
	}
	lane := make([]ir.Value, len(operands))
	return build(m, t, func(n uint64) ir.Value {
		for k, v := range operands {
			if lane[k] = laneOf(m, v, n); lane[k] == 0 {
				return 0
			}
		}
		return apply(m.Elem(t), lane)
	})
}

// rearrange is the operations that move members in and out of vectors and aggregates.
func rearrange(m *ir.Module, info *ir.Info, operands []ir.Value) ir.Value {
	whole := operands[0]
	t := m.ConstType(whole)
	switch info.Op {
	case ir.OpExtractValue:
		for _, index := range operands[1:] {
			n, _ := m.UintValue(index)
			whole = Member(m, whole, n)
		}
		return whole
	case ir.OpInsertValue:
		return insert(m, whole, operands[1], operands[2:])
	case ir.OpShuffleVector:
		return build(m, info.Type, func(n uint64) ir.Value {
			index := Member(m, operands[2], n)
			if from, ok := m.UintValue(index); ok {
				return Member(m, operands[from/m.Len(t)], from%m.Len(t))
			}
			return m.Poison(m.Elem(t))
		})
	}
	index := operands[len(operands)-1]
	n, small := m.UintValue(index)
	switch {
	case m.IsScalable(t) || m.ConstKind(index) == ir.ConstExpr:
		return 0
	case !small || n >= m.Len(t):
		return m.Poison(info.Type)
	case info.Op == ir.OpExtractElement:
		return Member(m, whole, n)
	}
	return insert(m, whole, operands[1], operands[2:])
}

func insert(m *ir.Module, whole, v ir.Value, path []ir.Value) ir.Value {
	if len(path) == 0 {
		return v
	}
	if whole == 0 {
		return 0
	}
	at, _ := m.UintValue(path[0])
	return build(m, m.ConstType(whole), func(n uint64) ir.Value {
		if n == at {
			return insert(m, Member(m, whole, n), v, path[1:])
		}
		return Member(m, whole, n)
	})
}
