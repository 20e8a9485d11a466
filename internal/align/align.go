// Package align rounds sizes and addresses.
package align

// Up returns the first multiple of to, which is a power of two, that is not below n.
func Up[T ~int32 | ~uint32 | ~uint64 | ~uintptr](n, to T) T { return (n + to - 1) &^ (to - 1) }
