package graph

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/symname"
)

// An UndefinedError reports a required symbol that nothing defines.
type UndefinedError struct {
	Name      string   // as the object spells it
	Referrers []string // the first few places that refer to it
	More      int      // how many others do
	Advice    string   // what would define it, if that is known
}

func (e *UndefinedError) Error() string {
	var b strings.Builder
	b.WriteString("undefined symbol: " + symname.Demangle(e.Name))
	for _, r := range e.Referrers {
		b.WriteString("\n  referred to by " + r)
	}
	if e.More > 0 {
		fmt.Fprintf(&b, "\n  and by %d more", e.More)
	}
	if e.Advice != "" {
		b.WriteString("\n  " + e.Advice)
	}
	return b.String()
}

// A DuplicateError reports two definitions of a name that cannot both stand.
type DuplicateError struct {
	Name          string
	First, Second string // where they are
	Late          bool   // the second would have won, had the first not been linked already
}

func (e *DuplicateError) Error() string {
	message := "duplicate symbol: " + symname.Demangle(e.Name) + "\n  defined in " + e.First + "\n  and in " + e.Second
	if e.Late {
		message += ", which is stronger or larger but comes after the first was linked"
	}
	return message
}

// String returns the demangled name, or for a nameless symbol its place.
func (s *Symbol) String() string {
	switch {
	case s.Name != "":
		return symname.Demangle(s.Name)
	case s.Block == nil:
		return fmt.Sprintf("%#x", s.Value)
	case s.Value == 0:
		return s.Block.Name
	}
	return fmt.Sprintf("%s+%#x", s.Block.Name, s.Value)
}

// String returns "file:(section)".
func (b *Block) String() string {
	if b.File == nil {
		return "(" + b.Name + ")"
	}
	return b.File.Name + ":(" + b.Name + ")"
}

// A namer finds the function or variable that a place belongs to.
type namer struct {
	graph   *Graph
	symbols map[*Block][]*Symbol // by offset
}

func newNamer(g *Graph) *namer {
	n := &namer{graph: g, symbols: map[*Block][]*Symbol{}}
	for _, s := range g.Symbols {
		if s.Block != nil && s.Size > 0 {
			n.symbols[s.Block] = append(n.symbols[s.Block], s)
		}
	}
	for _, list := range n.symbols {
		slices.SortStableFunc(list, func(a, b *Symbol) int { return int(int32(a.Value - b.Value)) })
	}
	return n
}

// describe returns "function in file:(section+offset)".
func (n *namer) describe(b *Block, offset uint32) string {
	file := n.graph.Name
	if b.File != nil {
		file = b.File.Name
	}
	text := fmt.Sprintf("%s:(%s+%#x)", file, b.Name, offset)
	list := n.symbols[b]
	after, _ := slices.BinarySearchFunc(list, uint64(offset)|1, func(s *Symbol, offset uint64) int {
		if s.Value <= offset {
			return -1
		}
		return 1
	})
	if after > 0 && uint64(offset) < list[after-1].Value+list[after-1].Size {
		return list[after-1].String() + " in " + text
	}
	return text
}

func undefined(g *Graph, symbols []*Symbol) error {
	if len(symbols) == 0 {
		return nil
	}
	errs := make([]error, len(symbols))
	reports := make(map[*Symbol]*UndefinedError, len(symbols))
	for i, s := range symbols {
		reports[s] = &UndefinedError{Name: strings.Clone(s.Name)}
		errs[i] = reports[s]
	}
	const shown = 3
	names := newNamer(g)
	for b := range g.Blocks() {
		for _, e := range b.Edges {
			switch report := reports[e.Target]; {
			case report == nil:
			case len(report.Referrers) < shown:
				report.Referrers = append(report.Referrers, names.describe(b, e.Offset))
			default:
				report.More++
			}
		}
	}
	return errors.Join(errs...)
}

// problems collects edges that cannot be written.
type problems []problem

type problem struct {
	block   *Block
	offset  uint32
	message string
}

func (p *problems) add(b *Block, e *Edge, message string) {
	*p = append(*p, problem{b, e.Offset, message})
}

func (p problems) err(g *Graph) error {
	if len(p) == 0 {
		return nil
	}
	const shown = 20
	names := newNamer(g)
	var errs []error
	for _, one := range p[:min(len(p), shown)] {
		errs = append(errs, errors.New(names.describe(one.block, one.offset)+": "+one.message))
	}
	if len(p) > shown {
		errs = append(errs, fmt.Errorf("and %d more relocations cannot be applied", len(p)-shown))
	}
	return errors.Join(errs...)
}
