package coro

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
)

// variables lets a debugger find a coroutine's variables in its frame. It changes no offset.
type variables struct {
	*plan
	declarations []declaration
	inShared     map[*field][]description
}

// A declaration is a variable whose address follows from the frame's.
type declaration struct {
	variable, location ir.MD
	// path is the DWARF that leads from the frame's address to the variable's.
	path []uint64
	// byPointer says that the frame only holds its address, which the ramp has at hand.
	byPointer bool
}

// collectVariables takes the declarations of variables in the frame out of both functions, for declare to put back.
func collectVariables(p *plan) *variables {
	f, m := p.f, p.m
	v := &variables{plan: p, inShared: map[*field][]description{}}
	subprogram := f.Subprogram()
	if subprogram == 0 {
		return v
	}
	for i := range f.AllInsts() {
		if op := f.Op(i); op != ir.OpDbgDeclare && op != ir.OpDbgDeclareValue || f.Info(i).Flags&ir.ArgList != 0 {
			continue
		}
		path, byPointer, ok := v.pathTo(f.DebugLocations(i)[0])
		own := m.ExpressionElements(f.Operand(i, ir.DbgExpression).MD())
		if !ok || slices.Contains(own, ir.DwOpEntryValue) || slices.Contains(own, ir.DwOpArg) {
			continue
		}
		if f.Op(i) == ir.OpDbgDeclareValue && byPointer {
			path = path[:len(path)-1] // the variable is the value in the field
		}
		switch field := v.fieldBehind(f.DebugLocations(i)[0]); {
		case field == nil || !field.diesInScope():
			v.declarations = append(v.declarations, declaration{f.Operand(i, ir.DbgVariable).MD(), f.Info(i).Loc, append(path, own...), byPointer})
		case !byPointer && (len(own) == 0 || own[0] == ir.DwOpFragment):
			v.note(field, f, i, m.Expression(slices.Concat(path, []uint64{ir.DwOpDeref}, own)...))
		}
		if p.resumed.f.Erase(i); !byPointer {
			f.Erase(i)
		}
	}
	const fullDebug = 1
	if m.NumberField(m.Field(subprogram, ir.FieldUnit), ir.FieldEmissionKind) == fullDebug {
		line := m.NumberField(subprogram, ir.FieldLine)
		frame := m.DebugNode(ir.DILocalVariable, ir.Fields{
			ir.FieldName: m.String("__coro_frame"), ir.FieldScope: subprogram, ir.FieldFile: m.Field(subprogram, ir.FieldFile),
			ir.FieldLine: m.Number(line), ir.FieldType: v.frameType(subprogram), ir.FieldFlags: m.Number(ir.DIFlagArtificial),
		})
		v.declarations = append(v.declarations, declaration{variable: frame, location: m.Location(line, 1, subprogram, 0)})
	}
	return v
}

// fieldBehind returns the field that holds a value, or that a pointer points into, or nil.
func (v *variables) fieldBehind(value ir.Value) *field {
	base, _, _ := analysis.StripOffsets(v.f, value)
	return cmp.Or(v.fieldOf[value], v.fieldOf[base])
}

func plusOffset(path []uint64, offset int64) []uint64 {
	switch {
	case offset < 0:
		return append(path, ir.DwOpConstU, uint64(-offset), ir.DwOpMinus)
	case offset > 0:
		return append(path, ir.DwOpPlusUConst, uint64(offset))
	}
	return path
}

// pathTo returns the DWARF that computes a pointer from the frame's address, and whether that loads it.
func (v *variables) pathTo(pointer ir.Value) (path []uint64, byPointer, ok bool) {
	base, offset, known := analysis.StripOffsets(v.f, pointer)
	if v.fieldOf[pointer] != nil {
		base, offset, known = pointer, 0, true
	}
	switch field := v.fieldOf[base]; {
	case !known || field == nil && base != v.begin.Value():
		return nil, false, false
	case field == nil:
	case field.realignTo != 0:
		path = append(plusOffset(nil, int64(field.Offset+field.realignTo-1)), ir.DwOpConstU, -field.realignTo, ir.DwOpAnd)
	case field.object == nil:
		path, byPointer = append(plusOffset(nil, int64(field.Offset)), ir.DwOpDeref), true
		if offset != 0 {
			return nil, false, false
		}
	default:
		offset += int64(field.Offset)
	}
	return plusOffset(path, offset), byPointer, true
}

// declare describes the frame's variables in one function.
func (v *variables) declare(b *ir.Builder, frame ir.Value, isRamp bool) {
	if len(v.declarations) == 0 {
		return
	}
	location, prefix := v.anchor(b, frame)
	at := *b
	for _, d := range v.declarations {
		if at.Loc = d.location; d.location != 0 && (!isRamp || !d.byPointer) {
			at.DebugRecord(ir.OpDbgDeclare, d.variable, v.m.Expression(slices.Concat(prefix, d.path)...), location)
		}
	}
}

