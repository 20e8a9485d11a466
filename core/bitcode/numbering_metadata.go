package bitcode

import (
	"hash/maphash"
	"math/bits"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/par"
)

// metadataNumbering puts strings first, then constants, distinct nodes, and the other nodes each
// after its operands. LLVM reads that order fastest, as only distinct nodes refer forwards.
type metadataNumbering struct {
	strings     []string
	mdConstants []ir.MD
	distinct    []ir.MD
	uniqued     []ir.MD

	// Numbers from 1, by the Index of each kind of metadata.
	stringNumbers, constantNumbers, nodeNumbers []uint32

	metStrings  []ir.MD // of which some may be equal
	walked      int     // how many distinct nodes have had their operands added
	stack       []visit
	numMetadata uint32
}

// A visit is a node with the operands that are yet to be added.
type visit struct {
	node ir.MD
	rest []ir.MD
}

func (n *numbering) beginMetadata() {
	strings, nodes := n.m.NumStrings(), n.m.NumNodes()
	n.stringNumbers, n.nodeNumbers = make([]uint32, strings), make([]uint32, nodes)
	n.metStrings, n.uniqued = make([]ir.MD, 0, strings), make([]ir.MD, 0, nodes)
}

func (n *numbering) addMetadata(md ir.MD) {
	if md.IsNode() && n.nodeNumbers[md] != 0 {
		return
	}
	n.meet(md)
	for {
		for len(n.stack) > 0 {
			n.step()
		}
		if n.walked == len(n.distinct) {
			return
		}
		n.walked++
		n.schedule(n.distinct[n.walked-1], 0)
	}
}

// step adds operands of the node on top of the stack, until one of them goes on top.
func (n *numbering) step() {
	depth := len(n.stack)
	top := n.stack[depth-1]
	for i, md := range top.rest {
		if kind := md.Kind(); kind == ir.MDNull || kind == ir.MDNumber || kind == ir.MDNode && n.nodeNumbers[md] != 0 {
			continue
		}
		if n.meet(md); len(n.stack) > depth {
			n.stack[depth-1].rest = top.rest[i+1:]
			return
		}
	}
	if n.stack = n.stack[:depth-1]; top.node != 0 {
		n.uniqued = append(n.uniqued, top.node)
	}
}

// meet numbers a string or a constant, or schedules a node.
func (n *numbering) meet(md ir.MD) {
	switch md.Kind() {
	case ir.MDString:
		if n.stringNumbers[md.Index()] == 0 {
			n.stringNumbers[md.Index()], n.metStrings = 1, append(n.metStrings, md)
		}
	case ir.MDConst:
		if n.constantNumbers = grow.Cover(n.constantNumbers, md.Index()); n.constantNumbers[md.Index()] == 0 {
			n.addConstantTypes(md.Const())
			n.mdConstants = append(n.mdConstants, md)
			n.constantNumbers[md.Index()] = uint32(len(n.mdConstants))
		}
	case ir.MDNode:
		if n.nodeNumbers = grow.Cover(n.nodeNumbers, md.Index()); n.nodeNumbers[md] != 0 {
			return
		}
		n.nodeNumbers[md] = 1
		if n.m.IsDistinct(md) {
			n.distinct = append(n.distinct, md)
		} else {
			n.schedule(md, md)
		}
	}
}

// schedule queues the operands of a node, and after them listed, unless that is null.
func (n *numbering) schedule(md, listed ir.MD) {
	kind, operands := n.m.NodeKind(md), n.m.NodeOperands(md)
	n.stack = append(n.stack, visit{listed, operands})
	if kind == ir.DIExpression {
		return
	}
	// A number needs a number of its own where the record has room only for metadata.
	layout := &nodeLayouts[kind]
	refs := layout.refs | bitIf(layout.hasMetadataSize(operands), layout.sizes)
	for i, operand := range operands {
		if (kind == ir.Tuple || refs>>(i&31)&1 != 0) && operand.Kind() == ir.MDNumber {
			n.meet(numberAsMetadata(n.m, kind, operand))
		}
	}
}

// numberAsMetadata returns a constant, or for a DIGenericSubrange an expression, in place of a number.
func numberAsMetadata(m *ir.Module, kind ir.NodeKind, number ir.MD) ir.MD {
	if kind == ir.DIGenericSubrange {
		return m.Expression(dwOpConstS, m.NumberOf(number))
	}
	return ir.ConstMD(m.Int(ir.I64, int64(m.NumberOf(number))))
}

// numberStrings gives equal strings one number. Those that were read as text are not interned.
func (n *numbering) numberStrings(jobs int) {
	const perTask = 1 << 12
	hashes := make([]uint32, len(n.metStrings))
	par.For(jobs, (len(hashes)+perTask-1)/perTask, func(_, task int) {
		for i := task * perTask; i < min((task+1)*perTask, len(hashes)); i++ {
			hashes[i] = uint32(maphash.String(nameSeed, n.m.StringOf(n.metStrings[i])))
		}
	})
	n.strings = make([]string, 0, len(hashes))
	slots := make([]struct{ hash, number uint32 }, 2<<bits.Len(uint(len(hashes))))
	for i, md := range n.metStrings {
		s := n.m.StringOf(md)
		for at := int(hashes[i] >> 1); ; at++ {
			slot := &slots[at&(len(slots)-1)]
			if slot.number == 0 {
				n.strings = append(n.strings, s)
				slot.hash, slot.number = hashes[i], uint32(len(n.strings))
			}
			if slot.hash == hashes[i] && n.strings[slot.number-1] == s {
				n.stringNumbers[md.Index()] = slot.number
				break
			}
		}
	}
}

func (n *numbering) finishMetadata(jobs int) {
	n.numberStrings(jobs)
	n.numMetadata = uint32(len(n.strings) + len(n.mdConstants))
	for _, nodes := range [...][]ir.MD{n.distinct, n.uniqued} {
		for _, md := range nodes {
			n.numMetadata++
			n.nodeNumbers[md] = n.numMetadata
		}
	}
}

// ref returns the number of metadata, counted from 1, or 0 for null. kind is the node that holds it.
func (n *numbering) ref(kind ir.NodeKind, md ir.MD) uint64 {
	if uint(md) < uint(len(n.nodeNumbers)) {
		return uint64(n.nodeNumbers[md])
	}
	return n.leafRef(kind, md)
}

func (n *numbering) leafRef(kind ir.NodeKind, md ir.MD) uint64 {
	switch md.Kind() {
	case ir.MDString:
		return uint64(n.stringNumbers[md.Index()])
	case ir.MDConst:
		return uint64(len(n.strings)) + uint64(n.constantNumbers[md.Index()])
	}
	return n.ref(kind, numberAsMetadata(n.m, kind, md))
}

// metadataID returns the number of metadata, counted from 0.
func (n *numbering) metadataID(md ir.MD) uint64 { return n.ref(ir.Tuple, md) - 1 }
