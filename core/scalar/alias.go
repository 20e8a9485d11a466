package scalar

import (
	"github.com/tenon/tenon/core/analysis"
	"github.com/tenon/tenon/core/ir"
	"github.com/tenon/tenon/core/pass"
	"github.com/tenon/tenon/internal/grow"
)

// A location is some bytes of memory.
type location struct {
	object ir.Value // what the address is based on
	base   ir.Value // the address, less a constant offset
	// With a size of unknownSize, the location is any part of the object.
	offset, size int64
	tbaa         ir.MD
}

// aliases answers whether two accesses may touch the same memory. An SSA value must stand for
// the same address in both, so it is of no use between iterations of a loop that defines the value.
type aliases struct {
	body
	walker  analysis.PointerWalker
	private []answer // by local index
	types   typeAliases
}

type answer uint8

const (
	notAsked answer = iota
	yes
	no
)

func answerOf(b bool) answer {
	if b {
		return yes
	}
	return no
}

func (a *aliases) open(u *pass.Unit) {
	a.body.open(u)
	a.private, a.walker.StopAtMerges = a.private[:0], true
}

func (a *aliases) locationAt(pointer ir.Value, size int64) location {
	base, offset := a.splitOffset(pointer)
	return location{object: a.objectOf(base), base: base, offset: offset, size: size}
}

// locationOf returns what a load or a store accesses.
func (a *aliases) locationOf(access ir.Inst) location {
	l := a.locationAt(a.pointerOf(access), a.sizeOf(a.f.TypeOf(a.valueOf(access))).store)
	l.tbaa = a.f.Attached(access, ir.AttachTBAA)
	return l
}

// covers reports whether l is sure to include all of another location.
func (l *location) covers(other *location) bool {
	return l.base == other.base && l.size >= 0 && other.size >= 0 && l.offset <= other.offset && other.offset+other.size <= l.offset+l.size
}

// isFresh reports whether an object is an identified local one: an alloca, a noalias result, or a noalias or byval parameter.
func (a *aliases) isFresh(object ir.Value) bool {
	switch i := object.Inst(); {
	case object.Kind() == ir.ValueArg:
		attrs := a.m.ParamAttrs(a.f.Attrs, object.Index())
		// The caller of a coroutine runs again while that is suspended.
		return (a.m.HasAttr(attrs, ir.AttrNoAlias) || a.m.HasAttr(attrs, ir.AttrByVal)) && !a.isCoroutine()
	case a.f.Op(i).IsCall():
		return a.m.HasAttr(a.m.ResultAttrs(a.f.Info(i).Attrs), ir.AttrNoAlias) && a.f.CalledIntrinsic(i) == ir.NotIntrinsic
	default:
		return a.f.Op(i) == ir.OpAlloca
	}
}

func (a *aliases) isVariable(object ir.Value) bool {
	g := a.m.GlobalOf(object)
	return g != nil && g.Kind() == ir.GlobalVariable
}

// isPrivate reports whether a fresh object does not escape, so that only getelementptrs of its own pointer can reach it.
func (a *aliases) isPrivate(object ir.Value) bool {
	if !object.IsLocal() {
		return false
	}
	n := a.f.LocalIndex(object)
	if n >= len(a.private) {
		a.private = append(grow.Room(a.private, a.f.NumLocals()), make([]answer, a.f.NumLocals()-len(a.private))...)
	}
	if a.private[n] == notAsked {
		// After a setjmp, any call may lead to code that reads or has written a local.
		a.private[n] = answerOf(a.isFresh(object) && !a.callsSetjmp() && !a.escapes(object))
	}
	return a.private[n] == yes
}

func (a *aliases) escapes(object ir.Value) bool {
	flow := a.walker.Walk(a.f, object)
	for _, p := range flow.Pointers[1:] {
		if !a.isStep(p.Value) {
			return true
		}
	}
	return flow.Escape() != nil
}

