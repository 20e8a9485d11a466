// Package names has a hash table for symbol names, and the rule for their versions.
package names

import (
	"hash/maphash"
	"math/bits"
	"strings"

	"github.com/tenon/tenon/internal/grow"
)

// DefaultVersion splits "name@@VERSION", which defines both "name" and "name@VERSION".
func DefaultVersion(name string) (plain, versioned string) {
	if at := strings.IndexByte(name, '@'); at >= 0 && strings.HasPrefix(name[at:], "@@") {
		return name[:at], name[:at] + name[at+1:]
	}
	return name, ""
}

var seed = maphash.MakeSeed()

// A Key is a name with its hash. Mangled names are long, and each is sought in several tables.
type Key struct {
	Name string
	Hash uint32
}

// KeyOf hashes a name.
func KeyOf(name string) Key { return Key{name, uint32(maphash.String(seed, name))} }

// A Table maps keys to values. Unlike a map it reads no name to grow, nor to find that one is absent.
type Table[V any] struct {
	slots   []slot // a power of two, and at most half full
	entries []entry[V]
}

type slot struct{ hash, entry uint32 } // entry counts from 1

type entry[V any] struct {
	name  string
	value V
}

// Reserve makes room for n more names.
func (t *Table[V]) Reserve(n int) {
	t.entries = grow.Room(t.entries, n)
	old := t.slots
	if 2*(len(t.entries)+n) <= len(old) {
		return
	}
	t.slots = make([]slot, 2<<bits.Len(uint(cap(t.entries)-1)))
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
func (t *Table[V]) slot(k Key) *slot {
	mask := uint32(len(t.slots) - 1)
	for i := k.Hash & mask; ; i = (i + 1) & mask {
		if s := &t.slots[i]; s.entry == 0 || s.hash == k.Hash && t.entries[s.entry-1].name == k.Name {
			return s
		}
	}
}

// Find returns the value of a key.
func (t *Table[V]) Find(k Key) (value V, ok bool) {
	if len(t.entries) > 0 {
		if s := t.slot(k); s.entry != 0 {
			return t.entries[s.entry-1].value, true
		}
	}
	return value, false
}

// Enter returns the place of a key's value, which is valid until the next call, and whether it is new.
func (t *Table[V]) Enter(k Key) (value *V, added bool) {
	if len(t.entries) == cap(t.entries) || 2*len(t.entries) >= len(t.slots) {
		t.Reserve(1)
	}
	s := t.slot(k)
	if added = s.entry == 0; added {
		t.entries = append(t.entries, entry[V]{name: k.Name})
		*s = slot{k.Hash, uint32(len(t.entries))}
	}
	return &t.entries[s.entry-1].value, added
}
