package dwarf

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/leb"
)

// A functionWriter describes definitions: their code, their scopes and their variables.
type functionWriter struct {
	*describer
	ranges    *Part
	registers []uint8 // DWARF's number of each
	scopes    scopeTree
	locals    []local
	first     map[scopeKey]int32 // for a variable and the call that it was inlined at, the order of its first local
}

// A local is a variable, or a fragment of one.
type local struct {
	lower.Variable
	scope    int32
	order    int32 // parameters come first, by number
	fragment fragment
}

func (w *functionWriter) write(f Function, self entryID) {
	n := w.m.View(f.Subprogram())
	w.adopt(w.parentOf(n), self)
	w.open(self, tagSubprogram)
	w.subprogram(n)
	w.with(atLowPC, formAddr).address(f.Value(), 0)
	w.unsigned(atHighPC, uint64(len(f.Code.Code)))
	w.expression(atFrameBase, w.startExpression(opBReg0+w.registers[f.Code.Base], 0))
	w.close()

	w.scopes.reset(w.m)
	w.gather(f, n)
	w.scopes.cover(f.Code.Lines, int32(len(f.Code.Code)))
	scopes := w.scopes.scopes
	scopes[0].entry = self
	rest := w.variables(w.locals, 0)
	if types := w.m.NodeOperands(w.m.Field(n.Field(ir.FieldType), ir.FieldTypes)); len(types) > 1 && types[len(types)-1] == 0 {
		w.openChild(self, tagUnspecifiedParameters)
		w.close()
	}
	for k := int32(1); int(k) < len(scopes); k++ {
		s := &scopes[k]
		if s.entry = scopes[s.parent].entry; s.firstSpan != 0 {
			s.entry = w.scope(f, s)
		}
		rest = w.variables(rest, k)
	}
}

// gather lists the function's variables, by scope.
func (w *functionWriter) gather(f Function, subprogram ir.NodeView) {
	m := w.m
	if w.first == nil {
		w.first = map[scopeKey]int32{}
	}
	w.locals = w.locals[:0]
	add := func(l local, inlinedAt ir.MD) {
		const lastParameter = 1 << 16
		n, key := m.View(l.Node), scopeKey{l.Node, inlinedAt}
		if l.order = w.first[key]; l.order == 0 {
			l.order = cmp.Or(int32(m.NumberOf(n.Field(ir.FieldArg))), lastParameter+int32(len(w.locals)))
			w.first[key] = l.order
		}
		l.scope = w.scopes.find(scopeKey{n.Field(ir.FieldScope), inlinedAt})
		w.scopes.scopes[l.scope].shown, w.locals = true, append(w.locals, l)
	}
	for _, v := range f.Code.Variables {
		part, _ := fragmentOf(m, v.Expression)
		add(local{Variable: v, fragment: part}, m.Field(v.Location, ir.FieldInlinedAt))
	}
	for _, node := range m.NodeOperands(subprogram.Field(ir.FieldRetainedNodes)) {
		if m.NodeKind(node) == ir.DILocalVariable && w.first[scopeKey{node, 0}] == 0 {
			add(local{Variable: lower.Variable{Node: node}}, 0)
		}
	}
	for _, l := range w.locals {
		delete(w.first, scopeKey{l.Node, w.scopes.scopes[l.scope].inlinedAt})
	}
	slices.SortStableFunc(w.locals, func(a, b local) int {
		return cmp.Or(cmp.Compare(a.scope, b.scope), cmp.Compare(a.order, b.order), cmp.Compare(a.fragment.offset, b.fragment.offset))
	})
}

func (w *functionWriter) scope(f Function, s *scope) (id entryID) {
	if m := w.m; m.NodeKind(s.node) == ir.DISubprogram {
		id = w.openChild(s.entry, tagInlinedSubroutine)
		w.refer(atAbstractOrigin, w.origin(s.node))
		w.unsigned(atCallFile, w.files.number(m.Field(m.Field(s.inlinedAt, ir.FieldScope), ir.FieldFile)))
		w.unsigned(atCallLine, m.NumberField(s.inlinedAt, ir.FieldLine))
	} else {
		id = w.openChild(s.entry, tagLexicalBlock)
	}
	spans := w.scopes.spans
	if only := spans[s.firstSpan]; only.next == 0 {
		w.with(atLowPC, formAddr).address(f.Value(), only.start)
		w.unsigned(atHighPC, uint64(only.end-only.start))
	} else {
		w.with(atRanges, formSecOffset).offset(Ranges, len(w.ranges.Bytes))
		w.ranges.byte(rangeBaseAddress)
		w.ranges.address(f.Value(), 0)
		for k := s.firstSpan; k != 0; k = spans[k].next {
			w.ranges.byte(rangeOffsetPair)
			w.ranges.number(uint64(spans[k].start))
			w.ranges.number(uint64(spans[k].end))
		}
		w.ranges.byte(rangeEnd)
	}
	w.close()
	return id
}

// variables describes the leading locals that are in a scope, unless that has no code, and returns the rest.
func (w *functionWriter) variables(locals []local, in int32) []local {
	s := &w.scopes.scopes[in]
	for len(locals) > 0 && locals[0].scope == in {
		count := 1
		for count < len(locals) && locals[count].Node == locals[0].Node && locals[count].scope == in {
			count++
		}
		if in == 0 || s.firstSpan != 0 {
			w.variable(locals[:count], s.entry)
		}
		locals = locals[count:]
	}
	return locals
}

func (w *functionWriter) variable(parts []local, parent entryID) {
	n, tag := w.m.View(parts[0].Node), uint64(tagVariable)
	if w.m.NumberOf(n.Field(ir.FieldArg)) != 0 {
		tag = tagFormalParameter
	}
	// The length of an array may name a variable.
	if id := w.openChild(parent, tag); w.scopes.scopes[parts[0].scope].inlinedAt == 0 {
		w.remember(parts[0].Node, id)
	}
	w.declared(n)
	w.link(atType, n.Field(ir.FieldType))
	if w.locate(w.startExpression(), parts) {
		w.expression(atLocation, &w.scratch)
	}
	w.close()
}

// locate writes where the parts of a variable are, and reports whether that is known.
func (w *functionWriter) locate(e *Part, parts []local) bool {
	piece := func(bits uint64) {
		e.byte(opBitPiece)
		e.number(bits)
		e.byte(0)
	}
	var end uint64
	for k, l := range parts {
		if !l.OnStack {
			return false
		}
		// Code that was duplicated may have the variable in two allocas, and one location cannot say which holds it.
		if k > 0 && (end == 0 || l.fragment.offset < end) {
			if l.Offset != parts[k-1].Offset || l.Expression != parts[k-1].Expression {
				return false
			}
			continue
		}
		if l.fragment.offset > end {
			piece(l.fragment.offset - end)
		}
		if l.Incoming {
			e.byte(opCallFrameCFA, ir.DwOpPlusUConst)
			e.number(uint64(l.Offset))
		} else {
			e.Bytes = leb.AppendSigned(append(e.Bytes, opFrameBase), int64(l.Offset))
		}
		if !appendOperations(e, w.m, l.Expression) {
			return false
		}
		if end = l.fragment.offset + l.fragment.size; l.fragment.size != 0 {
			piece(l.fragment.size)
		}
	}
	return true
}
