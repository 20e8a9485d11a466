package elf

import (
	abi "debug/elf"
	"errors"
	"strings"

	"github.com/tenon/tenon/linker/graph"
)

const bindUnique = abi.STB_LOOS // STB_GNU_UNIQUE

// addSymbols enters an object's symbols, and settles each global one against its namesakes.
func (l *loader) addSymbols(o *object) error {
	o.symbols = make([]*graph.Symbol, o.symbolCount)
	for i := 1; i < o.symbolCount; i++ {
		entry := o.symbol(i)
		if uint64(entry.section) >= uint64(o.count) {
			return corrupt("symbol %d is in section %d, which does not exist", i, entry.section)
		}
		block := o.blocks[entry.section]
		if entry.bind == abi.STB_LOCAL && (entry.kind == abi.STT_FILE || block == nil && entry.special != abi.SHN_ABS) {
			continue
		}
		s := graph.Symbol{
			Name: stringAt(o.symbolNames, entry.name), Value: entry.value, Size: entry.size,
			Callable: entry.kind == abi.STT_FUNC || entry.kind == abi.STT_GNU_IFUNC,
			Indirect: entry.kind == abi.STT_GNU_IFUNC, ThreadLocal: entry.kind == abi.STT_TLS,
		}
		if entry.visibility == abi.STV_HIDDEN || entry.visibility == abi.STV_INTERNAL {
			s.Scope = graph.Hidden
		}
		if entry.bind == abi.STB_WEAK || entry.bind == bindUnique {
			s.Linkage = graph.Weak
		}
		switch {
		case entry.special == abi.SHN_ABS:
			s.Kind = graph.Absolute
		case entry.special == abi.SHN_COMMON:
			if err := l.makeCommon(o, &s); err != nil {
				return err
			}
		case block != nil:
			s.Kind, s.Block, s.ThreadLocal = graph.Defined, block, block.Section.Use == graph.ThreadLocal
			if block.Section.Name == graph.EHFrame {
				s.Value = 0 // the records become blocks of their own
			}
			// Whatever its binding, a comdat symbol yields to another copy of its group.
			if s.Linkage == graph.Strong && entry.bind != abi.STB_LOCAL && o.section(int(entry.section)).flags&abi.SHF_GROUP != 0 {
				s.Linkage = graph.Weak
			}
		default:
			s.Value, s.Size, s.Callable, s.Indirect = 0, 0, false, false
		}

		if entry.bind != abi.STB_LOCAL {
			o.symbols[i] = l.addGlobal(o, &s)
			continue
		}
		local := l.symbols.next()
		*local, o.symbols[i] = s, local
		local.Scope = graph.Local
		if s.Name != "" && entry.kind != abi.STT_SECTION && !strings.HasPrefix(s.Name, ".L") {
			l.graph.Symbols = append(l.graph.Symbols, local)
		}
	}
	return nil
}

func (l *loader) makeCommon(o *object, s *graph.Symbol) error {
	if s.Name == "__gnu_lto_slim" {
		return errors.New("this is an LTO object with no machine code; compile it without -flto, or with -ffat-lto-objects")
	}
	align := max(s.Value, 1)
	if align > maxAlignment || align&(align-1) != 0 || s.Size > graph.MaxSize {
		return corrupt("common symbol %s has size %d and alignment %d", s.Name, s.Size, align)
	}
	name, use := ".bss", graph.Writable
	if s.ThreadLocal {
		name, use = ".tbss", graph.ThreadLocal
	}
	s.Block = l.graph.AddSection(name, use).AddZeros(s.Size, uint32(align))
	s.Block.Name, s.Block.File = "COMMON", &o.File
	s.Kind, s.Linkage, s.Value = graph.Defined, graph.Common, 0
	return nil
}

// defaultVersion splits "name@@VERSION", which defines both "name" and "name@VERSION".
func defaultVersion(name string) (plain, versioned string) {
	if at := strings.IndexByte(name, '@'); at >= 0 && strings.HasPrefix(name[at:], "@@") {
		return name[:at], name[:at] + name[at+1:]
	}
	return name, ""
}

// addGlobal returns the one symbol of the graph with the name of s, updated by s.
func (l *loader) addGlobal(o *object, s *graph.Symbol) *graph.Symbol {
	if s.Kind != graph.External {
		var versioned string
		if s.Name, versioned = defaultVersion(s.Name); versioned != "" {
			alias := *s
			alias.Name = versioned
			l.addGlobal(o, &alias)
		}
	}
	known := l.globals[s.Name]
	wasNeeded := known != nil && (known.Kind != graph.External || known.Linkage == graph.Strong)
	if s.Kind == graph.External && s.Linkage == graph.Strong && !wasNeeded {
		need := need{name: s.Name}
		if o != nil {
			need.by = &o.File
		}
		l.needs = append(l.needs, need)
	}
	if known == nil {
		known = l.symbols.next()
		*known, l.globals[s.Name] = *s, known
		l.graph.Symbols = append(l.graph.Symbols, known)
		return known
	}

	scope := max(known.Scope, s.Scope)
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
			l.duplicates = append(l.duplicates, &graph.DuplicateError{Name: strings.Clone(s.Name), First: first, Second: o.Name})
		case graph.KeepFirst:
		}
	}
	known.Scope = scope
	return known
}
