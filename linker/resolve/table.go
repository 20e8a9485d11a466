// Package resolve merges the inputs of a link into one graph, by the rules of a static linker.
//
// A [Table] decides which definition of a name stands, which input supplies a comdat group, and which
// output section a block joins. It knows no file format: a reader gives it symbols and blocks one at
// a time, and [Table.Merge] does the same for a graph that a code generator made.
package resolve

import (
	"strings"

	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/internal/names"
	"github.com/tenon/tenon/linker/internal/slab"
)

// A Table is the names of one link.
type Table struct {
	Graph *graph.Graph // the result
	// Needs lists the required references in order of first use. Archives are searched for them.
	Needs      []Need
	Duplicates []error

	globals     names.Table[*graph.Symbol]
	groups      names.Table[struct{}]
	symbols     slab.Of[graph.Symbol]
	lastSection *graph.Section
}

// A Need is the first required reference to a symbol.
type Need struct {
	Symbol *graph.Symbol
	Hash   uint32      // of its name
	By     *graph.File // nil for the caller of the link
}

// Unmet reports whether no input has defined the symbol yet.
func (n *Need) Unmet() bool { return n.Symbol.Kind == graph.External }

// Lookup returns the symbol that the inputs define or refer to under a name, or nil.
func (t *Table) Lookup(name string) *graph.Symbol {
	s, _ := t.globals.Find(names.KeyOf(name))
	return s
}

// ClaimGroup reports whether no earlier input had a comdat group of this name.
func (t *Table) ClaimGroup(name string) bool {
	_, first := t.groups.Enter(names.KeyOf(name))
	return first
}

// Discarded returns a target for edges that lead into a discarded group. It never gets an address,
// which is an error only if such an edge turns out to be live.
func Discarded() *graph.Symbol {
	return &graph.Symbol{Name: "a section that is discarded or not loaded", Scope: graph.Local}
}

// Add enters a definition or a reference that is not local, and returns the graph's one symbol of that name.
func (t *Table) Add(file *graph.File, s *graph.Symbol) *graph.Symbol {
	if s.Kind != graph.External {
		var versioned string
		if s.Name, versioned = names.DefaultVersion(s.Name); versioned != "" {
			alias := *s
			alias.Name = versioned
			t.Add(file, &alias)
		}
	}
	k := names.KeyOf(s.Name)
	place, added := t.globals.Enter(k)
	if added {
		*place = t.symbols.Next()
		**place = *s
		t.Graph.Symbols = append(grow.Room(t.Graph.Symbols, 1), *place)
	}
	known := *place
	wasNeeded := !added && (known.Kind != graph.External || known.Linkage == graph.Strong)
	if s.Kind == graph.External && s.Linkage == graph.Strong && !wasNeeded {
		t.Needs = append(grow.Room(t.Needs, 1), Need{known, k.Hash, file})
	}
	if !added {
		t.settle(file, known, s)
	}
	return known
}

// settle updates a known symbol with another of the same name.
func (t *Table) settle(file *graph.File, known, s *graph.Symbol) {
	scope, keep := max(known.Scope, s.Scope), known.Keep || s.Keep
	switch {
	case s.Kind == graph.External:
		if known.Kind == graph.External {
			known.Linkage, known.ThreadLocal = min(known.Linkage, s.Linkage), known.ThreadLocal || s.ThreadLocal
		}
	case known.Kind == graph.External:
		*known = *s
	case known.Block == s.Block && known.Value == s.Value:
		// One definition under two spellings, as .symver leaves it.
	default:
		switch graph.Choose(known.Linkage, s.Linkage) {
		case graph.TakeSecond:
			*known = *s
		case graph.MergeCommons:
			known.Grow(s.Size, s.Block.Align)
		case graph.Duplicate:
			first := "an earlier object, as an absolute symbol"
			if known.Block != nil {
				first = known.Block.File.Name
			}
			t.Duplicates = append(t.Duplicates, &graph.DuplicateError{Name: strings.Clone(s.Name), First: first, Second: file.Name})
		case graph.KeepFirst:
		}
	}
	known.Scope, known.Keep = scope, keep
}
