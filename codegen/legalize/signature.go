package legalize

import (
	"slices"
	"strconv"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
)

// A signature is the flattened form of a function's or a call's types and attributes.
type signature struct {
	params   []ir.Type
	attrs    []ir.AttrSet
	results  []ir.Type
	inMemory bool // the result goes through a first parameter
}

func newSignature(b *builder, cc ir.CallConv, result ir.Type) *signature {
	s := new(signature)
	if result == ir.Void {
		return s
	}
	var integers, floats, x87 int
	for _, p := range partsOf(b, nil, result) {
		used := &integers
		if b.rules.ABI != WebAssembly && (p.t.IsFloat() || b.isVector(p.t)) {
			used = &floats
		}
		switch {
		case *used < resultRegisters(b, cc, p):
			*used++
		case b.rules.ABI == SystemV && x87 < 2 && (p.of == ir.Float || p.of == ir.Double || p.of == ir.X86FP80):
			p.t = ir.X86FP80
			x87++
		default:
			return &signature{inMemory: true, params: []ir.Type{ir.Ptr}, attrs: []ir.AttrSet{b.m.AttrSet(ir.Attr{Kind: ir.AttrSRet, Type: result})}}
		}
		s.results = append(s.results, p.t)
	}
	return s
}

// resultRegisters returns how many registers of its class a part of a result may come back in.
func resultRegisters(b *builder, cc ir.CallConv, p part) int {
	switch isReal := p.of == ir.Float || p.of == ir.Double; {
	case b.rules.ABI == WebAssembly:
		return 1
	case b.rules.ABI == AAPCS:
		return 8
	case p.of == ir.X86FP80:
		return 0
	case (cc == ir.CallSwift || cc == ir.CallSwiftTail) && !isShort(p.of), b.isVector(p.of):
		return 4
	case p.of == ir.FP128 || isReal && cc != ir.CallFast && cc != ir.CallTail:
		return 2
	}
	return 3
}

// add appends the parameters that stand for one.
func (s *signature) add(b *builder, t ir.Type, attrs ir.AttrSet) {
	m, parts, abi := b.m, partsOf(b, nil, t), b.rules.ABI
	if len(s.params)+len(parts) > MaxMembers {
		refuse.Construct("arguments of more than %d elements", MaxMembers)
	}
	continues := func(stride uint64) ir.AttrSet {
		return m.AttrSet(ir.Attr{Kind: ir.AttrString, Key: PartAttr, Value: strconv.FormatUint(stride, 10)})
	}
	// AAPCS64 keeps an array together, as that is how C's homogeneous aggregates are written.
	together := abi == AAPCS && m.Kind(t) == ir.KindArray && len(parts) > 1 && (parts[0].t < ir.I1 || parts[0].t >= ir.I64) && leafOf(b, t) != 0
	for n, p := range parts {
		// Two words go as C's __int128 does. AAPCS64 starts any wider integer so, wherever it is, and the rest follows word by word.
		pair := p.t == ir.I64 && b.width(p.of) > 64 && (abi == AAPCS || p.of == t && b.width(t) == 128)
		switch {
		case together && n == 0 && !m.HasAttr(attrs, ir.AttrAlignStack):
			attrs = m.AttrSet(ir.Attr{Kind: ir.AttrAlignStack, Int: min(16, m.Layout().Align(leafOf(b, t)))})
		case together && n > 0 && isShort(p.of):
			attrs = continues(2)
		case together && n > 0:
			attrs = continues(m.Layout().Size(p.t))
		case !together && pair && p.index == 0:
			attrs = m.AttrSet(ir.Attr{Kind: ir.AttrAlignStack, Int: 16}, ir.Attr{Kind: ir.AttrString, Key: PairAttr})
		case pair && p.index == 1:
			attrs = continues(8)
		}
		s.params, s.attrs, attrs = append(s.params, p.t), append(s.attrs, attrs), 0
	}
}

// leafOf returns the one type of all the scalars and vectors in a type, or 0 if they differ. Pointers count as integers.
func leafOf(b *builder, t ir.Type) ir.Type {
	if b.formOf(t) != fields {
		return b.m.WithScalar(t, b.laneType(b.m.Scalar(t)))
	}
	var leaves []ir.Type
	for _, member := range b.shapeOf(t).members {
		if b.m.Layout().Size(member) != 0 {
			leaves = append(leaves, leafOf(b, member))
		}
	}
	if leaves = slices.Compact(leaves); len(leaves) != 1 {
		return 0
	}
	return leaves[0]
}

func (s *signature) resultType(m *ir.Module) ir.Type {
	switch len(s.results) {
	case 0:
		return ir.Void
	case 1:
		return s.results[0]
	}
	return m.StructType(false, s.results...)
}

func (s *signature) attrList(m *ir.Module, old ir.AttrList) ir.AttrList {
	var result ir.AttrSet
	if len(s.results) == 1 {
		result = m.ResultAttrs(old)
	}
	return m.AttrList(m.FunctionAttrs(old), result, s.attrs...)
}

// FunctionType returns the type that a function of type t has once it is legal. It refuses as [Legalizer.Function]
// does, but leaves the refusal for its caller to catch.
func (l *Legalizer) FunctionType(t ir.Type) ir.Type {
	m, isLegal := l.m, true
	for _, part := range m.Contained(t) {
		isLegal = isLegal && l.isLegal(part)
	}
	if isLegal {
		return t
	}
	s := newSignature(&l.builder, ir.CallC, m.Result(t))
	for _, param := range m.Params(t) {
		s.add(&l.builder, param, 0)
	}
	return m.FunctionType(s.resultType(m), s.params, m.IsVariadic(t))
}
