package graph

import (
	"fmt"
	"slices"

	"github.com/tenon/tenon/internal/par"
)

// setAsideUnloaded moves the sections that take no memory to Graph.Unloaded. Each counts its addresses from 0.
func (g *Graph) setAsideUnloaded() {
	g.Sections = slices.DeleteFunc(g.Sections, func(s *Section) bool {
		if s.Use != Unloaded {
			return false
		}
		for _, b := range s.Blocks {
			b.live = true
		}
		s.place(0)
		g.Unloaded = append(g.Unloaded, s)
		return true
	})
}

// DebugSections returns the unloaded sections of a graph that is not linked, and uses it up. Their references
// to each other are filled in; addresses mean nothing.
func (g *Graph) DebugSections() (map[string][]byte, error) {
	g.setAsideUnloaded()
	sections := map[string][]byte{}
	for _, s := range g.Unloaded {
		content := 0
		for _, b := range s.Blocks {
			content += len(b.Content) + 64
		}
		if s.Size > uint64(content) {
			return nil, fmt.Errorf("section %s claims %d bytes that the file does not have", s.Name, s.Size)
		}
		sections[s.Name] = make([]byte, s.Size)
	}
	return sections, g.FillUnloaded(func(s *Section) []byte { return sections[s.Name] })
}

// FillUnloaded writes the content of each section of g.Unloaded to the zeroed slice that out returns
// for it. The graph must be linked.
func (g *Graph) FillUnloaded(out func(*Section) []byte) error {
	type task struct {
		blocks []*Block
		out    []byte
		found  problems
	}
	var tasks []task
	jobs, total := 1, uint64(0)
	for _, s := range g.Unloaded {
		for start, end := range par.Runs(s.Blocks, (*Block).effort, bytesPerTask) {
			tasks = append(tasks, task{blocks: s.Blocks[start:end], out: out(s)})
		}
		if total += s.Size; total >= 2*bytesPerTask {
			jobs = 0
		}
	}
	par.For(jobs, len(tasks), func(_, i int) {
		t := &tasks[i]
		for _, b := range t.blocks {
			content := t.out[b.Address:][:b.Size]
			copy(content, b.Content)
			for i := range b.Edges {
				if problem := g.applyUnloaded(content, b, &b.Edges[i]); problem != "" {
					t.found.add(b, &b.Edges[i], problem)
				}
			}
		}
	})
	var all problems
	for _, t := range tasks {
		all = append(all, t.found...)
	}
	return all.err(g)
}

func (g *Graph) applyUnloaded(content []byte, b *Block, e *Edge) (problem string) {
	r, target := g.Arch.Relocation(e.Kind), e.Target
	switch {
	case r == nil || r.Field != nil && uint64(e.Offset)+uint64(r.Field.Size) > b.Size:
		return fmt.Sprintf("relocation type %d is unknown, or lies outside its section", e.Kind)
	case r.Field == nil:
		return ""
	}
	value := target.Address() + uint64(e.Addend)
	switch {
	case target.Kind == External || target.Block != nil && !target.Block.live:
		// Debuggers take 0 for code that was dropped. In these two lists a pair of zeros is the end.
		if value = 0; b.Section.Name == ".debug_ranges" || b.Section.Name == ".debug_loc" {
			value = 1
		}
	case r.Value == ModuleOffset:
		value -= g.Layout.Threads.Address
	case r.Value == Address && r.Base == Place:
		value -= b.Address + uint64(e.Offset)
	case r.Value != Address || r.Base != Zero:
		value = 0 // it needs a table that the program may not have
	}
	if !r.Field.Fits(g.Arch.wrap(int64(value))) {
		return fmt.Sprintf("%s is out of range: %s gives %#x", r.Name, target, value)
	}
	r.Field.Store(content[e.Offset:], int64(value))
	return ""
}
