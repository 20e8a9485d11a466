package transform

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A DebugRemapper moves the debug info of code that was copied from one function onto the
// subprogram of another. It copies each node when it first meets it, and only once.
type DebugRemapper struct {
	m        *ir.Module
	old, new ir.MD
	outlined bool
	// flattened says that some lexical blocks were left out; see maxNewScopes.
	flattened bool
	memo      map[ir.MD]ir.MD
	chain     []ir.MD
	operands  []ir.MD
}

// CloneDebugInfo gives the function to a subprogram like that of from, with its own linkage name,
// and returns the remapper onto it. If from has no subprogram, to gets none.
// The subprogram is new, so its fields may be set.
func CloneDebugInfo(from, to *ir.Function) *DebugRemapper {
	m := from.Module
	r := &DebugRemapper{m: m, old: from.Subprogram(), memo: map[ir.MD]ir.MD{}}
	if r.old == 0 {
		return r
	}
	r.attach(to, m.CopyNode(r.old))
	name := m.String(to.Name())
	m.SetField(r.new, ir.FieldLinkageName, name)
	if declaration := m.Field(r.old, ir.FieldDeclaration); declaration != 0 {
		m.SetField(r.new, ir.FieldDeclaration, r.with(declaration, ir.FieldLinkageName, name))
	}
	if list := m.Field(r.old, ir.FieldRetainedNodes); list != 0 {
		var retained []ir.MD
		for _, node := range m.NodeOperands(list) {
			// A local type stays with the original, where the types of variables refer to it.
			if !m.NodeKind(node).IsType() {
				retained = append(retained, r.scoped(node))
			}
		}
		m.SetField(r.new, ir.FieldRetainedNodes, m.Node(ir.Tuple, retained...))
	}
	return r
}

// OutlineDebugInfo is CloneDebugInfo for a function that holds a part of from, which starts at a
// line. The subprogram is artificial and has no parameters: those of from become variables.
func OutlineDebugInfo(from, to *ir.Function, line uint64) *DebugRemapper {
	m := from.Module
	r := &DebugRemapper{m: m, old: from.Subprogram(), outlined: true, memo: map[ir.MD]ir.MD{}}
	if r.old == 0 {
		return r
	}
	name, file, empty := m.String(to.Name()), m.Field(r.old, ir.FieldFile), m.Node(ir.Tuple)
	if file == 0 {
		line = 0
	}
	flags := m.NumberField(r.old, ir.FieldSPFlags)&ir.SPFlagOptimized | ir.SPFlagDefinition | ir.SPFlagLocalToUnit
	r.attach(to, m.DistinctDebugNode(ir.DISubprogram, ir.Fields{
		ir.FieldName: name, ir.FieldLinkageName: name, ir.FieldScope: file, ir.FieldFile: file,
		ir.FieldLine: m.Number(line), ir.FieldScopeLine: m.Number(line),
		ir.FieldType:  m.Node(ir.DISubroutineType, 0, 0, empty),
		ir.FieldFlags: m.Number(ir.DIFlagArtificial), ir.FieldSPFlags: m.Number(flags),
		ir.FieldUnit: m.Field(r.old, ir.FieldUnit), ir.FieldRetainedNodes: empty,
		ir.FieldKeyInstructions: m.Field(r.old, ir.FieldKeyInstructions),
	}))
	return r
}

func (r *DebugRemapper) attach(to *ir.Function, subprogram ir.MD) {
	r.new, r.memo[r.old] = subprogram, subprogram
	to.Attachments = r.m.Attach(to.Attachments, ir.AttachDbg, subprogram)
}

// with returns a node like md but for one field.
func (r *DebugRemapper) with(md ir.MD, field ir.Field, value ir.MD) ir.MD {
	m := r.m
	if m.Field(md, field) == value {
		return md
	}
	kind := m.NodeKind(md)
	r.operands = append(r.operands[:0], m.NodeOperands(md)...)
	r.operands[kind.Slot(field)] = value
	if r.outlined && kind == ir.DILocalVariable {
		r.operands[kind.Slot(ir.FieldArg)] = 0
	}
	// The new subprogram is a part of every copy, so there is no equal node to look for.
	return m.NewNode(kind, m.IsDistinct(md), r.operands...)
}

