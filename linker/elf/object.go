package elf

import (
	"bytes"
	abi "debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"github.com/tenon/tenon/linker/aarch64"
	"github.com/tenon/tenon/linker/arm"
	"github.com/tenon/tenon/linker/graph"
	"github.com/tenon/tenon/linker/x86"
)

var le = binary.LittleEndian

// An object is a relocatable file. Its tables are decoded in place, entry by entry.
type object struct {
	graph.File
	arch    *graph.Arch
	data    []byte
	wide    bool // ELFCLASS64
	headers []byte
	count   int // of sections

	sectionNames, symbolNames []byte
	symbolTable, longIndexes  []byte
	symbolCount               int

	blocks    []*graph.Block  // by section; nil for what is not loaded
	discarded []bool          // by section: in a comdat group that another object supplied
	symbols   []*graph.Symbol // by index; nil for a local in a section that is not loaded
	parsed    *abi.File       // only to decompress sections
	claimed   uint64          // bytes of the sections that were taken

	// What completion adds.
	locals []*graph.Symbol // those with a name
	frames []*graph.Block  // the records of .eh_frame
	err    error
}

type sectionHeader struct {
	name, link, info uint32
	kind             abi.SectionType
	flags            abi.SectionFlag
	offset, size     uint64
	align            uint64
}

type symbolEntry struct {
	name        uint32
	bind        abi.SymBind
	kind        abi.SymType
	visibility  abi.SymVis
	special     abi.SectionIndex // SHN_ABS or SHN_COMMON, or 0
	section     uint32
	value, size uint64
}

var errTruncated = errors.New("the file is truncated or corrupt")

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: "+format, append([]any{errTruncated}, args...)...)
}

// foreignFormat names what a file is, given that it is not ELF.
func foreignFormat(data []byte) string {
	starts := func(prefixes ...string) bool {
		for _, p := range prefixes {
			if bytes.HasPrefix(data, []byte(p)) {
				return true
			}
		}
		return false
	}
	head := data[:min(len(data), 512)]
	switch {
	case len(data) == 0:
		return "the file is empty"
	case starts("BC\xc0\xde", "\xde\xc0\x17\x0b"):
		return "this is LLVM bitcode, as in an LTO object, and not machine code; compile it without -flto"
	case starts("\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xfe\xed\xfa", "\xca\xfe\xba\xbe"):
		return "this is a Mach-O file, and only ELF objects can be linked; compile for a Linux target"
	case starts("\x64\x86", "\x64\xaa", "\x4c\x01", "\xc4\x01", "\x00\x00\xff\xff", "MZ"):
		return "this is a COFF file, and only ELF objects can be linked; compile for a Linux target"
	case starts("\x00asm"):
		return "this is a WebAssembly file, and only ELF objects can be linked"
	case bytes.Contains(head, []byte("GROUP (")) || bytes.Contains(head, []byte("INPUT(")):
		return "this is a linker script; list the files that it names"
	case bytes.Contains(head, []byte("SECTIONS")) || bytes.Contains(head, []byte("MEMORY")) || bytes.Contains(head, []byte("ENTRY(")):
		return "this is a linker script that lays out a program, which Tenon does not read; tenon link has --base, --entry, --keep and --define"
	case starts("\xff\xfe", "\xfe\xff"):
		return "this is text in UTF-16; if it is a linker script, save it as UTF-8"
	}
	return "this is neither an ELF object nor an archive"
}

func architecture(data []byte) (*graph.Arch, error) {
	if abi.Data(data[abi.EI_DATA]) == abi.ELFDATA2MSB {
		return nil, errors.New("this is a big-endian object, and only little-endian ones can be linked")
	}
	machine, class := le.Uint16(data[18:]), uint32(data[abi.EI_CLASS])
	for _, arch := range []*graph.Arch{x86.Arch, aarch64.Arch, arm.Arch} {
		if arch.Machine == machine && arch.PointerSize == 4*class {
			return arch, nil
		}
	}
	return nil, fmt.Errorf("this is a %d-bit object for %v; the architectures are x86-64, aarch64 and 32-bit arm", 32*class, abi.Machine(machine))
}

// open checks the file's header, and finds its section and symbol tables.
func (o *object) open() (err error) {
	data := o.data
	if !bytes.HasPrefix(data, []byte(abi.ELFMAG)) {
		return errors.New(foreignFormat(data))
	}
	if len(data) < 64 {
		return corrupt("it ends within its header")
	}
	if o.arch, err = architecture(data); err != nil {
		return err
	}
	if abi.Type(le.Uint16(data[16:])) != abi.ET_REL {
		return errors.New("this is an executable or a shared library, not a relocatable object")
	}
	o.wide = o.arch.PointerSize == 8
	start, counts, size := uint64(le.Uint32(data[32:])), data[48:], uint64(40)
	if o.wide {
		start, counts, size = le.Uint64(data[40:]), data[60:], 64
	}
	if o.headers, err = o.slice(start, size, "the section table"); err != nil {
		return err
	}
	// Counts that do not fit in the file's header stand in the first section's.
	count, names := uint64(le.Uint16(counts)), uint32(le.Uint16(counts[2:]))
	if count == 0 {
		count = min(o.section(0).size, uint64(len(data)))
	}
	if names == uint32(abi.SHN_XINDEX) {
		names = o.section(0).link
	}
	if o.headers, err = o.slice(start, count*size, "the section table"); err != nil {
		return err
	}
	o.count = int(count)
	if o.sectionNames, err = o.strings(names); err != nil {
		return err
	}
	for i := range o.count {
		switch o.sectionKind(i) {
		case abi.SHT_SYMTAB:
			h := o.section(i)
			if o.symbolTable, err = o.content(&h); err == nil {
				o.symbolNames, err = o.strings(h.link)
			}
		case abi.SHT_SYMTAB_SHNDX:
			h := o.section(i)
			o.longIndexes, err = o.content(&h)
		}
		if err != nil {
			return err
		}
	}
	if o.symbolCount = len(o.symbolTable) / 16; o.wide {
		o.symbolCount = len(o.symbolTable) / 24
	}
	return nil
}

