package bindgen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/native/cdecl"
)

// A signature is a C function type in Go.
type signature struct {
	names, types []string
	result       string // "" for void
	variadic     bool
}

// signatureOf returns a function's signature, or else why it has none.
func (w *typeWriter) signatureOf(t *cdecl.Type, use string) (s signature, why string) {
	const maxPointers, maxBytes = 32, 512 // the limits of native.Bind
	why = w.whyNotPassed(t.Elem)
	size := int64(0)
	for _, p := range t.Fields {
		why, size = cmp.Or(why, w.whyNotPassed(p.Type)), size+max(p.Type.Size, 8)
	}
	if size > maxBytes || len(t.Fields) >= maxPointers {
		why = cmp.Or(why, "its arguments are too many or too large")
	}
	if why != "" {
		return s, why
	}
	scope := reserve("lib native unsafe syscall rest")
	for i, p := range t.Fields {
		name := scope.claim(local(p.Name, i+1))
		s.names, s.types = append(s.names, name), append(s.types, w.spell(p.Type, use+"_"+name))
	}
	if s.variadic = t.Variadic; t.Elem.Underlying().Kind != cdecl.Void {
		s.result = w.spell(t.Elem, use+"_result")
	}
	return s, ""
}

// format returns the parameters and the results, with some more of those.
func (s signature) format(more ...string) string {
	var parameters []string
	for i, name := range s.names {
		parameters = append(parameters, name+" "+s.types[i])
	}
	if s.variadic {
		parameters = append(parameters, "rest ...any")
	}
	text, results := "("+strings.Join(parameters, ", ")+")", slices.DeleteFunc(append([]string{s.result}, more...), func(t string) bool { return t == "" })
	if len(results) > 1 {
		return text + " (" + strings.Join(results, ", ") + ")"
	}
	return text + " " + strings.Join(results, "")
}

func (w *typeWriter) declareCallback(name string, t *cdecl.Type) {
	s, why := w.signatureOf(t, name)
	if w.printf("// %s is a pointer to a C function.\ntype %[1]s uintptr\n\n", name); why != "" {
		return
	}
	w.printf("// Func returns the function that p points to.\nfunc (p %s) Func(lib *Library) (func%s, error) {\n", name, s.format())
	w.printf("return native.BindAddress[func%s](lib.Host, uintptr(p))\n}\n\n", s.format())
	if !s.variadic {
		constructor := w.names.claim("New" + name)
		w.printf("// %s offers a Go function to C, as native.Host.Callback does.\n", constructor)
		w.printf("func %s[F func%s | func%s](lib *Library, f F) (%s, error) {\n", constructor, s.format(), s.format("native.TailCall"), name)
		w.printf("address, err := lib.Host.Callback(f)\nreturn %s(address), err\n}\n\n", name)
	}
}

// A methodWriter writes the methods and fields of Library.
type methodWriter struct {
	*typeWriter
	options *Options
	scope   names

	fields, setup, methods strings.Builder
	symbols                []string // of the functions
}

func (w *methodWriter) variable(d cdecl.Declaration) {
	t := d.Type
	if u := t.Underlying(); u.Kind == cdecl.Array && u.Count == 0 {
		t = u.Elem
	}
	field, goType := w.scope.claim(exported(d.Name)), w.element(t, d.Name+"_type")
	fmt.Fprintf(&w.fields, "%s *%s\n", field, goType)
	fmt.Fprintf(&w.setup, "if lib.%s, err = native.Variable[%s](host, %q); err != nil {\nreturn nil, err\n}\n", field, goType, d.Symbol)
}

// function writes the method for a function, or returns why there can be none.
func (w *methodWriter) function(d cdecl.Declaration) (why string) {
	t := d.Type.Underlying()
	s, why := w.signatureOf(t, d.Name)
	if why != "" {
		return why
	}
	index, short, errno := len(w.symbols), matches(w.options.Short, d.Name), ""
	if w.symbols = append(w.symbols, d.Symbol); matches(w.options.Errno, d.Name) {
		errno = "syscall.Errno"
	}
	body := w.wordCall(index, t, s, short)
	if body == "" || errno != "" {
		as, arguments := "As", slices.Clone(s.names)
		if short {
			as = "AsShort"
		}
		if s.variadic {
			arguments = append(arguments, "rest...")
		}
		fmt.Fprintf(&w.fields, "call%d func%s\n", index, s.format(errno))
		fmt.Fprintf(&w.setup, "if lib.call%d, err = native.%s[func%s](&lib.functions[%[1]d]); err != nil {\nreturn nil, err\n}\n", index, as, s.format(errno))
		if body = fmt.Sprintf("lib.call%d(%s)", index, strings.Join(arguments, ", ")); s.result != "" || errno != "" {
			body = "return " + body
		}
	}
	method, manner := w.scope.claim(exported(d.Name)), ""
	if short {
		manner = ", which must neither block nor call back"
	}
	fmt.Fprintf(&w.methods, "// %s calls %s%s.\nfunc (lib *Library) %[1]s%[4]s {\n%s\n}\n\n", method, plain(d.Name), manner, s.format(errno), body)
	return ""
}

// wordCall returns a call through a method of native.Function, or "" if the signature has more than words in it.
func (w *methodWriter) wordCall(index int, t *cdecl.Type, s signature, short bool) string {
	isWord := func(t *cdecl.Type) bool {
		return t.Underlying().Kind != cdecl.Float && !isRecord(t.Underlying()) && t.Size <= int64(w.arch.PointerSize)
	}
	method, count := "Call", 6
	if short {
		method, count = "CallShort", 3
	} else if len(t.Fields) <= 3 && t.Elem.Size <= 4 && !isDataPointer(t.Elem) {
		method, count = "CallInt32", 3
	}
	if t.Variadic || len(t.Fields) > count || !isWord(t.Elem) {
		return ""
	}
	arguments := slices.Repeat([]string{"0"}, count)
	for i, p := range t.Fields {
		switch {
		case !isWord(p.Type):
			return ""
		case p.Type.Underlying().Kind == cdecl.Bool:
			arguments[i] = "tenonBool(" + s.names[i] + ")"
		case isDataPointer(p.Type):
			arguments[i] = "uintptr(unsafe.Pointer(" + s.names[i] + "))"
		default:
			arguments[i] = "uintptr(" + s.names[i] + ")"
		}
	}
	call := fmt.Sprintf("lib.functions[%d].%s(%s)", index, method, strings.Join(arguments, ", "))
	switch {
	case s.result == "":
		return call
	case t.Elem.Underlying().Kind == cdecl.Bool:
		return "return uint8(" + call + ") != 0"
	case isDataPointer(t.Elem):
		return "return (" + s.result + ")(unsafe.Pointer(native.Pointer[byte](" + call + ")))"
	}
	return "return " + s.result + "(" + call + ")"
}

func isDataPointer(t *cdecl.Type) bool {
	u := t.Underlying()
	return u.Kind == cdecl.Pointer && u.Elem.Underlying().Kind != cdecl.Func
}
