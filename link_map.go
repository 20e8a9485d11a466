package tenon

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenon/tenon/internal/symname"
	"github.com/tenon/tenon/linker/graph"
)

// A LinkSection is a section of the output.
type LinkSection struct {
	Name    string     `json:"name"`
	Rights  string     `json:"rights"` // "r-x", "r--" or "rw-"
	Address Address    `json:"address"`
	Size    uint64     `json:"size"`
	Parts   []LinkPart `json:"parts"`
}

// A LinkPart is a section of an input, or something that the linker added, whose Origin is "<linker>".
type LinkPart struct {
	Name    string  `json:"name"`
	Address Address `json:"address"`
	Size    uint64  `json:"size"`
	Origin  string  `json:"origin"`
}

// A LinkSymbol is a symbol of the output. One with a fixed address has no Section.
type LinkSymbol struct {
	Name      string  `json:"name"`
	Demangled string  `json:"demangled"`
	Address   Address `json:"address"`
	Size      uint64  `json:"size"`
	Scope     string  `json:"scope"` // "exported", "hidden" or "local"
	Section   string  `json:"section"`
	Origin    string  `json:"origin"`
}

// A LinkMember says why a member of an archive was loaded.
type LinkMember struct {
	Name     string `json:"name"`
	Symbol   string `json:"symbol"`
	NeededBy string `json:"neededBy"`
}

// A LinkRelocation is one that was applied. Value is what was computed, before it was cut to fit its field.
type LinkRelocation struct {
	Address Address `json:"address"`
	Type    string  `json:"type"`
	Symbol  string  `json:"symbol"`
	Target  Address `json:"target"`
	Addend  int64   `json:"addend"`
	Value   string  `json:"value"` // signed hexadecimal
	Section string  `json:"section"`
	Origin  string  `json:"origin"`
}

func originOf(b *graph.Block) string {
	if b == nil || b.File == nil {
		return "<linker>"
	}
	return b.File.Name
}

func (r *LinkResult) addRelocation(a graph.Applied) {
	r.Relocations = append(r.Relocations, LinkRelocation{
		Address: Address(a.Block.Address + uint64(a.Offset)), Type: a.Type, Symbol: strings.Clone(a.Target.String()),
		Target: Address(a.Target.Address()), Addend: a.Addend, Value: fmt.Sprintf("%#x", a.Value),
		Section: strings.Clone(a.Block.Name), Origin: originOf(a.Block),
	})
}

func (r *LinkResult) addMap(g *graph.Graph) {
	for _, s := range g.Sections {
		section := LinkSection{
			Name: strings.Clone(s.Name), Address: Address(s.Address), Size: s.Size,
			Rights: [...]string{graph.Code: "r-x", graph.ReadOnly: "r--", graph.ThreadLocal: "rw-", graph.Relocated: "r--", graph.Writable: "rw-"}[s.Use],
		}
		var last *graph.Block
		for _, b := range s.Blocks {
			switch {
			case b.Size == 0:
				continue
			case last != nil && last.File == b.File && last.Name == b.Name:
				part := &section.Parts[len(section.Parts)-1]
				part.Size = b.Address + b.Size - uint64(part.Address)
			default:
				section.Parts = append(section.Parts, LinkPart{strings.Clone(b.Name), Address(b.Address), b.Size, originOf(b)})
			}
			last = b
		}
		if section.Parts != nil {
			r.Sections = append(r.Sections, section)
		}
	}
	symbols := symbolsByAddress(g)
	r.Symbols = slices.Grow(r.Symbols, len(symbols))
	for _, placed := range symbols {
		s := g.Symbols[placed.index]
		symbol := LinkSymbol{Name: strings.Clone(s.Name), Address: Address(s.Address()), Size: s.Size, Origin: "<absolute>"}
		symbol.Demangled, symbol.Scope = symname.Demangle(symbol.Name), [...]string{"exported", "hidden", "local"}[s.Scope]
		if s.Block != nil {
			symbol.Section, symbol.Origin = strings.Clone(s.Block.Section.Name), originOf(s.Block)
		}
		r.Symbols = append(r.Symbols, symbol)
	}
	for _, f := range g.Files {
		if f.LoadedFor != "" {
			member := LinkMember{Name: f.Name, Symbol: symname.Demangle(f.LoadedFor), NeededBy: "<entry>"}
			if f.NeededBy != nil {
				member.NeededBy = f.NeededBy.Name
			}
			r.Members = append(r.Members, member)
		}
	}
}

type placedSymbol struct {
	address uint64
	index   int // in the graph
}

// symbolsByAddress orders the symbols that a map lists. Sorting these pairs is many times cheaper than sorting the rows.
func symbolsByAddress(g *graph.Graph) []placedSymbol {
	placed := make([]placedSymbol, 0, len(g.Symbols))
	for n, s := range g.Symbols {
		// ARM's $a, $t, $x and $d mark code and data for a disassembler.
		if s.Kind == graph.External && s.Value == 0 && s.Linkage == graph.Weak || s.Scope == graph.Local && strings.HasPrefix(s.Name, "$") {
			continue
		}
		placed = append(placed, placedSymbol{s.Address(), n})
	}
	slices.SortFunc(placed, func(a, b placedSymbol) int { return cmp.Or(cmp.Compare(a.address, b.address), a.index-b.index) })
	return placed
}

// WriteMap writes the sections, symbols, archive members and dropped sections as text.
func (r *LinkResult) WriteMap(w io.Writer) error {
	out := bufio.NewWriter(w)
	line := func(format string, args ...any) {
		// Names come from the inputs, and must not drive a terminal.
		text := strings.Map(func(r rune) rune {
			if r < ' ' || r >= 0x7f && r < 0xa0 {
				return '?'
			}
			return r
		}, fmt.Sprintf(format, args...))
		_, _ = out.WriteString(text + "\n") // Flush reports the error
	}
	line("%s, %d bytes at %s, entry %s", r.Arch, r.Size, r.Base, r.Entry)
	if len(r.Members) > 0 {
		line("")
		line("Archive members")
	}
	for _, m := range r.Members {
		line("  %s: for %s, which %s needs", m.Name, m.Symbol, m.NeededBy)
	}
	line("")
	line("%18s %10s  %s", "Address", "Size", "Section, input and symbol")
	bySection := map[string][]LinkSymbol{}
	for _, s := range r.Symbols {
		bySection[s.Section] = append(bySection[s.Section], s)
	}
	for _, section := range r.Sections {
		line("%18s %10d  %s %s", section.Address, section.Size, section.Name, section.Rights)
		symbols := bySection[section.Name]
		for i, part := range section.Parts {
			line("%18s %10d    %s:(%s)", part.Address, part.Size, part.Origin, part.Name)
			for ; len(symbols) > 0 && (i == len(section.Parts)-1 || symbols[0].Address < section.Parts[i+1].Address); symbols = symbols[1:] {
				line("%18s %10d      %s", symbols[0].Address, symbols[0].Size, symbols[0].Demangled)
			}
		}
		delete(bySection, section.Name)
	}
	for _, s := range r.Symbols {
		if bySection[s.Section] != nil {
			line("%18s %10d  %s %s", s.Address, s.Size, s.Origin, s.Demangled)
		}
	}
	if len(r.Pruned) > 0 {
		line("")
		line("Dropped, as nothing refers to them")
	}
	for _, p := range r.Pruned {
		line("%s", strings.TrimRight(fmt.Sprintf("%29d  %s:(%s) %s", p.Size, p.Origin, p.Name, strings.Join(p.Symbols, ", ")), " "))
	}
	return out.Flush()
}
