package bitcode

import (
	"encoding/binary"
	"math/bits"
)

// A shorthand is a record common enough for an abbreviation, which spares it its code and its
// count. Its operands stay variable-width numbers, so that any values fit.
type shorthand struct {
	code, operands uint64
	tail           encoding // array for bytes after the operands, blob, or literal for nothing
}

var shorthands = [numBlocks][]shorthand{
	blockModule: {{moduleComdat, 3, literal}, {moduleVariable, 8, literal}},
	blockTypes:  {{typeName, 0, array}},
	blockConstants: {
		{constSetType, 1, literal}, {constInt, 1, literal}, {constZero, 0, literal}, {constString, 0, array}, {constCString, 0, array},
	},
	blockNames:       {{nameOfValue, 1, array}, {nameOfBlock, 1, array}},
	blockMetadata:    {{mdStrings, 2, blob}, {mdValue, 2, literal}, {mdName, 0, array}},
	blockAttachments: {{mdAttachment, 3, literal}},
	blockStrings:     {{onlyRecord, 0, blob}},
	blockFunction: {
		{instLoad, 4, literal}, {instStore, 4, literal}, {instGEP, 4, literal}, {instGEP, 5, literal},
		{instBr, 1, literal}, {instBr, 3, literal}, {instBinary, 3, literal}, {instBinary, 4, literal},
		{instCast, 3, literal}, {instCompare, 3, literal}, {instAlloca, 4, literal}, {instPhi, 5, literal},
		{instSelect, 3, literal}, {instRet, 0, literal}, {instRet, 1, literal}, {instUnreachable, 0, literal},
		{instExtractValue, 2, literal}, {instCall, 4, literal}, {instCall, 5, literal}, {instCall, 6, literal},
		{instCall, 7, literal}, {instCall, 8, literal}, {instLocation, 4, literal}, {instLocation, 7, literal},
		{instSameLocation, 0, literal}, {instDbgPlainValue, 4, literal}, {instDbgValue, 4, literal}, {instDbgDeclare, 4, literal},
	},
}

// A blockFormat is how records start in a kind of block.
type blockFormat struct {
	width uint64
	// entries gives the abbreviation of a shorthand with no tail, by its code and count, or 0.
	entries [72][16]uint8
}

var blockFormats = func() (formats [numBlocks]*blockFormat) {
	plain := &blockFormat{width: 2}
	for id, list := range &shorthands {
		if formats[id] = plain; list != nil {
			formats[id] = &blockFormat{width: uint64(bits.Len(uint(firstAbbreviation + len(list) - 1)))}
		}
		for i, s := range list {
			if s.tail == literal {
				formats[id].entries[s.code][s.operands] = uint8(firstAbbreviation + i)
			}
		}
	}
	return formats
}()

// A stream is a growing LLVM bitstream.
type stream struct {
	buf   []byte // all of its capacity; the bits of the last byte past pos are zero
	pos   uint64 // in bits
	block uint64
	ops   []uint64 // of the record being made
}

// begin empties the stream, to write records of a block that another stream has opened.
func (s *stream) begin(block uint64) {
	s.pos, s.block = 0, block
	s.reserve(0)
	s.buf[0] = 0
}

func (s *stream) bytes() []byte { return s.buf[:(s.pos+7)/8] }

// reserve makes room for n bytes and any record's start.
func (s *stream) reserve(n int) {
	if need := int(s.pos/8) + n + 64; need > len(s.buf) {
		s.grow(need)
	}
}

func (s *stream) grow(need int) {
	larger := make([]byte, max(need, 2*len(s.buf), 1<<12))
	copy(larger, s.buf[:min(len(s.buf), int(s.pos/8)+1)])
	s.buf = larger
}

// put writes up to 56 bits, for which there is room.
func (s *stream) put(n, width uint64) {
	at := s.buf[s.pos/8:][:8]
	binary.LittleEndian.PutUint64(at, uint64(at[0])|n<<(s.pos&7))
	s.pos += width
}

func (s *stream) variable(n, width uint64) {
	more := uint64(1) << (width - 1)
	for ; n >= more; n >>= width - 1 {
		s.put(n&(more-1)|more, width)
	}
	s.put(n, width)
}

// sixes writes variable-width numbers of 6-bit chunks, for which there is room.
func (s *stream) sixes(ops []uint64) {
	buf, pos := s.buf, s.pos
	last := uint64(buf[pos/8])
	for _, n := range ops {
		if n >= 1<<20 {
			s.pos = pos
			s.longSixes(n)
			pos, last = s.pos, uint64(buf[s.pos/8])
			continue
		}
		shape := &chunkShapes[bits.Len64(n|1)&31]
		last |= (spread(n) | uint64(shape.more)) << (pos & 7)
		binary.LittleEndian.PutUint64(buf[pos/8:pos/8+8], last)
		last >>= (pos&7 + uint64(shape.width)) & 56
		pos += uint64(shape.width)
	}
	s.pos = pos
}

// spread puts 20 bits in four chunks of six.
func spread(n uint64) uint64 {
	n += n & 0xffc00 * 3
	return n + n&0x3e03e0
}

// chunkShapes gives, by the length of a number, the bits that say that another chunk follows, and the width of all chunks.
var chunkShapes = func() (shapes [32]struct{ more, width uint32 }) {
	for length := 1; length <= 20; length++ {
		below := uint32(length-1) / 5 * 6
		shapes[length].more, shapes[length].width = 0o404040&(1<<below-1), below+6
	}
	return shapes
}()

func (s *stream) longSixes(n uint64) {
	for ; n >= 1<<20; n >>= 20 {
		s.put(spread(n&(1<<20-1))|0o40404040, 24)
	}
	shape := &chunkShapes[bits.Len64(n)]
	s.put(spread(n)|uint64(shape.more), uint64(shape.width))
}

