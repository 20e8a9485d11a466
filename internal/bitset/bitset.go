// Package bitset holds dense sets of small integers, such as the handles of blocks and instructions.
package bitset

import (
	"iter"
	"math/bits"
	"slices"
)

// A Set holds numbers below the bound that it was made with. Operations on two sets need the same bound.
type Set []uint64

// Words returns the length of a set of numbers below n, for cutting many sets from one slice.
func Words(n int) int { return (n + 63) / 64 }

// New returns an empty set of numbers below n.
func New(n int) Set { return make(Set, Words(n)) }

// Reset empties the set and gives it another bound, in the same storage if that is large enough.
func (s *Set) Reset(n int) { *s = append((*s)[:0], make(Set, Words(n))...) }

// Grow raises the set's bound to at least n, and keeps its members.
func (s *Set) Grow(n int) { *s = append(*s, make(Set, max(0, Words(n)-len(*s)))...) }

// Has reports whether i is a member. It is false for a number past the bound.
func (s Set) Has(i int) bool {
	word := uint(i) / 64
	return word < uint(len(s)) && s[word]>>(uint(i)%64)&1 != 0
}

// Add makes i a member, and reports whether it is new.
func (s Set) Add(i int) bool {
	word, bit := &s[uint(i)/64], uint64(1)<<(uint(i)%64)
	added := *word&bit == 0
	*word |= bit
	return added
}

// Remove takes i out of the set.
func (s Set) Remove(i int) { s[uint(i)/64] &^= 1 << (uint(i) % 64) }

// Clone returns a copy of the set.
func (s Set) Clone() Set { return slices.Clone(s) }

// Count returns the number of members.
func (s Set) Count() int {
	n := 0
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// IsEmpty reports whether the set has no members.
func (s Set) IsEmpty() bool { return !s.Intersects(s) }

// Equal reports whether two sets have the same members.
func (s Set) Equal(other Set) bool { return slices.Equal(s, other) }

// Union adds the members of another set, and reports whether any is new.
func (s Set) Union(other Set) bool {
	var added uint64
	for i, word := range other {
		added |= word &^ s[i]
		s[i] |= word
	}
	return added != 0
}

// Intersect keeps the members that another set has too, and reports whether any was removed.
func (s Set) Intersect(other Set) bool {
	var removed uint64
	for i, word := range other {
		removed |= s[i] &^ word
		s[i] &= word
	}
	return removed != 0
}

// Subtract removes the members of another set.
func (s Set) Subtract(other Set) {
	for i, word := range other {
		s[i] &^= word
	}
}

// Intersects reports whether two sets share a member.
func (s Set) Intersects(other Set) bool {
	for i, word := range other {
		if s[i]&word != 0 {
			return true
		}
	}
	return false
}

// All yields the members in increasing order. The loop may remove the member at hand.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
