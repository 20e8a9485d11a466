package elf

import (
	"hash/maphash"
	"math/bits"

	"github.com/tenon/tenon/internal/grow"
)

var nameSeed = maphash.MakeSeed()

// A key is a name with its hash. Mangled names are long, and each is sought in several tables.
type key struct {
	name string
	hash uint32
}

func keyOf(name string) key { return key{name, uint32(maphash.String(nameSeed, name))} }

// A nameTable maps keys to values. Unlike a map it reads no name to grow, nor to find that one is absent.
type nameTable[V any] struct {
	slots   []nameSlot // a power of two, and at most half full
	entries []nameEntry[V]
}

type nameSlot struct{ hash, entry uint32 } // entry counts from 1

type nameEntry[V any] struct {
	name  string
	value V
}

// reserve makes room for n more names.
func (t *nameTable[V]) reserve(n int) {
	t.entries = grow.Room(t.entries, n)
	old := t.slots
	if 2*(len(t.entries)+n) <= len(old) {
		return
	}
	t.slots = make([]nameSlot, 2<<bits.Len(uint(cap(t.entries)-1)))
	mask := uint32(len(t.slots) - 1)
	for _, s := range old {
		if s.entry != 0 {
			i := s.hash & mask
			for t.slots[i].entry != 0 {
				i = (i + 1) & mask
			}
			t.slots[i] = s
		}
	}
}

// slot returns the slot that has a key, or the empty one where it belongs.
func (t *nameTable[V]) slot(k key) *nameSlot {
	mask := uint32(len(t.slots) - 1)
	for i := k.hash & mask; ; i = (i + 1) & mask {
		if s := &t.slots[i]; s.entry == 0 || s.hash == k.hash && t.entries[s.entry-1].name == k.name {
			return s
		}
	}
}

func (t *nameTable[V]) find(k key) (value V, ok bool) {
	if len(t.entries) > 0 {
		if s := t.slot(k); s.entry != 0 {
			return t.entries[s.entry-1].value, true
		}
	}
	return value, false
}

// enter returns the place of a key's value, which is valid until the next call, and whether it is new.
func (t *nameTable[V]) enter(k key) (value *V, added bool) {
	if len(t.entries) == cap(t.entries) || 2*len(t.entries) >= len(t.slots) {
		t.reserve(1)
	}
	s := t.slot(k)
	if added = s.entry == 0; added {
		t.entries = append(t.entries, nameEntry[V]{name: k.name})
		*s = nameSlot{k.hash, uint32(len(t.entries))}
	}
	return &t.entries[s.entry-1].value, added
}
