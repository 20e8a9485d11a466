package bindgen

import (
	"debug/dwarf"
	"fmt"
	"path"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/native/cdecl"
)

// A moduleSource reads the metadata of an IR module as a cdecl.Source.
type moduleSource struct {
	*ir.Module
	parameterNames map[ir.MD]map[uint64]string // by subprogram, and position from 1
}

// readModule returns what a module's debug info says of its definitions.
func readModule(m *ir.Module, pointerSize int64) (*cdecl.Unit, error) {
	s := moduleSource{m, map[ir.MD]map[uint64]string{}}
	r, u := cdecl.NewReader(s.entryAt, pointerSize), new(cdecl.Unit)
	for _, g := range m.Globals() {
		node := s.describe(g)
		if node == 0 {
			continue
		}
		t, err := r.Type(cdecl.Ref(node))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", g.Name(), err)
		}
		u.Declarations = append(u.Declarations, cdecl.Declaration{Name: m.StringField(node, ir.FieldName), Symbol: g.Name(), Type: t, Defined: true})
	}
	for _, unit := range m.NamedNodes("llvm.dbg.cu") {
		for _, field := range []ir.Field{ir.FieldEnums, ir.FieldRetainedTypes} {
			for _, node := range m.NodeOperands(m.Field(unit, field)) {
				t, err := r.Type(cdecl.Ref(node))
				if err != nil {
					return nil, err
				}
				u.Types = append(u.Types, t)
			}
		}
		u.Macros = append(u.Macros, s.macros(unit)...)
	}
	return u, r.Finish()
}

// describe returns the subprogram or variable that describes a definition which C could use, or null.
func (s moduleSource) describe(g *ir.Global) ir.MD {
	if g.IsDeclaration() || g.Linkage.IsLocal() {
		return 0
	}
	f := g.Function()
	if f == nil {
		return s.Field(s.Attached(g.Attachments, ir.AttachDbg), ir.FieldVar)
	}
	const fullDebug = 1
	node := f.Subprogram()
	unit := s.Field(node, ir.FieldUnit)
	asC, _ := cdecl.PassesAsC(int64(s.NumberField(unit, ir.FieldLanguage)))
	if !asC || f.CallConv != 0 || s.NumberField(unit, ir.FieldEmissionKind) != fullDebug || s.Field(node, ir.FieldType) == 0 {
		return 0
	}
	names := map[uint64]string{}
	note := func(variable ir.MD) {
		if s.NodeKind(variable) == ir.DILocalVariable && s.Field(variable, ir.FieldScope) == node {
			names[s.NumberField(variable, ir.FieldArg)] = s.StringField(variable, ir.FieldName)
		}
	}
	for _, variable := range s.NodeOperands(s.Field(node, ir.FieldRetainedNodes)) {
		note(variable)
	}
	for i := range f.AllInsts() {
		if f.Op(i).IsDebug() {
			note(f.Operands(i)[0].MD())
		}
	}
	s.parameterNames[node] = names
	return node
}

func (s moduleSource) fileOf(node ir.MD) string {
	file := s.Field(node, ir.FieldFile)
	if name := s.StringField(file, ir.FieldFilename); name == "" || path.IsAbs(name) {
		return name
	}
	return path.Join(s.StringField(file, ir.FieldDirectory), s.StringField(file, ir.FieldFilename))
}

func (s moduleSource) entryAt(ref cdecl.Ref) (cdecl.Entry, error) {
	node := ir.MD(ref)
	e := s.entry(node)
	switch s.NodeKind(node) {
	case ir.DISubprogram:
		s.addSignature(&e, s.Field(node, ir.FieldType), s.parameterNames[node])
		_, isC := cdecl.PassesAsC(int64(s.NumberField(s.Field(node, ir.FieldUnit), ir.FieldLanguage)))
		e.OldStyle = isC && s.NumberField(node, ir.FieldFlags)&flagPrototyped == 0
	case ir.DISubroutineType:
		s.addSignature(&e, node, nil)
	case ir.DIGlobalVariable:
		e.Tag, e.Type = dwarf.TagVariable, cdecl.Ref(s.Field(node, ir.FieldType))
	default:
		for _, element := range s.NodeOperands(s.Field(node, ir.FieldElements)) {
			e.Children = append(e.Children, s.entry(element))
		}
	}
	return e, nil
}

