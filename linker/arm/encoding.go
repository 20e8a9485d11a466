package arm

import (
	"encoding/binary"

	"github.com/tenon/tenon/linker/graph"
)

func signExtend(value uint32, bits uint) int64 { return int64(int32(value<<(32-bits)) >> (32 - bits)) }

func load(b []byte) uint32 { return binary.LittleEndian.Uint32(b) }

// merge replaces the bits of a word that mask selects.
func merge(b []byte, mask, bits uint32) { binary.LittleEndian.PutUint32(b, load(b)&^mask|bits&mask) }

func getPrel31(b []byte) int64    { return signExtend(load(b), 31) }
func putPrel31(b []byte, v int64) { merge(b, 0x7fffffff, uint32(v)) }

func getBranch(b []byte) int64    { return signExtend(load(b)<<2, 26) }
func putBranch(b []byte, v int64) { merge(b, 0x00ffffff, uint32(v)) }

func getMove(b []byte) int64    { return signExtend(load(b)>>4&0xf000|load(b)&0xfff, 16) }
func putMove(b []byte, v int64) { merge(b, 0x000f0fff, uint32(v)<<4&0xf0000|uint32(v)&0xfff) }

// A 32-bit Thumb instruction is two halfwords. As a little-endian word, the first is the low half.

func getThumbBranch(b []byte) int64 {
	w := load(b)
	sign := w >> 10 & 1
	i1, i2 := ^(w>>29^sign)&1, ^(w>>27^sign)&1
	return signExtend(sign<<24|i1<<23|i2<<22|w&0x3ff<<12|w>>16&0x7ff<<1, 25)
}

func putThumbBranch(b []byte, halfwords int64) {
	v := uint32(halfwords)
	sign := v >> 23 & 1
	j1, j2 := (^v>>22^sign)&1, (^v>>21^sign)&1
	merge(b, 0x2fff07ff, sign<<10|v>>11&0x3ff|j1<<29|j2<<27|v&0x7ff<<16)
}

func getThumbConditional(b []byte) int64 {
	w := load(b)
	return signExtend(w>>10&1<<20|w>>27&1<<19|w>>29&1<<18|w&0x3f<<12|w>>16&0x7ff<<1, 21)
}

func putThumbConditional(b []byte, halfwords int64) {
	v := uint32(halfwords)
	merge(b, 0x2fff043f, v>>19&1<<10|v>>18&1<<27|v>>17&1<<29|v>>11&0x3f|v&0x7ff<<16)
}

func getThumb11(b []byte) int64 { return signExtend(uint32(binary.LittleEndian.Uint16(b))<<1, 12) }

func putThumb11(b []byte, halfwords int64) {
	b[0], b[1] = byte(halfwords), b[1]&^7|byte(halfwords>>8)&7
}

func getThumb8(b []byte) int64            { return int64(int8(b[0])) << 1 }
func putThumb8(b []byte, halfwords int64) { b[0] = byte(halfwords) }

func getThumbMove(b []byte) int64 {
	w := load(b)
	return signExtend(w&0xf<<12|w>>10&1<<11|w>>28&7<<8|w>>16&0xff, 16)
}

func putThumbMove(b []byte, value int64) {
	v := uint32(value)
	merge(b, 0x70ff040f, v>>12&0xf|v>>11&1<<10|v>>8&7<<28|v&0xff<<16)
}

// chooseCall makes an ARM call BL or BLX, by the state of its target.
func chooseCall(f *graph.Fixup) {
	const bl, blx = 0xeb, 0xfa
	opcode := &f.Code[f.Offset+3]
	wasBLX := *opcode&^1 == blx
	switch {
	case f.Callable && f.Target&1 != 0, !f.Callable && wasBLX:
		*opcode = blx | byte(f.Value>>1&1)
	case wasBLX:
		*opcode = bl
	}
}

// chooseThumbCall does the same for a Thumb call. BLX counts from the place rounded down to a word.
func chooseThumbCall(f *graph.Fixup) {
	const staysThumb = 0x10
	opcode := &f.Code[f.Offset+3]
	if f.Callable && f.Target&1 == 0 || !f.Callable && *opcode&staysThumb == 0 {
		*opcode &^= staysThumb
		f.Value = (f.Value + 3) &^ 3
	} else {
		*opcode |= staysThumb
	}
}

// fromReturnAddress makes a descriptor's distance count from the return address of the call that
// uses it. The addend leads back to that call, and is odd if the call is Thumb.
func fromReturnAddress(f *graph.Fixup) { f.Value -= 4 + 2*(f.Addend&1) }
