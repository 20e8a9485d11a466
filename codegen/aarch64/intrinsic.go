package aarch64

import (
	"github.com/tenon/tenon/codegen/internal/asm"
	"github.com/tenon/tenon/codegen/internal/regalloc"
	"github.com/tenon/tenon/codegen/internal/schedule"
	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
)

var floatIntrinsics = map[ir.IntrinsicID]floatRow{
	ir.IntrFabs: {0x1e20c000, 0x4ea0f800}, ir.IntrSqrt: {0x1e21c000, 0x6ea1f800},
	ir.IntrRoundeven: {0x1e244000, 0x4e218800}, ir.IntrCeil: {0x1e24c000, 0x4ea18800}, ir.IntrFloor: {0x1e254000, 0x4e219800},
	ir.IntrTrunc: {0x1e25c000, 0x4ea19800}, ir.IntrRound: {0x1e264000, 0x6e218800},
	ir.IntrRint: {0x1e274000, 0x6e219800}, ir.IntrNearbyint: {0x1e27c000, 0x6ea19800},
	ir.IntrMaximum: {0x1e204800, 0x4e20f400}, ir.IntrMinimum: {0x1e205800, 0x4ea0f400},
	ir.IntrAarch64NeonFrecpe: {0x5ea1d800, 0x4ea1d800}, ir.IntrAarch64NeonFrsqrte: {0x7ea1d800, 0x6ea1d800},
	ir.IntrAarch64NeonFrecps: {0x5e20fc00, 0x4e20fc00}, ir.IntrAarch64NeonFrsqrts: {0x5ea0fc00, 0x4ea0fc00},
	ir.IntrAarch64NeonFabd: {0x7ea0d400, 0x6ea0d400},
	ir.IntrMaxnum:          {0x1e206800, 0x4e20c400}, ir.IntrMinnum: {0x1e207800, 0x4ea0c400},
}

// A laneRow is an instruction on vectors of integers.
type laneRow struct {
	code    opcode
	widest  int // the logarithm of the bytes in the widest lane that it has
	sources int
}

// laneIntrinsics are those that are one instruction. If their result is a scalar, it is in the first lane.
var laneIntrinsics = map[ir.IntrinsicID]laneRow{
	ir.IntrSmax: {0x4e206400, 2, 2}, ir.IntrSmin: {0x4e206c00, 2, 2}, ir.IntrUmax: {0x6e206400, 2, 2}, ir.IntrUmin: {0x6e206c00, 2, 2},
	ir.IntrSaddSat: {0x4e200c00, 3, 2}, ir.IntrUaddSat: {0x6e200c00, 3, 2}, ir.IntrSsubSat: {0x4e202c00, 3, 2}, ir.IntrUsubSat: {0x6e202c00, 3, 2},
	ir.IntrAbs: {0x4e20b800, 3, 1}, ir.IntrCtlz: {0x6e204800, 2, 1}, ir.IntrCtpop: {cnt, 0, 1}, ir.IntrBitreverse: {0x6e605800, 0, 1},

	ir.IntrVectorReduceAdd:  {addv, 2, 1},
	ir.IntrVectorReduceSmax: {0x4e30a800, 2, 1}, ir.IntrVectorReduceSmin: {0x4e31a800, 2, 1},
	ir.IntrVectorReduceUmax: {0x6e30a800, 2, 1}, ir.IntrVectorReduceUmin: {0x6e31a800, 2, 1},

	ir.IntrAarch64NeonUabd: {0x6e207400, 2, 2}, ir.IntrAarch64NeonSabd: {0x4e207400, 2, 2},
	ir.IntrAarch64NeonUhadd: {0x6e200400, 2, 2}, ir.IntrAarch64NeonUrhadd: {0x6e201400, 2, 2}, ir.IntrAarch64NeonUhsub: {0x6e202400, 2, 2},
	ir.IntrAarch64NeonShadd: {0x4e200400, 2, 2}, ir.IntrAarch64NeonSrhadd: {0x4e201400, 2, 2}, ir.IntrAarch64NeonShsub: {0x4e202400, 2, 2},
	ir.IntrAarch64NeonUshl: {ushl, 3, 2}, ir.IntrAarch64NeonUrshl: {0x6e205400, 3, 2}, ir.IntrAarch64NeonUqshl: {0x6e204c00, 3, 2},
	ir.IntrAarch64NeonSshl: {sshl, 3, 2}, ir.IntrAarch64NeonSrshl: {0x4e205400, 3, 2}, ir.IntrAarch64NeonSqshl: {0x4e204c00, 3, 2},
	ir.IntrAarch64NeonUqrshl: {0x6e205c00, 3, 2}, ir.IntrAarch64NeonSqrshl: {0x4e205c00, 3, 2},
	ir.IntrAarch64NeonSqdmulh: {0x4e20b400, 2, 2}, ir.IntrAarch64NeonSqrdmulh: {0x6e20b400, 2, 2},
	ir.IntrAarch64NeonAbs: {0x4e20b800, 3, 1}, ir.IntrAarch64NeonSqabs: {0x4e207800, 3, 1}, ir.IntrAarch64NeonSqneg: {0x6e207800, 3, 1},
	ir.IntrAarch64NeonCls: {0x4e204800, 2, 1}, ir.IntrAarch64NeonTbl1: {tbl, 0, 2},
	ir.IntrAarch64NeonAddp: {addp, 3, 2}, ir.IntrAarch64NeonUmaxp: {0x6e20a400, 2, 2}, ir.IntrAarch64NeonUminp: {0x6e20ac00, 2, 2},
	ir.IntrAarch64NeonUaddlp: {0x6e202800, 2, 1}, ir.IntrAarch64NeonSaddlp: {0x4e202800, 2, 1}, ir.IntrAarch64NeonUaddlv: {0x6e303800, 2, 1},
}

