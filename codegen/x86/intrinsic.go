package x86

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/lower"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/target"
)

// A form says how the arguments of an intrinsic become the operands of its instruction.
type form uint8

const (
	twoVectors   form = iota // op first, second
	oneVector                // op result, first
	countedShift             // op first, the second moved to a vector
)

// sseIntrinsics are those that are one instruction.
var sseIntrinsics = map[ir.IntrinsicID]struct {
	code opcode
	form form
}{
	ir.IntrX86Sse2Packsswb128: {code: p66 | 0x0f63}, ir.IntrX86Sse2Packuswb128: {code: p66 | 0x0f67},
	ir.IntrX86Sse2Packssdw128: {code: p66 | 0x0f6b}, ir.IntrX86Sse41Packusdw: {code: p66 | 0x0f382b},
	ir.IntrX86Sse2PmaddWd: {code: p66 | 0x0ff5}, ir.IntrX86Sse2PmulhW: {code: p66 | 0x0fe5}, ir.IntrX86Sse2PmulhuW: {code: p66 | 0x0fe4},
	ir.IntrX86Sse2PavgB: {code: p66 | 0x0fe0}, ir.IntrX86Sse2PavgW: {code: p66 | 0x0fe3}, ir.IntrX86Sse2PsadBw: {code: p66 | 0x0ff6},
	ir.IntrX86Ssse3PshufB128: {code: p66 | 0x0f3800}, ir.IntrX86Ssse3PmaddUbSw128: {code: p66 | 0x0f3804}, ir.IntrX86Ssse3PmulHrSw128: {code: p66 | 0x0f380b},

	ir.IntrX86Sse2PsllW: {code: p66 | 0x0ff1}, ir.IntrX86Sse2PsllD: {code: p66 | 0x0ff2}, ir.IntrX86Sse2PsllQ: {code: p66 | 0x0ff3},
	ir.IntrX86Sse2PsrlW: {code: p66 | 0x0fd1}, ir.IntrX86Sse2PsrlD: {code: p66 | 0x0fd2}, ir.IntrX86Sse2PsrlQ: {code: p66 | 0x0fd3},
	ir.IntrX86Sse2PsraW: {code: p66 | 0x0fe1}, ir.IntrX86Sse2PsraD: {code: p66 | 0x0fe2},
	ir.IntrX86Sse2PslliW: {p66 | 0x0ff1, countedShift}, ir.IntrX86Sse2PslliD: {p66 | 0x0ff2, countedShift}, ir.IntrX86Sse2PslliQ: {p66 | 0x0ff3, countedShift},
	ir.IntrX86Sse2PsrliW: {p66 | 0x0fd1, countedShift}, ir.IntrX86Sse2PsrliD: {p66 | 0x0fd2, countedShift}, ir.IntrX86Sse2PsrliQ: {p66 | 0x0fd3, countedShift},
	ir.IntrX86Sse2PsraiW: {p66 | 0x0fe1, countedShift}, ir.IntrX86Sse2PsraiD: {p66 | 0x0fe2, countedShift},

	ir.IntrX86SseMinPs: {code: 0x0f5d}, ir.IntrX86SseMaxPs: {code: 0x0f5f}, ir.IntrX86SseMinSs: {code: pf3 | 0x0f5d}, ir.IntrX86SseMaxSs: {code: pf3 | 0x0f5f},
	ir.IntrX86Sse2MinPd: {code: p66 | 0x0f5d}, ir.IntrX86Sse2MaxPd: {code: p66 | 0x0f5f}, ir.IntrX86Sse2MinSd: {code: pf2 | 0x0f5d}, ir.IntrX86Sse2MaxSd: {code: pf2 | 0x0f5f},
	ir.IntrX86SseRcpPs: {0x0f53, oneVector}, ir.IntrX86SseRsqrtPs: {0x0f52, oneVector},
	ir.IntrX86Sse2Cvtps2dq: {p66 | 0x0f5b, oneVector}, ir.IntrX86Sse2Cvttps2dq: {pf3 | 0x0f5b, oneVector}, ir.IntrX86Sse2Cvtpd2ps: {p66 | 0x0f5a, oneVector},
	ir.IntrX86Sse2Cvtpd2dq: {pf2 | 0x0fe6, oneVector}, ir.IntrX86Sse2Cvttpd2dq: {p66 | 0x0fe6, oneVector},
	ir.IntrX86Sse2Pmovmskb128: {p66 | 0x0fd7, oneVector}, ir.IntrX86SseMovmskPs: {0x0f50, oneVector}, ir.IntrX86Sse2MovmskPd: {p66 | 0x0f50, oneVector},
	ir.IntrX86SseCvtss2si: {pf3 | 0x0f2d, oneVector}, ir.IntrX86SseCvttss2si: {pf3 | 0x0f2c, oneVector},
	ir.IntrX86Sse2Cvtsd2si: {pf2 | 0x0f2d, oneVector}, ir.IntrX86Sse2Cvttsd2si: {pf2 | 0x0f2c, oneVector},
}

