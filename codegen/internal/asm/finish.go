package asm

import (
	"encoding/binary"
	"slices"
)

// An Encoder writes a target's branches. A Condition of 0 stands for a jump.
// Distances count from the first byte of the branch.
type Encoder interface {
	Invert(Condition) Condition
	// BranchSize returns the bytes of the shortest branch that covers a distance.
	BranchSize(c Condition, distance int32) uint8
	PutBranch(code []byte, c Condition, distance int32)
	// Pad fills code with instructions that do nothing.
	Pad(code []byte)
}

// maxCopiedBytes is the longest fragment that is written again in place of a jump to it.
const maxCopiedBytes = 40

// Finish lays the fragments out, appends the code to dst, and appends the relocations, whose offsets
// count from the function's start. Any that refers to a label has that label's offset in its addend.
// With copies, short fragments may be written twice.
func (b *Buffer) Finish(e Encoder, dst []byte, relocs []Relocation, copies bool) ([]byte, []Relocation) {
	b.thread()
	b.place(copies)
	size := int(b.relax(e))
	dst = slices.Grow(dst, size)
	code := dst[len(dst) : len(dst)+size]
	for _, entry := range b.entries {
		binary.LittleEndian.PutUint32(b.Code[entry.at:], uint32(b.OffsetOf(entry.to)-b.OffsetOf(entry.from)))
	}
	var at int32
	for _, l := range b.placed {
		f := &b.fragments[l]
		if at < f.offset {
			e.Pad(code[at:f.offset])
		}
		at = f.offset + int32(copy(code[f.offset:], b.Code[f.start:f.end]))
		for _, r := range b.relocs[f.firstReloc:f.endReloc] {
			if r.Offset += uint32(f.offset - f.start); r.Label != 0 {
				r.Addend += int64(b.OffsetOf(r.Label))
			}
			relocs = append(relocs, r)
		}
		if f.branchSize != 0 {
			e.PutBranch(code[at:at+int32(f.branchSize)], f.condition, b.fragments[f.taken].offset-at)
			at += int32(f.branchSize)
		}
		if f.jumpSize != 0 {
			e.PutBranch(code[at:at+int32(f.jumpSize)], 0, b.fragments[f.next].offset-at)
			at += int32(f.jumpSize)
		}
	}
	return dst[:len(dst)+size], relocs
}

// OffsetOf returns where a label is in the finished function.
func (b *Buffer) OffsetOf(l Label) int32 { return b.fragments[b.destination(l)].offset }

// Offset returns where a position is in the finished function, or -1 if its fragment was left out.
func (b *Buffer) Offset(p Position) int32 {
	f := &b.fragments[p.fragment]
	if !f.kept {
		return -1
	}
	return f.offset + p.at - f.start
}

// End returns where the bytes of a position's fragment end in the finished function.
func (b *Buffer) End(p Position) int32 {
	return b.Offset(Position{p.fragment, b.fragments[p.fragment].end})
}

// Keep says that branches must not skip the current fragment, even if it only goes on to another.
func (b *Buffer) Keep() { b.fragments[b.current].kept = true }

// isEmpty reports whether a fragment only goes on to another.
func (f *fragment) isEmpty() bool {
	return f.start == f.end && f.condition == 0 && f.next != 0 && !f.kept
}

// destination returns the first fragment with some effect that a label leads to.
func (b *Buffer) destination(l Label) Label {
	end, align := l, uint8(0)
	for steps := 0; b.fragments[end].isEmpty(); steps++ {
		if steps == len(b.fragments) {
			b.fragments[end].kept = true // an endless loop of jumps keeps one of them
			break
		}
		end, align = b.fragments[end].next, max(align, b.fragments[end].align)
	}
	for l != end {
		f := &b.fragments[l]
		l, f.next = f.next, end
	}
	if align != 0 {
		b.Align(end, align)
	}
	return end
}

