package fold

import (
	"math/big"

	"github.com/tenon/tenon/core/ir"
)

// A format is the layout of a binary floating-point type: a sign, an exponent and a fraction.
type format struct {
	exponent int // bits
	fraction int // bits, without the leading one
	leading  int // 1 if the leading one is stored, as in x86_fp80
}

// ppc_fp128 is a pair of doubles with no single rounding, and is not folded.
var formats = [...]format{
	ir.Half: {5, 10, 0}, ir.BFloat: {8, 7, 0}, ir.Float: {8, 23, 0}, ir.Double: {11, 52, 0},
	ir.X86FP80: {15, 63, 1}, ir.FP128: {15, 112, 0}, ir.PPCFP128: {},
}

func (f format) bias() int        { return 1<<(f.exponent-1) - 1 }
func (f format) topExponent() int { return 1<<f.exponent - 1 }
func (f format) signBit() int     { return f.exponent + f.fraction + f.leading }

// A number is a decoded floating-point constant.
type number struct {
	*big.Float          // with only its sign, for a NaN
	payload    *big.Int // the fraction of a NaN, moved up to payloadBits; nil for any other number
}

const payloadBits = 112

func (x number) isNaN() bool  { return x.payload != nil }
func (x number) isZero() bool { return !x.isNaN() && x.Sign() == 0 }

var defaultNaN = number{new(big.Float), new(big.Int)}

func encodingOf(m *ir.Module, v ir.Value) (*big.Int, bool) {
	switch m.ConstKind(v) {
	case ir.ConstFloat:
		return fromWords(m.FloatBits(v)), true
	case ir.ConstUndef:
		return new(big.Int), true
	}
	return nil, false
}

func fromEncoding(m *ir.Module, t ir.Type, bits *big.Int) ir.Value {
	words := toWords(bits, 2)
	return m.FloatFromBits(t, words[0], words[1])
}

// floatOf decodes a constant. It refuses the encodings of x86_fp80 whose leading bit contradicts their exponent.
func floatOf(m *ir.Module, v ir.Value) (number, bool) {
	bits, ok := encodingOf(m, v)
	if !ok || m.ConstType(v) == ir.PPCFP128 {
		return number{}, false
	}
	f := formats[m.ConstType(v)]
	exponent := int(new(big.Int).Rsh(bits, uint(f.fraction+f.leading)).Int64()) & f.topExponent()
	if f.leading != 0 && bits.Bit(f.fraction) == 0 != (exponent == 0) {
		return number{}, false
	}
	x, fraction := number{Float: new(big.Float)}, new(big.Int).And(bits, allOnes(f.fraction))
	switch {
	case exponent != f.topExponent():
		x.SetInt(fraction.SetBit(fraction, f.fraction, uint(min(exponent, 1))))
		x.SetMantExp(x.Float, max(exponent, 1)-f.bias()-f.fraction)
	case fraction.Sign() == 0:
		x.SetInf(false)
	default:
		x.payload = fraction.Lsh(fraction, uint(payloadBits-f.fraction))
	}
	if bits.Bit(f.signBit()) != 0 {
		x.Neg(x.Float)
	}
	return x, true
}

// makeFloat rounds a number to nearest, ties to even, and makes a NaN quiet.
// If x.Acc says that x was cut short, the true value lies just beyond it.
func makeFloat(m *ir.Module, t ir.Type, x number) ir.Value {
	if t == ir.PPCFP128 {
		return 0
	}
	f := formats[t]
	exponent, fraction := f.topExponent(), new(big.Int)
	switch {
	case x.isNaN():
		fraction.Rsh(x.payload, uint(payloadBits-f.fraction)).SetBit(fraction, f.fraction-1, 1)
	case x.Sign() == 0:
		exponent = 0
	case !x.IsInf():
		exponent, fraction = f.round(x.Float)
	}
	bits := big.NewInt(int64(exponent))
	if x.Signbit() {
		bits.SetBit(bits, f.exponent, 1)
	}
	bits.Lsh(bits, uint(f.fraction+f.leading)).Or(bits, fraction)
	if f.leading != 0 && exponent != 0 {
		bits.SetBit(bits, f.fraction, 1)
	}
	return fromEncoding(m, t, bits)
}

// round returns the exponent and fraction fields of a finite number that is not zero.
func (f format) round(x *big.Float) (int, *big.Int) {
	exponent := max(x.MantExp(nil)-1+f.bias(), 1)
	// Keep one bit more than fits. It, and whether anything lies below it, decide the rounding.
	scaled := new(big.Float).SetMantExp(x, f.fraction+1-exponent+f.bias())
	digits, _ := scaled.Int(nil)
	half, beyond := digits.Abs(digits).Bit(0) != 0, !scaled.IsInt() || x.Acc() != big.Exact
	if digits.Rsh(digits, 1); half && (beyond || digits.Bit(0) != 0) {
		digits.Add(digits, big.NewInt(1))
	}
	// The leading one is missing from a subnormal number, and rounding up may have carried past it.
	exponent += int(new(big.Int).Rsh(digits, uint(f.fraction)).Int64()) - 1
	if exponent >= f.topExponent() {
		return f.topExponent(), new(big.Int)
	}
	return exponent, digits.And(digits, allOnes(f.fraction))
}

