package analysis

import (
	"slices"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/bitset"
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/par"
)

// A CallGraph holds the direct calls between a module's definitions. It is a snapshot that does not
// change, so any goroutine may ask it while the functions are being edited.
type CallGraph struct {
	// SCCs are the strongly connected components, each after those that it calls. Where no cycle prevents
	// it, a component also comes after the functions whose addresses it takes.
	SCCs []SCC

	nodes []callNode
	index []int32 // into nodes, plus 1, by the index of a function's address
}

// An SCC is a largest set of functions of which each can reach all by direct calls.
type SCC struct {
	Functions []*ir.Function
	// Recursive says that the functions call each other, or that the only one calls itself.
	Recursive bool
	// Level is above that of each earlier component that this one calls or refers to, and otherwise 0.
	// Components of one level can be worked on at once.
	Level int

	reachesUnknown     bool // it may run code that is not in the graph
	reachedFromUnknown bool // such code may run it
}

type callNode struct {
	f            *ir.Function
	edges        []int32 // to the callees, once for each call, and then to functions that are other operands
	calls        int     // how many of edges are calls
	constants    []ir.Value
	callsUnknown bool
	addressTaken bool
	callSites    int
	scc          int32
}

// CallGraphOptions says how to build a call graph. The zero value uses all cores.
type CallGraphOptions struct {
	// Jobs is the most cores to use; 0 means all.
	Jobs int
	// IsLeaf names declarations, beyond those marked nocallback, that never call back into the module.
	IsLeaf func(*ir.Function) bool
}

// NewCallGraph returns the call graph of a module, in time linear in its size.
func NewCallGraph(m *ir.Module, options CallGraphOptions) *CallGraph {
	g := &CallGraph{index: make([]int32, m.NumConsts())}
	for _, f := range m.Functions() {
		if !f.IsDeclaration() {
			g.nodes = append(g.nodes, callNode{f: f})
			g.index[f.Value().Index()] = int32(len(g.nodes))
		}
	}
	par.For(options.Jobs, len(g.nodes), func(_, n int) { g.scan(&g.nodes[n], options.IsLeaf) })
	g.findAddressesTaken(m)
	g.findSCCs()
	return g
}

// node returns nil for anything but a definition in the graph.
func (g *CallGraph) node(v ir.Value) *callNode {
	if !v.IsConst() || v.Index() >= len(g.index) || g.index[v.Index()] == 0 {
		return nil
	}
	return &g.nodes[g.index[v.Index()]-1]
}

func (g *CallGraph) scan(node *callNode, isLeaf func(*ir.Function) bool) {
	f, m := node.f, node.f.Module
	var references []int32
	for i := range f.AllInsts() {
		operands := f.Operands(i)
		if f.Op(i).IsCall() {
			callee := m.FunctionOf(operands[0])
			switch {
			case callee == nil:
				node.callsUnknown = node.callsUnknown || m.ConstKind(operands[0]) != ir.ConstAsm
			case callee.IsDeclaration():
				leaf := f.CallHasAttr(i, ir.AttrNoCallback) || isLeafIntrinsic(callee.IntrinsicID()) || isLeaf != nil && isLeaf(callee)
				node.callsUnknown = node.callsUnknown || !leaf
			default:
				node.edges = append(node.edges, g.index[operands[0].Index()]-1)
				node.callsUnknown = node.callsUnknown || callee.IsInterposable() || callee.HasAttr(ir.AttrNoIPA)
			}
			// A call with another type than the callee's own counts as taking its address too.
			if callee != nil && callee.ValueType == f.Info(i).Elem {
				operands = operands[1:]
			}
		}
		for _, v := range operands {
			if g.node(v) != nil {
				references = append(references, g.index[v.Index()]-1)
			} else if v.IsConst() && len(m.ConstOperands(v)) > 0 {
				node.constants = append(node.constants, v)
			}
		}
	}
	node.calls, node.edges = len(node.edges), append(node.edges, references...)
}

// isLeafIntrinsic reports whether an intrinsic runs none of the program's code. Those that do, such as
// llvm.coro.resume and statepoints, may throw; Objective-C's may run a destructor.
func isLeafIntrinsic(id ir.IntrinsicID) bool {
	return id.HasAttr(ir.AttrNoUnwind) && !id.In(ir.FamilyObjC) && id != ir.IntrCoroSuspendAsync && id != ir.IntrCoroEndAsync
}