func (a *aliases) mayAlias(x, y *location) bool {
	if x.base == y.base {
		return x.size < 0 || y.size < 0 || x.offset < y.offset+y.size && y.offset < x.offset+x.size
	}
	if x.object == y.object {
		// The slots of a coroutine's frame change their types, and a frame may be an alloca.
		return a.op(x.object) == ir.OpAlloca || a.types.mayAlias(a.m, x.tbaa, y.tbaa)
	}
	return a.types.mayAlias(a.m, x.tbaa, y.tbaa) && !a.differs(x.object, y.object) && !a.differs(y.object, x.object)
}

// differs reports whether what is known of one object shows that another value does not point into it.
func (a *aliases) differs(object, other ir.Value) bool {
	if a.isVariable(object) {
		return a.isVariable(other)
	}
	if !a.isFresh(object) || a.isStep(other) {
		return false
	}
	return other.Kind() == ir.ValueArg || a.isVariable(other) || a.isFresh(other) || a.isPrivate(object)
}

// isConstantMemory reports whether nothing may write to a location.
func (a *aliases) isConstantMemory(l *location) bool {
	g := a.m.GlobalOf(l.object)
	return g != nil && g.Constant
}

// touchesMemory reports whether an opcode is one that may read or write memory.
func touchesMemory(op ir.Opcode) bool {
	return op == ir.OpLoad || op == ir.OpStore || op >= ir.OpFence && op <= ir.OpAtomicRMW || op == ir.OpVAArg ||
		op.IsCall() || op >= ir.OpCatchSwitch && op <= ir.OpCleanupRet || op == ir.OpCatchPad || op == ir.OpCleanupPad
}

// mayWrite is touchesMemory without the loads that order nothing.
func mayWrite(info *ir.Info) bool {
	return touchesMemory(info.Op) && (info.Op != ir.OpLoad || info.Ordering != ir.NotAtomic)
}

// may reports whether an instruction may access a location in one of some ways. An atomic operation counts
// as reading and writing all that another thread can see.
func (a *aliases) may(i ir.Inst, ways ir.Access, l *location) bool {
	info := a.f.Info(i)
	switch {
	case info.Op.IsCall():
		return a.callMay(i, ways, l)
	case info.Op == ir.OpLoad && info.Ordering == ir.NotAtomic:
		ways &= ir.Reads
	case info.Op == ir.OpStore && info.Ordering == ir.NotAtomic:
		ways &= ir.Writes
	case !touchesMemory(info.Op):
		return false
	default:
		return !a.isPrivate(l.object) || a.isOperand(i, l)
	}
	if ways == 0 {
		return false
	}
	own := a.locationOf(i)
	return a.mayAlias(&own, l)
}

// isOperand reports whether an operand of an instruction may point into a location's object.
func (a *aliases) isOperand(i ir.Inst, l *location) bool {
	for _, v := range a.f.Operands(i) {
		if a.mayPointInto(v, unknownSize, l) {
			return true
		}
	}
	return false
}

func (a *aliases) mayPointInto(v ir.Value, size int64, l *location) bool {
	if t := a.f.TypeOf(v); !a.m.IsPointer(t) {
		return a.m.IsPointer(a.m.Scalar(t))
	}
	own := a.locationAt(v, size)
	return a.mayAlias(&own, l)
}

func (a *aliases) callMay(call ir.Inst, ways ir.Access, l *location) bool {
	effects := a.f.CallEffects(call)
	if a.isVolatileCall(call) {
		effects = ir.Everywhere(ir.Reads | ir.Writes)
	}
	elsewhere := effects.With(ir.ArgMem, 0).With(ir.InaccessibleMem, 0).Any()
	if elsewhere&ways != 0 && !a.isPrivate(l.object) {
		return true
	}
	// A call that makes an object also sets its content.
	if l.object == call.Value() {
		return true
	}
	size := a.memoryLength(call)
	for n, arg := range a.f.Args(call) {
		if a.m.IsPointer(a.m.Scalar(a.f.TypeOf(arg))) && a.argAccess(call, n, effects)&ways != 0 && a.mayPointInto(arg, size, l) {
			return true
		}
	}
	return false
}
