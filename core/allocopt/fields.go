package allocopt

import (
	"iter"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// within yields the parts and fields in some bytes. No access cuts a field in two.
func (s *splitter) within(offset, size int64) iter.Seq2[int, field] {
	return func(yield func(int, field) bool) {
		for n, fl := range s.fields {
			if fl.overlaps(offset, size) && size > 0 && !yield(firstField+n, fl) {
				return
			}
		}
	}
}

// setField writes a field through an alias, and through each other alias that stands for the same object.
func (s *splitter) setField(e *event, part int, v ir.Value) {
	s.set(e.alias, part, v)
	if e.fresh {
		return
	}
	for other := range e.others.all() {
		same := s.b.Compare(ir.EQ, s.get(e.alias, partSerial), s.get(other, partSerial))
		s.set(other, part, s.b.Select(same, v, s.get(other, part)))
	}
}

// convert returns a value as another type with the same size in memory.
func (s *splitter) convert(v ir.Value, to ir.Type) ir.Value {
	m, from := s.f.Module, s.f.TypeOf(v)
	if from == to {
		return v
	}
	if m.IsZero(v) {
		return m.Zero(to)
	}
	if m.Scalar(from) != from {
		v = s.freeze(v) // in memory a poison lane does not spoil the others, as it does in a bitcast
	}
	asInt := func(t ir.Type) ir.Type { return m.IntType(int(m.Layout().BitSize(t))) }
	if m.IsPointer(from) {
		v = s.b.Cast(ir.OpPtrToInt, v, asInt(from))
	}
	v = s.resize(s.b.Cast(ir.OpBitCast, v, asInt(from)), asInt(to))
	if m.IsPointer(to) {
		return s.b.Cast(ir.OpIntToPtr, v, to)
	}
	return s.b.Cast(ir.OpBitCast, v, to)
}

func (s *splitter) freeze(v ir.Value) ir.Value {
	return s.b.Emit(ir.Info{Op: ir.OpFreeze, Type: s.f.TypeOf(v)}, v).Value()
}

func (s *splitter) resize(v ir.Value, to ir.Type) ir.Value {
	if m := s.f.Module; m.Bits(s.f.TypeOf(v)) > m.Bits(to) {
		return s.b.Cast(ir.OpTrunc, v, to)
	}
	return s.b.Cast(ir.OpZExt, v, to)
}

func (s *splitter) bitsOf(fl field) ir.Type { return s.f.Module.IntType(int(8 * fl.size)) }

// shift moves the bits of a part between the low end of an integer and their place in the whole.
func (s *splitter) shift(op ir.Opcode, v ir.Value, whole, part field) ir.Value {
	m, bytes := s.f.Module, part.offset-whole.offset
	if m.Layout().BigEndian {
		bytes = whole.end() - part.end()
	}
	if bytes == 0 {
		return v
	}
	return s.b.Binary(op, v, m.Int(s.f.TypeOf(v), 8*bytes))
}

// read returns the value that a load would. Bytes that nothing writes read as zero.
func (s *splitter) read(n int, offset int64, t ir.Type) ir.Value {
	m := s.f.Module
	if m.IsAggregate(t) {
		v := m.Zero(t)
		for k := 0; m.Member(t, uint64(k)) != 0; k++ {
			v = s.b.InsertValue(v, s.read(n, offset+memberOffset(m, t, k), m.Member(t, uint64(k))), k)
		}
		return v
	}
	whole := field{offset, int64(m.Layout().StoreSize(t)), t}
	var bits ir.Value
	for part, fl := range s.within(whole.offset, whole.size) {
		if fl.size == whole.size {
			return s.convert(s.get(n, part), t)
		}
		piece := s.convert(s.get(n, part), s.bitsOf(fl))
		if m.Scalar(t) != t {
			piece = s.freeze(piece) // a poison field must spoil only its own lanes
		}
		piece = s.shift(ir.OpShl, s.resize(piece, s.bitsOf(whole)), whole, fl)
		if bits != 0 {
			piece = s.b.Binary(ir.OpOr, bits, piece)
		}
		bits = piece
	}
	if bits == 0 {
		return m.Zero(t)
	}
	return s.convert(bits, t)
}

// member takes an aggregate apart, looking through the insertvalues that made it: an object that
// is only put in an aggregate on its way into another is then seen not to escape.
func (s *splitter) member(aggregate ir.Value, k int) ir.Value {
	f, m := s.f, s.f.Module
	for range 2 * maxFields {
		i := aggregate.Inst()
		if f.Op(i) != ir.OpInsertValue || len(f.Operands(i)) != 3 || int(i) < len(s.claimed) && s.claimed[i] {
			break
		}
		if index, _ := m.UintValue(f.Operand(i, 2)); index == uint64(k) {
			return f.Operand(i, 1)
		}
		aggregate = f.Operand(i, 0)
	}
	t := m.Member(f.TypeOf(aggregate), uint64(k))
	if m.IsZero(aggregate) || m.IsUndefined(aggregate) {
		return m.Zero(t)
	}
	return s.b.ExtractValue(aggregate, k)
}

func (s *splitter) write(e *event, offset int64, v ir.Value) {
	m, t := s.f.Module, s.f.TypeOf(v)
	if m.IsAggregate(t) {
		for k := 0; m.Member(t, uint64(k)) != 0; k++ {
			s.write(e, offset+memberOffset(m, t, k), s.member(v, k))
		}
		return
	}
	if m.IsUndefined(v) {
		v = m.Zero(t)
	}
	whole := field{offset, int64(m.Layout().StoreSize(t)), t}
	for part, fl := range s.within(whole.offset, whole.size) {
		piece := v
		if fl.size != whole.size {
			piece = s.resize(s.shift(ir.OpLShr, s.convert(v, s.bitsOf(whole)), whole, fl), s.bitsOf(fl))
		}
		s.setField(e, part, s.convert(piece, fl.t))
	}
}

func (s *splitter) fill(e *event, with byte) {
	for part, fl := range s.within(e.offset, e.size) {
		words := slices.Repeat([]uint64{uint64(with) * 0x0101010101010101}, int(fl.size+7)/8)
		s.setField(e, part, s.convert(s.f.Module.WideInt(s.bitsOf(fl), words), fl.t))
	}
}

// alignAt returns the alignment of an address some bytes past an aligned one.
func alignAt(align uint64, offset int64) uint64 {
	return ir.AlignOf(max(align, 1) | uint64(offset)).Bytes()
}

// address returns a pointer into an object. The collector wants those in the derived address space.
func (s *splitter) address(base ir.Value, offset int64) ir.Value {
	if s.f.TypeOf(base) == s.reference {
		base = s.b.Cast(ir.OpAddrSpaceCast, base, s.f.Module.PointerType(spaceDerived))
	}
	return s.b.Offset(base, offset)
}

func (s *splitter) copyBytes(e *event) {
	other := 3 - e.Operand
	pointer, align := s.f.Operand(e.User, other), s.f.ArgAttr(e.User, other-1, ir.AttrAlign).Int
	for part, fl := range s.within(e.offset, e.size) {
		distance := fl.offset - e.offset
		if at := s.address(pointer, distance); e.kind == evCopyOut {
			s.b.Store(s.get(e.alias, part), at, alignAt(align, distance))
		} else {
			s.setField(e, part, s.b.Load(fl.t, at, alignAt(align, distance)))
		}
	}
}

var rmwOpcodes = map[ir.RMWOp]ir.Opcode{
	ir.RMWAdd: ir.OpAdd, ir.RMWSub: ir.OpSub, ir.RMWAnd: ir.OpAnd, ir.RMWOr: ir.OpOr, ir.RMWXor: ir.OpXor,
	ir.RMWFAdd: ir.OpFAdd, ir.RMWFSub: ir.OpFSub,
}

// canUnfold reports whether update can do an evUpdate in plain instructions.
func canUnfold(f *ir.Function, i ir.Inst) bool {
	info := f.Info(i)
	return info.Op == ir.OpCmpXchg || info.Op == ir.OpAtomicRMW && (info.RMW == ir.RMWXchg || rmwOpcodes[info.RMW] != ir.OpNone)
}

// update needs no atomicity, as no other thread can see a virtual object.
func (s *splitter) update(e *event) ir.Value {
	f := s.f
	info, v := *f.Info(e.User), f.Operand(e.User, 1)
	old := s.read(e.alias, e.offset, f.TypeOf(v))
	if info.Op == ir.OpCmpXchg {
		matches := s.b.Compare(ir.EQ, old, v)
		s.write(e, e.offset, s.b.Select(matches, f.Operand(e.User, 2), old))
		return s.b.InsertValue(s.b.InsertValue(f.Module.Zero(info.Type), old, 0), matches, 1)
	}
	if info.RMW != ir.RMWXchg {
		v = s.b.Binary(rmwOpcodes[info.RMW], old, v)
	}
	s.write(e, e.offset, v)
	return old
}