// Bits of DIFlags.
const flagDeclaration, flagPrototyped, flagVector, flagStatic, flagBitField, flagByValue = 1 << 2, 1 << 8, 1 << 11, 1 << 12, 1 << 19, 1 << 22

func (s moduleSource) entry(node ir.MD) cdecl.Entry {
	number := func(field ir.Field) int64 { return int64(s.NumberField(node, field)) }
	flags := number(ir.FieldFlags)
	e := cdecl.Entry{
		Tag: dwarf.Tag(number(ir.FieldTag)), Name: s.StringField(node, ir.FieldName), File: s.fileOf(node), Type: cdecl.Ref(s.Field(node, ir.FieldBaseType)),
		Size: number(ir.FieldSize) / 8, Align: number(ir.FieldAlign) / 8, BitOffset: number(ir.FieldOffset), Encoding: number(ir.FieldEncoding),
		Declaration: flags&(flagDeclaration|flagStatic) != 0, Vector: flags&flagVector != 0, Trivial: flags&flagByValue != 0,
	}
	if flags&flagBitField != 0 {
		e.Bits = number(ir.FieldSize)
	}
	switch s.NodeKind(node) {
	case ir.DIEnumerator:
		e.Tag, e.Value = dwarf.TagEnumerator, number(ir.FieldValue)
	case ir.DISubrange:
		e.Tag, e.Value = dwarf.TagSubrangeType, number(ir.FieldCount)
	case ir.DISubprogram:
		e.Tag = dwarf.TagSubprogram
	case ir.DIBasicType:
		if e.Tag == 0 {
			e.Tag = dwarf.TagBaseType
		}
	default:
	}
	return e
}

// addSignature reads a DISubroutineType, whose list has the result first, and a null last if it is variadic.
func (s moduleSource) addSignature(e *cdecl.Entry, node ir.MD, names map[uint64]string) {
	e.Tag = dwarf.TagSubroutineType
	for i, t := range s.NodeOperands(s.Field(node, ir.FieldTypes)) {
		switch {
		case i == 0:
			e.Type = cdecl.Ref(t)
		case t == 0:
			e.Children = append(e.Children, cdecl.Entry{Tag: dwarf.TagUnspecifiedParameters})
		default:
			e.Children = append(e.Children, cdecl.Entry{Tag: dwarf.TagFormalParameter, Name: names[uint64(i)], Type: cdecl.Ref(t)})
		}
	}
}

func (s moduleSource) macros(unit ir.MD) []cdecl.Macro {
	const define = 1
	type list struct {
		nodes []ir.MD
		file  string
	}
	var set cdecl.MacroSet
	seen := map[ir.MD]bool{}
	for stack := []list{{nodes: s.NodeOperands(s.Field(unit, ir.FieldMacros))}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		if len(top.nodes) == 0 {
			stack = stack[:len(stack)-1]
			continue
		}
		node, file := top.nodes[0], top.file
		top.nodes = top.nodes[1:]
		switch name := s.StringField(node, ir.FieldName); {
		case s.NodeKind(node) == ir.DIMacroFile:
			if !seen[node] {
				seen[node], stack = true, append(stack, list{s.NodeOperands(s.Field(node, ir.FieldNodes)), s.fileOf(node)})
			}
		case s.NumberField(node, ir.FieldType) == define:
			set.Define(cdecl.Macro{Text: name + " " + s.StringField(node, ir.FieldValue), File: file})
		default:
			set.Undefine(name)
		}
	}
	return set.Macros()
}
