package allocopt

import (
	"strings"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/symname"
)

// SourceName returns the name that the source program has for a function of the IR.
func SourceName(symbol string) string {
	if !strings.HasPrefix(symbol, "j") {
		return symname.Demangle(symbol)
	}
	prefix, rest, _ := strings.Cut(symbol, "_")
	switch prefix {
	case "jlplt":
		rest, _, _ = strings.Cut(rest, "_got")
	case "j", "j1", "j3", "julia", "jlsys", "japi1", "japi3":
	default:
		return symbol
	}
	if name := strings.TrimRight(rest, "0123456789"); name != rest && len(name) > 1 && strings.HasSuffix(name, "_") {
		return name[:len(name)-1]
	}
	return symbol
}

// calledName returns the name in the IR of what a call runs, or "" if that is not known.
func calledName(f *ir.Function, call ir.Inst) string {
	m, target := f.Module, f.Callee(call)
	if callee := m.FunctionOf(target); callee != nil && strings.HasPrefix(callee.Name(), "julia.call") && len(f.Args(call)) > 0 {
		target = f.Args(call)[0]
	}
	if f.Op(target.Inst()) == ir.OpBitCast {
		target = f.Operand(target.Inst(), 0)
	}
	// Julia calls C functions through a table that it fills on first use.
	if load := target.Inst(); f.Op(load) == ir.OpLoad {
		if g := m.GlobalOf(f.Operand(load, 0)); g != nil && strings.HasPrefix(g.Name(), "jlplt_") {
			return g.Name()
		}
	}
	if g := m.GlobalOf(m.StripConstCasts(target)); g != nil {
		return g.Name()
	}
	return ""
}

// calleeText names what a call runs, for a sentence.
func calleeText(f *ir.Function, call ir.Inst) string {
	symbol := calledName(f, call)
	name, inRuntime := runtimeName(symbol)
	switch {
	case symbol == "":
		return "a function called by its address"
	case inRuntime && (name == "apply_generic" || name == "invoke"):
		return "a dynamic call"
	case inRuntime && strings.HasPrefix(name, "f_"):
		return "the builtin `" + name[len("f_"):] + "`"
	}
	return "`" + SourceName(symbol) + "`"
}

// typeName returns the type of a Julia site's objects, if the IR tells it.
func typeName(f *ir.Function, call ir.Inst) string {
	m := f.Module
	if box := boxTypeOf(calledName(f, call)); box != nil {
		return box.name
	}
	if calledName(f, call) == "jl_f_tuple" {
		return "Tuple"
	}
	// Julia 1.12 names the result after the type, and the global that holds the type too.
	result := f.NameOf(call.Value())
	if element, _, found := strings.Cut(result, "}[]"); found {
		return element + "}"
	}
	if args := f.Args(call); len(args) > 0 {
		tag := args[len(args)-1]
		for n := 0; n < 8 && (f.Op(tag.Inst()).IsCast() || f.Op(tag.Inst()) == ir.OpLoad); n++ {
			tag = f.Operand(tag.Inst(), 0)
		}
		if g := m.GlobalOf(m.StripConstCasts(tag)); g != nil && strings.HasPrefix(g.Name(), "+") && strings.Contains(g.Name(), "#") {
			name := g.Name()[1:strings.LastIndexByte(g.Name(), '#')]
			return name[strings.LastIndexByte(name, '.')+1:]
		}
	}
	for _, prefix := range []string{"new::", "box::"} {
		if name, found := strings.CutPrefix(result, prefix); found {
			return withoutCopyNumber(m, name)
		}
	}
	return ""
}

// withoutCopyNumber takes off the number that LLVM appends to a name which is taken. A type's own
// name may end in digits too, so this goes by the globals that are named after types.
func withoutCopyNumber(m *ir.Module, name string) string {
	stem := strings.TrimRight(name, "0123456789")
	if stem == name {
		return name
	}
	best := stem
	for _, globals := range [][]*ir.Global{m.Aliases(), m.Variables()} {
		for _, g := range globals {
			qualified, _, _ := strings.Cut(g.Name(), "#")
			if t := qualified[strings.LastIndexByte(qualified, '.')+1:]; strings.HasPrefix(qualified, "+") && len(t) > len(best) && strings.HasPrefix(name, t) {
				best = t
			}
		}
	}
	return best
}
