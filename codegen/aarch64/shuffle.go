package aarch64

import (
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
)

const (
	uzp, trn, zip       opcode = 0x4e001800, 0x4e002800, 0x4e003800
	upperParts          opcode = 1 << 14 // makes uzp2, trn2 and zip2
	ext, tbl, tbx       opcode = 0x6e000000, 0x4e000000, 0x4e001000
	rev16, rev32, rev64 opcode = 0x4e201800, 0x6e200800, 0x4e200800
	ushll               opcode = 0x2f00a400
)

// A shuffler writes a shufflevector, by one instruction if any has its pattern, and otherwise by a table.
type shuffler struct {
	vectors
	i ir.Inst
	legalize.Shuffle
}

func shuffle(g vectors, i ir.Inst, x, y, mask ir.Value) {
	s := shuffler{g, i, legalize.ShuffleOf(g.M, x, y, mask)}
	switch {
	case s.X == s.Y && (s.oneSource() || s.patterns(16)):
	case s.X != s.Y && s.EitherWay(func() bool { return s.patterns(32) }):
	default:
		s.byTable()
	}
}

func (s *shuffler) oneSource() bool {
	for log := range 4 {
		lane := 0
		for _, from := range s.Permutation {
			lane = max(lane, int(from)>>log)
		}
		if s.Is(log, func(int) int { return lane }) {
			s.duplicate(log, lane)
			return true
		}
		for group := log + 1; group < 4; group++ {
			if s.Is(log, func(n int) int { return n ^ (1<<(group-log) - 1) }) {
				s.apply(s.i, [...]opcode{1: rev16, rev32, rev64}[group]|laneSize(log), s.X, 0)
				return true
			}
		}
	}
	return false
}

// duplicate fills the result with one lane, which may come straight from the scalar that was put there.
func (s *shuffler) duplicate(log, lane int) {
	if put := s.deferred(s.X, ir.OpInsertElement); put != 0 && laneLog(s.M, s.F.Info(put).Type) == log {
		element := s.F.Operand(put, 1)
		if at, _ := s.Int(s.F.Operand(put, 2)); int(at) == lane && s.ClassOf(s.F.TypeOf(element)) == schedule.General {
			s.apply(s.i, dupGeneral|laneField(log, 0), element, 0)
			return
		}
	}
	s.apply(s.i, dupLane|laneField(log, lane), s.X, 0)
}

// patterns tries the instructions that take two sources, which have some bytes together: 16 if they are the same.
func (s *shuffler) patterns(bytes int) bool {
	for log := 3; log >= 0; log-- {
		each, all := 16>>log, bytes>>log
		for part := range 2 {
			var code opcode
			switch {
			case s.Is(log, func(n int) int { return (part*each/2 + n/2 + n%2*each) % all }):
				if code = zip; log < 3 && s.M.IsZero(s.Y) {
					s.apply(s.i, ushll|opcode(part)<<30|8<<log<<16, s.X, 0)
					return true
				}
			case s.Is(log, func(n int) int { return (2*n + part) % all }):
				code = uzp
			case s.Is(log, func(n int) int { return (n&^1 + part + n%2*each) % all }):
				code = trn
			default:
				continue
			}
			s.apply(s.i, code|laneSize(log)|opcode(part)*upperParts, s.X, s.Y)
			return true
		}
	}
	for start := range 16 {
		if s.Is(0, func(n int) int { return (start + n) % bytes }) {
			s.apply(s.i, ext|opcode(start)<<11, s.X, s.Y)
			return true
		}
	}
	return s.oneLane()
}

// oneLane tries replacing a single lane of the first source.
func (s *shuffler) oneLane() bool {
	moved := 0
	for moved < 15 && (s.Permutation[moved] < 0 || int(s.Permutation[moved]) == moved) {
		moved++
	}
	for log := range 4 {
		to, from := moved>>log, int(s.Permutation[moved])>>log
		replaced := func(n int) int {
			if n == to {
				return from
			}
			return n
		}
		if from >= 0 && s.Is(log, replaced) {
			source := s.Use([...]ir.Value{s.X, s.Y}[from<<log/16])
			s.op(insertLane|laneField(log, to)|opcode(from<<log%16)<<11, s.Reuse(s.i, s.X), source, none)
			return true
		}
	}
	return false
}

// byTable looks in one source after the other, as a table of two would need neighbouring registers. An index past a table's end leaves its byte alone.
func (s *shuffler) byTable() {
	sources := [2]reg{s.Use(s.X), s.Use(s.Y)}
	r := s.Fresh(s.i)
	for k, code := range [...]opcode{tbl, tbx} {
		var indices [16]byte
		for n, from := range s.Permutation {
			indices[n] = byte(from) - byte(16*k)
		}
		if k == 0 || s.Uses(1) {
			s.op(code, r, sources[k], s.useBytes(indices))
		}
	}
}