// thread makes branches skip the fragments that are empty.
func (b *Buffer) thread() {
	b.fragments[b.order[0]].kept = true
	for _, l := range b.order {
		f := &b.fragments[l]
		if f.next != 0 {
			next := b.destination(f.next)
			f.next = next
		}
		if f.condition != 0 {
			if f.taken = b.destination(f.taken); f.taken == f.next {
				f.condition = 0
				f.kept = true
			}
		}
	}
}

// place chooses the order of the fragments.
func (b *Buffer) place(copies bool) {
	placed := b.placed[:0]
	waiting := b.order[:0] // the fragments that were set aside; the loop reads ahead of them
	var last Label
	for _, l := range b.order {
		f := &b.fragments[l]
		if f.isEmpty() {
			continue
		}
		if f.aside {
			waiting = append(waiting, l)
			continue
		}
		if p := &b.fragments[last]; copies && p.next != 0 && p.next != l && p.condition == 0 {
			placed = b.copyDestination(placed, last, l)
			last = placed[len(placed)-1]
		}
		if p := &b.fragments[last]; p.next != l && (p.condition == 0 || p.taken != l) {
			placed, waiting = append(placed, waiting...), waiting[:0]
		}
		placed, last = append(placed, l), l
	}
	b.placed = append(placed, waiting...)
}

// copyDestination puts a copy of a short fragment in place of the jump to it, where that saves a taken
// branch each time round a loop: the fragment ends in an indirect jump, as an interpreter's dispatch
// does, or in the test of a loop whose exit comes next.
func (b *Buffer) copyDestination(placed []Label, from, following Label) []Label {
	to := b.fragments[b.fragments[from].next]
	leaves := to.next == 0 || to.condition != 0 && (to.next == following || to.taken == following)
	if !to.copyable || !leaves || to.end-to.start > maxCopiedBytes {
		return placed
	}
	to.align = 0
	b.fragments = append(b.fragments, to)
	b.fragments[from].next = Label(len(b.fragments) - 1)
	return append(placed, b.fragments[from].next)
}

// near is a distance that the shortest branch of every target covers.
const near = 100

// relax gives each fragment its offset, and each branch its size, and returns the size of all.
func (b *Buffer) relax(e Encoder) int32 {
	shortJump := e.BranchSize(0, 0)
	for n, l := range b.placed {
		f, following := &b.fragments[l], Label(0)
		f.kept = true
		if n+1 < len(b.placed) {
			following = b.placed[n+1]
		}
		if f.condition != 0 {
			if f.taken == following {
				f.condition, f.taken, f.next = e.Invert(f.condition), f.next, f.taken
			}
			f.branchSize = e.BranchSize(f.condition, 0)
		}
		if f.next != 0 && f.next != following {
			f.jumpSize = shortJump
		}
	}
	// Branches only grow, so this ends. After a few rounds they all get room to spare, so that it ends soon.
	for round := int32(0); ; round++ {
		var size int32
		for _, l := range b.placed {
			f := &b.fragments[l]
			mask := int32(1)<<f.align - 1
			f.offset = (size + mask) &^ mask
			size = f.offset + f.end - f.start + int32(f.branchSize+f.jumpSize)
		}
		grown, scale := false, 1+round/6
		for _, l := range b.placed {
			f := &b.fragments[l]
			at := f.offset + f.end - f.start
			if distance := b.fragments[f.taken].offset - at; f.branchSize != 0 && (distance > near || distance < -near) {
				if need := e.BranchSize(f.condition, distance*scale); need > f.branchSize {
					f.branchSize, grown = need, true
				}
			}
			if distance := b.fragments[f.next].offset - at - int32(f.branchSize); f.jumpSize != 0 && (distance > near || distance < -near) {
				if need := e.BranchSize(0, distance*scale); need > f.jumpSize {
					f.jumpSize, grown = need, true
				}
			}
		}
		if !grown {
			return size
		}
	}
}
