// Package asm collects the machine code of one function, and gives its branches their shortest forms.
//
// Code is written in fragments. A fragment is a run of bytes that starts at a [Label] and ends in at
// most a conditional branch and a jump. Those two are not written until [Buffer.Finish] knows the
// order of the fragments, so a back end always says where both go, and never whether one falls through.
package asm

import (
	"encoding/binary"

	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/linker/graph"
)

// A Label names a fragment. The zero Label is none.
type Label int32

// A Position is a place in a fragment, whose offset in the function is known once that is finished.
type Position struct {
	fragment Label
	at       int32 // in Buffer.Code
}

// A Condition is a conditional branch without its destination, in a form that the target chooses. 0 is none.
type Condition uint32

// A Target is what a relocation refers to: a global, a blockaddress or a label.
type Target struct {
	Value ir.Value
	Label Label
}

// A Relocation is a field of the code that the linker fills in.
type Relocation struct {
	Target
	Addend int64
	Offset uint32
	Kind   graph.EdgeKind
}

type fragment struct {
	start, end           int32 // in Code
	firstReloc, endReloc int32
	taken, next          Label // 0 for next means that control does not leave by the end
	condition            Condition
	offset               int32 // in the function
	align                uint8 // the logarithm
	aside, copyable      bool
	kept                 bool // is placed, or will be even though it is empty
	branchSize, jumpSize uint8
}

// A tableEntry is four bytes of Code that hold the distance from one label to another.
type tableEntry struct {
	at       int32
	from, to Label
}

// A Buffer holds a function's code. The zero value needs Reset.
type Buffer struct {
	// Code has the bytes of all fragments, in the order that they were written. A back end appends to it.
	Code []byte

	fragments []fragment
	order     []Label
	current   Label // 0 between fragments
	relocs    []Relocation
	entries   []tableEntry
	placed    []Label
	align     uint8
}

// Reset empties the buffer for another function.
func (b *Buffer) Reset() {
	b.Code, b.fragments, b.order, b.current = b.Code[:0], append(b.fragments[:0], fragment{}), b.order[:0], 0
	b.relocs, b.entries, b.align = b.relocs[:0], b.entries[:0], 0
}

// NewLabel returns a label to bind later.
func (b *Buffer) NewLabel() Label {
	b.fragments = append(b.fragments, fragment{})
	return Label(len(b.fragments) - 1)
}

// NewLabels returns the first of n consecutive labels.
func (b *Buffer) NewLabels(n int) Label {
	b.fragments = append(b.fragments, make([]fragment, n)...)
	return Label(len(b.fragments) - n)
}

// Bind starts the fragment of a label. One that is open goes on to it.
func (b *Buffer) Bind(l Label) {
	if b.current != 0 {
		b.Jump(l)
	}
	f := &b.fragments[l]
	f.start, f.firstReloc, f.copyable = int32(len(b.Code)), int32(len(b.relocs)), true
	b.current, b.order = l, append(b.order, l)
}

// Rewrite starts the fragment of a label anew, in the place that it has. No other may be open.
func (b *Buffer) Rewrite(l Label) {
	f := &b.fragments[l]
	f.start, f.firstReloc, b.current = int32(len(b.Code)), int32(len(b.relocs)), l
}

// BindFirst is Bind for the fragment that the function starts with.
func (b *Buffer) BindFirst(l Label) {
	b.Bind(l)
	copy(b.order[1:], b.order)
	b.order[0] = l
}

// BindAside is Bind for a fragment that should not stand between two that follow each other.
func (b *Buffer) BindAside(l Label) {
	b.Bind(l)
	b.fragments[l].aside = true
}

// Align puts a label at a multiple of 1<<log bytes.
func (b *Buffer) Align(l Label, log uint8) {
	b.fragments[l].align, b.align = max(b.fragments[l].align, log), max(b.align, log)
}

// Forward makes a label that is not bound mean another.
func (b *Buffer) Forward(l, to Label) { b.fragments[l].next = to }

// Jump ends the fragment, which goes on at a label.
func (b *Buffer) Jump(to Label) {
	f := &b.fragments[b.current]
	f.end, f.endReloc, f.next = int32(len(b.Code)), int32(len(b.relocs)), to
	b.current = 0
}

// Stop ends a fragment that control does not leave by its end.
func (b *Buffer) Stop() { b.Jump(0) }

// Branch ends the fragment with a conditional branch.
func (b *Buffer) Branch(c Condition, taken, otherwise Label) {
	f := &b.fragments[b.current]
	f.condition, f.taken = c, taken
	b.Jump(otherwise)
}

// BranchAway adds a conditional branch, and goes on writing where it is not taken.
func (b *Buffer) BranchAway(c Condition, taken Label) {
	rest := b.NewLabel()
	b.Branch(c, taken, rest)
	b.Bind(rest)
}

// Reserve leaves room for code that Fill supplies later, and returns its label.
func (b *Buffer) Reserve() Label {
	room, rest := b.NewLabel(), b.NewLabel()
	b.Bind(room)
	b.Pin()
	b.Bind(rest)
	return room
}

// Fill gives the room of a label the bytes of Code from start on, which belong to no other fragment.
func (b *Buffer) Fill(room Label, start int) {
	f := &b.fragments[room]
	f.start, f.end = int32(start), int32(len(b.Code))
}

// Here returns the position of the next byte.
func (b *Buffer) Here() Position { return Position{b.current, int32(len(b.Code))} }

// Start returns the index in Code of the current fragment's first byte.
func (b *Buffer) Start() int { return int(b.fragments[b.current].start) }

// Pin says that the current fragment must exist exactly once, as a table describes its code.
func (b *Buffer) Pin() { b.fragments[b.current].copyable = false }

// Relocate records a relocation that starts at the next byte.
func (b *Buffer) Relocate(kind graph.EdgeKind, target Target, addend int64) {
	b.relocs = append(b.relocs, Relocation{target, addend, uint32(len(b.Code)), kind})
}

// Word appends four bytes.
func (b *Buffer) Word(w uint32) { b.Code = binary.LittleEndian.AppendUint32(b.Code, w) }

// Table writes a fragment of 32-bit distances from its own start to other labels.
func (b *Buffer) Table(l Label, entries []Label) {
	b.Bind(l)
	b.Align(l, 2)
	for _, to := range entries {
		b.entries = append(b.entries, tableEntry{int32(len(b.Code)), l, to})
		b.Word(0)
	}
	b.Stop()
}

// NumRelocations returns how many relocations have been recorded.
func (b *Buffer) NumRelocations() int { return len(b.relocs) }

// Alignment returns the logarithm of the alignment that the function's start needs for its labels.
func (b *Buffer) Alignment() uint8 { return b.align }
