// Package aarch64 chooses and encodes the instructions of 64-bit ARM, for AAPCS64 on Linux.
//
// The baseline is ARMv8.0 with NEON. x18 is left to the platform. x30 is never allocated: besides the
// return address it holds offsets that are too large for an instruction, and v31 is scratch for vectors.
package aarch64

import (
	"strings"

	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/unwind"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	linker "github.com/tenon/tenon/linker/aarch64"
	"github.com/tenon/tenon/linker/graph"
)

type reg = regalloc.Reg

const (
	x0, x1, x16, x17, x19 reg = 0, 1, 16, 17, 19
	fp, lr                reg = 29, 30
	// Register 31 is the stack pointer in addresses and in additions of an immediate or an extended register. Elsewhere it is zero.
	sp, zr reg = 31, 31

	v0   = regalloc.FirstVector
	v31  = v0 + 31
	none = regalloc.None
)

// Relocations, beside those that the linker names.
const (
	absolute32     graph.EdgeKind = 258
	relative64     graph.EdgeKind = 260
	relative32     graph.EdgeKind = 261
	literal19      graph.EdgeKind = 273
	relative21     graph.EdgeKind = 274
	slotPage       graph.EdgeKind = 311
	slotLow12      graph.EdgeKind = 312
	threadSlotPage graph.EdgeKind = 541
	threadSlotLow  graph.EdgeKind = 542
	descriptorPage graph.EdgeKind = 562
	descriptorLoad graph.EdgeKind = 563
	descriptorAdd  graph.EdgeKind = 564
	descriptorCall graph.EdgeKind = 569
)

// accessLow12 has the relocation for the offset in its page of an access of 1<<n bytes.
var accessLow12 = [...]graph.EdgeKind{278, 284, 285, 286, 299}

var arguments = [2][]reg{{0, 1, 2, 3, 4, 5, 6, 7}, {v0, v0 + 1, v0 + 2, v0 + 3, v0 + 4, v0 + 5, v0 + 6, v0 + 7}}

// dwarfNumber returns what call frame information calls a register.
func dwarfNumber(r reg) uint8 { return uint8(r.Class())*64 + uint8(r.Number()) }

// Machine is AArch64.
var Machine = &lower.Machine{
	Arch: linker.Arch,
	Registers: regalloc.Registers{
		Allocatable: regalloc.Range(x0, x17) | regalloc.Range(x19, fp) | regalloc.Range(v0, v31-1),
		Preserved:   regalloc.Range(x19, fp) | regalloc.Range(v0+8, v0+15),
		Scratch:     [2]reg{x16, v31},
		Arguments:   arguments,
		Callee:      x17,
		Constants:   regalloc.Range(4, 15) | x17.Set() | regalloc.Range(x19, fp) | regalloc.Range(v0+16, v31-1),
	},
	// At the entry the CFA is sp.
	Unwind: unwind.Machine{CodeAlign: 4, ReturnAddress: uint8(lr), Initial: []byte{0x0c, byte(sp), 0}, Numbers: []uint8{
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
	}},
	Rules: rules,
	New:   newTarget,

	Stack: sp, Frame: fp, Base: x19,
	Results:   arguments,
	Exception: [2]reg{x0, x1},
	Special: []lower.SpecialRegister{
		{Attr: ir.AttrSRet, Reg: 8}, {Attr: ir.AttrNest, Reg: 15},
		{Attr: ir.AttrSwiftSelf, Reg: 20}, {Attr: ir.AttrSwiftError, Reg: 21}, {Attr: ir.AttrSwiftAsync, Reg: 22},
	},
	VectorCount: none, SwiftResult: 8, EvenPairs: true, IncomingNeedsPointer: true,
	GuardVariable: true, Refuses: refuses,
	FunctionAlign: 2, Reach: 1 << 20,
	Absolute32: absolute32, Relative32: relative32, Relative64: relative64,
}

// refuses reports whether a target feature forbids something that the code does.
func refuses(feature string) bool {
	return feature == "-fp-armv8" || feature == "+strict-align" || feature == "+execute-only" ||
		strings.HasPrefix(feature, "+reserve-") && feature != "+reserve-x18"
}

// backEnd is the lower.Target. Each part has the instructions of one unit.
type backEnd struct {
	*emitter
	integers
	stack
	vectors vectors
}

func newTarget(c *lower.Context) lower.Target {
	e := &emitter{Context: c}
	return &backEnd{e, integers{e}, stack{e}, vectors{e}}
}

// Begin may be for trampolines, which come from no function.
func (b *backEnd) Begin() { b.history = history{merges: b.F == nil || !b.F.HasAttr(ir.AttrOptNone)} }

func (b *backEnd) Emit(i ir.Inst) {
	in, operands := b.F.Info(i), b.F.Operands(i)
	switch in.Op {
	case ir.OpLoad:
		b.loadValue(i, in, operands[0])
	case ir.OpStore:
		b.storeValue(in, operands[0], operands[1])
	case ir.OpGetElementPtr:
		b.computeAddress(i)
	case ir.OpICmp, ir.OpFCmp:
		if in.Type == ir.I1 {
			b.setFromTest(i)
		} else {
			b.vectors.compare(i, in.Pred, operands[0], operands[1])
		}
	case ir.OpSelect:
		if b.F.TypeOf(operands[0]) == ir.I1 {
			b.choose(i, operands[0], operands[1], operands[2])
		} else {
			b.vectors.blend(i, operands[0], operands[1], operands[2])
		}
	case ir.OpCall:
		b.intrinsic(i, in, operands[1:])
	case ir.OpAlloca:
		b.allocate(i, in)
	case ir.OpFence:
		b.fence(in)
	case ir.OpCmpXchg:
		b.compareAndSwap(i, in, operands)
	case ir.OpAtomicRMW:
		b.modify(i, in, operands)
	case ir.OpUnreachable:
		b.Word(uint32(brk | 1<<5))
	case ir.OpFreeze, ir.OpTrunc, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpAddrSpaceCast:
		b.Reuse(i, operands[0])
	default:
		if isInteger(b.F.TypeOf(operands[0])) && isInteger(in.Type) {
			b.integers.compute(i, in, operands)
		} else {
			b.vectors.compute(i, in, operands)
		}
	}
}

func rules(m *ir.Module, _ target.Features) legalize.Rules {
	return legalize.Rules{
		ABI: legalize.AAPCS, Vectors: true, SwapPair: &swapPair,
		Has: func(o legalize.Operation) bool {
			switch {
			case o.Op == ir.OpAtomicRMW:
				_, ok := modifications[o.RMW]
				return ok
			case o.Op == ir.OpCall:
				return hasIntrinsic(m, o)
			case m.Kind(o.From) == ir.KindVector:
				return hasVectorOperation(m, o)
			}
			return o.Op == ir.OpUIToFP || o.Op == ir.OpFPToUI
		},
	}
}
