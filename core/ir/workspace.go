package ir

import (
	"cmp"
	"slices"

	"github.com/tenon/tenon/internal/grow"
)

// Grow makes room for more instructions, operands and blocks, so that adding them copies nothing.
func (f *Function) Grow(insts, operands, blocks int) {
	// An empty body also needs the unused first element of each table.
	f.insts, f.operands = slices.Grow(f.insts, insts+1), slices.Grow(f.operands, operands+1)
	f.blocks = slices.Grow(f.blocks, blocks+1)
}

// A Workspace is storage in which one function after another is edited, with room to grow and use
// lists that cost no allocation. Copy tries changes on a function, and Open makes them. It holds one
// function at a time. The zero value is ready to use, by one goroutine.
type Workspace struct {
	// While a function is open, it has the workspace's tables, and these are its own.
	copied  Function
	open    *Function
	uses    useIndex
	numbers []Inst
	blocks  []Block
	order   []uint64
}

// Copy returns a copy of a function that is not in the module, and is good until the workspace is used
// again. Every handle means the same in it, and its Value is the original's.
func (w *Workspace) Copy(f *Function) *Function {
	old, c := w.copied.body, &w.copied
	*c = *f
	// What the copy adds to the module counts as added by the original.
	c.function, c.origin, c.added, c.updates, c.order = c, cmp.Or(f.origin, f), nil, nil, nil
	c.insts, c.operands, c.blocks = copyInto(old.insts, f.insts), copyInto(old.operands, f.operands), copyInto(old.blocks, f.blocks)
	c.names, c.argNames = copyInto(old.names, f.names), copyInto(old.argNames, f.argNames)
	c.uses, c.spareUses = nil, &w.uses
	return c
}

// Commit gives the function the body of a copy of it. Neither the copy nor its Workspace may be used again.
func (f *Function) Commit(copied *Function) { f.body = copied.body }

// copyInto reuses storage, and leaves room to grow by a third.
func copyInto[T any](storage, s []T) []T {
	return append(grow.Room(storage[:0], len(s)+len(s)/3), s...)
}

// Open moves a function's instructions into the workspace until Close. Their handles stay as they are.
// A pass that edits most of a large module this way needs little more memory than the module.
func (w *Workspace) Open(f *Function) {
	own := &w.copied
	w.open = f
	own.insts, f.insts = f.insts, copyInto(own.insts, f.insts)
	own.operands, f.operands = f.operands, copyInto(own.operands, f.operands)
	own.blocks, f.blocks = f.blocks, copyInto(own.blocks, f.blocks)
	f.order = grow.Zeroed(w.order, len(f.insts)+len(f.insts)/2)
	f.indexUsesIn(&w.uses)
}

// Close moves the instructions back, without those that were erased, and so gives them new handles.
// It returns the new handle for each old one, in a slice that is good until the next Close.
func (w *Workspace) Close() []Inst {
	f, own := w.open, &w.copied
	w.blocks = w.blocks[:0]
	w.close()
	own.blocks, f.blocks = f.blocks, append(own.blocks[:0], f.blocks...)
	return w.numbers
}

// CloseRenumbered is Close that also drops the erased blocks, and gives the others new handles in their order.
func (w *Workspace) CloseRenumbered() {
	f, count := w.open, Block(0)
	w.blocks = grow.Zeroed(w.blocks, len(f.blocks))
	for b := range f.Blocks() {
		count++
		if w.blocks[b] = count; f.HasAddress(b) { // a constant holds its handle
			w.Close()
			return
		}
	}
	w.close()
	old := f.blocks
	w.copied.blocks, f.blocks = old, slices.Grow(w.copied.blocks[:0], int(count)+1)[:count+1]
	f.blocks[0] = block{}
	for b := f.first; b != 0; b = old[b].next {
		moved := &f.blocks[w.blocks[b]]
		*moved = old[b]
		moved.prev, moved.next = w.blocks[moved.prev], w.blocks[moved.next]
	}
	f.first, f.last = w.blocks[f.first], w.blocks[f.last]
}

// CloseUnchanged is a quicker Close for a function that was only read. Its handles stay as they are.
func (w *Workspace) CloseUnchanged() {
	f, own := w.open, &w.copied
	own.insts, f.insts = f.insts, own.insts
	own.operands, f.operands = f.operands, own.operands
	own.blocks, f.blocks = f.blocks, own.blocks
	w.open, f.uses, w.order, f.order = nil, nil, f.order, nil
}

// close renumbers the instructions, and the blocks that they name if w.blocks has new handles for those.
func (w *Workspace) close() {
	f, own, blocks := w.open, &w.copied, w.blocks
	w.numbers = grow.Zeroed(w.numbers, len(f.insts))
	var count Inst
	slots := 0
	for i := range f.AllInsts() {
		count++
		w.numbers[i], slots = count, slots+int(f.insts[i].count)
	}
	insts := append(slices.Grow(own.insts[:0], int(count)+1), inst{})
	operands := append(slices.Grow(own.operands[:0], slots+1), 0)
	for i := range f.AllInsts() {
		in := f.insts[i]
		in.prev, in.next, in.start = w.numbers[in.prev], w.numbers[in.next], uint32(len(operands))
		for _, v := range f.Operands(i) {
			if v.Kind() == ValueInst {
				v = w.numbers[v.index()].Value()
			} else if v.Kind() == ValueBlock && len(blocks) > 0 {
				v = blocks[v.index()].Value()
			}
			operands = append(operands, v)
		}
		if len(blocks) > 0 {
			in.block = blocks[in.block]
		}
		insts = append(insts, in)
	}
	for b := range f.blocks {
		f.blocks[b].first, f.blocks[b].last = w.numbers[f.blocks[b].first], w.numbers[f.blocks[b].last]
	}
	own.insts, own.operands, w.open = f.insts, f.operands, nil
	f.insts, f.operands, f.uses, w.order, f.order = insts, operands, nil, f.order, nil
}

// Compact gives back the memory of erased instructions and of the use lists. Instructions get new handles.
func (f *Function) Compact() { (&Workspace{open: f}).Close() }
