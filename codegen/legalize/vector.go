package legalize

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// inRegisters reports whether a vector type is legal or made of legal vectors.
func (s *shapes) inRegisters(t ir.Type) bool { return s.formOf(t) == legal || s.formOf(t) == chunks }

// chunkType returns the legal vector type that such a type is made of.
func (s *shapes) chunkType(t ir.Type) ir.Type {
	if s.formOf(t) == legal {
		return t
	}
	return s.shapeOf(t).members[0]
}

// expandVector does an operation that works on each lane alone.
func expandVector(b *builder, o operation) ir.Value {
	from := b.typeOf(o.args[0])
	var v ir.Value
	switch {
	case o.Op == ir.OpGetElementPtr:
	case o.Op == ir.OpSelect:
		v = selectLanes(b, o.args[0], o.args[1], o.args[2])
	case b.formOf(from) == mask || b.formOf(o.Type) == mask:
		v = expandMask(b, o)
	case !b.inRegisters(from) || !b.inRegisters(o.Type):
	case o.Op.IsCast():
		v = castChunks(b, o.Op, o.args[0], o.Type)
	default:
		v = onChunks(b, o)
	}
	if v != 0 {
		return v
	}
	return fromLanes(b, o.Type, func(n int) ir.Value {
		in := o.Info
		in.Type = b.m.Elem(o.Type)
		return b.emit(in, lanesAt(b, o.args, n)...)
	})
}

// lanesAt returns a lane of each value that is a vector, and the others as they are.
func lanesAt(b *builder, values []ir.Value, n int) []ir.Value {
	values = slices.Clone(values)
	for k, v := range values {
		if b.isVector(b.typeOf(v)) {
			values[k] = b.extract(v, n)
		}
	}
	return values
}

// chunksAt is lanesAt for chunks.
func chunksAt(b *builder, values []ir.Value, n int) []ir.Value {
	values = slices.Clone(values)
	for k, v := range values {
		if b.isVector(b.typeOf(v)) {
			values[k] = b.members(v)[n]
		}
	}
	return values
}

// onChunks does an operation on each chunk, or returns 0 if the target has no instruction for that.
func onChunks(b *builder, o operation) ir.Value {
	in := o.Info
	in.Type = b.chunkType(o.Type)
	for n := range max(1, len(b.shapeOf(o.Type).members)) {
		if !b.accepts(&in, chunksAt(b, o.args, n)) {
			return 0
		}
	}
	return b.build(o.Type, func(n int, _ ir.Type) ir.Value { return b.insert(in, chunksAt(b, o.args, n)...) })
}

// fromLanes makes a vector lane by lane.
func fromLanes(b *builder, t ir.Type, lane func(n int) ir.Value) ir.Value {
	count := int(b.m.Len(t))
	return b.build(t, func(k int, member ir.Type) ir.Value {
		switch b.formOf(t) {
		case lanes:
			return lane(k)
		case mask:
			return fromLanes(b, member, func(n int) ir.Value { return b.sext(lane(n), b.m.Elem(member)) })
		}
		v, each := b.m.Poison(member), int(b.m.Len(member))
		for n := k * each; n < min(count, (k+1)*each); n++ {
			v = b.put(v, b.cast(ir.OpPtrToInt, lane(n), b.m.Elem(member)), n%each)
		}
		return v
	})
}

// castChunks converts between two vectors in registers, or returns 0 if that is best done lane by lane.
func castChunks(b *builder, op ir.Opcode, x ir.Value, to ir.Type) ir.Value {
	from := b.typeOf(x)
	narrow, wide := b.width(from), b.width(to)
	switch op {
	case ir.OpZExt, ir.OpSExt:
		return b.cast(op, doubleLanes(b, x, op == ir.OpSExt), to)
	case ir.OpTrunc:
		return b.cast(op, halveLanes(b, x), to)
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		return b.zext(b.join(b.intLike(from, narrow), b.members(x)...), to)
	case ir.OpIntToPtr:
		return b.join(to, b.members(b.zext(x, b.intLike(to, wide)))...)
	case ir.OpSIToFP, ir.OpUIToFP:
		if narrow < wide {
			return b.cast(ir.OpSIToFP, b.resize(x, b.intLike(to, wide), op == ir.OpSIToFP), to)
		}
	case ir.OpFPToSI, ir.OpFPToUI:
		if narrow > wide {
			return b.zext(b.cast(ir.OpFPToSI, x, b.intLike(from, narrow)), to)
		}
	}
	if narrow != wide {
		return 0
	}
	return onChunks(b, operation{ir.Info{Op: op, Type: to}, []ir.Value{x}})
}

// doubleLanes extends integers to twice their width, by interleaving them with their upper halves.
func doubleLanes(b *builder, x ir.Value, signed bool) ir.Value {
	t, all := b.typeOf(x), b.members(x)
	each := 128 / b.width(t)
	var upper ir.Value
	return b.build(b.intLike(t, 2*b.width(t)), func(n int, wide ir.Type) ir.Value {
		chunk := all[n/2]
		if n%2 == 0 {
			if upper = b.m.Zero(b.typeOf(chunk)); signed {
				upper = b.sext(b.compare(ir.SGT, upper, chunk), b.typeOf(chunk))
			}
		}
		return b.bitcast(b.shuffle(chunk, upper, each, func(k int) int { return n%2*each/2 + k/2 + k%2*each }), wide)
	})
}

// halveLanes truncates integers to half their width, by picking every other half.
func halveLanes(b *builder, x ir.Value) ir.Value {
	t, all := b.typeOf(x), b.members(x)
	return b.build(b.intLike(t, b.width(t)/2), func(n int, narrow ir.Type) ir.Value {
		each := int(b.m.Len(narrow))
		low, high := b.bitcast(all[2*n], narrow), b.m.Poison(narrow)
		if 2*n+1 < len(all) {
			high = b.bitcast(all[2*n+1], narrow)
		}
		return b.shuffle(low, high, each, func(k int) int { return 2 * k })
	})
}

