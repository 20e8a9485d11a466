package bitcode

import (
	"math"
	"math/bits"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A locationKey is the operands of a DILocation, which are in the order of its record.
type locationKey [numLocationFields]ir.MD

const (
	locationLine = iota
	locationColumn
	locationScope
	locationInlinedAt
	locationImplicit
	locationAtomGroup
	locationAtomRank

	numLocationFields
)

func (d *decoder) readLocation() ir.MD {
	m, ops := d.m, d.takeMany(locationImplicit)
	var key locationKey
	key[locationLine] = m.Number(ops[locationLine] & math.MaxUint32)
	key[locationColumn] = d.optionalNumber(ops[locationColumn], math.MaxUint16)
	key[locationScope] = d.node(ops[locationScope] - 1)
	if inlinedAt := ops[locationInlinedAt]; inlinedAt != 0 {
		key[locationInlinedAt] = d.node(inlinedAt - 1)
	}
	limits := [...]uint64{1, math.MaxUint64, math.MaxUint8} // of the fields that are left
	for i, n := range d.takeMany(uint64(min(len(d.ops), len(limits)))) {
		key[locationImplicit+i] = d.optionalNumber(n, limits[i])
	}
	d.finish()
	slot := d.locations.find(&key)
	if slot.md == 0 {
		slot.md = d.reserveNode()
		d.loader.DefineNode(slot.md, ir.DILocation, false, key[:], -1)
	}
	return slot.md
}

// optionalNumber returns null for 0 and, as LLVM does with a column, for a number that is too large.
func (d *decoder) optionalNumber(n, limit uint64) ir.MD {
	if n-1 >= limit {
		return 0
	}
	return d.m.Number(n)
}

// A locationSet merges the equal locations of one function, which the file spells out at each instruction.
type locationSet struct {
	entries  []locationEntry
	slots    []uint64 // a hash, and below it a position in entries plus 1
	expected int
}

type locationEntry struct {
	key locationKey
	md  ir.MD
}

// reset empties the set, which expects about n locations if it gets any.
func (s *locationSet) reset(n int) { s.entries, s.slots, s.expected = s.entries[:0], s.slots[:0], n }

// find returns the entry for a key, which it adds if need be.
func (s *locationSet) find(key *locationKey) *locationEntry {
	const odd = 0x9e3779b97f4a7c15
	if 2*len(s.entries) >= len(s.slots) {
		s.enlarge()
	}
	place := uint64(key[locationLine])<<32 | uint64(key[locationColumn]^key[locationAtomGroup]<<12)
	scope := uint64(key[locationScope])<<32 | uint64(key[locationInlinedAt]^key[locationAtomRank]<<24)
	high, low := bits.Mul64(place^odd, scope^odd>>1)
	hash := (high ^ low) & math.MaxUint32
	for i := hash; ; i++ {
		slot := &s.slots[i&uint64(len(s.slots)-1)]
		if *slot == 0 {
			s.entries = append(s.entries, locationEntry{key: *key})
			*slot = hash<<32 | uint64(len(s.entries))
			return &s.entries[len(s.entries)-1]
		}
		if *slot>>32 == hash && s.entries[uint32(*slot)-1].key == *key {
			return &s.entries[uint32(*slot)-1]
		}
	}
}

func (s *locationSet) enlarge() {
	old := s.slots
	if len(old) == 0 {
		s.slots = grow.Zeroed(old, 4<<bits.Len(uint(s.expected)))
		return
	}
	s.slots = make([]uint64, 4*len(old))
	for _, slot := range old {
		i, mask := slot>>32, uint64(len(s.slots)-1)
		for slot != 0 && s.slots[i&mask] != 0 {
			i++
		}
		s.slots[i&mask] |= slot
	}
}