var checksums = map[ir.IntrinsicID]opcode{
	ir.IntrAarch64Crc32b: 0x1ac04000, ir.IntrAarch64Crc32h: 0x1ac04400, ir.IntrAarch64Crc32w: 0x1ac04800, ir.IntrAarch64Crc32x: 0x9ac04c00,
	ir.IntrAarch64Crc32cb: 0x1ac05000, ir.IntrAarch64Crc32ch: 0x1ac05400, ir.IntrAarch64Crc32cw: 0x1ac05800, ir.IntrAarch64Crc32cx: 0x9ac05c00,
}

// systemIntrinsics are those whose only argument is a field of an instruction.
var systemIntrinsics = map[ir.IntrinsicID]string{
	ir.IntrAarch64Hint: "hint", ir.IntrAarch64Dmb: "dmb", ir.IntrAarch64Dsb: "dsb", ir.IntrAarch64Isb: "isb", ir.IntrUbsantrap: "brk",
}

func hasIntrinsic(m *ir.Module, o legalize.Operation) bool {
	word, vector := o.From == ir.I32 || o.From == ir.I64, m.Kind(o.From) == ir.KindVector
	if vector && isInteger(m.Elem(o.From)) {
		row, ok := laneIntrinsics[o.Intrinsic]
		return ok && laneLog(m, o.From) <= row.widest || o.Intrinsic == ir.IntrBswap
	}
	switch o.Intrinsic {
	case ir.IntrMemcpy, ir.IntrMemset, ir.IntrMemmove:
		return false
	case ir.IntrCtlz, ir.IntrCttz, ir.IntrCtpop, ir.IntrBswap, ir.IntrBitreverse, ir.IntrFshl, ir.IntrFshr, ir.IntrSaddWithOverflow, ir.IntrUaddWithOverflow,
		ir.IntrSsubWithOverflow, ir.IntrUsubWithOverflow, ir.IntrSmulWithOverflow, ir.IntrUmulWithOverflow:
		return word
	case ir.IntrUmulFix, ir.IntrSmulFix:
		return o.From == ir.I64
	case ir.IntrFptosiSat, ir.IntrFptouiSat:
		return o.Type == ir.I32 || o.Type == ir.I64
	case ir.IntrFma, ir.IntrFmuladd, ir.IntrTrap, ir.IntrDebugtrap,
		ir.IntrStacksave, ir.IntrStackrestore, ir.IntrFrameaddress, ir.IntrReturnaddress, ir.IntrAddressofreturnaddress, ir.IntrVaStart,
		ir.IntrThreadlocalAddress, ir.IntrThreadPointer, ir.IntrPrefetch, ir.IntrReadcyclecounter, ir.IntrStackprotector, ir.IntrEhTypeidFor:
		return true
	}
	_, ok := floatIntrinsics[o.Intrinsic]
	return ok || systemIntrinsics[o.Intrinsic] != "" || checksums[o.Intrinsic] != 0
}

