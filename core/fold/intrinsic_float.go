package fold

import (
	"math/big"

	"github.com/tenon/tenon/core/ir"
)

// A floatIntrinsic takes scalars that are not poison.
type floatIntrinsic func(m *ir.Module, t ir.Type, args []ir.Value) ir.Value

// Only what IEEE 754 defines exactly is here. The results of sin and the like are the C library's.
var floatIntrinsics = map[ir.IntrinsicID]floatIntrinsic{
	ir.IntrFabs: func(m *ir.Module, _ ir.Type, args []ir.Value) ir.Value {
		return withSign(m, args[0], func(uint) uint { return 0 })
	},
	ir.IntrCopysign: func(m *ir.Module, t ir.Type, args []ir.Value) ir.Value {
		sign, ok := encodingOf(m, args[1])
		if !ok {
			return 0
		}
		return withSign(m, args[0], func(uint) uint { return sign.Bit(formats[t].signBit()) })
	},
	ir.IntrSqrt: onNumbers(func(x []number) number { return squareRoot(x[0]) }),
	ir.IntrFma:  onNumbers(fusedMultiplyAdd), ir.IntrFmuladd: onNumbers(fusedMultiplyAdd),
	ir.IntrMinnum: floatExtreme(-1, false), ir.IntrMaxnum: floatExtreme(1, false),
	ir.IntrMinimum: floatExtreme(-1, true), ir.IntrMaximum: floatExtreme(1, true),
	ir.IntrTrunc: toIntegral(big.ToZero), ir.IntrFloor: toIntegral(big.ToNegativeInf), ir.IntrCeil: toIntegral(big.ToPositiveInf),
	ir.IntrRound: toIntegral(big.ToNearestAway), ir.IntrRoundeven: toIntegral(big.ToNearestEven),
	ir.IntrRint: toIntegral(big.ToNearestEven), ir.IntrNearbyint: toIntegral(big.ToNearestEven),
	ir.IntrFptosiSat: toIntSaturating(true), ir.IntrFptouiSat: toIntSaturating(false),
}

func onNumbers(compute func([]number) number) floatIntrinsic {
	return func(m *ir.Module, t ir.Type, args []ir.Value) ir.Value {
		numbers := make([]number, len(args))
		for n, v := range args {
			var ok bool
			if numbers[n], ok = floatOf(m, v); !ok {
				return 0
			}
		}
		return makeFloat(m, t, compute(numbers))
	}
}

func fusedMultiplyAdd(x []number) number {
	return calculate(ir.OpFAdd, calculate(ir.OpFMul, x[0], x[1]), x[2])
}

// floatExtreme puts -0 below +0.
func floatExtreme(order int, keepsNaN bool) floatIntrinsic {
	return onNumbers(func(args []number) number {
		x, y := args[0], args[1]
		if x.isNaN() || y.isNaN() {
			if x.isNaN() == keepsNaN {
				return x
			}
			return y
		}
		if found := x.Cmp(y.Float); found == order || found == 0 && x.Signbit() == (order < 0) {
			return x
		}
		return y
	})
}

func toIntegral(mode big.RoundingMode) floatIntrinsic {
	return onNumbers(func(args []number) number {
		x := args[0]
		if x.isNaN() || x.IsInf() || x.IsInt() {
			return x
		}
		// Beside a large power of two, the last place is 1.
		offset := withSignOf(x, powerOfTwo(workingPrecision-1), 0)
		sum := newResult().SetMode(mode).Add(x.Float, offset.Float)
		return withSignOf(x, scaledInt(sum.Sub(sum, offset.Float), 0), 0)
	})
}

func toIntSaturating(isSigned bool) floatIntrinsic {
	return func(m *ir.Module, t ir.Type, args []ir.Value) ir.Value {
		x, ok := floatOf(m, args[0])
		if !ok {
			return 0
		}
		whole, _ := x.Int(nil)
		if x.IsInf() {
			whole = new(big.Int).Lsh(big.NewInt(int64(x.Sign())), uint(m.Bits(t)))
		}
		return makeInt(m, t, clamp(whole, m.Bits(t), isSigned))
	}
}
