package lower

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// A switchWriter turns a switch into a binary search whose leaves are jump tables, bit tests and comparisons.
type switchWriter struct {
	c     *Context
	edges *edgeWriter

	cases     []caseRange
	value     Reg
	temps     [2]Reg
	otherwise asm.Label
	complete  bool // the default is unreachable

	tables  []jumpTable
	entries []asm.Label
}

// A caseRange is neighbouring values that have one destination.
type caseRange struct {
	low, high uint64
	to        asm.Label
}

type jumpTable struct {
	label      asm.Label
	start, end int // in entries
}

const (
	// A jump table has at least so many cases, and at most so many entries for each.
	minTableCases, entriesPerCase = 4, 10
	maxBitTests                   = 3
	maxComparisons                = 3
)

func (s *switchWriter) write(operands []ir.Value) {
	c := s.c
	s.value = c.Extended(operands[0], 64, false)
	s.temps = [2]Reg{c.Temp(schedule.General), c.Temp(schedule.General)}
	s.otherwise, s.cases = s.edges.label(operands[1].Block()), s.cases[:0]
	s.complete = c.F.Op(c.F.First(operands[1].Block())) == ir.OpUnreachable
	for n := 2; n < len(operands); n += 2 {
		if value, _ := c.Uint(operands[n]); operands[n+1] != operands[1] {
			s.cases = append(s.cases, caseRange{value, value, s.edges.label(operands[n+1].Block())})
		}
	}
	slices.SortFunc(s.cases, func(a, b caseRange) int { return cmp.Compare(a.low, b.low) })
	merged := s.cases[:0]
	for _, r := range s.cases {
		if n := len(merged) - 1; n >= 0 && merged[n].to == r.to && merged[n].high+1 == r.low {
			merged[n].high = r.high
		} else {
			merged = append(merged, r)
		}
	}
	s.search(merged)
}

func (s *switchWriter) search(cases []caseRange) {
	c := s.c
	if len(cases) == 0 {
		c.Jump(s.otherwise)
		return
	}
	span := cases[len(cases)-1].high - cases[0].low
	switch destinations := fewDestinations(cases); {
	case span < 64 && destinations != nil && len(cases) >= 2*len(destinations)+1:
		s.testBits(cases, destinations)
	case len(cases) >= minTableCases && span < uint64(len(cases))*entriesPerCase:
		s.jumpThroughTable(cases)
	case len(cases) <= maxComparisons:
		s.compare(cases)
	default:
		at, upper := splitPoint(cases), c.NewLabel()
		c.target.BranchIf(s.value, ir.UGE, cases[at].low, upper, s.temps[1])
		s.search(cases[:at])
		c.Bind(upper)
		s.search(cases[at:])
	}
}

// fewDestinations returns the destinations of some cases, or nil if there are too many for bit tests.
func fewDestinations(cases []caseRange) (all []asm.Label) {
	for _, r := range cases {
		if !slices.Contains(all, r.to) {
			if len(all) == maxBitTests {
				return nil
			}
			all = append(all, r.to)
		}
	}
	return all
}

// splitPoint returns the case after the widest gap, so that dense runs stay whole. Among many cases
// it stays off the ends, which keeps the search shallow.
func splitPoint(cases []caseRange) int {
	best, margin := len(cases)/2, max(1, len(cases)/16)
	gap := func(n int) uint64 { return cases[n].low - cases[n-1].high }
	widest := 4 * min(gap(best), 1<<60)
	for n := margin; n <= len(cases)-margin; n++ {
		if gap(n) > widest {
			best, widest = n, gap(n)
		}
	}
	return best
}

// index returns a register with the value's distance from a first one, and goes to the default if that is past the cases.
func (s *switchWriter) index(first uint64, cases []caseRange) Reg {
	index := s.value
	if first != 0 {
		index = s.temps[0]
		s.c.target.Subtract(index, s.value, first)
	}
	if !s.complete {
		s.c.target.BranchIf(index, ir.UGT, cases[len(cases)-1].high-first, s.otherwise, s.temps[1])
	}
	return index
}

func (s *switchWriter) testBits(cases []caseRange, destinations []asm.Label) {
	first := cases[0].low
	if cases[len(cases)-1].high < 64 {
		first = 0
	}
	index := s.index(first, cases)
	for _, to := range destinations {
		var mask uint64
		for _, r := range cases {
			if r.to == to {
				mask |= 2<<(r.high-first) - 1<<(r.low-first)
			}
		}
		s.c.target.BranchIfBit(index, mask, to, s.temps[1])
	}
	s.c.Jump(s.otherwise)
}

func (s *switchWriter) jumpThroughTable(cases []caseRange) {
	first := cases[0].low
	if first < 4 {
		first = 0
	}
	table := jumpTable{label: s.c.NewLabel(), start: len(s.entries)}
	s.c.target.JumpTable(s.index(first, cases), table.label, s.temps)
	s.c.Stop()
	for _, r := range cases {
		for next := uint64(len(s.entries) - table.start); next <= r.high-first; next++ {
			if s.entries = append(s.entries, r.to); next < r.low-first {
				s.entries[len(s.entries)-1] = s.otherwise
			}
		}
	}
	table.end = len(s.entries)
	s.tables = append(s.tables, table)
}

func (s *switchWriter) compare(cases []caseRange) {
	c := s.c
	for n, r := range cases {
		switch {
		case s.complete && n == len(cases)-1:
			c.Jump(r.to)
			return
		case r.low == r.high:
			c.target.BranchIf(s.value, ir.EQ, r.low, r.to, s.temps[1])
		default:
			c.target.Subtract(s.temps[0], s.value, r.low)
			c.target.BranchIf(s.temps[0], ir.ULE, r.high-r.low, r.to, s.temps[1])
		}
	}
	c.Jump(s.otherwise)
}

func (s *switchWriter) writeTables() {
	for _, t := range s.tables {
		s.c.Table(t.label, s.entries[t.start:t.end])
	}
	s.tables, s.entries = s.tables[:0], s.entries[:0]
}
