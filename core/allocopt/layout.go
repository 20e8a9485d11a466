package allocopt

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// maxFields is the most values that an object is split into.
const maxFields = 64

// A field is some bytes of an object, and the type of the value that holds them.
type field struct {
	offset, size int64
	t            ir.Type
}

func (f field) end() int64 { return f.offset + f.size }

func (f field) overlaps(offset, size int64) bool { return f.offset < offset+size && offset < f.end() }

// appendLeaves appends the scalars and vectors of a type. It reports false if there are too many,
// or if one can be taken neither as a reference nor as bits.
func appendLeaves(m *ir.Module, leaves []field, t ir.Type, offset int64) ([]field, bool) {
	layout := m.Layout()
	if layout.HasScalableSize(t) {
		return leaves, false
	}
	if !m.IsAggregate(t) {
		size, scalar := layout.StoreSize(t), m.Scalar(t)
		ok := m.IsInt(t) || t.IsFloat() || isReference(m, t) || m.IsPointer(t) && !isManaged(m, t) && !layout.IsNonIntegral(m.AddrSpace(t)) ||
			scalar != t && (m.IsInt(scalar) || scalar.IsFloat()) && layout.BitSize(t) == 8*size
		return append(leaves, field{offset, int64(size), t}), ok && size <= 8*maxFields && len(leaves) < 2*maxFields
	}
	ok := true
	for n := 0; ok && m.Member(t, uint64(n)) != 0; n++ {
		leaves, ok = appendLeaves(m, leaves, m.Member(t, uint64(n)), offset+memberOffset(m, t, n))
		ok = ok && n < 2*maxFields
	}
	return leaves, ok
}

func memberOffset(m *ir.Module, t ir.Type, n int) int64 {
	if m.Kind(t) == ir.KindArray {
		return int64(n) * int64(m.Layout().Size(m.Elem(t)))
	}
	return int64(m.Layout().FieldOffset(t, n))
}

// accessType returns the type of the value that an evLoad, evStore or evUpdate moves.
func accessType(f *ir.Function, e *event) ir.Type {
	switch {
	case e.kind == evLoad || f.Op(e.User) == ir.OpVAArg:
		return f.Info(e.User).Type
	case e.kind == evStore:
		return f.TypeOf(f.Operand(e.User, 0))
	}
	return f.TypeOf(f.Operand(e.User, 1))
}

// clears reports whether an event writes zeroes that say nothing of the type: they are null references and zero data alike.
func clears(f *ir.Function, e *event) bool {
	m := f.Module
	return e.kind == evFill && m.IsZero(f.Args(e.User)[1]) ||
		e.kind == evStore && m.IsZero(f.Operand(e.User, 0)) && !holdsManaged(m, accessType(f, e))
}

// A layoutFinder works out the fields of objects from the way that their bytes are accessed, as the IR has no type for them.
type layoutFinder struct {
	*function
	spans  []span
	cuts   []int64
	leaves []field
}

// A span is an access to some bytes. Its type is 0 if the access has none, as a memcpy does not.
type span struct {
	field
	reads, writes bool
	// opaque says that the bytes written may be a reference held as an integer.
	opaque bool
	// proves says that the bytes are known to have the span's type.
	proves bool
	event  *event
}

// layoutOf cuts the objects of a web into fields. On failure it returns the event to blame, if there is one.
func (o *layoutFinder) layoutOf(w *web) ([]field, obstacle, *event) {
	spans := o.spansOf(w)
	whole := w.has(evMaterialise) || w.has(evArgument)
	preserved := w.has(evPreserve) || w.has(evRoots)
	cuts := o.cuts[:0]
	for n := range spans {
		cuts = append(cuts, spans[n].offset, spans[n].end())
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	o.cuts = cuts
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.offset, b.offset) })

	var fields []field
	var open []*span
	for n, next := 0, 0; n+1 < len(cuts); n++ {
		piece := field{offset: cuts[n], size: cuts[n+1] - cuts[n]}
		open = slices.DeleteFunc(open, func(s *span) bool { return s.end() <= piece.offset })
		for ; next < len(spans) && spans[next].offset <= piece.offset; next++ {
			if spans[next].size > 0 {
				open = append(open, &spans[next])
			}
		}
		if !o.spend(len(open) / 8) {
			return nil, tooComplex, nil
		}
		u := o.usageOf(w, piece, open)
		reference := u.t == o.reference
		observed := whole || u.copied || preserved && (reference || u.opaque != nil)
		switch {
		case !u.written || !u.read && !observed:
			continue
		case u.conflict != nil:
			return nil, punned, u.conflict
		case u.opaque != nil && observed && !reference:
			return nil, hidesReferences, u.opaque
		}
		if piece.t = u.t; piece.t != 0 {
			fields = append(fields, piece)
		}
		for offset := piece.offset; piece.t == 0 && offset < piece.end() && len(fields) <= maxFields; {
			size := int64(8)
			for offset%size != 0 || offset+size > piece.end() {
				size /= 2
			}
			fields, offset = append(fields, field{offset, size, o.f.Module.IntType(int(8 * size))}), offset+size
		}
		if len(fields) > maxFields {
			return nil, tooManyFields, nil
		}
	}
	return fields, noObstacle, nil
}

