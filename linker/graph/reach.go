package graph

import "math"

// lowLimit bounds the addresses that code which is not position-independent can name.
const lowLimit = 1 << 31

// findReach works out where the graph may lie. A stub helps a branch, but a narrow reference to
// data, or to a function's address, needs its target near.
func findReach(g *Graph, found findings, bringNear func(*Graph, []*Symbol) error) (Range, error) {
	if g.Arch.PointerSize == 4 {
		return Range{0, math.MaxUint64}, nil
	}
	reach, stranded := narrowReach(g, found.narrow, found.needsLow)
	for previous := math.MaxInt; len(stranded) > 0 && len(stranded) < previous && bringNear != nil; {
		// Stand-ins for data are shared by all graphs, so they are in low memory, which suits any code.
		if reach, stranded = narrowReach(g, found.narrow, true); len(stranded) == 0 {
			break
		}
		if err := bringNear(g, stranded); err != nil {
			return reach, err
		}
		previous = len(stranded)
		reach, stranded = narrowReach(g, found.narrow, true)
	}
	return reach, nil
}

// narrowReach returns the addresses from which narrow references reach their targets, and the targets that it had to leave out.
func narrowReach(g *Graph, narrow []site, low bool) (reach Range, stranded []*Symbol) {
	if reach.High = math.MaxUint64; low {
		reach.High = lowLimit
	}
	const slack = 1 << 20 // for addends, stubs and padding
	size, _ := extent(g)
	size = min(size, 1<<30) + slack
	seen := map[*Symbol]bool{}
	for _, at := range narrow {
		target, r := at.Target, g.Arch.Relocation(at.Kind)
		if target.Kind == Defined || target.Kind == External && target.marks&(markResolved|markFailed) != markResolved {
			continue // it has a stand-in, or no address yet
		}
		address := target.Value
		_, greatest := r.Field.Limits()
		fits := address <= uint64(greatest)
		if r.Base != Zero {
			span := uint64(max(greatest-slack, 0))
			narrowed := Range{max(reach.Low, address-min(address, span)), min(reach.High, address+min(^address, span))}
			if fits = narrowed.Low < narrowed.High && narrowed.High-narrowed.Low >= size; fits {
				reach = narrowed
			}
		}
		if !fits && target.Kind == External && !seen[target] {
			seen[target] = true
			stranded = append(stranded, target)
		}
	}
	return reach, stranded
}
