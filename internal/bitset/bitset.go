// Package bitset holds dense sets of small integers, such as the handles of blocks and instructions.
package bitset

// A Set holds numbers below the bound that it was made with.
type Set []uint64

// words returns the length of a set of numbers below n.
func words(n int) int { return (n + 63) / 64 }

// New returns an empty set of numbers below n.
func New(n int) Set { return make(Set, words(n)) }

// Reset empties the set and gives it another bound, in the same storage if that is large enough.
func (s *Set) Reset(n int) { *s = append((*s)[:0], make(Set, words(n))...) }

// Grow raises the set's bound to at least n, and keeps its members.
func (s *Set) Grow(n int) { *s = append(*s, make(Set, max(0, words(n)-len(*s)))...) }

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
