package scalar

import (
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// rewrite replaces the planned alloca with one for each piece.
func (s *sroa) rewrite() {
	f, p := s.f, &s.plan
	s.declares = s.declares[:0]
	for use := range f.AllUses(p.alloca.Value()) {
		if f.Op(use.User) == ir.OpDbgDeclare {
			s.declares = append(s.declares, use.User)
		}
	}
	for n := range p.pieces {
		s.makePiece(&p.pieces[n])
	}
	for _, access := range p.accesses {
		switch i, e := access.User, s.before(access.User); f.Op(i) {
		case ir.OpLoad:
			f.ReplaceAllUses(i.Value(), s.read(e, f.Info(i).Type, access.offset))
		case ir.OpStore:
			s.write(e, f.Operand(i, 0), access.offset)
		default:
			s.rewriteIntrinsic(access)
		}
		f.Erase(access.User)
	}
	for _, marker := range p.markers {
		if !p.partlyMarked {
			s.rewriteMarker(marker)
		}
		f.Erase(marker)
	}
	for _, step := range slices.Backward(p.steps) {
		f.Erase(step)
	}
	for _, declare := range s.declares {
		f.Erase(declare)
	}
	f.Erase(p.alloca)
}

func (s *sroa) makePiece(part *piece) {
	f, whole := s.f, s.plan.alloca
	info := *f.Info(whole)
	info.Elem, info.Align = part.t, alignAt(ir.AlignOf(f.AlignOf(whole)), part.start)
	info.Attachments = s.m.Detach(info.Attachments, ir.AttachAssignID)
	if part.t == 0 {
		info.Elem = s.m.ArrayType(uint64(part.end-part.start), ir.I8)
	} else if s.floatsAreLossy(part.t) && part.raw {
		part.t = s.bitsType(part.end - part.start)
		info.Elem = part.t
	}
	alloca := f.Insert(f.Before(whole), info, s.m.Int(ir.I32, 1))
	if name := f.NameOf(whole.Value()); name != "" {
		f.SetName(alloca.Value(), name+"."+strconv.FormatInt(part.start, 10))
	}
	for _, declare := range s.declares {
		transform.DescribePart(f, declare, alloca, uint64(part.start), uint64(part.end-part.start))
	}
	if part.alloca = alloca.Value(); part.t != 0 {
		s.promotable = append(s.promotable, alloca)
	}
}

// rewriteMarker keeps a value from seeming to live on from one iteration of a loop to the next.
func (s *sroa) rewriteMarker(marker ir.Inst) {
	_, start := s.f.LifetimeMarker(marker)
	for _, part := range s.plan.pieces {
		switch e := s.before(marker); {
		case part.t != 0 && start:
			e.store(s.m.Undef(part.t), part.alloca, 1)
		case part.t == 0 && start:
			e.builder().LifetimeStart(part.alloca)
		case part.t == 0:
			e.builder().LifetimeEnd(part.alloca)
		}
	}
}

// shiftOf returns where a piece lies in an integer that is stored in some bytes.
func (s *sroa) shiftOf(part piece, start, end int64) ir.Value {
	bytes := part.start - start
	if s.m.Layout().BigEndian {
		bytes = end - part.end
	}
	return s.m.Int(s.bitsType(end-start), 8*bytes)
}

// read returns the value of a type that the pieces hold at an offset.
func (s *sroa) read(e emitter, t ir.Type, offset int64) ir.Value {
	m := s.m
	if m.IsAggregate(t) {
		whole := m.Poison(t)
		for n := range fold.NumMembers(m, t) {
			member := s.read(e, m.Member(t, n), offset+s.memberOffset(t, n))
			whole = e.emit(ir.Info{Op: ir.OpInsertValue, Type: t}, whole, member, m.Int(ir.I32, int64(n)))
		}
		return whole
	}
	end := offset + s.sizeOf(t).store
	parts := within(s.plan.pieces, offset, end)
	if len(parts) == 1 {
		return e.reinterpret(e.load(parts[0].t, parts[0].alloca, 1), t)
	}
	var joined ir.Value
	for _, part := range parts {
		// The load may stand for a memcpy, in which one poison byte does not spoil the others.
		v := e.reinterpret(e.load(part.t, part.alloca, 1), s.bitsType(part.end-part.start))
		v = e.cast(ir.OpZExt, e.emit(ir.Info{Op: ir.OpFreeze, Type: s.f.TypeOf(v)}, v), s.bitsType(end-offset))
		if v = e.binary(ir.OpShl, v, s.shiftOf(part, offset, end)); joined != 0 {
			v = e.binary(ir.OpOr, joined, v)
		}
		joined = v
	}
	return e.reinterpret(joined, t)
}

// write stores a value in the pieces at an offset.
func (s *sroa) write(e emitter, v ir.Value, offset int64) {
	m, t := s.m, s.f.TypeOf(v)
	if m.IsAggregate(t) {
		for n := range fold.NumMembers(m, t) {
			s.write(e, e.emit(ir.Info{Op: ir.OpExtractValue, Type: m.Member(t, n)}, v, m.Int(ir.I32, int64(n))), offset+s.memberOffset(t, n))
		}
		return
	}
	end := offset + s.sizeOf(t).store
	parts := within(s.plan.pieces, offset, end)
	if len(parts) > 1 {
		v = e.reinterpret(v, s.bitsType(end-offset))
	}
	for _, part := range parts {
		bits := v
		if len(parts) > 1 {
			bits = e.cast(ir.OpTrunc, e.binary(ir.OpLShr, v, s.shiftOf(part, offset, end)), s.bitsType(part.end-part.start))
		}
		e.store(e.reinterpret(bits, part.t), part.alloca, 1)
	}
}

// rewriteIntrinsic does the work of a memcpy, memmove or memset piece by piece.
func (s *sroa) rewriteIntrinsic(access allocaAccess) {
	f, call := s.f, access.User
	e, isSet := s.before(call), f.CalledIntrinsic(call).IsMemSet()
	other, otherAlign := f.Operand(call, 3-access.Operand), s.argAlign(call, 2-access.Operand)
	for _, part := range within(s.plan.pieces, access.offset, access.offset+s.memoryLength(call)) {
		delta := part.start - access.offset
		align := alignAt(otherAlign, delta)
		switch {
		case part.t == 0 && isSet:
			s.copyIntrinsic(access, part, other, 0)
		case part.t == 0:
			s.copyIntrinsic(access, part, e.offset(other, delta, ir.InBounds), align)
		case isSet:
			e.store(e.repeated(other, part.t), part.alloca, 1)
		case access.Operand == 1:
			e.store(e.load(part.t, e.offset(other, delta, ir.InBounds), align), part.alloca, 1)
		default:
			e.store(e.load(part.t, part.alloca, 1), e.offset(other, delta, ir.InBounds), align)
		}
	}
}

// copyIntrinsic repeats a memory intrinsic for a piece that stays in memory.
func (s *sroa) copyIntrinsic(access allocaAccess, part piece, other ir.Value, otherAlign ir.Align) {
	f, m := s.f, s.m
	info, operands := *f.Info(access.User), slices.Clone(f.Operands(access.User))
	operands[access.Operand], operands[3-access.Operand], operands[3] = part.alloca, other, m.Int(f.TypeOf(operands[3]), part.end-part.start)
	var params [2]ir.AttrSet
	params[access.Operand-1] = m.AttrSet(ir.Attr{Kind: ir.AttrAlign, Int: f.AlignOf(part.alloca.Inst())})
	if otherAlign != 0 {
		params[2-access.Operand] = m.AttrSet(ir.Attr{Kind: ir.AttrAlign, Int: otherAlign.Bytes()})
	}
	info.Attrs, info.Attachments = m.AttrList(0, 0, params[:]...), 0
	f.Insert(f.Before(access.User), info, operands...)
}
