package cdecl

import (
	"debug/dwarf"
	"errors"
	"fmt"
)

// The limits of a type.
const (
	MaxDepth = 256     // of pointers, arrays, typedefs and members within each other
	MaxSize  = 1 << 40 // in bytes
)

var errTooDeep = fmt.Errorf("a type contains itself, or is nested more than %d deep", MaxDepth)

// A Ref identifies an entry of a Source. 0 is void.
type Ref uint64

// An Entry is a type, or a part of one, as DWARF and LLVM's metadata both describe it.
type Entry struct {
	Tag             dwarf.Tag
	Name, File      string
	Type            Ref
	Size, Align     int64 // in bytes; 0 if not stated
	BitOffset, Bits int64
	Encoding        int64
	Value           int64 // of an enumerator, or the count of a subrange
	Declaration     bool
	Vector          bool
	OldStyle        bool // a function without a prototype
	Trivial         bool // a C++ class that is known to be passed as a C struct is
	Children        []Entry
}

// A Source returns an entry with its children.
type Source func(Ref) (Entry, error)

// A Reader makes types of the entries of a source, each once.
type Reader struct {
	source      Source
	pointerSize int64
	types       map[Ref]*Type
	// A struct's members are read when its layout is needed, so pointers between structs cost no recursion.
	unread map[*Type]Entry
	queue  []*Type
}

// NewReader returns a reader for a machine with pointers of some size in bytes.
func NewReader(source Source, pointerSize int64) *Reader {
	return &Reader{source: source, pointerSize: pointerSize, types: map[Ref]*Type{0: {Name: "void", Align: 1}}, unread: map[*Type]Entry{}}
}

// Type returns a type, with the members of the structs that it holds, takes or returns by value.
func (r *Reader) Type(ref Ref) (*Type, error) {
	t, err := r.typeAt(ref, 0)
	if err == nil {
		err = r.layOut(t, 0)
	}
	return t, err
}

// Finish reads the members of every struct that the types so far lead to.
func (r *Reader) Finish() error {
	for i := 0; i < len(r.queue); i++ {
		if err := r.layOut(r.queue[i], 0); err != nil {
			return err
		}
	}
	r.queue = nil
	return nil
}

func (r *Reader) typeAt(ref Ref, depth int) (*Type, error) {
	if t := r.types[ref]; t != nil {
		return t, nil
	}
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	e, err := r.source(ref)
	if err != nil {
		return nil, err
	}
	if e.Size < 0 || e.Size > MaxSize || e.Align < 0 || e.Align > MaxSize {
		return nil, fmt.Errorf("the type %q has %d bytes aligned to %d, and the limit is 1 TiB", e.Name, e.Size, e.Align)
	}
	t, err := r.convert(e, depth)
	if err != nil {
		return nil, err
	}
	if t.depth > MaxDepth {
		return nil, errTooDeep
	}
	r.types[ref], r.queue = t, append(r.queue, t)
	return t, nil
}

func (r *Reader) convert(e Entry, depth int) (*Type, error) {
	t := &Type{Kind: Other, Name: e.Name, File: e.File, Size: e.Size, Incomplete: e.Declaration}
	switch e.Tag {
	case dwarf.TagBaseType:
		return baseType(t, e.Encoding), nil
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType:
		if t.Kind = Struct; e.Tag == dwarf.TagUnionType {
			t.Kind = Union
		}
		r.unread[t] = e
		return t, nil
	}
	elem, err := r.typeAt(e.Type, depth+1)
	if err != nil {
		return nil, err
	}
	t.Elem, t.depth = elem, elem.depth+1
	switch e.Tag {
	case dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType, dwarf.TagVariable:
		return elem, nil
	case dwarf.TagTypedef:
		t.Kind, t.Size, t.Incomplete = Typedef, elem.Size, false
		r.unread[t] = Entry{Align: e.Align}
	case dwarf.TagPointerType, dwarf.TagReferenceType, dwarf.TagRvalueReferenceType:
		t.Kind, t.Name, t.Size = Pointer, "", r.pointerSize
	case dwarf.TagEnumerationType:
		enumType(t, e)
	case dwarf.TagArrayType:
		return arrayType(elem, e)
	case dwarf.TagSubroutineType, dwarf.TagSubprogram:
		return t, r.functionType(t, e, depth)
	default:
	}
	return t, nil
}

func isWordOrPart(size int64) bool { return size == 1 || size == 2 || size == 4 || size == 8 }

func baseType(t *Type, encoding int64) *Type {
	const boolean, complexFloat, float, signed, signedChar, unsigned, unsignedChar, utf = 2, 3, 4, 5, 6, 7, 8, 16
	switch {
	case encoding == complexFloat && (t.Size == 8 || t.Size == 16):
		part := &Type{Kind: Float, Name: "float", Size: t.Size / 2}
		t.Kind, t.Name, t.Fields = Struct, fmt.Sprint("complex", 8*t.Size), []Field{{Name: "real", Type: part}, {Name: "imag", Type: part, BitOffset: 4 * t.Size}}
	case t.Size == 0: // Rust's ()
		t.Kind = Void
	case !isWordOrPart(t.Size):
	case encoding == boolean && t.Size == 1:
		t.Kind = Bool
	case encoding == float && t.Size >= 4:
		t.Kind = Float
	case encoding == signed || encoding == signedChar:
		t.Kind = Signed
	case encoding == unsigned || encoding == unsignedChar || encoding == utf || encoding == boolean:
		t.Kind = Unsigned
	}
	return t
}

