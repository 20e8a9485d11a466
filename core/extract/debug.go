package extract

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

// callLocation returns the location of the region's first instruction that has one.
func (r *rewriter) callLocation() ir.MD {
	f, m := r.f, r.f.Module
	if f.Subprogram() == 0 {
		return 0
	}
	for _, b := range r.Blocks {
		for i := range f.Insts(b) {
			if info := f.Info(i); !info.Op.IsDebug() && info.Op != ir.OpPhi && m.NumberField(info.Loc, ir.FieldLine) != 0 {
				return info.Loc
			}
		}
	}
	return m.Location(0, 0, f.Subprogram(), 0)
}

// poisonCallerValues takes the values that stay in the caller out of the copy of a debug record.
func (r *rewriter) poisonCallerValues(record, made ir.Inst) {
	for n, v := range r.f.Operands(record) {
		if _, mapped := r.copier.Lookup(v); v.IsLocal() && !mapped {
			r.callee.SetOperand(made, n, r.f.Module.Poison(r.f.TypeOf(v)))
			r.lost = append(r.lost, made)
		}
	}
}

// A value that every region takes has too many uses to search for each.
const maxUsesSearched = 64

// moveDebugInfo declares in the new function the variables whose storage it is handed, and moves all onto its own subprogram.
func (r *rewriter) moveDebugInfo(entry ir.Block) {
	f, g, m := r.f, r.callee, r.f.Module
	for _, record := range r.lost {
		if g.Op(record) == ir.OpDbgDeclare {
			g.Erase(record)
		}
	}
	declare := func(v ir.Value, limit int) {
		for use := range f.AllUses(v) {
			if f.Op(use.User) == ir.OpDbgDeclare && len(f.DebugLocations(use.User)) == 1 && !r.inside(f.BlockOf(use.User)) {
				r.copier.CopyInst(use.User, g.Before(g.Last(entry)))
			}
			if limit--; limit == 0 {
				return
			}
		}
	}
	if f.Subprogram() != 0 {
		for _, v := range r.Inputs {
			if v.IsLocal() && m.IsPointer(f.TypeOf(v)) && !r.definedInside(v) {
				declare(v, maxUsesSearched)
			}
		}
		for _, i := range r.Moved {
			declare(i.Value(), -1)
		}
	}
	transform.OutlineDebugInfo(f, g, m.NumberField(m.OutermostLocation(r.loc), ir.FieldLine)).RemapBody(g)
}

// keptInCaller returns, sorted, the instructions of the region that the caller needs too: the
// declarations of its own variables, the last debug record of each variable that the region sets, and the
// starts of alias scopes, which accesses after the region may be in.
func (r *rewriter) keptInCaller() []ir.Inst {
	f, m := r.f, r.f.Module
	type part struct {
		variable, expression ir.Value
		inlinedAt            ir.MD
	}
	var kept []ir.Inst
	var last map[part]ir.Inst
	for _, b := range r.Blocks {
		for i := range f.Insts(b) {
			switch op := f.Op(i); {
			case op == ir.OpDbgDeclare:
				if !slices.ContainsFunc(f.DebugLocations(i), r.leavesCaller) {
					kept = append(kept, i)
				}
			case len(r.Exits) == 0:
			case op == ir.OpDbgValue || op == ir.OpDbgAssign:
				// A variable of a function that was inlined inside the region is out of scope after it.
				at := m.Field(f.Info(i).Loc, ir.FieldInlinedAt)
				if at != 0 && at != m.Field(r.loc, ir.FieldInlinedAt) {
					continue
				}
				if last == nil {
					last = map[part]ir.Inst{}
				}
				last[part{f.Operand(i, ir.DbgVariable), fragmentOf(m, f.Operand(i, ir.DbgExpression)), at}] = i
			case f.CalledIntrinsic(i) == ir.IntrNoaliasScopeDecl:
				kept = append(kept, i)
			}
		}
	}
	for p, i := range last {
		operands := slices.Concat(f.Operands(i)[:ir.DbgAssignID], f.DebugLocations(i))
		// The record still holds after the call only if it is on the one way out.
		if from := r.Exits[0].from; len(r.Exits) > 1 || len(from) > 1 || from[0] != f.BlockOf(i) {
			operands = []ir.Value{p.variable, p.expression, m.Poison(ir.I1)}
			f.Info(i).Flags &^= ir.ArgList
		}
		f.SetOperands(i, operands...)
		f.Info(i).Op, kept = ir.OpDbgValue, append(kept, i)
	}
	slices.Sort(kept)
	return kept
}

func (r *rewriter) leavesCaller(v ir.Value) bool {
	return v.Inst() == 0 && !v.IsLocal() || r.definedInside(v) || v.Inst() != 0 && r.insts[v.Inst()].moved == r.stamp
}

// fragmentOf returns an expression that says only which part of a variable another is about.
func fragmentOf(m *ir.Module, expression ir.Value) ir.Value {
	operands := m.NodeOperands(expression.MD())
	if n := len(operands) - 3; n >= 0 && m.NumberOf(operands[n]) == ir.DwOpFragment {
		return m.Node(ir.DIExpression, operands[n:]...).Value()
	}
	return m.Node(ir.DIExpression).Value()
}
