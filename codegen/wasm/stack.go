package wasm

import (
	"github.com/tenon/tenon/codegen/internal/data"
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// Values go on the operand stack by being computed late. An instruction with no effect is only
// noted where it stands, and its code is written when its first user pushes it:
//
//	%a = load i32, ptr %p         local.get %q
//	%b = add i32 %a, 1            local.get %p; i32.load; local.tee %a
//	store i32 %b, ptr %q          i32.const 1; i32.add; local.tee %b
//	                              i32.store
//
// The encoder drops each local.tee that nothing reads. What no user pushes is never computed, so a
// user that can do without an operand's own code, as a branch can without an xor, just looks through it.

// An operandStack writes the code of values. It knows no instruction that has an effect, and no control flow.
type operandStack struct {
	*surveyor
	code
	frame  frame
	extras []extra
	// pending lists the instructions of the block that wait for their first use, and loads those of them that read memory.
	pending, loads []ir.Inst
}

// A state says how far an instruction's code is.
type state uint8

const (
	stateUnseen  state = iota
	statePending       // its block has passed it, and nothing has pushed it
	stateDone          // its register has its value
	stateFolded        // its only user has done its work
)

// deepestTree bounds the recursion of push.
const deepestTree = 50

func (st *operandStack) postpone(i ir.Inst) {
	v := &st.values[i]
	if v.uses == 0 {
		return
	}
	for _, operand := range st.f.Operands(i) {
		if under := &st.values[operand.Inst()]; under.state == statePending {
			v.depth = max(v.depth, under.depth+1)
		}
	}
	v.state = statePending
	if v.depth >= deepestTree {
		st.hold(i.Value())
		return
	}
	if v.escapes {
		st.pending = append(st.pending, i)
	}
	if v.class == classLoad {
		st.loads = append(st.loads, i)
	}
}

// push puts a value on the stack. The high bits of an i8 or an i16 may be anything.
func (st *operandStack) push(v ir.Value) {
	i := v.Inst()
	switch info := &st.values[i]; {
	case v.IsConst():
		st.pushConstant(v, 0)
	case i == 0, info.state == stateDone && info.class != classFixed:
		st.get(st.regOf(v))
	case info.class == classFixed:
		base, offset, _ := st.fixed(v)
		if base.IsConst() {
			st.pushConstant(base, offset)
		} else {
			st.pushFrame(st.placeOf(base.Inst()) + offset)
		}
	case info.state == statePending:
		st.tee(st.evaluate(i))
	default:
		panic("a value is used where it has not been computed")
	}
}

// evaluate pushes a pending instruction, and returns its register.
func (st *operandStack) evaluate(i ir.Inst) reg {
	user := st.at
	st.at = i
	st.compute(i)
	if st.f.Info(i).Type == ir.I1 && !st.givesBit(i) {
		st.truncateBit()
	}
	r := st.resultOf(i)
	st.at = user
	return r
}

// resultOf returns the register of an instruction, which is about to be set.
func (st *operandStack) resultOf(i ir.Inst) reg {
	r := st.regOf(i.Value())
	st.values[i].state, st.regs[r].typ = stateDone, st.valueType(st.f.Info(i).Type)
	return r
}

// hold computes a value now if it is pending. After that it can be pushed at any time, and under any condition.
func (st *operandStack) hold(v ir.Value) {
	if st.values[v.Inst()].state == statePending {
		st.set(st.evaluate(v.Inst()))
	}
}

// holdAll takes the last first, so that it draws in those that it uses.
func (st *operandStack) holdAll(list *[]ir.Inst) {
	for k := len(*list) - 1; k >= 0; k-- {
		st.hold((*list)[k].Value())
	}
	*list = (*list)[:0]
}

// barrier does the loads that are pending, before memory changes. It leaves the stack as it is.
func (st *operandStack) barrier() { st.holdAll(&st.loads) }

// finishBlock computes what other blocks need.
func (st *operandStack) finishBlock() {
	st.holdAll(&st.pending)
	st.loads = st.loads[:0]
}

// sole returns a pending instruction with an opcode and no other user, or 0. The caller may then take its place, with fold.
func (st *operandStack) sole(v ir.Value, op ir.Opcode) ir.Inst {
	i := v.Inst()
	if info := &st.values[i]; info.state != statePending || info.uses != 1 || info.escapes || st.f.Op(i) != op {
		return 0
	}
	return i
}

func (st *operandStack) fold(i ir.Inst) []ir.Value {
	st.values[i].state = stateFolded
	return st.f.Operands(i)
}

// placeOf returns an alloca's offset in the frame. One that nothing uses takes no room.
func (st *operandStack) placeOf(alloca ir.Inst) int32 {
	v := &st.values[alloca]
	if v.state != stateDone {
		size, _ := st.f.AllocaSize(alloca)
		v.offset, v.state = st.frame.slot(size, st.f.AlignOf(alloca)), stateDone
	}
	return v.offset
}

// compute pushes the result of an instruction that has no effect.
func (st *operandStack) compute(i ir.Inst) {
	info, operands := st.f.Info(i), st.f.Operands(i)
	switch op := info.Op; {
	case op == ir.OpLoad:
		st.load(i, loadOf(st.storage(info.Type), zeroExtended, false))
	case op == ir.OpGetElementPtr:
		st.addOffset(st.pushElement(i, false))
	case op == ir.OpCall || op == ir.OpInvoke:
		st.intrinsic(i)
	case op == ir.OpExtractValue:
		st.exchangeResult(operands)
	case op == ir.OpFreeze:
		st.push(operands[0])
	case st.isVector(info.Type) || st.isVector(st.f.TypeOf(operands[0])):
		st.vector(i)
	case op == ir.OpSelect:
		swap := count(st.isZeroTest(operands[0]))
		st.push(operands[1+swap])
		st.push(operands[2-swap])
		st.pushCondition(operands[0], swap == 1)
		st.op(wasmbin.Select)
	case op == ir.OpICmp:
		st.compareInts(info.Pred, operands[0], operands[1])
	case op == ir.OpFCmp:
		st.compareFloats(info.Pred, operands[0], operands[1])
	case op.IsCast():
		st.cast(op, operands[0], info.Type)
	case op.IsBinary() || op == ir.OpFNeg:
		st.arithmetic(op, info.Type, operands)
	default:
		refuse.Construct("the instruction %s", op)
	}
}

func (st *operandStack) refer(e extra) reference {
	if last := len(st.extras) - 1; last < 0 || st.extras[last] != e {
		st.extras = append(st.extras, e)
	}
	return extraBit | reference(len(st.extras)-1)
}

// pushConstant pushes a legal constant. To a pointer it adds an offset.
func (st *operandStack) pushConstant(v ir.Value, offset int32) {
	t := st.m.ConstType(v)
	typ := st.valueType(t)
	switch kind := st.m.ConstKind(v); {
	case kind == ir.ConstInt:
		st.constant(typ, uint64(st.intValue(v)))
	case kind == ir.ConstFloat:
		bits, _ := st.m.FloatBits(v)
		st.constant(typ, bits)
	case typ == wasmbin.V128:
		var content [16]byte
		data.Put(st.m, content[:], v)
		st.simd(v128Const)
		st.ops(content[:]...)
	default:
		g, bytes, ok := st.addressOf(v)
		switch offset += int32(bytes); {
		case !ok:
			refuse.Construct("this constant as a value")
		case g == nil:
			st.constant(typ, uint64(offset))
		case st.isCode(g):
			st.pushSlot(referenceTo(g))
			st.add(offset)
		default:
			st.op(wasmbin.I32Const)
			st.reloc(link.RelocAddress, referenceTo(g), offset)
		}
	}
}

// pushSlot pushes the address of a function.
func (st *operandStack) pushSlot(function reference) {
	st.op(wasmbin.I32Const)
	st.reloc(link.RelocSlot, function, 0)
}

// start empties the tables, and makes the registers that every function has.
func (st *operandStack) start() {
	st.reset()
	st.regs = grow.Zeroed(st.regs, int(st.firstValue)+st.f.NumInsts())
	for i := range len(st.signature.Params) {
		st.regs[i].typ = st.signature.Params[i]
	}
	st.frame, st.extras = frame{base: st.newPinned(), caller: st.newPinned()}, nil
}

func (st *operandStack) newPinned() reg {
	r := st.newReg(wasmbin.I32)
	st.regs[r].pinned = true
	return r
}

func (st *operandStack) pushFrame(offset int32) {
	st.get(st.frame.base)
	st.add(offset)
}

func (st *operandStack) exchangeResult(operands []ir.Value) {
	exchange := operands[0].Inst()
	if st.f.Op(exchange) != ir.OpCmpXchg {
		refuse.Construct("several results of inline assembly")
	}
	st.get(reg(st.values[exchange].offset) + reg(count(!st.m.IsZero(operands[1]))))
}
