package upgrade

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// unitLists are the lists of a compile unit that once held what is local to a function too.
var unitLists = [...]struct {
	field ir.Field
	until int
}{
	{ir.FieldImports, ir.VersionLocalImports}, {ir.FieldEnums, ir.VersionLocalTypes}, {ir.FieldGlobals, ir.VersionLocalTypes},
}

// debugInfo makes each subprogram retain the nodes that are local to it, and no others.
func (s step) debugInfo() {
	m := s.m
	moved := map[ir.MD][]ir.MD{} // by subprogram
	for _, unit := range m.NamedNodes("llvm.dbg.cu") {
		for _, list := range unitLists {
			if s.crosses(list.until) {
				s.filterList(unit, list.field, nil, func(md ir.MD) bool {
					owner := s.ownerOf(md)
					moved[owner] = append(moved[owner], md)
					return owner == 0
				})
			}
		}
	}
	for md := range ir.MD(m.NumNodes()) {
		if m.NodeKind(md) == ir.DISubprogram && m.IsDistinct(md) {
			s.filterList(md, ir.FieldRetainedNodes, moved[md], func(retained ir.MD) bool {
				return s.to < ir.VersionOwnRetainedNodes || s.ownerOf(retained) == md
			})
		}
	}
}

// filterList gives a distinct node a list of the members that keep accepts, and some more.
func (s step) filterList(node ir.MD, field ir.Field, more []ir.MD, keep func(ir.MD) bool) {
	old := s.m.NodeOperands(s.m.Field(node, field))
	list := append(slices.DeleteFunc(slices.Clone(old), func(md ir.MD) bool { return !keep(md) }), more...)
	if !slices.Equal(list, old) {
		s.m.SetField(node, field, s.m.Node(ir.Tuple, list...))
	}
}

// ownerOf returns the subprogram that a variable, type or import is local to, or null.
func (s step) ownerOf(md ir.MD) ir.MD {
	m := s.m
	scope := m.Field(cmp.Or(m.Field(md, ir.FieldVar), md), ir.FieldScope)
	for m.NodeKind(scope).IsLocalScope() { // the verifier has seen that this ends
		if m.NodeKind(scope) == ir.DISubprogram {
			return scope
		}
		scope = m.Field(scope, ir.FieldScope)
	}
	return 0
}

// emptyDebugValues readies calls of llvm.dbg.* to be records. For "no value" a call takes any node, and a record only an empty one.
func emptyDebugValues(m *ir.Module) {
	for _, f := range m.Functions() {
		for i := range f.AllInsts() {
			if op := f.Op(i); op.IsDebug() && op != ir.OpDbgLabel {
				for n, v := range f.Operands(i)[op.FirstLocation():] {
					if len(m.NodeOperands(v.MD())) > 0 {
						f.SetOperand(i, op.FirstLocation()+n, m.Node(ir.Tuple).Value())
					}
				}
			}
		}
	}
}
