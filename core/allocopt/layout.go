package allocopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon/tenon/core/analysis"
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
func (r *runtime) appendLeaves(m *ir.Module, leaves []field, t ir.Type, offset int64) ([]field, bool) {
	layout := m.Layout()
	if layout.HasScalableSize(t) {
		return leaves, false
	}
	if !m.IsAggregate(t) {
		size, scalar := layout.StoreSize(t), m.Scalar(t)
		ok := m.IsInt(t) || t.IsFloat() || t == r.reference || m.IsPointer(t) && !isManaged(m, t) && !layout.IsNonIntegral(m.AddrSpace(t)) ||
			scalar != t && (m.IsInt(scalar) || scalar.IsFloat()) && layout.BitSize(t) == 8*size
		return append(leaves, field{offset, int64(size), t}), ok && size <= 8*maxFields && len(leaves) < 2*maxFields
	}
	ok := true
	for n := 0; ok && m.Member(t, uint64(n)) != 0; n++ {
		leaves, ok = r.appendLeaves(m, leaves, m.Member(t, uint64(n)), offset+memberOffset(m, t, n))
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

// holdsManaged reports whether a value of a type has a pointer in it that the collector knows of.
func holdsManaged(m *ir.Module, t ir.Type) bool {
	if m.IsAggregate(t) {
		return slices.ContainsFunc(m.Contained(t), func(t ir.Type) bool { return holdsManaged(m, t) })
	}
	return isManaged(m, m.Scalar(t))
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

// A use of some bytes, while a layout is worked out. Its type is 0 if the use has none.
type span struct {
	field
	reads, writes bool
	// opaque says that the bytes written may be a reference in disguise.
	opaque bool
	// proves says that the bytes are known to have the span's type.
	proves bool
	event  *event
}

// layoutOf cuts the objects of a web into fields. On failure it returns the event to blame, if there is one.
func (o *optimizer) layoutOf(w *web) ([]field, obstacle, *event) {
	spans := o.spansOf(w)
	whole := w.has(evBuild) || w.has(evArgument)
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
		reference := u.t == o.runtime.reference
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

func (o *optimizer) usageOf(w *web, piece field, spans []*span) usage {
	var u usage
	var reference, data, copiedIn *event
	var provenReference nameSet
	provenData := false
	for _, s := range spans {
		u.read, u.written = u.read || s.reads, u.written || s.writes
		u.copied = u.copied || s.event.kind == evCopyOut
		exact := s.offset == piece.offset && s.size == piece.size
		switch {
		case s.t == o.runtime.reference:
			if reference, u.t = s.event, s.t; !exact {
				u.conflict = s.event
			}
			if s.proves {
				provenReference |= only(s.event.name)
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
		if s.event.kind == evCopyIn && (w.names[s.event.name].site == nil || !provenReference.has(s.event.name)) {
			copiedIn = s.event
		}
	}
	if reference != nil {
		u.conflict = cmp.Or(u.conflict, data, copiedIn)
	}
	// A type proves something only of the objects that have it, and less than a word cannot be a reference.
	word := int64(o.f.Module.Layout().Size(o.runtime.reference))
	if provenData && len(w.names) == 1 || ir.AlignUp(uint64(piece.offset), uint64(word))+uint64(word) > uint64(piece.end()) && len(w.names) == 1 {
		u.opaque = nil
	}
	return u
}

func (o *optimizer) spansOf(w *web) []span {
	f, m := o.f, o.f.Module
	spans := o.spans[:0]
	for n := range w.events {
		e := &w.events[n]
		whole := span{field: field{offset: e.offset, size: e.size}, reads: !e.kind.writes() || e.kind == evUpdate, writes: e.kind.writes(), event: e}
		switch s := w.names[e.name].site; {
		case e.kind == evDefine && s != nil && s.callee.box != nil:
			spans = append(spans, span{field: field{0, s.size, s.callee.box.payload}, writes: true, proves: true, event: e})
		case !e.kind.isAccess() || e.unused:
		case e.kind == evCopyIn:
			var known bool
			o.leaves, known = o.copiedReferences(e)
			whole.opaque = !known
			spans = append(spans, whole)
			for _, leaf := range o.leaves {
				spans = append(spans, span{field: leaf, writes: true, proves: true, event: e})
			}
		case e.kind == evFill || e.kind == evCopyOut || clears(f, e):
			spans = append(spans, whole)
		default:
			o.leaves, _ = o.runtime.appendLeaves(m, o.leaves[:0], accessType(f, e), e.offset)
			whole.opaque = e.kind == evStore && o.mayDisguiseReference(e.User)
			for _, leaf := range o.leaves {
				whole.field = leaf
				if leaf.t == o.runtime.reference {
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

func isUsedAsData(f *ir.Function, load ir.Inst) bool {
	for use := range f.Uses(load.Value()) {
		if op := f.Op(use.User); op != ir.OpStore && op != ir.OpPhi && op != ir.OpSelect && op != ir.OpInsertValue {
			return true
		}
	}
	return false
}

// copiedReferences returns the references among the bytes that an evCopyIn brings. It reports false
// if there may be others, which only the copy would keep alive.
func (o *optimizer) copiedReferences(e *event) ([]field, bool) {
	f, m := o.f, o.f.Module
	leaves := o.leaves[:0]
	source, offset, known := analysis.StripOffsets(f, f.Args(e.User)[1])
	if f.Op(source.Inst()) != ir.OpAlloca {
		return leaves, o.isPlainSource(source) || o.accessesPlainData(e.User)
	}
	t := f.Info(source.Inst()).Elem
	if !holdsManaged(m, t) {
		return leaves, true
	}
	leaves, ok := o.runtime.appendLeaves(m, leaves, t, e.offset-offset)
	if size, _ := f.AllocaSize(source.Inst()); !ok || !known || !e.known || size != m.Layout().Size(t) {
		return leaves[:0], false
	}
	return slices.DeleteFunc(leaves, func(l field) bool { return l.t != o.runtime.reference || !l.overlaps(e.offset, e.size) }), true
}

// isPlainSource reports whether memory holds no reference, or only those that outlive the function.
func (o *optimizer) isPlainSource(base ir.Value) bool {
	f, m := o.f, o.f.Module
	op := f.Op(base.Inst())
	switch {
	case base.Kind() == ir.ValueArg:
		return f.TypeOf(base) != o.runtime.reference
	case op == ir.OpAlloca:
		return !holdsManaged(m, f.Info(base.Inst()).Elem)
	case op == ir.OpPhi || op == ir.OpSelect:
		return false
	}
	return base.IsConst() && !isManaged(m, f.TypeOf(base)) || op != ir.OpNone && !isManaged(m, f.TypeOf(base))
}

// accessesPlainData reports whether the alias tag of an instruction rules out a reference in disguise.
// Julia copies references as bytes only between immutable values.
func (o *optimizer) accessesPlainData(i ir.Inst) bool {
	m := o.f.Module
	tag := m.NodeOperands(o.f.Attached(i, ir.AttachTBAA))
	if len(tag) == 0 || len(m.NodeOperands(tag[0])) == 0 {
		return false
	}
	name := m.StringOf(m.NodeOperands(tag[0])[0])
	return name == "jtbaa_mutab" || strings.HasPrefix(name, "jtbaa_array") && name != "jtbaa_arraybuf" || strings.HasPrefix(name, "jtbaa_memory")
}

// mayDisguiseReference reports whether a store may be what is left of a memcpy of one reference.
func (o *optimizer) mayDisguiseReference(store ir.Inst) bool {
	f, m := o.f, o.f.Module
	load := f.Operand(store, 0).Inst()
	if f.Op(load) != ir.OpLoad || !m.IsInt(f.Info(load).Type) || o.accessesPlainData(store) || o.accessesPlainData(load) || isUsedAsData(f, load) {
		return false
	}
	source, _, _ := analysis.StripOffsets(f, f.Operand(load, 0))
	t := f.Info(load).Type
	return !o.isPlainSource(source) && !isFieldOfType(f, f.Operand(load, 0), t) && !isFieldOfType(f, f.Operand(store, 1), t)
}

// isFieldOfType reports whether a pointer is to a field of a struct that is declared with a type.
func isFieldOfType(f *ir.Function, pointer ir.Value, t ir.Type) bool {
	info := f.Info(pointer.Inst())
	return info.Op == ir.OpGetElementPtr && f.Module.Kind(info.Elem) == ir.KindStruct &&
		f.Module.IndexedType(info.Elem, f.Operands(pointer.Inst())[1:]) == t
}