// anchor returns a value that a debugger can find anywhere in the function, and the DWARF from it to the frame's address.
func (v *variables) anchor(b *ir.Builder, frame ir.Value) (ir.Value, []uint64) {
	f, m := b.F, v.m
	if v.abi == Async {
		// The context's register is reused at once, but its value on entry can be recovered.
		var path []uint64
		for at := frame; ; {
			base, offset, known := analysis.StripOffsets(f, at)
			path = append(plusOffset(nil, offset), path...)
			if known && base.Kind() == ir.ValueArg && m.HasAttr(m.ParamAttrs(f.Attrs, base.Index()), ir.AttrSwiftAsync) {
				return base, append([]uint64{ir.DwOpEntryValue, 1}, path...)
			}
			if !known || f.Op(base.Inst()) != ir.OpLoad {
				break
			}
			at, path = f.Operand(base.Inst(), 0), append([]uint64{ir.DwOpDeref}, path...)
		}
	}
	if !f.HasAttr(ir.AttrOptNone) && m.NumberField(v.f.Subprogram(), ir.FieldSPFlags)&ir.SPFlagOptimized != 0 {
		return frame, nil
	}
	// Unoptimised code generation tracks stack slots, and loses registers.
	slot := f.BuildAt(f.Top(f.Entry())).Alloca(f.TypeOf(frame), 0)
	b.Store(frame, b.Named("frame.debug", slot), 0)
	return slot, []uint64{ir.DwOpDeref}
}

// followSpills points the resumed function's debug records at the frame wherever their value is
// only there, and repeats at each resume those that the frame keeps true.
func (v *variables) followSpills() {
	r, f := v.resumed, v.resumed.f
	if v.f.Subprogram() == 0 {
		return
	}
	// only is a variable's first record, or 0 if another says something else. clang describes a parameter twice.
	only := map[ir.MD]ir.Inst{}
	var values []ir.Inst
	for i := range f.AllInsts() {
		if f.Op(i).IsDebug() {
			variable := f.Operand(i, ir.DbgVariable).MD()
			if first, seen := only[variable]; !seen {
				only[variable] = i
			} else if first != 0 && (f.Op(first) != f.Op(i) || !slices.Equal(f.Operands(first), f.Operands(i))) {
				only[variable] = 0
			}
			values = append(values, i)
		}
	}
	for _, i := range values {
		if only[f.Operand(i, ir.DbgVariable).MD()] == i {
			v.repeatAtResumes(i)
		}
		if !r.runs(f.BlockOf(i)) {
			continue
		}
		for n, operand := range f.Operands(i) {
			if !operand.IsLocal() || !r.crosses(operand, ir.Use{User: i, Operand: n}) {
				continue
			}
			if expression := v.frameExpression(i, v.timeline.points[i]+1); expression != 0 && n == f.Op(i).FirstLocation() {
				f.SetOperand(i, ir.DbgExpression, expression.Value())
				f.SetOperand(i, n, r.frame)
			} else if f.Op(i) != ir.OpDbgDeclare || f.Op(operand.Inst()) != ir.OpAlloca {
				f.SetOperand(i, n, v.m.Poison(f.TypeOf(operand)))
			}
		}
	}
}

// frameExpression returns how a dbg_value finds its variable from the frame's address at a point, or null.
func (v *variables) frameExpression(record ir.Inst, point uint32) ir.MD {
	f := v.resumed.f
	if f.Op(record) != ir.OpDbgValue || f.Info(record).Flags&ir.ArgList != 0 {
		return 0
	}
	value, own := f.DebugLocations(record)[0], v.m.ExpressionElements(f.Operand(record, ir.DbgExpression).MD())
	plain := len(own) == 0 || own[0] == ir.DwOpFragment
	path, byPointer, ok := v.pathTo(value)
	field := v.fieldBehind(value)
	switch {
	case !ok || byPointer && (!plain || !covers(v.fieldOf[value].Live, point)):
		return 0
	case !byPointer && !plain && field != nil && field.diesInScope() && !covers(field.Live, point):
		return 0
	case !byPointer && plain:
		path = append(path, ir.DwOpStackValue)
	case !byPointer && own[0] != ir.DwOpDeref:
		return 0
	}
	if byPointer || !plain {
		v.note(field, f, record, 0)
	}
	return v.m.Expression(append(path, own...)...)
}

// repeatAtResumes describes a variable, which has just this one value, at each resume where its value is in the frame.
func (v *variables) repeatAtResumes(record ir.Inst) {
	f := v.resumed.f
	if f.Op(record) != ir.OpDbgValue || len(f.DebugLocations(record)) != 1 {
		return
	}
	base, _, _ := analysis.StripOffsets(v.f, f.DebugLocations(record)[0])
	field := v.fieldOf[base]
	if field == nil {
		return
	}
	for _, r := range field.Live {
		for _, entry := range v.timeline.entriesIn(r) {
			if expression := v.frameExpression(record, entry.point); expression != 0 && v.timeline.dom.Dominates(f.BlockOf(record), entry.block) {
				b := f.BuildAt(f.Start(entry.block))
				b.Loc = f.Info(record).Loc
				b.DebugRecord(ir.OpDbgValue, f.Operand(record, ir.DbgVariable).MD(), expression, v.resumed.frame)
			}
		}
	}
}
