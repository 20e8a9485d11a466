package scalar

import "github.com/tenon/tenon/core/ir"

// typeAliases compares !tbaa access tags in the struct-path format of LangRef, and remembers recent answers.
//
//	!tag    = !{base type, access type, offset}
//	!struct = !{"name", field type, offset, field type, offset, ...}
//	!scalar = !{"name", parent, i64 0}
type typeAliases struct {
	recent [512]struct {
		x, y  ir.MD
		alias bool
	}
}

// maxTypeDepth bounds a walk through type nodes.
const maxTypeDepth = 64

func (t *typeAliases) mayAlias(m *ir.Module, x, y ir.MD) bool {
	if x == 0 || y == 0 || x == y {
		return true
	}
	entry := &t.recent[(uint32(x)*31+uint32(y))%uint32(len(t.recent))]
	if entry.x != x || entry.y != y {
		entry.x, entry.y, entry.alias = x, y, tagsMayAlias(m, m.NodeOperands(x), m.NodeOperands(y))
	}
	return entry.alias
}

func tagsMayAlias(m *ir.Module, x, y []ir.MD) bool {
	isStructPath := func(tag []ir.MD) bool {
		return len(tag) >= 3 && tag[0].IsNode() && len(m.NodeOperands(tag[0])) > 0 && !m.NodeOperands(tag[0])[0].IsNode()
	}
	if !isStructPath(x) || !isStructPath(y) {
		return true
	}
	xRoot, xAlias, xFound := searchPath(m, x, y)
	if xFound {
		return xAlias
	}
	yRoot, yAlias, yFound := searchPath(m, y, x)
	if yFound {
		return yAlias
	}
	return xRoot != yRoot // two type systems know nothing of each other
}

// searchPath goes from the base type of a tag down through the fields at its offset, and then up through
// the parents of the scalar there. If it meets the other tag's base type, that decides. Otherwise it returns the root.
func searchPath(m *ir.Module, tag, other []ir.MD) (root ir.MD, alias, found bool) {
	number := func(md ir.MD) uint64 {
		n, _ := m.UintValue(md.Const())
		return n
	}
	t, offset := tag[0], number(tag[2])
	for range maxTypeDepth {
		node := m.NodeOperands(t)
		switch {
		case t == other[0]:
			// An access to a whole struct includes each field.
			return 0, offset == number(other[2]) || t == tag[1] || t == other[1], true
		case len(node) < 2:
			return t, false, false
		case node[0] == m.NodeOperands(other[0])[0] && m.StringOf(node[0]) != "":
			return 0, true, true // one type that was written twice
		}
		field := 1
		for field+3 < len(node) && number(node[field+3]) <= offset {
			field += 2
		}
		if t = node[field]; field+1 < len(node) {
			offset -= number(node[field+1])
		}
	}
	return 0, true, true
}
