package x86

import (
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/core/ir"
)

// x87 computes with x86_fp80. The unit's stack is empty between instructions.
type x87 struct{ *emitter }

// x87Forms gives, for each type in memory, the opcode and its extensions that push and that pop.
var x87Forms = map[ir.Type]struct {
	code      opcode
	push, pop reg
}{ir.Float: {0xd9, 0, 3}, ir.Double: {0xdd, 0, 3}, ir.X86FP80: {0xdb, 5, 7}, ir.I32: {0xdb, 0, 3}, ir.I64: {0xdf, 5, 7}}

// x87Arithmetic gives the second byte of "op st1, st0; pop".
var x87Arithmetic = map[ir.Opcode]byte{ir.OpFAdd: 0xc1, ir.OpFSub: 0xe9, ir.OpFMul: 0xc9, ir.OpFDiv: 0xf9}

// fetch returns an operand that push can take without changing any register.
func (g x87) fetch(v ir.Value) operand { return g.source(v, size(g.Width(v)/8)) }

func (g x87) pushFrom(from operand, t ir.Type) {
	if from.direct != none {
		g.storeBytes(g.temporary(), from.direct, g.SpillBytes(t))
		from = g.temporary()
	}
	g.op(x87Forms[t].code, 4, x87Forms[t].push, from)
}

func (g x87) push(v ir.Value) { g.pushFrom(g.fetch(v), g.F.TypeOf(v)) }

func (g x87) popTo(to operand) { g.op(0xdb, 4, 7, to) }

func (g x87) pop(to reg, t ir.Type) {
	g.op(x87Forms[t].code, 4, x87Forms[t].pop, g.temporary())
	g.load(to, g.temporary(), t)
}

func (g x87) PushResult(v ir.Value) { g.push(v) }
func (g x87) PopResult(to reg)      { g.pop(to, ir.X86FP80) }

func (g x87) compare(x, y reg) {
	g.pushFrom(direct(y), ir.X86FP80)
	g.pushFrom(direct(x), ir.X86FP80)
	g.bytes(0xdf, 0xe9, 0xdd, 0xd8) // fucomip st1; fstp st0
}

func (g x87) compute(i ir.Inst, in *ir.Info, operands []ir.Value) {
	first := g.fetch(operands[0])
	if len(operands) == 2 {
		second := g.fetch(operands[1])
		g.pushFrom(first, in.Type)
		g.pushFrom(second, in.Type)
		g.bytes(0xde, x87Arithmetic[in.Op])
	} else {
		g.pushFrom(first, g.F.TypeOf(operands[0]))
	}
	if in.Op == ir.OpFNeg {
		g.bytes(0xd9, 0xe0)
	}
	if in.Op != ir.OpFPToSI {
		g.pop(g.Result(i), in.Type)
		return
	}
	// Storing an integer rounds as the control word says, so that is set to truncate for a moment.
	const loadControl, storeControl, truncate = 5, 7, 0xc00
	old, changed, t := g.temporary().plus(16), g.temporary().plus(18), g.Temp(schedule.General)
	g.op(0xd9, 4, storeControl, old)
	g.load(t, old, ir.I16)
	g.arithmeticImm(or, 4, direct(t), truncate)
	g.storeBytes(changed, t, 2)
	g.op(0xd9, 4, loadControl, changed)
	g.pop(g.Result(i), in.Type)
	g.op(0xd9, 4, loadControl, old)
}
