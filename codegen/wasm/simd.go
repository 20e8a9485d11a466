package wasm

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/codegen/legalize"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
)

// What follows the prefix of SIMD, for the instructions that take any lanes.
const (
	v128Load      = 0x00
	v128Store     = 0x0b
	v128Const     = 0x0c
	v128Shuffle   = 0x0d
	v128Not       = 0x4d
	v128BitSelect = 0x52
)

// A byLane has an instruction for i8x16, i16x8, i32x4, i64x2, f32x4 and f64x2, or 0 where there is none.
type byLane [6]uint8

func allLanes(op uint8) byLane { return byLane{op, op, op, op, op, op} }

var (
	splats    = byLane{0x0f, 0x10, 0x11, 0x12, 0x13, 0x14}
	extracts  = byLane{0x16, 0x19, 0x1b, 0x1d, 0x1f, 0x21} // the first two zero-extend
	replaces  = byLane{0x17, 0x1a, 0x1c, 0x1e, 0x20, 0x22}
	bitmasks  = byLane{0x64, 0x84, 0xa4, 0xc4}
	negations = byLane{0x61, 0x81, 0xa1, 0xc1, 0xe1, 0xed}

	vectorOperations = [ir.NumOpcodes]byLane{
		ir.OpAdd: {0x6e, 0x8e, 0xae, 0xce}, ir.OpSub: {0x71, 0x91, 0xb1, 0xd1}, ir.OpMul: {0, 0x95, 0xb5, 0xd5},
		ir.OpShl: {0x6b, 0x8b, 0xab, 0xcb}, ir.OpAShr: {0x6c, 0x8c, 0xac, 0xcc}, ir.OpLShr: {0x6d, 0x8d, 0xad, 0xcd},
		ir.OpAnd: allLanes(0x4e), ir.OpOr: allLanes(0x50), ir.OpXor: allLanes(0x51), ir.OpFNeg: negations,
		ir.OpFAdd: {4: 0xe4, 0xf0}, ir.OpFSub: {4: 0xe5, 0xf1}, ir.OpFMul: {4: 0xe6, 0xf2}, ir.OpFDiv: {4: 0xe7, 0xf3},
		ir.OpFPToSI: {4: 0xf8}, ir.OpFPToUI: {4: 0xf9}, ir.OpSIToFP: {2: 0xfa}, ir.OpUIToFP: {2: 0xfb},
	}

	vectorComparisons = [ir.SLE + 1]byLane{
		ir.EQ: {0x23, 0x2d, 0x37, 0xd6}, ir.NE: {0x24, 0x2e, 0x38, 0xd7},
		ir.SLT: {0x25, 0x2f, 0x39, 0xd8}, ir.ULT: {0x26, 0x30, 0x3a}, ir.SGT: {0x27, 0x31, 0x3b, 0xd9}, ir.UGT: {0x28, 0x32, 0x3c},
		ir.SLE: {0x29, 0x33, 0x3d, 0xda}, ir.ULE: {0x2a, 0x34, 0x3e}, ir.SGE: {0x2b, 0x35, 0x3f, 0xdb}, ir.UGE: {0x2c, 0x36, 0x40},
		ir.FloatOEQ: {4: 0x41, 0x47}, ir.FloatUNE: {4: 0x42, 0x48}, ir.FloatOLT: {4: 0x43, 0x49},
		ir.FloatOGT: {4: 0x44, 0x4a}, ir.FloatOLE: {4: 0x45, 0x4b}, ir.FloatOGE: {4: 0x46, 0x4c},
	}

	// vectorIntrinsics goes by the lanes of the first argument.
	vectorIntrinsics = map[ir.IntrinsicID]byLane{
		ir.IntrAbs: {0x60, 0x80, 0xa0, 0xc0}, ir.IntrCtpop: {0x62},
		ir.IntrSaddSat: {0x6f, 0x8f}, ir.IntrUaddSat: {0x70, 0x90}, ir.IntrSsubSat: {0x72, 0x92}, ir.IntrUsubSat: {0x73, 0x93},
		ir.IntrSmin: {0x76, 0x96, 0xb6}, ir.IntrUmin: {0x77, 0x97, 0xb7}, ir.IntrSmax: {0x78, 0x98, 0xb8}, ir.IntrUmax: {0x79, 0x99, 0xb9},
		ir.IntrFabs: {4: 0xe0, 0xec}, ir.IntrSqrt: {4: 0xe3, 0xef}, ir.IntrMinimum: {4: 0xe8, 0xf4}, ir.IntrMaximum: {4: 0xe9, 0xf5},
		ir.IntrCeil: {4: 0x67, 0x74}, ir.IntrFloor: {4: 0x68, 0x75}, ir.IntrTrunc: {4: 0x69, 0x7a},
		ir.IntrRint: {4: 0x6a, 0x94}, ir.IntrNearbyint: {4: 0x6a, 0x94}, ir.IntrRoundeven: {4: 0x6a, 0x94},
		ir.IntrFptosiSat: {4: 0xf8}, ir.IntrFptouiSat: {4: 0xf9},

		ir.IntrWasmAlltrue: {0x63, 0x83, 0xa3, 0xc3}, ir.IntrWasmAnytrue: allLanes(0x53), ir.IntrWasmBitmask: bitmasks,
		ir.IntrWasmAvgrUnsigned: {0x7b, 0x9b}, ir.IntrWasmPmin: {4: 0xea, 0xf6}, ir.IntrWasmPmax: {4: 0xeb, 0xf7},
		ir.IntrWasmBitselect: allLanes(v128BitSelect), ir.IntrWasmSwizzle: {0x0e}, ir.IntrWasmShuffle: {v128Shuffle},
		ir.IntrWasmExtaddPairwiseSigned: {0x7c, 0x7e}, ir.IntrWasmExtaddPairwiseUnsigned: {0x7d, 0x7f},
		ir.IntrWasmNarrowSigned: {1: 0x65, 0x85}, ir.IntrWasmNarrowUnsigned: {1: 0x66, 0x86},
		ir.IntrWasmDot: {1: 0xba}, ir.IntrWasmQ15mulrSatSigned: {1: 0x82},
	}
)

