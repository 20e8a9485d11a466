package resolve

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/linker/graph"
)

// suffix returns what follows "stem." in name, and whether name is stem or starts that way.
func suffix(name, stem string) (string, bool) {
	rest, ok := strings.CutPrefix(name, stem)
	if !ok || rest == "" {
		return "", ok
	}
	return rest[1:], rest[0] == '.'
}

// families are the output sections that gather "NAME" and "NAME.anything".
var families = [...]string{
	".text", ".rodata", graph.RelocatedData, ".data", ".bss", ".gcc_except_table", ".tdata", ".tbss",
	graph.UnwindIndex, ".ARM.extab", ".ltext", ".lrodata", ".ldata", ".lbss",
}

// routines are the sections of pointers to initialisers and finalisers.
var routines = [...]struct {
	input, output string
	legacy        bool
}{
	{graph.InitArray, graph.InitArray, false}, {graph.FiniArray, graph.FiniArray, false},
	{graph.PreinitArray, graph.PreinitArray, false},
	{".ctors", graph.InitArray, true}, {".dtors", graph.FiniArray, true},
}

// outputName returns the section that a block belongs in, and sets what its name implies.
func outputName(b *graph.Block) string {
	for _, family := range families {
		if _, ok := suffix(b.Name, family); ok {
			return family
		}
	}
	for _, r := range routines {
		if digits, ok := suffix(b.Name, r.input); ok {
			b.Keep = true
			if n, err := strconv.ParseUint(digits, 10, 16); err == nil {
				if r.legacy {
					n = 65535 - n
				}
				b.Priority = graph.InitPriority(uint16(n))
			}
			return r.output
		}
	}
	b.Keep = b.Keep || b.Name == graph.Init || b.Name == graph.Fini
	return b.Name
}

// Place appends a block to the output section that its Name belongs in.
func (t *Table) Place(b *graph.Block, use graph.Use) error {
	name := outputName(b)
	if use == graph.Writable || use == graph.Relocated {
		// ELF marks these as writable only so that a dynamic loader can relocate them.
		switch name {
		case graph.EHFrame, graph.InitArray, graph.FiniArray, graph.PreinitArray:
			use = graph.ReadOnly
		case graph.RelocatedData:
			use = graph.Relocated
		}
	}
	s := t.lastSection
	if s == nil || s.Name != name {
		s = t.Graph.AddSection(name, use)
		t.lastSection = s
	}
	// A section takes the widest rights that any of its blocks needs.
	data := func(u graph.Use) bool { return u == graph.ReadOnly || u == graph.Relocated || u == graph.Writable }
	switch {
	case s.Use == use, s.Use == graph.Code && use == graph.ReadOnly:
	case data(s.Use) && data(use):
		s.Use = max(s.Use, use)
	case s.Use == graph.ReadOnly && use == graph.Code:
		s.Use = use
	default:
		return fmt.Errorf("section %s has flags that conflict with those of an earlier %s", b.Name, name)
	}
	b.Section = s
	s.Blocks = append(grow.Room(s.Blocks, 1), b)
	return nil
}

// ReverseOldList reverses the pointers of a block of .ctors or .dtors, and leaves any other alone.
// Those lists run from their end, unlike the arrays that Place puts them in.
func ReverseOldList(b *graph.Block, arch *graph.Arch) {
	_, constructors := suffix(b.Name, ".ctors")
	if _, destructors := suffix(b.Name, ".dtors"); constructors || destructors {
		for i := range b.Edges {
			b.Edges[i].Offset = uint32(b.Size) - arch.PointerSize - b.Edges[i].Offset
		}
	}
}
