package coro

import (
	"slices"
	"strconv"

	"github.com/tenon/tenon/core/ir"
)

// variableOf returns the source variable that a field holds all of, or null.
func variableOf(p *plan, field *field) ir.MD {
	f := p.original
	if field.value == 0 || int(field.value.Inst()) >= f.NumInsts() {
		return 0
	}
	var found ir.MD
	for use := range f.AllUses(field.value) {
		op := f.Op(use.User)
		if !op.IsDebug() || f.Info(use.User).Flags&ir.ArgList != 0 {
			continue
		}
		expression := p.m.ExpressionElements(f.Operand(use.User, ir.DbgExpression).MD())
		inMemory := len(expression) == 0 && (op == ir.OpDbgDeclare || op == ir.OpDbgAssign && use.Operand == ir.DbgAddress) ||
			slices.Equal(expression, []uint64{ir.DwOpDeref})
		if field.object != nil && !inMemory || field.object == nil && (inMemory || len(expression) > 0) {
			continue
		}
		// The coroutine's own variable says more than a parameter of something inlined.
		if variable := f.Operand(use.User, ir.DbgVariable).MD(); p.m.Field(f.Info(use.User).Loc, ir.FieldInlinedAt) == 0 {
			return variable
		} else if found == 0 {
			found = variable
		}
	}
	return found
}

// frameType describes the frame as a struct. It leaves out the fields that share bytes, as it cannot say which of them is live.
func (v *variables) frameType(subprogram ir.MD) ir.MD {
	m := v.m
	file, line := m.Field(subprogram, ir.FieldFile), m.Field(subprogram, ir.FieldLine)
	frame := m.DistinctDebugNode(ir.DICompositeType, ir.Fields{
		ir.FieldTag: m.Number(ir.TagStructureType), ir.FieldName: m.String(v.f.Name() + ".coro_frame_ty"), ir.FieldFile: file,
		ir.FieldLine: line, ir.FieldSize: m.Number(8 * v.size), ir.FieldFlags: m.Number(ir.DIFlagArtificial),
	})
	var members []ir.MD
	taken := map[string]bool{}
	for n, field := range fieldsByOffset(v.fields) {
		if field.shared {
			continue
		}
		name, t := v.debugMember(field)
		if name == "" {
			name = "__" + string(field.kind)
		}
		if taken[name] || name == "__"+string(field.kind) && field.kind != PromiseField {
			name += "_" + strconv.Itoa(n)
		}
		taken[name] = true
		members = append(members, m.DebugNode(ir.DIDerivedType, ir.Fields{
			ir.FieldTag: m.Number(ir.TagMember), ir.FieldName: m.String(name), ir.FieldScope: frame, ir.FieldFile: file, ir.FieldLine: line,
			ir.FieldBaseType: t, ir.FieldSize: m.Number(8 * field.Size), ir.FieldOffset: m.Number(8 * field.Offset),
		}))
	}
	m.SetField(frame, ir.FieldElements, m.Node(ir.Tuple, members...))
	return frame
}

func (v *variables) debugMember(field *field) (name string, t ir.MD) {
	m := v.m
	switch variable := variableOf(v.plan, field); {
	case field.kind == HeaderField:
		return [...]string{"__resume_fn", "__destroy_fn"}[field.Offset/field.Size], v.debugType(ir.Ptr, 0)
	case field.kind == IndexField:
		return "__coro_index", v.debugType(v.typeOf(field), 0)
	case field.realignTo != 0:
		return m.StringField(variable, ir.FieldName), v.debugType(m.ArrayType(field.Size, ir.I8), 0)
	case m.Field(variable, ir.FieldType) != 0:
		return m.StringField(variable, ir.FieldName), m.Field(variable, ir.FieldType)
	}
	return "", v.debugType(v.typeOf(field), 0)
}

// debugType derives a type for a debugger from one of the IR. Past some depth, it is only bytes.
func (v *variables) debugType(t ir.Type, depth int) ir.MD {
	const maxDepth, maxFields = 3, 32
	m, layout := v.m, v.m.Layout()
	size := m.Number(8 * layout.Size(t))
	basic := func(name string, encoding uint64) ir.MD {
		return m.DebugNode(ir.DIBasicType, ir.Fields{ir.FieldName: m.String(name), ir.FieldSize: size, ir.FieldEncoding: m.Number(encoding)})
	}
	switch kind := m.Kind(t); {
	case t == ir.I1:
		return basic("__bool", ir.EncodingBoolean)
	case kind == ir.KindInt:
		return basic("__int_"+strconv.Itoa(m.Bits(t)), ir.EncodingSigned)
	case kind == ir.KindFloat:
		return basic("__"+t.Keyword(), ir.EncodingFloat)
	case kind == ir.KindPointer:
		return m.DebugNode(ir.DIDerivedType, ir.Fields{ir.FieldTag: m.Number(ir.TagPointerType), ir.FieldSize: size})
	case kind == ir.KindStruct && depth < maxDepth && len(m.Fields(t)) <= maxFields:
		var members []ir.MD
		for n, member := range m.Fields(t) {
			members = append(members, m.DebugNode(ir.DIDerivedType, ir.Fields{
				ir.FieldTag: m.Number(ir.TagMember), ir.FieldName: m.String("__" + strconv.Itoa(n)), ir.FieldBaseType: v.debugType(member, depth+1),
				ir.FieldSize: m.Number(8 * layout.Size(member)), ir.FieldOffset: m.Number(8 * layout.FieldOffset(t, n)),
			}))
		}
		return m.DebugNode(ir.DICompositeType, ir.Fields{ir.FieldTag: m.Number(ir.TagStructureType), ir.FieldSize: size, ir.FieldElements: m.Node(ir.Tuple, members...)})
	}
	count, elem := layout.Size(t), ir.I8
	if m.Kind(t) == ir.KindArray && depth < maxDepth {
		count, elem = m.Len(t), m.Elem(t)
	}
	return m.DebugNode(ir.DICompositeType, ir.Fields{
		ir.FieldTag: m.Number(ir.TagArrayType), ir.FieldBaseType: v.debugType(elem, depth+1), ir.FieldSize: size,
		ir.FieldElements: m.Node(ir.Tuple, m.DebugNode(ir.DISubrange, ir.Fields{ir.FieldCount: m.Number(count)})),
	})
}