var laneIntrinsics = map[ir.IntrinsicID]byLane{
	ir.IntrSmin: {0x3838, 0xea, 0x3839}, ir.IntrSmax: {0x383c, 0xee, 0x383d}, ir.IntrUmin: {0xda, 0x383a, 0x383b}, ir.IntrUmax: {0xde, 0x383e, 0x383f},
	ir.IntrSaddSat: {0xec, 0xed}, ir.IntrUaddSat: {0xdc, 0xdd}, ir.IntrSsubSat: {0xe8, 0xe9}, ir.IntrUsubSat: {0xd8, 0xd9},
}

// plainIntrinsics gives the mnemonic of those that have no operand.
var plainIntrinsics = map[ir.IntrinsicID]string{
	ir.IntrTrap: "ud2", ir.IntrDebugtrap: "int3", ir.IntrX86Sse2Pause: "pause",
	ir.IntrX86Sse2Lfence: "lfence", ir.IntrX86Sse2Mfence: "mfence", ir.IntrX86SseSfence: "sfence",
}

// roundings gives the immediate of roundss.
var roundings = map[ir.IntrinsicID]int{ir.IntrRoundeven: 8, ir.IntrFloor: 9, ir.IntrCeil: 10, ir.IntrTrunc: 11, ir.IntrRint: 4, ir.IntrNearbyint: 12}

func hasIntrinsic(m *ir.Module, features target.Features, o legalize.Operation) bool {
	word, scalar := o.From == ir.I32 || o.From == ir.I64, m.Scalar(o.From)
	switch o.Intrinsic {
	case ir.IntrMemcpy, ir.IntrMemset, ir.IntrMemmove:
		return false
	case ir.IntrCtlz, ir.IntrCttz, ir.IntrBswap, ir.IntrFshl, ir.IntrFshr, ir.IntrSaddWithOverflow, ir.IntrUaddWithOverflow,
		ir.IntrSsubWithOverflow, ir.IntrUsubWithOverflow, ir.IntrSmulWithOverflow, ir.IntrUmulWithOverflow:
		return word
	case ir.IntrCtpop:
		return word && features.Has(target.POPCNT)
	case ir.IntrUmulFix:
		return o.From == ir.I64
	case ir.IntrSqrt, ir.IntrFabs:
		return scalar == ir.Float || scalar == ir.Double
	case ir.IntrStacksave, ir.IntrStackrestore, ir.IntrFrameaddress, ir.IntrReturnaddress, ir.IntrAddressofreturnaddress, ir.IntrVaStart,
		ir.IntrThreadlocalAddress, ir.IntrThreadPointer, ir.IntrPrefetch, ir.IntrReadcyclecounter, ir.IntrX86Rdtsc, ir.IntrX86Xgetbv,
		ir.IntrStackguard, ir.IntrStackprotector, ir.IntrEhTypeidFor:
		return true
	}
	if row, ok := laneIntrinsics[o.Intrinsic]; ok {
		return scalar != o.From && row.pick(m, features, o.From) != 0
	}
	if _, ok := roundings[o.Intrinsic]; ok {
		return scalar != ir.X86FP80 && features.Has(target.SSE41)
	}
	_, ok := sseIntrinsics[o.Intrinsic]
	return ok || plainIntrinsics[o.Intrinsic] != ""
}

