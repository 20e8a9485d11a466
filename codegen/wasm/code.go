package wasm

import (
	"encoding/binary"

	"github.com/tenon/tenon/internal/leb"
	"github.com/tenon/tenon/internal/wasmbin"
	link "github.com/tenon/tenon/linker/wasm"
)

// A reg is a virtual register: a value that may need a local. The parameters of the WebAssembly function come first.
type reg int32

// A register is what is known of a reg.
type register struct {
	typ byte
	// pinned says that it is set in more than one place, and has a local to itself.
	pinned bool
	// def is the event that sets it, and lastUse heads the list of those that read it. One that nothing reads gets no local.
	def, lastUse int32
	uses         int32
	// group is the register that it shares its local with, or itself.
	group reg
	// ranges is its part of the allocator's list of live ranges, if a phi has needed those.
	ranges span
	// from and to are the first and last events at which it, or the group that it leads, is live.
	from, to int32
	local    uint32
}

// An event is a place in the code that cannot be written until locals and the frame are known.
type event struct {
	kind eventKind
	// offset is where in the bytes it comes.
	offset int32
	// operand is a reg, or an index of the relocations.
	operand int32
	// node is where it is, and previous is the use of the same register before it.
	node, previous int32
}

type eventKind uint8

const (
	eventMark eventKind = iota // the start or end of a piece of code
	eventGet
	eventSet
	eventTee
	eventKeep // a read by a branch or a phi, which the encoder writes
	eventReloc
	eventEpilogue
)

// A code is the instructions of a function's blocks, without its control flow and before it has locals.
type code struct {
	bytes  []byte
	events []event
	regs   []register
	relocs []link.Reloc
	// node is the one whose code is being written.
	node int32
}

func (c *code) reset() {
	c.bytes, c.events, c.relocs = c.bytes[:0], append(c.events[:0], event{node: entryNode}), c.relocs[:0]
}

func (c *code) newReg(typ byte) reg {
	c.regs = append(c.regs, register{typ: typ})
	return reg(len(c.regs) - 1)
}

func (c *code) event(kind eventKind, operand int32) int32 {
	c.events = append(c.events, event{kind: kind, offset: int32(len(c.bytes)), operand: operand, node: c.node})
	return int32(len(c.events) - 1)
}

func (c *code) mark() int32 { return c.event(eventMark, 0) }

func (c *code) use(kind eventKind, r reg) {
	at, info := c.event(kind, int32(r)), &c.regs[r]
	c.events[at].previous, info.lastUse = info.lastUse, at
	info.uses++
}

func (c *code) get(r reg) {
	if last := &c.events[len(c.events)-1]; last.kind == eventSet && last.operand == int32(r) && int(last.offset) == len(c.bytes) {
		last.kind = eventTee
		return
	}
	c.use(eventGet, r)
}

func (c *code) set(r reg) { c.regs[r].def = c.event(eventSet, int32(r)) }
func (c *code) tee(r reg) { c.regs[r].def = c.event(eventTee, int32(r)) }

// save keeps the top of the stack in a new register too.
func (c *code) save(typ byte) reg {
	r := c.newReg(typ)
	c.tee(r)
	return r
}

// pop moves the top of the stack to a new register.
func (c *code) pop(typ byte) reg {
	r := c.newReg(typ)
	c.set(r)
	return r
}

func (c *code) op(op byte)      { c.bytes = append(c.bytes, op) }
func (c *code) ops(ops ...byte) { c.bytes = append(c.bytes, ops...) }

// reloc writes an operand that the linker fills in.
func (c *code) reloc(kind link.RelocKind, target reference, addend int32) {
	c.event(eventReloc, int32(len(c.relocs)))
	c.relocs = append(c.relocs, link.Reloc{Kind: kind, Index: uint32(target), Addend: addend})
}

func (c *code) i32(n int32) { c.bytes = leb.AppendSigned(append(c.bytes, wasmbin.I32Const), int64(n)) }

// constant pushes the number of a type that has some bits.
func (c *code) constant(typ byte, bits uint64) {
	switch typ {
	case wasmbin.I32:
		c.i32(int32(bits))
	case wasmbin.I64:
		c.bytes = leb.AppendSigned(append(c.bytes, wasmbin.I64Const), int64(bits))
	case wasmbin.F32:
		c.bytes = binary.LittleEndian.AppendUint32(append(c.bytes, wasmbin.F32Const), uint32(bits))
	case wasmbin.F64:
		c.bytes = binary.LittleEndian.AppendUint64(append(c.bytes, wasmbin.F64Const), bits)
	default:
		c.simd(v128Const)
		c.bytes = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(c.bytes, bits), bits)
	}
}

func (c *code) simd(op uint8) {
	c.bytes = wasmbin.AppendUint(append(c.bytes, wasmbin.PrefixSIMD), uint32(op))
}

// add adds a constant to the i32 on the stack.
func (c *code) add(n int32) {
	if n != 0 {
		c.i32(n)
		c.op(wasmbin.I32Add)
	}
}

// wide returns the form for a type of an i32 or f32 instruction.
func wide(op, typ byte) byte {
	if typ != wasmbin.I64 && typ != wasmbin.F64 {
		return op
	}
	switch {
	case op <= wasmbin.I32GeU:
		return op + (wasmbin.I64Eqz - wasmbin.I32Eqz)
	case op <= wasmbin.F32Ge:
		return op + (wasmbin.F64Eq - wasmbin.F32Eq)
	case op <= wasmbin.I32Rotr:
		return op + (wasmbin.I64Clz - wasmbin.I32Clz)
	}
	return op + (wasmbin.F64Abs - wasmbin.F32Abs)
}
