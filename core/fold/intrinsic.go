package fold

import (
	"math/big"

	"github.com/tenon/tenon/core/ir"
)

// Intrinsic returns what a pure intrinsic with a result of type t gives on constants, or 0.
func Intrinsic(m *ir.Module, id ir.IntrinsicID, t ir.Type, args []ir.Value) ir.Value {
	if len(args) == 0 {
		return 0
	}
	switch id {
	case ir.IntrExpect, ir.IntrExpectWithProbability:
		return args[0]
	case ir.IntrSaddWithOverflow:
		return withOverflow(m, t, ir.OpAdd, ir.NSW, args)
	case ir.IntrUaddWithOverflow:
		return withOverflow(m, t, ir.OpAdd, ir.NUW, args)
	case ir.IntrSsubWithOverflow:
		return withOverflow(m, t, ir.OpSub, ir.NSW, args)
	case ir.IntrUsubWithOverflow:
		return withOverflow(m, t, ir.OpSub, ir.NUW, args)
	case ir.IntrSmulWithOverflow:
		return withOverflow(m, t, ir.OpMul, ir.NSW, args)
	case ir.IntrUmulWithOverflow:
		return withOverflow(m, t, ir.OpMul, ir.NUW, args)
	}
	if step, ok := reductions[id]; ok {
		return reduce(m, step, args[0])
	}
	onInts, onFloats := intIntrinsics[id], floatIntrinsics[id]
	if onInts == nil && onFloats == nil {
		return 0
	}
	return eachLane(m, t, args, func(t ir.Type, lane []ir.Value) ir.Value {
		if anyPoison(m, lane) {
			return m.Poison(t)
		}
		if onFloats != nil {
			return onFloats(m, t, lane)
		}
		var x [3]*big.Int
		for n, v := range lane {
			if x[n], _ = intOf(m, v); x[n] == nil {
				return 0
			}
		}
		if z := onInts(m.Bits(m.ConstType(lane[0])), x[0], x[1], x[2]); z != nil {
			return makeInt(m, t, z)
		}
		return m.Poison(t)
	})
}

// withOverflow returns a result, and whether it would be poison under a flag.
func withOverflow(m *ir.Module, t ir.Type, op ir.Opcode, flag ir.Flags, args []ir.Value) ir.Value {
	overflow := eachLane(m, m.Fields(t)[1], args, func(_ ir.Type, lane []ir.Value) ir.Value {
		if anyPoison(m, lane) {
			return m.Poison(ir.I1)
		}
		return m.Bool(m.ConstKind(intArithmetic(m, op, flag, lane[0], lane[1])) == ir.ConstPoison)
	})
	members := [...]ir.Value{Binary(m, op, args[0], args[1]), overflow}
	return build(m, t, func(n uint64) ir.Value { return members[n] })
}

// A reduction combines the lanes of a vector with an operation, or else with an intrinsic on integers.
type reduction struct {
	op ir.Opcode
	id ir.IntrinsicID
}

var reductions = map[ir.IntrinsicID]reduction{
	ir.IntrVectorReduceAdd: {op: ir.OpAdd}, ir.IntrVectorReduceMul: {op: ir.OpMul}, ir.IntrVectorReduceAnd: {op: ir.OpAnd},
	ir.IntrVectorReduceOr: {op: ir.OpOr}, ir.IntrVectorReduceXor: {op: ir.OpXor},
	ir.IntrVectorReduceSmin: {id: ir.IntrSmin}, ir.IntrVectorReduceSmax: {id: ir.IntrSmax},
	ir.IntrVectorReduceUmin: {id: ir.IntrUmin}, ir.IntrVectorReduceUmax: {id: ir.IntrUmax},
}

func reduce(m *ir.Module, step reduction, vector ir.Value) ir.Value {
	t := m.ConstType(vector)
	if m.IsScalable(t) || m.Len(t) > maxMembers {
		return 0
	}
	result := Member(m, vector, 0)
	for n := uint64(1); n < m.Len(t) && result != 0; n++ {
		if step.op != ir.OpNone {
			result = Binary(m, step.op, result, Member(m, vector, n))
		} else {
			result = Intrinsic(m, step.id, m.Elem(t), []ir.Value{result, Member(m, vector, n)})
		}
	}
	return result
}

// An intIntrinsic takes the width and the signed values of its arguments. It returns nil for poison.
type intIntrinsic func(bits int, x, y, z *big.Int) *big.Int

