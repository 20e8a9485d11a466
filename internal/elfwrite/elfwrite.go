// Package elfwrite appends the structures of a little-endian ELF file, in either class.
package elfwrite

import (
	"debug/elf"
	"encoding/binary"
)

// An Encoder appends to Out.
type Encoder struct {
	Out  []byte
	Wide bool // ELFCLASS64
}

// Sizes returns those of the file header, a program header and a section header.
func (e *Encoder) Sizes() (file, segment, section int) {
	if e.Wide {
		return 64, 56, 64
	}
	return 52, 32, 40
}

// Offset returns the number of bytes so far.
func (e *Encoder) Offset() uint64 { return uint64(len(e.Out)) }

func (e *Encoder) half(values ...int) {
	for _, v := range values {
		e.Out = binary.LittleEndian.AppendUint16(e.Out, uint16(v))
	}
}

// Word appends 32-bit fields.
func (e *Encoder) Word(values ...uint32) {
	for _, v := range values {
		e.Out = binary.LittleEndian.AppendUint32(e.Out, v)
	}
}

// Address appends fields as wide as a pointer.
func (e *Encoder) Address(values ...uint64) {
	for _, v := range values {
		if e.Wide {
			e.Out = binary.LittleEndian.AppendUint64(e.Out, v)
		} else {
			e.Word(uint32(v))
		}
	}
}

// Align pads to a multiple of n, which is a power of two.
func (e *Encoder) Align(n int) { e.Out = append(e.Out, make([]byte, -len(e.Out)&(n-1))...) }

// Header appends a file header. The program headers follow it, and the last section holds the section names.
func (e *Encoder) Header(kind elf.Type, machine elf.Machine, entry uint64, segments int, sectionTable uint64, sections int) {
	class, flags := elf.ELFCLASS32, uint32(0)
	if e.Wide {
		class = elf.ELFCLASS64
	}
	if machine == elf.EM_ARM {
		flags = 0x05000000 // EABI version 5
	}
	file, segment, section := e.Sizes()
	e.Out = append(append(e.Out, elf.ELFMAG...), byte(class), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT))
	e.Align(elf.EI_NIDENT)
	e.half(int(kind), int(machine))
	e.Word(uint32(elf.EV_CURRENT))
	segmentTable := uint64(file)
	if segments == 0 {
		segmentTable, segment = 0, 0
	}
	e.Address(entry, segmentTable, sectionTable)
	e.Word(flags)
	e.half(file, segment, segments, section, sections, max(sections-1, 0))
}

// Segment appends a program header.
func (e *Encoder) Segment(kind elf.ProgType, rights elf.ProgFlag, offset, address, filled, size, align uint64) {
	if e.Word(uint32(kind)); e.Wide {
		e.Word(uint32(rights))
	}
	e.Address(offset, address, address, filled, size)
	if !e.Wide {
		e.Word(uint32(rights))
	}
	e.Address(align)
}

// Symbol appends an entry of a symbol table.
func (e *Encoder) Symbol(name uint32, info, other byte, section int, value, size uint64) {
	le, middle := binary.LittleEndian, uint32(info)|uint32(other)<<8|uint32(section)<<16
	if e.Wide {
		e.Out = le.AppendUint64(le.AppendUint64(le.AppendUint32(le.AppendUint32(e.Out, name), middle), value), size)
	} else {
		e.Word(name, uint32(value), uint32(size), middle)
	}
}

// Strings is a string table. It starts as Strings{0}.
type Strings []byte

// Add appends a string and returns its offset.
func (t *Strings) Add(s string) uint32 {
	offset := len(*t)
	*t = append(append(*t, s...), 0)
	return uint32(offset)
}
