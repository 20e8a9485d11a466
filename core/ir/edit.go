package ir

import (
	"math/bits"
	"slices"

	"github.com/tenon/tenon/internal/grow"
)

// A Point is a place to insert at: before an instruction of a block, or at its end if Before is 0.
type Point struct {
	Block  Block
	Before Inst
}

// Before returns the point before an instruction.
func (f *Function) Before(i Inst) Point { return Point{f.insts[i].block, i} }

// After returns the point after an instruction.
func (f *Function) After(i Inst) Point { return Point{f.insts[i].block, f.insts[i].next} }

// Start returns the first point of a block after its phis and its pad. A block that holds a catchswitch has none.
func (f *Function) Start(b Block) Point {
	i := f.FirstNonPhi(b)
	if f.insts[i].Op.IsPad() {
		i = f.insts[i].next
	}
	return Point{b, i}
}

// Top returns the point before all of a block, where a phi can go.
func (f *Function) Top(b Block) Point { return Point{b, f.blocks[b].first} }

// End returns the point after all of a block.
func (f *Function) End(b Block) Point { return Point{Block: b} }

// NewBlock adds an empty block at the end of the function.
func (f *Function) NewBlock(name string) Block { return f.NewBlockAfter(f.last, name) }

// NewBlockAfter adds an empty block after another, or as the entry if after is 0.
func (f *Function) NewBlockAfter(after Block, name string) Block {
	b := f.reserveBlock()
	f.linkBlock(b, after)
	f.SetName(b.Value(), name)
	return b
}

func (f *body) reserveBlock() Block {
	if len(f.blocks) == 0 {
		f.blocks, f.insts, f.operands = append(f.blocks, block{}), append(f.insts, inst{}), append(f.operands, 0)
	}
	f.blocks = append(grow.Room(f.blocks, 1), block{})
	return Block(len(f.blocks) - 1)
}

func (f *body) linkBlock(b, after Block) {
	next := f.first
	if after != 0 {
		next, f.blocks[after].next = f.blocks[after].next, b
	} else {
		f.first = b
	}
	if next != 0 {
		f.blocks[next].prev = b
	} else {
		f.last = b
	}
	f.blocks[b].prev, f.blocks[b].next, f.blocks[b].live = after, next, true
}

func (f *body) unlinkBlock(b Block) {
	prev, next := f.blocks[b].prev, f.blocks[b].next
	if prev != 0 {
		f.blocks[prev].next = next
	} else {
		f.first = next
	}
	if next != 0 {
		f.blocks[next].prev = prev
	} else {
		f.last = prev
	}
	f.blocks[b].live = false
}

// MoveBlock puts a block after another, or makes it the entry if after is 0.
func (f *Function) MoveBlock(b, after Block) {
	if b != after {
		f.unlinkBlock(b)
		f.linkBlock(b, after)
	}
}

// EraseBlocks removes blocks and their instructions. Uses of their results elsewhere become
// poison. The caller first mends branches to them, and phis that name them, in the blocks that stay.
func (f *Function) EraseBlocks(blocks ...Block) {
	for _, b := range blocks {
		for i := range f.Insts(b) {
			f.TruncateOperands(i, 0)
		}
	}
	for _, b := range blocks {
		for i := range f.Insts(b) {
			f.Erase(i)
		}
		f.unlinkBlock(b)
	}
}

// Insert adds an instruction at a point.
func (f *Function) Insert(at Point, info Info, operands ...Value) Inst {
	if at.Block == 0 {
		panic("ir: an instruction needs a block to go in")
	}
	i := Inst(len(f.insts))
	f.insts = append(grow.Room(f.insts, 1), inst{Info: info})
	f.storeOperands(i, operands, 0)
	f.linkInst(i, at)
	return i
}

// storeOperands puts an instruction's operands at the end of the pool, with spare empty slots after them.
func (f *Function) storeOperands(i Inst, operands []Value, spare int) {
	start := uint32(len(f.operands))
	f.operands = append(append(grow.Room(f.operands, len(operands)+spare), operands...), make([]Value, spare)...)
	f.insts[i].start, f.insts[i].count = start, uint32(len(operands))
	if u := f.uses; u != nil {
		u.links = append(grow.Room(u.links, len(operands)+spare), make([]useLink, len(operands)+spare)...)
		for n, v := range operands {
			u.link(start+uint32(n), i, v)
		}
	}
}

