package baseline

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tenon/tenon/core/diag"
)

// A Change is a frame whose size is not the baseline's. Before is 0 for a new frame, and After for one that is gone.
type Change struct {
	Name     string        `json:"name"`
	Location diag.Position `json:"location"`
	Before   uint64        `json:"before"`
	After    uint64        `json:"after"`
	Fields   []FieldChange `json:"fields"`
}

// A FieldChange is the bytes of a field before and after, which are 0 where it is not in the frame.
type FieldChange struct {
	Name   string `json:"name"`
	Type   string `json:"type"`
	Before uint64 `json:"before"`
	After  uint64 `json:"after"`
}

func difference(before, after uint64) int64 { return int64(after - before) }

// Compare returns what changed, with the most growth first. If now is the whole of what the baseline
// was made from, the old frames that it lacks are gone. Otherwise they are returned as unseen.
func Compare(old, now []Frame, whole bool) (changes []Change, unseen []Frame) {
	old, now = slices.Clone(old), sorted(now)
	changes = []Change{}
	// Each round pairs what the rounds before have left, by a looser key. So a coroutine keeps its
	// identity among lambdas of one name, in another file, and with other parameters.
	for _, key := range []func(*Frame) string{
		(*Frame).text,
		func(f *Frame) string { return f.Name + "\x00" + f.File },
		func(f *Frame) string { return f.Name },
		func(f *Frame) string { return withoutParameters(f.Name) + "\x00" + f.File },
	} {
		old, now = pair(old, now, key, func(before, after *Frame) {
			if before.Size != after.Size {
				changes = append(changes, Change{after.Name, after.location, before.Size, after.Size, fieldChanges(before, after)})
			}
		})
	}
	for _, f := range now {
		changes = append(changes, Change{f.Name, f.location, 0, f.Size, []FieldChange{}})
	}
	if !whole {
		old, unseen = nil, old
	}
	for _, f := range old {
		changes = append(changes, Change{f.Name, diag.Position{File: f.File}, f.Size, 0, []FieldChange{}})
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(difference(b.Before, b.After), difference(a.Before, a.After)), strings.Compare(a.Name, b.Name))
	})
	return changes, unseen
}

// withoutParameters drops what stands between parentheses.
func withoutParameters(name string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		if r == '(' {
			depth++
		} else if r == ')' {
			depth--
		} else if depth == 0 {
			return r
		}
		return -1
	}, name)
}

// pair matches frames that have the same key, those with the most fields in common first, and returns the rest.
func pair(old, now []Frame, key func(*Frame) string, matched func(before, after *Frame)) (oldLeft, nowLeft []Frame) {
	const mostAlike = 64
	type candidate struct{ before, after, likeness int }
	var candidates []candidate
	byKey := map[string][]int{}
	for i := range old {
		k := key(&old[i])
		byKey[k] = append(byKey[k], i)
	}
	oldTaken, nowTaken := make([]bool, len(old)), make([]bool, len(now))
	take := func(c candidate) {
		oldTaken[c.before], nowTaken[c.after] = true, true
		matched(&old[c.before], &now[c.after])
	}
	for j := range now {
		k := key(&now[j])
		// There is no choice to make among copies, of which a template can have thousands. Very many
		// that differ are paired in the order of the source, as it would take too long to compare them all.
		if same := byKey[k]; len(same) > mostAlike || len(same) > 0 && k == now[j].text() {
			byKey[k] = same[1:]
			take(candidate{before: same[0], after: j})
			continue
		}
		for _, i := range byKey[k] {
			candidates = append(candidates, candidate{i, j, likeness(&old[i], &now[j])})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		if !oldTaken[c.before] && !nowTaken[c.after] {
			take(c)
		}
	}
	return untaken(old, oldTaken), untaken(now, nowTaken)
}

func untaken(frames []Frame, taken []bool) (left []Frame) {
	for i, f := range frames {
		if !taken[i] {
			left = append(left, f)
		}
	}
	return left
}

// likeness counts for the names of fields that two frames share, and against those that only one has.
func likeness(a, b *Frame) int {
	if len(a.Fields) > len(b.Fields) {
		a, b = b, a
	}
	score := -len(a.Fields) - len(b.Fields)
	for _, field := range a.Fields {
		if _, found := slices.BinarySearchFunc(b.Fields, field.Name, func(f Field, name string) int { return strings.Compare(f.Name, name) }); found {
			score += 4
		}
	}
	return score
}

func fieldChanges(before, after *Frame) []FieldChange {
	changes := []FieldChange{}
	for _, field := range after.Fields {
		changes = append(changes, FieldChange{field.Name, field.Type, 0, field.Size})
	}
	var gone []Field
	for _, field := range before.Fields {
		if at, found := slices.BinarySearchFunc(after.Fields, field, compareFields); found {
			changes[at].Before = field.Size
		} else {
			gone = append(gone, field)
		}
	}
	at := 0 // both lists are sorted by name
	for _, field := range gone {
		for at < len(after.Fields) && (changes[at].Name < field.Name || changes[at].Name == field.Name && changes[at].Before != 0) {
			at++
		}
		// A field that has only changed its type, as a longer array has, is still that field.
		if at < len(after.Fields) && changes[at].Name == field.Name {
			changes[at].Before = field.Size
		} else {
			changes = append(changes, FieldChange{field.Name, field.Type, field.Size, 0})
		}
	}
	changes = slices.DeleteFunc(changes, func(c FieldChange) bool { return c.Before == c.After })
	slices.SortStableFunc(changes, func(a, b FieldChange) int {
		return cmp.Compare(difference(b.Before, b.After), difference(a.Before, a.After))
	})
	return changes
}

// Growth returns an error for each frame that has grown. A new frame has not.
func Growth(changes []Change) (errs diag.List) {
	for _, c := range changes {
		if c.Before != 0 && c.After > c.Before {
			errs = append(errs, &diag.Diagnostic{
				Position: c.Location, Severity: diag.Error,
				Message: fmt.Sprintf("the frame of %s grew from %d to %d bytes", c.Name, c.Before, c.After),
			})
		}
	}
	return errs
}

// Describe writes changes for a reader.
func Describe(w io.Writer, changes []Change) {
	if len(changes) == 0 {
		fmt.Fprintln(w, "every frame has the size that the baseline has")
	}
	for _, c := range changes {
		switch name := diag.Printable(c.Name); {
		case c.Before == 0:
			fmt.Fprintf(w, "%s: new, %d bytes\n", name, c.After)
		case c.After == 0:
			fmt.Fprintf(w, "%s: gone, was %d bytes\n", name, c.Before)
		default:
			fmt.Fprintf(w, "%s: %d -> %d bytes (%+d)\n", name, c.Before, c.After, difference(c.Before, c.After))
		}
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		for _, f := range c.Fields {
			fmt.Fprintf(table, "  %+d\t%s\t%s\t%d -> %d\n", difference(f.Before, f.After), diag.Printable(f.Name), diag.Printable(f.Type), f.Before, f.After)
		}
		_ = table.Flush() // the caller's writer keeps the error
	}
}