func (s *stream) alignToWord() { s.put(0, -s.pos&31) }

func (s *stream) entry(n uint64) { s.put(n, blockFormats[s.block].width) }

// push adds operands to the record being made.
func (s *stream) push(ops ...uint64) {
	for _, n := range ops { //nolint:staticcheck // for so few, a loop is faster than a call of memmove
		s.ops = append(s.ops, n)
	}
}

func (s *stream) pushText(text string) {
	for i := range len(text) {
		s.ops = append(s.ops, uint64(text[i]))
	}
}

// trim drops the zeros that end the record, down to a length.
func (s *stream) trim(shortest int) {
	for len(s.ops) > shortest && s.ops[len(s.ops)-1] == 0 {
		s.ops = s.ops[:len(s.ops)-1]
	}
}

// longestNumber is the bytes of 64 bits in chunks of six.
const longestNumber = 10

// emit writes the record that has been pushed.
func (s *stream) emit(code uint64) {
	s.reserve(longestNumber * len(s.ops))
	format, count := blockFormats[s.block], uint64(len(s.ops))
	if count < uint64(len(format.entries[0])) && format.entries[code][count] != 0 {
		s.put(uint64(format.entries[code][count]), format.width)
	} else {
		s.put(entryRecord, format.width)
		s.sixes([]uint64{code, count})
	}
	s.sixes(s.ops)
	s.ops = s.ops[:0]
}

func (s *stream) record(code uint64, ops ...uint64) {
	s.push(ops...)
	s.emit(code)
}

// emitText writes the record that has been pushed, with bytes after its operands.
func (s *stream) emitText(code uint64, text string) {
	switch s.beginText(code, len(text)) {
	case array:
		s.appendText(text)
	case blob:
		s.appendText(text)
		s.alignToWord()
	default:
		s.pushText(text)
		s.emit(code)
	}
}

// beginText writes a record up to its bytes, and returns how they are held. It writes nothing if there is no shorthand for that.
func (s *stream) beginText(code uint64, size int) encoding {
	for i, short := range shorthands[s.block] {
		if short.code != code {
			continue
		}
		s.reserve(longestNumber*len(s.ops) + size)
		s.entry(uint64(firstAbbreviation + i))
		s.push(uint64(size))
		s.sixes(s.ops)
		if s.ops = s.ops[:0]; short.tail == blob {
			s.alignToWord()
		}
		return short.tail
	}
	return literal
}

func (s *stream) appendText(text string) { s.appendBits(text, 8*uint64(len(text))) }

// appendBits writes the first n bits of data, whose others are zero.
func (s *stream) appendBits(data string, n uint64) {
	s.reserve(len(data))
	end := s.pos + n
	if s.pos&7 == 0 {
		s.buf[int(s.pos/8)+copy(s.buf[s.pos/8:], data)] = 0
		s.pos = end
		return
	}
	for ; len(data) >= 8; data = data[7:] {
		s.put(binary.LittleEndian.Uint64([]byte(data[:8]))&(1<<56-1), 56)
	}
	var rest uint64
	for i := range len(data) {
		rest |= uint64(data[i]) << (8 * i & 63)
	}
	s.put(rest, 0)
	s.pos = end
}

// An openBlock is where a block's length goes, and the block around it.
type openBlock struct{ lengthAt, outer uint64 }

func (s *stream) open(block uint64) openBlock {
	s.reserve(0)
	s.entry(entryBlock)
	s.variable(block, 8)
	s.variable(blockFormats[block].width, 4)
	s.alignToWord()
	b := openBlock{s.pos / 8, s.block}
	s.put(0, 32)
	s.block = block
	return b
}

func (s *stream) close(b openBlock) {
	s.end(b)
	s.setLength(b, s.wordsSince(b))
}

// end is close for a block whose length is set.
func (s *stream) end(b openBlock) {
	s.reserve(0)
	s.entry(entryEnd)
	s.alignToWord()
	s.block = b.outer
}

func (s *stream) wordsSince(b openBlock) uint64 { return (s.pos/8-b.lengthAt)/4 - 1 }

func (s *stream) setLength(b openBlock, words uint64) {
	binary.LittleEndian.PutUint32(s.buf[b.lengthAt:], uint32(words))
}

// dropWords forgets the whole words that have been written.
func (s *stream) dropWords() {
	copy(s.buf[:4], s.buf[s.pos/32*4:])
	s.pos %= 32
}

// defineShorthands writes the abbreviations of a kind of block.
func (s *stream) defineShorthands(block uint64) {
	format := func(e encoding, width uint64) {
		if s.put(uint64(e)<<1, 4); width != 0 {
			s.variable(width, 5)
		}
	}
	for _, short := range shorthands[block] {
		s.reserve(0)
		s.entry(entryAbbreviation)
		s.variable(1+short.operands+bitIf(short.tail != literal, uint64(1))+bitIf(short.tail == array, uint64(1)), 5)
		s.put(1, 1)
		s.variable(short.code, 8)
		for range short.operands {
			format(variable, 6)
		}
		if short.tail != literal {
			format(short.tail, 0)
		}
		if short.tail == array {
			format(fixed, 8)
		}
	}
}

// writeBlockInfo defines the abbreviations of the blocks that each function may have.
func (s *stream) writeBlockInfo() {
	b := s.open(blockInfo)
	for _, block := range [...]uint64{blockFunction, blockConstants, blockMetadata, blockNames, blockAttachments} {
		s.record(infoSetBlock, block)
		s.defineShorthands(block)
	}
	s.close(b)
}
