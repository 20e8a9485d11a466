package extract

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// joinComdat puts the new function in its caller's comdat, so that the linker discards both together.
//
// Nothing outside a comdat may refer to a local symbol inside it. So the new function must join if it
// uses such a symbol, as it does the counters of -fsanitize-coverage. And as it is a local symbol
// itself, it must otherwise stay out if its caller may yet be inlined into a function outside.
func joinComdat(caller, callee *ir.Function) {
	if c := caller.Comdat; c != nil && (caller.HasAttr(ir.AttrNoInline) || usesLocalOf(callee, c)) {
		callee.Comdat = c
	}
}

// usesLocalOf reports whether a function's instructions refer to a local symbol of a comdat.
func usesLocalOf(f *ir.Function, comdat *ir.Comdat) bool {
	m := f.Module
	var work []ir.Value
	var seen map[ir.Value]bool
	for i := range f.AllInsts() {
		for work = append(work, f.Operands(i)...); len(work) > 0; {
			v := grow.Pop(&work)
			if !v.IsConst() || seen[v] {
				continue
			}
			parts := m.ConstOperands(v)
			if g := m.GlobalOf(v); g != nil && g.Linkage.IsLocal() && g.Comdat == comdat {
				return true
			} else if g != nil && g.Linkage.IsLocal() && g.Kind() == ir.GlobalAlias {
				parts = []ir.Value{g.Init}
			}
			if len(parts) > 0 {
				if seen == nil {
					seen = map[ir.Value]bool{}
				}
				seen[v], work = true, append(work, parts...)
			}
		}
	}
	return false
}
