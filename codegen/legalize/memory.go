package legalize

import (
	"math/bits"

	"github.com/tenon/tenon/core/ir"
)

// An access is a place in memory that is read or written in pieces.
type access struct {
	pointer ir.Value
	offset  int64
	align   uint64 // of the pointer
	flags   ir.Flags
}

func (a access) plus(bytes int64) access {
	a.offset += bytes
	return a
}

func (a access) info(op ir.Opcode, t ir.Type) ir.Info {
	return ir.Info{Op: op, Type: t, Flags: a.flags, Align: ir.AlignOf(a.align | uint64(a.offset))}
}

func expandAccess(b *builder, o operation) ir.Value {
	if o.Ordering != ir.NotAtomic {
		return expandAtomic(b, o)
	}
	place := access{pointer: o.args[len(o.args)-1], align: max(1, o.Align.Bytes()), flags: o.Flags & ir.Volatile}
	if o.Op == ir.OpLoad {
		return read(b, o.Type, place)
	}
	write(b, o.args[0], place)
	return 0
}

// sharesBytes reports whether a type is a vector whose lanes do not each start at a byte in memory.
func sharesBytes(b *builder, t ir.Type) bool { return b.isVector(t) && b.width(t)%8 != 0 }

// memberOffset returns where a member of any other type lies in memory.
func memberOffset(b *builder, t ir.Type, n int) int64 {
	switch layout, form := b.m.Layout(), b.formOf(t); {
	case form == words:
		return int64(8 * n)
	case form == chunks:
		return int64(16 * n)
	case form == soft:
		return 0
	case form == lanes:
		return int64(n * b.width(t) / 8)
	case b.m.Kind(t) == ir.KindStruct:
		return int64(layout.FieldOffset(t, n))
	default:
		return int64(n) * int64(layout.Size(b.m.Elem(t)))
	}
}

// bytesOf returns how many bytes of a word or a chunk are in memory, if that is fewer than it has, and otherwise 0.
func bytesOf(b *builder, t, member ir.Type, offset int64) int {
	layout := b.m.Layout()
	if form := b.formOf(t); form == words || form == chunks {
		if left := layout.StoreSize(t) - uint64(offset); left < layout.StoreSize(member) {
			return int(left)
		}
	}
	return 0
}

// largestPiece returns the most bytes, up to a limit, that one integer access moves.
func largestPiece(bytes int) int { return min(8, 1<<(bits.Len(uint(bytes))-1)) }

func read(b *builder, t ir.Type, place access) ir.Value {
	m := b.m
	if b.isLegal(t) {
		return b.insert(place.info(ir.OpLoad, t), b.offset(place.pointer, place.offset))
	}
	if sharesBytes(b, t) {
		return b.bitcast(read(b, m.IntType(int(m.Layout().BitSize(t))), place), t)
	}
	return b.build(t, func(n int, member ir.Type) ir.Value {
		offset := memberOffset(b, t, n)
		bytes := bytesOf(b, t, member, offset)
		switch {
		case bytes == 0:
			return read(b, member, place.plus(offset))
		case b.isVector(member):
			part := m.VectorType(uint64(bytes), ir.I8, false)
			return b.bitcast(b.members(b.bitcast(read(b, m.IntType(8*bytes), place.plus(offset)), part))[0], member)
		}
		word := m.Zero(member)
		for done := 0; done < bytes; done += largestPiece(bytes - done) {
			piece := read(b, m.IntType(8*largestPiece(bytes-done)), place.plus(offset+int64(done)))
			word = b.or(word, b.shl(b.zext(piece, member), 8*done))
		}
		return word
	})
}

func write(b *builder, v ir.Value, place access) {
	m, t := b.m, b.typeOf(v)
	if m.IsUndefined(v) && place.flags == 0 {
		return
	}
	if b.isLegal(t) {
		b.insert(place.info(ir.OpStore, ir.Void), v, b.offset(place.pointer, place.offset))
		return
	}
	if sharesBytes(b, t) {
		write(b, toInteger(b, v), place)
		return
	}
	members := b.members(v)
	if b.formOf(t) == words && b.width(t)%8 != 0 {
		members = extendedWords(b, v, false) // LLVM's loads count on zeros up to the end of the last byte
	}
	for n, member := range members {
		offset := memberOffset(b, t, n)
		switch bytes := bytesOf(b, t, b.typeOf(member), offset); {
		case bytes == 0:
			write(b, member, place.plus(offset))
		case b.isVector(b.typeOf(member)):
			part := b.join(m.VectorType(uint64(max(2, bytes)), ir.I8, false), b.bitcast(member, registerOf(b, ir.I8)))
			write(b, b.zext(toInteger(b, part), m.IntType(8*bytes)), place.plus(offset))
		default:
			for done := 0; done < bytes; done += largestPiece(bytes - done) {
				write(b, b.zext(b.lshr(member, 8*done), m.IntType(8*largestPiece(bytes-done))), place.plus(offset+int64(done)))
			}
		}
	}
}

