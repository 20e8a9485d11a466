package x86

import (
	"slices"

	"github.com/tenon/tenon/linker/graph"
)

// Relocations of the thread-local access models.
const (
	moduleOffset64 graph.EdgeKind = 17
	threadOffset64 graph.EdgeKind = 18
	generalDynamic graph.EdgeKind = 19
	localDynamic   graph.EdgeKind = 20
	moduleOffset32 graph.EdgeKind = 21
	threadSlot     graph.EdgeKind = 22
	threadOffset32 graph.EdgeKind = 23
	descriptor     graph.EdgeKind = 34
	descriptorCall graph.EdgeKind = 35
)

const loadThreadPointer = "\x64\x48\x8b\x04\x25\x00\x00\x00\x00" // mov %fs:0, %rax

// relaxTLS rewrites the sequences of "ELF Handling For Thread-Local Storage", section 5, which need
// no call in an executable. Some compilers count on that, and keep values in registers across the call.
func relaxTLS(sites []graph.Site) {
	// Local-dynamic code adds offsets to the result of one sequence, so either all of it changes or none.
	allLocal := !slices.ContainsFunc(sites, func(at graph.Site) bool {
		switch {
		case at.Kind == localDynamic:
			return localLength(at) == 0
		case at.Target.Name == graph.ModuleBase:
			return at.Kind != descriptorCall && !isDescriptorLoad(at)
		}
		return false
	})
	allDescriptors := !slices.ContainsFunc(sites, func(at graph.Site) bool {
		return at.Kind == descriptorCall && !at.Has(0, "\xff\x10") || at.Value() == graph.DescriptorSlot && !isDescriptorLoad(at)
	})
	if slices.ContainsFunc(sites, func(at graph.Site) bool { return at.Target.Name == graph.ModuleBase }) {
		allLocal = allLocal && allDescriptors
	} else {
		allLocal = allLocal && slices.ContainsFunc(sites, func(at graph.Site) bool { return at.Kind == localDynamic })
	}
	for _, at := range sites {
		switch {
		case at.Kind == generalDynamic:
			relaxGeneral(at)
		case at.Kind == localDynamic && allLocal:
			length := localLength(at)
			at.Kind = graph.KeepAlive
			dropCall(at, length-4-3)
			at.Rewrite(-3, "\x66\x66\x66\x66"[:length-len(loadThreadPointer)]+loadThreadPointer)
		case at.Kind == moduleOffset32 && allLocal:
			at.Kind = threadOffset32
		case at.Kind == moduleOffset64 && allLocal:
			at.Kind = threadOffset64
		case !allDescriptors || at.Target.Name == graph.ModuleBase && !allLocal:
		case at.Kind == descriptor:
			relaxDescriptor(at)
		case at.Kind == descriptorCall:
			at.Rewrite(0, "\x66\x90") // nop
		}
	}
}

// dropCall removes the edge to __tls_get_addr, at a distance from the site.
func dropCall(at graph.Site, distance int) {
	*at.Neighbour(distance) = graph.Edge{Target: at.Target, Offset: at.Offset}
}

// localLength returns the length of "lea x@tlsld(%rip), %rdi; call __tls_get_addr", or 0 if that is not there.
func localLength(at graph.Site) int {
	switch {
	case !at.Has(-3, "\x48\x8d\x3d"):
	case at.Has(4, "\xe8") && at.Neighbour(5) != nil:
		return 12
	case (at.Has(4, "\xff\x15") || at.Has(4, "\x67\xe8")) && at.Neighbour(6) != nil:
		return 13
	}
	return 0
}

// relaxGeneral rewrites "lea x@tlsgd(%rip), %rdi; call __tls_get_addr", which prefixes pad to 16 bytes.
func relaxGeneral(at graph.Site) {
	if !at.Has(-4, "\x66\x48\x8d\x3d") || !at.Has(4, "\x66\x66\x48\xe8") && !at.Has(4, "\x66\x48\xff\x15") || at.Neighbour(8) == nil {
		return
	}
	dropCall(at, 8)
	if at.Target.Kind == graph.Defined {
		at.Rewrite(-4, loadThreadPointer+"\x48\x8d\x80") // lea x@tpoff(%rax), %rax
		at.Kind, at.Addend = threadOffset32, at.Addend+4
	} else {
		at.Rewrite(-4, loadThreadPointer+"\x48\x03\x05") // add x@gottpoff(%rip), %rax
		at.Kind = threadSlot
	}
	at.Offset += 8
}

// isDescriptorLoad reports whether the site is "lea x@tlsdesc(%rip), %reg".
func isDescriptorLoad(at graph.Site) bool {
	return at.Kind == descriptor && (at.Has(-3, "\x48\x8d") || at.Has(-3, "\x4c\x8d"))
}

func relaxDescriptor(at graph.Site) {
	rex, register := at.Block.Content[at.Offset-3], at.Block.Content[at.Offset-1]>>3&7
	moveImmediate := string([]byte{0x48 | rex>>2&1, 0xc7, 0xc0 | register})
	switch {
	case at.Target.Name == graph.ModuleBase: // the offsets that are added to it now count from the thread pointer
		at.Rewrite(-3, moveImmediate+"\x00\x00\x00\x00")
		at.Kind = graph.KeepAlive
	case at.Target.Kind == graph.Defined:
		at.Rewrite(-3, moveImmediate)
		at.Kind, at.Addend = threadOffset32, at.Addend+4
	default:
		at.Rewrite(-2, "\x8b") // mov x@gottpoff(%rip), %reg
		at.Kind = threadSlot
	}
}
