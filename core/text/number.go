package text

import (
	"math"
	"math/bits"
	"slices"
	"strings"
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
