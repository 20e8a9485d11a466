package dwarf

import (
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A scopeKey is a lexical block or a subprogram, with the call that it was inlined at, if any.
type scopeKey struct{ node, inlinedAt ir.MD }

type scope struct {
	scopeKey
	parent, depth int32
	// shown says that it is worth an entry: it is an inlined call, or has variables.
	shown               bool
	firstSpan, lastSpan int32
	entry               entryID
}

// A span is some code of a scope.
type span struct{ start, end, next int32 }

// A scopeTree has the scopes of one function, each after its parent. Scope 0 is the function.
type scopeTree struct {
	m       *ir.Module
	scopes  []scope
	spans   []span
	indexes map[scopeKey]int32
	missing []scopeKey
}

func (t *scopeTree) reset(m *ir.Module) {
	if t.indexes == nil {
		t.indexes = map[scopeKey]int32{}
	}
	for _, s := range t.scopes {
		delete(t.indexes, s.scopeKey)
	}
	t.m, t.scopes, t.spans = m, append(t.scopes[:0], scope{}), append(t.spans[:0], span{})
}

func (t *scopeTree) keyOf(location ir.MD) scopeKey {
	n := t.m.View(location)
	return scopeKey{n.Field(ir.FieldScope), n.Field(ir.FieldInlinedAt)}
}

// find returns the index of a scope, which it adds with its ancestors if it is new.
func (t *scopeTree) find(key scopeKey) (index int32) {
	for {
		isBlock := t.m.NodeKind(key.node) == ir.DILexicalBlock || t.m.NodeKind(key.node) == ir.DILexicalBlockFile
		if !isBlock && key.inlinedAt == 0 {
			break
		}
		if index = t.indexes[key]; index != 0 {
			break
		}
		if t.missing = append(t.missing, key); isBlock {
			key.node = t.m.Field(key.node, ir.FieldScope)
		} else {
			key = t.keyOf(key.inlinedAt)
		}
	}
	for len(t.missing) > 0 {
		key = grow.Pop(&t.missing)
		t.scopes = append(t.scopes, scope{scopeKey: key, parent: index, depth: t.scopes[index].depth + 1, shown: t.m.NodeKind(key.node) == ir.DISubprogram})
		index = int32(len(t.scopes) - 1)
		t.indexes[key] = index
	}
	return index
}

// cover gives the scopes their spans, from the rows of a function's line table.
func (t *scopeTree) cover(rows []lower.Line, size int32) {
	var current int32
	var last scopeKey
	for _, row := range rows {
		if key := t.keyOf(row.Location); key != last {
			next := t.find(key)
			t.move(current, next, row.Offset)
			current, last = next, key
		}
	}
	t.move(current, 0, size)
}

// move ends a span of each scope that the code leaves at an offset, and starts one of each that it enters.
func (t *scopeTree) move(from, to, offset int32) {
	for from != to {
		if left, entered := &t.scopes[from], &t.scopes[to]; left.depth >= entered.depth {
			t.spans[left.lastSpan].end, from = offset, left.parent
		} else {
			if to = entered.parent; entered.shown {
				t.spans = append(t.spans, span{start: offset})
				if entered.firstSpan == 0 {
					entered.firstSpan = int32(len(t.spans) - 1)
				}
				t.spans[entered.lastSpan].next, entered.lastSpan = int32(len(t.spans)-1), int32(len(t.spans)-1)
			}
		}
	}
}
