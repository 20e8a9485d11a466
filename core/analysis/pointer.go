package analysis

import (
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/internal/grow"
)

// A DerivedPointer is a value that may hold an address inside the object of a walk.
type DerivedPointer struct {
	Value ir.Value
	// From is the position in PointerFlow.Pointers of the pointer that this one was first reached
	// from, or -1 for a root. Following it gives a shortest path back to a root.
	From int
	// Offset is how far into the object the value points, whenever it points into the object at all.
	Offset      int64
	KnownOffset bool
	// Merged says that the address came through a phi, a select or memory. If the root is a call
	// in a loop, such a value may point into the object of an earlier iteration.
	Merged bool
	// Mixed says that the value may also be null or point into another object.
	Mixed bool
}

// A UseKind says what an instruction does with a pointer.
type UseKind uint8

// The kinds of use.
const (
	UseNone          UseKind = iota // nothing to record
	UseRead                         // a load, the source of a memcpy or memmove, or a byval argument
	UseWrite                        // a store, a memset, or the target of a memcpy or memmove
	UseUpdate                       // reads, and then may write: atomicrmw, cmpxchg and va_arg
	UseLifetimeStart                //
	UseLifetimeEnd                  //
	UseCompare                      // an icmp
	UseArgument                     // an operand of a call that does not capture it
	UseHeld                         // stored in a local slot, whose loads are among the derived pointers
	UseEscape                       // anything may happen to the object from here on
)

// An EscapeCause says how an address gets away.
type EscapeCause uint8

// The causes of an escape.
const (
	EscapeNone EscapeCause = iota
	EscapeStored
	EscapeCaptured
	EscapeReturned
	EscapeToInteger
	EscapeOther
)

// UnknownSize is the Size of a use whose extent is not a constant.
const UnknownSize = -1

// A PointerUse is one operand that holds a derived pointer. An instruction that only derives
// another pointer is not a use, and one with two such operands, as a memmove can be, is two uses.
type PointerUse struct {
	ir.Use
	Kind  UseKind
	Cause EscapeCause // of a UseEscape
	// Access is what the instruction may do to the object. It is Reads|Writes for an escape.
	Access ir.Access
	// Volatile is set for a volatile access.
	Volatile bool
	// Pointer is the operand. Only a use of one that has a KnownOffset and is not Mixed is sure to
	// touch the bytes that it names, which holds for lifetime markers too.
	Pointer DerivedPointer
	// Size is the number of bytes accessed or marked, or UnknownSize.
	Size int64
}

// Range returns the bytes of the object that the use may touch. It reports false if they are not known.
func (u *PointerUse) Range() (start, end int64, known bool) {
	start, end = u.Pointer.Offset, u.Pointer.Offset+u.Size
	return start, end, u.Pointer.KnownOffset && u.Size >= 0 && end >= start
}

// Overwrites reports whether the use is sure to replace the first size bytes of the object without reading them.
func (u *PointerUse) Overwrites(size int64) bool {
	start, end, known := u.Range()
	return u.Kind == UseWrite && known && !u.Pointer.Mixed && start <= 0 && end >= size
}

// A PointerFlow is where an address goes.
type PointerFlow struct {
	// Pointers starts with the roots, and goes on breadth first.
	Pointers []DerivedPointer
	// Uses are in the order of the Pointers that they use.
	Uses []PointerUse
}

// Escape returns the escape that is the fewest steps from a root, or nil.
func (p *PointerFlow) Escape() *PointerUse {
	for n := range p.Uses {
		if p.Uses[n].Kind == UseEscape {
			return &p.Uses[n]
		}
	}
	return nil
}

