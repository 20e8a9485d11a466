package text

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
)

// A numbering gives numbers to what has no name, in the order that the module mentions it.
// Handles play no part in that order, so the text does not depend on which core made what.
type numbering struct {
	m           *ir.Module
	globals     map[*ir.Global]int
	comdats     []*ir.Comdat
	groups      []ir.AttrSet
	groupNumber []uint32 // by AttrSet, plus 1
	nodes       []ir.MD
	nodeNumber  []uint32 // by node, plus 1
	debugOps    [ir.NumOpcodes]bool

	stack []ir.MD
}

func numberGlobals(m *ir.Module) map[*ir.Global]int {
	numbers := map[*ir.Global]int{}
	for _, g := range m.Globals() {
		if g.Name() == "" {
			numbers[g] = len(numbers)
		}
	}
	return numbers
}

func numberModule(m *ir.Module) *numbering {
	n := &numbering{
		m: m, globals: numberGlobals(m), groupNumber: make([]uint32, m.NumAttrSets()),
		nodes: make([]ir.MD, 0, m.NumNodes()), nodeNumber: make([]uint32, m.NumNodes()),
	}
	seen := make(map[*ir.Comdat]bool, len(m.Functions()))
	for _, g := range m.Globals() {
		if g.Comdat != nil && !seen[g.Comdat] {
			seen[g.Comdat], n.comdats = true, append(n.comdats, g.Comdat)
		}
		n.addGroup(g.Attrs)
		if g.Function() == nil {
			n.addAttachments(g.Attachments)
		}
	}
	for _, named := range m.Named {
		for _, md := range named.Nodes {
			n.addNode(md)
		}
	}
	for _, f := range m.Functions() {
		f.MakeNamesUnique() // here, because a blockaddress in any other function may print a name
		n.addFunction(f)
	}
	return n
}

func (n *numbering) addGroup(list ir.AttrList) {
	if set := n.m.FunctionAttrs(list); set != 0 && n.groupNumber[set] == 0 {
		n.groups = append(n.groups, set)
		n.groupNumber[set] = uint32(len(n.groups))
	}
}

func (n *numbering) addFunction(f *ir.Function) {
	n.addAttachments(f.Attachments)
	for i := range f.AllInsts() {
		info := f.Info(i)
		if info.Op.IsCall() || info.Op.IsDebug() || info.Op.IsPad() {
			n.debugOps[info.Op] = true
			if !info.Op.IsDebug() || n.m.Dialect.DebugIntrinsics {
				n.addGroup(info.Attrs)
			}
			for _, v := range f.Operands(i) {
				if v.Kind() == ir.ValueMetadata {
					n.addNode(v.MD())
				}
			}
		}
		n.addNode(info.Loc)
		if info.Attachments != 0 {
			n.addAttachments(info.Attachments)
		}
	}
}

func (n *numbering) addAttachments(list ir.Attachments) {
	for _, a := range n.m.AttachmentsOf(list) {
		n.addNode(a.Node)
	}
}

func (n *numbering) isNew(md ir.MD) bool { return md.IsNode() && n.nodeNumber[md] == 0 }

func (n *numbering) addNode(md ir.MD) {
	if n.isNew(md) {
		n.addGraph(md)
	}
}

func (n *numbering) addGraph(root ir.MD) {
	stack := append(n.stack, root)
	for len(stack) > 0 {
		md := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		kind := n.m.NodeKind(md)
		if n.nodeNumber[md] != 0 || kind == ir.DIExpression { // expressions are written in place
			continue
		}
		n.nodes = append(n.nodes, md)
		n.nodeNumber[md] = uint32(len(n.nodes))
		operands := n.m.NodeOperands(md)
		if kind == ir.GenericDINode { // and so is its list
			operands = n.m.NodeOperands(n.m.Field(md, ir.FieldOperands))
		}
		for _, operand := range slices.Backward(operands) {
			if n.isNew(operand) {
				stack = append(stack, operand)
			}
		}
	}
	n.stack = stack
}
