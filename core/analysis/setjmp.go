package analysis

import (
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// ReturnsTwice reports whether an instruction is a call such as setjmp, to which control may come
// back from any later call, along no edge of the graph.
func ReturnsTwice(f *ir.Function, i ir.Inst) bool {
	if !f.Op(i).IsCall() {
		return false
	}
	m := f.Module
	if callee := m.FunctionOf(f.Callee(i)); callee != nil {
		if callee.IsIntrinsic() {
			return callee.IntrinsicID() == ir.IntrEhSjljSetjmp
		}
		switch strings.TrimLeft(callee.Name(), "_") {
		case "setjmp", "sigsetjmp", "vfork", "getcontext", "julia.except_enter":
			return true
		}
		if callee.HasAttr(ir.AttrReturnsTwice) {
			return true
		}
	}
	return m.HasAttr(m.FunctionAttrs(f.Info(i).Attrs), ir.AttrReturnsTwice)
}
