package coro

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
)

// KeepVariables returns a pass that has the frame of an unoptimised coroutine hold each declared variable for its whole
// scope, so that a debugger can print it after a suspend. It runs before the split, which itself never lets debug info
// change a frame. An optnone coroutine, as clang writes, is left to the split's own rule.
func KeepVariables() pass.Pass {
	return pass.ForFunctions("coro-keep-variables", "keep a coroutine's variables for the debugger", keepVariables)
}

func keepVariables(u *pass.Unit) bool {
	f, m := u.Function, u.Function.Module
	if !f.HasAttr(ir.AttrPresplitCoroutine) || f.HasAttr(ir.AttrOptNone) ||
		f.Subprogram() == 0 || m.NumberField(f.Subprogram(), ir.FieldSPFlags)&ir.SPFlagOptimized != 0 {
		return false
	}
	var begin ir.Inst
	var records []ir.Inst
	for i := range f.AllInsts() {
		if f.CalledIntrinsic(i) == ir.IntrCoroBegin && f.CalledIntrinsic(f.Args(i)[0].Inst()) == ir.IntrCoroId {
			begin = i
		} else if f.Op(i) == ir.OpDbgDeclare && f.Info(i).Flags&ir.ArgList == 0 && m.IsPointer(f.TypeOf(f.DebugLocations(i)[0])) {
			records = append(records, i)
		}
	}
	if begin == 0 || records == nil {
		return false
	}
	dom, kept := analysis.NewDomTree(analysis.NewCFG(f)), map[ir.Value]bool{}
	for _, record := range records {
		address := f.DebugLocations(record)[0]
		base, _, _ := analysis.StripOffsets(f, address)
		switch op := f.Op(base.Inst()); {
		case kept[base]:
		case op == ir.OpAlloca:
			if kept[base] = true; f.BlockOf(base.Inst()) == f.Entry() && isStaticAlloca(f, base) {
				keepAlloca(dom, begin, base)
			}
		case base.Kind() == ir.ValueArg || op == ir.OpLoad || op == ir.OpCall:
			if dom.InstDominates(begin, record) && dom.DominatesPoint(address, f.Before(record)) {
				keepAddress(f, begin, record)
			}
		}
	}
	return true
}

// keepAlloca lets an address escape where its scope starts. It must not escape before the frame exists.
func keepAlloca(dom *analysis.DomTree, begin ir.Inst, alloca ir.Value) {
	f := dom.CFG.F
	var starts []ir.Inst
	for use := range f.Uses(alloca) {
		if _, start := f.LifetimeMarker(use.User); start {
			starts = append(starts, use.User)
		}
	}
	if starts == nil {
		starts = []ir.Inst{alloca.Inst()}
	}
	for _, start := range starts {
		if dom.InstDominates(start, begin) {
			start = begin
		} else if !dom.InstDominates(begin, start) {
			continue
		}
		barrier(f.BuildAt(f.After(start)), alloca)
	}
}

// keepAddress describes a variable that is elsewhere, as in a closure's environment, through a slot that points to it.
func keepAddress(f *ir.Function, begin, record ir.Inst) {
	m, address := f.Module, f.DebugLocations(record)[0]
	own := m.ExpressionElements(f.Operand(record, ir.DbgExpression).MD())
	if len(own) > 0 && own[0] == ir.DwOpEntryValue {
		return
	}
	slot := f.BuildAt(f.Top(f.Entry())).Alloca(f.TypeOf(address), 0)
	first := f.BuildAt(f.After(begin))
	first.Store(m.Zero(f.TypeOf(address)), slot, 0)
	barrier(first, slot)
	f.BuildAt(f.Before(record)).Store(address, slot, 0)
	f.SetOperand(record, ir.OpDbgDeclare.FirstLocation(), slot)
	f.SetOperand(record, ir.DbgExpression, m.Expression(append([]uint64{ir.DwOpDeref}, own...)...).Value())
}
