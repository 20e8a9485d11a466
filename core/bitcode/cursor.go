package bitcode

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
)

// A malformed is what the reader panics with on bad input. decoder.try turns it into an error.
type malformed string

const (
	shortRecord = malformed("a record has too few operands")
	tooManyBits = malformed("a number has more than 64 bits")
)

func fail(format string, args ...any) { panic(malformed(fmt.Sprintf(format, args...))) }

// require fails unless ok.
func require(ok bool, problem malformed) {
	if !ok {
		panic(problem)
	}
}

// An encoding is how an abbreviation stores an operand. All but literal have the number that the file gives them.
type encoding uint8

const (
	literal encoding = iota
	fixed
	variable
	array
	char6
	blob
)

const char6Alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._"

// maxAbbreviation bounds an abbreviation's operands, as literals let a few bits stand for a long record.
const maxAbbreviation = 128

// An operandFormat is an encoding with its width or its literal value.
type operandFormat struct {
	literal  uint64
	mask     uint32 // of width bits
	whole    int64  // bits that are at most this are the whole operand, and need no decoding
	encoding encoding
	width    uint8
}

func formatOf(e encoding, width uint64) operandFormat {
	f := operandFormat{encoding: e, width: uint8(width), mask: 1<<width - 1, whole: -1}
	switch e {
	case literal, fixed:
		f.whole = int64(f.mask)
	case variable:
		f.whole = int64(f.mask >> 1)
	}
	return f
}

// An abbreviation is the format of a record: its code, then its operands. An array is followed by its element.
// One that is not valid is empty: as in LLVM, that is an error only if a record uses it.
type abbreviation []operandFormat

// A span is the place of a block's content, in bits.
type span struct {
	id, width  uint64
	start, end uint64
}

// A frame is what a cursor knows of the block that it is in.
type frame struct {
	id, pos, end, width uint64
	abbreviations       []abbreviation
}

// isBlock is added to a block's number to make the code that a cursor reports it with.
const isBlock = 1 << 32

// A cursor reads the records of an LLVM bitstream.
type cursor struct {
	frame
	data   []byte // at least 8 bytes
	shared *[numBlocks][]abbreviation
	// defining is the block that abbreviations are defined for, within the block-info block.
	defining *[]abbreviation

	// strict says that an LLVM newer than Tenon wrote the file. What LLVM's reader ignores, such as an
	// unknown record or an extra operand, may then have a meaning, so it is refused.
	strict bool

	code  uint64
	ops   []uint64 // the operands that have not been taken yet
	blob  []byte
	block span // if code has isBlock
	store []uint64
}

// peek returns at least the 57 bits at pos, with zeros past the end of the data.
func peek(data []byte, pos uint64) uint64 {
	i := min(pos>>3, uint64(len(data)-8))
	return binary.LittleEndian.Uint64(data[i:i+8:i+8]) >> (pos - i*8)
}

func (c *cursor) fixed(width uint64) uint64 {
	n := peek(c.data, c.pos) & (1<<(width&63) - 1)
	c.pos += width
	return n
}

// variable reads a number in chunks whose top bit says that another follows.
func (c *cursor) variable(width uint64) uint64 {
	more := uint64(1) << ((width - 1) & 63)
	var n uint64
	for shift := uint64(0); ; shift += width - 1 {
		require(shift < 64, tooManyBits)
		chunk := c.fixed(width)
		n |= chunk & (more - 1) << (shift & 63)
		if chunk < more {
			return n
		}
	}
}

// sixes fills ops with variable-width numbers of 6-bit chunks, which most of a file is. It takes nine chunks at a time.
func (c *cursor) sixes(ops []uint64) {
	data, pos := c.data, c.pos
	for i := 0; i < len(ops); {
		word := peek(data, pos)
		lasts := ^word & 0o404040404040404040
		if lasts == 0 {
			c.pos = pos
			ops[i] = c.variable(6)
			pos = c.pos
			i++
			continue
		}
		// Squeeze out the continuation bits: chunks to pairs, to fours, to all.
		word = word&0x01f01f01f01f01f | word>>1&0x3e03e03e03e0
		word = word&0x3ff0003ff0003ff | word>>2&0x0ffc000ffc00
		word = word&0xfffff | word>>4&0xfffff00000 | word>>8&0x1f0000000000
		var start, end uint64
		for ; lasts != 0 && i < len(ops); lasts &= lasts - 1 {
			end = uint64(bits.TrailingZeros64(lasts)) + 1
			squeezed := end * 214 >> 8 // five sixths
			ops[i] = word & (1<<(squeezed&63) - 1) >> (start & 63)
			start = squeezed
			i++
		}
		pos += end
	}
	c.pos = pos
}

