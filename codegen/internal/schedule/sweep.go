package schedule

import (
	"math"
	"slices"

	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A role is a set of ways in which a value is used.
type role uint8

const (
	asAddress   role = 1 << iota // of a load or a store
	asDisplaced                  // with a constant added first
	asIndexed                    // with an index added first
	asBranch                     // the condition of a br
	asCondition                  // of a select, or one side of an and or an or that a br tests
	asOperand
	asPhiOperand

	addressRoles = asAddress | asDisplaced | asIndexed
)

const (
	mixedAccess = 0xff
	// maxDepth bounds how many registers and how much work one instruction can need for its deferred operands.
	maxDepth = 5
)

// A sweep goes backwards over a function, so that it has seen all uses of a value when it meets the
// definition. Only a phi's uses can come later, so every phi that lies ahead counts as live.
type sweep struct {
	*Plan
	selector Selector
	block    int32
	position int32 // the lowest that has been given out
	write    int32 // the next position of the block that may change memory
}

// Compute makes p the schedule of a legal function.
func (p *Plan) Compute(f *ir.Function, selector Selector) {
	p.F = f
	p.orderBlocks()
	end := f.NumInsts() + 2*len(p.Blocks) + 1
	p.Values = grow.Zeroed(p.Values, f.NumInsts()+f.NumParams())
	p.Insts, p.callsFrom = grow.Room(p.Insts[:0], end)[:end], grow.Room(p.callsFrom[:0], end+1)[:end+1]
	p.Uses, p.Copies, p.addresses = append(p.Uses[:0], Use{}), append(p.Copies[:0], Copy{}), p.addresses[:0]
	p.Calls, p.Allocas, p.Intrinsics, p.Declares, p.DynamicStack = p.Calls[:0], p.Allocas[:0], p.Intrinsics[:0], p.Declares[:0], false
	p.callsFrom[end] = 0
	p.findCopies()

	s := sweep{Plan: p, selector: selector, position: int32(end)}
	p.aliases = p.aliases[:0]
	for s.block = int32(len(p.Blocks)) - 1; s.block >= 0; s.block-- {
		s.sweepBlock(&p.Blocks[s.block])
	}
	s.block = 0
	for n, t := range f.ParamTypes() {
		s.define(p.ID(ir.Arg(n)), t)
	}
	// Going forwards, the value that an alias names has been resolved already.
	for _, id := range slices.Backward(s.aliases) {
		p.Values[id].Same, _ = p.Resolve(p.Values[id].Same)
	}
}

func (p *Plan) findCopies() {
	f := p.F
	for to := range p.Blocks {
		if !p.Blocks[to].Join {
			continue
		}
		for phi := range f.Phis(p.Blocks[to].IR) {
			operands := f.Operands(phi)
			for n := 0; n < len(operands); n += 2 {
				if from := operands[n+1].Block(); p.CFG.Reachable(from) {
					if b := &p.Blocks[p.Index[from]]; p.Copies[b.Copies].Phi != ID(phi) {
						p.Copies = append(p.Copies, Copy{Phi: ID(phi), From: operands[n], To: int32(to), Next: b.Copies})
						b.Copies = int32(len(p.Copies) - 1)
					}
				}
			}
		}
	}
}

// place gives the next position to an instruction, or to none.
func (s *sweep) place(i ir.Inst) {
	s.position--
	s.Insts[s.position], s.callsFrom[s.position] = i, s.callsFrom[s.position+1]
}

func (s *sweep) sweepBlock(b *Block) {
	f := s.F
	s.place(0)
	b.Exit, s.write = s.position, math.MaxInt32
	for n := b.Copies; n != 0; n = s.Copies[n].Next {
		if c := &s.Copies[n]; c.To <= s.block || s.Values[c.Phi].Kind != Dead {
			if v := s.use(c.From, asPhiOperand, ir.Inst(c.Phi)); v != nil {
				v.Phi = c.Phi
			}
		}
	}
	i := f.Last(b.IR)
	for ; i != 0 && f.Op(i) != ir.OpPhi; i = f.Prev(i) {
		s.visit(i, f.Info(i))
	}
	s.place(0)
	b.Entry = s.position
	for ; i != 0; i = f.Prev(i) {
		if b.Join {
			s.define(ID(i), f.Info(i).Type)
		} else if s.Values[i].count > 0 {
			s.alias(i, f.Operand(i, 0))
		}
	}
}

// use records a use at the current position, and returns the value unless it is a constant.
func (s *sweep) use(operand ir.Value, r role, user ir.Inst) *Value {
	id := s.ID(operand)
	if id == 0 {
		return nil
	}
	v := &s.Values[id]
	s.record(v, s.position, s.block)
	v.roles, v.user = v.roles|r, user
	return v
}

func (s *sweep) record(v *Value, position, block int32) {
	s.Uses = append(s.Uses, Use{position, block, v.Uses})
	v.Spans = v.Spans || v.count > 0 && v.Block != block
	v.Uses, v.Block, v.Last = int32(len(s.Uses)-1), block, max(v.Last, position)
	v.count++
}

// inherit makes the uses of an instruction uses of an operand.
func (s *sweep) inherit(i ir.Inst, operand ir.Value, r role) *Value {
	id := s.ID(operand)
	if id == 0 {
		return nil
	}
	from, v := &s.Values[i], &s.Values[id]
	for n := from.Uses; n != 0; n = s.Uses[n].Next {
		s.record(v, s.Uses[n].Position, s.Uses[n].Block)
	}
	v.roles, v.user, v.depth = v.roles|r, i, max(v.depth, from.depth+1)
	return v
}

func (v *Value) accessed(bytes uint8) {
	if v.access == 0 || v.access == bytes {
		v.access = bytes
	} else if bytes != 0 {
		v.access = mixedAccess
	}
}

func (s *sweep) define(id ID, t ir.Type) {
	v := &s.Values[id]
	if v.count > 0 {
		v.Kind, v.Spans = Computed, v.Spans || v.Block != s.block
	}
	v.Class, v.Bytes, v.Block, v.Def = s.ClassOf(t), s.SpillBytes(t), s.block, s.position
}

func (s *sweep) alias(i ir.Inst, same ir.Value) {
	from := &s.Values[i]
	from.Kind, from.Same, s.aliases = Alias, same, append(s.aliases, ID(i))
	id := s.ID(same)
	if id == 0 {
		return
	}
	v := &s.Values[id]
	// Join the lists by walking the shorter, so that a chain of aliases takes near-linear time.
	long, short := from.Uses, v.Uses
	if v.count > from.count {
		long, short = short, long
	}
	for short != 0 {
		use := &s.Uses[short]
		short, use.Next, long = use.Next, long, short
	}
	v.Spans = v.Spans || from.Spans || v.count > 0 && v.Block != from.Block
	v.Uses, v.Block, v.Last, v.count = long, from.Block, max(v.Last, from.Last), v.count+from.count
	v.roles, v.user, v.depth = v.roles|from.roles, from.user, max(v.depth, from.depth)
	v.Phi, v.Argument = max(v.Phi, from.Phi), max(v.Argument, from.Argument)
	v.accessed(from.access)
}

func (s *sweep) visit(i ir.Inst, in *ir.Info) {
	f, v := s.F, &s.Values[i]
	operands := f.Operands(i)
	switch op := in.Op; {
	case op.IsDebug():
		if op == ir.OpDbgDeclare {
			s.Declares = append(s.Declares, i)
		}
		return
	case op == ir.OpCall || op == ir.OpInvoke:
		s.visitCall(i, in)
		return
	case op == ir.OpExtractValue:
		return // the instruction that it takes apart defines it
	case op == ir.OpStore || op == ir.OpCmpXchg || op == ir.OpAtomicRMW || op == ir.OpFence ||
		op == ir.OpLoad && (in.Flags&ir.Volatile != 0 || in.Ordering != ir.NotAtomic):
		s.write = s.position - 1
	case op.IsTerminator() || op == ir.OpLandingPad:
	case v.count == 0 || s.absorb(i, in, v, operands):
		return
	}

	s.place(i)
	switch in.Op {
	case ir.OpLoad:
		s.useAddress(operands[0], in.Type, i)
	case ir.OpStore:
		s.use(operands[0], asOperand, i)
		s.useAddress(operands[1], f.TypeOf(operands[0]), i)
		return
	case ir.OpBr:
		s.use(operands[0], asBranch, i)
		return
	case ir.OpSwitch, ir.OpIndirectBr:
		s.use(operands[0], asOperand, i)
		return
	case ir.OpSelect:
		s.use(operands[0], asCondition, i)
		s.use(operands[1], asOperand, i)
		s.use(operands[2], asOperand, i)
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpShl, ir.OpLShr, ir.OpAShr:
		s.Blocks[s.block].Clobbered |= s.selector.Clobbers(i)
		fallthrough
	default:
		for _, operand := range operands {
			s.use(operand, asOperand, i)
		}
	}
	s.defineResults(i, in.Type)
}

func (s *sweep) useAddress(pointer ir.Value, t ir.Type, user ir.Inst) {
	if s.F.Info(user).Ordering != ir.NotAtomic {
		s.use(pointer, asOperand, user)
	} else if v := s.use(pointer, asAddress, user); v != nil {
		v.accessed(s.accessBytes(t))
	}
}

func (s *sweep) accessBytes(t ir.Type) uint8 { return uint8(s.Bits(t)+7) / 8 }

func (s *sweep) defineResults(i ir.Inst, t ir.Type) {
	if t == ir.Void {
		return
	}
	if !s.IsTuple(t) {
		s.define(ID(i), t)
		return
	}
	result := s.FirstResult(i)
	for _, field := range s.M.Fields(t) {
		s.define(ID(result), field)
		result = s.F.Next(result)
	}
}

func (s *sweep) visitCall(i ir.Inst, in *ir.Info) {
	f := s.F
	callee, args := f.Callee(i), f.Args(i)
	id := s.M.FunctionOf(callee).IntrinsicID()
	pure := id != ir.NotIntrinsic && id.HasAttr(ir.AttrSpeculatable)
	switch unused := s.Values[i].count == 0; {
	case id == ir.NotIntrinsic:
	case legalize.IsIgnored(id), unused && (legalize.IsIdentity(id) || pure && !s.IsTuple(in.Type)):
		return
	case legalize.IsIdentity(id):
		s.alias(i, args[0])
		return
	}
	if s.place(i); !pure {
		s.write = s.position
	}
	calls := id == ir.NotIntrinsic && s.M.ConstKind(callee) != ir.ConstAsm
	if calls {
		s.Calls = append(s.Calls, i)
		s.callsFrom[s.position]++
	} else if id != ir.NotIntrinsic {
		s.Intrinsics = append(s.Intrinsics, i)
		s.Blocks[s.block].Clobbered |= s.selector.Clobbers(i)
	} else {
		s.Blocks[s.block].Assembly = true
	}
	if v := s.use(callee, asOperand, i); v != nil {
		v.Argument = Callee
	}
	var counts [2]uint8
	for _, arg := range args {
		v := s.use(arg, asOperand, i)
		if class := s.ClassOf(f.TypeOf(arg)); calls && counts[class] < 16 {
			if counts[class]++; v != nil {
				v.Argument = counts[class]
			}
		}
	}
	s.defineResults(i, in.Type)
}
