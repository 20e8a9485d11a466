package text

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// A floatFormat describes a floating-point type's literals.
type floatFormat struct {
	letter             byte // after "0x", or 0 if the type is written as a double
	digits             int
	exponent, fraction uint // in bits; a ppc_fp128 is two doubles
}

var floatFormats = [...]floatFormat{
	ir.Half: {'H', 4, 5, 10}, ir.BFloat: {'R', 4, 8, 7}, ir.Float: {0, 16, 8, 23}, ir.Double: {0, 16, 11, 52},
	ir.X86FP80: {'K', 20, 15, 63}, ir.FP128: {'L', 32, 15, 112}, ir.PPCFP128: {'M', 32, 11, 52},
}

const (
	doubleFraction = 52
	doubleBias     = 1023
	doubleSpecial  = 0x7ff
)

// widen returns the double with the same value, or for a NaN the same payload.
func (f floatFormat) widen(x uint64) uint64 {
	special := uint64(1)<<f.exponent - 1
	sign, exponent, fraction := x>>(f.exponent+f.fraction)<<63, x>>f.fraction&special, x&(1<<f.fraction-1)
	switch exponent {
	case special:
		exponent = doubleSpecial
	case 0:
		return sign | math.Float64bits(math.Ldexp(float64(fraction), 1-int(special/2)-int(f.fraction)))
	default:
		exponent += doubleBias - special/2
	}
	return sign | exponent<<doubleFraction | fraction<<(doubleFraction-f.fraction)
}

// narrow undoes widen, and reports whether that loses nothing.
func (f floatFormat) narrow(double uint64) (uint64, bool) {
	special := int64(1)<<f.exponent - 1
	exponent := int64(double >> doubleFraction & doubleSpecial)
	fraction := double & (1<<doubleFraction - 1) >> (doubleFraction - f.fraction)
	switch biased := exponent - doubleBias + special/2; {
	case exponent == doubleSpecial || biased >= special:
		exponent = special
	case exponent == 0:
	case biased <= 0:
		exponent, fraction = 0, (fraction|1<<f.fraction)>>(1-biased)
	default:
		exponent = biased
	}
	x := double>>63<<(f.exponent+f.fraction) | uint64(exponent)<<f.fraction | fraction
	return x, f.widen(x) == double
}

// parseFloat returns the encoding of a literal as every release spells it, and whether it is exactly a value of the type.
func parseFloat(s string, t ir.Type) (low, high uint64, ok bool) {
	format := floatFormats[t]
	digits, isHex := strings.CutPrefix(s, "0x")
	var err error
	switch {
	case !isHex && strings.ContainsAny(s, "xn"): // strconv takes these, but only LLVM 23 does
		return 0, 0, false
	case !isHex:
		var x float64
		x, err = strconv.ParseFloat(s, 64)
		if low = math.Float64bits(x); math.IsInf(x, 0) {
			err = nil
		}
	case digits == "" || hexDigit(digits[0]) < 16:
		low, err = strconv.ParseUint(digits, 16, 64)
	default:
		return parseLetteredFloat(digits, t)
	}
	if err != nil || format.digits > 16 {
		return 0, 0, false
	}
	low, ok = format.narrow(low)
	return low, 0, ok
}

func parseLetteredFloat(s string, t ir.Type) (low, high uint64, ok bool) {
	format, digits := floatFormats[t], s[1:]
	if s[0] != format.letter || len(digits) > format.digits {
		return 0, 0, false
	}
	split := min(len(digits), 16)
	if t == ir.X86FP80 {
		split = min(len(digits), 4)
	} else if format.digits > 16 && len(digits) < 16 {
		split = 0 // LLVM takes a short literal as the second half
	}
	first, err1 := strconv.ParseUint("0"+digits[:split], 16, 64)
	second, err2 := strconv.ParseUint("0"+digits[split:], 16, 64)
	if t == ir.X86FP80 {
		first, second = second, first
	}
	return first, second, err1 == nil && err2 == nil && digits != ""
}

func appendFloat(b []byte, t ir.Type, low, high uint64) []byte {
	format := floatFormats[t]
	switch t {
	case ir.Half, ir.BFloat:
		return appendHex(append(b, '0', 'x', format.letter), low, 4)
	case ir.X86FP80:
		return appendHex(appendHex(append(b, "0xK"...), high, 4), low, 16)
	case ir.FP128, ir.PPCFP128:
		return appendHex(appendHex(append(b, '0', 'x', format.letter), low, 16), high, 16)
	}
	double := format.widen(low)
	if x := math.Float64frombits(double); !math.IsInf(x, 0) && !math.IsNaN(x) {
		decimal := strconv.AppendFloat(b, x, 'e', 6, 64)
		if back, err := strconv.ParseFloat(string(decimal[len(b):]), 64); err == nil && back == x {
			return decimal
		}
	}
	return appendHex(append(b, "0x"...), double, max(1, (bits.Len64(double)+3)/4))
}
