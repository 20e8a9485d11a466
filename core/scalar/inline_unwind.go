package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
)

// An unwinder sends the exceptions that leave an inlined body to the landing pad of the invoke that it replaces.
type unwinder struct {
	body
	entries []ir.Use
	phis    []ir.Inst
	values  []ir.Value // what each of phis takes from the invoke
}

// redirect takes the copies of the callee's resumes and calls that may throw, in the order of each block,
// and those of its landing pads. It takes away the invoke's own edge, but leaves the invoke.
func (w *unwinder) redirect(u *pass.Unit, invoke ir.Inst, throwers, pads []ir.Inst) {
	w.open(u)
	f := w.f
	dest := f.UnwindDest(invoke)
	outer := f.Pad(dest)
	// The unwinder looks at the innermost landing pad alone, so that must stop for all that the outer one does.
	for _, pad := range pads {
		for _, clause := range slices.Clone(f.Operands(outer)) {
			if !slices.Contains(f.Operands(pad), clause) {
				f.AppendOperands(pad, clause)
			}
		}
		f.Info(pad).Flags |= f.Info(outer).Flags
	}
	w.entries, w.phis, w.values = transform.AppendPhiEntries(w.entries, f, f.BlockOf(invoke), dest), w.phis[:0], w.values[:0]
	for _, entry := range w.entries {
		w.phis, w.values = append(w.phis, entry.User), append(w.values, f.Operand(entry.User, entry.Operand))
		f.RemoveIncoming(entry.User, entry.Operand)
	}
	for _, call := range slices.Backward(throwers) {
		if f.Op(call) == ir.OpCall {
			w.makeInvoke(call, dest)
		}
	}
	if slices.ContainsFunc(throwers, func(i ir.Inst) bool { return f.Op(i) == ir.OpResume }) {
		w.redirectResumes(outer, throwers)
	}
}

// restoreStack frees the dynamic allocas of an inlined body before an exception leaves it. Its calls that
// may throw get a landing pad of their own for that. It takes and returns the lists that redirect needs.
func (w *unwinder) restoreStack(u *pass.Unit, invoke ir.Inst, top ir.Value, throwers, pads []ir.Inst) (resumes, allPads []ir.Inst) {
	w.open(u)
	f, loc := w.f, w.f.Info(invoke).Loc
	var landing ir.Block
	w.phis = w.phis[:0]
	for _, i := range slices.Backward(throwers) {
		if f.Op(i) == ir.OpResume {
			resumes = append(resumes, i)
			continue
		}
		if landing == 0 {
			landing = f.NewBlockAfter(f.BlockOf(i), "")
			b := ir.Builder{F: f, At: f.End(landing), Loc: loc}
			pad := b.Emit(ir.Info{Op: ir.OpLandingPad, Type: f.Info(f.Pad(f.UnwindDest(invoke))).Type})
			pads, resumes = append(pads, pad), append(resumes, b.Emit(ir.Info{Op: ir.OpResume}, pad.Value()))
		}
		w.makeInvoke(i, landing)
	}
	for _, resume := range resumes {
		emitter{&w.body, f.Before(resume), loc}.builder().CallIntrinsic(ir.IntrStackrestore, ir.Void, top)
	}
	return resumes, pads
}

func (w *unwinder) makeInvoke(call ir.Inst, dest ir.Block) {
	f, b := w.f, w.f.BlockOf(call)
	normal := transform.SplitBlock(f, f.Next(call), "")
	f.Erase(f.Last(b))
	f.AppendOperands(call, normal.Value(), dest.Value())
	info := f.Info(call)
	info.Op, info.Flags, info.Attachments = ir.OpInvoke, 0, w.m.Detach(info.Attachments, ir.AttachProf, ir.AttachFPMath)
	for n, phi := range w.phis {
		f.AddIncoming(phi, w.values[n], b)
	}
}

// redirectResumes splits the outer landing pad from the code after it, which the resumes then jump to.
func (w *unwinder) redirectResumes(outer ir.Inst, throwers []ir.Inst) {
	f, dest := w.f, w.f.BlockOf(outer)
	handler := transform.SplitBlock(f, f.Next(outer), "")
	w.phis = append(w.phis, outer)
	for n, old := range w.phis {
		w.phis[n] = f.Insert(f.Top(handler), ir.Info{Op: ir.OpPhi, Type: f.Info(old).Type})
		f.ReplaceAllUses(old.Value(), w.phis[n].Value())
		f.AddIncoming(w.phis[n], old.Value(), dest)
		for k, v := range w.values {
			if v == old.Value() {
				w.values[k] = w.phis[n].Value()
			}
		}
	}
	for _, resume := range throwers {
		if f.Op(resume) != ir.OpResume {
			continue
		}
		for n, v := range append(w.values, f.Operand(resume, 0)) {
			f.AddIncoming(w.phis[n], v, f.BlockOf(resume))
		}
		w.before(resume).jump(handler)
		f.Erase(resume)
	}
}
