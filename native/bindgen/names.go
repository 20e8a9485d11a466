package bindgen

import (
	"go/token"
	"strconv"
	"strings"
)

// names is the identifiers of one Go scope, each with the number to try next if it is asked for again.
type names map[string]int

func reserve(words string) names {
	n := names{}
	for word := range strings.FieldsSeq(words) {
		n.claim(word)
	}
	return n
}

// claim returns a name that is new to the scope: the one given, or else that with "_", "_2" and so on.
func (n names) claim(name string) string {
	unique := name
	for n[unique] > 0 {
		if unique = name + "_"; n[name] > 1 {
			unique += strconv.Itoa(n[name])
		}
		n[name]++
	}
	n[unique] = 1
	return unique
}

func isNameRune(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
}

// plain replaces whatever could not stand in a name. Debug information may hold any text, and none of it may become Go code.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if isNameRune(r) {
			return r
		}
		return '_'
	}, name)
}

// exported keeps C's spelling, so that the library's own manual can be searched for it, but for a capital at the start.
func exported(name string) string {
	if name = plain(name); name == "" || name[0] == '_' || name[0] <= '9' {
		return "X" + name
	}
	return strings.ToUpper(name[:1]) + name[1:]
}

// local returns the name of a parameter, which hides nothing that the function's body uses.
func local(name string, position int) string {
	if name = strings.TrimLeft(plain(name), "_0123456789"); name == "" {
		return "arg" + strconv.Itoa(position)
	}
	name = strings.ToLower(name[:1]) + name[1:]
	if token.IsKeyword(name) || strings.HasPrefix(name, "tenon") || isBuiltinType(name) {
		name += "_"
	}
	return name
}

func isBuiltinType(name string) bool {
	return strings.Contains(" any bool byte error float int uint uintptr ", " "+strings.TrimRight(name, "0123456789")+" ")
}

// vetted are the names of methods whose signatures go vet has an opinion on.
const vetted = "Format GobDecode GobEncode MarshalJSON MarshalXML ReadByte ReadFrom ReadRune Scan Seek UnmarshalJSON UnmarshalXML " +
	"UnreadByte UnreadRune WriteByte WriteTo Error String"
