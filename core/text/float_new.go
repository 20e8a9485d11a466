package text

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// This file has the floating-point literals that LLVM 23 added: the bits themselves (f0x3F800000),
// infinities and NaNs by name, and decimal or C99 hexadecimal numbers, rounded to any type.

// skipSpecialFloat returns the end of the "inf", "qnan", "nan(0x1)" or "snan(0x1)" at i, or i if there is none.
func skipSpecialFloat(s string, i int) int {
	switch end := skipName(s, i); s[i:end] {
	case "inf", "qnan":
		return end
	case "nan", "snan":
		if strings.HasPrefix(s[end:], "(0x") {
			if end = skipName(s, end+1); strings.HasPrefix(s[end:], ")") {
				return end + 1
			}
		}
	}
	return i
}

// width returns the bits of a value of the type.
func width(t ir.Type) uint {
	if t == ir.Float {
		return 32
	}
	return 4 * uint(floatFormats[t].digits)
}

const malformedFloat = "is not exactly a value of"

// parseNewFloat returns the encoding of a literal, or a problem such as "is too large for".
func parseNewFloat(s string, t ir.Type) (low, high uint64, problem string) {
	var encoded *big.Int
	unsigned := strings.TrimLeft(s, "+-")
	switch {
	case s[0] == 'f':
		digits := s[len("f0x"):]
		if encoded = parseBigHex(digits); encoded == nil || 4*uint(len(digits)) != width(t) {
			return 0, 0, "is not " + strconv.Itoa(int(width(t)/4)) + " hexadecimal digits, the size of"
		}
	case !isDigit(unsigned[0]):
		if encoded = specialFloat(unsigned, t); encoded == nil {
			return 0, 0, malformedFloat
		}
	default:
		if encoded, problem = roundedFloat(unsigned, t); problem != "" {
			return 0, 0, problem
		}
	}
	low, high = encoded.Uint64(), encoded.Rsh(encoded, 64).Uint64()
	switch {
	case s[0] != '-':
	case t == ir.PPCFP128:
		if low ^= 1 << 63; high != 0 {
			high ^= 1 << 63
		}
	case width(t) > 64:
		high |= 1 << (width(t) - 65)
	default:
		low |= 1 << (width(t) - 1)
	}
	return low, high, ""
}

// parseBigHex returns nil unless s is hexadecimal digits.
func parseBigHex(s string) *big.Int {
	if strings.ContainsAny(s, "+-") {
		return nil
	}
	n, _ := new(big.Int).SetString(s, 16)
	return n
}

// pack puts a biased exponent above a fraction. Only x86_fp80 stores the integer bit between them.
func pack(t ir.Type, exponent int, fraction *big.Int) *big.Int {
	head := big.NewInt(int64(exponent))
	if t == ir.X86FP80 {
		head.SetInt64(int64(exponent<<1 | min(exponent, 1)))
	}
	return head.Or(head.Lsh(head, floatFormats[t].fraction), fraction)
}

func specialFloat(s string, t ir.Type) *big.Int {
	format, fraction := floatFormats[t], new(big.Int)
	name, payload, hasPayload := strings.Cut(strings.TrimSuffix(s, ")"), "(0x")
	quiet := int(format.fraction) - 1
	if hasPayload {
		if fraction = parseBigHex(payload); fraction == nil {
			return nil
		}
		fraction.Mod(fraction, new(big.Int).SetBit(new(big.Int), quiet, 1))
	}
	switch {
	case name == "qnan" || name == "nan":
		fraction.SetBit(fraction, quiet, 1)
	case name == "snan" && fraction.Sign() == 0: // which would be an infinity
		fraction.SetBit(fraction, quiet-1, 1)
	}
	return pack(t, 1<<format.exponent-1, fraction)
}

// roundedFloat encodes a decimal or C99 hexadecimal number that has no sign.
func roundedFloat(s string, t ir.Type) (*big.Int, string) {
	marks := "eE"
	if strings.HasPrefix(s, "0x") {
		marks = "pP"
	}
	at := strings.IndexAny(s, marks)
	if at < 0 && marks == "pP" || len(s) > maxDecimalDigits {
		return nil, malformedFloat
	}
	// No type reaches this far, and the power would take long to compute.
	if exponent, _ := strconv.Atoi(s[at+1:]); at >= 0 && (exponent > 5*maxDecimalDigits || exponent < -5*maxDecimalDigits) {
		return nil, "is out of the range of"
	}
	x, ok := new(big.Rat).SetString(s)
	if !ok {
		return nil, malformedFloat
	}
	if t != ir.PPCFP128 {
		return roundTo(x, t)
	}
	// As in LLVM, the number is rounded to 106 bits, and then split into a double and the rest.
	wide := new(big.Float).SetPrec(106).SetRat(x)
	larger, _ := wide.Float64()
	if math.IsInf(larger, 0) || larger == 0 && x.Sign() != 0 {
		return nil, "is out of the range of"
	}
	rest, _ := wide.Sub(wide, big.NewFloat(larger)).Float64()
	encoded := new(big.Int).SetUint64(math.Float64bits(rest))
	return encoded.Or(encoded.Lsh(encoded, 64), new(big.Int).SetUint64(math.Float64bits(larger))), ""
}

// roundTo encodes the nearest value of a type, with ties to even.
func roundTo(x *big.Rat, t ir.Type) (*big.Int, string) {
	if x.Sign() == 0 {
		return new(big.Int), ""
	}
	format := floatFormats[t]
	bias, fractionBits := 1<<(format.exponent-1)-1, int(format.fraction)
	exponent := max(new(big.Float).SetMode(big.ToZero).SetPrec(1).SetRat(x).MantExp(nil)-1, 1-bias)

	// The significand is x / 2^(exponent-fractionBits).
	numerator, denominator := new(big.Int).Set(x.Num()), new(big.Int).Set(x.Denom())
	numerator.Lsh(numerator, uint(max(fractionBits-exponent, 0)))
	denominator.Lsh(denominator, uint(max(exponent-fractionBits, 0)))
	significand, rest := numerator.QuoRem(numerator, denominator, new(big.Int))
	if half := rest.Lsh(rest, 1).Cmp(denominator); half > 0 || half == 0 && significand.Bit(0) == 1 {
		significand.Add(significand, big.NewInt(1))
	}
	if significand.BitLen() > fractionBits+1 {
		significand.Rsh(significand, 1)
		exponent++
	}
	switch {
	case exponent > bias || significand.Sign() == 0:
		return nil, "is out of the range of"
	case significand.Bit(fractionBits) == 0: // a subnormal number
		return significand, ""
	}
	return pack(t, exponent+bias, significand.SetBit(significand, fractionBits, 0)), ""
}

// appendNewFloat writes a short decimal if that reads back as the same value, and otherwise the bits.
func appendNewFloat(b []byte, t ir.Type, low, high uint64) []byte {
	if width(t) > 64 {
		return appendHex(appendHex(append(b, "f0x"...), high, int(width(t)-64)/4), low, 16)
	}
	switch x := math.Float64frombits(floatFormats[t].widen(low)); {
	case math.IsInf(x, 1):
		return append(b, "+inf"...)
	case math.IsInf(x, -1):
		return append(b, "-inf"...)
	case !math.IsNaN(x):
		decimal, size := strconv.AppendFloat(b, x, 'e', 6, 64), 64
		if t == ir.Float {
			size = 32
		}
		if back, err := strconv.ParseFloat(string(decimal[len(b):]), size); err == nil && back == x {
			return decimal
		}
	}
	return appendHex(append(b, "f0x"...), low, int(width(t)/4))
}
