package scalar

import (
	"github.com/tenon/tenon/core/fold"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/core/transform"
	"github.com/tenon/tenon/internal/grow"
)

// sccp is sparse conditional constant propagation (Wegman and Zadeck, 1991). It assumes that no block
// runs and no value varies until shown otherwise, and so finds the constants that go round a loop.
type sccp struct {
	body
	// values holds, for each instruction, 0 until it runs, then a constant, and at last the instruction itself.
	values []ir.Value
	// goesTo holds, for each block, 0 until its terminator runs, then the one successor taken, and at last anyBlock.
	goesTo   []ir.Block
	runs     []bool
	blocks   []ir.Block
	lowered  []ir.Inst // whose users have yet to see their new values
	operands []ir.Value
	entries  []ir.Use
}

const anyBlock = ^ir.Block(0)

func (s *sccp) run(u *pass.Unit) {
	s.open(u)
	f := s.f
	s.values = grow.Zeroed(s.values, f.NumInsts())
	s.goesTo, s.runs = grow.Zeroed(s.goesTo, f.NumBlocks()), grow.Zeroed(s.runs, f.NumBlocks())
	for s.blocks = append(s.blocks[:0], f.Entry()); len(s.blocks) > 0; {
		if b := grow.Pop(&s.blocks); !s.runs[b] {
			s.runs[b] = true
			for i := f.FirstNonPhi(b); i != 0; i = f.Next(i) {
				s.evaluate(i)
			}
		}
		for len(s.lowered) > 0 {
			s.tellUsers(grow.Pop(&s.lowered))
		}
	}
	found := 0
	for i, v := range s.values {
		if v.IsConst() {
			f.Replace(ir.Inst(i), v)
			found++
		}
	}
	s.count("constants found", found)
}

func (s *sccp) valueOf(v ir.Value) ir.Value {
	if i := v.Inst(); i != 0 {
		return s.values[i]
	}
	return v
}

// meet records that an instruction may give a value.
func (s *sccp) meet(i ir.Inst, v ir.Value) {
	old := s.values[i]
	if v == 0 || v == old || old == i.Value() {
		return
	}
	if old != 0 || !v.IsConst() {
		v = i.Value()
	}
	s.values[i] = v
	// An instruction gets its first value before any user runs, since it dominates them.
	if old != 0 {
		s.lowered = append(s.lowered, i)
	}
}

func (s *sccp) tellUsers(i ir.Inst) {
	f := s.f
	for use := range f.Uses(i.Value()) {
		b := f.BlockOf(use.User)
		if f.Op(use.User) != ir.OpPhi {
			if s.runs[b] {
				s.evaluate(use.User)
			}
		} else if to := s.goesTo[f.UseBlock(use)]; to == b || to == anyBlock {
			s.meet(use.User, s.values[i])
		}
	}
}

func (s *sccp) evaluate(i ir.Inst) {
	f, info := s.f, s.f.Info(i)
	switch {
	case info.Op.IsTerminator():
		s.meet(i, i.Value())
		s.branch(i)
		return
	case info.Type == ir.Void || s.values[i] == i.Value():
		return
	case info.Op == ir.OpSelect:
		if n, ok := s.m.UintValue(s.valueOf(f.Operand(i, 0))); ok {
			s.meet(i, s.valueOf(f.Operand(i, 2-int(n))))
			return
		}
	}
	s.operands = s.operands[:0]
	for _, v := range f.Operands(i) {
		if v = s.valueOf(v); !v.IsConst() {
			s.meet(i, i.Value())
			return
		}
		s.operands = append(s.operands, v)
	}
	if v := fold.InstWith(f, i, s.operands); v != 0 && !transform.HasSideEffects(f, i) {
		s.meet(i, v)
	} else {
		s.meet(i, i.Value())
	}
}

func (s *sccp) branch(i ir.Inst) {
	f, from := s.f, s.f.BlockOf(i)
	if len(f.Operands(i)) == 0 || s.goesTo[from] == anyBlock {
		return
	}
	to := transform.TargetOn(f, i, s.valueOf(f.Operand(i, 0)))
	if to == 0 || s.goesTo[from] != 0 && s.goesTo[from] != to {
		to = anyBlock
	}
	s.goesTo[from] = to
	for next := range f.Successors(from) {
		if to != anyBlock && next != to {
			continue
		}
		s.entries = transform.AppendPhiEntries(s.entries, f, from, next)
		for _, entry := range s.entries {
			s.meet(entry.User, s.valueOf(f.Operand(entry.User, entry.Operand)))
		}
		s.blocks = append(s.blocks, next)
	}
}