func enumType(t *Type, e Entry) {
	stored := t.Elem.Underlying()
	if t.Size == 0 {
		t.Size = stored.Size
	}
	if !isWordOrPart(t.Size) {
		return
	}
	t.Kind, t.Elem = Enum, &Type{Kind: Signed, Size: t.Size}
	if stored.Kind == Unsigned {
		t.Elem.Kind = Unsigned
	}
	for _, child := range e.Children {
		if child.Tag == dwarf.TagEnumerator {
			t.Enumerators = append(t.Enumerators, Enumerator{child.Name, child.Value})
		}
	}
}

func arrayType(t *Type, e Entry) (*Type, error) {
	for i := len(e.Children) - 1; i >= 0; i-- {
		count := max(e.Children[i].Value, 0)
		if count > MaxSize/max(t.Size, 1) {
			return nil, errors.New("an array is larger than the limit of 1 TiB")
		}
		t = &Type{Kind: Array, Elem: t, Count: count, Size: count * t.Size, depth: t.depth + 1}
	}
	if e.Vector {
		return &Type{Kind: Other, Name: "vector", Size: max(e.Size, t.Size)}, nil
	}
	return t, nil
}

func (r *Reader) functionType(t *Type, e Entry, depth int) error {
	t.Kind, t.Name, t.Size, t.Incomplete = Func, "", 0, false
	for _, child := range e.Children {
		if child.Tag == dwarf.TagUnspecifiedParameters {
			t.Variadic = true
		} else if child.Tag == dwarf.TagFormalParameter {
			p, err := r.typeAt(child.Type, depth+1)
			if err != nil {
				return err
			}
			if e.OldStyle {
				p = promoted(p)
			}
			t.Fields, t.depth = append(t.Fields, Field{Name: child.Name, Type: p}), max(t.depth, p.depth+1)
		}
	}
	return nil
}

// promoted returns the type that an argument has when there is no prototype.
func promoted(t *Type) *Type {
	switch u := t.Underlying(); {
	case u.Kind == Float:
		return &Type{Kind: Float, Name: "double", Size: 8}
	case u.Kind >= Bool && u.Kind <= Unsigned && u.Size < 4:
		return &Type{Kind: Signed, Name: "int", Size: 4}
	}
	return t
}

// layOut finds the alignment and the scalars of a type, and of those that it has by value.
func (r *Reader) layOut(t *Type, depth int) error {
	if t.Align != 0 {
		return nil
	}
	if depth > MaxDepth {
		return errTooDeep
	}
	stated := r.unread[t]
	delete(r.unread, t)
	if err := r.readMembers(t, stated); err != nil {
		return err
	}
	inner := t.Fields
	if t.Elem != nil && t.Kind != Pointer {
		inner = append(inner[:len(inner):len(inner)], Field{Type: t.Elem})
	}
	align := int64(1)
	for _, f := range inner {
		if err := r.layOut(f.Type, depth+1); err != nil {
			return err
		}
		t.depth, t.Irregular = max(t.depth, f.Type.depth+1), t.Irregular || f.Type.Irregular
		// A packed struct shows itself by a member that is out of place.
		if f.Bits != 0 || f.BitOffset%(8*f.Type.Align) == 0 && t.Size%f.Type.Align == 0 {
			align = max(align, f.Type.Align)
		}
	}
	if t.depth > MaxDepth {
		return errTooDeep
	}
	if len(inner) == 0 && t.Kind != Struct && t.Kind != Union {
		align = max(t.Size&-t.Size, 1)
	}
	t.Align, t.Irregular = max(align, stated.Align), t.Irregular || t.Kind == Other
	for _, member := range stated.Children {
		t.Align = max(t.Align, min(member.Align, MaxSize))
	}
	if t.Size <= MaxInRegisters {
		t.scalars = scalarsOf(t)
	}
	return nil
}

func (r *Reader) readMembers(t *Type, e Entry) error {
	for _, child := range e.Children {
		switch {
		case child.Tag == dwarf.TagMember && !child.Declaration:
			member, err := r.typeAt(child.Type, 0)
			if err != nil {
				return err
			}
			bits := child.Bits
			if bits == 0 {
				bits = 8 * member.Size
			}
			if child.BitOffset < 0 || child.Bits < 0 || child.BitOffset > 8*t.Size-bits {
				return fmt.Errorf("the member %q lies outside %q", child.Name, t.Name)
			}
			t.Fields = append(t.Fields, Field{child.Name, member, child.BitOffset, child.Bits})
		case child.Tag == dwarf.TagInheritance || child.Tag == dwarf.TagVariantPart || child.Tag == dwarf.TagSubprogram && !e.Trivial:
			t.Irregular = true
		}
	}
	return nil
}

func scalarsOf(t *Type) (list []Scalar) {
	switch t.Kind {
	case Void, Func, Other:
	case Typedef:
		return t.Elem.scalars
	case Array:
		for offset := int64(0); offset < t.Size; offset += t.Elem.Size {
			list = AppendScalars(list, t.Elem.scalars, offset)
		}
	case Struct, Union:
		for _, f := range t.Fields {
			if f.Bits == 0 {
				list = AppendScalars(list, f.Type.scalars, f.BitOffset/8)
				continue
			}
			for offset := f.BitOffset / 8; 8*offset < f.BitOffset+f.Bits; offset++ {
				list = append(list, Scalar{Offset: offset, Size: 1})
			}
		}
	default:
		return []Scalar{{Size: t.Size, Float: t.Kind == Float}}
	}
	return distinct(list)
}
