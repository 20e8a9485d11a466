package upgrade

import (
	"cmp"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// attributes respells the attributes of every function and call.
func (s step) attributes() {
	upgraded := make([]ir.AttrList, s.m.NumAttrLists())
	update := func(list *ir.AttrList) {
		if *list != 0 && upgraded[*list] == 0 {
			upgraded[*list] = s.attrList(*list)
		}
		*list = upgraded[*list]
	}
	for _, f := range s.m.Functions() {
		update(&f.Attrs)
		for i := range f.AllInsts() {
			update(&f.Info(i).Attrs)
		}
	}
}

func (s step) attrList(list ir.AttrList) ir.AttrList {
	m := s.m
	var params []ir.AttrSet
	for _, set := range m.AllParamAttrs(list) {
		if m.HasAttr(set, ir.AttrNoCapture) {
			set = m.AddAttrs(m.RemoveAttrs(set, ir.AttrNoCapture), m.Dialect.NoCapture())
		}
		params = append(params, set)
	}
	return m.AttrList(s.functionAttrs(m.FunctionAttrs(list)), m.ResultAttrs(list), params...)
}

func (s step) functionAttrs(set ir.AttrSet) ir.AttrSet {
	m := s.m
	effects := m.EffectsOf(set)
	if s.crosses(ir.VersionTargetMemory) { // which was a part of inaccessible memory
		hidden := effects.On(ir.InaccessibleMem)
		effects = effects.With(ir.TargetMem0, hidden).With(ir.TargetMem1, hidden)
	}
	set = m.WithEffects(set, effects)
	if _, ok := m.StringAttr(set, noOutline); ok && s.crosses(ir.AttrNoOutline.Since()) {
		set = m.AddFlagAttrs(without(m, set, noOutline), ir.AttrNoOutline)
	}
	usual, hasUsual := m.StringAttr(set, denormals)
	float, hasFloat := m.StringAttr(set, floatDenormals)
	if (hasUsual || hasFloat) && s.crosses(ir.AttrDenormalFPEnv.Since()) {
		environment := denormalMode(cmp.Or(float, usual))<<4 | denormalMode(usual)
		set = m.AddAttrs(without(m, without(m, set, denormals), floatDenormals), ir.Attr{Kind: ir.AttrDenormalFPEnv, Int: environment})
	}
	return set
}

// The string attributes that became keywords.
const (
	noOutline      = "nooutline"
	denormals      = "denormal-fp-math"
	floatDenormals = "denormal-fp-math-f32"
)

func without(m *ir.Module, set ir.AttrSet, key string) ir.AttrSet {
	return m.FilterAttrs(set, func(a ir.Attr) bool { return a.Key != key })
}

// denormalMode encodes a value such as "preserve-sign,ieee", which gives the output and the input.
func denormalMode(value string) uint64 {
	output, input, _ := strings.Cut(strings.ReplaceAll(value, "-", ""), ",")
	low, _ := ir.DenormalModes.Lookup(output)
	high, _ := ir.DenormalModes.Lookup(cmp.Or(input, output))
	return high<<2 | low
}