// A PointerWalker follows addresses through a function. The zero value is ready to use. A walk
// costs time in proportion to the uses that it visits, and reuses the storage of the one before,
// which may have been in another function.
type PointerWalker struct {
	// ThroughSlots follows an address that is stored in an alloca into the loads that may read it
	// back, provided that nothing else can read it there. Otherwise every such store is an escape.
	ThroughSlots bool
	// Classify, if set, is asked first about each operand of a call, and reports false to leave it to the walker.
	Classify func(f *ir.Function, use ir.Use) (CallUse, bool)
	// StopAtMerges makes an escape of each phi, select and store of the address. Walks of different
	// objects then have no use in common, so that together they are linear in the size of the function.
	StopAtMerges bool
	// Steps counts the uses that all walks so far have visited.
	Steps int

	f        *ir.Function
	flow     PointerFlow
	position []int32 // by LocalIndex: one more than the position in flow.Pointers
	nodes    []pointerNode
	edges    []pointerEdge
	pending  []int32

	slotWalker *PointerWalker
	followed   map[slotField]bool
}

type pointerNode struct {
	local              int32
	firstEdge, endEdge int32
	// missing counts the inputs of a phi or select that are not yet known to be derived pointers.
	missing int32
}

// A pointerEdge says how one derived pointer comes from another.
type pointerEdge struct {
	to          int32
	offset      int64
	knownOffset bool
	merges      bool
	mixes       bool
}

// Walk follows the address of one object from its roots, each an instruction or an argument that
// points at the object's start. The result is good until the next walk.
func (w *PointerWalker) Walk(f *ir.Function, roots ...ir.Value) *PointerFlow {
	w.reset(f, len(roots))
	for _, root := range roots {
		if w.position[f.LocalIndex(root)] == 0 {
			w.add(DerivedPointer{Value: root, From: -1, KnownOffset: true})
		}
	}
	for n := 0; n != len(w.nodes); n++ { // visits add nodes
		w.nodes[n].firstEdge = int32(len(w.edges))
		for use := range f.Uses(w.flow.Pointers[n].Value) {
			w.Steps++
			w.visit(n, use)
		}
		w.nodes[n].endEdge = int32(len(w.edges))
	}
	w.propagate()
	for n := range w.flow.Uses {
		use := &w.flow.Uses[n]
		use.Pointer = w.flow.Pointers[use.Pointer.From]
	}
	return &w.flow
}

// Lookup returns what the last walk found out about a value, or nil if it is not a derived pointer.
func (w *PointerWalker) Lookup(v ir.Value) *DerivedPointer {
	if !v.IsLocal() {
		return nil
	}
	if local := w.f.LocalIndex(v); local < len(w.position) && w.position[local] != 0 {
		return &w.flow.Pointers[w.position[local]-1]
	}
	return nil
}

func (w *PointerWalker) reset(f *ir.Function, roots int) {
	for _, node := range w.nodes {
		w.position[node.local] = 0
	}
	if missing := f.NumLocals() - len(w.position); missing > 0 {
		w.position = append(w.position, make([]int32, missing)...)
	}
	if len(w.followed) > 0 {
		w.followed = nil // clearing would cost as much as the largest walk so far
	}
	// Most objects have a few pointers and uses. Room for those saves growing in small steps.
	room := 4 * roots
	w.f, w.nodes, w.edges, w.pending = f, grow.Room(w.nodes[:0], room), grow.Room(w.edges[:0], room), grow.Room(w.pending, room)
	w.flow = PointerFlow{grow.Room(w.flow.Pointers[:0], room), grow.Room(w.flow.Uses[:0], room)}
}

func (w *PointerWalker) add(p DerivedPointer) {
	node := pointerNode{local: int32(w.f.LocalIndex(p.Value))}
	if i := p.Value.Inst(); p.From >= 0 {
		switch w.f.Op(i) {
		case ir.OpPhi:
			node.missing = int32(len(w.f.Operands(i)) / 2)
		case ir.OpSelect:
			node.missing = 2
		}
	}
	w.nodes, w.flow.Pointers = append(w.nodes, node), append(w.flow.Pointers, p)
	w.position[node.local] = int32(len(w.nodes))
}

