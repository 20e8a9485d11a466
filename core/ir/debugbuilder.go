package ir

import "cmp"

// A DebugUnit says what a module was compiled from.
type DebugUnit struct {
	File, Directory string
	Producer        string
	// Language is a name in DwarfLanguages. The default, DW_LANG_C99, is one that every debugger shows.
	Language  string
	Optimized bool
}

// A DebugBuilder describes a source program for debuggers. What it makes is complete at once:
// there is nothing to finish. Sizes come from the data layout, so set the target first.
// For anything that it lacks, use Module.DebugNode and Module.SetField.
type DebugBuilder struct {
	// File is the DIFile of what is described from here on. Set it from NewFile.
	File MD

	m         *Module
	unit      MD
	optimized bool
}

// NewDebugBuilder adds a compile unit to the module, and the module flags that debug info needs.
func (m *Module) NewDebugBuilder(u DebugUnit) *DebugBuilder {
	const fullDebug, dwarfVersion = 1, 4
	language, ok := DwarfLanguages.Lookup(cmp.Or(u.Language, "DW_LANG_C99"))
	if !ok || u.File == "" {
		panic("ir: a DebugUnit needs a File, and a Language that is in DwarfLanguages")
	}
	d := &DebugBuilder{m: m, optimized: u.Optimized}
	d.File = d.NewFile(u.File, u.Directory)
	d.unit = m.DistinctDebugNode(DICompileUnit, Fields{
		FieldLanguage: m.Number(language), FieldFile: d.File, FieldProducer: d.text(u.Producer),
		FieldIsOptimized: d.number(uint64(flagIf(u.Optimized, 1))), FieldEmissionKind: m.Number(fullDebug),
	})
	m.AddNamedNodes("llvm.dbg.cu", d.unit)
	m.AddModuleFlag(MergeMax, "Dwarf Version", ConstMD(m.Int(I32, dwarfVersion)))
	m.AddModuleFlag(MergeWarning, "Debug Info Version", ConstMD(m.Int(I32, DebugInfoVersion)))
	return d
}

// text and number leave a field out if it has its default.
func (d *DebugBuilder) text(s string) MD {
	if s == "" {
		return 0
	}
	return d.m.String(s)
}

func (d *DebugBuilder) number(n uint64) MD {
	if n == 0 {
		return 0
	}
	return d.m.Number(n)
}

// declared adds the name and place to a node's fields.
func (d *DebugBuilder) declared(name string, line int, fields Fields) Fields {
	fields[FieldName], fields[FieldFile], fields[FieldLine] = d.text(name), d.File, d.number(uint64(line))
	return fields
}

// appendTo adds an element to the list in a field, which only this builder has made.
func (d *DebugBuilder) appendTo(owner MD, field Field, element MD) {
	if d.m.Field(owner, field) == 0 {
		d.m.SetField(owner, field, d.m.NewNode(Tuple, false))
	}
	d.m.node(d.m.Field(owner, field)).push(element)
}

func (d *DebugBuilder) requireType(t MD, orVoid bool) MD {
	if !d.m.NodeKind(t).IsType() && (t != 0 || !orVoid) {
		panic("ir: debug info needs a type from the DebugBuilder here")
	}
	return t
}

func (d *DebugBuilder) requireScope(scope MD) MD {
	if !d.m.NodeKind(scope).IsLocalScope() {
		panic("ir: debug info needs a scope from DebugBuilder.Function or DebugBuilder.Block here")
	}
	return scope
}

// NewFile returns a source file.
func (d *DebugBuilder) NewFile(name, directory string) MD {
	return d.m.DebugNode(DIFile, Fields{FieldFilename: d.text(name), FieldDirectory: d.text(directory)})
}

func (d *DebugBuilder) bits(t Type) MD { return d.number(8 * d.m.layout.Size(t)) }

// BasicType returns a number or a truth value that is stored as t, with an encoding such as EncodingSigned.
func (d *DebugBuilder) BasicType(name string, t Type, encoding uint64) MD {
	return d.m.DebugNode(DIBasicType, Fields{FieldName: d.text(name), FieldSize: d.bits(t), FieldEncoding: d.number(encoding)})
}

