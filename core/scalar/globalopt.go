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
	// exposed holds the constants that are used in another way than to read through them.
	exposed := make([][]ir.Value, c.Workers()+1)
	err := c.EachFunction(m.Definitions(), func(u *pass.Unit) error {
		exposed[u.Worker] = appendExposed(exposed[u.Worker], u.Function, isCandidate)
		return nil
	})
	work := slices.Concat(exposed...)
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

func appendExposed(exposed []ir.Value, f *ir.Function, isCandidate bitset.Set) []ir.Value {
	m := f.Module
	for i := range f.AllInsts() {
		if f.Op(i).IsDebug() {
			continue
		}
		for n, v := range f.Operands(i) {
			if !v.IsConst() || !isCandidate.Has(v.Index()) && m.ConstKind(v) < ir.ConstAggregate {
				continue
			}
			if base, _ := fold.Address(m, v); m.GlobalOf(base) == nil || !onlyReads(f, ir.Use{User: i, Operand: n}, maxSteps) {
				exposed = append(exposed, v)
			}
		}
	}
	return exposed
}

// onlyReads reports whether a use of a pointer leads to nothing but plain reads through it.
func onlyReads(f *ir.Function, use ir.Use, steps int) bool {
	switch i := use.User; f.Op(i) {
	case ir.OpLoad:
		return isSimple(f.Info(i))
	case ir.OpCall:
		return f.CalledIntrinsic(i).IsMemTransfer() && use.Operand == 2 && f.Module.IsZero(f.Args(i)[len(f.Args(i))-1])
	case ir.OpGetElementPtr:
		for next := range f.Uses(i.Value()) {
			if steps == 0 || !onlyReads(f, next, steps-1) {
				return false
			}
		}
		return true
	}
	return false
}
