package bindgen

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tenon/tenon/native/cdecl"
)

// A typeWriter spells C types in Go, and declares those that have names.
type typeWriter struct {
	machine
	names     names           // of the package
	text      strings.Builder // the declarations
	constants *constants

	spelled map[*cdecl.Type]string
	// Each object file has its own copy of a type. byShape finds the Go type of an earlier one, and
	// defined the body of a struct that a file only declares.
	byShape map[string]string
	defined map[string]*cdecl.Type
	layouts map[*cdecl.Type]*layout
	// pending declares the structs and callbacks that have been named. Putting that off ends cycles, and bounds the recursion.
	pending []func()
}

func newTypeWriter(m machine, units []*cdecl.Unit, scope names, c *constants) *typeWriter {
	w := &typeWriter{
		machine: m, names: scope, constants: c, spelled: map[*cdecl.Type]string{}, byShape: map[string]string{},
		defined: map[string]*cdecl.Type{}, layouts: map[*cdecl.Type]*layout{},
	}
	for _, u := range units {
		for _, t := range u.Types {
			if isRecord(t) && !t.Incomplete && w.defined[t.Name] == nil {
				w.defined[t.Name] = t
			}
		}
	}
	return w
}

func (w *typeWriter) printf(format string, args ...any) { fmt.Fprintf(&w.text, format, args...) }

func (w *typeWriter) finish() {
	for i := 0; i < len(w.pending); i++ {
		w.pending[i]()
	}
}

func isRecord(t *cdecl.Type) bool { return t.Kind == cdecl.Struct || t.Kind == cdecl.Union }

// standardTypes are typedefs that mean the same in Go on every machine.
var standardTypes = map[string]string{
	"size_t": "uint", "ssize_t": "int", "ptrdiff_t": "int", "intptr_t": "int", "uintptr_t": "uintptr",
	"int8_t": "int8", "int16_t": "int16", "int32_t": "int32", "int64_t": "int64",
	"uint8_t": "uint8", "uint16_t": "uint16", "uint32_t": "uint32", "uint64_t": "uint64",
}

// spell returns the Go type for a C type. One that needs a name and has none is named after its first use.
func (w *typeWriter) spell(t *cdecl.Type, use string) string {
	switch t.Kind {
	case cdecl.Bool:
		return "bool"
	case cdecl.Signed, cdecl.Unsigned:
		return w.integer(t)
	case cdecl.Float:
		return fmt.Sprint("float", 8*t.Size)
	case cdecl.Pointer:
		return w.pointer(t.Elem, use)
	case cdecl.Array:
		return fmt.Sprintf("[%d]%s", t.Count, w.element(t.Elem, use))
	case cdecl.Struct, cdecl.Union, cdecl.Enum, cdecl.Typedef:
		if w.spelled[t] == "" {
			w.spelled[t] = w.named(t, use)
		}
		return w.spelled[t]
	default:
		return fmt.Sprintf("[%d]byte", t.Size)
	}
}

func (w *typeWriter) integer(t *cdecl.Type) string {
	name := "int"
	if t.Kind == cdecl.Unsigned {
		name = "uint"
	}
	if strings.Count(t.Name, "long") == 1 && t.Size == int64(w.arch.PointerSize) {
		return name
	}
	return fmt.Sprint(name, 8*t.Size)
}

// element is spell, but for text: a pointer to char is a *byte whatever char's sign.
func (w *typeWriter) element(t *cdecl.Type, use string) string {
	if u := t.Underlying(); u.Size == 1 && (u.Name == "char" || t.Name == "unsigned char") {
		return "byte"
	}
	return w.spell(t, use)
}

func (w *typeWriter) pointer(to *cdecl.Type, use string) string {
	switch to.Underlying().Kind {
	case cdecl.Void:
		return "unsafe.Pointer"
	case cdecl.Func:
		for ; to.Kind == cdecl.Typedef; to = to.Elem {
			use = to.Name
		}
		return w.once(use, "func "+w.shape(to), func(name string) { w.pending = append(w.pending, func() { w.declareCallback(name, to) }) })
	default:
		return "*" + w.element(to, use)
	}
}

// once returns the Go name of a type, and declares it unless one with the same C name and shape has been.
func (w *typeWriter) once(cName, shape string, declare func(name string)) string {
	key := cName + " " + shape
	if w.byShape[key] == "" {
		w.byShape[key] = w.names.claim(exported(cName))
		declare(w.byShape[key])
	}
	return w.byShape[key]
}

// shape tells apart the types of one name that different files may have.
func (w *typeWriter) shape(t *cdecl.Type) string {
	var b strings.Builder
	part := func(t *cdecl.Type) {
		u := t.Underlying()
		if fmt.Fprint(&b, u.Kind, u.Size, u.Name); u.Kind == cdecl.Pointer {
			b.WriteString(u.Elem.Underlying().Name)
		}
	}
	if fmt.Fprint(&b, t.Kind, t.Size, t.Variadic, t.Enumerators); t.Elem != nil {
		part(t.Elem)
	}
	for _, f := range t.Fields {
		if fmt.Fprint(&b, ";", f.BitOffset, f.Bits); t.Kind != cdecl.Func {
			b.WriteString(f.Name)
		}
		part(f.Type)
	}
	return b.String()
}

func (w *typeWriter) named(t *cdecl.Type, use string) string {
	name := cmp.Or(t.Name, use)
	switch t.Kind {
	case cdecl.Typedef:
		return w.typedef(t)
	case cdecl.Enum:
		w.constants.addEnum(t)
		return w.once(name, w.shape(t), func(name string) {
			w.printf("// %s is a C enum.\ntype %[1]s %s\n\n", name, w.integer(t.Elem))
		})
	default:
		if t.Incomplete && w.defined[t.Name] != nil {
			t = w.defined[t.Name]
		}
		return w.once(name, w.shape(t), func(name string) { w.pending = append(w.pending, func() { w.declareRecord(name, t) }) })
	}
}

func (w *typeWriter) typedef(t *cdecl.Type) string {
	switch u := t.Underlying(); {
	case u.Kind == cdecl.Func:
		return w.pointer(t, "")
	case u.Kind == cdecl.Void:
		return "struct{}"
	case u.Kind == cdecl.Signed || u.Kind == cdecl.Unsigned:
		if standard := standardTypes[t.Name]; standard != "" && w.sizeOfInteger(standard) == u.Size {
			return standard
		}
		if strings.HasPrefix(t.Name, "__") {
			return w.spell(t.Elem, "")
		}
	}
	target := w.spell(t.Elem, t.Name)
	if strings.TrimRight(target, "_") == exported(t.Name) { // typedef struct point point
		return target
	}
	return w.once(t.Name, "= "+target, func(name string) { w.printf("type %s = %s\n\n", name, target) })
}

func (w *typeWriter) sizeOfInteger(goType string) int64 {
	bits := int64(8 * w.arch.PointerSize)
	_, _ = fmt.Sscan(strings.TrimLeft(goType, "uintpr"), &bits) // int has no number
	return bits / 8
}
