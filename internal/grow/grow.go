// Package grow enlarges tables by doubling, where append would grow a large one by a quarter and so copy it five times over.
package grow

// Room returns a slice with room for n more elements.
func Room[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, max(2*cap(s), len(s)+n, 8)), s...)
}

// Cover returns a table that has the index. Any new elements are zero.
func Cover[T any](table []T, index int) []T {
	if index < len(table) {
		return table
	}
	larger := make([]T, max(2*len(table), index+1))
	copy(larger, table)
	return larger
}

// Zeroed returns n zero elements, in the storage of s if that is large enough.
func Zeroed[T any](s []T, n int) []T {
	s = Room(s[:0], n)[:n]
	clear(s)
	return s
}

// Pop takes the last element off a stack.
func Pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}