// expandMemoryIntrinsic does a memcpy, memmove or memset.
func expandMemoryIntrinsic(b *builder, c intrinsicCall) {
	to, from := access{pointer: c.args[0], align: 1}, access{pointer: c.args[1], align: 1}
	size, constant := b.m.UintValue(c.args[2])
	inline := c.id == ir.IntrMemcpyInline || c.id == ir.IntrMemsetInline
	if !constant || size > maxInlineBytes && (!inline || size > MaxMembers) {
		name, second := "memcpy", c.args[1]
		if c.id.IsMemSet() {
			name, second = "memset", b.zext(second, ir.I32)
		} else if c.id == ir.IntrMemmove {
			name = "memmove"
		}
		b.library(name, ir.Ptr, c.args[0], second, b.zext(c.args[2], b.intPtr))
		return
	}
	if size == 0 {
		return
	}
	if !b.m.IsZero(c.args[len(c.args)-1]) {
		to.flags, from.flags = ir.Volatile, ir.Volatile
	}
	step := int64(largestPiece(int(size)))
	t := b.m.IntType(8 * int(step))
	if b.rules.Vectors && size >= 16 {
		step, t = 16, registerOf(b, ir.I8)
	}
	// The last piece overlaps the one before it, rather than being several short ones.
	offsets := make([]int64, 0, maxInlineBytes/8)
	for offset := int64(0); offset < int64(size); offset += step {
		offsets = append(offsets, min(offset, int64(size)-step))
	}
	switch {
	case c.id.IsMemSet():
		fill := repeatByte(b, c.args[1], t)
		for _, offset := range offsets {
			write(b, fill, to.plus(offset))
		}
	case c.id == ir.IntrMemmove:
		pieces := make([]ir.Value, len(offsets))
		for n, offset := range offsets {
			pieces[n] = read(b, t, from.plus(offset))
		}
		for n, offset := range offsets {
			write(b, pieces[n], to.plus(offset))
		}
	default:
		for _, offset := range offsets {
			write(b, read(b, t, from.plus(offset)), to.plus(offset))
		}
	}
}

func repeatByte(b *builder, v ir.Value, t ir.Type) ir.Value {
	const eachByte = 0x0101010101010101
	n, constant := b.m.UintValue(v)
	switch {
	case constant && n == 0:
		return b.m.Zero(t)
	case constant:
		return b.number(t, int64(n*eachByte))
	case b.isVector(t):
		return b.shuffle(b.put(b.m.Poison(t), v, 0), b.m.Poison(t), 16, func(int) int { return 0 })
	}
	return b.mul(b.zext(v, t), b.m.Int(t, eachByte))
}

// expandMasked does the loads and stores that a mask guards. A lane that is off accesses a stack
// slot in place of its own address, which needs no branch.
func expandMasked(b *builder, c intrinsicCall) ir.Value {
	loads := c.result != ir.Void
	last := len(c.args) - 1
	pointer, data, on := c.args[1], c.args[0], c.args[last]
	if loads {
		pointer, data, on = c.args[0], c.args[last], c.args[last-1]
	}
	t := b.typeOf(data)
	elem := b.m.Elem(t)
	if b.width(t)%8 != 0 {
		b.refuseOperation(c.id.String(), t)
	}
	size, spare := b.m.Int(b.intPtr, int64(b.width(t)/8)), b.temporary(elem)
	packed := c.id == ir.IntrMaskedExpandload || c.id == ir.IntrMaskedCompressstore
	lane := func(n int) ir.Value {
		active, address := b.extract(on, n), pointer
		switch {
		case b.isVector(b.typeOf(pointer)):
			address = b.extract(pointer, n)
		case packed:
			pointer = b.advance(pointer, b.choose(active, size, b.like(size, 0)))
		default:
			pointer = b.advance(pointer, size)
		}
		address = b.choose(active, address, b.cast(ir.OpAddrSpaceCast, spare, b.typeOf(address)))
		if loads {
			return b.choose(active, b.load(elem, address), b.extract(data, n))
		}
		b.store(b.extract(data, n), address)
		return 0
	}
	if loads {
		return fromLanes(b, t, lane)
	}
	for n := range int(b.m.Len(t)) {
		lane(n)
	}
	return 0
}