// of returns the instruction for a vector's lanes. Those of a vector of i1 are as wide as fills the register.
func (ops byLane) of(m *ir.Module, t ir.Type) uint8 {
	switch m.Elem(t) {
	case ir.Float:
		return ops[4]
	case ir.Double:
		return ops[5]
	}
	return ops[4-bits.TrailingZeros64(m.Len(t))]
}

func isShift(op ir.Opcode) bool { return op == ir.OpShl || op == ir.OpLShr || op == ir.OpAShr }

func (c *compiler) hasVector(o legalize.Operation) bool {
	switch {
	case !c.isVector(o.From):
		return false
	case o.Op == ir.OpCall:
		return vectorIntrinsics[o.Intrinsic].of(c.m, o.From) != 0
	case o.Op == ir.OpICmp:
		return vectorComparisons[o.Pred].of(c.m, o.From) != 0
	case o.Op == ir.OpFCmp:
		return vectorComparisons[o.Pred].of(c.m, o.From)|vectorComparisons[inverseOfFloat(o.Pred)].of(c.m, o.From) != 0
	}
	return vectorOperations[o.Op].of(c.m, o.From) != 0 && (o.Constant || !isShift(o.Op))
}

// vector pushes the result of an instruction that takes or gives a vector.
func (st *operandStack) vector(i ir.Inst) {
	m, info, operands := st.m, st.f.Info(i), st.f.Operands(i)
	t := st.f.TypeOf(operands[0])
	switch op := info.Op; op {
	case ir.OpSelect:
		st.pushAll(operands[1:])
		if st.push(operands[0]); t == ir.I1 {
			st.op(wasmbin.Select)
		} else {
			st.simd(v128BitSelect)
		}
	case ir.OpShuffleVector:
		st.shuffle(t, operands)
	case ir.OpExtractElement, ir.OpInsertElement:
		st.pushAll(operands[:len(operands)-1])
		st.simd([...]byLane{extracts, replaces}[count(op == ir.OpInsertElement)].of(m, t))
		st.op(byte(st.intValue(operands[len(operands)-1])))
	case ir.OpICmp, ir.OpFCmp:
		st.pushAll(operands)
		if compare := vectorComparisons[info.Pred].of(m, t); compare != 0 {
			st.simd(compare)
		} else {
			st.simd(vectorComparisons[inverseOfFloat(info.Pred)].of(m, t))
			st.simd(v128Not)
		}
	case ir.OpBitCast, ir.OpSExt, ir.OpTrunc: // the last two only to and from a mask
		if st.push(operands[0]); !st.isVector(info.Type) {
			st.simd(bitmasks.of(m, t))
		}
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		amount, _ := legalize.Splat(m, operands[1])
		st.push(operands[0])
		st.i32(int32(amount))
		st.simd(vectorOperations[op].of(m, t))
	default:
		st.pushAll(operands)
		st.simd(vectorOperations[op].of(m, t))
	}
}

func (st *operandStack) pushAll(values []ir.Value) {
	for _, v := range values {
		st.push(v)
	}
}

func (st *operandStack) shuffle(t ir.Type, operands []ir.Value) {
	lanes := legalize.Mask(make([]int, 0, 16), st.m, operands[2])
	if insert := st.sole(operands[0], ir.OpInsertElement); insert != 0 && slices.Max(lanes) == 0 && st.m.IsZero(st.f.Operand(insert, 2)) {
		st.push(st.fold(insert)[1])
		st.simd(splats.of(st.m, t))
		return
	}
	if st.push(operands[0]); st.m.IsUndefined(operands[1]) {
		st.push(operands[0])
	} else {
		st.push(operands[1])
	}
	st.simd(v128Shuffle)
	size := 16 / len(lanes)
	for k := range 16 {
		st.op(byte(max(0, lanes[k/size])*size + k%size))
	}
}

func (st *operandStack) vectorIntrinsic(id ir.IntrinsicID, args []ir.Value) {
	vectors := 0
	for ; vectors < len(args) && st.isVector(st.f.TypeOf(args[vectors])); vectors++ {
		st.push(args[vectors])
	}
	if st.simd(vectorIntrinsics[id].of(st.m, st.f.TypeOf(args[0]))); id != ir.IntrWasmShuffle {
		return
	}
	for _, lane := range args[vectors:] {
		if !lane.IsConst() {
			panic(failure("the lanes of llvm.wasm.shuffle must be constants"))
		}
		st.op(byte(st.intValue(lane)) & 31)
	}
}
