package cpp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/native/cdecl"
)

// The limits of one constant. A macro past them is taken not to be one.
const (
	maxDepth  = 200     // of macros, or of parentheses and operators, within each other
	maxTokens = 1 << 16 // that its expansion may copy
)

// A Scope is the macros, enumerators and types of a translation unit.
type Scope struct {
	pointerSize int64
	signedChar  bool
	macros      map[string]string // what follows the name
	enumerators map[string]Value
	types       map[string]*cdecl.Type // a tag is under "struct NAME"

	expanding []string
	budget    int
}

// NewScope returns the scope of a unit, on a machine whose long is as large as its pointers.
func NewScope(u *cdecl.Unit, pointerSize int64, signedChar bool) *Scope {
	s := &Scope{pointerSize: pointerSize, signedChar: signedChar, macros: map[string]string{}, enumerators: map[string]Value{}, types: map[string]*cdecl.Type{}}
	for _, m := range u.Macros {
		name := NameOf(m)
		s.macros[name] = m.Text[len(name):]
	}
	tags := map[cdecl.Kind]string{cdecl.Struct: "struct ", cdecl.Union: "union ", cdecl.Enum: "enum "}
	for _, t := range u.Types {
		s.types[tags[t.Kind]+t.Name] = t
		for _, e := range t.Enumerators {
			s.enumerators[e.Name] = EnumeratorValue(t, e)
		}
	}
	return s
}

// NameOf returns a macro's name.
func NameOf(m cdecl.Macro) string { return m.Text[:strings.IndexAny(m.Text+" ", " (")] }

// expand appends tokens with their macros replaced. Unlike a full preprocessor it does not take a macro's
// arguments from beyond the expansion that names it; the name then stays, and the result is no constant.
func (s *Scope) expand(out, tokens []string, depth int) ([]string, bool) {
	if s.budget -= len(tokens) + 1; s.budget < 0 || depth > maxDepth {
		return nil, false
	}
	for i := 0; i < len(tokens); i++ {
		name := tokens[i]
		text, defined := s.macros[name]
		hasParameters := strings.HasPrefix(text, "(")
		if !defined || slices.Contains(s.expanding, name) || hasParameters && (i+1 == len(tokens) || tokens[i+1] != "(") {
			out = append(out, name)
			continue
		}
		if s.budget -= len(text) / 16; s.budget < 0 {
			return nil, false
		}
		body := slices.Collect(Tokens(text))
		var parameters, arguments [][]string
		if hasParameters {
			var header, call int
			parameters, header = Arguments(body)
			if arguments, call = Arguments(tokens[i+1:]); header == 0 || call == 0 || len(arguments) != len(parameters) {
				return nil, false
			}
			body, i = body[header:], i+call
		}
		body, ok := s.substitute(body, parameters, arguments, depth)
		if !ok {
			return nil, false
		}
		s.expanding = append(s.expanding, name)
		out, ok = s.expand(out, body, depth+1)
		if s.expanding = s.expanding[:len(s.expanding)-1]; !ok {
			return nil, false
		}
	}
	return out, true
}

// substitute puts arguments into a macro's body, and applies # and ##.
func (s *Scope) substitute(body []string, parameters, arguments [][]string, depth int) (out []string, ok bool) {
	for i, token := range body {
		pasted, quoted := i > 0 && body[i-1] == "##", i > 0 && body[i-1] == "#"
		replacement := body[i : i+1]
		p := slices.IndexFunc(parameters, func(p []string) bool { return len(p) == 1 && p[0] == token })
		switch {
		case token == "##" || token == "#":
			continue
		case p >= 0 && quoted:
			if replacement = []string{strconv.Quote(strings.Join(arguments[p], ""))}; !hasNoSpaces(arguments[p]) {
				return nil, false
			}
		case p >= 0 && (pasted || i+1 < len(body) && body[i+1] == "##"):
			if replacement = arguments[p]; len(replacement) == 0 {
				return nil, false
			}
		case p >= 0:
			if replacement, ok = s.expand(nil, arguments[p], depth+1); !ok {
				return nil, false
			}
		}
		if pasted && len(out) > 0 && len(replacement) > 0 {
			out[len(out)-1], replacement = out[len(out)-1]+replacement[0], replacement[1:]
		}
		out = append(out, replacement...)
		if s.budget -= len(replacement) + len(parameters); len(out) > 0 {
			s.budget -= len(out[len(out)-1]) / 16
		}
		if s.budget < 0 {
			return nil, false
		}
	}
	return out, true
}

// hasNoSpaces reports whether tokens are one, or a version such as MAJOR.MINOR. The spaces between any others are not known here.
func hasNoSpaces(tokens []string) bool {
	for i, token := range tokens {
		if i%2 == 1 && token != "." {
			return false
		}
	}
	return true
}
