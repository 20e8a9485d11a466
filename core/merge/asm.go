package merge

import (
	"slices"
	"strings"

	"github.com/tenon/tenon/core/diag"
	"github.com/tenon/tenon/core/ir"
)

func (j *join) joinAsm() {
	var lines strings.Builder
	var current ir.AsmTarget
	for _, in := range j.inputs {
		for target, run := range in.m.AsmRuns() {
			if target != current {
				j.out.AppendAsm(current, lines.String())
				lines.Reset()
			}
			current = target
			lines.WriteString(run)
		}
	}
	j.out.AppendAsm(current, lines.String())
}

// asmWords returns the words of a module's assembly, at its top and in its functions, that may name a global.
func asmWords(m *ir.Module) map[string]bool {
	words := map[string]bool{}
	addAsmWords(words, m.Asm)
	for n := 1; n < m.NumConsts(); n++ {
		if v := ir.ConstAt(n); m.ConstKind(v) == ir.ConstAsm {
			addAsmWords(words, m.AsmOf(v).Text)
		}
	}
	return words
}

// addAsmWords leaves out the mnemonic or directive that starts a statement, as "lock" may also be a variable.
func addAsmWords(words map[string]bool, asm string) {
	isSeparator := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"%&()*+,-/:<=>@[]{}#!`, r) }
	for statement := range strings.FieldsFuncSeq(asm, func(r rune) bool { return r == '\n' || r == ';' }) {
		statement = strings.TrimSpace(statement)
		first := strings.IndexFunc(statement, isSeparator)
		if first < 0 {
			continue
		}
		if rest := strings.TrimSpace(statement[first:]); !strings.HasPrefix(rest, ":") && !strings.HasPrefix(rest, "=") {
			statement = rest
		}
		for word := range strings.FieldsFuncSeq(statement, isSeparator) {
			// An immediate starts with "$", and Mach-O puts "_" before each name.
			word = strings.TrimLeft(word, "$")
			words[word], words[strings.TrimPrefix(word, "_")] = true, true
		}
	}
	delete(words, "")
}

// findAsmUsers notes, for each word of any assembly, two of the inputs that have it.
func (j *join) findAsmUsers() {
	j.asmUsers = map[string][]*input{}
	for _, in := range j.inputs {
		for word := range in.asmWords {
			if len(j.asmUsers[word]) < 2 {
				j.asmUsers[word] = append(j.asmUsers[word], in)
			}
		}
	}
}

// nameLocal names a local in the result. Assembly finds globals by name, and is not rewritten. So a local that its own
// input's assembly names must keep that name, and any other must give up a name that assembly uses for something else.
func (in *input) nameLocal(s *symbol) {
	users := in.asmUsers[s.name]
	if !in.asmWords[s.name] || !s.g.Linkage.IsLocal() {
		name := s.name
		if len(users) > 0 {
			name += ".local"
		}
		in.out.Rename(s.result, name)
		return
	}
	var other *input
	if in.out.Rename(s.result, s.name); s.result.Name() != s.name {
		other = in.ownerOf(in.out.Lookup(s.name))
	} else if at := slices.IndexFunc(users, func(user *input) bool { return user != in }); at >= 0 {
		other = users[at]
	}
	if other != nil {
		in.conflict(diag.Error, in, s.g.Offset(), "assembly names the local @%s, so it cannot be renamed, and %s uses that name too", s.name, other.name())
	}
}

// ownerOf returns the input that a global of the result came from.
func (j *join) ownerOf(result *ir.Global) *input {
	at := slices.IndexFunc(j.inputs, func(in *input) bool {
		return slices.ContainsFunc(in.symbols, func(s *symbol) bool { return s != nil && s.from == in && s.result == result })
	})
	return j.inputs[max(at, 0)]
}
