package transform

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// PinVariables lets a debugger find every variable of an unoptimised function through a stack slot,
// which is the only place that the code generator describes. A variable that is not in an alloca of
// its own gets a pointer to where it is at the moment, which is null while it is nowhere:
//
//	#dbg_value(i64 %n, !v, !DIExpression())       store i64 %n, ptr %copy
//	                                              store ptr %copy, ptr %where
//	#dbg_value(ptr poison, !v, !DIExpression())   store ptr null, ptr %where
//
// The entry block then has #dbg_declare(ptr %where, !v, !DIExpression(DW_OP_deref)).
func PinVariables(f *ir.Function) {
	m := f.Module
	if f.Subprogram() == 0 || m.NumberField(f.Subprogram(), ir.FieldSPFlags)&ir.SPFlagOptimized != 0 {
		return
	}
	var records []ir.Inst
	for i := range f.AllInsts() {
		if op := f.Op(i); op == ir.OpDbgValue || op == ir.OpDbgDeclare && !isInSlot(f, i) {
			records = append(records, i)
		}
	}
	if records == nil {
		return
	}
	p := pinner{f: f, dom: analysis.NewDomTree(analysis.NewCFG(f)), slots: map[pinnedSlot]ir.Value{}}
	for _, i := range records {
		p.pin(i)
		f.Erase(i)
	}
}

func isInSlot(f *ir.Function, declare ir.Inst) bool {
	locations := f.DebugLocations(declare)
	if len(locations) != 1 {
		return false
	}
	if v := locations[0]; v.Kind() == ir.ValueArg {
		return f.Module.HasAttr(f.Module.ParamAttrs(f.Attrs, v.Index()), ir.AttrByVal)
	}
	i := locations[0].Inst()
	return f.Op(i) == ir.OpAlloca && f.BlockOf(i) == f.Entry() && f.Operand(i, 0).IsConst()
}

type pinner struct {
	f     *ir.Function
	dom   *analysis.DomTree
	slots map[pinnedSlot]ir.Value
}

// A pinnedSlot names a variable's copy of some type, or with no type, its pointer.
type pinnedSlot struct {
	variable, inlinedAt ir.MD
	fragment            [3]uint64
	t                   ir.Type
}

func (p *pinner) pin(record ir.Inst) {
	f, m := p.f, p.f.Module
	elements, fragment := splitFragment(m, f.Operand(record, ir.DbgExpression).MD())
	key := pinnedSlot{variable: f.Operand(record, ir.DbgVariable).MD(), inlinedAt: m.Field(f.Info(record).Loc, ir.FieldInlinedAt)}
	copy(key.fragment[:], fragment)
	b := f.BuildAt(f.Before(record))
	where := p.slots[key]
	if where == 0 {
		top := f.BuildAt(f.Top(f.Entry()))
		where = top.Alloca(ir.Ptr, 0)
		top.Store(m.Zero(ir.Ptr), where, 0)
		top.Loc, p.slots[key] = f.Info(record).Loc, where
		top.DebugRecord(ir.OpDbgDeclare, key.variable, m.Expression(append([]uint64{ir.DwOpDeref}, fragment...)...), where)
	}
	previous := f.Prev(record)
	if f.Op(previous) != ir.OpCall || f.Info(previous).Flags&ir.MustTail == 0 {
		b.Store(p.address(b, record, elements, key), where, 0)
	}
}

// address returns where a record says that its variable is. It follows only offsets, and loads nothing, so it cannot trap.
func (p *pinner) address(b *ir.Builder, record ir.Inst, elements []uint64, key pinnedSlot) ir.Value {
	f, m := p.f, p.f.Module
	nowhere, locations := m.Zero(ir.Ptr), f.DebugLocations(record)
	if len(locations) != 1 || !p.canStore(locations[0], b.At) {
		return nowhere
	}
	v, n := locations[0], len(elements)
	switch {
	case f.Op(record) == ir.OpDbgDeclare:
	case n == 0:
		if key.t = f.TypeOf(v); p.slots[key] == 0 {
			p.slots[key] = b.Local(key.t)
		}
		b.Store(v, p.slots[key], 0)
		return p.slots[key]
	case n%2 == 1 && elements[n-1] == ir.DwOpDeref:
		elements = elements[:n-1]
	default:
		return nowhere
	}
	var offset uint64
	for ; len(elements) >= 2 && elements[0] == ir.DwOpPlusUConst; elements = elements[2:] {
		offset += elements[1]
	}
	if len(elements) > 0 || f.TypeOf(v) != ir.Ptr {
		return nowhere
	}
	return b.Emit(ir.Info{Op: ir.OpGetElementPtr, Type: ir.Ptr, Elem: ir.I8}, v, m.Int(ir.I64, int64(offset))).Value()
}

// canStore reports whether a value may be stored at a point. Unlike a real use, a record need not be dominated by its value.
func (p *pinner) canStore(v ir.Value, at ir.Point) bool {
	f, m := p.f, p.f.Module
	switch {
	case v.IsConst():
		return m.ConstKind(v) == ir.ConstInt || m.ConstKind(v) == ir.ConstFloat || m.ConstKind(v) == ir.ConstZero && m.Layout().IsSized(f.TypeOf(v))
	case v.Kind() == ir.ValueArg && m.HasAttr(m.ParamAttrs(f.Attrs, v.Index()), ir.AttrSwiftError):
		return false
	case f.Op(v.Inst()) == ir.OpAlloca && f.Info(v.Inst()).Flags&ir.SwiftError != 0:
		return false
	}
	return v.IsLocal() && m.Layout().IsSized(f.TypeOf(v)) && p.dom.DominatesPoint(v, at)
}