// A usage sums up the spans over bytes that no span starts or ends within.
type usage struct {
	t                     ir.Type // of a span of just those bytes
	read, written, copied bool
	opaque, conflict      *event
}

func (o *layoutFinder) usageOf(w *web, piece field, spans []*span) usage {
	var u usage
	var reference, data, copiedIn *event
	var provenReference aliasSet
	provenData := false
	for _, s := range spans {
		u.read, u.written = u.read || s.reads, u.written || s.writes
		u.copied = u.copied || s.event.kind == evCopyOut
		exact := s.offset == piece.offset && s.size == piece.size
		switch {
		case s.t == o.reference:
			if reference, u.t = s.event, s.t; !exact {
				u.conflict = s.event
			}
			if s.proves {
				provenReference |= only(s.event.alias)
			}
		case s.t != 0:
			data, provenData = s.event, provenData || s.proves
			if exact && u.t == 0 {
				u.t = s.t
			}
		case s.event.kind == evFill && !clears(o.f, s.event):
			data = s.event
		}
		if s.opaque {
			u.opaque = s.event
		}
	}
	for _, s := range spans {
		// A load of a reference on a path that these objects never take must not make the collector trace copied data.
		if s.event.kind == evCopyIn && (w.aliases[s.event.alias].site == nil || !provenReference.has(s.event.alias)) {
			copiedIn = s.event
		}
	}
	if reference != nil {
		u.conflict = cmp.Or(u.conflict, data, copiedIn)
	}
	// Bytes hold no reference if an access proves them plain data, or if no aligned word fits in them.
	// That needs a web of one alias, as objects that meet in a phi may have different types.
	word := int64(o.f.Module.Layout().Size(o.reference))
	if provenData && len(w.aliases) == 1 || ir.AlignUp(uint64(piece.offset), uint64(word))+uint64(word) > uint64(piece.end()) && len(w.aliases) == 1 {
		u.opaque = nil
	}
	return u
}

func (o *layoutFinder) spansOf(w *web) []span {
	f, m := o.f, o.f.Module
	spans := o.spans[:0]
	for n := range w.events {
		e := &w.events[n]
		whole := span{field: field{offset: e.offset, size: e.size}, reads: !e.kind.writes() || e.kind == evUpdate, writes: e.kind.writes(), event: e}
		switch s := w.aliases[e.alias].site; {
		case e.kind == evDefine && s != nil && s.callee.box != nil:
			spans = append(spans, span{field: field{0, s.size, s.callee.box.payload}, writes: true, proves: true, event: e})
		case !e.kind.isAccess() || e.unused:
		case e.kind == evCopyIn:
			var known bool
			o.leaves, known = copiedReferences(f, o.leaves[:0], e)
			whole.opaque = !known
			spans = append(spans, whole)
			for _, leaf := range o.leaves {
				spans = append(spans, span{field: leaf, writes: true, proves: true, event: e})
			}
		case e.kind == evFill || e.kind == evCopyOut || clears(f, e):
			spans = append(spans, whole)
		default:
			o.leaves, _ = appendLeaves(m, o.leaves[:0], accessType(f, e), e.offset)
			whole.opaque = e.kind == evStore && mayDisguiseReference(f, e.User)
			for _, leaf := range o.leaves {
				whole.field = leaf
				if leaf.t == o.reference {
					whole.proves = e.fresh
				} else {
					whole.proves = e.kind == evLoad && isUsedAsData(f, e.User)
				}
				spans = append(spans, whole)
			}
		}
	}
	o.spans = spans
	return spans
}

// dependsOnTarget returns an instruction that might reach other fields under the data layout with which
// the module is compiled, or 0. The module may name no target, and LLVM 18 changed the alignment of i128.
func (o *layoutFinder) dependsOnTarget(w *web, fields []field) ir.Inst {
	f, layout := o.f, o.f.Module.Layout()
	isNonZero := func(v ir.Value) bool { return !f.Module.IsZero(v) }
	for _, i := range w.derived {
		if f.Op(i) == ir.OpGetElementPtr && !layout.IsCertain(f.Info(i).Elem) && slices.ContainsFunc(f.Operands(i)[1:], isNonZero) {
			return i
		}
	}
	for n := range w.events {
		e := &w.events[n]
		if !e.kind.isAccess() || e.unused {
			continue
		}
		certain := e.kind != evLoad && e.kind != evStore && e.kind != evUpdate || layout.IsCertain(accessType(o.f, e))
		if layout.IsKnown() {
			if !certain {
				return e.User
			}
			continue
		}
		// With no target, the width of a pointer and the order of bytes are open. Neither matters to an access of one whole field.
		parts := 0
		for _, fl := range fields {
			if fl.overlaps(e.offset, e.size) {
				parts++
			}
		}
		if !certain && len(fields) > 1 || parts > 1 && e.kind != evFill && !clears(o.f, e) {
			return e.User
		}
	}
	return 0
}
