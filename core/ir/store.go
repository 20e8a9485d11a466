package ir

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

const pageSize = 128

// A table is an append-only array whose elements never move, so that readers need no lock.
type table[T any] struct {
	pages published[[]*[pageSize]T] // replaced whole, when it grows
	n     uint32
}

func (t *table[T]) at(i uint32) *T { return &(*t.pages.Load())[i/pageSize][i%pageSize] }

// grow adds n zero elements and returns the index of the first. The caller holds the table's lock.
func (t *table[T]) grow(n uint32) uint32 {
	first := t.n
	t.n += n
	var pages []*[pageSize]T
	if current := t.pages.Load(); current != nil {
		pages = *current
	}
	if missing := int((t.n+pageSize-1)/pageSize) - len(pages); missing > 0 {
		fresh, longer := make([][pageSize]T, max(missing, len(pages)/4)), pages
		for i := range fresh {
			longer = append(longer, &fresh[i])
		}
		t.pages.Store(&longer)
	}
	return first
}

func (t *table[T]) add(v T) uint32 {
	i := t.grow(1)
	*t.at(i) = v
	return i
}

// An index is a hash set of table positions. Finding takes no lock: a reader that races with an
// insertion can only miss, and it looks again under the lock before it inserts.
type index struct {
	_     apart
	slots published[[]uint64] // hash<<32 | position+1
	_     apart
	sync.Mutex
	used int
}

// apart keeps what every core reads off the cache line of what an insertion writes.
type apart [64]byte

func (x *index) find(hash uint32, matches func(uint32) bool) (uint32, bool) {
	current := x.slots.Load()
	if current == nil {
		return 0, false
	}
	slots := *current
	mask := uint32(len(slots) - 1)
	for i := hash; ; i++ {
		slot := atomic.LoadUint64(&slots[i&mask])
		if slot == 0 {
			return 0, false
		}
		if uint32(slot>>32) == hash && matches(uint32(slot)-1) {
			return uint32(slot) - 1, true
		}
	}
}

// candidate returns the first position with a hash. It is the fast path of a lookup, with no call through a closure.
func (x *index) candidate(hash uint32) (uint32, bool) {
	if slots := x.slots.Load(); slots != nil {
		for i := hash; ; i++ {
			if slot := atomic.LoadUint64(&(*slots)[i&uint32(len(*slots)-1)]); uint32(slot>>32) == hash || slot == 0 {
				return uint32(slot) - 1, slot != 0
			}
		}
	}
	return 0, false
}

// insert records a position. The caller holds the lock.
func (x *index) insert(hash, position uint32) {
	current := x.slots.Load()
	if current == nil || 2*x.used >= len(*current) {
		larger := make([]uint64, max(64, 4*x.used))
		if current != nil {
			for _, slot := range *current {
				if slot != 0 {
					*vacancy(larger, uint32(slot>>32)) = slot // no other core sees these yet
				}
			}
		}
		current = &larger
		x.slots.Store(current)
	}
	atomic.StoreUint64(vacancy(*current, hash), uint64(hash)<<32|uint64(position+1))
	x.used++
}

func vacancy(slots []uint64, hash uint32) *uint64 {
	mask := uint32(len(slots) - 1)
	for slots[hash&mask] != 0 {
		hash++
	}
	return &slots[hash&mask]
}

// An arena hands out short slices from larger blocks.
type arena[T any] struct {
	free  []T
	block int
}

func (a *arena[T]) alloc(n int) []T {
	if n > len(a.free) {
		const firstBytes = 2 << 10 // little, as a program may be joined from thousands of modules
		a.block = min(max(2*a.block, 8, firstBytes/int(unsafe.Sizeof(a.free[0]))), 1<<14)
		if n > a.block/4 {
			return make([]T, n)
		}
		a.free = make([]T, a.block)
	}
	s := a.free[:n:n]
	a.free = a.free[n:]
	return s
}

func (a *arena[T]) clone(s []T) []T {
	c := a.alloc(len(s))
	copy(c, s)
	return c
}

// records interns lists of words. Types, constants and attributes are all stored as such lists.
type records struct {
	index
	table[[]uint32]
	words arena[uint32]
}

func (r *records) get(id uint32) []uint32 { return *r.at(id) }

func (r *records) intern(key []uint32) uint32 {
	hash := hashWords(key)
	if id, ok := r.candidate(hash); ok && slices.Equal(r.get(id), key) {
		return id
	}
	return r.internSlowly(hash, key)
}

// internSlowly is for a record that is new, or that shares its hash with another.
func (r *records) internSlowly(hash uint32, key []uint32) uint32 {
	matches := func(id uint32) bool { return slices.Equal(r.get(id), key) }
	r.Lock()
	defer r.Unlock()
	id, ok := r.find(hash, matches)
	if !ok {
		id = r.add(r.words.clone(key))
		r.insert(hash, id)
	}
	return id
}

// unique adds a record that has an identity of its own.
func (r *records) unique(key ...uint32) uint32 {
	r.Lock()
	defer r.Unlock()
	return r.add(r.words.clone(key))
}

func (r *records) count() int {
	r.Lock()
	defer r.Unlock()
	return int(r.n)
}

func hashWords(key []uint32) uint32 {
	h := uint64(len(key))
	for _, w := range key {
		h = (bits.RotateLeft64(h, 23) ^ uint64(w)) * 0x9e3779b97f4a7c15
	}
	return uint32(h >> 32)
}

// A dictionary interns strings, each with a value.
type dictionary[T any] struct {
	index
	table[entry[T]]
}

type entry[T any] struct {
	text  string
	value T
}

var stringSeed = maphash.MakeSeed()

// lookup returns the entry for text, or nil.
func (d *dictionary[T]) lookup(text string) *entry[T] {
	id, ok := d.find(uint32(maphash.String(stringSeed, text)), func(id uint32) bool { return d.at(id).text == text })
	if !ok {
		return nil
	}
	return d.at(id)
}

// intern returns the position of text. If it is new, create, which may be nil, gives its value.
func (d *dictionary[T]) intern(text string, create func() T) uint32 {
	hash := uint32(maphash.String(stringSeed, text))
	matches := func(id uint32) bool { return d.at(id).text == text }
	if id, ok := d.find(hash, matches); ok {
		return id
	}
	d.Lock()
	defer d.Unlock()
	id, ok := d.find(hash, matches)
	if !ok {
		e := entry[T]{text: text}
		if create != nil {
			e.value = create()
		}
		id = d.add(e)
		d.insert(hash, id)
	}
	return id
}

// handles views a slice of one kind of handle as another, without copying.
func handles[To, From ~uint32](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}

func join(low, high uint32) uint64 { return uint64(low) | uint64(high)<<32 }
