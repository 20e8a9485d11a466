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
	stranded := l.narrowReach(false)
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
	type use struct {
		target *Symbol
		r      *Relocation
	}
	var uses []use
	for b := range l.Blocks() {
		for i := range b.Edges {
			e := &b.Edges[i]
			r := l.Arch.Relocation(e.Kind)
			if r.Value != Address || r.Branch != nil || r.Field == nil || r.Field.Check == Truncate || r.Field.Bits > 33 {
				continue
			}
			if e.Target.Kind == Defined {
				low = low || r.Base == Zero
			} else if e.Target.Kind == Absolute || e.Target.marks&(markResolved|markFailed) == markResolved {
				uses = append(uses, use{e.Target, r})
			}
		}
	}
	if l.reach = (Range{0, math.MaxUint64}); low {
		l.reach.High = lowLimit
	}
	const slack = 1 << 20 // for addends, stubs and padding
	size := min(l.extent(), 1<<30) + slack
	seen := map[*Symbol]bool{}
	for _, u := range uses {
		address := u.target.Value
		_, greatest := u.r.Field.Limits()
		fits := address <= uint64(greatest)
		if u.r.Base != Zero {
			span := uint64(max(greatest-slack, 0))
			narrowed := Range{max(l.reach.Low, address-min(address, span)), min(l.reach.High, address+min(^address, span))}
			if fits = narrowed.Low < narrowed.High && narrowed.High-narrowed.Low >= size; fits {
				l.reach = narrowed
			}
		}
		if !fits && u.target.Kind == External && !seen[u.target] {
			seen[u.target] = true
			stranded = append(stranded, u.target)
		}
	}
	return stranded
}
