// Package unwind writes the tables that exceptions and debuggers walk the stack with: DWARF's call
// frame information in .eh_frame, and the Itanium C++ ABI's table of landing pads.
package unwind

import (
	"encoding/binary"

	"github.com/tenon/tenon/internal/leb"
)

// A Machine is what call frame information needs to know of an architecture. Registers have DWARF's numbers.
type Machine struct {
	CodeAlign     int32 // divides the length of every instruction
	ReturnAddress uint8
	// Initial is the instructions that describe the state at a function's entry.
	Initial []byte
	// Numbers gives DWARF's number of each general register.
	Numbers []uint8
}

// Call frame instructions.
const (
	advance1       = 0x02
	advance2       = 0x03
	advance4       = 0x04
	offsetExtended = 0x05
	restoreWide    = 0x06
	rememberState  = 0x0a
	restoreState   = 0x0b
	defineCFA      = 0x0c
	defineOffset   = 0x0e
	negateSigned   = 0x2d
	advanceSmall   = 0x40
	offsetSmall    = 0x80
)

// A Program describes a prologue or an epilogue, step by step.
// The canonical frame address, or CFA, is the stack pointer before the call of the function.
type Program struct {
	start int
	steps []step
	bytes []byte
	// offset is the distance from the stack pointer to the CFA after the last step.
	offset int32
}

type step struct{ at, start int32 }

// Reset starts a program for the code from an index of the buffer on.
func (p *Program) Reset(start int) { p.start, p.steps, p.bytes = start, p.steps[:0], p.bytes[:0] }

// At says that what follows holds once the code up to an index of the buffer has run.
func (p *Program) At(index int) *Program {
	p.steps = append(p.steps, step{int32(index - p.start), int32(len(p.bytes))})
	return p
}

// Offset says how far the CFA is above the register that it counts from.
func (p *Program) Offset(bytes int32) *Program {
	p.bytes, p.offset = binary.AppendUvarint(append(p.bytes, defineOffset), uint64(bytes)), bytes
	return p
}

// From says that the CFA is some bytes above a register.
func (p *Program) From(register uint8, bytes int32) *Program {
	p.bytes, p.offset = binary.AppendUvarint(append(p.bytes, defineCFA, register), uint64(bytes)), bytes
	return p
}

// Saved says that the caller's value of a register is some bytes below the CFA.
func (p *Program) Saved(register uint8, below int32) *Program {
	if register < 64 {
		p.bytes = append(p.bytes, offsetSmall|register)
	} else {
		p.bytes = append(p.bytes, offsetExtended, register)
	}
	p.bytes = binary.AppendUvarint(p.bytes, uint64(below/8))
	return p
}

// Restored says that a register has the caller's value again.
func (p *Program) Restored(register uint8) *Program {
	p.bytes = append(p.bytes, restoreWide, register)
	return p
}

// Signed says that AArch64's return address has gained its signature, or lost it again.
func (p *Program) Signed() { p.bytes = append(p.bytes, negateSigned) }

// A Change is a stretch of code in which the frame is not as the prologue left it: an epilogue with
// what follows it, or else code that undoes a callee's popping of some bytes.
type Change struct{ Start, End, Popped int32 }

// AppendInstructions appends the instructions of a function's FDE. The changes are in order.
func (m *Machine) AppendInstructions(dst []byte, prologue, epilogue *Program, changes []Change) []byte {
	w := writer{m, dst, 0}
	w.run(prologue, 0)
	for _, c := range changes {
		if c.Popped == 0 && len(epilogue.steps) == 0 {
			continue
		}
		if c.Popped == 0 {
			w.advance(c.Start + epilogue.steps[0].at)
			w.bytes = append(w.bytes, rememberState)
			w.run(epilogue, c.Start)
		} else {
			w.advance(c.Start)
			w.bytes = binary.AppendUvarint(append(w.bytes, rememberState, defineOffset), uint64(prologue.offset-c.Popped))
		}
		w.advance(c.End)
		w.bytes = append(w.bytes, restoreState)
	}
	return w.bytes
}

type writer struct {
	*Machine
	bytes []byte
	at    int32
}

func (w *writer) run(p *Program, start int32) {
	for n, s := range p.steps {
		end := int32(len(p.bytes))
		if n+1 < len(p.steps) {
			end = p.steps[n+1].start
		}
		w.advance(start + s.at)
		w.bytes = append(w.bytes, p.bytes[s.start:end]...)
	}
}

func (w *writer) advance(to int32) {
	switch delta := (to - w.at) / w.CodeAlign; {
	case delta == 0:
	case delta < 64:
		w.bytes = append(w.bytes, advanceSmall|byte(delta))
	case delta < 1<<8:
		w.bytes = append(w.bytes, advance1, byte(delta))
	case delta < 1<<16:
		w.bytes = binary.LittleEndian.AppendUint16(append(w.bytes, advance2), uint16(delta))
	default:
		w.bytes = binary.LittleEndian.AppendUint32(append(w.bytes, advance4), uint32(delta))
	}
	w.at = to
}

// How pointers are encoded in these tables.
const (
	omitted  = 0xff
	unsigned = 0x01 // LEB128
	relative = 0x1b // 32 bits, from the field itself
	indirect = 0x80 // to a pointer to the thing
)

// The offsets of the fields that need relocations.
const (
	CIEPersonality = 19
	FDEToCIE       = 4
	FDEFunction    = 8
	FDEHandlers    = 17
)

// CIE returns the record that FDEs share. With a personality, each of those has a table of landing pads.
func (m *Machine) CIE(personality bool) []byte {
	augmentation, data := "zR", []byte{relative}
	if personality {
		augmentation, data = "zPLR", []byte{relative | indirect, 0, 0, 0, 0, relative, relative}
	}
	record := append(append(make([]byte, 8, 40), 1), augmentation...)
	record = append(leb.AppendSigned(append(record, 0, byte(m.CodeAlign)), -8), m.ReturnAddress, byte(len(data)))
	return closeRecord(append(append(record, data...), m.Initial...), 0)
}

// AppendFDE appends the record of a function of some size.
func AppendFDE(dst []byte, size int, instructions []byte, handlers bool) []byte {
	start := len(dst)
	dst = append(binary.LittleEndian.AppendUint32(append(dst, make([]byte, 12)...), uint32(size)), 0)
	if handlers {
		dst = append(dst[:len(dst)-1], 4, 0, 0, 0, 0)
	}
	return closeRecord(append(dst, instructions...), start)
}

// closeRecord pads the record that begins at start, and fills in its length.
func closeRecord(dst []byte, start int) []byte {
	for (len(dst)-start)%4 != 0 {
		dst = append(dst, 0)
	}
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}
