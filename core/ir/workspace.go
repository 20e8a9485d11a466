package ir

import (
	"slices"

	"github.com/tenon/tenon/internal/grow"
)

// Grow makes room for more instructions, operands and blocks, so that adding them copies nothing.
func (f *Function) Grow(insts, operands, blocks int) {
	// An empty body also needs the unused first element of each table.
	f.insts, f.operands = slices.Grow(f.insts, insts+1), slices.Grow(f.operands, operands+1)
	f.blocks = slices.Grow(f.blocks, blocks+1)
}

// A Workspace lends one function after another the room to grow in, and the storage for its use
// lists. A pass that edits most of a large module then needs little more memory than the module.
// The zero value is ready to use, by one goroutine.
type Workspace struct {
	f *Function
	// While a function is open, these are its own tables, and it has the workspace's.
	insts    []inst
	operands []Value
	uses     useIndex
	numbers  []Inst
}

// Open moves a function's instructions into the workspace. Their handles stay as they are.
func (w *Workspace) Open(f *Function) {
	w.f = f
	w.insts, f.insts = f.insts, copyInto(w.insts, f.insts)
	w.operands, f.operands = f.operands, copyInto(w.operands, f.operands)
	f.indexUsesIn(&w.uses)
}

// Close moves the instructions back, without those that were erased, and so gives them new handles.
// It returns the new handle for each old one, in a slice that is good until the next Close.
func (w *Workspace) Close() []Inst {
	f := w.f
	w.numbers = grow.Zeroed(w.numbers, len(f.insts))
	var count Inst
	slots := 0
	for i := range f.AllInsts() {
		count++
		w.numbers[i], slots = count, slots+int(f.insts[i].count)
	}
	insts := append(slices.Grow(w.insts[:0], int(count)+1), inst{})
	operands := append(slices.Grow(w.operands[:0], slots+1), 0)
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
	w.insts, w.operands, w.f = f.insts, f.operands, nil
	f.insts, f.operands, f.uses, f.order = insts, operands, nil, nil
	return w.numbers
}

// Compact gives back the memory of erased instructions and of the use lists. Instructions get new handles.
func (f *Function) Compact() { (&Workspace{f: f}).Close() }
