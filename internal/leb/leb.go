// Package leb writes signed LEB128 numbers. The unsigned ones are those of binary.AppendUvarint.
package leb

// AppendSigned appends a number.
func AppendSigned(dst []byte, n int64) []byte {
	for ; n < -64 || n > 63; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}