// fixedWidths fills ops with numbers of one width.
func (c *cursor) fixedWidths(ops []uint64, width uint64) {
	data, pos, mask := c.data, c.pos, uint64(1)<<width-1
	var word, left uint64
	for i := range ops {
		if left < width {
			word, left = peek(data, pos), 57
		}
		ops[i] = word & mask
		word, left, pos = word>>(width&63), left-width, pos+width
	}
	c.pos = pos
}

func (c *cursor) alignToWord() { c.pos = (c.pos + 31) &^ 31 }

// remaining returns the bits left in the block.
func (c *cursor) remaining() uint64 { return c.end - min(c.pos, c.end) }

// enter moves into a block, and returns the frame to go back to.
func (c *cursor) enter(block span) frame {
	outer := c.frame
	c.frame = frame{id: block.id, pos: block.start, end: block.end, width: block.width}
	if block.id < numBlocks {
		c.abbreviations = slices.Clip(c.shared[block.id])
	}
	return outer
}

// next reads a record, or steps over a block. It reports false at the end of the block that it is in.
func (c *cursor) next() bool {
	for {
		require(c.pos < c.end, "a block has no end")
		word := peek(c.data, c.pos)
		entry := word & (1<<(c.width&63) - 1)
		c.pos += c.width
		switch entry {
		case entryEnd:
			c.alignToWord()
			require(c.pos == c.end, "a block ends before its stated length")
			return false
		case entryBlock:
			c.stepOverBlock()
		case entryAbbreviation:
			c.defineAbbreviation()
			continue
		case entryRecord:
			c.unabbreviated()
		default:
			require(entry-firstAbbreviation < uint64(len(c.abbreviations)), "a record has an abbreviation that is not defined")
			c.abbreviated(c.abbreviations[entry-firstAbbreviation])
		}
		return true
	}
}

// unabbreviated reads a code, a count and so many operands, all in chunks of six bits.
func (c *cursor) unabbreviated() {
	code, count, word := uint64(0), uint64(0), peek(c.data, c.pos)
	switch {
	case word&0o4040 == 0:
		code, count, c.pos = word&31, word>>6&31, c.pos+12
	case word&0o404040 == 0o40: // as in a call
		code, count, c.pos = word&31|word>>6&31<<5, word>>12&31, c.pos+18
	default:
		code, count = min(c.variable(6), isBlock-1), c.variable(6)
	}
	if c.code, c.ops = code, nil; count > 0 {
		c.ops = c.room(0, count, 6)
		c.sixes(c.ops)
	}
}

// room returns storage for n operands of some width, after the first few of the record.
func (c *cursor) room(first int, n, width uint64) []uint64 {
	require(n < 1<<40 && c.pos+n*width <= c.end, "a record counts more operands than its block can hold")
	size := first + int(n)
	if size+maxAbbreviation > len(c.store) {
		c.store = append(make([]uint64, 0, max(size, min(2*size, 1<<12))+maxAbbreviation), c.store[:first]...)
		c.store = c.store[:cap(c.store)]
	}
	return c.store[first:size]
}

func (c *cursor) stepOverBlock() {
	id, width := c.variable(8), c.variable(4)
	c.alignToWord()
	length := 32 * c.fixed(32)
	require(id < isBlock && width >= 2 && width <= 32, "a block has a bad header")
	require(c.pos <= c.end && length <= c.remaining(), "a block is longer than what holds it: the file is cut short or damaged")
	c.code, c.ops, c.block = isBlock+id, nil, span{id, width, c.pos, c.pos + length}
	c.pos += length
}

func (c *cursor) defineAbbreviation() {
	const bad = malformed("an abbreviation is not valid")
	n := c.variable(5)
	require(n > 0 && n <= c.remaining()/4, bad)
	formats, usable := make(abbreviation, min(n, maxAbbreviation)), n <= maxAbbreviation
	for i := range int(n) {
		format := &formats[i%maxAbbreviation]
		if c.fixed(1) == 1 {
			*format = formatOf(literal, 0)
			format.literal = c.variable(8)
			continue
		}
		e, width := encoding(c.fixed(3)), uint64(0)
		switch e {
		case fixed, variable:
			width = c.variable(5)
			require(width <= 32, bad)
			usable = usable && (e == fixed || width != 1)
			if width == 0 {
				e = literal
			}
		case char6:
			width = 6
		case array:
			usable = usable && i > 0 && i == len(formats)-2
		case blob:
			usable = usable && i > 0 && i == len(formats)-1 && formats[i-1].encoding != array
		default:
			panic(bad)
		}
		*format = formatOf(e, width)
	}
	if !usable {
		formats = nil
	}
	if c.defining != nil {
		*c.defining = append(*c.defining, formats)
	} else {
		c.abbreviations = append(c.abbreviations, formats)
	}
}

