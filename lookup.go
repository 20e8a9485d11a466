package tenon

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/allocopt"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/symname"
)

// definitionsNamed returns the function with a body that has an IR name, with or without "@", or
// else those whose demangled name it is, with or without parameters. "" stands for all.
// The error lists the nearest names.
func definitionsNamed(m *ir.Module, name string) ([]*ir.Function, error) {
	if name == "" {
		return m.Definitions(), nil
	}
	f := m.LookupFunction(name)
	if f == nil {
		name = unquoteName(name, "@")
		f = m.LookupFunction(name)
	}
	if f != nil && f.IsDeclaration() {
		return nil, m.Source.At(-1, "@"+name+" is only declared, and has no body")
	} else if f != nil {
		return []*ir.Function{f}, nil
	}
	labels := functionLabels(m)
	if found := named(m.Definitions(), labels, name); len(found) > 0 {
		return found, nil
	}
	var names []string
	for _, f := range m.Definitions() {
		names = append(names, labels(f))
	}
	return nil, m.Source.At(-1, "no function @"+name+nearestNames("@", name, names))
}

func oneDefinitionNamed(m *ir.Module, name string) (*ir.Function, error) {
	if name == "" {
		return nil, m.Source.At(-1, "no function is named")
	}
	found, err := definitionsNamed(m, name)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		return nil, m.Source.At(-1, fmt.Sprintf("%s may be @%s or @%s; give the IR name", name, found[0].Name(), found[1].Name()))
	}
	return found[0], nil
}

// named returns the items that a user means by a name: those that have it in the IR or in the source,
// or else those that have it without their scopes, template arguments and parameters.
func named[T any](items []T, symbolOf func(T) string, name string) (found []T) {
	name = unquoteName(name, "@")
	for _, matches := range []func(symbol string) bool{
		func(symbol string) bool { return symbol == name || symname.Demangle(symbol) == name },
		func(symbol string) bool { return strings.HasPrefix(symname.Demangle(symbol), name+"(") },
		func(symbol string) bool {
			return strings.HasSuffix("::"+symname.Short(symbol), "::"+name) || strings.Contains(symname.Demangle(symbol), " "+name+"(") ||
				allocopt.SourceName(symbol) == name
		},
	} {
		if found = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !matches(symbolOf(item)) }); len(found) > 0 {
			break
		}
	}
	return found
}

// functionLabels returns a function that gives a function's name, or else the number that the text has for it.
func functionLabels(m *ir.Module) func(*ir.Function) string {
	numbers := map[*ir.Global]int{}
	for _, g := range m.Globals() {
		if g.Name() == "" {
			numbers[g] = len(numbers)
		}
	}
	return func(f *ir.Function) string {
		if f.Name() == "" {
			return strconv.Itoa(numbers[&f.Global])
		}
		return f.Name()
	}
}

// unquoteName takes the sigil and any quotes off a name that was copied from the text of a module.
func unquoteName(name, sigil string) string {
	name = strings.TrimPrefix(name, sigil)
	if len(name) > 1 && name[0] == '"' && name[len(name)-1] == '"' {
		return name[1 : len(name)-1]
	}
	return name
}

func nearestNames(sigil, wanted string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; the nearest names are " + sigil + strings.Join(symname.Nearest(wanted, slices.Values(names)), ", "+sigil)
}
