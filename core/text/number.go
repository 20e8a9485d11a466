package text

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon/tenon/core/ir"
)

// Converting to and from decimal is quadratic, so longer integers are hexadecimal.
const (
	maxDecimalWords  = 1024
	maxDecimalDigits = 20 * maxDecimalWords
)

// parseWideInt returns an integer of any length as two's-complement words, or nil if it is malformed.
func parseWideInt(s string) []uint64 {
	if len(s) > 2 && s[2] == 'x' {
		return parseWideHex(s[3:], s[0] == 's')
	}
	digits := strings.TrimLeft(s, "+-")
	words := make([]uint64, 1, len(digits)/19+2)
	for _, digit := range []byte(digits) {
		carry := uint64(digit - '0')
		for i, w := range words {
			high, low := bits.Mul64(w, 10)
			words[i], carry = bits.Add64(low, carry, 0)
			carry += high
		}
		if carry != 0 {
			words = append(words, carry)
		}
	}
	words = append(words, 0)
	if s[0] == '-' {
		negate(words)
	}
	return words
}

// parseWideHex takes the highest set bit of a signed number as its sign, as LLVM does.
func parseWideHex(digits string, signed bool) []uint64 {
	words := make([]uint64, len(digits)/16+2)
	for i := range len(digits) {
		digit := hexDigit(digits[len(digits)-1-i])
		if digit > 15 {
			return nil
		}
		words[i/16] |= uint64(digit) << (i % 16 * 4)
	}
	for top := len(words) - 1; signed && top >= 0; top-- {
		if words[top] != 0 {
			words[top] |= math.MaxUint64 << bits.Len64(words[top])
			return words[:top+1]
		}
	}
	return words
}

func negate(words []uint64) {
	carry := uint64(1)
	for i, w := range words {
		words[i], carry = bits.Add64(^w, 0, carry)
	}
}

// appendWideInt writes two's-complement words, and destroys them.
func appendWideInt(b []byte, words []uint64) []byte {
	negative := int64(words[len(words)-1]) < 0
	if len(words) > maxDecimalWords {
		prefix := "u0x"
		if negative {
			prefix = "s0x"
		}
		b = append(b, prefix...)
		for _, w := range slices.Backward(words) {
			b = appendHex(b, w, 16)
		}
		return b
	}
	if negative {
		b = append(b, '-')
		negate(words)
	}
	start := len(b)
	for len(words) > 0 {
		var chunk uint64
		for i, w := range slices.Backward(words) {
			words[i], chunk = bits.Div64(chunk, w, 1e18)
		}
		for len(words) > 0 && words[len(words)-1] == 0 {
			words = words[:len(words)-1]
		}
		for n := 0; n == 0 || chunk != 0 || n < 18 && len(words) > 0; n++ {
			b, chunk = append(b, byte('0'+chunk%10)), chunk/10
		}
	}
	slices.Reverse(b[start:])
	return b
}

const upperHex = "0123456789ABCDEF"

func appendHex(b []byte, n uint64, digits int) []byte {
	for shift := 4 * (digits - 1); shift >= 0; shift -= 4 {
		b = append(b, upperHex[n>>shift&15])
	}
	return b
}

// A floatFormat describes a floating-point type's literals.
type floatFormat struct {
	letter             byte // after "0x", or 0 if the type is written as a double
	digits             int
	exponent, fraction uint // in bits, for a type that can be written as a double
}

var floatFormats = [...]floatFormat{
	ir.Half: {'H', 4, 5, 10}, ir.BFloat: {'R', 4, 8, 7}, ir.Float: {0, 16, 8, 23}, ir.Double: {0, 16, 11, 52},
	ir.X86FP80: {'K', 20, 0, 0}, ir.FP128: {'L', 32, 0, 0}, ir.PPCFP128: {'M', 32, 0, 0},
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

// parseFloat returns the encoding of a literal, and whether it is exactly a value of the type.
func parseFloat(s string, t ir.Type) (low, high uint64, ok bool) {
	format := floatFormats[t]
	digits, isHex := strings.CutPrefix(s, "0x")
	var err error
	switch {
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
	if err != nil || format.exponent == 0 {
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
