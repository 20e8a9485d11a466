// Package slab allocates many small values in a few large chunks.
package slab

// Of hands out zeroed values from chunks that grow with the job.
type Of[T any] struct {
	free []T
	made int
}

const smallestChunk, largestChunk = 16, 1024

// Next returns one value.
func (s *Of[T]) Next() *T { return &s.Take(1)[0] }

// Take returns n values in a row.
func (s *Of[T]) Take(n int) []T {
	if n > len(s.free) {
		size := min(max(s.made, smallestChunk), largestChunk)
		if s.made += n; n > size/4 {
			return make([]T, n) // rather than waste the rest of a chunk
		}
		s.free = make([]T, size)
		s.made += size
	}
	values := s.free[:n:n]
	s.free = s.free[n:]
	return values
}
