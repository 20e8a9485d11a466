package dwarf

import (
	"cmp"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A describer makes entries of the nodes that have no code: types, namespaces, declarations and
// global variables. A node gets its entry when something refers to it, and its attributes later,
// so that no chain of types makes a deep recursion.
type describer struct {
	tree
	m     *ir.Module
	files *fileTable
	isC   bool

	entryOf []entryID // by node
	touched []ir.MD
	origins map[ir.MD]entryID // for each inlined subprogram
	pending []pendingNode
	scratch Part
}

type pendingNode struct {
	node ir.MD
	id   entryID
	// adopted says that the entry has its parent. If not, that comes from its scope.
	adopted bool
}

func (d *describer) begin(m *ir.Module, files *fileTable) {
	d.reset()
	for _, node := range d.touched {
		d.entryOf[node.Index()] = 0
	}
	if d.m, d.files, d.touched, d.origins = m, files, d.touched[:0], map[ir.MD]entryID{}; d.entryOf == nil {
		d.entryOf = make([]entryID, m.NumNodes())
	}
}

func (d *describer) finish(info, abbreviations *Part) {
	for n := 0; n < len(d.pending); n++ {
		d.describe(d.pending[n])
	}
	d.pending = d.pending[:0]
	d.encode(info, abbreviations)
}

// claim gives a node a new entry, which the caller describes.
func (d *describer) claim(node ir.MD) entryID {
	id := d.add()
	d.remember(node, id)
	return id
}

func (d *describer) remember(node ir.MD, id entryID) {
	d.entryOf[node.Index()], d.touched = id, append(grow.Room(d.touched, 1), node)
}

// entry returns that of a node, or 0 for metadata that has none. A new one goes below parent, unless that is 0.
func (d *describer) entry(node ir.MD, parent entryID) entryID {
	if !node.IsNode() {
		return 0
	}
	if id := d.entryOf[node.Index()]; id != 0 || tagOf(d.m, node) == 0 {
		return id
	}
	id := d.claim(node)
	if d.pending = append(grow.Room(d.pending, 1), pendingNode{node, id, parent != 0}); parent != 0 {
		d.adopt(parent, id)
	}
	return id
}

func (d *describer) link(at attribute, node ir.MD) { d.refer(at, d.entry(node, 0)) }

// origin returns the entry that an inlined call names its function by. Unlike that of a definition, it has no code.
func (d *describer) origin(subprogram ir.MD) entryID {
	if d.origins[subprogram] == 0 {
		d.origins[subprogram] = d.add()
		d.pending = append(d.pending, pendingNode{subprogram, d.origins[subprogram], false})
	}
	return d.origins[subprogram]
}

// parentOf returns the entry that a node's belongs below. A definition that has a declaration is at the top.
func (d *describer) parentOf(n ir.NodeView) entryID {
	scope := n.Field(ir.FieldScope)
	if n.Field(ir.FieldDeclaration) != 0 {
		return root
	}
	if d.m.NodeKind(scope).IsLocalScope() {
		scope = d.m.SubprogramOf(scope)
	}
	return cmp.Or(d.entry(scope, 0), root)
}

// tagOf returns the tag of a node that can be described without its parent's help, or 0.
func tagOf(m *ir.Module, node ir.MD) uint64 {
	switch tag := m.NumberField(node, ir.FieldTag); m.NodeKind(node) {
	case ir.DIBasicType, ir.DIFixedPointType:
		return cmp.Or(tag, ir.TagBaseType)
	case ir.DIDerivedType, ir.DICompositeType:
		return tag
	case ir.DIStringType:
		return tagStringType
	case ir.DISubrangeType:
		return tagSubrange
	case ir.DISubroutineType:
		return tagSubroutineType
	case ir.DISubprogram:
		return tagSubprogram
	case ir.DINamespace:
		return tagNamespace
	case ir.DIModule:
		return tagModule
	default:
		return 0
	}
}

func (d *describer) describe(p pendingNode) {
	m, n := d.m, d.m.View(p.node)
	if !p.adopted {
		d.adopt(d.parentOf(n), p.id)
	}
	tag := tagOf(m, p.node)
	d.open(p.id, tag)
	switch n.Kind {
	case ir.DISubprogram:
		d.subprogram(n)
		if m.NumberOf(n.Field(ir.FieldSPFlags))&ir.SPFlagDefinition != 0 {
			d.unsigned(atInline, 1)
			d.close()
			return
		}
		d.flag(atDeclaration, true)
		d.close()
		d.parameters(p.id, n.Field(ir.FieldType))
	case ir.DISubroutineType:
		d.flag(atPrototyped, true)
		d.result(p.node)
		d.close()
		d.parameters(p.id, p.node)
	default:
		d.typeAttributes(n, tag, p.id)
		d.close()
		d.elements(n, tag, p.id)
	}
}

// declared adds the name of a node, and its place in the source.
func (d *describer) declared(n ir.NodeView) {
	d.text(atName, d.m.StringOf(n.Field(ir.FieldName)))
	if line := d.m.NumberOf(n.Field(ir.FieldLine)); line != 0 {
		d.unsigned(atDeclFile, d.files.number(n.Field(ir.FieldFile)))
		d.unsigned(atDeclLine, line)
	}
	flags := d.m.NumberOf(n.Field(ir.FieldFlags))
	d.flag(atArtificial, flags&ir.DIFlagArtificial != 0)
	// IR counts private, protected and public from 1, and DWARF the other way.
	d.optional(atAccessibility, -flags&flagAccess)
}

// linkageName adds a mangled name. In C there are none, and gdb would show a symbol's name in place of the source's.
func (d *describer) linkageName(n ir.NodeView) {
	if !d.isC {
		d.text(atLinkageName, d.m.StringOf(n.Field(ir.FieldLinkageName)))
	}
}

// subprogram adds what the declaration and the definition of a function have in common.
func (d *describer) subprogram(n ir.NodeView) {
	m := d.m
	flags := m.NumberOf(n.Field(ir.FieldSPFlags))
	d.declared(n)
	d.link(atSpecification, n.Field(ir.FieldDeclaration))
	d.linkageName(n)
	d.result(n.Field(ir.FieldType))
	d.flag(atPrototyped, m.NumberOf(n.Field(ir.FieldFlags))&ir.DIFlagPrototyped != 0)
	d.flag(atExternal, flags&ir.SPFlagLocalToUnit == 0)
	d.flag(atMainSubprogram, flags&spFlagMain != 0)
	if flags&spFlagVirtuality != 0 {
		d.unsigned(atVirtuality, flags&spFlagVirtuality)
		d.startExpression(ir.DwOpConstU).number(m.NumberOf(n.Field(ir.FieldVirtualIndex)))
		d.expression(atVTableLocation, &d.scratch)
		d.link(atContainingType, n.Field(ir.FieldContainingType))
	}
}

func (d *describer) result(signature ir.MD) {
	if types := d.m.NodeOperands(d.m.Field(signature, ir.FieldTypes)); len(types) > 0 {
		d.link(atType, types[0])
	}
}

func (d *describer) parameters(parent entryID, signature ir.MD) {
	types := d.m.NodeOperands(d.m.Field(signature, ir.FieldTypes))
	for _, t := range types[min(1, len(types)):] {
		if t == 0 {
			d.openChild(parent, tagUnspecifiedParameters)
		} else {
			d.openChild(parent, tagFormalParameter)
			d.link(atType, t)
			d.flag(atArtificial, d.m.NumberField(t, ir.FieldFlags)&ir.DIFlagArtificial != 0)
		}
		d.close()
	}
}

// globalVariable describes a DIGlobalVariableExpression. With no global, its value may still be a constant.
func (d *describer) globalVariable(node ir.MD, g *ir.Global) {
	m := d.m
	if m.NodeKind(m.Field(node, ir.FieldVar)) != ir.DIGlobalVariable {
		return
	}
	n, operations := m.View(m.Field(node, ir.FieldVar)), m.Field(node, ir.FieldExpr)
	if n.Field(ir.FieldName) == 0 {
		return // a string literal
	}
	d.openChild(d.parentOf(n), tagVariable)
	d.declared(n)
	d.link(atSpecification, n.Field(ir.FieldDeclaration))
	d.linkageName(n)
	d.link(atType, n.Field(ir.FieldType))
	d.flag(atExternal, m.NumberOf(n.Field(ir.FieldIsLocal)) == 0)
	e := d.startExpression()
	switch {
	case g == nil:
	case g.ThreadLocal == ir.NotThreadLocal:
		e.byte(opAddr)
		e.address(g.Value(), 0)
	default:
		e.byte(opConst8U)
		e.address(g.Value(), 0)
		e.byte(opFormTLSAddress)
	}
	if _, part := fragmentOf(m, operations); !part && (g != nil || isConstant(m, operations)) && appendOperations(e, m, operations) {
		d.expression(atLocation, e)
	}
	d.close()
}

// retain describes what a unit lists though nothing need refer to it.
func (d *describer) retain(unit ir.MD) {
	m := d.m
	for _, field := range [...]ir.Field{ir.FieldEnums, ir.FieldRetainedTypes} {
		for _, node := range m.NodeOperands(m.Field(unit, field)) {
			if m.NodeKind(node).IsType() {
				d.entry(node, 0)
			}
		}
	}
	for _, node := range m.NodeOperands(m.Field(unit, ir.FieldImports)) {
		if m.NumberField(node, ir.FieldTag) == tagImportedModule && tagOf(m, m.Field(node, ir.FieldEntity)) != 0 {
			d.openChild(d.parentOf(m.View(node)), tagImportedModule)
			d.link(atImport, m.Field(node, ir.FieldEntity))
			d.close()
		}
	}
}
