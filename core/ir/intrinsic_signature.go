package ir

import (
	"slices"
	"strconv"
	"strings"
)

// overloadLetters are the words of a signature that stand for a type of the caller's choice.
const overloadLetters = "IFVPA"

// A signature is the text of an intrinsicRow, taken apart.
type signature struct {
	results, params []string
	variadic        bool
}

func parseSignature(text string) signature {
	before, after, _ := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	after, variadic := strings.CutSuffix(after, "...")
	s := signature{strings.Fields(before), strings.Fields(after), variadic}
	if len(s.results) == 0 {
		s.results = []string{"void"}
	}
	return s
}

// An IntrinsicForm is the signature of an intrinsic that a function type fits.
type IntrinsicForm struct {
	params    []string
	overloads []Type // what the name is mangled with
}

// IsImmediate reports whether an argument must be a constant.
func (form IntrinsicForm) IsImmediate(n int) bool {
	return n < len(form.params) && form.params[n][0] == '#'
}

// MatchIntrinsic reports whether a known intrinsic has a function type, in any release of LLVM.
func (m *Module) MatchIntrinsic(id IntrinsicID, t Type) (IntrinsicForm, bool) {
	form, ok := m.matchSignature(parseSignature(intrinsics[id].signature), t)
	for rest := otherSignatures[:]; !ok && len(rest) > 0; rest = rest[1:] {
		if rest[0].has(id.Name()) {
			form, ok = m.matchSignature(parseSignature(rest[0].signature), t)
		}
	}
	return form, ok
}

func (m *Module) matchSignature(s signature, t Type) (IntrinsicForm, bool) {
	results := []Type{m.Result(t)}
	if len(s.results) > 1 && m.Kind(results[0]) == KindStruct {
		results = m.Fields(results[0])
	}
	if len(results) != len(s.results) || len(s.params) != len(m.Params(t)) || s.variadic != m.IsVariadic(t) {
		return IntrinsicForm{}, false
	}
	words, types := slices.Concat(s.results, s.params), slices.Concat(results, m.Params(t))
	form := IntrinsicForm{params: s.params}
	for n := range words {
		words[n], _, _ = strings.Cut(strings.TrimPrefix(words[n], "#"), ":")
		if strings.Contains(overloadLetters, words[n]) || words[n][0] == 'G' {
			form.overloads = append(form.overloads, types[n])
		}
	}
	for n, word := range words {
		if !m.fitsWord(word, types[n], form.overloads) {
			return IntrinsicForm{}, false
		}
	}
	return form, true
}

func (m *Module) fitsWord(word string, t Type, overloads []Type) bool {
	isVector := func(t Type) bool { return m.Kind(t) == KindVector }
	switch digit := word[len(word)-1] - '0'; word[0] {
	case 'I':
		return m.IsInt(m.Scalar(t))
	case 'F':
		return m.Scalar(t).IsFloat()
	case 'V':
		return isVector(t)
	case 'P':
		return m.IsPointer(t)
	case 'A':
		return true
	case '0', '1':
		return t == overloads[digit]
	case 'E':
		return t == m.Scalar(overloads[digit])
	case 'M':
		return m.Scalar(t) == I1 && m.SameShape(t, overloads[digit])
	case 'G':
		return m.IsPointer(m.Scalar(t)) && m.SameShape(t, overloads[digit])
	case 'H', 'W':
		narrow, wide := m.Scalar(t), m.Scalar(overloads[digit])
		if word[0] == 'W' {
			narrow, wide = wide, narrow
		}
		return m.SameShape(t, overloads[digit]) && m.IsInt(narrow) && m.IsInt(wide) && 2*m.Bits(narrow) == m.Bits(wide)
	case 'N':
		whole := overloads[0]
		return isVector(t) && isVector(whole) && m.Elem(t) == m.Elem(whole) && m.IsScalable(t) == m.IsScalable(whole) &&
			m.Len(t)*uint64(digit) == m.Len(whole)
	}
	return word == t.Keyword() || word == "md" && t == Metadata || isVector(t) && word == string(m.appendMangled(nil, t))
}

// SameShape reports whether two types are both scalars, or vectors of one length.
func (m *Module) SameShape(a, b Type) bool {
	if m.Kind(a) != KindVector || m.Kind(b) != KindVector {
		return m.Kind(a) != KindVector && m.Kind(b) != KindVector
	}
	return m.Len(a) == m.Len(b) && m.IsScalable(a) == m.IsScalable(b)
}

var mangledKeywords = [...]string{
	Void: "isVoid", Half: "f16", BFloat: "bf16", Float: "f32", Double: "f64", X86FP80: "f80", FP128: "f128", PPCFP128: "ppcf128",
	Metadata: "Metadata", X86MMX: "x86mmx", X86AMX: "x86amx",
}

// appendMangled spells a type as the name of an intrinsic does.
func (m *Module) appendMangled(out []byte, t Type) []byte {
	number := func(prefix string, n uint64) { out = strconv.AppendUint(append(out, prefix...), n, 10) }
	list := func(prefix string, types []Type) {
		out = append(out, prefix...)
		for _, member := range types {
			out = m.appendMangled(out, member)
		}
	}
	switch m.Kind(t) {
	case KindInt:
		number("i", uint64(m.Bits(t)))
	case KindPointer:
		number("p", uint64(m.AddrSpace(t)))
	case KindArray:
		number("a", m.Len(t))
		list("", m.Contained(t))
	case KindVector:
		if m.IsScalable(t) {
			out = append(out, "nx"...)
		}
		number("v", m.Len(t))
		list("", m.Contained(t))
	case KindStruct:
		if m.IsNamed(t) {
			list("s_"+m.TypeName(t), nil)
		} else {
			list("sl_", m.Fields(t))
		}
		out = append(out, 's')
	case KindFunction:
		if list("f_", m.Contained(t)); m.IsVariadic(t) {
			out = append(out, "vararg"...)
		}
		out = append(out, 'f')
	case KindTarget:
		types, ints := m.TargetParams(t)
		list("t"+m.TypeName(t), nil)
		for n := range types {
			list("_", types[n:n+1])
		}
		for _, n := range ints {
			number("_", uint64(n))
		}
		out = append(out, 't')
	default:
		out = append(out, mangledKeywords[t]...)
	}
	return out
}

// intrinsicBase returns an intrinsic's name without "llvm." and the types that it is overloaded on.
// It goes by the look of the name, so it serves for intrinsics that are not in the table.
func intrinsicBase(name string) string {
	base, ok := strings.CutPrefix(name, "llvm.")
	if !ok {
		return ""
	}
	for i := range len(base) {
		if base[i] == '.' && startsMangledType(base[i+1:]) {
			return base[:i]
		}
	}
	return base
}

func startsMangledType(s string) bool {
	for _, prefix := range [...]string{"p", "i", "f", "bf", "v", "nxv", "a", "ppcf"} {
		if rest, ok := strings.CutPrefix(s, prefix); ok && rest != "" && rest[0] >= '0' && rest[0] <= '9' {
			return true
		}
	}
	return strings.HasPrefix(s, "s_") || strings.HasPrefix(s, "sl_") || strings.HasPrefix(s, "isVoid")
}
