package x86

import (
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

// A shuffler writes a shufflevector. SSE2 has no general shuffle of bytes or words, so it tries its patterns from the cheapest.
type shuffler struct {
	vectors
	i ir.Inst
	legalize.Shuffle
}

func shuffle(g vectors, i ir.Inst, x, y, mask ir.Value) {
	s := shuffler{g, i, legalize.ShuffleOf(g.M, x, y, mask)}
	switch {
	case s.X == s.Y && s.oneSource(), s.X != s.Y && s.EitherWay(s.twoSources):
	case g.Features.Has(target.SSSE3):
		s.byTable()
	case !s.byShifts():
		s.throughMemory()
	}
}

// selector returns the immediate that picks four lanes, each counted modulo 4.
func selector(lanes []int) (n int) {
	for k, lane := range lanes {
		n |= max(lane, 0) & 3 << (2 * k)
	}
	return n
}

func within(lanes []int, low, high int) bool {
	for _, lane := range lanes {
		if lane >= 0 && (lane < low || lane >= high) {
			return false
		}
	}
	return true
}

// unpack tries the instructions that interleave two halves.
func (s *shuffler) unpack(second int) bool {
	for log, codes := range [4][2]opcode{{0x60, 0x68}, {0x61, 0x69}, {0x62, 0x6a}, {0x6c, 0x6d}} {
		for half, code := range codes {
			if s.Is(log, func(n int) int { return (half*8+n%2*second)>>log + n/2 }) {
				s.binary(s.i, p66|0x0f00|code, s.X, s.Y)
				return true
			}
		}
	}
	return false
}

// pack tries keeping every other byte or word.
func (s *shuffler) pack(bytes int) bool {
	for log := range 2 {
		if !s.Is(log, func(n int) int { return 2 * n % (bytes >> log) }) {
			continue
		}
		right := s.Use(s.Y)
		r := s.Reuse(s.i, s.X)
		both := []reg{r}
		if bytes == 32 {
			s.Move(xmm15, right)
			both = append(both, xmm15)
		}
		// The instructions saturate, so the upper halves must be mere extensions first.
		for _, part := range both {
			if log == 0 {
				s.sse(pand, part, s.everyLane(16, 0xff))
			} else {
				s.shiftBy(part, lanesLeft, 2, 16)
				s.shiftBy(part, lanesSigned, 2, 16)
			}
		}
		s.sse(p66|[...]opcode{0x0f67, 0x0f6b}[log], r, direct(both[len(both)-1]))
		return true
	}
	return false
}

func (s *shuffler) oneSource() bool {
	const pshuflw, pshufhw = pf2 | 0x0f70, pf3 | 0x0f70
	if lanes := s.Lanes(2); lanes != nil {
		source := s.source(s.X, 16)
		s.sseImm(pshufd, s.Result(s.i), source, selector(lanes))
		return true
	}
	if s.unpack(0) {
		return true
	}
	if lanes := s.Lanes(1); lanes != nil && within(lanes[:4], 0, 4) && within(lanes[4:], 4, 8) {
		r := s.Reuse(s.i, s.X)
		s.sseImm(pshuflw, r, direct(r), selector(lanes[:4]))
		if !within(lanes[4:], 0, 0) {
			s.sseImm(pshufhw, r, direct(r), selector(lanes[4:]))
		}
		return true
	}
	if s.Features.Has(target.SSSE3) {
		return false
	}
	for log := range 2 {
		if s.Is(log, func(int) int { return 0 }) {
			r := s.Reuse(s.i, s.X)
			if log == 0 {
				s.sse(p66|0x0f60, r, direct(r))
			}
			s.sseImm(pshuflw, r, direct(r), 0)
			s.sseImm(pshufd, r, direct(r), 0)
			return true
		}
	}
	return s.pack(16)
}

func (s *shuffler) twoSources() bool {
	if s.unpack(16) || s.pack(32) {
		return true
	}
	lanes := s.Lanes(2)
	if lanes == nil || !within(lanes[:2], 0, 4) || !within(lanes[2:], 4, 8) {
		return false
	}
	right := s.source(s.Y, 16)
	s.sseImm(0x0fc6, s.Reuse(s.i, s.X), right, selector(lanes)) // shufps
	return true
}

// bytesWhere returns memory whose bytes are given one by one.
func (s *shuffler) bytesWhere(value func(n, from int) byte) operand {
	var content [16]byte
	for n, from := range s.Permutation {
		content[n] = value(n, int(from))
	}
	return atLabel(s.Bytes(content, 16))
}

// combine makes the result of parts, each written to a register that it is given.
func (s *shuffler) combine(parts int, write func(k int, to reg, sources [2]reg)) {
	sources := [2]reg{s.Use(s.X), s.Use(s.Y)}
	r := s.Fresh(s.i)
	write(0, r, sources)
	for k := 1; k < parts; k++ {
		write(k, xmm15, sources)
		s.sse(por, r, direct(xmm15))
	}
}

func (s *shuffler) byTable() {
	parts := 1
	if s.Uses(1) {
		parts = 2
	}
	s.combine(parts, func(k int, to reg, sources [2]reg) {
		s.Move(to, sources[k])
		s.sse(p66|0x0f3800, to, s.bytesWhere(func(_, from int) byte {
			if from < 0 || from/16 != k {
				return 0x80
			}
			return byte(from % 16)
		}))
	})
}

// byShifts moves together the bytes that go the same way: any lanes of 32 bits from one source, or else those that go the same distance.
func (s *shuffler) byShifts() bool {
	lanes := s.Lanes(2)
	group := func(n, from int) int {
		if lanes != nil {
			return from / 16 * 64
		}
		return from/16*64 + from%16 - n + 16
	}
	var groups []int
	var seen [128]bool
	for n, from := range s.Permutation {
		if from >= 0 && !seen[group(n, int(from))] {
			seen[group(n, int(from))], groups = true, append(groups, group(n, int(from)))
		}
	}
	if len(groups) > 6 {
		return false
	}
	s.combine(len(groups), func(k int, to reg, sources [2]reg) {
		switch source, distance := sources[groups[k]/64], groups[k]%64-16; {
		case lanes != nil:
			s.sseImm(pshufd, to, direct(source), selector(lanes))
		case distance > 0:
			s.Move(to, source)
			s.shiftBy(to, bytesRight, 3, distance)
		default:
			if s.Move(to, source); distance < 0 {
				s.shiftBy(to, bytesLeft, 3, -distance)
			}
		}
		if len(groups) > 1 {
			s.sse(pand, to, s.bytesWhere(func(n, from int) byte {
				if from >= 0 && group(n, from) == groups[k] {
					return 0xff
				}
				return 0
			}))
		}
	})
	return true
}

// throughMemory stores both sources, and inserts one word after another.
func (s *shuffler) throughMemory() {
	memory, low, high := s.temporary(), s.Temp(schedule.General), s.Temp(schedule.General)
	s.storeBytes(memory, s.Use(s.X), 16)
	s.storeBytes(memory.plus(16), s.Use(s.Y), 16)
	r := s.Fresh(s.i)
	s.sse(xorps, r, direct(r))
	for word := range 8 {
		switch first, second := int32(s.Permutation[2*word]), int32(s.Permutation[2*word+1]); {
		case first < 0 && second < 0:
		case first >= 0 && second == first+1:
			s.sseImm(pinsrw, r, memory.plus(first), word)
		default:
			s.load(low, memory.plus(max(first, 0)), ir.I8)
			s.load(high, memory.plus(max(second, 0)), ir.I8)
			s.shiftImm(shl, 4, high, 8)
			s.arithmetic(or, 4, low, direct(high))
			s.sseImm(pinsrw, r, direct(low), word)
		}
	}
}