// workingPrecision holds the product of any two numbers exactly.
const workingPrecision = 256

func newResult() *big.Float { return new(big.Float).SetPrec(workingPrecision).SetMode(big.ToZero) }

// calculate gives a result that makeFloat rounds correctly in any format.
func calculate(op ir.Opcode, x, y number) number {
	switch {
	case x.isNaN():
		return x
	case y.isNaN():
		return y
	}
	infinities := x.IsInf() && y.IsInf()
	switch z := newResult(); {
	case op == ir.OpFAdd && (!infinities || x.Signbit() == y.Signbit()):
		return number{Float: z.Add(x.Float, y.Float)}
	case op == ir.OpFSub && (!infinities || x.Signbit() != y.Signbit()):
		return number{Float: z.Sub(x.Float, y.Float)}
	case op == ir.OpFMul && (!x.IsInf() || !y.isZero()) && (!x.isZero() || !y.IsInf()):
		return number{Float: z.Mul(x.Float, y.Float)}
	case op == ir.OpFDiv && !infinities && (!x.isZero() || !y.isZero()):
		return number{Float: z.Quo(x.Float, y.Float)}
	case op == ir.OpFRem && !x.IsInf() && !y.isZero():
		return remainder(x, y)
	}
	return defaultNaN
}

// scaledInt returns |x| times a power of two, which must be whole.
func scaledInt(x *big.Float, shift int) *big.Int {
	n, _ := new(big.Float).SetMantExp(x, shift).Int(nil)
	return n.Abs(n)
}

// withSignOf returns n times a power of two, with the sign of like.
func withSignOf(like number, n *big.Int, shift int) number {
	z := new(big.Float).SetInt(n)
	if z.SetMantExp(z, shift); like.Signbit() {
		z.Neg(z)
	}
	return number{Float: z}
}

func remainder(x, y number) number {
	if y.IsInf() {
		return x
	}
	shift := workingPrecision - min(x.MantExp(nil), y.MantExp(nil))
	return withSignOf(x, new(big.Int).Rem(scaledInt(x.Float, shift), scaledInt(y.Float, shift)), -shift)
}

func squareRoot(x number) number {
	switch {
	case x.isNaN() || x.isZero() || x.IsInf() && !x.Signbit():
		return x
	case x.Signbit():
		return defaultNaN
	}
	shift := workingPrecision - x.MantExp(nil)/2
	square := scaledInt(x.Float, 2*shift)
	root := new(big.Int).Sqrt(square)
	if new(big.Int).Mul(root, root).Cmp(square) != 0 {
		root.SetBit(root, 0, 1) // far below the last place, and keeps the result off a tie
	}
	return withSignOf(x, root, -shift)
}

// withSign sets the sign bit of any encoding, as fneg, fabs and copysign do, to a function of the old one.
func withSign(m *ir.Module, v ir.Value, sign func(old uint) uint) ir.Value {
	bits, ok := encodingOf(m, v)
	t := m.ConstType(v)
	if !ok || t == ir.PPCFP128 {
		return 0
	}
	at := formats[t].signBit()
	return fromEncoding(m, t, bits.SetBit(bits, at, sign(bits.Bit(at))))
}

func floatArithmetic(m *ir.Module, op ir.Opcode, operands []ir.Value) ir.Value {
	if op == ir.OpFNeg {
		return withSign(m, operands[0], func(old uint) uint { return 1 - old })
	}
	x, xKnown := floatOf(m, operands[0])
	y, yKnown := floatOf(m, operands[1])
	if !xKnown || !yKnown {
		return 0
	}
	return makeFloat(m, m.ConstType(operands[0]), calculate(op, x, y))
}

func compareFloats(m *ir.Module, pred ir.Predicate, left, right ir.Value) ir.Value {
	x, xKnown := floatOf(m, left)
	y, yKnown := floatOf(m, right)
	switch {
	case !xKnown || !yKnown:
		return 0
	case x.isNaN() || y.isNaN():
		return m.Bool(pred&unordered != 0)
	}
	return m.Bool(Holds(pred, x.Cmp(y.Float)))
}

// breaksFastMath reports whether one of the values is a NaN or an infinity that the flags rule out.
func breaksFastMath(m *ir.Module, flags ir.Flags, values ...ir.Value) bool {
	if flags&(ir.NoNaNs|ir.NoInfs) == 0 {
		return false
	}
	for _, v := range values {
		if m.ConstKind(v) != ir.ConstFloat {
			continue
		}
		if x, ok := floatOf(m, v); ok && (flags&ir.NoNaNs != 0 && x.isNaN() || flags&ir.NoInfs != 0 && x.IsInf()) {
			return true
		}
	}
	return false
}
