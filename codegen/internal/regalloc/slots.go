package regalloc

import (
	"math"

	"github.com/tenon/tenon/codegen/internal/refuse"
	"github.com/tenon/tenon/internal/align"
	"github.com/tenon/tenon/internal/grow"
)

// MaxFrame is the most bytes of a function's frame.
const MaxFrame = 1 << 30

// A Frame hands out the bytes of a function's frame, from the stack pointer up.
type Frame struct {
	Size  int32
	Align int32
}

// Allocate returns the offset of new bytes.
func (f *Frame) Allocate(size, alignment uint64) int32 {
	if size > MaxFrame || alignment > MaxFrame/2 || uint64(f.Size)+alignment+size > MaxFrame {
		refuse.Construct("a stack frame of more than %d bytes", MaxFrame)
	}
	offset := align.Up(uint64(f.Size), alignment)
	f.Size, f.Align = int32(offset+size), max(f.Align, int32(alignment))
	return int32(offset)
}

// A slotUse says at which positions of a block a shared slot is live: those before until, and those after since.
type slotUse struct {
	slot         int32
	until, since int32
}

// assignSlots gives a slot to each value that is stored at its definition. With share, the others of its web
// have the same one as far as their live ranges allow, so that a phi in memory needs no copy.
func (h *homes) assignSlots(frame *Frame, share bool, slotUses []slotUse) []slotUse {
	if len(h.spans) == 0 {
		return slotUses
	}
	slotUses = grow.Zeroed(slotUses, len(h.p.Blocks))
	for n, span := range h.spans {
		if at := &h.places[span.value]; !at.stored || at.slot != 0 {
			continue
		}
		bytes := uint64(h.p.Values[span.value].Bytes)
		slot := frame.Allocate(bytes, bytes) + 1
		h.places[span.value].slot = slot
		if !share || h.candidates[n].ties == 0 {
			continue
		}
		h.reserve(span, slot, slotUses, true)
		for h.queue = append(h.queue[:0], int32(n)); len(h.queue) > 0; {
			for t := h.candidates[grow.Pop(&h.queue)].ties; t != 0; t = h.ties[t].next {
				other := h.spans[h.ties[t].to]
				at, c := &h.places[other.value], &h.candidates[h.ties[t].to]
				if at.slot != 0 || c.refused == -slot {
					continue
				}
				if c.refused = -slot; h.reserve(other, slot, slotUses, false) {
					h.reserve(other, slot, slotUses, true)
					at.slot, h.queue = slot, append(h.queue, h.ties[t].to)
				}
			}
		}
	}
	return slotUses
}

// reserve reports whether a slot is free wherever a span is live, and with take, takes it.
func (h *homes) reserve(span span, slot int32, slotUses []slotUse, take bool) bool {
	for k := span.start; k < span.end; k++ {
		s, t := &h.segments[k], &slotUses[h.segments[k].block]
		if t.slot != slot {
			*t = slotUse{slot, 0, math.MaxInt32}
		}
		from, to := h.p.Blocks[s.block].Entry, max(s.last, h.p.Blocks[s.block].Entry+1)
		if !s.in {
			from = h.p.Values[s.value].Def
		}
		if s.out {
			to = h.p.Blocks[s.block].Exit + 1
		}
		switch {
		case !take && (from < t.until || to > t.since):
			return false
		case take && s.in:
			t.until = to
		case take:
			t.since = from
		}
	}
	return true
}
