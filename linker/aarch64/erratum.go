package aarch64

import (
	"encoding/binary"

	"github.com/tenon/tenon/linker/graph"
)

// On the Cortex-A53, this sequence can access the wrong address if it starts in the last two words
// of a 4 KiB page (Arm's erratum 843419):
//
//	adrp xN, ...
//	any load or store
//	optionally, one instruction that is not a branch
//	a load or store at [xN, #unsigned offset]
var erratum = graph.Erratum{SafeSize: 1 << 20, VeneerSize: 8, Fix: fixErratum}

func isLoadOrStore(w uint32) bool { return w&0x0a000000 == 0x08000000 }
func isBranch(w uint32) bool      { return w&0x1c000000 == 0x14000000 && w&0xffc00000 != 0xd5000000 }

func accessesThrough(w, register uint32) bool {
	return w&0x3b000000 == 0x39000000 && w>>5&31 == register
}

// fixErratum turns the ADRP into an ADR if that reaches. Otherwise it moves the last instruction to a veneer.
func fixErratum(at graph.ErratumSite) (usedVeneer, ok bool) {
	le := binary.LittleEndian
	word := func(i int) uint32 {
		if 4*i+4 > len(at.Code) {
			return 0
		}
		return le.Uint32(at.Code[4*i:])
	}
	adrp := word(0)
	if adrp&0x9f000000 != 0x90000000 || !isLoadOrStore(word(1)) {
		return false, true
	}
	last := 2
	if !accessesThrough(word(2), adrp&31) {
		if last = 3; isBranch(word(2)) || !accessesThrough(word(3), adrp&31) {
			return false, true
		}
	}
	if !at.IsCode() {
		return false, true
	}
	pages := int64(int32((adrp>>5&0x7ffff<<2|adrp>>29&3)<<11) >> 11)
	if distance := pages<<12 - int64(at.Address&0xfff); adr.Fits(distance) {
		le.PutUint32(at.Code, adrp&^(1<<31))
		putADR(at.Code, distance)
		return false, true
	}
	const branch = 0x14000000
	distance := int64(at.VeneerAddress-at.Address) - int64(4*last)
	if at.Veneer == nil || !branch26.Fits(distance) || !branch26.Fits(-distance) {
		return false, false
	}
	le.PutUint32(at.Veneer, word(last))
	le.PutUint32(at.Veneer[4:], branch)
	branch26.Store(at.Veneer[4:], -distance)
	le.PutUint32(at.Code[4*last:], branch)
	branch26.Store(at.Code[4*last:], distance)
	return true, true
}