func (b *backEnd) intrinsic(i ir.Inst, in *ir.Info, args []ir.Value) {
	id, size := b.F.CalledIntrinsic(i), sizeOf(in.Type)
	if len(args) > 0 && b.ClassOf(b.F.TypeOf(args[0])) == schedule.Vector {
		b.vectors.intrinsic(i, id, in.Type, args)
		return
	}
	switch id {
	case ir.IntrCtlz:
		b.vectors.apply(i, clz|size, args[0], 0)
	case ir.IntrCttz:
		from := b.Use(args[0])
		r := b.Result(i)
		b.op(rbit|size, r, from, none)
		b.op(clz|size, r, r, none)
	case ir.IntrCtpop:
		b.countOnes(i, args[0])
	case ir.IntrBswap:
		b.vectors.apply(i, rev|size|size>>21, args[0], 0)
	case ir.IntrBitreverse:
		b.vectors.apply(i, rbit|size, args[0], 0)
	case ir.IntrFshl, ir.IntrFshr:
		b.funnelShift(i, id == ir.IntrFshl, args[0], args[1], args[2])
	case ir.IntrSaddWithOverflow, ir.IntrUaddWithOverflow, ir.IntrSsubWithOverflow, ir.IntrUsubWithOverflow, ir.IntrSmulWithOverflow, ir.IntrUmulWithOverflow:
		b.withOverflow(i, id, args[0], args[1])
	case ir.IntrUmulFix:
		b.multiplyFixed(i, umulh, args)
	case ir.IntrSmulFix:
		b.multiplyFixed(i, smulh, args)
	case ir.IntrStacksave:
		b.Move(b.Result(i), sp)
	case ir.IntrStackrestore:
		b.Move(sp, b.Use(args[0]))
		b.seal()
	case ir.IntrFrameaddress:
		b.frameAt(b.Result(i), args[0])
	case ir.IntrReturnaddress:
		r := b.Result(i)
		b.frameAt(r, args[0])
		b.access(loadOf(schedule.General, 8), b.link(), at(r, 8))
		b.Word(uint32(xpaclri))
		b.Move(r, lr)
	case ir.IntrAddressofreturnaddress:
		b.arithmetic(add|wide, b.Result(i), fp, number(8))
	case ir.IntrVaStart:
		b.startVariadic(args[0])
	case ir.IntrThreadlocalAddress:
		b.threadLocal(i, args[0])
	case ir.IntrThreadPointer:
		b.readSystem(b.Result(i), "tpidr_el0")
	case ir.IntrReadcyclecounter:
		b.readSystem(b.Result(i), "cntvct_el0")
	case ir.IntrPrefetch:
		b.prefetch(args)
	case ir.IntrTrap:
		b.Word(uint32(brk | 1<<5))
	case ir.IntrDebugtrap:
		b.Word(uint32(brk | 0xf000<<5))
	default:
		if code := checksums[id]; code != 0 {
			b.vectors.apply(i, code, args[0], args[1])
			return
		}
		n, _ := b.Uint(args[0])
		if id == ir.IntrUbsantrap {
			n |= 'U' << 8
		}
		row := numberedInstructions[systemIntrinsics[id]]
		b.Word(uint32(row.code | opcode(n%row.limit)<<row.position))
	}
}

func (b *backEnd) readSystem(to reg, name string) {
	b.Word(uint32((mrs | systemRegisters[name]).with(to, none, none)))
}

func (b *backEnd) prefetch(args []ir.Value) {
	writes, _ := b.Int(args[1])
	locality, _ := b.Int(args[2])
	// The register field holds the purpose, the level of cache, and whether the data is used only once.
	b.access(prfm, reg(writes&1<<4|[...]int64{1, 4, 2, 0}[locality&3]), b.placeOf(args[0], prfm))
	b.seal()
}

func (b *backEnd) threadLocal(i ir.Inst, variable ir.Value) {
	if !b.NeedsDescriptor(variable) {
		t, r := b.Temp(schedule.General), b.Fresh(i)
		b.loadSlot(r, threadSlotPage, threadSlotLow, variable)
		b.readSystem(t, "tpidr_el0")
		b.op(add|wide, r, r, t)
		return
	}
	// The descriptor's function changes only x0 and the flags. Linkers expect just these registers.
	b.Regs.Claim(regalloc.SetOf(x0, x1))
	b.MakesCall = true
	load, _ := loadOf(schedule.General, 8).at(x0, 0)
	target := asm.Target{Value: variable}
	b.relocated(adrp.with(x0, none, none), descriptorPage, target, 0)
	b.relocated(load.with(x1, none, none), descriptorLoad, target, 0)
	b.relocated((add|wide^addImmediate).with(x0, x0, none), descriptorAdd, target, 0)
	b.relocated(blr.with(none, x1, none), descriptorCall, target, 0)
	b.readSystem(x1, "tpidr_el0")
	b.op(add|wide, x0, x0, x1)
	b.Give(i, x0)
}

func (g vectors) intrinsic(i ir.Inst, id ir.IntrinsicID, t ir.Type, args []ir.Value) {
	from, sources := g.F.TypeOf(args[0]), [2]ir.Value{}
	float, isFloat := floatIntrinsics[id]
	switch row := laneIntrinsics[id]; {
	case id == ir.IntrFma || id == ir.IntrFmuladd:
		g.multiplyAdd(i, t, args)
	case id == ir.IntrFptosiSat:
		g.apply(i, g.conversion(ir.OpFPToSI, t, from), args[0], 0)
	case id == ir.IntrFptouiSat:
		g.apply(i, g.conversion(ir.OpFPToUI, t, from), args[0], 0)
	case id == ir.IntrBswap:
		g.apply(i, [...]opcode{1: rev16, rev32, rev64}[laneLog(g.M, t)], args[0], 0)
	case isFloat:
		copy(sources[:], args)
		g.apply(i, float.pick(g.M, t), sources[0], sources[1])
	case g.IsVector(t):
		copy(sources[:], args[:row.sources])
		g.apply(i, row.code|laneSize(laneLog(g.M, from)), sources[0], sources[1])
	default:
		// The rest of the register becomes zero.
		g.op(row.code|laneSize(laneLog(g.M, from)), v31, g.Use(args[0]), none)
		g.op(fmovOut|transferSize(t), g.Result(i), v31, none)
	}
}
