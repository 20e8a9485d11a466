package wasm

import (
	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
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

func (fn *function) postpone(i ir.Inst) {
	v := &fn.values[i]
	if v.uses == 0 {
		return
	}
	for _, operand := range fn.f.Operands(i) {
		if under := &fn.values[operand.Inst()]; under.state == statePending {
			v.depth = max(v.depth, under.depth+1)
		}
	}
	v.state = statePending
	if v.depth >= deepestTree {
		fn.hold(i.Value())
		return
	}
	if v.escapes {
		fn.pending = append(fn.pending, i)
	}
	if v.class == classLoad {
		fn.loads = append(fn.loads, i)
	}
}

// push puts a value on the stack. The high bits of an i8 or an i16 may be anything.
func (fn *function) push(v ir.Value) {
	i := v.Inst()
	switch info := &fn.values[i]; {
	case v.IsConst():
		fn.pushConstant(v, 0)
	case i == 0, info.state == stateDone && info.class != classFixed:
		fn.get(fn.regOf(v))
	case info.class == classFixed:
		base, offset, _ := fn.fixed(v)
		if base.IsConst() {
			fn.pushConstant(base, offset)
		} else {
			fn.pushFrame(fn.placeOf(base.Inst()) + offset)
		}
	case info.state == statePending:
		fn.tee(fn.evaluate(i))
	default:
		panic("a value is used where it has not been computed")
	}
}

// evaluate pushes a pending instruction, and returns its register.
func (fn *function) evaluate(i ir.Inst) reg {
	user := fn.at
	fn.at = i
	fn.compute(i)
	if fn.f.Info(i).Type == ir.I1 && !fn.givesBit(i) {
		fn.truncateBit()
	}
	r := fn.resultOf(i)
	fn.at = user
	return r
}

// resultOf returns the register of an instruction, which is about to be set.
func (fn *function) resultOf(i ir.Inst) reg {
	r := fn.regOf(i.Value())
	fn.values[i].state, fn.regs[r].typ = stateDone, fn.valueType(fn.f.Info(i).Type)
	return r
}

// hold computes a value now if it is pending. After that it can be pushed at any time, and under any condition.
func (fn *function) hold(v ir.Value) {
	if fn.values[v.Inst()].state == statePending {
		fn.set(fn.evaluate(v.Inst()))
	}
}

// holdAll takes the last first, so that it draws in those that it uses.
func (fn *function) holdAll(list *[]ir.Inst) {
	for k := len(*list) - 1; k >= 0; k-- {
		fn.hold((*list)[k].Value())
	}
	*list = (*list)[:0]
}

// barrier does the loads that are pending, before memory changes. It leaves the stack as it is.
func (fn *function) barrier() { fn.holdAll(&fn.loads) }

// finishBlock computes what other blocks need.
func (fn *function) finishBlock() {
	fn.holdAll(&fn.pending)
	fn.loads = fn.loads[:0]
}

// sole returns a pending instruction with an opcode and no other user, or 0. The caller may then take its place, with fold.
func (fn *function) sole(v ir.Value, op ir.Opcode) ir.Inst {
	i := v.Inst()
	if info := &fn.values[i]; info.state != statePending || info.uses != 1 || info.escapes || fn.f.Op(i) != op {
		return 0
	}
	return i
}

func (fn *function) fold(i ir.Inst) []ir.Value {
	fn.values[i].state = stateFolded
	return fn.f.Operands(i)
}

// placeOf returns an alloca's offset in the frame. One that nothing uses takes no room.
func (fn *function) placeOf(alloca ir.Inst) int32 {
	v := &fn.values[alloca]
	if v.state != stateDone {
		size, _ := fn.f.AllocaSize(alloca)
		v.offset, v.state = fn.slot(size, fn.f.AlignOf(alloca)), stateDone
	}
	return v.offset
}

// compute pushes the result of an instruction that has no effect.
func (fn *function) compute(i ir.Inst) {
	info, operands := fn.f.Info(i), fn.f.Operands(i)
	switch op := info.Op; {
	case op == ir.OpLoad:
		fn.load(i, loadOf(fn.storage(info.Type), zeroExtended, false))
	case op == ir.OpGetElementPtr:
		fn.addOffset(fn.pushElement(i, false))
	case op == ir.OpCall || op == ir.OpInvoke:
		fn.intrinsic(i)
	case op == ir.OpExtractValue:
		fn.exchangeResult(operands)
	case op == ir.OpFreeze:
		fn.push(operands[0])
	case fn.isVector(info.Type) || fn.isVector(fn.f.TypeOf(operands[0])):
		fn.vector(i)
	case op == ir.OpSelect:
		swap := count(fn.isZeroTest(operands[0]))
		fn.push(operands[1+swap])
		fn.push(operands[2-swap])
		fn.pushCondition(operands[0], swap == 1)
		fn.op(wasmbin.Select)
	case op == ir.OpICmp:
		fn.compareInts(info.Pred, operands[0], operands[1])
	case op == ir.OpFCmp:
		fn.compareFloats(info.Pred, operands[0], operands[1])
	case op.IsCast():
		fn.cast(op, operands[0], info.Type)
	case op.IsBinary() || op == ir.OpFNeg:
		fn.arithmetic(op, info.Type, operands)
	default:
		refuse.Construct("the instruction %s", op)
	}
}

// perform writes an instruction that has an effect.
func (fn *function) perform(i ir.Inst) {
	info := fn.f.Info(i)
	switch info.Op {
	case ir.OpStore:
		fn.store(i)
	case ir.OpLoad:
		fn.compute(i)
	case ir.OpAlloca:
		fn.dynamicAlloca(i)
	case ir.OpAtomicRMW:
		fn.readModifyWrite(i)
	case ir.OpCmpXchg:
		fn.compareExchange(i)
	default:
		if fn.f.CalledIntrinsic(i) != ir.NotIntrinsic {
			fn.intrinsic(i)
		} else {
			fn.call(i)
		}
	}
	if info.Type == ir.I1 && !fn.givesBit(i) {
		fn.truncateBit()
	}
	if info.Type != ir.Void && !fn.m.IsAggregate(info.Type) {
		fn.set(fn.resultOf(i))
	}
}
