package elf

import (
	abi "debug/elf"
	"errors"
	"fmt"
	"strings"

	"github.com/tenon/tenon/internal/grow"
	"github.com/tenon/tenon/linker/graph"
)

const bindUnique = abi.STB_LOOS // STB_GNU_UNIQUE

// slimMarker is the only symbol that gcc's LTO objects show to a tool without its plugin.
const slimMarker = "__gnu_lto_slim"

var errSlim = errors.New("this is an LTO object with no machine code; compile it without -flto, or with -ffat-lto-objects")

// describe fills in a zero symbol from its entry. Common symbols are left to the caller.
func (o *object) describe(s *graph.Symbol, entry *symbolEntry) {
	s.Name, s.ThreadLocal = stringAt(o.symbolNames, entry.name), entry.kind == abi.STT_TLS
	if entry.visibility == abi.STV_HIDDEN || entry.visibility == abi.STV_INTERNAL {
		s.Scope = graph.Hidden
	}
	s.Protected = entry.visibility == abi.STV_PROTECTED
	if entry.bind == abi.STB_WEAK || entry.bind == bindUnique {
		s.Linkage = graph.Weak
	}
	block := o.blocks[entry.section]
	if block == nil && entry.special == 0 {
		return
	}
	s.Value, s.Size = entry.value, entry.size
	s.Indirect = entry.kind == abi.STT_GNU_IFUNC
	s.Callable = entry.kind == abi.STT_FUNC || s.Indirect
	if entry.special != 0 {
		s.Kind = graph.Absolute
		return
	}
	flags := o.sectionFlags(entry.section)
	s.Kind, s.Block, s.ThreadLocal = graph.Defined, block, flags&abi.SHF_TLS != 0
	if block.Name == graph.EHFrame {
		s.Value = 0 // the records become blocks of their own
	}
	// Whatever its binding, a comdat symbol yields to another copy of its group.
	if entry.bind != abi.STB_LOCAL && flags&abi.SHF_GROUP != 0 {
		s.Linkage = graph.Weak
	}
}

func (o *object) checkSection(i int, entry *symbolEntry) error {
	if uint64(entry.section) >= uint64(o.count) {
		return corrupt("symbol %d is in section %d, which does not exist", i, entry.section)
	}
	return nil
}

// addGlobals settles each symbol that is not local against its namesakes.
func (l *loader) addGlobals(o *object) error {
	o.symbols = l.symbolTables.Take(o.symbolCount)
	for i := 1; i < o.symbolCount; i++ {
		if o.isLocal(i) {
			continue
		}
		entry := o.symbol(i)
		if err := o.checkSection(i, &entry); err != nil {
			return err
		}
		var s graph.Symbol
		if o.describe(&s, &entry); entry.special == abi.SHN_COMMON {
			if err := l.makeCommon(o, &s); err != nil {
				return err
			}
		}
		o.symbols[i] = l.table.Add(&o.File, &s)
	}
	return nil
}

func (c *completer) addLocals() error {
	for i := 1; i < c.symbolCount; i++ {
		if !c.isLocal(i) {
			continue
		}
		entry := c.symbol(i)
		if err := c.checkSection(i, &entry); err != nil {
			return err
		}
		if entry.kind == abi.STT_FILE || c.blocks[entry.section] == nil && entry.special != abi.SHN_ABS {
			continue
		}
		s := c.localSlab.Next()
		c.describe(s, &entry)
		s.Scope, c.symbols[i] = graph.Local, s
		if s.Name != "" && entry.kind != abi.STT_SECTION && !strings.HasPrefix(s.Name, ".L") && !c.unloaded(entry.section) {
			c.locals = append(grow.Room(c.locals, 1), s)
		}
	}
	return nil
}

func (o *object) unloaded(section uint32) bool {
	return section != 0 && o.sectionFlags(section)&abi.SHF_ALLOC == 0
}

func (l *loader) makeCommon(o *object, s *graph.Symbol) error {
	if s.Name == slimMarker {
		return errSlim
	}
	align := max(s.Value, 1)
	if err := checkExtent(s.Size, align); err != nil {
		return fmt.Errorf("common symbol %s: %w", s.Name, err)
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
