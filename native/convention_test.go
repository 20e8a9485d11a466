//go:build linux && (amd64 || arm64 || arm)

package native_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tenon/tenon/native"
)

var scalars = []struct {
	c string
	t reflect.Type
}{
	{"float", reflect.TypeFor[float32]()}, {"double", reflect.TypeFor[float64]()},
	{"signed char", reflect.TypeFor[int8]()}, {"unsigned short", reflect.TypeFor[uint16]()}, {"_Bool", reflect.TypeFor[bool]()},
	{"int", reflect.TypeFor[int32]()}, {"long long", reflect.TypeFor[int64]()}, {"unsigned long", reflect.TypeFor[uintptr]()},
}

// A twins writes C for types and values as it makes them in Go.
type twins struct {
	*rand.Rand
	source  strings.Builder
	structs int
}

// newType draws from the first few scalars, so that some structs have only floats.
func (w *twins) newType(depth, few int) (string, reflect.Type) {
	if depth == 0 || runtime.GOARCH == "arm" || w.IntN(2) == 0 {
		s := scalars[w.IntN(few)]
		return s.c, s.t
	}
	var members string
	fields := make([]reflect.StructField, 1+w.IntN(3))
	for i := range fields {
		c, t := w.newType(depth-1, few)
		if members += fmt.Sprintf("%s F%d", c, i); w.IntN(6) == 0 {
			t = reflect.ArrayOf(1+w.IntN(3), t)
			members += fmt.Sprintf("[%d]", t.Len())
		}
		fields[i], members = reflect.StructField{Name: fmt.Sprint("F", i), Type: t}, members+"; "
	}
	w.structs++
	fmt.Fprintf(&w.source, "struct s%d { %s};\n", w.structs, members)
	return fmt.Sprint("struct s", w.structs), reflect.StructOf(fields)
}

// fill gives each scalar of a value a number, and visits it with its path in C.
func (w *twins) fill(v reflect.Value, path string, visit func(path string, number any)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			w.fill(v.Field(i), fmt.Sprint(path, ".F", i), visit)
		}
		return
	case reflect.Array:
		for i := range v.Len() {
			w.fill(v.Index(i), fmt.Sprintf("%s[%d]", path, i), visit)
		}
		return
	case reflect.Bool:
		n := w.IntN(2)
		v.SetBool(n == 1)
		visit(path, n)
		return
	case reflect.Float32, reflect.Float64:
		v.SetFloat(float64(w.IntN(4000)-2000) / 4)
	default:
		v.Set(reflect.ValueOf(w.Int64() >> 1).Convert(v.Type()))
	}
	visit(path, v.Interface())
}

// Each function counts the arguments that did not arrive, and returns a known value. Each also passes
// its arguments on to a Go function of the same type, and checks what that returns.
func TestRandomSignaturesAgreeWithC(t *testing.T) {
	w := &twins{Rand: rand.New(rand.NewPCG(1, 2))}
	w.source.WriteString("int wrong;\n")
	newValue := func(name string, visit func(string, any)) (string, reflect.Value) {
		c, t := w.newType(1+w.IntN(2), []int{1, 2, len(scalars), len(scalars)}[w.IntN(4)])
		for t.Size() > 40 {
			c, t = w.newType(1, 2)
		}
		v := reflect.New(t).Elem()
		w.fill(v, name, visit)
		return c + " " + name, v
	}
	type function struct {
		args   []reflect.Value
		result reflect.Value
	}
	functions := make([]function, 200)
	for i := range functions {
		f, body, check := &functions[i], "", ""
		var parameters, names []string
		for size := uintptr(0); w.IntN(14) > 0 && size < 400; size += f.args[len(f.args)-1].Type().Size() + 8 {
			c, v := newValue(fmt.Sprint("a", len(f.args)), func(path string, n any) { body += fmt.Sprintf("wrong += %s != %v; ", path, n) })
			parameters, names, f.args = append(parameters, c), append(names, fmt.Sprint("a", len(f.args))), append(f.args, v)
		}
		var result string
		result, f.result = newValue("r", func(path string, n any) { check += fmt.Sprintf("wrong += %s != %v; ", path, n) })
		fmt.Fprintf(&w.source, "%[1]sg%[2]d(%[3]s); %[1]sf%[2]d(%[3]s) { %[4]s%[1]sr = g%[2]d(%[5]s); %[6]sreturn r; }\n",
			strings.TrimSuffix(result, "r"), i, strings.Join(parameters, ", "), body, strings.Join(names, ", "), check)
	}

	h := newHost(t)
	signatures := make([]reflect.Type, len(functions))
	for i, f := range functions {
		var parameters []reflect.Type
		for _, arg := range f.args {
			parameters = append(parameters, arg.Type())
		}
		signatures[i] = reflect.FuncOf(parameters, []reflect.Type{f.result.Type()}, false)
		must(t, h.Define(fmt.Sprint("g", i), reflect.MakeFunc(signatures[i], func(args []reflect.Value) []reflect.Value {
			if !slices.EqualFunc(args, f.args, reflect.Value.Equal) {
				t.Errorf("%v: the callback's arguments differ", signatures[i])
			}
			growStack(i % 50)
			return []reflect.Value{f.result}
		}).Interface()))
	}
	load(t, h, compile(t, "a.c", w.source.String(), "-O0", "-g"))
	wrong, err := native.Variable[int32](h, "wrong")
	must(t, err)
	for i, f := range functions {
		bound, err := native.BindAs(h, fmt.Sprint("f", i), signatures[i])
		must(t, err)
		if got := bound.Call(f.args)[0]; *wrong != 0 || !got.Equal(f.result) {
			t.Errorf("%v: %d scalars arrived wrong, and the result is %v, want %v", bound.Type(), *wrong, got, f.result)
		}
		*wrong = 0
	}
}
