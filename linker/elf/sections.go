package elf

import (
	"bytes"
	abi "debug/elf"
	"errors"
	"fmt"
	"strings"

	"github.com/tenon/tenon/linker/graph"
)

const (
	flagRetain   abi.SectionFlag = 0x200000
	flagExclude  abi.SectionFlag = 0x80000000
	kindCompact  abi.SectionType = 0x40000014 // SHT_CREL
	groupComdat                  = 1
	maxAlignment                 = 1 << 30
	stackNote                    = ".note.GNU-stack"
)

// discardDuplicateGroups marks the sections of comdat groups that an earlier object supplied.
func (l *loader) discardDuplicateGroups(o *object) error {
	o.discarded = l.flagTables.Take(o.count)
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
		if l.table.ClaimGroup(name) {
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

// addBlocks makes a block of each section that takes memory at run time, and of debug information if that is wanted.
func (l *loader) addBlocks(o *object) error {
	o.blocks = l.blockTables.Take(o.count)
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
		if h.flags&abi.SHF_ALLOC == 0 && h.kind == abi.SHT_PROGBITS && stringAt(o.sectionNames, h.name) == ".debug_info" {
			o.Debug = o.data
		}
		if h.flags&(abi.SHF_ALLOC|flagExclude) != abi.SHF_ALLOC && !(l.Debug && o.isDebug(&h)) || h.kind == abi.SHT_GROUP {
			continue
		}
		b := l.blocks.Next()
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
		use, err := useOf(b.Name, h.flags)
		if use == graph.Unloaded && h.flags&abi.SHF_COMPRESSED != 0 {
			err = o.inflate(b, i)
		}
		if err == nil {
			err = l.table.Place(b, use)
		}
		if err != nil {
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

// useOf returns what a section's flags say that it is for.
func useOf(name string, flags abi.SectionFlag) (graph.Use, error) {
	switch {
	case flags&abi.SHF_ALLOC == 0:
		return graph.Unloaded, nil
	case flags&abi.SHF_TLS != 0:
		return graph.ThreadLocal, nil
	case flags&(abi.SHF_EXECINSTR|abi.SHF_WRITE) == abi.SHF_EXECINSTR|abi.SHF_WRITE:
		return 0, fmt.Errorf("section %s is both writable and executable", name)
	case flags&abi.SHF_EXECINSTR != 0:
		return graph.Code, nil
	case flags&abi.SHF_WRITE != 0:
		return graph.Writable, nil
	}
	return graph.ReadOnly, nil
}

// isDebug reports whether a section that is not loaded is DWARF for a debugger to read.
func (o *object) isDebug(h *sectionHeader) bool {
	return h.flags&(abi.SHF_ALLOC|flagExclude) == 0 && strings.HasPrefix(stringAt(o.sectionNames, h.name), ".debug_")
}

// inflate replaces the content of a block that was compiled with -gz.
func (o *object) inflate(b *graph.Block, section int) (err error) {
	const mostGrowth = 1 << 10 // about the limit of zlib
	if o.parsed == nil {
		if o.parsed, err = abi.NewFile(bytes.NewReader(o.data)); err != nil {
			return corrupt("%v", err)
		}
	}
	s := o.parsed.Sections[section]
	if err := checkExtent(s.Size, s.Addralign); err != nil || s.Size/mostGrowth > b.Size {
		return corrupt("compressed section %s claims %d bytes", b.Name, s.Size)
	}
	if b.Content, err = s.Data(); err != nil {
		return corrupt("compressed section %s: %v", b.Name, err)
	}
	b.Size, b.Align = uint64(len(b.Content)), uint32(max(s.Addralign, 1))
	return nil
}