func (b *backEnd) intrinsic(i ir.Inst, in *ir.Info, args []ir.Value) {
	s := whole(in.Type)
	switch id := b.F.CalledIntrinsic(i); id {
	case ir.IntrCtlz, ir.IntrCttz:
		b.countZeros(i, id == ir.IntrCtlz, args)
	case ir.IntrCtpop:
		r := b.Reuse(i, args[0])
		b.op(pf3|0x0fb8, s, r, direct(r))
	case ir.IntrBswap:
		b.withRegister(0x0fc8, s, b.Reuse(i, args[0]))
	case ir.IntrFshl, ir.IntrFshr:
		b.funnelShift(i, id == ir.IntrFshl, args[0], args[1], args[2])
	case ir.IntrSaddWithOverflow, ir.IntrUaddWithOverflow, ir.IntrSsubWithOverflow, ir.IntrUsubWithOverflow, ir.IntrSmulWithOverflow, ir.IntrUmulWithOverflow:
		b.withOverflow(i, id, args[0], args[1])
	case ir.IntrUmulFix:
		b.multiplyWide(8, args[0], args[1])
		if scale, _ := b.Int(args[2]); scale == 64 {
			b.Give(i, rdx)
		} else {
			b.opImm(0x0fac, 8, rdx, direct(rax), 1, scale)
			b.Give(i, rax)
		}
	case ir.IntrStacksave:
		b.Move(b.Result(i), rsp)
	case ir.IntrStackrestore:
		b.Move(rsp, b.Use(args[0]))
	case ir.IntrFrameaddress:
		b.frameAt(b.Result(i), args[0])
	case ir.IntrReturnaddress:
		if r := b.Result(i); b.M.IsZero(args[0]) {
			b.Load(r, lower.StackPlace{Area: lower.Incoming, Offset: -8}, 8)
		} else {
			b.frameAt(r, args[0])
			b.loadBytes(r, at(r, 8), 8)
		}
	case ir.IntrAddressofreturnaddress:
		b.Address(b.Result(i), lower.StackPlace{Area: lower.Incoming, Offset: -8})
	case ir.IntrVaStart:
		b.startVariadic(args[0])
	case ir.IntrThreadlocalAddress:
		b.threadLocal(i, args[0])
	case ir.IntrThreadPointer:
		b.fromThread(loadWord, b.Result(i), 0)
	case ir.IntrStackguard:
		b.fromThread(loadWord, b.Result(i), 0x28)
	case ir.IntrPrefetch:
		locality, _ := b.Int(args[2])
		b.op(0x0f18, 4, reg(4-locality)&3, b.memory(args[0]))
	case ir.IntrReadcyclecounter, ir.IntrX86Rdtsc, ir.IntrX86Xgetbv:
		b.Regs.Claim(regalloc.SetOf(rax, rcx, rdx))
		if id == ir.IntrX86Xgetbv {
			b.LoadInto(rcx, args[0])
			b.Assemble("xgetbv", nil, false)
		} else {
			b.Assemble("rdtsc", nil, false)
		}
		b.shiftImm(shl, 8, rdx, 32)
		b.arithmetic(or, 8, rax, direct(rdx))
		b.Give(i, rax)
	default:
		if mnemonic := plainIntrinsics[id]; mnemonic != "" {
			b.Assemble(mnemonic, nil, false)
		} else {
			b.vectors.intrinsic(i, id, in.Type, args)
		}
	}
}

// fromThread writes an instruction that reads a word of the thread's control block.
func (b *backEnd) fromThread(code opcode, r reg, offset int32) {
	b.bytes(0x64)
	b.op(code, 8, r, at(none, offset))
}

func (b *backEnd) threadLocal(i ir.Inst, variable ir.Value) {
	if !b.NeedsDescriptor(variable) {
		r := b.Result(i)
		b.fromThread(loadWord, r, 0)
		b.relative(0x03, r, threadSlot, variable)
		return
	}
	// The ABI has the descriptor's function keep the vector registers, but glibc's did not before 2.40.
	b.Regs.Claim(rax.Set() | regalloc.Range(xmm0, xmm15-1))
	b.MakesCall = true
	b.relative(0x8d, rax, descriptorSlot, variable)
	b.Relocate(descriptorCall, asm.Target{Value: variable}, 0)
	b.op(0xff, 4, 2, at(rax, 0))
	b.fromThread(0x03, rax, 0)
	b.Give(i, rax)
}

func (g vectors) intrinsic(i ir.Inst, id ir.IntrinsicID, t ir.Type, args []ir.Value) {
	row, isSSE := sseIntrinsics[id]
	mode, rounds := roundings[id]
	switch {
	case id == ir.IntrFabs:
		g.sse(andps, g.Reuse(i, args[0]), g.everyLane(g.laneBits(t), 1<<(g.laneBits(t)-1)-1))
	case id == ir.IntrSqrt:
		r := g.Reuse(i, args[0])
		g.sse(floatPrefix(g.M, t)|0x0f51, r, direct(r))
	case rounds:
		r := g.Reuse(i, args[0])
		g.sseImm(p66|0x0f3a00|map[opcode]opcode{0: 8, p66: 9, pf3: 10, pf2: 11}[floatPrefix(g.M, t)], r, direct(r), mode)
	case !isSSE:
		g.binary(i, laneIntrinsics[id].pick(g.M, g.Features, t), args[0], args[1])
	case row.form == oneVector:
		source := g.Use(args[0])
		g.sse(row.code, g.Result(i), direct(source))
	case row.form == countedShift:
		count := g.Temp(schedule.Vector)
		g.op(movdIn, 4, count, g.source(args[1], 4))
		g.sse(row.code, g.Reuse(i, args[0]), direct(count))
	default:
		g.binary(i, row.code, args[0], args[1])
	}
}
