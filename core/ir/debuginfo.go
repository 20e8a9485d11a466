package ir

import "github.com/tenon/tenon/core/diag"

// Location returns a DILocation.
func (m *Module) Location(line, column uint64, scope, inlinedAt MD) MD {
	var operands [8]MD
	operands[DILocation.Slot(FieldLine)] = m.Number(line)
	if column != 0 {
		operands[DILocation.Slot(FieldColumn)] = m.Number(column)
	}
	operands[DILocation.Slot(FieldScope)] = scope
	operands[DILocation.Slot(FieldInlinedAt)] = inlinedAt
	return m.Node(DILocation, operands[:len(DILocation.Fields())]...)
}

// Expression returns a DIExpression.
func (m *Module) Expression(elements ...uint64) MD {
	operands := make([]MD, 0, 16)
	for _, e := range elements {
		operands = append(operands, m.Number(e))
	}
	return m.Node(DIExpression, operands...)
}

// ExpressionElements returns the numbers of a DIExpression.
func (m *Module) ExpressionElements(md MD) []uint64 {
	var elements []uint64
	for _, operand := range m.NodeOperands(md) {
		elements = append(elements, m.NumberOf(operand))
	}
	return elements
}

// follow steps along a field for as long as more allows, and returns null if that goes in a circle.
func (m *Module) follow(md MD, field Field, more func(MD) bool) MD {
	for mark, steps := MD(0), 1; more(md); steps++ {
		if md == mark {
			return 0
		}
		if steps&(steps-1) == 0 {
			mark = md
		}
		md = m.Field(md, field)
	}
	return md
}

// SubprogramOf returns the subprogram that a scope, location, local variable or label is in, or null.
func (m *Module) SubprogramOf(md MD) MD {
	if !m.NodeKind(md).IsLocalScope() {
		md = m.Field(md, FieldScope)
	}
	md = m.follow(md, FieldScope, func(scope MD) bool {
		kind := m.NodeKind(scope)
		return kind == DILexicalBlock || kind == DILexicalBlockFile
	})
	if m.NodeKind(md) != DISubprogram {
		return 0
	}
	return md
}

// OutermostLocation returns the end of a location's chain of inlining: its place in the function that holds it.
func (m *Module) OutermostLocation(location MD) MD {
	return m.follow(location, FieldInlinedAt, func(l MD) bool { return m.Field(l, FieldInlinedAt) != 0 })
}

// SourcePosition returns the place in the source that a location, variable, label or subprogram names.
func (m *Module) SourcePosition(md MD) diag.Position {
	file := m.Field(md, FieldFile)
	if file == 0 {
		file = m.Field(m.Field(md, FieldScope), FieldFile)
	}
	return diag.Position{
		File:   m.StringField(file, FieldFilename),
		Line:   int(m.NumberField(md, FieldLine)),
		Column: int(m.NumberField(md, FieldColumn)),
	}
}

// Subprogram returns the function's debug info, or null.
func (f *Function) Subprogram() MD { return f.Module.Attached(f.Attachments, AttachDbg) }

// DebugLocations returns the values that a debug record describes its variable with.
func (f *Function) DebugLocations(i Inst) []Value { return f.Operands(i)[f.Op(i).FirstLocation():] }
