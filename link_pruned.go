package tenon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/linker/graph"
)

// A LinkPruned is a section of an input that was dropped, as nothing refers to it.
type LinkPruned struct {
	Name    string   `json:"name"`
	Size    uint64   `json:"size"`
	Origin  string   `json:"origin"`
	Symbols []string `json:"symbols"` // demangled
}

// unpruned is what a graph had before it was pruned.
type unpruned struct {
	blocks  []*graph.Block
	symbols []*graph.Symbol
}

// isUsualSection reports whether compilers make sections of this name by themselves.
func isUsualSection(name string) bool {
	stem, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	return strings.HasPrefix(name, ".") && slices.Contains([]string{
		"text", "rodata", "data", "bss", "tdata", "tbss", "ltext", "lrodata", "ldata", "lbss",
		"eh_frame", "gcc_except_table", "sframe", "ARM", "note", "gnu", "tm_clone_table", "keep",
	}, stem)
}

// record lists every block, or else only those that deserve a warning if they are dropped.
func (u *unpruned) record(g *graph.Graph, all bool) {
	for _, s := range g.Sections {
		if s.Name != graph.EHFrame && (all || !isUsualSection(s.Name)) {
			u.blocks = append(u.blocks, s.Blocks...)
		}
	}
	if all {
		u.symbols = slices.Clone(g.Symbols)
	}
}

func (r *LinkResult) addPruned(before *unpruned, list bool) {
	symbols := map[*graph.Block][]string{}
	for _, s := range before.symbols {
		if s.Block != nil && !s.Block.Live() && !strings.HasPrefix(s.Name, "$") {
			symbols[s.Block] = append(symbols[s.Block], strings.Clone(s.String()))
		}
	}
	warned := map[*graph.Section]bool{}
	for _, b := range before.blocks {
		if b.Live() || b.Size == 0 || b.File == nil {
			continue
		}
		if list {
			r.Pruned = append(r.Pruned, LinkPruned{strings.Clone(b.Name), b.Size, originOf(b), append([]string{}, symbols[b]...)})
		}
		// A library's author chose its sections for other linkers' scripts.
		if !isUsualSection(b.Section.Name) && b.File.LoadedFor == "" && !b.Follows() && !warned[b.Section] {
			warned[b.Section] = true
			r.Warnings = append(r.Warnings, fmt.Sprintf("dropped section %q of %s, as nothing refers to it; --keep keeps it", b.Name, originOf(b)))
		}
	}
}