func (f *body) linkInst(i Inst, at Point) {
	b := &f.blocks[at.Block]
	prev := b.last
	if at.Before != 0 {
		prev, f.insts[at.Before].prev = f.insts[at.Before].prev, i
	} else {
		b.last = i
	}
	if prev != 0 {
		f.insts[prev].next = i
	} else {
		b.first = i
	}
	in := &f.insts[i]
	in.block, in.prev, in.next = at.Block, prev, at.Before
	if int(i) < len(f.order) {
		f.order[i] = 0
	}
}

func (f *body) unlinkInst(i Inst) {
	in := &f.insts[i]
	if in.prev != 0 {
		f.insts[in.prev].next = in.next
	} else {
		f.blocks[in.block].first = in.next
	}
	if in.next != 0 {
		f.insts[in.next].prev = in.prev
	} else {
		f.blocks[in.block].last = in.prev
	}
}

// Move puts an instruction at another point of its function.
func (f *Function) Move(i Inst, to Point) {
	if to.Before != i {
		f.unlinkInst(i)
		f.linkInst(i, to)
	}
}

// Erase removes an instruction, if it is not erased yet. Any uses that are left become poison.
func (f *Function) Erase(i Inst) {
	if f.insts[i].Op == OpNone {
		return
	}
	f.TruncateOperands(i, 0)
	if t := f.insts[i].Type; t != Void && f.firstUse(i.Value()) != 0 {
		f.ReplaceAllUses(i.Value(), f.Module.Poison(t))
	}
	f.unlinkInst(i)
	f.insts[i].Op, f.insts[i].block = OpNone, 0
}

// Detach takes an instruction out of its block and leaves its uses, Info and operands as they are.
// The caller replaces the uses.
func (f *Function) Detach(i Inst) {
	f.unlinkInst(i)
	f.insts[i].block = 0
}

// Replace makes the uses of an instruction use another value, and erases it.
func (f *Function) Replace(i Inst, with Value) {
	f.ReplaceAllUses(i.Value(), with)
	f.Erase(i)
}

// TruncateOperands drops all but the first n operands of an instruction.
func (f *Function) TruncateOperands(i Inst, n int) {
	for k := int(f.insts[i].count) - 1; k >= n; k-- {
		f.SetOperand(i, k, 0)
	}
	f.insts[i].count = uint32(n)
}

// SetOperands replaces all operands of an instruction. operands may be a part of the old ones.
func (f *Function) SetOperands(i Inst, operands ...Value) {
	operands = append(make([]Value, 0, 16), operands...)
	f.TruncateOperands(i, 0)
	f.storeOperands(i, operands, 0)
}

// AppendOperands adds operands to an instruction, in amortised constant time for each.
func (f *Function) AppendOperands(i Inst, operands ...Value) {
	for _, v := range operands {
		in := &f.insts[i]
		// A zero in the operand pool is a free slot, so the operands can grow in place if one follows them.
		if end := in.start + in.count; in.count == 0 || int(end) == len(f.operands) || f.operands[end] != 0 {
			old := slices.Clone(f.Operands(i))
			f.TruncateOperands(i, 0)
			f.storeOperands(i, old, 1<<bits.Len(uint(len(old)+3))-len(old))
		}
		in.count++
		f.SetOperand(i, int(in.count-1), v)
	}
}

// AddIncoming adds an entry to a phi.
func (f *Function) AddIncoming(phi Inst, v Value, from Block) { f.AppendOperands(phi, v, from.Value()) }

// RemoveIncoming removes the entry of a phi that holds an operand. The last entry takes its place.
func (f *Function) RemoveIncoming(phi Inst, operand int) {
	last := int(f.insts[phi].count) - 2
	f.SetOperand(phi, operand&^1, f.Operand(phi, last))
	f.SetOperand(phi, operand|1, f.Operand(phi, last+1))
	f.TruncateOperands(phi, last)
}

// CopyBody gives f, a declaration, a copy of another function's body in which every Inst and
// Block keeps its handle. Metadata is shared, and no block of the copy has its address taken.
func (f *Function) CopyBody(from *Function) {
	f.body = from.clone()
	for b := range f.blocks {
		f.blocks[b].address = 0
	}
}

func (f *body) clone() body {
	return body{
		insts: slices.Clone(f.insts), operands: slices.Clone(f.operands), blocks: slices.Clone(f.blocks),
		names: slices.Clone(f.names), argNames: slices.Clone(f.argNames),
		first: f.first, last: f.last, renamed: f.renamed,
	}
}

// DropBody makes the function a declaration. Its linkage and attachments stay as they are.
func (f *Function) DropBody() { f.body = body{} }
