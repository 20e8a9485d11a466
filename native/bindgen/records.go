package bindgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/native/cdecl"
)

// A layout is how Go holds a C type.
type layout struct {
	align   int64
	scalars []cdecl.Scalar // as package native will see them, for a type that is small enough for registers
	slots   []slot         // of a struct or union
}

// A slot is a field of a Go struct: a member, or bytes that stand for padding and for what Go has no type for.
type slot struct {
	member       *cdecl.Field // nil for bytes that only methods reach
	offset, size int64
	// unit is the element of the array that it is, if it does not have its member's type.
	unit cdecl.Scalar
}

var oneByte = cdecl.Scalar{Size: 1}

func (w *typeWriter) layoutOf(t *cdecl.Type) *layout {
	t = t.Underlying()
	if w.layouts[t] != nil {
		return w.layouts[t]
	}
	l := &layout{align: 1}
	repeat := func(element []cdecl.Scalar, step, offset, size int64) {
		for at := int64(0); at < size && t.Size <= cdecl.MaxInRegisters; at += step {
			l.scalars = cdecl.AppendScalars(l.scalars, element, offset+at)
		}
	}
	switch t.Kind {
	case cdecl.Array:
		element := w.layoutOf(t.Elem)
		l.align = element.align
		repeat(element.scalars, t.Elem.Size, 0, t.Size)
	case cdecl.Struct, cdecl.Union:
		l.slots = w.slotsOf(t)
		for _, s := range l.slots {
			if l.align = max(l.align, w.alignOf(s)); s.unit.Size == 0 {
				repeat(w.layoutOf(s.member.Type).scalars, s.size, s.offset, s.size)
			} else {
				repeat([]cdecl.Scalar{s.unit}, s.unit.Size, s.offset, s.size)
			}
		}
	case cdecl.Void, cdecl.Func, cdecl.Other:
	default:
		l.align, l.scalars = min(t.Size, int64(w.arch.PointerSize)), t.Scalars()
	}
	w.layouts[t] = l
	return l
}

func (w *typeWriter) alignOf(s slot) int64 {
	if s.unit.Size != 0 {
		return min(s.unit.Size, int64(w.arch.PointerSize))
	}
	return w.layoutOf(s.member.Type).align
}

// storage returns the slot for bytes with no type of their own. It is as aligned as they are, and holds floats for a union that is passed as floats.
func (w *typeWriter) storage(t *cdecl.Type, offset, end int64) slot {
	s := slot{offset: offset, size: end - offset, unit: cdecl.Scalar{Size: 8}}
	for s.unit.Size > max(t.Align, 1) || (offset|end|t.Size)%s.unit.Size != 0 {
		s.unit.Size /= 2
	}
	registers, isInteger := cdecl.Registers(w.goarch, t.Size, t.Scalars()), func(s cdecl.Scalar) bool { return !s.Float }
	s.unit.Float = t.Kind == cdecl.Union && s.unit.Size >= 4 && registers != nil && !slices.ContainsFunc(registers, isInteger)
	return s
}

// slotsOf gives a struct the size and offsets that it has in C, with no padding that Go would not add itself:
// a field for padding would count as an integer, and could change the registers that the struct is passed in.
func (w *typeWriter) slotsOf(t *cdecl.Type) (slots []slot) {
	end, largest, bits := int64(0), int64(1), false
	fillTo := func(offset, align int64) {
		if offset > end && (bits || offset-end >= align) {
			slots = append(slots, w.storage(t, end, offset))
			largest = max(largest, w.alignOf(slots[len(slots)-1]))
		}
		bits = false
	}
	for i := range t.Fields {
		f := &t.Fields[i]
		s := slot{member: f, offset: f.BitOffset / 8, size: f.Type.Size}
		if t.Kind == cdecl.Union || f.Bits != 0 || s.size == 0 || s.offset < end {
			bits = bits || f.Bits != 0
			continue
		}
		if (s.offset|t.Size)%w.alignOf(s) != 0 { // packed
			s.unit = oneByte
		}
		fillTo(s.offset, w.alignOf(s))
		slots, end, largest = append(slots, s), s.offset+s.size, max(largest, w.alignOf(s))
	}
	fillTo(t.Size, largest)
	return slots
}

func (s slot) arrayType() string {
	if s.unit == oneByte {
		return fmt.Sprintf("[%d]byte", s.size)
	}
	return fmt.Sprintf("[%d]%s%d", s.size/s.unit.Size, map[bool]string{false: "uint", true: "float"}[s.unit.Float], 8*s.unit.Size)
}

