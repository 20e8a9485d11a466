package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/internal/bitset"
	"github.com/tenon/tenon/internal/grow"
)

// markConstantGlobals is globalopt: an internal variable that is only ever loaded from becomes a constant, whose loads then fold.
func markConstantGlobals(c *pass.Context) error {
	m := c.Module
	candidates := slices.DeleteFunc(slices.Clone(m.Variables()), func(g *ir.Global) bool {
		return !g.Linkage.IsLocal() || g.Constant || g.ExternallyInitialized || g.Section != "" || g.ThreadLocal != ir.NotThreadLocal || g.Comdat != nil
	})
	// Assembly can write to a symbol by its name.
	if len(candidates) == 0 || m.Asm != "" {
		return nil
	}
	isCandidate := bitset.New(m.NumConsts())
	for _, g := range candidates {
		isCandidate.Add(g.Value().Index())
	}
	scans := slices.Repeat([]exposure{{isCandidate: isCandidate}}, c.Workers())
	err := c.EachFunction(m.Definitions(), func(u *pass.Unit) error {
		scans[u.Worker].scan(u.Function)
		return nil
	})
	var work []ir.Value
	for _, scan := range scans {
		work = append(work, scan.exposed...)
	}
	for _, g := range m.Globals() {
		if work = append(work, g.Init); g.Function() != nil {
			work = append(work, g.Function().Prefix, g.Function().Prologue)
		}
	}
	seen := bitset.New(m.NumConsts())
	for len(work) > 0 {
		if v := grow.Pop(&work); v.IsConst() && seen.Add(v.Index()) {
			work = append(work, m.ConstOperands(v)...)
		}
	}
	for _, g := range candidates {
		if err == nil && !seen.Has(g.Value().Index()) {
			g.Constant = true
			c.Count("variables made constant", 1)
		}
	}
	return err
}

// An exposure finds the constant addresses that a function may do more with than read through.
type exposure struct {
	isCandidate bitset.Set
	exposed     []ir.Value
	// roots holds, for each getelementptr that is based on a candidate, that constant.
	roots []ir.Value
}

func (x *exposure) scan(f *ir.Function) {
	m := f.Module
	matters := func(v ir.Value) bool {
		return v.IsConst() && (x.isCandidate.Has(v.Index()) || m.ConstKind(v) >= ir.ConstAggregate)
	}
	if !f.MayUse(matters) {
		return
	}
	// Front ends write a getelementptr after its pointer. Any other is no use that only reads, below.
	x.roots = grow.Zeroed(x.roots, f.NumInsts())
	for i := range f.AllInsts() {
		if f.Op(i) == ir.OpGetElementPtr && matters(f.Operand(i, 0)) {
			x.roots[i] = f.Operand(i, 0)
		} else if f.Op(i) == ir.OpGetElementPtr {
			x.roots[i] = x.roots[f.Operand(i, 0).Inst()]
		}
	}
	for i := range f.AllInsts() {
		for n, v := range f.Operands(i) {
			if v.Inst() != 0 {
				v = x.roots[v.Inst()]
			}
			if !matters(v) || f.Op(i).IsDebug() {
				continue
			}
			if base, _ := fold.Address(m, v); m.GlobalOf(base) == nil || !readsOnly(f, i, n) && (n > 0 || x.roots[i] != v) {
				x.exposed = append(x.exposed, v)
			}
		}
	}
}

// readsOnly reports whether an instruction does nothing with one of its operands but a plain read through it.
func readsOnly(f *ir.Function, i ir.Inst, operand int) bool {
	if f.CalledIntrinsic(i).IsMemTransfer() {
		return operand == 2 && f.Module.IsZero(f.Args(i)[len(f.Args(i))-1])
	}
	return f.Op(i) == ir.OpLoad && isSimple(f.Info(i))
}
