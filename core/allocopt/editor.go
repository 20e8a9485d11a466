package allocopt

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// An editor collects the edits of a round that would invalidate the plans of other webs, which
// name instructions and operands, and makes them together when all plans have been carried out.
type editor struct {
	*function
	*webSet
	dead     []ir.Inst
	promoted []ir.Inst // allocas that are to become SSA values
	roots    []rootEdit

	tailsCleared bool
	promoter     transform.Promoter
	orphans      []ir.Value
	needed       []bool
}

// A rootEdit puts other values in place of an operand of a preserve region or of a jl_roots bundle.
type rootEdit struct {
	ir.Use
	with []ir.Value
}

// replace makes the uses of an instruction use another value now, and erases it at the end of the round.
func (o *editor) replace(i ir.Inst, with ir.Value) {
	o.f.ReplaceAllUses(i.Value(), with)
	o.dead = append(o.dead, i)
}

// erasePointers erases, at the end of the round, the pointers that a plan has replaced.
func (o *editor) erasePointers(w *web) {
	o.dead = grow.Room(o.dead, len(w.derived))
	for _, i := range w.derived {
		if o.aliasOf(w, i.Value()) >= 0 {
			o.dead = append(o.dead, i)
		}
	}
}

// replaceRoot makes an evPreserve or an evRoots keep other values alive in place of its object.
func (o *editor) replaceRoot(e *event, roots []ir.Value) {
	if e.kind == evRoots && len(roots) == 0 {
		roots = []ir.Value{o.f.Module.Zero(o.reference)}
	}
	o.roots = append(o.roots, rootEdit{e.Use, roots})
}

// editRoots rebuilds each call once, however many of its operands change.
func (o *editor) editRoots() {
	f, m := o.f, o.f.Module
	slices.SortFunc(o.roots, func(a, b rootEdit) int { return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Operand, b.Operand)) })
	for edits := o.roots; len(edits) > 0; {
		call := edits[0].User
		var operands []ir.Value
		old := f.Operands(call)
		starts := make([]int, len(old)+1) // where each old operand's replacements start
		for n, v := range old {
			if len(edits) > 0 && edits[0].Use == (ir.Use{User: call, Operand: n}) {
				operands, edits = append(operands, edits[0].with...), edits[1:]
			} else {
				operands = append(operands, v)
			}
			starts[n+1] = len(operands)
		}
		var shapes []ir.BundleShape
		for bundle := range f.BundlesOf(call) {
			shapes = append(shapes, ir.BundleShape{Tag: bundle.Tag, Operands: starts[bundle.First+len(bundle.Operands)] - starts[bundle.First]})
		}
		f.SetOperands(call, operands...)
		if shapes != nil {
			f.Info(call).Bundles = m.Bundles(shapes...)
		}
		if o.runtime.roleOf(f, call) == rolePreserveBegin {
			f.Info(call).Attrs = m.AttrList(m.FunctionAttrs(f.Info(call).Attrs), 0)
			if len(operands) == 1 {
				o.erasePreserve(call)
			}
		}
	}
	o.roots = o.roots[:0]
}

// erasePreserve erases a preserve region, unless its token has other uses than its ends.
func (o *editor) erasePreserve(begin ir.Inst) {
	for use := range o.f.Uses(begin.Value()) {
		if o.runtime.roleOf(o.f, use.User) != rolePreserveEnd {
			return
		}
	}
	for use := range o.f.Uses(begin.Value()) {
		o.dead = append(o.dead, use.User)
	}
	o.dead = append(o.dead, begin)
}

// dropCall erases a call at the end of the round. An invoke becomes a branch.
func (o *editor) dropCall(call ir.Inst) {
	if f := o.f; f.Op(call) == ir.OpInvoke {
		transform.RemovePhiEntries(f, f.BlockOf(call), f.UnwindDest(call))
		for phi := range f.Phis(f.UnwindDest(call)) {
			if len(f.Operands(phi)) == 0 {
				o.dead = append(o.dead, phi)
			}
		}
		b := ir.Builder{F: f, At: f.End(f.BlockOf(call)), Loc: f.Info(call).Loc}
		b.Br(f.NormalDest(call))
	}
	o.dead = append(o.dead, call)
}

// clearTails removes `tail` from every call, as that says that the callee uses no alloca of its caller.
func (o *editor) clearTails() {
	if o.tailsCleared {
		return
	}
	o.tailsCleared = true
	transform.ClearTailCalls(o.f)
}

// finish makes the edits, and erases what has become dead. Instructions from firstNew on are the round's own.
func (o *editor) finish(firstNew ir.Inst) {
	f := o.f
	o.editRoots()
	orphans := grow.Room(o.orphans[:0], 3*len(o.dead))
	for _, i := range o.dead {
		orphans = append(orphans, f.Operands(i)...)
		f.TruncateOperands(i, 0)
	}
	for _, i := range o.dead {
		f.Erase(i)
	}
	o.promoter.Promote(f, o.promoted)
	orphans = o.sweep(firstNew, orphans)
	for _, v := range orphans {
		if v.Inst() != 0 {
			transform.EraseIfDead(f, v)
		}
	}
	o.orphans, o.dead, o.promoted = orphans, o.dead[:0], o.promoted[:0]
}

// sweep erases the new instructions that nothing needs, cycles of phis included, and appends their operands to orphans.
func (o *editor) sweep(firstNew ir.Inst, orphans []ir.Value) []ir.Value {
	f := o.f
	o.needed = grow.Zeroed(o.needed, f.NumInsts()-int(firstNew))
	live := o.needed
	var work []ir.Inst
	for i := firstNew; int(i) < f.NumInsts(); i++ {
		needed := f.Op(i) != ir.OpNone && transform.HasSideEffects(f, i)
		for use := range f.Uses(i.Value()) {
			if needed = needed || use.User < firstNew; needed {
				break
			}
		}
		if needed {
			live[i-firstNew], work = true, append(work, i)
		}
	}
	for len(work) > 0 {
		for _, v := range f.Operands(grow.Pop(&work)) {
			if i := v.Inst(); i >= firstNew && !live[i-firstNew] {
				live[i-firstNew], work = true, append(work, i)
			}
		}
	}
	for n, needed := range live {
		if i := firstNew + ir.Inst(n); !needed && f.Op(i) != ir.OpNone {
			orphans = append(orphans, f.Operands(i)...)
			f.Erase(i)
		}
	}
	return orphans
}