func (g *CallGraph) findAddressesTaken(m *ir.Module) {
	var work []ir.Value
	for _, global := range m.Globals() {
		work = append(work, global.Init)
		if f := global.Function(); f != nil {
			work = append(work, f.Personality, f.Prefix, f.Prologue)
		}
	}
	for n := range g.nodes {
		node := &g.nodes[n]
		work, node.constants = append(work, node.constants...), nil
		for k, to := range node.edges {
			if k < node.calls {
				g.nodes[to].callSites++
			} else {
				g.nodes[to].addressTaken = true
			}
		}
	}
	for seen := bitset.New(m.NumConsts()); len(work) > 0; {
		v := grow.Pop(&work)
		if node := g.node(v); node != nil {
			node.addressTaken = true
		} else if v.IsConst() && seen.Add(v.Index()) {
			work = append(work, m.ConstOperands(v)...)
		}
	}
}

func (g *CallGraph) findSCCs() {
	roots := make([]int32, len(g.nodes))
	for n := range roots {
		roots[n] = int32(n)
	}
	// Sorting by all edges first puts a callback before the function that passes it on.
	var sorted []int32
	components(roots, func(n int32) []int32 { return g.nodes[n].edges }, func(members []int32) { sorted = append(sorted, members...) })
	functions := make([]*ir.Function, 0, len(g.nodes))
	for n := range g.nodes {
		g.nodes[n].scc = -1
	}
	components(sorted, func(n int32) []int32 { return g.nodes[n].edges[:g.nodes[n].calls] }, func(members []int32) {
		start := len(functions)
		for _, n := range members {
			g.nodes[n].scc, functions = int32(len(g.SCCs)), append(functions, g.nodes[n].f)
		}
		g.SCCs = append(g.SCCs, g.summarize(members, slices.Clip(functions[start:])))
	})
	for _, scc := range slices.Backward(g.SCCs) {
		for _, f := range scc.Functions {
			node := g.node(f.Value())
			for _, to := range node.edges[:node.calls] {
				callee := &g.SCCs[g.nodes[to].scc]
				callee.reachedFromUnknown = callee.reachedFromUnknown || scc.reachedFromUnknown
			}
		}
	}
}

// summarize describes the newest component, from its members and the components before it.
func (g *CallGraph) summarize(members []int32, functions []*ir.Function) SCC {
	scc := SCC{Functions: functions}
	for _, n := range members {
		node := &g.nodes[n]
		scc.reachesUnknown = scc.reachesUnknown || node.callsUnknown
		scc.reachedFromUnknown = scc.reachedFromUnknown || node.addressTaken || !node.f.Linkage.IsLocal()
		for k, to := range node.edges {
			if other := g.nodes[to].scc; other == node.scc {
				scc.Recursive = scc.Recursive || k < node.calls
			} else if other >= 0 {
				scc.Level = max(scc.Level, g.SCCs[other].Level+1)
				scc.reachesUnknown = scc.reachesUnknown || k < node.calls && g.SCCs[other].reachesUnknown
			}
		}
	}
	return scc
}

// SCCOf returns a function's component, or nil if it was no definition when the graph was made.
func (g *CallGraph) SCCOf(f *ir.Function) *SCC {
	if node := g.node(f.Value()); node != nil {
		return &g.SCCs[node.scc]
	}
	return nil
}

// Callees returns the definitions that a function calls directly, once for each call.
func (g *CallGraph) Callees(f *ir.Function) []*ir.Function {
	var callees []*ir.Function
	if node := g.node(f.Value()); node != nil {
		for _, to := range node.edges[:node.calls] {
			callees = append(callees, g.nodes[to].f)
		}
	}
	return callees
}

// CallSites returns how many direct calls of a definition the module has.
func (g *CallGraph) CallSites(f *ir.Function) int {
	if node := g.node(f.Value()); node != nil {
		return node.callSites
	}
	return 0
}

// AddressTaken reports whether the module uses a function other than by calling it with its own type.
func (g *CallGraph) AddressTaken(f *ir.Function) bool {
	node := g.node(f.Value())
	return node == nil || node.addressTaken
}

// MayRecurse reports whether the function may be called again before it returns: by the module's
// own calls, or by unknown code that it runs and that can reach it.
func (g *CallGraph) MayRecurse(f *ir.Function) bool {
	scc := g.SCCOf(f)
	return !f.HasAttr(ir.AttrNoRecurse) && (scc == nil || scc.Recursive || scc.reachesUnknown && scc.reachedFromUnknown)
}
