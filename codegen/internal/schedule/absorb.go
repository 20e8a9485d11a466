package schedule

import "github.com/tenon/tenon/core/ir"

// maxDisplacement keeps the sum of a chain of offsets within 32 bits.
const maxDisplacement = 1 << 26

// absorb reports whether an instruction with no side effect needs no code where it stands: it is folded into its
// users, is a copy of its operand, or is an address in the frame. It sets the value's Kind to say which.
func (s *sweep) absorb(i ir.Inst, in *ir.Info, v *Value, operands []ir.Value) bool {
	f := s.F
	shallow := v.depth < maxDepth
	switch in.Op {
	case ir.OpAlloca:
		if _, fixed := f.AllocaSize(i); !fixed || s.block != 0 {
			s.DynamicStack = true
			return false
		}
		v.Kind, s.Allocas = Slot, append(s.Allocas, i)
		return true
	case ir.OpGetElementPtr:
		return s.absorbAddress(i, v, s.offsetOf(in.Elem, operands[1:]), operands[0])
	case ir.OpInsertValue:
		return s.deferTo(i, asOperand, operands...)
	case ir.OpICmp, ir.OpFCmp:
		if v.roles&^(asBranch|asCondition) == 0 && in.Type == ir.I1 && shallow && (v.count <= 4 || !v.Spans) {
			return s.deferTo(i, asOperand, operands...)
		}
		return false
	case ir.OpLoad:
		if v.count > 1 || v.Block != s.block || v.Last > s.write || v.roles&asPhiOperand != 0 || !shallow || !s.selector.Folds(v.user, i) {
			return false
		}
		v.Kind = Deferred
		if pointer := s.inherit(i, operands[0], asAddress); pointer != nil {
			pointer.accessed(s.accessBytes(in.Type))
		}
		return true
	}
	switch {
	case s.keepsBits(in, operands):
		s.alias(i, operands[0])
		return true
	case v.count > 1 || v.Block != s.block || v.roles&asPhiOperand != 0 || !shallow:
		return false
	case v.roles == asBranch && s.isShortCircuit(in, operands):
		return s.deferTo(i, asCondition, operands...)
	}
	return s.selector.Folds(v.user, i) && s.deferTo(i, asOperand, operands...)
}

func (s *sweep) deferTo(i ir.Inst, r role, operands ...ir.Value) bool {
	s.Values[i].Kind = Deferred
	for _, operand := range operands {
		s.inherit(i, operand, r)
	}
	return true
}

// keepsBits reports whether an instruction's result can stay in its operand's register.
func (s *sweep) keepsBits(in *ir.Info, operands []ir.Value) bool {
	if len(operands) == 0 || operands[0].IsConst() {
		return false
	}
	switch from := s.F.TypeOf(operands[0]); in.Op {
	case ir.OpTrunc, ir.OpFreeze, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpAddrSpaceCast:
		return true
	case ir.OpBitCast:
		return s.ClassOf(from) == s.ClassOf(in.Type)
	case ir.OpSExt:
		return s.IsMask(from)
	case ir.OpZExt:
		return s.Significant(operands[0]) <= s.Bits(from)
	case ir.OpExtractElement:
		return in.Type.IsFloat() && s.M.IsZero(operands[1])
	}
	return false
}

// isShortCircuit reports whether an i1 is the and or the or of two others, which a br can test one after the other.
func (s *sweep) isShortCircuit(in *ir.Info, operands []ir.Value) bool {
	_, _, _, ok := logical(s.M, in, operands)
	return ok
}

// logical takes apart an and or an or of two i1s, in either of its spellings:
//
//	and i1 %x, %y        select i1 %x, i1 %y, i1 false
//	or i1 %x, %y         select i1 %x, i1 true, i1 %y
func logical(m *ir.Module, in *ir.Info, operands []ir.Value) (x, y ir.Value, and, ok bool) {
	switch {
	case in.Type != ir.I1:
	case in.Op == ir.OpAnd || in.Op == ir.OpOr:
		return operands[0], operands[1], in.Op == ir.OpAnd, true
	case in.Op != ir.OpSelect:
	case m.IsZero(operands[2]):
		return operands[0], operands[1], true, true
	case m.ConstKind(operands[1]) == ir.ConstInt && !m.IsZero(operands[1]):
		return operands[0], operands[2], false, true
	}
	return 0, 0, false, false
}

func (s *sweep) absorbAddress(i ir.Inst, v *Value, o Offset, base ir.Value) bool {
	v.address, s.addresses = int32(len(s.addresses)), append(s.addresses, o)
	if o == (Offset{}) && !base.IsConst() {
		s.alias(i, base)
		return true
	}
	small := o.Bytes < maxDisplacement && o.Bytes > -maxDisplacement
	if small && o.Index == 0 && s.isSlot(base) {
		v.Kind = Slot
		s.inherit(i, base, asOperand)
		return true
	}
	roles := v.roles
	if o.Bytes != 0 {
		roles |= asDisplaced
	}
	deferred := small && roles&^addressRoles == 0 && v.depth < maxDepth
	if deferred && o.Index != 0 {
		// Two registers stay live in place of one, which is not worth it over a distance.
		near := !v.Spans && (v.Block == s.block || s.Blocks[v.Block].Loop == s.Blocks[s.block].Loop) || v.count == 2 && s.inOneLoop(v)
		deferred = near && roles&asIndexed == 0 && s.selector.Indexes(o.Scale, int(v.access%mixedAccess), roles&asDisplaced != 0 || s.isSlot(base))
		roles |= asIndexed
	} else if deferred && roles&asIndexed != 0 && !s.selector.Indexes(1, 1, true) {
		// Each access would need an addition of its own, perhaps in a loop that this one is outside.
		deferred = s.inOneLoop(v)
	}
	if deferred {
		v.Kind = Deferred
		s.inherit(i, o.Index, asOperand)
		if pointer := s.inherit(i, base, roles); pointer != nil {
			pointer.accessed(v.access)
		}
	}
	return deferred
}

// inOneLoop reports whether all uses of a value are in the loop of the current block.
func (s *sweep) inOneLoop(v *Value) bool {
	for n := v.Uses; n != 0; n = s.Uses[n].Next {
		if s.Blocks[s.Uses[n].Block].Loop != s.Blocks[s.block].Loop {
			return false
		}
	}
	return true
}

// isSlot reports whether a pointer is an alloca with a place in the frame, plus at most a few constant offsets.
func (s *sweep) isSlot(pointer ir.Value) bool {
	f := s.F
	for range maxDepth {
		switch i := pointer.Inst(); f.Op(i) {
		case ir.OpAlloca:
			return f.BlockOf(i) == f.Entry() && s.M.ConstKind(f.Operand(i, 0)) == ir.ConstInt
		case ir.OpGetElementPtr:
			o := s.offsetOf(f.Info(i).Elem, f.Operands(i)[1:])
			if o.Index != 0 || o.Bytes >= maxDisplacement || o.Bytes <= -maxDisplacement {
				return false
			}
			pointer = f.Operand(i, 0)
		default:
			return false
		}
	}
	return false
}

// ShortCircuit returns the two sides of a branch's condition, if that is a deferred and or or.
func (p *Plan) ShortCircuit(condition ir.Value) (x, y ir.Value, and, ok bool) {
	if _, id := p.Resolve(condition); p.Values[id].Kind == Deferred {
		return logical(p.M, p.F.Info(ir.Inst(id)), p.F.Operands(ir.Inst(id)))
	}
	return 0, 0, false, false
}
