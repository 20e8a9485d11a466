package graph

import "math"

// lowLimit bounds the addresses that code which is not position-independent can name.
const lowLimit = 1 << 31

// findReach works out where the graph may lie. A stub helps a branch, but a narrow reference to
// data, or to a function's address, needs its target near.
func (l *link) findReach() error {
	if l.reach = (Range{0, math.MaxUint64}); l.Arch.PointerSize == 4 {
		return nil
	}
	stranded := l.narrowReach(l.needsLow)
	for previous := math.MaxInt; len(stranded) > 0 && len(stranded) < previous && l.Stranded != nil; {
		// Stand-ins for data are shared by all graphs, so they are in low memory, which suits any code.
		if stranded = l.narrowReach(true); len(stranded) == 0 {
			break
		}
		if err := l.Stranded(l.Graph, stranded); err != nil {
			return err
		}
		previous, stranded = len(stranded), l.narrowReach(true)
	}
	return nil
}

// narrowReach sets l.reach, and returns the symbols that it had to leave out.
func (l *link) narrowReach(low bool) (stranded []*Symbol) {
	if l.reach = (Range{0, math.MaxUint64}); low {
		l.reach.High = lowLimit
	}
	const slack = 1 << 20 // for addends, stubs and padding
	size, _ := l.extent()
	size = min(size, 1<<30) + slack
	seen := map[*Symbol]bool{}
	for _, at := range l.narrow {
		target, r := at.Target, l.Arch.Relocation(at.Kind)
		if target.Kind == Defined || target.Kind == External && target.marks&(markResolved|markFailed) != markResolved {
			continue // it has a stand-in, or no address yet
		}
		address := target.Value
		_, greatest := r.Field.Limits()
		fits := address <= uint64(greatest)
		if r.Base != Zero {
			span := uint64(max(greatest-slack, 0))
			narrowed := Range{max(l.reach.Low, address-min(address, span)), min(l.reach.High, address+min(^address, span))}
			if fits = narrowed.Low < narrowed.High && narrowed.High-narrowed.Low >= size; fits {
				l.reach = narrowed
			}
		}
		if !fits && target.Kind == External && !seen[target] {
			seen[target] = true
			stranded = append(stranded, target)
		}
	}
	return stranded
}
