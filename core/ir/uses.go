package ir

import (
	"iter"

	"github.com/tenon/tenon/internal/grow"
)

// A useIndex threads the operands that hold each instruction, argument and block into a list.
// It is built when first needed, as most functions are only read and written, and then kept up to date.
type useIndex struct {
	links []useLink // beside body.operands
	heads [3][]uint32
}

type useLink struct {
	user       Inst
	prev, next uint32
}

// head returns where a value's list starts, or nil for a value that has never had one.
func (u *useIndex) head(v Value) *uint32 {
	kind := uint(v.Kind()) - uint(ValueInst)
	if kind >= uint(len(u.heads)) {
		return nil
	}
	if heads := u.heads[kind]; v.Index() < len(heads) {
		return &heads[v.Index()]
	}
	return nil
}

func (u *useIndex) link(slot uint32, user Inst, v Value) {
	kind := uint(v.Kind()) - uint(ValueInst)
	if kind >= uint(len(u.heads)) {
		return
	}
	if missing := v.Index() + 1 - len(u.heads[kind]); missing > 0 {
		u.heads[kind] = append(grow.Room(u.heads[kind], missing), make([]uint32, missing)...)
	}
	head := &u.heads[kind][v.Index()]
	u.links[slot] = useLink{user: user, next: *head}
	u.links[*head].prev = slot
	*head = slot
}

func (u *useIndex) unlink(slot uint32, v Value) {
	head := u.head(v)
	if head == nil {
		return
	}
	link := u.links[slot]
	if *head == slot {
		*head = link.next
	} else {
		u.links[link.prev].next = link.next
	}
	u.links[link.next].prev = link.prev
}

func (f *Function) useIndex() *useIndex {
	if f.uses == nil {
		storage := f.spareUses
		if storage == nil {
			storage = new(useIndex)
		}
		f.indexUsesIn(storage)
	}
	return f.uses
}

func (f *Function) indexUsesIn(u *useIndex) {
	u.links = grow.Zeroed(grow.Room(u.links[:0], cap(f.operands)), len(f.operands))
	u.heads = [3][]uint32{grow.Zeroed(grow.Room(u.heads[0][:0], cap(f.insts)), len(f.insts)), u.heads[1][:0], grow.Zeroed(u.heads[2], len(f.blocks))}
	// Going backwards leaves each list in the order of the text.
	for i := len(f.insts) - 1; i > 0; i-- {
		in := &f.insts[i]
		for slot := in.start + in.count; slot > in.start; slot-- {
			u.link(slot-1, Inst(i), f.operands[slot-1])
		}
	}
	f.uses = u
}

// A Use is one operand of an instruction.
type Use struct {
	User    Inst
	Operand int
}

// AllUses yields the uses of an instruction, argument or block, debug records included. The loop
// may change the use at hand, and no other use of the value; collect the uses first to do more.
func (f *Function) AllUses(v Value) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		u := f.useIndex()
		for slot := f.firstUse(v); slot != 0; {
			link := u.links[slot]
			if !yield(Use{link.user, int(slot - f.insts[link.user].start)}) {
				return
			}
			slot = link.next
		}
	}
}

func (f *Function) firstUse(v Value) uint32 {
	if head := f.useIndex().head(v); head != nil {
		return *head
	}
	return 0
}

// Uses is AllUses without the debug records.
func (f *Function) Uses(v Value) iter.Seq[Use] {
	return func(yield func(Use) bool) {
		for use := range f.AllUses(v) {
			if !f.insts[use.User].Op.IsDebug() && !yield(use) {
				return
			}
		}
	}
}

// HasUses reports whether anything but a debug record uses a value.
func (f *Function) HasUses(v Value) bool {
	for range f.Uses(v) {
		return true
	}
	return false
}

// UseBlock returns the block in which a use reads its value. For a phi, that is the end of the incoming block.
func (f *Function) UseBlock(use Use) Block {
	if f.insts[use.User].Op == OpPhi {
		return f.Operand(use.User, use.Operand|1).Block()
	}
	return f.insts[use.User].block
}

// Predecessors yields the blocks that branch to b, once for each edge.
func (f *Function) Predecessors(b Block) iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for use := range f.AllUses(b.Value()) {
			if in := &f.insts[use.User]; in.Op.IsTerminator() && !yield(in.block) {
				return
			}
		}
	}
}

// SinglePredecessor returns the source of the only edge into b, or 0.
func (f *Function) SinglePredecessor(b Block) Block {
	var only Block
	for pred := range f.Predecessors(b) {
		if only != 0 {
			return 0
		}
		only = pred
	}
	return only
}

// SetOperand changes one operand of an instruction.
func (f *Function) SetOperand(i Inst, n int, v Value) {
	old := f.Operand(i, n)
	slot := f.insts[i].start + uint32(n)
	if f.uses != nil {
		f.uses.unlink(slot, old)
		f.uses.link(slot, i, v)
	}
	f.operands[slot] = v
}

// ReplaceAllUses makes every use of an instruction, argument or block use another value.
func (f *Function) ReplaceAllUses(old, with Value) {
	if old == with {
		return
	}
	for use := range f.AllUses(old) {
		f.SetOperand(use.User, use.Operand, with)
	}
}