var intIntrinsics = map[ir.IntrinsicID]intIntrinsic{
	ir.IntrSmin: extreme(signed, -1), ir.IntrSmax: extreme(signed, 1),
	ir.IntrUmin: extreme(unsigned, -1), ir.IntrUmax: extreme(unsigned, 1),
	ir.IntrScmp: threeWay(signed), ir.IntrUcmp: threeWay(unsigned),
	ir.IntrSaddSat: saturating(ir.OpAdd, true), ir.IntrUaddSat: saturating(ir.OpAdd, false),
	ir.IntrSsubSat: saturating(ir.OpSub, true), ir.IntrUsubSat: saturating(ir.OpSub, false),
	ir.IntrSshlSat: saturating(ir.OpShl, true), ir.IntrUshlSat: saturating(ir.OpShl, false),
	ir.IntrBswap: reversed(8), ir.IntrBitreverse: reversed(1),
	ir.IntrFshl: funnelShift(true), ir.IntrFshr: funnelShift(false),
	ir.IntrAbs: func(bits int, x, minIsPoison, _ *big.Int) *big.Int {
		if z := new(big.Int).Abs(x); minIsPoison.Sign() == 0 || fitsSigned(z, bits) {
			return z
		}
		return nil
	},
	ir.IntrCtpop: func(bits int, x, _, _ *big.Int) *big.Int {
		var count int64
		for n := range bits {
			count += int64(x.Bit(n))
		}
		return big.NewInt(count)
	},
	ir.IntrCtlz: zeroCount(func(bits int, x *big.Int) int { return bits - x.BitLen() }),
	ir.IntrCttz: zeroCount(func(_ int, x *big.Int) int { return int(x.TrailingZeroBits()) }),
}

func extreme(read func(*big.Int, int) *big.Int, order int) intIntrinsic {
	return func(bits int, x, y, _ *big.Int) *big.Int {
		if read(x, bits).Cmp(read(y, bits)) == order {
			return x
		}
		return y
	}
}

func threeWay(read func(*big.Int, int) *big.Int) intIntrinsic {
	return func(bits int, x, y, _ *big.Int) *big.Int { return big.NewInt(int64(read(x, bits).Cmp(read(y, bits)))) }
}

// clamp returns the number of an integer type that is nearest to x.
func clamp(x *big.Int, bits int, isSigned bool) *big.Int {
	switch {
	case isSigned && fitsSigned(x, bits) || !isSigned && fitsUnsigned(x, bits):
		return x
	case isSigned && x.Sign() < 0:
		return powerOfTwo(bits - 1)
	case isSigned:
		return allOnes(bits - 1)
	case x.Sign() < 0:
		return new(big.Int)
	}
	return allOnes(bits)
}

func saturating(op ir.Opcode, isSigned bool) intIntrinsic {
	return func(bits int, x, y, _ *big.Int) *big.Int {
		if !isSigned {
			x = unsigned(x, bits)
		}
		if !isSigned || op == ir.OpShl {
			y = unsigned(y, bits)
		}
		if op == ir.OpShl && y.Cmp(big.NewInt(int64(bits))) >= 0 {
			return nil
		}
		return clamp(exactly(op, x, y), bits, isSigned)
	}
}

// reversed reverses the order of groups of bits.
func reversed(group int) intIntrinsic {
	return func(bits int, x, _, _ *big.Int) *big.Int {
		z := new(big.Int)
		for n := range bits {
			z.SetBit(z, bits-group-n/group*group+n%group, x.Bit(n))
		}
		return z
	}
}

func funnelShift(left bool) intIntrinsic {
	return func(bits int, high, low, amount *big.Int) *big.Int {
		shift := uint(new(big.Int).Rem(unsigned(amount, bits), big.NewInt(int64(bits))).Uint64())
		if left {
			shift = uint(bits) - shift
		}
		z := new(big.Int).Lsh(high, uint(bits))
		return z.Rsh(z.Or(z, unsigned(low, bits)), shift)
	}
}

func zeroCount(count func(bits int, x *big.Int) int) intIntrinsic {
	return func(bits int, x, zeroIsPoison, _ *big.Int) *big.Int {
		switch {
		case x.Sign() != 0:
			return big.NewInt(int64(count(bits, unsigned(x, bits))))
		case zeroIsPoison.Sign() != 0:
			return nil
		}
		return big.NewInt(int64(bits))
	}
}
