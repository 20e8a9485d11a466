// Package cpp does the little of a C front end that bindings need: it splits text into tokens,
// expands macros, and evaluates those that stand for constants.
package cpp

import (
	"iter"
	"strings"
)

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool { return c == '_' || isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' }

// IsIdentifier reports whether a token is a name or a keyword.
func IsIdentifier(token string) bool {
	return token != "" && isWordByte(token[0]) && !isDigit(token[0])
}

// Tokens yields the preprocessing tokens of text that has no comments.
func Tokens(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for {
			if text = strings.TrimLeft(text, " \t\r\n\f\v"); text == "" {
				return
			}
			n := tokenLength(text)
			if !yield(text[:n]) {
				return
			}
			text = text[n:]
		}
	}
}

func tokenLength(text string) int {
	n := 1
	switch c := text[0]; {
	case c == '"' || c == '\'':
		for ; n < len(text) && text[n] != c && text[n] != '\n'; n++ {
			if text[n] == '\\' {
				n++
			}
		}
		return min(n+1, len(text))
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		for n < len(text) && (isWordByte(text[n]) || text[n] == '.' || strings.IndexByte("+-", text[n]) >= 0 && strings.IndexByte("eEpP", text[n-1]) >= 0) {
			n++
		}
	case isWordByte(c):
		for n < len(text) && isWordByte(text[n]) {
			n++
		}
	default:
		for _, operator := range [...]string{"...", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "##", "++", "--", "->"} {
			if strings.HasPrefix(text, operator) {
				return len(operator)
			}
		}
	}
	return n
}

// Arguments splits the list that tokens starts with, "(" a "," b ")", and returns how many tokens it has, or 0 if it does not end.
func Arguments(tokens []string) (arguments [][]string, length int) {
	depth, start := 0, 1
	for i, token := range tokens {
		if token == "(" {
			depth++
		} else if depth == 1 && (token == "," || token == ")") {
			arguments, start = append(arguments, tokens[start:i]), i+1
		}
		if token == ")" {
			depth--
		}
		if depth == 0 && i > 0 {
			return arguments, i + 1
		} else if depth <= 0 {
			break
		}
	}
	return nil, 0
}