// link returns the field that leads from a node towards the subprogram of the function that holds it.
func (r *DebugRemapper) link(md ir.MD) ir.Field {
	switch r.m.NodeKind(md) {
	case ir.DILocation:
		if r.m.Field(md, ir.FieldInlinedAt) != 0 {
			return ir.FieldInlinedAt
		}
		return ir.FieldScope
	case ir.DILexicalBlock, ir.DILexicalBlockFile, ir.DILocalVariable, ir.DILabel, ir.DIImportedEntity:
		return ir.FieldScope
	}
	return ir.FieldNone
}

// maxNewScopes is how many lexical blocks around outlined code are copied. Those further out merge
// into the subprogram, or n regions that are nested n deep would each copy n blocks.
const maxNewScopes = 32

// variable is scoped for a debug record's variable or label, once all locations are remapped. One
// from a block that was left out moves to the subprogram, where a debugger still finds it.
func (r *DebugRemapper) variable(md ir.MD) ir.MD {
	if r.flattened && r.memo[md] == 0 && r.memo[r.m.Field(md, ir.FieldScope)] == 0 {
		r.memo[md] = r.with(md, ir.FieldScope, r.new)
	}
	return r.scoped(md)
}

// scoped returns what stands in the new subprogram for a location, scope, variable or label of
// the old one. Any other metadata, and what is remapped already, is returned as it is.
func (r *DebugRemapper) scoped(md ir.MD) ir.MD {
	if r.old == 0 {
		return md
	}
	for blocks := 0; ; {
		if done, ok := r.memo[md]; ok {
			md = done
			break
		}
		field := r.link(md)
		if field == ir.FieldNone {
			break
		}
		if r.outlined && r.m.NodeKind(md) == ir.DILexicalBlock {
			if blocks++; blocks > maxNewScopes {
				md, r.flattened = r.new, true
				break
			}
		}
		r.memo[md] = md // ends the walk if the chain is a circle
		r.chain = append(r.chain, md)
		md = r.m.Field(md, field)
	}
	for len(r.chain) > 0 {
		node := grow.Pop(&r.chain)
		md = r.with(node, r.link(node), md)
		r.memo[node] = md
	}
	return md
}

// identity returns the copy of a loop's node or of an assignment ID.
func (r *DebugRemapper) identity(md ir.MD) ir.MD {
	if done, ok := r.memo[md]; ok || !md.IsNode() {
		return done
	}
	made := r.m.CopyNode(md)
	r.memo[md], r.memo[made] = made, made
	for n, operand := range r.m.NodeOperands(md) {
		if operand == md {
			r.m.SetNodeOperand(made, n, made)
		} else {
			r.m.SetNodeOperand(made, n, r.scoped(operand))
		}
	}
	return made
}

// remapInst remaps an instruction's loop metadata and assignment ID, and a debug record's variable or label.
func (r *DebugRemapper) remapInst(f *ir.Function, i ir.Inst) {
	info := f.Info(i)
	// An inlined variable belongs to the callee, even where a function is inlined in itself.
	if info.Op.IsDebug() && r.m.Field(info.Loc, ir.FieldInlinedAt) == 0 {
		f.SetOperand(i, ir.DbgVariable, r.variable(f.Operand(i, ir.DbgVariable).MD()).Value())
	}
	if info.Op == ir.OpDbgAssign {
		f.SetOperand(i, ir.DbgAssignID, r.identity(f.Operand(i, ir.DbgAssignID).MD()).Value())
	}
	for _, attachment := range r.m.AttachmentsOf(info.Attachments) {
		if attachment.Kind == ir.AttachLoop || attachment.Kind == ir.AttachAssignID {
			f.Attach(i, attachment.Kind, r.identity(attachment.Node))
		}
	}
}

// RemapBody moves the debug info of each instruction of a function onto the new subprogram. Erase what is not needed first.
func (r *DebugRemapper) RemapBody(f *ir.Function) {
	var old, remapped ir.MD // neighbours often share a location
	for i := range f.AllInsts() {
		info := f.Info(i)
		if info.Loc != old {
			old, remapped = info.Loc, r.scoped(info.Loc)
		}
		info.Loc = remapped
	}
	for i := range f.AllInsts() {
		if info := f.Info(i); info.Attachments != 0 || info.Op.IsDebug() {
			r.remapInst(f, i)
		}
	}
}