func (o *object) slice(offset, size uint64, what string) ([]byte, error) {
	if total := uint64(len(o.data)); offset > total || size > total-offset {
		return nil, corrupt("%s needs %d bytes at offset %d, of %d in all", what, size, offset, total)
	}
	return o.data[offset : offset+size : offset+size], nil
}

func (o *object) content(h *sectionHeader) ([]byte, error) {
	return o.slice(h.offset, h.size, "a section")
}

// take is content for a section that costs memory or time. Overlapping ones would make a large job of a small file.
func (o *object) take(h *sectionHeader) ([]byte, error) {
	data, err := o.content(h)
	if o.claimed += uint64(len(data)); o.claimed > uint64(len(o.data)) {
		return nil, corrupt("its sections overlap")
	}
	return data, err
}

// strings returns a string table, which is sure to end with a NUL.
func (o *object) strings(index uint32) ([]byte, error) {
	if uint64(index) >= uint64(o.count) {
		return nil, corrupt("string table %d does not exist", index)
	}
	h := o.section(int(index))
	table, err := o.content(&h)
	if err == nil && (len(table) == 0 || table[len(table)-1] != 0) {
		err = corrupt("string table %d is not terminated", index)
	}
	return table, err
}

// stringAt returns a name that points into the input. An offset past the table gives "".
func stringAt(table []byte, offset uint32) string {
	if uint64(offset) >= uint64(len(table)) {
		return ""
	}
	return view(table[offset:][:bytes.IndexByte(table[offset:], 0)])
}

func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (o *object) sectionKind(i int) abi.SectionType {
	if o.wide {
		return abi.SectionType(le.Uint32(o.headers[i*64+4:]))
	}
	return abi.SectionType(le.Uint32(o.headers[i*40+4:]))
}

func (o *object) sectionFlags(i uint32) abi.SectionFlag {
	if o.wide {
		return abi.SectionFlag(le.Uint32(o.headers[i*64+8:]))
	}
	return abi.SectionFlag(le.Uint32(o.headers[i*40+8:]))
}

func (o *object) section(i int) sectionHeader {
	if o.wide {
		b := o.headers[i*64:][:64]
		return sectionHeader{
			name: le.Uint32(b), kind: abi.SectionType(le.Uint32(b[4:])), flags: abi.SectionFlag(le.Uint32(b[8:])),
			offset: le.Uint64(b[24:]), size: le.Uint64(b[32:]), link: le.Uint32(b[40:]), info: le.Uint32(b[44:]), align: le.Uint64(b[48:]),
		}
	}
	b := o.headers[i*40:][:40]
	return sectionHeader{
		name: le.Uint32(b), kind: abi.SectionType(le.Uint32(b[4:])), flags: abi.SectionFlag(le.Uint32(b[8:])),
		offset: uint64(le.Uint32(b[16:])), size: uint64(le.Uint32(b[20:])), link: le.Uint32(b[24:]), info: le.Uint32(b[28:]), align: uint64(le.Uint32(b[32:])),
	}
}

func (o *object) isLocal(i int) bool {
	if o.wide {
		return abi.ST_BIND(o.symbolTable[i*24+4]) == abi.STB_LOCAL
	}
	return abi.ST_BIND(o.symbolTable[i*16+12]) == abi.STB_LOCAL
}

func (o *object) symbol(i int) (s symbolEntry) {
	var rest []byte
	if o.wide {
		b := o.symbolTable[i*24:][:24]
		s.name, s.value, s.size, rest = le.Uint32(b), le.Uint64(b[8:]), le.Uint64(b[16:]), b[4:]
	} else {
		b := o.symbolTable[i*16:][:16]
		s.name, s.value, s.size, rest = le.Uint32(b), uint64(le.Uint32(b[4:])), uint64(le.Uint32(b[8:])), b[12:]
	}
	s.bind, s.kind, s.visibility = abi.ST_BIND(rest[0]), abi.ST_TYPE(rest[0]), abi.ST_VISIBILITY(rest[1])
	const largeCommon = 0xff02 // x86-64's, for the medium code model
	switch index := abi.SectionIndex(le.Uint16(rest[2:])); {
	case index == abi.SHN_ABS:
		s.special = index
	case index == abi.SHN_COMMON || index == largeCommon:
		s.special = abi.SHN_COMMON
	case index == abi.SHN_XINDEX && 4*i+4 <= len(o.longIndexes):
		s.section = le.Uint32(o.longIndexes[4*i:])
	default:
		s.section = uint32(index)
	}
	return s
}

func (s *symbolEntry) defined() bool { return s.section != 0 || s.special != 0 }
