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
	body := w.registerCall(index, t, s, short)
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

// registerCall returns a call through a method of native.Function, or "" if none of those suits the signature.
func (w *methodWriter) registerCall(index int, t *cdecl.Type, s signature, short bool) string {
	// A float is the low half of its register, which 32-bit ARM would share with the next one.
	fits := func(t *cdecl.Type) bool {
		if isFloat(t) {
			return t.Size == 8 || w.arch.PointerSize == 8
		}
		return !isRecord(t.Underlying()) && t.Size <= int64(w.arch.PointerSize)
	}
	if t.Variadic || !fits(t.Elem) {
		return ""
	}
	var words, floats []string
	for i, p := range t.Fields {
		switch {
		case !fits(p.Type):
			return ""
		case isFloat(p.Type):
			floats = append(floats, toRegister(p.Type, s.names[i]))
		default:
			words = append(words, toRegister(p.Type, s.names[i]))
		}
	}
	method, wordCount, floatCount := "Call", 6, 0
	if short {
		method = "CallShort"
	}
	if floats != nil || isFloat(t.Elem) {
		method, wordCount, floatCount = method+"Floats", 4, 4
	} else if !short && len(words) <= 3 && t.Elem.Size <= 4 && !isDataPointer(t.Elem) {
		method, wordCount = "CallInt32", 3
	}
	if len(words) > wordCount || len(floats) > floatCount {
		return ""
	}
	zeros := func(n int) []string { return slices.Repeat([]string{"0"}, n) }
	arguments := slices.Concat(words, zeros(wordCount-len(words)), floats, zeros(floatCount-len(floats)))
	call := fmt.Sprintf("lib.functions[%d].%s(%s)", index, method, strings.Join(arguments, ", "))
	switch {
	case s.result == "":
		return call
	case floatCount == 0:
		return "return " + fromRegister(t.Elem, s.result, call)
	case isFloat(t.Elem):
		return "_, tenonResult := " + call + "\nreturn " + fromRegister(t.Elem, s.result, "tenonResult")
	}
	return "tenonResult, _ := " + call + "\nreturn " + fromRegister(t.Elem, s.result, "tenonResult")
}

// toRegister converts an argument to a uintptr or a float64.
func toRegister(t *cdecl.Type, value string) string {
	switch {
	case isFloat(t) && t.Size == 4:
		return "tenonInLowHalf(" + value + ")"
	case isFloat(t):
		return value
	case t.Underlying().Kind == cdecl.Bool:
		return "tenonBool(" + value + ")"
	case isDataPointer(t):
		return "uintptr(unsafe.Pointer(" + value + "))"
	}
	return "uintptr(" + value + ")"
}

// fromRegister converts a result to its Go type.
func fromRegister(t *cdecl.Type, goType, value string) string {
	switch {
	case isFloat(t) && t.Size == 4:
		return "tenonLowHalf(" + value + ")"
	case isFloat(t):
		return value
	case t.Underlying().Kind == cdecl.Bool:
		return "uint8(" + value + ") != 0"
	case isDataPointer(t):
		return "(" + goType + ")(unsafe.Pointer(native.Pointer[byte](" + value + ")))"
	}
	return goType + "(" + value + ")"
}

func isFloat(t *cdecl.Type) bool { return t.Underlying().Kind == cdecl.Float }

func isDataPointer(t *cdecl.Type) bool {
	u := t.Underlying()
	return u.Kind == cdecl.Pointer && u.Elem.Underlying().Kind != cdecl.Func
}
