package aarch64

import (
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

const (
	ldar, stlr opcode = 0x08dffc00, 0x089ffc00
	ldxr, stxr opcode = 0x085f7c00, 0x08007c00
	ldxp, stxp opcode = 0x087f0000, 0x08200000
	// ordering makes an exclusive load acquire, and an exclusive store release.
	ordering opcode = 1 << 15

	// The options of a barrier.
	innerLoads, innerAll opcode = 9 << 8, 11 << 8
)

// swapPair is legalize.Rules.SwapPair. Only a store that succeeds shows that the two words were read
// at once, so a comparison that fails stores them back.
var swapPair = ir.Asm{SideEffect: true, Constraints: "=&r,=&r,r,r,r,r,r,~{x16},~{memory}", Text: `
1:	ldaxp $0, $1, [$2]
	cmp $0, $3
	b.ne 2f
	cmp $1, $4
	b.ne 2f
	stlxp w16, $5, $6, [$2]
	b 3f
2:	stlxp w16, $0, $1, [$2]
3:	cbnz w16, 1b`}

// ordered writes one of those accesses, for a type. An exclusive store sets status to 0 if it succeeds.
func (e *emitter) ordered(code opcode, t ir.Type, r, address, status reg) {
	e.Word(uint32((code | opcode(storeOf(schedule.General, e.bytesOf(t)))).with(r, address, status)))
}

// exclusives returns the load and the store of an atomic instruction.
func exclusives(in *ir.Info) (load, store opcode) {
	load, store = ldxr, stxr
	if in.Ordering > ir.Monotonic && in.Ordering != ir.Release || in.Op == ir.OpCmpXchg && in.FailureOrdering > ir.Monotonic {
		load |= ordering
	}
	if in.Ordering > ir.Monotonic && in.Ordering != ir.Acquire {
		store |= ordering
	}
	return load, store
}

func (e *emitter) fence(in *ir.Info) {
	if e.seal(); in.Scope != 0 {
		return
	}
	if in.Ordering == ir.Acquire {
		e.Word(uint32(dmb | innerLoads))
	} else {
		e.Word(uint32(dmb | innerAll))
	}
}

// modifications gives the instruction that computes what an atomicrmw stores. An exchange needs none.
var modifications = map[ir.RMWOp]opcode{ir.RMWXchg: 0, ir.RMWAdd: add, ir.RMWSub: sub, ir.RMWAnd: and, ir.RMWOr: orr, ir.RMWXor: eor}

func (e *emitter) modify(i ir.Inst, in *ir.Info, operands []ir.Value) {
	load, store := exclusives(in)
	address, v := e.Use(operands[0]), e.Use(operands[1])
	changed, status, old := e.Temp(schedule.General), e.Temp(schedule.General), e.Fresh(i)
	loop := e.NewLabel()
	e.Bind(loop)
	e.ordered(load, in.Type, old, address, none)
	if code := modifications[in.RMW]; code != 0 {
		e.op(code|wide, changed, old, v)
		v = changed
	}
	e.ordered(store, in.Type, v, address, status)
	e.BranchAway(e.Invert(branchIfZero(0, status)), loop)
}

func (e *emitter) compareAndSwap(i ir.Inst, in *ir.Info, operands []ir.Value) {
	load, store := exclusives(in)
	t, result := e.F.TypeOf(operands[1]), e.FirstResult(i)
	address, expected, v := e.Use(operands[0]), e.Extended(operands[1], 32, false), e.Use(operands[2])
	status, old := e.Temp(schedule.General), e.Fresh(result)
	loop, done := e.NewLabel(), e.NewLabel()
	e.Bind(loop)
	e.ordered(load, t, old, address, none)
	e.op(subs|sizeOf(t), zr, old, expected)
	e.BranchAway(ne.branch(), done)
	e.ordered(store, t, v, address, status)
	e.Buffer.Branch(branchIfZero(0, status), done, loop)
	e.Bind(done)
	e.set(e.Fresh(e.F.Next(result)), eq)
}
