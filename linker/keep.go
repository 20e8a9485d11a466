package linker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon/tenon/linker/elf"
	"github.com/tenon/tenon/linker/graph"
)

// keep makes roots of some symbols and sections, and puts them in order at the start of the image.
// Writable data goes to the start of the data instead.
func keep(objects *elf.Objects, list []string) error {
	g := objects.Graph
	for i, name := range list {
		var blocks []*graph.Block
		section := g.Section(name)
		if section != nil {
			blocks = section.Blocks
		} else if blocks = blocksNamed(objects, name); len(blocks) == 0 {
			return fmt.Errorf("cannot keep %s: no input has a section or defines a symbol of that name", name)
		} else if from := blocks[0].Section; from.Lead == 0 && from.Use != graph.Unloaded {
			if len(from.Blocks) == len(blocks) {
				section = from
			} else {
				section = g.AddSection(".keep."+strings.TrimPrefix(name, "."), from.Use)
				for _, b := range blocks {
					b.Section = section
				}
				section.Blocks = append(section.Blocks, blocks...)
				from.Blocks = slices.DeleteFunc(from.Blocks, func(b *graph.Block) bool { return b.Section != from })
			}
		}
		for _, b := range blocks {
			b.Keep = true
		}
		if section != nil && section.Lead == 0 {
			if section.Lead = i + 1; section.Use == graph.ReadOnly || section.Use == graph.Relocated {
				section.Use = graph.Code
			}
		}
	}
	return nil
}

// blocksNamed returns the block of a symbol, or else the blocks of the inputs' sections of that name.
func blocksNamed(objects *elf.Objects, name string) (blocks []*graph.Block) {
	if s := objects.Global(name); s != nil && s.Block != nil {
		return []*graph.Block{s.Block}
	}
	for b := range objects.Graph.Blocks() {
		if b.Name == name && (blocks == nil || b.Section == blocks[0].Section) {
			blocks = append(blocks, b)
		}
	}
	if i := slices.IndexFunc(objects.Graph.Symbols, func(s *graph.Symbol) bool { return s.Name == name && s.Block != nil }); blocks == nil && i >= 0 {
		return []*graph.Block{objects.Graph.Symbols[i].Block}
	}
	return blocks
}
