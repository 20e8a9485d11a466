package fold

import (
	"cmp"

	"github.com/tenon/tenon/core/ir"
)

// Address splits a constant pointer into what it is based on and a number of bytes past that.
func Address(m *ir.Module, v ir.Value) (base ir.Value, offset int64) {
	for m.ConstKind(v) == ir.ConstExpr {
		e := m.ExprOf(v)
		if e.Op != ir.OpGetElementPtr || !m.IsPointer(e.Type) {
			break
		}
		step, ok := m.Layout().IndexOffset(e.Elem, e.Operands[1:])
		if !ok || !m.Layout().IsCertain(e.Elem) {
			break
		}
		v, offset = e.Operands[0], offset+step
	}
	if offset != 0 {
		offset, _ = m.IntValue(m.Int(m.Layout().IndexType(m.ConstType(v)), offset))
	}
	return v, offset
}

// elementPointer gives each address one spelling: its base, and an offset in bytes.
func elementPointer(m *ir.Module, info *ir.Info, operands []ir.Value) ir.Value {
	if anyPoison(m, operands) {
		return m.Poison(info.Type)
	}
	step, ok := m.Layout().IndexOffset(info.Elem, operands[1:])
	if !ok || !m.IsPointer(info.Type) {
		return 0
	}
	if step == 0 {
		return operands[0]
	}
	if !m.Layout().IsCertain(info.Elem) {
		return 0
	}
	base, offset := Address(m, operands[0])
	g := m.GlobalOf(base)
	// The address of a thread-local is not one constant for the whole of a coroutine.
	if g != nil && g.ThreadLocal != ir.NotThreadLocal || g == nil && !m.IsZero(base) {
		return 0
	}
	index := m.Int(m.Layout().IndexType(info.Type), offset+step)
	if m.IsZero(index) {
		return base
	}
	e := ir.Expr{Op: ir.OpGetElementPtr, Type: info.Type, Elem: ir.I8, Operands: []ir.Value{base, index}}
	if isInside(m, g, offset+step) {
		e.Flags = ir.InBounds
	}
	return m.ConstExpr(e)
}

// MayBeReplaced reports whether the program may end up with a definition of a global that does something else than this one.
func MayBeReplaced(m *ir.Module, g *ir.Global) bool {
	if g.Linkage == ir.External && !g.DSOLocal && !g.ImpliesDSOLocal() {
		flag := m.ModuleFlag("SemanticInterposition")
		return flag != 0 && !m.IsZero(flag.Const())
	}
	return g.IsInterposable() || g.Linkage == ir.Appending
}

// isInside reports whether an offset is that of a byte of a variable that this module defines.
func isInside(m *ir.Module, g *ir.Global, offset int64) bool {
	return g != nil && g.Kind() == ir.GlobalVariable && !g.IsDeclaration() && !MayBeReplaced(m, g) &&
		offset >= 0 && uint64(offset) < m.Layout().Size(g.ValueType)
}

// isNotNull reports whether an address in the default address space is known to be in a global.
func isNotNull(m *ir.Module, g *ir.Global, offset int64) bool {
	if g == nil || g.Linkage == ir.ExternWeak || m.Attached(g.Attachments, ir.AttachAbsoluteSymbol) != 0 {
		return false
	}
	return m.ConstType(g.Value()) == ir.Ptr && (g.Kind() == ir.GlobalFunction || g.Kind() == ir.GlobalVariable) &&
		(offset == 0 || isInside(m, g, offset))
}

func comparePointers(m *ir.Module, pred ir.Predicate, left, right ir.Value) ir.Value {
	x, xOffset := Address(m, left)
	y, yOffset := Address(m, right)
	g, h := m.GlobalOf(x), m.GlobalOf(y)
	switch {
	case m.IsUndefined(x) || m.IsUndefined(y):
		return 0
	case x == y && (xOffset == yOffset || pred <= ir.NE || !IsSigned(pred) && isInside(m, g, xOffset) && isInside(m, g, yOffset)):
		return m.Bool(Holds(pred, cmp.Compare(xOffset, yOffset)))
	case IsSigned(pred):
		return 0
	case m.IsZero(right) && isNotNull(m, g, xOffset):
		return m.Bool(Holds(pred, 1))
	case m.IsZero(left) && isNotNull(m, h, yOffset):
		return m.Bool(Holds(pred, -1))
	case pred <= ir.NE && isInside(m, g, xOffset) && isInside(m, h, yOffset) && g.UnnamedAddr == ir.NamedAddr && h.UnnamedAddr == ir.NamedAddr:
		return m.Bool(pred == ir.NE)
	}
	return 0
}

func convertPointer(m *ir.Module, op ir.Opcode, v ir.Value, to ir.Type) ir.Value {
	switch {
	case op == ir.OpIntToPtr && to == ir.Ptr && m.IsZero(v):
		return m.Zero(to)
	case op == ir.OpPtrToInt && m.ConstType(v) == ir.Ptr:
		if base, offset := Address(m, v); m.IsZero(base) && offset >= 0 {
			return m.Int(to, offset)
		}
	}
	return 0
}
