package upgrade

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A call is the parts of a call that an upgrade changes.
type call struct {
	result ir.Type
	args   []ir.Value
	attrs  []ir.AttrSet // beside args
}

func (c *call) dropArg(n int) {
	c.args, c.attrs = slices.Delete(c.args, n, n+1), slices.Delete(c.attrs, n, n+1)
}

// intrinsics rewrites the calls of the intrinsics whose signatures have changed.
func (s step) intrinsics() {
	m := s.m
	outdated := map[ir.Value]bool{}
	for _, f := range m.Functions() {
		if s.isOutdated(f) {
			outdated[f.Value()] = true
		}
	}
	if len(outdated) == 0 {
		return
	}
	// The new declarations take the names of the old ones.
	m.RemoveGlobals(func(g *ir.Global) bool { return outdated[g.Value()] })
	for _, f := range m.Definitions() {
		if s.to >= ir.VersionUnsizedLifetime {
			dropPartialMarkers(f)
		}
		for i := range f.AllInsts() {
			if f.Op(i) == ir.OpCall && outdated[f.Callee(i)] {
				s.rewriteCall(f, i)
			}
		}
	}
}

const (
	versionCoroEndResults = 18 // llvm.coro.end takes a token
	versionVoidCoroEnd    = 22
	versionMaskedAlign    = 22 // a masked access has an align attribute, and no argument for it
)

func (s step) isOutdated(f *ir.Function) bool {
	switch id := f.IntrinsicID(); id {
	case ir.IntrLifetimeStart, ir.IntrLifetimeEnd:
		return f.NumParams() == 2 && s.to >= ir.VersionUnsizedLifetime
	case ir.IntrMaskedLoad, ir.IntrMaskedGather, ir.IntrMaskedStore, ir.IntrMaskedScatter:
		return f.NumParams() == 4 && s.to >= versionMaskedAlign
	case ir.IntrCoroEnd, ir.IntrCoroEndAsync:
		return id == ir.IntrCoroEnd && f.NumParams() == 2 && s.to >= versionCoroEndResults ||
			f.ResultType() == ir.I1 && s.to >= versionVoidCoroEnd
	}
	return false
}

func (s step) rewriteCall(f *ir.Function, i ir.Inst) {
	m, info, old := s.m, *f.Info(i), f.CalledFunction(i)
	c := call{result: info.Type, args: slices.Clone(f.Args(i))}
	bundled := slices.Clone(f.Operands(i)[1+len(c.args):])
	for n := range c.args {
		c.attrs = append(c.attrs, m.ParamAttrs(info.Attrs, n))
	}
	id, fixed := old.IntrinsicID(), old.NumParams()-len(c.args)
	switch id {
	case ir.IntrLifetimeStart, ir.IntrLifetimeEnd:
		c.args[1] = baseOf(f, c.args[1], true).Value()
		c.dropArg(0)
	case ir.IntrMaskedLoad, ir.IntrMaskedGather:
		s.moveAlignment(&c, 0)
	case ir.IntrMaskedStore, ir.IntrMaskedScatter:
		s.moveAlignment(&c, 1)
	default:
		s.upgradeCoroEnd(f, i, id, &c)
	}
	params := make([]ir.Type, len(c.args)+fixed)
	for n := range params {
		params[n] = f.TypeOf(c.args[n])
	}
	callee := m.DeclareIntrinsic(id, m.FunctionType(c.result, params, m.IsVariadic(old.ValueType)))
	resultAttrs := m.ResultAttrs(info.Attrs)
	if c.result == ir.Void {
		resultAttrs = 0
		f.SetName(i.Value(), "")
	}
	info.Type, info.Elem, info.Attrs = c.result, callee.ValueType, m.AttrList(m.FunctionAttrs(info.Attrs), resultAttrs, c.attrs...)
	*f.Info(i) = info
	f.SetOperands(i, slices.Concat([]ir.Value{callee.Value()}, c.args, bundled)...)
}

// moveAlignment turns the argument after a pointer into that pointer's align attribute.
func (s step) moveAlignment(c *call, pointer int) {
	if align, _ := s.m.UintValue(c.args[pointer+1]); align != 0 {
		c.attrs[pointer] = s.m.AddAttrs(c.attrs[pointer], ir.Attr{Kind: ir.AttrAlign, Int: align})
	}
	c.dropArg(pointer + 1)
}

// upgradeCoroEnd adds the token, and replaces the result, which said whether the code is outside the ramp function.
func (s step) upgradeCoroEnd(f *ir.Function, i ir.Inst, id ir.IntrinsicID, c *call) {
	m := s.m
	if id == ir.IntrCoroEnd && len(c.args) == 2 {
		c.args, c.attrs = append(c.args, m.Zero(ir.Token)), append(c.attrs, 0)
	}
	if s.to < versionVoidCoroEnd {
		return
	}
	c.result = ir.Void
	resumed := m.Poison(ir.I1)
	if f.HasUses(i.Value()) {
		inRamp, loc := m.DeclareIntrinsic(ir.IntrCoroIsInRamp, m.FunctionType(ir.I1, nil, false)), f.Info(i).Loc
		asked := f.Insert(f.Before(i), ir.Info{Op: ir.OpCall, Type: ir.I1, Elem: inRamp.ValueType, Loc: loc}, inRamp.Value())
		resumed = f.Insert(f.Before(i), ir.Info{Op: ir.OpXor, Type: ir.I1, Loc: loc}, asked.Value(), m.Bool(true)).Value()
	}
	f.ReplaceAllUses(i.Value(), resumed)
}
