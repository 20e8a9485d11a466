package elf

// A slab hands out zeroed values from chunks that grow with the job.
type slab[T any] struct {
	free []T
	made int
}

const smallestChunk, largestChunk = 16, 1024

func (s *slab[T]) next() *T { return &s.take(1)[0] }

func (s *slab[T]) take(n int) []T {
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
