package scalar

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/internal/bitset"
	"github.com/tenon/tenon/internal/grow"
)

// isDiscardable reports whether a global may go if nothing in the module refers to it.
func isDiscardable(g *ir.Global) bool {
	switch g.Linkage {
	case ir.Private, ir.Internal, ir.LinkOnce, ir.LinkOnceODR, ir.AvailableExternally:
		return true
	}
	return g.IsDeclaration()
}

// A liveGlobals finds the constants that the program can reach.
type liveGlobals struct {
	m       *ir.Module
	live    bitset.Set
	work    []ir.Value
	comdats map[*ir.Comdat][]ir.Value // the members of those that are not yet live
}

// removeDeadGlobals is globaldce.
func removeDeadGlobals(c *pass.Context) error {
	removeUnreached(c, isDiscardable)
	return nil
}

// removeUnreached removes the discardable globals that no other one leads to.
func removeUnreached(c *pass.Context, discardable func(*ir.Global) bool) {
	m := c.Module
	l := liveGlobals{m: m, live: bitset.New(m.NumConsts()), comdats: map[*ir.Comdat][]ir.Value{}}
	globals := m.Globals()
	for _, g := range globals {
		if g.Comdat != nil {
			l.comdats[g.Comdat] = append(l.comdats[g.Comdat], g.Value())
		}
		if !discardable(g) {
			l.mark(g.Value())
		}
	}
	l.markMetadata()
	for len(l.work) > 0 {
		l.visit(grow.Pop(&l.work))
	}
	dead := slices.DeleteFunc(globals, func(g *ir.Global) bool { return l.isLive(g.Value()) })
	if len(dead) == 0 {
		return
	}
	l.forgetInDebugInfo(c)
	m.RemoveGlobals(func(g *ir.Global) bool { return !l.isLive(g.Value()) })
	c.Count("globals removed", len(dead))
}

func (l *liveGlobals) isLive(v ir.Value) bool { return l.live.Has(v.Index()) }

func (l *liveGlobals) mark(v ir.Value) {
	if v.IsConst() && l.live.Add(v.Index()) {
		l.work = append(l.work, v)
	}
}

func (l *liveGlobals) visit(v ir.Value) {
	g := l.m.GlobalOf(v)
	if g == nil {
		for _, operand := range l.m.ConstOperands(v) {
			l.mark(operand)
		}
		return
	}
	l.mark(g.Init)
	for _, member := range l.comdats[g.Comdat] {
		l.mark(member)
	}
	delete(l.comdats, g.Comdat)
	f := g.Function()
	if f == nil {
		return
	}
	l.mark(f.Personality)
	l.mark(f.Prefix)
	l.mark(f.Prologue)
	for i := ir.Inst(1); int(i) < f.NumInsts(); i++ { // an erased one has no operands
		if !f.Op(i).IsDebug() {
			for _, operand := range f.Operands(i) {
				l.mark(operand)
			}
		}
	}
}

// markMetadata keeps what tuples such as !associated and !callees name. Debug info keeps nothing.
func (l *liveGlobals) markMetadata() {
	for md := ir.MD(1); int(md) < l.m.NumNodes(); md++ {
		if l.m.NodeKind(md) == ir.Tuple {
			for _, operand := range l.m.NodeOperands(md) {
				l.mark(operand.Const())
			}
		}
	}
}

// namesDead reports whether a constant refers to a global that is to go.
func (l *liveGlobals) namesDead(v ir.Value) bool {
	if !v.IsConst() || l.isLive(v) {
		return false
	}
	return l.m.GlobalOf(v) != nil || slices.ContainsFunc(l.m.ConstOperands(v), l.namesDead)
}

func (l *liveGlobals) forgetInDebugInfo(c *pass.Context) {
	m := l.m
	for md := ir.MD(1); int(md) < m.NumNodes(); md++ {
		for n, operand := range m.NodeOperands(md) {
			if l.namesDead(operand.Const()) {
				m.SetNodeOperand(md, n, 0)
			}
		}
	}
	for _, f := range m.Functions() {
		if f.Subprogram() == 0 || !l.isLive(f.Value()) {
			continue
		}
		for i := range f.AllInsts() {
			for n, v := range f.Operands(i) {
				if f.Op(i).IsDebug() && l.namesDead(v) {
					f.SetOperand(i, n, m.Poison(m.ConstType(v)))
					c.Changed(f)
				}
			}
		}
	}
}

// dropAvailableBodies is elim-avail-extern: once inlining is over, a body that another module also has is of no use.
// An alwaysinline one stays while it has callers, as a library need not have a copy of it.
func dropAvailableBodies(c *pass.Context) error {
	for _, f := range c.Module.Functions() {
		if f.Linkage != ir.AvailableExternally || f.IsDeclaration() || f.HasAddressedBlock() || f.HasAttr(ir.AttrAlwaysInline) {
			continue
		}
		f.DropBody()
		f.Linkage, f.Personality, f.Prefix, f.Prologue, f.Attachments, f.Comdat = ir.External, 0, 0, 0, 0, nil
		c.Count("bodies dropped", 1)
	}
	return nil
}