// derive records that an instruction's result comes from the pointer at a position.
func (w *PointerWalker) derive(from int, i ir.Inst, edge pointerEdge) {
	local := w.f.LocalIndex(i.Value())
	if w.position[local] == 0 {
		offset := w.flow.Pointers[from].Offset + edge.offset
		w.add(DerivedPointer{Value: i.Value(), From: from, Offset: offset, KnownOffset: true})
	}
	edge.to = w.position[local] - 1
	w.nodes[edge.to].missing--
	w.edges = append(w.edges, edge)
}

// propagate iterates to a fixed point: each pointer starts with the facts of its first edge, and meets those of the rest.
// KnownOffset, Merged and Mixed can each change once, so each edge is visited at most four times.
func (w *PointerWalker) propagate() {
	pointers := w.flow.Pointers
	for n := len(pointers) - 1; n >= 0; n-- {
		pointers[n].Mixed = w.nodes[n].missing > 0
		w.pending = append(w.pending, int32(n))
	}
	for len(w.pending) > 0 {
		n := grow.Pop(&w.pending)
		for _, edge := range w.edges[w.nodes[n].firstEdge:w.nodes[n].endEdge] {
			from, to := pointers[n], pointers[edge.to]
			to.Merged = to.Merged || from.Merged || edge.merges
			to.Mixed = to.Mixed || from.Mixed || edge.mixes
			if !from.KnownOffset || !edge.knownOffset || from.Offset+edge.offset != to.Offset {
				to.Offset, to.KnownOffset = 0, false
			}
			if to != pointers[edge.to] {
				pointers[edge.to] = to
				w.pending = append(w.pending, edge.to)
			}
		}
	}
}

func (w *PointerWalker) record(from int, use PointerUse) {
	switch use.Kind {
	case UseNone:
		return
	case UseRead:
		use.Access = ir.Reads
	case UseWrite:
		use.Access = ir.Writes
	case UseUpdate, UseEscape:
		use.Access = ir.Reads | ir.Writes
	}
	use.Pointer.From = from // until the walk ends, and all is known of that pointer
	w.flow.Uses = append(w.flow.Uses, use)
}

func (w *PointerWalker) escape(from int, use ir.Use, cause EscapeCause) {
	w.record(from, PointerUse{Use: use, Kind: UseEscape, Cause: cause, Size: UnknownSize})
}

func (w *PointerWalker) access(from int, use ir.Use, kind UseKind, t ir.Type) {
	volatile := w.f.Info(use.User).Flags&ir.Volatile != 0
	w.record(from, PointerUse{Use: use, Kind: kind, Volatile: volatile, Size: storeSize(w.f.Module, t)})
}

func storeSize(m *ir.Module, t ir.Type) int64 {
	if layout := m.Layout(); !layout.HasScalableSize(t) {
		return max(int64(layout.StoreSize(t)), UnknownSize)
	}
	return UnknownSize
}

