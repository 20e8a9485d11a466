package verify

import (
	"slices"
	"strings"
	"sync"

	"github.com/tenon/tenon/core/ir"
)

// An intrinsicSpec is a row of signatures, by name.
type intrinsicSpec struct {
	name     string
	patterns []string
}

var intrinsicSpecs = sync.OnceValue(func() map[string]*intrinsicSpec {
	specs := make(map[string]*intrinsicSpec, 512)
	for _, row := range signatures {
		for group := range strings.SplitSeq(row.names, " ") {
			prefix, endings, _ := strings.Cut(strings.TrimSuffix(group, "}"), "{")
			for ending := range strings.SplitSeq(endings, ",") {
				name := prefix + ending
				if specs[name] == nil {
					specs[name] = &intrinsicSpec{name: name}
				}
				specs[name].patterns = append(specs[name].patterns, row.pattern)
			}
		}
	}
	return specs
})

// findIntrinsic returns the intrinsic that a function's name stands for, or nil for one that is not in the table.
func findIntrinsic(function string) *intrinsicSpec {
	const longestName = 64
	full := strings.TrimPrefix(function, "llvm.")
	for end := min(len(full), longestName); end > 0; end-- {
		if end < len(full) && full[end] != '.' {
			continue
		}
		// Only a type can follow a name. Anything else is an intrinsic from another release.
		if spec := intrinsicSpecs()[full[:end]]; spec != nil {
			if end == len(full) || strings.ContainsAny(spec.patterns[0], "IFVPA") && !isWord(full[end+1:]) {
				return spec
			}
			return nil
		}
	}
	return nil
}

// isWord reports whether the next part of a name has only small letters, as no mangled type does.
func isWord(s string) bool {
	part, _, _ := strings.Cut(s, ".")
	return strings.Trim(part, "abcdefghijklmnopqrstuvwxyz") == "" && !strings.HasPrefix(part, "t")
}

// An intrinsic is a declaration that has been looked up.
type intrinsic struct {
	name      string // in the table, or "" for one that is not there
	problem   string
	immediate []int // the parameters that must be constants
}

func (c *checker) intrinsicOfCallee(f *ir.Function) *intrinsic {
	if known := c.intrinsics[f.Value()]; known != nil {
		return known
	}
	found := &intrinsic{}
	c.intrinsics[f.Value()] = found
	spec := findIntrinsic(f.Name())
	if spec == nil {
		for n, set := range c.m.AllParamAttrs(f.Attrs) {
			if n < f.NumParams() && c.m.HasAttr(set, ir.AttrImmArg) {
				found.immediate = append(found.immediate, n)
			}
		}
		return found
	}
	found.name = spec.name
	for _, pattern := range spec.patterns {
		if immediate, ok := c.matches(pattern, f.ValueType); ok {
			found.immediate = immediate
			return found
		}
	}
	found.problem = c.say("@%s is declared as %v, which is not a type that llvm.%s has", f.Name(), f.ValueType, spec.name)
	return found
}

// matches reports whether a function type fits a pattern, and returns the parameters that must be constants.
func (c *checker) matches(pattern string, t ir.Type) (immediate []int, ok bool) {
	m := c.m
	before, after, _ := strings.Cut(strings.TrimSuffix(pattern, ")"), "(")
	after, variadic := strings.CutSuffix(after, "...")
	results, params := strings.Fields(before), strings.Fields(after)
	types := []ir.Type{m.Result(t)}
	if len(results) == 0 {
		results = []string{"void"}
	} else if len(results) > 1 && m.Kind(types[0]) == ir.KindStruct {
		types = m.Fields(types[0])
	}
	if len(types) != len(results) || len(params) != len(m.Params(t)) || variadic != m.IsVariadic(t) {
		return nil, false
	}
	for n, param := range params {
		if param[0] == '#' {
			immediate, params[n] = append(immediate, n), param[1:]
		}
	}
	words, types := append(results, params...), slices.Concat(types, m.Params(t))
	var free []ir.Type
	for n, word := range words {
		if strings.Contains("IFVPA", word) {
			free = append(free, types[n])
		}
	}
	for n, word := range words {
		if !c.fits(word, types[n], free) {
			return nil, false
		}
	}
	return immediate, true
}

func (c *checker) fits(word string, t ir.Type, free []ir.Type) bool {
	m := c.m
	switch digit := word[len(word)-1] - '0'; word[0] {
	case 'I':
		return c.isInts(t)
	case 'F':
		return c.isFloats(t)
	case 'V':
		return c.isVector(t)
	case 'P':
		return m.IsPointer(t)
	case 'A':
		return true
	case '0', '1':
		return t == free[digit]
	case 'E':
		return t == m.Scalar(free[digit])
	case 'M':
		return c.isMaskOf(t, free[digit])
	case 'G':
		return c.isPointers(t) && c.sameShape(t, free[digit])
	case 'N':
		whole := free[0]
		return c.isVector(t) && c.isVector(whole) && m.Elem(t) == m.Elem(whole) && m.IsScalable(t) == m.IsScalable(whole) &&
			m.Len(t)*uint64(digit) == m.Len(whole)
	}
	return word == t.Keyword() || word == "md" && t == ir.Metadata
}

// invokable are the intrinsics that an invoke may call.
var invokable = []string{
	"donothing", "seh.try.begin", "seh.try.end", "seh.scope.begin", "seh.scope.end", "coro.resume", "coro.destroy",
	"coro.await.suspend.void", "coro.await.suspend.bool", "coro.await.suspend.handle", "experimental.patchpoint.void",
	"experimental.patchpoint", "fake.use", "experimental.gc.statepoint",
}

// isNumber reports whether a value is a number, or an expression on numbers, which LLVM folds as it reads.
func (c *checker) isNumber(v ir.Value) bool {
	isOther := func(v ir.Value) bool { return c.m.ConstKind(v) != ir.ConstInt && c.m.ConstKind(v) != ir.ConstFloat }
	return !isOther(v) || c.m.ConstKind(v) == ir.ConstExpr &&
		!slices.ContainsFunc(c.m.ConstOperands(v), func(v ir.Value) bool { return isOther(v) && !c.m.IsZero(v) })
}

func (c *checker) intrinsicCall(s *site) string {
	callee := c.intrinsicOfCallee(s.callee)
	if callee.problem != "" {
		return callee.problem
	}
	for _, n := range callee.immediate {
		if !c.isNumber(s.args[n]) {
			return c.say("argument %d of @%s must be a constant number", n, s.callee.Name())
		}
	}
	for n, t := range s.types {
		if t == ir.X86AMX && s.args[n].IsConst() {
			return "an x86_amx argument cannot be a constant"
		}
	}
	switch {
	case callee.name == "":
		return ""
	case s.info.Op == ir.OpInvoke && !slices.Contains(invokable, callee.name):
		return "llvm." + callee.name + " cannot be invoked"
	}
	if message := c.intrinsicRules(s, callee.name); message != "" {
		return "llvm." + callee.name + " " + message
	}
	return ""
}
