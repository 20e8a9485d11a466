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
	f.indexUsesIn(&w.uses)
}

// Close moves the instructions back, without those that were erased, and so gives them new handles.
// It returns the new handle for each old one, in a slice that is good until the next Close.
func (w *Workspace) Close() []Inst {
	f, own := w.open, &w.copied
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
			}
			operands = append(operands, v)
		}
		insts = append(insts, in)
	}
	for b := range f.blocks {
		f.blocks[b].first, f.blocks[b].last = w.numbers[f.blocks[b].first], w.numbers[f.blocks[b].last]
	}
	own.insts, own.operands, w.open = f.insts, f.operands, nil
	f.insts, f.operands, f.uses, f.order = insts, operands, nil, nil
	return w.numbers
}

// Compact gives back the memory of erased instructions and of the use lists. Instructions get new handles.
func (f *Function) Compact() { (&Workspace{open: f}).Close() }
