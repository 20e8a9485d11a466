package legalize

import "github.com/tenon/tenon/core/ir"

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
	s := newSignature(&l.builder, m.Result(t))
	for _, param := range m.Params(t) {
		s.add(&l.builder, param, 0)
	}
	return m.FunctionType(s.resultType(m), s.params, m.IsVariadic(t))
}
