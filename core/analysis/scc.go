package analysis

import (
	"math"
	"slices"
)

// components finds the strongly connected components of a graph whose nodes are the numbers below
// len(roots), searching from the roots in order. It calls found for each component after those that
// it has edges to, with its members in postorder. The algorithm is Tarjan's ("Depth-first search and
// linear graph algorithms", 1972), with its own stack.
func components(roots []int32, edges func(int32) []int32, found func(members []int32)) {
	const done = math.MaxInt32
	type frame struct {
		node, number int32
		edges        []int32
		waiting      int // how many nodes were waiting when this one was entered
	}
	var (
		low     = make([]int32, len(roots)) // the least number that a node reaches; 0 until it is entered
		count   int32
		stack   []frame
		waiting []int32 // left by the search, but in no component yet
	)
	enter := func(n int32) {
		count++
		low[n], stack = count, append(stack, frame{n, count, edges(n), len(waiting)})
	}
	for _, root := range roots {
		if low[root] == 0 {
			enter(root)
		}
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if len(top.edges) > 0 {
				if to := top.edges[0]; low[to] == 0 {
					enter(to)
				} else {
					low[top.node], top.edges = min(low[top.node], low[to]), top.edges[1:]
				}
				continue
			}
			waiting = append(waiting, top.node)
			if low[top.node] == top.number {
				members := slices.Clip(waiting[top.waiting:])
				for _, n := range members {
					low[n] = done
				}
				found(members)
				waiting = waiting[:top.waiting]
			}
			stack = stack[:len(stack)-1]
		}
	}
}
