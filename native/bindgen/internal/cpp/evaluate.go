package cpp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/native/cdecl"
)

// Evaluate returns the value of a macro, if it is a number, a string or an address that the compiler knows.
func (s *Scope) Evaluate(name string) (Value, bool) {
	s.budget = maxTokens
	tokens, ok := s.expand(nil, []string{name}, 0)
	p := &parser{Scope: s, tokens: tokens}
	v := p.conditional()
	return v, ok && !p.failed && len(p.tokens) == 0 && v.kind != cdecl.Void
}

// Alias returns the one token that a macro expands to, or "".
func (s *Scope) Alias(name string) string {
	s.budget = maxTokens
	if tokens, _ := s.expand(nil, []string{name}, 0); len(tokens) == 1 {
		return tokens[0]
	}
	return ""
}

type parser struct {
	*Scope
	tokens []string
	depth  int
	failed bool
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 || p.failed {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) take() string {
	token := p.peek()
	if p.failed = token == ""; !p.failed {
		p.tokens = p.tokens[1:]
	}
	return token
}

func (p *parser) accept(token string) bool { return p.peek() == token && p.take() == token }

func (p *parser) expect(token string) { p.failed = !p.accept(token) }

// nested counts a level of recursion, and returns what ends it.
func (p *parser) nested() func() {
	p.depth++
	p.failed = p.failed || p.depth > 2*maxDepth
	return func() { p.depth-- }
}

func (p *parser) conditional() Value {
	defer p.nested()()
	condition := p.binary(1)
	if !p.accept("?") {
		return condition
	}
	a := p.conditional()
	p.expect(":")
	b := p.conditional()
	if !condition.isNumber() || !a.isNumber() || !b.isNumber() {
		return Value{}
	}
	if a, b = balance(a, b); condition.isTrue() {
		return a
	}
	return b
}

func precedence(operator string) int {
	levels := [...]string{" || ", " && ", " | ", " ^ ", " & ", " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "}
	return 1 + slices.IndexFunc(levels[:], func(level string) bool { return strings.Contains(level, " "+operator+" ") })
}

func (p *parser) binary(least int) Value {
	v := p.operand()
	for precedence(p.peek()) >= least {
		operator := p.take()
		v = binary(operator, v, p.binary(precedence(operator)+1))
	}
	return v
}

func (p *parser) operand() Value {
	defer p.nested()()
	switch token := p.take(); {
	case token == "":
		return Value{}
	case token == "-" || token == "+" || token == "~" || token == "!":
		return unary(token, p.operand())
	case token == "__extension__":
		return p.operand()
	case token == "sizeof":
		p.expect("(")
		if t := p.typeName(); t != nil && t.Size > 0 {
			return integer(cdecl.Unsigned, p.pointerSize, uint64(t.Size))
		}
		p.failed = true
		return Value{}
	case token == "(":
		if t := p.typeName(); t != nil {
			return p.operand().convert(t.Kind, t.Size)
		}
		defer p.expect(")")
		return p.conditional()
	case token[0] == '"':
		text, ok := unquote(token)
		for ok && strings.HasPrefix(p.peek(), `"`) {
			var more string
			more, ok = unquote(p.take())
			text += more
		}
		p.failed = p.failed || !ok
		return Value{kind: cdecl.Array, text: text}
	case token[0] == '\'':
		if text, ok := unquote(token); ok && len(text) == 1 {
			return integer(p.charKind(), 1, uint64(text[0])).promoted()
		}
		return Value{}
	case IsIdentifier(token):
		return p.enumerators[token]
	default:
		return p.number(token)
	}
}

func (s *Scope) charKind() cdecl.Kind {
	if s.signedChar {
		return cdecl.Signed
	}
	return cdecl.Unsigned
}

// IsTypeKeyword reports whether a word is one of those that make up C's arithmetic types and void.
func IsTypeKeyword(word string) bool {
	return slices.Contains([]string{"void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool"}, word)
}

// typeName reads a type and the parenthesis after it, or reads nothing and returns nil.
func (p *parser) typeName() (t *cdecl.Type) {
	start := p.tokens
	words := map[string]int{}
	for word := p.peek(); IsIdentifier(word) || word == "*"; word = p.peek() {
		switch p.take(); {
		case word == "const" || word == "volatile":
		case word == "*" && (t != nil || len(words) > 0):
			t = &cdecl.Type{Kind: cdecl.Pointer, Size: p.pointerSize}
		case IsTypeKeyword(word):
			words[word]++
		case word == "struct" || word == "union" || word == "enum":
			if t = p.types[word+" "+p.take()]; t == nil {
				t = &cdecl.Type{}
			}
		case p.types[word] != nil && t == nil:
			t = p.types[word].Underlying()
		default:
			p.tokens = start
			return nil
		}
	}
	if t == nil && len(words) == 0 || !p.accept(")") {
		p.tokens = start
		return nil
	}
	if t == nil {
		return p.basicType(words)
	}
	if t.Kind == cdecl.Enum {
		return t.Elem
	}
	return t
}

func (p *parser) basicType(words map[string]int) *cdecl.Type {
	t := &cdecl.Type{Kind: cdecl.Signed, Size: 4}
	switch {
	case words["void"] > 0 || words["double"] > 0 && words["long"] > 0:
		return &cdecl.Type{}
	case words["_Bool"] > 0:
		t.Kind, t.Size = cdecl.Bool, 1
	case words["float"]+words["double"] > 0:
		t.Kind, t.Size = cdecl.Float, int64(4+4*min(words["double"], 1))
	case words["char"] > 0:
		if t.Size = 1; words["signed"] == 0 {
			t.Kind = p.charKind()
		}
	case words["short"] > 0:
		t.Size = 2
	case words["long"] == 1:
		t.Size = p.pointerSize
	case words["long"] > 1:
		t.Size = 8
	}
	if words["unsigned"] > 0 {
		t.Kind = cdecl.Unsigned
	}
	return t
}

// number gives an integer the first type that holds it, of those that its suffix and base allow.
func (p *parser) number(token string) Value {
	token = strings.ToLower(token)
	hex := strings.HasPrefix(token, "0x")
	if hex && strings.Contains(token, "p") || !hex && strings.ContainsAny(token, ".e") {
		digits, size := strings.TrimSuffix(token, "l"), 8
		if strings.HasSuffix(digits, "f") {
			digits, size = digits[:len(digits)-1], 4
		}
		f, err := strconv.ParseFloat(digits, 8*size)
		if err != nil {
			return Value{}
		}
		return floating(int64(size), f)
	}
	digits := strings.TrimRight(token, "ul")
	n, err := strconv.ParseUint(digits, 0, 64)
	if err != nil || strings.Contains(digits, "_") {
		return Value{}
	}
	unsigned := strings.Contains(token[len(digits):], "u")
	for _, size := range []int64{4, p.pointerSize, 8}[min(strings.Count(token[len(digits):], "l"), 2):] {
		if !unsigned && n>>(8*size-1) == 0 {
			return integer(cdecl.Signed, size, n)
		}
		if (unsigned || digits[0] == '0') && n>>(8*size-1) <= 1 {
			return integer(cdecl.Unsigned, size, n)
		}
	}
	return Value{}
}

// unquote returns the bytes of a string or character literal. C's escapes differ from Go's in how many digits they take.
func unquote(literal string) (string, bool) {
	if len(literal) < 2 || literal[len(literal)-1] != literal[0] {
		return "", false
	}
	var out []byte
	for rest := literal[1 : len(literal)-1]; rest != ""; {
		if rest[0] != '\\' {
			out, rest = append(out, rest[0]), rest[1:]
			continue
		}
		if len(rest) < 2 {
			return "", false
		}
		if i := strings.IndexByte(`abefnrtv\'"?`, rest[1]); i >= 0 {
			out, rest = append(out, "\a\b\x1b\f\n\r\t\v\\'\"?"[i]), rest[2:]
			continue
		}
		start, base, digits, most := 1, 8, "01234567", 3
		if rest[1] == 'x' {
			start, base, digits, most = 2, 16, "0123456789abcdefABCDEF", len(rest)
		}
		rest = rest[start:]
		end := min(len(rest)-len(strings.TrimLeft(rest, digits)), most)
		n, err := strconv.ParseUint(rest[:end], base, 8)
		if err != nil {
			return "", false
		}
		out, rest = append(out, byte(n)), rest[end:]
	}
	return string(out), true
}
