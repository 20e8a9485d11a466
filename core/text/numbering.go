package text

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tenon/tenon/core/ir"
)

// A numbering gives numbers to what has no name, in the order that the module mentions it.
// Handles play no part in that order, so the text does not depend on which core made what.
type numbering struct {
	m            *ir.Module
	globals      map[*ir.Global]int
	comdats      []*ir.Comdat
	groups       []ir.AttrSet
	groupNumber  []uint32 // by AttrSet, plus 1
	nodes        []ir.MD
	nodeNumber   []uint32 // by node, plus 1
	debugOps     [ir.NumOpcodes]bool
	debugCallees [ir.NumOpcodes]ir.Type // the type of each debug intrinsic's address

	weights []int // for each function and for the end, the weight of those before it
	lead    int   // how much weight to number ahead of printing
	lock    sync.Mutex
	reached atomic.Int64 // how many functions are numbered
	stack   []ir.MD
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
	for op := ir.OpDbgValue; op < ir.NumOpcodes; op++ {
		n.debugCallees[op] = m.PointerType(m.Layout().ProgramAddrSpace)
		if g := m.Lookup(op.DebugIntrinsic()); g != nil {
			n.debugCallees[op] = m.ConstType(g.Value())
		}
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
	n.weights = make([]int, len(m.Functions())+1)
	for i, f := range m.Functions() {
		f.MakeNamesUnique() // here, because a blockaddress in any other function may print a name
		n.weights[i+1] = n.weights[i] + f.Weight()
	}
	return n
}

// reach numbers what the first functions mention, while other cores print those before them.
// It goes on for some way past them, so that the next core to come need not wait.
func (n *numbering) reach(count int) {
	if int(n.reached.Load()) < count {
		n.lock.Lock()
	} else if !n.lock.TryLock() {
		return
	}
	defer n.lock.Unlock()
	functions := n.m.Functions()
	for next := int(n.reached.Load()); next < len(functions) && (next < count || n.weights[next] < n.weights[count]+n.lead); next++ {
		n.addFunction(functions[next])
		n.reached.Store(int64(next + 1))
	}
}

func (n *numbering) addGroup(list ir.AttrList) {
	if set := n.m.FunctionAttrs(list); set != 0 && n.groupNumber[set] == 0 {
		n.groups = append(n.groups, set)
		n.groupNumber[set] = uint32(len(n.groups))
	}
}

func (n *numbering) addFunction(f *ir.Function) {
	f.Prefetch()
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