// PointerType returns a pointer to a type, or to void if that is null.
func (d *DebugBuilder) PointerType(to MD) MD {
	return d.m.DebugNode(DIDerivedType, Fields{FieldTag: d.number(TagPointerType), FieldBaseType: d.requireType(to, true), FieldSize: d.bits(Ptr)})
}

// Typedef returns another name for a type.
func (d *DebugBuilder) Typedef(name string, line int, t MD) MD {
	return d.m.DebugNode(DIDerivedType, d.declared(name, line, Fields{FieldTag: d.number(TagTypedef), FieldBaseType: d.requireType(t, true)}))
}

// ArrayType returns an array of elem that is stored as the array type t.
func (d *DebugBuilder) ArrayType(t Type, elem MD) MD {
	m := d.m
	if m.Kind(t) != KindArray {
		panic("ir: DebugBuilder.ArrayType needs an array type")
	}
	return m.DebugNode(DICompositeType, Fields{
		FieldTag: d.number(TagArrayType), FieldBaseType: d.requireType(elem, false), FieldSize: d.bits(t),
		FieldElements: m.Node(Tuple, m.DebugNode(DISubrange, Fields{FieldCount: m.Number(m.Len(t))})),
	})
}

// A DebugStruct is a record whose members are being described.
type DebugStruct struct {
	// Type may be used at once, also by the record's own members.
	Type MD

	d      *DebugBuilder
	stored Type
}

// StructType returns a record that is stored as the struct type t.
func (d *DebugBuilder) StructType(name string, line int, t Type) DebugStruct {
	if d.m.Kind(t) != KindStruct || !d.m.layout.IsSized(t) {
		panic("ir: DebugBuilder.StructType needs a struct type with a body")
	}
	fields := d.declared(name, line, Fields{FieldTag: d.number(TagStructureType), FieldSize: d.bits(t)})
	return DebugStruct{d.m.DistinctDebugNode(DICompositeType, fields), d, t}
}

// AddMember describes a field of the struct, by its index.
func (s DebugStruct) AddMember(field int, name string, line int, t MD) {
	d, stored := s.d, s.d.m.Member(s.stored, uint64(field))
	if stored == 0 {
		panic("ir: member " + name + " has an index that its struct does not have")
	}
	d.appendTo(s.Type, FieldElements, d.m.DebugNode(DIDerivedType, d.declared(name, line, Fields{
		FieldTag: d.number(TagMember), FieldScope: s.Type, FieldBaseType: d.requireType(t, false),
		FieldSize: d.bits(stored), FieldOffset: d.number(8 * d.m.layout.FieldOffset(s.stored, field)),
	})))
}

// An Enumerator is a named value of an enumeration.
type Enumerator struct {
	Name  string
	Value int64
}

// EnumType returns an enumeration whose values have the basic type base.
func (d *DebugBuilder) EnumType(name string, line int, base MD, values ...Enumerator) MD {
	m := d.m
	elements := make([]MD, len(values))
	for n, e := range values {
		elements[n] = m.DebugNode(DIEnumerator, Fields{FieldName: d.text(e.Name), FieldValue: m.Number(uint64(e.Value))})
	}
	t := m.DebugNode(DICompositeType, d.declared(name, line, Fields{
		FieldTag: d.number(TagEnumerationType), FieldBaseType: d.requireType(base, false),
		FieldSize: m.Field(base, FieldSize), FieldElements: m.Node(Tuple, elements...),
	}))
	d.appendTo(d.unit, FieldEnums, t)
	return t
}

// FunctionType returns the type of a function. A null result is void.
func (d *DebugBuilder) FunctionType(result MD, params ...MD) MD {
	types := []MD{d.requireType(result, true)}
	for _, param := range params {
		types = append(types, d.requireType(param, false))
	}
	return d.m.DebugNode(DISubroutineType, Fields{FieldTypes: d.m.Node(Tuple, types...)})
}