func (w *typeWriter) declareRecord(name string, t *cdecl.Type) {
	kind := map[cdecl.Kind]string{cdecl.Struct: "struct", cdecl.Union: "union"}[t.Kind]
	if t.Incomplete {
		w.printf("// %s is an opaque C %s, to be used only through pointers.\ntype %[1]s struct{ _ [0]func() }\n\n", name, kind)
		return
	}
	// Spelling a member may declare its type, so this one is written last.
	var fields, checks, methods strings.Builder
	scope, l, inSlot := reserve(vetted), w.layoutOf(t), map[*cdecl.Field]bool{}
	delete(scope, "Error") // as a field it is no method
	for i, s := range l.slots {
		if s.member == nil {
			// Go copies a blank field, but not always, and so these have names.
			fmt.Fprintf(&fields, "raw%d %s\n", i, s.arrayType())
			continue
		}
		cName := cmp.Or(s.member.Name, "anonymous")
		field, goType := scope.claim(exported(cName)), ""
		if inSlot[s.member] = true; s.unit.Size == 0 {
			goType = w.spell(s.member.Type, name+"_"+cName)
		} else {
			goType = s.arrayType() + " // not aligned"
		}
		fmt.Fprintf(&fields, "%s %s\n", field, goType)
		fmt.Fprintf(&checks, " |\n(unsafe.Offsetof(%s{}.%s) ^ %d)", name, field, s.offset)
	}
	for i := range t.Fields {
		if f := &t.Fields[i]; !inSlot[f] && (f.Name != "" || f.Bits == 0) {
			w.accessor(&methods, name, f, scope)
		}
	}
	if w.printf("// %s is a C %s.", name, kind); t.Align > 8 {
		w.printf(" It must be aligned to %d bytes, which Go's memory need not be.", t.Align)
	}
	w.printf("\ntype %s struct {\n%s}\n\n%s", name, fields.String(), methods.String())
	w.printf("const _ = -(((unsafe.Sizeof(%s{}) ^ %d)%s) * tenonChecked)\n\n", name, t.Size, checks.String())
}

// accessor writes the methods for a member that is not a field: that of a union, a bit-field, or an array of no stated size.
func (w *typeWriter) accessor(out *strings.Builder, record string, f *cdecl.Field, scope names) {
	cName := cmp.Or(f.Name, "anonymous")
	method, t := scope.claim(exported(cName)), f.Type
	if u := t.Underlying(); f.Bits == 0 {
		if u.Kind == cdecl.Array && u.Count == 0 {
			t = u.Elem
		}
		fmt.Fprintf(out, "func (p *%s) %s() *%s { return (*%[3]s)(unsafe.Add(unsafe.Pointer(p), %d)) }\n\n", record, method, w.element(t, record+"_"+cName), f.BitOffset/8)
		return
	}
	goType, u := w.spell(t, record+"_"+cName), t.Underlying()
	if u.Kind == cdecl.Enum {
		u = u.Elem
	}
	place := fmt.Sprintf("unsafe.Pointer(p), %d, %d", f.BitOffset, f.Bits)
	get, set := fmt.Sprintf("%s(tenonBits(%s))", goType, place), "uint64(v)"
	switch {
	case u.Kind == cdecl.Bool:
		get, set = fmt.Sprintf("tenonBits(%s) != 0", place), "uint64(tenonBool(v))"
	case u.Kind != cdecl.Signed && u.Kind != cdecl.Unsigned || f.Bits > 64:
		return
	case u.Kind == cdecl.Signed:
		get = fmt.Sprintf("%s(int64(tenonBits(%s)) << %d >> %[3]d)", goType, place, 64-f.Bits)
	}
	fmt.Fprintf(out, "func (p *%s) %s() %s { return %s }\n\n", record, method, goType, get)
	fmt.Fprintf(out, "func (p *%s) %s(v %s) { tenonSetBits(%s, %s) }\n\n", record, scope.claim("Set"+method), goType, place, set)
}

// whyNotPassed says why package native cannot pass a type by value as C does, or returns "".
func (w *typeWriter) whyNotPassed(t *cdecl.Type) string {
	u := t.Underlying()
	name := plain(cmp.Or(t.Name, "struct"))
	switch {
	case u.Kind == cdecl.Other || u.Kind == cdecl.Array || u.Kind == cdecl.Func:
		return "Go has no type for " + strings.ReplaceAll(plain(cmp.Or(u.Name, "one of its values")), "_", " ")
	case !isRecord(u):
		return ""
	case w.arch.PointerSize == 4:
		return "a struct cannot be passed by value on 32-bit ARM"
	case u.Irregular || u.Size == 0 || t.Align > 8:
		return name + " is not passed as a plain struct is"
	}
	inC, inGo := cdecl.Registers(w.goarch, u.Size, u.Scalars()), cdecl.Registers(w.goarch, u.Size, w.layoutOf(u).scalars)
	if !slices.Equal(inC, inGo) {
		return "no Go struct is passed in the same registers as " + name
	}
	return ""
}
