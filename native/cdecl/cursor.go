package cdecl

import (
	"bytes"
	"encoding/binary"
	"unsafe"
)

// A cursor reads a section. Past the end it gives zeros, which end every list.
type cursor struct {
	data  []byte
	short bool
}

func cursorAt(section []byte, offset uint64) *cursor {
	return &cursor{data: section[min(offset, uint64(len(section))):]}
}

func (c *cursor) bytes(size uint64) []byte {
	if size > uint64(len(c.data)) {
		c.data, c.short = nil, true
		return nil
	}
	taken := c.data[:size]
	c.data = c.data[size:]
	return taken
}

// fixed returns a number of some size in bytes, or its low 64 bits.
func (c *cursor) fixed(size int) uint64 {
	var word [8]byte
	copy(word[:], c.bytes(uint64(size)))
	return binary.LittleEndian.Uint64(word[:])
}

func (c *cursor) uleb() uint64 {
	value, n := binary.Uvarint(c.data)
	if n <= 0 {
		c.data, c.short = nil, true
		return 0
	}
	c.data = c.data[n:]
	return value
}

func (c *cursor) sleb() (value int64) {
	for shift := 0; ; shift += 7 {
		b := c.fixed(1)
		if value |= int64(b&0x7f) << shift; b < 0x80 {
			spare := max(0, 64-7-shift)
			return value << spare >> spare
		}
	}
}

// text returns a string that points into the section.
func (c *cursor) text() string {
	text, rest, found := bytes.Cut(c.data, []byte{0})
	c.data, c.short = rest, c.short || !found
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// contribution returns the part of a section that follows an initial length, and the size of the offsets in it.
func (c *cursor) contribution() (part *cursor, offsetSize int) {
	const dwarf64 = 0xffffffff
	length, offsetSize := c.fixed(4), 4
	if length == dwarf64 {
		length, offsetSize = c.fixed(8), 8
	}
	data := c.bytes(length)
	return &cursor{data, c.short}, offsetSize
}
