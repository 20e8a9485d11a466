package aarch64

import (
	"encoding/binary"
	"slices"

	"github.com/tenon/tenon/linker/graph"
)

// Relocations of the thread-local access models.
const (
	generalPage    graph.EdgeKind = 513
	generalAdd     graph.EdgeKind = 514
	threadSlotPage graph.EdgeKind = 541
	threadSlotLoad graph.EdgeKind = 542
	threadHigh16   graph.EdgeKind = 545
	threadLow16    graph.EdgeKind = 548
	descriptorPage graph.EdgeKind = 562
	descriptorLoad graph.EdgeKind = 563
	descriptorAdd  graph.EdgeKind = 564
	descriptorCall graph.EdgeKind = 569
)

const (
	nop           = "\x1f\x20\x03\xd5"
	moveHigh      = "\x00\x00\xa0\xd2"                 // movz x0, #0, lsl #16
	moveLow       = "\x00\x00\x80\xf2"                 // movk x0, #0
	pageToX0      = "\x00\x00\x00\x90"                 // adrp x0, 0
	loadX0        = "\x00\x00\x40\xf9"                 // ldr x0, [x0]
	addToX0       = "\x00\x00\x00\x91"                 // add x0, x0, #0
	addThreadToX0 = "\x41\xd0\x3b\xd5\x20\x00\x00\x8b" // mrs x1, tpidr_el0; add x0, x1, x0
)

// relaxTLS has the code of an executable find a variable's offset from the thread pointer without a
// call: as a constant if the program defines the variable, and else in a GOT slot.
func relaxTLS(sites []graph.Site) {
	// The instructions of one access need not be neighbours, and other code models share the last, so either all change or none.
	descriptors := !slices.ContainsFunc(sites, func(at graph.Site) bool {
		return (at.Value() == graph.DescriptorSlot || at.Kind == descriptorCall) && !isUsualDescriptorStep(at)
	})
	for _, at := range sites {
		switch {
		case at.Kind == generalPage:
			// adrp x0, :tlsgd:x; add x0, x0, :tlsgd_lo12:x; bl __tls_get_addr; nop
			add, call := at.Neighbour(4), at.Neighbour(8)
			if add != nil && add.Kind == generalAdd && call != nil && call.Kind == Call26 && at.Has(0, pageToX0+addToX0) && at.Has(12, nop) {
				first, second, code := offsetSequence(at.Target)
				at.Rewrite(0, code+addThreadToX0)
				at.Kind, add.Kind, *call = first, second, graph.Edge{Target: at.Target, Offset: call.Offset}
			}
		case !descriptors:
		case at.Kind == descriptorPage:
			first, _, code := offsetSequence(at.Target)
			at.Rewrite(0, code[:4])
			at.Kind = first
		case at.Kind == descriptorLoad:
			_, second, code := offsetSequence(at.Target)
			at.Rewrite(0, code[4:])
			at.Kind = second
		case at.Kind == descriptorAdd || at.Kind == descriptorCall:
			at.Rewrite(0, nop)
			at.Kind = graph.KeepAlive
		}
	}
}

// isUsualDescriptorStep reports whether the site is one of:
//
//	adrp x0, :tlsdesc:x
//	ldr  xN, [x0, :tlsdesc_lo12:x]
//	add  x0, x0, :tlsdesc_lo12:x
//	blr  xN
func isUsualDescriptorStep(at graph.Site) bool {
	if !at.Fits(0, 4) {
		return false
	}
	switch w := binary.LittleEndian.Uint32(at.Block.Content[at.Offset:]); at.Kind {
	case descriptorPage:
		return w&0x9f00001f == 0x90000000
	case descriptorLoad:
		return w&0xffc003e0 == 0xf9400000
	case descriptorAdd:
		return w&0xffc003ff == 0x91000000
	case descriptorCall:
		return w&0xfffffc1f == 0xd63f0000
	}
	return false
}

// offsetSequence returns two instructions that put a variable's offset in x0, and their relocations.
func offsetSequence(variable *graph.Symbol) (first, second graph.EdgeKind, code string) {
	if variable.Kind == graph.Defined {
		return threadHigh16, threadLow16, moveHigh + moveLow
	}
	return threadSlotPage, threadSlotLoad, pageToX0 + loadX0
}
