package fold

import (
	"math/big"

	"github.com/tenon/tenon/core/ir"
)

// A floatIntrinsic takes scalars that are not poison.
type floatIntrinsic func(m *ir.Module, t ir.Type, args []ir.Value) ir.Value

// Only what IEEE 754 defines exactly is here. The results of sin and the like are the C library's.
var floatIntrinsics = map[string]floatIntrinsic{
	"fabs": func(m *ir.Module, _ ir.Type, args []ir.Value) ir.Value {
		return withSign(m, args[0], func(uint) uint { return 0 })
	},
	"copysign": func(m *ir.Module, t ir.Type, args []ir.Value) ir.Value {
		sign, ok := encodingOf(m, args[1])
		if !ok {
			return 0
		}
		return withSign(m, args[0], func(uint) uint { return sign.Bit(formats[t].signBit()) })
	},
	"sqrt": onNumbers(func(x []number) number { return squareRoot(x[0]) }),
	"fma":  onNumbers(fusedMultiplyAdd), "fmuladd": onNumbers(fusedMultiplyAdd),
	"minnum": floatExtreme(-1, false), "maxnum": floatExtreme(1, false),
	"minimum": floatExtreme(-1, true), "maximum": floatExtreme(1, true),
	"trunc": toIntegral(big.ToZero), "floor": toIntegral(big.ToNegativeInf), "ceil": toIntegral(big.ToPositiveInf),
	"round": toIntegral(big.ToNearestAway), "roundeven": toIntegral(big.ToNearestEven),
	"rint": toIntegral(big.ToNearestEven), "nearbyint": toIntegral(big.ToNearestEven),
	"fptosi.sat": toIntSaturating(true), "fptoui.sat": toIntSaturating(false),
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
