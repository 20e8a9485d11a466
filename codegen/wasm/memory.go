package wasm

import (
	"math/bits"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

var (
	wordStorage = storage{wasmbin.I32, 2}
	// bySize has the storage of 1, 2, 4 and 8 bytes.
	bySize = [...]storage{{wasmbin.I32, 0}, {wasmbin.I32, 1}, wordStorage, {wasmbin.I64, 3}}
)

func (st *operandStack) storage(t ir.Type) storage {
	if isNarrow(t) {
		return bySize[count(t == ir.I16)]
	}
	return storageOf(st.valueType(t))
}

func storageOf(typ byte) storage {
	return storage{typ, [...]byte{2, 3, 2, 3, 4}[wasmbin.I32-typ]}
}

// An access is a load or a store instruction. It has a prefix if its op is one of SIMD's.
type access struct {
	op, log byte
	isSIMD  bool
}

// loadOf returns the load of a storage. With toI64, that of an integer is widened.
func loadOf(s storage, how extension, toI64 bool) access {
	unsigned := byte(count(how != signExtended))
	switch {
	case s.typ == wasmbin.V128:
		return access{v128Load, s.log, true}
	case toI64:
		return access{op: wasmbin.I64Load8S + 2*s.log + unsigned, log: s.log}
	case s.log < 2:
		return access{op: wasmbin.I32Load8S + 2*s.log + unsigned, log: s.log}
	}
	return access{op: wasmbin.I32Load + (wasmbin.I32 - s.typ), log: s.log}
}

func storeOf(s storage) access {
	switch {
	case s.typ == wasmbin.V128:
		return access{v128Store, s.log, true}
	case s.log < 2:
		return access{op: wasmbin.I32Store8 + s.log, log: s.log}
	}
	return access{op: wasmbin.I32Store + (wasmbin.I32 - s.typ), log: s.log}
}

// An offset is what an access adds to the address on the stack, without wrapping: a number, and perhaps a variable's address.
type offset struct {
	bytes    int32
	variable reference
}

func (o offset) plus(bytes int32) offset { return offset{o.bytes + bytes, o.variable} }

const naturalAlign = 16

func (c *code) accessWithoutOffset(a access, align uint64) {
	if a.isSIMD {
		c.simd(a.op)
	} else {
		c.op(a.op)
	}
	c.op(min(a.log, byte(bits.TrailingZeros64(align))))
}

func (c *code) access(a access, align uint64, o offset) {
	if c.accessWithoutOffset(a, align); o.variable != 0 {
		c.reloc(link.RelocOffset, o.variable, o.bytes)
	} else {
		c.bytes = wasmbin.AppendUint(c.bytes, uint32(o.bytes))
	}
}

// addOffset makes an address and its offset one value.
func (st *operandStack) addOffset(o offset) {
	if o.variable == 0 {
		st.add(o.bytes)
		return
	}
	st.op(wasmbin.I32Const)
	st.reloc(link.RelocAddress, o.variable, o.bytes)
	st.op(wasmbin.I32Add)
}

// pushAddress pushes part of a pointer, and returns the rest.
func (st *operandStack) pushAddress(p ir.Value) offset {
	base, bytes := st.baseOf(p, func(i ir.Inst) bool { return st.values[i].state == stateDone })
	if slot, within, ok := st.fixed(base); ok && !slot.IsConst() && within >= 0 {
		st.get(st.frame.base)
		return offset{bytes: st.placeOf(slot.Inst()) + within + bytes}
	}
	if i := st.sole(p, ir.OpGetElementPtr); i != 0 && !st.values[i].isOffset {
		st.fold(i)
		return st.pushElement(i, true)
	}
	st.push(base)
	return offset{bytes: bytes}
}

// pushElement is pushAddress for a getelementptr. Only with isAccess does the offset have to be one that cannot wrap.
func (st *operandStack) pushElement(i ir.Inst, isAccess bool) offset {
	info, operands := st.f.Info(i), st.f.Operands(i)
	if v := &st.values[i]; v.isOffset {
		base, bytes := st.baseOf(operands[0], func(i ir.Inst) bool { return st.values[i].state == stateDone })
		st.push(base)
		return offset{bytes: bytes + v.offset}
	}
	// With nuw no part of the sum wraps. With inbounds none of the sums from the left does.
	isUnsigned := info.Flags&ir.NUW != 0
	var rest offset
	isEmpty := false
	if base, within, ok := st.fixed(operands[0]); !ok || isAccess && (!isUnsigned || within < 0) {
		st.push(operands[0])
	} else if !base.IsConst() {
		st.get(st.frame.base)
		rest.bytes = st.placeOf(base.Inst()) + within
	} else if g, start := st.variableAt(base); g != nil && start >= 0 {
		rest, isEmpty = offset{start + within, referenceTo(g)}, true
	} else {
		st.push(operands[0])
	}
	elem := info.Elem
	for k, index := range operands[1:] {
		n, isConstant := st.m.IntValue(index)
		if k > 0 && st.m.Kind(elem) == ir.KindStruct {
			rest.bytes, elem = rest.bytes+int32(st.layout.FieldOffset(elem, int(n))), st.m.Fields(elem)[n]
			continue
		} else if k > 0 {
			elem = st.m.Elem(elem)
		}
		size := uint32(st.layout.Size(elem))
		if isConstant {
			rest.bytes += int32(n) * int32(size)
			continue
		}
		if isAccess && !isUnsigned {
			st.add(rest.bytes)
			rest.bytes = 0
		}
		if st.pushScaled(index, size); !isEmpty {
			st.op(wasmbin.I32Add)
		}
		isEmpty = false
	}
	if isAccess && (rest.bytes < 0 || info.Flags&(ir.InBounds|ir.NUSW|ir.NUW) == 0) {
		st.addOffset(rest)
		return offset{}
	}
	return rest
}

func (st *operandStack) pushScaled(index ir.Value, size uint32) {
	st.pushAs(index, ir.I32, signExtended)
	if bits.OnesCount32(size) != 1 {
		st.i32(int32(size))
		st.op(wasmbin.I32Mul)
	} else if size > 1 {
		st.ops(wasmbin.I32Const, byte(bits.TrailingZeros32(size)), wasmbin.I32Shl)
	}
}

func (st *operandStack) load(i ir.Inst, a access) {
	st.access(a, st.f.AlignOf(i), st.pushAddress(st.f.Operand(i, 0)))
}

// longestInline is the most bytes that are copied or filled by loads and stores. Engines do memory.copy with a call.
const longestInline = 64

// A place is somewhere in memory that can be pushed again and again.
type place func() offset

func (st *operandStack) placeAt(p ir.Value) place {
	st.hold(p)
	return func() offset { return st.pushAddress(p) }
}

func (st *operandStack) placeInFrame(at int32) place {
	return func() offset {
		st.get(st.frame.base)
		return offset{bytes: at}
	}
}

// pieces covers some bytes with accesses of one size. The last may overlap the one before it.
func pieces(size int32) (s storage, starts []int32) {
	s = bySize[min(3, bits.Len32(uint32(size|1))-1)]
	for at, step := int32(0), int32(1)<<s.log; at < size; at += step {
		starts = append(starts, min(at, size-step))
	}
	return s, starts
}

// copyBytes is memmove of a constant size: all the loads come before any store.
func (st *operandStack) copyBytes(to, from place, size uint64) {
	if size > longestInline {
		st.addOffset(to())
		st.addOffset(from())
		st.i32(int32(size))
		st.ops(memoryCopy...)
		return
	}
	s, starts := pieces(int32(size))
	var target offset
	for _, at := range starts {
		target = to()
		st.access(loadOf(s, zeroExtended, false), 1, from().plus(at))
	}
	for k := len(starts) - 1; k >= 0; k-- {
		st.access(storeOf(s), 1, target.plus(starts[k]))
	}
}

var (
	memoryCopy = []byte{wasmbin.PrefixMisc, wasmbin.MemoryCopy, 0, 0}
	memoryFill = []byte{wasmbin.PrefixMisc, wasmbin.MemoryFill, 0}
)

// A storage is how a value lies in memory: its WebAssembly type, and the logarithm of its size.
type storage struct{ typ, log byte }
