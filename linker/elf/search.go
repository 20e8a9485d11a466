package elf

import (
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/internal/ar"
	"github.com/tenon/tenon/linker/internal/names"
	"github.com/tenon/tenon/linker/resolve"
)

// A search is the progress of one load through one archive.
type search struct {
	*ar.Archive
	name    string
	seen    int // how many of the loader's needs were looked for
	taken   ar.Taken
	wanted  wantedMembers
	earlier []*Shared // the libraries before the archive, whose symbols it does not supply
	asked   int       // how many libraries had their references looked for
}

// wantedMembers is a heap in the order in which repeated sweeps through the archive would meet them.
// That is the order of GNU ld, and it decides the order of initialisers.
type wantedMembers []wantedMember

type wantedMember struct{ sweep, offset, need int }

func (a wantedMember) before(b wantedMember) bool {
	if a.sweep != b.sweep {
		return a.sweep < b.sweep
	}
	return a.offset < b.offset || a.offset == b.offset && a.need < b.need
}

func (w *wantedMembers) push(m wantedMember) {
	heap, i := append(*w, m), len(*w)
	for ; i > 0 && m.before(heap[(i-1)/2]); i = (i - 1) / 2 {
		heap[i] = heap[(i-1)/2]
	}
	heap[i], *w = m, heap
}

func (w *wantedMembers) pop() wantedMember {
	first := (*w)[0]
	last := grow.Pop((*[]wantedMember)(w))
	heap, i := *w, 0
	for child := 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(last) {
			break
		}
		heap[i] = heap[child]
	}
	if len(heap) > 0 {
		heap[i] = last
	}
	return first
}

// search loads the members that meet the needs so far, and those that arise from them.
func (l *loader) search(s *search) error {
	l.addLibraryNeeds(s)
	for at := (wantedMember{}); ; {
		l.findWanted(s, at)
		if len(s.wanted) == 0 {
			return nil
		}
		at = s.wanted.pop()
		if need := l.table.Needs[at.need]; need.Unmet() && !s.taken.Has(at.offset) {
			if err := l.addMember(s, at.offset, need); err != nil {
				return err
			}
		}
	}
}

func (l *loader) elsewhere(s *search, name string) bool {
	_, shared := FindShared(s.earlier, name)
	return shared || l.Elsewhere != nil && l.Elsewhere(name)
}

// addLibraryNeeds makes needs of the archive's symbols that an earlier shared library requires.
func (l *loader) addLibraryNeeds(s *search) {
	for ; s.asked < len(s.earlier); s.asked++ {
		if library := s.earlier[s.asked]; !library.Input.AsNeeded {
			for name, weak := range library.References {
				if _, offered := s.Find(names.KeyOf(name)); offered && !weak && !l.elsewhere(s, name) {
					l.table.Add(&graph.File{Name: library.Input.Name}, &graph.Symbol{Name: name})
				}
			}
		}
	}
}

// findWanted looks for the new needs, on a sweep that has got to a member.
func (l *loader) findWanted(s *search, at wantedMember) {
	for ; s.seen < len(l.table.Needs); s.seen++ {
		need := &l.table.Needs[s.seen]
		if !need.Unmet() {
			continue
		}
		name := need.Symbol.Name
		if offset, ok := s.Find(names.Key{Name: name, Hash: need.Hash}); ok && !l.elsewhere(s, name) {
			w := wantedMember{at.sweep, offset, s.seen}
			if offset < at.offset {
				w.sweep++
			}
			s.wanted.push(w)
		}
	}
}

func (l *loader) addMember(s *search, offset int, need resolve.Need) error {
	m, err := s.taken.Take(s.Archive, offset)
	if err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	file := graph.File{Name: s.name + "(" + m.Name + ")", LoadedFor: strings.Clone(need.Symbol.Name), NeededBy: need.By}
	return l.add(&object{File: file, data: m.Data})
}
