package merge

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/tenon/tenon/core/internal/readers"
	"github.com/tenon/tenon/core/ir"
)

// A structTable merges named structs. As in llvm-link, those with the same fields become one, and so
// do opaque ones with the same name. The struct that comes first in the inputs gives the name.
type structTable struct {
	out     *ir.Module
	load    *ir.Loader
	lock    sync.Mutex
	entries map[structKey]*structEntry
}

type structKey struct {
	fields ir.Type // as a literal struct, or 0 if it is opaque
	name   string  // if it is opaque
}

type structEntry struct {
	result ir.Type
	name   string
	// The place of the struct that gives the name.
	input    int
	original ir.Type
}

func (s *structTable) init(out *ir.Module) {
	s.out, s.load, s.entries = out, ir.NewLoader(out, readers.Key{}), map[structKey]*structEntry{}
}

func (e *structEntry) compare(other *structEntry) int {
	return cmp.Or(cmp.Compare(e.input, other.input), cmp.Compare(e.original, other.original))
}

// add returns the result's struct for one of an input, whose fields are given as a literal struct.
func (s *structTable) add(in *input, t, fields ir.Type) ir.Type {
	key, candidate := structKey{fields: fields}, structEntry{name: in.m.TypeName(t), input: in.index, original: t}
	if fields == 0 {
		key.name = candidate.name
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	e := s.entries[key]
	if e == nil {
		candidate.result = s.out.NewStruct("")
		if fields != 0 {
			s.load.SetFields(candidate.result, s.out.IsPacked(fields), s.out.Fields(fields)...)
		}
		e = new(candidate)
		s.entries[key] = e
	} else if candidate.result = e.result; candidate.compare(e) < 0 {
		*e = candidate
	}
	return e.result
}

// finish names the structs, and puts them in the order of the inputs. An opaque one gives way to a defined one of its name.
func (s *structTable) finish() {
	entries := slices.SortedFunc(maps.Values(s.entries), (*structEntry).compare)
	order := make([]ir.Type, 0, len(entries))
	for _, opaque := range [...]bool{false, true} {
		for _, e := range entries {
			if s.out.IsOpaque(e.result) == opaque {
				s.load.NameStruct(e.result, e.name)
				order = append(order, e.result)
			}
		}
	}
	s.load.OrderStructs(order)
}

func (in *input) typ(t ir.Type) ir.Type {
	if t <= ir.Ptr { // every module has these
		return t
	}
	return in.otherType(t)
}

func (in *input) otherType(t ir.Type) ir.Type {
	if in.types[t] == 0 {
		in.types[t] = in.translateType(t)
	}
	return in.types[t]
}

// translateType recurses no deeper than ir.MaxNesting, as no type contains itself.
func (in *input) translateType(t ir.Type) ir.Type {
	in.stack.Step()
	m, out := in.m, in.out
	parts := append(make([]ir.Type, 0, 16), m.Contained(t)...)
	for n, part := range parts {
		parts[n] = in.typ(part)
	}
	switch m.Kind(t) {
	case ir.KindInt:
		return out.IntType(m.Bits(t))
	case ir.KindByte:
		return out.ByteType(m.Bits(t))
	case ir.KindPointer:
		return out.PointerType(m.AddrSpace(t))
	case ir.KindArray:
		return out.ArrayType(m.Len(t), parts[0])
	case ir.KindVector:
		return out.VectorType(m.Len(t), parts[0], m.IsScalable(t))
	case ir.KindFunction:
		return out.FunctionType(parts[0], parts[1:], m.IsVariadic(t))
	case ir.KindTarget:
		_, ints := m.TargetParams(t)
		return out.TargetType(m.TypeName(t), parts, ints)
	}
	if m.IsOpaque(t) {
		return in.structs.add(in, t, 0)
	}
	literal := out.StructType(m.IsPacked(t), parts...)
	if !m.IsNamed(t) {
		return literal
	}
	return in.structs.add(in, t, literal)
}