// Function describes a function that is defined here, and returns the scope of its body.
// From then on, give its builder a location: a call with none is broken debug info.
func (d *DebugBuilder) Function(f *Function, name string, line int, t MD) MD {
	m := d.m
	if m.NodeKind(t) != DISubroutineType {
		panic("ir: the debug info of @" + f.name + " needs a type from DebugBuilder.FunctionType")
	}
	flags := SPFlagDefinition | flagIf(f.Linkage.IsLocal(), SPFlagLocalToUnit) | flagIf(d.optimized, SPFlagOptimized)
	fields := d.declared(name, line, Fields{
		FieldScope: d.File, FieldType: t, FieldScopeLine: d.number(uint64(line)),
		FieldFlags: d.number(DIFlagPrototyped), FieldSPFlags: d.number(uint64(flags)), FieldUnit: d.unit,
	})
	if name != f.name {
		fields[FieldLinkageName] = d.text(f.name)
	}
	subprogram := m.DistinctDebugNode(DISubprogram, fields)
	f.Attachments = m.Attach(f.Attachments, AttachDbg, subprogram)
	return subprogram
}

// Block returns a scope inside another.
func (d *DebugBuilder) Block(parent MD, line, column int) MD {
	return d.m.DistinctDebugNode(DILexicalBlock, Fields{
		FieldScope: d.requireScope(parent), FieldFile: d.File, FieldLine: d.number(uint64(line)), FieldColumn: d.number(columnOf(column)),
	})
}

// columnOf returns 0, for unknown, in place of a column that debug info cannot hold.
func columnOf(column int) uint64 {
	if uint64(column) > FormU16.Limit() {
		return 0
	}
	return uint64(column)
}

// Variable returns a local variable, for Builder.Declare or Builder.DebugValue.
func (d *DebugBuilder) Variable(scope MD, name string, line int, t MD) MD {
	return d.Parameter(scope, -1, name, line, t)
}

// Parameter is Variable for the function's parameter n, counted from 0.
func (d *DebugBuilder) Parameter(scope MD, n int, name string, line int, t MD) MD {
	return d.m.DebugNode(DILocalVariable, d.declared(name, line, Fields{
		FieldScope: d.requireScope(scope), FieldType: d.requireType(t, false), FieldArg: d.number(uint64(n + 1)),
	}))
}

// Global describes a global variable.
func (d *DebugBuilder) Global(g *Global, name string, line int, t MD) {
	m := d.m
	variable := m.DistinctDebugNode(DIGlobalVariable, d.declared(name, line, Fields{
		FieldScope: d.unit, FieldType: d.requireType(t, false), FieldIsLocal: d.number(uint64(flagIf(g.Linkage.IsLocal(), 1))),
	}))
	if name != g.name {
		m.SetField(variable, FieldLinkageName, d.text(g.name))
	}
	described := m.DebugNode(DIGlobalVariableExpression, Fields{FieldVar: variable, FieldExpr: m.Expression()})
	g.Attachments = m.Attach(g.Attachments, AttachDbg, described)
	d.appendTo(d.unit, FieldGlobals, described)
}

// SetLocation gives what the builder inserts from here on a place in the source.
func (b *Builder) SetLocation(scope MD, line, column int) {
	if !b.F.Module.NodeKind(scope).IsLocalScope() {
		panic("ir: in @" + b.F.name + ", a location needs a scope from DebugBuilder.Function or DebugBuilder.Block")
	}
	b.Loc = b.F.Module.Location(uint64(line), columnOf(column), scope, 0)
}

// Declare says that a variable lives at an address.
func (b *Builder) Declare(variable MD, address Value) Inst {
	b.requirePointer(OpDbgDeclare, address)
	return b.DebugRecord(OpDbgDeclare, variable, b.F.Module.Expression(), address)
}

// DebugValue says that a variable has a value from here on.
func (b *Builder) DebugValue(variable MD, v Value) Inst {
	return b.DebugRecord(OpDbgValue, variable, b.F.Module.Expression(), v)
}