func extractElement(b *builder, vector, index ir.Value) ir.Value {
	m, t := b.m, b.typeOf(vector)
	n, constant := m.UintValue(index)
	switch form := b.formOf(t); {
	case constant && n >= m.Len(t):
		return m.Poison(m.Elem(t))
	case form == mask:
		return b.zext(extractElement(b, b.members(vector)[0], index), ir.I1)
	case !constant && form == lanes:
		v := b.extract(vector, 0)
		for n := 1; n < int(m.Len(t)); n++ {
			v = b.choose(b.is(b.zext(index, ir.I64), ir.EQ, int64(n)), b.extract(vector, n), v)
		}
		return v
	case !constant:
		_, lane := spillVector(b, vector, index)
		return b.load(m.Elem(t), lane)
	case form == lanes:
		return b.members(vector)[n]
	}
	each := m.Len(b.chunkType(t))
	return b.cast(ir.OpIntToPtr, b.extract(b.members(vector)[n/each], int(n%each)), m.Elem(t))
}

func insertElement(b *builder, vector, element, index ir.Value) ir.Value {
	m, t := b.m, b.typeOf(vector)
	n, constant := m.UintValue(index)
	members := slices.Clone(b.members(vector))
	switch form := b.formOf(t); {
	case constant && n >= m.Len(t):
		return m.Poison(t)
	case form == mask:
		members[0] = insertElement(b, members[0], b.sext(element, m.Elem(b.typeOf(members[0]))), index)
	case !constant && form == lanes:
		for n := range members {
			members[n] = b.choose(b.is(b.zext(index, ir.I64), ir.EQ, int64(n)), element, members[n])
		}
	case !constant:
		slot, lane := spillVector(b, vector, index)
		b.store(element, lane)
		return b.load(t, slot)
	case form == lanes:
		members[n] = element
	default:
		chunk := b.chunkType(t)
		each := m.Len(chunk)
		members[n/each] = b.put(members[n/each], b.cast(ir.OpPtrToInt, element, m.Elem(chunk)), int(n%each))
	}
	return b.join(t, members...)
}

// spillVector stores a vector, and returns its address and that of a lane. An index out of range gives poison, not a stray access.
func spillVector(b *builder, vector, index ir.Value) (slot, lane ir.Value) {
	t := b.typeOf(vector)
	slot = b.temporary(t)
	b.store(vector, slot)
	index = b.intrinsic(ir.IntrUmin, b.intPtr, b.zext(index, b.intPtr), b.m.Int(b.intPtr, int64(b.m.Len(t)-1)))
	return slot, b.insert(ir.Info{Op: ir.OpGetElementPtr, Type: ir.Ptr, Elem: b.m.Elem(t)}, slot, index)
}

func shuffleVectors(b *builder, x, y ir.Value, indices []int) ir.Value {
	m, from := b.m, b.typeOf(x)
	count, to := int(m.Len(from)), m.VectorType(uint64(len(indices)), m.Elem(from), false)
	if b.formOf(from) == mask && b.formOf(to) == mask {
		left, right := sameWidth(b, x, y)
		return b.join(to, shuffleVectors(b, left, right, indices))
	}
	if !b.inRegisters(from) || !b.inRegisters(to) {
		return fromLanes(b, to, func(n int) ir.Value {
			if indices[n] < 0 {
				return m.Poison(m.Elem(from))
			}
			return b.extract([]ir.Value{x, y}[indices[n]/count], indices[n]%count)
		})
	}
	sources := [][]ir.Value{b.members(x), b.members(y)}
	return b.build(to, func(k int, chunk ir.Type) ir.Value {
		each := int(m.Len(chunk))
		picks := make([]pick, each)
		for n, index := range indices[k*each : min(len(indices), (k+1)*each)] {
			if index >= 0 {
				picks[n] = pick{sources[index/count][index%count/each], index % count % each}
			}
		}
		return gather(b, chunk, picks)
	})
}

// A pick is a lane of a legal vector. The zero pick is poison.
type pick struct {
	from ir.Value
	lane int
}

// gather makes a legal vector of lanes of any others, with shuffles of two at a time.
func gather(b *builder, t ir.Type, picks []pick) ir.Value {
	m := b.m
	var sources []ir.Value
	inPlace := true
	for n, p := range picks {
		if p.from == 0 || m.IsUndefined(p.from) {
			continue
		}
		if inPlace = inPlace && p.lane == n; !slices.Contains(sources, p.from) {
			sources = append(sources, p.from)
		}
	}
	switch {
	case len(sources) == 0:
		return m.Poison(t)
	case len(sources) == 1 && inPlace:
		return sources[0]
	}
	pair := [2]ir.Value{sources[0], m.Poison(t)}
	copy(pair[:], sources)
	indices := make([]ir.Value, len(picks))
	for n, p := range picks {
		indices[n] = m.Poison(ir.I32)
		if side := slices.Index(sources, p.from); side == 0 || side == 1 {
			indices[n] = b.index(side*len(picks) + p.lane)
		}
	}
	v := b.insert(ir.Info{Op: ir.OpShuffleVector, Type: t}, pair[0], pair[1], m.Aggregate(m.WithScalar(t, ir.I32), indices...))
	if len(sources) <= 2 {
		return v
	}
	for n, p := range picks {
		if p.from == pair[0] || p.from == pair[1] {
			picks[n] = pick{v, n}
		}
	}
	return gather(b, t, picks)
}
