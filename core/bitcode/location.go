package bitcode

import (
	"math"
	"math/bits"

	"github.com/tenon/tenon/core/ir"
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
	m := d.m
	number := func(n, limit uint64) ir.MD {
		return bitIf(n != 0 && n <= limit, m.Number(n)) // as in LLVM, a column that is too large is unknown
	}
	var key locationKey
	key[locationLine] = m.Number(d.take() & math.MaxUint32)
	key[locationColumn] = number(d.take(), math.MaxUint16)
	key[locationScope] = d.node(d.take() - 1)
	if inlinedAt := d.take(); inlinedAt != 0 {
		key[locationInlinedAt] = d.node(inlinedAt - 1)
	}
	key[locationImplicit] = number(d.optional(), 1)
	key[locationAtomGroup], key[locationAtomRank] = number(d.optional(), math.MaxUint64), number(d.optional(), math.MaxUint8)
	d.finish()
	slot := d.locations.find(&key)
	if slot.md == 0 {
		slot.md = d.reserveNode()
		d.loader.DefineNode(slot.md, ir.DILocation, false, key[:], -1)
	}
	return slot.md
}

// A locationSet merges the equal locations of one function, which the file spells out at each instruction.
type locationSet struct {
	entries []locationEntry
	slots   []uint32 // positions in entries, plus 1
}

type locationEntry struct {
	key locationKey
	md  ir.MD
}

func (s *locationSet) reset() {
	s.entries, s.slots = s.entries[:0], s.slots[:0]
}

// find returns the entry for a key, which it adds if need be.
func (s *locationSet) find(key *locationKey) *locationEntry {
	if 2*len(s.entries) >= len(s.slots) {
		s.slots = append(s.slots[:0], make([]uint32, max(128, 8*len(s.entries)))...)
		for i := range s.entries {
			*s.slot(&s.entries[i].key) = uint32(i + 1)
		}
	}
	slot := s.slot(key)
	if *slot == 0 {
		s.entries = append(s.entries, locationEntry{key: *key})
		*slot = uint32(len(s.entries))
	}
	return &s.entries[*slot-1]
}

func (s *locationSet) slot(key *locationKey) *uint32 {
	const odd = 0x9e3779b97f4a7c15
	place := uint64(key[locationLine])<<32 | uint64(key[locationColumn]^key[locationAtomGroup]<<12)
	scope := uint64(key[locationScope])<<32 | uint64(key[locationInlinedAt]^key[locationAtomRank]<<24)
	high, low := bits.Mul64(place^odd, scope^odd>>1)
	for i := high ^ low; ; i++ {
		if slot := &s.slots[i&uint64(len(s.slots)-1)]; *slot == 0 || s.entries[*slot-1].key == *key {
			return slot
		}
	}
}
