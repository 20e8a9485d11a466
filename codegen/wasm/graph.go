package wasm

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A graph is a function's control flow as WebAssembly will have it: without unwind edges or
// unreachable blocks, and with a dispatcher at the head of each loop that has several entries.
//
// Nodes and edges are numbered from 1. The nodes of blocks are numbered in reverse postorder.
type graph struct {
	nodes []node
	edges []edge
	// nodeOf is by block, and is 0 for one that is not reached.
	nodeOf []int32
	// order lists the nodes as their code is laid out.
	order []int32
	// edgeTo is scratch space, by node, for the edges that leave one node or enter one.
	edgeTo []int32
	stack  []visit
}

const entryNode = 1

// An exit is how control leaves a node.
type exit uint8

const (
	exitNone   exit = iota // its code ends in a trap or a tail call
	exitReturn             //
	exitJump               // by its one edge
	exitBranch             // by its first edge if the condition holds, else by its second
	exitSwitch             // by the edge of a case, or else by its first
)

type node struct {
	block ir.Block // 0 for a dispatcher
	exit  exit
	// negated says that the edges of a branch have been swapped, and usesIf that the branch is an if.
	negated, usesIf bool
	// The edges that leave are edges[first:last]. Those that enter are a list, from in.
	first, last, in int32

	position int32 // in the order
	// loop is the header of the innermost loop around the node, which may be the node itself.
	loop int32
	// A header has the position of its loop's last node, the header of the loop around that, and its depth.
	loopEnd, outer, depth int32

	// opens lists the scopes that open before the node, outermost first.
	opens int32
	// firstSource is 1 more than the position of the first node that needs a label to come here, or 0.
	firstSource int32
	// elseEdge is the edge by which an if skips to this node.
	elseEdge int32
	// label and loopLabel are the heights of the scopes that end at the node and that it heads.
	label, loopLabel int32

	// The node's code is between these events.
	start, end int32
	// selector is the register that a switch tests.
	selector reg
}

// An edge joins two nodes. There is at most one for a pair of blocks.
type edge struct {
	from, target int32
	// to is the target, or a dispatcher that goes on to the target when it finds choice in its register.
	to, choice int32
	nextIn     int32
	// copies lists what the target's phis get.
	copies int32
}

type visit struct {
	block ir.Block
	next  int // counts down, so that the first successor comes first in reverse postorder
}

// destinations returns the operands of a block's terminator among which are the blocks that it can go to.
func destinations(f *ir.Function, b ir.Block) []ir.Value {
	last := f.Last(b)
	operands := f.Operands(last)
	switch f.Op(last) {
	case ir.OpInvoke:
		return operands[len(operands)-2:][:1]
	case ir.OpBr:
		if len(operands) == 3 && f.Module.ConstKind(operands[0]) == ir.ConstInt {
			return operands[1+count(f.Module.IsZero(operands[0])):][:1]
		}
		return operands
	case ir.OpSwitch, ir.OpIndirectBr:
		return operands
	}
	return nil
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (g *graph) build(f *ir.Function) {
	g.nodeOf, g.order = grow.Zeroed(g.nodeOf, f.NumBlocks()), g.order[:0]
	enter := func(b ir.Block) {
		g.nodeOf[b] = -1
		g.stack = append(g.stack, visit{b, len(destinations(f, b))})
	}
	for enter(f.Entry()); len(g.stack) > 0; {
		top := &g.stack[len(g.stack)-1]
		if top.next == 0 {
			g.order = append(g.order, int32(grow.Pop(&g.stack).block))
			continue
		}
		top.next--
		if b := destinations(f, top.block)[top.next].Block(); b != 0 && g.nodeOf[b] == 0 {
			enter(b)
		}
	}
	total := len(g.order)
	g.nodes, g.edgeTo = grow.Zeroed(g.nodes, total+1), grow.Zeroed(g.edgeTo, total+1)
	for i, b := range g.order {
		g.nodes[total-i].block, g.nodeOf[b], g.order[i] = ir.Block(b), int32(total-i), int32(i+1)
	}
	g.edges = append(g.edges[:0], edge{})
	for _, n := range g.order {
		g.addEdges(f, n)
	}
}

func (g *graph) addEdges(f *ir.Function, id int32) {
	n := &g.nodes[id]
	n.first = int32(len(g.edges))
	for _, v := range destinations(f, n.block) {
		if target := g.nodeOf[v.Block()]; target != 0 && g.edgeTo[target] < n.first {
			g.edgeTo[target] = g.addEdge(id, target)
		}
	}
	n.last = int32(len(g.edges))
	switch op := f.Op(f.Last(n.block)); {
	case op == ir.OpRet:
		n.exit = exitReturn
	case n.last == n.first:
	case n.last == n.first+1:
		n.exit = exitJump
	case op == ir.OpBr:
		n.exit = exitBranch
	default:
		n.exit = exitSwitch
	}
}

func (g *graph) addEdge(from, target int32) int32 {
	id := int32(len(g.edges))
	g.edges = append(g.edges, edge{from: from, target: target, to: target, nextIn: g.nodes[target].in})
	g.nodes[target].in = id
	return id
}

// leaving returns the edges that leave a node.
func (g *graph) leaving(n *node) []edge { return g.edges[n.first:n.last] }

// fallsThrough reports whether an edge goes to the next node in the order.
func (g *graph) fallsThrough(e *edge) bool {
	return g.nodes[e.to].position == g.nodes[e.from].position+1
}

// isBack reports whether an edge goes to the head of a loop that it is in.
func (g *graph) isBack(e *edge) bool { return g.nodes[e.to].position <= g.nodes[e.from].position }
