package text

import (
	"encoding/binary"
	"math/bits"
)

// Names are half of a C++ module, so they are scanned eight bytes at a time, as one number.
const (
	eachByte = 0x0101010101010101
	topBits  = 0x80 * eachByte
)

// eightAt returns the bytes of s from i on, with zeros past its end.
func eightAt(s string, i int) uint64 {
	if i+8 > len(s) {
		var padded [8]byte
		copy(padded[:], s[i:])
		return binary.LittleEndian.Uint64(padded[:])
	}
	return binary.LittleEndian.Uint64([]byte(s[i : i+8]))
}

// Added to ASCII bytes, each of these sets the top bit of those from a character on.
const (
	fromOne    = (0x80 - 1) * eachByte
	fromSpace  = (0x80 - ' ') * eachByte
	fromMinus  = (0x80 - '-') * eachByte
	pastNine   = (0x7f - '9') * eachByte
	fromLowerA = (0x80 - 'a') * eachByte
	pastLowerZ = (0x7f - 'z') * eachByte
	pastTilde  = (0x7f - '~') * eachByte
)

// nameEnds has the top bit of each byte that a name cannot hold without quotes.
func nameEnds(w uint64) uint64 {
	c := w &^ topBits
	lower := c | 0x20*eachByte
	letter := (lower + fromLowerA) &^ (lower + pastLowerZ)
	digitDotOrMinus := (c + fromMinus) &^ (c + pastNine) & (c ^ '/'*eachByte + fromOne)
	return ((c^'_'*eachByte+fromOne)&(c^'$'*eachByte+fromOne)&^(letter|digitDotOrMinus) | w) & topBits
}

// nameChars says which bytes a name may hold without quotes.
var nameChars = func() (table [256]bool) {
	for c := range table {
		table[c] = nameEnds(uint64(c))&0x80 == 0
	}
	return table
}()

// skipName returns the end of the bytes from i on that a name may hold without quotes.
func skipName(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		if ends := nameEnds(eightAt(s, i)); ends != 0 {
			return i + bits.TrailingZeros64(ends)/8
		}
	}
	for uint(i) < uint(len(s)) && nameChars[s[i]] {
		i++
	}
	return i
}

// skipPrintable returns how many bytes at the start of s a string holds without an escape.
func skipPrintable(s string) int {
	i := 0
	for ; i+8 <= len(s); i += 8 {
		w := eightAt(s, i)
		c := w &^ topBits
		plain := (c + fromSpace) &^ (c + pastTilde) & (c ^ '"'*eachByte + fromOne) & (c ^ '\\'*eachByte + fromOne) &^ w
		if ends := topBits &^ plain; ends != 0 {
			return i + bits.TrailingZeros64(ends)/8
		}
	}
	for i < len(s) && s[i]-' ' <= '~'-' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

func isDigit(c byte) bool { return c-'0' < 10 }

// scanDigits returns the number at i, which wraps if it has over 19 digits, and its end.
func scanDigits(s string, i int) (n uint64, end int) {
	for ; uint(i) < uint(len(s)) && isDigit(s[i]); i++ {
		n = n*10 + uint64(s[i]-'0')
	}
	return n, i
}

// skipLine returns the end of the line that i is in. As in LLVM, a carriage return ends one too.
func skipLine(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		w := eightAt(s, i)
		c := w &^ topBits
		if ends := topBits &^ ((c^'\n'*eachByte+fromOne)&(c^'\r'*eachByte+fromOne) | w); ends != 0 {
			return i + bits.TrailingZeros64(ends)/8
		}
	}
	for i < len(s) && s[i] != '\n' && s[i] != '\r' {
		i++
	}
	return i
}
