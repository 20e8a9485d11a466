package elf

import (
	"math/bits"

	"github.com/tenon/tenon/internal/elfwrite"
)

// A gnuHash is a DT_GNU_HASH table. After a header and a Bloom filter come the buckets, each with
// the index of its first symbol, and then a chain word for each symbol: its hash, with the low bit
// set in the last of a bucket.
type gnuHash struct {
	buckets, chains []byte
	first           uint32 // the symbols before this one are not in the table
}

func gnuHashOf(name string) uint32 {
	hash := uint32(5381)
	for i := range len(name) {
		hash = hash*33 + uint32(name[i])
	}
	return hash
}

// open returns the number of symbols, which nothing else in the dynamic section states.
func (h *gnuHash) open(table []byte, word uint32) (count uint64, ok bool) {
	if len(table) < 16 {
		return 0, false
	}
	start := 16 + uint64(le.Uint32(table[8:]))*uint64(word)
	end := start + 4*uint64(le.Uint32(table))
	if start == end || end > uint64(len(table)) {
		return 0, false
	}
	h.buckets, h.chains, h.first = table[start:end], table[end:], le.Uint32(table[4:])
	last := uint32(0)
	for at := 0; at < len(h.buckets); at += 4 {
		last = max(last, le.Uint32(h.buckets[at:]))
	}
	length := uint64(0)
	if last >= h.first && last != 0 {
		for length = 4 * uint64(last-h.first+1); length <= uint64(len(h.chains)) && h.chains[length-4]&1 == 0; {
			length += 4
		}
	}
	if length > uint64(len(h.chains)) {
		return 0, false
	}
	h.chains = h.chains[:length]
	return uint64(h.first) + length/4, true
}

func (h *gnuHash) longestChain() (longest int) {
	for at, start := 0, 0; at < len(h.chains); at += 4 {
		if longest = max(longest, (at-start)/4+1); h.chains[at]&1 != 0 {
			start = at + 4
		}
	}
	return longest
}

// candidates calls try with the index of each symbol that has a hash, until it returns true.
func (h *gnuHash) candidates(hash uint32, try func(int) bool) {
	i := le.Uint32(h.buckets[4*(hash%uint32(len(h.buckets)/4)):])
	for ; i != 0 && i >= h.first && uint64(i-h.first) < uint64(len(h.chains)/4); i++ {
		chain := le.Uint32(h.chains[4*(i-h.first):])
		if chain|1 == hash|1 && try(int(i)) || chain&1 != 0 {
			return
		}
	}
}

// hashBuckets returns the number of buckets for a table of n symbols.
func hashBuckets(n int) uint32 { return uint32(n/2 + 1) }

// encodeGNUHash returns the table for symbols that are sorted by bucket, and start at index first.
func encodeGNUHash(hashes []uint32, first uint32, wide bool) []byte {
	const shift = 26
	width := uint32(32)
	if wide {
		width = 64
	}
	filter := make([]uint64, 1<<bits.Len(uint(len(hashes)/4)))
	buckets, chains := make([]uint32, hashBuckets(len(hashes))), make([]uint32, len(hashes))
	for i, hash := range hashes {
		filter[hash/width%uint32(len(filter))] |= 1<<(hash%width) | 1<<(hash>>shift%width)
		bucket := hash % uint32(len(buckets))
		if buckets[bucket] == 0 {
			buckets[bucket] = first + uint32(i)
		}
		if chains[i] = hash &^ 1; i+1 == len(hashes) || hashes[i+1]%uint32(len(buckets)) != bucket {
			chains[i] |= 1
		}
	}
	e := elfwrite.Encoder{Wide: wide}
	e.Word(uint32(len(buckets)), first, uint32(len(filter)), shift)
	e.Address(filter...)
	e.Word(buckets...)
	e.Word(chains...)
	return e.Out
}

// sysvHashOf is the hash of the System V ABI, which version records still use.
func sysvHashOf(name string) (hash uint32) {
	for i := range len(name) {
		hash = hash<<4 + uint32(name[i])
		hash = (hash ^ hash&0xf0000000>>24) & 0x0fffffff
	}
	return hash
}