func (c *cursor) abbreviated(formats abbreviation) {
	if c.store == nil {
		c.room(0, 0, 0)
	}
	require(len(formats) > 0, "a record has an abbreviation that is not valid")
	c.blob = nil
	ops, pos := c.store[:len(formats)], c.pos
	word, loaded := peek(c.data, pos), pos+57
	for i := range formats {
		f := &formats[i]
		width := uint64(f.width)
		if pos+width > loaded {
			word, loaded = peek(c.data, pos), pos+57
		}
		n := word & uint64(f.mask)
		word, pos = word>>(width&63), pos+width
		if int64(n) <= f.whole {
			ops[i] = n | f.literal
			continue
		}
		if f.encoding != variable {
			c.pos = pos
			if f.encoding == char6 {
				ops[i] = uint64(char6Alphabet[n&63])
				continue
			}
			ops = c.sequence(i, formats[i:])
			pos = c.pos
			break
		}
		n &= uint64(f.whole)
		for shift := width - 1; ; shift += width - 1 {
			require(shift < 64, tooManyBits)
			if pos+width > loaded {
				word, loaded = peek(c.data, pos), pos+57
			}
			chunk := word & uint64(f.mask)
			word, pos, n = word>>(width&63), pos+width, n|chunk&uint64(f.whole)<<(shift&63)
			if int64(chunk) <= f.whole {
				break
			}
		}
		ops[i] = n
	}
	c.pos, c.code, c.ops = pos, min(ops[0], isBlock-1), ops[1:]
}

// sequence reads the array or blob that ends a record, and returns the whole record.
func (c *cursor) sequence(first int, formats abbreviation) []uint64 {
	n := c.variable(6)
	if formats[0].encoding == blob {
		c.alignToWord()
		require(c.pos <= c.end && n <= c.remaining()/8, "a record counts more bytes than its block can hold")
		c.blob = c.data[c.pos/8:][:n]
		c.pos += 8 * n
		c.alignToWord()
		if c.id == blockStrings || c.id == blockMetadata && c.store[0] == mdStrings {
			return c.store[:first]
		}
		// In any other record, the bytes are operands.
		elements := c.room(first, n, 0)
		for i, b := range c.blob {
			elements[i] = uint64(b)
		}
		return c.store[:first+len(elements)]
	}
	element, width := &formats[1], uint64(formats[1].width)
	require(element.encoding != literal || n == 0, "an array has elements of no width")
	elements := c.room(first, n, width)
	switch {
	case element.encoding == variable && width == 6:
		c.sixes(elements)
	case element.encoding == variable:
		for i := range elements {
			elements[i] = c.variable(width)
		}
	default:
		c.fixedWidths(elements, width)
		if element.encoding == char6 {
			for i, n := range elements {
				elements[i] = uint64(char6Alphabet[n&63])
			}
		}
	}
	return c.store[:first+len(elements)]
}

// readBlockInfo reads the abbreviations that all blocks of a kind start with.
func (c *cursor) readBlockInfo() {
	var ignored []abbreviation
	c.defining = &ignored
	for c.next() {
		if c.code == infoSetBlock {
			c.defining = &ignored
			if id := c.take(); id < numBlocks {
				c.defining = &c.shared[id]
			}
		}
	}
	c.defining = nil
}

// take returns the next operand of the record.
func (c *cursor) take() uint64 {
	if len(c.ops) == 0 {
		panic(shortRecord)
	}
	n := c.ops[0]
	c.ops = c.ops[1:]
	return n
}

// optional returns the next operand of the record, or 0 if it has no more.
func (c *cursor) optional() uint64 {
	if len(c.ops) == 0 {
		return 0
	}
	return c.take()
}

// takeMany returns the next n operands.
func (c *cursor) takeMany(n uint64) []uint64 {
	require(n <= uint64(len(c.ops)), shortRecord)
	taken := c.ops[:n]
	c.ops = c.ops[n:]
	return taken
}

// takeRest returns the operands that are left.
func (c *cursor) takeRest() []uint64 {
	taken := c.ops
	c.ops = nil
	return taken
}

// finish fails if a strict cursor's record has more to say.
func (c *cursor) finish() { require(len(c.ops) == 0 || !c.strict, "a record has too many operands") }

// ignore passes over something that LLVM's reader does not know either.
func (c *cursor) ignore(what string, n uint64) {
	if c.strict {
		unknown(what, n)
	}
}

// enumerator returns the next operand, if there is one, and a fallback if it is past the last that is known.
func (c *cursor) enumerator(last, fallback uint64, what string) uint64 {
	n := c.optional()
	if n > last {
		c.ignore(what, n)
		return fallback
	}
	return n
}

// atMost returns n, which must not be above a limit.
func atMost(n, limit uint64, what string) uint64 {
	if n > limit {
		unknown(what, n)
	}
	return n
}

//go:noinline
func unknown(what string, n uint64) { fail("unknown %s %d", what, n) }
