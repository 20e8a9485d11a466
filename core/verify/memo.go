package verify

// A memo is a cache of the pairs of handles that were found valid, each with a few flags. It may forget.
type memo struct {
	slots [1 << memoBits]struct {
		a, b  uint32
		flags uint32
	}
}

const (
	memoBits  = 10
	memoValid = 1 << 31
)

func memoSlot(a, b uint32) uint32 { return (a*0x9e3779b1 + b*0x85ebca6b) >> (32 - memoBits) }

// get returns the flags of a pair, with memoValid, or 0.
func (m *memo) get(a, b uint32) uint32 {
	if slot := &m.slots[memoSlot(a, b)]; slot.a == a && slot.b == b {
		return slot.flags
	}
	return 0
}

func (m *memo) put(a, b, flags uint32) {
	slot := &m.slots[memoSlot(a, b)]
	slot.a, slot.b, slot.flags = a, b, flags|memoValid
}
