package allocopt

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/transform"
)

func (s *splitter) isVirtual(n int) ir.Value {
	return s.b.Compare(ir.NE, s.get(n, partSerial), s.f.Module.Int(ir.I64, 0))
}

// fork splits a block before an instruction, and branches there to a new block on a condition. It returns that block and the rest.
func (s *splitter) fork(at ir.Inst, condition ir.Value, name string) (then, rest ir.Block) {
	f := s.f
	head := f.BlockOf(at)
	rest = transform.SplitBlock(f, at, "")
	then = f.NewBlockAfter(head, name)
	f.SetOperands(f.Last(head), condition, then.Value(), rest.Value())
	s.b.MoveToEnd(then)
	s.before(s.b.Br(rest))
	return then, rest
}

// access rewrites an event that does one thing for a virtual object and stays as it is for one on the heap.
func (s *splitter) access(e *event) {
	f, i := s.f, e.User
	if _, moved := s.moved[i]; moved || e.state&mayBeOnHeap == 0 {
		if result := s.onVirtual(e); result != 0 {
			s.replace(i, result)
		} else {
			s.dead = append(s.dead, i)
		}
		return
	}
	if e.state&mayBeVirtual == 0 {
		s.onHeap(e)
		return
	}
	head, barrier := f.BlockOf(i), s.pairedBarrier(e)
	local, rest := s.fork(i, s.isVirtual(e.alias), "local")
	result := s.onVirtual(e)
	heap := f.NewBlockAfter(local, "heap")
	f.SetOperand(f.Last(head), 2, heap.Value())
	s.b.MoveToEnd(heap)
	end := f.Before(s.b.Br(rest))
	f.Move(i, end)
	s.before(i)
	s.onHeap(e)
	if barrier != 0 {
		// The barrier stays next to its store, where a later round looks for it.
		s.b.At = end
		s.b.Emit(*f.Info(barrier), f.Callee(barrier), s.get(e.alias, partPointer), f.Operand(i, 0))
		if s.moved == nil {
			s.moved = map[ir.Inst]struct{}{}
		}
		s.moved[barrier] = struct{}{}
	}
	if result != 0 {
		s.b.At = f.Top(rest)
		phi := s.b.Phi(f.Info(i).Type)
		f.ReplaceAllUses(i.Value(), phi.Value())
		f.SetOperands(phi, result, local.Value(), i.Value(), heap.Value())
	}
}

func (s *splitter) onHeap(e *event) { s.f.SetOperand(e.User, e.Operand, s.heapPointer(e.pointer)) }

// pairedBarrier returns the barrier for just the reference that an evStore writes, if it comes next.
func (s *splitter) pairedBarrier(e *event) ir.Inst {
	f := s.f
	next := f.Next(e.User)
	for f.Op(next).IsDebug() {
		next = f.Next(next)
	}
	if e.kind != evStore || s.runtime.roleOf(f, next) != roleBarrier || s.typeOf(e.alias, partPointer) != s.reference {
		return 0
	}
	if args := f.Args(next); len(args) != 2 || args[0] != s.aliases[e.alias].inst.Value() || args[1] != f.Operand(e.User, 0) {
		return 0
	}
	return next
}

// onVirtual does to the fields what an event did to memory, and returns its result, if it has one.
func (s *splitter) onVirtual(e *event) ir.Value {
	f := s.f
	switch e.kind {
	case evTypeof:
		return s.get(e.alias, partTag)
	case evLoad:
		if e.unused {
			return 0
		}
		return s.read(e.alias, e.offset, f.Info(e.User).Type)
	case evUpdate:
		return s.update(e)
	case evCopyIn, evCopyOut:
		s.copyBytes(e)
	case evFill:
		fill, _ := f.Module.UintValue(f.Args(e.User)[1])
		s.fill(e, byte(fill))
	case evStore:
		if clears(f, e) {
			s.fill(e, 0)
		} else {
			s.write(e, e.offset, f.Operand(e.User, 0))
		}
	}
	return 0
}

func (s *splitter) compare(e *event) {
	f, m := s.f, s.f.Module
	other := f.Operand(e.User, 1-e.Operand)
	n := s.aliasOf(s.web, other)
	if n < 0 {
		if e.state == mayBeVirtual {
			s.foldComparison(e, 0, m.Bool(true))
		} else {
			s.foldComparison(e, s.heapPointer(e.pointer), s.isVirtual(e.alias))
		}
		return
	}
	if e.Operand == 1 {
		return
	}
	// Objects that are not virtual all have the serial number 0, and differ by their pointers.
	same := s.b.Compare(ir.EQ, s.get(e.alias, partSerial), s.get(n, partSerial))
	if (s.aliases[e.alias].state|s.aliases[n].state)&mayBeOnHeap != 0 {
		pointers := s.b.Compare(ir.EQ, s.heapPointer(e.pointer), s.heapPointer(other))
		same = s.b.Select(same, s.b.Select(s.isVirtual(n), m.Bool(true), pointers), m.Bool(false))
	}
	if f.Info(e.User).Pred == ir.NE {
		same = s.b.Binary(ir.OpXor, same, m.Bool(true))
	}
	s.replace(e.User, same)
}

// foldComparison rewrites an icmp of an object with a pointer from elsewhere, which cannot be
// equal to it while it is virtual. The icmp stays in place, as another web may have its other operand.
func (o *editor) foldComparison(e *event, otherwise, isVirtual ir.Value) {
	f, m := o.f, o.f.Module
	differ := m.Bool(f.Info(e.User).Pred == ir.NE)
	if isVirtual == m.Bool(true) {
		o.replace(e.User, differ)
		return
	}
	b := ir.Builder{F: f, At: f.After(e.User), Loc: f.Info(e.User).Loc}
	result := b.Select(isVirtual, differ, differ)
	f.ReplaceAllUses(e.User.Value(), result)
	f.SetOperand(result.Inst(), 2, e.User.Value())
	f.SetOperand(e.User, e.Operand, otherwise)
}
