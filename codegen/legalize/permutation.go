package legalize

import "github.com/tenon/tenon/core/ir"

// A Permutation is a legal shufflevector by bytes: each is one of 32 in the two sources, or -1 for any.
// A back end finds in it the patterns that it has instructions for, at any width of lane.
type Permutation [16]int8

// A Shuffle is a permutation with its sources.
type Shuffle struct {
	X, Y ir.Value
	Permutation
}

// ShuffleOf takes a legal shufflevector apart. If that reads only one vector, X and Y are both that one.
func ShuffleOf(m *ir.Module, x, y, mask ir.Value) Shuffle {
	s, lanes := Shuffle{X: x, Y: y}, Mask(make([]int, 0, 16), m, mask)
	each := 16 / len(lanes)
	for n := range s.Permutation {
		s.Permutation[n] = int8(max(-1, lanes[n/each]*each+n%each))
	}
	if !s.Uses(0) {
		s.X = y
	}
	if !s.Uses(1) || s.X == y {
		s.Y, s.Permutation = s.X, s.each(func(from int8) int8 { return from & 15 })
	}
	return s
}

// EitherWay reports whether match finds a pattern, as the shuffle is or once its sources have changed places.
func (s *Shuffle) EitherWay(match func() bool) bool {
	if match() {
		return true
	}
	s.X, s.Y, s.Permutation = s.Y, s.X, s.each(func(from int8) int8 { return from ^ 16 })
	return match()
}

// Uses reports whether any byte comes from source 0 or 1.
func (p Permutation) Uses(source int8) bool {
	for _, from := range p {
		if from>>4 == source {
			return true
		}
	}
	return false
}

func (p Permutation) each(change func(int8) int8) Permutation {
	for n, from := range p {
		if from >= 0 {
			p[n] = change(from)
		}
	}
	return p
}

// Is reports whether a choice of lanes, each of 1<<log bytes, does what the permutation asks.
func (p Permutation) Is(log int, lane func(n int) int) bool {
	for n, from := range p {
		if from >= 0 && int(from) != lane(n>>log)<<log+n&(1<<log-1) {
			return false
		}
	}
	return true
}

// Lanes returns the permutation by lanes of 1<<log bytes, or nil if it splits any.
func (p Permutation) Lanes(log int) []int {
	lanes := make([]int, 16>>log)
	for n := range lanes {
		lanes[n] = -1
	}
	for n, from := range p {
		lanes[n>>log] = max(lanes[n>>log], int(from)>>log)
	}
	if !p.Is(log, func(n int) int { return lanes[n] }) {
		return nil
	}
	return lanes
}
