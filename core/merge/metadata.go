package merge

import (
	"sync"

	"github.com/tenon/tenon/core/ir"
)

// metadataTables are an input's state for moving metadata. Equal nodes of different inputs become
// one, so a node that is not distinct is made after its operands. A distinct one gets its handle
// first and its operands later, which also ends most cycles.
type metadataTables struct {
	nodes, strings []ir.MD
	unfilled       []ir.MD // nodes of the input that have only a handle in the result
	visits         []visit
	operands       []ir.MD

	identified []ir.MD // the composite types that other inputs may define too
	shared     map[ir.MD]*sharedType
}

// A visit is a node whose operands are being translated.
type visit struct {
	node ir.MD
	next int
}

// visiting marks a node on the stack of visits. It is no node's handle.
const visiting = ^ir.MD(0)

func (in *input) metadata(md ir.MD) ir.MD {
	switch md.Kind() {
	case ir.MDNode:
		if in.nodes[md] == 0 {
			in.translateGraph(md)
		}
		return in.nodes[md]
	case ir.MDString:
		if in.strings[md.Index()] == 0 {
			in.strings[md.Index()] = in.out.String(in.m.StringOf(md))
		}
		return in.strings[md.Index()]
	case ir.MDConst:
		return ir.ConstMD(in.constant(md.Const()))
	case ir.MDNumber:
		return in.out.Number(in.m.NumberOf(md))
	}
	return 0
}

func (in *input) translateGraph(root ir.MD) {
	for in.meet(root); len(in.visits) > 0; {
		top := &in.visits[len(in.visits)-1]
		md, operands := top.node, in.m.NodeOperands(top.node)
		for top.next < len(operands) && (!operands[top.next].IsNode() || in.nodes[operands[top.next]].IsNode()) {
			top.next++
		}
		if top.next < len(operands) {
			in.meet(operands[top.next])
			continue
		}
		in.visits = in.visits[:len(in.visits)-1]
		switch kind := in.m.NodeKind(md); {
		case in.nodes[md] != visiting:
			in.fill(md)
		case kind == ir.DILocation: // no other input has its scope
			in.nodes[md] = in.out.NewNode(kind, false, in.translateOperands(md)...)
		default:
			in.nodes[md] = in.out.Node(kind, in.translateOperands(md)...)
		}
	}
}

// meet gives a node its handle, or starts a visit that will.
func (in *input) meet(md ir.MD) {
	switch {
	case in.nodes[md] == visiting: // a cycle, so this node is not merged with any other
		in.nodes[md] = in.load.ReserveNodes(1)
	case in.m.NodeKind(md) == ir.DICompositeType && in.shared[md] != nil:
		in.nodes[md] = in.needType(in.shared[md])
	case in.m.IsDistinct(md):
		in.nodes[md], in.unfilled = in.load.ReserveNodes(1), append(in.unfilled, md)
	default:
		in.nodes[md], in.visits = visiting, append(in.visits, visit{node: md})
	}
}

// translateOperands takes a node whose operands all have handles. The result is good until the next call.
func (in *input) translateOperands(md ir.MD) []ir.MD {
	in.operands = in.operands[:0]
	for _, operand := range in.m.NodeOperands(md) {
		in.operands = append(in.operands, in.metadata(operand))
	}
	return in.operands
}

func (in *input) fill(md ir.MD) {
	in.load.DefineNode(in.nodes[md], in.m.NodeKind(md), in.m.IsDistinct(md), in.translateOperands(md), -1)
}

func (in *input) fillNodes() {
	for len(in.unfilled) > 0 {
		md := in.unfilled[len(in.unfilled)-1]
		in.unfilled = in.unfilled[:len(in.unfilled)-1]
		for _, operand := range in.m.NodeOperands(md) {
			if operand.IsNode() {
				in.metadata(operand)
			}
		}
		in.fill(md)
	}
}

// A sharedType is the one description that the result has of a C++ or Rust type. Composite types
// with the same identifier are the same type, and the first definition stands for all.
type sharedType struct {
	from   *input
	node   ir.MD
	once   sync.Once
	result ir.MD
}

func (in *input) needType(t *sharedType) ir.MD {
	t.once.Do(func() {
		t.result = in.load.ReserveNodes(1)
		t.from.request(task{shared: t})
	})
	return t.result
}

// findSharedTypes leaves out the types that are local to a function, as each belongs to one copy of its subprogram.
func (in *input) findSharedTypes() {
	m := in.m
	for md := range ir.MD(len(in.nodes)) {
		if m.NodeKind(md) != ir.DICompositeType || m.StringField(md, ir.FieldIdentifier) == "" {
			continue
		}
		scope := m.Field(md, ir.FieldScope)
		for depth := 0; m.NodeKind(scope).IsType() && depth < ir.MaxNesting; depth++ {
			scope = m.Field(scope, ir.FieldScope)
		}
		if !m.NodeKind(scope).IsLocalScope() {
			in.identified = append(in.identified, md)
		}
	}
}

func (j *join) resolveSharedTypes() {
	type key struct {
		identifier string
		tag        uint64
	}
	isDeclaration := func(in *input, md ir.MD) bool { return in.m.NumberField(md, ir.FieldFlags)&ir.DIFlagFwdDecl != 0 }
	types := map[key]*sharedType{}
	for _, in := range j.inputs {
		in.shared = make(map[ir.MD]*sharedType, len(in.identified))
		for _, md := range in.identified {
			k := key{in.m.StringField(md, ir.FieldIdentifier), in.m.NumberField(md, ir.FieldTag)}
			t := types[k]
			if t == nil {
				t = &sharedType{from: in, node: md}
				types[k] = t
			} else if isDeclaration(t.from, t.node) && !isDeclaration(in, md) {
				t.from, t.node = in, md
			}
			in.shared[md] = t
		}
	}
}
