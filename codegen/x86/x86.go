// Package x86 chooses and encodes the instructions of x86-64, for the System V ABI.
//
// The baseline is SSE2. Where a function has them, SSSE3, SSE4, POPCNT, LZCNT, BMI and BMI2 are used too.
// An x86_fp80 lives in the low bits of an SSE register, and visits the x87 unit only to be computed with.
package x86

import (
	"strings"

	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/unwind"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
	"github.com/tenon/tenon/linker/graph"
	linker "github.com/tenon/tenon/linker/x86"
)

type reg = regalloc.Reg

const (
	rax reg = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15

	xmm0  = regalloc.FirstVector
	xmm15 = xmm0 + 15
	none  = regalloc.None
)

// Relocations, beside those that the linker names.
const (
	absolute32     graph.EdgeKind = 10
	threadOffset64 graph.EdgeKind = 17
	threadSlot     graph.EdgeKind = 22
	relative64     graph.EdgeKind = 24
	descriptorSlot graph.EdgeKind = 34
	descriptorCall graph.EdgeKind = 35
	relaxableSlot  graph.EdgeKind = 42
)

var dwarfNumbers = []uint8{0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15}

// Machine is x86-64.
var Machine = &lower.Machine{
	Arch: linker.Arch,
	Registers: regalloc.Registers{
		Allocatable: regalloc.Range(rax, r15)&^rsp.Set() | regalloc.Range(xmm0, xmm15-1),
		Preserved:   regalloc.SetOf(rbx, rbp, r12, r13, r14, r15),
		Scratch:     [2]reg{r11, xmm15},
		Arguments:   [2][]reg{{rdi, rsi, rdx, rcx, r8, r9}, {xmm0, xmm0 + 1, xmm0 + 2, xmm0 + 3, xmm0 + 4, xmm0 + 5, xmm0 + 6, xmm0 + 7}},
		Callee:      r11,
	},
	// At the entry the CFA is rsp+8, with the return address just below it.
	Unwind: unwind.Machine{CodeAlign: 1, ReturnAddress: 16, Initial: []byte{0x0c, 7, 8, 0x90, 1}, Numbers: dwarfNumbers},
	Rules:  rules,
	New:    newTarget,

	Stack: rsp, Frame: rbp, Base: rbx,
	Results:   [2][]reg{{rax, rdx, rcx, r8}, {xmm0, xmm0 + 1, xmm0 + 2, xmm0 + 3}},
	Exception: [2]reg{rax, rdx},
	Special: []lower.SpecialRegister{
		{Attr: ir.AttrNest, Reg: r10}, {Attr: ir.AttrSwiftError, Reg: r12}, {Attr: ir.AttrSwiftSelf, Reg: r13}, {Attr: ir.AttrSwiftAsync, Reg: r14},
	},
	VectorCount: rax, SwiftResult: rax, ReturnsAddress: true, ReturnAddressBytes: 8,
	Refuses:       refuses,
	FunctionAlign: 4, LoopAlign: 4,
	Absolute32: absolute32, Relative32: linker.PC32, Relative64: relative64, ThreadOffset64: threadOffset64,
}

// refuses reports whether a target feature forbids something that the code does.
func refuses(feature string) bool {
	return feature == "-sse" || feature == "-sse2" || feature == "+soft-float" ||
		strings.HasPrefix(feature, "+retpoline") || strings.HasPrefix(feature, "+reserve-")
}

// backEnd is the lower.Target. Each part has the instructions of one unit.
type backEnd struct {
	*emitter
	integers
	stack
	x87
	vectors vectors
}

func newTarget(c *lower.Context) lower.Target {
	e := &emitter{Context: c}
	return &backEnd{e, integers{e}, stack{e}, x87{e}, vectors{e}}
}

func (b *backEnd) Begin() { b.incoming, b.scratch, b.flagsAt = b.incoming[:0], -1, asm.Position{} }

func (b *backEnd) Emit(i ir.Inst) {
	in, operands := b.F.Info(i), b.F.Operands(i)
	switch in.Op {
	case ir.OpLoad:
		from := b.memory(operands[0])
		b.load(b.Result(i), from, in.Type)
	case ir.OpStore:
		b.storeValue(in, operands[0], operands[1])
	case ir.OpGetElementPtr:
		b.computeAddress(i)
	case ir.OpICmp, ir.OpFCmp:
		if in.Type == ir.I1 {
			b.setFromTest(i)
		} else {
			b.vectors.compare(i, in, operands[0], operands[1])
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
	case ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW:
		b.atomic(i, in, operands)
	case ir.OpUnreachable:
		b.bytes(0xcc)
	case ir.OpFreeze, ir.OpTrunc, ir.OpPtrToInt, ir.OpPtrToAddr, ir.OpIntToPtr, ir.OpAddrSpaceCast:
		b.Reuse(i, operands[0])
	default:
		switch from := b.F.TypeOf(operands[0]); {
		case from == ir.X86FP80 || in.Type == ir.X86FP80:
			b.x87.compute(i, in, operands)
		case from >= ir.I1 && from <= ir.I64 && in.Type >= ir.I1 && in.Type <= ir.I64:
			b.integers.compute(i, in, operands)
		default:
			b.vectors.compute(i, in, operands)
		}
	}
}

func rules(m *ir.Module, features target.Features) legalize.Rules {
	return legalize.Rules{
		ABI: legalize.SystemV, Vectors: true,
		Has: func(o legalize.Operation) bool {
			switch {
			case o.Op == ir.OpAtomicRMW:
				return o.RMW == ir.RMWXchg || o.RMW == ir.RMWAdd || o.RMW == ir.RMWSub
			case o.Op == ir.OpCall:
				return hasIntrinsic(m, features, o)
			}
			return m.Kind(o.From) == ir.KindVector && hasVectorOperation(m, features, o)
		},
	}
}
