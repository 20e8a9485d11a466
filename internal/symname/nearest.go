package symname

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

const (
	mostSuggested = 5
	// Only this much of a name is compared, which keeps a search linear in the number of names.
	longestCompared = 96
)

// Nearest returns the few names that are most like one that was not found, best first.
func Nearest(wanted string, names iter.Seq[string]) []string {
	type match struct {
		name     string
		distance int
	}
	var best []match
	for name := range names {
		found := match{name, editDistance(wanted, name)}
		if len(wanted) > 2 && strings.Contains(name, wanted) {
			found.distance = min(found.distance, 2)
		}
		at, _ := slices.BinarySearchFunc(best, found, func(a, b match) int { return cmp.Or(cmp.Compare(a.distance, b.distance), -1) })
		best = slices.Insert(best, at, found)
		best = best[:min(len(best), mostSuggested)]
	}
	nearest := make([]string, len(best))
	for n, found := range best {
		nearest[n] = found.name
	}
	return nearest
}

// editDistance is Levenshtein's, over the part after any common prefix.
func editDistance(a, b string) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	a, b = a[:min(len(a), longestCompared)], b[:min(len(b), longestCompared)]
	var row [longestCompared + 1]int
	for j := range len(b) + 1 {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
