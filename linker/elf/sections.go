package elf

import (
	abi "debug/elf"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/linker/graph"
)

const (
	flagRetain   abi.SectionFlag = 0x200000
	flagExclude  abi.SectionFlag = 0x80000000
	kindCompact  abi.SectionType = 0x40000014 // SHT_CREL
	groupComdat                  = 1
	maxAlignment                 = 1 << 30
	stackNote                    = ".note.GNU-stack"
	// noPriority sorts an initialiser with no priority after all that have one.
	noPriority = 65536
)

// discardDuplicateGroups marks the sections of comdat groups that an earlier object supplied.
func (l *loader) discardDuplicateGroups(o *object) error {
	o.discarded = l.flagTables.take(o.count)
	for i := range o.count {
		if o.sectionKind(i) != abi.SHT_GROUP {
			continue
		}
		h := o.section(i)
		words, err := o.take(&h)
		if err != nil {
			return err
		}
		if len(words) < 4 || uint64(h.info) >= uint64(o.symbolCount) {
			return corrupt("section group %d is malformed", i)
		}
		if le.Uint32(words)&groupComdat == 0 {
			continue
		}
		signature := o.symbol(int(h.info))
		name := stringAt(o.symbolNames, signature.name)
		if signature.kind == abi.STT_SECTION && uint64(signature.section) < uint64(o.count) {
			name = stringAt(o.sectionNames, o.section(int(signature.section)).name)
		}
		if _, first := l.groups.enter(keyOf(name)); first {
			continue
		}
		for words = words[4:]; len(words) >= 4; words = words[4:] {
			if member := le.Uint32(words); uint64(member) < uint64(o.count) {
				o.discarded[member] = true
			}
		}
	}
	return nil
}

// addBlocks makes a block of each section that takes memory at run time.
func (l *loader) addBlocks(o *object) error {
	o.blocks = l.blockTables.take(o.count)
	var ordered []int
	for i := range o.count {
		if o.discarded[i] {
			continue
		}
		h := o.section(i)
		if h.kind == kindCompact {
			return errors.New("compact relocations are not supported; compile without --crel")
		}
		if h.flags == abi.SHF_EXECINSTR && stringAt(o.sectionNames, h.name) == stackNote {
			return errors.New("it asks for an executable stack, as gcc does for a pointer to a nested function, and no memory " +
				"may be both writable and executable; if it needs none, remove its section " + stackNote)
		}
		if h.flags&(abi.SHF_ALLOC|flagExclude) != abi.SHF_ALLOC || h.kind == abi.SHT_GROUP {
			continue
		}
		b := l.blocks.next()
		b.Name, b.File, b.Size, b.Align = stringAt(o.sectionNames, h.name), &o.File, h.size, uint32(max(h.align, 1))
		b.Keep = h.flags&flagRetain != 0
		if err := checkExtent(h.size, h.align); err != nil {
			return fmt.Errorf("section %s: %w", b.Name, err)
		}
		if h.kind != abi.SHT_NOBITS {
			var err error
			if b.Content, err = o.take(&h); err != nil {
				return err
			}
		}
		if err := l.assignSection(b, &h); err != nil {
			return err
		}
		o.blocks[i] = b
		if h.flags&abi.SHF_LINK_ORDER != 0 && h.link != 0 && uint64(h.link) < uint64(o.count) {
			ordered = append(ordered, i)
		}
	}
	for _, i := range ordered {
		if leader := o.blocks[o.section(i).link]; leader != nil {
			leader.Attach(o.blocks[i])
		}
	}
	return nil
}

func checkExtent(size, align uint64) error {
	switch {
	case align&(align-1) != 0:
		return corrupt("its alignment, %d, is not a power of two", align)
	case align > maxAlignment:
		return fmt.Errorf("its alignment, %d, is more than the limit of 1 GiB", align)
	case size > graph.MaxSize:
		return fmt.Errorf("its size, %d, is more than the limit of 1 TiB", size)
	}
	return nil
}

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
	".text", ".rodata", ".data.rel.ro", ".data", ".bss", ".gcc_except_table", ".tdata", ".tbss",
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
			b.Keep, b.Priority = true, noPriority
			if n, err := strconv.ParseUint(digits, 10, 16); err == nil {
				if b.Priority = int32(n); r.legacy {
					b.Priority = 65535 - int32(n)
				}
			}
			return r.output
		}
	}
	b.Keep = b.Keep || b.Name == graph.Init || b.Name == graph.Fini
	return b.Name
}

func (l *loader) assignSection(b *graph.Block, h *sectionHeader) error {
	name, use := outputName(b), graph.ReadOnly
	switch {
	case h.flags&abi.SHF_TLS != 0:
		use = graph.ThreadLocal
	case h.flags&(abi.SHF_EXECINSTR|abi.SHF_WRITE) == abi.SHF_EXECINSTR|abi.SHF_WRITE:
		return fmt.Errorf("section %s is both writable and executable", b.Name)
	case h.flags&abi.SHF_EXECINSTR != 0:
		use = graph.Code
	case name == graph.EHFrame, name == graph.InitArray, name == graph.FiniArray, name == graph.PreinitArray:
		// These are writable only so that a dynamic loader can relocate them.
	case h.flags&abi.SHF_WRITE != 0:
		use = graph.Writable
	}
	s := l.lastSection
	if s == nil || s.Name != name {
		s = l.graph.AddSection(name, use)
		l.lastSection = s
	}
	switch {
	case s.Use == use, s.Use == graph.Writable && use == graph.ReadOnly, s.Use == graph.Code && use == graph.ReadOnly:
	case s.Use == graph.ReadOnly && use != graph.ThreadLocal:
		s.Use = use
	default:
		return fmt.Errorf("section %s has flags that conflict with those of an earlier %s", b.Name, name)
	}
	b.Section = s
	s.Blocks = append(grow.Room(s.Blocks, 1), b)
	return nil
}