func (w *PointerWalker) visit(from int, use ir.Use) {
	f, i := w.f, use.User
	switch info := f.Info(i); info.Op {
	case ir.OpBitCast, ir.OpAddrSpaceCast, ir.OpFreeze, ir.OpPhi, ir.OpSelect, ir.OpGetElementPtr:
		if !f.Module.IsPointer(info.Type) || w.StopAtMerges && (info.Op == ir.OpPhi || info.Op == ir.OpSelect) {
			w.escape(from, use, EscapeOther)
			return
		}
		edge := pointerEdge{knownOffset: true, merges: info.Op == ir.OpPhi || info.Op == ir.OpSelect}
		if info.Op == ir.OpGetElementPtr {
			edge.offset, edge.knownOffset = f.Module.Layout().IndexOffset(info.Elem, f.Operands(i)[1:])
		}
		w.derive(from, i, edge)
	case ir.OpLoad:
		w.access(from, use, UseRead, info.Type)
	case ir.OpStore:
		switch {
		case use.Operand == 1:
			w.access(from, use, UseWrite, f.TypeOf(f.Operand(i, 0)))
		case w.ThroughSlots && !w.StopAtMerges && w.followSlot(from, i):
			w.record(from, PointerUse{Use: use, Kind: UseHeld, Size: UnknownSize})
		default:
			w.escape(from, use, EscapeStored)
		}
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		if use.Operand == 0 {
			w.access(from, use, UseUpdate, f.TypeOf(f.Operand(i, 1)))
		} else {
			w.escape(from, use, EscapeStored)
		}
	case ir.OpVAArg:
		w.record(from, PointerUse{Use: use, Kind: UseUpdate, Size: UnknownSize})
	case ir.OpICmp:
		w.record(from, PointerUse{Use: use, Kind: UseCompare, Size: UnknownSize})
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr:
		w.visitCall(from, use)
	case ir.OpRet:
		w.escape(from, use, EscapeReturned)
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		w.escape(from, use, EscapeToInteger)
	default:
		w.escape(from, use, EscapeOther)
	}
}

// maxStripSteps bounds StripOffsets: in unreachable code, a getelementptr can be its own operand.
const maxStripSteps = 64

// StripOffsets goes back from a pointer through casts and getelementptrs. It returns the value
// that it stops at, and how many bytes past that value the pointer is, if that is a constant.
func StripOffsets(f *ir.Function, pointer ir.Value) (base ir.Value, offset int64, known bool) {
	known = true
	for range maxStripSteps {
		i := pointer.Inst()
		switch info := f.Info(i); info.Op {
		case ir.OpGetElementPtr:
			step, constant := f.Module.Layout().IndexOffset(info.Elem, f.Operands(i)[1:])
			offset, known = offset+step, known && constant
		case ir.OpBitCast, ir.OpAddrSpaceCast:
		default:
			return pointer, offset, known
		}
		pointer = f.Operand(i, 0)
	}
	return pointer, offset, known
}

// A slotField is the bytes of an alloca that a store writes. Its size is UnknownSize if they could be any.
type slotField struct {
	slot         ir.Value
	offset, size int64
}

// followSlot derives the loads that may read back what a store writes. It reports false if
// anything else may read it, or if the store is not to an alloca.
func (w *PointerWalker) followSlot(from int, store ir.Inst) bool {
	f := w.f
	slot, offset, known := StripOffsets(f, f.Operand(store, 1))
	if f.Op(slot.Inst()) != ir.OpAlloca {
		return false
	}
	field := slotField{slot, 0, UnknownSize}
	if known {
		field = slotField{slot, offset, storeSize(f.Module, f.TypeOf(f.Operand(store, 0)))}
	}
	if private, seen := w.followed[field]; seen {
		return private
	}
	if w.slotWalker == nil {
		w.slotWalker = &PointerWalker{}
	}
	if w.followed == nil {
		w.followed = map[slotField]bool{}
	}
	w.slotWalker.Classify = w.Classify
	uses := w.slotWalker.Walk(f, slot).Uses
	w.Steps, w.slotWalker.Steps = w.Steps+w.slotWalker.Steps, 0
	for n := range uses {
		use := &uses[n]
		if field.isReadBy(use) && (f.Op(use.User) != ir.OpLoad || !f.Module.IsPointer(f.Info(use.User).Type)) {
			w.followed[field] = false
			return false
		}
	}
	for n := range uses {
		if field.isReadBy(&uses[n]) {
			w.derive(from, uses[n].User, pointerEdge{merges: true, mixes: true})
		}
	}
	w.followed[field] = true
	return true
}

func (s slotField) isReadBy(use *PointerUse) bool {
	start, end, known := use.Range()
	return use.Access&ir.Reads != 0 && (!known || s.size == UnknownSize || start < s.offset+s.size && s.offset < end)
}
